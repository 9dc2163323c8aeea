"""PDF and DOCX."""

import io
import re
import zipfile

import docx
import pytest
import typst
from exports import by_libreoffice, exported, pages_of, values_of
from rooms import CLEAN, FREE_EXIT, build, underwrite
from test_cli import printed
from test_cli import tieout as command

import tieout
from tieout.evidence.report import Grid, Item, Items, Report, Section
from tieout.policy.resources import DRAFT
from tieout.reports import pdf

MARKUP = '#read("/x") *b* $x$ <w:p/> & @r \\ ]'
HOSTILE = ("Customer has no right to terminate for convenience.", f"{FREE_EXIT[1][:-1]} {MARKUP}.")


def test_the_pdf_has_numbered_pages_and_each_footnote_at_the_foot_of_its_page(tmp_path):
    packet = underwrite(tmp_path, HOSTILE, add={"a #b <i>.md": "Notes."})
    pages = pages_of(exported(packet.run_id, "pdf"))
    assert all(f"Draft. Not released. Page {n} of {len(pages)}" in page for n, page in enumerate(pages, 1))
    assert re.search(r"towards 1,024 B200 GPUs\.\s?1,2", pages[0])
    assert re.search(r"1 term-sheet.md, under .*? “Borrower · Heron Fleet LLC”", pages[0])
    whole = " ".join(pages)
    assert [
        text for text in (MARKUP, "a #b <i>.md", "Debt service cover by year", "Minimum, 1.30x") if text not in whole
    ] == []


def test_the_docx_has_words_own_footnotes_charts_and_page_numbers(tmp_path):
    data = exported(underwrite(tmp_path, HOSTILE).run_id, "docx")
    archive, document = zipfile.ZipFile(io.BytesIO(data)), docx.Document(io.BytesIO(data))
    marks = re.findall(r'footnoteReference w:id="(\d+)"', archive.read("word/document.xml").decode())
    notes = re.findall(r'footnote w:id="(\d+)">', archive.read("word/footnotes.xml").decode())
    assert marks == notes == [str(n) for n in range(1, len(marks) + 1)]
    assert len(marks) > 30
    assert sum(name.startswith("word/charts/") for name in archive.namelist()) == 2
    assert any(MARKUP in paragraph.text for paragraph in document.paragraphs)
    pages = pages_of(*by_libreoffice(tmp_path, {"memo.docx": data}, "pdf"))
    assert f"Page 2 of {len(pages)}" in pages[1]
    assert "“Borrower · Heron Fleet LLC”" in pages[0]
    assert "Minimum, 1.30x" in " ".join(pages)


def test_a_long_loans_figures_stay_whole_and_its_years_are_labelled(tmp_path):
    run_id = underwrite(tmp_path, ("42 months", "144 months")).run_id
    data = exported(run_id, "docx")
    tables = [table for table in docx.Document(io.BytesIO(data)).tables if table.cell(0, 1).text.startswith("Year")]
    assert [cell.text for table in tables for cell in table.rows[0].cells[1:]] == [f"Year {n}" for n in range(1, 13)]
    rows = [" ".join(cell.text for cell in row.cells[1:]) for table in tables for row in table.rows]
    for pages in (pages_of(*by_libreoffice(tmp_path, {"memo.docx": data}, "pdf")), pages_of(exported(run_id, "pdf"))):
        assert [row for row in rows if row not in " ".join(pages)] == []
    assert "1 3 5 7 9 11 Year" in " ".join(pages)
    assert b'tickLblPos val="low"' in zipfile.ZipFile(io.BytesIO(data)).read("word/charts/chart1.xml")


def test_the_pdf_keeps_a_heading_and_its_line_of_units_with_their_table():
    table = Grid(columns=("", "Year 1"), rows=(("Payments", "1"),) * 10)
    cash = Section(title="Cash flow", parts=(Items(items=(Item(body="In thousands."),), style="paragraphs"), table))
    for lines in range(30, 50, 3):
        above = Section(title="Above", parts=(Items(items=(Item(body="A line."),) * lines),))
        report = Report(
            title="T", subtitle="S", verdict="APPROVE", lead=(), basis="B", sections=(above, cash), evidence=()
        )
        assert all(("Cash flow" in page) == ("Year 1" in page) for page in pages_of(pdf.as_pdf(report, DRAFT)))


def test_chinese_renders_or_the_font_is_named_before_anything_is_confirmed(tmp_path, monkeypatch):
    if not pdf.chinese_font():
        pytest.skip("No Chinese font is installed")
    run_id = underwrite(tmp_path, language="zh").run_id
    assert "优先级债权评审备忘录" in pages_of(exported(run_id, "pdf"))[0].replace(" ", "")
    pdf._fonts.cache_clear()
    bare = typst.Fonts(include_system_fonts=False)
    monkeypatch.setattr(typst, "Fonts", lambda: bare)
    with pytest.raises(tieout.TieoutError, match="apt install fonts-noto-cjk"):
        exported(run_id, "pdf")
    assert printed("approvals")["approvals"] == []


@pytest.mark.parametrize("kind", ["research", "check"])
def test_a_research_report_and_a_check_come_in_every_format(tmp_path, kind):
    room, draft = build(tmp_path), tmp_path / "note.md"
    draft.write_text("Revenue was $31 million in 2025. Revenue grew 66.7% in 2025.")
    result = tieout.check(draft, room) if kind == "check" else tieout.research("How did revenue grow in 2025?", room)
    word = docx.Document(io.BytesIO(exported(result.run_id, "docx")))
    texts = {
        "pdf": " ".join(pages_of(exported(result.run_id, "pdf"))),
        "docx": " ".join(paragraph.text for paragraph in word.paragraphs),
        "xlsx": str(values_of(exported(result.run_id, "xlsx"))),
        "md": exported(result.run_id, "md").decode(),
    }
    wanted = ("Does not tie out", "31 million") if kind == "check" else ("Answer", "66.67%")
    assert {name: all(words in text for words in wanted) for name, text in texts.items()} == dict.fromkeys(texts, True)


def test_an_exported_check_is_no_source_for_the_next(tmp_path):
    room, draft = build(tmp_path), tmp_path / "note.md"
    draft.write_text("Revenue was $31 million in 2025.")
    (room / "copy.pdf").write_bytes(exported(tieout.check(draft, room).run_id, "pdf"))
    assert [file.file for file in tieout.check(draft, room).set_aside] == ["copy.pdf"]


def test_the_command_takes_the_format_from_the_name_and_writes_nothing_unconfirmed(tmp_path):
    run_id, out = tieout.research("What was revenue in 2025?", build(tmp_path)).run_id, tmp_path / "Answer.PDF"
    assert (command("export", run_id, "--out", out).returncode, out.exists()) == (3, False)
    assert printed("export", run_id, "--out", out, "--yes")["file"] == str(out)
    assert out.read_bytes().startswith(b"%PDF")
    refused = command("export", run_id, "--out", out, "--for", "rex", "--yes")
    assert (refused.returncode, "export a bundle" in refused.stderr) == (2, True)


def test_no_format_keeps_what_was_redacted(firm):
    room = firm.ana.room({name: text for name, text in CLEAN.items() if name != "audited-accounts.md"})
    firm.ana.upload({"secret.md": CLEAN["audited-accounts.md"]}, collection_id=room, classification="confidential")
    run = firm.ana.run("underwrite", collection_id=room)
    readers = {
        "pdf": lambda data: " ".join(pages_of(data)),
        "xlsx": lambda data: str(values_of(data)),
        **dict.fromkeys(
            ("docx", "bundle"), lambda d: str([*map((z := zipfile.ZipFile(io.BytesIO(d))).read, z.namelist())])
        ),
    }
    for format_, read in readers.items():
        for redact in ([], ["classified_source"]):
            export = firm.ana.confirmed(f"runs/{run}/exports", format=format_, redact=redact)["export_id"]
            text = read(firm.ana("GET", f"exports/{export}").content)
            kept = [secret for secret in ("secret.md", "USD 2.4 million", " 2400000,") if secret in text]
            assert (format_, bool(kept)) == (format_, not redact), kept
