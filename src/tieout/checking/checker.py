"""The checker: one statement in, one finding out."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from tieout.checking.assertions import Assertion, Sentence, read_sentence
from tieout.checking.entries import Entry
from tieout.checking.findings import Finding, Method, Place, Statement, Verdict
from tieout.checking.lookup import Lookup, with_verbs_marked
from tieout.checking.sources import Passage, Sources
from tieout.checking.ties import Tie, tie
from tieout.checking.timing import is_dated
from tieout.checking.wording import Reading, read_against
from tieout.checking.words import Word
from tieout.evidence.document import Document
from tieout.evidence.fiscal import When, completed, whens_in
from tieout.evidence.numbers import figures_in
from tieout.evidence.quotes import Evidence
from tieout.evidence.sentences import sentences

_PREMISE_CHARACTERS, _PREMISE_BLOCKS = 1_400, 4


@dataclass(frozen=True)
class Checked:
    finding: Finding
    question: tuple[str, str] | None = None  # Where the verdict rests on meaning alone: the evidence, and the claim.


class Checker:
    def __init__(self, documents: Sequence[Document], only: Collection[tuple[str, int]] | None = None) -> None:
        """`only` limits the sources to some blocks, each given by its file and number."""
        self._sources = Sources(documents, only)
        self._read: dict[Passage, list[Entry]] = {}

    def check(self, statement: Statement) -> Checked:
        checked = self._check(statement.text, statement.context, statement.cited)
        if not statement.cited or checked.finding.verdict == "supported":
            return checked
        anywhere = self._check(statement.text, statement.context, ()).finding
        if anywhere.verdict == "supported":
            return Checked(_found_elsewhere(checked.finding, anywhere))
        return Checked(anywhere) if anywhere.verdict == "contradicted" != checked.finding.verdict else checked

    def check_at(self, text: str, quotes: Sequence[Evidence]) -> Finding:
        """Check a statement against nothing but the sentences and rows that the quotes come from."""
        return self._check(text, (), quotes).finding

    def _check(self, statement: str, context: Sequence[str], places: Sequence[Place | Evidence]) -> Checked:
        ties: list[Tie] = []
        readings: list[Reading] = []
        for start, end in sentences(statement):
            text = statement[start:end]
            sentence = read_sentence(text, figures_in(text))
            lookup = Lookup(self._sources, sentence, places, self._read)
            ties += (tie(lookup, _in_context(sentence, assertion, context)) for assertion in sentence.assertions)
            if said := [clause for clause in sentence.remarks if _says_something(sentence.words_between(*clause))]:
                readings.append(read_against(lookup, said))
        return _conclusion(statement, ties, readings)


def _says_something(words: Sequence[Word]) -> bool:
    return any(word.kind not in ("filler", "leaning", "slight") for word in words)


def _found_elsewhere(at_cited: Finding, anywhere: Finding) -> Finding:
    """A claim that is true to the sources is not contradicted by a wrong citation, but does not pass with one."""
    support = anywhere.evidence[0]
    reason = f"The place cited does not support it, but {support.file}, {support.place} does. {anywhere.reason}"
    if at_cited.verdict == "contradicted":
        reason += f" At the place cited: {at_cited.reason}"
    evidence = (*anywhere.evidence, *(at_cited.evidence if at_cited.verdict == "contradicted" else ()))
    return anywhere.model_copy(
        update={"verdict": "unverified", "reason": reason, "found_elsewhere": True, "evidence": evidence}
    )


def _in_context(sentence: Sentence, assertion: Assertion, context: Sequence[str]) -> Assertion:
    """The assertion, dated by what precedes it if it names no period of its own."""
    when = assertion.when
    if not is_dated(when):
        named = (found for text in context for found in whens_in(text) if is_dated(found))
        if earlier := next(named, None):
            when = completed(when, When(year=earlier.year) if when.closes else earlier) if when else earlier
    return replace(assertion, words=with_verbs_marked(sentence.text, assertion.words), when=when)


def _conclusion(statement: str, ties: list[Tie], readings: list[Reading]) -> Checked:
    differing = [found for found in ties if found.outcome == "differs"]
    opposed = [reading for reading in readings if reading.outcome == "contradicted"]
    unsure: list[Tie | Reading] = [part for part in (*ties, *readings) if part.outcome not in ("matches", "supported")]
    verdict: Verdict = (
        "contradicted" if differing or opposed else "unverified" if unsure or not (ties or readings) else "supported"
    )
    telling: list[Tie | Reading] = [*differing, *opposed] or unsure or [*ties, *readings]
    parts: list[Tie | Reading] = list(dict.fromkeys([*telling, *ties, *readings]))
    quotes = [
        quote
        for part in parts
        for quote in (
            [entry.evidence for entry in part.entries] if isinstance(part, Tie) else [p.quoted() for p in part.passages]
        )
    ]
    methods: list[Method] = ["calculation" if found.formula else "figure" for found in ties]
    is_settled = all(found.outcome in ("matches", "unworded") for found in ties)
    reason = " ".join(dict.fromkeys(part.reason for part in telling[:3])) or "It states nothing that can be checked."
    if verdict == "unverified" and len(unsure) < len(parts):
        reason = f"Only part of it is supported. {reason}"
    finding = Finding(
        verdict=verdict,
        reason=reason,
        quote_found=any(found.entries for found in ties) or any(r.passages and r.is_on_topic for r in readings),
        figures_match=False if differing else True if ties and is_settled else None,
        meaning_supported=True if verdict == "supported" else False if opposed else None,
        methods=tuple(dict.fromkeys([*methods, *(["wording"] if readings else [])])),
        formula="; ".join(found.formula for found in ties if found.formula) or None,
        source_says=next((found.says for found in differing), None)
        or next((r.passages[0].text for r in opposed), None),
        evidence=tuple({quote.id: quote for quote in quotes}.values()),
    )
    is_open = all(part.outcome in ("matches", "unworded", "supported", "open") for part in parts)
    worded = [
        p for part in parts for p in (part.passages if isinstance(part, Reading) else [e.passage for e in part.entries])
    ]
    needs_meaning = readings or any(found.outcome == "unworded" for found in ties)
    return Checked(
        finding,
        (_premise(worded), statement)
        if is_open and needs_meaning and worded and not re.search("[一-鿿]", statement)
        else None,
    )


def _premise(passages: Sequence[Passage]) -> str:
    """The passages in their documents' order, with as much of the prose around the first as there is room for."""
    main = passages[0]
    blocks = main.source.document.blocks
    around = [
        Passage(main.source, index, *span)
        for index in range(max(0, main.index - _PREMISE_BLOCKS), min(len(blocks), main.index + _PREMISE_BLOCKS + 1))
        if not blocks[index].cells and not blocks[index].hidden
        for span in sentences(blocks[index].text)
    ]
    at = around.index(main) if main in around else len(around) // 2
    chosen = dict.fromkeys(passages)
    for _, passage in sorted(enumerate(around), key=lambda placed: abs(placed[0] - at + 0.25)):
        if sum(len(other.text) for other in (*chosen, passage)) > _PREMISE_CHARACTERS:
            break
        chosen[passage] = None
    return " ".join(p.text for p in sorted(chosen, key=lambda p: (p.source.document.file, p.index, p.start)))
