"""The day on which a page says that it was published. Nothing is guessed: most dates on a page are of other things."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain, islice

from lxml.html import HtmlElement

from tieout.evidence.periods import dates_in
from tieout.readers.html import pieces_of
from tieout.readers.webpage import furniture_of

_METAS = (
    "citation_publication_date", "citation_date", "citation_online_date", "article:published_time",
    "og:published_time", "prism.publicationdate", "dcterms.issued", "dc.date.issued", "dc.date", "parsely-pub-date",
    "pubdate", "publishdate", "publish_date", "publish-date", "firstpublishedtime",
)  # fmt: skip
_OPENING_LINES = 10
_LONGEST_BYLINE, _LONGEST_LABEL = 120, 20  # Characters.
_LABEL = re.compile(
    r"(?:\b(?:published|posted|released|issued)(?: online)?(?: on)?|\b(?:publication|release) date|^date"
    r"|(?:发布|发表|刊登)(?:时间|日期|于)|^(?:时间|日期))\s?[:：]?\s?(?:\w+day,? )?$",
    re.I,
)
_PLACE = re.compile(r"[A-Z]{3}[\w .,&/'-]{0,60}(?:,|[-–—]|--\([A-Z ]+\)--)\s?\(?$")
_AFTER_DATELINE = re.compile(r"\)?\s?(?:/[\w -]+/|\([A-Za-z ]+\))?\s?[-–—]")
_BYLINE = re.compile(r"(?:By .{3,60}[|·•,–—-]\s?)?(?:\w+day,? )?")
_AFTER_BYLINE = re.compile(r",?(?:\s?(?:at )?\d\d?:\d\d.{0,40}|\s?[|·•].*|\s来源.*)?")
_LEAD_IN = re.compile(r"(?:[:：]|\b(?:of|at|on|to|ended|ending|until|through|due|date)|截至)$", re.I)
_OTHER_EVENT = re.compile(r"updated|modified|revised|reviewed|accessed|effective|deadline|©|更新|修改|修订", re.I)


def published_on(root: HtmlElement, metas: Mapping[str, Sequence[str]]) -> date | None:
    declared = chain((content for name in _METAS for content in metas.get(name, ())), _linked_data(root))
    return next(filter(None, map(_day_in, declared)), None) or _shown(root)


def _day_in(text: str) -> date | None:
    """A whole date only: a month or a year names no day."""
    return next((mention.day for mention in dates_in(text) if mention.days == 1), None)


def _linked_data(root: HtmlElement) -> Iterator[str]:
    """From the page's own JSON-LD entries. One that is nested in another is of a comment or a related story."""
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            data = json.loads(script.text or "", strict=False)
            entries = data.get("@graph", data) if isinstance(data, dict) else data
            for entry in entries if isinstance(entries, list) else [entries]:
                if isinstance(entry, dict) and entry.get("@type") not in ("WebSite", "Comment", "Review"):
                    yield str(entry.get("datePublished", ""))


def _shown(root: HtmlElement) -> date | None:
    furniture = furniture_of(root)
    own = (piece for piece in pieces_of(root, furniture) if piece.role in ("text", "heading") and not piece.hidden)
    opening = [piece.text for piece in islice(own, _OPENING_LINES)]
    stamps = (
        stamp.get("datetime") or stamp.get("content") or stamp.text_content()
        for stamp in root.xpath("//time | //*[@itemprop='datePublished']")
        if furniture.isdisjoint(stamp.iterancestors()) and _is_of_publication(stamp, opening)
    )
    days = set(filter(None, map(_day_in, stamps))) or set(filter(None, map(_dateline, opening, ["", *opening])))
    return days.pop() if len(days) == 1 else None  # Several days make it a list of stories.


def _is_of_publication(stamp: HtmlElement, opening: Sequence[str]) -> bool:
    if "pubdate" in stamp.attrib or stamp.get("itemprop") == "datePublished":
        return True
    shown, marks = " ".join(stamp.text_content().split()), f"{stamp.get('class')} {stamp.get('itemprop')}"
    line = next((line for line in opening if shown and shown in line), "")
    is_byline = 0 < len(line) <= _LONGEST_BYLINE and not line.endswith((".", "。"))
    lead = line.partition(shown)[0] if is_byline else ""
    return is_byline and not _OTHER_EVENT.search(f"{lead} {shown} {'' if 'published' in marks else marks}")


def _dateline(line: str, above: str) -> date | None:
    """As in "Published: 3 March 2025", "AUSTIN, March 3, 2025 /Wire/ --", or a date that stands alone."""
    for mention in dates_in(line[: 2 * _LONGEST_BYLINE]):
        before, after = line[: mention.start], line[mention.end :]
        is_labelled = _LABEL.search(before) and len(line) <= _LONGEST_BYLINE and not line.endswith((".", "。"))
        is_wire = _PLACE.match(before) and _AFTER_DATELINE.match(after)
        is_alone = _BYLINE.fullmatch(before) and _AFTER_BYLINE.fullmatch(after) and not _leads_on(above)
        if mention.days == 1 and (is_labelled or is_wire or is_alone) and not _OTHER_EVENT.search(before):
            return mention.day
    return None


def _leads_on(line: str) -> bool:
    """Whether it makes the date below it that of something else, as "For the year ended" does."""
    is_label = len(line) < _LONGEST_LABEL and _OTHER_EVENT.search(line) and not _day_in(line)
    return bool(is_label or _LEAD_IN.search(line)) and not _LABEL.search(line)
