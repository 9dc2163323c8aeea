"""Walks a plan in this process, starting each node as soon as those that it depends on have finished."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from tieout.errors import RunStopped, TieoutError
from tieout.runtime.journal import RunStatus
from tieout.runtime.loop import Run, run_node
from tieout.runtime.plan import Continuation, Node
from tieout.runtime.terminator import Stop


def drive(run: Run) -> None:
    """Run the plan to its end, or raise `RunStopped` with the node that could not finish.

    When the budget is spent, agents finish by their rules, and the run is left "stopped" so that it can be resumed.
    """
    status: RunStatus = "failed"
    try:
        _check_names(run)
        if _loop_is_running():  # As in a notebook, where a second loop needs a thread of its own.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _walk(run)).result()
        else:
            asyncio.run(_walk(run))
        status = "stopped" if run.registry.door and run.registry.door.meter.reached else "completed"
    except KeyboardInterrupt:
        status = "interrupted"
        raise
    finally:
        run.journal.end(status)


def _check_names(run: Run) -> None:
    for node in run.plan.nodes:
        if node.agent not in run.registry.agents:
            raise TieoutError(f"Node {node.id} names the agent {node.agent}, which does not exist.")
        if unknown := sorted(set(node.tools) - set(run.registry.tools)):
            raise TieoutError(f"Node {node.id} names the tool {unknown[0]}, which does not exist.")


def _loop_is_running() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def _continued(run: Run, planner: Node) -> Run:
    rest = Continuation.model_validate(run.journal.output(planner.id))
    run = replace(run, plan=run.plan.continued(planner.id, rest.nodes))
    _check_names(run)
    run.journal.replan(run.plan)
    return run


async def _walk(run: Run) -> None:
    running: dict[asyncio.Task[Stop], Node] = {}
    done: set[str] = set()
    stopped: dict[str, Stop] = {}
    closed = run.journal.stops()

    async def finish(node: Node) -> Stop:
        return closed.get(node.id) or await run_node(run, node)

    def ready() -> list[Node]:
        started = {*done, *stopped, *(node.id for node in running.values())}
        return [node for node in run.plan.nodes if node.id not in started and done.issuperset(node.depends_on)]

    while running := running | {asyncio.create_task(finish(node)): node for node in ready()}:
        finished, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        for task in finished:
            node = running.pop(task)
            if task.result().reason != "done":
                stopped[node.id] = task.result()
                continue
            done.add(node.id)
            run = _continued(run, node) if node.plans else run
    if stopped:
        node_id, stop = min(stopped.items(), key=lambda item: item[0])
        cause = stop.detail.partition("\n")[0]
        run_id = run.journal.run_id
        raise RunStopped(f"The run stopped in {node_id} ({cause}). See: tieout trace {run_id}", run_id)
