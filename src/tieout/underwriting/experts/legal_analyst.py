"""Can the investor enforce the contracts and take the collateral?"""

import re
from collections.abc import Iterator

from tieout.evidence import units
from tieout.underwriting.clauses import Clause, clause
from tieout.underwriting.cues import Cues, phrase
from tieout.underwriting.experts.case import HIGH, LOW, MEDIUM, Case, Expert, Result, finding, graded, strength
from tieout.underwriting.experts.contract_terms import TERMINATION, assignment, termination
from tieout.underwriting.experts.liens import LIEN, LIEN_REFUSAL, prior_liens
from tieout.underwriting.extraction.companies import first_word, mentions_name
from tieout.underwriting.terms import Term

LITIGATION = clause("litigation")
RELATED = clause("related")
_UNDER_WAY, _SERIOUS, _TRADE = map(phrase, ("under_way", "serious", "trade"))


def litigation(case: Case) -> Iterator[Result]:
    cash = case.term("cash")
    pending = [passage for passage in case.find(LITIGATION) if not passage.profile.is_contract]
    sums = [
        (abs(figure.value), quote, passage)
        for passage in pending
        for figure, quote in passage.amounts_nearby()[:1]
        if cash and (figure.unit == cash.unit or (figure.unit == units.DOLLAR and cash.unit in units.DOLLARS))
    ]
    is_serious = any(_SERIOUS.search(passage.paragraph) for passage in pending if passage.has(_UNDER_WAY))
    remedy = "Operator to supply counsel's opinion, and to escrow or indemnify the claim."
    if sums and cash and cash.value:
        amount, quote, passage = max(sums, key=lambda item: item[0])
        share = Term.quoted("claim", amount, cash.unit, (case.cite(quote).id,)).percent_of(cash, "claim_share_of_cash")
        claim = case.quoting("A pending dispute is for {share} of cash: {quote}", [passage, *pending], share=share)
        yield finding(
            "litigation", HIGH if is_serious else graded("claim_share_of_cash_pct", share)[0] or LOW, claim, remedy
        )
    elif described := [passage for passage in pending if passage.has(_UNDER_WAY)]:
        usual = LOW if described[0].profile.subject == "filing" else MEDIUM  # A filing lists small matters too.
        claim = case.quoting("A dispute is pending, and its size against cash was not established: {quote}", described)
        yield finding("litigation", HIGH if is_serious else usual, claim, remedy)
    elif denied := case.find(LITIGATION, "denied"):
        yield strength("litigation", case.quoting("No litigation is reported: {quote}", denied[:1]))


def related_parties(case: Case) -> Iterator[Result]:
    ties = case.find(RELATED)
    with_customer = []
    if customer := case.fact("customer_name"):
        # A register of owners and their interests has no other cause to name the customer.
        word = first_word(customer.value)
        registered = case.find(Clause(anchors=word, cues=Cues(re.escape(word)), home=("owners",), only_home=True))
        with_customer = [p for p in ties if mentions_name(p.paragraph, customer.value)] + registered
    if found := with_customer or [passage for passage in ties if _TRADE.search(passage.paragraph)]:
        who = "The main customer" if with_customer else "A counterparty"
        claim = case.quoting(f"{who} shares owners or managers with the operator: {{quote}}", found)
        remedy = "Lender to exclude the related revenue, and to have the price checked independently."
        yield finding("related_party", HIGH if with_customer else MEDIUM, claim, remedy)
    elif denied := case.find(RELATED, "denied"):
        yield strength("related_party", case.quoting("No related-party dealing is reported: {quote}", denied[:1]))


EXPERT = Expert(
    "legal_analyst",
    inputs=("borrower_entity", "customer_name", "contract_term_months", "cash"),
    checks=(termination, assignment, prior_liens, litigation, related_parties),
    clauses=(TERMINATION, LIEN, LIEN_REFUSAL, LITIGATION, RELATED),
    asks={"a group chart with the ultimate owners": "group (chart|structure)|cap(itali[sz]ation)? table|ownership"},
)
