"""Would the market pay this price, now and at renewal?"""

import math
from collections.abc import Iterator

from tieout.checking.mentions import mentions_in
from tieout.evidence.quotes import Evidence
from tieout.underwriting.clauses import clause
from tieout.underwriting.credit import fleet
from tieout.underwriting.credit.appraisal import Appraisal
from tieout.underwriting.experts.case import HIGH, MEDIUM, Case, Expert, Result
from tieout.underwriting.experts.contract_terms import rights_to_leave

FLAT_PRICE = clause("flat_price")
_TOPIC = "price_above_market"
_LEVEL_YEARS = 3
_BEYOND_CONTRACTS = 1.1  # Above any VAT that the row may include.
_REMODEL = "Operator to remodel at the reference midpoint."


def price(case: Case) -> Iterator[Result]:
    model, gpu, main = case.fact("gpu_model"), case.gpu(), case.fact("price_per_gpu_hour")
    merchant = max(case.stated("merchant_price_per_gpu_hour"), key=lambda fact: float(fact.value), default=None)
    if not model or not (main or merchant):
        yield from case.lacking("gpu_model", "price_per_gpu_hour")
        return
    if not gpu or not gpu.is_confirmed:
        text = "Please provide recent deals won and lost: there is no confirmed reference price for the {model}."
        yield case.ask(text, MEDIUM, "market_price", model=str(model.value))
        return
    low, high = (
        case.converted(case.reference(gpu, f"reference_price_{end}", value, gpu.currency))
        for end, value in zip(("low", "high"), gpu.price, strict=True)
    )
    if not low or not high:
        yield case.ask_for_a_rate([gpu.currency, case.ledger.currency], MEDIUM)
        return
    if main:
        net = fleet.net_of_vat(case, main)
        over = net.percent_over(high, "above_reference")
        if main.is_firm:
            severity, most = case.graded("signed_price_over_reference_pct", over)
            severity = HIGH if severity and rights_to_leave(case) else severity
            text = "The signed price is {net} per {model}-hour, against a reference range of {low} to {high}."
            remedy = "Customer to lodge a deposit; the loan to be repaid faster."
        else:
            severity, most = case.graded("unsigned_price_over_reference_pct", over)
            text = "The unsigned price is {net} per {model}-hour, against a reference range of {low} to {high}."
            remedy = _REMODEL
        yield case.judged(
            _TOPIC, severity, case.say(text, over, most, net=net, model=model, low=low, high=high), remedy
        )
    if merchant:
        top = (high * (case.limit("on_demand_premium_pct", "%") / 100 + 1)).named("on_demand_top", high.unit)
        net = fleet.net_of_vat(case, merchant)
        severity, most = case.graded("unsigned_price_over_reference_pct", over := net.percent_over(top, "above_top"))
        if severity:
            text = (
                "The plan sells uncontracted hours at {net}, above the {top} that on-demand {model} capacity may fetch."
            )
            yield case.finding(_TOPIC, severity, case.say(text, over, most, net=net, top=top, model=model), _REMODEL)


def price_path(case: Case) -> Iterator[Result]:
    fall, flat, credit = case.term("price_fall_pct"), case.find(FLAT_PRICE), case.credit
    level = _level_forecast(case, credit) if credit and not fall and not flat else None
    if not credit or (fall.value > 0 if fall else not flat and not level):
        return
    months = credit.management.base.loan_months or credit.management.base.months
    merchant, whole = sum(month.merchant_revenue for month in months), sum(month.revenue for month in months)
    if sum(bool(month.merchant_revenue) for month in months) <= case.settings.limits["longest_flat_price_months"]:
        return
    share = credit.modelled("merchant_revenue", merchant).percent_of(
        credit.modelled("all_revenue", whole), "merchant_share"
    )
    severity, most = case.graded("flat_price_share_pct", share)
    if severity:
        text = "The plan lets no merchant price fall, and such sales are {share} of its revenue."
        claim = case.say(text, fall, level, most, *case.cite_each_file(flat), share=share)
        remedy = case.remedy(
            "Operator to remodel with a yearly fall of {fall}.", fall=case.assumed("price_fall_pct", "%")
        )
        yield case.finding(_TOPIC, severity, claim, remedy, cause="price_path")


def _level_forecast(case: Case, credit: Appraisal) -> Evidence | None:
    """The model's row of revenue, if it exceeds the contracts' and is the same for years: no price in it falls."""
    planned = case.term("utilization_pct")
    if not case.fact("merchant_price_per_gpu_hour") and not (planned and planned.value < 100):
        return None  # The rest of the row may be contracts that were not read.
    mentions = case.collection.view(mentions_in)
    for fact in case.stated("forecast_revenue", "model")[:1]:
        row = case.ledger.evidence[fact.evidence[0]]
        years = [m.figure.value for m in mentions(fact.file) if m.block == row.block and m.figure.alone]
        has_merchant = float(fact.value) > _BEYOND_CONTRACTS * 12 * credit.management.base.months[0].contract_revenue
        if (
            has_merchant
            and sum(math.isclose(value, float(fact.value), rel_tol=1e-3) for value in years) >= _LEVEL_YEARS
        ):
            return row
    return None


def resale_age(case: Case) -> Iterator[Result]:
    model, gpu, maturity = case.fact("gpu_model"), case.gpu(), case.fact("maturity_date")
    balloon, oldest = case.term("balloon_pct"), case.limit("oldest_resale_years", "years")
    if not (model and gpu and gpu.shipped and balloon and balloon.value and maturity):
        return
    if int(str(maturity.value)[:4]) - gpu.shipped > oldest.value:
        text = (
            "A balloon of {balloon} falls due on {maturity}, "
            "when the {model} will be over {oldest} past its first shipment."
        )
        claim = case.say(text, balloon=balloon, maturity=maturity, model=model, oldest=oldest, kind="inference")
        remedy = "{funder} to shorten the loan, and give no credit for resale."
        yield case.finding("obsolescence", HIGH, claim, remedy, cause="tenor_mismatch")


EXPERT = Expert(
    "market_analyst", inputs=("gpu_model", "price_per_gpu_hour"), deal_checks=(price, price_path, resale_age)
)
