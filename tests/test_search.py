import json

import pytest
from files import NEW_PAGE, pdf, read_one, word, workbook
from test_cli import printed, tieout

from tieout.library.library import Library
from tieout.retrieval.bm25 import Bm25
from tieout.retrieval.identity import identity_of
from tieout.service.search import Options, search
from tieout.service.workspace import open_workspace
from tieout.tools.documents import Search, search_documents

HARBOR, MARLOW = "Harbor Lantern Foods, Inc.", "Marlow & Finch Corporation"


def filing(company, form, ended, *pages):
    span = "fiscal year" if form == "10-K" else "quarterly period"
    cover = [
        "SECURITIES AND EXCHANGE COMMISSION",
        f"FORM {form}",
        f"For the {span} ended {ended}",
        company.replace("&", "&amp;"),
        "(Exact name of registrant as specified in its charter)",
    ]
    return pdf(*cover, *(part for page in pages for part in (NEW_PAGE, *page)))


def annual_report(company, year):
    def statement(title, *labels):
        rows = [[label, f"{n},100", f"{n},050"] for n, label in enumerate(labels, 1)]
        return [title, "(in thousands)", [["", str(year), str(year - 1)], *rows]]

    return filing(
        company,
        "10-K",
        f"June 30, {year}",
        ["Our bakeries could flood, which may adversely affect us."],
        ["We ran eleven bakeries and a mill at the end of the year, all of them in the north."],
        ["Net sales increased primarily due to higher prices, offset by lower volume."],
        statement("Consolidated Statements of Operations", "Net sales", "Cost of sales", "Net income"),
        statement("Consolidated Balance Sheets", "Inventories", "Total current assets", "Total current liabilities"),
        statement("Consolidated Statements of Cash Flows", "Operating activities", "Capital expenditures", "Dividends"),
    )


@pytest.fixture(scope="module")
def filings(tmp_path_factory):
    """The names of the files say nothing, so all that is known of each comes from its text."""
    folder = tmp_path_factory.mktemp("filings")
    contents = {
        "a.pdf": annual_report(HARBOR, 2021),
        "b.pdf": annual_report(HARBOR, 2024),
        "c.pdf": filing(HARBOR, "10-Q", "December 31, 2024", ["Net sales were $410 million.", "Our years end June 30."],
                        ["See our report for the fiscal year ended June 30, 2024."]),
        "d.pdf": annual_report(MARLOW, 2024),
        "e.pdf": pdf(
            "Marlow &amp; Finch Reports First Quarter 2025 Results",
            "Marlow &amp; Finch Corporation (NYSE: MFX) had net sales of $95 million. It opened a cannery.",
        ),
    }  # fmt: skip
    for name, data in contents.items():
        (folder / name).write_bytes(data)
    return folder


def folder_of(tmp_path, files):
    folder = tmp_path / "files"
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def find(query, folder, **options):
    with open_workspace() as workspace:
        return search(workspace, query, [folder], Options(**options))


@pytest.mark.parametrize(
    ("query", "file", "page"),
    [
        ("What was Harbor Lantern's top line in FY2021?", "a.pdf", 5),
        ("HLF capex, fiscal 2024", "b.pdf", 7),
        ("What is Marlow's FY24 current ratio? Round the answer to two decimal places.", "d.pdf", 6),
        ("M&F's P&L for 2024", "d.pdf", 5),
        ("Why did Harbor's revenue rise in 2024?", "b.pdf", 4),
        ("Harbor Lantern sales in Q2 FY2025", "c.pdf", 2),
        ("Harbor Lantern's inventory in 2023", "b.pdf", 6),
        ("Sales in Harbor's 10-Q", "c.pdf", 2),
        ("MFX revenue in its earnings release", "e.pdf", 1),
        ("Marlow's bakeries", "d.pdf", 3),
        ("Risks to Marlow's bakeries", "d.pdf", 2),
    ],
)
def test_an_analysts_question_finds_its_page(filings, query, file, page):
    best = find(query, filings).hits[0]
    assert (best.file, best.page) == (file, page)


def test_the_result_says_what_narrowed_it_and_to_which_files(filings):
    found = find("Harbor Lantern's net income in FY2021", filings)
    assert (found.narrowed.by, found.narrowed.files) == (("Harbor Lantern", "FY2021"), ("a.pdf",))
    assert {hit.file for hit in found.hits} == {"a.pdf"}
    everywhere = find("Harbor Lantern's net income in FY2021", filings, narrow=False)
    assert everywhere.narrowed is None
    assert "d.pdf" in {hit.file for hit in everywhere.hits}


def test_a_ticker_that_one_file_gives_finds_the_companys_other_files(filings):
    assert find("MFX inventories", filings).narrowed.files == ("d.pdf", "e.pdf")


@pytest.mark.parametrize(
    "query", ["Zenith Oyster revenue", "revenue in 1987", "revenue in the 8-K", "Harbor's cannery"]
)
def test_it_never_narrows_to_nothing(filings, query):
    found = find(query, filings)
    assert found.hits
    assert found.narrowed is None


def test_a_name_keeps_the_other_papers_that_may_concern_it(tmp_path):
    folder = folder_of(
        tmp_path,
        {
            "supply.txt": "Quillon Metals Ltd. shall deliver copper monthly.",
            "letter.txt": "Tern Bank plc has a lien on the copper that Quillon holds.",
            "notes.txt": "Copper arrives on Tuesdays.",
            "other.txt": "Osprey Wire LLC buys copper.",
        },
    )
    assert find("Quillon copper", folder).narrowed.files == ("letter.txt", "notes.txt", "supply.txt")


def test_a_row_is_shown_with_its_headers_and_scale(filings):
    best = find("Marlow inventories", filings).hits[0]
    assert best.text == "Inventories | 2024: 1,100 | 2023: 1,050 [in thousands]"


def test_each_row_of_a_workbook_is_a_hit_with_its_cells(tmp_path):
    rows = [["Site", "Rent"], ["Tulsa hall", 120], ["Reno hall", 95], ["Yard", 4]]
    hits = find("hall", folder_of(tmp_path, {"sites.xlsx": workbook(rows)})).hits
    assert [(hit.sheet, hit.cell, hit.text) for hit in hits] == [
        ("Model", "A2:B2", "Tulsa hall | Rent: 120"),
        ("Model", "A3:B3", "Reno hall | Rent: 95"),
    ]


@pytest.mark.parametrize(
    ("query", "file"),
    [
        ("terminating", "end.txt"),
        ("terminat", "end.txt"),
        ("hypothec", "pledge.txt"),
        ("control change", "control.txt"),
        ("机房的电价是多少？", "电力.txt"),
        ("营收", "业绩.txt"),
        ("revenue", "业绩.txt"),
        ("Ｈ１００", "电力.txt"),
    ],
)
def test_words_match_across_endings_scripts_and_names(tmp_path, query, file):
    files = {
        "end.txt": "Either party terminates on notice.",
        "pledge.txt": "No hypothecation is allowed.",
        "apart.txt": "Control rooms change shifts daily.",
        "control.txt": "Any control change needs consent.",
        "电力.txt": "机房电价为每度0.38元，供H100使用。",
        "业绩.txt": "公司营业收入同比增长，房价与电器无关。",
    }
    assert find(query, folder_of(tmp_path, files)).hits[0].file == file


def test_a_long_paragraph_is_shown_from_where_it_matches(tmp_path):
    filler = "The parties met and talked about the weather. " * 40
    [hit] = find("escrow", folder_of(tmp_path, {"long.docx": word(f"{filler}The escrow is released. {filler}")})).hits
    assert hit.text.startswith("The escrow is released.")
    assert len(hit.text) <= 600


def test_the_tool_gives_each_block_as_evidence(tmp_path):
    folder = folder_of(tmp_path, {"terms.docx": word("The lien is first.", "Rent is due.", "A second lien is barred.")})
    with open_workspace() as workspace:
        request = Search(collection=Library(workspace.store).ingest([folder]).id, query="liens")
        hits = search_documents(Library(workspace.store), request).hits
    assert sorted((hit.block, hit.quote) for hit in hits) == [
        (0, "The lien is first."),
        (2, "A second lien is barred."),
    ]


@pytest.mark.parametrize(
    ("opening", "text", "named"),
    [
        ("Tollgate Freight Lines, Inc. hauls.", "Tollgate Freight Lines, Inc. is", ["Tollgate Freight Lines, Inc."]),
        ("Tollgate Freight Lines, Inc. hauls.", "TFL and tfl", ["TFL"]),
        ("Tollgate Freight Lines, Inc. hauls.", "tollgate's freight, TollgateFreight", ["tollgate", "TollgateFreight"]),
        ("National Express Parcel Co. ships.", "NatEx is a National carrier", ["NatEx"]),
        ("Bell & Howe Ltd. prints.", "B&H, BnH or Bell and Howe", ["B&H", "BnH", "Bell and Howe"]),
        ("Acorn Labs (Nasdaq: COST) tests.", "COST cut its cost. Cost fell.", ["COST"]),
        ("The Mabel Thorne Company (“Thorne”) bakes.", "Thorne grew", ["Thorne"]),
        ("7M Corporation glues.", "7M paid $7M", ["7M"]),
        ("苏州澜石精密机械股份有限公司", "澜石精密在苏州，澜石盈利", ["澜石精密", "澜石"]),
        ("The meeting was put off.", "The meeting", []),
    ],
)  # fmt: skip
def test_the_ways_of_naming_a_company(opening, text, named):
    identity = identity_of(read_one("1.txt", opening.encode()))
    assert [text[start:end] for start, end in identity.mentions(text)] == named


def test_a_renamed_company_is_found_by_the_name_of_its_file(tmp_path):
    files = {"NORTHLIGHT_2021.pdf": annual_report(HARBOR, 2021), "other.pdf": annual_report(MARLOW, 2021)}
    assert find("Northlight's sales", folder_of(tmp_path, files)).narrowed.files == ("NORTHLIGHT_2021.pdf",)


def test_bm25_prefers_rare_terms_and_leaves_out_what_does_not_match():
    index = Bm25([["rent", "due"], ["rent", "lien"], ["rent"], [], ["fee"]])
    assert [number for number, _ in index.top({"rent": 1, "lien": 1}, 10)] == [1, 2, 0]
    assert index.rarity("absent") > index.rarity("lien") > index.rarity("rent")
    assert Bm25([]).top({"rent": 1}, 3) == Bm25([[]]).top({"rent": 1}, 3) == []


def test_the_command_prints_hits_and_answers_a_file_of_queries(filings, tmp_path):
    shown = tieout("search", "Marlow inventories", filings).stdout
    assert "Narrowed by Marlow to 2 of 5 files" in shown
    assert "1. d.pdf, page 6" in shown
    queries = tmp_path / "queries.jsonl"
    queries.write_text('{"id": 7, "query": "sales", "answer": 1}\n\n{"id": "b", "query": "zeppelin"}\n')
    first, second = printed("search", "--queries", queries, filings, "--top", 2)["results"]
    assert (first["id"], len(first["hits"]), second) == (7, 2, {"id": "b", "hits": []})
    assert {"file", "text", "page"} <= set(first["hits"][0])


def test_no_hits_and_unread_files_are_both_said(tmp_path):
    folder = folder_of(tmp_path, {"note.txt": "Rent is due.", "broken.pdf": b"%PDF-1.4 zeppelin"})
    done = tieout("search", "zeppelin", folder)
    assert done.returncode == 0
    assert "No passage matches" in done.stdout
    assert "Not read in full: broken.pdf" in done.stdout
    assert "no file could be read" in tieout("search", "zeppelin", folder / "broken.pdf").stdout


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (b'{"id": 1, "query": "rent"}\n{"id": 2, ', "line 2: it is not a JSON object"),
        (b'{"id": 1}', 'line 1: "query" is missing'),
        (b'{"id": 1, "query": " ? "}', "line 1: the query has no words"),
        (json.dumps({"id": 1, "query": "rent " * 500}).encode(), "over 2,000 characters"),
        (b"\n", "holds no queries"),
        (b"\xff\xfe{", "not UTF-8"),
    ],
    ids=range(6),
)
def test_a_bad_file_of_queries_gets_one_line(tmp_path, lines, said):
    (tmp_path / "queries.jsonl").write_bytes(lines)
    done = tieout("search", "--queries", tmp_path / "queries.jsonl", folder_of(tmp_path, {"a.txt": "Rent."}))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert said in done.stderr


def test_a_query_without_a_path_shows_the_usage():
    done = tieout("search", "rent")
    assert done.returncode == 2
    assert "where to look" in done.stderr
