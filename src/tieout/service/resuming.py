"""Going on with a run that was paused, killed or stopped."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, get_args

from tieout.errors import TieoutError
from tieout.models.settings import ModelSettings
from tieout.runtime.control import Revision, claim
from tieout.runtime.journal import Journal
from tieout.runtime.plan import Plan
from tieout.runtime.state import DRIVEN, RunState
from tieout.runtime.thresholds import Limits, from_environment
from tieout.service import history
from tieout.service.origins import STALE_DATA, staleness, with_current_files
from tieout.service.running import UNWATCHED, Watcher, deliver, wait_for_workers, work_a_shift
from tieout.service.workspace import Workspace

if TYPE_CHECKING:
    from tieout.reports.checked import CheckedClaims
    from tieout.researching.result import Research
    from tieout.underwriting.packet import Packet

Sources = Literal["stored", "current"]
_ENDED = ("completed", "cancelled")


def resume(
    workspace: Workspace,
    run: str,
    budget: Mapping[str, float | None],
    sources: Sources | None = None,
    watcher: Watcher = UNWATCHED,
) -> "Packet | Research | CheckedClaims":
    """Each limit that `budget` sets replaces the run's own. A finished run gives its result again."""
    if sources not in (None, *get_args(Sources)):
        raise TieoutError(f"{sources!r} does not say which files to go on with. Use stored or current.")
    journal = history.journal_of(workspace, run)
    # Only those given: a variable that set the run's budget must not renew it after each pause.
    limits = ModelSettings(**budget).model_dump(include={name for name, most in budget.items() if most is not None})
    state = journal.state
    if state.on_workers and state.status in DRIVEN:
        _join(workspace, journal, state, watcher)
        is_taken_up = state.status == "pausing" and journal.state.status == "paused"
    else:
        is_taken_up = state.status not in _ENDED
    if is_taken_up:
        work_a_shift(
            workspace,
            journal,
            _under(state.plan, limits),
            lambda *_: _claim(workspace, journal, limits, sources),
            watcher,
        )
    elif sources == "current" and state.status == "completed":
        raise TieoutError(f"Run {state.run_id} has completed. To read the files as they are, give its command again.")
    return deliver(workspace, journal, result_of)


def _join(workspace: Workspace, journal: Journal, state: RunState, watcher: Watcher) -> None:
    if not workspace.cluster:
        raise TieoutError(
            f"Run {state.run_id} is with the workers. To wait for it, set TIEOUT_TEMPORAL_ADDRESS. "
            f"To run it here, first: tieout pause {state.run_id}",
            code="conflict",
        )
    watcher.on_start(state)
    wait_for_workers(workspace, journal, state, watcher)


def _claim(workspace: Workspace, journal: Journal, limits: dict[str, float], sources: Sources | None) -> RunState:
    state, run_id = journal.state, journal.run_id
    if state.status in _ENDED or (state.on_workers and state.status in DRIVEN):
        raise TieoutError(f"Run {run_id} is now {state.status}. See: tieout show {run_id}", code="conflict")
    revision = Revision(_under(state.plan, limits))
    if sources == "current":
        revision = with_current_files(journal, revision.plan)
    elif sources is None and (changes := staleness(journal.store, state.plan)):
        raise TieoutError(
            f"{STALE_DATA}: since run {run_id} began, {changes}. To go on with the files as they were, "
            f"add --sources stored. To read them again, add --sources current.",
            code=STALE_DATA,
        )
    new_budget = bool(limits) or state.status == "stopped"  # A pause or a kill earns no second allowance.
    return claim(journal, state, revision, new_budget=new_budget, on_workers=bool(workspace.cluster))


def _under(plan: Plan, limits: dict[str, float]) -> Plan:
    models = plan.models and plan.models.model_copy(update={"budget": plan.models.budget.model_copy(update=limits)})
    return plan.model_copy(update={"models": models, "limits": from_environment(Limits)})


def result_of(workspace: Workspace, journal: Journal, plan: Plan) -> "Packet | Research | CheckedClaims":
    if plan.workflow == "research":
        from tieout.service import researching

        return researching.result_of(workspace, journal, plan)
    if plan.workflow == "review":
        from tieout.service import checking

        return checking.result_of(workspace, journal, plan)
    from tieout.service import underwriting

    return underwriting.result_of(workspace, journal, plan)
