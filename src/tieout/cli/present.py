"""Results as terminal text."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel
from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from tieout.service.estimating import Estimate, Range
    from tieout.service.reading import ReadBlock, Reading

Result = TypeVar("Result", bound=BaseModel)
Line = str | tuple[str, str]  # Text, or text and its style.

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # A document must not be able to drive the terminal.


def show(result: Result, lines: Callable[[Result], Iterable[Line]], *, json: bool, with_nulls: bool = False) -> None:
    if json:
        sys.stdout.buffer.write(result.model_dump_json(indent=1, exclude_none=not with_nulls).encode() + b"\n")
    else:
        _print(Console(), lines(result))
    if adjustments := getattr(result, "adjustments", None):
        warn((f"{a.rule}: {a.summary}{f' ({a.times} times)' * (a.times > 1)}", "yellow") for a in adjustments)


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
    return (
        f"[page {block.page}{', OCR' * block.ocr}] " if block.page else f"[slide {block.slide}] " if block.slide else ""
    )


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
