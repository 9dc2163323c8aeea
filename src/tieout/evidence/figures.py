"""A block's figures, given their meaning by its table, its headers and the scale note that governs it."""

import re
from dataclasses import replace
from functools import lru_cache

from tieout.evidence import units
from tieout.evidence.document import Block, Cell, Conventions, Document
from tieout.evidence.numbers import Figure, figures_in, tidy
from tieout.evidence.numerals import narrow
from tieout.evidence.periods import Period, period_in
from tieout.evidence.sentences import sentences, span_at

_VALUE = re.compile(
    r"(?:[~≈]|c\.|approx\.?)?\s?[-–(+]?\s?(?:[A-Z]{0,3}[$€£¥]|[A-Z]{3})?\s?[-(]?\s?\d[\d.,'’ ]*(?:E[-+]\d\d)?\s?\)?"
    r"\s?(?:%|[x€]|bps|[kKmMB]|MM|bn|[mb]illion|[kMG]W|[A-Z]{3}|months|years|[万亿]?元)?\s?\)?[-*]?"
    r"|[$€£]?\s?[-–—]{1,2}\s?%?|n/?[am]|N/?[AM]|[Nn]il"
)
_UNSCALED = re.compile(
    r"\bper\b|/\s?(?:k?W|h|GPU|share|mo)|\bnumber of|\bcount\b|headcount|employees|\bEPS\b"
    r"|^(?:total )?(?:GPUs|servers|racks)$|utili[sz]ation|\bratio\b|\bDSCR"
    r"|\bPUE|\bcover(?:age)?$|\bqty|quantity|每|数量",
    re.I,
)
_DATES_A_TABLE = re.compile(r"ended|ending|as of|\bat\b|\bFY|\byear|quarter|balance sheet|\d年", re.I)
_YEAR_EARLIER = re.compile(r"\b(?:a year (?:earlier|ago)|(?:prior|previous) year)", re.I)
# Numbers in these columns point elsewhere. "Line" may also head a total, so the value must look like a pointer too.
_NOTE_COLUMN = re.compile(r"notes?|ref|line|item|section|clause|s/n|#|no\.?|附注|序号", re.I)
_POINTER = re.compile(r"\(?\d{1,3}(?:\.\d{1,2})*\.?\)?|\d{1,2}(?:, ?\d{1,2})+|[-–—]")
_PER_SHARE = re.compile(r"^(?!.*(?:except|shares)).*\bper (?:\w+ )?share", re.I)
_FOOTNOTE = re.compile(r"(?<=[\d)%])\s?(?:[⁰¹²³⁴-⁹⁽⁾]+|\([1-9a-z]\))$")
_DOTTED_DATE = re.compile(r"\d{1,2}\.\d{1,2}\.\d{4}")
_PER = re.compile(r"\s?(?:per\b|/|an?\s(?:hour|share)|for each)")


def is_value(text: str) -> bool:
    """Whether a cell holds just a number, or a dash in place of one."""
    return (
        len(text) < 40 and not _DOTTED_DATE.fullmatch(text) and bool(_VALUE.fullmatch(_FOOTNOTE.sub("", narrow(text))))
    )


def figures_of(document: Document, block: Block) -> list[Figure]:
    if block.kind != "row":
        return _prose_figures(block.text, block.scale_note, document.conventions)
    caption = document.tables[block.table].caption if block.table is not None else ""
    figures: list[Figure] = []
    texts = [block.text[cell.start : cell.end] for cell in block.cells]
    numeric = [is_value(text) for text in texts]
    label: list[str] = []
    note = "" if _PER_SHARE.search(block.section) else block.scale_note
    for index, (cell, text) in enumerate(zip(block.cells, texts, strict=True)):
        row_label = " ".join(label) or (texts[-1] if numeric[index] and not numeric[-1] else "")
        if _NOTE_COLUMN.fullmatch(cell.header) and _POINTER.fullmatch(text):
            continue
        if numeric[index]:
            unit_cell = next((other for other in texts[index + 1 : index + 2] if _is_unit(other)), "")
            found = _cell_figures(text, cell, f"{row_label} {unit_cell}", note, document.conventions)
            period = _cell_period(cell.header, row_label, caption, document.conventions.day_first)
            if period and text.strip("$€£ ") in ("-", "–", "—"):  # Nil, which must not be mistaken for "not stated".
                found = [Figure(0, len(text), "number", 0.0)]
            found = [replace(figure, period=period, alone=True) for figure in found]
        else:
            found = _prose_figures(text, "", document.conventions)
            found = [replace(figure, alone=figure.end - figure.start == len(text)) for figure in found]
            follows_value = bool(figures) and figures[-1].alone and numeric[index - 1]
            label = [text] if follows_value and not _is_unit(text) else [*label, text]
        figures += (
            replace(f, start=f.start + cell.start, end=f.end + cell.start, label=row_label, column=cell.header)
            for f in found
        )
    return figures


def _is_unit(text: str) -> bool:
    short = len(text.split()) <= 4 and not re.search(r"[1-9]", text) and not is_value(text)
    return short and bool(units.measure_in(text) or units.currency_in(text))


def _cell_figures(text: str, cell: Cell, label: str, note: str, conventions: Conventions) -> list[Figure]:
    plain = re.sub(
        r"(?<=\d) (?=\d{3}\b)", "'", _FOOTNOTE.sub("", narrow(text))
    )  # Within one cell, spaces can only group digits.
    found = figures_in(plain, Conventions(conventions.currency) if cell.number is not None else conventions)
    if len(found) != 1:
        return found
    figure = replace(found[0], start=0, end=len(text))
    value = abs(figure.value) if cell.number is None else tidy(abs(cell.number))
    negative = figure.value < 0 or ("(" in plain and ")" in plain) or plain.startswith("-") or plain.endswith("-")
    figure = replace(figure, value=-value if negative else value)
    if figure.kind not in ("number", "money"):
        return [figure]
    own = (cell.unit, label, cell.header)
    currencies = [code for code in (figure.unit, *map(units.currency_in, own)) if code]
    if not currencies and (measure := next(filter(None, map(units.measure_in, own)), None)):
        return [replace(figure, kind=measure[0], unit=measure[1])]
    scale = units.MONEY_SCALES.get(cell.unit.lower()) or next(filter(None, map(units.scale_in, own)), None)
    if not scale and not _UNSCALED.search(label.strip()) and not _UNSCALED.search(cell.header):
        scale = units.scale_in(note)
        currencies += filter(None, [units.currency_in(note)])
    if currencies:
        dollar = conventions.currency if conventions.currency in units.DOLLARS else units.DOLLAR
        figure = replace(figure, kind="money", unit=next((c for c in currencies if c != units.DOLLAR), dollar))
    return [figure.scaled(scale) if scale and figure.scale == 1 else figure]


@lru_cache(maxsize=4096)
def _cell_period(header: str, label: str, caption: str, day_first: bool | None) -> Period | None:
    period = period_in(header, caption, day_first=day_first) or period_in(label, day_first=day_first)
    if period or re.search(r"[1-9]|change|%", header, re.I) or not _DATES_A_TABLE.search(caption):
        return period
    return period_in(caption, day_first=day_first)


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
            period = period_in(following[0], leading) or period_in(_last_clause(leading), leading)
            figure = replace(figure, period=None if _YEAR_EARLIER.search(following[0]) else period)
        result.append(figure)
    return result


def _last_clause(leading: str) -> str:
    """The words that date a figure from before: "(2024: " does, over the year that opens the sentence."""
    bracket = re.search(r"\([^()]*\d{2}[^()]*$", leading)
    return bracket[0] if bracket else leading


def _takes_scale(text: str, figure: Figure) -> bool:
    """Under "amounts in thousands", a plain sum is scaled; a rate, a count or "$5 million" is not."""
    if figure.scale != 1 or figure.precision < 1 or _PER.match(text, figure.end):
        return False
    if figure.kind == "money":
        return True
    counts_something = re.match(r"\s(?!at\b|for\b|in\b|and\b|of\b|was\b|to\b|from\b|on\b|is\b)\w", text[figure.end :])
    return figure.kind == "number" and "," in text[figure.start : figure.end] and not counts_something
