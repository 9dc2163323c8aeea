"""The `read_draft` tool: a file of any format as paragraphs and rows, in one notation."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from pydantic import BaseModel

from tieout.evidence.document import Source
from tieout.library.uploads import files_in
from tieout.readers import read_pieces
from tieout.readers.pieces import Piece, Unreadable, decode, join_lines, whole
from tieout.readers.tables import mend
from tieout.review.markdown import markdown_pieces
from tieout.runtime.actions import Failure
from tieout.store.database import Store

BAD_DRAFT = {"bad_draft": "The draft cannot be read, is too long, or holds nothing to check."}
MAX_DRAFT_BYTES = 100 * 2**20
MAX_DRAFT_CHARACTERS = 300_000
MAX_PIECES = 10_000
MAX_CLAIMS = 2_000

_MARKDOWN = (".md", ".markdown")
_MOST_BYTES_A_CHARACTER = 4
_ENDED = re.compile(r"[.!?:。！？：][”\"')）\]]*\d{0,2}$")
_GOES_ON = re.compile(r"[a-z]|\((?![a-z\d]{1,3}\))")
_BREAKS_OFF = re.compile(r"(?:[,，、;(（]|\b(?:of|to|in|the|a|an|and|or|by|at|for|from|with|was|were|is|are|pp?\.))$")


class OneFile(BaseModel, frozen=True, extra="forbid"):
    upload: str
    name: str

    def bytes_in(self, store: Store) -> bytes:
        [file] = files_in(store, self.upload)
        if file.content is None:
            raise Unreadable(file.refusal)
        return store.get(file.content)


class Draft(BaseModel, frozen=True):
    source: Source
    version: str
    pieces: tuple[Piece, ...]
    lines: tuple[int, ...] = ()  # In Markdown, where each piece begins.


def read_draft(store: Store, request: OneFile) -> Draft:
    """Read the paragraphs and table rows of a draft, with its notes and links."""
    try:
        return _read(request.name, PurePosixPath(request.name).suffix.lower(), request.bytes_in(store))
    except Unreadable as error:
        raise Failure("bad_draft", f"The draft {request.name} cannot be checked: {error}.") from error


def _read(name: str, suffix: str, data: bytes) -> Draft:
    lines: list[int] = []
    problems: list[str] = []
    if suffix in (*_MARKDOWN, ".txt"):
        _check_length(len(data) // _MOST_BYTES_A_CHARACTER)
    if suffix in _MARKDOWN:
        numbered = [(piece, line) for piece, line in markdown_pieces(decode(data)) if piece.slots]
        pieces, lines = [piece for piece, _ in numbered], [line for _, line in numbered]
    else:
        reading = read_pieces(suffix, data, as_draft=True)
        pieces, problems = [piece for piece in reading.pieces if piece.slots], reading.problems
        problems += (f"its attachment {inner} is not checked" for inner, _ in reading.attachments)
    if not pieces:
        raise Unreadable("; ".join(problems) or "it holds no text")
    _check_length(sum(len(piece.text) for piece in pieces))
    if len(pieces) > MAX_PIECES:
        raise Unreadable(f"it has over {MAX_PIECES:,} paragraphs and table rows; check it in parts")
    return Draft(
        source=Source(file=name, status="partial" if problems else "read", reason="; ".join(problems) or None),
        version=hashlib.sha256(data).hexdigest(),
        pieces=tuple(map(_mended, _rejoined(pieces) if suffix == ".pdf" else pieces)),
        lines=tuple(lines),
    )


def is_row(piece: Piece) -> bool:
    return piece.role in ("row", "header", "cells")


def _mended(piece: Piece) -> Piece:
    return replace(piece, slots=mend(piece.slots)) if piece.role == "row" else piece


def _check_length(characters: int) -> None:
    if characters > MAX_DRAFT_CHARACTERS:
        raise Unreadable(f"it is over {MAX_DRAFT_CHARACTERS:,} characters long; check it in parts")


def _rejoined(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Mend the sentences that a short line or the end of a page broke in two."""
    held: list[Piece] = []  # A paragraph, then the page furniture that may interrupt it.
    for piece in pieces:
        if held and (piece.role == "margin" or piece.text.isdecimal()):
            held.append(piece)
        elif held and piece.role == held[0].role == "text" and _runs_on(held[0].text, piece.text):
            held[0] = replace(held[0], slots=whole(join_lines([held[0].text, piece.text])))
        else:
            yield from held
            held = [piece]
    yield from held


def _runs_on(first: str, second: str) -> bool:
    return bool(_BREAKS_OFF.search(first[-12:]) or (_GOES_ON.match(second) and not _ENDED.search(first[-12:])))
