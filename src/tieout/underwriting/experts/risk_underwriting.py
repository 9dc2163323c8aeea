"""Does the structure survive when something goes wrong?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import clause, has_happened
from tieout.underwriting.credit import fleet
from tieout.underwriting.credit.leverage import loan_to_cost_scale
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts import company
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, MEDIUM, Case, Expert, Result
from tieout.underwriting.experts.durations import contract_already_running, loan_against_contract, site_against_loan
from tieout.underwriting.experts.sizing import smaller_loan
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.terms import Term

GOING_CONCERN = clause("going_concern")
COVENANT_BREACH, PAYMENT_DEFAULT = clause("covenant_breach"), clause("payment_default")
_CURRENCY_HEDGE = clause("currency_hedge")
_ALLEVIATED = phrase("alleviated")
_WAIVED = phrase("waived")

# What a committee cannot decide without: any one field of each group will do.
_GATING_TERMS = {
    "debt-senior": (("facility_amount",), ("interest_rate_pct", "spread_bps"), ("tenor_months", "maturity_date")),
    "equity": (("investment_amount", "equity_committed"), ("pre_money_valuation",)),
}
_GATING_FLEET = (
    ("gpu_model",),
    ("gpu_count",),
    ("total_capex",),
    ("contract_value", "price_per_gpu_hour", "actual_utilization_pct"),
    ("contracted_power_mw",),
)
_GATING_COMPANY = (("revenue",), ("total_debt", "cash"))


def gating_inputs(case: Case) -> Iterator[Result]:
    groups = [
        ("borrower_entity", "operator_name"),
        *(_GATING_COMPANY if case.ledger.is_company_only else _GATING_FLEET),
    ]
    if case.ledger.is_company_only and not case.amount_asked():
        claim = case.say("The room describes a company, and does not say what it asks for.")
        yield from _missing(case, _GATING_TERMS[case.role][0][0], claim.text)
    else:
        groups[1:1] = _GATING_TERMS[case.role]
    for group in groups:
        if not any(fact and fact.status != "unsigned" for fact in map(case.fact, group)):
            text = (
                "The {label} is only in an unsigned paper, and a decision needs it."
                if any(map(case.fact, group))
                else "The {label} was not found, and a decision needs it."
            )
            yield from _missing(case, group[0], case.words(text, label=case.words.label(group[0])))


def _missing(case: Case, name: str, said: str) -> Iterator[Result]:
    remedy = case.remedy("Operator to provide {paper}.", paper=case.words(field_specs()[name].ask))
    claim = case.say("{said}", said=said)
    yield case.finding("missing_information", CRITICAL, claim, remedy, cause=name, cure="reopens")
    yield case.ask_for(name, CRITICAL)


def loan_to_cost(case: Case) -> Iterator[Result]:
    share, capex = fleet.loan_to_cost(case), case.term("total_capex")
    if not share or not capex:
        return
    scale, rated = loan_to_cost_scale(case)
    most = Term.given("loan_to_cost_limit", scale.bar, "policy", "%")
    text = (
        "The loan is {share} of capex, against a limit of {most} where an investment-grade contract repays it."
        if rated
        else "The loan is {share} of capex, against a limit of {most}."
    )
    if (credit := case.credit) and credit.drivers.loan:
        remedy = smaller_loan(case, credit)
    else:
        remedy = case.remedy("{funder} to lend at most {most} of capex, and the sponsor to put in the rest.", most=most)
    claim = case.say(text, *case.cite_each_file(rated), share=share, most=most)
    yield case.judged("high_leverage", scale.reached_by(share.value), claim, remedy)


def balloon(case: Case) -> Iterator[Result]:
    loan, share, tenor = map(case.term, ("facility_amount", "balloon_pct", "tenor_months"))
    if not (loan and share and share.value and tenor and (capex := case.fact("total_capex"))):
        return
    kept = (1 - case.assumed("value_fall_pct", "%") / 100) ** (tenor / 12)
    worth = fleet.net_of_vat(case, capex) * kept * case.assumed("forced_sale_pct", "%") / 100
    due, worth = (loan * share / 100).named("balloon", loan.unit), worth.named("collateral_at_maturity", worth.currency)
    ratio = due.percent_of(worth, "balloon_to_collateral")
    severity, most = case.graded("balloon_to_collateral_pct", ratio)
    text = "A balloon of {due} falls due when the hardware would fetch about {worth}."
    largest = (worth * most / 100).named("largest_balloon", worth.unit)
    remedy = case.remedy("{funder} to cut the balloon below {size}, or the sponsor to guarantee it.", size=largest)
    yield case.judged("high_leverage", severity, case.say(text, ratio, most, due=due, worth=worth), remedy)


def currencies(case: Case) -> Iterator[Result]:
    loan, revenue = case.fact("facility_amount"), case.fact("contract_value") or case.fact("price_per_gpu_hour")
    if not loan or not revenue or loan.unit == revenue.unit:
        return
    if hedged := case.find(_CURRENCY_HEDGE):
        yield case.strength("currency_mismatch", case.quoting("The currency is to be hedged: {quote}", hedged[:1]))
    else:
        text = "The loan is in {owed} and the main contract pays in {earned}, and no hedge was found."
        claim = case.say(text, loan, revenue, owed=str(loan.unit), earned=str(revenue.unit), kind="inference")
        remedy = "Operator to hedge the payments to maturity, or to borrow in the contract's currency."
        yield case.finding("currency_mismatch", MEDIUM, claim, remedy)


def company_leverage(case: Case) -> Iterator[Result]:
    debt, cash, earnings = case.term("total_debt"), company.liquid_funds(case), company.ebitda(case)
    ebitda = earnings[0] if earnings else None
    remedy = "{funder} to cap new debt and ring-fence the fleet."
    if debt and (times := company.debt_to_ebitda(case)):
        severity, most = case.graded("debt_to_ebitda", times)
        text = "The company's debt of {debt} is {times} annualised EBITDA, against a limit of {most}."
        yield case.judged("high_leverage", severity, case.say(text, debt=debt, times=times, most=most), remedy)
    elif debt and ebitda and cash and ebitda.value <= 0 < (debt - cash).value:
        text = "EBITDA is {ebitda}, and debt of {debt} exceeds cash of {cash}."
        yield case.finding("high_leverage", HIGH, case.say(text, ebitda=ebitda, debt=debt, cash=cash), remedy)
    else:
        yield from case.lacking("total_debt", "ebitda", priority=LOW)


def going_concern(case: Case) -> Iterator[Result]:
    if found := case.find(GOING_CONCERN):
        alleviated = any(has_happened(_ALLEVIATED, passage.paragraph) for passage in found)
        claim = case.quoting("There is stated doubt that the company can stay in business: {quote}", found)
        remedy = "Owners to recapitalise the company first."
        yield case.finding("going_concern", HIGH if alleviated else CRITICAL, claim, remedy, cure="impossible")
    elif denied := case.find(GOING_CONCERN, "denied"):
        yield case.strength("going_concern", case.quoting("No going-concern doubt is reported: {quote}", denied[:1]))


def covenants(case: Case) -> Iterator[Result]:
    if missed := case.find(PAYMENT_DEFAULT):
        claim = case.quoting("A payment on existing debt was missed: {quote}", missed)
        remedy = "Operator to clear the arrears, and the existing lender to waive the default, before {funding}."
        yield case.finding("covenant_breach", CRITICAL, claim, remedy)
    elif found := case.find(COVENANT_BREACH):
        waived = all(has_happened(_WAIVED, passage.paragraph) for passage in found)
        text = (
            "A covenant was breached, and waived: {quote}"
            if waived
            else "A covenant was breached, and no waiver was found: {quote}"
        )
        remedy = "Existing lender to waive the breach and reset the covenant."
        yield case.finding("covenant_breach", MEDIUM if waived else HIGH, case.quoting(text, found), remedy)


EXPERT = Expert(
    "risk_underwriting",
    inputs=(
        "facility_amount", "tenor_months", "contract_term_months", "site_lease_months", "total_capex", "total_debt",
        "ebitda",
    ),
    checks=(gating_inputs, loan_against_contract, company_leverage, going_concern, covenants),
    deal_checks=(site_against_loan, contract_already_running, loan_to_cost, balloon, currencies),
    clauses=(GOING_CONCERN, COVENANT_BREACH),
    asks={
        "insurance certificates": "insurance|保险",
        "an independent hardware appraisal": "appraisal|valuation report|评估报告",
    },
)  # fmt: skip
