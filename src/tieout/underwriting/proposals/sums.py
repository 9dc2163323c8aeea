"""A formula that a model wrote, with a source for each number in it. `calculate` then works it out."""

import ast
import keyword
import math
import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field

from tieout.checking.formulas import MAX_FORMULA_CHARACTERS
from tieout.evidence import units
from tieout.evidence.claims import Calculation, Claim, Operand
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.runtime.actions import Failure
from tieout.store.database import Store
from tieout.tools.gate.passages import Cited
from tieout.tools.gate.support import Support
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.proposals.selection import InLedger, open_room
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import say

UNSOURCED_FORMULA = {"unsourced_formula": "A number or name in the formula has no source."}
CONSTANTS = (1, 4, 12, 24, 30, 100, 365, 730, 1000, 8760)  # They turn one unit into another.
UNITS = ("%", "x", "kW", "MW", "days", "months", "years")
_CONVERSIONS: dict[tuple[str | None, type, object], str] = {
    ("x", ast.Mult, 100): "%", ("months", ast.Div, 12): "years", ("years", ast.Mult, 12): "months",
    ("days", ast.Div, 30): "months", ("days", ast.Div, 365): "years", ("kW", ast.Div, 1000): "MW",
    ("MW", ast.Mult, 1000): "kW",
}  # fmt: skip
_NAME = re.compile(r"[a-z][a-z_]{2,50}(?<!_date)")  # It is printed, so it can carry no figure of its own.


class Sum(BaseModel, frozen=True):
    name: str
    formula: str
    unit: str | None = None
    quotes: tuple[Cited, ...] = ()


class SumRequest(InLedger, frozen=True):
    sum: Sum
    earlier: dict[str, Claim] = Field(description="Results that it may use, by name.")


class Sourced(BaseModel, frozen=True):
    formula: str
    operands: tuple[Operand, ...]
    calculations: tuple[Calculation, ...]
    quotes: tuple[Evidence, ...]

    @property
    def values(self) -> dict[str, float]:
        return {each.name: each.value for group in (self.operands, self.calculations) for each in group}

    def result(self, asked: Sum, value: float) -> Claim:
        term = Term(value, self.formula, None, self.operands, self.calculations).named(asked.name, asked.unit or None)
        claim = say("{name} comes to {term}.", name=asked.name.replace("_", " "), term=term)
        return claim.model_copy(update={"proposed_by": "model"})


def source_formula(library: Library, store: Store, request: SumRequest) -> Sourced:
    """Tie each name in a formula to a deal term or an earlier result, and each number to a quote or a unit's size."""
    ledger, _, passages = open_room(library, store, request.ledger)
    asked = request.sum
    located = [passages.locate(cited) for cited in asked.quotes]
    facts = ledger.named_facts.items()
    terms = {name: Term.of(fact, name) for name, fact in facts if field_specs()[fact.field].kind != "name"}
    terms |= {name: Term(0, name, None, done.operands, done.calculations) for name, done in request.earlier.items()}
    if not _NAME.fullmatch(asked.name) or asked.name in (*terms, "min", "max") or keyword.iskeyword(asked.name):
        raise _unsourced("its name must be new, and of lower-case words joined by underscores")
    if unfound := next((quote for quote in located if isinstance(quote, str)), None):
        raise _unsourced(unfound.replace("_", " "))
    quotes = [quote for quote in located if isinstance(quote, Evidence)]
    sourcing = _Sourcing(asked.name, terms, {quote: Support(passages.documents, [quote], []) for quote in quotes})
    try:
        tree = sourcing.visit(ast.parse(asked.formula.strip()[:MAX_FORMULA_CHARACTERS], mode="eval"))
        formula, unit = ast.unparse(tree), _unit_of(tree.body, sourcing.units)
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError) as error:
        raise _unsourced("it is not arithmetic") from error
    operands = tuple(dict.fromkeys(operand for term in sourcing.used for operand in term.operands))
    currencies = {operand.unit for operand in operands} & {*units.ISO_CODES}
    if not operands or len(currencies) > 1:
        raise _unsourced("it needs at least one figure from the room, and at most one currency")
    is_bare_money = not currencies and any(operand.unit == units.DOLLAR for operand in operands)
    if asked.unit and asked.unit not in (*UNITS, *currencies, *units.DOLLARS * is_bare_money):
        raise _unsourced(f"its unit must be null, the currency of its inputs, or one of {', '.join(UNITS)}")
    if unit in (*UNITS, *currencies) and (asked.unit or "x") != unit:
        raise _unsourced(f"it gives a result in {unit}")
    calculations = tuple(dict.fromkeys(step for term in sourcing.used for step in term.calculations))
    return Sourced(formula=formula, operands=operands, calculations=calculations, quotes=tuple(quotes))


class _Sourcing(ast.NodeTransformer):
    def __init__(self, name: str, terms: Mapping[str, Term], quotes: Mapping[Evidence, Support]) -> None:
        self._name, self._terms, self._quotes = name, terms, quotes
        self.used: list[Term] = []
        self.units = {name: term.unit for name, term in terms.items()}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self._terms:
            self.used.append(self._terms[node.id])
        elif node.id not in ("min", "max"):
            raise _unsourced(f"{node.id} is neither a term of the deal nor an earlier result")
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, int | float):
            raise _unsourced("it is not arithmetic")
        if node.value in CONSTANTS:
            return node
        for quote, support in self._quotes.items():
            for figure in (mention.figure for mention in support.quoted):
                if figure.kind != "date" and math.isclose(abs(figure.value), node.value):
                    name = f"{self._name}_input_{len(self.used) + 1}"
                    self.used.append(Term.quoted(name, abs(figure.value), figure.unit, (quote.id,)))
                    self.units[name] = figure.unit
                    return ast.Name(name)
        raise _unsourced(f"{node.value} is in none of its quotes")


def _unit_of(node: ast.expr, named: Mapping[str, str | None]) -> str | None:
    """The unit, where it plainly follows from the formula. Raises a `Failure` for a sum of unlike things."""
    match node:
        case ast.Name(id=name):
            return named.get(name)
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right):
            return _common_unit([left, right], named)
        case ast.Call(args=parts):
            return _common_unit(parts, named)
        case ast.BinOp(left=left, op=op, right=ast.Constant(value=factor)):
            return _CONVERSIONS.get((_unit_of(left, named), type(op), factor))
        case ast.BinOp(left=left, op=op, right=right):
            above, below = _unit_of(left, named), _unit_of(right, named)
            return "x" if isinstance(op, ast.Div) and above and above == below else None
    return None


def _common_unit(parts: Sequence[ast.expr], named: Mapping[str, str | None]) -> str | None:
    for part in parts:
        is_made_up = not any(isinstance(node, ast.Name) for node in ast.walk(part))
        if is_made_up and not (isinstance(part, ast.Constant) and part.value in (1, 100)):
            raise _unsourced("a number with no source may only multiply or divide")
    known = {_unit_of(part, named) for part in parts}
    if len(timed := known & {"days", "months", "years", "kW", "MW"}) > 1:
        raise _unsourced(f"it mixes {' and '.join(sorted(map(str, timed)))}")
    unit = known.pop() if len(known) == 1 else None
    return "days" if unit == "date" else unit


def _unsourced(cause: str) -> Failure:
    return Failure("unsourced_formula", f"The formula was not used: {cause}.")
