"""Is the hardware what is claimed, fairly priced and durable enough?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import clause
from tieout.underwriting.credit import fleet
from tieout.underwriting.experts.case import HIGH, LOW, MEDIUM, Case, Expert, Result
from tieout.underwriting.terms import Term

USED, UNBUDGETED = clause("used_hardware"), clause("unbudgeted")
_LEASEBACK = clause("leaseback")
_COMPLETE_QUOTE = "Operator to supply a complete quote; sponsor to pay any overrun."


def capex_per_gpu(case: Case) -> Iterator[Result]:
    capex, count, model, gpu = case.fact("total_capex"), case.term("gpu_count"), case.fact("gpu_model"), case.gpu()
    if not capex or not count or not model:
        yield from case.lacking("total_capex", "gpu_count", "gpu_model", priority=HIGH)
        return
    if not gpu or not gpu.is_confirmed:
        text = "Please provide a rival quote: there is no confirmed reference cost for the {model}."
        yield case.ask(text, LOW, "rival_quote", model=str(model.value))
        return
    cost = fleet.net_of_vat(case, capex)
    each = (cost / count).named("capex_per_gpu", cost.unit)
    low, high = (
        case.converted(case.reference(gpu, f"reference_capex_{end}", value, gpu.currency), each.unit)
        for end, value in zip(("low", "high"), gpu.capex, strict=True)
    )
    if not low or not high:
        yield case.ask_for_a_rate([gpu.currency, str(each.unit)], MEDIUM)
        return
    over, under = each.percent_over(high, "above_reference"), (low - each).percent_of(low, "below_reference")
    (too_high, most), (too_low, least) = (
        case.graded("capex_over_reference_pct", over),
        case.graded("capex_under_reference_pct", under),
    )
    if too_high:
        text = "Capex is {each} per {model}, against a reference range of {low} to {high}: {over} above its top."
        claim = case.say(text, most, each=each, model=model, low=low, high=high, over=over)
        remedy = "Operator to obtain a rival quote; {funder} to fund on the appraised cost."
        yield case.finding("capex_outlier", too_high, claim, remedy)
    elif too_low and not case.find(USED):
        text = "Capex is {each} per {model}, against a reference range of {low} to {high}: {under} below its bottom."
        claim = case.say(text, least, each=each, model=model, low=low, high=high, under=under)
        yield case.finding("capex_outlier", too_low, claim, _COMPLETE_QUOTE)
    elif not too_low:
        text = "Capex is {each} per {model}, against a reference range of {low} to {high}."
        yield case.strength("capex_outlier", case.say(text, most, least, each=each, model=model, low=low, high=high))


def completeness(case: Case) -> Iterator[Result]:
    capex = case.fact("total_capex")
    if left_out := [p for p in case.find(UNBUDGETED) if capex and p.document.file == capex.file]:
        claim = case.quoting("The capex leaves out the network or the storage: {quote}", left_out)
        yield case.finding("capex_outlier", MEDIUM, claim, _COMPLETE_QUOTE, cause="unbudgeted")


def age(case: Case) -> Iterator[Result]:
    if case.find(USED) or case.find(_LEASEBACK):
        text = (
            "The hardware is already in use, and the collateral is valued as new, at the stated cost. "
            "Please provide its age and an appraisal."
        )
        yield case.ask(text, HIGH, "hardware age")


def useful_life(case: Case) -> Iterator[Result]:
    lives = {fact.file: fact for fact in reversed(case.stated("gpu_useful_life_years"))}.values()  # Each file's best.
    if not lives:
        yield from case.lacking("gpu_useful_life_years", priority=LOW)
        return
    longest = max(lives, key=lambda fact: (float(fact.value), fact.authority))
    severity, most = case.graded("useful_life_years", Term.of(longest))
    claim = case.say("GPUs are written off over {life}, against a policy limit of {most}.", life=longest, most=most)
    remedy = case.remedy("Operator to restate profit on a life of {most}.", most=most)
    yield case.judged("depreciation_aggressive", severity, claim, remedy)


def resale_value(case: Case) -> Iterator[Result]:
    if not (hoped := case.term("resale_value_pct")):
        return
    age = case.term("tenor_months") or case.assumed("horizon_months", "months")
    market = ((1 - case.assumed("value_fall_pct", "%") / 100) ** (age / 12) * 100).named("market_value", "%")
    severity, most = case.graded("resale_over_market_points", (hoped - market).named("over_market"))
    text = "The plan sells the hardware for {hoped} of its cost, where the market would pay about {market} after {age}."
    claim = case.say(text, most, hoped=hoped, market=market, age=age)
    if severity:
        remedy = "Operator to obtain an appraisal; {funder} to cut any balloon to what it supports."
        yield case.finding("depreciation_aggressive", severity, claim, remedy, cause="resale_value")


def warranty(case: Case) -> Iterator[Result]:
    cover, tenor = case.term("warranty_months"), case.term("tenor_months")
    if not cover or not tenor:
        yield from case.lacking("warranty_months", priority=LOW)
        return
    severity, most = case.graded("warranty_gap_months", (tenor - cover).named("warranty_gap", "months"))
    budget = case.term("upkeep_pct")
    claim = case.say("The warranty runs for {cover} and the loan for {tenor}.", most, budget, cover=cover, tenor=tenor)
    remedy = "Operator to extend the warranty to maturity, or fund spares."
    yield case.judged("warranty_gap", LOW if severity and budget else severity, claim, remedy)


EXPERT = Expert(
    "gpu_engineer",
    inputs=("gpu_model", "gpu_count", "total_capex", "gpu_useful_life_years", "warranty_months"),
    checks=(useful_life,),
    deal_checks=(capex_per_gpu, completeness, age, resale_value, warranty),
    asks={
        "an itemised hardware quote or invoices": (
            "quot(e|ation)|invoice|purchase order|offer|bill of materials|报价|采购|发票"
        )
    },
)
