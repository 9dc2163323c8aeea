"""The `weigh_sources` tool: how far each source may be trusted, how old it is, and whether it is a copy."""

import re
from collections.abc import Mapping, Sequence, Set
from datetime import date, datetime
from itertools import combinations

from pydantic import BaseModel, Field

from tieout.checking.planted import addresses_a_reviewer
from tieout.evidence.document import Document, Source
from tieout.evidence.fiscal import whens_in
from tieout.evidence.periods import dates_in
from tieout.evidence.quotes import Classification
from tieout.evidence.report import Language
from tieout.library.library import Library
from tieout.researching.plans import PRIORITY, Exclusions, Rank
from tieout.researching.wording import Wording
from tieout.retrieval.filings import filing_of
from tieout.retrieval.identity import identity_of, opening_of
from tieout.retrieval.namesakes import namesakes
from tieout.retrieval.terms import stems
from tieout.tools.browsing import Page
from tieout.tools.documents import open_collection
from tieout.web.papers import PaperRecord, dois_in
from tieout.web.tiers import STALE_DAYS, site_of, tier_of

STALE_DAYS_OF_A_PAPER = 10 * 365
_SHINGLE, _SHARED, _SHARED_NUMBERS, _LONGEST_COPY = 5, 0.6, 0.75, 60_000  # Words, two shares, and characters.
_OPENING, _DATELINE, _MOST_NAMED = 2_000, 300, 50
_ABSTRACT = re.compile(r"^(?:abstract|摘\s?要)\b", re.I | re.M)


class Weighed(Source, frozen=True):
    classification: Classification = "internal"
    url: str | None = None
    title: str | None = None
    tier: Rank | None = Field(default=None, description="None for one that no step drew on.")
    publisher: str | None = Field(default=None, description="Sources with one publisher are not independent.")
    published: date | None = Field(default=None, description="For a filing, the end of its period.")
    fetched_at: datetime | None = None
    snapshot: str | None = Field(default=None, description="The hash under which the page is stored.")
    stale: bool | None = None
    copy_of: str | None = None
    set_aside: str | None = Field(default=None, description="Why nothing in it was used.")
    warning: str | None = None
    paper: PaperRecord | None = None

    @property
    def is_a_blind_spot(self) -> bool:
        """A file that was read in part matters only if that part led a step to it."""
        return self.status == "unreadable" or (self.status == "partial" and self.tier is not None)


class ToWeigh(BaseModel, frozen=True, extra="forbid"):
    question: str
    subject: str = Field(description="The company that it is about, if any.")
    language: Language
    today: date
    exclusions: Exclusions
    files: str = Field(description="The collection of the user's files.")
    consulted: tuple[str, ...] = Field(description="Those of them to weigh.")
    pages: tuple[Page, ...]
    shelf: str | None = Field(description="The collection of the pages that may be cited.")


class Weights(BaseModel, frozen=True):
    sources: tuple[Weighed, ...]


def weigh_sources(library: Library, request: ToWeigh) -> Weights:
    """Tier sources, and mark those that are stale, copies of another, discredited, or about a namesake."""
    say, files = Wording(request.language), open_collection(library, request.files).documents
    own = [document for document in files if document.file in request.consulted]
    documents = [*own, *(open_collection(library, request.shelf).documents if request.shelf else ())]
    weighed = [*(_of_a_file(document, say) for document in own), *(_of_a_page(page, say) for page in request.pages)]
    # A file that has the very name tells against a namesake, though it may not have the answer.
    named = [d for d in files if request.subject and d not in own and request.subject in opening_of(d, _OPENING)]
    others = namesakes(request.subject, [*documents, *named[:_MOST_NAMED]]) if len(documents) + len(named) > 1 else {}
    by_file = {one.file: _judged(one, others.get(one.file), request, say) for one in weighed}
    canonical = {page.source.file: page.snapshot.canonical for page in request.pages if page.snapshot}
    copies = _copies([d for d in documents if not by_file[d.file].set_aside], by_file, canonical)
    return Weights(sources=tuple(one.model_copy(update={"copy_of": copies.get(file)}) for file, one in by_file.items()))


def _of_a_file(document: Document, say: Wording) -> Weighed:
    filing, opening = filing_of(document), opening_of(document, _OPENING)
    dated = next(
        (
            found.day
            for found in dates_in(opening[:_DATELINE])
            if found.day and found.days == 1 and _is_a_dateline(opening, found.start, found.end)
        ),
        None,
    )
    return Weighed(
        **dict(document.source),
        tier="official" if filing else "paper" if _ABSTRACT.search(opening) or dois_in(opening[:_OPENING]) else "file",
        publisher=(filing and identity_of(document).company) or document.file,
        published=next(iter(filing.days), None) if filing else dated,
        warning=say("planted_in_a_file")
        if not filing and any(addresses_a_reviewer(b.text) for b in document.blocks)
        else None,
    )


def _is_a_dateline(text: str, start: int, end: int) -> bool:
    """A date that a sentence only mentions is not the document's own."""
    return len(text[text.rfind("\n", 0, start) + 1 : (text + "\n").find("\n", end)]) < end - start + 40


def _of_a_page(page: Page, say: Wording) -> Weighed:
    url, snapshot, paper = page.source.file, page.snapshot, page.paper
    known = Weighed(**dict(page.source), classification="external", url=url)
    if snapshot is None:
        return known
    is_a_paper = paper and paper.status == "confirmed" and page.is_the_paper
    discredit = paper and paper.status not in ("confirmed", "unchecked") and say(f"doi_{paper.status}", doi=paper.doi)
    found = {
        "title": snapshot.title,
        "tier": min(tier_of(url), "paper", key=PRIORITY.index) if is_a_paper else tier_of(url),
        "publisher": paper.doi if paper and is_a_paper else site_of(url),
        "published": snapshot.published or (paper.published if paper and is_a_paper else None),
        "fetched_at": snapshot.fetched_at,
        "snapshot": snapshot.content,
        "set_aside": say("planted") if page.is_planted else discredit or None,
        "warning": say("doi_unchecked", doi=paper.doi) if paper and paper.status == "unchecked" else None,
        "paper": paper,
    }
    return known.model_copy(update=found)


def _judged(source: Weighed, namesake: str | None, request: ToWeigh, say: Wording) -> Weighed:
    exclusions, day = request.exclusions, source.published
    is_excluded = source.tier in exclusions.kinds or (day and exclusions.before and day < exclusions.before)
    reason = source.set_aside or (
        say("namesake", name=namesake) if namesake else say("excluded") if is_excluded else None
    )
    return source.model_copy(update={"set_aside": reason, "stale": _is_stale(source, request) if day else None})


def _is_stale(source: Weighed, request: ToWeigh) -> bool:
    """A source cannot be too old for a time that the question names, if it is from that time or later."""
    assert source.published
    years = [when.day.year if when.day else when.year for when in whens_in(request.question) if when.is_dated]
    if years and source.published.year >= max(filter(None, years)) - 1:
        return False
    return (request.today - source.published).days > (
        STALE_DAYS_OF_A_PAPER if source.tier in ("paper", "standard") else STALE_DAYS
    )


def _copies(
    documents: Sequence[Document], weighed: Mapping[str, Weighed], canonical: Mapping[str, str | None]
) -> dict[str, str]:
    """By file, the one that it is a copy of: the one that it names, else the earlier, else the more trusted."""

    def precedence(document: Document) -> tuple[bool, date, int]:
        source = weighed[document.file]
        return (
            canonical.get(source.file) not in (None, source.file),
            source.published or date.max,
            PRIORITY.index(source.tier or "other"),
        )

    texts = {d.file: " ".join(block.text for block in d.blocks if block.kind != "margin") for d in documents}
    words = {file: stems(text) for file, text in texts.items() if len(text) <= _LONGEST_COPY}
    shingles = {
        file: {tuple(said[at : at + _SHINGLE]) for at in range(len(said) - _SHINGLE + 1)}
        for file, said in words.items()
    }
    numbers = {file: {word for word in said if word[0].isdigit()} for file, said in words.items()}
    copies: dict[str, str] = {}
    for first, second in combinations(sorted(documents, key=precedence), 2):
        a, b = first.file, second.file
        # Each quarter's release repeats the last one's words, with other numbers.
        is_alike = (
            a in words
            and b in words
            and _overlap(shingles[a], shingles[b], _SHARED)
            and (not numbers[b] or _overlap(numbers[a], numbers[b], _SHARED_NUMBERS))
        )
        if is_alike or first.version == second.version or canonical.get(b) == a:
            copies.setdefault(b, copies.get(a, a))
    return copies


def _overlap(one: Set[object], other: Set[object], share: float) -> bool:
    return bool(one and other) and len(one & other) >= share * min(len(one), len(other))
