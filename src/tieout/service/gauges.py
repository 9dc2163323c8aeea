"""How a tenant stands now, for whoever watches over the service."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import func, select, text
from sqlalchemy.exc import SQLAlchemyError

from tieout.policy import budgets, switches
from tieout.runtime.probes import UNMADE
from tieout.runtime.state import UNDER_WAY, list_runs
from tieout.service.workspace import Workspace
from tieout.store.tables import probes, runs
from tieout.store.team_tables import approvals

_LATELY = timedelta(hours=1)


@dataclass(frozen=True)
class Gauges:
    runs: Counter[str]  # By status: those under way, and those that have ended lately.
    tools: dict[str, tuple[int, int]]  # Calls and failures, lately.
    spent: tuple[int, int, float]
    spent_today: tuple[int, int, float]
    pending_approvals: int
    switches_off: int


def gauges(workspace: Workspace) -> Gauges:
    workspace.actor.must_be("admin")
    store, now = workspace.store, datetime.now(UTC)
    current = runs.c.status.in_(UNDER_WAY) | (runs.c.finished_at > now - _LATELY)
    calls = select(probes.c.subject, func.count(), func.count(probes.c.error_code)).group_by(probes.c.subject)
    made = calls.filter_by(principal=store.principal, decision="tool").where(probes.c.outcome.not_in(UNMADE))
    pending = select(func.count()).select_from(approvals).filter_by(principal=store.principal, status="pending")
    return Gauges(
        runs=Counter(run.status for run in list_runs(store, current)),
        tools={name: (count, failed) for name, count, failed in store.rows(made.where(probes.c.at > now - _LATELY))},
        spent=budgets.spent(store, today=False),
        spent_today=budgets.spent(store, today=True),
        pending_approvals=store.scalar(pending.where(approvals.c.expires_at > now)),
        switches_off=len(switches.in_force(store)),
    )


def database_answers(workspace: Workspace) -> bool:
    """At once, without the patience that other reads have."""
    try:
        with workspace.store.engine.connect() as connection:
            return bool(connection.scalar(text("SELECT count(*) FROM alembic_version")))
    except SQLAlchemyError:
        return False
