"""Values that an amendment gives only by pointing at the one that they replace."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tieout.evidence.numbers import Figure
from tieout.underwriting.extraction.fields import FieldSpec
from tieout.underwriting.extraction.mentions import Mention
from tieout.underwriting.extraction.ranker import NAMED, Candidate, factor_for

_FURTHEST_CHANGE = 3  # A replacement is within this multiple of what it replaces.
_FURTHEST_DAYS = 730
_FURTHEST_CHARACTERS = 90


def replacements(spec: FieldSpec, old_values: Sequence[float], mentions: Sequence[Mention]) -> Iterator[Candidate]:
    """In "for 640 there is substituted 768", 768 is the new value of whichever field the contract put at 640."""
    fitting = [(mention, factor) for mention in mentions if (factor := factor_for(spec, mention))]
    for (old, factor), (new, new_factor) in pairwise(fitting):
        is_adjacent = (
            old.block == new.block and old.span == new.span and new.figure.start - old.figure.end < _FURTHEST_CHARACTERS
        )
        if is_adjacent and old.figure.value * factor in old_values and _is_near(old.figure, new.figure):
            yield Candidate(
                new, new.figure.value * new_factor, new.figure.precision * new_factor, NAMED + 0.95, plausible=True
            )


def _is_near(old: Figure, new: Figure) -> bool:
    if old.kind == "date":
        return 0 < abs(new.value - old.value) < _FURTHEST_DAYS
    return (
        old.unit == new.unit
        and old.value != new.value
        and old.value / _FURTHEST_CHANGE < new.value < old.value * _FURTHEST_CHANGE
    )
