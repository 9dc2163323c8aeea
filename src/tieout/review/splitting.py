"""The `split_draft` tool."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from tieout.checking.findings import MAX_STATEMENT_CHARACTERS, Place, Statement
from tieout.evidence.document import Conventions
from tieout.library.library import Library
from tieout.readers.conventions import conventions_of
from tieout.reports.checked import Citation, LeftOut, Passage, Position, tally
from tieout.review.citations import NOT_LISTED
from tieout.review.drafts import Draft
from tieout.review.notes import entries_in
from tieout.review.outline import Outline
from tieout.review.references import references_in
from tieout.review.shelf import Shelf
from tieout.review.worksheet import Pending, Worksheet
from tieout.runtime.actions import Failure
from tieout.tools.documents import open_collection

_LONGEST_CONTEXT = 600  # Characters.


class DraftToSplit(BaseModel, frozen=True, extra="forbid"):
    draft: Draft
    collection: str


class DraftClaim(BaseModel, frozen=True):
    text: str
    statement: Statement
    place: Position
    cites: tuple[Citation, ...] = ()


class SplitDraft(BaseModel, frozen=True):
    claims: tuple[DraftClaim, ...]
    left_out: tuple[LeftOut, ...]
    passages: tuple[Passage, ...]


def split_draft(library: Library, request: DraftToSplit) -> SplitDraft:
    """Split a draft into claims and what is left out, and find the places in a collection that each claim cites."""
    draft, shelf = request.draft, Shelf(open_collection(library, request.collection).documents)
    sheet = Worksheet(shelf, is_markdown=bool(draft.lines))
    decimal_comma = conventions_of("\n".join("\t".join(s.text for s in p.slots) for p in draft.pieces)).decimal_comma
    passages = Outline(draft, sheet, entries_in(draft.pieces), Conventions(decimal_comma=decimal_comma)).walk()
    if not sheet.claims:
        reasons = tally(sheet.left_out) or "labels only"
        raise Failure("bad_draft", f"The draft {draft.source.file} has nothing to check. Left out: {reasons}.")
    claims = tuple(_resolved(sheet.claims, shelf))
    return SplitDraft(claims=claims, left_out=tuple(sheet.left_out), passages=tuple(passages))


def _resolved(claims: Sequence[Pending], shelf: Shelf) -> Iterator[DraftClaim]:
    before: tuple[Place, ...] = ()
    named_at = None
    for claim in claims:
        cites: list[Citation] = []
        for text in dict.fromkeys(claim.references):
            if text.startswith(NOT_LISTED):
                cites.append(Citation(text=text.removeprefix(NOT_LISTED), fault="the draft has no such note"))
                continue
            for reference in references_in(text):
                # A bare page is of the last document named only if that was in the same paragraph.
                if citation := shelf.cite(reference, before if reference.name or named_at == claim.place else ()):
                    cites.append(citation)
                    if reference.name:
                        before, named_at = citation.places, claim.place
        statement = Statement(
            text=claim.statement[:MAX_STATEMENT_CHARACTERS],
            context=tuple(line[-_LONGEST_CONTEXT:] for line in claim.context),
            cited=_places(cites),
        )
        yield DraftClaim(text=claim.text, statement=statement, place=claim.place, cites=tuple(cites))


def _places(cites: Sequence[Citation]) -> tuple[Place, ...]:
    """One place to a file. "Annual report, Form 10-K, p. 4" names the file twice, and means the page."""
    pages: dict[str, set[int]] = {}
    for place in (place for citation in cites for place in citation.places):
        pages.setdefault(place.file, set()).update(place.pages)
    return tuple(Place(file=file, pages=tuple(sorted(numbers))) for file, numbers in pages.items())
