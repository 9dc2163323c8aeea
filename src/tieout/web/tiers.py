"""What kind of source a URL is, and whose site it is on."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal, get_args

from publicsuffixlist import PublicSuffixList

from tieout.web.hosts import domains_over, host_of

Tier = Literal["official", "standard", "paper", "press", "other", "blog"]
"""From the most to the least trusted."""


STALE_DAYS = 2 * 365
"""Past this age, a page is no evidence of how things stand now."""


def tier_of(url: str) -> Tier:
    """The tier of the narrowest listed domain that the URL's host lies in."""
    listed = _tiers()
    return next((listed[domain] for domain in domains_over(host_of(url)) if domain in listed), "other")


def site_of(url: str) -> str:
    """The registrable domain, which one publisher's hosts share. An IP address is its own site."""
    host = host_of(url)
    return host if host.rpartition(".")[2].isdecimal() else _suffixes().privatesuffix(host) or host


@cache
def _tiers() -> dict[str, Tier]:
    listed = tomllib.loads(files("tieout.web").joinpath("tiers.toml").read_text("utf-8"))
    return {domain: tier for tier in get_args(Tier) for group in listed.get(tier, {}).values() for domain in group}


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
