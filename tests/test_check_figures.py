from datetime import date

import pytest
from filings import CHINESE_REPORT, REPORT, finding, verdict
from hypothesis import given
from hypothesis import strategies as st

from tieout.checking.checker import Checker
from tieout.checking.findings import Place, Statement
from tieout.evidence.fiscal import Calendar, calendar_of, whens_in
from tieout.readers import read_file


def test_one_balance_set_against_another_is_not_of_the_year_before():
    table = "| At December 31 | 2025 | 2024 |\n|---|---|---|\n| Cash | $36,000 | $9,000 |\n| Debt | $10,000 | $7,000 |"
    checker = Checker(read_file("accounts.md", table.encode()))
    assert (
        checker.check(Statement(text="Cash of $36,000 stands against $10,000 of debt.")).finding.verdict
        != "contradicted"
    )


@pytest.mark.parametrize(
    "claim",
    [
        "Net sales were $23,601 million in fiscal 2025.",
        "Harrowgate's revenue came to $23.6 billion in FY25.",
        "Revenue was $23.6 billion.",
        "Revenue topped $23 billion in the year ended June 30, 2025.",
        "R&D cost $1,416 million in fiscal 2025, down from $1,502 million a year earlier.",
        "Harrowgate made an operating loss of $410 million in fiscal 2023.",
        "Diluted EPS rose to $4.25 in fiscal 2025.",
        "Outdoor Power Equipment had sales of $8.3 billion in fiscal 2025.",
        "Capex was $742 million in fiscal 2025.",
        "Operations generated $3,055 million of cash in fiscal 2025.",
        "Harrowgate ended fiscal 2024 with $2,870 million of inventory.",
        "Advertising cost $198 million in fiscal 2024.",
        "The workforce was about 41,000 at the end of fiscal 2025.",
        "Harrowgate expects capital spending of $900 million in fiscal 2026.",
    ],
)
def test_a_stated_figure_is_supported_in_other_words(claim):
    found = finding(claim)
    assert (found.verdict, found.figures_match, found.methods) == ("supported", True, ("figure",))


@pytest.mark.parametrize(
    ("claim", "says"),
    [
        ("Revenue was $23.7 billion in fiscal 2025.", "23,601"),
        ("Revenue was $23.6 million in fiscal 2025.", "23,601"),
        ("Revenue was $21,450 million in fiscal 2025.", "23,601"),
        ("Revenue was $21,450 million.", "23,601"),
        ("Revenue was $14,160 million in fiscal 2025.", "23,601"),
        ("Revenue was $15,301 million in fiscal 2025.", "23,601"),
        ("Revenue added up to $23,610 million in fiscal 2025.", "23,601"),
        ("Hand Tools had sales of $8,300 million in fiscal 2025.", "15,301"),
        ("Hand Tools had operating income of $15,301 million in fiscal 2025.", "2,210"),
        ("Harrowgate made an operating profit of $410 million in fiscal 2023.", "(410)"),
        ("Income tax expense was $95 million in fiscal 2023.", "(95)"),
        ("R&D rose to $1,416 million in fiscal 2025.", "1,502"),
        ("Cash from operations declined to $3,055 million in fiscal 2025.", "2,610"),
        ("Advertising expense was $198 million in fiscal 2025.", "$212 million"),
    ],
)
def test_a_wrong_figure_is_contradicted_with_what_the_source_says(claim, says):
    found = finding(claim)
    assert (found.verdict, found.figures_match) == ("contradicted", False)
    assert says in found.source_says
    assert says in found.evidence[0].quote


@pytest.mark.parametrize(
    "claim",
    [
        "Revenue was €23.6 billion in fiscal 2025.",
        "Revenue was $23.6 billion in calendar 2025.",
        "Revenue was $23.6 billion in the fourth quarter of fiscal 2025.",
        "Brackwater's revenue was $23.6 billion in fiscal 2025.",
        "Cloud revenue was $23.6 billion in fiscal 2025.",
        "Adjusted net income was $2,124 million in fiscal 2025.",
        "Revenue was over $2 billion in fiscal 2025.",
        "Revenue was not $23.6 billion in fiscal 2025.",
        "Backlog was $3,310 million at June 30, 2025.",
        "Harrowgate had 6,900 employees at June 30, 2025.",
        "Capital expenditures were $900 million in fiscal 2026.",
        "Revenue was $23.6 billion in fiscal 2025, driven by a weaker peso.",
        "Revenue was $23.6 billion in fiscal 2025 and the chief executive resigned.",
    ],
)
def test_the_right_number_for_the_wrong_thing_is_never_supported(claim):
    assert verdict(claim) != "supported"


@pytest.mark.parametrize(
    ("claim", "formula"),
    [
        ("Revenue grew 10.0% in fiscal 2025.", "(23,601 / 21,450 - 1) * 100 = 10.03%"),
        ("Revenue was 24.2% higher in fiscal 2025 than in fiscal 2023.", "(23,601 / 19,000 - 1) * 100 = 24.22%"),
        ("R&D fell by $86 million in fiscal 2025.", "1,416 - 1,502 = -86 million"),
        ("The operating margin was 12.0% in fiscal 2025.", "2,832 / 23,601 * 100 = 12.00%"),
        ("Hand Tools ran at a 14.4% operating margin in fiscal 2025.", "2,210 / 15,301 * 100 = 14.44%"),
        ("Hand Tools made up 64.8% of revenue in fiscal 2025.", "15,301 / 23,601 * 100 = 64.83%"),
        ("R&D was 6% of sales in fiscal 2025.", "1,416 / 23,601 * 100 = 6.0%"),
        ("Dividends and buybacks together took $1,643 million in fiscal 2025.", "436 + 1,207 = 1,643 million"),
        ("Free cash flow was $2,313 million in fiscal 2025.", "3,055 - 742 = 2,313 million"),
        ("Current assets exceeded current liabilities by $3,640 million at June 30, 2025.", "9,120 - 5,480"),
        ("The effective tax rate fell 0.2 percentage points in fiscal 2025.", "20.9 - 21.1"),
        ("The net margin rose 210 basis points in fiscal 2025.", "(2,124 / 23,601 - 1,480 / 21,450)"),
        ("Revenue grew at an 11.5% CAGR from fiscal 2023 to fiscal 2025.", "** (1 / 2)"),
    ],
)
def test_a_derived_figure_is_recomputed_and_shows_its_formula(claim, formula):
    found = finding(claim)
    assert (found.verdict, found.methods) == ("supported", ("calculation",))
    assert formula in found.formula


@pytest.mark.parametrize(
    "claim",
    [
        "Revenue grew 12.9% in fiscal 2025.",  # The year before's growth.
        "Revenue fell 10.0% in fiscal 2025.",
        "Revenue grew 7.8% in fiscal 2025.",  # A segment's.
        "Inventories grew 10.0% in fiscal 2025.",  # Revenue's.
        "The operating margin was 9.0% in fiscal 2025.",  # The net margin.
        "Hand Tools made up 78.0% of revenue in fiscal 2025.",  # Its share of profit.
    ],
)
def test_a_result_that_other_operands_would_give_is_contradicted(claim):
    found = finding(claim)
    assert found.verdict == "contradicted"
    assert found.formula == found.source_says


def test_per_cent_are_not_percentage_points():
    assert verdict("The effective tax rate fell 0.2% in fiscal 2025.") != "supported"


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("2025年营业收入为23.6亿元。", "supported"),
        ("２０２５年净利润为２１，２４０万元。", "supported"),
        ("2025年营收同比增长10.0%。", "supported"),
        ("2025年毛利率同比提高2.5个百分点。", "supported"),
        ("合同总价为1,200万元。", "supported"),
        ("2025年净利润占营业收入的9%。", "supported"),
        ("2025年营业收入为23.6万元。", "contradicted"),
        ("2024年营业收入为23.6亿元。", "contradicted"),
        ("2025年营收同比下降10.0%。", "contradicted"),
        ("合同总价为1.2亿元。", "contradicted"),
        ("公司已取得排污许可证。", "contradicted"),
        ("公司2026年实现海外收入5亿元。", "unverified"),
    ],
)
def test_chinese(claim, expected):
    assert verdict(claim, CHINESE_REPORT) == expected


def test_the_period_comes_from_what_precedes_a_claim_that_names_none():
    claim = "Net income was $1,480 million."
    assert verdict(claim, context=("Fiscal 2024 in review",)) == "supported"
    assert verdict(claim, context=("Fiscal 2025 in review",)) == "contradicted"


def test_a_source_that_is_more_rounded_than_the_claim_settles_nothing():
    assert verdict("Revenue was $1,805 million in 2025.", "Revenue was $1.8 billion in 2025.") == "unverified"


def test_a_table_with_no_scale_cannot_contradict_a_claims_scale():
    assert verdict("Revenue was $455 million in 2025.", "| | 2025 | 2024 |\n| Revenue | 455 | 388 |") == "unverified"


def test_a_table_that_lost_its_empty_cells_keeps_its_years_apart():
    source = "| 2025 | 2024 |\n| Cash | $ | 760 | $ | 382 |\n| Accrued interest | 91 | 44 |"
    assert [verdict(f"Accrued interest was ${n} in 2025.", source) for n in (91, 44)] == ["supported", "contradicted"]


def test_a_citation_is_checked_and_support_elsewhere_is_named():
    checker = Checker([*read_file("report.md", REPORT.encode()), *read_file("memo.md", b"The plant is in Ohio.")])

    def citing(file):
        return checker.check(Statement(text="Revenue was $23.6 billion.", cited=(Place(file=file),))).finding

    assert citing("report.md").verdict == "supported"
    wrong = citing("memo.md")
    assert (wrong.verdict, wrong.found_elsewhere, wrong.evidence[0].file) == ("unverified", True, "report.md")


def test_a_source_that_disagrees_with_the_supporting_one_is_named():
    files = {"accounts.md": "Revenue was $18.4 million in 2025.", "deck.md": "Revenue was $21.2 million in 2025."}
    checker = Checker([read_file(name, text.encode())[0] for name, text in files.items()])
    found = checker.check(Statement(text="Revenue was $21.2 million in 2025.")).finding
    assert "accounts.md gives $18.4 million" in found.reason


@given(st.integers(1_000, 999_999), st.integers(0, 2), st.sampled_from([-1, 0, 1]))
def test_rounding_is_judged_by_the_written_precision(millions, decimals, slip):
    step = 10 ** (3 - decimals)
    if millions % step == step // 2:
        return  # A half may be rounded either way.
    claim = f"Revenue was ${(round(millions / step) + slip) * step / 1000:,.{decimals}f} billion in 2025."
    source = f"(in millions of dollars)\n\n| | 2025 | 2024 |\n| Revenue | {millions:,} | 7 |"
    assert verdict(claim, source) == ("contradicted" if slip else "supported")


@given(
    st.lists(
        st.sampled_from([*REPORT.split(), *"，。同比万亿%()-", "respectively", "0", "$0", "from", "than"]), max_size=25
    )
)
def test_any_jumble_of_a_reports_words_gets_a_finding_that_quotes_the_report(words):
    found = finding(" ".join(words))
    assert found.reason
    assert all(quote.quote.split("\t")[0] in REPORT for quote in found.evidence)
    assert found.quote_found or found.verdict == "unverified"


@pytest.mark.parametrize(
    ("written", "last_day"),
    [
        ("fiscal 2024", (2024, 1)),
        ("calendar 2024", (2024, 12)),
        ("Q2 FY24", (2023, 7)),
        ("the first half of fiscal 2024", (2023, 7)),
        ("the quarter ended October 2, 2023", (2023, 9)),
        ("2024财年前三季度", (2023, 10)),
    ],
)
def test_a_period_is_placed_on_a_year_that_ends_in_january(written, last_day):
    [when] = whens_in(written)
    assert Calendar(last_month=1).last_month_of(when) == 12 * last_day[0] + last_day[1]


def test_a_fiscal_year_may_be_named_for_the_year_in_which_it_begins():
    [report] = read_file("a.txt", b"Report for the fiscal year ended February 3, 2024. Sales rose in fiscal 2023.")
    assert calendar_of(report) == Calendar(last_month=1, named_by_start=True, latest=date(2024, 2, 3))


def test_a_filings_letterhead_does_not_make_its_total_the_figure_for_a_country():
    filing = f"# UNITED STATES\n\n{REPORT}"
    assert verdict("Net sales were $23,601 million in fiscal 2025.", filing) == "supported"
    assert verdict("Net sales in the United States were $23,601 million in fiscal 2025.", filing) != "supported"


def test_a_label_that_allows_for_a_loss_does_not_state_one():
    assert verdict("Operating income (loss) was $2,832 million in fiscal 2025.") == "supported"


def test_a_quarter_named_above_the_labels_dates_the_columns():
    table = "| Q2 | 2025 | 2024 |\n|---|---|---|\n| Revenue | $510 | $480 |"
    assert verdict("Revenue was $480 in the second quarter of 2024.", table) == "supported"
    assert verdict("Revenue was $480 in fiscal 2024.", table) != "supported"


def test_an_abbreviation_is_no_currency():
    [document] = read_file("a.md", b"We sell computer-aided design (CAD) tools for $5 each, and $9 a pair.")
    assert document.conventions.currency != "CAD"
