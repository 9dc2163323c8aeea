"""The short forms that a document defines, as in "Asia Pacific (APAC)", and the roles that it gives its parties."""

import re
from collections.abc import Iterable, Mapping

from tieout.checking.language.words import Word, bag_of, words_in
from tieout.evidence.document import Document

Abbreviations = Mapping[str, tuple[Word, ...]]

_DEFINED = re.compile(r" \((?:the )?[\"“]?([A-Z][A-Za-z&\d-]{0,8}[A-Z][A-Za-z\d]{0,3})[\"”]?[),;]")
_ROLE = re.compile(r"\((?:the )?[\"“](?P<role>(?!Company|Agreement)[A-Z][a-z]+)[\"”]\)")
_PARTY = re.compile(
    r"(?P<name>(?:[A-Z][\w&'’-]* ){0,5}[A-Z][\w&'’-]*),? "
    r"(?:Inc|LLC|Ltd|Limited|Corp|Corporation|L\.?P|GmbH|plc|AG|Oy|AB|[BN]\.?V|Pty Ltd|Pte\. Ltd)\b\.?"
    rf"(?:, [^()]{{0,120}})? {_ROLE.pattern}"
)
_LONGEST_NAME = 90  # Characters.


def abbreviations_in(document: Document) -> Abbreviations:
    """The words that each short form stands for, by the short form's term."""
    defined: dict[str, tuple[Word, ...]] = {}
    for block in document.blocks:
        for found in _DEFINED.finditer(block.text):
            short = words_in(found[1])
            if len(short) == 1 and short[0].kind == "name" and short[0].term not in defined:
                name = _long_form(found[1], block.text[max(0, found.start() - _LONGEST_NAME) : found.start()])
                if words := words_in(name):
                    defined[short[0].term] = tuple(words)
        for found in _PARTY.finditer(block.text) if _ROLE.search(block.text) else ():
            role, names = words_in(found["role"]), bag_of(words_in(found["name"]))
            if len(role) == 1 and role[0].term not in defined and role[0].term not in names:
                party = role[0]._replace(
                    kind="name", keys=(*role[0].keys, *sorted(names)), offers=(*role[0].offers, *sorted(names))
                )
                defined[party.term] = (party,)
    return defined


def _long_form(short: str, before: str) -> str:
    """The shortest run of words before the bracket that holds the short form's letters in order."""
    letters = [re.escape(letter) for letter in short.removesuffix("s") if letter.isalnum()]
    spelt = re.compile("".join(f"[^{letter}]*{letter}" if n else letter for n, letter in enumerate(letters)), re.I)
    starts = [word.start() for word in re.finditer(r"\b\w", before)][-2 * len(letters) - 2 :]
    return next((before[start:] for start in reversed(starts) if spelt.match(before, start)), "")


def spelt_out(words: Iterable[Word], abbreviations: Abbreviations) -> tuple[Word, ...]:
    """The words, with each short form replaced by what it stands for."""
    return tuple(
        full._replace(start=word.start, end=word.end) if word.term in abbreviations else word
        for word in words
        for full in abbreviations.get(word.term, (word,))
    )
