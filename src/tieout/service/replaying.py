"""Reproducing a run from its journal."""

from tieout.runtime import replay as from_the_journal
from tieout.runtime.actions import Call
from tieout.runtime.contracts import Tool
from tieout.runtime.driver import to_its_end
from tieout.runtime.replay import Replay
from tieout.service import history
from tieout.service.registry import registry_of
from tieout.service.workspace import Workspace


def replay(workspace: Workspace, run: str) -> Replay:
    journal = history.journal_of(workspace, run)
    plan = journal.state.plan
    registry = registry_of(workspace.store, plan.workflow)
    registry.check(plan)
    return to_its_end(from_the_journal.replay(journal, registry, _stays_on_the_machine))


def _stays_on_the_machine(tool: Tool, call: Call) -> bool:
    """A neural model is a model too, and loading one may go to its hub."""
    return tool.risk in ("L0", "L2") and not call.arguments.get("neural")
