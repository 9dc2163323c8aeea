"""A report as headings, paragraphs, tables and footnotes: all that PDF and DOCX have in common."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from tieout.evidence.claims import Claim, Operand
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Chart, Entry, Grid, Item, Items, Language, Part, Prose, Report
from tieout.policy.resources import Standing
from tieout.reports.citations import Citations, number, origin, source_of
from tieout.reports.words import stamp_of, verdict_of, words_in

Tone = Literal["red", "amber", "green", "soft"]
COLOURS = {
    "ink": "1B2430", "soft": "5B6675", "rule": "C9CFD8", "wash": "F3F5F8", "navy": "14365F", "red": "A3231B",
    "amber": "8F5200", "green": "1D6B3C",
}  # fmt: skip
LINE_COLOURS = ("navy", "ink", "amber", "green")
_TONES: dict[str, Tone] = {
    **dict.fromkeys(("critical", "high", "decline", "contradicted"), "red"),
    **dict.fromkeys(("medium", "defer", "unverified", "insufficient_evidence"), "amber"),
    **dict.fromkeys(("approve", "approve_with_conditions", "answered", "supported"), "green"),
}
_FOOTNOTE_WIDTH = 130  # In Latin letters. A longer quote is cut there, and given whole at the end.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_NARROWEST_COLUMN, _WIDEST_COLUMN = 9, 60
_LINE_WIDTH, _CELL_MARGINS = 100, 2.3  # In digits of a table's type.
_FEWEST_ABREAST = 5


class Run(BaseModel, frozen=True):
    """`note` is a footnote's first mark, and `again` a later one. The text of either is its number."""

    text: str
    style: Literal["plain", "bold", "italic", "soft", "code", "tag", "note", "again", "raised", "working"] = "plain"
    tone: Tone = "soft"


Line = tuple[Run, ...]


class Heading(BaseModel, frozen=True):
    type: Literal["heading"] = "heading"
    level: int
    text: str


class Paragraph(BaseModel, frozen=True):
    line: Line
    notes: tuple[tuple[str, Line], ...] = ()


class Paragraphs(BaseModel, frozen=True):
    type: Literal["paragraphs"] = "paragraphs"
    style: Literal["paragraphs", "bullets", "numbers"] = "paragraphs"
    items: tuple[Paragraph, ...]


class Table(BaseModel, frozen=True):
    type: Literal["table"] = "table"
    columns: tuple[str, ...]
    rows: tuple[tuple[Line, ...], ...]
    shares: tuple[float, ...]  # Of the page's width.
    to_the_right: tuple[bool, ...]
    working: str | None = None  # Its mark, if it is one of the workings.


Block = Heading | Paragraphs | Table | Chart


class Typeset(BaseModel, frozen=True):
    language: Language
    title: str
    subtitle: str
    stamp: str
    stamp_tone: Tone
    page_of: str
    verdict: str
    tone: Tone
    lead: Line
    blocks: tuple[Block, ...]
    footnotes: tuple[str, ...]


def typeset(report: Report, standing: Standing) -> Typeset:
    setter = _Setter(report)
    lead = (*setter.sentences(report.lead), Run(text=_printable(report.basis)))
    blocks = (*setter.sections(), *setter.workings(), *setter.long_quotes())
    return Typeset(
        language=report.language,
        title=_printable(report.title),
        subtitle=_printable(report.subtitle),
        stamp=_printable(stamp_of(standing, report.language)),
        stamp_tone="green" if standing.state == "final" and not standing.is_stale else "amber",
        page_of=setter.words["page_of"],
        verdict=verdict_of(report),
        tone=_TONES.get(report.verdict.lower(), "amber"),
        lead=lead,
        blocks=blocks,
        footnotes=tuple(setter.cited(quote, _clipped(quote.quote)) for _, quote in setter.noted.values()),
    )


class _Setter:
    """Footnotes are numbered as they are met, so its methods must be called in reading order."""

    def __init__(self, report: Report) -> None:
        self.report, self.words, self.citations = report, words_in(report.language), Citations.of(report)
        self.noted: dict[tuple[str, str], tuple[int, Evidence]] = {}

    def sections(self) -> Iterator[Block]:
        for section in sorted(self.report.sections, key=lambda section: not section.first_page):
            yield Heading(level=1, text=_printable(section.title))
            for part in section.parts:
                if not isinstance(part, Prose) and part.title:
                    yield Heading(level=2, text=_printable(part.title))
                yield from map(self._part, _narrowed(part) if isinstance(part, Grid) else [part])

    def workings(self) -> Iterator[Block]:
        if self.citations.workings:
            yield Heading(level=1, text=self.words["workings"])
        for n, claim in self.citations.workings.values():
            rows = [
                (_code(o.name), _plain(number(o.value, o.name)), (*_plain(origin(o, self.words)), *self._marks(o)))
                for o in claim.operands
            ]
            rows += (
                (_code(c.name), (Run(text=number(c.value, c.name), style="bold"),), _code(f"= {c.formula}"))
                for c in claim.calculations
            )
            yield Table(
                columns=(f"W{n}", "", ""), rows=tuple(rows), shares=(0.37, 0.14, 0.49),
                to_the_right=(False, True, False), working=f"W{n}",
            )  # fmt: skip

    def long_quotes(self) -> Iterator[Block]:
        lines = [
            Paragraph(line=(Run(text=f"{n}. ", style="bold"), *_plain(self.cited(quote, quote.quote))))
            for n, quote in self.noted.values()
            if _clipped(quote.quote) != quote.quote
        ]
        if lines:
            yield Heading(level=1, text=self.words["in_full"])
            yield Paragraphs(items=tuple(lines))

    def cited(self, quote: Evidence, words: str) -> str:
        context = f" ({quote.context.replace('column “', self.words['column'])})" if quote.context else ""
        return _printable(f"{source_of(quote, self.report)}: “{words}”{context}")

    def sentences(self, claims: Sequence[Claim]) -> Line:
        return tuple(run for claim in claims for run in (*self._entry(claim, in_prose=True), Run(text=" ")))

    def _part(self, part: Part) -> Block:
        match part:
            case Grid():
                return self._table(part)
            case Prose():
                return Paragraphs(items=tuple(Paragraph(line=self.sentences(claims)) for claims in part.paragraphs))
            case Items():
                return Paragraphs(style=part.style, items=tuple(map(self._item, part.items)))
        return part

    def _table(self, grid: Grid) -> Table:
        rows = tuple(tuple(map(self._entry, row)) for row in grid.rows)
        return Table(
            columns=tuple(map(_printable, grid.columns)),
            rows=rows,
            shares=_shares(grid.columns, [["".join(run.text for run in line) for line in row] for row in rows]),
            to_the_right=tuple(grid.is_numeric and n > 0 for n in range(len(grid.columns))),
        )

    def _item(self, item: Item) -> Paragraph:
        runs = []
        if item.tag:
            tag = self.words.get(item.tag, item.tag)
            runs += [Run(text=tag, style="tag", tone=_TONES.get(item.tag.lower(), "soft")), Run(text=" ")]
        if item.title:
            stop = "" if item.title.endswith(("?", "？")) else self.words["stop"]
            runs.append(Run(text=_printable(f"{item.title}{stop} "), style="bold"))
        line = (*runs, *self._entry(item.body))
        return Paragraph(line=line, notes=tuple((_printable(label), self._entry(note)) for label, note in item.notes))

    def _entry(self, entry: Entry, *, in_prose: bool = False) -> Line:
        if isinstance(entry, str):
            return _plain(entry)
        runs = [Run(text=_printable(entry.text), style="italic" if in_prose and entry.kind == "inference" else "plain")]
        if label := self.citations.author(entry, in_prose=in_prose):
            runs.append(Run(text=f" ({self.words[label]})", style="soft"))
        marks, is_bare_figure = self._marks(entry), runs[-1].text[-1:].isdigit()
        runs += [*[Run(text="\u202f")] * is_bare_figure, *marks]  # Or a mark would read as a power.
        if working := self.citations.working(entry):
            runs += [*[Run(text=",", style="raised")] * bool(marks), Run(text=f"W{working}", style="working")]
        return tuple(runs)

    def _marks(self, holder: Claim | Operand) -> Line:
        styles: dict[int, Literal["note", "again"]] = {}
        for _, quote in self.citations.marks(holder):
            key = self.cited(quote, ""), quote.quote
            style: Literal["note", "again"] = "again" if key in self.noted else "note"
            styles.setdefault(self.noted.setdefault(key, (len(self.noted) + 1, quote))[0], style)
        runs = [(Run(text=",", style="raised"), Run(text=str(n), style=style)) for n, style in sorted(styles.items())]
        return tuple(run for pair in runs for run in pair)[1:]


def _narrowed(grid: Grid) -> list[Grid]:
    """A table of figures that is too wide for the page goes on below, so that no number is broken."""
    count = len(grid.columns) - 1
    if not grid.is_numeric or count <= _FEWEST_ABREAST or _fits(grid):
        return [grid]
    for pieces in range(2, count):
        abreast = -(-count // pieces)
        grids = [_columns_of(grid, slice(start, start + abreast)) for start in range(1, count + 1, abreast)]
        if abreast <= _FEWEST_ABREAST or all(map(_fits, grids)):
            break
    return grids


def _columns_of(grid: Grid, kept: slice) -> Grid:
    rows = tuple((row[0], *row[kept]) for row in grid.rows)
    return grid.model_copy(update={"columns": (grid.columns[0], *grid.columns[kept]), "rows": rows})


def _fits(grid: Grid) -> bool:
    rows = [[entry if isinstance(entry, str) else entry.text for entry in row] for row in grid.rows]
    room = [share * _LINE_WIDTH - _CELL_MARGINS for share in _shares(grid.columns, rows)]
    return all(_width(word) <= room[n] for row in rows for n, cell in enumerate(row) if n for word in cell.split())


def _shares(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[float, ...]:
    widths = (
        max(_NARROWEST_COLUMN, _width(head) * 0.6, *(_width(row[n]) for row in rows)) for n, head in enumerate(columns)
    )
    capped = [min(width, _WIDEST_COLUMN) + 4 for width in widths]
    return tuple(width / sum(capped) for width in capped)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text.replace("\t", " · "))


def _plain(text: str) -> Line:
    return (Run(text=_printable(text)),)


def _code(text: str) -> Line:
    return (Run(text=_printable(text), style="code"),)


def _width(text: str) -> int:
    return len(text) + sum(character >= "⺀" for character in text)


def _clipped(quote: str) -> str:
    """Between words, and never inside a number."""
    if _width(quote) <= _FOOTNOTE_WIDTH + 30:
        return quote
    kept = quote[: _FOOTNOTE_WIDTH * len(quote) // _width(quote)]
    return re.sub(r"[\s，；、。][^\s，；、。]{0,30}$|[\d,.]+$", "", kept) + " …"
