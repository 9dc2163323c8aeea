"""The one number parser: text in, typed figures out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from tieout.evidence import numerals, units
from tieout.evidence.document import Conventions
from tieout.evidence.periods import Period, dates_in
from tieout.evidence.units import Kind, any_of


@dataclass(frozen=True, slots=True)
class Figure:
    """A number or date, with what it is a number of."""

    start: int
    end: int
    kind: Kind
    value: float  # In whole units, scale applied. A date is its ordinal.
    unit: str | None = None
    scale: float = 1
    precision: float = 1  # The size of the last written digit, in the units of `value`.
    approximate: bool = False
    period: Period | None = None
    label: str = ""  # Its row's label.
    column: str = ""  # Its column's header.
    alone: bool = False  # Whether it is all that its cell holds.

    @property
    def stated(self) -> float | str:
        """The value as it is shown: a date in ISO form, a whole number without a point."""
        if self.kind == "date":
            return date.fromordinal(int(self.value)).isoformat()
        return int(self.value) if self.value.is_integer() else self.value

    def scaled(self, scale: float) -> "Figure":
        return replace(self, value=tidy(self.value * scale), scale=scale, precision=self.precision * scale)


# A space groups thousands only beside a unit that shows it: in "12 500" alone, it may part two numbers.
_GROUPS = r"\d{1,3}(?: \d{3}){1,4}(?:[.,]\d+)?(?!,?\d)"
_SPACED = (
    rf"(?:(?<=[€£])|(?<=€ )|(?<=(?:{any_of(units.ISO_CODES)}) )){_GROUPS}"
    rf"|{_GROUPS}(?= ?(?:[kM]W|€|{any_of(units.ISO_CODES)}|[KkM]€|euro|GPU|NVIDIA|AMD|accelerators))"
)
_OPENERS = re.escape("".join(sorted({sign[0] for sign in units.CURRENCY_SIGNS})))
_NUMBER = re.compile(
    rf"(?=[-–\d{_OPENERS}{numerals.FIRST_HAN}百万千]|(?<![A-Za-z])(?i:{numerals.FIRST_WORD}))"
    r"(?P<minus>(?<![\w%)–-])[-–](?=[$€£¥\d]))?"
    rf"(?:(?<![A-Za-z])(?P<sign>{any_of(units.CURRENCY_SIGNS)})\s?\$?\s?(?P<inner>[(-]\s?)?|(?P<share>百分之|万分之|千分之))?"
    rf"(?:(?P<digits>(?(sign)|(?<![A-Za-z\d.]))(?:{_SPACED}|{numerals.DIGITS}))"
    rf"|(?<![A-Za-z])(?i:{numerals.SHARE}|(?P<anniversary>{numerals.ORDINAL})\sanniversary)"
    rf"|(?<![A-Za-z])(?P<english>(?i:{numerals.ENGLISH}))|(?P<chinese>{numerals.CHINESE}))"
)
_SCALE = re.compile(
    rf"[)*⁰¹²³⁴-⁹]{{0,3}}(?: >)?[\s-]?(?!千[瓦伏])(?P<word>{any_of([*units.SCALES, *units.MONEY_SCALES])})(?![A-Za-z])"
    rf"(?:(?<=mio|mrd|tsd)\.(?= ?(?:€|euro?\b|{any_of(units.ISO_CODES)})))?",
    re.I,
)
_UNIT = re.compile(
    r"(?:\s?\))?[\s-]?(?:"
    rf"(?![cp](?:t)?\b(?!/| per| an? ))(?P<hundredth>{any_of(units.HUNDREDTHS)})s?"
    rf"|(?P<name>{any_of(units.CURRENCY_NAMES)})s?"
    rf"|(?P<code>(?-i:{any_of([*units.ISO_CODES, '€', 'RMB'])}))(?!\s?\d)"
    rf"|(?P<measure>{any_of(units.MEASURES)})s?(?![\s-]hours?\b|时)"
    r")(?:(?![A-Za-z])|(?<=[一-鿿]))",
    re.I,
)
_SCALED_CODE = re.compile(rf" ?(?P<scale>[kKTM])(?P<code>{any_of(units.ISO_CODES)}|€)(?![A-Za-z])")  # "40 MEUR"
_SCALED_SIGN = re.compile(rf"\b(?P<scale>[kKTM])(?P<code>{any_of(units.ISO_CODES)}|€) ?$")  # "MSEK 40"
_SIGN_THEN_SCALE = re.compile(rf"\b(?P<code>{any_of(units.ISO_CODES)})(?P<scale>[mk]) $")  # "EURm 40"
_TIMES = re.compile(r"[x×](?![A-Za-z\d]|\s(?:NVIDIA|AMD|[A-Z]+\d))|\s?(?::|to)\s?1(?:\.00?)?(?![\d.,]*\d)")
_REFERENCE = re.compile(
    r"(?:\b(?:sections?|clauses?|articles?|paragraphs?|schedules?|exhibits?|notes?|items?|pages?|parts?|annex|appendix|no"
    r"|act|ordinance"
    r"|iso|iec|soc|tier|type|suite|form|rule|phase|version|rev|slide|hall|asc|ifrs|level|year|month)\.?\s|[#§第]\s?|[A-Za-z][-/]|\d[-/:])$",
    re.I,
)
_OPENS_A_LOSS = re.compile(r"\b(?:was|were|of|to|from|at) \($")
_RANGE = re.compile(r"\s?[-–]\s?| to | and ")
_UNTIL = re.compile(r"\s?起?，?\s?([至到—~～-])\s?")
_DAYS_IN_A_MONTH = 30.44
_TENTHS = re.compile("成(?![本员交立果为功都熟品套]|不变)")
_SPOKEN_YUAN = re.compile("块(?=/|钱)")
_DIGIT = "[一二三四五六七八九壹贰叁肆伍陆柒捌玖]"
_SMALL_CHANGE = re.compile(rf"零?(?={_DIGIT}[角分])(?:({_DIGIT})角)?(?:({_DIGIT})分)?")
_SPOKEN_CHANGE = re.compile(
    rf"(?:(?P<yuan>{_DIGIT}|\d\d?)块(?P<tenths>{_DIGIT}|\d)毛?|(?P<jiao>{_DIGIT}|\d)[毛角](?P<fen>{_DIGIT}|\d)?分?)"
    r"(?=[/每钱，。；,;]|一度|$)"
)
_POUNDS = re.compile(r" pounds?\b", re.I)
_SPOKEN_CENTS = re.compile(rf" ({numerals.ENGLISH})(?= ?[(.,;]|$| (?:per|an?|for|each)\b)", re.I)
_COUNTED = re.compile(r"[台卡张块个家人份期颗片]|[\s-][A-Za-z]| \(\d")
_COUNTS_IN_CHINESE = re.compile(r"\s?[台卡张块片颗]")
_APPROXIMATE = re.compile(
    r"(?:[~≈近超逾]|(?<![合签履违续])约为?|超过|\b(?:about|approx\w*\.?|around|roughly|nearly|almost|circa|ca?\.|over|under|than))\s?$",
    re.I,
)
_CLAUSE_NUMBER = re.compile(r"\(?\d{1,2}(?:\.\d{1,2})*[.)]?\s+(?![一-鿿]{1,10}PUE$)[A-Z“\"(一-鿿]")
_LONGEST_NUMERAL = 120  # Characters. Longer runs are identifiers or noise, and can overflow a float.


def tidy(value: float) -> float:
    """Drop the binary noise that scaling adds, as in 1.1 * 100."""
    return float(f"{value:.14g}")


def figures_in(text: str, conventions: Conventions = Conventions()) -> list[Figure]:  # noqa: B008
    """Every figure in `text`, in order. Part numbers, clause numbers and bare years are not figures."""
    text = numerals.narrow(text)
    figures: list[Figure] = []
    position = 0
    for mention in dates_in(text, day_first=conventions.day_first):
        figures += _numbers(text, position, mention.start, conventions)
        if mention.day:
            figures.append(Figure(mention.start, mention.end, "date", mention.day.toordinal(), precision=mention.days))
        position = mention.end
    figures += _numbers(text, position, len(text), conventions)
    return _with_terms(text, _without_repeats(text, _with_parts_joined(text, figures)))


def _with_terms(text: str, figures: list[Figure]) -> list[Figure]:
    """A Chinese contract may give its term only as two days. The 至 between them then stands for its whole months."""
    if "日" not in text or any(figure.unit in ("years", "months") for figure in figures):
        return figures
    terms = []
    for first, last in pairwise(figure for figure in figures if figure.kind == "date" and figure.precision == 1):
        until = _UNTIL.fullmatch(text, first.end, last.start)
        days = last.value - first.value
        months = round(days / _DAYS_IN_A_MONTH)
        if until and months > 12 and abs(days - months * _DAYS_IN_A_MONTH) < 4:
            terms.append(Figure(*until.span(1), "duration", float(months), "months"))
    return sorted([*figures, *terms], key=lambda figure: figure.start)


def _numbers(text: str, start: int, end: int, conventions: Conventions) -> Iterator[Figure]:
    while match := _NUMBER.search(text, start, end):
        figure = _figure(text, match, conventions) if len(match[0]) <= _LONGEST_NUMERAL else None
        start = figure.end if figure else match.end()
        if figure:
            yield figure


def _figure(text: str, match: re.Match[str], conventions: Conventions) -> Figure | None:
    if match["anniversary"]:
        return Figure(
            match.start(), match.end(), "duration", float(numerals.from_ordinal(match["anniversary"])), "years"
        )
    if match["count"]:
        return Figure(
            match.start(), match.end(), "percent", tidy(numerals.from_share(match["count"], match["size"])), "%"
        )
    if spoken := _SPOKEN_CHANGE.match(text, match.start()):  # As in 三毛八 and 六块五.
        yuan, tenths, jiao, fen = (int(d) if d.isdigit() else numerals.from_chinese(d) for d in spoken.groups("0"))
        return Figure(*spoken.span(), "money", tidy(yuan + (tenths + jiao) / 10 + fen / 100), "CNY", precision=0.01)
    precision = 1.0
    if match["digits"]:
        value, precision = numerals.from_digits(match["digits"], decimal_comma=conventions.decimal_comma)
    elif match["english"]:
        value = numerals.from_english(match["english"])
    else:
        value = numerals.from_chinese(match["chinese"])
    kind, unit, scale, end = _units_after(text, match)
    if not _is_figure(text, match, kind, unit, scale, end):
        return None
    if unit == units.DOLLAR and conventions.currency in units.DOLLARS:
        unit = conventions.currency
    elif match["sign"] == "¥" and conventions.currency == "JPY":
        unit = "JPY"
    elif unit == units.DOLLAR and scale == 0.01:
        unit = conventions.currency or unit
    if (
        unit is None
        and (pounds := _POUNDS.match(text, end))
        and (conventions.currency == "GBP" or value * scale >= 1e5 or "pence" in text.lower())
    ):
        kind, unit, end = "money", "GBP", pounds.end()  # Elsewhere, a pound is a weight.
    if kind == "money" and match["english"] and scale == 1 and (spoken := _SPOKEN_CENTS.match(text, end)):
        cents = numerals.from_english(spoken[1])  # As in "two dollars fifty an hour".
        if 10 <= cents < 100:
            value, precision, end = value + cents / 100, 0.01, spoken.end()
    if match["chinese"] and unit == "CNY" and (change := _SMALL_CHANGE.match(text, end)):
        jiao, fen = (numerals.from_chinese(digit or "零") for digit in change.groups())
        value, precision, end = tidy(value + jiao / 10 + fen / 100), 0.01, change.end()
    if unit == "years" and text[end : end + 1] == "半":
        value, precision, end = value + 0.5, 0.1, end + 1
    negative = match["minus"] or match["inner"] or _is_bracketed(text, match, end)
    approximate = bool(_APPROXIMATE.search(text, max(0, match.start() - 16), match.start()))
    figure = Figure(match.start(), end, kind, -value if negative else value, unit, 1, precision, approximate)
    return figure.scaled(scale)


def _is_bracketed(text: str, match: re.Match[str], end: int) -> bool:
    """Brackets make a loss in "was ($1.2 million)" and "(3.2)%", but not in "ten dollars ($10)"."""
    if not match["digits"] or not _OPENS_A_LOSS.search(text, max(0, match.start() - 8), match.start()):
        return False
    return text[end : end + 1] == ")" or text[match.end() : match.end() + 1] == ")"


def _units_after(text: str, match: re.Match[str]) -> tuple[Kind, str | None, float, int]:
    """The kind, unit and scale of a numeral, and where the figure ends."""
    end, scale = match.end(), 1.0
    if match["share"]:
        return "percent", "%", {"百": 1, "千": 0.1, "万": 0.01}[match["share"][0]], end
    if _TENTHS.match(text, end) and len(match[0]) == 1:
        return "percent", "%", 10, end + 1
    if _SPOKEN_YUAN.match(text, end):
        return "money", "CNY", 1, end + 1
    currency = units.CURRENCY_SIGNS.get(match["sign"])
    before = (text, max(0, match.start() - 5), match.start())
    if prefixed := _SCALED_CODE.match(text, end) or _SCALED_SIGN.search(*before) or _SIGN_THEN_SCALE.search(*before):
        scale = 1e6 if prefixed["scale"] in "Mm" else 1e3
        return "money", prefixed["code"].replace("€", "EUR"), scale, max(end, prefixed.end())
    if scaled := _SCALE.match(text, end):
        word = scaled["word"].lower()
        then = _UNIT.match(text, scaled.end())
        if word in units.SCALES or currency or (then and (then["code"] or then["name"])):
            scale, end = (units.SCALES | units.MONEY_SCALES)[word], scaled.end()
    found = _UNIT.match(text, end)
    if found and (found["name"] or found["code"]):
        named = units.CURRENCY_SIGNS.get(found["code"]) or units.CURRENCY_NAMES[found["name"].lower()]
        return "money", currency if currency and named == units.DOLLAR else named, scale, found.end()
    if currency:
        return "money", currency, scale, end + (match["inner"] is not None and text[end : end + 1] == ")")
    if found and found["hundredth"]:
        return "money", units.HUNDREDTHS[found["hundredth"].lower()], 0.01, found.end()
    if found and (measure := units.measure_named(found["measure"])):
        return *measure, scale, found.end()
    if times := _TIMES.match(text, end):
        return "multiple", "x", scale, times.end()
    return "number", None, scale, end


def _is_figure(text: str, match: re.Match[str], kind: Kind, unit: str | None, scale: float, end: int) -> bool:
    start, digits = match.start(), match["digits"] or ""
    is_year = bool(re.fullmatch(r"(?:19[89]|20[0-3])\d", digits)) and not _COUNTS_IN_CHINESE.match(text, end)
    if kind != "number" or scale != 1:
        return not (is_year and unit == "years") and text[start - 1 : start] != "第"
    if _REFERENCE.search(text, max(0, start - 12), start) or re.match(r"[A-Za-z]|[-/:.]\d", text[end : end + 2]):
        return False
    if not digits:  # A number word counts something; "one" and "一" are as often articles.
        counts = _COUNTED.match(text, end) and (match["english"] or text[end] > "z")
        return bool(counts) and match[0].lower() not in ("one", "一")
    return not (is_year and len(text) > 4) and not (
        start <= 1 and "." in text[: end + 1] and _CLAUSE_NUMBER.match(text)
    )


def _without_repeats(text: str, figures: list[Figure]) -> list[Figure]:
    """Read "thirty-six (36) months" and "ten percent (10%)" as one figure each. If they differ, both stand."""
    kept: list[Figure] = []
    for figure in figures:
        if kept and _in_words(text, kept[-1]) and not _in_words(text, figure):
            between = text[kept[-1].end : figure.start]
            if (
                re.fullmatch(r"(?:\s?[A-Za-z]+){0,2}[整正]?\s?\((?:小写[:：]?)?", between)
                and kept[-1].value == figure.value
            ):
                words = kept.pop()
                figure = replace(figure, start=words.start, end=figure.end + (text[figure.end : figure.end + 1] == ")"))
                if figure.kind == "number":
                    figure = replace(figure, kind=words.kind, unit=words.unit)
        kept.append(figure)
    return kept


def _in_words(text: str, figure: Figure) -> bool:
    return not any(character.isdigit() for character in text[figure.start : figure.end])


def _with_parts_joined(text: str, figures: list[Figure]) -> list[Figure]:
    """Read "two dollars and forty-five cents" and "four years and six months" as one figure each."""
    kept: list[Figure] = []
    for figure in figures:
        whole = kept[-1] if kept and text[kept[-1].end : figure.start] in (" and ", " ", "", "零", "又") else None
        if whole and whole.kind == "money" and figure.scale == 0.01 and _in_words(text, whole):
            kept[-1] = replace(whole, end=figure.end, value=tidy(whole.value + figure.value), precision=0.01)
        elif whole and (whole.unit, figure.unit) == ("years", "months") and figure.value < 12:
            kept[-1] = replace(figure, start=whole.start, value=12 * whole.value + figure.value)
        elif kept and _opens_range(text, kept[-1], figure):
            low = kept.pop().scaled(figure.scale)
            kept += [low, replace(figure, kind=low.kind, unit=low.unit)]
        else:
            kept.append(figure)
    return kept


def _opens_range(text: str, low: Figure, high: Figure) -> bool:
    """In "$10 to $12 million", the scale belongs to both."""
    shares_scale = (
        low.kind == "money" and low.scale == 1 < high.scale and high.value / 10 < low.value * high.scale < high.value
    )
    return shares_scale and bool(_RANGE.fullmatch(text, low.end, high.start))
