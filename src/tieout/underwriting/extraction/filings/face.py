"""Results from the face of the financial statements. The notes reuse their labels for parts of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from tieout.checking.mentions import Mention, plain_label
from tieout.evidence.numbers import Figure
from tieout.evidence.periods import Period
from tieout.underwriting.cues import Cues
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.vocabulary import cues
from tieout.underwriting.extraction.ranker import LABELLED, Candidate, signed
from tieout.underwriting.extraction.statements import Statement, statement_of

ON_THE_FACE = LABELLED + 0.95  # Above any other label.
DEBTS = ("total_debt", "debt_current", "debt_noncurrent")
_LONGEST_STATEMENT = 50  # Rows.
_WIDEST_GAP = 9  # Blocks between two rows of one statement, as at a page break.


@dataclass(frozen=True)
class Row:
    block: int
    label: str
    cells: Sequence[Mention]

    def rank(self, labels: Cues) -> int | None:
        """A bare "Total" is known by the heading above it."""
        options = self.cells[0].labels if self.label in ("", "total") else (self.label,)
        return min((rank for label in options if (rank := labels.rank(label)) is not None), default=None)

    def is_a(self, labels: Cues) -> bool:
        return self.rank(labels) is not None


def face_results(filing: Filing) -> list[Statement]:
    """For each field and period the first statement's value, or a later one that gives it to more digits."""
    rows = list(_rows(filing))
    best: dict[tuple[str, Period | None], Statement] = {}
    income = list(_income_statements(filing, rows))
    has_depreciation = any(statement.fact.field == "depreciation" for statement in income)
    for statement in (
        *income,
        *_balance_sheets(filing, rows),
        *(() if has_depreciation else _cash_flows(filing, rows)),
    ):
        known = best.setdefault((statement.fact.field, statement.period), statement).fact
        is_same = abs(float(known.value) - float(statement.fact.value)) <= known.precision
        if is_same and statement.fact.precision < known.precision:
            best[statement.fact.field, statement.period] = statement
    return list(best.values())


def _rows(filing: Filing) -> Iterator[Row]:
    for number, mentions in filing.by_block.items():
        cells = [mention for mention in mentions if _is_a_result(mention.figure)]
        # Columns for segments repeat a period.
        if cells and len({cell.figure.period for cell in cells}) == len(cells):
            yield Row(number, plain_label(cells[0].figure.label), cells)


def _is_a_result(figure: Figure) -> bool:
    is_sum = figure.alone and figure.kind in ("money", "number") and figure.period and not figure.period.forecast
    return bool(is_sum) and not cues("face.not_a_result").search(figure.column.lower())


def _run(rows: Sequence[Row], start: int, step: int) -> list[Row]:
    """The rows from one onwards, or backwards, for as long as they could be of one statement."""
    run = [rows[start]]
    for row in rows[start::step][1:_LONGEST_STATEMENT]:
        if abs(row.block - run[-1].block) > _WIDEST_GAP:
            break
        run.append(row)
    return run


def _income_statements(filing: Filing, rows: Sequence[Row]) -> Iterator[Statement]:
    for index in (index for index, row in enumerate(rows) if row.is_a(field_specs()["net_income"].rows)):
        above = _lines_above(rows, index)
        revenue = _best(_revenue_lines(above), "revenue")
        if revenue and any(cues("face.subtotal").search(row.label) for row in above):
            interest = _best(above, "interest_expense")
            yield from (_stated(filing, "revenue", cell) for cell in revenue.cells)
            yield from (_stated(filing, "net_income", cell) for cell in rows[index].cells)
            costs = filter(_is_an_expense, interest.cells if interest else ())
            yield from (_stated(filing, "interest_expense", cell) for cell in costs)
            yield from _line(filing, above, "operating_income")
            yield from _line(filing, above, "depreciation")


def _cash_flows(filing: Filing, rows: Sequence[Row]) -> Iterator[Statement]:
    for index in (index for index, row in enumerate(rows) if row.is_a(field_specs()["operating_cash_flow"].rows)):
        yield from _line(filing, _lines_above(rows, index), "depreciation")


def _line(filing: Filing, rows: Sequence[Row], field: str) -> list[Statement]:
    row = _best(rows, field)
    return [_stated(filing, field, cell) for cell in row.cells] if row else []


def _lines_above(rows: Sequence[Row], index: int) -> list[Row]:
    bottom_lines = field_specs()["net_income"].rows
    periods = {cell.figure.period for cell in rows[index].cells}
    own = takewhile(
        lambda row: row.cells[0].figure.period in periods and not row.is_a(bottom_lines), _run(rows, index, -1)[1:]
    )
    return list(own)[::-1]


def _revenue_lines(rows: Sequence[Row]) -> list[Row]:
    """The lines before the first cost. Where segments stand above the whole, the last such lines that give a total."""
    runs = [
        list(run)
        for is_cost, run in groupby(rows, lambda row: bool(cues("face.cost").search(row.label)))
        if not is_cost
    ]
    whole = [run for run in runs if any(row.rank(field_specs()["revenue"].rows) in (0, 1) for row in run)]
    return (whole[-1:] or runs or [[]])[0] if len(runs) > 1 else []


def _is_an_expense(cell: Mention) -> bool:
    """On a line for "interest expense (income)", the brackets show which sign an expense has."""
    label, value = cell.figure.label.lower(), cell.figure.value
    if "income" not in label:
        return bool(value)
    return value < 0 if "(expense" in label or "(cost" in label else value > 0 and "(income" in label


def _best(rows: Sequence[Row], field: str) -> Row | None:
    ranked = [(rank, row) for row in rows if (rank := row.rank(field_specs()[field].rows)) is not None]
    best = [row for rank, row in ranked if rank == min(rank for rank, _ in ranked)]
    return best[0] if len(best) == 1 else None  # Two lines of one standing are parts of an unlabelled total.


def _balance_sheets(filing: Filing, rows: Sequence[Row]) -> Iterator[Statement]:
    for index in (index for index, row in enumerate(rows) if row.is_a(cues("face.total_assets"))):
        below = _run(rows, index, 1)
        liabilities = below[1 : next((n + 1 for n, row in enumerate(below) if row.is_a(cues("face.closing"))), 0)]
        cash = next((row for row in _run(rows, index, -1) if row.is_a(field_specs()["cash"].rows)), None)
        if cash and any(row.is_a(cues("face.current_total")) for row in liabilities):
            yield from (_stated(filing, "cash", cell) for cell in cash.cells)
            yield from _line(filing, _current_assets(rows, index, cash), "short_term_investments")
            yield from _debts(filing, liabilities)


def _current_assets(rows: Sequence[Row], total: int, cash: Row) -> list[Row]:
    """The lines from cash down to their subtotal. Securities further down are held for longer."""
    assets = [row for row in reversed(_run(rows, total, -1)) if row.block >= cash.block]
    return assets[: next((n for n, row in enumerate(assets) if row.is_a(cues("face.current_assets"))), 0)]


def _debts(filing: Filing, liabilities: Sequence[Row]) -> Iterator[Statement]:
    lines: defaultdict[tuple[str, Period | None], list[Statement]] = defaultdict(list)
    field = "debt_noncurrent"
    for row in reversed(liabilities):  # A line is of the kind of the subtotal below it.
        if row.is_a(cues("face.current_total")):
            field = "debt_current"
        elif row.is_a(cues("face.other_total")):
            field = "debt_noncurrent"
        elif cues("face.debt").search(row.label) and not cues("face.not_debt").search(row.label):
            for line in (_stated(filing, field, cell) for cell in row.cells if cell.figure.value):
                lines[field, line.period].insert(0, line)
                lines["total_debt", line.period].insert(0, line)
    return (_sum(field, parts) for (field, _), parts in lines.items())


def _sum(field: str, lines: list[Statement]) -> Statement:
    parts = tuple(float(line.fact.value) for line in lines)
    quotes = tuple(quote for line in lines for quote in line.quotes)
    is_pair = [line.fact.field for line in lines] == ["debt_current", "debt_noncurrent"]
    total = lines[0].changed(
        field=field,
        value=round(sum(parts)),
        evidence=tuple(quote.id for quote in quotes),
        parts=parts if len(parts) > 1 else (),
        formula="debt_current + debt_noncurrent" if is_pair else None,
    )
    return total.model_copy(update={"quotes": quotes})


def _stated(filing: Filing, field: str, cell: Mention) -> Statement:
    spec, figure = field_specs()[field], cell.figure
    candidate = Candidate(cell, signed(spec, cell, figure.value), figure.precision, ON_THE_FACE, plausible=True)
    return statement_of(spec, filing.profile, candidate, 1, filing.currency)
