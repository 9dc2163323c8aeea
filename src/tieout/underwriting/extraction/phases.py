"""Which phase of a Chinese project is being financed. The cues take 二期 for a plan, unless it is the deal itself."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from tieout.checking.mentions import Mention
from tieout.evidence.document import Document
from tieout.underwriting.cues import Cues, data_file
from tieout.underwriting.extraction.profiles import Profile

_PHASES = data_file("documents")["phases"]
_NAMED, _BOUGHT = Cues(*_PHASES["named"]), Cues(*_PHASES["bought"])
_ORDER = [str(name) for name in _PHASES["order"]]


def financed_phase(documents: Sequence[Document], profiles: Mapping[str, Profile]) -> str | None:
    """The one that the loan's and the purchase's own papers say that the money is for."""
    votes = Counter(
        phase[0]
        for document in documents
        if document.blocks and profiles[document.file].subject in ("financing", "hardware")
        for block in document.blocks
        for bought in _BOUGHT.finditer(block.text)
        for phase in _NAMED.finditer(block.text)
        if bought.start() <= phase.start() < bought.end()
    )
    return max(votes, key=votes.__getitem__, default=None)


def with_phase_resolved(mentions: Iterable[Mention], phase: str | None) -> Iterator[Mention]:
    """A later phase that is financed is called the present one, and those before it the existing fleet."""
    if phase not in _ORDER[1:]:
        yield from mentions
        return
    names = dict.fromkeys(_ORDER[: _ORDER.index(phase)], _PHASES["existing"]) | {phase: _PHASES["present"]}

    def renamed(text: str) -> str:
        for found in _NAMED.finditer(text):
            text = text[: found.start()] + names.get(found[0], found[0]) + text[found.end() :]
        return text

    for mention in mentions:
        yield replace(
            mention,
            labels=tuple(map(renamed, mention.labels)),
            phrase=renamed(mention.phrase),
            around=renamed(mention.around),
            section=renamed(mention.section),
        )
