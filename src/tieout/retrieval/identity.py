"""Whose document it is, as its name and opening pages show."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

from tieout.evidence.document import Document
from tieout.retrieval.names import CHINESE_LEGAL_NAME, LEGAL_NAME, PROPER_NAME, core_words, is_ordinary, spans_naming

_OPENING_CHARACTERS = 20_000
_COVER_CHARACTERS = 5_000
_REGISTRANT = re.compile(r"\(\s*exact name of", re.I)
_ON_FORM = re.compile(r"securities and exchange commission", re.I)
_LISTING = re.compile(r"[(\[](?i:NYSE|Nasdaq|LSE|TSX|ASX|HKEX|OTC)[\w ]{0,24}: ?([A-Z\d]{1,6})\b")
_SYMBOL_ROW = re.compile(
    r"(?im:(?:common|ordinary) (?:stock|shares?)).{0,80}?\s([A-Z]{1,5})\s+(?i:the )?(?i:new york|nasdaq|nyse)"
)
_SYMBOL = re.compile(r"symbol:? [\"“]?([A-Z]{1,5})\b|(?:证券|股票|公司)(?:简称|代码)[:：\s]+([一-鿿]{2,6}|\d{5,6})")
_DEFINITION = re.compile(r"\([^()]{0,80}[“\"][^()]{1,120}\)")
_FILED_AS = re.compile(r"([A-Za-z][A-Za-z&_ -]+?)[_ -]*(?:FY|Q[1-4][_ -]?)?(?:19|20)\d\d(?!\d)")
_KIND_OF_FILE = re.compile(
    r"annual|quarter|report|filing|form|result|earnings|financial|^(?:doc|file|scan|FY|AR)$", re.I
)
_ANNOUNCER = re.compile(rf"^({PROPER_NAME}),? (?i:reports|announces)\b", re.M)
_NOT_THE_NAME = re.compile(
    r".*(?:\d{3}|_{3}|\b(?i:between|by|to|for|from|with|dear|report|statements?|agreement|10-[KQ])\b"
    r"|\b(?:Director|Officer|President|Head|Secretary)\b.* of)[\s:]+"
)
_NOT_A_COMPANY = re.compile(
    r"\b(?:stock (?:market|exchange)|nasdaq|LLP)\b"
    r"|(?:reporting|growth|shell|liability|public|private) (?:company|limited)"
    r"|^(?:the|our|an?|this|total|parent|delaware|nevada) (?:company|corporation)|会计师|律师",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Identity:
    company: str | None = None
    symbols: tuple[str, ...] = ()  # Tickers, and the short name under which a Chinese company is listed.
    nicknames: tuple[str, ...] = ()  # In lower case: what the document, or the name of its file, calls it.

    def mentions(self, text: str) -> list[tuple[int, int]]:
        """The spans of `text` that name the company: in full, shortened, by its initials or by its ticker."""
        return spans_naming(self.company, text, self.symbols, self.nicknames) if self.company else []


def identity_of(document: Document) -> Identity:
    opening = opening_of(document, _OPENING_CHARACTERS)
    cover = opening[:_COVER_CHARACTERS]
    company = (
        _registrant(cover)
        or _listed(cover)
        or _most_named(opening, document.file)
        or _announcer(cover)
        or _named_by_file(document.file, opening)
    )
    if not company:
        return Identity()
    symbols = [found[1] for found in _SYMBOL_ROW.finditer(cover)]
    symbols += [found[1] or found[2] for found in _SYMBOL.finditer(opening)]
    for found in _LISTING.finditer(cover):  # A release may give a partner's ticker too.
        if spans_naming(company, cover[max(0, found.start() - len(company) - 12) : found.start()]):
            symbols.append(found[1])
    nicknames = _defined_names(company, opening)
    filed_as = _FILED_AS.match(PurePosixPath(document.file).name)
    if filed_as and _ON_FORM.search(cover) and not _KIND_OF_FILE.search(filed_as[1]):
        nicknames.append("".join(core_words(filed_as[1])))  # The company may since have been renamed.
    return Identity(company, tuple(dict.fromkeys(symbols)), tuple(dict.fromkeys(map(str.casefold, nicknames))))


def _defined_names(company: str, opening: str) -> list[str]:
    """As in: The Mabel Thorne Company (“Thorne” or the “Company”)."""
    words = {word.casefold() for word in core_words(company)}
    return [
        term
        for found in _DEFINITION.finditer(opening)
        for term in re.findall(r"[“\"](\w+)[,.]?[”\"]", found[0])
        if term.casefold() in words and not is_ordinary(term)
        if spans_naming(company, opening[max(0, found.start() - len(company) - 40) : found.start()])
    ]


def opening_of(document: Document, characters: int) -> str:
    """About that much of the document's start, a block to a line."""
    lines, length = [], 0
    for block in document.blocks:
        lines.append(" ".join(block.text[:characters].split()))
        length += len(block.text)
        if length > characters:
            break
    return "\n".join(lines)


def _registrant(cover: str) -> str | None:
    """The name that a filing's cover labels as the registrant's. Some covers have a logo in its place."""
    if not (label := _REGISTRANT.search(cover)):
        return None
    line = cover[: label.start()].rstrip("_-— \n").rpartition("\n")[2]
    name = _NOT_THE_NAME.sub("", line + " ", count=1).strip("_-— ")
    return name.replace(" .", ".") if core_words(name) and len(name) < 80 else None


def _listed(cover: str) -> str | None:
    if not (listing := _LISTING.search(cover)):
        return None
    before = re.sub(r"\([^()]*\)\s*$", "", cover[max(0, listing.start() - 160) : listing.start()]).rstrip()
    found = re.search(rf"(?:{LEGAL_NAME.pattern}|(?<![\w.&-]){PROPER_NAME})$", before)
    return found[0] if found else None


def _most_named(opening: str, file: str) -> str | None:
    """The company that the file is named after, else the one named most, else the first."""
    found = [_NOT_THE_NAME.sub("", name, count=1) for name in LEGAL_NAME.findall(opening)]
    found += [] if opening.isascii() else CHINESE_LEGAL_NAME.findall(opening)
    names = Counter(name for name in found if not _NOT_A_COMPANY.search(name))
    title = PurePosixPath(file).stem.replace("_", " ")
    return max(names, key=lambda name: (bool(spans_naming(name, title)), names[name]), default=None)


def _announcer(cover: str) -> str | None:
    found = _ANNOUNCER.search(cover[:500])
    return found[1] if found and not all(map(is_ordinary, core_words(found[1]))) else None


def _named_by_file(file: str, opening: str) -> str | None:
    """The words before the year in a name such as "acme_2023.pdf", if the text too writes them as a name."""
    stem = _FILED_AS.match(PurePosixPath(file).name)
    letters = re.findall(r"[A-Za-z]", stem[1]) if stem else []
    if len(letters) < 3:
        return None
    written: list[str] = re.findall(r"\b" + r"[ &.-]{0,3}".join(letters) + r"\b", opening, re.I)
    is_name = len(written) > 1 and not any(word.islower() or is_ordinary(word) for word in written)
    return written[0] if is_name else None
