"""What the words around a cell make of its bare number: a measure, a sum or a count, and at what scale."""

import re
from functools import lru_cache
from typing import NamedTuple

from tieout.evidence import units
from tieout.evidence.numbers import Figure
from tieout.evidence.numerals import plain_letters
from tieout.evidence.periods import period_in

Measure = tuple[units.Kind, str]

_RATES = re.compile(
    r"\bper\b(?! (?:the|consolidated|balance|statement|books))|/\s?(?:k?W|h(?:r|our)?\b|GPU|share|mo)"
    r"|\bEPS\b|每|(?<![万亿千])元[/／]|[（(\s]元(?:[)），]|$)|电价",
    re.I,
)
_NOT_SUMS = re.compile(
    r"\bnumber of|\bcount\b|headcount|(?<!to )(?<!for )(?<!from )(?<!by )employees(?!['’])"
    r"|^(?:total )?(?:GPUs|servers|racks)$|^(?:\w+ ){0,2}utili[sz]ation(?! (?:and|of))|\bratio\b|\bDSCR"
    r"|\bPUE|\bcover(?:age)?$|\bqty|quantity|数量|[台卡柜期人户月天张时]数|年限|[（(\s][台张卡个人家期倍块](?:[)）]|$)"
    r"|(?<=[一-鿿])(?:PUE|DSCR)|[倍系因]数|功率|率$|比例",
    re.I,
)
_PER_SHARE = re.compile(r"\bper[- ](?:[\w-]+ ){0,3}(?:share|unit|ADS)\b|\bEPS\b", re.I)
_SHARES = re.compile(
    r"^(?:(?:total|basic|diluted|common|ordinary|weighted|average|number of)[\s,-]+)*shares\b"
    r"(?! (?:re|with|issued (?:for|under|in)))|weighted[- ]average (?:[\w-]+ ){0,5}shares|shares (?:outstanding|used)"
    r"|number of (?:\w+ )?(?:shares|units|options)|share count|denominator",
    re.I,
)
_PRICE = re.compile(r"(?:exercise|share|stock|average|option) price\b|price paid|average.*(?:fair value|price)", re.I)
_COUNTS = re.compile(
    r"^(?:total )?(?:stores|warehouses|restaurants|locations|branches)(?: (?:open|clos|at)\w*.*)?$"
    r"|\b(?:stores|warehouses|restaurants) (?:open|clos|at\b|in operation)",
    re.I,
)
_EXCEPTS = re.compile(r"\bexcept\b|\bexcluding\b", re.I)
_ASIDE = re.compile(r"\([^()]*\d[^()]*\)")
_DETAILS = re.compile(r"[$€£]\s?[\d,]*\.\d|\b(?:par|stated) value\b|\b\d[\d,.]* (?:million |billion )?shares", re.I)
_SUMS_COLUMN = re.compile(r"amount$|\bvalue\b|\bcost\b", re.I)
_CAPITAL = re.compile(r"par value|at cost|^(?:common|ordinary) shares$", re.I)
_GRADES = re.compile(r"\b(?:level|rate|age)$", re.I)
_IN_TIME = re.compile(
    r"(?:\(|\bin |, |^)(?:years|yrs|months|mths|days)\b|\b(?:life|term|tenor)\b"
    r"|[（(](?:年|个?月)[)）]|\s(?:年|个?月)$",
    re.I,
)
_SPAN = re.compile(r"[(（](?:years|months|年|个?月)[)）]$", re.I)
_RATE = re.compile(r"(?<!\d{3})\d ?%")
_EXCEPTS_SHARES = re.compile(r"except\b.*?(?<!per[ -])(?<!per common )\bshares?\b(?! price)", re.I)
_SHARE_SCALE = re.compile(r"(?<!per )\bshares?\b(?:(?!dollars|\$)[^;()])*? in (thousand|million)s", re.I)
_PERCENT_COLUMN = re.compile(r"%|\bpercent(?:age)?\b(?! points?)", re.I)
_PERCENT: Measure = ("percent", "%")
_HIGHEST_PERCENT = 1000
_HIGHEST_PER_SHARE = 100  # Where it has no decimals.
# A number that its note would raise beyond these is written in full.
_MOST_SHARES = 1e11
_LARGEST_SUM = 1e14


class Setting(NamedTuple):
    label: str
    column: str
    section: str
    note: str


class Meaning(NamedTuple):
    measure: Measure | None = None
    currencies: tuple[str, ...] = ()
    scale: float | None = None


class _Said(NamedTuple):
    currency: str | None
    scale: float | None


@lru_cache(maxsize=4096)
def is_per_share(text: str) -> bool:
    """Whether a label or sub-heading is of amounts per share, and not of the shares that they are divided by."""
    text = _subject(text)
    return bool(_PER_SHARE.search(text)) and not _SHARES.search(text) and not text.lower().startswith("numerator")


def meaning_of(written: Figure, cell_unit: str, setting: Setting) -> Meaning:
    """`written` is what a cell says by itself, and `cell_unit` what its format or its column's first row adds."""
    label, column, section, note = setting
    sign = written.unit
    measure = None if sign else _measure(cell_unit, label, column, bool(note)) or _section_measure(section)
    if measure and (measure != _PERCENT or abs(written.value) < _HIGHEST_PERCENT):
        return Meaning(measure)
    own = [_said(cell_unit), _said(label), _said(column)]
    currencies = tuple(filter(None, [sign, *(said.currency for said in own)]))
    if scale := units.MONEY_SCALES.get(cell_unit.lower()) or own[0].scale or own[1].scale:
        return Meaning(None, currencies, scale)
    note = column if own[2].scale else note
    if not sign and _counts_shares(label, column, section):
        scale = _share_scale(note)
        return Meaning(scale=scale if scale and abs(written.value) * scale < _MOST_SHARES else None)
    # The earnings that are divided among the shares stand under the same words, but have no cents.
    if is_per_share(label):
        unscaled = written.precision < 1 or abs(written.value) < _HIGHEST_PER_SHARE
    else:
        unscaled = (_is_unscaled(label, sign) and not _PER_SHARE.search(label)) or (
            is_per_share(section) and written.precision < 0.1
        )
    if (
        unscaled
        or (not sign and _GRADES.search(column))
        or (is_per_share(column) or _PRICE.search(column) if own[2].scale else _is_unscaled(column, sign))
    ):
        return Meaning(None, currencies)
    currency, scale = _said(note)
    scale = scale if scale and abs(written.value) * scale < _LARGEST_SUM else None
    return Meaning(None, (*currencies, currency) if currency else currencies, scale)


@lru_cache(maxsize=4096)
def _said(text: str) -> _Said:
    return _Said(units.currency_in(text), units.scale_in(text))


@lru_cache(maxsize=4096)
def _subject(text: str) -> str:
    """A label without its asides. "Common stock, $1 par value per share" is a sum, and not one per share."""
    text = _EXCEPTS.split(text)[0] if units.scale_in(text) else text
    return _DETAILS.split(_ASIDE.sub("", text))[0].strip() or text


@lru_cache(maxsize=4096)
def _measure(cell_unit: str, label: str, column: str, has_note: bool) -> Measure | None:
    if _said(cell_unit).currency:
        return None
    if _said(column).currency:  # A note over a column of inputs does not make money of a span of years.
        named = _named_measure(label, strictly=True)
        return named if named and named[0] == "duration" and _said(column).scale and _SPAN.search(label) else None
    by_column = units.measure_in(cell_unit) or _column_measure(column, has_note)
    if _said(label).currency:
        return by_column if by_column == _PERCENT else None
    return _named_measure(label, strictly=has_note) or by_column


@lru_cache(maxsize=4096)
def _column_measure(column: str, has_note: bool) -> Measure | None:
    if _PERCENT_COLUMN.search(_EXCEPTS.split(column)[0]) and not _RATE.search(column):
        return _PERCENT
    return _named_measure(column, strictly=has_note or bool(period_in(column)))


def _named_measure(text: str, *, strictly: bool) -> Measure | None:
    """Among sums, "prior years" is no unit. It takes "(years)" or "in years" to make one."""
    measure = units.measure_in(text)
    return None if measure and measure[0] == "duration" and strictly and not _IN_TIME.search(text) else measure


@lru_cache(maxsize=1024)
def _section_measure(section: str) -> Measure | None:
    named = re.search(r"\((?:in )?(years|months|days)\):?$", section)
    return units.measure_named(named[1]) if named else None


@lru_cache(maxsize=4096)
def _is_unscaled(text: str, sign: str | None) -> bool:
    """Whether it names a rate or a price; or, of a cell with no currency sign, a count or a ratio."""
    patterns = (_RATES, _PRICE) if sign else (_RATES, _PRICE, _NOT_SUMS, _COUNTS)
    return any(pattern.search(_subject(text)) for pattern in patterns)


@lru_cache(maxsize=4096)
def _counts_shares(label: str, column: str, section: str) -> bool:
    if (
        is_per_share(label)
        or is_per_share(column)
        or _PRICE.search(column)
        or _SUMS_COLUMN.search(column)
        or _CAPITAL.search(label)
    ):
        return False
    return column.lower().endswith("shares") or any(_SHARES.search(_subject(t)) for t in (label, column, section))


@lru_cache(maxsize=1024)
def _share_scale(note: str) -> float | None:
    if named := _SHARE_SCALE.search(plain_letters(note)):
        return units.SCALES[named[1].lower()]
    return None if _EXCEPTS_SHARES.search(note) else units.scale_in(note)
