"""How Chinese decks, studies and mail give a figure: rounded, and beside a bare name in place of a table's label."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from tieout.checking.language.cues import FIGURE, folded
from tieout.checking.mentions import Mention, plain_label
from tieout.evidence.numbers import Figure
from tieout.evidence.periods import Period, period_in
from tieout.underwriting.cues import data_file

_WORDS = data_file("words")
_NAME_BEFORE = re.compile(
    rf"(?:^|[，。；、：:｜|·\t\s])(?:{_WORDS['zh_before_a_label']}){{0,3}}"
    rf"([^，。；、：:｜|·\t\s]{{2,16}}?){_WORDS['zh_is']}$"
)
_CAPTION_AFTER = re.compile(r"[+卡张台]{0,2}\s([^，。；、\t]{3,20})")
_OR_MORE = re.compile(r"[+余多]|左右|上下|出头")
_REACH = 40  # Characters.
_SMALLEST_ROUNDED_SUM = 1e6


def as_pitched(mentions: Iterable[Mention], dated: date | None) -> Iterator[Mention]:
    for mention in mentions:
        if mention.figure.alone:
            yield mention
        else:
            text = mention.document.blocks[mention.block].text
            figure = _rounded(mention.figure, text)
            if dated and not figure.period and "去年" in mention.phrase.partition(FIGURE)[0]:
                figure = replace(figure, period=Period(dated.year - 1))
            yield _named(replace(mention, figure=figure), text)


def _rounded(figure: Figure, text: str) -> Figure:
    """The noughts that end a large sum are not measured digits."""
    precision = figure.precision
    while figure.kind != "date" and abs(figure.value) >= _SMALLEST_ROUNDED_SUM and not figure.value % (10 * precision):
        precision *= 10
    is_approximate = figure.approximate or _OR_MORE.match(text, figure.end) is not None
    return replace(figure, precision=precision, approximate=is_approximate)


def _named(mention: Mention, text: str) -> Mention:
    figure = mention.figure
    is_tile = figure.start <= 1 and mention.document.blocks[mention.block].slide
    if is_tile and (caption := _CAPTION_AFTER.fullmatch(text, figure.end)):
        return replace(
            mention,
            figure=replace(figure, period=figure.period or period_in(caption[1])),
            labels=(plain_label(caption[1]),),
            phrase=f"{folded(caption[1])}: {FIGURE}{mention.phrase.partition(FIGURE)[2]}",
        )
    name = _NAME_BEFORE.search(text[max(0, figure.start - _REACH) : figure.start])
    return replace(mention, labels=(*mention.labels, plain_label(name[1]))) if name else mention
