"""One case on one sheet: `credit/projection.py` again, in a spreadsheet's terms. A test holds the two together."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields

from xlsxwriter.utility import xl_rowcol_to_cell

from tieout.reports.sheets import MONEY, SHARE, TIMES, Book, Content, Formula, Number, Text, fixed
from tieout.underwriting.credit.projection import HOURS_A_MONTH, MONTHLY_RETURNS, Loan, Projection, contract_prefix
from tieout.underwriting.wording import Words

NONE = "–"
_LEAST_MONTHS = 120  # So that a longer tenor can be tried.
_HEAD_ROW, _FIRST_COLUMN = 2, 3


@dataclass(frozen=True)
class Column:
    """In `formula`, a name is a driver, a result or the same month's cell. With `last_` it is the month before's."""

    head: str
    formula: str
    shown: str = MONEY


COLUMNS = {
    "spare_gpus": Column("Uncontracted GPUs", "MAX(0,{gpus}-{taken_gpus})*({month}>{delay_months})"),
    "price": Column(
        "Merchant price per GPU-hour", "{merchant_price}*(1-{price_fall})^MAX(0,INT(({month}-{price_from_month})/12))",
        "0.00",
    ),
    "contract_revenue": Column("Contract revenue", "{paid_revenue}"),
    "merchant_revenue": Column("Merchant revenue", f"{{spare_gpus}}*{{utilization}}*{{price}}*{HOURS_A_MONTH}"),
    "variable_costs": Column("Variable costs", "({contract_revenue}+{merchant_revenue})*{variable_share}"),
    "fixed_costs": Column("Fixed costs", "{other_fixed_costs}+{electricity}*({month}>{delay_months})"),
    "prepayment_credit": Column("Prepayment credited", "{paid_in_advance}"),
    "cfads": Column(
        "Cash for debt service",
        "{contract_revenue}+{merchant_revenue}-{variable_costs}-{fixed_costs}-{prepayment_credit}",
    ),
    "payment": Column(
        "Payments",
        "IF({month}>{loan_months},0,IF({month}<={loan_months}-{repaying},{last_balance}*{loan_rate}/12,"
        "IF({loan_has_equal_principal}=1,{last_balance}*{loan_rate}/12+{loan_amount}*(1-{loan_balloon})/{repaying},"
        "MIN(IF({loan_stated_payment}>0,{loan_stated_payment},{level}),{last_balance}*(1+{loan_rate}/12)))))",
    ),
    "balance": Column("Loan balance", "IF({month}>{loan_months},0,MAX(0,{last_balance}*(1+{loan_rate}/12)-{payment}))"),
    "arrears": Column("Shortfall so far", "IF({month}>{loan_months},0,MAX(0,{last_arrears}+{payment}-{cfads}))"),
    "collateral": Column("Forced sale", "{hardware_cost}*(1-{value_fall})^({month}/12)*{forced_sale}"),
    "equity_flow": Column(
        "To the owners",
        "{cfads}-{payment}+({month}={loan_months})*({reserve}-{balance})+({month}={end})*{has_exit_value}*{collateral}",
    ),
}  # fmt: skip
_DRIVERS = {
    "gpus": "GPUs", "merchant_price": "Merchant price per GPU-hour", "price_from_month": "It falls from month",
    "price_fall": "Yearly fall in the merchant price", "utilization": "Merchant utilisation",
    "variable_share": "Variable costs, as a share of revenue", "electricity": "Electricity each month",
    "other_fixed_costs": "Other fixed costs each month", "capex": "Total capex", "hardware_cost": "Capex, without VAT",
    "value_fall": "Yearly fall in the hardware's value", "forced_sale": "Share of market value in a forced sale",
    "horizon": "Horizon", "delay_months": "Months of delay", "lost_after_month": "Customer lost after month",
    "idle_months": "Months until its GPUs are sold again", "has_exit_value": "Sold at the end (1 or 0)",
    "loan_amount": "Loan", "loan_rate": "Interest rate", "loan_months": "Tenor", "loan_balloon": "Balloon",
    "loan_fee": "Arrangement fee", "loan_reserve_payments": "Payments in reserve",
    "loan_interest_only_months": "Months of interest only", "loan_has_equal_principal": "Equal principal (1 or 0)",
    "loan_stated_payment": "Stated payment, or 0 for a level one",
}  # fmt: skip
_OF_A_CONTRACT = {
    "revenue": "Contract {number}: revenue each month",
    "gpus": "Contract {number}: GPUs",
    "months": "Contract {number}: months",
    "prepayment": "Contract {number}: prepayment",
}
_WHOLE = ("months", "month", "horizon")  # How the names of whole numbers end.
_SHARES = (
    "price_fall",
    "utilization",
    "variable_share",
    "value_fall",
    "forced_sale",
    "loan_rate",
    "loan_balloon",
    "loan_fee",
)


class CaseSheet:
    def __init__(
        self, book: Book, words: Words, tab: str, title: str, case: Projection, formulas: Mapping[str, str]
    ) -> None:
        """`formulas` gives the drivers that follow from another sheet."""
        self.tab, self.case, self._words = tab, case, words
        self._numbers = range(1, len(case.drivers.contracts) + 1)
        self._months = max(_LEAST_MONTHS, -(-len(case.months) // 12) * 12)
        names = ["month", "year", *(f"paid_{number}" for number in self._numbers), *COLUMNS]
        self._columns = {name: _FIRST_COLUMN + position for position, name in enumerate(names)}
        self._sheet = book.sheet(tab, (38, 15, 2, 7, 6, *[13] * (len(names) - 2)))
        self._rows, self._results = dict[str, int](), dict[str, Formula]()
        self._sheet.add(Text(title, "title"))
        self._sheet.add()
        self._sheet.add(Text(words("Drivers"), "head"), Text("", "head"))
        self._sheet.native.set_row(_HEAD_ROW, 30)
        self._sheet.native.freeze_panes(_HEAD_ROW + 1, 0)
        self._add_drivers(formulas)
        self._add_results()
        self._add_months()

    @property
    def years(self) -> range:
        """All that it has rows for."""
        return range(1, self._months // 12 + 1)

    def outside(self, name: str) -> str:
        return self._sheet.cell(self._rows[name], 1) if name in self._rows else "0"

    def result(self, name: str, style: str = "number") -> Formula:
        return Formula(self.outside(name), self._results[name].value, self._results[name].shown, style)

    def sum_in(self, name: str, year: int) -> str:
        sheet = self._sheet.cell(0, 0).rpartition("!")[0]
        return f"SUMIF({sheet}!{self._range('year')},{year},{sheet}!{self._range(name)})"

    def _add_drivers(self, formulas: Mapping[str, str]) -> None:
        values, labels = self.case.drivers.by_name(), {name: self._words(text) for name, text in _DRIVERS.items()}
        for number in self._numbers:
            labels |= {contract_prefix(number) + k: self._words(v, number=number) for k, v in _OF_A_CONTRACT.items()}
        for name, label in labels.items():
            if name in values:
                formula, shown = formulas.get(name), "0.00%" if name in _SHARES else None
                formula = f"ROUND({formula},0)" if formula and name.endswith(_WHOLE) else formula
                cell = Formula(formula, values[name], shown) if formula else Number(values[name], shown)
                self._rows[name] = self._sheet.add(label, cell)

    def _add_results(self) -> None:
        self._sheet.add()
        self._sheet.add(Text(self._words("Results"), "head"), Text("", "head"))
        for name, label, formula, value, shown in self._outcomes():
            whole_columns = {f"all_{column}": self._range(column) for column in self._columns}
            text = formula.format(**self._cells(), **whole_columns, flows=self._range("equity_flow", 0))
            self._results[name] = Formula(text, NONE if value is None else value, shown)
            self._rows[name] = self._sheet.add(label, self._results[name])

    def _outcomes(self) -> Iterator[tuple[str, str, str, float | None, str]]:
        words, case, loan = self._words, self.case, self.case.drivers.loan
        end = f"IF(MAX({{horizon}},{{loan_months}})>{self._months},NA(),MAX({{horizon}},{{loan_months}},1))"
        yield "end", words("Last month"), end, len(case.months), "0"
        if loan:
            repaying = "MAX(1,{loan_months}-{loan_interest_only_months})"
            yield "repaying", words("Months of repayment"), repaying, loan.repaying_months, "0"
            level = "PMT({loan_rate}/12,{repaying},-{loan_amount},{loan_amount}*{loan_balloon})"
            yield "level", words("Level payment"), level, loan.level_payment, MONEY
        yield "reserve", words("Reserve"), "{loan_reserve_payments}*MAX({all_payment})", case.reserve, MONEY
        advances = "".join(f"-{{{contract_prefix(number)}prepayment}}" for number in self._numbers)
        equity = f"{{capex}}+{{reserve}}-{{loan_amount}}*(1-{{loan_fee}}){advances}"
        yield "equity", words("Equity at closing"), equity, case.equity, MONEY
        if loan:
            yield from self._cover()
        guess = round((1 + (case.irr or 0.1)) ** (1 / 12) - 1, 3)
        monthly = f"IFERROR(IRR({{flows}},{guess}),IFERROR(IRR({{flows}},-0.12),IRR({{flows}},0.05)))"
        high, low = (f"NPV({rate},{{flows}})" for rate in (MONTHLY_RETURNS[0], MONTHLY_RETURNS[-1]))
        irr = f'IF(AND({{equity}}>0,{high}<0,{low}>0),IFERROR((1+{monthly})^12-1,"{NONE}"),"{NONE}")'
        yield "irr", words("The fleet's IRR"), irr, case.irr, SHARE
        multiple = f'IF({{equity}}>0,-SUMIF({{flows}},">0")/SUMIF({{flows}},"<0"),"{NONE}")'
        yield "multiple", words("Multiple"), multiple, case.multiple, TIMES

    def _cover(self) -> Iterator[tuple[str, str, str, float | None, str]]:
        words, case, years = self._words, self.case, len(self.years)
        for year, dscr in enumerate([*case.dscr_by_year, *[None] * years][:years], 1):
            cash = f'SUMIFS({{all_cfads}},{{all_year}},{year},{{all_month}},"<="&{{loan_months}})'
            paid = f"SUMIF({{all_year}},{year},{{all_payment}})"
            cover = f'IF({paid}>0,{cash}/{paid},"{NONE}")'
            yield f"dscr_{year}", words("DSCR in year {year}", year=year), cover, dscr, TIMES
        yield "lowest_dscr", words("Lowest DSCR"), f"MIN({{dscr_1}}:{{dscr_{years}}})", case.lowest_dscr, TIMES
        llcr = "SUMPRODUCT(({all_month}<={loan_months})*{all_cfads}/(1+{loan_rate}/12)^{all_month})/{loan_amount}"
        yield "llcr", "LLCR", llcr, case.llcr, TIMES
        yield "shortfall", words("Shortfall"), "MAX({all_arrears})", case.shortfall, MONEY

    def _add_months(self) -> None:
        words, case, sheet, cells = self._words, self.case, self._sheet, self._cells()
        columns = self._paid_columns() | COLUMNS
        heads = {"month": words("Month"), "year": words("Year")}
        for name, head in (heads | {name: words(column.head) for name, column in COLUMNS.items()}).items():
            sheet.put(_HEAD_ROW, self._columns[name], Text(head, "head_right"))
        for number in self._numbers:
            head = words("Contract {number} pays", number=number)
            sheet.put(_HEAD_ROW, self._columns[f"paid_{number}"], Text(head, "head_right"))
        at_closing: dict[str, Content] = {
            "balance": Formula(cells["loan_amount"], case.balance(0), MONEY),
            "arrears": Number(0, MONEY),
            "equity_flow": Formula(f"-{cells['equity']}", -case.equity, MONEY),
        }
        for month in range(self._months + 1):
            row = _HEAD_ROW + 1 + month
            sheet.put(row, self._columns["month"], Number(month))
            sheet.put(row, self._columns["year"], Number(-(-month // 12)))
            here = {name: xl_rowcol_to_cell(row, column) for name, column in self._columns.items()}
            here |= {f"last_{name}": xl_rowcol_to_cell(row - 1, column) for name, column in self._columns.items()}
            known, values = cells | here | self._over_contracts(cells | here), self._values_in(month)
            for name, column in columns.items():
                formula = f"IF({here['month']}>{cells['end']},0,{column.formula.format(**known)})"
                cell = Formula(formula, values.get(name, 0), column.shown) if month else at_closing.get(name)
                sheet.put(row, self._columns[name], cell)

    def _paid_columns(self) -> dict[str, Column]:
        lost = "*({month}<={lost_after_month})" * ("lost_after_month" in self._rows)
        return {f"paid_{n}": Column("", _in_force(n) + lost * (n == 1), "0") for n in self._numbers}

    def _over_contracts(self, cells: Mapping[str, str]) -> dict[str, str]:
        def total(term: str) -> str:
            return "+".join(f"{{paid_{n}}}*{term.replace('#', contract_prefix(n))}" for n in self._numbers) or "0"

        idle = f"+{_in_force(1)}*(1-{{paid_1}})*({{month}}<={{lost_after_month}}+{{idle_months}})*{{contract_1_gpus}}"
        sums = {
            "taken_gpus": f"({total('{#gpus}')}{idle * ('lost_after_month' in self._rows)})",
            "paid_revenue": total("{#revenue}"),
            "paid_in_advance": total("{#prepayment}/{#months}"),
        }
        return {name: formula.format(**cells) for name, formula in sums.items()}

    def _values_in(self, month: int) -> dict[str, float]:
        case = self.case
        if not 0 < month <= len(case.months):
            return {}
        flows, (live, _) = asdict(case.months[month - 1]), case.contracts_in(month)
        paid = {f"paid_{n}": int(any(c is one for one in live)) for n, c in enumerate(case.drivers.contracts, 1)}
        return flows | paid | {"price": flows["merchant_price"], "arrears": sum(case.arrears[month : month + 1])}

    def _cells(self) -> dict[str, str]:
        """With no loan, its terms are nil."""
        nil = dict.fromkeys((f"loan_{field.name}" for field in fields(Loan)), "0") | {"repaying": "1", "level": "0"}
        return nil | {name: fixed(row, 1) for name, row in self._rows.items()}

    def _range(self, name: str, first_month: int = 1) -> str:
        column = self._columns[name]
        return f"{fixed(_HEAD_ROW + 1 + first_month, column)}:{fixed(_HEAD_ROW + 1 + self._months, column)}"


def _in_force(number: int) -> str:
    return f"({{month}}>{{delay_months}})*({{month}}-{{delay_months}}<={{{contract_prefix(number)}months}})"
