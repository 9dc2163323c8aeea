"""An underwriting run as terminal text. It is apart from `present` so that other commands need not load it."""

from collections import Counter
from collections.abc import Iterator

from tieout.cli.present import Line, dollars
from tieout.models.proposals import Tally
from tieout.underwriting.memo.method import fallbacks
from tieout.underwriting.packet import Packet, Severity
from tieout.underwriting.topics import gravity
from tieout.underwriting.wording import Words, titled

_RULING_STYLES = {"DECLINE": "bold red", "DEFER": "bold yellow"}
_RISKS_SHOWN = 6


def packet(result: Packet) -> Iterator[Line]:
    yield ""
    yield (
        f"{result.decision.ruling.replace('_', ' ')}. {result.decision.basis}",
        _RULING_STYLES.get(result.decision.ruling, "bold green"),
    )
    concerns = sorted(
        (c for e in result.evaluations for c in e.concerns if c.severity.reaches(Severity.MEDIUM)), key=gravity
    )
    for concern in concerns[:_RISKS_SHOWN]:
        yield f"  {concern.severity:8} {concern.headline}"
    if len(concerns) > _RISKS_SHOWN:
        yield f"  and {len(concerns) - _RISKS_SHOWN} more in the memo"
    unread = [source for source in result.sources if source.status != "read"]
    yield ""
    yield (
        f"Files: {len(result.sources)}. Terms: {len(result.deal)}. "
        f"Conflicts: {len(result.conflicts)}. Questions: {len(result.questions)}."
    )
    yield from ((f"Not read in full: {source.file}: {source.reason}", "yellow") for source in unread[:_RISKS_SHOWN])
    if len(unread) > _RISKS_SHOWN:
        yield f"and {len(unread) - _RISKS_SHOWN} more in the memo", "yellow"
    if checks := result.public_record:
        counts = Counter(check.outcome.replace("_", " ") for check in checks)
        yield f"Public record: {', '.join(f'{count} {outcome}' for outcome, count in counts.items())}."
    if below := [titled(gate.agent) for gate in result.gates if not gate.passed]:
        yield f"Below their quality gates: {', '.join(below)}", "yellow"
    if used := result.model:
        cached = f", {used.cached} answers from the cache" if used.cached else ""
        yield (
            f"Model: {used.calls} calls{cached}, cost {dollars(used.cost_usd)}. "
            f"Proposals: {used.kept} kept, {sum(used.rejected.values())} rejected."
        )
        yield from ((str(notice.body), "yellow") for notice in fallbacks(Words(), Tally(fell_back=used.fell_back)))
    yield f"Memo:  {result.memo.html}", "bold"
    yield f"       {result.memo.markdown}"
    yield f"Steps: tieout trace {result.run_id}"
