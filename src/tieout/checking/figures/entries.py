"""A source's figure, with the words that say what it is a figure of."""

from dataclasses import dataclass
from typing import Literal

from tieout.checking.language.assertions import Role
from tieout.checking.language.words import Bag, Word
from tieout.checking.passages import Passage
from tieout.evidence.fiscal import When
from tieout.evidence.numbers import Figure
from tieout.evidence.quotes import Evidence

Telling = Literal["fact", "forecast", "possibility", "denial"]


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    passage: Passage
    figure: Figure
    is_cell: bool
    own: tuple[Word, ...]  # Its row's label, or its phrase.
    frame: tuple[Word, ...]  # Its column's header and sub-heading, or the rest of its sentence.
    bags: tuple[Bag, Bag, Bag]  # What is offered by those two, and by the headings and text around them.
    role: Role
    direction: int
    sign: int  # 1 for a profit or inflow, -1 for a loss or outflow, 0 where neither applies.
    told_as: Telling
    when: When | None
    since: When | None = None
    is_base: bool = False

    @property
    def written(self) -> str:
        return self.passage.text[self.figure.start : self.figure.end]

    @property
    def is_per_share(self) -> bool:
        said = self.bags[0] | self.bags[1] if self.is_cell else self.bags[0]
        return not said.isdisjoint(("per share", "@eps")) and self.figure.kind != "percent" and self.figure.scale == 1

    @property
    def item(self) -> tuple[frozenset[str], frozenset[str]]:
        """What it is of. Two entries that differ only in period have the same item."""
        own, frame = (frozenset(word.term for word in words if word.is_content) for words in (self.own, self.frame))
        return own, frame if self.is_cell else frozenset()

    @property
    def evidence(self) -> Evidence:
        return self.passage.quoted(self.figure.start)
