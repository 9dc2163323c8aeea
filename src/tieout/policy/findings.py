"""What a person should see before a report leaves, and the report without it.

Both work on the report as JSON, so that no string in any kind of report can be overlooked.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

from pydantic import BaseModel, Field

from tieout.evidence.trees import objects_in
from tieout.policy.personal_data import Span, personal_data_in
from tieout.policy.promises import promises_in

Redactable = Literal["unverified_claim", "personal_data", "classified_source", "long_quotation", "promise"]
LONGEST_QUOTE, MOST_OF_ONE_WORK = 500, 2_000  # Characters. The second applies to web pages and paid sources.
REDACTED = "[redacted]"
_Tree = dict[str, Any]
_FINDERS = {"personal_data": personal_data_in, "promise": promises_in}
_SHORTENED_TO, _SHOWN = 200, 120
_EMPHASIS = re.compile(r"[*`~\\]|(?<![A-Za-z0-9])_+|_+(?![A-Za-z0-9])|</?[a-z]+>")
_NOT_TEXT = frozenset(["id", "version", "evidence", "run_id", "kind", "type", "html"])


class Finding(BaseModel, frozen=True):
    kind: Literal[Redactable, "stale_source", "partial_run", "withheld_source"]
    detail: str
    can_redact: bool = True
    times: int = Field(default=1, description="How often it stands in the report.")


@dataclass(frozen=True)
class Sources:
    classified: Mapping[str, str]  # By the file's name in the report, with its label.
    paid: Collection[str] = ()

    def label_of(self, file: str) -> str | None:
        return next((label for name, label in self.classified.items() if _is_of(file, name)), None)

    def is_anothers_work(self, quote: _Tree) -> bool:
        return bool(quote.get("url")) or any(_is_of(quote["file"], name) for name in self.paid)


def findings_in(report: _Tree, sources: Sources) -> list[Finding]:
    found: list[tuple[Redactable, str, bool]] = []
    found += (("unverified_claim", _shown(_wording(claim)), "verdict" not in claim) for claim in _unverified(report))
    for text in _texts(report):
        found += (
            ("personal_data", f"{s.what} ending {text[s.start : s.end][-4:]}", True) for s in personal_data_in(text)
        )
        found += (("promise", _shown(text[max(0, s.start - 30) : s.end + 30]), True) for s in promises_in(text))
    found += (("classified_source", f"{_shown(name)} is {label}", True) for name, label in sources.classified.items())
    found += (("long_quotation", detail, True) for _, detail in _too_long(report, sources))
    return [
        Finding(kind=kind, detail=detail, can_redact=can, times=n) for (kind, detail, can), n in Counter(found).items()
    ]


def redacted(report: _Tree, sources: Sources, kinds: Collection[Redactable]) -> _Tree:
    quotes = _cited(report)
    hidden = {q["id"] for q in quotes if "classified_source" in kinds and sources.label_of(q["file"])}
    unverified = [claim for claim in _unverified(report) if "unverified_claim" in kinds and "verdict" not in claim]
    swaps = dict.fromkeys(sources.classified if "classified_source" in kinds else (), REDACTED)
    if "long_quotation" in kinds:
        swaps |= {quote: short for cuts, _ in _too_long(report, sources) for quote, short in cuts.items()}

    finders = [finder for kind, finder in _FINDERS.items() if kind in kinds]
    private = set[str]()
    if "personal_data" in kinds:
        private = {quote["id"] for quote in quotes if any(personal_data_in(quote["quote"]))}
        # A cell may show as personal only in its statement, which has its column's heading.
        statements = (tree["statement"] for tree in objects_in(report) if "statement" in tree)
        swaps |= {said[span.start : span.end]: REDACTED for said in statements for span in personal_data_in(said)}

    def is_hit(words: str) -> bool:
        return any(any(finder(form)) for finder in finders for form in (words, _EMPHASIS.sub("", words)))

    def of_a_draft(tree: _Tree) -> _Tree:
        """A finding repeats words in pieces, and markup parts them, so that no pattern would find them there."""
        if "statement" in tree and (is_hit(tree["statement"]) or is_hit(tree["text"])):
            return tree | {"text": tree["statement"], "reason": REDACTED, "source_says": None}
        if "statement" in tree and not private.isdisjoint(tree["evidence"]):
            return tree | {"reason": REDACTED, "source_says": None}
        if tree.keys() == {"text", "reason", "place"} and is_hit(tree["text"]):  # It was left out of the check.
            return tree | {"text": REDACTED}
        return tree

    def entry(tree: _Tree) -> _Tree:
        if "quote" in tree and tree.get("id") in hidden:
            return tree | {"quote": REDACTED, "file": REDACTED} | dict.fromkeys(("section", "context", "sheet", "cell"))
        if "field" in tree and not hidden.isdisjoint(tree.get("evidence", ())):  # A fact.
            return tree | {"value": REDACTED, "parts": []} | dict.fromkeys(("scope", "period", "as_of", "unit"))
        if "resolution" in tree and any(not hidden.isdisjoint(fact["evidence"]) for fact in tree["values"]):
            return tree | {"resolution": REDACTED}
        if _is_a_claim(tree) and (tree in unverified or not hidden.isdisjoint(tree["evidence"])):
            if "verdict" in tree:  # A draft's own words stay, with their verdict.
                return tree | {"reason": REDACTED, "source_says": None, "formula": None}
            blanked = dict.fromkeys(tree.keys() & {"text", "mitigation"}, REDACTED)
            return tree | blanked | {"kind": "inference", "formula": None, "operands": [], "calculations": []}
        return tree

    def text(words: str) -> str:
        for old in sorted(swaps, key=len, reverse=True):
            words = words.replace(old, swaps[old])
        return reduce(_blanked, finders, words)

    rewritten: _Tree = _rewritten(report, lambda tree: entry(of_a_draft(tree)), text)
    return rewritten


def without_personal_data(text: str) -> str:
    return _blanked(text, personal_data_in)


def _unverified(report: _Tree) -> Iterator[_Tree]:
    """In a check, each that is not supported. Elsewhere, a fact that cites nothing and shows no working."""
    known = {quote["id"] for quote in _cited(report)}
    for claim in filter(_is_a_claim, objects_in(report)):
        is_bare = claim.get("kind") == "fact" and known.isdisjoint(claim["evidence"]) and not claim["operands"]
        if is_bare or claim.get("verdict", "supported") != "supported":
            yield claim


def _wording(claim: _Tree) -> str:
    """A draft's own, unless its markup or its want of a heading could hide personal data from the patterns."""
    statement: str = claim.get("statement", "")
    return statement if any(personal_data_in(statement)) else claim["text"]


def _too_long(report: _Tree, sources: Sources) -> Iterator[tuple[dict[str, str], str]]:
    """Each fault, with what would stand in place of the quotes that make it."""
    by_file: dict[str, dict[str, _Tree]] = {}
    for quote in _cited(report):
        by_file.setdefault(quote["file"], {})[quote["quote"]] = quote
    for file, quotes in by_file.items():
        total = sum(map(len, quotes))
        if total > MOST_OF_ONE_WORK and sources.is_anothers_work(next(iter(quotes.values()))):
            each = min(_SHORTENED_TO, MOST_OF_ONE_WORK // len(quotes) - 1)
            cuts = {text: f"{text[:each]}…" for text in quotes if len(text) > each + 1}
            yield cuts, f"{total:,} characters are quoted from {_shown(file)}"
            continue
        for text in (text for text in quotes if len(text) > LONGEST_QUOTE):
            yield {text: f"{text[:_SHORTENED_TO]}…"}, f"one quote from {_shown(file)} has {len(text)} characters"


def _cited(report: _Tree) -> list[_Tree]:
    return [entry for entry in objects_in(report) if "quote" in entry and "file" in entry]


def _is_a_claim(entry: _Tree) -> bool:
    return "text" in entry and "evidence" in entry


def _is_of(file: str, name: str) -> bool:
    return file == name or file.startswith(f"{name}/")  # An attachment.


def _shown(text: str) -> str:
    """A preview is stored and passed round, so it must not itself carry the personal data."""
    plain = " ".join(without_personal_data(text).split())
    return plain if len(plain) <= _SHOWN else f"{plain[:_SHOWN]}…"


def _blanked(text: str, finder: Callable[[str], Iterator[Span]]) -> str:
    for span in sorted(finder(text), key=lambda span: -span.start):
        text = text[: span.start] + REDACTED + text[span.end :]
    return text


def _texts(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, str) and key not in _NOT_TEXT:
        yield value
    elif isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _texts(inner, name)


def _rewritten(value: Any, entry: Callable[[_Tree], _Tree], text: Callable[[str], str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _rewritten(inner, entry, text, name) for name, inner in entry(value).items()}
    if isinstance(value, list):
        return [_rewritten(inner, entry, text, key) for inner in value]
    return text(value) if isinstance(value, str) and key not in _NOT_TEXT else value
