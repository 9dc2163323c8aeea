"""A report as it would leave: all that goes with it, what is flagged in that, and its bytes in each format."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue

from tieout.checking.sourcing import names_repeated
from tieout.evidence.report import Report
from tieout.evidence.trees import objects_in
from tieout.policy import resources
from tieout.policy.findings import REDACTED, Finding, Sources, findings_in, redacted
from tieout.policy.resources import Reached, Standing
from tieout.policy.tenants import CLASSIFIED
from tieout.reports.bundle import PAGE
from tieout.reports.check_page import CheckPage
from tieout.runtime.journal import Journal
from tieout.service.orders import Order, Signatures
from tieout.service.originals import Originals
from tieout.service.origins import staleness
from tieout.service.papers import Format, Paper, paper_of, rendered, report_of, standing_of
from tieout.service.workspace import Workspace
from tieout.store.database import hash_of

if TYPE_CHECKING:
    from tieout.underwriting.annex import Annex


@dataclass(frozen=True)
class Copy:
    paper: Paper
    annex: "Annex | None"
    standing: Standing
    findings: tuple[Finding, ...]
    content: JsonValue  # The hashes of all that it holds. Its bytes may also hold the time.
    write: Callable[[Signatures], bytes]


def copy_of(workspace: Workspace, journal: Journal, run: Reached, order: Order) -> Copy:
    paper, annex = paper_of(workspace, journal), _annex(workspace, journal, order.format)
    changes, sources = staleness(journal.store, journal.state.plan), _sources(workspace, run)
    standing = standing_of(journal, is_stale=bool(changes))
    tree, quotes = _as_shown(paper, annex, order.format), {quote.id: quote for quote in report_of(paper).evidence}
    tree = redacted(tree, sources, order.redact) if order.redact else tree
    findings = _findings(journal, tree, sources, order, changes)
    paper, annex = type(paper).model_validate(tree["paper"]), annex and type(annex).model_validate(tree["annex"])
    annex = annex and _without_hidden_inputs(annex, report_of(paper))
    content = hash_of(tree, standing.model_dump(mode="json"), standing.is_stale)
    copy = Copy(paper, annex, standing, findings, content, lambda _: _written(paper, annex, standing, order.format))
    if order.format == "pdf":
        from tieout.reports.pdf import must_have_fonts_for

        must_have_fonts_for(report_of(paper))
    if order.format != "bundle":
        return copy
    from tieout.service.bundling import Bundle

    bundle = Bundle.of(workspace, run, order, sources, copy, quotes)
    listed = bundle.manifest.model_dump(mode="json")
    return replace(copy, findings=(*findings, *bundle.findings), content=[content, hash_of(listed)], write=bundle.write)


def _written(paper: Paper, annex: "Annex | None", standing: Standing, format_: Format) -> bytes:
    """Each format's library is slow to import."""
    report = report_of(paper)
    if format_ == "pdf":
        from tieout.reports.pdf import as_pdf

        return as_pdf(report, standing)
    if format_ == "docx":
        from tieout.reports.word.document import as_docx

        return as_docx(report, standing)
    if format_ == "xlsx" and annex:
        from tieout.underwriting.workbook.findings import as_workbook

        return as_workbook(report, annex, standing)
    if format_ == "xlsx":
        from tieout.reports.report_sheets import as_xlsx

        return as_xlsx(report, standing)
    return rendered(paper, format_, standing).encode()


def _annex(workspace: Workspace, journal: Journal, format_: Format) -> "Annex | None":
    plan = journal.state.plan
    if plan.workflow != "underwriting" or format_ not in ("xlsx", "bundle"):
        return None
    from tieout.service import underwriting
    from tieout.underwriting.annex import Annex

    packet = underwriting.result_of(workspace, journal, plan)
    return Annex.of(packet) if format_ == "xlsx" else Annex(credit=packet.credit)


def _as_shown(paper: Paper, annex: "Annex | None", format_: Format) -> dict[str, Any]:
    """A report carries quotes and names that it does not print, and a check the path of its page."""
    extra = annex and annex.model_dump(mode="json")
    if isinstance(paper, CheckPage):
        paper = paper.model_copy(update={"result": paper.result.model_copy(update={"html": Path(PAGE)})})
    else:
        cited = {item for claim in paper.claims() for item in claim.evidence}
        cited |= {item for entry in objects_in(extra) for item in entry.get("evidence", ())}
        known = "\n".join(paper.names if format_ == "bundle" else ())
        names = dict.fromkeys(name for claim in paper.claims() for name in names_repeated(claim.text, known))
        evidence = {quote.id: quote for quote in paper.evidence if quote.id in cited}
        paper = paper.model_copy(update={"evidence": tuple(evidence.values()), "names": tuple(names)})
    return {"paper": paper.model_dump(mode="json"), "annex": extra}


def _without_hidden_inputs(annex: "Annex", report: Report) -> "Annex":
    """A model that cannot show its inputs is left out."""
    hidden = {quote.id for quote in report.evidence if quote.file == REDACTED}
    is_hidden = annex.credit and any(hidden.intersection(operand.evidence) for operand in annex.credit.inputs)
    return annex.model_copy(update={"credit": None}) if is_hidden else annex


def _sources(workspace: Workspace, run: Reached) -> Sources:
    classified, paid, uploads = dict[str, str](), set[str](), Originals(workspace.store, run.id).uploads
    kept = resources.reachable(workspace.store, workspace.actor, [file.document for file in uploads if file.document])
    documents = {document.id: document for document in kept}
    for file in uploads:
        document = documents.get(file.document or "", run)  # A file from a command has the run's own classification.
        labels: list[str] = [document.classification] if document.classification in CLASSIFIED else []
        if file.document and document.paid_sources:
            paid.add(file.name)
            labels += (f"of the paid source {name}" for name in document.paid_sources)
        if labels:
            classified[file.name] = " and ".join(labels)
    return Sources(classified, paid)


def _findings(
    journal: Journal, tree: dict[str, Any], sources: Sources, order: Order, changes: str | None
) -> tuple[Finding, ...]:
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
    return tuple(findings)
