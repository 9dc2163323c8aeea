"""Pages for correcting facts, waiving concerns, running again, and seeing what changed."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from tieout.policy.errors import conflict
from tieout.server.calls import PathId
from tieout.server.workbench.reading import review_page
from tieout.server.workbench.runs import HAS_A_RESULT, run_page
from tieout.server.workbench.visits import Submitted, Visit, Visitor
from tieout.service import acting, comparing, history, revising, rooms
from tieout.service.gateway import Id
from tieout.service.reviewing import review_of
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Concern, Packet
from tieout.underwriting.topics import gravity
from tieout.underwriting.wording import Words

router = APIRouter(prefix="/runs/{run_id}")


@router.get("/revise")
def show_revision(visit: Visitor, run_id: PathId) -> Response:
    overrides, review = revising.brief_of(visit.workspace, run_id).mandate.overrides, review_of(visit.workspace, run_id)
    assert review.packet
    corrections = {correction.field: correction for correction in overrides.correct}
    shown = {*review.packet.deal, *review.packet.not_found, *corrections}
    names = [name for name in field_specs() if name in shown]
    return review_page(visit, review, "revise", corrections=corrections, names=names, concerns=_concerns(review.packet))


@router.post("/revise")
def run_again(visit: Submitted, run_id: PathId) -> Response:
    if not (packet := review_of(visit.workspace, run_id).packet):
        raise conflict("Only a memo can be revised.")
    words, earlier = Words(visit.say.language), revising.brief_of(visit.workspace, run_id).mandate.overrides
    kept = {
        correction.field: correction.model_dump(include={"currency", "months"}, exclude_none=True)
        for correction in earlier.correct
    }
    corrections = {
        words(spec.label): change
        | (kept.get(name, {}) if visit.text(f"value-{name}") == visit.text(f"was-{name}") else {})
        for name, spec in field_specs().items()
        if (change := _correction(visit, name))
    }
    waivers = {
        f"{words.titled(concern.topic)} ({number})": concern.model_dump(include={"topic", "cause"})
        | {"up_to": concern.severity, "reason": reason}
        for number, concern in enumerate(_concerns(packet), 1)
        if (reason := visit.text(f"waive-{number}"))
    }
    order = revising.order_to_repeat(visit.workspace, run_id, corrections, waivers, visit.models())
    if files := visit.files():
        rooms.add_to(visit.workspace, order.resource_id or "", files, visit.seed)
    outcome = acting.act(visit.workspace, order, "execute", key=visit.key)
    return visit.go(f"/runs/{outcome.run_id}/changes?since={run_id}") if outcome.run_id else visit.after(outcome, None)


@router.get("/changes")
def show_changes(visit: Visitor, run_id: PathId, since: Annotated[Id | None, Query()] = None) -> Response:
    if history.summary_of(visit.workspace, run_id).status not in HAS_A_RESULT:
        return run_page(visit, run_id, "plan")
    earlier = revising.earlier_memos(visit.workspace, run_id)
    since = since or next((run.run_id for run in earlier), None)
    difference = comparing.diff(visit.workspace, since, run_id) if since else None
    return review_page(visit, review_of(visit.workspace, run_id), "changes", difference=difference, earlier=earlier)


def _correction(visit: Visit, name: str) -> dict[str, object] | None:
    value, reason, is_removed = (visit.text(f"{part}-{name}") for part in ("value", "reason", "remove"))
    given: dict[str, object] = {"field": name, "value": value or None, "remove": bool(is_removed), "reason": reason}
    return given if value or reason or is_removed else None


def _concerns(packet: Packet) -> list[Concern]:
    """The worst of each topic and cause, as a waiver takes them together."""
    raised = (concern for expert in packet.evaluations for concern in (*expert.concerns, *expert.waived))
    worst: dict[tuple[str, str], Concern] = {}
    for concern in sorted((concern for concern in raised if concern.is_finding), key=gravity):
        worst.setdefault((concern.topic, concern.cause), concern)
    return list(worst.values())
