"""The model, number and cost of the GPUs in a purchase or a contract that a filing announces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from tieout.underwriting.extraction.filings.dating import periods_named
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.names import GPU_MODEL
from tieout.underwriting.extraction.ranker import NAMED
from tieout.underwriting.extraction.statements import Statement

FLEET_SIZES = ("gpu_count", "total_capex")
FLEET = ("gpu_model", *FLEET_SIZES)
_MEMORY_BLOCKS = 3  # How far on "the GPUs" can still mean those last named.
NEW_FOR = timedelta(days=200)


@dataclass
class Fleet:
    model: Statement
    block: int
    is_new: bool
    sizes: dict[str, Statement] = field(default_factory=dict)

    @property
    def scope(self) -> str:
        count = self.sizes.get("gpu_count")
        return f"{count.fact.value:,} {self.model.fact.value}" if count else str(self.model.fact.value)

    def takes(self, model: str, sizes: Sequence[Statement]) -> bool:
        """Whether a later sentence goes on with this fleet, and gives no other size for it."""
        agrees = all(self.sizes.get(s.fact.field, s).fact.value == s.fact.value for s in sizes)
        return model == self.model.fact.value and agrees


def fleets(filing: Filing) -> Iterator[Statement]:
    found: list[Fleet] = []
    fleet = None
    for sentence in filing.sentences("fleets.anchors") if filing.profile.form != "call" else ():
        models = {match[0] for match in GPU_MODEL.finditer(sentence.text)}
        if len(models) > 1 or (fleet and sentence.block - fleet.block > _MEMORY_BLOCKS):
            fleet = None
        if len(models) > 1 or sentence.has("fleets.unless"):
            continue
        sizes = list(_sizes(filing, sentence))
        for model in (model for model in models if not (fleet and fleet.takes(model, sizes))):
            named = filing.statement("gpu_model", model, sentence.quote(), NAMED)
            found.append(fleet := Fleet(named, sentence.block, _is_new(filing, sentence)))
        if fleet and len({size.fact.field for size in sizes}) == len(sizes):
            fleet.sizes = {size.fact.field: size for size in sizes} | fleet.sizes
            fleet.block = sentence.block if models else fleet.block
    # A periodic report counts the GPUs of every small order. Only a purchase with its price stands out.
    needed = {"total_capex"} if filing.is_periodic_report else set(FLEET_SIZES)
    announced = (fleet for fleet in found if fleet.is_new and needed & set(fleet.sizes))
    return (s.changed(scope=fleet.scope) for fleet in announced for s in (fleet.model, *fleet.sizes.values()))


def _sizes(filing: Filing, sentence: Sentence) -> Iterator[Statement]:
    for name, kind in (("gpu_count", "number"), ("total_capex", "money")):
        for figure in sentence.of_kind(kind) if sentence.has(f"fleets.needs.{name}") else ():
            is_named = sentence.says(f"fleets.{name}", figure) and not sentence.says("fleets.not_its_size", figure)
            if is_named and (statement := filing.figure_statement(name, figure, sentence.quote(figure.start))):
                yield statement


def _is_new(filing: Filing, sentence: Sentence) -> bool:
    """A periodic report recounts old purchases too, so there the paragraph must have a recent date, or this year's."""
    days = (
        date.fromordinal(int(m.figure.value))
        for m in filing.by_block.get(sentence.block, ())
        if m.figure.kind == "date"
    )
    day = next(days, None)
    if day and filing.issued:
        return filing.issued - day <= NEW_FOR
    years = [period.year for period in periods_named(sentence.text)]
    return not filing.is_periodic_report or bool(filing.issued and years == [filing.issued.year])
