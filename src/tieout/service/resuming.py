"""Going on with a run that was paused, killed or stopped."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, get_args

from tieout.errors import TieoutError
from tieout.models.meter import Renewal
from tieout.models.settings import ModelSettings
from tieout.policy import audit, resources
from tieout.runtime.control import Revision, claim
from tieout.runtime.journal import Journal
from tieout.runtime.plan import Plan
from tieout.runtime.state import DRIVEN, ENDED, RunState, RunSummary
from tieout.runtime.thresholds import from_environment
from tieout.service import history
from tieout.service.guard import INTENTS, admit_run
from tieout.service.origins import STALE_DATA, staleness, with_current_files
from tieout.service.papers import result_of
from tieout.service.running import UNWATCHED, Watcher, deliver, holding, uses_the_web, wait_for_workers, work_a_shift
from tieout.service.workspace import Workspace

if TYPE_CHECKING:
    from tieout.reports.checked import CheckedClaims
    from tieout.researching.result import Research
    from tieout.underwriting.packet import Packet

Sources = Literal["stored", "current"]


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
    journal, limits = history.journal_of(workspace, run), _given(budget)
    state = journal.state
    if state.on_workers and state.status in DRIVEN:
        _join(workspace, journal, state, watcher)
        is_taken_up = state.status == "pausing" and journal.state.status == "paused"
    else:
        is_taken_up = state.status not in ENDED
    if is_taken_up:
        history.in_charge_of(workspace, run)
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


def queue_again(
    workspace: Workspace, run: str, budget: Mapping[str, float | None], sources: Sources | None
) -> RunSummary:
    """For the server to take up."""
    journal = history.in_charge_of(workspace, run)
    with holding(journal):
        return _claim(workspace, journal, _given(budget), sources, queued=True).summary


def _given(budget: Mapping[str, float | None]) -> dict[str, float]:
    """A variable that set the run's budget must not renew it after each pause."""
    return ModelSettings(**budget).model_dump(include={name for name, most in budget.items() if most is not None})


def _join(workspace: Workspace, journal: Journal, state: RunState, watcher: Watcher) -> None:
    if not workspace.cluster:
        raise TieoutError(
            f"Run {state.run_id} is with the workers. To wait for it, set TIEOUT_TEMPORAL_ADDRESS. "
            f"To run it here, first: tieout pause {state.run_id}",
            code="conflict",
        )
    watcher.on_start(state)
    wait_for_workers(workspace, journal, state, watcher)


def _claim(
    workspace: Workspace, journal: Journal, limits: dict[str, float], sources: Sources | None, *, queued: bool = False
) -> RunState:
    state, run_id = journal.state, journal.run_id
    if state.status in ENDED or (state.on_workers and state.status in DRIVEN):
        raise TieoutError(f"Run {run_id} is now {state.status}. See: tieout show {run_id}", code="conflict")
    run = resources.load(journal.store, [run_id])[run_id]
    if run.standing.of(state.version).state == "final":
        raise TieoutError(f"Run {run_id} has been released as it is. To go further, begin another.", code="conflict")
    admit_run(workspace, run, INTENTS[state.plan.workflow], state.plan.models, uses_the_web(state.plan))
    revision = Revision(_under(state.plan, limits))
    if sources == "current":
        revision = with_current_files(journal, revision.plan)
    elif sources is None and (changes := staleness(journal.store, state.plan)):
        raise TieoutError(
            f"{STALE_DATA}: since run {run_id} began, {changes}. To go on with the files as they were, "
            f"add --sources stored. To read them again, add --sources current.",
            code=STALE_DATA,
        )
    renewal: Renewal = "allowance" if state.status == "stopped" else "limits" if limits else "nothing"
    audit.record(workspace.store, workspace.user, "resume", run_id)
    return claim(journal, state, revision, renewal=renewal, on_workers=bool(workspace.cluster), queued=queued)


def _under(plan: Plan, limits: dict[str, float]) -> Plan:
    models = plan.models and plan.models.model_copy(update={"budget": plan.models.budget.model_copy(update=limits)})
    thresholds = {"limits": from_environment(plan.limits), "rules": from_environment(plan.rules)}
    return plan.model_copy(update={"models": models, **thresholds})
