"""Cards that only quote, and how a source is named in a sentence."""

from pathlib import PurePosixPath
from textwrap import shorten

from tieout.checking.passages import Passage, Source
from tieout.evidence.claims import Claim
from tieout.evidence.document import Document
from tieout.evidence.sentences import sentences
from tieout.researching.cards import Card, Looking, Stance
from tieout.researching.wording import Wording
from tieout.retrieval.filings import filing_of
from tieout.web.hosts import host_of

_TITLE_BLOCKS, _LONGEST_TITLE = 12, 70


def speaker(source: Source) -> str:
    """A company speaks in its own reports. Any other source goes by its site, or by a name that is no mere number."""
    document = source.document
    if document.url:
        return host_of(document.url).removeprefix("www.")
    if source.identity.company and filing_of(document):
        return source.identity.company
    is_a_number = not any(map(str.isalpha, PurePosixPath(document.file).stem))
    title = title_of(document)
    return (
        f"‘{shorten(title, _LONGEST_TITLE, placeholder='…').rstrip('.')}’"
        if is_a_number and " " in title
        else PurePosixPath(document.file).name
    )


def title_of(document: Document) -> str:
    """Its first sentence or heading."""
    first = next((block.text for block in document.blocks[:_TITLE_BLOCKS] if block.kind != "margin" and block.text), "")
    return first[: sentences(first)[0][1]] if first else ""


def one_line(text: str) -> str:
    return " ".join(text.replace("\t", " | ").split()).lstrip("•·▪● ")


def quoting(looking: Looking, passage: Passage, stance: Stance, focus: int = 0) -> Card:
    quote = passage.quoted(focus)
    who = speaker(passage.source)
    text = Wording(looking.language)("says", who=who, quote=one_line(quote.quote))
    return Card.of(looking.step, stance, Claim(text=text, kind="fact", evidence=(quote.id,)), [quote], labels=[who])
