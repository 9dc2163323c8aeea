"""Arithmetic over named numbers. A formula is parsed and walked, never executed."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping

MAX_FORMULA_CHARACTERS = 1_000

_OPERATORS: dict[type[ast.AST], Callable[[float, float], float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv, ast.Pow: math.pow,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[[list[float]], float]] = {"min": min, "max": max}


class FormulaError(ValueError):
    """The formula is not arithmetic, names an unknown number, or has no finite value."""


def evaluate(formula: str, values: Mapping[str, float]) -> float:
    if len(formula) > MAX_FORMULA_CHARACTERS:
        raise FormulaError(f"a formula may have at most {MAX_FORMULA_CHARACTERS} characters")
    if re.search(r"\d,000", formula):  # In min() or max(), it would be two numbers.
        raise FormulaError(f"{formula!r} groups thousands with commas; write its numbers without them")
    try:
        result = _value(ast.parse(formula.strip(), mode="eval").body, values)
    except FormulaError:
        raise
    except (SyntaxError, ArithmeticError, ValueError, RecursionError, MemoryError) as error:
        raise FormulaError(f"{formula!r} cannot be computed: {error}") from error
    if not math.isfinite(result):
        raise FormulaError(f"{formula!r} has no finite value")
    return result


def _value(node: ast.expr, values: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(value=int(number) | float(number)) if not isinstance(number, bool):
            return float(number)
        case ast.Name(id=name) if name in values:
            return values[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand, values)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(left, values), _value(right, values))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
            return _FUNCTIONS[name]([_value(argument, values) for argument in arguments])
    raise FormulaError(f"{ast.unparse(node)!r} is neither a known number nor + - * / ** min max")
