"""What the public record says of a deal's parties. A query is one name and some listed words, and nothing else."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import get_args

from pydantic import BaseModel, Field

from tieout.checking.language.cues import folded
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import sentences
from tieout.library.library import Library
from tieout.retrieval.namesakes import is_named_in
from tieout.retrieval.terms import stems
from tieout.runtime.actions import Procedure, called
from tieout.tools.browsing import Browser, Page
from tieout.tools.documents import Hits, open_collection
from tieout.underwriting.cues import Cues, data_file
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.tools import Reading, Statements
from tieout.underwriting.packet import PublicCheck, PublicSource, Question, Severity
from tieout.web.search import WebQuery
from tieout.web.tiers import STALE_DAYS, Tier, tier_of

NAMES = ("operator_name", "borrower_entity", "customer_name", "gpu_model")
_TRUSTED: tuple[Tier, ...] = ("official", "standard", "paper", "press")
_PAGES, _MOST_WORDS, _SHORTEST_SENTENCE, _MOST_HITS = 5, 8, 5, 40
_A_NAME = re.compile(r"[\w&.,'’()（）/ -]{2,80}")


class PublicRecord(BaseModel, frozen=True):
    checks: tuple[PublicCheck, ...] = ()
    evidence: tuple[Evidence, ...] = ()

    def __add__(self, other: "PublicRecord") -> "PublicRecord":
        return PublicRecord(checks=self.checks + other.checks, evidence=self.evidence + other.evidence)


class Naming(BaseModel, frozen=True, extra="forbid"):
    collection: str
    name: str
    words: str = Field(description="The sentences with most of them come first.")


def sentences_naming(library: Library, request: Naming) -> Hits:
    """Find the sentences of some pages that have a name as it is, and not as part of a namesake's."""
    wanted = set(stems(request.words))
    found = [
        cut(page, number, start, end)
        for page in open_collection(library, request.collection).documents
        for number, block in enumerate(page.blocks)
        if block.kind != "margin" and not block.hidden
        for start, end in sentences(block.text)
        if is_named_in(request.name, block.text[start:end])
    ]
    found.sort(
        key=lambda quote: (len(stems(quote.quote)) < _SHORTEST_SENTENCE, -len(wanted.intersection(stems(quote.quote))))
    )
    return Hits(hits=tuple(found[:_MOST_HITS]))


def public_terms() -> list[str]:
    terms: list[str] = data_file("public")["terms"].split()
    return terms


def is_public(words: str) -> bool:
    return len(words.split()) <= _MOST_WORDS and set(words.lower().split()) <= set(public_terms())


def name_of(field: str, ledger: Ledger) -> str | None:
    """None unless it has the shape of a name: a rule or a model may have taken too much of a sentence for one."""
    name = str(ledger.deal[field].value) if field in NAMES and field in ledger.deal else ""
    return name if _A_NAME.fullmatch(name) and len(name.split()) <= _MOST_WORDS else None


@dataclass
class Search:
    """One query, and the pages that it led to."""

    browser: Browser
    name: str
    query: str
    collection: str | None
    hits: Sequence[Evidence]  # From the most trusted site.

    @classmethod
    def made(cls, agent: str, name: str, words: str) -> Procedure["Search"]:
        browser, query, hits = Browser(agent), f"{name} {words}".strip(), list[Evidence]()
        yield from browser.search("answer", WebQuery(query=query), _PAGES)
        if collection := (yield from browser.collection()):
            request = Naming(collection=collection, name=name, words=words)
            hits += (yield from called("public record", "sentences_naming", request, Hits)).hits
        ranked = sorted(
            (hit for hit in hits if tier_of(hit.file) != "blog"),
            key=lambda hit: get_args(Tier).index(tier_of(hit.file)),
        )
        return cls(browser, name, query, collection, ranked)

    def is_current_and_trusted(self, quote: Evidence, today: date) -> bool:
        snapshot = self.browser.pages[quote.file].snapshot
        is_stale = snapshot and snapshot.published and (today - snapshot.published).days > STALE_DAYS
        return tier_of(quote.file) in _TRUSTED and not is_stale

    def record(self, subject: str, quotes: Sequence[Evidence], question: str | None = None) -> PublicRecord:
        [search] = self.browser.searches
        unread = [
            f"{url}: {page.source.reason}"
            for url, page in self.browser.pages.items()
            if page.source.status == "unreadable"
        ]
        check = PublicCheck(
            agent=self.browser.step,
            subject=subject,
            query=self.query,
            outcome="found" if quotes else "failed" if search.outcome == "failed" else "not_found",
            failures=tuple(filter(None, [search.detail, *unread])),
            sources=tuple(_source(quote, self.browser.pages[quote.file]) for quote in quotes),
            question=question,
        )
        return PublicRecord(checks=(check,), evidence=tuple(quotes))


def _source(quote: Evidence, page: Page) -> PublicSource:
    assert page.snapshot
    return PublicSource(
        url=quote.file,
        title=page.snapshot.title,
        tier=tier_of(quote.file),
        published=page.snapshot.published,
        evidence=quote.id,
    )


def verified(ledger: Ledger) -> Procedure[PublicRecord]:
    """Whether any site but a blog names the operator, and the GPU as one."""
    record = PublicRecord()
    for field, wanted in data_file("public")["verify"].items():
        if name := name_of(field, ledger):
            search = yield from Search.made("extraction", name, wanted["query"])
            cues = Cues(*wanted.get("cues", [r"\w+"]))
            record += search.record(field, [hit for hit in search.hits if cues.search(folded(hit.quote))][:1])
    return record


def is_a_request(question: Question) -> bool:
    """As against a question about a conflict or a risk, which only the operator can answer."""
    return not question.evidence and not question.priority.reaches(Severity.HIGH)


def answered(questions: Sequence[Question], ledger: Ledger, today: date) -> Procedure[PublicRecord]:
    """It takes a current page of a trusted site to answer a request. No figure from it enters the deal."""
    data, record = data_file("public"), PublicRecord()
    requests = {q.subject: q for q in questions if is_a_request(q)}
    for subject, wanted in data["answers"].items():
        if subject in requests and (name := name_of(wanted["about"], ledger)):
            search = yield from Search.made("questions", name, wanted["query"])
            said = (hit for hit in search.hits if Cues(*wanted["cues"]).search(folded(hit.quote)))
            record += search.record(
                subject, [hit for hit in said if search.is_current_and_trusted(hit, today)][:1], requests[subject].text
            )
    fields = tuple(field for field in data["results"]["fields"] if field in requests)
    if fields and (name := name_of("operator_name", ledger)):
        search = yield from Search.made("questions", name, data["results"]["query"])
        quotes = yield from _results(search, fields, today)
        for field in fields:
            record += search.record(field, quotes.get(field, ()), requests[field].text)
    return record


def _results(search: Search, fields: tuple[str, ...], today: date) -> Procedure[dict[str, Sequence[Evidence]]]:
    """A figure counts where its own sentence names the operator."""
    if not search.collection:
        return {}
    found = yield from called(
        "public record", "extract_facts", Reading(collection=search.collection, fields=fields, wide=True), Statements
    )
    return {
        statement.fact.field: statement.quotes[:1]
        for statement in sorted(found.statements, key=lambda statement: statement.score)
        if is_named_in(search.name, statement.quotes[0].quote)
        and search.is_current_and_trusted(statement.quotes[0], today)
    }
