"""A document as it is indexed: blocks with the words that give them meaning, gathered into pages."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import chain, pairwise

from tieout.evidence.document import Block, Document
from tieout.retrieval.terms import Token, metrics_named, stems_and_gaps, terms_and_gaps
from tieout.retrieval.vocabulary import vocabulary

_PAGE_CHARACTERS = 3_000  # Where a format has no pages, this much text stands in for one.
_LONGEST_LINE = 200  # Characters.
_FEWEST_LINE_ITEMS = 3  # Fewer, and the title is an entry in a table of contents or a mention in a note.
_TOP_OF_PAGE, _FOOT_OF_PAGE = 8, 3  # Blocks.
_HEDGED = 0.007  # A share of the terms.
_NEARBY = 5  # Pages.
_READS_AS_PROSE = re.compile(
    r"^[a-z]|\b(?:is|are|was|were|our|we|within|included)\b|(?:\b[a-z]+|s|Sheet|Income)\.$|。$"
)

# How surely a page shows a statement, where one that opens with the title is 1.
_RUN_ON = 0.7
_EXTRACT = 0.4


@dataclass(frozen=True, slots=True)
class Page:
    """A page, a slide, or a stretch of about that length."""

    document: Document
    blocks: range
    length: int  # In terms.
    statements: dict[str, float]  # The financial statements that it shows, and how surely.
    is_boilerplate: bool  # Of risk factors, disclaimers or a contract's clauses.


def terms_of(found: list[Token]) -> list[str]:
    """The words, each pair of neighbours, and the line items named. In Chinese a pair stands in for a word."""
    return _with_phrases(*terms_and_gaps(found))


def _with_phrases(words: list[str], gaps: Sequence[int]) -> list[str]:
    pairs = [f"{one} {two}" for one, two in pairwise(map(_in_a_pair, words)) if one and two]
    return words + pairs + metrics_named(words, gaps)


@lru_cache(maxsize=200_000)
def _in_a_pair(word: str) -> str:
    return word if word.isalpha() and (word not in vocabulary().stop_words or is_chinese(word)) else ""


def is_chinese(term: str) -> bool:
    return "一" <= term[0] <= "鿿"


def plain(text: str) -> str:
    """With ligatures and full-width characters as ordinary ones."""
    return unicodedata.normalize("NFKC", text.replace("™", ""))  # It would become two more letters of the word.


def terms_in(text: str) -> list[str]:
    return _with_phrases(*stems_and_gaps(plain(text)))


_label_terms = lru_cache(maxsize=4096)(terms_in)  # A heading or a header recurs in every block under it.


def context_terms(block: Block) -> list[str]:
    """Those of its heading and column headers."""
    return _label_terms(block.section) + _label_terms(" ".join(dict.fromkeys(cell.header for cell in block.cells)))


def pages_of(document: Document, own: Sequence[list[str]], around: Sequence[list[str]]) -> list[Page]:
    """Given each block's own terms, and its `context_terms`."""
    pages = [
        _page(document, numbers, own[numbers.start : numbers.stop], around[numbers.start])
        for numbers in _stretches(document.blocks)
    ]
    for at in _extracts(pages):
        pages[at] = replace(pages[at], statements=dict.fromkeys(pages[at].statements, _EXTRACT))
    return pages


def _extracts(pages: Sequence[Page]) -> list[int]:
    """The statements themselves stand together. A summary or a note that borrows a title stands apart."""
    runs: list[list[int]] = []
    for at in (at for at, page in enumerate(pages) if page.statements):
        if not runs or at - runs[-1][-1] > _NEARBY:
            runs.append([])
        runs[-1].append(at)
    kinds = [len({name for at in run for name in pages[at].statements}) for run in runs]
    return [at for run, count in zip(runs, kinds, strict=True) if count < max(kinds) for at in run]


def _page(document: Document, numbers: range, own: Sequence[list[str]], above_terms: list[str]) -> Page:
    blocks = document.blocks[numbers.start : numbers.stop]
    terms = list(chain(above_terms, *own))
    hedges = sum(map(vocabulary().hedging_words.__contains__, terms))
    above = document.blocks[max(0, numbers.start - _FOOT_OF_PAGE) : numbers.start]
    return Page(document, numbers, len(terms), _statements(above, blocks, own), hedges > _HEDGED * len(terms))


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


def _statements(above: Sequence[Block], blocks: Sequence[Block], terms: Sequence[list[str]]) -> dict[str, float]:
    """`above` are the last lines of the page before, where a title may have been left behind."""
    statement_of = vocabulary().statement_of
    shown: dict[str, float] = {}
    for at, block in enumerate([*above, *blocks], -len(above)):
        if statement := _titled(block):
            rows = (terms[n] for n in range(max(0, at), len(blocks)) if len(blocks[n].text) <= _LONGEST_LINE)
            items = {term for row in rows for term in row if statement_of.get(term) == statement}
            if len(items) >= _FEWEST_LINE_ITEMS:
                shown[statement] = max(shown.get(statement, 0), 1.0 if 0 <= at < _TOP_OF_PAGE else _RUN_ON)
    return shown


def _titled(block: Block) -> str | None:
    """The statement that the block is the title of."""
    if len(block.text) > _LONGEST_LINE or _READS_AS_PROSE.search(block.text):
        return None
    found = _titles().search("".join(block.text.casefold().split()))  # Spaced capitals split words anywhere.
    return found.lastgroup if found else None


@cache
def _titles() -> re.Pattern[str]:
    def pattern(title: str) -> str:
        return "s?(?:consolidated|comprehensive)?".join(map(re.escape, title.casefold().split()))

    titles = vocabulary().statement_titles.items()
    return re.compile("|".join(f"(?P<{name}>{'|'.join(map(pattern, names))})" for name, names in titles))
