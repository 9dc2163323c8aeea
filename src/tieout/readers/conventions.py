"""How a document writes its figures, judged from what it writes unambiguously."""

import re
from collections import Counter

from tieout.evidence import units
from tieout.evidence.document import Conventions
from tieout.evidence.periods import dates_in

_SAMPLE_CHARACTERS = 200_000
_SIGNED_AMOUNT = re.compile(rf"(?<![A-Za-z])({units.any_of(units.CURRENCY_SIGNS)})\s?[(\d'’]|[\d万亿千](元)")
_EURO_AFTER = re.compile(r"\d\s?€(?!\s?[(\d])")
_DECLARED = re.compile(
    r"(?:^|(?=[(aifsperctm]))"  # Far quicker to rule out than each opening.
    r"(?:\b(?:are|is|amounts|figures|sums|prices|stated|expressed|presented|payable"
    r"|all) in|\bmeans?|references? to|are to"
    r"|(?:thousands|millions) of|currency(?::|\t| is)|^|\((?:in)?)\s?(?:the\s)?"
    rf"(?:(?:{units.any_of(units.CURRENCY_NAMES)})s?\b"
    rf"|(?-i:{units.any_of(set(units.CURRENCY_SIGNS) - {'$'})})(?![\w\s]?\d))",
    re.I | re.M,
)
_REPORTED_IN = re.compile(
    r"\b(?:(?:expressed|presented|all amounts are) in|in (?:thousands|millions) of) "
    rf"(?:{units.any_of(units.CURRENCY_NAMES)})",
    re.I,
)
_YEN = re.compile(r"\b(?:[Yy]en|JPY|Japan|Tokyo|Osaka|K\.K)\b")
_YUAN = re.compile(r"\b(?:[Yy]uan|[Rr]enminbi|RMB|CNY)\b|元")
_COMMA_DECIMAL = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,}|\d+,\d{1,2}|0,\d+"
    r"|\d+,\d{3}(?= M(?:io|rd)\. €))(?![.,]?\d)"
)
_POINT_DECIMAL = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:,\d{3}){2,}|(?<=\t)\d+\.\d{1,2}|0\.\d+|\d+\.\d+%)(?![.,]?\d)"
)
_GERMAN = re.compile(
    r"\b(?:Tsd|Mrd|TEUR|Angaben|Betrag|Summe\b|Gesamt|Umsatz|Kosten|Ergebnis)|T€|[1-9]\d{0,2}\.\d{3} ?€(?![ /]?\w)"
)
_EITHER_MARK = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![.,]?\d)")
_SHORT_DECIMAL = re.compile(r"(?<![\d.])\d+\.\d{1,2}(?![\d.])")
_NUMERIC_DATE = re.compile(r"(?<![\d/-])([0-3]?\d)([/-]|\.(?=\d\d\.20\d\d))([0-3]?\d)\2(?:\d{4}|\d\d)(?![\d/-])")
_ANY_ORDER = re.compile(r"(?<![^\t\n])[0-3]?\d-[0-3]?\d-[1-3]\d(?![^\t\n])")  # Its year may come first, too.


def conventions_of(text: str) -> Conventions:
    text = text[:_SAMPLE_CHARACTERS]
    orders = {int(a) > 12 for a, _, b in _NUMERIC_DATE.findall(text) if (int(a) > 12) != (int(b) > 12)}
    return Conventions(
        currency=_currency(text),
        decimal_comma=bool(_has_decimal_comma(text)),
        day_first=orders.pop() if len(orders) == 1 else None,
    )


def _has_decimal_comma(text: str) -> bool | None:
    """Where no number shows the decimal mark, German words show that 1.234 is thousands. Otherwise None."""
    commas, points = len(_COMMA_DECIMAL.findall(text)), len(_POINT_DECIMAL.findall(text))
    if commas or points or _SHORT_DECIMAL.search(text):
        return commas > points
    return True if {number[-4] for number in _EITHER_MARK.findall(text)} == {"."} and _GERMAN.search(text) else None


def _abbreviates(match: re.Match[str]) -> bool:
    """As "(CAD)" does after "computer-aided design"."""
    before = re.findall(r"[A-Za-z]+", match.string[max(0, match.start() - 80) : match.start()])[-3:]
    return match[0] == "(" + "".join(word[0] for word in before).upper()


def _currency(text: str) -> str | None:
    reported = Counter(units.currency_in(match[0]) for match in _REPORTED_IN.finditer(text))
    if stated := [code for code, _ in reported.most_common() if code and code != units.DOLLAR]:
        return stated[0]  # However often its notes speak of another.
    used = Counter(units.CURRENCY_SIGNS.get(sign, "CNY") for sign, _ in _SIGNED_AMOUNT.findall(text))
    used += Counter("EUR" for _ in _EURO_AFTER.finditer(text))
    declared = Counter(units.currency_in(match[0]) for match in _DECLARED.finditer(text) if not _abbreviates(match))
    if _YEN.search(text) and not _YUAN.search(text):  # They share a sign.
        used["JPY"] += used.pop("CNY", 0)
    bare_dollars = used.pop(units.DOLLAR, 0)
    named = used + Counter({code: count for code, count in declared.items() if code and code != units.DOLLAR})
    if bare_dollars > sum(used.values()):
        # A few amounts marked "C$" among many marked "$" show that the plain ones are not Canadian.
        named = Counter(
            {code: n for code, n in named.items() if code == "USD" or (code in units.DOLLARS and declared[code])}
        )
    return named.most_common(1)[0][0] if named else None


def ambiguous_dates(text: str, conventions: Conventions) -> list[str]:
    """Dates such as 01/02/2026, where nothing in the document shows which number is the month."""
    written = dict.fromkeys(match[0] for match in _NUMERIC_DATE.finditer(text))
    unclear = [day for day in written if any(m.ambiguous for m in dates_in(day, day_first=conventions.day_first))]
    return unclear + _ANY_ORDER.findall(text)


def ambiguous_number(text: str) -> str | None:
    """A number such as 1.234 or 1,234, where nothing in the document shows which mark is the decimal one."""
    unclear = _has_decimal_comma(text[:_SAMPLE_CHARACTERS]) is None and _EITHER_MARK.search(text)
    return unclear[0] if unclear else None
