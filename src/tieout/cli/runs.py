"""The commands that list, steer and work on runs."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from tieout.cli.check import EXIT_FAULT, show_check
from tieout.cli.model_options import BUDGET, Options, taking
from tieout.cli.options import Json, RunId, Strict, pairs_in
from tieout.cli.serving import stay_up


class Sources(StrEnum):
    STORED = "stored"
    CURRENT = "current"


def runs(json: Json = False) -> None:
    """List runs, newest first."""
    from tieout.cli import present, present_runs
    from tieout.service import history
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(history.runs(workspace), present_runs.runs, json=json)


def show(run: RunId, json: Json = False) -> None:
    """Show how a run stands, node by node, and what to do next."""
    from tieout.cli import present, present_runs
    from tieout.service import showing
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(showing.show(workspace, run), present_runs.view, json=json)


def pause(
    run: RunId,
    wait: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for calls in flight.")] = 30,
    now: Annotated[bool, typer.Option("--now", help="Cut off the calls in flight, as when no worker is left.")] = False,
    json: Json = False,
) -> None:
    """Stop a run before its next call, keeping all that it has done."""
    from tieout.cli import present, present_runs
    from tieout.service import controlling
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        paused = controlling.pause(workspace, run, wait, now=now)
    present.show(paused, present_runs.standing, json=json)


def cancel(run: RunId, json: Json = False) -> None:
    """End a run for good, cutting off its calls in flight. Its trace is kept."""
    from tieout.cli import present, present_runs
    from tieout.service import controlling
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(controlling.cancel(workspace, run), present_runs.standing, json=json)


def takeover(
    run: RunId, hand_back: Annotated[bool, typer.Option("--hand-back", help="Undo it.")] = False, json: Json = False
) -> None:
    """Pause a run, and let no one else steer it or pass it on."""
    from tieout.cli import present, present_runs
    from tieout.service import controlling
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        summary = (controlling.hand_back if hand_back else controlling.take_over)(workspace, run)
    present.show(summary, present_runs.standing, json=json)


def edit(
    run: RunId,
    node: Annotated[str, typer.Argument(help="As `tieout show` names it.")],
    values: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...", help="Such as mandate.role=equity.")],
    json: Json = False,
) -> None:
    """Change a node's parameters while its run is paused. Only it, and what depends on it, will run again."""
    from tieout.cli import present, present_runs
    from tieout.service import controlling
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        edited = controlling.edit(workspace, run, node, pairs_in(values))
    present.show(edited, present_runs.edited, json=json)


@taking(BUDGET)
def resume(
    run: RunId,
    sources: Annotated[
        Sources | None,
        typer.Option(
            case_sensitive=False, help="If its files have changed: go on with its copies, or read them again."
        ),
    ] = None,
    strict: Strict = False,
    json: Json = False,
    *,
    settings: Options,
) -> None:
    """Go on with a run, and print what its command would have. No finished call is repeated."""
    from tieout.cli import present
    from tieout.cli.watching import watching
    from tieout.reports.checked import CheckedClaims
    from tieout.service import resuming
    from tieout.service.workspace import open_workspace

    def show_result(result: Any) -> None:
        if isinstance(result, CheckedClaims):
            show_check(result, json=json)
        elif hasattr(result, "intake"):
            from tieout.cli.research import lines

            present.show(result, lines, json=json)
        else:
            from tieout.cli.present_packet import packet

            present.show(result, packet, json=json)

    with open_workspace() as workspace, watching(show_result) as watcher:
        result = resuming.resume(workspace, run, settings, sources.value if sources else None, watcher)
    show_result(result)
    if isinstance(result, CheckedClaims) and not result.passes(strict=strict):
        raise typer.Exit(EXIT_FAULT)


def worker(
    slots: Annotated[int, typer.Option(min=1, max=500, help="The most nodes that it runs at once.")] = 12,
    json: Json = False,
) -> None:
    """Run nodes for whoever uses the same PostgreSQL and Temporal, until stopped."""
    from json import dumps

    from tieout.service import working
    from tieout.service.workspace import open_workspace

    stay_up()
    with open_workspace() as workspace:
        address, queue = workspace.settings.temporal_address, workspace.settings.task_queue
        ready = (
            dumps({"address": address, "task_queue": queue, "slots": slots})
            if json
            else (f"Taking nodes from the queue {queue} at {address}, {slots} at a time. Ctrl-C stops it.")
        )
        working.work(workspace, slots, lambda: print(ready, flush=True))
