"""The passages that a language model is shown for one claim."""

from collections.abc import Iterator
from itertools import chain, islice

from tieout.checking.judging.matters import Matter
from tieout.checking.passages import Passage
from tieout.checking.questions import Excerpt
from tieout.evidence.quotes import Evidence

_ROOM_BYTES = 6_000  # Of UTF-8, in which English and Chinese both take about three to a token.
_BEST = 6  # Passages searched out for each sentence of the claim.
_AROUND = (-1, 1, -2, 2)
_CAPTION_CHARACTERS = 200


def passages_for(matter: Matter) -> list[Passage]:
    """As many as there is room for, in their documents' order. All are at the places that the claim cites."""
    chosen: dict[Passage, None] = {}
    room = _ROOM_BYTES
    for passage in _likeliest_first(matter):
        if passage not in chosen:
            room -= len(passage.text.encode())
            if room < 0 and passage not in matter.passages:
                break
            chosen[passage] = None
    return sorted(chosen, key=lambda p: (p.source.document.file, p.index, p.start))


def _likeliest_first(matter: Matter) -> Iterator[Passage]:
    sources, places = matter.inquiries[0].sources, matter.inquiries[0].places
    everything = sources.passages
    best = [n for i in matter.inquiries for n, _ in islice(sources.about(i.sentence.words, places), _BEST)]
    around = (n + step for step in _AROUND for n in best if 0 <= n + step < len(everything))
    ranked = (n for inquiry in matter.inquiries for n, _ in sources.about(inquiry.sentence.words, places))
    # The rest comes last, so that a short source is shown whole, even if it is in another language than the claim.
    numbers = chain(best, around, ranked, range(len(everything)))
    return chain(matter.passages, (everything[n] for n in numbers if everything[n].is_at(places)))


def excerpts_of(passage: Passage) -> Iterator[tuple[Excerpt, Evidence]]:
    """A passage that is too long for one quote comes in pieces, so that whatever is cited can be shown."""
    block, file = passage.block, passage.source.document.file
    columns = " | ".join(cell.header for cell in block.cells)
    notes = (file, passage.segment, block.section, passage.caption[:_CAPTION_CHARACTERS], block.scale_note)
    setting = "; ".join(dict.fromkeys(filter(None, (*notes, columns.strip(" |") and f"columns: {columns}"))))
    start = passage.start
    while start < passage.end:
        quote = Passage(passage.source, passage.index, start, passage.end).quoted()
        yield Excerpt(text=quote.quote, setting=setting), quote
        start = quote.end
