"""The covenants and protections that follow from the credit model and from the findings."""

from collections.abc import Iterator, Set

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.store.database import Store
from tieout.underwriting.committee.ruling import Record
from tieout.underwriting.credit.appraisal import Appraisal
from tieout.underwriting.credit.result import Credit
from tieout.underwriting.experts.assessment import open_case
from tieout.underwriting.experts.case import MEDIUM, Case
from tieout.underwriting.packet import Covenant
from tieout.underwriting.terms import Term
from tieout.underwriting.topics import topics

Named = tuple[str, Claim]


class Structure(BaseModel, frozen=True):
    credit: Credit | None
    covenants: tuple[Covenant, ...]
    evidence: tuple[Evidence, ...]


def model_credit(library: Library, store: Store, record: Record) -> Structure:
    """Run the credit model through its cases, and propose covenants from it and from the findings."""
    case = open_case(library, store, record.ledger)
    raised = {c.topic for e in record.evaluations for c in e.concerns if c.severity.reaches(MEDIUM)}
    credit, proposed = case.credit, list[Named]()
    if case.role == "equity":
        proposed += _investors_rights(case, raised)
    elif credit and credit.drivers.loan and not credit.inputs.unknown:
        proposed += _from_the_model(case, credit, raised)
    proposed += ((t.matter, case.say(t.covenant)) for name, t in topics().items() if name in raised and t.covenant)
    covenants = (
        Covenant(**dict(claim) | {"kind": "recommendation"}, name=case.words(name)) for name, claim in proposed
    )
    result = credit and credit.result()
    return Structure(credit=result, covenants=tuple(covenants), evidence=tuple(case.quoted.values()))


def _from_the_model(case: Case, credit: Appraisal, raised: Set[str]) -> Iterator[Named]:
    loan, dscr, ltv = credit.drivers.loan, credit.dscr(), credit.highest_ltv
    assert loan and ltv
    floor, own = case.limit("covenant_dscr", "x"), case.term("dscr_covenant")
    least = own.in_unit("x") if own and own.value >= floor.value else floor
    if dscr:
        text = (
            "At least {least}, tested each quarter; no distribution below {lock_up}. The base case's lowest is {dscr}."
        )
        if dscr.value < least.value:
            text = (
                "At least {least}; no distribution below {lock_up}. At {dscr}, the loan asked for would be in breach."
            )
        cushioned = (least + case.limit("lock_up_margin")).named("lock_up", "x")
        lock_up = max(case.bar("dscr", "x"), cushioned, key=lambda term: round(term.value, 2))
        yield "Debt service cover", case.say(text, least=least, lock_up=lock_up, dscr=dscr)
    if ltv.value > 100:
        text = (
            "The balance reaches {ltv} of a forced sale. Surplus cash repays debt while it is above a yearly appraisal."
        )
    else:
        text = "The balance stays within a yearly appraisal of a forced sale. The base case's highest is {ltv} of it."
    yield "Collateral", case.say(text, ltv=ltv)
    reserve, shortfall = credit.modelled("reserve", credit.base.reserve), credit.shortfall("delay")
    if shortfall.value > reserve.value:
        text = (
            "A delay of {delay} leaves {shortfall} unpaid, against a reserve of {reserve}. "
            "Fund on acceptance, or reserve that sum."
        )
        delay = Term.given("delay_months", case.settings.stresses["delay_months"], "policy", "months")
        yield "Reserve", case.say(text, delay=delay, shortfall=shortfall, reserve=reserve)
    else:
        yield "Reserve", case.say("A funded reserve of {reserve}, in a controlled account.", reserve=reserve)
    if raised & {"customer_concentration", "counterparty_credit"} and (rest := credit.support_needed):
        text = (
            "Losing the main customer leaves {loss} unpaid. "
            "A guarantee or letter of credit covers the {rest} beyond the reserve."
        )
        yield "Customer support", case.say(text, loss=credit.shortfall("customer_lost"), rest=rest)
    if "interest" in credit.cases and (stressed := credit.dscr("interest")):
        text = "The rate floats, and cover is {stressed} under the interest stress. It is to be fixed or capped."
        yield "Hedge", case.say(text, stressed=stressed)
    if "liquidity" in raised:
        cash = credit.modelled("monthly_debt_service", loan.payment) * case.limit("minimum_cash_months", "months")
        text = "At least {cash} of unrestricted cash at all times."
        yield "Minimum cash", case.say(text, cash=cash.named("minimum_cash", case.ledger.currency))


def _investors_rights(case: Case, raised: Set[str]) -> Iterator[Named]:
    yield "Governance", case.say("A board seat, monthly accounts, and a veto on new debt and on sales of the fleet.")
    if raised & {"return_shortfall", "earnings_quality", "revenue_overstated"}:
        yield (
            "Preference",
            case.say("Preferred shares, repaid first and protected against a later round at a lower price."),
        )
    if raised & {"funding_gap", "delivery_delay", "power_shortfall", "power_not_firm", "unsigned_revenue"}:
        yield "Staged funding", case.say("The money is paid in stages, against power, delivery and signed orders.")
