"""The rules by which a run corrects itself. Each compares a number with a threshold, and says so when it fires."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import select

from tieout.runtime.journal import Journal
from tieout.runtime.probes import FIRED, UNMADE, ProbeFilter, find_probes
from tieout.runtime.thresholds import Rules
from tieout.store.tables import probes

Rule = Literal["slow_answer", "failure_rate", "failing_model", "short_input"]
_LETTERS_TO_A_WIDE_CHARACTER = 3  # What English takes, with its spaces, to say as much as one Chinese character.
_WIDE_LETTER = ("Lo", "W")


@dataclass(frozen=True)
class Firing:
    rule: Rule
    summary: str


class Adjustment(BaseModel, frozen=True):
    """A firing, as a result shows it."""

    rule: str
    summary: str
    times: int = 1


def slow_answer(rules: Rules, seconds: float, phase: str) -> Firing | None:
    if seconds <= rules.slow_seconds:
        return None
    return Firing("slow_answer", f"The answer had taken over {rules.slow_seconds:g} s, so a {phase} step was left out.")


def short_input(rules: Rules, typed: str) -> Firing | None:
    kinds = ((unicodedata.category(one), unicodedata.east_asian_width(one)) for one in " ".join(typed.split()))
    if sum(_LETTERS_TO_A_WIDE_CHARACTER if kind == _WIDE_LETTER else 1 for kind in kinds) >= rules.shortest_input:
        return None
    return Firing("short_input", f"The request is under {rules.shortest_input} characters, so more was asked for.")


def failure_rate(rules: Rules, journal: Journal, name: str, fallback: str, *faults: str) -> Firing | None:
    """Over the run's own calls, on any worker. Calls not yet made count as sound, so one failure switches nothing."""
    query = select(probes.c.error_code).filter_by(run=journal.run_id, decision="tool", subject=name)
    made = query.where(probes.c.outcome.not_in(UNMADE))
    latest = journal.store.rows(made.order_by(probes.c.at.desc()).limit(rules.failure_window))
    if sum(row.error_code in faults for row in latest) / rules.failure_window <= rules.failure_rate:
        return None
    share = f"over {rules.failure_rate:.0%} of its last {rules.failure_window} calls"
    return Firing("failure_rate", f"{name} failed in {share}, so {fallback} was asked first.")


def adjustments(journal: Journal) -> tuple[Adjustment, ...]:
    fired = find_probes(journal.store, ProbeFilter(run=journal.run_id, decision="reflect", outcome=FIRED))
    counts = Counter((probe.subject, probe.summary or "") for probe in fired)
    return tuple(Adjustment(rule=rule, summary=summary, times=times) for (rule, summary), times in counts.items())
