"""Values that an amendment gives only by pointing at the one that they replace."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tieout.checking.mentions import Mention
from tieout.evidence.numbers import Figure, tidy
from tieout.underwriting.extraction.fields import FieldSpec
from tieout.underwriting.extraction.ranker import HINTED, NAMED, Candidate, factor_for

_FURTHEST_CHANGE = 3  # A replacement is within this multiple of what it replaces.
_FURTHEST_DAYS = 730
_FURTHEST_CHARACTERS = 90


def replacements(spec: FieldSpec, old_values: Sequence[float], mentions: Sequence[Mention]) -> Iterator[Candidate]:
    """In "for 640 there is substituted 768", 768 is the new value of whichever field the contract put at 640."""
    fitting = [(mention, factor) for mention in mentions if (factor := factor_for(spec, mention))]
    for (old, factor), (new, new_factor) in pairwise(fitting):
        in_one_sentence = (old.block, old.span) == (new.block, new.span)
        is_adjacent = in_one_sentence and new.figure.start - old.figure.end < _FURTHEST_CHARACTERS
        if is_adjacent and old.figure.value * factor in old_values and _is_near(old.figure, new.figure):
            yield _candidate(new, new_factor, NAMED + 0.95)
    # A new total may be given without the old. No other sum in an amendment is near it in size.
    if spec.kind == "money" and spec.otherwise == "largest" and fitting and old_values:
        new, factor = max(fitting, key=lambda entry: entry[0].figure.value)
        if 0.5 < new.figure.value / max(old_values) < 2 and new.figure.value not in old_values:
            yield _candidate(new, factor, HINTED)


def is_an_amendments_heading(section: str | None) -> bool:
    """A contract may carry its amendment at the end of the same file, under a heading."""
    return bool(re.match(r"(?:\w+ )?(?:amendment|addendum|variation)|补充协议|变更协议", section or "", re.I))


def _candidate(mention: Mention, factor: float, score: float) -> Candidate:
    return Candidate(
        mention, tidy(mention.figure.value * factor), mention.figure.precision * factor, score, plausible=True
    )


def _is_near(old: Figure, new: Figure) -> bool:
    if old.kind == "date":
        return 0 < abs(new.value - old.value) < _FURTHEST_DAYS
    return (
        old.unit == new.unit
        and old.value != new.value
        and old.value / _FURTHEST_CHANGE < new.value < old.value * _FURTHEST_CHANGE
    )
