"""Small builders that the memo's sections share."""

from collections.abc import Iterable, Sequence
from typing import Literal

from tieout.evidence.report import Entry, Grid, Item, Items, Section
from tieout.underwriting.wording import Words


def listing(
    title: str,
    items: Iterable[Item],
    *,
    empty: str | None = None,
    first_page: bool = False,
    style: Literal["paragraphs", "bullets", "numbers"] = "bullets",
) -> Section:
    entries = tuple(items) or ((Item(body=empty),) if empty else ())
    return Section(title=title, parts=(Items(items=entries, style=style),) if entries else (), first_page=first_page)


def grid(
    words: Words,
    columns: Sequence[str],
    rows: Iterable[Sequence[Entry]],
    title: str | None = None,
    *,
    is_numeric: bool = False,
) -> Grid:
    """`columns` are in English."""
    heads = tuple(words(column) if column else "" for column in columns)
    return Grid(columns=heads, rows=tuple(map(tuple, rows)), title=title, is_numeric=is_numeric)


def paragraphs(*bodies: Entry | None) -> Items:
    return Items(items=tuple(Item(body=body) for body in bodies if body), style="paragraphs")
