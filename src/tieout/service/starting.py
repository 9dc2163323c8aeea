"""Starting a run on documents that the service keeps."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import ValidationError

from tieout.errors import TieoutError
from tieout.models.settings import check_prices
from tieout.policy import resources
from tieout.policy.resources import Reached, Resource
from tieout.policy.risk import Subject
from tieout.runtime.plan import Plan
from tieout.runtime.state import UNDER_WAY, create, list_runs
from tieout.service import documents
from tieout.service.guard import admit_run
from tieout.service.orders import Order, Prepared, Signatures
from tieout.service.origins import kept
from tieout.service.running import completed, enter
from tieout.service.titles import title_of
from tieout.service.workspace import Workspace
from tieout.store.tables import runs

if TYPE_CHECKING:
    from tieout.underwriting.mandate import Mandate

_RUN_ID_CHARACTERS = 12


def prepare(workspace: Workspace, order: Order) -> Prepared:
    store, actor = workspace.store, workspace.actor
    named = resources.require(store, actor, order.resource_id, None) if order.resource_id else None
    earlier = named if named and named.kind == "run" and order.intent == "research" else None
    read = documents.chosen(workspace, None if earlier else named, order.document_ids)
    draft = resources.require(store, actor, order.draft_id, "document") if order.draft_id else None
    _must_be_whole(order, read, earlier)
    mandate = _mandate(order) if order.intent == "underwrite" else None
    used = [*read, *filter(None, [draft, earlier])]
    collection = named if named and named.kind == "collection" else None
    run = Resource(
        id="", kind="run", name="", owner=actor.name, classification="public", parent=collection and collection.id,
        sources=tuple(dict.fromkeys(resource.id for resource in used)),
    )  # fmt: skip
    run = run.model_copy(update={"classification": "internal"}) if order.draft_text else run
    reached = admit_run(workspace, run, order.intent, order.models, order.web)
    if order.models:
        check_prices(order.models)
    if len(list_runs(store, runs.c.status.in_(UNDER_WAY))) >= actor.settings.open_runs:
        raise TieoutError("The tenant has as many runs under way as it may. Wait for one to end.", code="rate_limited")

    def carry_out(seed: str, _: Signatures) -> str:
        own = workspace.holding_for(run_id := seed[:_RUN_ID_CHARACTERS])
        plan = _plan(own, order, named, read, draft, mandate)
        enter(own, run.model_copy(update={"id": run_id, "classification": reached.classification}))
        return create(own.store, run_id, plan, title_of(plan), actor.name, queued=True).run_id

    aids = [f" with {', '.join(order.models.context_tokens)}" if order.models else "", ", using the web" * order.web]
    question = f": {order.question}" if order.question else ""
    return Prepared(
        summary=f"{order.intent.capitalize()} on {len(read)} documents{''.join(aids)}{question}",
        subject=Subject(reached.classification),
        content=[[resource.id, resource.version] for resource in used],
        subjects=tuple(dict.fromkeys(resource.id for resource in (*filter(None, [named]), *used))),
        carry_out=carry_out,
    )


def _must_be_whole(order: Order, read: Sequence[Reached], earlier: Reached | None) -> None:
    if order.intent == "research" and not (order.question or "").strip():
        raise TieoutError("There is no question. Give one.")
    if order.intent == "check" and bool(order.draft_id) == bool(order.draft_text):
        raise TieoutError("Give the draft either by its document's id or as text.")
    if not read and not (order.intent == "research" and (earlier or order.web)):
        raise TieoutError("There are no documents to read. Name a collection that has some, or some documents.")


def _plan(
    workspace: Workspace,
    order: Order,
    named: Reached | None,
    read: list[Reached],
    draft: Reached | None,
    mandate: "Mandate | None",
) -> Plan:
    origin, is_of_a_run = kept(workspace.store, read), bool(named and named.kind == "run")
    names = [named.name] if named and not is_of_a_run else [document.name for document in read]
    if order.intent == "research":
        from tieout.service import researching

        request = researching.Request(
            order.question or "", web=order.web, run=order.resource_id if is_of_a_run else None
        )
        return researching.plan_of(workspace, request, lambda: origin, names, order.models)
    if order.intent == "check":
        from tieout.review.agents import Brief
        from tieout.review.workflow import draft_plan
        from tieout.service.checking import copy_of_text

        name, own = (
            (draft.name, kept(workspace.store, [draft])) if draft else copy_of_text(workspace, order.draft_text or "")
        )
        plan = draft_plan(Brief(name=name, file=own.upload, against=origin.upload, neural=False))
        return completed(workspace, plan, order.models, None, own, origin)
    from tieout.service import underwriting

    assert mandate
    return underwriting.plan_of(workspace, names[0], origin, mandate, order.models, None, web=order.web)


def _mandate(order: Order) -> "Mandate":
    from tieout.service import underwriting
    from tieout.underwriting.mandate import Mandate

    try:
        return Mandate.model_validate({**order.mandate, "settings": underwriting.settings_in(None)})
    except ValidationError as error:
        first = error.errors()[0]
        raise TieoutError(f"{'.'.join(map(str, first['loc']))} cannot be used. {first['msg']}.") from error
