"""Driving a plan, here or on the workers, to a result or to a stop that says what to do next."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from tieout.errors import RunStopped, TieoutError
from tieout.models.choice import ModelChoice
from tieout.models.settings import ModelSettings, check_prices
from tieout.policy import audit, resources
from tieout.policy.resources import Resource
from tieout.runtime import control
from tieout.runtime.driver import drive, to_its_end
from tieout.runtime.journal import Journal
from tieout.runtime.nodes import Registry, Run
from tieout.runtime.plan import Origin, Plan
from tieout.runtime.probes import Probe, leave
from tieout.runtime.records import Step
from tieout.runtime.reflection import Adjustment, adjustments
from tieout.runtime.state import RunState, create, new_run_id
from tieout.runtime.thresholds import Limits, Rules, from_environment
from tieout.service.endings import raise_unless_it_has_a_result, why_it_is_partial
from tieout.service.files import resolved
from tieout.service.guard import INTENTS, admit_run
from tieout.service.origins import STALE_DATA, staleness
from tieout.service.papers import write_out
from tieout.service.registry import registry_for, registry_of
from tieout.service.titles import title_of
from tieout.service.workspace import Workspace
from tieout.store.database import hash_of
from tieout.store.faults import StoreError
from tieout.store.holdings import share
from tieout.store.locks import Held, Renewal, locked

Result = TypeVar("Result", bound=BaseModel)
ResultOf = Callable[[Workspace, Journal, Plan], Result]
ModelName = str | ModelSettings | None


@dataclass(frozen=True)
class Watcher:
    """Whoever waits for a run. From workers, steps come without their payloads."""

    on_start: Callable[[RunState], None] = lambda _: None
    on_step: Callable[[Step], None] | None = None
    on_notice: Callable[[str], None] = lambda _: None


UNWATCHED = Watcher()


def choice_of(model: ModelName) -> ModelChoice | None:
    return (model if isinstance(model, ModelSettings) else ModelSettings(model=model)).choice()


def completed(workspace: Workspace, plan: Plan, models: ModelChoice | None, out: Path | None, *origins: Origin) -> Plan:
    """With all that a workflow leaves to its caller."""
    thresholds = {"limits": from_environment(Limits()), "rules": from_environment(Rules())}
    places = {"out": out and str(resolved(out)), "origins": origins}
    scope = "" if workspace.actor.is_operator else workspace.user
    return plan.model_copy(update={"models": models, "cache_scope": scope, **thresholds, **places})


def for_a_new_run(workspace: Workspace) -> Workspace:
    return workspace.holding_for(new_run_id())


def start(
    workspace: Workspace,
    plan: Plan,
    result_of: ResultOf[Result],
    watcher: Watcher = UNWATCHED,
    follows: str | None = None,
) -> Result:
    """`workspace` is for a new run. A run that `follows` another is open only to those who may read that."""

    def begin(journal: Journal, on_workers: bool) -> RunState:
        enter(workspace, resource)
        return create(journal.store, journal.run_id, plan, title_of(plan), workspace.user, on_workers=on_workers)

    assert workspace.store.holder
    journal, sources = Journal(workspace.store, workspace.store.holder), [follows] if follows else []
    resource = Resource(
        id=journal.run_id, kind="run", name="", owner=workspace.user, classification="internal",
        via="operator" if workspace.actor.is_operator else "token", sources=tuple(sources),
    )  # fmt: skip
    admit_run(workspace, resource, INTENTS[plan.workflow], plan.models, uses_the_web(plan))
    work_a_shift(workspace, journal, plan, begin, watcher)
    return deliver(workspace, journal, result_of)


def enter(workspace: Workspace, run: Resource) -> None:
    """Before the run itself is created, so that none is ever without an owner."""
    store = workspace.store
    resources.add(store, run)
    for earlier in resources.load(store, run.sources).values():
        if earlier.kind == "run":
            store.transact(partial(share, principal=store.principal, holder=earlier.id, heir=run.id))
    audit.record(store, workspace.user, "start", run.id, sources=len(run.sources))


def uses_the_web(plan: Plan) -> bool:
    return bool(plan.nodes[0].params.get("web"))


def work_a_shift(
    workspace: Workspace, journal: Journal, plan: Plan, begin: Callable[[Journal, bool], RunState], watcher: Watcher
) -> None:
    """`begin` is called under the run's lock, and told whether the shift is for the workers."""
    registry = _ready_for(workspace, journal, plan)  # First, so that a missing key leaves no failed run behind.
    with holding(journal) as renew_lock, ExitStack() as guard:
        state = begin(journal, registry is None)
        guard.enter_context(_resumable(journal))
        watcher.on_start(state)
        if registry:
            drive(Run(journal, state.shift or "", registry, watcher.on_step or (lambda _: None)), renew_lock)
    if registry is None:
        wait_for_workers(workspace, journal, state, watcher)


def wait_for_workers(workspace: Workspace, journal: Journal, state: RunState, watcher: Watcher) -> None:
    def taken() -> dict[object, Step]:
        return {tuple(s.key.values()): s for s in journal.steps(payloads=False)} if watcher.on_step else {}

    def report() -> None:
        for key, step in sorted(taken().items(), key=lambda item: item[1].started_at):
            if key not in seen and watcher.on_step:
                seen.add(key)
                watcher.on_step(step)

    cluster = workspace.cluster
    assert cluster and state.shift
    with _resumable(journal):
        seen = set(taken())
        try:
            to_its_end(cluster.hand_over(journal, state.shift, report, watcher.on_notice))
        except KeyboardInterrupt:  # Whoever presses Ctrl-C means the spending to stop.
            if journal.state.shift == state.shift:
                control.pause(journal)
            raise


def deliver(workspace: Workspace, journal: Journal, result_of: ResultOf[Result]) -> Result:
    with _resumable(journal):
        state = journal.state
        raise_unless_it_has_a_result(journal, state)
        noted = adjustments(journal)
        if changes := staleness(journal.store, state.plan):
            summary = f"Since the run began, {changes}. The result is of the files as they were."
            noted += (Adjustment(rule=STALE_DATA, summary=summary),)
            probe = Probe(
                decision="state",
                subject="sources",
                input_hash=hash_of(changes),
                outcome="changed",
                error_code=STALE_DATA,
            )
            journal.store.transact(lambda connection: leave(connection, journal.store, journal.run_id, [probe]))
        result = result_of(workspace, journal, state.plan).model_copy(update={"adjustments": noted or None})
        write_out(workspace, journal, result, is_stale=bool(changes))
        if state.status == "stopped":
            message, code = why_it_is_partial(journal)
            raise RunStopped(message, journal.run_id, result, code=code)
        return result


@contextmanager
def holding(journal: Journal) -> Iterator[Renewal]:
    try:
        with locked(journal.store, journal.run_id) as renew:
            yield renew
    except Held:
        run_id = journal.run_id
        raise TieoutError(
            f"Run {run_id} is being run by another process. Wait for it, or stop it: tieout pause {run_id}",
            code="conflict",
        ) from None


def _ready_for(workspace: Workspace, journal: Journal, plan: Plan) -> Registry | None:
    """None if the workers are to run it. They have the keys."""
    if not (cluster := workspace.cluster):
        return registry_for(journal.store, plan, workspace.web)
    registry_of(workspace.store, plan.workflow).check(plan)
    if plan.models:
        check_prices(plan.models)
    to_its_end(cluster.connect())
    return None


@contextmanager
def _resumable(journal: Journal) -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        message = f"{error} Nothing that was finished is lost. Then go on with: tieout resume {journal.run_id}"
        raise RunStopped(message, journal.run_id, code=error.code) from error
