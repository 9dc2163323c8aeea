"""Probes: what each decision of the runtime leaves behind. They hold ids, hashes and numbers, and no payload."""

import secrets
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Select, select

from tieout.policy.paging import before
from tieout.policy.risk import Risk
from tieout.store.database import Store, add_once
from tieout.store.tables import Moment, probes, runs

Decision = Literal["decompose", "state", "tool", "plan", "reflect", "stop", "evaluate"]
FIRED = "fired"
UNMADE = ("cached", "withheld", "shed", "refused")
"""The outcomes of a call that reached no tool or model."""


def new_id() -> str:
    """Fit to be a span's id too."""
    return secrets.token_hex(8)


class Probe(BaseModel, frozen=True):
    id: str = Field(default_factory=new_id)
    node: str | None = None
    place: str | None = Field(default=None, description="The turn, or the turn and slot, within the node.")
    decision: Decision
    subject: str = Field(description="The tool, model, agent or rule that it is about.")
    input_hash: str
    outcome: str
    error_code: str | None = None
    risk: Risk | None = None
    summary: str | None = None
    at: Moment = Field(default_factory=lambda: datetime.now(UTC))
    seconds: float = 0


class FoundProbe(Probe, frozen=True):
    run_id: str
    trace_id: str
    user: str


class ProbeFilter(BaseModel, frozen=True, extra="forbid"):
    run: str | None = None
    user: str | None = None
    tool: str | None = None
    risk: Risk | None = None
    decision: Decision | None = None
    outcome: str | None = None
    failed: bool = False


def leave(connection: Connection, store: Store, run_id: str, left: Sequence[Probe]) -> None:
    add_once(connection, probes, [{**vars(probe), "run": run_id, "principal": store.principal} for probe in left])


def find_probes(
    store: Store,
    wanted: ProbeFilter,
    most: int | None = None,
    among: Collection[str] | None = None,
    cursor: str | None = None,
) -> list[FoundProbe]:
    """The latest that match, oldest first. `among` are the runs to keep to."""
    equal: dict[Any, str | None] = {
        probes.c.run: wanted.run,
        runs.c.user: wanted.user,
        probes.c.subject: wanted.tool,
        probes.c.decision: wanted.decision or (wanted.tool and "tool"),
        probes.c.risk: wanted.risk,
        probes.c.outcome: wanted.outcome,
    }
    query: Select[*tuple[Any, ...]] = (
        select(probes, probes.c.run.label("run_id"), runs.c.trace_id, runs.c.user)
        .join(runs)
        .where(probes.c.principal == store.principal, *(column == value for column, value in equal.items() if value))
        .order_by(probes.c.at.desc(), probes.c.id.desc())
        .limit(most)
    )
    query = query if among is None else query.where(probes.c.run.in_(among))
    query = query.where(before(cursor, probes.c.at, probes.c.id)) if cursor else query
    rows = store.rows(query.where(probes.c.error_code.is_not(None)) if wanted.failed else query)
    return [FoundProbe.model_validate(row._asdict()) for row in reversed(rows)]
