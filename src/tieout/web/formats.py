"""Which reader a download is for, and its text in the one encoding that the store holds."""

import re
from contextlib import suppress
from email.message import Message
from pathlib import PurePosixPath

import webencodings

from tieout.readers.pieces import Unreadable, decode
from tieout.web.fetching import FetchError

_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIXES = {
    "text/html": ".webpage", "application/xhtml+xml": ".webpage", "application/pdf": ".pdf", "text/plain": ".txt",
    "text/markdown": ".md", "text/csv": ".csv", "text/tab-separated-values": ".tsv", "application/json": ".txt",
    "application/xml": ".txt", "text/xml": ".txt", f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx", f"{_OFFICE}.presentationml.presentation": ".pptx",
}  # fmt: skip
_BINARY = (".pdf", ".docx", ".xlsx", ".pptx")
_MARKUP = re.compile(rb"<(?:!doctype html|html|head|body)\b", re.I)
_META_CHARSET = re.compile(rb"""<(?:meta|\?xml)\b[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
_OPENING_BYTES = 4096


def readable(body: bytes, content_type: str, path: str) -> tuple[str, bytes]:
    """The suffix to read it as, and the bytes to store. Raises `FetchError` if no reader would take it."""
    if not body.strip():
        raise FetchError("unsupported", "it is empty")
    header = Message()
    header["Content-Type"] = content_type
    suffix = _suffix(body, header.get_content_type() if content_type else "", PurePosixPath(path).suffix.lower())
    if suffix in _BINARY:
        return suffix, body
    meta = _META_CHARSET.search(body[:_OPENING_BYTES])
    named = meta[1].decode() if meta and not meta[1].lower().startswith(b"utf-16") else ""  # It was read as ASCII.
    # A reader is given only bytes, so the header's charset would be lost to it.
    return suffix, _text(body, [header.get_content_charset(""), named]).encode()


def _suffix(body: bytes, media_type: str, named: str) -> str:
    if body.lstrip().startswith(b"%PDF-"):
        return ".pdf"
    if media_type in _SUFFIXES:
        return _SUFFIXES[media_type]
    if not media_type.startswith(("image/", "audio/", "video/")):  # Many servers call any file a stream of bytes.
        if _MARKUP.search(body[:_OPENING_BYTES]):
            return ".webpage"
        if named in _SUFFIXES.values():
            return named
    raise FetchError("unsupported", "it is not a web page, a PDF, an Office file or text")


def _text(body: bytes, charsets: list[str]) -> str:
    names = [encoding.name for encoding in map(webencodings.lookup, charsets) if encoding]
    declared = ["gb18030" if name == "gbk" else name for name in names]  # As browsers read it: Python's is narrower.
    # Any bytes pass as Latin-1, and servers claim it by default, so it is tried last.
    for name in sorted([*declared, "utf-8"], key=lambda name: name == "windows-1252"):
        with suppress(UnicodeError):
            return webencodings.decode(body, name, errors="strict")[0]
    if declared:
        return webencodings.decode(body, declared[0], errors="replace")[0]
    try:
        return decode(body)
    except Unreadable as error:
        raise FetchError("unsupported", "it is not text in a known encoding") from error
