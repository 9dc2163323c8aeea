"""A figure's phrase without the clauses that speak of something else."""

import re

from tieout.checking.language.cues import FIGURE
from tieout.checking.mentions import Mention

_ASIDE = re.compile(r", | \(| to (?=be |[a-z]+ (?:a|an|the) )")
_RESTATES = re.compile(r", (?:being|i\.e\.|equal to|equivalent to|(?:which )?correspond\w+ to|which is|that is),? ")


def own_words(mention: Mention, *, is_labelled: bool) -> str:
    """A label says what a figure is, so what follows in another clause cannot make it something else."""
    if mention.figure.alone:
        return mention.phrase
    before, _, after = mention.phrase.partition(FIGURE)
    asides = [aside.start() for aside in _ASIDE.finditer(after)]
    if asides and is_labelled:
        after = after[: asides[0]]
    elif asides and after.endswith(" "):  # The phrase was cut short by the next figure, whose clause this is.
        after = after[: asides[-1]]
    if is_labelled or before.startswith(" "):
        before = _RESTATES.split(before)[-1]
    return f"{before}{FIGURE}{after}"
