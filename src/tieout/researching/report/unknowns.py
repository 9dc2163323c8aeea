"""What was not established, and what would close each gap."""

from collections.abc import Iterator, Sequence

from tieout.researching.report.findings import Finding, Findings

_MOST_NAMED = 3


def unknowns(findings: Findings, by_the_writer: Sequence[str], is_answered: bool) -> list[str]:
    say, found = findings.say, list[str]()
    for finding in findings.steps:
        gaps = say("semicolon").join(gap.strip().rstrip(".。") for gap in finding.collected.gaps)
        text = say.joined([_gap(finding, findings), say("models_gap", gap=gaps) if gaps else ""])
        found += [findings.about(finding, text)] if text else []
    found += (say("models_gap", gap=gap.strip().rstrip(".。")) for gap in by_the_writer)
    found += _unread(findings)
    if not is_answered and not findings.setting.web:
        found.append(say("web_not_searched" if findings.sources else "no_sources"))
    return list(dict.fromkeys(found))


def _gap(finding: Finding, findings: Findings) -> str:
    say, step, conclusion = findings.say, finding.step, finding.conclusion
    if conclusion.is_split:
        return say("gap_split")
    if conclusion.main or finding.collected.lack == "input":
        return ""
    lack = "blog" if conclusion.why else finding.collected.lack
    if lack == "absent":
        lack = "figure" if step.kind == "lookup" else "related" if conclusion.others else "sentence"
    periods = say.listed(card.data.period for card in conclusion.others if card.data and card.data.period)
    return say("gap_figure" if lack == "period" and not periods else f"gap_{lack}", periods=periods)


def _unread(findings: Findings) -> Iterator[str]:
    """Any of these may have held the answer, or the opposite of it."""
    say = findings.say
    searches = [search for finding in findings.steps for search in finding.collected.searches]
    if skipped := sum(search.outcome == "skipped" for search in searches):
        yield say("searches_skipped", count=skipped)
    if failed := [search for search in searches if search.outcome == "failed"]:
        yield say("searches_failed", count=len(failed), cause=failed[0].detail)
    unread = [source.file for source in findings.sources.values() if source.is_a_blind_spot]
    if unread:
        more = [say("more_paths", count=len(unread) - _MOST_NAMED)] * (len(unread) > _MOST_NAMED)
        yield say("sources_unread", names=say.listed([*unread[:_MOST_NAMED], *more]))
