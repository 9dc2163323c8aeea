"""The parts of a report that say how it was made: its sources, its searches and its method."""

from collections.abc import Container, Iterator, Sequence

from tieout.evidence.report import Entry, Grid, Item, Items, Part
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.researching.brief import Planned
from tieout.researching.report.findings import Findings
from tieout.researching.weighing import Weighed
from tieout.researching.wording import Wording
from tieout.tools.browsing import Search

_MOST_ROWS = 40


def sources(findings: Findings) -> Iterator[Part]:
    """Every page, and the files that were cited or could not be used. The rest are counted."""
    say, cited = findings.say, {quote.file for card in findings.cards for quote in card.quotes}
    everything = list(findings.sources.values())
    shown = [
        s for s in everything if s.file in cited or s.url or s.set_aside or s.warning or s.copy_of or s.is_a_blind_spot
    ]
    shown = sorted(shown, key=lambda source: (source.file not in cited, source.classification != "internal"))[
        : max(_MOST_ROWS, len(cited))
    ]
    if shown:
        columns = tuple(say(f"column_{name}") for name in ("source", "kind", "dated", "note"))
        yield Grid(columns=columns, rows=tuple(_row(source, cited, say) for source in shown))
    if rest := len(everything) - len(shown):
        yield Items(style="paragraphs", items=(Item(body=say("other_sources", count=rest)),))


def _row(source: Weighed, cited: Container[str], say: Wording) -> tuple[Entry, ...]:
    notes = (
        source.set_aside and say("note_set_aside", reason=source.set_aside),
        source.status != "read" and say(f"note_{source.status}", reason=source.reason),
        source.copy_of and say("note_copy", original=source.copy_of),
        not source.set_aside and source.status != "unreadable" and source.file not in cited and say("note_uncited"),
        source.stale and say("note_stale"),
        source.warning,
        source.fetched_at and say("note_fetched", day=say.day(source.fetched_at.date())),
    )
    kind = say("comma").join(filter(None, [say(source.classification), source.tier and say(f"kind_{source.tier}")]))
    return (
        source.file,
        kind,
        source.published.isoformat() if source.published else say("undated"),
        say.joined(note for note in notes if note),
    )


def searches(made: Sequence[Search], say: Wording) -> Grid:
    def result(search: Search) -> str:
        return say(f"search_{search.outcome}", count=search.hits, cause=search.detail) + (
            say("after_faults", cause=search.detail) if search.detail and search.outcome != "failed" else ""
        )

    rows = tuple(
        dict.fromkeys(
            (say(f"where_{one.where}"), say(f"purpose_{one.purpose}"), one.query, result(one)) for one in made
        )
    )
    return Grid(columns=tuple(say(f"column_{name}") for name in ("where", "purpose", "query", "result")), rows=rows)


def method(planned: Planned, models: ModelChoice | None, tally: Tally, say: Wording) -> Iterator[Item]:
    yield Item(title=say("title_goal"), body=say.joined([planned.intake.goal, planned.intake.scope, *planned.notices]))
    if models is None:
        yield Item(title=say("title_method"), body=say("by_rules"))
        return
    names = say.listed(models.roles[role] for role in ("questions", "extraction", "report", "judge"))
    counts = say("proposals", kept=tally.kept, rejected=sum(tally.rejected.values()))
    yield Item(title=say("title_method"), body=say.joined([say("with_a_model", models=names), counts]))
    for cause in dict.fromkeys(fallback.cause for fallback in tally.fell_back):
        steps = say.listed(fallback.phase for fallback in tally.fell_back if fallback.cause == cause)
        yield Item(title=say("title_fell_back"), body=say("fell_back", cause=cause, steps=steps))
