"""The one registry of agents and tools, which every driver is handed."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from tieout.library.library import Library
from tieout.models.settings import check_prices
from tieout.runtime.agent import Agent
from tieout.runtime.contracts import Contract
from tieout.runtime.nodes import Registry
from tieout.runtime.plan import Plan
from tieout.service.guard import INTENTS, Guard
from tieout.service.workspace import WebOf
from tieout.store.database import Store
from tieout.tools import shared_tools


class Contracts(BaseModel, frozen=True):
    tools: tuple[Contract, ...]


def contracts(store: Store) -> Contracts:
    from tieout.service.exporting import export_tool

    return Contracts(tools=tuple(tool.contract for tool in (*registry_of(store).tools.values(), export_tool(store))))


def registry_of(store: Store, workflow: str | None = None, web: WebOf | None = None) -> Registry:
    """What one workflow needs, or all of them. Each is slow to import, so only those asked for are.

    Its library and its door to the web are new, so that runs share nothing in memory.
    """
    library = Library(store)
    agents, params, tools = dict[str, Agent[Any]](), dict[str, type[BaseModel]](), shared_tools(library)
    if workflow != "review":
        from tieout.tools.web import web_tools
        from tieout.web.client import Web

        tools += web_tools((web or Web)(store), library)
    if workflow in (None, "underwriting"):
        from tieout.underwriting import workflow as underwriting

        agents, params = agents | underwriting.AGENTS, params | underwriting.PARAMS
        tools += underwriting.underwriting_tools(library, store)
    if workflow in (None, "research"):
        from tieout.researching import workflow as research

        agents, params = agents | research.AGENTS, params | research.PARAMS
        tools += research.research_tools(library, store)
    if workflow in (None, "review"):
        from tieout.review import workflow as review

        agents, params = agents | review.AGENTS, params | review.PARAMS
        tools += review.review_tools(library, store)
    return Registry(agents, {tool.name: tool for tool in tools}, params)


def registry_for(store: Store, plan: Plan, web: WebOf | None = None) -> Registry:
    """For the run that `store` holds for, under the policy, with the door to its models.

    Raises `TieoutError` if the plan cannot be run here.
    """
    store = replace(store, cache_scope=plan.cache_scope)
    registry, guard = registry_of(store, plan.workflow, web), Guard(store, INTENTS.get(plan.workflow, plan.workflow))
    registry.check(plan)
    tools = registry.tools
    registry = replace(registry, tools={name: guard.around(tool, tools.values()) for name, tool in tools.items()})
    if plan.models is None:
        return registry
    from tieout.models.providers import connect

    check_prices(plan.models)
    return replace(registry, door=connect(plan.models, store, guard))
