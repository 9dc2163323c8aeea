"""A check as a plan, with the agents and tools that it needs."""

from typing import Any

from pydantic import BaseModel

from tieout.library.library import Library
from tieout.review.agents import Brief, DraftAgent, PairsAgent
from tieout.review.drafts import BAD_DRAFT, read_draft
from tieout.review.pairs import BAD_PAIRS, read_pairs
from tieout.review.sources import BAD_SOURCES, read_sources
from tieout.review.splitting import split_draft
from tieout.runtime.agent import Agent
from tieout.runtime.contracts import Tool
from tieout.runtime.plan import Node, Plan
from tieout.store.database import Store
from tieout.tools.documents import UNKNOWN_COLLECTION

NODE = "review"
AGENTS: dict[str, Agent[Any]] = {"draft_review": DraftAgent(), "pairs_review": PairsAgent()}
PARAMS: dict[str, type[BaseModel]] = dict.fromkeys(AGENTS, Brief)


def review_tools(library: Library, store: Store) -> list[Tool]:
    return [
        Tool.of(read_draft, store, timeout_seconds=600, errors=BAD_DRAFT),
        Tool.of(read_sources, library, timeout_seconds=3000, errors=BAD_SOURCES),
        Tool.of(split_draft, library, timeout_seconds=600, errors=BAD_DRAFT | UNKNOWN_COLLECTION),
        Tool.of(read_pairs, store, timeout_seconds=120, errors=BAD_PAIRS),
    ]


def draft_plan(brief: Brief) -> Plan:
    return _plan("draft_review", brief, ("read_draft", "read_sources", "split_draft", "check_claims"))


def pairs_plan(brief: Brief) -> Plan:
    return _plan("pairs_review", brief, ("read_pairs", "check_pairs"))


def _plan(agent: str, brief: Brief, tools: tuple[str, ...]) -> Plan:
    node = Node(id=NODE, agent=agent, params=brief.model_dump(mode="json"), tools=tools, editable=("neural",))
    return Plan(workflow="review", nodes=(node,))
