"""Rooms as people really send them: zipped, locked, scanned, doubled, too large, or fatal to a parser."""

import io
import json
import stat
import sys
import zipfile

import mishaps
import pypdfium2
import pytest
from files import NEW_PAGE, mail, pdf, read_one, row_figures, zipped
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from rooms import CLEAN, build, findings
from team import everything_stored
from test_cli import printed
from test_cli import tieout as command

import tieout
from tieout.library import library
from tieout.library.library import Library
from tieout.library.uploads import changes_since, files_in, upload
from tieout.readers import archives, attachment_in, ocr, read_file
from tieout.readers import pdf as pdf_reader
from tieout.readers.junk import is_junk
from tieout.service.workspace import open_workspace

ACCOUNTS = (
    "Heron Compute, Inc. annual report 2025",
    "(in thousands of dollars)",
    [["", "2025", "2024"], ["Revenue", "48,200", "41,050"], ["Net income", "3,900", "(1,200)"]],
    "The company leases one hall in Ohio and has no other site.",
)
needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="the extra `ocr` is not installed")


def gist(packet):
    return packet.decision.ruling, findings(packet), {name: fact.value for name, fact in packet.deal.items()}


def sources_in(store, *paths, **options):
    return {document.file: document.source for document in Library(store).ingest(paths, **options).documents}


def folder_of(tmp_path, files):
    (folder := tmp_path / "files").mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def pictures_of(data, degrees=0):
    return [
        page.render(scale=2.5).to_pil().rotate(degrees, Image.BICUBIC, True, fillcolor="white")
        for page in pypdfium2.PdfDocument(data)
    ]


def scanned(data, degrees=0):
    first, *rest = pictures_of(data, degrees)
    first.save(buffer := io.BytesIO(), "PDF", resolution=180, save_all=True, append_images=rest)
    return buffer.getvalue()


def test_a_zipped_untidy_room_gives_the_clean_rooms_result(tmp_path):
    change = ("2,100 kW", "1,200 kW")
    clean = tieout.underwrite(room := build(tmp_path, change))
    files = {f"Projet Héron/{path.stem} 终稿{path.suffix.upper()}": path.read_bytes() for path in room.iterdir()}
    copies = {f"Projet Héron/old/Copy of {path.name}": path.read_bytes() for path in room.iterdir()}
    litter = dict.fromkeys(["Projet Héron/.DS_Store", "Projet Héron/~$model.xlsx", "__MACOSX/._x.pdf"], b"\0")
    (archive := tmp_path / "Room.ZIP").write_bytes(zipped(files | copies | litter))
    untidy = tieout.underwrite(archive)
    assert gist(untidy) == gist(clean)
    assert len(untidy.conflicts) == len(clean.conflicts)
    assert {source.status for source in untidy.sources} == {"read"}
    assert "term-sheet 终稿.MD" in {source.file for source in untidy.sources}
    assert len(untidy.sources) == 2 * len(CLEAN)


def test_zips_in_a_folder_in_each_other_and_in_a_mail_are_opened(store, tmp_path):
    inner = zipped({"b.txt": "Second."})
    sent = mail("See the zip.", ("pack.zip", inner))
    folder = folder_of(tmp_path, {"a.zip": zipped({"x/a.txt": "First.", "x/in.zip": inner}), "m.eml": sent})
    sources = sources_in(store, folder)
    assert list(sources) == ["a.zip/x/a.txt", "a.zip/x/in.zip/b.txt", "m.eml", "m.eml/pack.zip/b.txt"]
    assert {source.status for source in sources.values()} == {"read"}
    assert [document.file for document in read_file("kept.zip", inner)] == ["kept.zip", "kept.zip/b.txt"]
    assert attachment_in("kept.zip", inner, read_file("kept.zip", inner)[1].version) == b"Second."
    assert attachment_in("m.eml", sent, read_file("m.eml", sent)[1].version) == b"Second."


def test_a_zip_past_a_limit_is_refused_and_costs_only_itself(store, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_FREELY_UNPACKED_BYTES", 2**20)
    deep = zipped({"a.txt": "Deep."})
    for _ in range(archives.MAX_NESTING):
        deep = zipped({"z.zip": deep})
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    each_is_small = zipped({f"{n}.zip": zipped({"a.txt": bytes(600_000)}) for n in range(3)})
    files = {
        "bomb.zip": zipped({"a.txt": bytes(2**23)}), "deep.zip": deep, "cut.zip": deep[:40], "none.zip": zipped({}),
        "link.zip": zipped({link: "/etc/hostname"}), "many.zip": each_is_small, "good.txt": b"Good.",
    }  # fmt: skip
    reasons = {name: source.reason for name, source in sources_in(store, folder_of(tmp_path, files)).items()}
    assert reasons["good.txt"] is None
    assert "would unpack to over" in reasons["bomb.zip"]
    assert "would unpack to over" in reasons["many.zip/1.zip"]
    assert "zips deep" in reasons["deep.zip/z.zip/z.zip/z.zip"]
    assert "cut short" in reasons["cut.zip"]
    assert "no files" in reasons["none.zip"]
    assert "is a link" in reasons["link.zip/link.txt"]


def test_a_change_within_a_zip_is_named(store, tmp_path):
    (archive := tmp_path / "room.zip").write_bytes(zipped({"a.txt": "One.", "b.txt": "Two."}))
    before = upload(store, [archive])
    archive.write_bytes(zipped({"a.txt": "One.", "b.txt": "Three."}))
    assert changes_since(store, before, [archive]) == ["b.txt was changed"]


def test_a_pdf_with_an_empty_password_is_read():
    locked = pdf("Only printing is barred.", password=StandardEncryption("", "owner", canPrint=0))
    assert read_one("a.pdf", locked).blocks[0].text == "Only printing is barred."


def test_passwords_open_locked_pdfs_and_are_not_kept(tmp_path):
    files = {
        "a.pdf": pdf(*ACCOUNTS, password="zugzwang"),
        "b.pdf": pdf("Two.", password="other"),
        "c.pdf": pdf("Open."),
    }
    folder = folder_of(tmp_path, files)
    assert "--password" in printed("read", folder)["sources"][0]["reason"]
    sources = printed("read", folder, "--password", "wrong", "--password", "zugzwang")["sources"]
    assert [source["status"] for source in sources] == ["read", "unreadable", "read"]
    result = tieout.research("What was revenue in 2025?", folder, passwords="zugzwang")
    assert (result.answer.value, result.notices) == (48_200_000, ())
    with open_workspace() as workspace:
        assert "zugzwang" not in str(everything_stored(workspace.store))
        first = upload(workspace.store, [folder], ["zugzwang"])
        assert changes_since(workspace.store, first, [folder]) == []
        assert upload(workspace.store, [folder], earlier=files_in(workspace.store, first)) == first


@pytest.mark.parametrize(
    "garble",
    [
        lambda letter: chr(ord(letter) - 29) if letter.islower() else letter,
        lambda letter: chr(ord(letter) + 126) if letter.islower() else letter,
        lambda letter: f"(cid:{ord(letter)})" if letter.isalpha() else letter,
    ],
)
def test_a_junk_text_layer_is_listed_and_is_no_evidence(garble):
    prose = (
        "Revenue increased because several larger customers renewed their agreements before December, while expenses "
        "declined following restructuring. Management believes these trends should continue through another period, "
        "although competition remains intense across every market where services compete against established vendors."
    )
    document = read_one("a.pdf", pdf(prose, NEW_PAGE, "".join(map(garble, prose))))
    assert "page 2 is garbled" in document.source.reason
    assert {block.page for block in document.blocks} == {1}


def test_a_very_long_word_that_ends_in_a_curly_quote_is_no_junk():
    assert not is_junk(f"See “www.example.com”, or {'a' * 1400}”")


@needs_ocr
@pytest.mark.parametrize("degrees", [0, 1.5, 90, 180])
def test_a_scan_gives_the_clean_pages_figures_marked_as_ocr(degrees):
    clean = read_one("a.pdf", pdf(*ACCOUNTS))
    [scan] = read_file("a.pdf", scanned(pdf(*ACCOUNTS), degrees), ocr=True)
    assert scan.source.status == "read"
    for label in ("Revenue", "Net income"):
        assert row_figures(scan, label) == row_figures(clean, label) != []
    assert all(block.ocr for block in scan.blocks)
    assert not any(block.ocr for block in clean.blocks)


@needs_ocr
def test_evidence_from_a_scan_says_so_and_a_parse_without_ocr_is_not_reused(tmp_path, monkeypatch):
    pictures_of(pdf("The hall was opened in March 2024."))[0].save(picture := io.BytesIO(), "JPEG")
    folder = folder_of(tmp_path, {"scan.pdf": scanned(pdf(*ACCOUNTS)), "photo.jpg": picture.getvalue()})
    assert all("the OCR extra" in source["reason"] for source in printed("read", folder)["sources"])
    monkeypatch.delenv("TIEOUT_OCR")
    result = tieout.research("What was revenue in 2025?", folder)
    assert result.answer.value == 48_200_000
    assert {source.status for source in result.sources} == {"read"}
    assert all(quote.ocr for quote in result.evidence)
    assert "page 1 (OCR)" in result.report.html.read_text("utf-8")
    assert command("export", result.run_id, "--format", "bundle", "--out", tmp_path / "b.zip", "--yes").returncode == 0
    assert printed("verify", tmp_path / "b.zip")["quotes_found"] == len(result.evidence)
    monkeypatch.setenv("TIEOUT_OCR", "off")
    unchecked = printed("verify", tmp_path / "b.zip")
    assert unchecked["quotes_found"] == 0
    assert "OCR" in json.dumps(unchecked["unchecked"])


@pytest.mark.skipif(sys.platform != "linux", reason="memory is capped on Linux only")
def test_a_file_that_crashes_hangs_or_swells_its_parser_costs_only_itself(store, tmp_path, monkeypatch):
    names = ("crash", "hang", "swell", "well")
    folder = folder_of(tmp_path, {f"{name}.txt": name.encode() for name in names})
    with monkeypatch.context() as patch:
        patch.setattr(library, "parse_of", mishaps.parse_or_fail)
        patch.setattr(library, "PARSING_SECONDS", 4)
        library.helpers.dismiss()  # Those from before may not find this folder's modules.
        crash, hang, swell, well = sources_in(store, folder).values()
    assert "crashed its reader" in crash.reason
    assert "took over 4 seconds" in hang.reason
    assert "more memory" in swell.reason
    assert well.status == "read"
    assert [sources_in(store, folder)[name].status for name in ("crash.txt", "hang.txt")] == ["read", "read"]


def test_a_pdf_past_the_page_limit_is_refused(monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_PAGES", 1)
    assert "over 1 pages; split it" in read_one("a.pdf", pdf("One.", NEW_PAGE, "Two.")).source.reason
