"""Will the capacity be used as the plan says?"""

from collections.abc import Iterator
from statistics import median_low

from tieout.checking.language.cues import folded
from tieout.underwriting.clauses import clause
from tieout.underwriting.credit import fleet
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import HIGH, MEDIUM, Case, Expert, Result
from tieout.underwriting.terms import Term

_MERCHANT = phrase("merchant")
_INFINIBAND, _ETHERNET = clause("needs_fabric"), clause("other_fabric")


def utilisation(case: Case) -> Iterator[Result]:
    share = fleet.customer_share(case)
    if share and share.value > 99.5 and case.signed("contract_term_months"):
        yield case.strength(
            "utilization_aggressive",
            case.say(
                "The main contract takes {share} of the fleet, so the plan does not rest on selling spare hours.",
                share=share,
            ),
        )
        return
    # Contracted GPUs rightly bill every hour, so a plain 100% is not an assumption about demand.
    assumptions = [
        fact
        for fact in case.stated("utilization_pct")
        if float(fact.value) < 100 or _MERCHANT.search(folded(case.quote_of(fact).partition("100")[0]))
    ]
    if not assumptions:
        yield from case.lacking("utilization_pct")
        return
    plan = Term.of(max(assumptions, key=lambda fact: (fact.authority, float(fact.value))))
    severity, most = case.graded("utilization_pct", plan)
    claim = case.say(
        "The plan assumes {plan} utilisation of uncontracted GPUs, against a limit of {most}.", plan=plan, most=most
    )
    yield case.judged(
        "utilization_aggressive",
        severity,
        claim,
        case.remedy(
            "{funder} to underwrite {usual}, and to fund in stages.",
            usual=case.assumed("merchant_utilization_pct", "%"),
        ),
    )
    if record := case.stated("actual_utilization_pct"):
        typical = median_low(float(fact.value) for fact in record)
        actual = Term.of(next(fact for fact in record if fact.value == typical))
        if severity := case.graded("utilization_over_actual_points", plan - actual)[0]:
            claim = case.say(
                "The plan assumes {plan} utilisation; the record shows {actual}.", plan=plan, actual=actual
            )
            yield case.finding(
                "utilization_aggressive", severity, claim, "{funder} to underwrite the achieved utilisation."
            )
    elif (ramp := case.term("ramp_months")) and ramp.value <= (
        least := case.limit("shortest_ramp_months", "months")
    ).value:
        text = "The plan is reached within {ramp} of launch, and no sales record was found."
        remedy = "Operator to remodel with a ramp of six months."
        yield case.finding("utilization_aggressive", MEDIUM, case.say(text, least, ramp=ramp), remedy, cause="ramp")


def product_fit(case: Case) -> Iterator[Result]:
    remedy = "Customer to accept the fleet, as it is specified, in writing before {funding}."
    models = [fact for conflict in case.ledger.conflicts if conflict.field == "gpu_model" for fact in conflict.values]
    by_subject = {case.ledger.profiles[fact.file].subject: fact for fact in reversed(models)}
    ordered, bought = by_subject.get("customer"), by_subject.get("hardware")
    if ordered and bought and ordered.is_firm and ordered.value != bought.value:
        claim = case.say(
            "The customer has ordered {ordered}, and the fleet is {bought}.", ordered=ordered, bought=bought
        )
        yield case.finding("product_fit", HIGH, claim, remedy)
    wanted = [p for p in case.find(_INFINIBAND) if p.profile.subject == "customer" and not p.has(_ETHERNET.cues)]
    is_supplied = any(p.profile.subject == "hardware" for p in case.find(_INFINIBAND))
    if wanted and not is_supplied and (other := case.find(_ETHERNET)):
        text = "The customer's order calls for InfiniBand, and the fleet has another network: {quote}"
        yield case.finding("product_fit", HIGH, case.quoting(text, other, *case.cite_each_file(wanted)), remedy)


EXPERT = Expert(
    "product_manager",
    inputs=("utilization_pct", "gpu_count", "contract_gpu_count", "contract_term_months"),
    deal_checks=(utilisation, product_fit),
    asks={"monthly billed hours by product": "billed hours|utili[sz]ation|usage|出租率|利用率"},
)
