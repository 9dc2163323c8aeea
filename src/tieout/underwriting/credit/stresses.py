"""The cases that the model is run for. Each reruns all of it, reserve and equity included."""

from collections.abc import Mapping

from tieout.checking.formulas import evaluate
from tieout.underwriting.credit.projection import Drivers

# Almost every deal fails these, so they size the conditions and not the loan.
SIZE_CONDITIONS = ("delay", "customer_lost")
_CHEAPER = {"merchant_price": "merchant_price * (1 - merchant_price_fall_pct / 100)"}
_EMPTIER = {"utilization": "max(0, utilization - utilization_fall_points / 100)"}
_DEARER = {"electricity": "electricity * (1 + power_price_rise_pct / 100)"}
CHANGES: dict[str, dict[str, str]] = {
    "base": {},
    "contracted_only": {"utilization": "0"},
    "merchant_price": _CHEAPER,
    "utilization": _EMPTIER,
    "power_price": _DEARER,
    "combined_downside": _CHEAPER | _EMPTIER | _DEARER,
    "interest": {"loan_rate": "loan_rate + interest_rise_points / 100", "loan_stated_payment": "0"},
    "capex": {"capex": "capex * (1 + capex_rise_pct / 100)"},
    "delay": {"delay_months": "delay_months"},
    "customer_lost": {"lost_after_month": "customer_lost_after_months", "idle_months": "idle_months"},
    "no_exit_value": {"has_exit_value": "0"},
    "upside": {"merchant_price": "merchant_price * (1 + upside_price_rise_pct / 100)"},
}
"""Formulas over the base case's drivers and the settings' stresses, so that a workbook can show the same ones."""


def stressed(base: Drivers, sizes: Mapping[str, float]) -> dict[str, Drivers]:
    """`sizes` are the settings' stresses. A case that does not apply to the deal is left out."""
    applies = {
        "interest": base.loan and base.loan.is_floating,
        "customer_lost": base.contracts and base.contracts[0].months > round(sizes["customer_lost_after_months"]),
    }
    values = base.by_name()
    known = values | dict(sizes)
    return {
        case: Drivers.of(values | {name: evaluate(formula, known) for name, formula in changes.items()})
        for case, changes in CHANGES.items()
        if applies.get(case, True)
    }
