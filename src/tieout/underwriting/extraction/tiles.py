"""A slide's headline figures, each of which stands alone in a box above its caption."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout.checking.language.cues import FIGURE, folded
from tieout.checking.mentions import Mention, plain_label
from tieout.evidence.chinese import has_chinese
from tieout.evidence.document import Block
from tieout.evidence.figures import is_value
from tieout.evidence.periods import period_in

_CAPTION_WORDS = 8
_FEWEST_TILES = 3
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
        elif caption := _caption_below(blocks, number, figure.start):
            yield _captioned(mention, caption)
        else:
            yield mention


def _caption_below(blocks: Sequence[Block], number: int, start: int) -> str | None:
    """On a page, tiles side by side are read as a row of figures, and then a row of their captions."""
    row = blocks[number]
    if not row.page or len(row.cells) < _FEWEST_TILES or not all(map(is_value, _texts(row))):
        return None
    alike = (b for b in blocks[number + 1 : number + 3] if b.page == row.page and len(b.cells) == len(row.cells))
    captions = next(map(_texts, alike), [])
    if not captions or any(map(is_value, captions)):
        return None
    return next(caption for cell, caption in zip(row.cells, captions, strict=True) if start <= cell.end)


def _texts(row: Block) -> list[str]:
    return [row.text[cell.start : cell.end] for cell in row.cells]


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
        figure=replace(mention.figure, label=caption, column="", period=period_in(caption)),
        labels=(plain_label(caption.partition(",")[0]),),
        phrase=phrase,
        around=f"{mention.section} ; {phrase}",
    )
