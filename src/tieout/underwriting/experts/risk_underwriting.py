"""Does the structure survive when something goes wrong?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import clause, has_happened
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts import economics
from tieout.underwriting.experts.case import (
    CRITICAL,
    HIGH,
    LOW,
    MEDIUM,
    Case,
    Expert,
    Result,
    ask,
    assumed,
    finding,
    graded,
    judged,
    strength,
)
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import lower_first, say

GOING_CONCERN = clause("going_concern")
COVENANT_BREACH = clause("covenant_breach")
_ALLEVIATED = phrase("alleviated")
_WAIVED = phrase("waived")

# What a committee cannot decide without: any one field of each group will do.
_GATING = {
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
    subject = _GATING_COMPANY if case.ledger.is_company_only else _GATING_FLEET
    for group in (("borrower_entity", "operator_name"), *_GATING[case.role], *subject):
        if not any(fact and fact.status != "unsigned" for fact in map(case.fact, group)):
            spec = field_specs()[group[0]]
            state = "is only in an unsigned paper" if any(map(case.fact, group)) else "was not found"
            claim = say(f"The {lower_first(spec.label)} {state}, and a decision needs it.", kind="inference")
            yield finding(
                "missing_information",
                CRITICAL,
                claim,
                f"Operator to provide {spec.ask}.",
                cause=spec.name,
                cure="reopens",
            )
            yield ask(f"Please provide {spec.ask}.", CRITICAL, spec.name)


def loan_against_contract(case: Case) -> Iterator[Result]:
    tenor, term = case.term("tenor_months"), case.term("contract_term_months")
    if (fact := case.fact("contract_term_months")) and fact.status == "unsigned":
        return
    if not tenor or not term:
        yield from case.lacking("tenor_months", "contract_term_months", priority=HIGH if tenor else LOW)
        return
    gap = (tenor - term).named("tenor_gap", "months")
    if severity := graded("tenor_gap_months", gap)[0]:
        claim = say(
            "The loan runs for {tenor} and the main contract for {term}, so {gap} of payments have no signed revenue.",
            tenor=tenor,
            term=term,
            gap=gap,
        )
        yield finding(
            "tenor_mismatch",
            severity,
            claim,
            f"Loan to be repaid within the contract's {term}, or the contract extended before funding.",
        )
    else:
        yield strength(
            "tenor_mismatch", say("The loan, of {tenor}, matures within the contract's {term}.", tenor=tenor, term=term)
        )


def site_against_loan(case: Case) -> Iterator[Result]:
    lease = case.term("site_lease_months")
    needs = {"loan": case.term("tenor_months"), "main contract": case.term("contract_term_months")}
    longest = max(((term, name) for name, term in needs.items() if term), key=lambda item: item[0].value, default=None)
    if not lease or not longest:
        yield from case.lacking("site_lease_months")
    elif lease.value < longest[0].value:
        claim = say(
            "The site is held for {lease}, less than the {needed} of the {name}.",
            lease=lease,
            needed=longest[0],
            name=longest[1],
        )
        yield finding(
            "tenor_mismatch",
            HIGH,
            claim,
            f"Operator to extend the site term to {longest[0]} before funding.",
            cause="site_term",
        )


def loan_to_cost(case: Case) -> Iterator[Result]:
    if share := economics.loan_to_cost(case):
        severity, most = graded("loan_to_cost_pct", share)
        claim = say("The loan is {share} of capex, against a limit of {most}.", share=share, most=most)
        yield judged(
            "high_leverage", severity, claim, "Sponsor to put in more equity, or the loan to be repaid faster."
        )


def balloon(case: Case) -> Iterator[Result]:
    loan, share, capex, tenor = map(case.term, ("facility_amount", "balloon_pct", "total_capex", "tenor_months"))
    if loan and share and share.value and capex and tenor:
        worth = capex * assumed("value_kept_each_year") ** (tenor / 12) * assumed("forced_sale_share")
        due, worth = (loan * share / 100).named("balloon", loan.unit), worth.named("collateral_at_maturity", capex.unit)
        severity, _ = graded("balloon_to_collateral_pct", due.percent_of(worth, "balloon_to_collateral"))
        claim = say("A balloon of {due} falls due when the hardware would fetch about {worth}.", due=due, worth=worth)
        yield judged("high_leverage", severity, claim, "Lender to require faster repayment, or a sponsor's guarantee.")


def company_leverage(case: Case) -> Iterator[Result]:
    debt, ebitda, cash = case.term("total_debt"), case.fact("ebitda"), case.term("cash")
    if not debt or not ebitda or not (months := ebitda.months):
        yield from case.lacking("total_debt", "ebitda", priority=LOW)
        return
    remedy = "Lender to cap new debt and ring-fence the fleet."
    if float(ebitda.value) > 0:
        times = (debt / (Term.of(ebitda) * 12 / months if months != 12 else Term.of(ebitda))).named(
            "debt_to_ebitda", "x"
        )
        severity, most = graded("debt_to_ebitda", times)
        claim = say(
            "The company's debt of {debt} is {times} annualised EBITDA, against a limit of {most}.",
            debt=debt,
            times=times,
            most=most,
        )
        yield judged("high_leverage", severity, claim, remedy)
    elif cash and debt.value > cash.value:
        yield finding(
            "high_leverage",
            HIGH,
            say("EBITDA is {ebitda}, and debt of {debt} exceeds cash of {cash}.", ebitda=ebitda, debt=debt, cash=cash),
            remedy,
        )


def going_concern(case: Case) -> Iterator[Result]:
    if found := case.find(GOING_CONCERN):
        alleviated = any(has_happened(_ALLEVIATED, passage.paragraph) for passage in found)
        claim = case.quoting("There is stated doubt that the company can stay in business: {quote}", found)
        yield finding(
            "going_concern",
            HIGH if alleviated else CRITICAL,
            claim,
            "Owners to recapitalise the company first.",
            cure="impossible",
        )
    elif denied := case.find(GOING_CONCERN, "denied"):
        yield strength("going_concern", case.quoting("No going-concern doubt is reported: {quote}", denied[:1]))


def covenants(case: Case) -> Iterator[Result]:
    if found := case.find(COVENANT_BREACH):
        waived = all(has_happened(_WAIVED, passage.paragraph) for passage in found)
        claim = case.quoting(
            f"A covenant was breached, and {'waived' if waived else 'no waiver was found'}: {{quote}}", found
        )
        yield finding(
            "covenant_breach",
            MEDIUM if waived else HIGH,
            claim,
            "Existing lender to waive the breach and reset the covenant.",
        )


EXPERT = Expert(
    "risk_underwriting",
    inputs=(
        "facility_amount",
        "tenor_months",
        "contract_term_months",
        "site_lease_months",
        "total_capex",
        "total_debt",
        "ebitda",
    ),
    checks=(
        gating_inputs,
        loan_against_contract,
        site_against_loan,
        loan_to_cost,
        balloon,
        company_leverage,
        going_concern,
        covenants,
    ),
    clauses=(GOING_CONCERN, COVENANT_BREACH),
    asks={"insurance certificates": "insurance", "an independent hardware appraisal": "appraisal|valuation report"},
)
