"""The credit model in the memo: cash flow, management's case, stresses, recovery, and the inputs behind them."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from tieout.evidence.report import Chart, Entry, Grid, Part, Section
from tieout.underwriting.credit.appraisal import Appraisal
from tieout.underwriting.credit.labels import input_label
from tieout.underwriting.credit.leverage import loan_to_cost_scale
from tieout.underwriting.experts.case import Case
from tieout.underwriting.memo.model_tables import NONE, ModelTables, irr_of
from tieout.underwriting.memo.parts import grid, paragraphs
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import upper_first

_CHARTED = ("base", "contracted_only", "combined_downside")


def credit_sections(case: Case) -> Iterator[Section]:
    if credit := case.credit:
        memo = _Memo(case, credit)
        yield Section(title=case.words("Cash flow"), parts=tuple(memo.cash_flow()))
        yield Section(title=case.words("Management's case"), parts=(memo.management(),))
        yield Section(title=case.words("Stresses and break-evens"), parts=tuple(memo.stresses()))
        yield Section(title=case.words("Recovery on default"), parts=tuple(memo.recovery()))


def model_inputs(case: Case) -> Section:
    parts = tuple(_Memo(case, case.credit).inputs()) if case.credit else ()
    return Section(title=case.words("The model's inputs"), parts=parts)


class _Memo:
    def __init__(self, case: Case, credit: Appraisal) -> None:
        self.case, self.credit, self.words, self.base = case, credit, case.words, credit.base
        self.scale, self.unit = case.words.table_unit(case.ledger.currency)
        self.tables = ModelTables(case.words, case.ledger.currency, credit.cases, case.settings.stresses)

    def cash_flow(self) -> Iterator[Part]:
        words, loan = self.words, self.credit.drivers.loan
        text = (
            "The base case, in {unit}. It leaves out tax, inflation, ramp-up and working capital. "
            "The owners put in {equity} at closing, and their last flow includes a forced sale."
        )
        yield paragraphs(self.case.say(text, unit=self.unit, equity=self.credit.modelled("equity", self.base.equity)))
        yield self.tables.cash_flow()
        if self.case.role == "equity":
            yield self._for_each_gpu()
        if loan:
            cases = {self.tables.label(name): self.credit.cases[name] for name in _CHARTED}
            bar = self.case.settings.scales["dscr"].bar
            yield Chart(
                title=words("Debt service cover by year"),
                x_label=words("Year"),
                x=tuple(range(1, len(self.base.dscr_by_year) + 1)),
                series={name: tuple(case.dscr_by_year) for name, case in cases.items()},
                threshold=(words("Minimum, {bar}", bar=words.shown(bar, "x")), bar),
            )

    def _for_each_gpu(self) -> Grid:
        words, drivers, year = self.words, self.credit.drivers, self.base.months[:12]
        sums = {
            "Capex, without VAT": drivers.hardware_cost,
            "First year's revenue": sum(month.revenue for month in year),
            "First year's cash": sum(month.cfads + month.prepayment_credit for month in year),
        }
        earned = accumulate(month.cfads + month.prepayment_credit for month in self.base.months)
        payback = next((month for month, total in enumerate(earned, 1) if total >= drivers.hardware_cost), None)
        rows = [
            (words(line), self.tables.shown(each / drivers.gpus, self.case.ledger.currency))
            for line, each in sums.items()
        ]
        rows.append((words("Months to earn back the cost"), str(payback or words("Not within the horizon"))))
        return grid(words, ("", "Amount"), rows, words("For each GPU"), is_numeric=True)

    def management(self) -> Grid:
        case, ours, theirs = self.case, self.credit, self.credit.management
        stated_dscr = min(case.stated("forecast_dscr"), key=lambda fact: float(fact.value), default=None)
        forecast, currency = case.fact("forecast_revenue"), case.ledger.currency
        both = (theirs.base, ours.base)
        rows: list[Sequence[Entry]] = [
            (
                self.words("First year's revenue"),
                case.say("{fact}", fact=forecast) if forecast else NONE,
                *(self.tables.shown(sum(month.revenue for month in each.months[:12]), currency) for each in both),
            ),
            (
                self.words("Lowest DSCR"),
                case.say("{fact}", fact=stated_dscr) if stated_dscr else NONE,
                *(self.tables.shown(each.lowest_dscr, "x") for each in both),
            ),
            (self.words("The fleet's IRR"), NONE, *(irr_of(each) for each in both)),
        ]
        if not ours.drivers.loan:
            del rows[1]
        for name, hoped in theirs.inputs.terms.items():
            own = ours.inputs.terms.get(name)
            if (not own or own.value != hoped.value) and name not in ("monthly_fixed_costs", "it_load"):
                rows.append((upper_first(input_label(self.words, name)), "", self._input(hoped), self._input(own)))
        columns = ("", "Management states", "Recomputed on its inputs", "The underwriter's case")
        return grid(self.words, columns, rows, is_numeric=True)

    def stresses(self) -> Iterator[Part]:
        words, credit, currency = self.words, self.credit, self.case.ledger.currency
        yield self.tables.stresses()
        if not credit.drivers.loan:
            return
        text = "The shortfall is the most that must be found to keep up the payments. The reserve is {reserve}."
        said = [self.case.say(text, reserve=credit.modelled("reserve", self.base.reserve))]
        if break_even := self.base.break_even:
            price = credit.modelled("break_even_price", break_even[0])
            share = credit.modelled("break_even_utilization", 100 * break_even[1], "%")
            text = "The first month just pays its way at {price} per GPU-hour, or with {share} of all hours sold."
            said.append(self.case.say(text, price=price, share=share))
        yield paragraphs(*said)
        least = min(credit.largest_loans.values())
        bars = {name: self.tables.shown(bar, "x") for name, (_, bar) in credit.tests.items()}
        bars["loan_to_cost"] = self.tables.shown(loan_to_cost_scale(self.case)[0].bar, "%")
        bars["balloon"] = self.tables.shown(self.case.settings.limits["largest_balloon_pct"], "%")
        sizes = [
            (
                self.tables.label(name),
                bars[name],
                self.tables.shown(credit.loan_of(name, size).value if size else None, currency),
                words("decides") if size == least else "",
            )
            for name, size in credit.largest_loans.items()
        ]
        yield grid(words, ("Test", "Bar", "Largest loan", ""), sizes, words("The largest loan"), is_numeric=True)

    def recovery(self) -> Iterator[Part]:
        words, base, loan = self.words, self.base, self.credit.drivers.loan
        if not loan:
            return
        months = range(loan.months + 1)
        yield paragraphs(words("What is owed, against a forced sale of the hardware alone, in {unit}.", unit=self.unit))
        yield self.tables.recovery()
        yield Chart(
            title=words("Collateral against the balance, in {unit}", unit=self.unit),
            x_label=words("Month"),
            x=tuple(months),
            series={
                words("Loan balance"): tuple(base.balance(month) / self.scale for month in months),
                words("Forced sale"): tuple(base.collateral(month) / self.scale for month in months),
            },
        )

    def inputs(self) -> Iterator[Part]:
        words, credit = self.words, self.credit
        rows = [
            (upper_first(input_label(words, name)), self._input(term), self._basis(term))
            for name, term in credit.inputs.terms.items()
        ]
        rows += (
            (upper_first(input_label(words, name)), NONE, words("Not found, and left out"))
            for name in credit.inputs.unknown
        )
        yield grid(words, ("Input", "Value", "Basis"), rows)
        unit, measure = ("x", "Lowest DSCR") if credit.drivers.loan else ("%", "The fleet's IRR")
        ranges = [
            (
                upper_first(input_label(words, each.name)),
                self._between(each.range, each.unit),
                self._between(each.results, unit),
                words("Yes") if each.is_decisive else words("No"),
            )
            for each in credit.sensitivities
        ]
        if ranges:
            title = words("What the assumptions decide")
            yield grid(
                words, ("Assumed input", "Range tried", measure, "Changes a test"), ranges, title, is_numeric=True
            )

    def _basis(self, term: Term) -> str:
        bases = {operand.basis for operand in term.operands}
        if "assumed" in bases:
            return self.words("Assumed") if len(bases) == 1 else self.words("Worked out, on partly assumed inputs")
        is_net = any(step.name.endswith("_net") for step in term.calculations)
        if "analyst" in bases:
            return upper_first(self.words("the analyst's correction"))
        return (
            self.words("Worked out, without VAT" if is_net else "Worked out")
            if term.calculations
            else self.words("Stated" if "stated" in bases else "Reference figure")
        )

    def _input(self, term: Term | None) -> Entry:
        return self.case.say("{term}", term=term) if term else NONE

    def _between(self, ends: Sequence[float | None], unit: str | None) -> str:
        return self.words(
            "{low} to {high}", low=self.tables.shown(ends[0], unit), high=self.tables.shown(ends[1], unit)
        )
