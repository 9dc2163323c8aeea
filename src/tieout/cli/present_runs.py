"""How runs stand, as terminal text."""

from collections.abc import Iterator

from tieout.cli.present import Line, dollars
from tieout.runtime.state import RunSummary
from tieout.service.controlling import Edited
from tieout.service.history import Runs
from tieout.service.showing import RunView

_STYLES = {"done": "", "waiting": "dim", "running": "cyan", "paused": "yellow", "interrupted": "yellow"}


def runs(result: Runs) -> Iterator[Line]:
    yield from (
        f"{r.run_id}  {r.started_at.astimezone():%Y-%m-%d %H:%M}  {r.status:11}  {r.title}" for r in result.runs
    )
    if not result.runs:
        yield "There are no runs yet. Start one with tieout research, check or underwrite."


def view(run: RunView) -> Iterator[Line]:
    done = sum(node.status == "done" for node in run.nodes)
    yield f"Run {run.run_id}: {run.title}", "bold"
    spent = f", {run.usage.calls} calls to a model, cost {dollars(run.usage.cost_usd)}" * bool(run.usage.models)
    spent += f", and {run.calls_cut_off} calls cut off" * bool(run.calls_cut_off)
    yield f"{run.status.capitalize()}: {done} of {len(run.nodes)} nodes done in {run.seconds:.1f} s{spent}."
    who, where = f" by {run.user}" * bool(run.user), ", on the workers" * run.on_workers
    yield f"Started {run.started_at.astimezone():%Y-%m-%d %H:%M}{who}{where}. Trace {run.trace_id}."
    width = max(len(node.id) for node in run.nodes) + 2
    last = (
        "Worker"
        if run.on_workers and not run.message
        else "Can be edited" * (run.status in ("paused", "interrupted", "failed"))
    )
    yield ""
    yield f"{'Node':{width}}{'Status':13}{'Steps':>5}{'Seconds':>9}{'Calls':>7}{'Cost':>10}  {last}".rstrip(), "bold"
    for node in run.nodes:
        note = (node.worker or "") if last == "Worker" else ", ".join(node.params) * bool(last)
        figures = f"{node.steps:5}{node.seconds:9.1f}{node.calls:7}{dollars(node.cost_usd) if node.calls else '':>10}"
        yield f"{node.id:{width}}{node.status:13}{figures}  {note}".rstrip(), _STYLES.get(node.status, "red")
    if run.message:
        yield ""
        yield run.message, "bold"


def standing(run: RunSummary) -> Iterator[Line]:
    go_on = f"To go on: tieout resume {run.run_id}"
    next_steps = {"paused": go_on, "pausing": f"It stops when its calls in flight return, or with --now. {go_on}"}
    yield f"Run {run.run_id} is {run.status}. {next_steps.get(run.status, '')}".rstrip()


def edited(result: Edited) -> Iterator[Line]:
    yield f"To be run again: {', '.join(result.runs_again)}." if result.runs_again else "That changes nothing."
    yield f"To go on: tieout resume {result.run_id}"
