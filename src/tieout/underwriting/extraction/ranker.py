"""The one ranker: how well a figure's words say that it is a value of a field."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from tieout.checking.language.cues import FIGURE, ChineseCue, folded
from tieout.checking.mentions import Mention, plain_label
from tieout.evidence import units
from tieout.evidence.chinese import has_chinese, is_chinese
from tieout.evidence.numbers import tidy
from tieout.underwriting.cues import Cues, group
from tieout.underwriting.extraction.asides import own_words
from tieout.underwriting.extraction.capitals import LEAD_OF_CAPITALS, disagreeing_pairs
from tieout.underwriting.extraction.fields import FieldSpec
from tieout.underwriting.extraction.labels import with_rewordings
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.timing import YEAR_EARLIER, in_own_period

# Each kind of cue has a band of one point, within which the nearer cue scores higher.
LABELLED, NAMED, HINTED, NEARBY = 4.0, 3.0, 2.0, 1.0
_REACH = 200  # Characters over which a cue loses its point.
_CLOSE = 60  # Characters within which a rival word rules out a figure that has no cue.
_EXAMPLE = group("example")
_REPLACED = group("replaced")
_OLD_VALUES = Cues("was|before|old|original(ly)?|previous(ly)?|from", ChineseCue("(变更|调整|修改)前|原(约定|合同)"))
_OF_OTHERS = Cues("{of_others}")
_WITH_TAX, _MOST_WITH_TAX = Cues("{with_tax}"), 1.28
_NEXT_CLAUSE = re.compile(f"{FIGURE}(?:,| and | but | with ).*")
_IN_CENTS = Cues("# (cents?|pence|c|p) ?(per|/) ?kwh")
_LOSS = re.compile(r"(?<!/)(?<!\()\b(?:loss|negative|deficit)\b(?!\s?[/)])|亏损(?![以总]?[“\"])")
_GAIN = re.compile(r"\b(?:income|profit|earnings)\b|利润(?![为：:]?亏损)")
_rank = lru_cache(maxsize=32_768)(Cues.rank)  # A row's label is that of each of its figures.
_FORECAST = Cues(
    "expect*|forecast*|project(ed|ion)|guid(e|ed|ance)|outlook|will|target*|plan(ned)?|anticipat*|budget*",
    ChineseCue("{zh_forecast}"),
)
_A_TARIFF = re.compile(r" per kWh$")
_UNNAMED_SCALE = re.compile("[万亿](?![卡张块台度股次人个条A-Za-z]|小时|平方)")


@dataclass(frozen=True, slots=True)
class Candidate:
    mention: Mention
    value: float
    precision: float
    score: float
    plausible: bool


def may_state(spec: FieldSpec, profile: Profile, *, wide: bool) -> bool:
    """A wide reading also tries the documents whose subject was not recognised."""
    is_summary = profile.is_sales_paper or (profile.subject == "financing" and not spec.periodic and spec.weight > 0)
    return is_summary or profile.subject in (*spec.home, *spec.also) or (wide and profile.subject == "other")


def candidates(spec: FieldSpec, profile: Profile, mentions: Sequence[Mention], *, wide: bool) -> list[Candidate]:
    """`wide` also takes a cue that stands elsewhere in the sentence or heading, and hints outside a home document."""
    found = _candidates(spec, profile, mentions, wide=wide)
    if start := profile.amended_from:
        found = [c for c in found if c.mention.block > start and c.score >= HINTED] or found
    for words, digits in disagreeing_pairs(mentions) if profile.in_chinese and spec.kind == "money" else ():
        if pair := [c for c in found if c.mention is words or c.mention is digits]:
            best = max(pair, key=lambda candidate: candidate.score)
            found = [candidate for candidate in found if candidate not in pair] + [
                replace(best, mention=m, value=m.figure.value, precision=m.figure.precision, score=best.score + lead)
                for m, lead in ((words, LEAD_OF_CAPITALS), (digits, 0))
            ]
    return found


def _candidates(spec: FieldSpec, profile: Profile, mentions: Sequence[Mention], *, wide: bool) -> list[Candidate]:
    at_home = profile.subject in spec.home
    may_hint = profile.form not in ("mail", "filing", "call") and profile.subject != "other"
    found: list[Candidate] = []
    uncued: list[Candidate] = []
    for mention in (in_own_period(m, profile) for m in mentions) if spec.periodic else mentions:
        if spec.periodic and mention.figure.alone and not spec.otherwise and not _labelled(spec, mention, at_home):
            continue  # Most of a filing's figures, and nothing below would take them.
        factor = factor_for(spec, mention)
        if factor is None or not fits_period(spec, profile, mention):
            continue
        figure = mention.figure
        value = tidy(figure.value * factor)
        currency = figure.unit if figure.kind == "money" else profile.currency
        plausible = spec.is_plausible(value, currency) or (spec.periodic and figure.alone and not value)
        if not plausible and not (figure.alone and figure.kind == spec.kind and value):
            continue
        score, distance = _score(spec, mention, at_home=at_home, may_hint=may_hint)
        if profile.is_sales_paper and not profile.in_chinese:
            score, distance = _as_claimed(spec, mention, score, distance)
        is_cued = score >= (LABELLED if not plausible else NEARBY if wide else HINTED)
        may_stand_in = plausible and at_home and spec.otherwise is not None
        if not is_cued and not may_stand_in:
            continue
        trims = not (spec.periodic or profile.in_chinese)
        judged = (
            replace(mention, phrase=own_words(mention, is_labelled=at_home and score >= LABELLED)) if trims else mention
        )
        if not _is_ruled_out(spec, judged, distance if is_cued else _CLOSE * (not figure.alone)):
            candidate = Candidate(mention, signed(spec, mention, value), figure.precision * factor, score, plausible)
            (found if is_cued else uncued).append(candidate)
    if spec.kind == "money" and not spec.periodic:
        found = _without_bare_numbers(found)
    is_whole_paper = profile.form in ("agreement", "terms") or profile.subject in ("hardware", "equity")
    if not is_whole_paper or any(candidate.score >= NAMED for candidate in found):
        return found
    if not any(candidate.score >= HINTED for candidate in found):
        return found + _by_shape(spec, [*found, *uncued])
    # A hint can point at one line of a table whose total stands below it.
    above_all = [c for c in uncued if c.mention.figure.alone and c.value > max(other.value for other in found)]
    return (_by_shape(spec, above_all) if spec.otherwise == "largest" else []) or found


def _without_bare_numbers(found: list[Candidate]) -> list[Candidate]:
    """Beside a sum that is written with its currency, a bare number in the same row is a count."""
    priced = {c.mention.block for c in found if c.mention.figure.kind == "money" and not c.mention.figure.alone}
    return [c for c in found if c.mention.block not in priced or not c.mention.figure.alone or c.score >= LABELLED]


def _by_shape(spec: FieldSpec, options: list[Candidate]) -> list[Candidate]:
    """A quote's largest sum is its total, whatever it is called."""
    if not spec.otherwise or not options or (spec.otherwise == "only" and len({c.value for c in options}) > 1):
        return []
    largest, *others = sorted(options, key=lambda candidate: -candidate.value)
    if others and _WITH_TAX.search(largest.mention.phrase) and others[0].value * _MOST_WITH_TAX > largest.value:
        largest = others[0]
    return [replace(largest, score=HINTED)]


def factor_for(spec: FieldSpec, mention: Mention) -> float | None:
    """What turns the figure into the field's unit, or None if it is the wrong kind of figure."""
    figure = mention.figure
    if spec.kind == "count":
        return 1 if figure.kind in ("number", "multiple") and figure.value.is_integer() else None
    if figure.kind == spec.kind == "money" or (spec.kind == "money" and _is_bare_sum(mention)):
        if figure.kind == "number" and "kwh" in mention.phrase and _IN_CENTS.search(mention.phrase):
            return 0.01
        return 0.001 if spec.thousandths.cues and spec.thousandths.search(mention.phrase) else 1
    if figure.kind == spec.kind:
        if figure.unit == spec.unit:
            return 1
        if {figure.unit, spec.unit} & {"days", "weeks", "hours", "kVA"}:
            return None
        return units.conversion(figure.unit or "", spec.unit or "%") or 1
    if spec.kind == "number":
        return 1 if figure.kind == "multiple" else None
    if figure.kind != "number" or spec.kind == "date":
        return None
    if spec.kind == "percent" and figure.alone and figure.value < 1:
        return 1e4 if spec.unit == "bps" else 100  # A workbook's fraction, left unformatted.
    return 1 if spec.counts.cues and spec.counts.search(mention.phrase) else None


def _is_bare_sum(mention: Mention) -> bool:
    """A number in a cell may be money, and so may a tariff, or 万 or 亿 of nothing that is named."""
    figure, text = mention.figure, mention.document.blocks[mention.block].text
    return figure.kind == "number" and (
        figure.alone or bool(_UNNAMED_SCALE.match(text, figure.end - 1) or _A_TARIFF.match(text, figure.end))
    )


def fits_period(spec: FieldSpec, profile: Profile, mention: Mention) -> bool:
    """A result is of a period that has ended, and management's forecast is not."""
    period = mention.figure.period
    if spec.first_full_year:
        ended = period and not period.forecast and profile.dated and period.year < profile.dated.year
        return not ended and (profile.form == "model" or not mention.figure.alone or not period or period.forecast)
    if not spec.periodic:
        return spec.series or not mention.in_series
    if period is None:
        return (
            (spec.undated_claims or not profile.is_sales_paper)
            and (not mention.figure.column or bool(units.scale_in(mention.figure.column)))
            and not _looks_ahead(mention.phrase)
            and not YEAR_EARLIER.search(mention.phrase)
        )
    is_ahead = (
        profile.is_sales_paper
        and profile.dated
        and (
            period.end > profile.dated if period.end else period.year >= profile.dated.year + (profile.dated.month > 6)
        )
    )
    return not period.forecast and not is_ahead and profile.form != "model" and not _looks_ahead(mention.phrase)


@lru_cache(maxsize=32_768)  # Each field asks it of each figure.
def _looks_ahead(phrase: str) -> bool:
    return _FORECAST.search(phrase) is not None


def _score(spec: FieldSpec, mention: Mention, *, at_home: bool, may_hint: bool) -> tuple[float, int]:
    """The score of the best cue, and how far it stands from the figure."""
    if score := _labelled(spec, mention, at_home):
        return score, 0 if mention.figure.alone else mention.phrase.find(FIGURE) - mention.phrase.find(":")
    return _cued(spec, mention, at_home=at_home, may_hint=may_hint)


def _as_claimed(spec: FieldSpec, mention: Mention, score: float, distance: int) -> tuple[float, int]:
    """A deck or a mail words its own terms loosely, and speaks of other people's too."""
    if _OF_OTHERS.search(mention.phrase):
        return 0, 0
    is_statement_line = (spec.periodic or spec.first_full_year) and mention.figure.alone
    if score < NAMED and not is_statement_line and (near := _distance(spec.claims, mention.phrase)) is not None:
        return NAMED, near
    return score, distance


def _is_ruled_out(spec: FieldSpec, mention: Mention, cue_distance: int) -> bool:
    phrase, alone = mention.phrase, mention.figure.alone
    rival = _distance(spec.rivals, phrase if alone else _NEXT_CLAUSE.sub(FIGURE, phrase))
    return bool(
        (rival is not None and rival < cue_distance)
        or _lacks_needed_words(spec, mention.around)
        or is_no_term(spec, mention)
    )


def _lacks_needed_words(spec: FieldSpec, sentence: str) -> bool:
    """Words that are needed only in Chinese are not asked of other text."""
    applies = len(spec.needs.cues) > len(spec.needs.chinese.cues) or (bool(spec.needs.cues) and is_chinese(sentence))
    return applies and not spec.needs.search(sentence)


def is_no_term(spec: FieldSpec, mention: Mention) -> bool:
    """Whether the figure's own words make it something else, a replaced term or an example."""
    phrase = mention.phrase
    return bool(
        spec.unless.search(f"{mention.section} ; {phrase}" if mention.figure.alone else phrase)
        or (not spec.periodic and _REPLACED.search(phrase))
        or (not spec.periodic and _OLD_VALUES.rank(folded(mention.figure.column)) is not None)
        or _EXAMPLE.search(mention.around)
    )


def _labelled(spec: FieldSpec, mention: Mention, at_home: bool) -> float:
    labels, figure = mention.labels, mention.figure
    # In a table with a line for each customer, the column names the field; its total is the fleet's.
    is_total = figure.label.lower().startswith(("total", "合计", "总计"))
    if figure.column and (figure.alone or (labels and has_chinese(figure.column))) and spec.per_contract != is_total:
        labels = (*labels, plain_label(figure.column))
    cells = mention.document.blocks[mention.block].cells
    aside = 0.02 * (len(cells) > 2 and not figure.alone and figure.end < cells[-1].start)  # A remark before the value.
    for place, label in enumerate(labels if spec.periodic and at_home else with_rewordings(labels)):
        rank = _rank(spec.rows, label)
        if rank is None and at_home and (rank := _rank(spec.home_rows, label)) is not None:
            chinese = len(spec.rows.chinese.cues)
            rank += chinese if has_chinese(label) else len(spec.rows.cues) - chinese
        if rank is not None:
            is_reworded = place >= len(labels)
            return LABELLED + 0.1 - 0.01 * rank if is_reworded else LABELLED + 0.9 - 0.05 * rank - 0.01 * place - aside
    return 0


def _cued(spec: FieldSpec, mention: Mention, *, at_home: bool, may_hint: bool) -> tuple[float, int]:
    if spec.periodic and mention.figure.alone:  # In a statement, only the whole label tells one line from the next.
        return 0, 0
    hinted = HINTED if at_home and (may_hint or spec.periodic) else NEARBY if may_hint and mention.figure.alone else 0
    for cues, band in ((spec.names, NAMED), (spec.hints, hinted), (spec.counts, hinted)):
        if band and cues.cues and (distance := _distance(cues, mention.phrase)) is not None:
            return band + 0.9 * (1 - min(1, distance / _REACH)), distance
    if (
        at_home
        and may_hint
        and not spec.periodic
        and (spec.names.search(mention.around) or spec.hints.search(mention.around))
    ):
        return NEARBY, _REACH
    return 0, 0


def _distance(cues: Cues, phrase: str) -> int | None:
    """From the figure to the nearest cue. Words after a figure describe it less often than words before."""
    at = phrase.find(FIGURE)
    gaps = (
        [max(0, at - found.end(), 2 * (found.start() - at - 2)) for found in cues.finditer(phrase)] if cues.cues else []
    )
    return min(gaps, default=None)


def signed(spec: FieldSpec, mention: Mention, value: float) -> float:
    if not spec.signed:
        return abs(value)
    before = mention.phrase.partition(FIGURE)[0][-80:] + mention.phrase.partition(FIGURE)[2][:12]
    return -abs(value) if _LOSS.search(before) and not _GAIN.search(before) else value
