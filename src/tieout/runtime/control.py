"""What a person does to a run: pause it, cancel it, change it, and take it up again."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue
from sqlalchemy import Connection

from tieout.errors import TieoutError
from tieout.models.meter import Renewal, open_account
from tieout.runtime import telemetry
from tieout.runtime.journal import Journal
from tieout.runtime.past import in_a_models_place
from tieout.runtime.plan import Plan
from tieout.runtime.probes import leave, new_id
from tieout.runtime.records import Step
from tieout.runtime.state import DRIVEN, ENDED, Changes, RunState, change, decomposition
from tieout.store.locks import is_locked


@dataclass(frozen=True)
class Revision:
    """A plan, and the work that does not hold under it."""

    plan: Plan
    reopened: frozenset[str] = frozenset()
    stale: tuple[Step, ...] = ()


def revised(journal: Journal, plan: Plan, params: Mapping[str, dict[str, JsonValue]]) -> Revision:
    """With new parameters for some nodes. Only those, and what depends on them, are undone."""
    reopened = {*params, *plan.descendants(params)}
    replanned = plan.descendants([node.id for node in plan.nodes if node.plans and node.id in reopened])
    nodes = (n.model_copy(update={"params": params.get(n.id, n.params)}) for n in plan.nodes if n.id not in replanned)
    stale = (step for step in journal.steps(payloads=False, void=False) if step.node in reopened)
    return Revision(plan.model_copy(update={"nodes": tuple(nodes)}), frozenset(reopened), tuple(stale))


def edit(journal: Journal, seen: RunState, revision: Revision, node: str, title: str) -> RunState:
    """The caller holds the run's lock, and made `revision` from the state `seen`."""

    def also(connection: Connection) -> None:
        journal.undo(connection, revision.reopened, revision.stale)
        leave(connection, journal.store, journal.run_id, [decomposition(revision.plan, "edit", node)])

    changes = {"plan": revision.plan, "title": title, "status": "paused"}
    return change(journal.store, journal.run_id, lambda now: _if_still(seen, now, changes), also)


def claim(
    journal: Journal,
    seen: RunState,
    revision: Revision,
    *,
    renewal: Renewal = "nothing",
    on_workers: bool,
    queued: bool = False,
) -> RunState:
    """Begin a shift, or leave the run `queued` for one. The caller holds its lock, and made `revision` from `seen`."""
    reopened = {*revision.reopened, *(node for node, stop in journal.stops().items() if stop.reason != "done")}
    stale = list(revision.stale)
    if renewal != "nothing":
        starved, by_rules = in_a_models_place(seen.plan, journal.steps(payloads=False))
        reopened, stale = reopened | starved, stale + by_rules

    def also(connection: Connection) -> None:
        journal.undo(connection, reopened, stale)
        open_account(connection, journal.store, journal.run_id, renewal)

    shift = new_id() if seen.seconds or seen.shift else telemetry.root_span_of(seen.trace_id)
    changes = {
        "plan": revision.plan,
        "status": "queued" if queued else "running",
        "shift": shift,
        "on_workers": on_workers,
    }
    return change(journal.store, journal.run_id, lambda now: _if_still(seen, now, changes), also)


def pause(journal: Journal, *, now: bool = False) -> RunState:
    """Its agents stop before their next calls. Those in flight are waited for and kept, unless it is to be `now`."""

    def decide(state: RunState) -> Changes | None:
        if state.status in DRIVEN:
            is_at_work = _has_open_nodes(journal) if state.on_workers else is_locked(journal.store, journal.run_id)
            return {"status": "pausing" if is_at_work and not now else "paused"}
        if state.status in (*ENDED, "stopped", "failed"):
            raise TieoutError(
                f"Run {state.run_id} is not running, so it cannot be paused. It is {state.status}.", code="conflict"
            )
        return None if state.status == "paused" else {"status": "paused"}

    return change(journal.store, journal.run_id, decide)


def cancel(journal: Journal) -> RunState:
    def decide(state: RunState) -> Changes | None:
        if state.status in ("completed", "stopped"):
            raise TieoutError(f"Run {state.run_id} has its result, so there is nothing to cancel.", code="conflict")
        return None if state.status == "cancelled" else {"status": "cancelled"}

    return change(journal.store, journal.run_id, decide)


def _has_open_nodes(journal: Journal) -> bool:
    return bool(journal.workers().keys() - journal.stops().keys())


def _if_still(seen: RunState, now: RunState, changes: Changes) -> Changes:
    if now.version != seen.version:
        raise TieoutError(f"Run {now.run_id} has just been changed by another command. Try again.", code="conflict")
    return changes
