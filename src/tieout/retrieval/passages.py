"""A document as it is indexed: blocks with the words that give them meaning, gathered into pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

from tieout.evidence.document import Block, Document
from tieout.evidence.numerals import narrow
from tieout.retrieval.terms import METRIC, Token, tokens, with_metrics
from tieout.retrieval.vocabulary import vocabulary

_PAGE_CHARACTERS = 3_000  # Where a format has no pages, this much text stands in for one.
_LONGEST_TITLE = 140  # Characters.
_FEWEST_LINE_ITEMS = 3  # Fewer, and the title is an entry in a table of contents or a mention in a note.
_TOP_OF_PAGE = 8  # Blocks.
_NEARBY = 5  # Pages.
_EXTRACT = 0.4  # How surely a page shows a statement, where it seems to show only an extract.


@dataclass(frozen=True, slots=True)
class Page:
    """A page, a slide, or a stretch of about that length."""

    document: Document
    blocks: range
    terms: list[str]
    block_terms: list[list[str]]  # Each with those of its heading and column headers.
    statements: dict[str, float]  # The financial statements that it shows, and how surely.


def terms_of(found: list[Token]) -> list[str]:
    """The words, the line items that they name, and each pair of neighbours, which is how Chinese words are found."""
    stop_words = vocabulary().stop_words
    words = [token.term for token in found]
    pairs = [
        f"{first} {second}"
        for first, second in pairwise(words)
        if (is_chinese(first) and is_chinese(second))
        or (first not in stop_words and second not in stop_words and first[0] > "9" and second[0] > "9")
    ]
    return words + pairs + [token.term for token in with_metrics(found) if token.term[0] == METRIC]


def is_chinese(term: str) -> bool:
    return "一" <= term[0] <= "鿿"


def terms_in(text: str) -> list[str]:
    return terms_of(tokens(narrow(text)))


_label_terms = lru_cache(maxsize=4096)(terms_in)  # A heading or a header recurs in every block under it.


def pages_of(document: Document) -> list[Page]:
    pages = [_page(document, numbers) for numbers in _stretches(document.blocks)]
    # The statements themselves stand together. A summary or a note that borrows a title stands alone.
    nearby = {
        at: len({name for near in pages[max(0, at - _NEARBY) : at + _NEARBY + 1] for name in near.statements})
        for at, page in enumerate(pages)
        if page.statements
    }
    for at, count in nearby.items():
        if count < max(nearby.values()):
            pages[at] = replace(pages[at], statements=dict.fromkeys(pages[at].statements, _EXTRACT))
    return pages


def _page(document: Document, numbers: range) -> Page:
    blocks = document.blocks[numbers.start : numbers.stop]
    own = [terms_in(block.text) for block in blocks]
    in_context = [
        terms + _label_terms(block.section) + _label_terms(" ".join(dict.fromkeys(c.header for c in block.cells)))
        for block, terms in zip(blocks, own, strict=True)
    ]
    # A table that runs on from the page before brings its heading and headers with it.
    terms = [term for terms in (in_context[0], *own[1:]) for term in terms]
    return Page(document, numbers, terms, in_context, _statements(blocks, own))


def _stretches(blocks: Sequence[Block]) -> Iterator[range]:
    start = length = 0
    for number, (before, block) in enumerate(pairwise(blocks), 1):
        length += len(before.text)
        turns = (before.page, before.slide, before.sheet) != (block.page, block.slide, block.sheet)
        if turns or (not block.page and not block.slide and _breaks_before(block, length)):
            yield range(start, number)
            start, length = number, 0
    if blocks:
        yield range(start, len(blocks))


def _breaks_before(block: Block, length: int) -> bool:
    if block.table is not None:
        return length > 2 * _PAGE_CHARACTERS
    if block.kind == "heading" and length > _PAGE_CHARACTERS // 2:
        return True
    return length > _PAGE_CHARACTERS or bool(_titled(block))


def _statements(blocks: Sequence[Block], terms: Sequence[list[str]]) -> dict[str, float]:
    statement_of = vocabulary().statement_of
    shown: dict[str, float] = {}
    for at, block in enumerate(blocks):
        if (statement := _titled(block)) and statement not in shown:
            rows = (row for below, row in zip(blocks[at:], terms[at:], strict=True) if below.kind == "row")
            items = {term for row in rows for term in row if statement_of.get(term) == statement}
            if len(items) >= _FEWEST_LINE_ITEMS:
                shown[statement] = 1.0 if at < _TOP_OF_PAGE else _EXTRACT
    return shown


def _titled(block: Block) -> str | None:
    """The statement that the block is the title of."""
    if len(block.text) > _LONGEST_TITLE or block.text.endswith((".", "。")):
        return None
    found = _titles().search("".join(block.text.casefold().split()))  # Spaced capitals split words anywhere.
    return found.lastgroup if found else None


@cache
def _titles() -> re.Pattern[str]:
    def pattern(title: str) -> str:
        return "s?(?:consolidated|comprehensive)?".join(map(re.escape, title.casefold().split()))

    titles = vocabulary().statement_titles.items()
    return re.compile("|".join(f"(?P<{name}>{'|'.join(map(pattern, names))})" for name, names in titles))
