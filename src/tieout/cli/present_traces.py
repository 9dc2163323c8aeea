"""Steps, probes, replays and tools as terminal text."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tieout.cli.present import Line, dollars
from tieout.runtime.probes import FIRED
from tieout.runtime.records import Step, Usage
from tieout.service.history import Probes, Trace

if TYPE_CHECKING:
    from tieout.runtime.replay import Replay
    from tieout.service.registry import Contracts


def trace(result: Trace) -> Iterator[Line]:
    yield f"Run {result.run_id}: {result.title} ({result.status})", "bold"
    yield f"Trace {result.trace_id}"
    scores = {(p.node, f"{p.place}.0"): p.summary for p in result.probes if p.decision == "evaluate"}
    for node in result.plan.nodes:
        stop = result.stops.get(node.id)
        yield f"{node.id}: {', '.join(filter(None, [stop.reason, stop.detail])) if stop else 'did not finish'}", "bold"
        yield from (_step(s, scores.get((s.node, s.label))) for s in result.steps if s.node == node.id)
        fired = (probe for probe in result.probes if probe.node == node.id and probe.outcome == FIRED)
        yield from ((f"  {probe.place or '':9} rule {probe.subject}: {probe.summary}", "yellow") for probe in fired)
    actions = ", ".join(f"{count} {action}" for action, count in Counter(step.action for step in result.steps).items())
    if (total := Usage.in_steps(result.steps)).models:
        yield (
            f"{'Agent':24}{'Calls':>6}{'Cached':>8}{'Tokens in':>11}{'Tokens out':>12}{'Cost':>10}{'Seconds':>9}",
            "bold",
        )
        for name, used in result.agents.items():
            yield (
                f"{name:24}{used.calls:6}{used.cached:8}{used.input_tokens:11,}{used.output_tokens:12,}"
                f"{dollars(used.cost_usd):>10}{used.seconds:9.1f}"
            )
    tokens = total.input_tokens + total.output_tokens
    yield (f"{len(result.steps)} steps ({actions}); {tokens} tokens; cost {dollars(total.cost_usd)}", "bold")


def _step(step: Step, score: str | None) -> Line:
    name = score if step.action == "REFLECT" and score else step.name
    line = f"  {step.label:9} {step.phase:14} {step.action:9} {step.seconds * 1000:6.0f} ms  "
    line += f"{step.actor}: {name}" if step.thread else name
    if tokens := step.input_tokens + step.output_tokens:
        line += f", {tokens} tokens"
    elif step.action == "LLM_CALL" and not step.error:
        line += ", cached"
    if step.error:
        line += f" ({step.error.code}: {step.error.message})"
    return (f"{line} [undone]", "dim") if step.void else (line, "red" if step.error else "")


def probes(result: Probes) -> Iterator[Line]:
    for probe in result.probes:
        where = " ".join(filter(None, [probe.node, probe.place]))
        outcome = ", ".join(filter(None, [probe.outcome, probe.error_code, probe.summary]))
        line = (
            f"{probe.at.astimezone():%m-%d %H:%M:%S}  {probe.run_id}  {where:28}{probe.decision:10}{probe.risk or '':3}"
        )
        yield f"{line}{probe.seconds * 1000:7.0f} ms  {probe.subject}: {outcome}", "red" * bool(probe.error_code)
    if not result.probes:
        yield "Nothing matches. `tieout tools` lists the tools, and `tieout runs` the runs."


def replay(result: "Replay") -> Iterator[Line]:
    counts = f"{result.steps} steps agree with the journal; {result.recomputed} of them were worked out again."
    if found := result.difference:
        yield (
            f"Run {result.run_id} differs at step {found.step} of {found.node} ({found.action} {found.name}):",
            "bold red",
        )
        yield f"  {found.detail}"
        yield f"Apart from it, {counts}"
    else:
        yield f"Run {result.run_id} is reproduced{' as far as it got' * (not result.is_whole)}.", "bold green"
        yield counts


def contracts(result: "Contracts") -> Iterator[Line]:
    for tool in result.tools:
        yield f"{tool.name}({', '.join(tool.parameters['properties'])})  {tool.risk}", "bold"
        yield f"  {tool.description}"
