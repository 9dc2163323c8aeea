"""The company's own ratios, which the checks and the memo both use."""

from tieout.underwriting.experts.case import Case
from tieout.underwriting.terms import Term


def ebitda(case: Case) -> tuple[Term, int] | None:
    """As reported or, failing that, as operating income and depreciation give it; and the months that it is for."""
    if (fact := case.fact("ebitda")) and fact.months:
        return case.term_of(fact), fact.months
    income, depreciation = case.fact("operating_income"), case.fact("depreciation")
    if (
        not income
        or not depreciation
        or not income.months
        or not depreciation.months
        or income.as_of != depreciation.as_of
    ):
        return None
    added = case.term_of(depreciation)
    if depreciation.months != income.months:  # A quarterly report gives its cash flows for the year to date.
        added = added * income.months / depreciation.months
    return (case.term_of(income) + added).named("ebitda", added.currency), income.months


def interest_cover(case: Case) -> Term | None:
    earnings, interest = ebitda(case), case.fact("interest_expense")
    if not earnings or not interest or not interest.value or earnings[1] != interest.months:
        return None
    return (earnings[0] / case.term_of(interest)).named("interest_cover", "x")


def debt_to_ebitda(case: Case) -> Term | None:
    debt, earnings = case.term("total_debt"), ebitda(case)
    if not debt or not earnings or earnings[0].value <= 0:
        return None
    term, months = earnings
    return (debt / (term if months == 12 else term * 12 / months)).named("debt_to_ebitda", "x")


def liquid_funds(case: Case) -> Term | None:
    """Cash, with short-term investments of the same date."""
    cash, invested = case.fact("cash"), case.fact("short_term_investments")
    if not cash or not invested or not invested.value or cash.as_of != invested.as_of:
        return case.term("cash")
    funds = case.term_of(cash) + case.term_of(invested)
    return funds.named("cash_and_investments", funds.currency)


def months_of_cash(case: Case) -> Term | None:
    funds, flow = liquid_funds(case), case.fact("operating_cash_flow")
    if not funds or not flow or float(flow.value) >= 0 or not flow.months:
        return None
    return (funds / (0 - case.term_of(flow)) * flow.months).named("months_of_cash", "months")
