"""The largest customer's share of revenue, in each period for which a filing gives it."""

import re
from collections.abc import Iterator
from itertools import takewhile

from tieout.checking.language.cues import FIGURE, folded
from tieout.evidence.numbers import Figure
from tieout.evidence.periods import Period
from tieout.underwriting.extraction.filings.dating import latest_of, listed_from, periods_named
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.filings.vocabulary import cues
from tieout.underwriting.extraction.ranker import LABELLED
from tieout.underwriting.extraction.statements import Statement

_FIELD = "top_customer_revenue_pct"
_CAPTION_BLOCKS = 14
_NAMED = re.compile(r"\b[A-Z]\w+\.? (?:accounted for|represented) ")


def top_customer_shares(filing: Filing) -> Iterator[Statement]:
    largest: dict[tuple[float, Period | None, bool], Statement] = {}
    for statement in filter(None, (*_tabled(filing), *_told(filing))):
        key = (statement.score, statement.period, statement.approximate)
        if key not in largest or float(statement.fact.value) > float(largest[key].fact.value):
            largest[key] = statement
    return iter(largest.values())


def _tabled(filing: Filing) -> Iterator[Statement | None]:
    for number in filing.blocks_with("concentration.anchors"):
        for mention in filing.by_block.get(number, ()):
            figure = mention.figure
            is_share = figure.alone and figure.kind == "percent" and figure.period
            is_customer = any(cues("concentration.row").rank(label) is not None for label in mention.labels)
            if is_share and is_customer and _is_of_revenue(filing, number, figure):
                yield filing.figure_statement(_FIELD, figure, mention.evidence(), period=figure.period, score=LABELLED)
        if cues("concentration.caption").search(filing.texts[number]):
            yield from _named_in_a_table(filing, number)


def _named_in_a_table(filing: Filing, caption: int) -> Iterator[Statement | None]:
    """Under a caption that says what its rows are, customers may go by their own names."""
    if cues("concentration.not_a_caption").search(filing.texts[caption]):
        return
    rows = takewhile(lambda block: block.cells, filing.document.blocks[caption + 1 : caption + _CAPTION_BLOCKS])
    for number, _ in enumerate(rows, caption + 1):
        for mention in filing.by_block.get(number, ()):
            figure = mention.figure
            is_share = figure.alone and figure.kind == "percent" and figure.period and figure.label
            is_one = is_share and not cues("concentration.not_one_customer").search(folded(figure.label))
            if is_one and _is_of_revenue(filing, number, figure):
                yield filing.figure_statement(_FIELD, figure, mention.evidence(), period=figure.period)


def _is_of_revenue(filing: Filing, number: int, figure: Figure) -> bool:
    """The same table is given for receivables. The nearest words above that name either one decide."""
    if cues("concentration.part").search(folded(figure.column)):
        return False
    above = reversed(filing.texts[max(0, number - _CAPTION_BLOCKS) : number])
    for text in (folded(figure.column), *above):
        of_revenue, of_other = (cues(f"concentration.{base}").search(text) for base in ("revenue", "other_base"))
        if of_revenue or of_other:
            return bool(of_revenue) and (not of_other or bool(figure.period and figure.period.months))
    return False


def _told(filing: Filing) -> Iterator[Statement | None]:
    for sentence in filing.sentences("concentration.anchors"):
        shares = _first_list(sentence) if _is_of_a_customer(filing, sentence) else []
        if not shares or sentence.has("concentration.unless"):
            continue
        is_of_revenue = cues("concentration.share").search(sentence.between(shares[-1].end, shares[-1].end + 70))
        subject = sentence.between(sentence.start, shares[0].start)
        periods = _periods_of(sentence, shares)
        is_several = cues("concentration.several").search(subject) and not cues("concentration.one").search(subject)
        # "Three customers gave 90% and 80% in 2025 and 2024" are totals. With more shares, each has its own.
        is_total = cues("concentration.several_together").search(subject) or (
            is_several and len(shares) <= max(1, len(periods))
        )
        if is_of_revenue and not is_total:
            largest = max(shares, key=lambda figure: figure.value) if len(periods) < 2 else shares[0]
            share, period = latest_of(shares, periods) or (largest, next(iter(periods), None))
            yield filing.figure_statement(_FIELD, share, sentence.quote(share.start), period=period)


def _periods_of(sentence: Sentence, shares: list[Figure]) -> list[Period]:
    """Those named before the next share, which begins a comparison or another customer."""
    later = (figure.start for figure in sentence.of_kind("percent") if figure.start > shares[-1].start)
    return periods_named(sentence.text[: next(later, sentence.end) - sentence.start]) or periods_named(sentence.text)


def _is_of_a_customer(filing: Filing, sentence: Sentence) -> bool:
    """A customer that is called by its name is known for one by its paragraph."""
    setting = f"{folded(sentence.heading)} ; {filing.texts[sentence.block]}"
    return sentence.has("concentration.party") or bool(
        _NAMED.search(sentence.text) and cues("concentration.topic").search(setting)
    )


def _first_list(sentence: Sentence) -> list[Figure]:
    """The first percentage that is not a threshold for disclosure, and those listed with it."""
    shares = [
        figure
        for figure in sentence.of_kind("percent")
        if not cues("concentration.threshold").search(
            sentence.between(figure.start - 20, figure.start) + FIGURE + sentence.between(figure.end, figure.end + 12)
        )
    ]
    return listed_from(sentence, shares)
