"""What the model's inputs and cases are called."""

import re
from collections.abc import Mapping

from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.wording import Words, lower_first, upper_first

_INPUTS = {
    "it_load": "Fleet load",
    "monthly_contract_revenue": "Contract revenue each month",
    "monthly_fixed_costs": "Fixed costs each month",
    "prepayment": "Prepayment",
    "merchant_price": "Merchant price per GPU-hour",
    "merchant_utilization_pct": "Merchant utilisation",
    "average_load_pct": "Average load factor",
    "value_fall_pct": "Yearly fall in the hardware's value",
    "forced_sale_pct": "Share of market value in a forced sale",
    "horizon_months": "Horizon",
}
_CASES = {
    "base": "Base case",
    "contracted_only": "Signed contracts only",
    "merchant_price": "Merchant price down {merchant_price_fall_pct}%",
    "utilization": "Merchant utilisation down {utilization_fall_points} points",
    "power_price": "Power price up {power_price_rise_pct}%",
    "combined_downside": "Combined downside",
    "interest": "Interest up {interest_rise_points} points",
    "capex": "Capex up {capex_rise_pct}%",
    "delay": "Start delayed {delay_months} months",
    "customer_lost": "Customer lost after {customer_lost_after_months} months",
    "no_exit_value": "No exit value",
    "upside": "Upside: merchant price up {upside_price_rise_pct}%",
    "llcr": "LLCR",
    "loan_to_cost": "Loan-to-cost",
    "balloon": "Balloon against a forced sale",
}


def input_label(words: Words, name: str) -> str:
    """Within a sentence."""
    stem, number = re.sub(r"_\d+$", "", name), name.rpartition("_")[2]
    label = lower_first(words(_INPUTS.get(stem) or field_specs()[stem].label))
    return words("{label} (contract {number})", label=label, number=number) if number.isdigit() else label


def operand_label(words: Words, name: str) -> str:
    """As a heading. One of the rarer steps is called by its name."""
    plain = re.sub(r"^(assumed|unknown)_", "", name)
    is_known = re.sub(r"_\d+$", "", plain) in (*_INPUTS, *field_specs())
    return upper_first(input_label(words, plain)) if is_known else words.titled(plain)


def case_label(words: Words, name: str, stresses: Mapping[str, float]) -> str:
    return words(_CASES[name], **{key: f"{size:g}" for key, size in stresses.items()})
