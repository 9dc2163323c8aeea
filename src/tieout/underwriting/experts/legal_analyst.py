"""Can the investor enforce the contracts and take the collateral?"""

import re
from collections.abc import Iterator

from tieout.checking.language.cues import folded
from tieout.evidence import units
from tieout.underwriting.clauses import Clause, Passage, clause, folded_blocks
from tieout.underwriting.credit import fleet
from tieout.underwriting.cues import Cues, phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, MEDIUM, Case, Expert, Result
from tieout.underwriting.experts.contract_terms import TERMINATION, assignment, termination
from tieout.underwriting.experts.liens import LIEN, LIEN_REFUSAL, landlords_lien, prior_liens
from tieout.underwriting.extraction.companies import companies_in, first_word, mentions_name, short_name
from tieout.underwriting.terms import Term

LITIGATION = clause("litigation")
_NO_OTHER = phrase("no_other")  # "No other dispute" owns to one, though the rules did not find it.
RELATED, CIRCULAR = clause("related"), clause("circular")
_UNDER_WAY, _SERIOUS, _TRADE = map(phrase, ("under_way", "serious", "trade"))
_CLAIMED = phrase("claimed_sum")
_TRADED_WITH = ("hardware", "site", "customer")
_EXCLUDE = "{funder} to exclude the related revenue, and to have the price checked independently."


def litigation(case: Case) -> Iterator[Result]:
    fact = case.fact("cash")
    cash = fact and Term.of(fact)
    pending = [passage for passage in case.find(LITIGATION) if not passage.profile.is_contract]
    sums = [
        (abs(figure.value), quote, passage)
        for passage in pending
        for figure, quote in passage.amounts_nearby()[:1]
        if cash and (figure.unit == cash.unit or (figure.unit == units.DOLLAR and cash.unit in units.DOLLARS))
        # In a long filing, a sum in a later sentence is as often of something else.
        if passage.profile.subject != "filing" or _CLAIMED.search(folded(quote.quote))
    ]
    is_serious = any(_SERIOUS.search(passage.paragraph) for passage in pending if passage.has(_UNDER_WAY))
    remedy = "Operator to supply counsel's opinion, and to escrow or indemnify the claim."
    if sums and cash and cash.value:
        amount, quote, passage = max(sums, key=lambda item: item[0])
        share = Term.quoted("claim", amount, cash.unit, (case.cite(quote).id,)).percent_of(cash, "claim_share_of_cash")
        severity, _ = case.graded("claim_share_of_cash_pct", share)
        claim = case.quoting("A pending dispute is for {share} of cash: {quote}", [passage, *pending], share=share)
        yield case.finding("litigation", HIGH if is_serious else severity or LOW, claim, remedy)
    elif described := [passage for passage in pending if passage.has(_UNDER_WAY)]:
        usual = LOW if described[0].profile.subject == "filing" else MEDIUM  # A filing lists small matters too.
        claim = case.quoting("A dispute is pending, and its size against cash was not established: {quote}", described)
        yield case.finding("litigation", HIGH if is_serious else usual, claim, remedy)
    elif (denied := case.find(LITIGATION, "denied")) and not any(passage.has(_NO_OTHER) for passage in denied):
        yield case.strength("litigation", case.quoting("No litigation is reported: {quote}", denied[:1]))


def related_parties(case: Case) -> Iterator[Result]:
    ties = case.find(RELATED)
    with_customer = _ties_to_the_customer(case, ties)
    if circular := case.find(CIRCULAR):
        claim = case.quoting("The operator's own money comes back to it as revenue: {quote}", [*circular, *ties])
        yield case.finding("related_party", CRITICAL, claim, _EXCLUDE, cure="impossible")
    elif with_customer and (share := fleet.customer_share(case)):
        severity, most = case.graded("related_share_pct", share)
        text = (
            "The main customer, which takes {share} of the fleet, shares owners or managers with the operator: {quote}"
        )
        yield case.finding(
            "related_party", severity or LOW, case.quoting(text, with_customer, most, share=share), _EXCLUDE
        )
    elif with_customer:
        claim = case.quoting("The main customer shares owners or managers with the operator: {quote}", with_customer)
        yield case.finding("related_party", HIGH, claim, _EXCLUDE)
    elif found := [passage for passage in ties if _TRADE.search(passage.paragraph) or _names_a_party(case, passage)]:
        claim = case.quoting("A counterparty shares owners or managers with the operator: {quote}", found)
        remedy = "{funder} to have the price of the related dealings checked independently."
        yield case.finding("related_party", MEDIUM, claim, remedy)
    elif denied := case.find(RELATED, "denied"):
        text = "No related-party dealing is reported: {quote}"
        yield case.strength("related_party", case.quoting(text, denied[:1]))


def _names_a_party(case: Case, tie: Passage) -> bool:
    """A register of interests names a company, and only the contracts show that the operator trades with it."""
    ours = [short_name(name) for name in case.our_names]
    companies = (short_name(name) for name, _ in companies_in(tie.evidence.quote))
    named = [name for name in companies if all(name.split()[0] != own.split()[0] for own in ours)]
    papers = (file for file, profile in case.ledger.profiles.items() if profile.subject in _TRADED_WITH)
    texts = case.collection.view(folded_blocks)
    return any(name in text for file in papers for text in texts[file] for name in named)


def _ties_to_the_customer(case: Case, ties: list[Passage]) -> list[Passage]:
    if not (customer := case.fact("customer_name")):
        return []
    # A register of owners and their interests has no other cause to name the customer.
    word = first_word(customer.value)
    registered = case.find(Clause(anchors=word, cues=Cues(re.escape(word)), home=("owners",), only_home=True))
    return [passage for passage in ties if mentions_name(passage.paragraph, customer.value)] + registered


EXPERT = Expert(
    "legal_analyst",
    inputs=("borrower_entity", "customer_name", "contract_term_months", "cash"),
    checks=(termination, assignment, prior_liens, landlords_lien, litigation, related_parties),
    clauses=(TERMINATION, LIEN, LIEN_REFUSAL, LITIGATION, RELATED),
    asks={
        "a group chart with the ultimate owners": (
            "group (chart|structure)|cap(itali[sz]ation)? table|ownership|股权结构|股东名册"
        )
    },
)
