"""The collector: one step's search of the files and the web, again on a gap, and then for the opposite."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tieout.checking.language.words import words_in
from tieout.evidence.fiscal import whens_in
from tieout.models.choice import ModelChoice
from tieout.researching.brief import PLANNER, Collected, Planned, Setting
from tieout.researching.by_model.reading import Reader, Reading
from tieout.researching.cards import Card, Cards, Found, Looking, Stored
from tieout.researching.citing import checked
from tieout.researching.phrasing import topic_words
from tieout.researching.planning import with_searches
from tieout.researching.plans import Step
from tieout.researching.sentences.tool import Seeking
from tieout.researching.weighing import ToWeigh, Weighed, Weights
from tieout.researching.wording import Wording
from tieout.runtime.actions import Procedure, Reflection, called
from tieout.runtime.agent import Task
from tieout.tools.browsing import Browser, Purpose, Search
from tieout.web.search import WebQuery

_FIRST_KIND = {"literature": "paper", "policy": "official"}
_NEAREST = 2
_HITS_TO_A_PAGE, _MOST_HITS = 2, 30


def collect(task: Task) -> Procedure[Collected]:
    setting = Planned.model_validate(task.inputs[PLANNER]).setting
    assert setting
    step = with_searches(Step.model_validate(task.params), Wording(setting.language))
    browser = Browser(step.id, setting.plan.exclusions.domains, {page.source.file: page for page in setting.pages})
    return (yield from _Collector(step, setting, task.models, browser).collect())


def reflect(result: Collected) -> Reflection:
    """The share of its searches that were made, where it found anything."""
    failed = [f"the search for {search.query} failed" for search in result.searches if search.outcome == "failed"]
    score = 100 * (1 - len(failed) / max(1, len(result.searches))) if result.cards else 0
    return Reflection(score=round(score, 1), gate=100, gaps=(*failed, *["nothing bears on it"] * (not result.cards)))


@dataclass
class _Collector:
    step: Step
    setting: Setting
    models: ModelChoice | None
    browser: Browser
    also: list[str] = field(default_factory=list)  # Queries that a model added.
    found: Found = field(default_factory=lambda: Found(cards=(), consulted=(), opposite=""))
    sources: dict[str, Weighed] = field(default_factory=dict)
    shelf: str | None = None

    def collect(self) -> Procedure[Collected]:
        queries = self._queries()
        yield from self._round("answer", queries[:1])
        rounds = 1
        for query in queries[1 : self.setting.plan.rounds - bool(self.models)]:  # A model keeps the last for itself.
            if not self._is_settled:
                rounds += 1
                yield from self._round("gap", [query])
        if self.setting.web and (self._answering or self.models):
            yield from self._round("opposite", [self._query(self.step.opposite)])
        cards, reading = self._usable(self.found.cards), Reading()
        if self.models and not (self.step.kind == "lookup" and any(card.data for card in self._answering)):
            reading = yield from self._read_by_a_model(self.models, self.setting.plan.rounds - rounds)
            cards = (
                cards
                if reading.cards is None
                else self._usable(reading.cards)
                or [c.model_copy(update={"stance": "related"}) for c in cards[:_NEAREST]]
            )
        cards = yield from checked(cards, self.setting, self.sources.values())
        dated = tuple(card.model_copy(update={"date": self.sources[card.source].published}) for card in cards)
        stored = yield from called("store", "evidence_store", Cards(add=dated), Stored)
        return Collected(
            step=self.step,
            cards=tuple(stored.ids.values()),
            sources=tuple(self.sources.values()),
            pages=tuple(self.browser.pages.values()),
            searches=(*self._searches_of_files(cards), *self.browser.searches),
            lack=self.found.lack if cards else "absent",
            gaps=reading.gaps,
            companies=self.found.companies,
            tally=reading.tally,
        )

    def _queries(self) -> list[WebQuery]:
        """Each is made of the plan's words alone, so none can carry anything from a private file."""
        if not self.setting.web:
            return []
        keywords, kind = self.step.keywords, _FIRST_KIND.get(self.setting.plan.intent)
        telling = [keywords[word.start : word.end] for word in words_in(keywords) if word.kind in ("name", "metric")]
        options = [
            *([self._query(keywords, kind)] if kind and self.step.kind == "search" else []),
            self._query(keywords),
            self._query(self.step.question[:400]),
            self._query(keywords, "official"),
            self._query(" ".join(telling) or keywords),
            self._query(keywords, "press"),
        ]
        return list(dict.fromkeys(options))

    def _query(self, words: str, kind: str | None = None) -> WebQuery:
        plan = self.setting.plan
        limits = {
            "exclude_domains": plan.exclusions.domains,
            "after": plan.exclusions.before,
            "source_type": kind or "any",
        }
        return WebQuery.model_validate({"query": words, "top": min(_MOST_HITS, _HITS_TO_A_PAGE * plan.pages), **limits})

    def _round(self, purpose: Purpose, queries: Sequence[WebQuery], *, is_new: bool = False) -> Procedure[None]:
        optional = purpose == "opposite" or (purpose == "gap" and bool(self._answering))
        for query in queries:
            is_new |= bool((yield from self.browser.search(purpose, query, self.setting.plan.pages, optional=optional)))
        if is_new or purpose == "answer":
            self.shelf = yield from self.browser.collection()
            yield from self._read()
            yield from self._weigh()

    def _read(self) -> Procedure[None]:
        looking = self._looking
        figures = (yield from called("look up", "look_up", looking, Found)) if self.step.kind == "lookup" else None
        is_found = figures and any(card.stance == "answers" for card in figures.cards)
        if figures and (is_found or (figures.is_of_filings and not self.models)):
            self.found = figures
            return
        found = yield from called("find", "find_sentences", Seeking(**dict(looking), also=tuple(self.also)), Found)
        # A sentence may give a length or a dose. It is no stand-in for a line item, or for a period's figure.
        is_a_line_item = any(
            w.kind == "metric" and w.term != "@employees" for w in topic_words(looking.question)
        ) or whens_in(looking.question)
        if figures and (is_a_line_item or figures.cards or figures.is_of_filings):
            near = figures.cards or tuple(
                card.model_copy(update={"stance": "related"}) for card in found.cards[:_NEAREST]
            )
            found = figures.model_copy(update={"cards": near, "consulted": (*figures.consulted, *found.consulted)})
        self.found = found

    def _weigh(self) -> Procedure[None]:
        setting = self.setting
        request = ToWeigh(
            question=self.step.question, subject=self.step.subject, language=setting.language, today=setting.today,
            exclusions=setting.plan.exclusions, files=setting.files, pages=tuple(self.browser.pages.values()),
            consulted=(*self.found.consulted, *(card.source for card in self.found.cards)), shelf=self.shelf,
        )  # fmt: skip
        self.sources = {
            source.file: source for source in (yield from called("weigh", "weigh_sources", request, Weights)).sources
        }

    def _read_by_a_model(self, models: ModelChoice, rounds_left: int) -> Procedure[Reading]:
        reader = Reader(self.step, self.setting, models)
        queries = yield from reader.read(self._looking, self.sources, self.also, may_search=rounds_left > 0)
        if queries:
            self.also += queries.for_files
            yield from self._round("gap", [self._query(words) for words in queries.for_the_web], is_new=True)
            yield from reader.read(self._looking, self.sources, self.also, may_search=False)
        return (yield from reader.verified(self._looking, self.sources))

    def _searches_of_files(self, cards: Sequence[Card]) -> list[Search]:
        own = [card for card in cards if card.classification == "internal"]
        if not any(source.classification == "internal" for source in self.sources.values()) and self.setting.web:
            return []
        counts: list[tuple[Purpose, str, int]] = [
            ("answer", self.step.keywords, sum(card.stance != "related" for card in own))
        ]
        counts += (("gap", query, sum(card.stance != "related" for card in own)) for query in self.also)
        if any(card.stance != "related" for card in cards):
            first = next((card.data for card in cards if card.data), None)
            differing = sum(
                card.stance == "opposes" or bool(first and card.data and not first.agrees_with(card.data))
                for card in own
            )
            counts.append(("opposite", self.found.opposite, differing))
        return [
            Search(
                step=self.step.id,
                purpose=purpose,
                where="files",
                query=query,
                outcome="found" if hits else "empty",
                hits=hits,
            )
            for purpose, query, hits in counts
        ]

    @property
    def _looking(self) -> Looking:
        setting = self.setting
        return Looking(
            step=self.step.id, question=self.step.question, language=setting.language, files=setting.files,
            pages=self.shelf, left_out=setting.plan.exclusions.files,
        )  # fmt: skip

    def _usable(self, cards: Sequence[Card]) -> list[Card]:
        return [card for card in cards if not any(self.sources[quote.file].set_aside for quote in card.quotes)]

    @property
    def _answering(self) -> list[Card]:
        return [card for card in self._usable(self.found.cards) if card.stance != "related"]

    @property
    def _is_settled(self) -> bool:
        """A blog, or a stale page, is a gap like any other."""
        return any(self.sources[c.source].tier != "blog" and not self.sources[c.source].stale for c in self._answering)
