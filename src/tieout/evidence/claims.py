"""Claims, and the arithmetic that they rest on."""

from typing import Literal

from pydantic import BaseModel, Field

Basis = Literal["stated", "policy", "reference", "assumed", "analyst", "modelled"]
Proposer = Literal["rule", "model"]
ClaimKind = Literal["fact", "calculation", "inference", "recommendation"]


class Operand(BaseModel, frozen=True):
    """A number that a claim uses. Only a stated one comes from the documents."""

    name: str
    value: float
    unit: str | None = None
    basis: Basis
    evidence: tuple[str, ...] = ()
    note: str | None = Field(default=None, description="Where a number that is not stated comes from.")


class Calculation(BaseModel, frozen=True):
    name: str
    formula: str = Field(description="Arithmetic over the names of operands and of earlier calculations.")
    value: float


class Claim(BaseModel, frozen=True):
    text: str
    kind: ClaimKind
    evidence: tuple[str, ...] = ()
    formula: str | None = None
    operands: tuple[Operand, ...] = ()
    calculations: tuple[Calculation, ...] = ()
    proposed_by: Proposer = "rule"
