"""Numbering a report's quotes and workings in the order in which a reader meets them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from tieout.evidence.claims import Claim, Operand
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Report
from tieout.reports.words import words_in

_MOST_MARKS = 4  # A sum with more inputs than this cites them in its workings alone.


@dataclass(frozen=True)
class Citations:
    quotes: dict[str, tuple[int, Evidence]]
    workings: dict[object, tuple[int, Claim]]

    @classmethod
    def of(cls, report: Report, more: Iterable[Claim] = ()) -> "Citations":
        """`more` are shown beside the report, and are numbered after it."""
        known, claims = {quote.id: quote for quote in report.evidence}, [*report.claims(), *more]
        cited = dict.fromkeys(item for claim in claims for item in claim.evidence if item in known)
        sums = {claim.calculations: claim for claim in claims if claim.calculations}
        return cls(
            {item: (number, known[item]) for number, item in enumerate(cited, 1)},
            {key: (number, claim) for number, (key, claim) in enumerate(sums.items(), 1)},
        )

    def marks(self, holder: Claim | Operand) -> list[tuple[int, Evidence]]:
        cited = holder.evidence
        if isinstance(holder, Claim) and holder.calculations and len(cited) > _MOST_MARKS:
            inputs = {item for operand in holder.operands for item in operand.evidence}
            cited = tuple(item for item in cited if item not in inputs)
        return sorted((self.quotes[item] for item in cited if item in self.quotes), key=lambda mark: mark[0])

    @staticmethod
    def author(claim: Claim, *, in_prose: bool = False) -> str | None:
        """The key of the words that mark a model's statement. Its prose stands under a heading that says so."""
        if claim.proposed_by != "model":
            return None
        if claim.kind == "inference":
            return "inference" if in_prose else "models_inference"
        return None if in_prose else "model"

    def working(self, claim: Claim) -> int | None:
        return self.workings[claim.calculations][0] if claim.calculations else None


def number(value: float, name: str) -> str:
    """A number in the workings, where dates are counted in days."""
    if name.endswith("_date"):
        return date.fromordinal(int(value)).isoformat()
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:,.4f}".rstrip("0").rstrip(".")


def place_of(quote: Evidence, words: Mapping[str, str]) -> str:
    key = next((key for key in ("page", "slide", "sheet", "section") if getattr(quote, key)), "paragraph")
    return words[key].format(**dict(quote), paragraph=quote.block + 1) + " (OCR)" * quote.ocr


def source_of(quote: Evidence, report: Report) -> str:
    """Its file or page, and the place in that."""
    words = words_in(report.language)
    title = report.titles.get(quote.url or "")
    return words["comma"].join(filter(None, [title, quote.file, place_of(quote, words)]))


def origin(operand: Operand, words: Mapping[str, str]) -> str:
    return words[operand.basis].format(note=operand.note or words["unexplained"])
