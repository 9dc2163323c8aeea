"""Kill switches: for one tool or for everything, in one tenant or in all."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field
from sqlalchemy import bindparam, delete, select

from tieout.policy.errors import denied
from tieout.store.database import Store
from tieout.store.tables import Moment
from tieout.store.team_tables import switches

ALL = "*"
MODELS = "model"  # As a tool's name, it stands for every language model.
_IN_FORCE = select(switches).where((switches.c.principal == bindparam("tenant")) | (switches.c.principal == ALL))


class Switch(BaseModel, frozen=True):
    """One that is off."""

    tenant: str = Field(description="Or * for all.")
    tool: str = Field(description="A tool, `model`, or * for everything.")
    reason: str
    at: Moment


def in_force(store: Store) -> list[Switch]:
    return [Switch(**row._asdict(), tenant=row.principal) for row in store.rows(_IN_FORCE, tenant=store.principal)]


def everywhere(store: Store) -> list[Switch]:
    return [Switch(**row._asdict(), tenant=row.principal) for row in store.rows(select(switches))]


def turn(store: Store, tenant: str, tool: str, *, off: bool, reason: str = "") -> None:
    if off:
        store.add_once(switches, principal=tenant, tool=tool, reason=reason, at=datetime.now(UTC))
    else:
        store.write(delete(switches).filter_by(principal=tenant, tool=tool))


def must_be_on(store: Store, *tools: str) -> None:
    for switch in in_force(store):
        if switch.tool in (ALL, *tools):
            what = "All work" if switch.tool == ALL else f"The tool {switch.tool}"
            raise denied(f"{what} has been switched off{f' ({switch.reason})' * bool(switch.reason)}. Ask an admin.")
