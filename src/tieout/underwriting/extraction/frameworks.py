"""A framework agreement is signed, but commits the customer to nothing."""

from collections.abc import Sequence

from tieout.checking.language.cues import folded
from tieout.evidence.document import Document
from tieout.underwriting.cues import phrase
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.statements import Statement

_ESTIMATED, _UNCOMMITTED = phrase("estimated_volume"), phrase("no_purchase_duty")


def is_a_framework(document: Document) -> bool:
    """A master agreement also disclaims a duty to buy. What marks a framework is that its volume is an estimate."""
    texts = [folded(block.text) for block in document.blocks if not block.hidden]
    return any(map(_ESTIMATED.search, texts)) and any(map(_UNCOMMITTED.search, texts))


def as_uncommitted(statements: Sequence[Statement]) -> list[Statement]:
    return [s.changed(status="unsigned") if field_specs()[s.fact.field].per_contract else s for s in statements]
