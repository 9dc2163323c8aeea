"""The credit model as the packet gives it. Money is in `currency`, and a percentage runs from 0 to 100."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from tieout.evidence.claims import Calculation, Operand


@dataclass(frozen=True, slots=True)
class Month:
    month: int
    spare_gpus: float
    merchant_price: float
    contract_revenue: float
    merchant_revenue: float
    variable_costs: float
    prepayment_credit: float
    fixed_costs: float
    cfads: float
    payment: float
    balance: float
    collateral: float
    equity_flow: float

    @property
    def revenue(self) -> float:
        return self.contract_revenue + self.merchant_revenue


class CaseResult(BaseModel, frozen=True):
    dscr_by_year: tuple[float | None, ...]
    lowest_dscr: float | None = None
    llcr: float | None = None
    shortfall: float
    irr_pct: float | None = None
    multiple: float | None = None


class Sensitivity(BaseModel, frozen=True):
    """An assumed input, with the deal's deciding measure at each end of its range."""

    name: str
    value: float
    unit: str | None = None
    range: tuple[float, float]
    results: tuple[float | None, float | None] = Field(description="The lowest DSCR or, with no loan, the IRR.")
    is_decisive: bool = Field(description="Whether a test that passes would fail, or one that fails would pass.")


class Credit(BaseModel, frozen=True):
    currency: str
    inputs: tuple[Operand, ...]
    workings: tuple[Calculation, ...] = Field(description="The steps from the inputs to the drivers.")
    drivers: tuple[Calculation, ...] = Field(description="What the base case runs on. Here a share is a fraction.")
    stresses: dict[str, float] = Field(description="Their sizes.")
    unknown: tuple[str, ...] = Field(description="Inputs that were not found, and that count as zero.")
    months: tuple[Month, ...] = Field(description="Of the base case.")
    cases: dict[str, CaseResult]
    equity: float
    reserve: float
    loan_to_cost_pct: float | None = None
    highest_ltv_pct: float | None = None
    break_even_price: float | None = None
    break_even_utilization_pct: float | None = None
    largest_loans: dict[str, float] = Field(description="That each test allows.")
    largest_loan: float | None = Field(default=None, description="That passes them all.")
    largest_loan_within_contract: float | None = Field(default=None, description="If the one asked for outlasts it.")
    sensitivities: tuple[Sensitivity, ...]
