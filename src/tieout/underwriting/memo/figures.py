"""The key figures that a memo leads with: credit and covenants for a lender, returns for an investor."""

from collections.abc import Iterator

from tieout.evidence.claims import Claim
from tieout.evidence.report import Entry, Grid, Section
from tieout.underwriting.experts import economics
from tieout.underwriting.experts.case import Case, assumed, graded, limit
from tieout.underwriting.packet import Severity
from tieout.underwriting.reference import policy
from tieout.underwriting.terms import Term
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
    yield _tested("Loan-to-cost", economics.loan_to_cost(case), "loan_to_cost_pct")
    yield _tested("DSCR, first year", economics.first_year_dscr(case), "dscr")
    yield _tested("DSCR, last year, main contract only", economics.contracted_only_dscr(case), "contracted_only_dscr")
    yield _stated(case, "dscr_covenant", "DSCR covenant")


def _returns(case: Case) -> Iterator[Row]:
    investment, valuation = (
        case.term("investment_amount") or case.term("equity_committed"),
        case.term("pre_money_valuation"),
    )
    irr, years = limit("target_irr_pct", "%"), assumed("holding_years", "years")
    multiple = ((irr / 100 + 1) ** years).named("multiple_needed", "x")
    post_money = investment and valuation and (investment + valuation).named("post_money_valuation", valuation.unit)
    yield "Investment", _value(investment) or NOT_FOUND, ""
    yield _stated(case, "pre_money_valuation", "Pre-money valuation")
    yield (
        "Ownership",
        _value(investment and post_money and investment.percent_of(post_money, "ownership")) or NOT_COMPUTED,
        "",
    )
    yield (
        "Multiple needed",
        say("{multiple} over an assumed {years}", multiple=multiple, years=years),
        say("IRR of {irr}", irr=irr, kind="recommendation"),
    )
    needed = post_money and (post_money * multiple).named("exit_equity_value_needed", post_money.unit)
    yield "Equity value needed at exit, before dilution", _value(needed) or NOT_COMPUTED, ""
    revenue = case.term("revenue")
    on_revenue = valuation and revenue and (valuation / revenue).named("valuation_to_revenue", "x")
    yield "Pre-money over the latest period's revenue", _value(on_revenue) or NOT_COMPUTED, ""
    yield _stated(case, "total_debt", "Debt ranking ahead")


def _value(term: Term | None) -> Claim | None:
    return say("{term}", term=term) if term else None


def _stated(case: Case, name: str, label: str) -> Row:
    fact = case.fact(name)
    return f"{label} ({fact.period})" if fact and fact.period else label, _value(case.term(name)) or NOT_FOUND, ""


def _tested(label: str, term: Term | None, scale_name: str) -> Row:
    if term is None:
        return label, NOT_COMPUTED, ""
    scale = policy().scales[scale_name]
    levels = scale.above or scale.below
    bar = Term.given(f"{scale_name}_limit", levels.get(Severity.MEDIUM, levels[Severity.HIGH]), "policy", term.unit)
    result = "fails" if graded(scale_name, term)[0] else "passes"
    rule = say(f"{'At most' if scale.above else 'At least'} {{bar}}: {result}", bar=bar, kind="recommendation")
    is_assumed = any(operand.basis == "assumed" for operand in term.operands)
    return label, say("{term}, on partly assumed inputs" if is_assumed else "{term}", term=term), rule
