"""The credit model's front sheets: its results, and the inputs that they follow from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tieout.evidence.report import Report
from tieout.reports.citations import origin
from tieout.reports.report_sheets import sources_of
from tieout.reports.sheets import MONEY, TIMES, Book, Content, Formula, Number, Text, translated
from tieout.reports.words import words_in
from tieout.underwriting.credit.labels import case_label, operand_label
from tieout.underwriting.credit.projection import by_year
from tieout.underwriting.credit.recomputing import cases_of
from tieout.underwriting.credit.result import Credit
from tieout.underwriting.credit.stresses import CHANGES
from tieout.underwriting.wording import Words
from tieout.underwriting.workbook.case_sheet import COLUMNS, NONE, CaseSheet

_FLOWS = {
    "contract_revenue": 1, "merchant_revenue": 1, "variable_costs": -1, "fixed_costs": -1, "prepayment_credit": -1,
    "cfads": 1, "payment": -1,
}  # fmt: skip
_LOAN_TERMS = ("loan_amount", "loan_rate", "loan_months", "loan_balloon", "loan_interest_only_months")
_STRESSES = {
    "merchant_price_fall_pct": "Fall in the merchant price, %",
    "utilization_fall_points": "Fall in utilisation, points",
    "power_price_rise_pct": "Rise in the power price, %",
    "interest_rise_points": "Rise in interest, points",
    "capex_rise_pct": "Rise in capex, %",
    "delay_months": "Months of delay",
    "customer_lost_after_months": "Customer lost after month",
    "idle_months": "Months until its GPUs are sold again",
    "upside_price_rise_pct": "Rise in the merchant price, %",
}


class CreditModel:
    """Its front sheets are placed when it is made, and the cases' sheets by `add_cases`."""

    def __init__(self, book: Book, report: Report, credit: Credit) -> None:
        self.book, self.report, self.credit, self.words = book, report, credit, Words(report.language)
        self.results = book.sheet(self.words("Credit model"), (40, *[16] * max(12, len(by_year(credit.months)))))
        self.inputs = book.sheet(self.words("Inputs"), (44, 18, 9, 72, 36))

    def add_cases(self) -> None:
        cells = self._inputs()
        sizes = self._stresses()
        sheets: dict[str, CaseSheet] = {}
        for number, (name, case) in enumerate(cases_of(self.credit).items()):
            if base := sheets.get("base"):
                formulas = {key: base.outside(key) for key in base.case.drivers.by_name()}
                changes = {key: translated(formula, formulas | sizes) for key, formula in CHANGES[name].items()}
            else:
                formulas, changes = self._drivers(cells), {}
            tab = self.words("Stress {number}", number=number) if number else self.words("Base case")
            sheets[name] = CaseSheet(self.book, self.words, tab, self._label(name), case, formulas | changes)
        self._results(sheets)

    def _drivers(self, cells: Mapping[str, str]) -> dict[str, str]:
        """A stated payment holds only for the loan that it was stated for. Otherwise a new rate would move nothing."""
        formulas = {driver.name: translated(driver.formula, cells) for driver in self.credit.drivers}
        if stated := formulas.get("loan_stated_payment"):
            terms = (driver for driver in self.credit.drivers if driver.name in _LOAN_TERMS)
            is_as_stated = ",".join(f"ABS({formulas[term.name]}-{term.value!r})<0.000001" for term in terms)
            formulas["loan_stated_payment"] = f"IF(AND({is_as_stated}),{stated},0)"
        return formulas

    def _inputs(self) -> dict[str, str]:
        words, sheet, cells = self.words, self.inputs, dict[str, str]()
        self._head("Input", "Value", "Unit", "Basis", "Name")
        sheet.native.freeze_panes(1, 0)
        for operand in self.credit.inputs:
            basis = sources_of(operand.evidence, self.report) or origin(operand, words_in(words.language))
            value = Number(operand.value, style="input")
            row = sheet.add(operand_label(words, operand.name), value, operand.unit, basis, Text(operand.name, "note"))
            cells[operand.name] = sheet.cell(row, 1)
        for name in self.credit.unknown:
            sheet.add(operand_label(words, name), "", "", words("Not found, and left out"))
        sheet.add()
        self._head("Worked out", "Value", "", "Formula", "Name")
        for step in self.credit.workings:
            value_ = Formula(translated(step.formula, cells), step.value)
            row = sheet.add(operand_label(words, step.name), value_, "", step.formula, Text(step.name, "note"))
            cells[step.name] = sheet.cell(row, 1)
        return cells

    def _stresses(self) -> dict[str, str]:
        sheet = self.inputs
        sheet.add()
        self._head("Size of each stress", "Value", "", "", "Name")
        return {
            name: sheet.cell(
                sheet.add(self.words(_STRESSES[name]), Number(size, style="input"), "", "", Text(name, "note")), 1
            )
            for name, size in self.credit.stresses.items()
        }

    def _results(self, sheets: Mapping[str, CaseSheet]) -> None:
        words, sheet, base = self.words, self.results, sheets["base"]
        sheet.add(Text(words("Cash flow"), "title"))
        text = "The base case, in {unit}. It leaves out tax, inflation, ramp-up and working capital."
        sheet.add(Text(words(text, unit=self.credit.currency), "note"))
        text = "The sheets hold {months} months. A longer tenor or horizon gives #N/A: correct it in a new run."
        sheet.add(Text(words(text, months=12 * len(base.years)), "note"))
        titles = (words("Year {year}", year=year) for year in base.years)
        self._yearly(base, Text("", "head"), [Formula(f'"{title}"', title, style="head_right") for title in titles])
        for name, sign in _FLOWS.items():
            self._flow(base, COLUMNS[name].head, {name: sign}, is_total=name == "cfads")
        self._flow(base, "Reserve, balloon and final sale", {"equity_flow": 1, "cfads": -1, "payment": 1})
        self._flow(base, "To the owners", {"equity_flow": 1}, is_total=True)
        if base.case.drivers.loan:
            self._yearly(base, Text("DSCR", "strong"), [base.result(f"dscr_{year}", "total") for year in base.years])
        sheet.add()
        sheet.add(Text(words("Stresses"), "title"))
        sheet.add(Text(words("A case's name gives the size that its stress had in the memo."), "note"))
        measures = {"lowest_dscr": "Lowest DSCR", "llcr": "LLCR", "shortfall": "Shortfall"}
        measures = (measures if base.case.drivers.loan else {}) | {"irr": "The fleet's IRR", "multiple": "Multiple"}
        heads = [*measures.values(), *["Lowest DSCR in the memo"] * bool(base.case.drivers.loan), "Sheet"]
        sheet.add(Text(words("Case"), "head"), *(Text(words(head), "head_right") for head in heads))
        for name, case in sheets.items():
            dscr = self.credit.cases[name].lowest_dscr
            in_the_memo: list[Content] = [NONE if dscr is None else Number(dscr, TIMES)] * bool(base.case.drivers.loan)
            sheet.add(self._label(name), *map(case.result, measures), *in_the_memo, Text(case.tab, "number"))
        sheet.add()
        for name, label in (("equity", "Equity at closing"), ("reserve", "Reserve")):
            sheet.add(words(label), base.result(name))

    def _flow(self, base: CaseSheet, label: str, signs: Mapping[str, int], *, is_total: bool = False) -> None:
        cells = [
            Formula(
                "ROUND({},2)".format("".join("+-"[sign < 0] + base.sum_in(name, year) for name, sign in signs.items())),
                round(sum(sign * getattr(month, name) for month in months for name, sign in signs.items()), 2),
                MONEY,
                "total" if is_total else "number",
            )
            for year, months in ((year, base.case.months[12 * (year - 1) : 12 * year]) for year in base.years)
        ]
        self._yearly(base, Text(self.words(label), "strong" if is_total else "text"), cells)

    def _yearly(self, base: CaseSheet, label: Text, cells: Sequence[Formula]) -> None:
        """A year past the last month is blank, until a longer tenor reaches it."""
        shown = (
            replace(
                cell,
                text=f'IF({base.outside("end")}>{12 * past},{cell.text},"")',
                value=cell.value if len(base.case.months) > 12 * past else "",
            )
            for past, cell in enumerate(cells)
        )
        self.results.add(label, *shown)

    def _head(self, *heads: str) -> None:
        self.inputs.add(
            *(Text(head and self.words(head), "head_right" if head == "Value" else "head") for head in heads)
        )

    def _label(self, case: str) -> str:
        return case_label(self.words, case, self.credit.stresses)
