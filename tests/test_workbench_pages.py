"""What the pages show and do, through their forms."""

import io
import re
import zipfile
from pathlib import Path
from string import Formatter
from typing import get_args

import files
import pypdfium2
import pytest
from browsing import Visitor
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


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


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
    assert len(firm.ana.ok("GET", "collections")["items"]) == 2


def test_corrections_and_waivers_carry_over_and_can_be_taken_back(firm):
    ana = Visitor(firm.ana)
    room = ana.send("/rooms", multipart({name: text.replace(*FREE_EXIT) for name, text in CLEAN.items()}))
    first = ana.run(f"{room}/underwrite")
    assert "first memo" in ana.text(f"{first}/changes")
    for form, cause in (
        ({"value-pue": "1.3"}, "PUE: give a reason"),
        ({"value-pue": "9", "reason-pue": "Typo"}, "must be from"),
    ):
        assert cause in ana.post(f"{first}/revise", **form).text
    second = ana.run(
        f"{first}/revise", **{"value-total_capex": "$58m", "reason-total_capex": "Invoice", "waive-1": "Agreed"}
    )
    assert "The ruling has changed" in ana.text(f"{second}/changes")
    form = dict(ana.page(f"{second}/revise").xpath("//form[@class='revise']")[0].form_values())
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
    ana.send(f"{second}/confirm", preview_hash=ana.page(second).xpath("//input[@name='preview_hash']/@value")[0])
    text = ana.client.get(ana.page(second).xpath("//a[starts-with(@href, '/exports/')]/@href")[0]).text
    assert ("$5 million" in text, "jo@example.com" in text) == (True, False)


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
        assert (
            len({frozenset(name for _, name, *_ in Formatter().parse(text) if name) for text in (english, chinese)})
            == 1
        )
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
