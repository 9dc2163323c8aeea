"""The memo's tables that follow from the credit model's cases alone, so that a bundle's can be made again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tieout.evidence.report import Grid
from tieout.underwriting.credit.labels import case_label
from tieout.underwriting.credit.projection import Projection, by_year
from tieout.underwriting.credit.result import Month
from tieout.underwriting.memo.parts import grid
from tieout.underwriting.wording import Words

NONE = "–"
_LINES: dict[str, Callable[[Month], float]] = {
    "Contract revenue": lambda month: month.contract_revenue,
    "Merchant revenue": lambda month: month.merchant_revenue,
    "Running costs": lambda month: -month.variable_costs - month.fixed_costs,
    "Prepayment credited": lambda month: -month.prepayment_credit,
    "Cash for debt service": lambda month: month.cfads,
    "Payments": lambda month: -month.payment,
    "Reserve, balloon and final sale": lambda month: month.equity_flow - (month.cfads - month.payment),
    "To the owners": lambda month: month.equity_flow,
}


@dataclass(frozen=True)
class ModelTables:
    words: Words
    currency: str
    cases: Mapping[str, Projection]
    stress_sizes: Mapping[str, float]

    def cash_flow(self) -> Grid:
        words, base = self.words, self.cases["base"]
        years = by_year(base.months)
        rows = [
            (words(label), *(self._sum(sum(map(amount, year))) for year in years))
            for label, amount in _LINES.items()
            if any(round(amount(month)) for month in base.months)
        ]
        if base.drivers.loan:
            covers = [*base.dscr_by_year, *[None] * len(years)][: len(years)]
            rows.append(("DSCR", *(self.shown(cover, "x") for cover in covers)))
        heads = (words("Year {year}", year=number) for number in range(1, len(years) + 1))
        return Grid(columns=("", *heads), rows=tuple(rows), is_numeric=True)

    def stresses(self) -> Grid:
        has_loan = bool(self.cases["base"].drivers.loan)
        heads = ("Case", *("Lowest DSCR", "LLCR", "Shortfall") * has_loan, "The fleet's IRR", "Multiple")
        rows = (
            (self.label(name), *self._cover(case) * has_loan, irr_of(case), self.shown(case.multiple, "x"))
            for name, case in self.cases.items()
        )
        return grid(self.words, heads, rows, is_numeric=True)

    def recovery(self) -> Grid:
        """Of a deal with a loan."""
        words, base = self.words, self.cases["base"]
        last = len(base.loan_months)
        shown = sorted({*range(0, last, 12), last, base.month_of_highest_ltv})
        return Grid(
            columns=(words("Month"), *map(str, shown)),
            rows=(
                (words("Loan balance"), *(self._sum(base.balance(month)) for month in shown)),
                (words("Forced sale"), *(self._sum(base.collateral(month)) for month in shown)),
                (words("Loan-to-value"), *(f"{base.balance(month) / base.collateral(month):.0%}" for month in shown)),
            ),
            is_numeric=True,
        )

    def label(self, case: str) -> str:
        return case_label(self.words, case, self.stress_sizes)

    def shown(self, value: float | None, unit: str | None) -> str:
        return NONE if value is None else self.words.shown(value, unit)

    def _cover(self, case: Projection) -> tuple[str, ...]:
        shortfall = self.shown(case.shortfall or None, self.currency)
        return self.shown(case.lowest_dscr, "x"), self.shown(case.llcr, "x"), shortfall

    def _sum(self, amount: float) -> str:
        whole = round(amount / self.words.table_unit(self.currency)[0])
        return f"({-whole:,})" if whole < 0 else f"{whole:,}" if whole else NONE


def irr_of(case: Projection) -> str:
    return NONE if case.irr is None else f"{case.irr:,.1%}"
