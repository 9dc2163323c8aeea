"""What the pages show and do, through their forms."""

import io
import re
from pathlib import Path
from string import Formatter
from typing import get_args

import files
import pypdfium2
import pytest
from browsing import Visitor
from files import zipped
from PIL import Image, ImageStat
from rooms import CLEAN, FREE_EXIT
from team import NOTE, QUESTION, multipart
from web_servers import Result, article, loopback_web

from tieout.policy.findings import Finding
from tieout.readers import read_file
from tieout.readers.pdf_pages import marked, picture
from tieout.runtime.state import RunStatus
from tieout.server.workbench import wording
from tieout.server.workbench.filters import without_commands
from tieout.service.papers import Format
from tieout.underwriting.packet import Ruling, Verdict

SAID = "Revenue was $5 million in 2031."
TABLE = [["USD", "2030", "2031"], ["Costs", "1,000,000", "2,000,000"], ["Revenue", "4,000,000", "5,000,000"]]


def names_in(visitor, room):
    return visitor.page(room).xpath("//a[starts-with(@href, '/documents/')]/text()")


@pytest.mark.parametrize(
    ("name", "data", "medium", "figure"),
    [
        ("a.docx", files.word("Before.", SAID, "After."), "text", "$5 million"),
        ("a.docx", files.word(TABLE), "text", "5,000,000"),
        ("a.xlsx", files.workbook([["USD", "FY2030", "FY2031"], [], ["Revenue", 4e6, 5e6]]), "sheet", "5000000"),
        ("a.pptx", files.slide("Results", SAID), "slide", "$5 million"),
        ("a.eml", files.mail(SAID), "mail", "$5 million"),
        ("a.eml", files.mail("See the file.", ("inner.docx", files.word(SAID))), "text", "$5 million"),
    ],
    ids=["paragraph", "table", "sheet", "slide", "mail", "attachment"],
)
def test_a_citation_opens_its_place_with_the_figure_marked(firm, name, data, medium, figure):
    ana = Visitor(firm.ana)
    run = ana.run("/questions", about=ana.send("/rooms", multipart({name: data}))[7:], question=QUESTION)
    pane = ana.page(ana.claim(run, "5"))
    assert pane.xpath(f"//div[@class='source {medium}']//mark[@class='figure']/text()") == [figure]
    if medium == "sheet":
        [cell] = pane.xpath("//td[contains(@class, 'figure')]")
        assert (cell.getparent()[0].text, pane.xpath("//thead//th")[cell.getparent().index(cell)].text) == ("3", "C")
    original = ana.client.get(pane.xpath("//a[contains(@href, '/original')]/@href")[0])
    assert original.headers["content-disposition"].startswith("attachment")
    assert original.content == data or read_file("inner.docx", original.content)[0].blocks[0].text == SAID


@pytest.mark.parametrize(
    ("name", "data", "rows"),
    [
        (
            "a.docx",
            files.word([["USD", "Note", "2030", "2031"], ["Costs", "4", "1,000", ""], ["Revenue", "", "", "5,000"]]),
            [["USD", "Note", "2030", "2031"], ["Costs", "4", "1,000", ""], ["Revenue", "", "", "5,000"]],
        ),
        (
            "a.html",
            "<table><tr><th><th colspan=2>Year ended<tr><th><th>2030<th>2031"
            "<tr><td>Revenue<td><td>$5,000<tr><td>Costs<td>$1,000<td></table>",
            [["", "Year ended 2030", "Year ended 2031"], ["Revenue", "", "$5,000"], ["Costs", "$1,000", ""]],
        ),
    ],
    ids=["empty cells", "a spanning header"],
)
def test_each_cell_stands_under_its_own_header(firm, name, data, rows):
    ana = Visitor(firm.ana)
    run = ana.run("/questions", about=ana.send("/rooms", multipart({name: data}))[7:], question=QUESTION)
    shown = ana.page(ana.claim(run, "5,000")).xpath("//div[@class='paper']//tr")
    assert [[cell.text_content() for cell in row] for row in shown] == rows


def test_a_web_page_is_shown_as_it_was_stored_also_in_a_follow_up(firm, monkeypatch):
    ana = Visitor(firm.ana)
    with loopback_web(monkeypatch) as site:
        url = site.page(
            "www.sec.gov",
            "/a",
            article("Acme 10-K", f"Acme's r{SAID[1:]}", "Acme's net income was $1 million in 2031."),
        )
        site.results = lambda query: [Result(url, "Acme 10-K")]
        run = ana.run("/questions", question="What was Acme's revenue in 2031?", web="on")
    later = ana.run("/questions", about=run[6:], question="What was Acme's net income in 2031?")
    for address, figure in ((run, "$5 million"), (later, "$1 million")):
        pane = ana.page(ana.claim(address, figure))
        assert pane.xpath("//div[@class='source web']//mark[@class='figure']/text()") == [figure]


@pytest.mark.parametrize("turned", [0, 90, 180, "sideways"])
def test_the_highlight_is_on_the_figures_ink_and_on_the_right_one_of_two_like_rows(turned):
    rows = [("", "2030", "2031"), ("Revenue", "4,000", "5,000"), ("Costs", "1,000", "2,000")]
    data = files.drawn(files.Page().rows(100, *rows).rows(500, *rows), sideways=turned == "sideways")
    if turned in (90, 180):
        (pdf := pypdfium2.PdfDocument(data))[0].set_rotation(turned)
        data = files.saved(pdf)
    blocks, image = read_file("a.pdf", data)[0].blocks, Image.open(io.BytesIO(picture(data, 1))).convert("L")
    places = []
    for n in (n for n, block in enumerate(blocks) if block.text.startswith("Revenue")):
        cell, before = blocks[n].cells[-1], " ".join(block.text for block in blocks[:n])
        [[box]] = marked(data, 1, blocks[n].text, [(cell.start, cell.end)], before).boxes
        assert ImageStat.Stat(image.crop((box.left, box.top, box.right, box.bottom))).mean[0] < 235
        assert max(box.right - box.left, box.bottom - box.top) < 60
        places.append(box)
    assert len(set(places)) == 2
    assert marked(data, 1, "Words that are not on the page", [(0, 30)], "").boxes == ((),)


def test_a_folder_or_zip_is_the_room_and_dropping_it_again_gives_versions(firm):
    ana, inside = Visitor(firm.ana), {"Deal/a/one.md": NOTE, "Deal/two.MD": NOTE, "__MACOSX/Deal/._two.MD": "x"}
    for dropped in (inside, {"Deal.zip": zipped(inside)}):
        room = ana.send("/rooms", multipart(dropped), once=str(len(dropped)))
        assert room == ana.send("/rooms", multipart(dropped), once=str(len(dropped)))
        assert (ana.page(room).findtext(".//h1"), names_in(ana, room)) == ("Deal", ["a/one.md", "two.MD"])
    ana.send(f"{room}/files", multipart({"Deal/two.MD": "New.", "Deal/three.md": "More."}))
    ana.send(f"{room}/files", multipart({"a/four.md": "More."}))
    assert names_in(ana, room) == ["a/four.md", "a/one.md", "three.md", "two.MD"]
    for bad, cause in (({"x.zip": b"PK"}, "not a zip archive"), ({"~$a.docx": "x"}, "no documents")):
        assert cause in ana.post("/rooms", multipart(bad)).text
    for bad, cause in (({"a" * 501: "x"}, "Rename it"), ({"a/b": "x", "a.zip": zipped({"b": "y"})}, "both be b")):
        assert cause in ana.post("/rooms", multipart(bad), name="a").text
    assert len(firm.ana.ok("GET", "collections")["items"]) == 2


def test_a_file_has_one_path_whatever_is_sent_with_it(firm):
    ana = Visitor(firm.ana)
    room = ana.send("/rooms", multipart({"2024/accounts.txt": "Old."}), name="Deal")
    ana.send(f"{room}/files", multipart({"2025/accounts.txt": "New."}))
    late = {"late.zip": zipped({"a.md": NOTE})}
    for dropped in (late, late | {"b.md": NOTE}):
        ana.send(f"{room}/files", multipart(dropped))
    assert names_in(ana, room) == ["2024/accounts.txt", "2025/accounts.txt", "b.md", "late/a.md"]


def confirm(visitor, approval):
    [seen] = visitor.page(approval).xpath("//input[@name='preview_hash']/@value")
    return visitor.send(f"{approval}/confirm", preview_hash=seen)


def test_a_draft_is_open_to_whoever_the_room_is_open_to_at_the_time(firm):
    ana, rex = Visitor(firm.ana), Visitor(firm.rex)
    room = ana.send("/rooms", multipart({"note.md": NOTE}))
    run = ana.run(f"{room}/check", multipart({"draft.md": SAID}, "draft"))
    for level, status, seen in (("none", 404, 0), ("read", 200, 2), ("none", 404, 0)):
        ana.send(f"{room}/access", who="rex", level=level)
        rex.page(run, status)
        assert len(firm.rex.ok("GET", "documents")["items"]) == seen


def test_a_submitted_report_is_in_a_reviewers_inbox_and_takes_two_people_to_sign_off(firm):
    ana, cal, rex, ria = map(Visitor, (firm.ana, firm.cal, firm.rex, firm.ria))
    room = ana.send("/rooms", multipart({"note.md": NOTE}), readers="everyone")
    run = ana.run("/questions", about=room[7:], question=QUESTION)
    assert rex.post(f"{run}/sign-off").status_code == 403
    confirm(ana, ana.send(f"/resources/{run[6:]}/submit"))
    assert cal.post(f"{run}/sign-off").status_code == 403
    assert "Nothing is waiting" in cal.text("/approvals")
    assert "Approvals 1" in rex.text("/")
    assert f"{run}/sign-off" in rex.page("/approvals").xpath("//form/@action")
    confirm(rex, release := rex.send(f"{run}/sign-off"))
    assert "Final" not in ana.text(f"{run}/send")
    assert ria.send(f"{run}/sign-off") == release
    confirm(ria, release)
    assert "Final rex, ria" in ana.text(f"{run}/send")
    assert "Nothing is waiting" in rex.text("/approvals")


def test_a_new_file_in_the_room_marks_a_report_as_out_of_date(firm):
    ana = Visitor(firm.ana)
    room = ana.send("/rooms", multipart({"note.md": NOTE}))
    run = ana.run("/questions", about=room[7:], question=QUESTION)
    assert "out of date" not in ana.text(run)
    ana.send(f"{room}/files", multipart({"late.md": "More."}))
    for page in (run, ana.send(f"/resources/{run[6:]}/release")):
        assert "out of date. The room has files that it did not read: late.md" in ana.text(page)


def test_a_clarified_follow_up_keeps_its_sources_and_what_is_unanswered_cannot_be_sent(firm):
    ana = Visitor(firm.ana)
    run = ana.run("/questions", about=ana.send("/rooms", multipart({"note.md": NOTE}))[7:], question=QUESTION)
    unclear = ana.run("/questions", about=run[6:], question="Is it good?")
    assert f"{unclear}/send" not in ana.page(unclear).xpath("//@href")
    assert "Which do you mean?" in ana.text(f"{unclear}/send")
    form = dict(ana.page(unclear).xpath("//form[@action='/questions']")[-1].form_values())
    assert "$5 million" in ana.text(ana.run("/questions", **form | {"question": QUESTION}))


def revision_of(visitor, run):
    return dict(visitor.page(f"{run}/revise").xpath("//form[@class='revise']")[0].form_values())


def test_a_correction_stays_its_authors_and_its_pane_shows_what_was_read(firm):
    ana, cal = Visitor(firm.ana), Visitor(firm.cal)
    room = ana.send("/rooms", multipart({name: text.replace(*FREE_EXIT) for name, text in CLEAN.items()}))
    ana.send(f"{room}/access", who="cal", level="write")
    hers = {"value-total_capex": "$58m", "reason-total_capex": "Invoice", "waive-1": "Agreed"}
    run = ana.run(f"{ana.run(f'{room}/underwrite')}/revise", **hers)
    pane = ana.page(ana.claim(f"{run}/revise", "USD 58"))
    assert pane.xpath("//p[@class='label']/text()") == ["An analyst's correction"]
    assert ana.page(pane.xpath("//p[@class='correction']/a/@href")[0]).xpath("//mark")
    run = cal.run(f"{run}/revise", **revision_of(cal, run) | {"value-pue": "1.3", "reason-pue": "Metered"})
    assert "Invoice" not in cal.text(f"{run}/changes")
    memo = cal.text(cal.run(f"{run}/revise", **revision_of(cal, run)))
    assert set(re.findall(r"(?:Invoice|Agreed|Metered)(?: \(\w+\))+", memo)) == {
        "Invoice (ana)", "Agreed (ana)", "Metered (cal)"
    }  # fmt: skip


def test_an_approval_to_underwrite_shows_the_role_and_the_corrections(firm):
    ana = Visitor(firm.ana)
    run = ana.run(f"{ana.send('/rooms', multipart(CLEAN))}/underwrite", role="equity")
    firm.set(stage="assisted")
    shown = ana.text(ana.send(f"{run}/revise", **{"value-pue": "1.3", "reason-pue": "Metered"}))
    assert all(part in shown for part in ("Equity investor", "PUE", "1.3", "Metered (ana)"))


def test_summaries_and_refusals_are_in_chinese_on_a_chinese_page(firm):
    ana, rex = (Visitor(person, **{"Accept-Language": "zh"}) for person in (firm.ana, firm.rex))
    room = ana.send("/rooms", multipart(CLEAN), name="{甲}", readers="reviewers")
    run = ana.run(f"{room}/underwrite")
    asked = [ana.send(f"/resources/{run[6:]}/{intent}") for intent in ("submit", "release")]
    asked += [ana.send(f"{run}/exports", format="bundle"), ana.send(f"/resources/{room[7:]}/delete")]
    said = [ana.page(one).xpath("//p[@class='statement']/text()")[0] for one in asked]
    assert all("{甲}" in summary for summary in said)
    for visitor, path, form in (
        (rex, f"/resources/{room[7:]}/delete", {}),
        (ana, "/switches", {"tool": "*"}),
        (ana, "/rooms/col_0123456789abcdef/underwrite", {}),
        (ana, f"{run}/revise", {"value-total_capex": "1", "reason-total_capex": "发票"}),
        (ana, f"{run}/revise", {"value-total_capex": "很多", "reason-total_capex": "发票"}),
        (ana, f"{run}/revise", {"reason-total_capex": "发票"}),
    ):
        visitor.client.headers["X-Tieout-Script"] = "1"
        said.append(visitor.post(path, **form).json()["error"])
    assert [text for text in said if re.search("[a-z]", text)] == []


def test_corrections_and_waivers_carry_over_and_can_be_taken_back(firm):
    ana = Visitor(firm.ana)
    room = ana.send("/rooms", multipart({name: text.replace(*FREE_EXIT) for name, text in CLEAN.items()}))
    first = ana.run(f"{room}/underwrite")
    assert "first memo" in ana.text(f"{first}/changes")
    for form, cause in (
        ({"value-pue": "1.3"}, "PUE: give a reason"),
        ({"value-pue": "9", "reason-pue": "Typo"}, "PUE: the value must be from"),
        ({"reason-pue": "Typo"}, "PUE: give the right value"),
    ):
        assert cause in ana.post(f"{first}/revise", **form).text
    second = ana.run(
        f"{first}/revise", **{"value-total_capex": "$58m", "reason-total_capex": "Invoice", "waive-1": "Agreed"}
    )
    assert "The ruling has changed" in ana.text(f"{second}/changes")
    form = revision_of(ana, second)
    assert (form["value-total_capex"], form["waive-1"]) == ("58000000", "Agreed")
    assert "Nothing else changed" in ana.text(f"{ana.run(f'{second}/revise', **form)}/changes")
    undone = ana.run(f"{second}/revise")
    assert "Nothing else changed" in ana.text(f"{undone}/changes?since={first[6:]}")


def test_every_claim_and_view_of_a_memo_opens_in_both_languages(firm):
    ana, chinese = Visitor(firm.ana), Visitor(firm.ana, **{"Accept-Language": "zh-CN,zh"})
    room = ana.send("/rooms", multipart(CLEAN | {"deck.md": "# Deck\n\nRevenue was $36M in FY2025."}))
    run = ana.run(f"{room}/underwrite", role="equity")
    tabs = ana.page(run).xpath("//nav[@class='tabs']/a/@href")
    assert {chinese.page(tab).get("lang") for tab in tabs} == {"zh"}
    claims = {claim for tab in tabs for claim in ana.page(tab).xpath("//@data-claim")}
    assert (len(tabs), len(claims) > 80) == (10, True)
    assert {ana.client.get(claim, headers={"X-Tieout-Script": "1"}).status_code for claim in claims} == {200}
    assert len(ana.page(f"{run}/memo/verdicts").xpath("//a[contains(@class, 'tile')]")) == 11


def test_a_flag_is_seen_by_colleagues_until_it_is_withdrawn(firm):
    ana, rex = Visitor(firm.ana), Visitor(firm.rex)
    room = ana.send("/rooms", multipart({"note.md": NOTE}), readers="reviewers")
    run = ana.run(f"{room}/check", multipart({"draft.md": "Revenue was $6 million in 2031."}, "draft"))
    claim = rex.claim(run, "$6 million")
    rex.send(f"{claim}/flag", comment="Ask the auditor")
    assert "Flagged by rex Ask the auditor" in ana.text(claim)
    rex.send(f"{claim}/flag", withdraw="on")
    assert "Flagged" not in ana.text(claim)


def test_each_state_says_what_to_do_next(firm):
    ana, ada = Visitor(firm.ana), Visitor(firm.ada)
    assert "Upload a room above" in ana.text("/")
    assert "ask them to share" in ana.text("/runs/0123456789ab", 404)
    assert "Not found" in ana.text("/nowhere", 404)
    room = ana.send("/rooms", multipart({"note.md": NOTE}))
    queued = ana.send("/questions", about=room[7:], question=QUESTION)
    assert "will begin by itself" in ana.text(queued)
    ana.send(f"{queued}/steering", deed="cancel")
    assert "Start another run" in ana.text(queued)
    failed = ana.text(ana.run(f"{room}/check", multipart({"draft.pdf": b"Not a PDF."}, "draft")))
    assert ("corrupt" in failed, "Put the cause right" in failed, "tieout " in failed) == (True, True, False)
    assert "Which do you mean?" in ana.text(ana.run("/questions", about=room[7:], question="Is it good?"))
    run = ana.run("/questions", about=room[7:], question=QUESTION)
    assert "No other reviewer can open it" in ana.text(ana.send(f"/resources/{run[6:]}/release"))
    ana.send(f"{room}/files", multipart({"note.md": "Changed."}))
    assert "note.md has a new version" in ana.text(run)
    assert "$5 million" in ana.text(ana.claim(run, "$5 million"))
    ada.send("/switches", tool="*", off="on", reason="An incident")
    assert "All work is switched off. An incident" in ana.text(run)
    assert ana.post(f"{room}/underwrite").status_code == 403
    ada.send("/switches", tool="*")
    assert "All work is allowed" in ada.text("/switches")
    assert "read_draft1" in ada.text("/stats")


def test_findings_are_previewed_and_can_be_taken_out(firm):
    ana = Visitor(firm.ana)
    room = ana.send("/rooms", multipart({"note.md": "Revenue was $5 million in 2031, says jo@example.com."}))
    first = ana.send(f"{ana.run('/questions', about=room[7:], question=QUESTION)}/exports", format="md")
    assert "Personal data" in ana.text(first)
    second = ana.send(f"{first}/redact", kind="personal_data")
    assert "Rejected" in ana.text(first)
    assert ana.post(f"{second}/confirm", preview_hash="0").status_code == 409
    confirm(ana, second)
    text = ana.client.get(ana.page(second).xpath("//a[starts-with(@href, '/exports/')]/@href")[0]).text
    assert ("$5 million" in text, "jo@example.com" in text) == (True, False)


def parts_of(template):
    return {name for _, name, *_ in Formatter().parse(template) if name}


def test_every_word_of_the_pages_has_its_chinese():
    package, catalogue = Path(wording.__file__).parent, wording.catalogue()
    templates = "".join(path.read_text("utf-8") for path in (package / "templates").iterdir())
    said = {
        a or b.replace("\\'", "'") for a, b in re.findall(r"""(?<![\w.])_\((?:"(.*?)"|'(.*?)(?<!\\)')""", templates)
    }
    assert sorted(said - catalogue["zh"].keys()) == []
    source = "".join(path.read_text("utf-8") for path in package.parent.parent.rglob("*.py"))
    assert [text for text in catalogue["zh"].keys() - said if text not in source] == []
    for english, chinese in catalogue["zh"].items():
        assert parts_of(chinese) == parts_of(english)
    for english, chinese in catalogue["messages"].items():
        assert parts_of(chinese) <= parts_of(english)
    kinds = (RunStatus, Ruling, Verdict, Format, Finding.model_fields["kind"].annotation)
    assert {code for kind in kinds for code in get_args(kind)} <= catalogue["names"].keys()


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Run 1 has not finished. Go on with it first: tieout resume 1", "Run 1 has not finished."),
        ("It stopped in a (no. 2). See: tieout trace 1. To try again: tieout resume 1", "It stopped in a (no. 2)."),
        ("a.pdf is over 500 MB. Split it.", "a.pdf is over 500 MB. Split it."),
    ],
)
def test_a_message_loses_only_what_is_for_the_terminal(message, shown):
    assert without_commands(message) == shown
