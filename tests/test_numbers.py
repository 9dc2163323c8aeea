from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tieout.evidence.document import Block, Conventions, Document
from tieout.evidence.figures import figures_of
from tieout.evidence.numbers import figures_in
from tieout.evidence.periods import Period, dates_in, period_in
from tieout.evidence.quotes import MAX_QUOTE_CHARACTERS, cut
from tieout.evidence.sentences import sentences


def read(text, **conventions):
    return [(figure.stated, figure.unit) for figure in figures_in(text, Conventions(**conventions))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("US$23.6 billion", [(23_600_000_000, "USD")]),
        ("£4.2m and A$300k", [(4_200_000, "GBP"), (300_000, "AUD")]),
        ("a loss of $(799)", [(-799, "$")]),
        ("EUR 1.234.567,50", [(1_234_567.5, "EUR")]),
        ("€1,2 Mio", [(1_200_000, "EUR")]),
        ("2 400 kW", [(2400, "kW")]),
        ("7.1 cents, or 18.5p per kWh", [(0.071, "$"), (0.185, "GBP")]),
        ("thirty-six (36) months", [(36, "months")]),
        ("three and a half years", [(3.5, "years")]),
        ("two dollars and forty-five cents ($2.45)", [(2.45, "$")]),
        ("four dollars thirty-five an hour", [(4.35, "$")]),
        ("five dollars thirty days later", [(5, "$"), (30, "days")]),
        ("EUR 143 523 840, or nine and a half US cents", [(143_523_840, "EUR"), (0.095, "USD")]),
        ("two hundred and five million dollars", [(205_000_000, "$")]),
        ("ten percent (12%)", [(10, "%"), (12, "%")]),
        ("was ($1.2 million), a margin of (3.2)%", [(-1_200_000, "$"), (-3.2, "%")]),
        ("between $10 and $12 million", [(10_000_000, "$"), (12_000_000, "$")]),
        ("four years and six months", [(54, "months")]),
        ("one point six megawatts", [(1.6, "MW")]),
        ("one-eighth of the loan", [(12.5, "%")]),
        ("425 basis points", [(425, "bps")]),
        ("at least 1.20 to 1", [(1.2, "x")]),
        ("3.2亿元", [(320_000_000, "CNY")]),
        ("１，２３４．５万美元", [(12_345_000, "USD")]),
        ("人民币壹亿贰仟叁佰肆拾伍万陆仟元整", [(123_456_000, "CNY")]),
        ("壹仟捌佰千瓦（1,800kW）", [(1800, "kW")]),
        ("百分之九十九点五，万分之五", [(99.5, "%"), (0.05, "%")]),
        ("二〇二六年四月十五日", [("2026-04-15", None)]),
        ("the 20th day of November, 2025", [("2025-11-20", None)]),
        ("by Q3 2026", [("2026-09-30", None)]),
        ("H200 under Section 8.3, order Q-26-01187, in 2025", []),
    ],
)
def test_figures_are_typed(text, expected):
    assert read(text) == expected


def test_precision_is_the_last_written_digit():
    assert [f.precision for f in figures_in("$23.6 billion, $23,601 million, 99.50%")] == [1e8, 1e6, 0.01]


def test_a_chinese_unit_may_run_into_latin_letters():
    assert read("已锁定1.8兆瓦IT电力") == [(1.8, "MW")]


def test_a_documents_conventions_settle_what_a_figure_alone_cannot():
    assert read("$5 on 03/04/2026") == [(5, "$")]
    assert read("$5 on 03/04/2026", currency="CAD", day_first=True) == [(5, "CAD"), ("2026-04-03", None)]
    assert read("€1.234", decimal_comma=True) == [(1234, "EUR")]


@pytest.mark.parametrize(
    ("header", "caption", "expected"),
    [
        ("Three Months Ended September 30, 2025", "", Period(2025, date(2025, 9, 30), 3)),
        ("2024", "Year ended June 30", Period(2024, date(2024, 6, 30), 12)),
        ("2024", "Signed on 17 June 2025", Period(2024)),
        ("FY26E", "", Period(2026, None, 12, forecast=True)),
        ("Q2 FY25", "", Period(2025, None, 3)),
        ("Total", "Year ended June 30", None),
    ],
)
def test_periods(header, caption, expected):
    assert period_in(header, caption) == expected


def test_abbreviations_do_not_end_sentences():
    text = "Acme Inc. Holdings pays 5 per cent. of fees. No. 2 is due. 第一句。第二句。"
    assert len(sentences(text)) == 3


@given(st.integers(0, 10**13), st.sampled_from(["{:,.2f}", "{:.2f}"]), st.booleans())
def test_any_amount_is_read_back(cents, spelling, continental):
    written = spelling.format(cents / 100)
    if continental:
        written = written.translate(str.maketrans(",.", ".,"))
    [figure] = figures_in(f"a fee of EUR {written} is due")
    assert figure.value == pytest.approx(cents / 100, abs=1e-3)


@given(st.integers(1, 10**12 - 1))
def test_any_formal_chinese_amount_is_read_back(amount):
    def group(value):
        places = zip(f"{value:04}", ("仟", "佰", "拾", ""), strict=True)
        return "".join("零壹贰叁肆伍陆柒捌玖"[int(digit)] + unit for digit, unit in places if digit != "0")

    parts = ((amount // 10**8, "亿"), (amount // 10**4 % 10**4, "万"), (amount % 10**4, ""))
    written = "".join(group(value) + unit for value, unit in parts if value)
    assert read(f"人民币{written}元整") == [(amount, "CNY")]


@given(
    st.dates(date(1990, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%B %d, %Y", "%d %b %Y", "%d.%m.%Y", "%Y年%m月%d日"]),
)
def test_any_date_is_read_back(day, spelling):
    assert [mention.day for mention in dates_in(f"due on {day.strftime(spelling)}.")] == [day]


NOISE = [
    "1",
    "0",
    "31",
    "2026",
    ",",
    ".",
    " ",
    "$",
    "%",
    "(",
    ")",
    "-",
    "/",
    "万",
    "点",
    "十",
    "年",
    "月",
    "one",
    "May ",
]


@given(st.lists(st.sampled_from(NOISE), max_size=25).map("".join))
def test_figures_never_overlap_or_leave_their_text(text):
    figures = figures_of(Document("a", ""), Block(text))
    edges = [edge for figure in figures for edge in (figure.start, figure.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


@given(st.integers(0, 2999))
def test_a_long_quote_is_cut_around_its_focus(focus):
    text = "word " * 600
    quote = cut(Document("a", "", (Block(text),)), 0, focus=focus)
    assert quote.quote == text[quote.start : quote.end]
    assert quote.start <= focus < quote.end <= quote.start + MAX_QUOTE_CHARACTERS


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("Rs. 12,34,56,789/-", 123_456_789, "INR"),
        ("₹ 41 Cr", 410_000_000, "INR"),
        ("INR 7.5 lakhs", 750_000, "INR"),
        ("two crore fifty lakh rupees", 25_000_000, "INR"),
        ("MSEK 420", 420_000_000, "SEK"),
        ("38.5 MEUR", 38_500_000, "EUR"),
        ("PLN 12 500 000", 12_500_000, "PLN"),
        ("RM 9 million", 9_000_000, "MYR"),
        ("32 fils", 0.32, "AED"),
    ],
)
def test_sums_as_other_countries_write_them(text, value, currency):
    [figure] = figures_in(text)
    assert (figure.value, figure.unit) == (value, currency)
