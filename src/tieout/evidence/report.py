"""A report as a workflow hands it to the renderers."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence

Entry = Claim | str
"""A claim says something about the subject and is checked. A string is a label, or speaks of the run itself."""


Language = Literal["en", "zh"]


class Item(BaseModel, frozen=True):
    body: Entry
    title: str | None = None
    tag: str | None = Field(default=None, description="A severity, priority or verdict.")
    notes: tuple[tuple[str, Entry], ...] = Field(default=(), description="Labelled lines below the body.")


class Items(BaseModel, frozen=True):
    type: Literal["items"] = "items"
    style: Literal["paragraphs", "bullets", "numbers"] = "bullets"
    items: tuple[Item, ...]
    title: str | None = None


class Grid(BaseModel, frozen=True):
    type: Literal["grid"] = "grid"
    columns: tuple[str, ...]
    rows: tuple[tuple[Entry, ...], ...]
    title: str | None = None
    is_numeric: bool = Field(default=False, description="All columns but the first hold figures.")


class Chart(BaseModel, frozen=True):
    """Lines over a shared axis. Its figures also stand in a table, for formats that cannot draw."""

    type: Literal["chart"] = "chart"
    title: str
    x_label: str
    x: tuple[int, ...]
    series: dict[str, tuple[float | None, ...]]
    threshold: tuple[str, float] | None = None


class Prose(BaseModel, frozen=True):
    type: Literal["prose"] = "prose"
    paragraphs: tuple[tuple[Claim, ...], ...]


Part = Annotated[Items | Grid | Prose | Chart, Field(discriminator="type")]


class Section(BaseModel, frozen=True):
    title: str
    parts: tuple[Part, ...]
    first_page: bool = False


class ReportFiles(BaseModel, frozen=True):
    markdown: Path
    html: Path


class Report(BaseModel, frozen=True):
    kind: Literal["memo", "research", "check"] = "memo"
    language: Language = "en"
    title: str
    subtitle: str
    verdict: str
    lead: tuple[Claim, ...]
    basis: str = Field(description="Why the verdict is what it is, in one sentence.")
    sections: tuple[Section, ...]
    evidence: tuple[Evidence, ...]
    titles: dict[str, str] = Field(default={}, description="What the web pages that it cites are called, by URL.")
    names: tuple[str, ...] = Field(default=(), description="What a claim may repeat, digits and all, with no quote.")

    def claims(self) -> Iterator[Claim]:
        """Every claim, in reading order."""
        yield from self.lead
        for part in (part for section in self.sections for part in section.parts):
            if isinstance(part, Grid):
                entries = [entry for row in part.rows for entry in row]
            elif isinstance(part, Prose):
                entries = [sentence for paragraph in part.paragraphs for sentence in paragraph]
            elif isinstance(part, Chart):
                entries = []
            else:
                entries = [entry for item in part.items for entry in (item.body, *(note for _, note in item.notes))]
            yield from (entry for entry in entries if isinstance(entry, Claim))

    def rewritten(self, change: Callable[[Claim], Claim]) -> Self:
        """A copy with `change` applied to every claim."""

        def entry(old: Entry) -> Entry:
            return change(old) if isinstance(old, Claim) else old

        def item(old: Item) -> Item:
            notes = tuple((label, entry(note)) for label, note in old.notes)
            return old.model_copy(update={"body": entry(old.body), "notes": notes})

        def part(old: Part) -> Part:
            if isinstance(old, Chart):
                return old
            if isinstance(old, Grid):
                return old.model_copy(update={"rows": tuple(tuple(map(entry, row)) for row in old.rows)})
            if isinstance(old, Prose):
                return old.model_copy(update={"paragraphs": tuple(tuple(map(change, p)) for p in old.paragraphs)})
            return old.model_copy(update={"items": tuple(map(item, old.items))})

        sections = tuple(s.model_copy(update={"parts": tuple(map(part, s.parts))}) for s in self.sections)
        return self.model_copy(update={"lead": tuple(map(change, self.lead)), "sections": sections})
