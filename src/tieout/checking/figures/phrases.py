"""The entries of a sentence, in a paragraph or in a table's cell."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tieout.checking.figures.entries import Entry, Telling
from tieout.checking.language.abbreviations import spelt_out
from tieout.checking.language.assertions import Assertion, Sentence
from tieout.checking.language.meanings import with_implied_metric
from tieout.checking.language.signs import sign_in
from tieout.checking.language.words import Word, bag_of, number_word, words_in
from tieout.checking.passages import Passage
from tieout.evidence.fiscal import When, completed, whens_in
from tieout.evidence.sentences import sentences

_OUTLOOK = re.compile(r"guidance$|outlook$|^forecast|业绩预告|盈利预测", re.I)
_PRESENT = re.compile(r"\b(?:is|are|has|have|employs?|operates?)\b(?! been| \w+ed\b)")
_DOUBT_AFTER = re.compile(
    r"[^,;:]{0,80}?\b(?:(?P<forecast>(?:is|are) (?:expected|forecast|projected))|may|could|might)\b"
)
_TELLINGS: dict[str, Telling] = {"forecast": "forecast", "hedge": "possibility", "negation": "denial"}
_CONTEXT_CHARACTERS, _CONTEXT_SENTENCES, _LIST_ITEMS = 400, 3, 6


def phrase_entries(passage: Passage) -> Iterator[Entry]:
    if passage.block.kind != "row":
        yield from _entries(passage)
        return
    for cell in passage.block.cells:  # A term sheet's cells hold sentences, each about its row's label.
        for start, end in sentences(passage.block.text[cell.start : cell.end]):
            if any(not f.alone and start <= f.start - cell.start < end for f in passage.figures):
                yield from _entries(replace(passage, start=cell.start + start, end=cell.start + end))


def _entries(passage: Passage) -> Iterator[Entry]:
    if all(figure.kind == "date" for figure in passage.figures):
        return
    source, section, sentence = passage.source, passage.block.section, passage.sentence
    company = source.identity.mentions(sentence.text)
    whole = source.as_used(sentence.words, company)
    offered = bag_of((*whole, *(number_word(assertion.figure) for assertion in sentence.assertions)))
    label = source.label(f"{passage.figures[0].label} {passage.figures[0].column}")
    lead_in = _lead_in(passage)
    before = words_in(passage.block.text[max(0, passage.start - _CONTEXT_CHARACTERS) : passage.start])
    headings = (*source.label(section), *source.label(passage.segment), *source.title)
    around = bag_of((*headings, *lead_in, *spelt_out(before, source.abbreviations)))
    is_outlook = bool(_OUTLOOK.search(section)) or any(word.kind == "forecast" for word in lead_in)
    for assertion in sentence.assertions:
        if own := (*label, *with_implied_metric(source.as_used(assertion.words, company))):
            yield Entry(
                passage,
                assertion.figure,
                is_cell=False,
                own=own,
                frame=whole,
                bags=(bag_of(own), offered, around),
                role=assertion.role,
                direction=-1 if assertion.role == "change" and assertion.figure.value < 0 else assertion.direction,
                sign=sign_in(sentence.text, assertion),
                told_as="forecast" if is_outlook and not assertion.is_base else telling_of(sentence, assertion),
                when=_when(passage, assertion.when),
                since=assertion.since,
                is_base=assertion.is_base,
            )


def telling_of(sentence: Sentence, assertion: Assertion) -> Telling:
    for word in sentence.words_between(assertion.clause[0], assertion.figure.start):
        if word.kind in _TELLINGS and (word.kind != "negation" or word in assertion.words):
            return _TELLINGS[word.kind]
    if after := _DOUBT_AFTER.match(sentence.text, assertion.figure.end, assertion.clause[1]):
        is_subject = not re.search(
            r"\b(?:was|were|is|are|\w+ed)\b", sentence.text[assertion.clause[0] : assertion.figure.start]
        )
        return "fact" if not is_subject else "forecast" if after["forecast"] else "possibility"
    return "fact"


def _lead_in(passage: Passage) -> tuple[Word, ...]:
    """The words that introduce a list of which the passage is an item."""
    for block in reversed(passage.source.document.blocks[max(0, passage.index - _LIST_ITEMS) : passage.index]):
        if block.kind != "paragraph":
            break
        if block.text.endswith((":", "：")):
            return passage.source.label(block.text[-200:])
    return ()


def _when(passage: Passage, own: When | None) -> When | None:
    """A sentence about the past that names no period is about the last one named before it."""
    if (own and own.is_dated) or _PRESENT.search(passage.text):
        return own
    text = passage.block.text
    before = [text[start:end] for start, end in sentences(text) if end <= passage.start][-_CONTEXT_SENTENCES:]
    named = (when for said in (*reversed(before), passage.block.section) for when in whens_in(said))
    inherited = next((when for when in named if when.is_dated or when.closes), None)
    if own is None or inherited is None:
        return own or inherited
    return completed(own, When(year=inherited.year) if own.closes else replace(inherited, at_close=False))
