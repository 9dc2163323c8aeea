"""The memo's workbook, worked out by LibreOffice and held against the credit model."""

import io

import openpyxl
import pytest
from exports import by_libreoffice, exported, values_of, with_inputs
from hypothesis import given
from hypothesis import strategies as st
from rooms import build, underwrite

import tieout
from tieout.checking.formulas import FormulaError, evaluate
from tieout.reports.sheets import Book, translated

SECOND_CONTRACT = """\
# GPU Services Agreement

This agreement is made on 5 August 2026 between Heron Fleet LLC ("Provider") and Tern Robotics, Inc. ("Customer").

1.1 Customer reserves 128 B200 GPUs at $3.60 per GPU-hour.

1.2 The committed term is eighteen (18) months.

/s/ President
"""
PART_SOLD = (
    "1,024 B200 GPUs at $3.40 per GPU-hour, for a total contract value of $121,995,264",
    "768 B200 GPUs at $3.40 per GPU-hour, for a total contract value of $91,496,448",
)
LEVEL = "Level payments, with no balloon."
FLOATING = ("9.5% fixed", "SOFR + 5.00%, all-in 9.5%")
DEALS = {
    "plain": ([], {}),
    "balloon": (
        [PART_SOLD, FLOATING, (LEVEL, "Interest only for 6 months, then level payments, with a balloon of 20%.")],
        {"add": {"second-agreement.md": SECOND_CONTRACT}},
    ),
    "equal": ([(LEVEL, "Equal monthly instalments of principal, with no balloon."), ("42 months", "66 months")], {}),
    "unlevered": ([PART_SOLD], {"without": ["term-sheet.md"], "role": "equity"}),
}  # fmt: skip


def results(values):
    """Each case's row of the table of stresses."""
    rows = values["Credit model"]
    start = next(n for n, row in enumerate(rows) if row[0] == "Case")
    return [
        dict(zip(rows[start], row, strict=True))
        for row in rows[start + 1 :]
        if any("Stress" in str(c) or c == "Base case" for c in row)
    ]


def assert_it_matches(values, credit):
    cases = [case for name, case in credit.cases.items() if name != "management"]
    for row, case in zip(results(values), cases, strict=True):
        expected = {"The fleet's IRR": case.irr_pct and case.irr_pct / 100, "Multiple": case.multiple}
        if case.lowest_dscr is not None:
            expected |= {"Lowest DSCR": case.lowest_dscr, "LLCR": case.llcr, "Shortfall": case.shortfall}
        found = {name: None if row[name] == "–" else row[name] for name in expected}
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-6), row["Case"]


def test_recalculated_it_matches_the_memo_cell_for_cell(tmp_path):
    packets = [underwrite(tmp_path / name, *changes, **options) for name, (changes, options) in DEALS.items()]
    drivers = [{driver.name: driver.value for driver in packet.credit.drivers} for packet in packets]
    assert [drivers[1][name] for name in ("loan_balloon", "loan_interest_only_months", "contract_2_gpus")] == [
        0.2,
        6,
        128,
    ]
    assert ("interest" in packets[1].credit.cases, drivers[2]["loan_has_equal_principal"]) == (True, 1)
    assert "loan_amount" not in drivers[3]
    books = [exported(packet.run_id, "xlsx") for packet in packets]
    worked = by_libreoffice(tmp_path, {f"{n}.xlsx": with_inputs(book) for n, book in enumerate(books)}, "xlsx")
    for packet, book, again in zip(packets, books, worked, strict=True):
        saved, recalculated = values_of(book), values_of(again)
        assert_it_matches(recalculated, packet.credit)
        for name in saved:
            numbers = [[c for row in v[name] for c in row if isinstance(c, int | float)] for v in (saved, recalculated)]
            assert numbers[0] == pytest.approx(numbers[1], rel=1e-6, abs=0.02), name


def test_a_changed_input_gives_what_the_same_correction_gives_the_memo(tmp_path):
    room = build(tmp_path, PART_SOLD, (LEVEL, "Level monthly payments of $1,123,500, with no balloon."))
    packet = tieout.underwrite(room)
    assert "loan_stated_payment" in {driver.name for driver in packet.credit.drivers}
    changes = {"price_per_gpu_hour": 2.9, "interest_rate_pct": 12, "tenor_months": 72}
    book = exported(packet.run_id, "xlsx")
    worked = by_libreoffice(tmp_path, {f"{k}.xlsx": with_inputs(book, **{k: v}) for k, v in changes.items()}, "xlsx")
    for (field, value), again in zip(changes.items(), worked, strict=True):
        (overrides := tmp_path / "deal.toml").write_text(
            f'[correct]\nfield = "{field}"\nvalue = {value}\nreason = "A trial."'
        )
        corrected = tieout.underwrite(room, overrides=overrides).credit
        assert abs(corrected.cases["base"].lowest_dscr - packet.credit.cases["base"].lowest_dscr) > 0.03
        assert_it_matches(values_of(again), corrected)


def test_the_front_sheet_follows_a_longer_tenor_and_names_its_limit(tmp_path):
    book = exported(underwrite(tmp_path).run_id, "xlsx")
    [longer] = by_libreoffice(tmp_path, {"longer.xlsx": with_inputs(book, tenor_months=84)}, "xlsx")
    for data, years in ((book, 5), (longer, 7)):
        rows = values_of(data)["Credit model"]
        heads, cover = next(row for row in rows if row[1] == "Year 1"), next(row for row in rows if row[0] == "DSCR")
        assert (list(filter(None, heads))[-1], len(list(filter(None, cover[1:])))) == (f"Year {years}", years)
        assert "The sheets hold 120 months" in str(rows)


def test_it_lists_what_was_found_with_its_sources(tmp_path):
    packet = underwrite(tmp_path, add={"=1+1 deck.md": "# Deck\n\nRevenue was $36M in FY2025."})
    data = exported(packet.run_id, "xlsx")
    values, book = values_of(data), openpyxl.load_workbook(io.BytesIO(data))
    assert len(values["Facts"]) == len(packet.facts) + 1
    assert [(row[1], row[5], row[6].partition(",")[0]) for row in values["Conflicts"][1:]] == [
        (30e6, "Yes", "audited-accounts.md"),
        (36e6, "No", "=1+1 deck.md"),
    ]
    assert "Revenue overstated" in {row[1] for row in values["Concerns"]}
    assert [row[2] for row in values["Questions"][1:]] == [question.text for question in packet.questions]
    lists = ("Summary", "Facts", "Conflicts", "Concerns", "Questions", "Citations")
    assert [cell.coordinate for name in lists for row in book[name] for cell in row if cell.data_type == "f"] == []


@pytest.mark.parametrize("text", ["=1+1", "{=1+1}", "+1", "@SUM(1)", "http://example.com", "007", "<r><t>x</t></r>"])
def test_text_stays_text(text):
    book = Book("Title", "Draft & more")
    book.table("List", {"Head": 10}, [[text]])
    cell = openpyxl.load_workbook(io.BytesIO(book.close()))["List"]["A2"]
    assert (cell.value.strip(), cell.data_type, cell.hyperlink, cell.quotePrefix) == (text, "s", None, True)


FORMULAS = st.recursive(
    st.sampled_from(["a", "b", "2", "0.5"]),
    lambda inner: (
        st.tuples(inner, st.sampled_from(["+", "-", "*", "/", "**"]), inner).map(" ".join)
        | inner.map("({})".format)
        | inner.map("-{}".format)
        | st.tuples(inner, inner).map("max({0[0]}, {0[1]})".format)
    ),
    max_leaves=8,
)


@given(FORMULAS)
def test_a_formula_means_the_same_in_a_spreadsheet(formula):
    written = translated(formula, {"a": "a", "b": "b"})
    try:
        expected = evaluate(formula, {"a": 3, "b": 1.5})
    except FormulaError:
        return
    assert evaluate(written.replace("^", "**").lower(), {"a": 3, "b": 1.5}) == pytest.approx(expected)


def test_powers_and_signs_are_bracketed_as_a_spreadsheet_needs():
    cells = {"a": "A1", "b": "B1"}
    assert [translated(f, cells) for f in ("-a ** b", "a ** b ** 2", "a - (b - 1)")] == [
        "(-(A1^B1))",
        "A1^(B1^2)",
        "A1-(B1-1)",
    ]
