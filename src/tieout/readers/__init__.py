"""One module per file format, behind `read_file`."""

import hashlib
import importlib
import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from tieout.evidence.document import Document
from tieout.readers.archives import files_within, is_archive, numbered
from tieout.readers.assembly import assemble
from tieout.readers.conventions import ambiguous_dates, conventions_of
from tieout.readers.pieces import Reading, Unreadable

READER_VERSION = 9
"""Part of the parse cache's key. Raise it when a change alters the blocks that a file gives."""

MAX_UNZIPPED_BYTES = 2**30
MAX_ATTACHMENT_DEPTH = 5

_MODULES = {
    ".pdf": "pdf", ".docx": "word", ".xlsx": "workbook", ".xlsm": "workbook", ".pptx": "slides", ".csv": "delimited",
    ".tsv": "delimited", ".eml": "mail", ".html": "html", ".htm": "html", ".xhtml": "html", ".md": "markdown",
    ".markdown": "markdown", ".txt": "text", ".webpage": "webpage",
    ".xls": "old_workbook", ".ods": "open_workbook", ".msg": "outlook",
}  # fmt: skip
_ZIPPED = ("word", "workbook", "open_workbook", "slides")
_HOLDERS = ("mail", "outlook")
_DRAFTED = (".docx", ".pptx")  # Their readers mark what only a draft needs.
_SAVE_AS = {".doc": ".docx", ".rtf": ".docx", ".odt": ".docx", ".ppt": ".pptx"}
_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")


def read_file(name: str, data: bytes, depth: int = 0, *, ocr: bool = False) -> list[Document]:
    """The file, then its attachments. What cannot be read comes back as a document that says why."""
    version = hashlib.sha256(data).hexdigest()
    if is_archive(name):  # One that came by the API, or within another.
        within = _documents_of(files_within(name, data), depth, ocr=ocr)
        return within if within[0].file == name else [Document(name, version), *within]
    try:
        reading = read_pieces(PurePosixPath(name).suffix.lower(), data, depth, ocr=ocr)
    except Unreadable as reason:
        return [Document(name, version, problems=(str(reason),))]
    blocks, tables = assemble(reading.pieces)
    text = "\n".join(block.text for block in blocks)
    conventions = conventions_of(text)
    problems = list(reading.problems)
    if unclear := ambiguous_dates(text, conventions):
        problems.append(
            f"dates such as {unclear[0]} could be day-first or month-first and were not used; write them as YYYY-MM-DD"
        )
    if not blocks and not problems:
        problems.append("it holds no text")
    attached = _documents_of(((f"{name}/{inner}", held) for inner, held in _attached(reading)), depth, ocr=ocr)
    return [Document(name, version, blocks, tables, conventions, tuple(problems)), *attached]


def _documents_of(files: Iterable[tuple[str, bytes | Unreadable]], depth: int, *, ocr: bool) -> list[Document]:
    documents = []
    for name, content in files:
        if isinstance(content, Unreadable):
            documents.append(Document(name, "", problems=(str(content),)))
        else:
            documents += read_file(name, content, depth + 1, ocr=ocr)
    return documents


def _attached(reading: Reading) -> Iterator[tuple[str, bytes | Unreadable]]:
    names = numbered([name for name, _ in reading.attachments])
    for name, (_, data) in zip(names, reading.attachments, strict=True):
        yield from files_within(name, data) if is_archive(name) else [(name, data)]


def may_hold_scans(suffix: str) -> bool:
    return suffix in _IMAGES or is_archive(suffix) or _MODULES.get(suffix) in ("pdf", *_HOLDERS)


def attachment_in(name: str, data: bytes, version: str) -> bytes:
    """The bytes of what is attached to a file, at any depth, and has that hash."""
    waiting = [(name, data, 0)]
    for name, data, depth in waiting:
        if hashlib.sha256(data).hexdigest() == version:
            return data
        waiting += ((inner, held, depth + 1) for inner, held in _held_by(name, data, depth) if isinstance(held, bytes))
    raise KeyError(version)


def _held_by(name: str, data: bytes, depth: int) -> Iterator[tuple[str, bytes | Unreadable]]:
    if is_archive(name):
        yield from files_within(name, data)
    elif _MODULES.get(suffix := PurePosixPath(name).suffix.lower()) in _HOLDERS:
        with suppress(Unreadable):
            yield from _attached(read_pieces(suffix, data, depth))


def read_pieces(suffix: str, data: bytes, depth: int = 0, *, as_draft: bool = False, ocr: bool = False) -> Reading:
    """A file's text and rows, not yet assembled. Raises `Unreadable`."""
    reader = "scans" if ocr and suffix in _IMAGES else _MODULES.get(suffix)
    if not reader:
        raise Unreadable(_unsupported(suffix))
    if not data:
        raise Unreadable("the file is empty")
    if depth > MAX_ATTACHMENT_DEPTH:
        raise Unreadable(f"it is attached more than {MAX_ATTACHMENT_DEPTH} levels deep; save it as a file of its own")
    # Each format's library is slow to import, so only those in use are loaded.
    module = importlib.import_module(f"tieout.readers.{reader}")
    options = {"as_draft": True} if as_draft and suffix in _DRAFTED else {"ocr": ocr} if reader == "pdf" else {}
    try:
        if reader in _ZIPPED:
            _check_package(data)
        reading: Reading = module.read(data, **options)
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable("it needs more memory than one file may have; split it") from None
    except Exception as error:  # Parsers raise anything on a damaged file, and one file must not end the run.
        raise Unreadable(
            f"it is corrupt, or not a {suffix} file ({type(error).__name__}); ask for a new copy"
        ) from error
    return reading


def _check_package(data: bytes) -> None:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("it is locked with a password, or in the Office 97 format; save an unlocked, current copy")
    if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNZIPPED_BYTES:
        raise Unreadable(f"it unpacks to over {MAX_UNZIPPED_BYTES >> 20} MB; split it")


def _unsupported(suffix: str) -> str:
    if suffix in _IMAGES:
        return "it is an image; ask for a text copy, or install the OCR extra"
    if suffix in (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"):
        return "it is an archive; unpack it into the folder"
    advice = f"save it as {_SAVE_AS[suffix]}" if suffix in _SAVE_AS else "save it as PDF or text"
    return f"{suffix or 'extensionless'} files are not read; {advice}"
