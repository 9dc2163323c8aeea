"""Past runs, and the tools that runs may call."""

from pydantic import BaseModel

from tieout.errors import TieoutError
from tieout.runtime.contracts import Contract
from tieout.runtime.journal import Journal, RunSummary, Trace, list_runs
from tieout.service.workspace import Workspace


class Runs(BaseModel, frozen=True):
    runs: tuple[RunSummary, ...]


class Contracts(BaseModel, frozen=True):
    tools: tuple[Contract, ...]


def runs(workspace: Workspace) -> Runs:
    return Runs(runs=tuple(list_runs(workspace.store)))


def trace(workspace: Workspace, run: str) -> Trace:
    """`run` is a run's id, or enough of its beginning to tell it from the others."""
    matches = [summary.run_id for summary in list_runs(workspace.store) if summary.run_id.startswith(run.lower())]
    if len(matches) != 1:
        raise TieoutError(
            f"{'Several runs begin with' if matches else 'There is no run'} {run!r}. List them with: tieout runs"
        )
    return Journal(workspace.store, matches[0]).trace()


def contracts(workspace: Workspace) -> Contracts:
    return Contracts(tools=tuple(tool.contract for tool in workspace.registry().tools.values()))
