"""A sample of runs for a reviewer to read, weighted to those that are risky or went wrong."""

import random
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel
from sqlalchemy import select

from tieout.policy import resources
from tieout.policy.people import REVIEWERS
from tieout.policy.tenants import CLASSIFIED
from tieout.runtime.probes import FIRED
from tieout.runtime.state import UNDER_WAY, RunSummary
from tieout.service import history
from tieout.service.feedback import LOW_RATING
from tieout.service.workspace import Workspace
from tieout.store.tables import probes, ratings, runs

WEIGHTS = {"failed": 5, "rated badly": 4, "passed on": 3, "credit ruling": 3, "classified": 2, "corrected itself": 2}


class Sampled(RunSummary, frozen=True):
    weight: int
    reasons: tuple[str, ...]


class Sample(BaseModel, frozen=True):
    runs: tuple[Sampled, ...]
    drawn_from: int


def sample(workspace: Workspace, size: int, days: int) -> Sample:
    """Of ended runs that the reviewer may read and has not rated. It stays the same all day."""
    store, actor, now = workspace.store, workspace.actor, datetime.now(UTC)
    actor.must_be(*REVIEWERS)
    mine = {"principal": store.principal}
    unrated = runs.c.id.not_in(select(ratings.c.run).filter_by(**mine, user=actor.name))
    recent = (runs.c.started_at > now - timedelta(days=days), runs.c.status.not_in(UNDER_WAY))
    listed = history.runs(workspace, unrated, *recent).runs
    reached = resources.reachable(store, actor, [run.run_id for run in listed])
    queries = {
        "rated badly": select(ratings.c.run).filter_by(**mine).where(ratings.c.rating <= LOW_RATING),
        "passed on": select(probes.c.run).filter_by(**mine).where(probes.c.risk.in_(("L3", "L4"))),
        "credit ruling": select(runs.c.id)
        .filter_by(**mine)
        .where(runs.c.plan["workflow"].as_string() == "underwriting"),
        "corrected itself": select(probes.c.run).filter_by(**mine, outcome=FIRED),
    }
    marked = {reason: {run_id for (run_id,) in store.rows(query)} for reason, query in queries.items()}
    marked["failed"] = {run.run_id for run in listed if run.status in ("failed", "stopped", "interrupted")}
    marked["classified"] = {run.id for run in reached if run.classification in CLASSIFIED}
    weighed = []
    for run in listed:
        reasons = tuple(reason for reason in WEIGHTS if run.run_id in marked[reason])
        weighed.append(Sampled(**dict(run), reasons=reasons, weight=1 + sum(WEIGHTS[reason] for reason in reasons)))
    return Sample(runs=tuple(drawn(weighed, size, f"{now.date()} {actor.name}")), drawn_from=len(weighed))


def drawn(weighed: Sequence[Sampled], size: int, seed: str) -> list[Sampled]:
    def key(run: Sampled) -> float:  # Efraimidis and Spirakis: those with the largest such keys are a weighted sample.
        return float(random.Random(f"{seed} {run.run_id}").random() ** (1 / run.weight))

    return sorted(weighed, key=key, reverse=True)[:size]
