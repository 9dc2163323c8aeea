"""The checker: one statement in, one finding out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tieout.checking.assertions import Assertion, Sentence, read_sentence
from tieout.checking.entries import Entry
from tieout.checking.findings import Finding, Method, Statement, Verdict
from tieout.checking.lookup import Lookup, with_verbs_marked
from tieout.checking.sources import Passage, Sources
from tieout.checking.ties import Tie, tie
from tieout.checking.timing import is_dated
from tieout.checking.wording import Reading, read_against
from tieout.evidence.document import Document
from tieout.evidence.fiscal import When, completed, whens_in
from tieout.evidence.numbers import figures_in
from tieout.evidence.sentences import sentences


@dataclass(frozen=True)
class Checked:
    finding: Finding
    premise: str | None = None  # Set where only the meaning is in question: the text against which to judge it.


class Checker:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._sources = Sources(documents)
        self._read: dict[Passage, list[Entry]] = {}

    def check(self, statement: Statement) -> Checked:
        checked = self._check(statement)
        if not statement.cited or checked.finding.verdict == "supported":
            return checked
        anywhere = self._check(statement.model_copy(update={"cited": ()})).finding
        if anywhere.verdict == "supported" and checked.finding.verdict == "unverified":
            found = anywhere.evidence[0]
            reason = f"The place cited does not support it, but {found.file}, {found.place} does. {anywhere.reason}"
            return Checked(anywhere.model_copy(update={"verdict": "unverified", "reason": reason, "found_elsewhere": True}))
        if anywhere.verdict == "supported":
            found = anywhere.evidence[0]
            reason = f"{checked.finding.reason} Support is elsewhere, in {found.file}, {found.place}."
            evidence = (*checked.finding.evidence, *anywhere.evidence)
            return Checked(checked.finding.model_copy(update={"reason": reason, "found_elsewhere": True, "evidence": evidence}))
        return Checked(anywhere) if anywhere.verdict == "contradicted" != checked.finding.verdict else checked

    def _check(self, statement: Statement) -> Checked:
        ties: list[Tie] = []
        readings: list[Reading] = []
        for start, end in sentences(statement.text):
            text = statement.text[start:end]
            sentence = read_sentence(text, figures_in(text))
            lookup = Lookup(self._sources, sentence, statement.cited, statement.context, self._read)
            own = [tie(lookup, _in_context(sentence, assertion, statement.context)) for assertion in sentence.assertions]
            ties += own
            said = [c for c in sentence.remarks if any(w.kind not in ("filler", "leaning") for w in sentence.words_between(*c))]
            if said:
                readings.append(read_against(lookup, said))
        return _conclusion(ties, readings)


def _in_context(sentence: Sentence, assertion: Assertion, context: Sequence[str]) -> Assertion:
    """The assertion, dated by what precedes it if it names no period of its own."""
    when = assertion.when
    if not is_dated(when):
        named = (found for text in context for found in whens_in(text) if is_dated(found))
        if earlier := next(named, None):
            when = completed(when, When(year=earlier.year) if when.closes else earlier) if when else earlier
    return replace(assertion, words=with_verbs_marked(sentence.text, assertion.words), when=when)


def _conclusion(ties: list[Tie], readings: list[Reading]) -> Checked:
    differing = [found for found in ties if found.outcome == "differs"]
    opposed = [reading for reading in readings if reading.outcome == "contradicted"]
    unsure: list[Tie | Reading] = [part for part in (*ties, *readings) if part.outcome not in ("matches", "supported")]
    verdict: Verdict = "contradicted" if differing or opposed else "unverified" if unsure or not (ties or readings) else "supported"
    telling: list[Tie | Reading] = [*differing, *opposed] or unsure or [*ties, *readings]
    parts: list[Tie | Reading] = list(dict.fromkeys([*telling, *ties, *readings]))
    quotes = [
        quote
        for part in parts
        for quote in ([entry.evidence for entry in part.entries] if isinstance(part, Tie) else [p.quoted() for p in part.passages])
    ]
    methods: list[Method] = ["calculation" if found.formula else "figure" for found in ties]
    is_settled = all(found.outcome in ("matches", "unworded") for found in ties)
    reason = " ".join(dict.fromkeys(part.reason for part in telling[:3])) or "It states nothing that can be checked."
    if verdict == "unverified" and len(unsure) < len(parts):
        reason = f"Only part of it is supported. {reason}"
    finding = Finding(
        verdict=verdict,
        reason=reason,
        quote_found=bool(quotes),
        figures_match=False if differing else True if ties and is_settled else None,
        meaning_supported=True if verdict == "supported" else False if opposed else None,
        methods=tuple(dict.fromkeys([*methods, *(["wording"] if readings else [])])),
        formula="; ".join(found.formula for found in ties if found.formula) or None,
        source_says=next((found.says for found in differing), None) or next((r.passages[0].text for r in opposed), None),
        evidence=tuple({quote.id: quote for quote in quotes}.values()),
    )
    is_open = all(part.outcome in ("matches", "unworded", "supported", "open") for part in parts)
    worded = [p for part in parts for p in (part.passages if isinstance(part, Reading) else [e.passage for e in part.entries])]
    needs_meaning = readings or any(found.outcome == "unworded" for found in ties)
    return Checked(finding, _premise(worded) if is_open and needs_meaning and worded else None)


def _premise(passages: Sequence[Passage]) -> str:
    """The passages in the order of their document, each after the sentence that leads up to it."""
    spans: dict[tuple[str, int, int], str] = {}
    for passage in passages:
        block, file = passage.block, passage.source.document.file
        before = [span for span in sentences(block.text) if span[1] <= passage.start][-1:] if passage is passages[0] else []
        spans |= {(file, passage.index, start): block.text[start:end] for start, end in (*before, (passage.start, passage.end))}
    return " ".join(spans[place] for place in sorted(spans))
