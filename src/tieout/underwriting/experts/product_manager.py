"""Will the capacity be used as the plan says?"""

from collections.abc import Iterator
from statistics import median_low

from tieout.checking.language.cues import folded
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts import economics
from tieout.underwriting.experts.case import Case, Expert, Result, finding, graded, judged, strength
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import say

_MERCHANT = phrase("merchant")


def utilisation(case: Case) -> Iterator[Result]:
    share = economics.customer_share(case)
    if share and share.value > 99.5 and case.signed("contract_term_months"):
        yield strength(
            "utilization_aggressive",
            say(
                "The main contract takes {share} of the fleet, so the plan does not rest on selling spare hours.",
                share=share,
            ),
        )
        return
    # Contracted GPUs rightly bill every hour, so a plain 100% is not an assumption about demand.
    assumptions = [
        fact
        for fact in case.stated("utilization_pct")
        if float(fact.value) < 100
        or _MERCHANT.search(folded(case.ledger.evidence[fact.evidence[0]].quote.partition("100")[0]))
    ]
    if not assumptions:
        yield from case.lacking("utilization_pct")
        return
    plan = Term.of(max(assumptions, key=lambda fact: (fact.authority, float(fact.value))))
    severity, most = graded("utilization_pct", plan)
    claim = say(
        "The plan assumes {plan} utilisation of uncontracted GPUs, against a limit of {most}.", plan=plan, most=most
    )
    yield judged(
        "utilization_aggressive",
        severity,
        claim,
        "Lender to underwrite the default utilisation, and to fund in stages.",
    )
    if record := case.stated("actual_utilization_pct"):
        typical = median_low(float(fact.value) for fact in record)
        actual = Term.of(next(fact for fact in record if fact.value == typical))
        if severity := graded("utilization_over_actual_points", plan - actual)[0]:
            claim = say("The plan assumes {plan} utilisation; the record shows {actual}.", plan=plan, actual=actual)
            yield finding("utilization_aggressive", severity, claim, "Lender to underwrite the achieved utilisation.")


EXPERT = Expert(
    "product_manager",
    inputs=("utilization_pct", "gpu_count", "contract_gpu_count", "contract_term_months"),
    checks=(utilisation,),
    asks={"monthly billed hours by product": "billed hours|utili[sz]ation|usage"},
)
