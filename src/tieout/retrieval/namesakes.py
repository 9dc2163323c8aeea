"""Sources about another company, whose name is only like the one that was asked about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tieout.evidence.document import Document
from tieout.retrieval.identity import identity_of, opening_of
from tieout.retrieval.names import LEGAL_NAME, core_words

_READ = 30_000  # Characters of each source.
_TRADE = (
    r"(?:Services|Systems|Solutions|Partners|Capital|Bank|Financial|Insurance|Energy|Power|Foods|Logistics|Shipping|Labs"
    r"|Technolog(?:y|ies)|Software|Media|Realty|Properties|Hospitality|Pharma\w*|Therapeutics|Biosciences|Motors|Mining"
    r"|Resources|Industries|Ventures|Trust|Airlines|Robotics|Networks|Consulting|Health\w*|Materials|Brewing|Farms)"
)
_TRADING_NAME = re.compile(rf"(?<![\w.&-])(?:[A-Z][\w&-]* ){{1,4}}{_TRADE}\b")


@dataclass(frozen=True)
class _Usage:
    longer: str | None  # A company's name that holds the one asked about, and more.
    is_bare: bool  # Whether the name also stands on its own.
    is_exact: bool  # Whether it stands with nothing but a legal form.


def namesakes(subject: str, documents: Sequence[Document]) -> dict[str, str]:
    """By file, the company that it is about instead. It takes another source that has the very name, to tell."""
    core = _core(subject)
    if not core:
        return {}
    texts = {document.file: opening_of(document, _READ) for document in documents}
    usages = {file: _usage(subject, core, text) for file, text in texts.items()}
    found = {}
    for document in documents:
        mine = usages[document.file]
        if mine.longer and not mine.is_exact:
            others = [u for file, u in usages.items() if _core(mine.longer) not in _core(texts[file])]
            if any(other.is_exact or (other.is_bare and not mine.is_bare) for other in others):
                found[document.file] = mine.longer
        elif not mine.is_bare and not mine.is_exact and (identity := identity_of(document)).company:
            is_a_company = re.search(rf"{_TRADE}$|[一-鿿]$", subject) or any(u.is_exact for u in usages.values())
            covered = sum(end - start for start, end in identity.mentions(subject))
            if 0 < covered < len(subject) and is_a_company and any(u.is_bare or u.is_exact for u in usages.values()):
                found[document.file] = identity.company
    return found


def is_named_in(subject: str, text: str) -> bool:
    """Whether the text has the name itself, and not only a longer one that begins with it."""
    usage = _usage(subject, core, text) if (core := _core(subject)) else None
    return bool(usage and (usage.is_bare or usage.is_exact))


def _core(name: str) -> str:
    """Its identifying words, with a space on each side so that only whole ones are found in it."""
    if not name.isascii() and (chinese := "".join(re.findall("[一-鿿]", name))):
        return re.sub(r"(?:集团|控股|股份|有限|责任|公司)+$", "", chinese)
    return f" {words} " if (words := " ".join(core_words(name)).casefold()) else ""


def _chinese_usage(core: str, text: str) -> _Usage:
    extras = re.findall(rf"{core}([一-鿿]{{0,8}}?)(?:集团|控股|股份)*有限(?:责任)?公司", text)
    longer = [core + extra for extra in extras if extra and not re.search("[的与和及对向由为]", extra)]
    return _Usage(
        max(longer, key=longer.count, default=None), core in re.sub("|".join(longer) or "$^", "", text), "" in extras
    )


def _usage(subject: str, core: str, text: str) -> _Usage:
    if not core.startswith(" "):
        return _chinese_usage(core, text)
    legal = [name for name in LEGAL_NAME.findall(text) if core in _core(name)]
    named = [*legal, *(name for name in _TRADING_NAME.findall(text) if _core(name).startswith(core))]
    longer = [name for name in named if _core(name).startswith(core) and _core(name) != core]
    for name in sorted(set(longer), key=len, reverse=True):
        text = text.replace(" ".join(core_words(name)), "")
    pattern = r"\W+(?:(?:and|of|the)\W+)?".join(map(re.escape, core_words(subject)))
    is_exact = any(_core(name) == core for name in legal)
    return _Usage(max(longer, key=longer.count, default=None), bool(re.search(rf"\b{pattern}\b", text, re.I)), is_exact)
