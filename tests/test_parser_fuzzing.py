"""Seeded properties of the number, period, formula and table parsers, and what fuzzing them found."""

import math
import time
from contextlib import suppress

import pytest
from files import read_one, row_figures
from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.checking.formulas import FormulaError, evaluate
from tieout.evidence.figures import figures_of
from tieout.evidence.numbers import figures_in
from tieout.evidence.periods import period_in, span_in

WORDS = (
    "0|1|13|31|000|2025|0001|,|.| |-|/|(|)|%|$|€|E+99|万|亿|点|年|月|一|上年末|Q1|FY|May|Mrz|one|million|third|months"
    "|ended|TEUR|Mio.|²|٣|ſix|mıllion|Revenue"
)
noise = st.lists(st.sampled_from(WORDS.split("|")), max_size=7).map("".join)
quick = settings(derandomize=True, max_examples=150, deadline=None)


def every_figure(name, text):
    document = read_one(name, text)
    assert "corrupt" not in (document.source.reason or "")
    return [figure for block in document.blocks for figure in figures_of(document, block)]


@quick
@given(noise, noise)
def test_a_period_ends_in_its_year(text, caption):
    for period in filter(None, (period_in(text, caption), span_in(text))):
        assert period.end is None or period.end.year == period.year


@quick
@given(
    st.lists(st.lists(noise, max_size=4), max_size=5),
    st.sampled_from([("a.csv", ";"), ("a.txt", "\t"), ("a.txt", "    "), ("a.md", " | ")]),
)
def test_any_table_gives_finite_figures(rows, layout):
    name, mark = layout
    assert all(math.isfinite(f.value) for f in every_figure(name, "\n".join(map(mark.join, rows))))


@quick
@given(st.lists(st.sampled_from([*"ab10-+*/(),\0", "**", "min(", "1e308", "1j"]), max_size=8).map("".join))
def test_a_formula_is_finite_or_refused(formula):
    with suppress(FormulaError):
        assert math.isfinite(evaluate(formula, {"a": -2.5, "b": 0.0}))


@pytest.mark.parametrize("formula", ["min(a, 1,000)", "a * True"])
def test_a_formula_that_only_python_would_read_is_refused(formula):
    with pytest.raises(FormulaError):
        evaluate(formula, {"a": 5.0})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$5 MİLLİON", 5e6),
        ("thırd anniversary", 3),
        ("ſeptember 9, 2026", "2026-09-09"),
        ("two thousand million dollars", 2e9),
        ("一万五元", 15_000),
        ("三千五元", 3_500),
        ("一万零五元", 10_005),
        ("1.5e+07", 15e6),
    ],
)
def test_numbers_that_once_crashed_or_were_misread(text, value):
    assert [figure.stated for figure in figures_in(text)] == [value]


def test_a_scale_note_in_turkish_capitals():
    assert row_figures(read_one("a.csv", "İN MİLLİONS OF US DOLLARS\nItem,2025\nFee,5"), "Fee")[0].value == 5e6


def test_a_date_in_digits_above_a_text_table_is_no_part_of_its_headers():
    document = read_one("a.txt", "Printed 2026-03-24\n\nItem     FY2025     FY2024\nFee    1,200      900")
    assert [figure.column for figure in row_figures(document, "Fee")] == ["FY2025", "FY2024"]


SLOW = {
    "stars": ("a.csv", f"x{'*' * 60_000}x,5"),
    "footnote marks": ("a.csv", f"x{'(a)' * 20_000}x,5"),
    "number words": ("a.csv", f"{'one ' * 6_000},5"),
    "a wide row of words": ("a.csv", "a,1\n" + "word," * 10_000),
    "a list of sub-headings": ("a.csv", "Item,2025,2024\n" + "Sub\n" * 6_000 + "Fee,1,2"),
    "wide and tall cells": ("a.html", "<table>" + "<tr><td rowspan=999 colspan=999>1" * 1_000),
}


@pytest.mark.parametrize("case", SLOW)
def test_time_does_not_grow_with_the_square_of_the_input(case):
    start = time.process_time()
    every_figure(*SLOW[case])
    assert time.process_time() - start < 5
