"""Which files a query is about, by the company, form and period that it names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tieout.evidence.document import Document
from tieout.evidence.fiscal import When, month_of, whens_in
from tieout.evidence.sentences import Span
from tieout.retrieval.filings import Filing, filing_of, fiscal_quarter, form_of, forms_in
from tieout.retrieval.identity import Identity, identity_of
from tieout.retrieval.names import core_words
from tieout.retrieval.terms import METRIC, tokens, with_metrics
from tieout.retrieval.vocabulary import vocabulary

# How well a file suits a period, where the report on that very period is 1.
_PERIOD_UNKNOWN = 0.85
_SAME_YEAR = 0.75
_HOLDS_COMPARATIVES = 0.65
_ANOTHER_PERIOD_NAMED = 0.75  # A share of the fit, for a period other than the main one.
_OLDER = 0.8  # Where no period is named, the latest report is the likeliest.
_DAYS_TO_FILE = 7
_AS_OF = re.compile(r"\bas (?:of|at) (?:the )?$|截至$", re.I)


@dataclass(frozen=True)
class Scope:
    fits: dict[int, float]  # The files to search, by number, and how well each suits the query, up to 1.
    named: tuple[str, ...] = ()  # The words of the query that ruled files out.
    spent: tuple[Span, ...] = ()  # Those of its words that say nothing more within these files.


class Catalogue:
    """Who issued each document, in what form and on which period."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents

    @cached_property
    def _identities(self) -> list[Identity]:
        return [identity_of(document) for document in self._documents]

    @cached_property
    def _filings(self) -> list[Filing | None]:
        return [filing_of(document) for document in self._documents]

    @cached_property
    def reports(self) -> frozenset[int]:
        """The documents that are a company's filings or releases."""
        return frozenset(number for number, document in enumerate(self._documents) if form_of(document))

    def scope(self, query: str) -> Scope:
        """Never empty while there are documents: a name or period that no file answers to narrows nothing."""
        everything = list(range(len(self._documents)))
        theirs, names, all_theirs = self._by_company(query, everything)
        in_form, forms = self._by_form(query, theirs)
        fits, periods = self._by_period(query, in_form)
        steps = [(everything, theirs, names), (theirs, in_form, forms), (in_form, list(fits), periods)]
        named = (query[start:end] for before, after, spans in steps if after != before for start, end in spans)
        return Scope(fits, tuple(dict.fromkeys(named)), (*(names if all_theirs else ()), *forms))

    def _by_company(self, query: str, numbers: list[int]) -> tuple[list[int], list[Span], bool]:
        """The files left, where the query names a company, and whether its own reports are among them."""
        mentions = {
            identity: spans
            for identity in dict.fromkeys(self._identities)
            if (spans := [(start, end) for start, end in identity.mentions(query) if not _is_jargon(query[start:end])])
        }
        every = sorted({span for spans in mentions.values() for span in spans})
        longest = [a for a in every if not any(a != b and b[0] <= a[0] and a[1] <= b[1] for b in every)]
        named = {_key(identity) for identity, spans in mentions.items() if not set(spans).isdisjoint(longest)}
        if not named:
            return numbers, [], False
        own = {number for number in numbers if _key(self._identities[number]) in named}
        written = [query[start:end].casefold() for start, end in longest]
        kept = [number for number in numbers if number in own or self._may_concern(number, written)]
        return kept, longest, any(self._filings[number] for number in own)

    def _may_concern(self, number: int, names: list[str]) -> bool:
        """A contract or a letter is about all whom it names, and a workbook may name no one."""
        if not self._identities[number].company:
            return True
        texts = (block.text.casefold() for block in self._documents[number].blocks)
        return not self._filings[number] and any(name in text for text in texts for name in names)

    def _by_form(self, query: str, numbers: list[int]) -> tuple[list[int], list[Span]]:
        named = forms_in(query)
        forms = {form for form, _ in named}
        if "earnings release" in forms:  # It is often filed as an exhibit to one.
            forms.add("current report")
        kept = [number for number in numbers if (filing := self._filings[number]) and filing.form in forms]
        return (kept, [span for _, span in named]) if kept else (numbers, [])

    def _by_period(self, query: str, numbers: list[int]) -> tuple[dict[int, float], list[Span]]:
        dated = {number: filing for number in numbers if (filing := self._filings[number]) and filing.year}
        looks_ahead = bool(vocabulary().looks_ahead.among(tokens(query)))
        suited = {
            when: {number: _fit(filing, when, looks_ahead) for number, filing in dated.items()}
            for when in whens_in(query)
            if when.year or when.day
        }
        suited = {when: fits for when, fits in suited.items() if any(fits.values())}
        if not suited:
            newest = max((filing.year or 0 for filing in dated.values()), default=0)
            return {n: _OLDER if n in dated and dated[n].year != newest else 1 for n in numbers}, []

        def precedence(when: When) -> tuple[float, bool, int, int]:
            year = when.day.year if when.day else when.year or 0
            return max(suited[when].values()), bool(_AS_OF.search(query, 0, when.start)), year, when.closes or 0

        main = max(suited, key=precedence)
        fits = {
            number: max(fit[number] * (1 if when == main else _ANOTHER_PERIOD_NAMED) for when, fit in suited.items())
            for number in dated
        }
        best = max(fits.values())
        relative = {number: fits[number] / best if number in fits else _PERIOD_UNKNOWN for number in numbers}
        return {number: fit for number, fit in relative.items() if fit}, [(when.start, when.end) for when in suited]


def _fit(filing: Filing, when: When, looks_ahead: bool) -> float:
    if when.day and any(_is_near(when, (day - when.day).days) for day in filing.days):
        return 1
    year, quarter = when.year or 0, -(-(when.closes or 12) // 3)
    if when.day:
        year, quarter = fiscal_quarter(filing.calendar, month_of(when.day))
    later = (filing.year or 0) - year
    if later == 0:
        if filing.quarter is None:
            return _PERIOD_UNKNOWN
        if filing.quarter == quarter:
            return _PERIOD_UNKNOWN if when.exact else 1
        return _PERIOD_UNKNOWN if looks_ahead else _SAME_YEAR
    if later == -1 and filing.quarter == 4:
        # A year that ends early in 2024 is "2023" to some and "2024" to others.
        return 1 if looks_ahead else _SAME_YEAR if filing.calendar.last_month <= 3 else 0
    return _HOLDS_COMPARATIVES if later == 1 or (later == 2 and filing.form == "annual report") else 0


def _is_near(when: When, days_later: int) -> bool:
    return abs(days_later) <= _DAYS_TO_FILE if when.exact else -31 < days_later <= 0


def _key(identity: Identity) -> str:
    """The same for each of a company's documents, though only some give its ticker."""
    return "".join(core_words(identity.company or "")).casefold() or identity.company or ""


def _is_jargon(written: str) -> bool:
    """Whether a company's initials are also a term of finance, such as "EPS"."""
    found, words = with_metrics(tokens(written)), vocabulary()
    if len(found) != 1 or not written.isupper():
        return False
    return found[0].term.startswith(METRIC) or bool(words.measures.among(found) or words.subjects.among(found))
