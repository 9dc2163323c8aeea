"""A sum that a Chinese contract writes twice, in capital numerals and in digits. The capitals prevail."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tieout.checking.mentions import Mention
from tieout.evidence.numbers import Figure

LEAD_OF_CAPITALS = 0.02  # By which their score exceeds that of the digits.
_CAPITALS = re.compile("[壹贰叁肆伍陆柒捌玖拾]")
_BETWEEN = re.compile(r"(?:[整正\s（()），,：:即]|[大小]写|人民币|金额|为)*")


def disagreeing_pairs(mentions: Sequence[Mention]) -> Iterator[tuple[Mention, Mention]]:
    """Each sum in capitals, with the digits beside it that give another sum."""
    for one, other in pairwise(mention for mention in mentions if mention.figure.kind == "money"):
        text = one.document.blocks[one.block].text
        if one.block != other.block or not _BETWEEN.fullmatch(text, one.figure.end, other.figure.start):
            continue
        first, second = (_in_capitals(text, mention.figure) for mention in (one, other))
        words, digits = (one, other) if first else (other, one)
        if first != second and abs(words.figure.value - digits.figure.value) >= max(1, digits.figure.precision):
            yield words, digits


def _in_capitals(text: str, figure: Figure) -> bool:
    return _CAPITALS.search(text, figure.start, figure.end) is not None
