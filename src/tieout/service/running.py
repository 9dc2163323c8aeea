"""Driving a plan with the models that were named."""

from collections.abc import Callable
from dataclasses import replace

from tieout.models import ModelChoice
from tieout.runtime.journal import Journal, Step
from tieout.runtime.loop import Run
from tieout.runtime.plan import Plan
from tieout.service.workspace import Workspace


def begin(
    workspace: Workspace,
    plan: Plan,
    title: str,
    model: str | None = None,
    on_step: Callable[[Step], None] | None = None,
) -> Run:
    registry = workspace.registry(plan.workflow)
    if model:
        from tieout.models.providers import connect

        plan = plan.model_copy(update={"models": ModelChoice(model=model)})
        registry = replace(registry, model=connect(model))
    return Run(plan, registry, Journal.begin(workspace.store, plan, title), on_step)
