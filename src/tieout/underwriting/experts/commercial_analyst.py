"""Is the revenue signed, and will the customer pay?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import Passage, clause
from tieout.underwriting.credit import fleet
from tieout.underwriting.credit.leverage import rated_contract
from tieout.underwriting.credit.projection import HOURS_A_MONTH
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, Case, Expert, Result
from tieout.underwriting.experts.signed_revenue import NOT_BINDING, company_backlog, unsigned_revenue
from tieout.underwriting.extraction.companies import mentions_name
from tieout.underwriting.terms import Term

WEAK_CUSTOMER = clause("weak_customer")
_INSOLVENT, _A_SHELL, _RUNWAY, _THE_CUSTOMER = map(phrase, ("insolvent", "a_shell", "runway", "the_customer"))
_EXPLAIN = "Operator to reconcile the two figures in writing; the lower is underwritten."
_OF_REVENUE = ("revenue", "forecast_revenue", "contract_value", "price_per_gpu_hour", "contract_term_months")
_OVERDUE_DAYS, _MONTHS_OF_FEES = 60, 12


def overstatement(case: Case) -> Iterator[Result]:
    for conflict in (conflict for conflict in case.ledger.conflicts if conflict.field in _OF_REVENUE):
        name, (adopted, *rivals) = conflict.field, conflict.values
        for rival in [fact for fact in rivals if fact.authority < adopted.authority][:1]:
            claimed, actual = Term.of(rival, f"claimed_{name}"), Term.of(adopted)
            over = claimed.percent_over(actual, "overstated_by")
            severity, most = case.graded("overstatement_pct", over)
            if severity:
                source, better = (case.words(case.ledger.paper_of(fact)) for fact in (rival, adopted))
                text = "{source} gives {label} as {claimed}, {over} above the {actual} in {better}."
                claim = case.say(
                    text, most, source=source, label=case.words.label(name), claimed=claimed, over=over, actual=actual,
                    better=better,
                )  # fmt: skip
                yield case.finding("revenue_overstated", severity, claim, _EXPLAIN)


def forecast(case: Case) -> Iterator[Result]:
    """An equity plan is the whole company's, so it is not held to what one fleet can earn."""
    fact, count = case.fact("forecast_revenue"), case.term("gpu_count")
    prices = [fact for name in ("price_per_gpu_hour", "merchant_price_per_gpu_hour") for fact in case.stated(name)]
    if not fact or not count or not prices or prices[0].unit != fact.unit or case.role == "equity":
        return
    stated, price = Term.of(fact), Term.of(max(prices, key=lambda fact: float(fact.value)), "highest_price")
    ceiling = (count * price * 12 * HOURS_A_MONTH).named("revenue_ceiling", stated.unit)
    severity, most = case.graded("overstatement_pct", stated.percent_over(ceiling, "over_ceiling"))
    if severity:
        text = (
            "Forecast revenue of {stated} exceeds the {ceiling} that the fleet earns if every hour is sold at {price}."
        )
        claim = case.say(text, most, stated=stated, ceiling=ceiling, price=price)
        # With GPUs for sale at no stated price, the ceiling is less sure.
        share = fleet.customer_share(case)
        is_sure = case.fact("merchant_price_per_gpu_hour") or (share and share.value > 99.5)
        worst = CRITICAL if severity is HIGH and is_sure else severity
        yield case.finding("revenue_overstated", worst, claim, _EXPLAIN, cure="reopens")
    elif (credit := case.credit) and stated.unit == case.ledger.currency:
        hoped = credit.management
        inputs = [
            term for name, term in hoped.inputs.terms.items() if name.startswith(("merchant", "monthly_contract"))
        ]
        is_net = any(step.name.endswith("_net") for term in inputs for step in term.calculations)
        recomputed = hoped.modelled("recomputed_revenue", sum(month.revenue for month in hoped.base.months[:12]))
        if is_net or any(term.is_assumed for term in inputs) or not recomputed.value:
            return
        over = stated.percent_over(recomputed, "over_recomputed")
        if severity := case.graded("overstatement_pct", over)[0]:
            text = "Forecast revenue of {stated} is {over} above the {recomputed} that management's own inputs give."
            claim = case.say(text, most, *inputs, stated=stated, over=over, recomputed=recomputed)
            yield case.finding("revenue_overstated", severity, claim, _EXPLAIN)


def contract_arithmetic(case: Case) -> Iterator[Result]:
    names = ("contract_gpu_count", "price_per_gpu_hour", "contract_term_months", "contract_value")
    (sold, price, months, value), owned = map(case.signed, names), case.term("gpu_count")
    if sold and owned and sold.value > owned.value:
        claim = case.say("The main contract sells {sold} GPUs, and the fleet has {owned}.", sold=sold, owned=owned)
        remedy = "Operator to show where the other GPUs come from."
        yield case.finding("revenue_overstated", CRITICAL, claim, remedy, cause="oversold", cure="reopens")
    if sold and price and months and value:
        gap = value.percent_over(sold * price * months * HOURS_A_MONTH, "gap")
        if abs(gap.value) > case.settings.limits["contract_value_tolerance_pct"]:
            text = "The contract's stated value is not its GPUs times its price and term. Please reconcile them."
            yield case.ask(text, HIGH, "contract_arithmetic")


def concentration(case: Case) -> Iterator[Result]:
    customer, stated = case.fact("customer_name"), case.fact("top_customer_revenue_pct")
    of_fleet = fleet.customer_share(case) if customer and not case.ledger.is_company_only else None
    share = max(filter(None, [of_fleet, stated and Term.of(stated)]), key=lambda term: term.value, default=None)
    if not share:
        yield from case.lacking("top_customer_revenue_pct")
        return
    severity, most = case.graded("customer_share_pct", share)
    if share is of_fleet and customer:
        said = case.words("{who} accounts for {share} of the financed fleet", who=customer, share=share)
    elif stated and (period := case.words.period(stated)):
        said = case.words("the largest customer accounts for {share} of revenue ({period})", share=share, period=period)
    else:
        said = case.words("the largest customer accounts for {share} of revenue", share=share)
    cited = [share, *([customer, stated] if share is of_fleet else [])]
    if severity and (rated := rated_contract(case)):
        text = (
            "{said}, against a limit of {most}. It is described as investment grade, "
            "and its contract outlasts the loan."
        )
        terms = map(case.term, ("tenor_months", "contract_term_months"))
        claim = case.say(text, *cited, *case.cite_each_file(rated), *terms, said=said, most=most)
        yield case.finding("customer_concentration", LOW, claim, "{funder} to confirm the rating with the agency.")
    else:
        claim = case.say("{said}, against a limit of {most}.", *cited, said=said, most=most)
        if case.role == "debt-senior" and (needed := case.credit and case.credit.support_needed):
            text = "Customer to provide a guarantee or a letter of credit for {needed} before {funding}."
            remedy = case.remedy(text, needed=needed)
        else:
            remedy = case.remedy("Customer to provide a guarantee, a letter of credit or a larger prepayment.")
        yield case.judged("customer_concentration", HIGH if severity is CRITICAL else severity, claim, remedy)


def customers_credit(case: Case) -> Iterator[Result]:
    customer = case.fact("customer_name")
    found = [
        passage
        for passage in case.find(WEAK_CUSTOMER)
        if (passage.has(_THE_CUSTOMER) or (customer and mentions_name(passage.text, customer.value)))
        and not passage.profile.is_contract
        and _shows_weakness(passage)
    ]
    if found:
        failed = [passage for passage in found if passage.has(_INSOLVENT)]
        claim = case.quoting("The main customer may not be able to pay: {quote}", [*failed, *found])
        remedy = "Customer to lodge a deposit, or its parent to guarantee the contract, before {funding}."
        yield case.finding("counterparty_credit", CRITICAL if failed else HIGH, claim, remedy, cure="reopens")


def _shows_weakness(passage: Passage) -> bool:
    days = [f.value * {"days": 1, "months": 30}[f.unit] for f in passage.figures if f.unit in ("days", "months")]
    if passage.has(_RUNWAY):
        return any(span < 30 * _MONTHS_OF_FEES for span in days)
    return passage.has(_INSOLVENT) or passage.has(_A_SHELL) or any(span > _OVERDUE_DAYS for span in days)


EXPERT = Expert(
    "commercial_analyst",
    inputs=("customer_name", "contract_value", "contract_term_months", "price_per_gpu_hour", "revenue"),
    checks=(overstatement, concentration, company_backlog),
    deal_checks=(unsigned_revenue, forecast, contract_arithmetic, customers_credit),
    clauses=(NOT_BINDING,),
    asks={
        "the main customer's accounts or credit rating": (
            "credit (rating|report)|customer (accounts|financials)|客户(财务|资信|征信)"
        )
    },
)
