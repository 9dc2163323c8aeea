"""Where a draft's text cites something: brackets, links, note marks and attributions."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tieout.review.references import (
    FILE_ENDING,
    KIND_OF_DOCUMENT,
    URL,
    Reference,
    has_pages,
    has_section,
    is_surely_a_source,
    names_a_document,
    references_in,
)
from tieout.review.screening import has_verb, states_an_amount
from tieout.review.shelf import Shelf

LINK = re.compile(
    r"(?P<picture>!)?\[(?P<words>[^\[\]]{0,300})\]"
    r"(?:\((?:<(?P<wrapped>[^<>]*)>|(?P<target>(?:[^()\"]|\([^()]*\))*))(?:\s*\"[^\"]*\")?\)"
    r"|\[(?P<label>(?!\d+\])[\w -]+)\])"
)
SOURCE_LABEL = r"[*_]*(?:(?i:(?:data )?sources?)[*_]*\s?:|(?:资料|数据|信息)?来源[*_]*[:：]|出处[:：])[*_]*\s*"
NOT_LISTED = "\0"
"""Opens the reference of a mark such as "[7]" for which the draft has no note."""

_MOST_CLAUSES, _LONGEST_RANGE = 5, 20
_BRACKETS = re.compile(
    r"[(（](?P<round>(?:[^()（）]|[(（][^()（）]*[)）]){1,400})[)）]|[\[【](?P<square>[^\[\]【】]{1,200})[\]】](?![(\[])"
)
_MARK = re.compile(
    r"\[(?P<note>\^[\w-]+)\]|[\[【［](?P<listed>\d{1,3}(?:\s?[-–,，]\s?\d{1,3})*)[\]】］](?!\()"
    r"|<sup>\[?(?P<tagged>[\d, ]+)\]?</sup>|(?P<raised>[⁰¹²³⁴-⁹]+)"
    r"|(?:(?<=[a-z%)”][.,])|(?<=[。%]))(?P<run_on>\d{1,2})(?=\s|$)"  # A PDF's superscript reads as a plain digit.
)
_BARE_URL = re.compile(rf"<?({URL.pattern})>?", re.I)
_INTRODUCED = re.compile(rf"{SOURCE_LABEL}|(?i:see(?: also)?|cf\.|per|according to) |[详参]?见|根?据")
_AUTHOR_AND_YEAR = re.compile(r"(?!Q\d|[FC]Y|Fiscal)[A-Z][\w&.’' -]{1,40}[a-z.A-Z], (?:19|20)\d\d[a-z]?")
_DESCRIBES = re.compile(
    r"(?:an?|the “|under|in|on|by|with|including|excluding|before|after|not?|each|both) |.*[\"“]", re.I
)
_ATTRIBUTION = re.compile(
    r"(?:\b(?:According to|Per|As (?:stated|reported|shown|disclosed) (?:in|on)) |(?<![一-鿿])根?据)"
    r"(?P<opening>(?:[^,，。]|, (?=pp?\.|page|slide)){2,120}?)(?:显示|披露)?[,，] ?(?=\S)"
    r"|,? (?:according to|per(?= the| its)) (?P<closing>[^,;]{2,100}?(?:, pp?\. ?[\d–-]+)?)(?=\.(?:\s[A-Z]|$)|$)"
)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    references: tuple[str, ...]
    is_aside: bool = True  # Whether the sentence reads whole without these words.
    opens_sentence: bool = False


def mentions_in(text: str, notes: Mapping[str, str], shelf: Shelf) -> list[Mention]:
    """In order. `notes` has the reference that each note or list entry gives: blank if it only explains."""
    found: list[Mention] = []
    taken: set[int] = set()
    for mention in (
        *_attributions(text, shelf),
        *_bracketed(text, notes, shelf),
        *_links(text, notes),
        *_marks(text, notes),
        *(Mention(*url.span(), (url[1],)) for url in _BARE_URL.finditer(text)),
    ):
        if taken.isdisjoint(span := range(mention.start, mention.end)):
            taken.update(span)
            found.append(mention)
    return sorted(found, key=lambda mention: mention.start)


def unlinked(text: str, notes: Mapping[str, str]) -> str:
    """A reference with each link as its words and its target."""
    spelt = LINK.sub(lambda link: f"{link['words']} {_target(link, notes)}", text)
    return re.sub(r"[*`<>]|\\(?=\W|_)|(?<!\w)_|_(?!\w)", "", spelt).strip()


def _attributions(text: str, shelf: Shelf) -> Iterator[Mention]:
    for match in _ATTRIBUTION.finditer(text):
        words = unlinked(match["opening"] or match["closing"], {})
        if names_a_document(words) and not states_an_amount(words) and not has_verb(words):
            is_named = is_surely_a_source(words) or any(map(shelf.holds, references_in(words)))
            if is_named:
                yield Mention(*match.span(), (words,), opens_sentence=bool(match["opening"]))


def _bracketed(text: str, notes: Mapping[str, str], shelf: Shelf) -> Iterator[Mention]:
    in_links = {at for link in LINK.finditer(text) for at in range(*link.span())}
    for match in _BRACKETS.finditer(text):
        if match.start() in in_links:
            continue
        # In "(up 4%; 10-K, p. 3)" only the end is a citation, and the rest is to be checked.
        inside = match["round"] or match["square"]
        for start in [0, *(gap.end() for gap in re.finditer(r"[;；，] ?|, ", inside))][:_MOST_CLAUSES]:
            words = unlinked(inside[start:], notes)
            if _is_citation(words, shelf):
                span = (match.start() + len(inside[:start].rstrip(" ")), match.end() - 1) if start else match.span()
                yield Mention(*span, (re.sub(rf"^(?:{SOURCE_LABEL})", "", words),))
                break


def _is_citation(words: str, shelf: Shelf) -> bool:
    prose = re.sub(r"\S*[/_]\S*", "", URL.sub("", words))
    if states_an_amount(prose) or (has_verb(prose) and not FILE_ENDING.search(words) and words.isascii()):
        return False
    if has_pages(words) or re.match(SOURCE_LABEL, words) or _AUTHOR_AND_YEAR.fullmatch(words):
        return True
    if _DESCRIBES.match(words) or re.match("以下|下称|简称|不?含", words):
        return False
    first, *_ = *references_in(words), Reference("")
    if is_surely_a_source(words) or shelf.has_file_named(first.name) or (has_section(words) and shelf.holds(first)):
        return True
    return bool(KIND_OF_DOCUMENT.search(words)) and bool(
        has_section(words) or _INTRODUCED.match(words) or _ends_in_a_kind(words) or shelf.holds(first)
    )


def _ends_in_a_kind(words: str) -> bool:
    name = re.split("[,，]", words)[0]
    return len(name.split()) <= 4 and any(kind.end() == len(name) for kind in KIND_OF_DOCUMENT.finditer(name))


def _links(text: str, notes: Mapping[str, str]) -> Iterator[Mention]:
    for link in LINK.finditer(text):
        words, target = link["words"], _target(link, notes)
        if not link["picture"] and target and not target.startswith(("#", "mailto:")):
            is_label = re.fullmatch(r"(?i:source|link|ref|here|来源)|\^?\d{1,3}", words) or has_pages(words)
            ends_sentence = re.match(r"[.。](?:\s|$)|$", text[link.end() : link.end() + 2])
            is_object = re.search(r"\b(?:the|its|an?|of|in|to|per)\s$", text[max(0, link.start() - 5) : link.start()])
            is_aside = bool(is_label or (names_a_document(words) and ends_sentence)) and not is_object
            is_title = is_aside or names_a_document(words)
            reference = f"{words} {target}" if is_title and (URL.match(target) or has_pages(words)) else target
            yield Mention(*link.span(), (unlinked(reference, notes),), is_aside and not states_an_amount(words))


def _target(link: re.Match[str], notes: Mapping[str, str]) -> str:
    return (link["wrapped"] or link["target"] or notes.get((link["label"] or "").casefold(), "")).strip()


def _marks(text: str, notes: Mapping[str, str]) -> Iterator[Mention]:
    for mark in _MARK.finditer(text):
        written = unicodedata.normalize("NFKC", mark[mark.lastgroup or 0]).casefold()
        labels = [written]
        if not mark["note"]:
            ranges = re.findall(r"(\d+)(?:\s?[-–]\s?(\d+))?", written)
            labels = [
                str(n) for first, last in ranges for n in range(int(first), int(last or first) + 1)[:_LONGEST_RANGE]
            ]
        if mark["note"] or mark["listed"] or all(label in notes for label in labels):
            yield Mention(*mark.span(), tuple(notes.get(n, f"{NOT_LISTED}[{n.lstrip('^')}]") for n in labels))
