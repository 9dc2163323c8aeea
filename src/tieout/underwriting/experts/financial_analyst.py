"""Does cash cover the debt, and can the accounts be trusted?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import clause
from tieout.underwriting.credit import fleet
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, Case, Expert, Result
from tieout.underwriting.experts.cover import debt_cover, equity_return
from tieout.underwriting.terms import Term

WEAKNESS = clause("weakness")
ONE_OFF = clause("one_off")
_WITHDRAWN, _IDENTIFIED = phrase("withdrawn_accounts"), phrase("identified")
_OF_REVENUE, _OF_NET_INCOME = phrase("of_revenue"), phrase("of_net_income")


def interest_cover(case: Case) -> Term | None:
    ebitda, interest = case.fact("ebitda"), case.fact("interest_expense")
    if not ebitda or not interest or not interest.value or ebitda.months != interest.months:
        return None
    return (case.term_of(ebitda) / case.term_of(interest)).named("interest_cover", "x")


def company_cover(case: Case) -> Iterator[Result]:
    if cover := interest_cover(case):
        severity, least = case.graded("interest_cover", cover)
        text = "The company's EBITDA covers its interest {cover}, against a minimum of {least}."
        claim = case.say(text, cover=cover, least=least)
        yield case.judged("weak_debt_cover", severity, claim, "Operator to fund an interest reserve.")


def months_of_cash(case: Case) -> Term | None:
    cash, flow = case.term("cash"), case.fact("operating_cash_flow")
    if not cash or not flow or float(flow.value) >= 0 or not flow.months:
        return None
    return (cash / (0 - case.term_of(flow)) * flow.months).named("months_of_cash", "months")


def liquidity(case: Case) -> Iterator[Result]:
    cash, due, undrawn = map(case.term, ("cash", "debt_current", "undrawn_credit"))
    if not cash:
        yield from case.lacking("cash")
        return
    remedy = "Sponsor to put in new equity before {funding}; {funder} to set a minimum-cash covenant."
    if runway := months_of_cash(case):
        severity, least = case.graded("months_of_cash", runway)
        text = "Cash of {cash} lasts {runway} at the reported operating outflow, against a minimum of {least}."
        yield case.judged("liquidity", severity, case.say(text, cash=cash, runway=runway, least=least), remedy)
    if due and undrawn:
        funds = (cash + undrawn).named("cash_and_undrawn_lines", cash.unit)
        text = "Cash and undrawn lines of {funds} stand against {due} of debt due within a year."
        yield case.judged(
            "liquidity", HIGH if funds.value < due.value else None, case.say(text, funds=funds, due=due), remedy
        )
    elif due:
        claim = case.say("Cash of {cash} stands against {due} of debt due within a year.", cash=cash, due=due)
        yield case.judged("liquidity", HIGH if (cash - due).value < 0 else None, claim, remedy)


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
    return {k: term for k, term in sources.items() if term}, {k: term for k, term in uses.items() if term}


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


def earnings_quality(case: Case) -> Iterator[Result]:
    for passage in case.find(ONE_OFF):
        names = ["revenue"] if passage.has(_OF_REVENUE) else ["net_income"] if passage.has(_OF_NET_INCOME) else []
        reported = next(filter(None, map(case.fact, (*names, "ebitda", "net_income", "revenue"))), None)
        size = abs(float(reported.value)) if reported else 0
        amounts = [abs(f.value) for f in passage.figures if f.kind == "money" and abs(abs(f.value) - size) > size / 200]
        # Only a profit can be less than an item in it.
        amounts = [a for a in amounts if reported and (a < size or (reported.field != "revenue" and a < 20 * size))]
        if not reported or not amounts:
            continue
        quote, figure = case.cite(passage), Term.of(reported)
        item = Term.quoted(
            "one_off_item", max([a for a in amounts if a < size] or [min(amounts)]), reported.unit, (quote.id,)
        )
        share = item.percent_of(figure if figure.value > 0 else 0 - figure, "one_off_share")
        severity, most = case.graded("one_off_share_pct", share)
        if severity:
            text = "One-off or non-cash items are {share} of reported {label}: {quote}"
            claim = case.say(text, most, share=share, label=case.words.label(reported.field), quote=quote)
            remedy = "Operator to restate without them, under an independent earnings review."
            yield case.finding("earnings_quality", severity, claim, remedy)
            return


def controls(case: Case) -> Iterator[Result]:
    if found := sorted(case.find(WEAKNESS), key=lambda passage: not passage.has(_IDENTIFIED)):
        withdrawn = any(_WITHDRAWN.search(passage.paragraph) for passage in found)
        claim = case.quoting("A fault in the accounts or their controls is unremedied: {quote}", found)
        remedy = "Operator to agree a dated repair plan, with controlled accounts until then."
        yield case.finding("material_weakness", CRITICAL if withdrawn else HIGH, claim, remedy)
    elif denied := case.find(WEAKNESS, "denied"):
        yield case.strength("material_weakness", case.quoting("No control weakness is reported: {quote}", denied[:1]))


EXPERT = Expert(
    "financial_analyst",
    inputs=(
        "revenue", "ebitda", "cash", "total_capex", "facility_amount", "interest_rate_pct", "tenor_months",
        "equity_committed",
    ),
    checks=(company_cover, liquidity, earnings_quality, controls),
    deal_checks=(debt_cover, equity_return, funding),
    clauses=(WEAKNESS, ONE_OFF),
    asks={
        "audited accounts": "audit*|annual report|10 k|审计",
        "recent bank statements": "bank statement|银行(流水|对账单)",
    },
)  # fmt: skip
