"""Page numbers as printed, which may differ from positions in the file."""

import re
from collections import defaultdict
from itertools import groupby

from tieout.evidence.document import Document

_EDGE_BLOCKS = 3
_SURE_RUN = 5  # Pages.
_LONGEST_FOOTER = 120  # Characters.
_AT_AN_END = re.compile(
    r"^\W*(\d{1,4})(?![\d,.%])|(?<![\d,.$(-])(\d{1,4})[\s—–-]*$|[Pp]age (\d{1,4})|第\s?(\d{1,4})\s?页"
)


def printed_pages(document: Document) -> dict[int, list[int]]:
    """The positions of the pages that bear each number, judged by runs of pages whose numbers keep step."""
    in_step: dict[int, set[int]] = defaultdict(set)  # Positions, by how far they are ahead of their numbers.
    length = 0
    for position, group in groupby(document.blocks, lambda block: block.page or 0):
        blocks, length = list(group), position
        for block in (*blocks[:_EDGE_BLOCKS], *blocks[-_EDGE_BLOCKS:]):
            for groups in _AT_AN_END.findall(block.text) if len(block.text) <= _LONGEST_FOOTER else ():
                in_step[position - int("".join(groups))].add(position)
    positions = defaultdict(list)
    for offset, seen in in_step.items():
        span = range(min(seen), max(seen) + 1)
        if len(seen) >= max(2, min(_SURE_RUN, length // 4), len(span) / 2):
            for position in span:  # A page in the middle may have lost its footer in the reading.
                positions[position - offset].append(position)
    return dict(positions)
