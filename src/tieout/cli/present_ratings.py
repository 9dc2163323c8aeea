"""Feedback and statistics as terminal text."""

from collections import Counter
from collections.abc import Callable, Iterator

from tieout.cli.present import Line, dollars
from tieout.service.feedback import Feedback
from tieout.service.sampling import Sample
from tieout.service.stats import NO_RULE, Benefit, Rated, Spread, Stats

_CHARACTERS_LISTED = 110
_FOR_THE_BENEFIT = "For the net benefit, add --baseline-minutes, --review-minutes and --hourly-cost."


def feedback(result: Feedback) -> Iterator[Line]:
    if result.claims is not None:
        for claim in result.claims:
            yield f"{claim.id:5} {claim.text[:_CHARACTERS_LISTED]}{'…' * (len(claim.text) > _CHARACTERS_LISTED)}"
        one = " [--claim ID]" * bool(result.claims)
        yield f"To rate it: tieout feedback {result.run_id} --rating 1-5{one} [--comment TEXT]", "bold"
    if result.claim and (found := result.provenance):
        yield f"{result.claim.id}: {result.claim.text}"
        step = found.made_in
        yield f"Made by {found.made_by}, at step {step.step} of {step.node} ({step.action} {step.name}).", "bold"
        if later := Counter(f"{link.name} ({link.node})" for link in found.passed_through):
            yield f"Then given to: {', '.join(later)}."
        yield f"The step's input and output: tieout trace {result.run_id} --payloads"
    if result.rating:
        yield f"Rated {result.rating} of 5."


def stats(result: Stats) -> Iterator[Line]:
    if not result.statuses:
        yield "There are no runs to count. Start one with tieout research, check or underwrite."
        return
    yield f"Runs: {', '.join(f'{count} {status}' for status, count in result.statuses.items())}."
    yield ""
    yield f"{'With a result':28}{'Runs':>6}{'P50 time':>11}{'P95 time':>11}{'P50 cost':>11}{'P95 cost':>11}", "bold"
    for name, effort in (*result.workflows.items(), ("all", result.overall)):
        spreads = _spread(effort.seconds, "{:.1f} s".format) + _spread(effort.cost_usd, dollars)
        yield f"{name:28}{effort.runs:6}{spreads}{f'  ({effort.unpriced} of unknown cost)' * bool(effort.unpriced)}"
    failing = [tool for tool in result.tools if tool.failures]
    yield ""
    yield f"{'Tool or model':28}{'Calls':>6}{'Failed':>11}{'Rate':>11}", "bold"
    yield from (f"{tool.name:28}{tool.calls:6}{tool.failures:11}{tool.failure_rate:11.0%}" for tool in failing)
    if sound := [tool for tool in result.tools if not tool.failures]:
        yield f"{f'{len(sound)} with no failure':28}{sum(tool.calls for tool in sound):6}{0:11}{0:11.0%}"
    yield ""
    yield f"{'Rule that fired':28}{'Runs':>6}{'Ratings':>11}{'Mean':>11}", "bold"
    for rule, record in result.ratings_by_rule.items():
        yield f"{'(none)' if rule == NO_RULE else rule:28}{record.runs:6}{_rated(record)}"
    if result.ratings_by_maker:
        width = max(34, *(len(name) + 1 for name in result.ratings_by_maker))
        yield ""
        yield f"{'Claims made by':{width}}{'Ratings':>11}{'Mean':>11}", "bold"
        yield from (f"{name:{width}}{_rated(rated)}" for name, rated in result.ratings_by_maker.items())
    yield ""
    yield from _benefit(result.benefit) if result.benefit else [_FOR_THE_BENEFIT]


def sample(result: Sample) -> Iterator[Line]:
    for run in result.runs:
        yield f"{run.run_id}  {run.status:11}  {run.user}: {run.title}"
        yield from [(f"{'':14}{', '.join(run.reasons)}", "yellow")] if run.reasons else []
    yield f"{len(result.runs)} of {result.drawn_from} runs that you have not rated. Rate one with: tieout feedback RUN"


def _benefit(benefit: Benefit) -> Iterator[Line]:
    yield f"Net benefit: {'-' * (benefit.net_usd < 0)}${abs(benefit.net_usd):,.2f}, on your own estimates.", "bold"
    yield f"  ${benefit.time_saved_usd:,.2f} of work in {benefit.useful_runs} runs that were not rated badly"
    yield f"  less ${benefit.review_usd:,.2f} to review {benefit.reviewed_runs}"
    unknown = f", and {benefit.unpriced_calls} calls of unknown cost" * bool(benefit.unpriced_calls)
    yield f"  less ${benefit.model_usd:,.2f} for models{unknown}"
    if benefit.is_early:
        yield f"It rests on {benefit.days:g} days. Under four weeks of data is too little to decide on.", "yellow"


def _spread(spread: Spread | None, written: Callable[[float], str]) -> str:
    return "".join(f"{text:>11}" for text in ((written(spread.p50), written(spread.p95)) if spread else "--"))


def _rated(rated: Rated) -> str:
    return f"{rated.count:11}{'-' if rated.mean is None else f'{rated.mean:.1f}':>11}"
