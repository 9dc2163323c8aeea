"""Passing a report on: exporting it, submitting it for review, and releasing it as final."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, JsonValue

from tieout.evidence.report import Report
from tieout.evidence.trees import objects_in
from tieout.library.uploads import files_in
from tieout.policy import audit, resources, switches
from tieout.policy.errors import conflict, stale
from tieout.policy.findings import Finding, Sources, findings_in, redacted
from tieout.policy.people import is_alone
from tieout.policy.resources import Reached, Resource, Standing
from tieout.policy.risk import Subject, risk_of
from tieout.policy.tenants import CLASSIFIED
from tieout.runtime.contracts import Tool
from tieout.runtime.driver import to_its_end
from tieout.runtime.journal import Journal
from tieout.runtime.probes import Probe, leave
from tieout.service import history
from tieout.service.orders import Order, Prepared, Signatures
from tieout.service.origins import staleness
from tieout.service.papers import Format, Paper, paper_of, rendered, standing_of
from tieout.service.workspace import Workspace
from tieout.store.database import Store, hash_of


class Export(BaseModel, frozen=True, extra="forbid"):
    export_id: str
    run_id: str
    user: str
    format: Format
    text: str


class Exported(BaseModel, frozen=True):
    export_id: str
    content: str


def report_export(store: Store, request: Export) -> Exported:
    """Keep a rendered report for download. No agent is given it: it runs only once its preview is confirmed."""
    switches.must_be_on(store, report_export.__name__)
    content = store.put(request.text.encode())
    export = Resource(
        id=request.export_id, kind="export", name=f"report-{request.run_id}.{request.format}", owner=request.user,
        classification="public", parent=request.run_id, sources=(request.run_id,), content=content,
    )  # fmt: skip
    resources.add(store, export)
    return Exported(export_id=export.id, content=content)


def export_tool(store: Store) -> Tool:
    return Tool.of(report_export, store, timeout_seconds=300, errors={}, risk="L3")


def download(workspace: Workspace, export_id: str) -> tuple[str, bytes]:
    """Its file's name, and its bytes."""
    export = resources.require(workspace.store, workspace.actor, export_id, "export")
    switches.must_be_on(workspace.store, report_export.__name__, "export")
    audit.record(workspace.store, workspace.user, "download", export.id)
    return export.name, workspace.store.get(export.content or "")


def prepare(workspace: Workspace, order: Order) -> Prepared:
    level: resources.Level = "read" if order.intent == "export" else "write"
    run = resources.require(workspace.store, workspace.actor, order.resource_id or "", "run", level)
    history.must_be_in_charge(workspace, run)
    journal = history.finished(workspace, run.id)
    paper, state = _as_shown(paper_of(workspace, journal)), journal.state
    changes, version = staleness(journal.store, state.plan), state.version
    standing = standing_of(journal, is_stale=bool(changes))
    if order.intent == "export":
        switches.must_be_on(workspace.store, report_export.__name__)
    elif standing.state in ("final", "submitted" if order.intent == "submit" else ""):
        raise conflict(f"The report is {standing.state} already.")
    tree, sources = paper.model_dump(mode="json"), _sources(workspace, journal, run)
    if lacking := set(order.evidence_ids) - {entry.get("id") for entry in objects_in(tree) if "quote" in entry}:
        raise stale(f"The report does not cite {len(lacking)} of the evidence ids given. Read it again.")
    if order.redact and order.intent == "export":
        tree = redacted(tree, sources, order.redact)
    findings = tuple(_findings(journal, tree, sources, order, changes))
    text = rendered(type(paper).model_validate(tree), order.format if order.intent == "export" else "html", standing)
    subject = Subject(run.classification, bool(findings), is_taken_over=bool(run.handler))

    def carry_out(seed: str, signed: Signatures) -> str | None:
        probe = Probe(
            decision="tool", subject=report_export.__name__ if order.intent == "export" else order.intent,
            input_hash=hash_of(text), outcome="ok", risk=risk_of(order.intent, subject)[0],
        )  # fmt: skip
        made = _export(workspace, order, text, seed) if order.intent == "export" else None
        if not made:
            _move_on(workspace, run, order, signed, version)
        journal.store.transact(lambda connection: leave(connection, journal.store, run.id, [probe]))
        return made

    deeds = {
        "export": f"Export as {order.format}, marked {'final' if standing.state == 'final' else 'as a draft'}",
        "submit": "Submit to the reviewers",
        "release": "Release as final",
    }
    without = f", redacting {', '.join(order.redact)}" if order.redact and order.intent == "export" else ""
    summary = f"{deeds[order.intent]}{without}: {state.title}"
    versions: JsonValue = {source.id: source.version for source in resources.load(journal.store, run.sources).values()}
    return Prepared(summary, subject, [hash_of(text), version, versions], (run.id,), carry_out, findings)


def _export(workspace: Workspace, order: Order, text: str, seed: str) -> str:
    store = workspace.holding_for(export_id := f"exp_{seed[:16]}").store
    request = Export(
        export_id=export_id, run_id=order.resource_id or "", user=workspace.user, format=order.format, text=text
    )
    return Exported.model_validate(to_its_end(export_tool(store).call(request.model_dump()))).export_id


def _move_on(workspace: Workspace, run: Reached, order: Order, signed: Signatures, run_version: int) -> None:
    standing = Standing(
        state="final" if order.intent == "release" else "submitted",
        signed_by=signed,
        self_approved=order.intent == "release" and (len(set(signed)) < 2 or is_alone(workspace.store)),
        at=datetime.now(UTC),
        run_version=run_version,
    )
    changes: dict[str, object] = {"standing": standing.model_dump(mode="json")}
    if order.intent == "submit":  # They still need access to its sources.
        changes["access"] = {"role:reviewer": "read", **resources.list_in_force(workspace.store, run)}
    resources.amend(workspace.store, run.id, **changes)


def _as_shown(paper: Paper) -> Paper:
    """A report carries quotes that it does not print."""
    if not isinstance(paper, Report):
        return paper
    cited = {item for claim in paper.claims() for item in claim.evidence}
    return paper.model_copy(update={"evidence": tuple(quote for quote in paper.evidence if quote.id in cited)})


def _sources(workspace: Workspace, journal: Journal, run: Reached) -> Sources:
    """Of this run, and of any that it follows up."""
    classified, paid = dict[str, str](), set[str]()
    made_from = {source.id: source for source in resources.reachable(journal.store, workspace.actor, run.sources)}
    for earlier in (source for source in made_from.values() if source.kind == "run"):
        theirs = _sources(workspace, Journal(journal.store, earlier.id), earlier)
        classified, paid = classified | dict(theirs.classified), paid | set(theirs.paid)
    for file in (file for origin in journal.state.plan.origins for file in files_in(journal.store, origin.upload)):
        document = made_from.get(file.document or "", run)  # A file from a command has the run's own classification.
        labels: list[str] = [document.classification] if document.classification in CLASSIFIED else []
        if file.document and document.paid_sources:
            paid.add(file.name)
            labels += (f"of the paid source {name}" for name in document.paid_sources)
        if labels:
            classified[file.name] = " and ".join(labels)
    return Sources(classified, paid)


def _findings(
    journal: Journal, tree: dict[str, Any], sources: Sources, order: Order, changes: str | None
) -> list[Finding]:
    findings = findings_in(tree, sources)
    if "classified_source" in order.redact and sources.classified:
        detail = "Quotes from classified sources are gone, but figures that were worked out from them may remain"
        findings = [f for f in findings if f.kind != "classified_source"]
        findings.append(Finding(kind="classified_source", detail=detail, can_redact=False))
    if journal.state.status == "stopped":
        detail = "The run was cut short, and rules did part of the model's work"
        findings.append(Finding(kind="partial_run", detail=detail, can_redact=False))
    if changes:
        findings.append(Finding(kind="stale_source", detail=f"Since the run began, {changes}", can_redact=False))
    return findings
