"""What a draft is split into, and where its citations lead."""

import docx
import pptx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from files import NEW_PAGE, SCAN, pdf, saved, word
from pptx.util import Inches

import tieout
from tieout.service import history
from tieout.service.workspace import open_workspace

REVENUE = "Revenue was $412.6 million in 2031."
ACCOUNTS = "accounts/Harrowgate_2031_10K.pdf"
DECK = "Lender Deck (final).pptx"


def deck(*slides):
    """Each slide is a title, then lines and tables."""
    presentation = pptx.Presentation()
    for title, *parts in slides:
        slide = presentation.slides.add_slide(presentation.slide_layouts[5])
        slide.shapes.title.text = title
        for part in parts:
            if isinstance(part, str):
                slide.shapes.add_textbox(0, 0, Inches(5), Inches(1)).text = part
                continue
            table = slide.shapes.add_table(len(part), len(part[0]), 0, 0, Inches(5), Inches(2)).table
            for row, texts in zip(table.rows, part, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
    return saved(presentation)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """The accounts have two pages of cover, so their printed numbers run two behind."""
    folder = tmp_path_factory.mktemp("room")
    (folder / "accounts").mkdir()
    pages = [
        ["FORM 10-K", "For the fiscal year ended December 31, 2031", "Harrowgate Mills, Inc."],
        ["Contents"],
        ["The company spins yarn.", "1"],
        [REVENUE, "2"],
        ["The company has no debt.", "3"],
    ]
    (folder / ACCOUNTS).write_bytes(pdf(*(part for page in pages for part in (*page, NEW_PAGE))))
    (folder / DECK).write_bytes(deck(["Harrowgate"], ["Sites", "The company runs 14 mills."]))
    (folder / "supply-agreement.docx").write_bytes(word("Supply Agreement", "The term is 36 months."))
    (folder / "2031年度审计报告.md").write_text("# 审计报告\n\n2031年营业收入为4.126亿元。", "utf-8")
    (folder / "appraisal.pdf").write_bytes(pdf(SCAN))
    return folder


@pytest.fixture
def check(tmp_path, room):
    def run(draft, name="draft.md"):
        (tmp_path / name).write_bytes(draft.encode() if isinstance(draft, str) else draft)
        return tieout.check(tmp_path / name, room)

    return run


def statements(result):
    return [claim.statement for claim in result.claims]


def places(claim):
    return [(place.file, place.pages) for citation in claim.cites for place in citation.places]


def contexts(result):
    with open_workspace() as workspace:
        [step] = [step for step in history.trace(workspace, result.run_id).steps if step.name == "check_claims"]
    return [statement["context"] for statement in step.input["statements"]]


def test_a_claim_keeps_the_drafts_words_and_is_checked_without_marks_or_citations(check):
    first = "**Revenue** was [$412.6 million](#revenue) in 2031 (10-K, p. 2)."
    result = check(f"{first} The mills\nemploy *900* people.[^a] It has no debt.\n\n[^a]: Lender deck, slide 2.")
    assert [claim.text for claim in result.claims] == [first, "The mills employ *900* people.[^a]", "It has no debt."]
    assert statements(result) == [REVENUE, "The mills employ 900 people.", "It has no debt."]
    assert [len(claim.cites) for claim in result.claims] == [1, 1, 0]


@pytest.mark.parametrize(
    ("passage", "reason"),
    [
        ("## Three risks in 2031", "heading"),
        ("##\u00a02. Results", "heading"),
        ("##二、主要风险", "heading"),
        ("## Table 4: the 10-K", "heading"),
        ("Can margins recover?", "question"),
        ("We think the brand is strong.", "opinion"),
        ("The shares look cheap.", "opinion"),
        ("We recommend approval.", "recommendation"),
        ("我们认为风险可控。", "opinion"),
        ("建议暂缓上会。", "recommendation"),
        ("**Date:** 3 March 2032", "byline"),
        ("Credit research | March 3, 2032", "byline"),
        ("Page 2 of 9", "page furniture"),
        ("```\nrevenue = 412.6\n```", "code"),
        ("![Revenue by year](chart.png)", "picture"),
        ("[4] Harrowgate Mills, Annual Report 2031, pp. 10-12.", "reference"),
    ],
)
def test_what_is_left_out_stays_visible(check, passage, reason):
    result = check(f"{REVENUE}\n\n{passage}")
    assert (len(result.claims), [item.reason for item in result.left_out]) == (1, [reason])
    assert f"Not checked: {reason}" in result.html.read_text("utf-8")


@pytest.mark.parametrize(
    "passage",
    [
        "## Revenue rose 12%",
        "We think revenue of $412.6 million is impressive.",
        "Why did the company close 14 mills?",
        "We recommend a $40 million loan.",
        "We recommend declining because the auditor resigned.",
        "我们认为2031年收入4.1亿元偏低。",
        "By March the company had closed its mills.",
        "By 2031, revenue reached $412.6 million.",
        "Sources: a $40 million loan.",
        "## Sources\n\nThe loan provides $40 million.",
        "[^1]: Excludes $3 million of severance.",
        "    The company has no debt.",
    ],
)
def test_a_figure_or_a_fact_is_never_left_out(check, passage):
    assert len(check(passage).claims) == 1


def test_context_is_the_paragraph_lead_in_heading_and_title_but_no_other_paragraph(check):
    draft = "# Harrowgate\n\n## Results\n\nSales rose. Costs fell. Profit doubled.\n\nIn 2031:\n\n- Debt was repaid."
    assert contexts(check(draft))[2:] == [
        ["Costs fell.", "Sales rose.", "Results", "Harrowgate"],
        ["In 2031:", "Results", "Harrowgate"],
    ]


TABLE = [
    ["$ millions", "FY2031", "FY2030", "Change"],
    ["Spinning", "", "", ""],
    ["Revenue", "412.6", "1,020", "+4.1%"],
    ["Net income (loss)", "(3.0)", "n/a", "(2.5)%"],
    ["Diluted EPS", "$0.42", "–", "–"],
]
IN_MARKDOWN = "\n".join(f"| {' | '.join(row)} |" for row in [TABLE[0], ["---"] * 4, *TABLE[1:]])


@pytest.mark.parametrize(
    ("name", "draft"),
    [
        ("a.md", lambda: f"{IN_MARKDOWN}\n\nSource: 10-K, p. 2."),
        ("a.docx", lambda: word(TABLE, "Source: 10-K, p. 2.")),
        ("a.pdf", lambda: pdf(TABLE, "Source: 10-K, p. 2.")),
        ("a.pptx", lambda: deck(["Results", "Source: 10-K, p. 2.", TABLE])),
    ],
)
def test_each_cell_is_a_sentence_with_its_currency_sign_and_scale(check, name, draft):
    result = check(draft(), name)
    assert statements(result) == [
        "Spinning Revenue FY2031 was $412.6 million",
        "Spinning Revenue FY2030 was $1,020 million",
        "Spinning Revenue FY2031 Change was 4.1%",
        "Spinning Net income FY2031 was -$3.0 million",
        "Spinning Net income FY2031 Change was -2.5%",
        "Spinning Diluted EPS FY2031 was $0.42",
    ]
    assert [claim.text for claim in result.claims[:4]] == ["412.6", "1,020", "+4.1%", "(3.0)"]
    assert {tuple(places(claim)) for claim in result.claims} == {((ACCOUNTS, (2, 4)),)}


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("| 单位：万元 | 2031年 |\n|-|-|\n| 营业收入 | 41,260 |", ["营业收入 2031年为41,260万元"]),
        ("EUR thousands\n\n| | 2031 |\n|-|-|\n| Profit | (530) |", ["Profit 2031 was -€530 thousand"]),
        ("| | 2031 |\n|-|-|\n| Profit | -5 |\n\nNote: CHF in millions.", ["Profit 2031 was CHF -5 million"]),
        ("| Term | Detail |\n|-|-|\n| Tenor | 48 months from closing |", ["Tenor is 48 months from closing"]),
        ("| Year | Sales ($bn) |\n|-|-|\n| 2031 | **1.2**[^1] |", ["2031 Sales was $1.2 billion"]),
        (
            "Revenue by region ($m)\n\n| | 2032E |\n|-|-|\n| Asia | 7 |",
            ["Asia Revenue 2032E is forecast to be $7 million"],
        ),
        ("| Loan | $40m |\n|-|-|\n| Fee | 1.5% |", ["Loan was $40 million", "Fee was 1.5%"]),
        ("| Risk | Finding | Severity |\n|-|-|-|\n| Power | The site is short. | High |", ["The site is short."]),
        (
            "| $m | 2031 |\n|-|-|\n| Sales | 9 |\n| % growth | 4% |\n| Stores | 12 |",
            ["Sales 2031 was $9 million", "Sales growth 2031 was 4%", "Stores 2031 was 12"],
        ),
    ],
)
def test_tables_as_analysts_write_them(check, table, expected):
    assert statements(check(table)) == expected


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        ("{} (10-K, p. 5).", [(ACCOUNTS, (5,))]),
        ("{} (Harrowgate FY31 annual report, pp. 1-2).", [(ACCOUNTS, (1, 2, 3, 4))]),
        ("{} (lender deck, slide 2).", [(DECK, (2,))]),
        ("{} (Lender Deck (final).pptx).", [(DECK, ())]),
        ("{} (supply agreement, §3.1; 10-K).", [("supply-agreement.docx", ()), (ACCOUNTS, ())]),
        ("{}. [Source: Harrowgate_2031_10K.pdf, page 5]", [(ACCOUNTS, (5,))]),
        ("{}. Source: 10-K and lender deck.", [(ACCOUNTS, ()), (DECK, ())]),
        ("{} ([accounts](../room/accounts/Harrowgate_2031_10K.pdf#page=5)).", [(ACCOUNTS, (5,))]),
        ("{} [source](Lender%20Deck%20(final).pptx).", [(DECK, ())]),
        ("{} [10-K][k].\n\n[k]: https://filings.example/0001.htm", [(ACCOUNTS, ())]),
        ("{}.[^k]\n\n[^k]: See the 10-K, p. 5.", [(ACCOUNTS, (5,))]),
        ("{} [1, 2].\n\n## References\n\n1. Form 10-K, p. 5\n2. Lender deck", [(ACCOUNTS, (5,)), (DECK, ())]),
        ("{}.¹\n\n¹ Form 10-K, p. 5.", [(ACCOUNTS, (5,))]),
        ("It has mills (lender deck). {} (ibid., slide 2).", [(DECK, (2,))]),
        ("It is old. According to the lender deck, the company runs 14 mills.", [(DECK, ())]),
        ("It has no debt (10-K). {} (p. 5).", [(ACCOUNTS, (5,))]),
        ("It has no debt (10-K).\n\n{} (slide 2).", [(DECK, (2,))]),
        ("{} [1].\n\n[1] Harrowgate Mills (2032). Annual report, March 3, 2032.", [(ACCOUNTS, ())]),
        ("From the accounts (10-K, p. 5):\n\n- {}.", [(ACCOUNTS, (5,))]),
        ("{}（来源：2031年度审计报告第3页）.", [("2031年度审计报告.md", ())]),
        ("{}（年报，第五页）.", [(ACCOUNTS, (5,))]),
        ("{}.\n\nSource: company filings, our estimates. Figures are rounded.", []),
    ],
)
def test_citations_lead_to_places(check, draft, expected):
    claim = check(draft.format("The company runs 14 mills")).claims[-1]
    assert (claim.statement, places(claim)) == ("The company runs 14 mills.", expected)
    assert not any(citation.fault for citation in claim.cites)


@pytest.mark.parametrize("aside", ["(up 4%)", "(FY2031)", "(under a supply contract)", '(the "Agreement")', "(EMEA)"])
def test_other_brackets_stay_in_the_claim(check, aside):
    [claim] = check(f"Revenue rose {aside}.").claims
    assert (claim.statement, claim.cites) == (f"Revenue rose {aside}.", ())


def test_only_the_citation_is_cut_from_brackets_that_also_hold_a_figure(check):
    [claim] = check("Revenue rose (up 4%; 10-K, p. 5).").claims
    assert (claim.statement, places(claim)) == ("Revenue rose (up 4%).", [(ACCOUNTS, (5,))])


@pytest.mark.parametrize(("page", "verdict"), [(2, "supported"), (4, "supported"), (3, "unverified")])
def test_a_page_is_found_by_its_printed_number_or_its_position(check, page, verdict):
    [claim] = check(f"{REVENUE} (10-K, p. {page})").claims
    assert (claim.verdict, claim.found_elsewhere) == (verdict, verdict == "unverified")


@pytest.mark.parametrize(
    ("citation", "fault"),
    [
        ("(10-K, p. 38)", "ends at page 5"),
        ("(lender deck, slide 9)", "ends at slide 2"),
        ("(2029 10-K, p. 2)", "no such source"),
        ("(Thistledown 10-K)", "no such source"),
        ("(10-Q)", "no such source"),
        ("(earnings call)", "no such source"),
        ("(insurance agreement)", "no such source"),
        ("(accounts-2031.pdf)", "no such source"),
        ("(Textile Monitor, 2032)", "no such source"),
        ("[source](https://news.example/harrowgate)", "no such source"),
        ("（来源：评估报告第2页）", "no such source"),
        ("(appraisal.pdf)", "could not be read"),
        ("[7]", "no such note"),
    ],
)
def test_a_citation_that_leads_nowhere_is_never_supported(check, citation, fault):
    [claim] = check(f"{REVENUE} {citation}").claims
    assert (claim.verdict, claim.found_elsewhere) == ("unverified", True)
    assert fault in claim.reason
    assert f"{ACCOUNTS}, page 4" in claim.reason


def test_word_footnotes_links_lists_and_struck_text(check):
    document = docx.Document()
    document.add_paragraph("Key points")
    paragraph = document.add_paragraph("Revenue was $412.6 million")
    paragraph._p.append(parse_xml(f'<w:r {nsdecls("w")}><w:footnoteReference w:id="2"/></w:r>'))
    paragraph.add_run(" in 2030").font.strike = True
    paragraph.add_run(" in 2031.")
    link = document.part.relate_to(DECK, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    markup = f'<w:hyperlink {nsdecls("w", "r")} r:id="{link}"><w:r><w:t>14 mills</w:t></w:r></w:hyperlink>'
    document.add_paragraph("It runs ")._p.append(parse_xml(markup))
    document.add_paragraph("No bank debt", "List Bullet")
    notes = f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p><w:r><w:t>10-K, p. 5.</w:t></w:r></w:p></w:footnote></w:footnotes>'  # noqa: E501
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    result = check(saved(document), "draft.docx")
    assert [(claim.text, places(claim)) for claim in result.claims] == [
        (REVENUE, [(ACCOUNTS, (5,))]),
        ("It runs 14 mills", [(DECK, ())]),
        ("No bank debt", []),
    ]
    assert [item.reason for item in result.left_out] == ["heading", "reference"]


def test_each_slide_numbers_its_own_notes_and_a_title_with_a_figure_is_a_claim(check):
    slides = deck(
        ["Revenue rose 12%", "It has no debt [1]", "[1] 10-K, p. 5"], ["Sites", "It runs mills [1]", "[1] Lender deck"]
    )
    assert [(claim.place.slide, claim.statement, places(claim)) for claim in check(slides, "draft.pptx").claims] == [
        (1, "Revenue rose 12%", []),
        (1, "It has no debt", [(ACCOUNTS, (5,))]),
        (2, "It runs mills", [(DECK, ())]),
    ]


def test_a_sentence_that_runs_over_a_page_is_one_claim(check):
    draft = pdf("Revenue was", NEW_PAGE, "$412.6 million in 2031.")
    assert statements(check(draft, "draft.pdf")) == [REVENUE]


def test_a_sentence_may_open_with_an_amount_but_not_after_an_abbreviation(check):
    assert statements(check("Sales rose (vs. $9m). $22m was held.")) == ["Sales rose (vs. $9m).", "$22m was held."]


def test_chinese_sentences_end_at_their_own_stops(check):
    result = check("# 初审意见\n\n2031年营业收入为4.126亿元（审计报告）。公司称“没有借款。”净利润同比下降。")
    assert statements(result) == ["2031年营业收入为4.126亿元。", "公司称“没有借款。”", "净利润同比下降。"]
