"""The date of a document that is not in Chinese."""

import re
from datetime import date
from pathlib import PurePosixPath

from tieout.evidence.document import Document
from tieout.evidence.periods import dates_in

_DATED_BLOCKS, _TITLE_BLOCKS = 12, 8
_DATING = re.compile(
    r"(?:(?:^|order |report |issue |quote )date|dated|as of|made(?: on)?|entered into(?: on)?"
    r"|issued(?: on)?|signed it on|form|draft)\W+(?:\w+\W+)?$",
    re.I,
)


def date_of(document: Document) -> date | None:
    """The day that the opening lines call the document's date, or that its title or name gives."""
    name = PurePosixPath(document.file).name.replace("_", " ")
    for place, text in enumerate((*(block.text[:400] for block in document.blocks[:_DATED_BLOCKS]), name)):
        is_title = text is name or (place < _TITLE_BLOCKS and len(text) < 130 and "\t" not in text)
        for mention in dates_in(text, day_first=document.conventions.day_first):
            is_exact = mention.days == 1 or name.lower().endswith(".pptx")
            if (
                mention.day
                and is_exact
                and (is_title or _DATING.search(text, max(0, mention.start - 30), mention.start))
            ):
                return mention.day
    return None
