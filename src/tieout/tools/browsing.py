"""Searching the web and fetching what is found, with a record of everything that was tried."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from tieout.evidence.copies import span_of
from tieout.evidence.document import Source
from tieout.runtime.actions import SHED, Procedure, ToolCall, call, called
from tieout.tools.web import Address, Extract, Paper, PdfPages, Shelf, Snapshots
from tieout.web.fetching import Snapshot
from tieout.web.hosts import domains_over, host_of
from tieout.web.papers import PaperRecord, dois_in
from tieout.web.search import Searched, WebQuery

Purpose = Literal["answer", "gap", "opposite"]
_IS_A_PAPER = re.compile(r"^(?:abstract|summary|摘\s?要)\b", re.I | re.M)
_TITLE_PAGES = 1


class Search(BaseModel, frozen=True):
    step: str = Field(description="The step of the plan, or the agent, that searched.")
    purpose: Purpose
    where: Literal["files", "web"]
    query: str
    outcome: Literal["found", "empty", "failed", "skipped"]
    hits: int = 0
    detail: str = Field(default="", description="Why it failed, or which providers did before one answered.")


class Page(BaseModel, frozen=True):
    """What came of one address."""

    source: Source
    snapshot: Snapshot | None = None
    paper: PaperRecord | None = None
    is_the_paper: bool = Field(default=False, description="As against a page that only cites it.")
    is_planted: bool = Field(default=False, description="It gives instructions to an automated reader.")

    @property
    def is_usable(self) -> bool:
        is_discredited = self.paper and self.paper.status not in ("confirmed", "unchecked")
        return self.source.status != "unreadable" and not (self.is_planted or is_discredited)


@dataclass
class Browser:
    step: str
    excluded: Sequence[str] = ()  # Domains.
    pages: dict[str, Page] = field(default_factory=dict)  # By URL, after any redirect.
    searches: list[Search] = field(default_factory=list)
    _tried: set[str] = field(default_factory=set)

    def search(self, purpose: Purpose, query: WebQuery, most: int, *, optional: bool = False) -> Procedure[list[Page]]:
        """Fetch up to `most` hits that are new, and return those pages."""
        [outcome] = yield ToolCall("search", (call("search_web", query),), optional)
        record = Search(step=self.step, purpose=purpose, where="web", query=query.query, outcome="failed")
        if outcome.failure:
            unmade = {"outcome": "skipped"} if outcome.failure.code == SHED else {"detail": outcome.failure.message}
            self.searches.append(record.model_copy(update=unmade))
            return []
        searched = outcome.parsed(Searched)
        faults = "; ".join(f"{one.provider}: {one.detail}" for one in searched.attempts if one.outcome == "failed")
        found = {"outcome": "found" if searched.hits else "empty", "hits": len(searched.hits), "detail": faults}
        self.searches.append(record.model_copy(update=found))
        new = [hit for hit in searched.hits if hit.url not in self._tried and hit.url not in self.pages]
        fetched: list[Page] = []
        while new and (room := most - sum(page.source.status != "unreadable" for page in fetched)):
            batch, new = new[:room], new[room:]  # A dead link makes way for the next hit.
            fetched += yield from self.fetch({hit.url: hit.doi for hit in batch})
        return fetched

    def fetch(self, dois: dict[str, str | None]) -> Procedure[list[Page]]:
        """`dois` has each address, with its DOI where a search gave one."""
        self._tried |= dois.keys()
        outcomes = yield ToolCall("fetch", tuple(call("fetch_page", Address(url=url)) for url in dois))
        found: list[Page] = []
        snapshots: dict[str, Snapshot] = {}
        for url, outcome in zip(dois, outcomes, strict=True):
            if outcome.failure:
                found.append(Page(source=Source(file=url, status="unreadable", reason=outcome.failure.message)))
            elif self._is_wanted(snapshot := outcome.parsed(Snapshot)):
                snapshots[snapshot.final_url] = snapshot.model_copy(update={"doi": snapshot.doi or dois[url]})
        if snapshots:
            shelf = yield from called("read", "read_pages", Snapshots(snapshots=tuple(snapshots.values())), Shelf)
            for source in shelf.sources:
                found.append((yield from _examined(snapshots[source.file], source, shelf)))
        self.pages |= {page.source.file: page for page in found}
        return found

    def collection(self) -> Procedure[str | None]:
        """Of the pages that may be cited."""
        usable = tuple(page.snapshot for page in self.pages.values() if page.snapshot and page.is_usable)
        if not usable:
            return None
        return (yield from called("read", "read_pages", Snapshots(snapshots=usable), Shelf)).collection

    def _is_wanted(self, snapshot: Snapshot) -> bool:
        """A redirect may lead to a page that is known already, or to a domain that was excluded."""
        is_excluded = not set(self.excluded).isdisjoint(domains_over(host_of(snapshot.final_url)))
        return snapshot.final_url not in self.pages and not is_excluded


def _examined(snapshot: Snapshot, source: Source, shelf: Shelf) -> Procedure[Page]:
    """A paper, or a page that opens by citing one, is held against the public record."""
    page = Page(source=source, snapshot=snapshot, is_planted=source.file in shelf.planted)
    opening = shelf.openings.get(source.file, "")
    if snapshot.suffix == ".pdf" and page.is_usable:
        request = PdfPages(snapshot=snapshot, count=_TITLE_PAGES)
        opening = "\n".join((yield from called("read", "pdf_extract", request, Extract)).pages.values())
    if not page.is_usable or not (doi := snapshot.doi or next(iter(dois_in(opening)), None)):
        return page
    is_the_paper = bool(snapshot.doi or _IS_A_PAPER.search(opening))
    paper = Paper(doi=doi, title=snapshot.title if is_the_paper else None)
    record = yield from called("check papers", "check_paper", paper, PaperRecord)
    if record.status == "mismatch" and record.title and span_of(record.title, opening):  # Files are often mistitled.
        record = yield from called("check papers", "check_paper", Paper(doi=doi), PaperRecord)
    return page.model_copy(update={"paper": record, "is_the_paper": is_the_paper})
