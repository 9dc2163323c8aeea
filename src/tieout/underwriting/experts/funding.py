"""The financial analyst's check that committed sources meet the uses."""

from collections.abc import Iterator
from itertools import product

from tieout.underwriting.credit import fleet
from tieout.underwriting.experts.case import HIGH, Case, Result
from tieout.underwriting.terms import Term

_BALANCED = 0.01


def sources_and_uses(case: Case) -> tuple[dict[str, Term], dict[str, Term]]:
    """What is committed and what must be paid, by label. No default counts on either side."""
    loan, equity = case.term("facility_amount"), case.term("equity_committed")
    if case.role == "equity":
        equity = max(filter(None, (case.term("investment_amount"), equity)), key=lambda term: term.value, default=None)
    fee, months = case.term("arrangement_fee_pct"), case.term("reserve_months")
    credit, reserve = case.credit, None
    if months and credit and credit.drivers.loan:
        reserve = (months * credit.modelled("monthly_debt_service", credit.drivers.loan.payment)).named(
            "reserve", case.ledger.currency
        )
    sources = {"Loan": loan, "Equity committed": equity, "Prepayment": fleet.prepayment(case)}
    uses = {
        "Total capex": case.term("total_capex"),
        "Arrangement fee": loan and fee and (loan * fee / 100).named("arrangement_fee", loan.unit),
        "Debt service reserve": reserve,
    }
    committed, needed = ({label: term for label, term in side.items() if term} for side in (sources, uses))
    if "Total capex" in needed and (planned := _planned_uses(case)):
        rest = planned - total(needed, "stated_uses")
        needed |= {"Other uses in management's plan": rest.named("other_uses", planned.unit)} if rest.value > 0 else {}
    return committed, needed


def _planned_uses(case: Case) -> Term | None:
    """Management's total, if it balances only with a loan or equity that the papers do not bear out."""
    planned, advance = case.term("total_uses"), fleet.prepayment(case)
    loans, equities = (
        [case.term_of(fact).value for fact in (case.fact(name), *case.rivals(name)) if fact]
        for name in ("facility_amount", "equity_committed")
    )
    sums = (loan + equity + (advance.value if advance else 0) for loan, equity in list(product(loans, equities))[1:])
    return planned if planned and any(abs(each - planned.value) <= _BALANCED * planned.value for each in sums) else None


def total(terms: dict[str, Term], name: str) -> Term:
    first, *others = terms.values()
    return sum(others, first).named(name, first.unit) if others else first


def funding(case: Case) -> Iterator[Result]:
    committed, needed = sources_and_uses(case)
    has_loan = "Loan" in committed
    if "Total capex" not in needed or "Equity committed" not in committed or not (has_loan or case.role == "equity"):
        yield from case.lacking("equity_committed", priority=HIGH)
        return
    sources, uses = total(committed, "committed_sources"), total(needed, "uses")
    unfunded = (uses - sources).named("unfunded", uses.unit)
    gap = unfunded.percent_of(uses, "funding_gap")
    severity, most = case.graded("funding_gap_pct", gap)
    if not severity:
        claim = case.say(
            "Committed sources come to {sources}, against uses of {uses}.", most, sources=sources, uses=uses
        )
        yield case.strength("funding_gap", claim)
    elif not has_loan:
        text = "The round alone does not pay for the fleet. Please provide the other committed sources."
        yield case.ask(text, HIGH, "sources_and_uses")
    else:
        text = "Committed sources come to {sources}, against uses of {uses}: {gap} is unfunded."
        remedy = case.remedy("Sponsor to pay in a further {unfunded} before {funding}.", unfunded=unfunded)
        claim = case.say(text, most, sources=sources, uses=uses, gap=gap)
        yield case.finding("funding_gap", severity, claim, remedy, cure="reopens")
