"""Whether a model's sentence gives a true figure to the wrong one of a deal's terms."""

import re
from functools import cache

from tieout.checking.language.cues import FIGURE
from tieout.checking.mentions import Mention
from tieout.tools.gate.support import Support, mentions_in_text, sources_of
from tieout.underwriting.cues import Cues
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.ranker import factor_for
from tieout.underwriting.terms import Term

_LEADS_UP = re.compile(
    r"(?: (?:in|for|at) (?:fy ?)?\d{4})?:?(?: (?:is|was|are|were|will be|of|at|totals?|stands at|comes to|runs for))?"
    r"(?: (?:only|just|about|now))? ?"
)
_COMPARISON = Cues(
    "gap|short*|exce(ed|ss)*|more|less|above|below|over|under|per|would|impl(y|ie)*|leav*|times|cover*|share|remain*"
    "|differ*|than|net|only|after|before|need*|requir*|against"
)


def is_one_field(said: Mention, source: Mention) -> bool:
    """As "the loan" and "facility amount" are."""
    fields = (spec for spec in field_specs().values() if spec.kind != "name" and factor_for(spec, source))
    return any(
        _wording(spec.name).search(source.phrase)
        and (_wording(spec.name).search(said.phrase) or spec.hints.search(said.phrase))
        for spec in fields
    )


def misnamed_term(text: str, support: Support, ledger: Ledger) -> str | None:
    """What is wrong, if one of the deal's terms is given a figure that is known to be of something else."""
    by_rule = [ground for ground in support.grounds if not (ground.proposed_by == "model" and ground.calculations)]
    for mention in mentions_in_text(text):
        specs = (field_specs()[name] for name in ledger.deal)
        named = {
            s.name for s in specs if s.kind != "name" and factor_for(s, mention) and _names(s.name, mention.phrase)
        }
        own_words = sources_of(
            mention.figure, [*support.quoted, *(m for g in by_rule for m in mentions_in_text(g.text))]
        )
        # Where the source has the same words, the sentence only repeats it.
        named -= {name for name in named for s in own_words if _names(name, s.phrase)}
        value_of = _fields_with_the_value(mention, ledger)
        if not named or named & value_of or any(_wording(name).search(mention.phrase) for name in value_of):
            continue
        is_computed = not sources_of(mention.figure, support.quoted) and any(
            ground.calculations and ground.proposed_by == "model" for ground in support.grounds_with_figures_of(text)
        )
        if value_of or (is_computed and not _COMPARISON.search(mention.around)):
            return f"The room does not give {text[mention.figure.start : mention.figure.end]} as {min(named)}."
    return None


def _names(field: str, phrase: str) -> bool:
    """Whether the field's words take in the figure, or lead straight up to it."""
    at = phrase.find(FIGURE)
    return any(
        found.start() <= at and (found.end() > at or _LEADS_UP.fullmatch(phrase, found.end(), at))
        for found in _wording(field).finditer(phrase)
    )


@cache
def _wording(field: str) -> Cues:
    spec = field_specs()[field]
    label = " ".join(f"{word[:5]}*" if word[5:] else word for word in re.findall("[a-z]+", spec.label.lower()))
    return Cues(label, *spec.names.cues, *spec.rows.cues)


def _fields_with_the_value(mention: Mention, ledger: Ledger) -> set[str]:
    figure, found = mention.figure, set()
    for fact in ledger.facts:
        spec = field_specs()[fact.field]
        if spec.kind != "name" and (factor := factor_for(spec, mention)) is not None:
            gap = abs(abs(Term.of(fact).value) - abs(figure.value * factor))
            found |= {fact.field} if gap <= figure.precision * factor * 0.5000001 else set()
    return found
