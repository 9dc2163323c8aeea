"""CSVs as Excel saves them in the US, Germany and China."""

import csv
import io

import pytest
from files import read_one, row_figures
from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.evidence.figures import figures_of


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=2),
    st.sampled_from(
        [
            ("Fee", ",", "cp1252"),
            ("Café", ",", "utf-8-sig"),
            ("Gebühr", ";", "cp1252"),
            ("Gebühr", "\t", "utf-16"),
            ("营业收入", ",", "gbk"),
        ]
    ),
    st.sampled_from(["{:,.2f}", "{:.2f}"]),
    st.sampled_from(["-{}", "({})"]),
    st.sampled_from(["", "sep={}\r\n", "Report, final\r\n\r\n", "Report{0}{0}\r\n{0}{0}\r\n"]),
)
def test_any_amounts_are_read_back_under_their_years(cents, locale, spelling, loss, opening):
    label, delimiter, encoding = locale
    marks = str.maketrans(",.", ".,") if label == "Gebühr" else {}
    amounts = [(loss if n < 0 else "{}").format(spelling.format(abs(n) / 100)).translate(marks) for n in cents]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["Item", 2025, 2024], ["", "", ""], [label, *amounts]])
    document = read_one("a.csv", (opening.format(delimiter) + text.getvalue()).encode(encoding))
    assert document.source.status == "read"
    found = [(f.value, f.period.year) for f in row_figures(document, label)]
    assert found == [(cents[0] / 100, 2025), (cents[1] / 100, 2024)]


@pytest.mark.parametrize(
    ("written", "value", "unit"),
    [
        ("€1,2 Mio", 1.2e6, "EUR"),
        ("1,2 Mrd. €", 1.2e9, "EUR"),
        ("1,250 Mio. €", 1.25e6, "EUR"),
        ("1,5 Mio. EUR", 1.5e6, "EUR"),
        ("5 Tsd. €", 5000, "EUR"),
        ("1.200 TEUR", 1.2e6, "EUR"),
        ("TEUR 120", 120e3, "EUR"),
        ("T€ 1.200", 1.2e6, "EUR"),
        ("12.500 €", 12_500, "EUR"),
        ("1,23457E+11", 123_457e6, None),
        ("- €", 0, None),
    ],
)
def test_german_amounts(written, value, unit):
    document = read_one("a.csv", f"Posten;2025;2024\nMiete;{written};7\n".encode("cp1252"))
    assert [(f.value, f.unit, f.period.year, f.label) for f in row_figures(document, "Miete")] == [
        (value, unit, 2025, "Miete"),
        (7, None, 2024, "Miete"),
    ]


@pytest.mark.parametrize(
    ("top", "scale"),
    [
        ("Angaben in TEUR;\n;\nPosten;2025", 1e3),
        ("in Tsd. EUR\nPosten;2025", 1e3),
        ("in Mio. €\nPosten;2025", 1e6),
        ("Posten;2025 TEUR", 1e3),
        ("Posten;TEUR 2025", 1e3),
        ("Posten;2025 Mio. €", 1e6),
        ("Der Kaufpreis war 120 TEUR\nPosten;2025", 1),
    ],
)
def test_german_scale_notes(top, scale):
    document = read_one("a.csv", f"{top}\nUmsatz;1.234\n")
    assert [(f.value, f.period.year) for f in row_figures(document, "Umsatz")] == [(1234 * scale, 2025)]


def test_a_german_word_does_not_make_english_thousands_a_decimal():
    document = read_one("a.csv", 'Item,2025\nVAT (Umsatzsteuer),"31,442"\n')
    assert row_figures(document, "VAT (Umsatzsteuer)")[0].value == 31_442


def test_decimal_commas_and_a_comma_in_the_title_are_not_separators():
    assert row_figures(read_one("a.csv", "Bericht, Stand 2025\nMiete;1,5\nStrom;2,5\n"), "Miete")[0].value == 1.5


@pytest.mark.parametrize(
    "written",
    ["2026/3/31", "3/31/26", "31/03/2026", "31.03.26", "31-Mar-26", "31/Mar/2026", "31. März 2026", "03/2026"],
)
def test_dates(written):
    assert [f.stated for f in row_figures(read_one("a.csv", f"Item;Due\nFee;{written}\n"), "Fee")] == ["2026-03-31"]


def test_dotted_dates_follow_a_file_that_puts_the_month_first():
    assert row_figures(read_one("a.csv", "Item,Due\nA,03.24.2026\nB,03.04.2026\n"), "B")[0].stated == "2026-03-04"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Item,Due\nFee,03/04/2026\n", "03/04/2026 could be"),
        ("Item,Due\nFee,03-04-26\n", "03-04-26 could be"),
        ("Item,2025,2024\nFee,1,234,900\n", "from row 2, have more cells than their header"),
    ],
)
def test_what_could_be_read_two_ways_is_reported_and_gives_no_figure(text, reason):
    document = read_one("a.csv", text)
    assert reason in document.source.reason
    assert not [figure for block in document.blocks for figure in figures_of(document, block)]


def test_a_comma_that_may_be_decimal_is_reported():
    assert "1,234 was read as thousands" in read_one("a.csv", "Item;2025\nFee;1,234\n").source.reason


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#NAME?", "NaN", "inf"])
def test_an_error_is_neither_a_figure_nor_a_label(error):
    [figure] = row_figures(read_one("a.csv", f"Item,2025,2024\nFee,{error},5\n"), "Fee")
    assert (figure.value, figure.label, figure.period.year) == (5, "Fee", 2024)


@pytest.mark.parametrize("word", ["about", "ca."])
def test_a_rough_amount_keeps_its_scale_and_period(word):
    [figure] = row_figures(read_one("a.csv", f"Item ($000),FY2025\nFee,{word} 120\n"), "Fee")
    assert (figure.value, figure.period.year, figure.approximate) == (120_000, 2025, True)


def test_a_row_of_dashes_under_the_header_is_not_zeros():
    document = read_one("a.csv", "Item,FY2025,FY2024\n,-,-\nFee,5,-\n")
    assert [f.value for block in document.blocks for f in figures_of(document, block)] == [5, 0]


def test_a_ledger_names_its_amounts_after_them():
    document = read_one("a.csv", "Date,Amount,Item\n2026-03-24,500,Rent\n")
    assert row_figures(document, "2026-03-24")[1].label == "2026-03-24 Rent"
