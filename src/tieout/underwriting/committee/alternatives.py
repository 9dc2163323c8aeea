"""What the ruling would be on other facts: the other side of each conflict, or without the analyst's overrides."""

from collections.abc import Iterable
from dataclasses import replace

from pydantic import BaseModel

from tieout.library.library import Library
from tieout.store.database import Store
from tieout.underwriting.committee.ruling import Record, decide
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.experts.assessment import Assessment, assessed, evaluation_of, open_case
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.overrides import Overrides
from tieout.underwriting.packet import Concern, Conflict, Evaluation, Fact, Severity, WhatIf


class Alternatives(BaseModel, frozen=True):
    conflicts: tuple[Conflict, ...]
    without_overrides: WhatIf | None


def weigh_alternatives(library: Library, store: Store, record: Record) -> Alternatives:
    """Run every check again with each value that was not adopted, and without the analyst's overrides."""
    case = open_case(library, store, record.ledger)
    ledger, overrides = case.ledger, case.ledger.mandate.overrides
    if not (ledger.conflicts or overrides.correct or overrides.waive):
        return Alternatives(conflicts=(), without_overrides=None)
    before = {domain: assessed(case, domain) for domain in EXPERTS}
    ruling = decide(ledger, record.evaluations, record.unread).ruling

    def what_if(other: Ledger) -> WhatIf:
        supposed = replace(case, ledger=other)
        evaluations = [_rerun(other, e, before[e.domain], assessed(supposed, e.domain)) for e in record.evaluations]
        now, then = (
            _worst(c for e in record.evaluations for c in e.concerns),
            _worst(c for e in evaluations for c in e.concerns),
        )
        return WhatIf(
            ruling=decide(other, evaluations, record.unread).ruling,
            changes={
                topic: (now.get(topic), then.get(topic)) for topic in now | then if now.get(topic) != then.get(topic)
            },
        )

    conflicts = []
    for conflict in ledger.conflicts:
        otherwise = tuple(what_if(_adopting(ledger, conflict.values[0], rival)) for rival in conflict.values[1:])
        changes_ruling = any(each.ruling != ruling for each in otherwise)
        conflicts.append(conflict.model_copy(update={"otherwise": otherwise, "changes_ruling": changes_ruling}))
    return Alternatives(
        conflicts=tuple(conflicts),
        without_overrides=what_if(_as_read(ledger)) if overrides.correct or overrides.waive else None,
    )


def _rerun(ledger: Ledger, standing: Evaluation, before: Assessment, after: Assessment) -> Evaluation:
    """Only what the checks now find differently is replaced. What a search, a challenge or a model gave stays."""

    def grades(assessment: Assessment) -> set[tuple[str, str, Severity, str, bool]]:
        return {(c.topic, c.cause, c.severity, c.cure, c.capped) for c in assessment.concerns}

    topics = {grade[0] for grade in grades(before) ^ grades(after)}
    concerns = [c for c in (*standing.concerns, *standing.waived) if c.topic not in topics or c.proposed_by == "model"]
    concerns += (concern for concern in after.concerns if concern.topic in topics)
    questions = [*(q for q in standing.open_questions if q.proposed_by == "model"), *after.questions]
    return evaluation_of(
        ledger, standing.domain, concerns, standing.strengths or after.strengths, questions, standing.confidence
    )


def _worst(concerns: Iterable[Concern]) -> dict[str, Severity]:
    return {concern.topic: concern.severity for concern in sorted(concerns, key=lambda c: c.severity.weight)}


def _adopting(ledger: Ledger, adopted: Fact, rival: Fact) -> Ledger:
    """The rival's value, with the standing of the one that it displaces."""
    fact = rival.model_copy(update={"status": adopted.status, "authority": adopted.authority, "scope": adopted.scope})
    return ledger.model_copy(
        update={
            "deal": {field: fact if each == adopted else each for field, each in ledger.deal.items()},
            "facts": tuple(fact if each == adopted else each for each in ledger.facts),
            "conflicts": tuple(conflict for conflict in ledger.conflicts if conflict.field != rival.field),
        }
    )


def _as_read(ledger: Ledger) -> Ledger:
    return ledger.model_copy(
        update={
            "deal": {field: fact for field, fact in {**ledger.deal, **ledger.as_read}.items() if fact},
            "facts": tuple(fact for fact in ledger.facts if not fact.correction),
            "conflicts": (*ledger.conflicts, *ledger.settled),
            "as_read": {},
            "mandate": ledger.mandate.model_copy(update={"overrides": Overrides()}),
        }
    )
