"""A draft's footnotes and reference list."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tieout.readers.pieces import Piece
from tieout.review.citations import SOURCE_LABEL, unlinked
from tieout.review.drafts import is_row
from tieout.review.references import has_pages, is_surely_a_source, names_a_document
from tieout.review.screening import has_verb, states_an_amount

_LIST_HEADING = re.compile(
    r"[\W\d]*(?:[一二三四五六七八九十]+、|appendix\W+)?(?:(?P<notes>(?:foot|end)?notes|注释|脚注)"
    r"|references?|sources?(?: used| cited)?|citations"
    r"|bibliography|works cited|documents reviewed|参考(?:文献|资料)|(?:资料|数据)?来源|引用(?:文件|资料)?)\W*",
    re.I,
)
_LABELLED = re.compile(r"(?:• )?(?:[\[【［](\^?[\w -]+)[\]】］]:\s?|[\[【［](\d{1,3})[\]】］]\s?|([⁰¹²³⁴-⁹]+)\s?)")
_NUMBERED = re.compile(r"(?:• )?(\d{1,3})[.)、]?\s")
_LEADS_TO_A_SOURCE = re.compile(rf"^(?:{SOURCE_LABEL}|(?i:see(?: also)?) )")


@dataclass(frozen=True)
class Entry:
    label: str  # Blank in a list without numbers.
    body: int  # Where its words begin.
    reference: str  # Blank for a note that only explains.


def entries_in(pieces: Sequence[Piece]) -> dict[int, Entry]:
    """The pieces that are notes or listed references, by index."""
    entries: dict[int, Entry] = {}
    heading, count = None, 0
    for index, piece in enumerate(pieces):
        text = piece.text
        if (opens := _LIST_HEADING.fullmatch(text)) or piece.role == "heading":
            heading, count = opens, 0
            continue
        is_listed = bool(heading and not heading["notes"]) and piece.role != "margin"
        label = _LABELLED.match(text) or (_NUMBERED.match(text) if heading or _is_page_note(piece) else None)
        body = label.end() if label else 0
        words = _LEADS_TO_A_SOURCE.sub("", unlinked(text[body:], {}))
        is_reference = _is_reference(
            words, is_listed=is_listed or bool(label and label[0].startswith("[") and "^" not in label[0])
        )
        if label:
            name = unicodedata.normalize("NFKC", label[label.lastindex or 0]).casefold()
            entries[index] = Entry(name, body, words if is_reference else "")
        elif is_listed and is_reference and not (is_row(piece) and states_an_amount(words)):
            count += text.startswith("• ")  # Word numbers a list as it displays it, and stores no digits.
            entries[index] = Entry(str(count) if text.startswith("• ") else "", 0, words.removeprefix("• "))
    return entries


def notes_near(piece: Piece, pieces: Sequence[Piece], entries: Mapping[int, Entry]) -> dict[str, str]:
    """The reference for each label. Slides and pages may each start again at [1], so the piece's own come first."""
    own = [n for n in entries if (pieces[n].page, pieces[n].slide) == (piece.page, piece.slide)]
    return {entries[n].label: entries[n].reference for n in (*entries, *own) if entries[n].label}


def _is_page_note(piece: Piece) -> bool:
    """On a page or a slide, a footnote's raised number reads as a plain one."""
    is_bare = re.match(r"\d{1,2} (?=\D|10-)", piece.text) and (piece.page or piece.slide)
    return bool(is_bare) and (has_pages(piece.text) or is_surely_a_source(piece.text))


def _is_reference(words: str, *, is_listed: bool) -> bool:
    if has_pages(words) or is_surely_a_source(words):
        return True
    is_prose = has_verb(words) or states_an_amount(words)
    return not is_prose and (is_listed or names_a_document(words) or bool(re.search(r", .*(?:19|20)\d\d", words)))
