"""A table cell as a sentence that can be checked on its own."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tieout.evidence import units
from tieout.evidence.document import CELL_SEPARATOR, Block, Cell, Conventions, Document
from tieout.evidence.figures import figures_of
from tieout.evidence.numbers import Figure
from tieout.evidence.periods import period_in
from tieout.retrieval.terms import METRIC, tokens, with_metrics

_SCALE_WORDS = {1e3: "thousand", 1e6: "million", 1e9: "billion", 1e12: "trillion"}
_HAN_SCALE_WORDS = {1e3: "千", 1e4: "万", 1e6: "百万", 1e7: "千万", 1e8: "亿", 1e12: "万亿"}
_HAN_CURRENCIES = {"CNY": "元", "USD": "美元", "$": "美元", "EUR": "欧元", "HKD": "港元", "GBP": "英镑", "JPY": "日元"}
_SIGNS = {"$": "$", "EUR": "€", "GBP": "£"}
_UNITS = {"%": "%", "x": "x", "points": " percentage points", "bps": " basis points"}
_OTHER_SIGN = ("loss", "losses", "deficit", "decrease", "used in", "expense", "benefit")
_HAN = re.compile("[一-鿿]")
_SAYS_NOTHING = re.compile(
    r"(?:values?|amounts?|figures?|details?|terms?|data|results?|descriptions?|comments?|summary|position|actual|reported"
    r"|proposal|[数金][值额据]|内容|说明|情况|备注|条款)?",
    re.I,
)
_COUNTS = re.compile(
    r"(?:stores|warehouses|locations|sites|staff|GPUs|units)(?: (?:at|open)\b.*| \(.*)?$|人数|台数", re.I
)
_CHANGE = re.compile(r"(?:[\s%(),]|y[o/]y|change|chg\.?|growth|同比|增[长速减]|变[动化]|率)+", re.I)
_OF_THE_ROW_ABOVE = re.compile(
    r"[\s%(]*(?:(?:y[o/]y|year[- ]on[- ]year|growth|change|margin|of (?:revenues?|sales|total)"
    r"|同比|增[长速]率?|占比)[\s%),]*)+",
    re.I,
)


@dataclass(frozen=True)
class Labels:
    """What a cell stands under and beside."""

    group: str
    row: str
    column: str
    metric: str = ""  # What the whole table is of.

    @property
    def subject(self) -> str:
        group, row, column = (_without_units(label) for label in (self.group, self.row, self.column))
        parts = ["" if group.casefold() in row.casefold() else group, row, self.metric]
        parts.append(
            "" if _SAYS_NOTHING.fullmatch(column) else re.sub(r"%\s?(?=change|growth)|\s?%$", "", column, flags=re.I)
        )
        return " ".join(filter(None, parts))


def common_metric(lines: Sequence[str], labels: Sequence[str]) -> str:
    """The line item of a table whose labels name none, as one of revenue by segment. `lines` is nearest first."""
    if any(map(_metrics, labels)):
        return ""
    named = next(filter(None, map(_metrics, lines)), [])
    return named[0] if len(named) == 1 else ""


def _metrics(text: str) -> list[str]:
    return [text[token.start : token.end] for token in with_metrics(tokens(text)) if token.term.startswith(METRIC)]


def column_label(header: str, headers: Collection[str]) -> str:
    """The header, with the later of two dated columns if it is the change between them."""
    years = {period.year: other for other in headers if (period := period_in(other))}
    return f"{years[max(years)]} {header}" if len(years) == 2 and _CHANGE.fullmatch(header) else header


def row_label(label: str, above: str) -> str:
    """The label, unless it only makes sense with the row above, as "% growth" does."""
    return f"{_without_units(above)} {label.replace('% ', '')}".strip() if _OF_THE_ROW_ABOVE.fullmatch(label) else label


def figure_statement(labels: Labels, written: str, scale_note: str, conventions: Conventions) -> str:
    """`written` is a cell that holds just a number."""
    figure = _figure(labels, written, scale_note, conventions)
    if figure is None:
        return text_statement(labels, written)
    subject, period = labels.subject, period_in(f"{labels.column} {labels.row}")
    is_forecast = bool(period and period.forecast)
    if _HAN.search(subject):
        return f"{subject}{'预计' * is_forecast}为{'约' * figure.approximate}{_in_chinese(figure)}"
    verb = "is forecast to be" if is_forecast else "was"
    return f"{subject} {verb} {'about ' * figure.approximate}{_in_english(figure)}".strip()


def text_statement(labels: Labels, text: str) -> str:
    subject = labels.subject
    return f"{subject}{'为' if _HAN.search(subject) else ' is '}{text}" if subject else text


def _figure(labels: Labels, written: str, scale_note: str, conventions: Conventions) -> Figure | None:
    """The number as it would be read in a source: scaled by its row, column, group or table."""
    note = labels.group if units.scale_in(labels.group) else scale_note
    is_count = _COUNTS.search(labels.row) or _COUNTS.search(labels.column)
    cells = (Cell(0, len(labels.row)), Cell(len(labels.row) + 1, len(labels.row) + 1 + len(written), labels.column))
    text = f"{labels.row}{CELL_SEPARATOR}{written}"
    row = Block(text, "row", cells=cells, section=labels.group, scale_note="" if is_count else note)
    figures = [f for f in figures_of(Document("", "", conventions=conventions), row) if f.start > len(labels.row)]
    return figures[0] if len(figures) == 1 else None


def _in_english(figure: Figure) -> str:
    scale = figure.scale if figure.scale in _SCALE_WORDS else 1
    amount = f"{_digits(figure, scale)} {_SCALE_WORDS.get(scale, '')}".strip()
    sign, unit = "-" * (figure.value < 0), figure.unit or ""
    if figure.kind == "money":
        return f"{sign}{_SIGNS[unit]}{amount}" if unit in _SIGNS else f"{unit} {sign}{amount}".strip()
    return f"{sign}{amount}{_UNITS.get(unit, f' {unit}')}".strip()


def _in_chinese(figure: Figure) -> str:
    if figure.kind not in ("money", "number") or (figure.unit and figure.unit not in _HAN_CURRENCIES):
        return _in_english(figure)
    scale = figure.scale if figure.scale in _HAN_SCALE_WORDS else 1
    amount = f"{'-' * (figure.value < 0)}{_digits(figure, scale)}{_HAN_SCALE_WORDS.get(scale, '')}"
    return amount + _HAN_CURRENCIES.get(figure.unit or "", "")


def _digits(figure: Figure, scale: float) -> str:
    """To as many places as the draft gives, since they decide how far it may be rounded."""
    places = max(0, round(-math.log10(figure.precision / scale)))
    return f"{abs(figure.value) / scale:,.{places}f}"


def _without_units(label: str) -> str:
    """The value carries its unit and sign, so the "(in millions)" or "(loss)" of a label would only mislead."""

    def is_unit(words: str) -> bool:
        if words.casefold() in _OTHER_SIGN:
            return True
        is_short = len(words.split()) <= 3 and not re.search(r"per|/|of|[1-9]", words)
        return bool(units.scale_in(words)) or (is_short and bool(units.currency_in(words) or units.measure_in(words)))

    label = re.sub(r"\s?[(（]([^()（）]*)[)）]", lambda note: "" if is_unit(note[1]) else note[0], label)
    label = re.sub(r",? ?(?:in )?(?:[A-Z]{0,3}[$€£]|USD|EUR|GBP|RMB) ?(?:mm?|bn|k|[mb]illions?|'?000s?)?$", "", label)
    return re.sub(r"^(?:of which:? |其中[:：]?)", "", label).strip(" :：")
