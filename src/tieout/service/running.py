"""Driving a plan with the models that were named, to a result or to a stop that can be resumed."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from tieout.errors import RunStopped, TieoutError
from tieout.models.faults import FATAL
from tieout.models.settings import ModelSettings, check_prices
from tieout.runtime.driver import drive
from tieout.runtime.journal import Journal, Step
from tieout.runtime.loop import Registry, Run
from tieout.runtime.plan import Plan
from tieout.service.workspace import Workspace

Result = TypeVar("Result")
ModelName = str | ModelSettings | None
OnStep = Callable[[Step], None] | None


def with_models(plan: Plan, model: ModelName) -> Plan:
    settings = model if isinstance(model, ModelSettings) else ModelSettings(model=model)
    return plan.model_copy(update={"models": settings.choice()})


def registry_for(workspace: Workspace, plan: Plan) -> Registry:
    registry = workspace.registry(plan.workflow)
    if plan.models is None:
        return registry
    from tieout.models.providers import connect

    check_prices(plan.models)
    return replace(registry, door=connect(plan.models, workspace.store))


def begin(workspace: Workspace, plan: Plan, title: str, on_step: OnStep = None) -> Run:
    registry = registry_for(workspace, plan)  # First, so that a missing key leaves no failed run behind.
    return Run(plan, registry, Journal.begin(workspace.store, plan, title), on_step)


def finish(run: Run, result_of: Callable[[Journal, Plan], Result], bad_input: frozenset[str] = frozenset()) -> Result:
    """`bad_input` are the codes of failures that the user can put right, and whose messages say how."""
    try:
        drive(run)
    except RunStopped as stop:
        for step in reversed(run.journal.steps()):
            is_last_word = step.error and step.error.message.partition("\n")[0] in str(stop)
            if step.error and is_last_word and step.error.code in (*bad_input, *FATAL):
                raise TieoutError(step.error.message) from stop
        raise
    result, run_id = result_of(run.journal, run.plan), run.journal.run_id
    if limit := run.registry.door and run.registry.door.meter.reached:
        raise RunStopped(
            f"The budget --{limit.replace('_', '-')} was reached, so rules did the rest of the work. "
            f"To go on with the model, with the same budget again or a new one: tieout resume {run_id}",
            run_id,
            result,
        )
    return result
