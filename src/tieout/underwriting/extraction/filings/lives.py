"""The life over which a company depreciates its GPUs, from a table of asset classes or from a sentence."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tieout.checking.language.cues import folded
from tieout.evidence.numbers import Figure
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.filings.vocabulary import cues
from tieout.underwriting.extraction.ranker import LABELLED, NAMED
from tieout.underwriting.extraction.statements import Statement

_FIELD = "gpu_useful_life_years"
_TABLE_BLOCKS = 16  # From the words "useful life" to the last row of their table.
_LONGEST_LINE = 90  # Characters, in a table that was copied as text.
_CHANGED = 0.5  # A new estimate outranks the table that it has not reached yet.
_RANGE = re.compile(r"(?:\d|two|three|four|five|six)\)?(?: years)? ?(?:-|–|—|to|and) ?$")
_RANGE_GOES_ON = re.compile(r" ?(?:-|–|—|to) ?(?:\d|three|four|five|six|seven|ten)")
_NEXT_CLASS = re.compile(r"[;,]| and | while ")


def useful_life(filing: Filing) -> list[Statement]:
    """The life of the class that is most plainly GPUs. If two such lives differ, neither is taken."""
    found = [statement for statement in (*_tabled(filing), *_told(filing)) if statement]
    best = [statement for statement in found if statement.score == max(other.score for other in found)]
    return best[:1] if len({statement.fact.value for statement in best}) == 1 else []


def _score(asset_class: str) -> float | None:
    if cues("lives.gpus").search(asset_class):
        return LABELLED
    return NAMED if cues("lives.servers").search(asset_class) and not cues("lives.others").search(asset_class) else None


def _tabled(filing: Filing) -> Iterator[Statement | None]:
    blocks = filing.document.blocks
    below = {row for number in filing.blocks_with("lives.captions") for row in range(number, number + _TABLE_BLOCKS)}
    for number in sorted(below):
        for mention in filing.by_block.get(number, ()):
            figure, text = mention.figure, filing.texts[number]
            is_line = bool(blocks[number].cells) or (len(text) < _LONGEST_LINE and not text.endswith("."))
            if figure.kind == "number" and figure.alone and cues("lives.column").search(folded(figure.column)):
                figure = replace(figure.scaled(1 / figure.scale), kind="duration", unit="years")
            score = _is_one_life(figure, text) and is_line and _score(folded(figure.label) or text[: figure.start])
            if score:
                yield filing.figure_statement(_FIELD, figure, mention.evidence(), score=score)


def _told(filing: Filing) -> Iterator[Statement | None]:
    for sentence in filing.sentences("lives.anchors"):
        if not sentence.has("lives.topic") or sentence.has("lives.unless"):
            continue
        for figure in sentence.of_kind("duration"):
            if sentence.has("lives.changed"):
                is_new = figure.unit == "years" and sentence.says("lives.new", figure)
                leading = sentence.between(sentence.start, figure.start)
                score = is_new and (_score(leading.rpartition("useful li")[2]) or _score(leading))
                score = score and score + _CHANGED
            else:
                score = _is_one_life(figure, filing.texts[sentence.block]) and _score(_class_of(sentence, figure))
            if score:
                yield filing.figure_statement(_FIELD, figure, sentence.quote(figure.start), score=score)


def _is_one_life(figure: Figure, text: str) -> bool:
    is_ranged = _RANGE.search(text[max(0, figure.start - 20) : figure.start]) or _RANGE_GOES_ON.match(text, figure.end)
    return figure.kind == "duration" and figure.unit in ("years", "months") and not is_ranged


def _class_of(sentence: Sentence, figure: Figure) -> str:
    """A list gives each class before its life, or each after it as in "five years for servers"."""
    following = sentence.between(figure.end, sentence.end)
    if following.startswith(" for "):
        return _NEXT_CLASS.split(following)[0]
    earlier = [other.end for other in sentence.of_kind("duration") if other.end <= figure.start]
    return sentence.between(max([sentence.start, *earlier]), figure.start).rpartition(";")[2]
