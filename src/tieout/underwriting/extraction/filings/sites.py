"""Power, for the company and for each site, and how each site is built."""

import re
from collections.abc import Iterator

from tieout.checking.language.cues import folded
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.filings.vocabulary import cues, either
from tieout.underwriting.extraction.ranker import NAMED, candidates
from tieout.underwriting.extraction.statements import Statement

POWER = ("contracted_power_mw", "active_power_mw")
DESIGN = ("rack_density_kw", "pue")
_NAME = r"(?P<name>[A-Z][\w’'-]*(?: [A-Z\d][\w-]*){0,3}?)"
_NOUN = either("sites.nouns")
_NAMINGS = (
    re.compile(rf"\b{_NAME} {_NOUN}\b"),
    re.compile(rf"{_NOUN} (?:located )?(?:in|at|near) (?:[a-z]+ )?{_NAME}\b(?! [A-Z])"),
    re.compile(rf"\b[Aa]t (?:the |our |its )?{_NAME}\b(?! [A-Z\d])"),
)


def power(filing: Filing) -> Iterator[Statement | None]:
    for sentence in filing.sentences("power.anchors"):
        for figure in sentence.of_kind("power"):
            is_ahead = cues("power.ahead").search(sentence.between(sentence.start, figure.start))
            if is_ahead or sentence.says("power.unless", figure):
                continue
            for field in (field for field in POWER if sentence.says(f"power.{field}", figure)):
                yield filing.figure_statement(field, figure, sentence.quote(figure.start), scope=_place(sentence))


def design(filing: Filing) -> Iterator[Statement | None]:
    """A figure belongs to the site last named in its paragraph."""
    for field in DESIGN:
        for candidate in candidates(field_specs()[field], filing.profile, filing.mentions, wide=False):
            mention = candidate.mention
            if candidate.score >= NAMED and not cues("sites.not_built").search(mention.around):
                site = _site_in(filing.document.blocks[mention.block].text[: mention.span[1]])
                yield filing.figure_statement(field, mention.figure, mention.evidence(), scope=site)


def _place(sentence: Sentence) -> str | None:
    """The site that a sentence is about. Without one, it is about the company."""
    is_total = sentence.has("power.company_wide")
    return _site_in(sentence.text) if not is_total or sentence.has("power.one_site") else None


def _site_in(text: str) -> str | None:
    for naming in _NAMINGS:
        names = (_without_article(match["name"]) for match in naming.finditer(text))
        if found := [name for name in names if name]:
            return found[-1]
    return None


def _without_article(name: str) -> str:
    return " ".join(word for word in name.split() if cues("sites.not_a_name").rank(folded(word)) is None)
