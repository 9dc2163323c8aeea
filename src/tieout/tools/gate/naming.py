"""Whether a model's sentence gives a true figure to something other than what its source gives it to."""

import re
from collections.abc import Sequence

from tieout.checking.language.cues import FIGURE
from tieout.checking.mentions import Mention
from tieout.retrieval.passages import terms_in
from tieout.tools.gate.support import Support

_OF_ANY_FIGURE = frozenset(
    terms_in("usd us cad eur gbp cny dollars million thousand billion percent total amount was were are has the")
)
_OWN_WORDS = 6  # Before a figure, and half as many after it.
_JOINT = re.compile(r",|\b(?:and|but|against|while|whereas)\b")


def is_of_something_else(said: Mention, sources: Sequence[Mention], support: Support) -> bool:
    """The sentence shares no word with the figure's source, or the words beside it are those of another figure."""
    if said.figure.kind == "date":
        return False
    if support.name_one_thing and any(support.name_one_thing(said, source) for source in sources):
        return False
    is_quoted = all(source.document.file for source in sources)  # A ground's own label is too short to go by.
    if is_quoted and not any(_terms(said.around) & _terms(source.around) for source in sources):
        return True
    if not all(map(_beside, sources)):
        return False
    beside = _beside(said)
    own = max(len(beside & _beside(source)) for source in sources)
    rivals = (
        m
        for m in support.mentions
        if m not in sources
        and any(m.document is s.document and m.span == s.span and m.block == s.block for s in sources)
    )
    shared = (
        beside & _beside(rival)
        for rival in rivals
        if rival.figure.kind == said.figure.kind and not _is_in_a_name(rival)
    )
    return any(len(words) > own and (len(words) > 1 or words == beside) for words in shared)


def _is_in_a_name(mention: Mention) -> bool:
    """As 25 is in "25(OH)D"."""
    return f"{FIGURE}(" in mention.phrase


def _terms(text: str) -> set[str]:
    return {term for term in terms_in(text) if term.isalpha() and len(term) > 2} - _OF_ANY_FIGURE


def _beside(mention: Mention) -> set[str]:
    before, _, after = mention.phrase.partition(FIGURE)
    leading, trailing = _JOINT.split(before)[-1], _JOINT.split(after)[0]
    return _terms(" ".join([*leading.split()[-_OWN_WORDS:], *trailing.split()[: _OWN_WORDS // 2]]))
