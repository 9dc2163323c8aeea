"""Numbers that remember where they came from, so that a check's arithmetic can be shown and recomputed."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

from tieout.evidence import units
from tieout.evidence.claims import Basis, Calculation, Operand
from tieout.underwriting.amounts import shown
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Fact

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Incomputable(ArithmeticError):
    """The room's figures do not combine. The message is the formula of a divisor that is zero."""


class NoExchangeRate(Incomputable):
    def __init__(self, *currencies: str) -> None:
        super().__init__(*currencies)
        self.currencies = sorted(currencies)


@dataclass(frozen=True)
class Term:
    value: float
    formula: str
    unit: str | None = None
    operands: tuple[Operand, ...] = ()
    calculations: tuple[Calculation, ...] = ()
    binding: int = _ATOM  # How tightly the formula holds together, for its brackets.
    currency: str | None = None  # Of the money in it, which a product or a sum keeps until it is given a unit.

    def __post_init__(self) -> None:
        if self.unit:
            object.__setattr__(self, "currency", self.unit if self.unit in units.ISO_CODES else None)

    @classmethod
    def given(cls, name: str, value: float, basis: Basis, unit: str | None = None, note: str | None = None) -> "Term":
        return cls(value, name, unit, (Operand(name=name, value=value, unit=unit, basis=basis, note=note),))

    @classmethod
    def quoted(cls, name: str, value: float, unit: str | None, evidence: tuple[str, ...]) -> "Term":
        return cls(value, name, unit, (Operand(name=name, value=value, unit=unit, basis="stated", evidence=evidence),))

    @classmethod
    def of(cls, fact: Fact, name: str | None = None) -> "Term":
        name = name or fact.field
        if fact.correction:
            is_date = field_specs()[fact.field].kind == "date"
            value = date.fromisoformat(str(fact.value)).toordinal() if is_date else float(fact.value)
            return cls.given(name, value, "analyst", "date" if is_date else fact.unit, fact.correction.reason)
        if field_specs()[fact.field].kind == "date":
            return cls.quoted(name, date.fromisoformat(str(fact.value)).toordinal(), "date", fact.evidence)
        if fact.formula:
            return cls._worked(fact, fact.formula.split(), name).named(name, fact.unit)
        if fact.parts:  # Lines of a balance sheet, or the two ends of a range.
            terms = [cls.quoted(f"{name}_{n}", part, fact.unit, fact.evidence) for n, part in enumerate(fact.parts, 1)]
            total = sum(terms[1:], terms[0])
            return (total / len(terms) if fact.field == "forecast_revenue" else total).named(name, fact.unit)
        return cls.quoted(name, float(fact.value), fact.unit, fact.evidence)

    @classmethod
    def _worked(cls, fact: Fact, formula: list[str], name: str) -> "Term":
        """A derived fact's formula, from left to right."""
        # The parts of two values in one sum must differ in name: "contract_" marks a contract's servers.
        prefix = name.removesuffix(fact.field.removeprefix("contract_"))
        prefix += "_" if prefix == name else ""
        values = iter(fact.parts)

        def operand(word: str) -> "Term":
            if word not in field_specs():
                return as_term(float(word))
            spec = field_specs()[word]
            unit = fact.unit if spec.kind == "money" else spec.unit
            return cls.quoted(prefix + word, next(values), unit, fact.evidence)

        term = operand(formula[0])
        for sign, word in zip(formula[1::2], formula[2::2], strict=True):
            term = _OPERATIONS[sign](term, operand(word))
        return term

    def named(self, name: str, unit: str | None = None) -> "Term":
        """The same number as a step of its own in the workings."""
        step = Calculation(name=name, formula=self.formula, value=self.value)
        return Term(self.value, name, unit, self.operands, (*self.calculations, step), currency=self.currency)

    @property
    def is_assumed(self) -> bool:
        return any(operand.basis == "assumed" for operand in self.operands)

    def in_unit(self, unit: str | None) -> "Term":
        return replace(self, unit=unit)

    def _join(self, sign: str, apply: Callable[[float, float], float], other: "Term | float", binding: int) -> "Term":
        right = as_term(other)
        left_text = self.formula if self.binding >= binding + (binding == _POWER) else f"({self.formula})"
        right_text = right.formula if right.binding > binding else f"({right.formula})"
        return self._with(right, apply(self.value, right.value), f"{left_text} {sign} {right_text}", binding)

    def _with(self, other: "Term", value: float, formula: str, binding: int) -> "Term":
        if self.currency and other.currency and self.currency != other.currency:
            raise NoExchangeRate(self.currency, other.currency)
        operands = tuple(dict.fromkeys(self.operands + other.operands))
        calculations = tuple(dict.fromkeys(self.calculations + other.calculations))
        return Term(value, formula, None, operands, calculations, binding, self.currency or other.currency)

    def __add__(self, other: "Term | float") -> "Term":
        return self._join("+", operator.add, other, _SUM)

    def __sub__(self, other: "Term | float") -> "Term":
        return self._join("-", operator.sub, other, _SUM)

    def __rsub__(self, other: float) -> "Term":
        return as_term(other) - self

    def __mul__(self, other: "Term | float") -> "Term":
        return self._join("*", operator.mul, other, _PRODUCT)

    def __truediv__(self, other: "Term | float") -> "Term":
        if not as_term(other).value:
            raise Incomputable(as_term(other).formula)
        return self._join("/", operator.truediv, other, _PRODUCT)

    def __pow__(self, other: "Term | float") -> "Term":
        return self._join("**", operator.pow, other, _POWER)

    def at_least(self, other: "Term | float") -> "Term":
        floor = as_term(other)
        return self._with(floor, max(self.value, floor.value), f"max({self.formula}, {floor.formula})", _ATOM)

    def at_most(self, other: "Term | float") -> "Term":
        cap = as_term(other)
        return self._with(cap, min(self.value, cap.value), f"min({self.formula}, {cap.formula})", _ATOM)

    def percent_of(self, whole: "Term", name: str) -> "Term":
        return (self / whole * 100).named(name, "%")

    def percent_over(self, base: "Term", name: str) -> "Term":
        return (self - base).percent_of(base, name)

    def __str__(self) -> str:
        return shown(self.value, self.unit)


def as_term(number: Term | float) -> Term:
    return (
        number if isinstance(number, Term) else Term(number, f"{number:.15g}", binding=_ATOM if number >= 0 else _SUM)
    )
