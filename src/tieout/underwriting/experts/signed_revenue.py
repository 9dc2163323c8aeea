"""The commercial analyst's check that what is called contracted is signed."""

from collections.abc import Iterator

from tieout.underwriting.clauses import Passage, clause
from tieout.underwriting.experts.case import HIGH, MEDIUM, Case, Result
from tieout.underwriting.extraction.companies import mentions_name
from tieout.underwriting.packet import Fact
from tieout.underwriting.terms import Term

CALLED_CONTRACTED = clause("called_contracted")
NOT_BINDING = clause("not_binding")
COUNTED_UNSIGNED = clause("counted_unsigned")
_COUNT_AS_ZERO = "Customer to sign before {funding}; until then the revenue counts as zero."


def unsigned_revenue(case: Case) -> Iterator[Result]:
    names = case.stated("customer_name")
    signed = {fact.scope for fact in names if fact.is_firm}
    disclaimers = case.find(NOT_BINDING)
    claims = case.find(CALLED_CONTRACTED)
    raised = False
    for customer in {fact.scope: fact for fact in names if fact.scope not in signed}.values():
        if called := [passage for passage in claims if mentions_name(passage.text, customer.value)]:
            raised = True
            yield _counted_as_signed(
                case, customer, called, [p for p in disclaimers if p.document.file == customer.file]
            )
    claimed, firm = _claimed_backlog(case), _signed_value(case)
    if not raised and claimed and firm and claimed.unit == firm.unit:
        share = (claimed - firm).percent_of(claimed, "unsigned_share")
        if share.value > 2 and (
            disclaimers or case.rivals("backlog") or len(signed) < len({fact.scope for fact in names})
        ):
            raised = True
            claim = case.say(
                "Management claims {claimed} of backlog; the signed papers support {firm}, leaving {share} unsigned.",
                *case.cite_each_file(disclaimers),
                claimed=claimed,
                firm=firm,
                share=share,
            )
            yield case.finding(
                "unsigned_revenue",
                case.graded("unsigned_share_pct", share)[0] or MEDIUM,
                claim,
                _COUNT_AS_ZERO,
                cure="reopens",
            )
    if not raised and (rows := [p for p in case.find(COUNTED_UNSIGNED) if p.document.blocks[p.block].kind == "row"]):
        raised = True
        claim = case.quoting("An order is listed as contracted on a paper that does not bind: {quote}", rows)
        yield case.finding("unsigned_revenue", HIGH, claim, _COUNT_AS_ZERO)
    customer_name, value = case.fact("customer_name"), case.signed("contract_value")
    if customer_name and value:
        yield case.strength(
            "unsigned_revenue",
            case.say("{customer} has signed a contract worth {value}.", customer=customer_name, value=value),
        )
    elif not raised:
        yield from case.lacking("customer_name", "contract_value", priority=HIGH)


def company_backlog(case: Case) -> Iterator[Result]:
    reported = case.term("backlog") if case.ledger.is_company_only else None
    claims = [fact for fact in case.rivals("backlog") if case.ledger.profiles[fact.file].is_sales_paper]
    if reported and claims and float(claims[0].value) > reported.value:
        claimed = Term.of(claims[0], "claimed_backlog")
        share = (claimed - reported).percent_of(claimed, "unreported_share")
        text = "Management claims {claimed} of backlog, and the filings report {reported}: {share} is not borne out."
        claim = case.say(text, claimed=claimed, reported=reported, share=share)
        remedy = "Operator to give backlog by customer and signature status; only what is signed is counted."
        severity = case.graded("unsigned_share_pct", share)[0] or MEDIUM
        yield case.finding("unsigned_revenue", HIGH if severity.reaches(HIGH) else severity, claim, remedy)


def _counted_as_signed(case: Case, customer: Fact, called: list[Passage], disclaimers: list[Passage]) -> Result:
    paper = case.words(case.ledger.paper_of(customer))
    cited = case.cite_each_file(disclaimers)
    values = [fact for fact in case.stated("contract_value") if fact.scope == customer.scope]
    firm = _signed_value(case)
    if not values or (firm and firm.unit != values[0].unit):
        return case.finding(
            "unsigned_revenue",
            HIGH,
            case.quoting(
                "Management counts {customer} as contracted, but the room holds only {paper}: {quote}",
                called,
                *cited,
                customer=customer,
                paper=paper,
            ),
            _COUNT_AS_ZERO,
        )
    value = Term.of(values[0], "unsigned_value")
    share = value.percent_of(value + firm if firm else value, "unsigned_share")
    claim = case.say(
        "Management counts {customer} as contracted, but the room holds only {paper}. "
        "Its {value} is {share} of what is called contracted.",
        *case.cite_each_file(called),
        *cited,
        customer=customer,
        paper=paper,
        value=value,
        share=share,
    )
    return case.finding(
        "unsigned_revenue", case.graded("unsigned_share_pct", share)[0] or MEDIUM, claim, _COUNT_AS_ZERO, cure="reopens"
    )


def _claimed_backlog(case: Case) -> Term | None:
    claims = case.stated("backlog", "deck", "model", "mail")
    return Term.of(max(claims, key=lambda fact: float(fact.value)), "claimed_backlog") if claims else None


def _signed_value(case: Case) -> Term | None:
    """Each customer's signed contract, added up, or the backlog in the accounts if that is more."""
    contracts: dict[str | None, Fact] = {}
    for fact in (case.fact("contract_value"), *case.stated("contract_value")):
        if fact and fact.is_firm:
            contracts.setdefault(fact.scope, fact)
    terms = [Term.of(fact, f"signed_contract_{number}") for number, fact in enumerate(contracts.values(), 1)]
    total = sum(terms[1:], terms[0]).in_unit(terms[0].unit) if terms else None
    options = [total.named("signed_value", total.unit) if total and len(terms) > 1 else total]
    options += (Term.of(fact) for fact in case.stated("backlog", "accounts")[:1])
    return max(filter(None, options), key=lambda term: term.value, default=None)
