"""What the renderers say for themselves."""

import tomllib
from functools import cache
from importlib.resources import files

from tieout.evidence.report import Language, Report
from tieout.policy.resources import Standing


@cache
def words_in(language: Language) -> dict[str, str]:
    words: dict[str, str] = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))[language]
    return words


def stamp_of(standing: Standing, language: Language) -> str:
    words = words_in(language)
    names, day = words["and"].join(dict.fromkeys(standing.signed_by)), standing.at and standing.at.date().isoformat()
    stamp = words["self_approved" if standing.self_approved else standing.state].format(names=names, day=day)
    return stamp + words["stale"] * standing.is_stale


def verdict_of(report: Report) -> str:
    return words_in(report.language).get(report.verdict, report.verdict).replace("_", " ")
