"""Figures over many runs: what they cost, how long they took, what failed, and how they were rated."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from statistics import fmean

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import ColumnElement, func, select

from tieout.errors import TieoutError
from tieout.policy.people import REVIEWERS
from tieout.runtime.probes import FIRED, UNMADE
from tieout.runtime.state import RunSummary, list_runs
from tieout.service.feedback import LOW_RATING
from tieout.service.workspace import Workspace
from tieout.store.database import Store
from tieout.store.tables import probes, ratings, runs, steps

NO_RULE = "none"
_ENOUGH_DAYS = 28


class Spread(BaseModel, frozen=True):
    p50: float
    p95: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread | None":
        """By nearest rank, so that each is a value which some run had."""
        if not (ranked := sorted(values)):
            return None
        p50, p95 = (round(ranked[math.ceil(len(ranked) * percent / 100) - 1], 6) for percent in (50, 95))
        return cls(p50=p50, p95=p95)


class Effort(BaseModel, frozen=True):
    """Of the runs that have a result."""

    runs: int
    seconds: Spread | None
    cost_usd: Spread | None
    unpriced: int = Field(description="Runs whose cost is not known, and is left out.")


class ToolRecord(BaseModel, frozen=True):
    name: str
    calls: int
    failures: int
    failure_rate: float


class Rated(BaseModel, frozen=True):
    count: int
    mean: float | None

    @classmethod
    def of(cls, given: Sequence[int]) -> "Rated":
        return cls(count=len(given), mean=round(fmean(given), 2) if given else None)


class RuleRecord(Rated, frozen=True):
    runs: int = Field(description="Those in which it fired.")


class Baseline(BaseModel, frozen=True, allow_inf_nan=False):
    """What the user says of a typical piece of work."""

    baseline_minutes: float = Field(ge=0, le=10**6, description="To do it without Tieout.")
    review_minutes: float = Field(ge=0, le=10**6, description="To review what Tieout made of it.")
    hourly_cost: float = Field(ge=0, le=10**6, description="Of the person, in dollars.")


class Benefit(Baseline, frozen=True):
    useful_runs: int = Field(description="Those that have a result, which nobody rated badly as a whole.")
    reviewed_runs: int = Field(description="All that have a result.")
    time_saved_usd: float
    review_usd: float
    model_usd: float = Field(description="Of every run, finished or not.")
    unpriced_calls: int = Field(description="Their cost is not known, and is left out.")
    net_usd: float
    days: float = Field(description="From the first run counted to the last.")
    is_early: bool = Field(description="It rests on under four weeks of data.")


class Stats(BaseModel, frozen=True):
    statuses: dict[str, int]
    overall: Effort
    workflows: dict[str, Effort]
    tools: tuple[ToolRecord, ...] = Field(description="Models too. The least reliable come first.")
    ratings: Rated
    ratings_by_rule: dict[str, RuleRecord] = Field(description="By the reflection rules that fired in the run.")
    ratings_by_maker: dict[str, Rated] = Field(description="Of claims, by the rule, tool or model that made them.")
    benefit: Benefit | None = None


def stats(workspace: Workspace, days: int | None = None, baseline: Baseline | None = None) -> Stats:
    """Of the whole tenant. They name no run."""
    workspace.actor.must_be(*REVIEWERS)
    store, since = workspace.store, datetime.now(UTC) - timedelta(days=days) if days else datetime.fromtimestamp(0, UTC)
    chosen = (runs.c.principal == store.principal) & (runs.c.started_at >= since)
    listed = [run for run in list_runs(store) if run.started_at >= since]
    overall, workflows = _efforts(store, chosen)
    rated = store.rows(select(*ratings.c["run", "rating", "made_by", "claim"]).join(runs).where(chosen))
    fired: dict[str, set[str]] = defaultdict(set)
    firings = select(probes.c.subject, probes.c.run).distinct().join(runs).where(chosen, probes.c.outcome == FIRED)
    for rule, run_id in store.rows(firings.order_by(probes.c.subject)):
        fired[rule].add(run_id)
    fired[NO_RULE] = {run.run_id for run in listed}.difference(*fired.values())
    makers = {
        name: Rated.of([r.rating for r in rated if r.made_by == name])
        for name in {r.made_by for r in rated if r.made_by}
    }
    useless = {row.run for row in rated if row.rating <= LOW_RATING and not row.claim}
    return Stats(
        statuses=dict(Counter(run.status for run in listed).most_common()),
        overall=overall,
        workflows=workflows,
        tools=_tools(store, chosen),
        ratings=Rated.of([row.rating for row in rated]),
        ratings_by_rule={
            rule: RuleRecord(runs=len(ids), **dict(Rated.of([row.rating for row in rated if row.run in ids])))
            for rule, ids in fired.items()
            if ids
        },
        ratings_by_maker=dict(sorted(makers.items(), key=lambda item: (item[1].mean, item[0]))),
        benefit=baseline and _benefit(store, chosen, listed, useless, baseline),
    )


def baseline_of(minutes: float | None, review_minutes: float | None, hourly_cost: float | None) -> Baseline | None:
    given = {"baseline_minutes": minutes, "review_minutes": review_minutes, "hourly_cost": hourly_cost}
    try:
        return Baseline.model_validate(given) if set(given.values()) != {None} else None
    except ValidationError as error:
        raise TieoutError(
            "Net benefit needs the baseline minutes, review minutes and hourly cost. Give all three, from 0 up."
        ) from error


def _benefit(
    store: Store, chosen: ColumnElement[bool], listed: Sequence[RunSummary], useless: set[str], baseline: Baseline
) -> Benefit:
    finished, rate = {run.run_id for run in listed if run.status in ("completed", "stopped")}, baseline.hourly_cost / 60
    sums = select(func.sum(steps.c.cost_usd), func.count() - func.count(steps.c.cost_usd))
    [(paid, unpriced)] = store.rows(sums.select_from(steps).join(runs).where(chosen, steps.c.sent))
    saved, review = (
        len(finished - useless) * baseline.baseline_minutes * rate,
        len(finished) * baseline.review_minutes * rate,
    )
    days = (listed[0].started_at - listed[-1].started_at) / timedelta(days=1) if listed else 0
    return Benefit(
        **dict(baseline), useful_runs=len(finished - useless), reviewed_runs=len(finished),
        time_saved_usd=round(saved, 2), review_usd=round(review, 2), model_usd=round(paid or 0, 2),
        unpriced_calls=unpriced, net_usd=round(saved - review - (paid or 0), 2), days=round(days, 1),
        is_early=days < _ENOUGH_DAYS,
    )  # fmt: skip


def _efforts(store: Store, chosen: ColumnElement[bool]) -> tuple[Effort, dict[str, Effort]]:
    has_a_result = chosen & runs.c.status.in_(("completed", "stopped"))
    sums = select(steps.c.run, func.sum(steps.c.cost_usd), func.count() - func.count(steps.c.cost_usd))
    paid = store.rows(sums.join(runs).where(has_a_result, steps.c.sent).group_by(steps.c.run))
    costs = {run_id: None if unpriced else total for run_id, total, unpriced in paid}
    rows = store.rows(select(runs.c.id, runs.c.seconds, runs.c.plan["workflow"].as_string()).where(has_a_result))

    def effort(workflow: str | None) -> Effort:
        own = [(seconds, costs.get(run_id, 0)) for run_id, seconds, its in rows if workflow in (None, its)]
        known = [cost for _, cost in own if cost is not None]
        seconds = Spread.of(seconds for seconds, _ in own)
        return Effort(runs=len(own), seconds=seconds, cost_usd=Spread.of(known), unpriced=len(own) - len(known))

    return effort(None), {workflow: effort(workflow) for workflow in sorted({row[2] for row in rows})}


def _tools(store: Store, chosen: ColumnElement[bool]) -> tuple[ToolRecord, ...]:
    made = (chosen, probes.c.decision == "tool", probes.c.outcome.not_in(UNMADE))
    counts = select(probes.c.subject, func.count(), func.count(probes.c.error_code)).join(runs).where(*made)
    records = (
        ToolRecord(name=name, calls=calls, failures=failures, failure_rate=round(failures / calls, 4))
        for name, calls, failures in store.rows(counts.group_by(probes.c.subject))
    )
    return tuple(sorted(records, key=lambda record: (-record.failure_rate, -record.calls, record.name)))
