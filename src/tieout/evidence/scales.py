"""What the words around a cell make of its bare number: a measure, a sum or a count, and at what scale."""

import re
from functools import lru_cache
from math import inf
from typing import NamedTuple

from tieout.evidence import units
from tieout.evidence.periods import period_in

_UNSCALED = re.compile(
    r"\bper\b|/\s?(?:k?W|h|GPU|share|mo)|\bnumber of|\bcount\b|headcount|employees|\bEPS\b"
    r"|^(?:total )?(?:GPUs|servers|racks)$|utili[sz]ation|\bratio\b|\bDSCR"
    r"|\bPUE|\bcover(?:age)?$|\bqty|quantity|每|数量",
    re.I,
)
_PER_SHARE = re.compile(r"\bper[- ](?:[\w-]+ ){0,3}(?:share|unit|ADS)\b|\bEPS\b", re.I)
_SHARES = re.compile(
    r"^(?:(?:total|basic|diluted|common|ordinary|weighted|average|number of)[\s,-]+)*shares\b"
    r"(?! (?:re|with|issued (?:for|under|in)))|weighted[- ]average (?:[\w-]+ ){0,5}shares|shares (?:outstanding|used)"
    r"|number of (?:\w+ )?(?:shares|units|options)|share count|denominator",
    re.I,
)
_PRICE = re.compile(r"(?:exercise|share|stock|average|purchase) price$|price paid|average.*(?:fair value|price)", re.I)
_COUNTS = re.compile(
    r"^(?:total )?(?:stores|warehouses|restaurants|locations|branches)(?: (?:open|clos|at)\w*.*)?$"
    r"|\b(?:stores|warehouses|restaurants) (?:open|clos|at\b|in operation)",
    re.I,
)
_EXCEPTS = re.compile(r"\bexcept\b|\bexcluding\b", re.I)
_EXCEPTS_SHARES = re.compile(r"except\b.*?(?<!per[ -])(?<!per common )\bshares?\b(?! price)", re.I)
_SHARE_SCALE = re.compile(r"(?<!per )\bshares?\b(?:(?!dollars|\$)[^;()])*? in (thousand|million)s", re.I)
_PERCENT_COLUMN = re.compile(r"%|\bpercent(?:age)?\b(?! points?)", re.I)
_MOST_SHARES = 1e11  # A count that its note would raise beyond this is written in full.


class Setting(NamedTuple):
    label: str
    column: str
    section: str
    note: str


class Meaning(NamedTuple):
    measure: tuple[units.Kind, str] | None = None
    currencies: tuple[str, ...] = ()
    scale: float | None = None
    ceiling: float = inf  # The scale is not applied if it would take the value past this.


@lru_cache(maxsize=4096)
def is_per_share(text: str) -> bool:
    """Whether a label or sub-heading is of amounts per share, and not of the shares that they are divided by."""
    return bool(_PER_SHARE.search(text)) and not _EXCEPTS.search(text) and not _SHARES.search(text)


def meaning_of(setting: Setting, cell_unit: str, sign: str | None) -> Meaning:
    """`cell_unit` is what a number format or a column's first row adds, and `sign` the cell's own currency."""
    label, column, section, note = setting
    if not sign and (measure := _measure(cell_unit, label, column)):
        return Meaning(measure)
    own = [_said(cell_unit), _said(label), _said(column)]
    currencies = tuple(filter(None, [sign, *(currency for currency, _ in own)]))
    scale = units.MONEY_SCALES.get(cell_unit.lower()) or own[0][1] or own[1][1]
    if scale:
        return Meaning(None, currencies, scale)
    note = column if own[2][1] else note
    if not sign and _counts_shares(label, column, section):
        return Meaning(None, (), _share_scale(note), _MOST_SHARES)
    if _is_unscaled(label) or (is_per_share(column) if own[2][1] else _is_unscaled(column)) or is_per_share(section):
        return Meaning(None, currencies)
    currency, scale = _said(note)
    return Meaning(None, (*currencies, currency) if currency else currencies, scale)


@lru_cache(maxsize=4096)
def _said(text: str) -> tuple[str | None, float | None]:
    return units.currency_in(text), units.scale_in(text)


@lru_cache(maxsize=4096)
def _measure(cell_unit: str, label: str, column: str) -> tuple[units.Kind, str] | None:
    if _said(cell_unit)[0]:
        return None
    by_column = _column_measure(column)
    if _said(label)[0] or _said(column)[0]:
        return by_column if by_column == ("percent", "%") and not _said(column)[0] else None
    return units.measure_in(label) or units.measure_in(cell_unit) or by_column


@lru_cache(maxsize=4096)
def _column_measure(column: str) -> tuple[units.Kind, str] | None:
    if _PERCENT_COLUMN.search(_EXCEPTS.split(column)[0]) and not re.search(r"\d ?%", re.sub(r"\d{4}", "", column)):
        return "percent", "%"
    measure = units.measure_in(column)
    return None if measure and measure[0] == "duration" and "(" not in column and period_in(column) else measure


@lru_cache(maxsize=4096)
def _is_unscaled(text: str) -> bool:
    text = _EXCEPTS.split(text)[0] if units.scale_in(text) else text
    return bool(_UNSCALED.search(text) or _PRICE.search(text) or _COUNTS.search(text))


@lru_cache(maxsize=4096)
def _counts_shares(label: str, column: str, section: str) -> bool:
    if is_per_share(label) or is_per_share(column) or _PRICE.search(column) or column.lower().endswith("amount"):
        return False
    return bool(
        _SHARES.search(label)
        or _SHARES.search(section)
        or re.search(r"\bshares$", column, re.I)
        or _SHARES.search(column)
    )


@lru_cache(maxsize=1024)
def _share_scale(note: str) -> float | None:
    if named := _SHARE_SCALE.search(note):
        return units.SCALES[named[1].lower()]
    return None if _EXCEPTS_SHARES.search(note) else units.scale_in(note)
