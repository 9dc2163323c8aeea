"""Which loan or issue of notes a sentence speaks of. A filing names one in full once, and then by a defined term."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from tieout.checking.language.cues import folded
from tieout.evidence.numbers import Figure
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.filings.vocabulary import cues, either

_NOUN = either("facilities.nouns")
_NOTES = re.compile(
    rf"(?:\d{{1,2}}(?:\.\d+)? ?% )?(?P<qualities>(?:{either('facilities.qualities')},? ){{0,4}})"
    r"(?:notes|bonds|debentures),? due (?:in |on )?(?:[a-z]+ (?:\d\d?, )?)?(?P<year>20\d\d)"
)
_DEFINED = re.compile(rf"[“\"](?P<name>(?:[\w.%&-]+ ){{0,6}}{_NOUN})[,.]?[”\"]")
_PROPER = re.compile(rf"\b(?:[Tt]he|[Oo]ur|its) (?P<name>(?:[A-Z\d][\w.%&-]* ){{0,6}}{_NOUN})\b(?! [A-Z]| due)")
_MEMORY_BLOCKS = 8  # How far on "the facility" can still mean the one last named.
_FOLLOWS_WITHIN = 110  # Characters from an amount to the name of what it is an amount of.


@dataclass(eq=False)
class Instrument:
    name: str
    is_notes: bool = False
    raised: date | None = None
    is_announced: bool = False  # Said to have been raised, with or without a date.
    has_ended: bool = False
    is_not_owed: bool = False  # The company lent it, or it is equity.

    @property
    def scope(self) -> str:
        """A name such as "Credit Agreement" may mean another loan in the next filing, so its month is added."""
        is_common = cues("facilities.common_name").rank(folded(self.name)) is not None
        return f"{self.name} ({self.raised:%Y-%m})" if is_common and self.raised else self.name


@dataclass(frozen=True)
class Reference:
    instrument: Instrument
    start: int  # In the block. A name may begin with the coupon.


@dataclass
class Register:
    """The instruments of one filing, as its sentences are read in order."""

    known: dict[str, Instrument] = field(default_factory=dict)
    last: tuple[Instrument, Sentence] | None = None

    def references(self, sentence: Sentence, fields: Sequence[str]) -> list[Reference]:
        """`fields` are those that it states. With fewer than two principal sums, its new names all mean one thing."""
        amounts = fields.count("facility_amount")
        found = [self._notes(sentence, match) for match in _NOTES.finditer(sentence.words)]
        for match in _DEFINED.finditer(sentence.text):
            found += self._defined(sentence, match, found, amounts)
        for match in _PROPER.finditer(sentence.text):
            found += self._proper(sentence, match, is_opening=bool(amounts) and not found)
        found = found or self._unnamed(sentence, amounts) or self._continued(sentence, fields)
        if len({reference.instrument for reference in found}) == 1:
            self.last = (found[0].instrument, sentence)
        elif found:
            self.last = None
        return sorted(found, key=lambda reference: reference.start)

    def _notes(self, sentence: Sentence, match: re.Match[str]) -> Reference:
        is_convertible = "convertible" in match["qualities"] or "exchangeable" in match["qualities"]
        name = f"{'Convertible notes' if is_convertible else 'Notes'} due {match['year']}"
        instrument = self.known.setdefault(folded(name), Instrument(name, is_notes=True))
        return Reference(instrument, sentence.start + match.start())

    def _defined(
        self, sentence: Sentence, match: re.Match[str], found: list[Reference], amounts: int
    ) -> list[Reference]:
        name, start = match["name"], sentence.start + match.start()
        is_notes = folded(name).endswith(("notes", "bonds", "debentures"))
        before = [r.instrument for r in found if r.start < start and r.instrument.is_notes == is_notes]
        before = before or ([] if is_notes else self._agreements(sentence.text[: match.start()]))
        if before and (is_notes or amounts < 2):
            # "Together with the 2030 Notes, the Notes" names no single issue.
            leading = sentence.between(start - 60, start)
            if "together" in leading or ("collectively" in leading and (is_notes or len(set(before)) > 1)):
                self.known.pop(folded(name), None)
                return []
            self.known[folded(name)] = before[-1]
        elif not sentence.has("facilities.described") and not amounts and not is_notes:
            return []  # A building is a "Facility" too.
        elif folded(name) not in self.known or cues("facilities.common_name").rank(folded(name)) is not None:
            self.known[folded(name)] = Instrument(name, is_notes)
        return [Reference(self.known[folded(name)], start)]

    def _agreements(self, text: str) -> list[Instrument]:
        """The loans that an agreement provides for often get a name of their own."""
        names = (folded(match["name"]) for match in _PROPER.finditer(text) if text.startswith(" provide", match.end()))
        return [self.known[name] for name in names if name in self.known]

    def _proper(self, sentence: Sentence, match: re.Match[str], *, is_opening: bool) -> list[Reference]:
        name = match["name"]
        instrument = self.known.get(folded(name)) or self._only_one_like(name)
        if not instrument and is_opening and " " in name:
            instrument = self.known[folded(name)] = Instrument(name, name.endswith("Notes"))
        return [Reference(instrument, sentence.start + match.start("name"))] if instrument else []

    def _only_one_like(self, name: str) -> Instrument | None:
        """The "2030 Notes" are the notes due 2030, whether or not the filing says so."""
        words = set(folded(name).split())
        alike = {known for known in self.known.values() if known.is_notes and words <= set(folded(known.name).split())}
        return alike.pop() if len(alike) == 1 else None

    def _unnamed(self, sentence: Sentence, amounts: int) -> list[Reference]:
        described = cues("facilities.described").search(sentence.words)
        is_opened = sentence.has("facilities.raised") if amounts else sentence.has("facilities.entered")
        if described and amounts < 2 and is_opened:
            instrument = Instrument(described[0].capitalize(), described[0].endswith("notes"))
            return [Reference(instrument, sentence.start + described.start())]
        return []

    def _continued(self, sentence: Sentence, fields: Sequence[str]) -> list[Reference]:
        """The one last named, if the sentence refers back to it or adds a term to it in the same paragraph."""
        if not self.last or _PROPER.search(sentence.text):
            return []
        instrument, earlier = self.last
        is_near = sentence.block - earlier.block <= _MEMORY_BLOCKS and sentence.heading == earlier.heading
        adds_a_term = fields and "facility_amount" not in fields and not sentence.has("facilities.other_debt")
        goes_on = sentence.has("facilities.refers_back") or (adds_a_term and sentence.block == earlier.block)
        return [Reference(instrument, sentence.start)] if is_near and goes_on else []


def owner_of(sentence: Sentence, figure: Figure, references: list[Reference], *, is_amount: bool) -> Instrument | None:
    """Where a sentence names several instruments, a figure is known to be one's only if it is the amount before it."""
    if len({reference.instrument for reference in references}) == 1:
        return references[0].instrument
    later_sums = (other.start for other in sentence.of_kind("money") if other.start > figure.start)
    reach = min([figure.end + _FOLLOWS_WITHIN, *later_sums])
    following = (reference.instrument for reference in references if figure.end <= reference.start < reach)
    return next(following, None) if is_amount else None
