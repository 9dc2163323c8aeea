"""The period of a result whose own words do not give one."""

import re
from dataclasses import replace

from tieout.checking.language.cues import ChineseCue
from tieout.checking.mentions import Mention
from tieout.evidence.periods import Period, period_in
from tieout.underwriting.cues import Cues
from tieout.underwriting.extraction.profiles import Profile

_SUMS = re.compile("[金余]额|账面|本[期年]|[期年]末")
YEAR_EARLIER = Cues(ChineseCue("{zh_year_earlier}"))


def in_own_period(mention: Mention, profile: Profile) -> Mention:
    """Chinese leaves a result's period unsaid where it is that of the accounts, or of the slide's heading."""
    figure = mention.figure
    period = _period_of_slide(mention.section, profile) if profile.form == "deck" else profile.reported
    if figure.period or not period or YEAR_EARLIER.search(mention.phrase):
        return mention
    if figure.alone and len(mention.document.blocks[mention.block].cells) > 2 and not _SUMS.search(figure.column):
        return mention  # It may be a note's number, or a rate.
    return replace(mention, figure=replace(figure, period=period))


def _period_of_slide(heading: str, profile: Profile) -> Period | None:
    if not profile.in_chinese:
        return None
    return Period(profile.dated.year - 1) if profile.dated and "去年" in heading else period_in(heading)
