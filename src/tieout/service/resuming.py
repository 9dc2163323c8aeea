"""Going on with a run that stopped."""

from functools import partial

from tieout.errors import TieoutError
from tieout.models.choice import Budget
from tieout.reports.checked import CheckedClaims
from tieout.researching.result import Research
from tieout.review.workflow import BAD_INPUT
from tieout.runtime.journal import Journal
from tieout.runtime.loop import Run
from tieout.runtime.past import rewind
from tieout.runtime.plan import Plan
from tieout.service import checking, history, researching, underwriting
from tieout.service.running import OnStep, finish, registry_for
from tieout.service.workspace import Workspace
from tieout.underwriting.packet import Packet


def resume(workspace: Workspace, run: str, budget: Budget, on_step: OnStep = None) -> Packet | Research | CheckedClaims:
    """Each limit that `budget` sets replaces the run's own. A finished run gives its result again."""
    trace = history.trace(workspace, run)
    journal, plan = Journal(workspace.store, trace.run_id), trace.plan
    if trace.status == "completed":
        return _result_of(workspace, journal, plan)
    if plan.models:
        limits = plan.models.budget.model_copy(update=budget.model_dump(exclude_none=True))
        plan = plan.model_copy(update={"models": plan.models.model_copy(update={"budget": limits})})
    registry = registry_for(workspace, plan)
    if not journal.reopen(plan):
        raise TieoutError(
            f"Run {trace.run_id} is still running, or its process was killed. If it was killed, give its command "
            "again: the answers that a model has given are cached."
        )
    rewind(journal)
    progress = on_step if plan.workflow == "underwriting" else None
    return finish(Run(plan, registry, journal, progress), partial(_result_of, workspace), BAD_INPUT)


def _result_of(workspace: Workspace, journal: Journal, plan: Plan) -> Packet | Research | CheckedClaims:
    if plan.workflow == "research":
        return researching.result_of(workspace, journal, plan)
    return (underwriting.result_of if plan.workflow == "underwriting" else checking.result_of)(workspace, journal, plan)
