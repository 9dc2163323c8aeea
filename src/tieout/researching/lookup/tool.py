"""The `look_up` tool."""

import threading
from collections.abc import Iterator, Sequence
from itertools import islice

from tieout.checking.figures.fit import Fit
from tieout.checking.figures.timing import month_of_entry
from tieout.checking.language.words import bag_of, words_in
from tieout.checking.planted import addresses_a_reviewer
from tieout.evidence.document import Document
from tieout.library.library import Library
from tieout.researching.cards import Card, Found, Looking
from tieout.researching.lookup.choosing import Choice
from tieout.researching.lookup.finder import Finder
from tieout.researching.lookup.saying import card_of
from tieout.researching.lookup.wanted import Asked, read_question
from tieout.researching.lookup.working import Working, work_out
from tieout.researching.patterns import pattern
from tieout.researching.phrasing import keywords_of
from tieout.researching.quoting import quoting, speaker
from tieout.researching.wording import Wording
from tieout.retrieval.scope import Catalogue
from tieout.tools.documents import open_collection

_MOST_FILES = 8  # That one look-up reads.
_NEAREST, _CORRECTIONS_READ = 2, 40
_CORRECTING_WORDS = "restated corrected previously reported overstated understated 更正 重述 差错"


class _Finders:
    """Each is built when a look-up first comes to its document, and once, however many come at once."""

    def __init__(self, _documents: Sequence[Document]) -> None:
        self._built: dict[str, Finder] = {}
        self._lock = threading.Lock()

    def of(self, document: Document) -> Finder:
        with self._lock:
            return self._built.get(document.file) or self._built.setdefault(document.file, Finder(document))


def look_up(library: Library, looking: Looking) -> Found:
    """Find the figure that a question asks for in each source that has it, as stated there or worked out."""
    asked = read_question(looking.question)
    finders = list(_finders(library, looking))
    results = [(finder, work_out(finder, asked)) for finder in finders]
    answers = [(finder, result) for finder, result in results if isinstance(result, Working)]
    choices = [result for _, result in results if isinstance(result, Choice)]
    cards = [card_of(looking, asked, working) for _, working in answers]
    if cards:
        cards += (card for finder in finders for card in _corrections(finder, asked, looking))
    else:
        cards += (card_of(looking, asked, Working("a", (fit.entry,)), "related") for fit in _nearest(choices))
    unnamed = [f.source for f, _ in answers if not f.source.identity.mentions(looking.question)]
    companies = {name.casefold(): name for s in unnamed if (name := speaker(s)) == s.identity.company}
    return Found(
        cards=tuple(cards),
        consulted=tuple(finder.source.document.file for finder in finders),
        opposite=f"{keywords_of(looking.question)} {Wording(looking.language)('opposite_lookup')}",
        lack="ambiguous"
        if any(c.rivals for c in choices)
        else "period"
        if any(c.other_periods for c in choices)
        else "absent",
        is_of_filings=all(finder.is_a_filing for finder in finders),
        companies=tuple(companies.values()) if len(companies) > 1 and len(unnamed) == len(answers) else (),
    )


def _finders(library: Library, looking: Looking) -> Iterator[Finder]:
    """The files that best suit the question come first."""
    files = open_collection(library, looking.files)
    fits = files.view(Catalogue).scope(looking.question).fits if len(files.documents) > 1 else {0: 1.0}
    ranked = [
        d
        for n in sorted(fits, key=lambda n: -fits[n])
        for d in files.documents[n : n + 1]
        if d.blocks and looking.wants(d.file)
    ]
    if len(ranked) > _MOST_FILES:
        matches = files.index.search(looking.question).matches
        ranked = list({d.file: d for match in matches if looking.wants((d := match.page.document).file)}.values())
    yield from map(files.view(_Finders).of, ranked[:_MOST_FILES])
    if looking.pages:
        pages = open_collection(library, looking.pages)
        yield from (pages.view(_Finders).of(page) for page in pages.documents if page.blocks)


def _nearest(choices: Sequence[Choice]) -> list[Fit]:
    """The figures that could not be told apart; or else the same thing at the latest times, or a near miss."""
    if rivals := next((choice.rivals for choice in choices if choice.rivals), None):
        return list(rivals)
    others = sorted((fit for choice in choices for fit in choice.other_periods), key=lambda fit: -fit.score)
    alike = [fit for fit in others if fit.entry.passage == others[0].entry.passage]
    latest = sorted(alike, key=lambda fit: -(month_of_entry(fit.entry) or 0))
    return (latest or [choice.near for choice in choices if choice.near])[:_NEAREST]


def _corrections(finder: Finder, asked: Asked, looking: Looking) -> Iterator[Card]:
    """The opposite of a figure is a statement that it was wrong."""
    words = [word for word in finder.words(finder.lookup(asked.sentence), asked.wanted.words) if word.is_content]
    year = asked.wanted.when and (asked.wanted.when.day.year if asked.wanted.when.day else asked.wanted.when.year)
    for number, _ in islice(finder.sources.about([*words, *words_in(_CORRECTING_WORDS)], ()), _CORRECTIONS_READ):
        passage = finder.sources.passages[number]
        if (
            passage.block.kind == "paragraph"
            and pattern("sentence.corrects").search(passage.text)
            and str(year or "") in passage.text
        ):
            said = passage.sentence.words
            is_sure = not any(word.kind in ("hedge", "negation") for word in said) and passage.sentence.assertions
            if (
                is_sure
                and all(word.within(bag_of(said)) for word in words)
                and not addresses_a_reviewer(passage.block.text)
            ):
                yield quoting(looking, passage, "opposes")
