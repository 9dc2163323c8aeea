"""Can the investor enforce the contracts and take the collateral?"""

import re
from collections.abc import Iterator

from tieout.underwriting.clauses import Clause, Passage, clause
from tieout.underwriting.cues import Cues, phrase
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
    finding,
    graded,
    limit,
    strength,
)
from tieout.underwriting.experts.liens import LIEN, LIEN_REFUSAL, prior_liens
from tieout.underwriting.extraction.companies import first_word, mentions_name
from tieout.underwriting.terms import Term

TERMINATION = clause("termination")
ASSIGNMENT = clause("assignment")
LENDER_EXCEPTION = clause("lender_exception")
LITIGATION = clause("litigation")
RELATED = clause("related")
_TRADE = phrase("trade")
_FEE = phrase("fee")
_NO_FEE = phrase("no_fee")
_FULL_FEE = phrase("full_fee")
_NOTICE = phrase("notice")
_SERIOUS = phrase("serious")


def _main_contract(case: Case, passages: list[Passage]) -> list[Passage]:
    """Leave out unsigned papers, and clauses of the site or loan that a search brought in."""
    return [
        p
        for p in passages
        if p.profile.subject in ("customer", "accounts") or (p.profile.form == "mail" and _is_about_customer(case, p))
        if p.profile.status != "unsigned"
    ]


def _is_about_customer(case: Case, passage: Passage) -> bool:
    customer = case.fact("customer_name")
    return "customer" in passage.text or bool(customer and mentions_name(passage.text, customer.value))


def termination(case: Case) -> Iterator[Result]:
    found = [
        p
        for p in _main_contract(case, case.find(TERMINATION))
        if p.profile.form != "amendment" or "delet" not in p.paragraph
    ]
    if not found:
        if denied := _main_contract(case, case.find(TERMINATION, "denied")):
            yield strength(
                "termination_for_convenience", case.quoting("The customer cannot leave at will: {quote}", denied[:1])
            )
        elif case.fact("customer_name"):
            yield ask(
                "No right to terminate without cause was found. Please have counsel "
                "confirm that the customer has none.",
                MEDIUM,
                "termination",
            )
        return
    passage = found[0]
    free, fee, full = (passage.sentence_with(cues) for cues in (_NO_FEE, _FEE, _FULL_FEE))
    notice = min(
        (
            f.value * {"days": 1, "months": 30}.get(f.unit or "", 1e4)
            for f in passage.figures
            if _NOTICE.search(passage.text[max(0, f.start - passage.span[0] - 25) : f.end - passage.span[0] + 40])
        ),
        default=None,
    )
    share = economics.customer_share(case)
    is_dominant = not share or share.value > limit("dominant_customer_pct").value
    if full and not free:
        severity, terms = LOW, "for a fee that covers what remains"
    else:
        severity = (
            CRITICAL if is_dominant and notice is not None and notice <= limit("short_notice_days").value else HIGH
        )
        terms = (
            "with no fee"
            if free
            else "for a fee that is not shown to cover the loan"
            if fee
            else "and no fee was found"
        )
    fee_quote = free or full or fee
    claim = case.quoting(
        f"The customer may leave without cause, {terms}: {{quote}}", found, fee_quote and case.cite(fee_quote)
    )
    remedy = "Customer to sign an amendment that locks in the term, or sets an exit fee of at least the loan balance."
    yield finding("termination_for_convenience", severity, claim, remedy, cure="reopens")


def assignment(case: Case) -> Iterator[Result]:
    exceptions = [
        p for p in case.find(LENDER_EXCEPTION) if p.profile.status == "signed" and p.profile.subject != "financing"
    ]
    restrictions = [p for p in case.find(ASSIGNMENT) if p.profile.status == "signed"]
    for subject, name, severity, other_side in (
        ("customer", "customer contract", HIGH, "customer"),
        ("site", "site agreement", MEDIUM, "(landlord|licensor|provider|host)"),
    ):
        binds_other_side = Cues(f"^\\W*[\\d.]* ?(\\w+\\. )?(the )?{other_side} (may|shall|must|will) not")
        allowed = [p for p in exceptions if p.profile.subject in (subject, "other")]
        barred = [p for p in restrictions if p.profile.subject == subject and not p.has(binds_other_side)]
        if allowed and subject == "customer":
            yield strength(
                "assignment_restricted",
                case.quoting("The customer contract can be pledged to a lender: {quote}", allowed[:1]),
            )
        elif barred and not allowed:
            claim = case.quoting(
                f"The {name} cannot be pledged without a consent, and none was found: {{quote}}", barred
            )
            yield finding(
                "assignment_restricted",
                severity,
                claim,
                f"Counterparty to the {name} to sign a consent, with a right to step in.",
            )


def litigation(case: Case) -> Iterator[Result]:
    cash = case.term("cash")
    pending = [
        p for p in case.find(LITIGATION) if p.profile.subject not in ("customer", "site", "hardware", "financing")
    ]
    amounts = [(amount, quote, p) for p in pending for amount, quote in p.amounts_nearby()[:1]]
    described = [
        p
        for p in pending
        if p.has(Cues("filed|commenced|brought|served|pending|seek*|alleg*|defendant|sued|trial|hearing"))
    ]
    remedy = "Operator to supply counsel's opinion, and to escrow or indemnify the claim."
    if amounts and cash:
        amount, quote, passage = max(amounts, key=lambda item: item[0])
        case.cite(quote)
        share = Term.quoted("claim", amount, cash.unit, (quote.id,)).percent_of(cash, "claim_share_of_cash")
        severity = HIGH if _SERIOUS.search(passage.paragraph) else graded("claim_share_of_cash_pct", share)[0] or LOW
        yield finding(
            "litigation",
            severity,
            case.quoting("A pending claim is {share} of cash: {quote}", [passage, *pending], share=share),
            remedy,
        )
    elif described:
        severity = (
            HIGH
            if any(_SERIOUS.search(p.paragraph) for p in described)
            else MEDIUM
            if described[0].profile.subject != "filing"
            else LOW
        )
        yield finding(
            "litigation",
            severity,
            case.quoting("A claim is pending, of a size that was not established: {quote}", described),
            remedy,
        )
    elif denied := case.find(LITIGATION, "denied"):
        yield strength("litigation", case.quoting("No litigation is reported: {quote}", denied[:1]))


def related_parties(case: Case) -> Iterator[Result]:
    found = [
        p
        for p in case.find(RELATED)
        if p.profile.subject != "financing" and (_TRADE.search(p.paragraph) or _names_customer(case, p))
    ]
    if customer := case.fact(
        "customer_name"
    ):  # A register of owners and their interests has no other cause to name it.
        word = first_word(customer.value)
        found += case.find(Clause(anchors=word, cues=Cues(re.escape(word)), home=("owners",), only_home=True))
    if not found:
        if denied := case.find(RELATED, "denied"):
            yield strength("related_party", case.quoting("No related-party dealing is reported: {quote}", denied[:1]))
        return
    is_customer = any(_names_customer(case, passage) for passage in found)
    who = "The main customer" if is_customer else "A counterparty"
    claim = case.quoting(f"{who} shares owners or managers with the operator: {{quote}}", found)
    yield finding(
        "related_party",
        HIGH if is_customer else MEDIUM,
        claim,
        "Exclude the related revenue, and have the price checked independently.",
    )


def _names_customer(case: Case, passage: Passage) -> bool:
    customer = case.fact("customer_name")
    return bool(customer and mentions_name(passage.paragraph, customer.value))


EXPERT = Expert(
    "legal_analyst",
    inputs=("borrower_entity", "customer_name", "contract_term_months", "cash"),
    checks=(termination, assignment, prior_liens, litigation, related_parties),
    clauses=(TERMINATION, LIEN, LIEN_REFUSAL, LITIGATION, RELATED),
    asks={"a group chart with the ultimate owners": "group (chart|structure)|cap(itali[sz]ation)? table|ownership"},
)
