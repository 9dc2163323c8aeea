"""Comparing two underwriting runs."""

from tieout.errors import TieoutError
from tieout.library.library import Library
from tieout.service import history
from tieout.service.underwriting import memo_files
from tieout.service.workspace import Workspace
from tieout.underwriting.difference import Difference, Underwritten, difference
from tieout.underwriting.workflow import extraction_of, packet_of


def diff(workspace: Workspace, before: str, after: str) -> Difference:
    return difference(_underwritten(workspace, before), _underwritten(workspace, after))


def _underwritten(workspace: Workspace, run: str) -> Underwritten:
    journal = history.finished(workspace, run)
    if (plan := journal.state.plan).workflow != "underwriting":
        raise TieoutError(f"Run {journal.run_id} is not of `tieout underwrite`. List the runs with: tieout runs")
    ledger = extraction_of(journal).ledger
    versions = {
        document.file: document.version for document in Library(workspace.store).collection(ledger.collection).documents
    }
    packet = packet_of(journal, plan, memo_files(workspace, journal, plan))
    return Underwritten(packet, versions, ledger.mandate.settings)
