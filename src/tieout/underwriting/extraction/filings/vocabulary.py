"""The wording in `data/filings.toml`."""

from functools import cache

from tieout.underwriting.cues import Cues, data_file


def listed(path: str) -> list[str]:
    """The entry at a dotted path, as it is written."""
    *tables, key = path.split(".")
    entry = data_file("filings")
    for table in tables:
        entry = entry[table]
    return list(entry[key])


@cache
def cues(path: str) -> Cues:
    return Cues(*listed(path))


def either(path: str) -> str:
    """The entry as part of a regular expression, for wording whose letter case matters."""
    return f"(?:{'|'.join(listed(path))})"
