"""A word on a page, and how far apart two words may stand."""

import re
from typing import NamedTuple

# Gaps, as shares of the height of the type.
COLUMN_GAP = 0.7
NUMBER_GAP = 0.36  # Wider than the space that groups digits, as in "12 450".

NUMERIC = re.compile(r"[-–($€£¥]*\d(?:[\d.,]*\d)?[)%]*|[$€£¥%—–]|\)%?")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float
    spaced: bool = True  # Whether the file has a space before it.

    @property
    def height(self) -> float:
        return self.top - self.bottom


def rise_of(word: Word, beside: Word) -> float:
    return (word.top + word.bottom - beside.top - beside.bottom) / 2
