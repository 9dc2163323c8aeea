"""Does cash cover the debt, and can the accounts be trusted?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import clause
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, Case, Expert, Result
from tieout.underwriting.experts.company import interest_cover, liquid_funds, months_of_cash
from tieout.underwriting.experts.cover import debt_cover, equity_return
from tieout.underwriting.experts.funding import funding
from tieout.underwriting.terms import Term

WEAKNESS = clause("weakness")
ONE_OFF = clause("one_off")
_WITHDRAWN, _IDENTIFIED = phrase("withdrawn_accounts"), phrase("identified")
_OF_REVENUE, _OF_NET_INCOME = phrase("of_revenue"), phrase("of_net_income")


def company_cover(case: Case) -> Iterator[Result]:
    if cover := interest_cover(case):
        severity, least = case.graded("interest_cover", cover)
        text = "The company's EBITDA covers its interest {cover}, against a minimum of {least}."
        claim = case.say(text, cover=cover, least=least)
        yield case.judged("weak_debt_cover", severity, claim, "Operator to fund an interest reserve.")


def liquidity(case: Case) -> Iterator[Result]:
    cash, due, undrawn = liquid_funds(case), case.term("debt_current"), case.term("undrawn_credit")
    if not cash:
        yield from case.lacking("cash")
        return
    what = (
        case.words("cash and short-term investments") if cash.formula == "cash_and_investments" else case.words("cash")
    )
    remedy = "Sponsor to put in new equity before {funding}; {funder} to set a minimum-cash covenant."
    if runway := months_of_cash(case):
        severity, least = case.graded("months_of_cash", runway)
        text = (
            "With {what} of {cash}, the reported operating outflow is met for {runway}, against a minimum of {least}."
        )
        yield case.judged(
            "liquidity", severity, case.say(text, what=what, cash=cash, runway=runway, least=least), remedy
        )
    if due and undrawn:
        funds = (cash + undrawn).named("cash_and_undrawn_lines", cash.unit)
        text = "Cash and undrawn lines of {funds} stand against {due} of debt due within a year."
        yield case.judged(
            "liquidity", HIGH if funds.value < due.value else None, case.say(text, funds=funds, due=due), remedy
        )
    elif due:
        claim = case.say(
            "The company has {what} of {cash}, against {due} of debt due within a year.", what=what, cash=cash, due=due
        )
        yield case.judged("liquidity", HIGH if (cash - due).value < 0 else None, claim, remedy)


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
            remedy = (
                "Operator to restate earnings without one-off, non-cash and added-back items, under independent review."
            )
            yield case.finding("earnings_quality", severity, claim, remedy)
            return


def controls(case: Case) -> Iterator[Result]:
    if found := sorted(case.find(WEAKNESS), key=lambda passage: not passage.has(_IDENTIFIED)):
        withdrawn = any(_WITHDRAWN.search(passage.paragraph) for passage in found)
        claim = case.quoting("A fault in the accounts or their controls is unremedied: {quote}", found)
        remedy = "Operator to agree a dated repair plan, with controlled accounts until then."
        yield case.finding("material_weakness", CRITICAL if withdrawn else HIGH, claim, remedy)
    elif denied := [p for p in case.find(WEAKNESS, "denied") if p.profile.subject in ("accounts", "filing")]:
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
