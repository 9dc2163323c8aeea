"""A run's plan: a JSON DAG of agents, the rules of their bus, and their limits."""

from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Self

from pydantic import BaseModel, Field, JsonValue, model_validator

from tieout.models.choice import ModelChoice
from tieout.runtime.actions import MessageKind
from tieout.runtime.thresholds import Limits, Rules


class Node(BaseModel, frozen=True, extra="forbid"):
    id: str
    agent: str
    depends_on: tuple[str, ...] = ()
    params: dict[str, JsonValue] = {}
    tools: tuple[str, ...] = Field(default=(), description="The only tools that this node may call.")
    plans: bool = Field(default=False, description="Whether the `nodes` of its output are the rest of the plan.")
    editable: tuple[str, ...] = Field(default=(), description="The parameters that may be changed during a pause.")
    typed: str | None = Field(default=None, description="The parameter that holds a request which may be too short.")


class Continuation(BaseModel, frozen=True):
    """What the output of a node that plans must hold."""

    nodes: tuple[Node, ...]


class BusRule(BaseModel, frozen=True, extra="forbid"):
    """In `phase`, each node running the agent `sender` may send up to `limit` messages of `kind` to `recipient`s."""

    phase: str
    sender: str
    kind: MessageKind
    recipient: str
    limit: int = Field(ge=1)


class Origin(BaseModel, frozen=True, extra="forbid"):
    """Where some of a run's files were copied from. Nodes know them by `upload` alone."""

    upload: str
    host: str | None = None  # None for documents that the store itself keeps.
    paths: tuple[str, ...] = ()


class Plan(BaseModel, frozen=True, extra="forbid"):
    workflow: str
    nodes: tuple[Node, ...]
    bus: tuple[BusRule, ...] = ()
    limits: Limits = Limits()
    rules: Rules = Rules()
    quick: bool = Field(default=False, description="Whether a person is waiting, so that optional steps may be shed.")
    origins: tuple[Origin, ...] = ()
    cache_scope: str = Field(default="", description="The user whose cached answers and pages it may reuse.")
    models: ModelChoice | None = None
    out: str | None = Field(default=None, description="The folder for its files, if one was named.")

    @model_validator(mode="after")
    def _is_a_dag(self) -> Self:
        ids = [node.id for node in self.nodes]
        for node in self.nodes:
            if ids.count(node.id) > 1:
                raise ValueError(f"two nodes are named {node.id}")
            if missing := sorted(set(node.depends_on) - set(ids)):
                raise ValueError(f"{node.id} depends on {missing[0]}, which is not in the plan")
        try:
            TopologicalSorter({node.id: node.depends_on for node in self.nodes}).prepare()
        except CycleError as error:
            raise ValueError(f"the plan has a cycle: {' -> '.join(error.args[1])}") from error
        return self

    def node(self, node_id: str) -> Node | None:
        return next((node for node in self.nodes if node.id == node_id), None)

    @property
    def parents(self) -> list[list[int]]:
        """Each node's, by position."""
        positions = {node.id: position for position, node in enumerate(self.nodes)}
        return [[positions[parent] for parent in node.depends_on] for node in self.nodes]

    def descendants(self, node_ids: Collection[str]) -> set[str]:
        return {node.id for node in self.nodes if not self.ancestors(node.id).isdisjoint(node_ids)}

    def continued(self, planner: str, nodes: Sequence[Node]) -> "Plan":
        """With `nodes` in place of any that came after the planner before."""
        kept = (node for node in self.nodes if planner not in self.ancestors(node.id))
        return Plan.model_validate({**dict(self), "nodes": (*kept, *nodes)})

    def ancestors(self, node_id: str) -> set[str]:
        """The nodes that have finished before this one starts."""
        found = {node_id}
        while more := {parent for node in self.nodes if node.id in found for parent in node.depends_on} - found:
            found |= more
        return found - {node_id}
