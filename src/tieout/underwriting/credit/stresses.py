"""The cases that the model is run for. Each reruns all of it, reserve and equity included."""

from collections.abc import Mapping
from dataclasses import replace

from tieout.underwriting.credit.projection import Drivers

# Almost every deal fails these, so they size the conditions and not the loan.
SIZE_CONDITIONS = ("delay", "customer_lost")


def stressed(base: Drivers, sizes: Mapping[str, float]) -> dict[str, Drivers]:
    """`sizes` are the settings' stresses. A case that does not apply to the deal is left out."""
    cheaper = base.merchant_price * (1 - sizes["merchant_price_fall_pct"] / 100)
    emptier = max(0, base.utilization - sizes["utilization_fall_points"] / 100)
    dearer = base.electricity * (1 + sizes["power_price_rise_pct"] / 100)
    cases = {
        "base": base,
        "contracted_only": replace(base, utilization=0),
        "merchant_price": replace(base, merchant_price=cheaper),
        "utilization": replace(base, utilization=emptier),
        "power_price": replace(base, electricity=dearer),
        "combined_downside": replace(base, merchant_price=cheaper, utilization=emptier, electricity=dearer),
    }
    if base.loan and base.loan.is_floating:
        rate = base.loan.rate + sizes["interest_rise_points"] / 100
        cases["interest"] = replace(base, loan=replace(base.loan, rate=rate, stated_payment=None))
    cases["capex"] = replace(base, capex=base.capex * (1 + sizes["capex_rise_pct"] / 100))
    cases["delay"] = replace(base, delay_months=round(sizes["delay_months"]))
    lost_after = round(sizes["customer_lost_after_months"])
    if base.contracts and base.contracts[0].months > lost_after:
        cases["customer_lost"] = replace(base, lost_after_month=lost_after, idle_months=round(sizes["idle_months"]))
    cases["no_exit_value"] = replace(base, has_exit_value=False)
    cases["upside"] = replace(base, merchant_price=base.merchant_price * (1 + sizes["upside_price_rise_pct"] / 100))
    return cases
