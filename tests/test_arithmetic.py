import operator

import pytest
from files import read_one
from hypothesis import given
from hypothesis import strategies as st

from tieout.checking.checker import Checker
from tieout.checking.formulas import FormulaError, evaluate
from tieout.checking.gate import REMOVED, review
from tieout.checking.sourcing import faults_in
from tieout.evidence.claims import Calculation, Claim, Operand
from tieout.evidence.quotes import cut
from tieout.underwriting.terms import Term


@pytest.mark.parametrize(
    "formula", ["open('x')", "a.real", "b + 1", "1 / 0", "9 ** 9 ** 9", "1e308 * 10", "(", "'a'", "min()", "1+" * 600]
)
def test_only_finite_arithmetic_is_computed(formula):
    with pytest.raises(FormulaError):
        evaluate(formula, {"a": 1})


OPERATIONS = [operator.add, operator.sub, operator.mul, Term.at_least, Term.at_most, lambda a, b: a / (b * b + 1)]
TERMS = st.recursive(
    st.integers(1, 50).map(lambda value: Term.given(f"n{value}", value, "policy")),
    lambda terms: st.builds(lambda apply, a, b: apply(a, b), st.sampled_from(OPERATIONS), terms, terms),
    max_leaves=6,
)


@given(TERMS)
def test_the_formula_shown_gives_the_value_shown(term):
    assert evaluate(term.formula, {o.name: o.value for o in term.operands}) == pytest.approx(term.value)


DOCUMENT = read_one("a.md", "(in millions of dollars)\n\n| | 2025 | 2024 |\n| Sales | 23,601 | 20,000 |")
QUOTE = cut(DOCUMENT, 2)
SALES = Operand(name="sales", value=23_601e6, basis="stated", evidence=(QUOTE.id,))


def faults(text, quote=QUOTE, **parts):
    claim = Claim(**{"text": text, "kind": "fact", "evidence": (QUOTE.id,), **parts})
    return faults_in(claim, {quote.id: quote}, {DOCUMENT.file: DOCUMENT})


def test_a_number_is_sourced_only_at_its_written_precision():
    assert faults("Sales were $23.6 billion.") == []
    assert faults("Sales were $23.7 billion.") == ["$23.7 billion has no source"]


def test_a_quote_must_stand_in_its_document():
    forged = QUOTE.model_copy(update={"quote": "Sales\t99,999"})
    assert faults("Sales rose.", forged) == [f"citation {QUOTE.id} is not in the documents"]
    assert faults("Sales rose.", evidence=()) == ["it cites nothing"]


def test_the_gate_removes_a_claim_that_takes_last_years_column_from_the_row_that_it_cites():
    claims = [
        Claim(text=f"Sales were ${n} million in 2025.", kind="fact", evidence=(QUOTE.id,)) for n in ("23,601", "20,000")
    ]
    right, wrong = review(claims, {QUOTE.id: QUOTE}, [DOCUMENT], lambda: Checker([DOCUMENT]))
    assert (right.faults, right.meaning_supported) == ((), True)
    assert (wrong.replacement.text, wrong.replacement.evidence) == (REMOVED, (QUOTE.id,))


def test_a_calculation_is_recomputed():
    def half(value):
        step = Calculation(name="half", formula="sales / 2", value=value)
        return faults(f"Half is ${value:,.0f}.", operands=(SALES,), calculations=(step,))

    assert half(11_800.5e6) == []
    assert half(12_000e6) == ["half does not recompute"]
