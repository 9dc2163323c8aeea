"""Sentences built from sourced parts, so that a claim carries the evidence of everything that it names."""

import re
from collections.abc import Iterable

from tieout.evidence.claims import Claim, ClaimKind
from tieout.evidence.quotes import Evidence
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Fact
from tieout.underwriting.terms import Term, shown

Part = Term | Fact | Evidence | str
_LONGEST_EXCERPT = 300  # Characters.


def say(template: str, *cited: Part | None, kind: ClaimKind | None = None, **parts: Part) -> Claim:
    """Fill `template`, which is ours, with parts that may come from documents. `cited` are relied on but not named."""
    used = [_as_term(part) for part in (*parts.values(), *cited) if part is not None]
    terms = [part for part in used if isinstance(part, Term)]
    operands = tuple(dict.fromkeys(operand for term in terms for operand in term.operands))
    calculations = tuple(dict.fromkeys(step for term in terms for step in term.calculations))
    evidence = [
        *(item for part in used if isinstance(part, Fact | Evidence) for item in _ids(part)),
        *(item for operand in operands for item in operand.evidence),
    ]
    text = template.format(**{name: _written(part) for name, part in parts.items()})
    return Claim(
        text=re.sub(r"(?<=[^.])\.\.(?= |$)", ".", text[:1].upper() + text[1:]),  # A name may end in a full stop.
        kind=kind or ("calculation" if calculations else "fact"),
        evidence=tuple(dict.fromkeys(evidence)),
        formula="; ".join(f"{step.name} = {step.formula}" for step in calculations) or None,
        operands=operands,
        calculations=calculations,
    )


def listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def titled(name: str) -> str:
    """A topic's or an expert's name as a heading."""
    return re.sub(r"\b(gpu|sla|pue)\b", lambda word: word[0].upper(), name.replace("_", " ").capitalize(), flags=re.I)


def expert_title(domain: str) -> str:
    """An expert's name within a sentence."""
    name = lower_first(titled(domain))
    return name if name.endswith(("analyst", "engineer", "manager")) else f"{name} expert"


def lower_first(label: str) -> str:
    return label if label[1:2].isupper() else label[:1].lower() + label[1:]


def _as_term(part: Part) -> Part:
    is_number = isinstance(part, Fact) and field_specs()[part.field].kind != "name"
    return Term.of(part) if isinstance(part, Fact) and is_number else part


def _ids(part: Fact | Evidence) -> tuple[str, ...]:
    return part.evidence if isinstance(part, Fact) else (part.id,)


def _written(part: Part) -> str:
    if isinstance(part, Evidence):
        quote = re.sub(r"^\(?\d{1,2}(?:\.\d{1,2})*[.)]?\s(?=[A-Z])", "", part.quote).replace("\t", " · ")
        return f"“{quote if len(quote) <= _LONGEST_EXCERPT else quote[:_LONGEST_EXCERPT].rpartition(' ')[0] + ' …'}”"
    if isinstance(part, Fact):
        term = _as_term(part)
        return shown(term.value, term.unit) if isinstance(term, Term) else str(part.value)
    return str(part)
