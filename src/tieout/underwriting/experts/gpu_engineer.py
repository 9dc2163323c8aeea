"""Is the hardware what is claimed, fairly priced and durable enough?"""

from collections.abc import Iterator

from tieout.underwriting.experts.case import HIGH, LOW, Case, Expert, Result, ask, finding, graded, judged, strength
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import say


def capex_per_gpu(case: Case) -> Iterator[Result]:
    capex, count, model, gpu = case.term("total_capex"), case.term("gpu_count"), case.fact("gpu_model"), case.gpu()
    if not capex or not count or not model:
        yield from case.lacking("total_capex", "gpu_count", "gpu_model", priority=HIGH)
        return
    if not gpu or gpu.currency != capex.unit:
        yield ask(
            f"Please provide a rival quote: there is no reference cost for the {model.value} in {capex.unit}.",
            LOW,
            "rival_quote",
        )
        return
    each = (capex / count).named("capex_per_gpu", capex.unit)
    low, high = (
        case.reference(f"reference_capex_{end}", value, gpu.currency)
        for end, value in zip(("low", "high"), gpu.capex, strict=True)
    )
    over, under = each.percent_over(high, "above_reference"), (low - each).percent_of(low, "below_reference")
    text = "Capex is {each} per {model}, against a reference range of {low} to {high}"
    if severity := graded("capex_over_reference_pct", over)[0]:
        claim = say(text + ": {over} above its top.", each=each, model=model, low=low, high=high, over=over)
        yield finding("capex_outlier", severity, claim, "Operator to obtain a rival quote; lend on the appraised cost.")
    elif severity := graded("capex_under_reference_pct", under)[0]:
        claim = say(text + ": {under} below its bottom.", each=each, model=model, low=low, high=high, under=under)
        yield finding(
            "capex_outlier", severity, claim, "Operator to supply a complete quote; sponsor to pay any overrun."
        )
    else:
        yield strength("capex_outlier", say(text + ".", each=each, model=model, low=low, high=high))


def useful_life(case: Case) -> Iterator[Result]:
    lives = {fact.file: fact for fact in reversed(case.stated("gpu_useful_life_years"))}.values()  # Each file's best.
    if not lives:
        yield from case.lacking("gpu_useful_life_years", priority=LOW)
        return
    longest = max(lives, key=lambda fact: (float(fact.value), fact.authority))
    severity, most = graded("useful_life_years", Term.of(longest))
    claim = say("GPUs are written off over {life}, against a policy limit of {most}.", life=longest, most=most)
    yield judged("depreciation_aggressive", severity, claim, "Operator to restate profit on a five-year life.")


def warranty(case: Case) -> Iterator[Result]:
    cover, tenor = case.term("warranty_months"), case.term("tenor_months")
    if not cover or not tenor:
        yield from case.lacking("warranty_months", priority=LOW)
        return
    severity, _ = graded("warranty_gap_months", tenor - cover)
    claim = say("The warranty runs for {cover} and the loan for {tenor}.", cover=cover, tenor=tenor)
    yield judged("warranty_gap", severity, claim, "Operator to extend the warranty to maturity, or fund spares.")


EXPERT = Expert(
    "gpu_engineer",
    inputs=("gpu_model", "gpu_count", "total_capex", "gpu_useful_life_years", "warranty_months"),
    checks=(capex_per_gpu, useful_life, warranty),
    asks={"an itemised hardware quote or invoices": "quot(e|ation)|invoice|purchase order|offer|bill of materials"},
)
