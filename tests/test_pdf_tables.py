from datetime import date

import pytest
from files import Page, drawn, read_one
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont

from tieout.evidence.figures import figures_of

YEARS = ("(in millions)", "2025", "2024")
PROSE = "The company sells its products through its own shops and through agents in many countries of the world."


def read(*pages, **options):
    document = read_one("a.pdf", drawn(*pages, **options))
    assert document.source.status == "read"
    return document


def cells(document, label):
    """The value cells of every row with this label."""
    return [f for block in document.blocks for f in figures_of(document, block) if f.alone and f.label == label]


def values(document, label):
    return [figure.value for figure in cells(document, label)]


def sections(document):
    return {b.text.partition("\t")[0]: b.section for b in document.blocks if b.kind == "row" and "\t" in b.text}


def test_cells_are_read_where_they_stand_and_not_in_the_files_order():
    page = Page().row(100, *YEARS).text(50, 113, "Licences")
    page.text(400, 113, "391", align="right").text(330, 113, "277", align="right").text(290, 113, "$")
    found = cells(read(page.row(126, "Services", "12", "15")), "Licences")
    assert [(f.value, f.period.year) for f in found] == [(277e6, 2025), (391e6, 2024)]


def test_a_table_written_column_by_column():
    page = Page()
    for x, align, column in ((50, "left", ("(in millions)", "Sales", "Costs")), (330, "right", ("2025", "90", "(70)"))):
        for n, text in enumerate(column):
            page.text(x, 100 + 13 * n, text, align=align)
    assert values(read(page), "Costs") == [-70e6]


@pytest.mark.parametrize("options", [{}, {"sideways": True}])
@pytest.mark.parametrize("font", ["Helvetica", "Courier"])
def test_a_header_stacked_cell_by_cell_stays_with_its_column(font, options):
    page = Page(font).text(50, 70, "Revenues").text(50, 110, "(Dollars in millions)")
    for right, lines in ((330, ("Fiscal", "2025")), (400, ("Fiscal", "2024")), (470, ("Organic", "%", "change"))):
        for n, line in enumerate(lines):
            page.text(right, 120 - 10 * (len(lines) - n), line, align="right")
    document = read(page.rows(125, ("Footwear", "$ 28,021", "$ 23,305", "20"), ("Other", "5", "4", "25")), **options)
    assert [(f.column, f.kind, f.value) for f in cells(document, "Footwear")] == [
        ("Fiscal 2025", "money", 28_021e6),
        ("Fiscal 2024", "money", 23_305e6),
        ("Organic % change", "percent", 20),
    ]
    assert document.tables[0].caption == "(Dollars in millions) Revenues"


def test_spanning_headers_are_shared_among_repeated_columns():
    page = Page().text(350, 87, "Three Months Ended June 30,", size=8, align="centre")
    page.text(490, 87, "Six Months Ended June 30,", size=8, align="centre")
    document = read(page.rows(100, (*YEARS, "2025", "2024"), ("Sales", "10", "9", "19", "17")))
    assert [(f.period.end, f.period.months) for f in cells(document, "Sales")] == [
        (date(year, 6, 30), months) for months in (3, 6) for year in (2025, 2024)
    ]


def test_a_rule_shows_how_far_a_header_reaches():
    page = Page().text(300, 87, "2025").rule(280, 470, 90).text(510, 87, "2024").rule(490, 540, 90)
    document = read(page.rows(101, ("", "East", "West", "Total", "Total"), ("Sales", "1", "2", "3", "4")))
    assert [f.column for f in cells(document, "Sales")] == ["2025 East", "2025 West", "2025 Total", "2024 Total"]


def test_a_title_that_lists_the_years_is_not_a_header():
    page = Page().text(295, 87, "Years ended June 30, 2025 and 2024", align="centre")
    document = read(page.rows(100, YEARS, ("Sales", "10", "9"), rights=(400, 540)))
    assert [f.period.end for f in cells(document, "Sales")] == [date(2025, 6, 30), date(2024, 6, 30)]


def test_a_chinese_sentence_is_whole_across_widely_spaced_lines():
    registerFont(UnicodeCIDFont("STSong-Light"))
    lines = ["乙方不得将本合同项下的任何权利转让、质押或者以其他方式为第三方设定担保，向银", "行融资的情形亦不例外。"]
    page = Page(font="STSong-Light").text(50, 100, lines[0]).text(50, 118, lines[1])
    assert [block.text for block in read(page).blocks] == ["".join(lines)]


def test_wrapped_labels_are_whole_and_subheadings_are_not_part_of_them():
    page = Page().rows(
        100,
        YEARS,
        ("Investing activities",),
        ("Purchases of property, plant and",),
        ("  equipment", "(50)", "(40)"),
        ("Proceeds from sales", "7", "6"),
        ("  of businesses",),
        ("Other", "1", "2"),
    )
    assert sections(read(page)) == dict.fromkeys(
        ["Purchases of property, plant and equipment", "Proceeds from sales of businesses", "Other"],
        "Investing activities",
    )


@pytest.mark.parametrize("in_place", [True, False])
def test_raised_marks_are_neither_cells_nor_digits(in_place):
    page = Page().row(100, *YEARS)
    marks = [(73, 110, "1,2"), (330.5, 110, "3"), (79, 123, "(1)")]
    page.text(50, 113, "Sales")
    for step, rest in zip(marks, (("900",), ("", "800"), ("5", "6")), strict=True):
        if step is marks[2]:
            page.text(50, 126, "Margin")
        if in_place:
            page.text(*step, size=6)
        page.row(step[1] + 3, "", *rest)
    for step in () if in_place else marks:
        page.text(*step, size=6)
    document = read(page)
    assert (values(document, "Sales"), values(document, "Margin")) == ([900e6, 800e6], [5e6, 6e6])
    assert {block.kind for block in document.blocks} == {"header", "row"}


def test_a_suffix_and_the_next_prefix_go_to_their_own_numbers():
    page = Page().row(100, "(in millions)", "Growth", "2024").row(113, "Sales", "25")
    page.text(337, 113, "% $").text(400, 113, "10,045", align="right")
    assert [(f.kind, f.value) for f in cells(read(page), "Sales")] == [("percent", 25), ("money", 10_045e6)]


def test_a_line_that_is_only_a_year_dates_the_rows_under_it():
    rows = [("(in millions)", "East", "West"), ("2025",), ("Sales", "5", "6"), ("2024",), ("Sales", "3", "4")]
    document = read(Page().rows(100, *rows))
    figures = [figure for block in document.blocks if block.kind == "row" for figure in figures_of(document, block)]
    assert [(f.value, f.period.year) for f in figures] == [(5e6, 2025), (6e6, 2025), (3e6, 2024), (4e6, 2024)]


def test_a_year_at_the_start_of_a_row_is_its_label():
    document = read(
        Page().text(50, 85, "Debt falls due as follows (in millions):").rows(100, ("2026", "$ 75"), ("2027", "11"))
    )
    assert values(document, "2027") == [11e6]


def test_movements_belong_to_the_time_between_two_balances():
    rows = [("Balance at March 31, 2025", "9", "1"), ("Dividends", "(2)", "—"), ("Balance at June 30, 2025", "7", "1")]
    [dividends] = cells(read(Page().rows(100, ("(in millions)", "Earnings", "Other"), *rows)), "Dividends")
    assert (dividends.period.end, dividends.period.months) == (date(2025, 6, 30), 3)


def test_a_date_in_the_prose_above_does_not_end_the_years():
    page = Page().text(50, 60, "We changed our segments as of July 1, 2025. The following table shows their sales:")
    document = read(page.rows(100, YEARS, ("Sales", "10", "9")))
    assert [(f.period.year, f.period.end) for f in cells(document, "Sales")] == [(2025, None), (2024, None)]
    assert document.tables[0].caption == "(in millions) The following table shows their sales:"


def test_a_note_under_the_title_of_the_notes_governs_their_tables():
    first = Page().text(50, 60, "NOTES TO CONSOLIDATED FINANCIAL STATEMENTS").text(50, 75, "(amounts in millions)")
    later = Page().text(50, 60, "Note 7—Leases").rows(100, ("", "2025", "2024"), ("Lease cost", "$ 296", "$ 252"))
    for n in range(3):
        first.text(50, 100 + 11 * n, PROSE)
    assert values(read(first, later), "Lease cost") == [296e6, 252e6]


def test_a_scale_does_not_pass_to_a_table_of_counts():
    page = Page().rows(100, YEARS, ("Sales", "$ 10", "$ 9")).text(50, 150, "Our outlets were as follows:")
    assert values(read(page.rows(170, ("", "2025", "2024"), ("North", "908", "931"))), "North") == [908, 931]


@pytest.mark.parametrize(
    ("note", "shares"),
    [
        ("(in millions, except per share data)", 440e6),
        ("(in millions, except share and per share data)", 440),
        ("(dollars in millions; shares in thousands)", 440e3),
    ],
)
def test_shares_and_amounts_per_share_have_scales_of_their_own(note, shares):
    rows = [
        ("", "2025", "2024"),
        ("Common stock, par value $1 per share", "23", "23"),
        ("Additions for prior years", "14", "12"),
        ("Earnings per share:",),
        ("  Net income", "5,007", "4,002"),
        ("  Diluted", "11.27", "9.02"),
        ("Weighted-average shares used for earnings per share", "440", "440"),
    ]
    document = read(Page().text(50, 80, note).rows(100, *rows))
    assert [values(document, row[0].strip())[0] for row in rows[1:] if len(row) > 1] == [
        23e6,
        14e6,
        5007e6,
        11.27,
        shares,
    ]


def test_a_percent_sign_on_the_first_row_holds_for_its_column_until_a_sum():
    rows = [("Statutory", "21.0 %", "21.0 %"), ("State", "2.5", "(0.4)"), ("Tax", "$ 90", "$ 80"), ("Paid", "70", "60")]
    document = read(Page().rows(100, YEARS, *rows))
    assert [(f.kind, f.value) for f in cells(document, "State")] == [("percent", 2.5), ("percent", -0.4)]
    assert values(document, "Paid") == [70e6, 60e6]


@pytest.mark.parametrize("indent", ["", "  "])
def test_a_subheading_ends_at_its_total(indent):
    rows = [
        ("Current assets:",),
        (f"{indent}Cash", "5", "4"),
        (f"{indent}Total current assets", "5", "4"),
        ("Goodwill", "2", "2"),
    ]
    assert sections(read(Page().text(50, 70, "Balance Sheets").rows(100, YEARS, *rows))) == {
        "Cash": "Current assets:",
        "Total current assets": "Current assets:",
        "Goodwill": "Balance Sheets",
    }


def test_a_subheading_ends_where_the_rows_step_back_out():
    rows = [("Operating activities",), ("Changes in:",), ("  Inventories", "5", "4"), ("Other, net", "2", "2")]
    assert sections(read(Page().rows(100, YEARS, *rows))) == {
        "Inventories": "Changes in:",
        "Other, net": "Operating activities",
    }


def test_a_table_goes_on_over_the_page_under_its_header():
    first = Page().text(50, 670, "Cash Flows").rows(700, YEARS, ("Receipts", "10", "9"))
    document = read(first, Page().rows(60, ("Payments", "(7)", "(6)"), ("Taxes", "(1)", "(1)")))
    assert [(f.value, f.period.year) for f in cells(document, "Payments")] == [(-7e6, 2025), (-6e6, 2024)]
    assert len(document.tables) == 1


def test_a_row_does_not_reach_across_a_page_in_two_columns():
    page = Page()
    for n in range(8):
        page.text(50, 74 + 13 * n, "the company sells through agents in many countries")
    for n in range(3):
        page.text(320, 48 + 11 * n, "and the results of those sales are set out in the table")
    document = read(page.rows(100, YEARS, ("Sales", "10", "9"), left=320, rights=(480, 540)))
    assert values(document, "Sales") == [10e6, 9e6]


def test_prose_with_wide_line_spacing_is_one_paragraph():
    page = Page()
    for n in range(3):
        page.text(50, 100 + 18 * n, "the company sells its products through its own shops and through agents and")
    assert len(read(page).blocks) == 1


def test_the_running_header_of_one_part_is_not_a_section():
    pages = [Page().text(50, 100, f"{'Sales rose. ' * n}{PROSE}") for n in range(30)]
    for page in pages[17:]:
        page.text(50, 40, "Notes to the Accounts (continued)")
    assert {block.section for block in read(*pages).blocks} == {""}


CELLS = ["Total", "Sales:", "2025", "June 30,", "1,200", "(3", ")", "%", "$", "—", "(1)", "a", "(in millions)", PROSE]


@settings(deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([50, 58, 200, 300, 318, 330, 400]),
            st.integers(0, 16),
            st.sampled_from(CELLS),
            st.sampled_from([6, 9, 9]),
        ),
        min_size=1,
        max_size=40,
    )
)
def test_no_arrangement_of_cells_makes_a_page_unreadable(placed):
    page = Page().text(50, 40, "Results")
    for x, line, text, size in placed:
        page.text(x, 100 + 6 * line, text, size=size)
    document = read(page)
    for block in document.blocks:
        assert all(0 <= f.start < f.end <= len(block.text) for f in figures_of(document, block))


def test_a_border_under_the_last_header_does_not_spread_it():
    page = (
        Page().rows(87, ("", "2025", "2024", "Change", "")).text(540, 93, "Adjusted", align="right").rule(50, 545, 96)
    )
    document = read(page.rows(107, ("Sales", "11", "10", "10.0", "8.0"), ("Costs", "5", "4", "25.0", "20.0")))
    assert [f.column for f in cells(document, "Sales")] == ["2025", "2024", "Change", "Adjusted"]
