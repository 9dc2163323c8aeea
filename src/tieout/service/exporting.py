"""Passing a report on: exporting it, submitting it for review, and releasing it as final."""

from collections.abc import Callable
from datetime import UTC, datetime

from pydantic import BaseModel, JsonValue

from tieout.errors import TieoutError
from tieout.policy import audit, resources, switches
from tieout.policy.errors import conflict, stale
from tieout.policy.people import REVIEWERS, is_alone
from tieout.policy.resources import Level, Reached, Resource, Standing
from tieout.policy.risk import Subject, risk_of
from tieout.runtime.contracts import Tool
from tieout.runtime.driver import to_its_end
from tieout.runtime.journal import Journal
from tieout.runtime.probes import Probe, leave
from tieout.service import history
from tieout.service.copies import Copy, copy_of
from tieout.service.orders import Order, Prepared, Signatures
from tieout.service.papers import Format, report_of, standing_of
from tieout.service.workspace import Workspace
from tieout.store import team_tables
from tieout.store.database import Store, hash_of


class Export(BaseModel, frozen=True, extra="forbid"):
    export_id: str
    run_id: str
    user: str
    format: Format
    content: str


class Exported(BaseModel, frozen=True):
    export_id: str


def report_export(store: Store, request: Export) -> Exported:
    """Offer a stored report for download. No agent is given it: it runs only once its preview is confirmed."""
    switches.must_be_on(store, report_export.__name__)
    suffix = "zip" if request.format == "bundle" else request.format
    export = Resource(
        id=request.export_id, kind="export", name=f"report-{request.run_id}.{suffix}", owner=request.user,
        classification="public", parent=request.run_id, sources=(request.run_id,), content=request.content,
    )  # fmt: skip
    resources.add(store, export)
    audit.record(store, request.user, "keep_export", export.id, sha256=request.content)
    return Exported(export_id=export.id)


def export_tool(store: Store) -> Tool:
    return Tool.of(report_export, store, timeout_seconds=300, errors={}, risk="L3")


def download(workspace: Workspace, export_id: str) -> tuple[str, bytes]:
    """Its file's name, and its bytes."""
    export = resources.require(workspace.store, workspace.actor, export_id, "export")
    switches.must_be_on(workspace.store, report_export.__name__, "export")
    audit.record(workspace.store, workspace.user, "download", export.id)
    return export.name, workspace.store.get(export.content or "")


def exports_of(workspace: Workspace, run_id: str) -> list[Reached]:
    """Newest first."""
    table = team_tables.resources
    return list(
        resources.listed(workspace.store, workspace.actor, None, table.c.parent == run_id, table.c.kind == "export")
    )


def prepare_export(workspace: Workspace, order: Order) -> Prepared:
    run, journal = _finished(workspace, order, "read")
    switches.must_be_on(workspace.store, report_export.__name__)
    if order.recipient and order.format != "bundle":
        raise TieoutError("A recipient decides only which sources go in a bundle. Name none, or export a bundle.")
    copy = copy_of(workspace, journal, run, order)

    def export(seed: str, signed: Signatures) -> str:
        store = workspace.holding_for(export_id := f"exp_{seed[:16]}").store
        content = store.put(copy.write(signed))
        request = Export(export_id=export_id, run_id=run.id, user=workspace.user, format=order.format, content=content)
        return Exported.model_validate(to_its_end(export_tool(store).call(request.model_dump()))).export_id

    deed = f"Export as {order.format}{f' for {order.recipient}' * bool(order.recipient)}"
    deed += f", marked {'final' if copy.standing.state == 'final' else 'as a draft'}"
    deed += f", redacting {', '.join(order.redact)}" * bool(order.redact)
    return _prepared(order, run, journal, copy, deed, export)


def prepare_submission(workspace: Workspace, order: Order) -> Prepared:
    run, journal, copy = _to_move_on(workspace, order, "write", "submitted", "final")
    version = journal.state.version

    def submit(_: str, signed: Signatures) -> None:
        standing = Standing(state="submitted", signed_by=signed, at=datetime.now(UTC), run_version=version)
        access = {"role:reviewer": "read", **resources.list_in_force(workspace.store, run)}
        resources.amend(workspace.store, run.id, standing=standing.model_dump(mode="json"), access=access)

    return _prepared(order, run, journal, copy, "Submit to the reviewers", submit, opens_to_readers_of=run.sources)


def prepare_release(workspace: Workspace, order: Order) -> Prepared:
    """A reviewer may ask for that of a report which was submitted to them. It takes two people all the same."""
    is_submitted = standing_of(_finished(workspace, order, "read")[1]).state == "submitted"
    level: Level = "read" if is_submitted and workspace.actor.role in REVIEWERS else "write"
    run, journal, copy = _to_move_on(workspace, order, level, "final")
    version = journal.state.version

    def release(_: str, signed: Signatures) -> None:
        is_own = len(set(signed)) < 2 or is_alone(workspace.store)
        standing = Standing(
            state="final", signed_by=signed, self_approved=is_own, at=datetime.now(UTC), run_version=version
        )
        resources.amend(workspace.store, run.id, standing=standing.model_dump(mode="json"))

    return _prepared(order, run, journal, copy, "Release as final", release)


def _finished(workspace: Workspace, order: Order, level: Level) -> tuple[Reached, Journal]:
    run = resources.require(workspace.store, workspace.actor, order.resource_id or "", "run", level)
    history.must_be_in_charge(workspace, run)
    return run, history.finished(workspace, run.id)


def _to_move_on(workspace: Workspace, order: Order, level: Level, *too_far: str) -> tuple[Reached, Journal, Copy]:
    """The report itself moves on, so nothing is redacted."""
    run, journal = _finished(workspace, order, level)
    copy = copy_of(workspace, journal, run, Order(intent=order.intent))
    if copy.standing.state in too_far:
        raise conflict(f"The report is {copy.standing.state} already.")
    return run, journal, copy


def _prepared(
    order: Order,
    run: Reached,
    journal: Journal,
    copy: Copy,
    deed: str,
    work: Callable[[str, Signatures], str | None],
    opens_to_readers_of: tuple[str, ...] | None = None,
) -> Prepared:
    if lacking := set(order.evidence_ids) - {quote.id for quote in report_of(copy.paper).evidence}:
        raise stale(f"The report does not cite {len(lacking)} of the evidence ids given. Read it again.")
    subject, state = Subject(run.classification, bool(copy.findings), is_taken_over=bool(run.handler)), journal.state

    def carry_out(seed: str, signed: Signatures) -> str | None:
        made = work(seed, signed)
        probe = Probe(
            decision="tool", subject=report_export.__name__ if made else order.intent,
            input_hash=hash_of(copy.content), outcome="ok", risk=risk_of(order.intent, subject)[0],
        )  # fmt: skip
        journal.store.transact(lambda connection: leave(connection, journal.store, run.id, [probe]))
        return made

    versions: JsonValue = {source.id: source.version for source in resources.load(journal.store, run.sources).values()}
    content = [copy.content, state.version, versions]
    return Prepared(
        f"{deed}: {state.title}", subject, content, (run.id,), carry_out, copy.findings, opens_to_readers_of
    )
