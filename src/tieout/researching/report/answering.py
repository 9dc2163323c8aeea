"""The direct answer, and what follows from the findings, as rules can write them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tieout.evidence.claims import Claim, ClaimKind
from tieout.researching.calculator import workings
from tieout.researching.cards import Card
from tieout.researching.phrasing import is_yes_or_no
from tieout.researching.report.findings import Finding, Findings
from tieout.researching.wording import Wording

_MOST_PARTS = 4  # Of a question, that the direct answer takes in.


def direct_answer(findings: Findings) -> list[Claim]:
    say = findings.say
    rows = [claim for measure, row in findings.rows.items() if (claim := _row(measure, row, say))]
    if rows:
        return rows
    return [_answer_to(finding, say) for finding in findings.needed[:_MOST_PARTS] if finding.conclusion.main]


def _answer_to(finding: Finding, say: Wording) -> Claim:
    found = finding.conclusion
    assert found.main
    if not found.is_split:
        is_only_near = found.main.stance == "answers" and not found.main.data and is_yes_or_no(finding.step.question)
        if is_only_near and found.main.claim.proposed_by == "rule":
            return found.main.claim.model_copy(
                update={"text": say.joined([say("neither_yes_nor_no"), found.main.claim.text])}
            )
        return found.main.claim
    sides = (found.main, found.opposing[0])
    return resting_on(say.joined([say("sources_disagree"), *(card.claim.text for card in sides)]), "inference", sides)


def _row(measure: str, row: Sequence[Finding], say: Wording) -> Claim | None:
    """A measure's figures side by side, with the highest named where they can be ranked."""
    cells = [cell for cell in row if not cell.step.formula or not cell.step.optional]
    cards = {cell.column: cell.figure for cell in cells if cell.figure}
    figures = {column: card.data for column, card in cards.items() if card.data}
    if not figures:
        return None
    values = say.listed(
        say("cell_value", column=column, value=figure.shown) if len(cells) > 1 else figure.shown
        for column, figure in figures.items()
    )
    lacking = say.listed(cell.column for cell in cells if not cell.figure)
    values += say("semicolon") + say("cell_lacking", column=lacking) if lacking else ""
    ranked = sorted(figures, key=lambda column: -figures[column].value)
    is_ranked = len(figures) == len(cells) > 1 and len({cell.step.subject for cell in cells}) > 1
    is_ranked = (
        is_ranked
        and len({f.unit for f in figures.values()}) == 1
        and not figures[ranked[0]].agrees_with(figures[ranked[1]])
    )
    key = "row" if not is_ranked else "row_higher" if len(ranked) == 2 else "row_highest"
    text = say(key, measure=measure[:1].upper() + measure[1:], values=values, first=ranked[0])
    return resting_on(
        text,
        "calculation" if is_ranked or any(c.claim.calculations for c in cards.values()) else "fact",
        list(cards.values()),
    )


def inferences(findings: Findings) -> Iterator[Claim]:
    """Why one side of a dispute was taken, and where figures that stand side by side are not alike."""
    say = findings.say
    for finding in findings.steps:
        found = finding.conclusion
        if found.main and found.opposing and not found.is_split and not finding.step.formula:
            mine, theirs = (findings.sources[card.source] for card in (found.main, found.opposing[0]))
            reason = (
                "stale"
                if theirs.stale and not mine.stale
                else "tier"
                if mine.tier != theirs.tier
                else "count"
                if found.independent > found.against
                else "period"
            )
            text = say(f"preferred_{reason}", mine=say(f"tier_{mine.tier}"), theirs=say(f"tier_{theirs.tier}"))
            yield resting_on(findings.about(finding, text), "inference", [found.main, found.opposing[0]])
    for row in findings.rows.values():
        cells = [
            (cell.step.subject, card, card.data)
            for cell in row
            if (card := cell.figure) and card.data and card.data.period
        ]
        for (one, first, mine_), (other, second, theirs_) in pairwise(cells):
            if one != other and mine_.ends != theirs_.ends:
                yield resting_on(
                    say("periods_differ", one=one, mine=mine_.period, other=other, theirs=theirs_.period),
                    "inference",
                    [first, second],
                )
                return


def recommendations(findings: Findings, advice: Sequence[str]) -> Iterator[Claim]:
    say = findings.say
    texts = [say("get_an_expert", experts=say.listed(say(f"expert_{kind}") for kind in advice))] if advice else []
    for finding in findings.needed:
        found = finding.conclusion
        if found.main and found.strength == "weak":
            key = (
                "settle_the_dispute"
                if found.is_split
                else "find_a_newer"
                if findings.sources[found.main.source].stale
                else "find_a_primary"
            )
            texts.append(findings.about(finding, say(key)))
    return (Claim(text=text, kind="recommendation") for text in dict.fromkeys(texts))


def resting_on(text: str, kind: ClaimKind, cards: Sequence[Card]) -> Claim:
    """A claim that cites the cards, and shows the working of any figure of theirs that was worked out."""
    operands, calculations = workings(
        {f"{card.step}{'_other' * any(c.step == card.step for c in cards[:at])}": card for at, card in enumerate(cards)}
    )
    return Claim(
        text=text,
        kind=kind,
        evidence=tuple(dict.fromkeys(item for card in cards for item in card.claim.evidence)),
        formula="; ".join(f"{step.name} = {step.formula}" for step in calculations) or None,
        operands=operands,
        calculations=calculations,
        proposed_by="model" if any(card.claim.proposed_by == "model" for card in cards) else "rule",
    )
