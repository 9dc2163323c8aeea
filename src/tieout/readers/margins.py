"""Running headers, footers and page numbers."""

import re
from collections import Counter
from dataclasses import replace

from tieout.evidence.figures import is_year
from tieout.evidence.units import scale_in
from tieout.readers.pieces import Piece

_EDGE_PIECES = 2
_OFTEN = 12  # Pages. A running header may cover just one part of a long file.
_LONGEST_MARGIN = 200  # Characters.
_PLACE = re.compile(r"#|item #[a-c]?|part [ivx]+", re.I)
_SENTENCE = re.compile(r"[a-z]{4}[.:]$")
_NUMBERED = re.compile(r"(?:^|\s)Page \d+(?: of \d+)?$")


def mark_margins(pages: list[list[Piece]]) -> list[Piece]:
    """All pages' pieces, with those that are repeated at the edges marked as margins."""
    running = {shape for shape, count in _counts(pages, _EDGE_PIECES).items() if count > max(1, len(pages) / 2)}
    # A long file's pages show a running header well enough to know it wherever a page stores it.
    sure = {
        shape for shape, count in _counts(pages, _EDGE_PIECES + 1).items() if count > _OFTEN and _is_distinct(shape)
    }
    marked = []
    for pieces in pages:
        for n, piece in enumerate(pieces):
            shape, at_edge = _shape(piece), min(n, len(pieces) - 1 - n) < _EDGE_PIECES
            is_margin = shape in sure or (at_edge and (shape in running or _NUMBERED.search(piece.slots[-1].text)))
            marked.append(replace(piece, role="margin") if shape and is_margin else piece)
    return marked


def _counts(pages: list[list[Piece]], depth: int) -> Counter[str]:
    return Counter(shape for pieces in pages for shape in set(map(_shape, [*pieces[:depth], *pieces[-depth:]])))


def _shape(piece: Piece) -> str:
    """A piece's text without its numbers; nothing for one that cannot be a margin."""
    text = piece.text
    if piece.role in ("header", "cells") or len(text) >= _LONGEST_MARGIN:
        return ""
    return re.sub(r"\d+", "#", text) if len(piece.slots) <= 3 and not is_year(text) else text


def _is_distinct(shape: str) -> bool:
    """Whether a line that opens many pages must be a running header. A scale note or a stock phrase may too."""
    return (len(shape) > 15 or bool(_PLACE.fullmatch(shape))) and not scale_in(shape) and not _SENTENCE.search(shape)
