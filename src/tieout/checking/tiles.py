"""A slide's headline figures, each of which stands alone over its caption."""

import re

from tieout.evidence.chinese import has_chinese
from tieout.evidence.document import Block, Document

_BARE_FIGURE = re.compile(r"[≈~约超>]?\s?[¥￥]?\d[\d,.]*\s?[万亿]?(?:元|%|[kM]W|兆瓦|个月|[年卡张台])?\+?")
_LONGEST_CAPTION = 20  # Characters.
_REACH = 30  # Blocks.


def caption_of(document: Document, number: int) -> str:
    """The Chinese caption under a figure. If the slide's first figure has one above it, they may all be above."""
    block = document.blocks[number]
    if not block.slide or block.cells or not _BARE_FIGURE.fullmatch(block.text):
        return ""
    nearby = document.blocks[max(0, number - _REACH) : number + 2]
    slide = [other for other in nearby if other.slide == block.slide]
    first = next(place for place, other in enumerate(slide) if _BARE_FIGURE.fullmatch(other.text))
    is_headed = first > 1 and _is_caption(slide[first - 1]) and not re.search(r"\d", slide[first - 1].text)
    return slide[-1].text if slide[-1] is not block and _is_caption(slide[-1]) and not is_headed else ""


def _is_caption(block: Block) -> bool:
    is_short = len(block.text) <= _LONGEST_CAPTION and not _BARE_FIGURE.fullmatch(block.text)
    return is_short and block.kind == "paragraph" and has_chinese(block.text)
