"""What changed between two underwriting runs. Things are matched by what they are about, never by their wording."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from tieout.underwriting.packet import Concern, Conflict, Fact, Packet, Question, Ruling
from tieout.underwriting.settings import Settings

Thing = TypeVar("Thing")


class Change(BaseModel, Generic[Thing], frozen=True):
    """Something added has no `before`, and something removed no `after`."""

    key: str
    before: Thing | None = None
    after: Thing | None = None


class Difference(BaseModel, frozen=True):
    runs: tuple[str, str]
    ruling: tuple[Ruling, Ruling]
    files: tuple[Change[str], ...] = Field(description="Each with the hash of its content.")
    settings: tuple[str, ...]
    facts: tuple[Change[Fact], ...]
    conflicts: tuple[Change[Conflict], ...]
    credit: tuple[Change[float], ...]
    concerns: tuple[Change[Concern], ...]
    questions: tuple[Change[Question], ...]


@dataclass(frozen=True)
class Underwritten:
    packet: Packet
    versions: Mapping[str, str]  # Of each file.
    settings: Settings


def difference(before: Underwritten, after: Underwritten) -> Difference:
    old, new = before.packet, after.packet
    return Difference.model_validate(
        {
            "runs": (old.run_id, new.run_id),
            "ruling": (old.decision.ruling, new.decision.ruling),
            "files": _changes(before.versions, after.versions, str),
            "settings": after.settings.differences_from(before.settings),
            "facts": _changes(old.deal, new.deal, lambda fact: (fact.value, fact.unit, fact.status, fact.period)),
            "conflicts": _changes(_conflicts(old), _conflicts(new), lambda c: tuple(fact.value for fact in c.values)),
            "credit": _changes(_credit(old), _credit(new), lambda value: round(value, 2)),
            "concerns": _changes(_concerns(old), _concerns(new), _substance),
            "questions": _changes(_questions(old), _questions(new), lambda question: question.priority),
        }
    )


def _changes(
    old: Mapping[str, Thing], new: Mapping[str, Thing], substance: Callable[[Thing], Hashable]
) -> list[object]:
    return [
        {"key": key, "before": old.get(key), "after": new.get(key)}
        for key in {**new, **old}
        if key not in old or key not in new or substance(old[key]) != substance(new[key])
    ]


def _conflicts(packet: Packet) -> dict[str, Conflict]:
    return {conflict.field: conflict for conflict in packet.conflicts}


def _credit(packet: Packet) -> dict[str, float]:
    if not (credit := packet.credit):
        return {}
    figures = credit.cases["base"].model_dump(include={"lowest_dscr", "llcr", "irr_pct"})
    figures |= credit.model_dump(include={"loan_to_cost_pct", "highest_ltv_pct", "largest_loan"})
    return {name: value for name, value in figures.items() if value is not None}


def _concerns(packet: Packet) -> dict[str, Concern]:
    """The worst of each topic and cause."""
    concerns = (concern for e in packet.evaluations for concern in (*e.concerns, *e.waived))
    found: dict[str, Concern] = {}
    for concern in sorted(concerns, key=lambda concern: -concern.severity.weight):
        found.setdefault(
            concern.topic if concern.cause == concern.topic else f"{concern.topic} ({concern.cause})", concern
        )
    return found


def _substance(concern: Concern) -> Hashable:
    """Its grade and its sums. The same finding in another language, or with one more citation, has not changed."""
    return concern.severity, bool(concern.waiver), frozenset(f"{step.value:.3g}" for step in concern.calculations)


def _questions(packet: Packet) -> dict[str, Question]:
    return {asked.subject: asked for question in packet.questions for asked in question.replaces or (question,)}
