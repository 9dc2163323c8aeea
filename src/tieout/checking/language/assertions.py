"""A sentence, and what it asserts of each of its figures."""

import re
from dataclasses import dataclass
from typing import Literal

from tieout.checking.language.words import Word
from tieout.evidence.fiscal import When
from tieout.evidence.numbers import Figure
from tieout.evidence.sentences import Span

Role = Literal["level", "change"]

LISTED = re.compile(r" ?,? and | ?, |[、和及与]")
"""What stands between two items of a list."""


@dataclass(frozen=True, slots=True)
class Assertion:
    figure: Figure
    words: tuple[Word, ...]  # What it is a figure of.
    clause: Span
    role: Role = "level"
    direction: int = 0  # Of a change, or of the move that ended at a level.
    when: When | None = None
    since: When | None = None  # The period that it is compared with.
    is_base: bool = False  # Whether it is the older figure of a comparison, as in "up from $5 million".
    previous: Figure | None = None  # That older figure, where the sentence gives it.

    @property
    def subject(self) -> list[Word]:
        return [word for word in self.words if word.is_content or word.kind in ("loss", "gain")]


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    words: tuple[Word, ...]
    whens: tuple[When, ...]
    assertions: tuple[Assertion, ...] = ()
    remarks: tuple[Span, ...] = ()  # Its clauses that hold no figure.

    def words_between(self, start: int, end: int) -> tuple[Word, ...]:
        return tuple(word for word in self.words if start <= word.start < end)

    def whens_between(self, start: int, end: int) -> list[When]:
        return [when for when in self.whens if start <= when.start < end]

    def marks(self, pattern: re.Pattern[str], start: int, end: int) -> list[re.Match[str]]:
        """The pattern's matches, but for those inside a line item's name or a date, which hold commas and "and"."""
        wholes = [(w.start, w.end) for w in self.words if w.kind == "metric"] + [(w.start, w.end) for w in self.whens]
        found = pattern.finditer(self.text, start, end)
        return [mark for mark in found if not any(left < mark.start() < right for left, right in wholes)]
