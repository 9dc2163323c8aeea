"""What underwriting says, in English or Chinese. A claim is built from sourced parts, and cites all that it names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from tieout.evidence.claims import Claim, ClaimKind
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Language
from tieout.underwriting.amounts import shown, shown_in_chinese
from tieout.underwriting.cues import data_file
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Fact
from tieout.underwriting.terms import Term

Part = Term | Fact | Evidence | str
_LONGEST_EXCERPT = {"en": 300, "zh": 160}  # Characters.
_TITLES = {"utilization_aggressive": "Aggressive utilisation", "depreciation_aggressive": "Aggressive depreciation"}
_HAN = re.compile("[一-鿿]")


@dataclass(frozen=True)
class Words:
    """Templates are written in English where they are used, and `data/zh/wording.toml` has the Chinese of each."""

    language: Language = "en"

    def __call__(self, template: str, /, **parts: Part | int) -> str:
        """Fill `template`, which is ours, with parts that may come from documents."""
        if self.language == "zh":
            template = data_file("wording").get(template, template)
        text = template.format(**{name: self._written(part) for name, part in parts.items()})
        return re.sub(r"(?<=[^.])\.\.(?= |$)", ".", text)  # A name may end in a full stop.

    def say(self, template: str, *cited: Part | None, kind: ClaimKind | None = None, **parts: Part) -> Claim:
        """`cited` are relied on but not named."""
        used = [_as_term(part) for part in (*parts.values(), *cited) if part is not None]
        terms = [part for part in used if isinstance(part, Term)]
        operands = tuple(dict.fromkeys(operand for term in terms for operand in term.operands))
        calculations = tuple(dict.fromkeys(step for term in terms for step in term.calculations))
        evidence = [
            *(item for part in used if isinstance(part, Fact | Evidence) for item in _ids(part)),
            *(item for operand in operands for item in operand.evidence),
        ]
        return Claim(
            text=upper_first(self(template, **parts)),
            kind=kind or ("calculation" if calculations else "fact" if evidence else "inference"),
            evidence=tuple(dict.fromkeys(evidence)),
            formula="; ".join(f"{step.name} = {step.formula}" for step in calculations) or None,
            operands=operands,
            calculations=calculations,
        )

    def shown(self, value: float, unit: str | None) -> str:
        return (shown_in_chinese if self.language == "zh" else shown)(value, unit)

    def day(self, day: date) -> str:
        return self.shown(day.toordinal(), "date")

    def month(self, day: date) -> str:
        return f"{day.year}年{day.month}月" if self.language == "zh" else f"{day:%B %Y}"

    def period(self, fact: Fact) -> str:
        """That of a result, or nothing."""
        if not fact.period or not fact.as_of or fact.as_of not in fact.period:
            return fact.period or ""
        day = self.day(date.fromisoformat(fact.as_of))
        return self("{months} months to {day}", months=fact.months, day=day) if fact.months else day

    def table_unit(self, currency: str) -> tuple[float, str]:
        """The scale of a table of sums, and its name."""
        if self.language == "zh":
            return 1e4, re.sub(r"[\d,]+", "", self.shown(1e5, currency))
        return 1e3, f"{currency} thousands"

    def listed(self, items: Iterable[str]) -> str:
        *most, last = items
        comma, then = ("、", "和") if self.language == "zh" else (", ", " and ")
        return f"{comma.join(most)}{then}{last}" if most else last

    def sentences(self, *sentences: str | None) -> str:
        return ("" if self.language == "zh" else " ").join(filter(None, sentences))

    def clauses(self, *clauses: str | None) -> str:
        return ("；" if self.language == "zh" else "; ").join(filter(None, clauses))

    def titled(self, name: str) -> str:
        """A topic's, an expert's or a verdict's name as a heading."""
        return self(titled(name))

    def expert(self, domain: str) -> str:
        """An expert's name within a sentence."""
        return self.titled(domain) if self.language == "zh" else expert_title(domain)

    def label(self, field: str) -> str:
        """A field's name within a sentence."""
        return lower_first(self(field_specs()[field].label))

    def _written(self, part: Part | int) -> str:
        if isinstance(part, Evidence):
            return f"“{_excerpt(part.quote)}”"
        if isinstance(part, int):
            return str(part)
        term = _as_term(part)
        if isinstance(term, Term):
            return self.shown(term.value, term.unit)
        return str(term.value) if isinstance(term, Fact) else str(term)


say = Words().say
listed = Words().listed


def titled(name: str) -> str:
    words = _TITLES.get(name) or name.replace("_", " ").capitalize()
    return re.sub(r"\b(gpu|sla|pue)\b", lambda word: word[0].upper(), words, flags=re.I)


def expert_title(domain: str) -> str:
    name = lower_first(titled(domain))
    return name if name.endswith(("analyst", "engineer", "manager")) else f"{name} expert"


def lower_first(label: str) -> str:
    return label if label[1:2].isupper() else label[:1].lower() + label[1:]


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def _as_term(part: Part) -> Part:
    is_number = isinstance(part, Fact) and field_specs()[part.field].kind != "name"
    return Term.of(part) if isinstance(part, Fact) and is_number else part


def _ids(part: Fact | Evidence) -> tuple[str, ...]:
    return part.evidence if isinstance(part, Fact) else (part.id,)


def _excerpt(quote: str) -> str:
    quote = re.sub(r"^\(?\d{1,2}(?:\.\d{1,2})*[.)]?\s(?=[A-Z一-鿿])", "", quote).replace("\t", " · ")
    most = _LONGEST_EXCERPT["zh" if _HAN.search(quote) else "en"]
    # It is cut between words, and never inside a number.
    return quote if len(quote) <= most else re.sub(r"[ ，；、。][^ ，；、。]*$", "", quote[:most]) + " …"
