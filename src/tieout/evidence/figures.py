"""A block's figures, given their meaning by its table, its headers and the scale note that governs it."""

import re
from calendar import monthrange
from dataclasses import replace
from datetime import date
from functools import lru_cache
from math import copysign

from tieout.evidence import units
from tieout.evidence.chinese import is_chinese
from tieout.evidence.document import Block, Cell, Conventions, Document
from tieout.evidence.numbers import Figure, figures_in, tidy
from tieout.evidence.numerals import narrow
from tieout.evidence.periods import Period, period_in, span_in
from tieout.evidence.scales import Setting, meaning_of
from tieout.evidence.sentences import sentences, span_at

_VALUE = re.compile(
    r"(?:[~≈]|ca?\.|approx\.?|[Aa]bout)?\s?[-–(+]?\s?(?:[A-Z]{0,3}[$€£¥₹₩]|[A-Z]{3}|[kKTM]EUR(?! 20\d\d$)|Rs\.?|RM)?"
    r"\s?[-(]?\s?\d[\d.,'’ ]*(?:[Ee][-+]\d\d)?\s?\)?"
    r"\s?(?:%|[x€]|bps|[kKmMB]|MM|bn|[mb]illion|[Cc]r(?:ore)?|lakhs?|[kMG]W|[A-Z]{3}|months|years|[万亿千]?元|个月"
    r"|(?<!^20\d\d )(?<!^20\d\d)(?:[kKTM](?:EUR|€)|(?:Tsd|Mio|Mrd)\.?(?: ?(?:€|Euro|[A-Z]{3}))?))?"
    r"\s?\)?[-*]?"
    r"|[$€£]?\s?[-–—]{1,2}\s?[%€]?|n/?[am]|N/?[AM]|[Nn]il"
)
_DATES_A_TABLE = re.compile(r"ended|ending|as of|\bat\b|\bFY|\bQ[1-4]\b|\byear|quarter|balance sheet|\d年", re.I)
_YEAR_EARLIER = re.compile(r"\b(?:a year (?:earlier|ago)|(?:prior|previous) year)", re.I)
# Numbers in these columns point elsewhere. "Line" may also head a total, so the value must look like a pointer too.
_NOTE_COLUMN = re.compile(r"notes?|page|ref|line|item|section|clause|s/n|#|no\.?|.*(?:附注|序号|行次|注释)", re.I)
_POINTER = re.compile(r"\(?\d{1,3}(?:\.\d{1,2})*\.?\)?|\d{1,2}(?:, ?\d{1,2})+|[-–—]")
_CLAUSE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})?")
_FOOTNOTE = re.compile(r"(?<=[\d)%—])\s?(?:(?:⁽\w{1,2}⁾|[⁰¹²³⁴-⁹⁽⁾],?)+|\([1-9a-z]\))$")
_MARKS = re.compile(
    r"\s?⁽[\w,]{1,8}⁾,?|(?<![*†‡])[*†‡]+$"
    r"|\s?(?<![\s(]m)(?<!ft)[⁰¹²³⁴-⁹]+(?:,[⁰¹²³⁴-⁹]+)*"  # Square metres and feet keep their power.
    r"|(?<=[\w)]{2})(?:\s?\((?:\d(?:,\d)*|[a-h])\),?){1,8}(?=:?$)"
)
_YEAR = re.compile(r"(?:19[5-9]|20[0-6])\d(?:\s?(?:[(⁽]\w[)⁾]|[*¹²³⁴-⁹]),?)*")
_NO_VALUE = re.compile(r"#[A-Z/0]{2,8}[!?]?|nan|-?inf|null|[*#†%$]+|n\.?[/.]?[am]\.?\s?%?|[⁰¹²³⁴-⁹⁽⁾]+|\([a-z]\)", re.I)
_UNDATED = re.compile(r"(?<!level )[1-9]|change|%", re.I)
_NAMES_A_DEBT = re.compile(r"\bdue\b.*\d{4}|\d{4} (?:senior )?notes", re.I)
_SCHEME = re.compile(r"(?<=[a-z] )(?<!business )(?<!management )plan\b", re.I)  # A "savings plan" is no forecast.
_SEVERAL_YEARS = re.compile(r"\d{4},? (?:and|to|versus|vs\.?) (?:\w+ \d\d?, |fiscal )?\d{4}")
_DATE_IN_DIGITS = re.compile(r"^\d{1,2}\.\d{1,2}\.\d{4}$|^\d\d\.\d\d\.[23]\d$|^\d{4}\.\d{1,2}\.\d{1,2}$|\d, \d{4}$")
_DAY_IN_DIGITS = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}")
_RELATIVE_COLUMN = re.compile(r"(?P<earlier>[上去]年|上期|[期年]初)|本[期年]|[期年]末")
_CHINESE_COMPARISON = re.compile(r"[较比]\s?20\d\d")
_COUNTER = re.compile(r"\s?[台卡张块个人家股条款]")
_CHINESE_NAME = re.compile(r"[A-Za-z]{0,4}[一-鿿]{2,10}[A-Za-z]{0,4}|PUE")
_MOST_LABEL_CELLS = 20
_PER = re.compile(r"\s?(?:per\b|/|an?\s(?:hour|share)|for each)")


@lru_cache(maxsize=16384)
def is_value(text: str) -> bool:
    """Whether a cell holds just a number, or a dash in place of one."""
    return (
        len(text) < 40 and not _DATE_IN_DIGITS.search(text) and bool(_VALUE.fullmatch(_FOOTNOTE.sub("", narrow(text))))
    )


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def figures_of(document: Document, block: Block) -> list[Figure]:
    if block.kind != "row" and not _is_a_term(block):
        return _prose_figures(block.text, block.scale_note, document.conventions)
    caption = document.tables[block.table].caption if block.table is not None else ""
    conventions = document.conventions
    figures: list[Figure] = []
    texts = [block.text[cell.start : cell.end] for cell in block.cells]
    numeric = [is_value(text) for text in texts]
    label: list[str] = []
    for index, (cell, text) in enumerate(zip(block.cells, texts, strict=True)):
        if index == 2 and _is_two_pairs(texts):
            label = []
        after = texts[-1:] if numeric[index] and not numeric[-1] else []
        is_ledger = len(label) == 1 and not block.page and _DAY_IN_DIGITS.fullmatch(label[0])  # Its name comes last.
        row_label = unmarked(" ".join(label + after if is_ledger else label or after))
        column = unmarked(cell.header)
        if _NOTE_COLUMN.fullmatch(column) and _POINTER.fullmatch(text):
            continue
        if index == 0 and _numbers_its_row(texts):
            continue
        if index == 0 and is_year(text) and not period_in(column):  # It names its row, or dates those below.
            label = [text]
        elif numeric[index]:
            unit_cell = next((other for other in texts[index + 1 : index + 2] if _is_unit(other)), "")
            period = _cell_period(column, row_label, caption, conventions.day_first)
            is_rule = not block.page and not block.text.strip("-–—\t")
            if period and _is_nil(text, column) and not is_rule:
                found = [Figure(0, len(text), "number", 0.0)]
            else:
                setting = Setting(f"{row_label} {unit_cell}".strip(), column, block.section, block.scale_note)
                found = _cell_figures(text, cell, setting, conventions)
            figures += (_placed(figure, cell, period, row_label, column, alone=True) for figure in found)
        else:
            follows_value = bool(figures) and figures[-1].alone and numeric[index - 1]
            figures += (
                _placed(figure, cell, figure.period, row_label, column, alone=figure.end - figure.start == len(text))
                for figure in _label_figures(text, conventions)
            )
            if not _NO_VALUE.fullmatch(text):
                starts_anew = follows_value and not _is_unit(text) and not block.page
                label = [text] if starts_anew else [*label[:_MOST_LABEL_CELLS], text]
    return figures


def _numbers_its_row(texts: list[str]) -> bool:
    """A small number before a sentence is a clause's, and no amount."""
    return bool(_CLAUSE_NUMBER.fullmatch(texts[0])) and any(text.endswith((".", "。")) for text in texts[1:3])


def _is_two_pairs(texts: list[str]) -> bool:
    """A Chinese form sets two names, each with its value, on one line."""
    return len(texts) == 4 and all(map(_CHINESE_NAME.fullmatch, texts[::2])) and bool(re.search(r"\d", texts[1]))


def _is_a_term(block: Block) -> bool:
    """A page's reader may take a table's first term for a header: after its number, or with its unit and amount."""
    if len(block.cells) != 3:
        return False
    _, unit, amount = (block.text[cell.start : cell.end] for cell in block.cells)
    return bool(re.match(r"\d{1,2}\t[A-Z]", block.text)) or (
        _is_unit(unit) and is_value(amount) and not is_year(amount)
    )


def _is_nil(text: str, column: str) -> bool:
    """A dash is zero, not "not stated". Among the movements between two balances it marks a column left alone."""
    return text.strip("$€£ ") in ("-", "–", "—") and not span_in(column)


def _placed(figure: Figure, cell: Cell, period: Period | None, label: str, column: str, *, alone: bool) -> Figure:
    start, end = figure.start + cell.start, figure.end + cell.start
    return replace(figure, start=start, end=end, period=period, label=label, column=column, alone=alone)


@lru_cache(maxsize=4096)
def unmarked(text: str) -> str:
    """A label without its footnote marks."""
    return _MARKS.sub("", text).strip() or text


@lru_cache(maxsize=4096)
def _label_figures(text: str, conventions: Conventions) -> tuple[Figure, ...]:
    marks = [mark.span() for mark in _MARKS.finditer(text)]
    figures = _prose_figures(text, "", conventions)
    return tuple(figure for figure in figures if not any(start <= figure.start < end for start, end in marks))


@lru_cache(maxsize=4096)
def _is_unit(text: str) -> bool:
    short = len(text.split()) <= 4 and not re.search(r"[1-9]", text) and not is_value(text)
    return short and bool(units.measure_in(text) or units.currency_in(text))


@lru_cache(maxsize=16384)
def _written(text: str, conventions: Conventions) -> tuple[Figure, ...]:
    """What a cell says by itself."""
    # Within one cell, spaces can only group digits.
    plain = re.sub(r"(?<=\d) (?=\d{3}\b)", "'", _FOOTNOTE.sub("", narrow(text)))
    found = figures_in(plain.replace("(", " ").replace(")", "").strip(), conventions)
    if len(found) != 1:
        return tuple(figures_in(plain, conventions))
    negative = found[0].value < 0 or "(" in plain or plain.startswith("-") or plain.endswith("-")
    return (replace(found[0], start=0, end=len(text), value=abs(found[0].value) * (-1 if negative else 1)),)


def _cell_figures(text: str, cell: Cell, setting: Setting, conventions: Conventions) -> list[Figure]:
    found = _written(text, Conventions(conventions.currency) if cell.number is not None else conventions)
    if len(found) != 1:
        return list(found)
    figure = found[0]
    if cell.number is not None:
        figure = replace(figure, value=copysign(tidy(cell.number), figure.value))
    if figure.kind not in ("number", "money"):
        return [figure]
    measure, currencies, scale = meaning_of(figure, cell.unit, setting)
    if measure:
        return [replace(figure, kind=measure[0], unit=measure[1])]
    if currencies:
        dollar = conventions.currency if conventions.currency in units.DOLLARS else units.DOLLAR
        if conventions.currency == "JPY":  # The yen and the yuan share a sign.
            currencies = tuple("JPY" if currency == "CNY" else currency for currency in currencies)
        figure = replace(figure, kind="money", unit=next((c for c in currencies if c != units.DOLLAR), dollar))
    return [figure.scaled(scale) if scale and figure.scale == 1 else figure]


@lru_cache(maxsize=4096)
def _column_period(header: str, caption: str, day_first: bool | None) -> Period | None:
    return span_in(header, day_first=day_first) or period_in(_SCHEME.sub("", header), caption, day_first=day_first)


@lru_cache(maxsize=4096)
def _cell_period(header: str, label: str, caption: str, day_first: bool | None) -> Period | None:
    period = _column_period(header, caption, day_first)
    if not period and (relative := _RELATIVE_COLUMN.search(header)):
        period = _caption_period(caption, day_first)
        return _before(period, header) if period and relative["earlier"] else period
    if not period and not _NAMES_A_DEBT.search(label):
        period = _column_period(label, header, day_first)
    if period or _UNDATED.search(header) or not _DATES_A_TABLE.search(caption):
        return period
    return _caption_period(caption, day_first)


def _before(period: Period, header: str) -> Period:
    """The comparative: the same span a year earlier or, for a balance, the end of the year before."""
    year = period.year - 1
    if not period.end:
        return replace(period, year=year)
    if re.search("[初末]", header):
        return Period(year, date(year, 12, 31))
    return replace(period, year=year, end=date(year, period.end.month, monthrange(year, period.end.month)[1]))


@lru_cache(maxsize=1024)
def _caption_period(caption: str, day_first: bool | None) -> Period | None:
    """A caption that lists several years does not say which of them a figure is for."""
    return None if _SEVERAL_YEARS.search(caption) else period_in(_SCHEME.sub("", caption), day_first=day_first)


def _prose_figures(text: str, note: str, conventions: Conventions) -> list[Figure]:
    figures = figures_in(text, conventions)
    scale = units.scale_in(note) if note else None
    spans = sentences(text) if figures else []
    result = []
    for index, figure in enumerate(figures):
        if scale and _takes_scale(text, figure):
            figure = replace(figure.scaled(scale), kind="money", unit=figure.unit or units.currency_in(note))
        if figure.kind in ("money", "percent"):
            start, end = span_at(spans, figure.start)
            later = next((other.start for other in figures[index + 1 : index + 6] if other.kind == figure.kind), end)
            following = re.split(
                r"[;(]|,? (?:compared|up|down|against|versus|from)\b", text[figure.end : min(later, end)]
            )
            leading = text[max(start, figure.start - 300) : figure.start]
            if is_chinese(text):
                period = _chinese_period(leading)
            else:
                period = period_in(following[0], leading) or period_in(_last_clause(leading), leading)
            figure = replace(figure, period=None if _YEAR_EARLIER.search(following[0]) else period)
        result.append(figure)
    return result


def _chinese_period(leading: str) -> Period | None:
    """Chinese dates a figure before it: in the nearest clause that names a period, other than to compare or aside."""
    clauses = re.split("[，；（(]", re.sub(r"[（(][^（()）]*[）)]", "", leading))
    periods = [period_in(clause) for clause in clauses if not _CHINESE_COMPARISON.search(clause)]
    period = next(filter(None, reversed(periods)), None)
    relative = _RELATIVE_COLUMN.search(clauses[-1])
    return _before(period, clauses[-1]) if period and relative and relative["earlier"] else period


def _last_clause(leading: str) -> str:
    """The words that date a figure from before: "(2024: " does, over the year that opens the sentence."""
    bracket = re.search(r"\([^()]*\d{2}[^()]*$", leading)
    return bracket[0] if bracket else leading


def _takes_scale(text: str, figure: Figure) -> bool:
    """Under "amounts in thousands", a plain sum is scaled; a rate, a count or "$5 million" is not."""
    if is_chinese(text):  # Sums in 万元 keep two decimals.
        is_sum = figure.precision == 0.01 or "," in text[figure.start : figure.end]
        return figure.kind == "number" and figure.scale == 1 and is_sum and not _COUNTER.match(text, figure.end)
    if figure.scale != 1 or figure.precision < 1 or _PER.match(text, figure.end):
        return False
    if figure.kind == "money":
        return abs(figure.value) < 1e6 or figure.value % 1000 != 0  # A round sum in millions is written in full.
    counts_something = re.match(r"\s(?!at\b|for\b|in\b|and\b|of\b|was\b|to\b|from\b|on\b|is\b)\w", text[figure.end :])
    return figure.kind == "number" and "," in text[figure.start : figure.end] and not counts_something
