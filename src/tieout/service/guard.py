"""The policy as a run meets it: at the door, and again in each tool and before each call to a model."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from pydantic import BaseModel

from tieout.errors import TieoutError
from tieout.models import ModelReply
from tieout.models.choice import ModelChoice
from tieout.models.faults import ModelFault
from tieout.models.prices import cost_of
from tieout.policy import budgets, resources, switches
from tieout.policy.errors import denied
from tieout.policy.people import Actor, as_user, operator
from tieout.policy.resources import Reached, Resource
from tieout.runtime.actions import Failure
from tieout.runtime.contracts import Tool
from tieout.service.workspace import Workspace
from tieout.store.database import Store
from tieout.web.hosts import domains_over, host_of

INTENTS = {"underwriting": "underwrite", "research": "research", "review": "check"}  # By workflow.
_ANNOUNCED = ("L0", "L1", "L2")  # To start a run is to agree to these. Anything more needs a preview of its own.
_UNGRANTED = {"not_granted": "The page is of a paid source that the run's owner has not been granted."}


def admit_run(workspace: Workspace, run: Resource, intent: str, models: ModelChoice | None, web: bool) -> Reached:
    store, actor, names = workspace.store, workspace.actor, list(models.context_tokens) if models else []
    switches.must_be_on(store, intent, *names, *[switches.MODELS] * bool(names))
    reached = _reached(store, actor, run)
    if web:
        _admit_the_web(actor, reached)
    for name in names:
        _admit_a_model(actor, reached, name)
    if names:
        budgets.must_have_room(store, actor.settings)
    return reached


@dataclass(frozen=True)
class Guard:
    """It reads the policy afresh each time, so that a switch or a withdrawn right holds from the next call."""

    store: Store  # It holds for the run.
    intent: str

    def around(self, tool: Tool, all_tools: Iterable[Tool]) -> Tool:
        """A fallback is off whenever the tool that it stands in for is."""
        names = [tool.name, *(other.name for other in all_tools if other.recovery.fallback == tool.name)]

        def guarded(request: BaseModel) -> object:
            with _as(Failure):
                if tool.risk not in _ANNOUNCED:
                    raise denied(f"{tool.name} is {tool.risk}, which no run may do by itself.")
                switches.must_be_on(self.store, self.intent, *names)
                actor, run = self._now()
                if tool.risk == "L1":
                    _admit_the_web(actor, run)
            self._admit_a_page(actor, getattr(request, "url", None))
            result = tool.function(request)
            self._admit_a_page(actor, getattr(result, "final_url", None))
            return result

        return replace(tool, function=guarded, errors={**tool.errors, **_UNGRANTED})

    def admit_model(self, name: str) -> None:
        with _as(ModelFault):
            switches.must_be_on(self.store, self.intent, switches.MODELS, name)
            actor, run = self._now()
            _admit_a_model(actor, run, name)
            budgets.take_a_call(self.store, actor.settings)

    def charge(self, reply: ModelReply) -> None:
        budgets.charge(self.store, reply.input_tokens + reply.output_tokens, reply.cost_usd or 0)

    def _now(self) -> tuple[Actor, Reached]:
        if not (run := resources.load(self.store, [self.store.holder or ""]).get(self.store.holder or "")):
            raise denied("The run has been deleted.")
        actor = (operator if run.via == "operator" else as_user)(self.store, run.handler or run.owner)
        return actor, _reached(self.store, actor, run)

    def _admit_a_page(self, actor: Actor, url: str | None) -> None:
        """A run that has read a paid page is from then on open only to those who are granted that source."""
        domains = set(domains_over(host_of(url))) if url else set()
        for source in (name for name, sites in actor.settings.paid_sources.items() if domains.intersection(sites)):
            if source not in actor.grants and not actor.is_operator:
                raise Failure("not_granted", f"it is of the paid source {source}, which you have not been granted")
            resources.note_paid_source(self.store, self.store.holder or "", source)


def _reached(store: Store, actor: Actor, run: Resource) -> Reached:
    for reached in resources.within_reach(store, actor, [run]):
        return reached
    raise denied(f"{actor.name} no longer has access to all that the run reads.")


def _admit_the_web(actor: Actor, run: Reached) -> None:
    if not actor.settings.web:
        raise denied("This tenant does not use the web. Ask without it.")
    if actor.settings.keeps_inside(run.classification):
        raise denied(f"A run on {run.classification} documents may not use the web. Ask without it.")


def _admit_a_model(actor: Actor, run: Reached, name: str) -> None:
    settings = actor.settings
    if settings.keeps_inside(run.classification) and name not in settings.inside_models:
        raise denied(f"{run.classification.capitalize()} documents may not be sent to {name}. Ask without a model.")
    if settings.daily_cost_usd is not None and name not in settings.inside_models and cost_of(name, 1, 1) is None:
        raise denied(f"The price of {name} is not known, so the tenant's daily_cost_usd cannot hold. Set daily_calls.")


@contextmanager
def _as(kind: type[Failure] | type[ModelFault]) -> Iterator[None]:
    try:
        yield
    except TieoutError as error:
        if error.code != "policy_denied":
            raise
        raise kind("policy_denied", str(error)) from error
