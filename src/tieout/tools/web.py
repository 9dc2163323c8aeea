"""The tools that reach the web. A plan gives them to a node only when the user has asked for the web."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import get_args

from pydantic import BaseModel, Field, JsonValue

from tieout.checking.planted import addresses_a_reviewer
from tieout.evidence.document import Source
from tieout.library.library import Collection, Library
from tieout.retrieval.identity import opening_of
from tieout.runtime.actions import Failure
from tieout.runtime.contracts import NOTHING_IN_PLACE, Recovery, Tool
from tieout.tools.documents import Ingested
from tieout.web.client import Web
from tieout.web.fetching import FetchError, FetchFault, Snapshot
from tieout.web.papers import PaperRecord
from tieout.web.search import Searched, WebQuery

MAX_PAGES, MAX_PAGE_CHARACTERS = 20, 10_000
WEB_TOOLS = ("search_web", "fetch_page", "pdf_extract", "check_paper")
_OPENING = 2_000  # Characters.
SEARCH_FAILED = "search_failed"


class Address(BaseModel, frozen=True, extra="forbid"):
    url: str


class PdfPages(BaseModel, frozen=True, extra="forbid"):
    snapshot: Snapshot
    first: int = Field(default=1, ge=1)
    count: int = Field(default=5, ge=1, le=MAX_PAGES)


class Extract(BaseModel, frozen=True):
    source: Source
    pages: dict[int, str] = Field(description=f"By number, each cut to {MAX_PAGE_CHARACTERS:,} characters.")
    last_page: int = Field(description="The last that has text.")


class Snapshots(BaseModel, frozen=True, extra="forbid"):
    snapshots: tuple[Snapshot, ...]


class Shelf(Ingested, frozen=True):
    openings: dict[str, str] = Field(description="How each page that is not a PDF begins.")
    planted: tuple[str, ...] = Field(description="The pages that give instructions to an automated reader.")


class Paper(BaseModel, frozen=True, extra="forbid"):
    doi: str
    title: str | None = Field(default=None, description="What the paper is said to be called.")


def web_tools(web: Web, library: Library) -> list[Tool]:
    unfetched = dict.fromkeys(get_args(FetchFault), "The page was not fetched. The message says why.")
    unanswered, unstored = {SEARCH_FAILED: "No provider answered."}, {NOTHING_IN_PLACE: "It has never been fetched."}
    searching = Recovery({SEARCH_FAILED: "retry"}, "search_web_backup", _first_provider_failed)
    fetching = Recovery({"unreachable": "fallback", "timeout": "fallback"}, "fetch_stored_page")
    recalling = Recovery({NOTHING_IN_PLACE: "fallback"}, "fetch_page")
    on_the_web = partial(Tool.of, timeout_seconds=900, risk="L1")
    return [
        on_the_web(search_web, web, errors=unanswered, recovery=searching),
        on_the_web(search_web_backup, web, errors=unanswered),
        on_the_web(fetch_page, web, errors=unfetched, recovery=fetching),
        on_the_web(fetch_stored_page, web, errors=unstored, recovery=recalling),
        Tool.of(read_pages, library, timeout_seconds=1800, errors={}),
        Tool.of(pdf_extract, library, timeout_seconds=600, errors={"unreadable": "It is no PDF that can be read."}),
        on_the_web(check_paper, web, errors={}),
    ]


def search_web(web: Web, query: WebQuery) -> Searched:
    """Search the web, by domain, date and kind of source. A hit is a lead to fetch, and its snippet is no evidence."""
    return _unless_failed(web.search(query))


def search_web_backup(web: Web, query: WebQuery) -> Searched:
    """Search the web, asking the usual provider last."""
    return _unless_failed(web.search(query, backup_first=True))


def _first_provider_failed(result: JsonValue) -> bool:
    attempts = (attempt for attempt in Searched.model_validate(result).attempts if attempt.provider != "openalex")
    return (first := next(attempts, None)) is not None and first.outcome == "failed"


def _unless_failed(searched: Searched) -> Searched:
    if searched.failed:
        raise Failure(SEARCH_FAILED, "; ".join(f"{one.provider}: {one.detail}" for one in searched.attempts))
    return searched


def fetch_page(web: Web, address: Address) -> Snapshot:
    """Fetch a public page or file, if its site allows that, and store it as it was then."""
    try:
        return web.fetch(address.url)
    except FetchError as error:
        raise Failure(error.code, error.message) from error


def fetch_stored_page(web: Web, address: Address) -> Snapshot:
    """Give a page as it was when it was last fetched, with that date."""
    with suppress(FetchError):
        if snapshot := web.stored(address.url):
            return snapshot
    raise Failure(NOTHING_IN_PLACE, "no earlier copy is stored")


def read_pages(library: Library, request: Snapshots) -> Shelf:
    """Read fetched pages into a collection of their own, apart from the user's files."""
    collection = _shelved(library, request.snapshots)
    pages = collection.documents
    return Shelf(
        collection=collection.id,
        sources=tuple(page.source for page in pages),
        openings={page.file: opening_of(page, _OPENING) for page in pages if page.blocks and not page.blocks[0].page},
        planted=tuple(page.file for page in pages if any(addresses_a_reviewer(block.text) for block in page.blocks)),
    )


def pdf_extract(library: Library, request: PdfPages) -> Extract:
    """Give the text of some pages of a PDF that has been fetched."""
    [document] = _shelved(library, [request.snapshot]).documents
    if request.snapshot.suffix != ".pdf" or not document.blocks:
        raise Failure("unreadable", document.source.reason or "it is not a PDF")
    texts: dict[int, list[str]] = {}
    for block in document.blocks:
        if block.page and 0 <= block.page - request.first < request.count and not block.hidden:
            texts.setdefault(block.page, []).append(block.text)
    pages = {page: "\n".join(lines)[:MAX_PAGE_CHARACTERS] for page, lines in texts.items()}
    return Extract(source=document.source, pages=pages, last_page=document.blocks[-1].page or 0)


def check_paper(web: Web, paper: Paper) -> PaperRecord:
    """Ask the public record whether a DOI exists, is of the paper named, and has not been retracted."""
    return web.paper(paper.doi, paper.title)


def _shelved(library: Library, snapshots: Iterable[Snapshot]) -> Collection:
    return library.pages((page.final_url, page.content, page.suffix) for page in snapshots)
