"""What a command says on standard error while its run goes on, and when it is cut short."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tieout.cli.present import warn
from tieout.errors import RunStopped
from tieout.runtime.records import Step
from tieout.runtime.state import RunState
from tieout.service.running import Watcher

_SEARCHES, _FETCHES = ("search_web", "search_web_backup"), ("fetch_page",)


@contextmanager
def watching(show_result: Callable[[Any], None]) -> Iterator[Watcher]:
    """`show_result` is given what a run had, if rules had to finish it."""
    started: list[RunState] = []

    def on_start(run: RunState) -> None:
        started.append(run)
        if run.plan.models or run.on_workers:  # It will take long enough for someone to want its id.
            warn([(f"  run {run.run_id}{', on the workers' * run.on_workers}", "dim")])

    def on_step(step: Step) -> None:
        if line := _progress(started[-1].plan.workflow, step):
            warn([(f"  {line}", "dim")])

    try:
        yield Watcher(on_start, on_step, lambda notice: warn([(notice, "yellow")]))
    except RunStopped as stop:
        if stop.result:
            show_result(stop.result)
        raise
    except KeyboardInterrupt:
        if not started:
            raise
        run_id = started[0].run_id
        raise RunStopped(f"Interrupted. What was finished is kept. To go on: tieout resume {run_id}", run_id) from None


def _progress(workflow: str, step: Step) -> str | None:
    if workflow == "research" and step.name in (*_SEARCHES, *_FETCHES) and isinstance(step.input, dict):
        did = f"searched for {step.input['query']}" if step.name in _SEARCHES else f"fetched {step.input['url']}"
        return f"{did}: {step.error.message}" if step.error else did
    if workflow != "underwriting":
        return None
    if step.name == "read_documents" and not step.error:
        sources = step.output["sources"] if isinstance(step.output, dict) else None
        return f"read {len(sources) if isinstance(sources, list) else 'the'} files in {step.seconds:.1f} s"
    from tieout.underwriting.wording import titled

    return f"{titled(step.node)} finished" if step.action == "DONE" and not step.thread else None
