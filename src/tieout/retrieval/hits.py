"""A ranking as a reader sees it: one hit for each page, showing what matched there."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from tieout.evidence.document import Block
from tieout.evidence.quotes import MAX_QUOTE_CHARACTERS, Evidence, cut
from tieout.evidence.sentences import sentences
from tieout.retrieval.index import Match, Ranking
from tieout.retrieval.passages import terms_in

_BLOCKS_SHOWN = 3
_NEARLY_AS_GOOD = 0.6  # A share of the score of the page's best block.


class Hit(BaseModel, frozen=True):
    file: str
    text: str = Field(description="The passages that match best, one to a line. A table row comes with its headers.")
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    cell: str | None = None
    section: str | None = None
    ocr: bool = Field(default=False, description="Read from a picture of the page.")
    score: float = Field(description="For comparing the hits of one query only.")


def hits_of(ranking: Ranking, count: int) -> list[Hit]:
    """In a workbook, whose sheets may be of any length, each row is a hit of its own."""
    places: dict[tuple[str, int], list[Match]] = {}
    for match in ranking.matches:
        document = match.page.document
        place = (document.file, match.block if document.blocks[match.block].sheet else match.page.blocks.start)
        if place in places or len(places) < count:
            places.setdefault(place, []).append(match)
    return [_hit(matches, ranking.weights) for matches in places.values()]


def quote(match: Match, weights: Mapping[str, float]) -> Evidence:
    """The block, or of a long one the stretch from the sentence that matches best."""
    text = match.page.document.blocks[match.block].text
    if len(text) <= MAX_QUOTE_CHARACTERS:
        return cut(match.page.document, match.block)
    starts = {
        start: sum(weights.get(term, 0) for term in set(terms_in(text[start:end]))) for start, end in sentences(text)
    }
    best = max(starts, key=starts.__getitem__)
    return cut(
        match.page.document, match.block, min(s for s in starts if s >= min(best, len(text) - MAX_QUOTE_CHARACTERS))
    )


def _hit(matches: list[Match], weights: Mapping[str, float]) -> Hit:
    document = matches[0].page.document
    # A title that matches says less than the rows and sentences under it.
    body = [match for match in matches if document.blocks[match.block].kind in ("row", "paragraph")] or matches
    shown = [match for match in body[:_BLOCKS_SHOWN] if match.own_score >= _NEARLY_AS_GOOD * body[0].own_score]
    lines = [
        _with_headers(document.blocks[match.block]) or quote(match, weights).quote
        for match in sorted(shown, key=lambda match: match.block)
    ]
    best = document.blocks[body[0].block]
    return Hit(
        file=document.file,
        text="\n".join(lines),
        page=best.page,
        slide=best.slide,
        sheet=best.sheet,
        cell=best.cell_range(),
        section=best.section or None,
        ocr=best.ocr,
        score=round(matches[0].score, 4),
    )


def _with_headers(block: Block) -> str | None:
    if block.kind != "row" or len(block.text) > MAX_QUOTE_CHARACTERS:
        return None
    cells = [(cell.header, block.text[cell.start : cell.end]) for cell in block.cells]
    # The header of the first column speaks of the whole table, not of this row's label.
    row = " | ".join(f"{header}: {text}" if header and at else text for at, (header, text) in enumerate(cells) if text)
    return f"{row} [{block.scale_note.strip('()')}]" if block.scale_note else row
