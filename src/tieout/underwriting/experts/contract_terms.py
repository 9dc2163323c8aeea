"""The legal analyst's checks on the customer's right to leave and the lender's right to the contract."""

from collections.abc import Iterator

from tieout.underwriting.clauses import Passage, clause
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts import economics
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, MEDIUM, Case, Result, ask, finding, limit, strength
from tieout.underwriting.extraction.companies import mentions_name

TERMINATION = clause("termination")
ASSIGNMENT = clause("assignment")
LENDER_EXCEPTION = clause("lender_exception")
_FEE, _NO_FEE, _FULL_FEE, _NOTICE = map(phrase, ("fee", "no_fee", "full_fee", "notice"))
_CUSTOMER_ACTS, _PROVIDER_ACTS = phrase("customer_acts"), phrase("provider_acts")
_DAYS = {"days": 1, "weeks": 7, "months": 30}


def termination(case: Case) -> Iterator[Result]:
    topic = "termination_for_convenience"
    passages = [passage for passage in case.find(TERMINATION, None) if _binds_the_customer(case, passage)]
    if rights := [passage for passage in passages if passage.stance == "asserted"]:
        free, full, fee = (rights[0].sentence_with(cues) for cues in (_NO_FEE, _FULL_FEE, _FEE))
        severity = CRITICAL if _is_sudden_loss(case, rights[0]) else HIGH
        if free:
            terms = "with no fee"
        elif full:
            severity, terms = LOW, "for a fee that covers what remains"
        else:
            terms = "for a fee that is not shown to cover the loan" if fee else "and no fee was found"
        cited = [case.cite(quote) for quote in (free, full, fee) if quote][:1]
        claim = case.quoting(f"The customer may leave without cause, {terms}: {{quote}}", rights, *cited)
        remedy = (
            "Customer to sign an amendment that locks in the term, or sets an exit fee of at least the loan balance."
        )
        yield finding(topic, severity, claim, remedy, cure="reopens")
    elif denied := [passage for passage in passages if passage.stance == "denied"]:
        yield strength(topic, case.quoting("The customer cannot leave at will: {quote}", denied[:1]))
    elif case.fact("customer_name"):
        yield ask("Please have counsel confirm that the customer cannot terminate without cause.", MEDIUM, topic)


def _binds_the_customer(case: Case, passage: Passage) -> bool:
    """Leave out unsigned papers, the provider's own rights, and mail about other contracts."""
    profile, customer = passage.profile, case.fact("customer_name")
    if profile.status == "unsigned" or passage.has(_PROVIDER_ACTS):
        return False
    if profile.form == "mail":
        return "customer" in passage.text or bool(customer and mentions_name(passage.text, customer.value))
    return profile.subject in ("customer", "accounts") and not (
        profile.form == "amendment" and "delet" in passage.paragraph
    )


def _is_sudden_loss(case: Case, right: Passage) -> bool:
    """Whether most of the fleet's revenue could go at short notice."""
    offset = right.span[0]
    notices = [
        figure.value * _DAYS[figure.unit]
        for figure in right.figures
        if figure.unit in _DAYS
        and _NOTICE.search(right.text[max(0, figure.start - offset - 25) : figure.end - offset + 40])
    ]
    share = economics.customer_share(case)
    is_dominant = not share or share.value > limit("dominant_customer_pct").value
    return is_dominant and any(days <= limit("short_notice_days").value for days in notices)


def assignment(case: Case) -> Iterator[Result]:
    topic = "assignment_restricted"
    exceptions, restrictions = (
        [passage for passage in case.find(wording) if passage.profile.status == "signed"]
        for wording in (LENDER_EXCEPTION, ASSIGNMENT)
    )
    # The borrower is the provider in one contract and the customer in the other.
    for subject, name, severity, other_side in (
        ("customer", "customer contract", HIGH, _CUSTOMER_ACTS),
        ("site", "site agreement", MEDIUM, _PROVIDER_ACTS),
    ):
        ours = [p for p in exceptions if p.profile.subject in (subject, "other")]
        allowed = [p for p in ours if not p.has(other_side) or "consents" in p.text]
        barred = [p for p in restrictions if p.profile.subject == subject and not p.has(other_side)]
        if allowed and subject == "customer":
            yield strength(
                topic, case.quoting("The customer contract can be pledged to a lender: {quote}", allowed[:1])
            )
        elif barred and not allowed:
            claim = case.quoting(
                f"The {name} cannot be pledged without a consent, and none was found: {{quote}}", barred
            )
            yield finding(
                topic, severity, claim, f"Counterparty to the {name} to sign a consent, with a right to step in."
            )
