"""Would the market pay this price, now and at renewal?"""

from collections.abc import Iterator

from tieout.underwriting.experts.case import HIGH, MEDIUM, Case, Expert, Result, ask, finding, graded, judged, limit
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import say


def price(case: Case) -> Iterator[Result]:
    model, gpu, main = case.fact("gpu_model"), case.gpu(), case.fact("price_per_gpu_hour")
    merchant = max(case.stated("merchant_price_per_gpu_hour"), key=lambda fact: float(fact.value), default=None)
    priced = main or merchant
    if not model or not priced:
        yield from case.lacking("gpu_model", "price_per_gpu_hour")
        return
    if not gpu or gpu.currency != priced.unit:
        yield ask(
            "Please provide recent deals won and lost: there is no reference price for "
            f"the {model.value} in {priced.unit}.",
            MEDIUM,
            "market_price",
        )
        return
    low, high = (
        case.reference(f"reference_price_{end}", value, gpu.currency)
        for end, value in zip(("low", "high"), gpu.price, strict=True)
    )
    if main:
        is_signed = main.status == "signed"
        scale = "signed_price_over_reference_pct" if is_signed else "unsigned_price_over_reference_pct"
        severity, _ = graded(scale, Term.of(main).percent_over(high, "above_reference"))
        text = (
            f"The {'signed' if is_signed else 'unsigned'} price is {{main}} per {{model}}-hour, "
            f"against a reference range of {{low}} to {{high}}."
        )
        remedy = (
            "Customer to lodge a deposit; the loan to be repaid faster."
            if is_signed
            else "Remodel at the reference midpoint."
        )
        yield judged("price_above_market", severity, say(text, main=main, model=model, low=low, high=high), remedy)
    if merchant:
        top = (high * (limit("on_demand_premium_pct", "%") / 100 + 1)).named("on_demand_top", gpu.currency)
        if severity := graded(
            "unsigned_price_over_reference_pct", Term.of(merchant).percent_over(top, "above_reference")
        )[0]:
            claim = say(
                "The plan sells uncontracted hours at {merchant}, above the {top} that "
                "on-demand {model} capacity may fetch.",
                merchant=merchant,
                top=top,
                model=model,
            )
            yield finding("price_above_market", severity, claim, "Remodel at the reference midpoint.")


def resale_age(case: Case) -> Iterator[Result]:
    model, gpu, balloon, maturity = (
        case.fact("gpu_model"),
        case.gpu(),
        case.term("balloon_pct"),
        case.fact("maturity_date"),
    )
    if model and gpu and gpu.shipped and balloon and balloon.value and maturity:
        oldest = limit("oldest_resale_years", "years")
        if int(str(maturity.value)[:4]) - gpu.shipped > oldest.value:
            claim = say(
                "A balloon of {balloon} falls due on {maturity}, when the {model} will be "
                "over {oldest} past its first shipment.",
                balloon=balloon,
                maturity=maturity,
                model=model,
                oldest=oldest,
                kind="inference",
            )
            yield finding(
                "obsolescence",
                HIGH,
                claim,
                "Lender to shorten the loan, and give no credit for resale.",
                cause="tenor_mismatch",
            )


EXPERT = Expert("market_analyst", inputs=("gpu_model", "price_per_gpu_hour"), checks=(price, resale_age))
