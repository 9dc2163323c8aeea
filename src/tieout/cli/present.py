"""Results as terminal text."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pydantic import BaseModel
from rich.console import Console
from rich.text import Text

from tieout.runtime.journal import Step, Trace
from tieout.service.history import Contracts, Runs
from tieout.service.reading import ReadBlock, Reading

Result = TypeVar("Result", bound=BaseModel)
Line = str | tuple[str, str]  # Text, or text and its style.

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # A document must not be able to drive the terminal.


def show(result: Result, lines: Callable[[Result], Iterable[Line]], *, json: bool) -> None:
    if json:
        sys.stdout.buffer.write(
            result.model_dump_json(indent=1, exclude_none=not isinstance(result, Trace)).encode() + b"\n"
        )
    else:
        _print(Console(), lines(result))


def warn(lines: Iterable[Line]) -> None:
    _print(Console(stderr=True), lines)


def _print(console: Console, lines: Iterable[Line]) -> None:
    for line in lines:
        text, style = (line, "") if isinstance(line, str) else line
        safe = _CONTROL.sub(" ", text).encode(console.encoding, "replace").decode(console.encoding)
        console.print(Text(safe, style), soft_wrap=True)


def reading(result: Reading, *, figures: bool) -> Iterator[Line]:
    for source in result.sources:
        yield (
            f"{source.file} ({source.status}{f': {source.reason}' if source.reason else ''})",
            "bold" if source.status == "read" else "bold yellow",
        )
        for block in source.blocks:
            text = block.text.replace("\t", " | ")
            yield f"  {_place(block)}{'(hidden) ' * block.hidden}{text}"
            for figure in block.figures if figures else ():
                about = "; ".join(filter(None, [figure.label, figure.period or figure.column]))
                yield (
                    f"      {figure.text} "
                    f"= {figure.value} {figure.unit or figure.kind}{f' ({about})' if about else ''}",
                    "cyan",
                )
        yield ""


def _place(block: ReadBlock) -> str:
    if block.sheet:
        return f"[{block.sheet}!{block.cell}] "
    return f"[page {block.page}] " if block.page else f"[slide {block.slide}] " if block.slide else ""


def runs(result: Runs) -> Iterator[Line]:
    yield from (
        f"{r.run_id}  {r.started_at.astimezone():%Y-%m-%d %H:%M}  {r.status:11}  {r.title}" for r in result.runs
    )
    if not result.runs:
        yield "There are no runs yet. Start one with tieout check or tieout underwrite."


def trace(result: Trace) -> Iterator[Line]:
    yield f"Run {result.run_id}: {result.title} ({result.status})", "bold"
    for node in result.plan.nodes:
        stop = result.stops.get(node.id)
        yield f"{node.id}: {f'{stop.reason}, {stop.detail}' if stop else 'did not finish'}", "bold"
        yield from (_step(step) for step in result.steps if step.node == node.id)
    actions = ", ".join(f"{count} {action}" for action, count in Counter(step.action for step in result.steps).items())
    tokens = sum(step.input_tokens + step.output_tokens for step in result.steps)
    costs = [step.cost_usd for step in result.steps]
    cost = "unknown" if None in costs else f"${sum(filter(None, costs)):.4f}"
    yield (f"{len(result.steps)} steps ({actions}); {tokens} tokens; cost {cost}", "bold")


def _step(step: Step) -> Line:
    name = f"{step.actor}: {step.name}" if step.thread else step.name
    if step.action == "REFLECT" and isinstance(step.output, dict):
        name = f"{step.output['score']} against a gate of {step.output['gate']}"
    place = f"{step.thread}{step.step}.{step.slot}"
    line = f"  {place:9} {step.phase:14} {step.action:9} {step.seconds * 1000:6.0f} ms  {name}"
    if tokens := step.input_tokens + step.output_tokens:
        line += f", {tokens} tokens"
    return (f"{line} ({step.error.code}: {step.error.message})", "red") if step.error else line


def contracts(result: Contracts) -> Iterator[Line]:
    for tool in result.tools:
        yield f"{tool.name}({', '.join(tool.parameters['properties'])})", "bold"
        yield f"  {tool.description}"
