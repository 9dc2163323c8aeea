"""A rate that is given with its parts, as in "4.1% plus 5.5%, giving 9.6%"."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from tieout.checking.language.cues import ChineseCue
from tieout.checking.mentions import Mention
from tieout.evidence.units import conversion
from tieout.underwriting.cues import Cues
from tieout.underwriting.extraction.ranker import LABELLED, Candidate

_FLOATS = Cues("{benchmark}|lpr")
_PENAL = Cues("{penal}|existing|legacy|previous|floor", ChineseCue("罚息|逾期|{zh_other_fleet}"))
_MOST_RATES = 8  # In one paragraph or row. More are a table of something else.


def with_all_in_rates(ranked: list[Candidate], mentions: Sequence[Mention]) -> list[Candidate]:
    """The sum is the rate, whatever it is called, and neither of its parts is."""
    for base, margin, total in _sums(mentions):
        others = [c for c in ranked if all(c.mention is not part for part in (base, margin, total))]
        ranked = [*others, Candidate(total, total.figure.value, total.figure.precision, LABELLED + 0.9, True)]
    return ranked


def _sums(mentions: Sequence[Mention]) -> Iterator[tuple[Mention, ...]]:
    by_block: defaultdict[int, list[Mention]] = defaultdict(list)
    for mention in mentions:
        if mention.figure.kind == "percent" and mention.figure.value > 0:
            by_block[mention.block].append(mention)
    for rates in by_block.values():
        if len(rates) <= _MOST_RATES and any(_FLOATS.search(rate.around) for rate in rates):
            yield from [parts for parts in permutations(rates, 3) if _is_the_rate(*parts)][:1]


def _is_the_rate(base: Mention, margin: Mention, total: Mention) -> bool:
    parts = sum(part.figure.value * (conversion(part.figure.unit or "%", "%") or 1) for part in (base, margin))
    return total.figure.unit == "%" and math.isclose(parts, total.figure.value) and not _PENAL.search(total.phrase)
