"""Whether each figure and quotation in a model's sentence is in what it cites, and of the same thing and period."""

import re
from collections.abc import Iterator

from tieout.checking.language.clauses import read_sentence
from tieout.checking.language.cues import folded
from tieout.checking.language.words import is_chinese
from tieout.checking.mentions import Mention
from tieout.evidence.copies import span_of
from tieout.evidence.numbers import Figure, figures_in
from tieout.evidence.sentences import sentence_at
from tieout.tools.gate.naming import is_of_something_else
from tieout.tools.gate.support import Support, mentions_in_text, sources_of

Fault = tuple[str, str]  # A reason, and a sentence that says what is wrong.

_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_QUOTATION = re.compile(r"“([^”]{4,})”|\"([^\"]{4,})\"|(?<!\w)['‘](.{4,}?)['’](?!\w)")
_LARGEST_COUNT_IN_WORDS = 10  # "Two documents" counts what is cited, and is left to the judge.
# Quantities that the number parser does not read as figures.
_LOOSE_QUANTITY = re.compile(
    r"\b(?:dozens?|decades?|nines|hundreds|thousands|millions|billions|twice|half|halved|doubled?|tripled?|quadrupled?"
    r"|(?:two|three|four|five|six|ten|twenty|hundred)-?fold"
    r"|(?:a|one|two|three|four)[ -](?:third|fifth|tenth)s?(?= (?:of|more|less|\w+er|above|below)\b|[.,;])"
    r"|a quarter of|three[ -]quarters)\b"
)
_SPANS = {"hour": "hr", "day": "daily", "year": "annu"}  # Other words for them.
_RATE = re.compile(
    r"\b(?:(?:per|an?|each|every)[ -](second|minute|hour|day|week|month|quarter|year)"
    r"|(hour|dai|week|month|quarter|year)ly)\b"
)
_NEAR = 25  # Characters, between a figure and the words that make it a rate.


def fault_in(text: str, support: Support, also_known: str = "") -> Fault | None:
    """`also_known` holds names with digits in them, such as the GPU's, that need no citation."""
    return next(_faults(text, support, also_known), None)


def _faults(text: str, support: Support, also_known: str) -> Iterator[Fault]:
    for marked in _QUOTATION.finditer(text):
        if span_of(marked[marked.lastindex or 0], support.text) is None:
            yield "quote_not_found", f"Nothing that it cites says {marked[0]}."
    rest, is_translated = text, is_chinese(text) or any(is_chinese(quote.quote) for quote in support.quotes)
    for mention in mentions_in_text(text):
        figure = mention.figure
        written = text[figure.start : figure.end]
        is_a_count = figure.kind == "number" and figure.value <= _LARGEST_COUNT_IN_WORDS and not _DIGITS.search(written)
        if is_a_count or _YEAR.fullmatch(written):
            continue
        rest = rest[: figure.start] + " " * len(written) + rest[figure.end :]
        if not (sources := sources_of(figure, support.mentions)):
            yield "figure_not_sourced", f"{written} is in nothing that it cites."
        elif all(_is_of_another_period(mention, source) for source in sources):
            yield "wrong_period", f"Its source gives {written} for another period."
        elif not is_translated and _is_another_rate(text, figure, folded(support.text)):
            yield "wrong_period", f"Its source does not give {written} for that length of time."
        elif not is_translated and is_of_something_else(mention, sources, support):
            yield "figure_of_something_else", f"Its source gives {written} for something else. Keep to its words."
    known = set(_DIGITS.findall(f"{support.text} {also_known}"))
    known |= {str(digit) for digit, han in enumerate("一二三四五六七八九", 1) if han in support.text}
    strays = [digits for digits in _DIGITS.findall(rest) if digits not in known]
    strays += (words for words in _LOOSE_QUANTITY.findall(folded(rest)) if words not in folded(support.text))
    yield from (("figure_not_sourced", f"{stray} is in nothing that it cites.") for stray in strays)


def _is_of_another_period(said: Mention, source: Mention) -> bool:
    if said.figure.kind == "date":
        return False
    if source.figure.alone and _names_another_column(said, source):
        return True
    pairs = zip(_period_of(said, is_claim=True), _period_of(source), strict=True)
    return any(mine and theirs and mine != theirs for mine, theirs in pairs)


def _names_another_column(said: Mention, source: Mention) -> bool:
    """As "Year 4" does, of a figure under "Year 1"."""
    headers = {cell.header for cell in source.document.blocks[source.block].cells if _DIGITS.search(cell.header)}
    named = {header for header in headers if span_of(header, said.document.blocks[0].text[slice(*said.span)])}
    return bool(named) and source.figure.column in headers - named


def _period_of(mention: Mention, *, is_claim: bool = False) -> tuple[int | None, int | None]:
    """Its year, and its length in months, as far as its column or its own sentence gives them."""
    figure, text = mention.figure, mention.document.blocks[mention.block].text
    if figure.alone:
        return (figure.period.year, figure.period.months) if figure.period else (None, None)
    start, end = sentence_at(text, figure.start)
    sentence, at = text[start:end], figure.start - start
    assertions = read_sentence(sentence, figures_in(sentence)).assertions
    when = next((one.when for one in assertions if one.figure.start == at and one.when and not one.when.back), None)
    year, months = (when.day.year if when.day else when.year, when.months) if when else (None, None)
    if is_claim and figure.kind == "money" and len(assertions) == 1:  # All that it says is then of this figure.
        years = {*map(int, _YEAR.findall(sentence))}
        year = year or (years.pop() if len(years) == 1 else None)
        months = 3 if "quarter" in sentence else 1 if "monthly" in folded(sentence[:at]) else months
    return year, months


def _is_another_rate(text: str, figure: Figure, source: str) -> bool:
    near = folded(text[figure.end : figure.end + _NEAR])
    said = _RATE.search(near) if figure.kind == "money" else None
    span = said and (said[1] or said[2]).replace("dai", "day")
    return bool(span) and not re.search(rf"\b(?:{span}|{_SPANS.get(span or '', span)})", source)
