"""A slide's headline figures, each of which stands alone in a box above its caption."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout.checking.language.cues import FIGURE, folded
from tieout.checking.mentions import Mention, plain_label
from tieout.evidence.chinese import has_chinese
from tieout.evidence.document import Block
from tieout.evidence.periods import period_in

_CAPTION_WORDS = 8
_FEWEST_CHARACTERS, _CAPTION_CHARACTERS = 3, 20  # Of Chinese. Fewer are only a figure's unit.
_SPARE_CHARACTERS = 2  # Beside the figure, such as a "~" or a "+".


def with_captions(mentions: Sequence[Mention]) -> Iterator[Mention]:
    """Captions may stand above their figures instead. So a row of tiles is read only if it opens with a figure."""
    last_caption = None
    for mention in mentions:
        blocks, number, figure = mention.document.blocks, mention.block, mention.figure
        block = blocks[number]
        is_tile = block.slide and not block.cells and len(block.text) <= figure.end - figure.start + _SPARE_CHARACTERS
        if (
            is_tile
            and figure.kind != "date"
            and (number - 1 == last_caption or not _is_caption(blocks, number - 1, block))
            and _is_caption(blocks, number + 1, block)
        ):
            last_caption = number + 1
            yield _captioned(mention, blocks[last_caption].text)
        else:
            yield mention


def _is_caption(blocks: Sequence[Block], number: int, tile: Block) -> bool:
    if not 0 <= number < len(blocks):
        return False
    block = blocks[number]
    if has_chinese(block.text):
        is_short = len(block.text) <= _CAPTION_CHARACTERS and sum(map(has_chinese, block.text)) >= _FEWEST_CHARACTERS
    else:
        is_short = len(block.text.split()) <= _CAPTION_WORDS and block.text[:1].isalpha()
    return block.slide == tile.slide and block.kind == "paragraph" and not block.hidden and is_short


def _captioned(mention: Mention, caption: str) -> Mention:
    phrase = f"{folded(caption)}: {FIGURE}" if has_chinese(caption) else f"{FIGURE} {folded(caption)}"
    return replace(
        mention,
        figure=replace(mention.figure, label=caption, period=period_in(caption)),
        labels=(plain_label(caption.partition(",")[0]),),
        phrase=phrase,
        around=f"{mention.section} ; {phrase}",
    )
