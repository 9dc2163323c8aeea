"""Currencies, scale words and units of measure, as documents spell them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from tieout.evidence.numerals import ENGLISH, plain_letters

Kind = Literal["money", "percent", "duration", "power", "multiple", "date", "number"]

# Roughly how many of each buy a dollar. It says what size of figure to expect, and never converts one.
CURRENCY_SIZES = {
    "USD": 1, "EUR": 1, "GBP": 1, "CNY": 7, "CAD": 1, "AUD": 1, "SGD": 1, "HKD": 8, "NZD": 1, "CHF": 1, "SEK": 10,
    "NOK": 10, "DKK": 7, "ISK": 130, "JPY": 150, "INR": 85, "AED": 4, "SAR": 4, "KRW": 1400, "PLN": 4, "BRL": 5,
    "MYR": 4, "ZAR": 18, "QAR": 4, "THB": 33, "IDR": 16000, "TWD": 31, "CZK": 22, "MXN": 19, "ILS": 4, "VND": 25000,
}  # fmt: skip
ISO_CODES = tuple(CURRENCY_SIZES)
DOLLARS = ("USD", "CAD", "AUD", "SGD", "HKD", "NZD")
DOLLAR = "$"  # A dollar whose country the figure does not name.

CURRENCY_SIGNS = {code: code for code in ISO_CODES} | {
    "US$": "USD", "U.S.$": "USD", "C$": "CAD", "CA$": "CAD", "Cdn$": "CAD", "Cdn.$": "CAD",
    "A$": "AUD", "AU$": "AUD", "S$": "SGD", "SG$": "SGD",
    "HK$": "HKD", "NZ$": "NZD", "R$": "BRL", "$": DOLLAR, "€": "EUR", "£": "GBP", "¥": "CNY", "₹": "INR",
    "Rs": "INR", "Rs.": "INR", "₩": "KRW", "JP¥": "JPY", "NT$": "TWD", "RM": "MYR", "Dhs": "AED", "₪": "ILS",
    "RMB": "CNY", "人民币": "CNY",
}  # fmt: skip
CURRENCY_NAMES = {
    "united states dollar": "USD", "us dollar": "USD", "u.s. dollar": "USD", "canadian dollar": "CAD",
    "australian dollar": "AUD", "singapore dollar": "SGD", "hong kong dollar": "HKD", "new zealand dollar": "NZD",
    "dollar": DOLLAR, "euro": "EUR", "pounds sterling": "GBP", "sterling": "GBP", "yuan": "CNY", "renminbi": "CNY",
    "swedish kronor": "SEK", "norwegian kroner": "NOK", "danish kroner": "DKK", "swiss franc": "CHF",
    "rupee": "INR", "indian rupee": "INR", "yen": "JPY", "japanese yen": "JPY", "korean won": "KRW", "dirham": "AED",
    "uae dirham": "AED", "saudi riyal": "SAR", "qatari riyal": "QAR", "ringgit": "MYR", "baht": "THB", "zloty": "PLN",
    "rupiah": "IDR",
    "美元": "USD", "欧元": "EUR", "港元": "HKD", "港币": "HKD", "英镑": "GBP", "日元": "JPY", "元": "CNY", "圆": "CNY",
}  # fmt: skip
HUNDREDTHS = {
    "cent": DOLLAR,
    "c": DOLLAR,
    "ct": DOLLAR,
    "¢": DOLLAR,
    "us cent": "USD",
    "euro cent": "EUR",
    "eurocent": "EUR",
    "pence": "GBP",
    "p": "GBP",
    "fils": "AED",
    "halala": "SAR",
    "paise": "INR",
    "öre": "SEK",
    "øre": "NOK",
    "sen": "MYR",
}

SCALES = {
    "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12, "mn": 1e6, "mio": 1e6, "mln": 1e6, "bn": 1e9,
    "tsd": 1e3, "tausend": 1e3, "millionen": 1e6, "mrd": 1e9, "milliarde": 1e9, "milliarden": 1e9,
    "lakh": 1e5, "lakhs": 1e5, "lacs": 1e5, "crore": 1e7, "crores": 1e7,
    "千": 1e3, "万": 1e4, "百万": 1e6, "千万": 1e7, "亿": 1e8, "万亿": 1e12,
}  # fmt: skip
MONEY_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "b": 1e9, "cr": 1e7}  # Without a currency, "5m" may be metres.

_MEASURES: dict[tuple[Kind, str], tuple[str, ...]] = {
    ("percent", "%"): ("%", "percent", "per cent", "per centum", "pct"),
    ("percent", "bps"): ("bps", "bp", "basis point", "个基点", "基点", "个bp"),
    ("percent", "points"): ("percentage point", "个百分点"),
    ("duration", "years"): ("year", "yr", "年", "周年", "个合同年度"),
    ("duration", "months"): (
        "month",
        "calendar month",
        "consecutive month",
        "mo",
        "mth",
        "个月",
        "个自然月",
        "个日历月",
        "个计费月",
    ),
    ("duration", "quarters"): ("calendar quarter",),
    ("duration", "weeks"): ("week", "周"),
    ("duration", "days"): ("day", "business day", "calendar day", "working day", "天", "日", "个工作日", "个自然日"),
    ("duration", "hours"): ("hour", "小时"),
    ("power", "kW"): ("kw", "kilowatt", "千瓦"),
    ("power", "MW"): ("mw", "megawatt", "兆瓦"),
    ("power", "GW"): ("gw", "gigawatt", "吉瓦"),
    ("power", "kVA"): ("kva", "千伏安"),
    ("multiple", "x"): ("times", "倍"),
}
MEASURES = {word: measure for measure, words in _MEASURES.items() for word in words}

_SIZES = {
    "%": 1, "points": 1, "bps": 0.01, "years": 12, "quarters": 3, "months": 1, "weeks": 12 / 52, "days": 12 / 365,
    "kW": 1, "MW": 1e3, "GW": 1e6,
}  # fmt: skip


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of `words`, the longest first."""
    return "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))


_CURRENCY = re.compile(
    rf"(?<![A-Za-z])[kKTM]?(?P<sign>{any_of(CURRENCY_SIGNS)})(?![A-Z][A-Za-z])"
    rf"|(?<![A-Za-z单])(?P<name>(?i:{any_of(CURRENCY_NAMES)}))(?i:s)?(?![A-Za-z])"
)
_MONEY = rf"(?:{any_of(CURRENCY_SIGNS)}|(?i:dollars|euros?|pounds|rupees|yen))"
_NO_AMOUNT_BEFORE = r"(?:(?<!\d )|(?<=20\d\d )|(?<=[A-Z.]\d\d ))"  # "120 TEUR" is a sum, and "2025 TEUR" a header.
_SCALE_NOTE = re.compile(
    r"(?i:(?:\bin|\bnearest|\(|^(?!\s*[a-z]+(?:ion|and)\s))\s*(?:[a-z.]{0,4}[$€£]\s*)?(?P<word>thousand|million|billion|lakh|crore)s?\b(?!\s+of\s+(?:hours|users)))"
    rf"|(?<![\d.,])(?<![A-Za-z]){_MONEY}\s?(?:in\s|x\s?)?"
    r"(?P<after>(?i:thousand|million|billion|lakh|lacs|crore)|['’]?000|1[,. ]000(?=\)|$)"
    r"|(?i:mm|mn|mln|mio|mrd|tsd|bn|cr|k|m))"
    r"[sS]?(?![A-Za-z\d]|[.,]\d)"
    rf"|\b{_NO_AMOUNT_BEFORE}(?P<before>[kKTM])(?:{any_of(ISO_CODES)}|€)(?! ?(?!20\d\d\b)\d)"
    rf"|\b{_NO_AMOUNT_BEFORE}(?P<german>Tsd|Mio|Mrd|Tausend|Millionen|Milliarden)(?=\.? ?(?:{_MONEY}|\)|$))"
    r"|(?<![\d,.])(?P<zeros>['’]000|\(000|\bin 000)s?\b"
    r"|(?<![\d零一二三四五六七八九十壹贰叁肆伍陆柒捌玖拾佰仟百千万])(?<!\d\s)(?P<han>百万|千|万|亿)[美港欧]?元"
)
_SPAN_IN_WORDS = re.compile(rf"\b(?:{ENGLISH})[ -](?:years|months|days)", re.I)  # "Due in twelve months" is no unit.
_MEASURE_IN_LABEL = re.compile(
    r"(?<![A-Za-z\d/])(?<!per )(?<![\d/] )(?P<word>%|bps?|basis points|years|yrs|months"
    r"|mths|mos|days|[kMG]W)(?![A-Za-z]| end| to )",
    re.I,
)
_CHINESE_MEASURE_IN_LABEL = re.compile(
    r"(?:[（(]|\s)(?P<word>年|个?月|千瓦|兆瓦|(?i:kva))(?:[/／](?:机?[柜架]|台))?(?:[）)]|$)"
)


def currency_in(text: str) -> str | None:
    """The first currency that `text` names, preferring one whose country is clear."""
    named = currencies_in(text)
    return next((code for code in named if code != DOLLAR), named[0] if named else None)


def currencies_in(text: str) -> list[str]:
    """Each that `text` names, in order."""
    matches = _CURRENCY.finditer(plain_letters(text))
    return [CURRENCY_SIGNS.get(m["sign"]) or CURRENCY_NAMES[m["name"].lower()] for m in matches]


@lru_cache(maxsize=4096)
def scale_in(note: str) -> float | None:
    """The multiplier that a note such as "in thousands", "£'000" or "单位：万元" declares."""
    match = _SCALE_NOTE.search(plain_letters(note))
    if not match:
        return None
    word = match[match.lastgroup or 0].lower()
    return SCALES.get(word) or MONEY_SCALES.get(word) or 1e3


def measure_in(label: str) -> tuple[Kind, str] | None:
    """The unit that a row label or column header gives its numbers, as in "Tenor (months)"."""
    match = _MEASURE_IN_LABEL.search(_SPAN_IN_WORDS.sub("", label))
    match = match or _CHINESE_MEASURE_IN_LABEL.search(label)
    return measure_named("个月" if match["word"] == "月" else match["word"]) if match else None


def measure_named(word: str) -> tuple[Kind, str] | None:
    return MEASURES.get(word.lower()) or MEASURES.get(word.lower().removesuffix("s"))


def conversion(unit: str, to: str) -> float | None:
    """The factor from one unit to another of the same kind, or None where there is none."""
    return _SIZES[unit] / _SIZES[to] if unit in _SIZES and to in _SIZES else None
