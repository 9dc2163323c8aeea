"""Does cash cover the debt, and can the accounts be trusted?"""

import re
from collections.abc import Iterator

from tieout.underwriting.clauses import clause
from tieout.underwriting.experts import economics
from tieout.underwriting.experts.case import (
    CRITICAL,
    HIGH,
    MEDIUM,
    Case,
    Expert,
    Result,
    ask,
    finding,
    graded,
    judged,
    strength,
)
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import say

WEAKNESS = clause("weakness")
ONE_OFF = clause("one_off")
_SMALLER_LOAN = "Lender to size the loan to the policy cover; surplus cash to repay debt."


def debt_cover(case: Case) -> Iterator[Result]:
    if case.role == "equity":
        yield ask("No return was computed. Please provide the plan's exit value and the basis for it.", HIGH, "exit")
    if case.role == "equity" or case.ledger.is_company_only:
        return
    dscr, firm = economics.first_year_dscr(case), economics.contracted_only_dscr(case)
    if not dscr:
        yield from case.lacking("facility_amount", "interest_rate_pct", "tenor_months", "contract_value", priority=HIGH)
        yield from case.lacking("power_price_per_kwh", "colocation_rate_per_kw_month")
        yield ask(
            "Debt cover could not be computed. Please provide signed revenue and "
            "running costs, in the loan's currency.",
            HIGH,
            "dscr",
        )
        return
    severity, least = graded("dscr", dscr)
    covenant = case.term("dscr_covenant")
    if covenant and dscr.value < covenant.value and severity in (None, MEDIUM):
        severity, least = HIGH, covenant.in_unit("x")
    claim = say(
        "Recomputed cash covers first-year debt service {dscr}, against a minimum of {least}.", dscr=dscr, least=least
    )
    yield judged("weak_debt_cover", severity, claim, _SMALLER_LOAN)
    if firm and (shortfall := graded("contracted_only_dscr", firm))[0]:
        claim = say(
            "The main contract alone covers the loan's last year {firm}, against a minimum of {least}.",
            firm=firm,
            least=shortfall[1],
        )
        cause = (
            "tenor_mismatch" if firm.calculations[-2].name == "contracted_months_in_last_year" else "weak_debt_cover"
        )
        yield finding(
            "weak_debt_cover", shortfall[0], claim, "Lender to advance only what signed orders repay.", cause=cause
        )


def interest_cover(case: Case) -> Iterator[Result]:
    ebitda, interest = case.fact("ebitda"), case.fact("interest_expense")
    if ebitda and interest and ebitda.months == interest.months:
        cover = (Term.of(ebitda) / Term.of(interest)).named("interest_cover", "x")
        severity, least = graded("interest_cover", cover)
        claim = say(
            "The company's EBITDA covers its interest {cover}, against a minimum of {least}.", cover=cover, least=least
        )
        yield judged("weak_debt_cover", severity, claim, "Operator to fund an interest reserve.")


def liquidity(case: Case) -> Iterator[Result]:
    cash, due, flow = case.term("cash"), case.term("debt_current"), case.fact("operating_cash_flow")
    if not cash:
        yield from case.lacking("cash")
        return
    remedy = "Sponsor to put in new equity; lender to set a minimum-cash covenant."
    if flow and float(flow.value) < 0 and (months := flow.months):
        runway = (cash / (0 - Term.of(flow)) * months).named("months_of_cash", "months")
        severity, least = graded("months_of_cash", runway)
        claim = say(
            "Cash of {cash} lasts {runway} at the reported operating outflow, against a minimum of {least}.",
            cash=cash,
            runway=runway,
            least=least,
        )
        yield judged("liquidity", severity, claim, remedy)
    if due:
        claim = say("Cash of {cash} stands against {due} of debt due within a year.", cash=cash, due=due)
        yield judged("liquidity", HIGH if cash.value < due.value else None, claim, remedy)


def sources_and_uses(case: Case) -> Iterator[Result]:
    capex, loan, equity = (case.term(name) for name in ("total_capex", "facility_amount", "equity_committed"))
    if case.role == "equity":
        equity = max(filter(None, (case.term("investment_amount"), equity)), key=lambda term: term.value, default=None)
    if not capex or not equity or (not loan and case.role != "equity"):
        yield from case.lacking("equity_committed", priority=HIGH)
        return
    first, *others = (part for part in (loan, equity, economics.prepayment(case)) if part)
    sources = sum(others, first).named("committed_sources", capex.unit)
    unfunded = (capex - sources).named("unfunded", capex.unit)
    gap = unfunded.percent_of(capex, "funding_gap")
    severity, _ = graded("funding_gap_pct", gap)
    text = "Committed sources come to {sources}, against capex of {capex}"
    if not severity:
        yield strength("funding_gap", say(text + ".", sources=sources, capex=capex))
    elif case.role == "equity" and not loan:
        yield ask(
            "The round alone does not pay for the fleet. Please provide the other committed sources.",
            HIGH,
            "sources_and_uses",
        )
    else:
        claim = say(text + ": {gap} of it is unfunded.", sources=sources, capex=capex, gap=gap)
        yield finding(
            "funding_gap",
            severity,
            claim,
            f"Sponsor to pay in a further {unfunded} before the first draw.",
            cure="reopens",
        )


def earnings_quality(case: Case) -> Iterator[Result]:
    for passage in case.find(ONE_OFF):
        reported = case.term("revenue" if "revenue" in passage.text else "ebitda") or case.term("revenue")
        amounts = [
            abs(f.value)
            for f in passage.figures
            if f.kind == "money" and reported and abs(f.value) < abs(reported.value) * 0.98
        ]
        if not reported or not amounts:
            continue
        quote = case.cite(passage)
        item = Term.quoted("one_off_item", max(amounts), reported.unit, (quote.id,))
        share = item.percent_of(reported if reported.value > 0 else 0 - reported, "one_off_share")
        if severity := graded("one_off_share_pct", share)[0]:
            claim = say(
                "One-off or non-cash items are {share} of the reported figure: {quote}", share=share, quote=quote
            )
            yield finding(
                "earnings_quality",
                severity,
                claim,
                "Operator to restate without them, under an independent earnings review.",
            )
            return


def controls(case: Case) -> Iterator[Result]:
    if found := sorted(case.find(WEAKNESS), key=lambda passage: "identified" not in passage.text):
        withdrawn = any(re.search(r"withdrawn|no longer be relied", passage.paragraph) for passage in found)
        claim = case.quoting("A fault in the accounts or their controls is unremedied: {quote}", found)
        yield finding(
            "material_weakness",
            CRITICAL if withdrawn else HIGH,
            claim,
            "Operator to agree a dated repair plan, with controlled accounts until then.",
        )
    elif denied := case.find(WEAKNESS, "denied"):
        yield strength("material_weakness", case.quoting("No control weakness is reported: {quote}", denied[:1]))


EXPERT = Expert(
    "financial_analyst",
    inputs=(
        "revenue",
        "ebitda",
        "cash",
        "total_capex",
        "facility_amount",
        "interest_rate_pct",
        "tenor_months",
        "equity_committed",
    ),
    checks=(debt_cover, interest_cover, liquidity, sources_and_uses, earnings_quality, controls),
    clauses=(WEAKNESS, ONE_OFF),
    asks={"audited accounts": "audit*|annual report|10 k", "recent bank statements": "bank statement"},
)
