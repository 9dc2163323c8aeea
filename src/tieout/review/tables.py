"""A draft's table as claims: one for each figure, and one for each sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tieout.evidence.document import Conventions
from tieout.evidence.figures import is_value
from tieout.evidence.units import scale_in
from tieout.readers.pieces import Piece, Slot
from tieout.readers.tables import with_headers
from tieout.reports.checked import Cell, Position, Stretch
from tieout.review.cells import Labels, column_label, common_metric, figure_statement, row_label, text_statement
from tieout.review.citations import unlinked
from tieout.review.prose import Prose
from tieout.review.screening import has_verb, states_a_figure, states_an_amount, why_left_out
from tieout.review.worksheet import Worksheet

_SOURCE_COLUMN = re.compile(
    r"(?:sources?|ref(?:erence)?s?\.?|citations?|(?P<page>pages?|页码)|(?:资料|数据)?来源|出处|依据)", re.I
)
_SERIAL_COLUMN = re.compile(r"#|no\.?|序号", re.I)
_OPINION_COLUMN = re.compile(
    r"(?:our )?(?:rating|severity|assessment|view|take|recommendation|action|priority|likelihood|risk level)s?"
    r"|评[级价估]|建议|风险等级",
    re.I,
)
_BLANK = re.compile(r"[\W_]*|n\.?/?[am]\.?|tb[cd]|不适用", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")
_CLOSES_A_GROUP = re.compile(r"total\b|[合总小]计", re.I)
_LONGEST_LABEL = 60  # Characters.


@dataclass(frozen=True)
class Surroundings:
    context: tuple[str, ...]  # Nearest first, and the draft's title last.
    references: tuple[str, ...]
    scale_note: str
    conventions: Conventions


@dataclass(frozen=True)
class _Row:
    slots: tuple[Slot, ...]  # With their headers, and without marks or citations.
    prose: tuple[Prose, ...]
    place: Position
    is_header: bool


def enter_table(
    sheet: Worksheet, pieces: Sequence[Piece], places: Sequence[Position], around: Surroundings
) -> tuple[tuple[Cell, ...], ...]:
    """Enter the table's claims on `sheet`, and return its cells."""
    rows = list(_rows(sheet, pieces, places))
    corners = [row.slots[0].text for row in rows if row.is_header and row.slots[0].left < _label_edge(rows)]
    note = next(filter(scale_in, corners), around.scale_note)
    context = [*around.context, *(corner for corner in corners if not scale_in(corner) or "(" in corner[1:])]
    over_numbers = {slot.header for row in rows for slot in row.slots[1:] if is_value(slot.text)}
    labels = [*over_numbers, *(row.slots[0].text for row in rows if not row.is_header)]
    metric = common_metric([*corners, *around.context[:-1]], labels)
    table = _Table(sheet, replace(around, scale_note=note, context=tuple(context)), {}, over_numbers, metric)
    widest = max((row.slots for row in rows), key=len)
    return tuple(_laid_out(row.slots, table.cells(row), widest, on_a_page=bool(pieces[0].page)) for row in rows)


def _label_edge(rows: Sequence[_Row]) -> float:
    return min((row.slots[0].right for row in rows if not row.is_header), default=0)


def _rows(sheet: Worksheet, pieces: Sequence[Piece], places: Sequence[Position]) -> Iterator[_Row]:
    prose = [tuple(sheet.prose(slot.text) for slot in piece.slots) for piece in pieces]
    plain = [
        replace(piece, slots=tuple(replace(s, text=p.whole().plain) for s, p in zip(piece.slots, cells, strict=True)))
        for piece, cells in zip(pieces, prose, strict=True)
    ]
    declared = {slot.left: slot.text for slot in plain[0].slots} if sheet.is_markdown and plain[0].opens_table else {}
    for n, (row, is_header) in enumerate(with_headers(plain)):
        # In Markdown only the first row is a header, unless a later one names new periods.
        is_header = (n == 0 or (is_header and bool(re.search(r"\d\d", row.text)))) if declared else is_header
        has_amounts = any(states_an_amount(slot.text) and not scale_in(slot.text) for slot in row.slots[1:])
        slots = tuple(
            replace(slot, header=declared.get(slot.left, "") if n and declared else slot.header) for slot in row.slots
        )
        if is_header and declared:
            declared = {} if has_amounts else declared | {slot.left: slot.text for slot in row.slots}
        yield _Row(slots, prose[n], places[n], is_header and not has_amounts)


@dataclass
class _Table:
    sheet: Worksheet
    around: Surroundings
    column_references: dict[str, tuple[str, ...]]
    over_numbers: set[str]  # Such headers are set to the right, as their columns are.
    metric: str
    group: str = ""
    above: str = ""

    def cells(self, row: _Row) -> list[Cell]:
        if row.is_header:
            self.group = ""
            self.column_references |= {s.text: p.whole().references for s, p in zip(row.slots, row.prose, strict=True)}
            return [
                Cell(stretches=self._label(row, n), is_header=True, is_number=slot.text in self.over_numbers)
                for n, slot in enumerate(row.slots)
            ]
        if len(row.slots) == 1 and not is_value(row.slots[0].text):
            self.group = row.slots[0].text[:_LONGEST_LABEL]
            return [Cell(stretches=self._label(row, 0), is_header=True)]
        cells, named, cited = [], list[str](), self._row_references(row)
        for n, slot in enumerate(row.slots):
            is_number = is_value(slot.text)
            stretches: tuple[Stretch, ...]
            if _SOURCE_COLUMN.fullmatch(slot.header) and n and not states_an_amount(slot.text):
                stretches, is_number = (Stretch(text=row.prose[n].whole().shown),), False
            elif _BLANK.fullmatch(slot.text) or (n == 0 and _SERIAL_COLUMN.fullmatch(slot.header)):
                stretches = (Stretch(text=row.prose[n].whole().shown),)
            elif _is_label(row.slots, n, has_label=bool(named)):
                named = [*(named if n and not is_value(row.slots[n - 1].text) else ()), slot.text]
                stretches, is_number = self._label(row, n), False
                cited = (*cited, *row.prose[n].whole().references)
            else:
                label, column = row_label(" ".join(named), self.above), column_label(slot.header, self.over_numbers)
                labels = Labels(self.group, label, column, self.metric if is_number else "")
                inherited = cited or self.column_references.get(slot.header) or self.around.references
                stretches = tuple(self._claims(row, n, labels, inherited))
            cells.append(Cell(stretches=stretches, is_number=is_number))
        label = " ".join(named)
        self.above = label if row_label(label, self.above) == label else self.above
        self.group = "" if _CLOSES_A_GROUP.match(label) else self.group
        return cells

    def _row_references(self, row: _Row) -> tuple[str, ...]:
        cited: list[str] = []
        for slot, prose in zip(row.slots[1:], row.prose[1:], strict=True):
            cell = prose.whole()
            if (column := _SOURCE_COLUMN.fullmatch(slot.header)) and not states_an_amount(slot.text):
                words = (
                    f"p. {cell.plain}" if column["page"] and cell.plain[:1].isdigit() else unlinked(cell.written, {})
                )
                cited += cell.references if cell.references and not cell.plain else [words]
        return tuple(words for words in cited if not _BLANK.fullmatch(words))

    def _label(self, row: _Row, n: int) -> tuple[Stretch, ...]:
        """A label is checked with each of its cells, and by itself too if it says something of its own."""
        text = row.slots[n].text
        if (states_an_amount(text) and not scale_in(text)) or (text.endswith((".", "。")) and has_verb(text)):
            return tuple(self._claims(row, n, Labels("", "", ""), self._row_references(row) or self.around.references))
        return (Stretch(text=row.prose[n].whole().shown),)

    def _claims(self, row: _Row, n: int, labels: Labels, inherited: Sequence[str]) -> Iterator[Stretch]:
        around, place = self.around, row.place.model_copy(update={"column": n + 1})
        if is_value(text := row.slots[n].text):
            statement = figure_statement(labels, text, around.scale_note, around.conventions)
            yield self.sheet.claim(row.prose[n].whole(), statement, around.context, inherited, place)
            return
        earlier: list[str] = []
        for sentence in row.prose[n].sentences():
            stands_alone = bool(earlier) or has_verb(sentence.plain)
            statement = sentence.plain if stands_alone else text_statement(labels, sentence.plain)
            reason = why_left_out(f"{labels.row.rstrip(':')}: {sentence.plain}", is_cited=bool(sentence.references))
            reason = reason or (why_left_out(statement, is_cited=bool(sentence.references)) if stands_alone else None)
            if _OPINION_COLUMN.fullmatch(labels.column) and not states_a_figure(sentence.plain):
                reason = "opinion"
            context = [*earlier, labels.subject if stands_alone else "", *around.context]
            yield (
                self.sheet.leave(sentence, reason, place)
                if reason
                else self.sheet.claim(sentence, statement, context, inherited, place)
            )
            earlier.insert(0, sentence.plain)


def _is_label(slots: Sequence[Slot], n: int, *, has_label: bool) -> bool:
    """The first words of a row are its label, and so are short ones that lead up to a number."""
    text = slots[n].text
    if is_value(text):
        return n == 0 and len(slots) > 1 and bool(_YEAR.fullmatch(text))
    if not has_label:
        return n < len(slots) - 1
    leads_to_number = n + 1 < len(slots) and is_value(slots[n + 1].text) and not is_value(slots[n - 1].text)
    opens_a_pair = n + 1 < len(slots) and n % 2 == 0 and not slots[n].header
    return (leads_to_number or opens_a_pair) and len(text) <= _LONGEST_LABEL and not re.search(r"\d", text)


def _laid_out(
    slots: Sequence[Slot], cells: Sequence[Cell], widest: Sequence[Slot], *, on_a_page: bool
) -> tuple[Cell, ...]:
    """The row with its empty cells put back. On a page, the fullest row shows where the columns are."""
    row: list[Cell] = []
    column = 0
    for slot, cell in zip(slots, cells, strict=True):
        first, span = int(slot.left), int(slot.right - slot.left)
        if on_a_page:
            gaps = [max(other.left - slot.right, slot.left - other.right, 0) for other in widest]
            first, span = gaps.index(min(gaps)), 1
        row += [Cell(is_header=cell.is_header)] * (first - column)
        row.append(cell.model_copy(update={"columns": span}))
        column = max(first, column) + span
    return tuple(row)
