"""The largest customer's share of revenue, in each period for which a filing gives it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tieout.checking.language.cues import FIGURE, folded
from tieout.evidence.numbers import Figure
from tieout.evidence.periods import Period, period_in
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.filings.vocabulary import cues
from tieout.underwriting.extraction.ranker import LABELLED
from tieout.underwriting.extraction.statements import Statement

_FIELD = "top_customer_revenue_pct"
_CAPTION_BLOCKS = 14
_LISTED = re.compile(r",? ?(?:and )?(?:approximately )?")
_NAMED = re.compile(r"\b[A-Z]\w+\.? (?:accounted for|represented) ")
_YEAR = re.compile(r"\b20\d\d\b")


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


def _is_of_revenue(filing: Filing, number: int, figure: Figure) -> bool:
    """The same table is given for receivables. The nearest words above that name either one decide."""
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
        years = len(set(_YEAR.findall(sentence.text)))
        is_several = cues("concentration.several").search(subject) and not cues("concentration.one").search(subject)
        # "Three customers gave 90% and 80% in 2025 and 2024" are totals; with more shares than years, each has its own.
        is_total = cues("concentration.several_together").search(subject) or (
            is_several and len(shares) <= max(1, years)
        )
        if is_of_revenue and not is_total:
            share = max(shares, key=lambda figure: figure.value) if years < 2 else shares[0]
            yield filing.figure_statement(_FIELD, share, sentence.quote(share.start), period=period_in(sentence.text))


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
    apart = (
        n for n, (a, b) in enumerate(pairwise(shares), 1) if not _LISTED.fullmatch(sentence.between(a.end, b.start))
    )
    return shares[: next(apart, len(shares))]
