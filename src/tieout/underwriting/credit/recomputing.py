"""Working a stored credit model out again from its inputs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from tieout.checking.sourcing import recomputes
from tieout.underwriting.credit.projection import Drivers, Projection
from tieout.underwriting.credit.result import Credit
from tieout.underwriting.credit.stresses import stressed


def cases_of(credit: Credit) -> dict[str, Projection]:
    """All but management's, which has inputs of its own."""
    base = Drivers.of({driver.name: driver.value for driver in credit.drivers})
    return {name: Projection(drivers) for name, drivers in stressed(base, credit.stresses).items()}


def steps_that_fail(credit: Credit) -> Iterator[str]:
    values = {operand.name: operand.value for operand in credit.inputs}
    for step in credit.workings:
        if not recomputes(step.formula, values, step.value):
            yield step.name
        values[step.name] = step.value
    yield from (driver.name for driver in credit.drivers if not recomputes(driver.formula, values, driver.value))


def results_that_differ(credit: Credit, cases: Mapping[str, Projection]) -> Iterator[str]:
    for name, case in cases.items():
        if name not in credit.cases or not _is_same(case.summary.model_dump(), credit.cases[name].model_dump()):
            yield name
    if not _is_same([asdict(month) for month in cases["base"].months], [asdict(month) for month in credit.months]):
        yield "months"
    yield from (
        name for name, value in _headlines(credit, cases["base"]).items() if not _is_same(value, getattr(credit, name))
    )


def results_not_rerun(credit: Credit, cases: Mapping[str, Projection]) -> list[str]:
    """They need the firm's settings or the room, which a stored model does not hold."""
    names = ("largest_loans", "largest_loan", "largest_loan_within_contract", "sensitivities")
    return [*(f"cases.{name}" for name in credit.cases if name not in cases), *(n for n in names if getattr(credit, n))]


def results_by_name(cases: Mapping[str, Projection]) -> dict[str, float]:
    """Under the names that claims give them."""
    base = cases["base"]
    found = {"equity": base.equity, "reserve": base.reserve, "present_value_of_cfads": base.present_value}
    if break_even := base.break_even:
        found |= {"break_even_price": break_even[0], "break_even_utilization": 100 * break_even[1]}
    if base.irr is not None:
        found["fleet_irr"] = 100 * base.irr
    for month in range(len(base.months) + 1):
        found[f"balance_in_month_{month}"] = base.balance(month)
        found[f"collateral_in_month_{month}"] = base.collateral(month)
    for name, case in cases.items():
        prefix, found[f"{name}_shortfall"] = f"{name}_" * (name != "base"), case.shortfall
        for year, (cash, paid) in enumerate(case.cover_by_year, 1):
            found |= {f"{prefix}cfads_in_year_{year}": cash, f"{prefix}payments_in_year_{year}": paid}
    return found


def _headlines(credit: Credit, base: Projection) -> dict[str, float | None]:
    loan, break_even, month = base.drivers.loan, base.break_even, base.month_of_highest_ltv
    return {
        "equity": base.equity,
        "reserve": base.reserve,
        "loan_to_cost_pct": 100 * loan.amount / base.drivers.capex if loan else None,
        "highest_ltv_pct": 100 * base.balance(month) / base.collateral(month) if loan else None,
        "break_even_price": break_even and break_even[0],
        "break_even_utilization_pct": break_even and 100 * break_even[1],
        "largest_loan": min(credit.largest_loans.values(), default=None),
    }


def _is_same(one: object, other: object) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return all(_is_same(value, other[key]) for key, value in one.items())
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_is_same, one, other))
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-6)
    return one == other
