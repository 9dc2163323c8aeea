"""A finished run's result, and its report as something to read. Each workflow is imported only when it is needed."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from tieout.errors import TieoutError
from tieout.evidence.report import Report
from tieout.policy import resources
from tieout.policy.resources import Standing
from tieout.reports.check_page import CheckPage, check_page
from tieout.reports.check_report import as_report
from tieout.reports.render import as_html, as_markdown
from tieout.runtime.journal import Journal
from tieout.runtime.plan import Plan
from tieout.service.files import write
from tieout.service.workspace import Workspace

if TYPE_CHECKING:
    from tieout.reports.checked import CheckedClaims
    from tieout.researching.result import Research
    from tieout.underwriting.packet import Packet

Format = Literal["pdf", "docx", "xlsx", "bundle", "html", "md"]
Paper = Report | CheckPage
PATH_KEYS = frozenset(["memo", "report", "html", "plan_file"])
"""The keys of a result that hold paths on this machine."""
FOLDERS = ("memos", "reports", "checks", "exports")
"""Under the home, where each file that is written by default has its run's id in its name."""


def result_of(workspace: Workspace, journal: Journal, plan: Plan) -> "Packet | Research | CheckedClaims":
    if plan.workflow == "research":
        from tieout.service import researching

        return researching.result_of(workspace, journal, plan)
    if plan.workflow == "review":
        from tieout.service import checking

        return checking.result_of(workspace, journal, plan)
    from tieout.service import underwriting

    return underwriting.result_of(workspace, journal, plan)


def paper_of(workspace: Workspace, journal: Journal) -> Paper:
    plan = journal.state.plan
    if plan.workflow == "review" and plan.nodes[0].params["against"]:
        from tieout.service import checking

        return checking.page_of(workspace, journal, plan)
    if not (written := _written_by(journal)):
        raise TieoutError(f"Run {journal.run_id} wrote no report. See: tieout show {journal.run_id}", code="conflict")
    return Report.model_validate(written)


def has_report(journal: Journal) -> bool:
    """Of research, which writes none for a question that it refuses or asks about."""
    return bool(_written_by(journal))


def _written_by(journal: Journal) -> object:
    output = journal.output("report")
    return output.get("report") if isinstance(output, dict) else None


def report_of(paper: Paper) -> Report:
    return paper if isinstance(paper, Report) else as_report(paper)


def standing_of(journal: Journal, *, is_stale: bool = False) -> Standing:
    stored = resources.load(journal.store, [journal.run_id])[journal.run_id].standing
    return stored.of(journal.state.version).model_copy(update={"is_stale": is_stale})


def rendered(paper: Paper, format_: Format, standing: Standing) -> str:
    """As Markdown, or else as HTML."""
    if format_ == "md":
        return as_markdown(report_of(paper), standing)
    return as_html(paper, standing) if isinstance(paper, Report) else check_page(paper, standing)


def write_out(workspace: Workspace, journal: Journal, result: BaseModel, *, is_stale: bool) -> None:
    """The files that the result names."""
    pair = getattr(result, "memo", None) or getattr(result, "report", None)
    named: dict[Format, Path | None] = {"html": getattr(pair or result, "html", None), "md": pair and pair.markdown}
    if files := {format_: path for format_, path in named.items() if path}:
        paper, standing = paper_of(workspace, journal), standing_of(journal, is_stale=is_stale)
        for format_, path in files.items():
            write(path, rendered(paper, format_, standing).encode(), "the report")
