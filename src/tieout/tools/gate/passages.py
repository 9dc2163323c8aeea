"""Passages as a model sees them, and the way back from its quotes to evidence."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Literal

from pydantic import BaseModel

from tieout.checking.planted import addresses_a_reviewer
from tieout.evidence.copies import span_of
from tieout.evidence.document import Block, Document
from tieout.evidence.quotes import MAX_QUOTE_CHARACTERS, Evidence, cut
from tieout.evidence.sentences import sentence_at
from tieout.models import tokens_in

Place = tuple[str, int]  # A file, and the number of a block in it.
Unfound = Literal["unknown_passage", "quote_not_found", "withheld_passage"]

_ID = re.compile(r"([a-z]{3,5})(\d{1,7})")
_LETTERS = "bcdfghjkmnpqrstvwxz"
_LONGEST_LINE = 1_500  # Characters. A longer block is shown in pieces, so that any batch can hold one.
_LONGEST_SETTING = 400
_SHOWN_WHOLE_BLOCKS = 300
_TOKENS_OF_MARKUP = 5


class Cited(BaseModel, frozen=True, coerce_numbers_to_str=True):
    passage: str
    quote: str


class Line(BaseModel, frozen=True):
    id: str
    file: str
    text: str
    setting: str  # Its heading, scale note and columns.

    @property
    def tokens(self) -> int:
        return tokens_in(self.text) + _TOKENS_OF_MARKUP


class Lines(BaseModel, frozen=True):
    lines: tuple[Line, ...]
    is_everything: bool = False


def tokens_of(lines: Sequence[Line]) -> int:
    """A setting is written out only where it changes."""
    settings = [line.setting for at, line in enumerate(lines) if not at or line.setting != lines[at - 1].setting]
    return sum(line.tokens for line in lines) + sum(map(tokens_in, settings))


@dataclass
class Passages:
    """Hidden text, and any passage that addresses a reviewer, is never shown and can never be cited."""

    documents: dict[str, Document]
    planted: frozenset[Place]

    @classmethod
    def of(cls, documents: Iterable[Document], planted: Iterable[Evidence] = ()) -> "Passages":
        readable = {document.file: document for document in documents if document.blocks}
        return cls(readable, frozenset((quote.file, quote.block) for quote in planted))

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        """From a file's name, so that adding a file changes no other's ids."""
        prefixes: dict[str, str] = {}
        for file in self.documents:
            digests = (hashlib.sha256(f"{attempt}{file}".encode()).digest() for attempt in count())
            options = ("".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:5]) for digest in digests)
            prefixes[file] = next(
                short for option in options for short in (option[:3], option) if short not in prefixes.values()
            )
        return prefixes

    def is_shown(self, place: Place) -> bool:
        block = self.documents[place[0]].blocks[place[1]]
        return not (block.hidden or place in self.planted or addresses_a_reviewer(block.text))

    def lines(self, places: Iterable[Place]) -> list[Line]:
        """In the documents' order. A running header or footer is shown once."""
        order = {file: at for at, file in enumerate(self.documents)}
        margins: set[tuple[str, str]] = set()
        lines: list[Line] = []
        for file, number in sorted(set(places), key=lambda place: (order[place[0]], place[1])):
            block = self.documents[file].blocks[number]
            if block.kind == "margin" and (file, block.text) in margins:
                continue
            margins |= {(file, block.text)} if block.kind == "margin" else set()
            lines += self.lines_at((file, number))
        return lines

    def lines_at(self, place: Place) -> Iterator[Line]:
        document = self.documents[place[0]]
        block, start = document.blocks[place[1]], 0
        while self.is_shown(place) and start < len(block.text):
            end = start + _LONGEST_LINE
            if end < len(block.text) and (opening := sentence_at(block.text, end)[0]) > start:
                end = min(end, opening)
            text, setting = block.text[start:end], setting_of(document, block)
            yield Line(id=f"{self._prefixes[place[0]]}{place[1]}", file=place[0], text=text, setting=setting)
            start = end

    def everywhere(self) -> Iterator[Place]:
        return ((file, number) for file, document in self.documents.items() for number in range(len(document.blocks)))

    def locate(self, cited: Cited) -> Evidence | Unfound:
        """The whole sentences or row, since the words that a model chose may leave out a "not" or a "may"."""
        named = _ID.fullmatch(cited.passage.strip("[] ").lower())
        file = next((file for file, prefix in self._prefixes.items() if named and prefix == named[1]), None)
        if not named or file is None or (number := int(named[2])) >= len(self.documents[file].blocks):
            return "unknown_passage"
        if not self.is_shown((file, number)):
            return "withheld_passage"
        document = self.documents[file]
        block = document.blocks[number]
        if (span := span_of(cited.quote, block.text)) is None:
            return "quote_not_found"
        if block.cells and len(block.text) <= MAX_QUOTE_CHARACTERS:
            return cut(document, number)
        start, end = sentence_at(block.text, span[0])[0], sentence_at(block.text, span[1] - 1)[1]
        return cut(document, number, min(start, span[0]), max(end, span[1]), focus=sum(span) // 2)


def setting_of(document: Document, block: Block) -> str:
    headers = [cell.header for cell in block.cells] if block.kind == "row" else []
    is_long = len(document.blocks) > _SHOWN_WHOLE_BLOCKS  # The lines above a table may then be left out.
    notes = (
        block.sheet and f"sheet {block.sheet}",
        block.section,
        is_long and block.table is not None and document.tables[block.table].caption[:120],
        block.scale_note,
        any(headers) and f"columns: {' | '.join(headers)}",
    )
    return "; ".join(dict.fromkeys(note for note in notes if note and not addresses_a_reviewer(note)))[
        :_LONGEST_SETTING
    ]
