"""A bundle's credit model run again, and the memo's tables against it."""

import re

from tieout.checking.sourcing import is_same_figure
from tieout.evidence.numbers import figures_in
from tieout.evidence.report import Entry, Grid, Report
from tieout.service.verifying.notes import Notes, short
from tieout.underwriting.credit import recomputing
from tieout.underwriting.credit.result import Credit
from tieout.underwriting.memo.model_tables import ModelTables
from tieout.underwriting.wording import Words

_LONGEST_MODEL_MONTHS, _MOST_DRIVERS = 1_200, 1_000
_NEGATIVE = re.compile(r"[-−(]\D*\d")


def rerun(credit: Credit, report: Report, notes: Notes) -> dict[str, float]:
    """Its results, under the names that claims give them."""
    notes.faults += (f"In the credit model, {name} does not recompute." for name in recomputing.steps_that_fail(credit))
    months = (driver.value for driver in credit.drivers if driver.name in ("horizon", "loan_months"))
    try:
        if max(months) > _LONGEST_MODEL_MONTHS or len(credit.drivers) > _MOST_DRIVERS:
            raise ValueError
        cases = recomputing.cases_of(credit)
        differing, results = list(recomputing.results_that_differ(credit, cases)), recomputing.results_by_name(cases)
        tables = ModelTables(Words(report.language), credit.currency, cases, credit.stresses)
        grids = {"cash flow": tables.cash_flow(), "stresses": tables.stresses()}
        grids |= {"recovery": tables.recovery()} if cases["base"].drivers.loan else {}
    except (ArithmeticError, LookupError, TypeError, ValueError):  # Its drivers are whatever the file says.
        notes.faults.append("The credit model cannot be run on its drivers.")
        return {}
    notes.faults += (f"The credit model, run again, gives other figures for: {name}." for name in differing)
    notes.recomputed |= {*credit.workings, *credit.drivers}
    if taken := recomputing.results_not_rerun(credit, cases):
        notes.unchecked.append(
            f"These parts of the credit model, and their tables, which need the room or settings: {', '.join(taken)}."
        )
    for name, grid in grids.items():
        _compare(name, grid, report, notes)
    return results


def _compare(name: str, worked: Grid, report: Report, notes: Notes) -> None:
    """Another version may head a table otherwise, so one that is not found is no fault."""
    grids = (part for section in report.sections for part in section.parts if isinstance(part, Grid))
    if not (alike := [grid for grid in grids if _frame_of(grid) == _frame_of(worked)]):
        notes.unchecked.append(
            f"The memo's table of {name}: it has none with the rows and columns that the model gives."
        )
    notes.faults += (
        f"The memo's table of {name} has {short(_text(cell))} for “{_text(row[0])}” under “{column}”, "
        f"and the model gives {_text(right)}."
        for grid in alike
        for row, right_row in zip(grid.rows, worked.rows, strict=True)
        for column, cell, right in zip(grid.columns, row, right_row, strict=True)
        if not _agree(_text(cell), _text(right))
    )


def _frame_of(grid: Grid) -> object:
    return grid.columns, [(row[:1], len(row)) for row in grid.rows]


def _agree(cell: str, right: str) -> bool:
    """Another version may write a figure otherwise, or to more digits."""
    shown, worked = figures_in(cell), figures_in(right)
    is_alike = len(shown) == len(worked) == 1 and bool(_NEGATIVE.search(cell)) == bool(_NEGATIVE.search(right))
    return cell == right or (is_alike and is_same_figure(shown[0], worked[0]))


def _text(entry: Entry) -> str:
    return entry if isinstance(entry, str) else entry.text
