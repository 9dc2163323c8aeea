"""A sentence of a filing, and the phrase that each of its figures stands in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tieout.checking.language.cues import FIGURE, folded
from tieout.evidence.document import Document
from tieout.evidence.numbers import Figure
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import sentences
from tieout.underwriting.extraction.filings.vocabulary import cues, either

_BEFORE, _AFTER = 220, 140  # Characters.
_ASIDE = re.compile(r" ?\([^()]*\)")
_HEDGE = re.compile(rf"(?:\b{either('filing.hedge')} |[~>] ?|\b(?:us|usd) ?){{1,4}}$")
_BULLET = re.compile(rf"(?<=[\w%)] )(?<!Senior )(?<!the ){either('filing.bullets')} (?=[a-z$]|an? |the )")


@dataclass(frozen=True)
class Sentence:
    document: Document
    block: int
    start: int
    end: int
    figures: tuple[Figure, ...]

    @cached_property
    def text(self) -> str:
        return self.document.blocks[self.block].text[self.start : self.end]

    @cached_property
    def words(self) -> str:
        return folded(self.text)

    @property
    def heading(self) -> str:
        return self.document.blocks[self.block].section

    def has(self, path: str) -> bool:
        return cues(path).search(self.words) is not None

    def of_kind(self, *kinds: str) -> list[Figure]:
        return [figure for figure in self.figures if figure.kind in kinds]

    def says(self, path: str, figure: Figure) -> bool:
        return cues(path).search(self.phrase(figure)) is not None

    def phrase(self, figure: Figure) -> str:
        """The figure's own words: as far as the next figure of its kind, without asides or a hedge."""
        others = [other for other in self._outside_asides if other.kind == figure.kind]
        start = max([figure.start - _BEFORE, *(other.end for other in others if other.end <= figure.start)])
        end = min([figure.end + _AFTER, *(other.start for other in others if other.start >= figure.end)])
        before = _ASIDE.sub("", self.between(start, figure.start))
        return f"{_HEDGE.sub('', before)}{FIGURE}{_ASIDE.sub('', self.between(figure.end, end))}"

    @cached_property
    def _outside_asides(self) -> list[Figure]:
        return [figure for figure in self.figures if not self.is_aside(figure)]

    def between(self, start: int, end: int) -> str:
        """The folded words between two places in the block."""
        return self.words[max(0, start - self.start) : max(0, end - self.start)]

    def is_aside(self, figure: Figure) -> bool:
        before = self.between(self.start, figure.start)
        return before.rfind("(") > before.rfind(")")

    def quote(self, focus: int | None = None) -> Evidence:
        return cut(self.document, self.block, self.start, self.end, focus=focus)


def sentences_of(document: Document, number: int, figures: Sequence[Figure]) -> Iterator[Sentence]:
    text = document.blocks[number].text
    for first, last in sentences(text):
        bullets = [] if text[first:last].endswith(".") else [m.start() for m in _BULLET.finditer(text, first, last)]
        for start, end in pairwise([first, *bullets, last]):
            inside = tuple(figure for figure in figures if start <= figure.start < end)
            yield Sentence(document, number, start, start + len(text[start:end].rstrip()), inside)
