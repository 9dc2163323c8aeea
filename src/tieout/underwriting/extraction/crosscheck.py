"""The cross-check of operator, GPU model and total capex against the rest of the room."""

import math
from collections.abc import Sequence

from tieout.checking.language.cues import folded
from tieout.checking.mentions import mentions_in
from tieout.evidence.document import Document
from tieout.evidence.units import CURRENCY_SIZES
from tieout.library.library import Collection
from tieout.underwriting.extraction.companies import short_name
from tieout.underwriting.extraction.filings.digesting import filings_in
from tieout.underwriting.extraction.statements import Statement

_CAPEX_PER_GPU = (4_000, 1_500_000)  # Wide enough for any model in dollars, euros, kronor or yuan.
_KRONOR = CURRENCY_SIZES["SEK"]


def cross_checked(statements: Sequence[Statement], collection: Collection, gpu_count: float | None) -> list[Statement]:
    """Count the other files that bear each value out, and set aside a capex that no fleet of this size could cost."""
    checked = []
    for statement in statements:
        fact = statement.fact
        files: set[str] = set()
        if fact.field == "operator_name":
            files = _files_naming(collection, short_name(str(fact.value)))
        elif fact.field == "gpu_model":
            files = {
                s.fact.file
                for s in statements
                if s.fact.field == fact.field and s.fact.value == fact.value and s.score >= statement.score // 1
            }
        elif fact.field == "total_capex":
            files = _files_with(collection, float(fact.value))
            size = max(1, CURRENCY_SIZES.get(fact.unit or "", 1) / _KRONOR)
            if gpu_count and not _CAPEX_PER_GPU[0] <= float(fact.value) / size / gpu_count <= _CAPEX_PER_GPU[1]:
                fact = fact.model_copy(update={"status": "implausible"})
        checked.append(statement.model_copy(update={"fact": fact, "support": len(files - {fact.file})}))
    return checked


def _files_naming(collection: Collection, name: str) -> set[str]:
    texts = collection.view(_visible_texts)
    return collection.once((_files_naming, name), lambda: {file for file, text in texts.items() if name in text})


def _visible_texts(documents: Sequence[Document]) -> dict[str, str]:
    return {d.file: folded("\n".join(block.text for block in d.blocks if not block.hidden)) for d in documents}


def _files_with(collection: Collection, value: float) -> set[str]:
    filings, mentions = filings_in(collection), collection.view(mentions_in)
    return {
        file
        for file in (document.file for document in collection.documents)
        for other in (filings[file].values if file in filings else (m.figure.value for m in mentions(file)))
        if math.isclose(other, value, rel_tol=1e-3)
    }
