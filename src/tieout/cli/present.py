"""Results as terminal text."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel
from rich.console import Console
from rich.text import Text

from tieout.errors import RunStopped
from tieout.runtime.journal import Step, Trace, Usage
from tieout.service.estimating import Estimate, Range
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


@contextmanager
def even_if_stopped(show_result: Callable[[Any], None]) -> Iterator[None]:
    """Show what a run had when its budget stopped it."""
    try:
        yield
    except RunStopped as stop:
        if stop.result:
            show_result(stop.result)
        raise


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
        yield "There are no runs yet. Start one with tieout research, check or underwrite."


def trace(result: Trace) -> Iterator[Line]:
    yield f"Run {result.run_id}: {result.title} ({result.status})", "bold"
    for node in result.plan.nodes:
        stop = result.stops.get(node.id)
        yield f"{node.id}: {f'{stop.reason}, {stop.detail}' if stop else 'did not finish'}", "bold"
        yield from (_step(step) for step in result.steps if step.node == node.id)
    actions = ", ".join(f"{count} {action}" for action, count in Counter(step.action for step in result.steps).items())
    if (total := Usage.in_steps(result.steps)).models:
        yield (
            f"{'Agent':24}{'Calls':>6}{'Cached':>8}{'Tokens in':>11}{'Tokens out':>12}{'Cost':>10}{'Seconds':>9}",
            "bold",
        )
        for name, used in result.agents.items():
            yield (
                f"{name:24}{used.calls:6}{used.cached:8}{used.input_tokens:11,}{used.output_tokens:12,}"
                f"{dollars(used.cost_usd):>10}{used.seconds:9.1f}"
            )
    tokens = total.input_tokens + total.output_tokens
    yield (f"{len(result.steps)} steps ({actions}); {tokens} tokens; cost {dollars(total.cost_usd)}", "bold")


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.4f}" if cost < 0.1 else f"${cost:.2f}"


def estimate(result: Estimate) -> Iterator[Line]:
    def between(low: str, high: str) -> str:
        return low if low == high else f"{low} to {high}"

    def spent(it: Range) -> str:
        calls = between(str(it.low.calls), str(it.high.calls))
        tokens = between(*(f"{end.input_tokens + end.output_tokens:,}" for end in (it.low, it.high)))
        return f"calls {calls}; tokens {tokens}; cost {between(dollars(it.low.cost_usd), dollars(it.high.cost_usd))}"

    yield from (f"  {role} ({part.model}): {spent(part)}" for role, part in result.roles.items())
    yield f"Estimate: {spent(result)}", "bold"
    yield "Nothing was sent. Retries, cached answers and long reasoning are not counted."


def _step(step: Step) -> Line:
    name = f"{step.actor}: {step.name}" if step.thread else step.name
    if step.action == "REFLECT" and isinstance(step.output, dict):
        name = f"{step.output['score']} against a gate of {step.output['gate']}"
    place = f"{step.thread}{step.step}.{step.slot}"
    line = f"  {place:9} {step.phase:14} {step.action:9} {step.seconds * 1000:6.0f} ms  {name}"
    if tokens := step.input_tokens + step.output_tokens:
        line += f", {tokens} tokens"
    elif step.action == "LLM_CALL" and not step.error:
        line += ", cached"
    return (f"{line} ({step.error.code}: {step.error.message})", "red") if step.error else line


def contracts(result: Contracts) -> Iterator[Line]:
    for tool in result.tools:
        yield f"{tool.name}({', '.join(tool.parameters['properties'])})", "bold"
        yield f"  {tool.description}"
