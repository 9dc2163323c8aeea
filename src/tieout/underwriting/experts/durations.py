"""The risk expert's checks that the contract and the site last as long as the loan."""

from collections.abc import Iterator

from tieout.underwriting.clauses import clause
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, MEDIUM, Case, Result
from tieout.underwriting.experts.sizing import shorter_loan
from tieout.underwriting.terms import Term

_RENEWAL = clause("tenants_renewal")
_DAYS_A_MONTH = 30.4375
_SLACK_MONTHS = 0.2  # Months are of unequal length, and a term ends on the day before its anniversary.
_FURTHEST_START_MONTHS = 12  # Dates that put the starts further apart than this are not those of the two terms.
_LONG_UNDER_WAY_DAYS = 120
_TOPIC = "tenor_mismatch"


def loan_against_contract(case: Case) -> Iterator[Result]:
    tenor, term = case.term("tenor_months"), case.term("contract_term_months")
    if (fact := case.fact("contract_term_months")) and fact.status == "unsigned":
        return
    if case.ledger.is_company_only and not (tenor and term and any(map(case.fact, ("spread_bps", "borrower_entity")))):
        return  # Notes are repaid from the whole business. A term loan usually rests on its contracts.
    if not tenor or not term:
        yield from case.lacking("tenor_months", "contract_term_months", priority=HIGH if tenor else LOW)
        return
    gap = (tenor - term).named("tenor_gap", "months")
    maturity, end = case.term("maturity_date"), _end(case.signed("service_start_date"), term, "contract_end_date")
    dated = ((maturity - end) / _DAYS_A_MONTH).named("tenor_gap", "months") if maturity and end else None
    if dated and maturity and end and _SLACK_MONTHS < abs(dated.value - gap.value) <= _FURTHEST_START_MONTHS:
        gap = dated
    else:
        maturity = end = None
    severity, most = case.graded("tenor_gap_months", gap - _SLACK_MONTHS)
    if not severity:
        text = "The loan, of {tenor}, matures within the contract's {term}."
        yield case.strength(_TOPIC, case.say(text, gap, most, tenor=tenor, term=term))
        return
    if maturity and end:
        text = (
            "The loan matures on {maturity} and the main contract ends about {end}, "
            "so {gap} of payments have no signed revenue."
        )
        claim = case.say(text, most, tenor, maturity=maturity, end=end, gap=gap)
    else:
        text = (
            "The loan runs for {tenor} and the main contract for {term}, so {gap} of payments have no signed revenue."
        )
        claim = case.say(text, most, tenor=tenor, term=term, gap=gap)
    remedy = shorter_loan(case, term)
    yield case.finding(_TOPIC, severity, claim, remedy)
    appraised, credit = case.term("appraised_value"), case.credit
    if appraised and credit and (owed := credit.base.balance(round(term.value))) > appraised.value:
        text = "When the contract ends {owed} is still owed, and the hardware is appraised at {appraised}."
        claim = case.say(text, owed=credit.modelled("balance_at_contract_end", owed), appraised=appraised)
        yield case.finding(_TOPIC, CRITICAL, claim, remedy)


def contract_already_running(case: Case) -> Iterator[Result]:
    """The credit model starts the contract and the loan together."""
    start, loan = case.signed("service_start_date"), case.fact("facility_amount")
    offered = loan and (paper := case.ledger.profiles.get(case.as_read(loan).file)) and paper.dated
    is_corrected = "contract_term_months" in case.ledger.as_read
    if start and offered and not is_corrected and offered.toordinal() - start.value > _LONG_UNDER_WAY_DAYS:
        text = (
            "The main contract began well before the loan was offered, and the cash flow counts its whole term. "
            "How many months of it will remain at closing?"
        )
        yield case.ask(text, HIGH, "remaining term")


def site_against_loan(case: Case) -> Iterator[Result]:
    lease, tenor, term = map(case.term, ("site_lease_months", "tenor_months", "contract_term_months"))
    needed = max(filter(None, (tenor, term)), key=lambda months: months.value, default=None)
    if not lease or not needed:
        yield from case.lacking("site_lease_months")
        return
    if lease.value >= needed.value:
        yield from _by_dates(case, lease)
        return
    what = case.words("the loan") if needed is tenor else case.words("the main contract")
    remedy = case.remedy("Operator to extend the site term to {needed} before {funding}.", needed=needed)
    if renewal := case.find(_RENEWAL):
        text = "The site is held for {lease}, less than the {needed} of {what}, but the operator may renew: {quote}"
        claim = case.quoting(text, renewal, lease=lease, needed=needed, what=what)
        yield case.finding(_TOPIC, LOW, claim, remedy, cause="site_term")
    else:
        text = "The site is held for {lease}, less than the {needed} of {what}."
        claim = case.say(text, lease=lease, needed=needed, what=what)
        yield case.finding(_TOPIC, HIGH, claim, remedy, cause="site_term")


def _by_dates(case: Case, lease: Term) -> Iterator[Result]:
    """A lease need not start when the power does, so an earlier end is asked about and not asserted."""
    end, maturity = _end(case.signed("energization_date"), lease, "lease_end_date"), case.term("maturity_date")
    if end and maturity and maturity.value - end.value > _DAYS_A_MONTH:
        text = "Counted from energisation, the site term ends before the loan does. On what date does it end?"
        yield case.ask(text, MEDIUM, "site_lease_months")


def _end(start: Term | None, months: Term, name: str) -> Term | None:
    return start and (start + months * _DAYS_A_MONTH).named(name, "date")
