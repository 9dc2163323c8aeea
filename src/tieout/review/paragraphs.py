"""A paragraph's sentences, each entered as a claim or as left out."""

import re
from collections.abc import Iterator, Sequence

from tieout.reports.checked import Position, Stretch
from tieout.review.prose import Sentence
from tieout.review.screening import has_verb, states_an_amount, why_left_out
from tieout.review.worksheet import Worksheet

_RUN_IN_HEADING = re.compile(r"\*\*([^*\d]{1,40}?)(?:[:：]\*\*|\*\*[:：])|\*\*((?:[^*\d ]+ ){0,2}[^*\d ]+)[.。]\*\*")
_LONGEST_HAN_LABEL = 5  # Characters. Beyond it, words in bold are a sentence.
_MOST_EARLIER_SENTENCES = 8


def enter_prose(
    sheet: Worksheet, text: str, over: Sequence[Sentence], title: str, place: Position
) -> Iterator[Stretch]:
    """`over` is what the text stands under, nearest first: a list's lead-in, and the heading."""
    inherited = next((line.references for line in over if line.references), ())
    earlier: list[str] = []
    label = _run_in_heading(text) if sheet.is_markdown else ""
    for sentence in (sentence for sentence in sheet.prose(text).sentences() if sentence.shown):
        statement, is_cited = sentence.plain, bool(sentence.references)
        reason = why_left_out(statement, is_cited=is_cited) if statement.strip(".。") else "reference"
        if label and not earlier and reason in (None, "label"):
            rest = statement.removeprefix(label).lstrip(".:。： ")
            if not rest:
                reason = "heading"
            elif rest[0].isupper() and has_verb(rest):
                statement, earlier, reason = rest, [label], why_left_out(rest, is_cited=is_cited)
        if reason:
            yield sheet.leave(sentence, reason, place)
        else:
            context = [*earlier[:_MOST_EARLIER_SENTENCES], *(line.plain for line in over), title]
            yield sheet.claim(sentence, statement, context, inherited, place)
        earlier.insert(0, statement)


def enter_aside(sheet: Worksheet, text: str, reason: str, title: str, place: Position) -> Iterator[Stretch]:
    """A reference or a running footer is full of numbers, so only an amount makes a claim of it."""
    prose = sheet.prose(text)
    for sentence in prose.sentences() if states_an_amount(prose.whole().plain) else [prose.whole()]:
        if states_an_amount(sentence.plain):
            yield sheet.claim(sentence, sentence.plain, [title], (), place)
        else:
            yield sheet.leave(sentence, reason, place)


def _run_in_heading(text: str) -> str:
    """The words of "**Power.** The site has…", unless they say something themselves."""
    bold = _RUN_IN_HEADING.match(text)
    label = (bold[1] or bold[2]) if bold else ""
    return "" if has_verb(label) or (not label.isascii() and len(label) > _LONGEST_HAN_LABEL) else label
