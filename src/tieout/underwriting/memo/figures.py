"""The key figures that a memo leads with: credit and covenants for a lender, returns for an investor."""

from collections.abc import Callable, Iterator

from tieout.evidence.claims import Claim
from tieout.evidence.report import Entry, Grid, Section
from tieout.underwriting.experts import economics
from tieout.underwriting.experts.case import Case, assumed, graded, limit
from tieout.underwriting.reference import policy
from tieout.underwriting.terms import Incomputable, Term
from tieout.underwriting.wording import say

Row = tuple[Entry, Entry, Entry]
NOT_FOUND = "Not found"
NOT_COMPUTED = "Could not be computed"


def key_figures(case: Case) -> Section:
    title, rows = ("Returns", _returns(case)) if case.role == "equity" else ("Credit and covenants", _credit(case))
    if case.ledger.is_company_only:
        rows = (_stated(case, name, label) for name, label in _COMPANY_FIGURES.items())
    return Section(title=title, parts=(Grid(columns=("Figure", "Value", "Policy"), rows=tuple(rows)),), first_page=True)


_COMPANY_FIGURES = {
    "revenue": "Revenue", "ebitda": "EBITDA", "interest_expense": "Interest expense", "cash": "Unrestricted cash",
    "total_debt": "Total debt", "debt_current": "Debt due within a year",
}  # fmt: skip


def _credit(case: Case) -> Iterator[Row]:
    yield _stated(case, "facility_amount", "Amount")
    yield _stated(case, "interest_rate_pct", "Interest rate")
    yield _stated(case, "tenor_months", "Tenor")
    yield _tested("Loan-to-cost", economics.loan_to_cost, case, "loan_to_cost_pct")
    yield _tested("DSCR, first year", economics.first_year_dscr, case, "dscr")
    yield _tested("DSCR, last year, main contract only", economics.contracted_only_dscr, case, "contracted_only_dscr")
    yield _stated(case, "dscr_covenant", "DSCR covenant")


def _returns(case: Case) -> Iterator[Row]:
    asked, valuation, revenue = case.amount_asked(), case.term("pre_money_valuation"), case.term("revenue")
    investment = Term.of(asked) if asked else None
    irr, years = limit("target_irr_pct", "%"), assumed("holding_years", "years")
    multiple = ((irr / 100 + 1) ** years).named("multiple_needed", "x")
    post_money = _computed(
        lambda: investment and valuation and (investment + valuation).named("post_money", valuation.unit)
    )
    ownership = investment and post_money and investment.percent_of(post_money, "ownership")
    needed = post_money and (post_money * multiple).named("exit_equity_value_needed", post_money.unit)
    on_revenue = _computed(lambda: valuation and revenue and (valuation / revenue).named("valuation_to_revenue", "x"))
    target = say("IRR of {irr}", irr=irr, kind="recommendation")
    yield "Investment", _value(investment) or NOT_FOUND, ""
    yield _stated(case, "pre_money_valuation", "Pre-money valuation")
    yield "Ownership", _value(ownership) or NOT_COMPUTED, ""
    yield "Multiple needed", say("{multiple} over an assumed {years}", multiple=multiple, years=years), target
    yield "Equity value needed at exit, before dilution", _value(needed) or NOT_COMPUTED, ""
    yield "Pre-money over the latest period's revenue", _value(on_revenue) or NOT_COMPUTED, ""
    yield _stated(case, "total_debt", "Debt ranking ahead")


def _value(term: Term | None) -> Claim | None:
    return say("{term}", term=term) if term else None


def _stated(case: Case, name: str, label: str) -> Row:
    fact = case.fact(name)
    return f"{label} ({fact.period})" if fact and fact.period else label, _value(case.term(name)) or NOT_FOUND, ""


def _tested(label: str, measure: Callable[[Case], Term | None], case: Case, scale_name: str) -> Row:
    term = _computed(lambda: measure(case))
    if term is None:
        return label, NOT_COMPUTED, ""
    severity, bar = graded(scale_name, term)
    side = "At most" if policy().scales[scale_name].above else "At least"
    rule = say(f"{side} {{bar}}: {'fails' if severity else 'passes'}", bar=bar, kind="recommendation")
    is_assumed = any(operand.basis == "assumed" for operand in term.operands)
    return label, say("{term}, on partly assumed inputs" if is_assumed else "{term}", term=term), rule


def _computed(compute: Callable[[], Term | None]) -> Term | None:
    """The experts have already asked about any inputs that do not combine."""
    try:
        return compute()
    except Incomputable:
        return None
