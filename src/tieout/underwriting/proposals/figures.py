"""Whether each figure in a model's sentence comes from what it cites, and is given to the same thing and period."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from tieout.checking.sourcing import is_same_figure
from tieout.evidence.claims import Claim
from tieout.evidence.document import Block, Document
from tieout.evidence.figures import figures_of
from tieout.evidence.numbers import Figure, figures_in
from tieout.evidence.quotes import Evidence
from tieout.underwriting.cues import FIGURE, Cues
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.mentions import Mention, mentions_in
from tieout.underwriting.extraction.ranker import factor_for
from tieout.underwriting.proposals.passages import setting_of
from tieout.underwriting.terms import Term

_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?!\d|[.,]\d)")
_LARGEST_COUNT_IN_WORDS = 10  # "Two documents" counts what is cited, and is left to the judge.
_LEADS_UP = re.compile(
    r"(?: (?:in|for|at) (?:fy ?)?\d{4})?:?(?: (?:is|was|are|were|will be|of|at|totals?|stands at|comes to|runs for))?"
    r"(?: (?:only|just|about|now))? ?"
)
_COMPARISON = Cues(
    "gap|short*|exce(ed|ss)*|more|less|above|below|over|under|per|would|impl(y|ie)*|leav*|times|cover*|share|remain*"
    "|differ*|than|net|only|after|before|need*|requir*|against"
)


@dataclass(frozen=True)
class Support:
    """What a sentence cites."""

    documents: Mapping[str, Document]
    quotes: Sequence[Evidence]
    grounds: Sequence[Claim]

    @cached_property
    def quoted(self) -> list[Figure]:
        """At the scale of their tables, so that 30,000 in thousands is no source for $30,000."""
        return [
            figure
            for quote in self.quotes
            for figure in figures_of(self.documents[quote.file], self.documents[quote.file].blocks[quote.block])
            if figure.start < quote.end and figure.end > quote.start
        ]

    @cached_property
    def text(self) -> str:
        """With the names, headings and columns from which a sentence may take a year or a clause's number."""
        words = [ground.text for ground in self.grounds]
        for quote in self.quotes:
            document = self.documents[quote.file]
            block = document.blocks[quote.block]
            words += (quote.file, setting_of(document, block), block.text)
        return "\n".join(words)

    def grounds_with_figures_of(self, text: str) -> list[Claim]:
        unquoted = [figure for figure in figures_in(text) if not _sources(figure, self.quoted)]
        first = (next((g for g in self.grounds if _sources(figure, figures_in(g.text))), None) for figure in unquoted)
        return list(dict.fromkeys(filter(None, first)))


def fault_in_figures(text: str, support: Support, ledger: Ledger) -> tuple[str, str] | None:
    """A reason, and a sentence that says what is wrong."""
    established = [figure for ground in support.grounds for figure in figures_in(ground.text)]
    years, rest = set(map(int, _YEAR.findall(text))), text
    for figure in figures_in(text):
        written = text[figure.start : figure.end]
        if _is_a_count_in_words(written, figure) or _YEAR.fullmatch(written):
            continue
        sources = _sources(figure, [*support.quoted, *established])
        if not sources:
            return "figure_not_sourced", f"{written} is in nothing that it cites."
        periods = [source.period for source in sources if source.alone]
        if years and len(periods) == len(sources) and all(p and p.year not in years for p in periods):
            return "wrong_period", f"Its source gives {written} for another period."
        rest = rest[: figure.start] + " " * len(written) + rest[figure.end :]
    known = set(
        _DIGITS.findall(f"{support.text} {ledger.deal['gpu_model'].value if 'gpu_model' in ledger.deal else ''}")
    )
    known |= {str(digit) for digit, han in enumerate("一二三四五六七八九", 1) if han in support.text}
    if stray := next((digits for digits in _DIGITS.findall(rest) if digits not in known), None):
        return "figure_not_sourced", f"{stray} is in nothing that it cites."
    return next(_misnamed(text, support, ledger), None)


def unsourced_in(text: str, source: str) -> bool:
    """Whether a rewording holds a figure, or any digits, that the original does not."""
    figures, rest = figures_in(source), text
    for figure in figures_in(text):
        written = text[figure.start : figure.end]
        if not _is_a_count_in_words(written, figure) and not _sources(figure, figures):
            return True
        rest = rest[: figure.start] + " " * len(written) + rest[figure.end :]
    return not set(_DIGITS.findall(rest)) <= set(_DIGITS.findall(source))


def _sources(figure: Figure, known: Sequence[Figure]) -> list[Figure]:
    def is_source(source: Figure) -> bool:
        # A bare number in prose, such as a count of GPUs, is no source for a percentage or a sum of money.
        is_like = source.kind != "number" or source.alone or figure.kind in ("number", "multiple")
        return is_like and is_same_figure(source, figure)

    return list(filter(is_source, known))


def _is_a_count_in_words(written: str, figure: Figure) -> bool:
    return figure.kind == "number" and figure.value <= _LARGEST_COUNT_IN_WORDS and not _DIGITS.search(written)


def _misnamed(text: str, support: Support, ledger: Ledger) -> Iterator[tuple[str, str]]:
    """A sentence must not give one of the deal's terms a figure that is known to be of something else."""
    [mentions] = mentions_in([Document("", "", (Block(text),))]).values()
    for mention in mentions:
        specs = (field_specs()[name] for name in ledger.deal)
        named = {
            s.name for s in specs if s.kind != "name" and factor_for(s, mention) and _names(s.name, mention.phrase)
        }
        value_of = _fields_with_the_value(mention, ledger)
        if not named or named & value_of or any(_wording(name).search(mention.phrase) for name in value_of):
            continue
        is_computed = not _sources(mention.figure, support.quoted) and any(
            ground.calculations and ground.proposed_by == "model" and _sources(mention.figure, figures_in(ground.text))
            for ground in support.grounds
        )
        if value_of or (is_computed and not _COMPARISON.search(mention.around)):
            written = text[mention.figure.start : mention.figure.end]
            yield "value_of_another_field", f"The room does not give {written} as {min(named)}."


def _names(field: str, phrase: str) -> bool:
    """Whether the field's words take in the figure, or lead straight up to it."""
    at = phrase.find(FIGURE)
    return any(
        found.start() <= at and (found.end() > at or _LEADS_UP.fullmatch(phrase, found.end(), at))
        for found in _wording(field).finditer(phrase)
    )


@cache
def _wording(field: str) -> Cues:
    spec = field_specs()[field]
    label = " ".join(f"{word[:5]}*" if word[5:] else word for word in re.findall("[a-z]+", spec.label.lower()))
    return Cues(label, *spec.names.cues, *spec.rows.cues)


def _fields_with_the_value(mention: Mention, ledger: Ledger) -> set[str]:
    figure, found = mention.figure, set()
    for fact in ledger.facts:
        spec = field_specs()[fact.field]
        if spec.kind != "name" and (factor := factor_for(spec, mention)) is not None:
            gap = abs(abs(Term.of(fact).value) - abs(figure.value * factor))
            found |= {fact.field} if gap <= figure.precision * factor * 0.5000001 else set()
    return found
