"""Cards that only quote, and how a source is named in a sentence."""

from tieout.checking.passages import Passage, Source
from tieout.evidence.claims import Claim
from tieout.researching.cards import Card, Looking, Stance
from tieout.researching.wording import Wording
from tieout.retrieval.filings import filing_of
from tieout.web.hosts import host_of


def speaker(source: Source) -> str:
    """A company speaks in its own reports. Any other source is known by its site or its name."""
    document = source.document
    if document.url:
        return host_of(document.url).removeprefix("www.")
    return (source.identity.company if source.identity.company and filing_of(document) else None) or document.file


def one_line(text: str) -> str:
    return " ".join(text.replace("\t", " | ").split()).lstrip("•·▪● ")


def quoting(looking: Looking, passage: Passage, stance: Stance, focus: int = 0) -> Card:
    quote = passage.quoted(focus)
    text = Wording(looking.language)("says", who=speaker(passage.source), quote=one_line(quote.quote))
    return Card.of(looking.step, stance, Claim(text=text, kind="fact", evidence=(quote.id,)), [quote])
