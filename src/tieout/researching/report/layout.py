"""A research report, section by section."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tieout.evidence.claims import Claim, Operand
from tieout.evidence.report import Entry, Grid, Item, Items, Part, Report, Section
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.researching.brief import Planned
from tieout.researching.cards import Card
from tieout.researching.citing import names_in
from tieout.researching.report.findings import Finding, Findings
from tieout.researching.report.provenance import method, searches, sources
from tieout.researching.result import Outcome, Table
from tieout.researching.weighing import Weighed
from tieout.web.hosts import host_of


@dataclass(frozen=True)
class Said:
    """What has passed its checks."""

    is_answered: bool
    answer: Sequence[Claim]
    facts: Sequence[Claim]
    inferences: Sequence[Claim]
    recommendations: Sequence[Claim]
    unknowns: Sequence[str]

    @property
    def claims(self) -> list[Claim]:
        return list(dict.fromkeys([*self.answer, *self.facts, *self.inferences, *self.recommendations]))


def laid_out(
    findings: Findings, said: Said, outcome: Outcome, planned: Planned, models: ModelChoice | None, tally: Tally
) -> Report:
    say, table = findings.say, outcome.table
    parts: dict[str, Sequence[Part]] = {
        "table": [Grid(columns=table.columns, rows=table.rows)] if table else [],
        "unknowns_first": _bullets(said.unknowns) if not said.is_answered else [],
        "facts" if said.is_answered else "nearest": list(_facts(findings, said)),
        "inferences": _bullets(said.inferences),
        "recommendations": _bullets(said.recommendations),
        "unknowns": _bullets(said.unknowns) if said.is_answered else [],
        "agreement": list(_agreement(findings)),
        "sources": list(sources(findings)),
        "searches": [searches(outcome.searches, say)],
        "method": [Items(style="paragraphs", items=tuple(method(planned, models, tally, say)))],
    }
    strengths = [finding.conclusion.strength for finding in findings.needed if finding.conclusion.strength]
    weakest = max(strengths, key=("strong", "moderate", "weak").index, default=None)
    stale = [
        main.date
        for one in findings.needed
        if (main := one.conclusion.main) and main.date and findings.sources[main.source].stale
    ]
    basis = [
        say("strength_is" if len(set(strengths)) == 1 else "strength_at_least", strength=say(weakest))
        if weakest and said.is_answered
        else "",
        say("some_disagree")
        if said.is_answered and any(one.conclusion.opposing and not one.conclusion.is_split for one in findings.needed)
        else "",
        say("is_stale", day=say.day(min(stale))) if stale and said.is_answered else "",
        say("only_in_part") if said.is_answered and not all(one.conclusion.main for one in findings.needed) else "",
        say("needs_an_expert") if planned.intake.expert_review else "",
    ]
    return Report(
        kind="research",
        language=say.language,
        title=planned.question,
        subtitle=say("subtitle", intent=say(f"intent_{planned.intake.intent}"), day=say.day(findings.setting.today)),
        verdict=outcome.status,
        names=names_in(findings.cards, findings.setting, findings.sources.values()),
        lead=tuple(said.answer),
        basis=say.joined(basis),
        sections=tuple(
            Section(title=say(f"section_{key}"), parts=tuple(found)) for key, found in parts.items() if found
        ),
        evidence=outcome.evidence,
        titles={
            source.url: f"{source.title} ({host_of(source.url)})"
            for source in outcome.sources
            if source.url and source.title
        },
    )


def table_of(findings: Findings) -> Table | None:
    say = findings.say
    columns = list(dict.fromkeys(cell.column for row in findings.rows.values() for cell in row))
    columns.sort(
        key=lambda column: all(c.step.formula for row in findings.rows.values() for c in row if c.column == column)
    )

    def entry(cell: Finding | None) -> Entry:
        main = cell.conclusion.main if cell else None
        if cell is None or main is None or cell.conclusion.is_split:
            return (
                ""
                if cell is None
                else say("cell_split" if main else "cell_no_sum" if cell.step.formula else "cell_missing")
            )
        return main.claim.model_copy(update={"text": main.data.shown}) if main.data else main.claim

    rows = tuple(
        (
            measure[:1].upper() + measure[1:],
            *(entry(next((cell for cell in row if cell.column == column), None)) for column in columns),
        )
        for measure, row in findings.rows.items()
    )
    return Table(columns=("", *(column or say("cell_figure") for column in columns)), rows=rows) if rows else None


def _bullets(entries: Sequence[Entry]) -> list[Part]:
    return [Items(items=tuple(Item(body=entry) for entry in entries))] if entries else []


def _facts(findings: Findings, said: Said) -> Iterator[Part]:
    """Under each part of the question, where there are several. A sum that is in the table is not said again."""
    shown = [
        finding for finding in findings.steps if not (finding.step.formula and finding.step.measure in findings.rows)
    ]
    seen = set(said.answer) if len(shown) == 1 else set()
    for finding in shown:
        cards = [
            card
            for card in finding.cards
            if card.claim in said.facts and card.claim not in seen and not _repeats(card, finding, findings)
        ]
        seen |= {card.claim for card in cards}
        name = (
            findings.say("sum_name", measure=finding.step.measure, column=finding.column)
            if finding.step.measure in findings.rows
            else None
        )
        items = tuple(
            Item(body=card.claim, title=name, tag=_tag(card, finding, findings.sources[card.source], findings))
            for card in cards
        )
        if items:
            yield Items(items=items, title=finding.step.question if len(shown) > 1 and not findings.rows else None)


def _repeats(card: Card, finding: Finding, findings: Findings) -> bool:
    original = findings.sources[card.source].copy_of
    return any(other.source == original and other.quotes[0].quote == card.quotes[0].quote for other in finding.cards)


def _tag(card: Card, finding: Finding, source: Weighed, findings: Findings) -> str | None:
    found = finding.conclusion
    marks = {
        "tag_against": card in found.opposing,
        "tag_earlier": card in found.older and not source.stale,
        "tag_stale": source.stale and source.classification == "external",
        "tag_copy": source.copy_of,
        "tag_related": card.stance == "related" and found.main,
        "tag_blog": source.tier == "blog",
    }
    return findings.say("comma").join(findings.say(key) for key, applies in marks.items() if applies) or None


def _agreement(findings: Findings) -> Iterator[Part]:
    say = findings.say
    rows: list[tuple[Entry, ...]] = []
    for finding in findings.steps:
        found = finding.conclusion
        if found.main and found.strength and not finding.step.formula:
            rows.append(
                (
                    finding.step.question,
                    _side([found.main, *found.agreeing], found.independent, findings),
                    _side(found.opposing, found.against, findings),
                    say("strength_and_why", strength=say(found.strength), why=found.why),
                )
            )
    if rows:
        yield Grid(
            columns=tuple(say(f"column_{name}") for name in ("question", "for", "against", "strength")),
            rows=tuple(rows),
        )


def _side(cards: Sequence[Card], count: int, findings: Findings) -> Entry:
    """Its figures, if it has any, and marks that lead to its quotes."""
    if not cards:
        return findings.say("none_found")
    figures = findings.say.listed(card.data.shown for card in cards if card.data)
    text = findings.say("side_one" if count == 1 else "side", count=count)
    cited = tuple(dict.fromkeys(item for card in cards for item in card.claim.evidence))
    sums = [card for card in cards if card.claim.calculations]
    # Two sums may give one name to different numbers, so only the first brings its workings.
    given = [Operand(name="publishers", value=count, basis="reference", note=text)]
    given += (
        Operand(name=f"result_{n}", value=card.claim.calculations[-1].value, basis="modelled", note=card.source)
        for n, card in enumerate(sums[1:], 2)
    )
    return Claim(
        text=findings.say("named_value", name=text, value=figures) if figures else text,
        kind="fact",
        evidence=cited,
        operands=(*(sums[0].claim.operands if sums else ()), *given),
        calculations=sums[0].claim.calculations if sums else (),
    )
