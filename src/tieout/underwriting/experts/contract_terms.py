"""The legal analyst's checks on the customer's right to leave and the lender's right to the contract."""

from collections.abc import Iterator

from tieout.checking.language.cues import folded
from tieout.evidence.claims import Claim
from tieout.evidence.numbers import figures_in
from tieout.evidence.quotes import Evidence
from tieout.underwriting.clauses import Passage, Stance, clause
from tieout.underwriting.credit import fleet
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, MEDIUM, Case, Result
from tieout.underwriting.extraction.companies import mentions_name
from tieout.underwriting.packet import Severity
from tieout.underwriting.terms import Term

TERMINATION = clause("termination")
ASSIGNMENT = clause("assignment")
LENDER_EXCEPTION = clause("lender_exception")
_FEE, _NO_FEE, _FULL_FEE, _NOTICE = map(phrase, ("fee", "no_fee", "full_fee", "notice"))
_CUSTOMER_ACTS, _PROVIDER_ACTS = phrase("customer_acts"), phrase("provider_acts")
_REMAINING, _DELETED, _CONSENTS, _THE_CUSTOMER = map(phrase, ("remaining_fees", "deleted", "consents", "the_customer"))
_OWES_NOTHING, _OVERRIDES = phrase("owes_nothing"), phrase("overrides")
_DAYS = {"days": 1, "weeks": 7, "months": 30}


def termination(case: Case) -> Iterator[Result]:
    topic = "termination_for_convenience"
    if rights := rights_to_leave(case):
        severity, claim = _graded(case, rights)
        text = "Customer to sign an amendment that locks in the term, or sets an exit fee of at least the loan balance."
        yield case.finding(topic, severity, claim, text, cure="reopens")
    elif denied := rights_to_leave(case, "denied"):
        yield case.strength(topic, case.quoting("The customer cannot leave at will: {quote}", denied[:1]))
    elif case.fact("customer_name"):
        yield case.ask("Please have counsel confirm that the customer cannot terminate without cause.", MEDIUM, topic)


def rights_to_leave(case: Case, stance: Stance = "asserted") -> list[Passage]:
    found = [passage for passage in case.find(TERMINATION, stance) if _binds_the_customer(case, passage)]
    return [right for right in found if not _is_overridden(case, right)] if stance == "asserted" else found


def _is_overridden(case: Case, right: Passage) -> bool:
    """Special conditions follow the general ones, and may deny outright what those allow."""
    return any(
        denial.document is right.document
        and denial.block > right.block
        and _OVERRIDES.search(denial.paragraph)
        and not any(figure.kind == "duration" for figure in denial.figures)
        for denial in rights_to_leave(case, "denied")
    )


def _graded(case: Case, rights: list[Passage]) -> tuple[Severity, Claim]:
    free, full, fee = (rights[0].sentence_with(cues) for cues in (_NO_FEE, _FULL_FEE, _FEE))
    severity = CRITICAL if _is_sudden_loss(case, rights[0]) else HIGH
    cited = [case.cite(quote) for quote in (free, full, fee) if quote][:1]
    if free:
        text = "The customer may leave without cause, with no fee: {quote}"
    elif full and not _OWES_NOTHING.search(folded(full.quote)):
        severity, text = LOW, "The customer may leave without cause, for a fee that covers what remains: {quote}"
    elif fee and (uncovered := _most_uncovered(case, fee)):
        if uncovered.value <= 0:
            text = "The customer may leave without cause, for a fee that always covers the loan: {quote}"
            return LOW, case.quoting(text, rights, *cited, uncovered)
        text = (
            "The customer may leave without cause, for a fee that leaves up to {uncovered} of the loan unpaid: {quote}"
        )
        return severity, case.quoting(text, rights, *cited, uncovered=uncovered)
    elif fee:
        text = "The customer may leave without cause, for a fee that is not shown to cover the loan: {quote}"
    else:
        text = "The customer may leave without cause, and no fee was found: {quote}"
    return severity, case.quoting(text, rights, *cited)


def _most_uncovered(case: Case, fee: Evidence) -> Term | None:
    """The balance less the fee in the worst month, where the fee is a share of what remains to be paid."""
    shares = [figure.value for figure in figures_in(fee.quote) if figure.unit == "%"]
    credit = case.credit
    is_a_share = len(shares) == 1 and _REMAINING.search(fee.quote.lower())
    if not is_a_share or not credit or not credit.drivers.contracts or not credit.drivers.loan:
        return None
    contract = credit.drivers.contracts[0]
    remaining = {month: contract.revenue * (contract.months - month) for month in range(contract.months)}
    month = max(remaining, key=lambda month: credit.base.balance(month) - remaining[month] * shares[0] / 100)
    share = Term.quoted("exit_fee_pct", shares[0], "%", (fee.id,))
    owed = credit.modelled(f"balance_in_month_{month}", credit.base.balance(month))
    paid = credit.modelled(f"fees_remaining_in_month_{month}", remaining[month]) * share / 100
    return (owed - paid).named("uncovered_balance", case.ledger.currency)


def _binds_the_customer(case: Case, passage: Passage) -> bool:
    """Leave out unsigned papers, the provider's own rights, and mail about other contracts."""
    profile, customer = passage.profile, case.fact("customer_name")
    if profile.status == "unsigned" or passage.has(_PROVIDER_ACTS):
        return False
    if profile.form == "mail":
        return passage.has(_THE_CUSTOMER) or bool(customer and mentions_name(passage.text, customer.value))
    is_struck_out = profile.form == "amendment" and _DELETED.search(passage.paragraph)
    papers = ("customer", "accounts", *["filing"] * case.ledger.is_company_only)
    return profile.subject in papers and not is_struck_out


def _is_sudden_loss(case: Case, right: Passage) -> bool:
    """Whether most of the fleet's revenue could go at short notice."""
    offset = right.span[0]
    notices = [
        figure.value * _DAYS[figure.unit]
        for figure in right.figures
        if figure.unit in _DAYS
        and _NOTICE.search(right.text[max(0, figure.start - offset - 25) : figure.end - offset + 40])
    ]
    share, limits = fleet.customer_share(case), case.settings.limits
    if case.ledger.is_company_only:
        return False  # Which share of revenue that contract gives is not known.
    is_dominant = not share or share.value > limits["dominant_customer_pct"]
    return is_dominant and any(days <= limits["short_notice_days"] for days in notices)


def assignment(case: Case) -> Iterator[Result]:
    topic = "assignment_restricted"
    main = case.fact("customer_name")
    others = {f.file for f in case.stated("customer_name")} - {
        f.file for f in case.ledger.facts if f.field == "customer_name" and (not main or f.scope == main.scope)
    }
    exceptions, restrictions = (
        [p for p in case.find(wording) if p.profile.status == "signed" and p.document.file not in others]
        for wording in (LENDER_EXCEPTION, ASSIGNMENT)
    )
    # The borrower is the provider in one contract and the customer in the other.
    for subject, name, severity, other_side in (
        ("customer", case.words("customer contract"), HIGH, _CUSTOMER_ACTS),
        ("site", case.words("site agreement"), MEDIUM, _PROVIDER_ACTS),
    ):
        ours = [p for p in exceptions if p.profile.subject in (subject, "other")]
        allowed = [p for p in ours if not p.has(other_side) or p.has(_CONSENTS)]
        barred = [p for p in restrictions if p.profile.subject == subject and not p.has(other_side)]
        if allowed and subject == "customer":
            text = "The customer contract can be pledged to a lender: {quote}"
            yield case.strength(topic, case.quoting(text, allowed[:1]))
        elif barred and not allowed:
            text = "The {name} cannot be pledged without a consent, and none was found: {quote}"
            remedy = case.remedy("Counterparty to the {name} to sign a consent, with a right to step in.", name=name)
            yield case.finding(topic, severity, case.quoting(text, barred, name=name), remedy)
