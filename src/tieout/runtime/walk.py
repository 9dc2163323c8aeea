"""Walking a plan: each node starts as soon as those that it depends on are done.

Both drivers use it. It deals in positions alone and does nothing of its own, so that it can be a Temporal workflow.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Outline:
    parents: list[list[int]]  # For each node, by position in the plan.
    done: list[int]


@dataclass(frozen=True)
class Ending:
    is_done: bool
    parents: list[list[int]] | None = None  # Those of the whole plan, if the node has added to it.


async def walk(outline: Outline, run_node: Callable[[int], Awaitable[Ending]]) -> None:
    parents, done, started = outline.parents, set(outline.done), set(outline.done)

    async def start_those_ready() -> None:
        ready = [n for n, its_parents in enumerate(parents) if n not in started and done.issuperset(its_parents)]
        started.update(ready)
        await asyncio.gather(*map(visit, ready))

    async def visit(position: int) -> None:
        nonlocal parents
        if (ending := await run_node(position)).is_done:
            done.add(position)
            parents = ending.parents or parents
            await start_those_ready()

    await start_those_ready()
