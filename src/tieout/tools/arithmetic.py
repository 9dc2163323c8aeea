"""The `calculate` tool."""

from pydantic import BaseModel, Field

from tieout.checking.formulas import FormulaError, evaluate
from tieout.runtime.actions import Failure


class Sums(BaseModel, frozen=True, extra="forbid"):
    values: dict[str, float]
    formulas: dict[str, str] = Field(max_length=100, description="In order. Each may use the results before it.")


class Results(BaseModel, frozen=True):
    results: dict[str, float]


def calculate(sums: Sums) -> Results:
    """Compute formulas over named numbers, with + - * / ** min and max."""
    known = dict(sums.values)
    for name, formula in sums.formulas.items():
        try:
            known[name] = evaluate(formula, known)
        except FormulaError as error:
            raise Failure("bad_formula", str(error)) from error
    return Results(results={name: known[name] for name in sums.formulas})
