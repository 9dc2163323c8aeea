"""The checker: one statement in, one finding out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from tieout.checking.figures.amounts import bound_start
from tieout.checking.figures.entries import Entry
from tieout.checking.figures.lookup import Lookup
from tieout.checking.figures.ties import Tie, tie
from tieout.checking.findings import Finding, Method, Statement, Verdict
from tieout.checking.judging.matters import Matter
from tieout.checking.language.assertions import Assertion, Sentence
from tieout.checking.language.clauses import read_sentence
from tieout.checking.language.meanings import with_verbs_marked
from tieout.checking.passages import Passage, Places
from tieout.checking.prose.support import Said
from tieout.checking.prose.wording import Reading, read_against
from tieout.checking.sources import Inquiry, Sources
from tieout.evidence.document import Document
from tieout.evidence.fiscal import When, completed, whens_in
from tieout.evidence.numbers import figures_in
from tieout.evidence.quotes import Evidence
from tieout.evidence.sentences import sentences

MAX_FIGURES = 40  # In one sentence.
_REASONS_SHOWN = 3


@dataclass(frozen=True)
class Checked:
    finding: Finding
    matter: Matter | None = None  # Where the verdict rests on meaning, which a model may judge.


class Checker:
    def __init__(self, documents: Sequence[Document], only: Collection[tuple[str, int]] | None = None) -> None:
        """`only` limits the sources to some blocks, each given by its file and number."""
        self._sources = Sources(documents, only)
        self._entries: dict[Passage, list[Entry]] = {}
        self._said: dict[Passage, Said] = {}

    def check(self, statement: Statement) -> Checked:
        checked = self._check(statement.text, statement.context, statement.cited)
        if not statement.cited or checked.finding.verdict == "supported":
            return checked
        anywhere = self._check(statement.text, statement.context, ()).finding
        if anywhere.verdict == "supported":
            return Checked(_found_elsewhere(statement, checked.finding, anywhere))
        return Checked(anywhere) if anywhere.verdict == "contradicted" != checked.finding.verdict else checked

    def check_at(self, text: str, quotes: Sequence[Evidence]) -> Finding:
        """Check a statement against nothing but the sentences and rows that the quotes come from."""
        return self._check(text, (), quotes).finding

    def _check(self, statement: str, context: Sequence[str], places: Places) -> Checked:
        inquiries: list[Inquiry] = []
        ties: list[Tie] = []
        readings: list[Reading] = []
        for text in (statement[start:end] for start, end in sentences(statement)):
            if len(figures := figures_in(text)) > MAX_FIGURES:
                ties.append(Tie("unsettled", f"It has over {MAX_FIGURES} figures in one sentence. Split it."))
                continue
            inquiry = Inquiry(self._sources, read_sentence(text, figures), places)
            inquiries.append(inquiry)
            sentence, lookup = inquiry.sentence, Lookup(inquiry, self._entries)
            ties += (tie(lookup, _in_context(sentence, assertion, context)) for assertion in sentence.assertions)
            if clauses := [clause for clause in sentence.remarks if _says_something(sentence, *clause)]:
                readings.append(read_against(inquiry, clauses, self._said))
        matter = Matter(statement, context, inquiries, ties, readings)
        return Checked(_finding(ties, readings), matter if matter.is_open else None)


def _says_something(sentence: Sentence, start: int, end: int) -> bool:
    return any(word.kind not in ("filler", "leaning", "slight") for word in sentence.words_between(start, end))


def _in_context(sentence: Sentence, assertion: Assertion, context: Sequence[str]) -> Assertion:
    """The assertion, dated by what precedes it if it names no period of its own."""
    when = assertion.when or When()
    earlier = next((found for text in context for found in whens_in(text) if found.is_dated), None)
    if earlier and not when.is_dated:
        assertion = replace(assertion, when=completed(when, When(year=earlier.year) if when.closes else earlier))
    bound = bound_start(sentence.text, assertion.figure)  # "More than" is judged with the amount, not as a word.
    words = tuple(word for word in assertion.words if not bound <= word.start < assertion.figure.start)
    return replace(assertion, words=with_verbs_marked(sentence.text, words))


def _finding(ties: list[Tie], readings: list[Reading]) -> Finding:
    parts: list[Tie | Reading] = [*ties, *readings]
    against = [part for part in parts if part.outcome in ("differs", "contradicted")]
    unsure = [part for part in parts if part.outcome not in ("matches", "supported")]
    verdict: Verdict = "contradicted" if against else "unverified" if unsure or not parts else "supported"
    telling = against or unsure or parts
    reason = " ".join(dict.fromkeys(part.reason for part in telling[:_REASONS_SHOWN]))
    is_partly_supported = verdict == "unverified" and len(unsure) < len(parts)
    outcomes = {part.outcome for part in ties}
    methods: list[Method] = ["calculation" if part.formula else "figure" for part in ties]
    says = (part.says if isinstance(part, Tie) else part.passages[0].text for part in against)
    return Finding(
        verdict=verdict,
        reason="Only part of it is supported. " * is_partly_supported + (reason or "It states nothing to check."),
        quote_found=any(part.entries for part in ties) or any(part.is_on_topic for part in readings),
        figures_match=False if "differs" in outcomes else (bool(ties) and "unsettled" not in outcomes) or None,
        meaning_supported=False if "contradicted" in (r.outcome for r in readings) else verdict == "supported" or None,
        methods=(*dict.fromkeys(methods), "wording") if readings else tuple(dict.fromkeys(methods)),
        formula="; ".join(part.formula for part in ties if part.formula) or None,
        source_says=next(says, None),
        evidence=tuple({quote.id: quote for part in (*telling, *parts) for quote in _quotes(part)}.values()),
    )


def _quotes(part: Tie | Reading) -> list[Evidence]:
    return [entry.evidence for entry in part.entries] if isinstance(part, Tie) else [p.quoted() for p in part.passages]


def _found_elsewhere(statement: Statement, at_cited: Finding, anywhere: Finding) -> Finding:
    """A claim that is true to the sources is not contradicted by a wrong citation, but does not pass with one."""
    support = next((quote for quote in anywhere.evidence if not _is_cited(quote, statement)), None)
    if support is None:
        return anywhere
    reason = f"The place cited does not support it, but {support.file}, {support.place} does. {anywhere.reason}"
    evidence = anywhere.evidence
    if at_cited.verdict == "contradicted":
        reason, evidence = f"{reason} At the place cited: {at_cited.reason}", (*evidence, *at_cited.evidence)
    return anywhere.model_copy(
        update={"verdict": "unverified", "reason": reason, "found_elsewhere": True, "evidence": evidence}
    )


def _is_cited(quote: Evidence, statement: Statement) -> bool:
    return any(place.holds(quote.file, quote.page or quote.slide) for place in statement.cited)
