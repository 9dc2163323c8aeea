"""`tieout search`, and its results as terminal text."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.options import Json, Neural, Passwords
from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.cli.present import Line
    from tieout.evidence.document import Source
    from tieout.retrieval.hits import Hit
    from tieout.service.search import Answer, Found, Results

_FILES_SHOWN = 6


def search(
    arguments: Annotated[
        list[str], typer.Argument(metavar="QUERY PATH", help="A question or some words, then files or folders.")
    ],
    queries: Annotated[
        Path | None, typer.Option(help='In place of QUERY, a file with a JSON object to a line: {"id", "query"}.')
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="The most hits for a query.")] = 10,
    all_files: Annotated[
        bool, typer.Option("--all-files", help="Search every file, whatever company, period or form is named.")
    ] = False,
    neural: Neural = False,
    passwords: Passwords = None,
    json: Json = False,
) -> None:
    """Find the pages and passages that answer a query."""
    from tieout.cli import present
    from tieout.service import search as service
    from tieout.service.workspace import open_workspace

    paths = [Path(argument) for argument in (arguments if queries else arguments[1:])]
    if not paths:
        raise TieoutError('Give a query and then where to look, as in: tieout search "total debt" filings/')
    options = service.Options(top=top, narrow=not all_files, neural=neural)
    with open_workspace(passwords=passwords) as workspace:
        if queries:
            present.show(service.search_each(workspace, queries, paths, options), _results, json=json)
        else:
            present.show(service.search(workspace, arguments[0], paths, options), _found, json=json)


def _found(found: "Found") -> Iterator["Line"]:
    yield from _answer(found, found.sources)
    yield from _unread(found.sources, [found])


def _results(results: "Results") -> Iterator["Line"]:
    for result in results.results:
        yield f"Query {result.id}", "bold underline"
        yield from _answer(result, results.sources)
    yield from _unread(results.sources, results.results)


def _answer(answer: "Answer", sources: Sequence["Source"]) -> Iterator["Line"]:
    if answer.narrowed:
        files = answer.narrowed.files
        more = f" and {len(files) - _FILES_SHOWN} more" if len(files) > _FILES_SHOWN else ""
        yield f"Narrowed by {', '.join(answer.narrowed.by)} to {len(files)} of {len(sources)} files:", "dim"
        yield f"{', '.join(files[:_FILES_SHOWN])}{more}. To search them all, add --all-files.", "dim"
        yield ""
    for rank, hit in enumerate(answer.hits, 1):
        yield f"{rank}. {', '.join(filter(None, [hit.file, _place(hit), hit.section]))}", "bold"
        yield from (f"   {line}" for line in hit.text.split("\n"))
        yield ""
    if not answer.hits:
        is_any_read = any(source.status != "unreadable" for source in sources)
        yield "No passage matches. Try other words." if is_any_read else "Nothing was searched: no file could be read."


def _place(hit: "Hit") -> str | None:
    if hit.sheet:
        return f"{hit.sheet}!{hit.cell}"
    return f"page {hit.page}{' (OCR)' * hit.ocr}" if hit.page else f"slide {hit.slide}" if hit.slide else None


def _unread(sources: Sequence["Source"], answers: Sequence["Answer"]) -> Iterator["Line"]:
    """What could have held an answer: any file that was not read at all, and the gaps in those that were searched."""
    unread = [source for source in sources if source.status == "unreadable"]
    unread += (
        source
        for source in sources
        if source.status == "partial" and any(not a.narrowed or source.file in a.narrowed.files for a in answers)
    )
    yield from ((f"Not read in full: {source.file}: {source.reason}", "yellow") for source in unread[:_FILES_SHOWN])
    if len(unread) > _FILES_SHOWN:
        yield f"and {len(unread) - _FILES_SHOWN} more, which --json lists", "yellow"
