"""Is the revenue signed, and will the customer pay?"""

import re
from collections.abc import Iterator

from tieout.underwriting.clauses import Passage, clause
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
    judged,
    limit,
    strength,
)
from tieout.underwriting.extraction.companies import mentions_name
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Fact
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import lower_first, say

CALLED_CONTRACTED = clause("called_contracted")
NOT_BINDING = clause("not_binding")
COUNTED_UNSIGNED = clause("counted_unsigned")
INVESTMENT_GRADE = clause("investment_grade")
_COUNT_AS_ZERO = "Customer to sign before the draw; until then the revenue counts as zero."
_EXPLAIN = "Operator to reconcile the two figures in writing; the lower is underwritten."


def unsigned_revenue(case: Case) -> Iterator[Result]:
    names = case.stated("customer_name")
    signed = {fact.scope for fact in names if fact.status == "signed"}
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
            claim = say(
                "Management claims {claimed} of backlog; the signed papers support {firm}, leaving {share} unsigned.",
                *case.cite_each_file(disclaimers),
                claimed=claimed,
                firm=firm,
                share=share,
            )
            yield finding(
                "unsigned_revenue",
                graded("unsigned_share_pct", share)[0] or MEDIUM,
                claim,
                _COUNT_AS_ZERO,
                cure="reopens",
            )
    if not raised and (rows := [p for p in case.find(COUNTED_UNSIGNED) if p.document.blocks[p.block].kind == "row"]):
        raised = True
        claim = case.quoting("An order is listed as contracted on a paper that does not bind: {quote}", rows)
        yield finding("unsigned_revenue", HIGH, claim, _COUNT_AS_ZERO)
    customer_name, value = case.fact("customer_name"), case.signed("contract_value")
    if customer_name and value:
        yield strength(
            "unsigned_revenue",
            say("{customer} has signed a contract worth {value}.", customer=customer_name, value=value),
        )
    elif not raised:
        yield from case.lacking("customer_name", "contract_value", priority=HIGH)


def _counted_as_signed(case: Case, customer: Fact, called: list[Passage], disclaimers: list[Passage]) -> Result:
    paper = case.ledger.profiles[customer.file].description
    cited = case.cite_each_file(disclaimers)
    text = f"Management counts {{customer}} as contracted, but the room holds only {paper}"
    values = [fact for fact in case.stated("contract_value") if fact.scope == customer.scope]
    firm = _signed_value(case)
    if not values or (firm and firm.unit != values[0].unit):
        return finding(
            "unsigned_revenue",
            HIGH,
            case.quoting(text + ": {quote}", called, *cited, customer=customer),
            _COUNT_AS_ZERO,
        )
    value = Term.of(values[0], "unsigned_value")
    share = value.percent_of(value + firm if firm else value, "unsigned_share")
    claim = say(
        text + ". Its {value} is {share} of what is called contracted.",
        *case.cite_each_file(called),
        *cited,
        customer=customer,
        value=value,
        share=share,
    )
    return finding(
        "unsigned_revenue", graded("unsigned_share_pct", share)[0] or MEDIUM, claim, _COUNT_AS_ZERO, cure="reopens"
    )


def _claimed_backlog(case: Case) -> Term | None:
    claims = case.stated("backlog", "deck", "model", "mail")
    return Term.of(max(claims, key=lambda fact: float(fact.value)), "claimed_backlog") if claims else None


def _signed_value(case: Case) -> Term | None:
    """Each customer's signed contract, added up, or the backlog in the accounts if that is more."""
    contracts: dict[str | None, Fact] = {}
    for fact in (case.fact("contract_value"), *case.stated("contract_value")):
        if fact and fact.status == "signed":
            contracts.setdefault(fact.scope, fact)
    terms = [Term.of(fact, f"signed_contract_{number}") for number, fact in enumerate(contracts.values(), 1)]
    total = sum(terms[1:], terms[0]).in_unit(terms[0].unit) if terms else None
    options = [total.named("signed_value", total.unit) if total and len(terms) > 1 else total]
    options += (Term.of(fact) for fact in case.stated("backlog", "accounts")[:1])
    return max(filter(None, options), key=lambda term: term.value, default=None)


def overstatement(case: Case) -> Iterator[Result]:
    for name in ("revenue", "contract_value", "price_per_gpu_hour", "contract_term_months"):
        if not (adopted := case.fact(name)):
            continue
        for rival in [fact for fact in case.rivals(name) if fact.authority < adopted.authority][:1]:
            claimed, actual = Term.of(rival, f"claimed_{name}"), Term.of(adopted)
            over = claimed.percent_over(actual, "overstated_by")
            if severity := graded("overstatement_pct", over)[0]:
                source, better = (case.ledger.profiles[fact.file].description for fact in (rival, adopted))
                text = (
                    f"{source} gives {lower_first(field_specs()[name].label)} "
                    f"as {{claimed}}, {{over}} above the {{actual}} in {better}."
                )
                yield finding(
                    "revenue_overstated", severity, say(text, claimed=claimed, over=over, actual=actual), _EXPLAIN
                )


def revenue_ceiling(case: Case) -> Iterator[Result]:
    forecast, count = case.term("forecast_revenue"), case.term("gpu_count")
    prices = [fact for name in ("price_per_gpu_hour", "merchant_price_per_gpu_hour") for fact in case.stated(name)]
    if not forecast or not count or not prices or prices[0].unit != forecast.unit or case.role == "equity":
        return
    price = Term.of(max(prices, key=lambda fact: float(fact.value)), "highest_price")
    ceiling = (count * price * 8760).named("revenue_ceiling", forecast.unit)
    if severity := graded("overstatement_pct", forecast.percent_over(ceiling, "over_ceiling"))[0]:
        claim = say(
            "Forecast revenue of {forecast} exceeds the {ceiling} that the fleet "
            "earns if every hour is sold at {price}.",
            forecast=forecast,
            ceiling=ceiling,
            price=price,
        )
        yield finding("revenue_overstated", severity, claim, _EXPLAIN)


def contract_arithmetic(case: Case) -> Iterator[Result]:
    sold, price, months, value = map(
        case.signed, ("contract_gpu_count", "price_per_gpu_hour", "contract_term_months", "contract_value")
    )
    owned = case.term("gpu_count")
    if sold and owned and sold.value > owned.value:
        claim = say("The main contract sells {sold} GPUs, and the fleet has {owned}.", sold=sold, owned=owned)
        yield finding(
            "revenue_overstated",
            CRITICAL,
            claim,
            "Operator to show where the other GPUs come from.",
            cause="oversold",
            cure="reopens",
        )
    if sold and price and months and value:
        gap = value.percent_over(sold * price * months * economics.HOURS_A_MONTH, "gap")
        if abs(gap.value) > limit("contract_value_tolerance_pct").value:
            text = "The contract's stated value is not its GPUs times its price and term. Please reconcile them."
            yield ask(text, HIGH, "contract_arithmetic")


def concentration(case: Case) -> Iterator[Result]:
    customer = case.fact("customer_name")
    shares = {
        "the financed fleet": economics.customer_share(case) if customer else None,
        "revenue": case.term("top_customer_revenue_pct"),
    }
    largest = max(((share, of) for of, share in shares.items() if share), key=lambda item: item[0].value, default=None)
    if not largest:
        yield from case.lacking("top_customer_revenue_pct")
        return
    share, of = largest
    severity, most = graded("customer_share_pct", share)
    who = customer if customer and of != "revenue" else "The largest customer"
    stated = case.fact("top_customer_revenue_pct")
    if of == "revenue" and stated and (year := re.search(r"\d{4}", stated.period or "")):
        of = f"revenue in {year[0]}"
    text = f"{{who}} accounts for {{share}} of {of}, against a limit of {{most}}."
    tenor, term = case.term("tenor_months"), case.signed("contract_term_months")
    rated = [
        p
        for p in case.find(INVESTMENT_GRADE)
        if customer and (mentions_name(p.text, customer.value) or p.profile.subject == "customer")
    ]
    remedy = "Customer to provide a guarantee, a letter of credit or a larger prepayment."
    if severity and rated and tenor and term and term.value >= tenor.value:
        claim = say(
            text + " It is described as investment grade, and its contract outlasts the loan.",
            *case.cite_each_file(rated),
            tenor,
            term,
            who=who,
            share=share,
            most=most,
        )
        yield finding("customer_concentration", LOW, claim, "Lender to confirm the rating with the agency.")
    else:
        yield judged(
            "customer_concentration",
            severity,
            say(
                text,
                *case.stated("top_customer_revenue_pct")[:1] if who is customer else (),
                who=who,
                share=share,
                most=most,
            ),
            remedy,
        )


EXPERT = Expert(
    "commercial_analyst",
    inputs=("customer_name", "contract_value", "contract_term_months", "price_per_gpu_hour", "revenue"),
    checks=(unsigned_revenue, overstatement, revenue_ceiling, contract_arithmetic, concentration),
    clauses=(NOT_BINDING,),
    asks={"the main customer's accounts or credit rating": "credit (rating|report)|customer (accounts|financials)"},
)
