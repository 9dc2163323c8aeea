"""Spans under OpenTelemetry's GenAI conventions, sent only where an OTLP endpoint is set.

A span is made after the fact, from what the journal holds, so whichever process ends a shift or a node can report it.
It carries names from the code, numbers and hashes. A node's id may be made of a question's words, so its position
stands for it.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tieout.runtime.probes import Probe
    from tieout.runtime.records import Step
    from tieout.runtime.state import RunState

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
_PROVIDERS = {"openai-chat": "openai", "google": "gcp.gemini"}  # Where the conventions' name is not ours.
_Attributes = Mapping[str, str | int | float | None]


def root_span_of(trace_id: str) -> str:
    """That of the first shift. Later ones hang below it."""
    return trace_id[:16]


def shift_ended(run: RunState, status: str, ended: datetime) -> None:
    assert run.shift and run.shift_started_at
    root = root_span_of(run.trace_id)
    attributes = {"gen_ai.workflow.name": run.plan.workflow, "tieout.run.status": status}
    attributes |= {"error.type": status} if status in ("failed", "interrupted") else {}
    span = (run.shift, None if run.shift == root else root)
    _send(run, "invoke_workflow", run.plan.workflow, span, run.shift_started_at, ended, attributes)


def node_ended(run: RunState, node: str, lease: str, started: datetime, reason: str, ended: datetime) -> None:
    position, agent = next((n, one.agent) for n, one in enumerate(run.plan.nodes) if one.id == node)
    attributes = {"gen_ai.agent.name": agent, "gen_ai.agent.id": f"{agent}-{position}", "tieout.stop.reason": reason}
    attributes |= {} if reason in ("done", "paused") else {"error.type": reason}
    _send(run, "invoke_agent", agent, (lease, run.shift), started, ended, attributes)


def call_ended(run: RunState, lease: str, step: Step, probe: Probe) -> None:
    attributes: _Attributes = {
        "error.type": probe.error_code,
        "tieout.step": step.label,
        "tieout.attempt": step.attempt,
        "tieout.outcome": probe.outcome,
        "tieout.risk": probe.risk,
    }
    if step.action == "TOOL_CALL":
        operation, name = "execute_tool", probe.subject
        own: _Attributes = {"gen_ai.tool.name": name, "gen_ai.tool.type": "function", "gen_ai.tool.call.id": probe.id}
    else:
        operation, (provider, _, name) = "chat", step.name.partition(":")
        own = {
            "gen_ai.provider.name": _PROVIDERS.get(provider, provider),
            "gen_ai.request.model": name,
            "gen_ai.usage.input_tokens": step.input_tokens,
            "gen_ai.usage.output_tokens": step.output_tokens,
            "tieout.cost_usd": step.cost_usd,
        }
    ended = step.started_at + timedelta(seconds=step.seconds)
    _send(run, operation, name, (probe.id, lease), step.started_at, ended, {**attributes, **own})


def _send(
    run: RunState,
    operation: str,
    name: str,
    span_and_parent: tuple[str, str | None],
    started: datetime,
    ended: datetime,
    attributes: _Attributes,
) -> None:
    if not (endpoint := collector()):
        return
    from tieout.runtime.otlp import exporter_for

    if export := exporter_for(endpoint):
        every = {"gen_ai.operation.name": operation, "tieout.run.id": run.run_id, **attributes}
        given = {key: value for key, value in every.items() if value is not None}
        times = (_nanoseconds(started), _nanoseconds(ended))
        export(f"{operation} {name}", run.trace_id, *span_and_parent, *times, given)


def _nanoseconds(at: datetime) -> int:
    return round((at if at.tzinfo else at.replace(tzinfo=UTC)).timestamp() * 1e6) * 1_000


def collector() -> str | None:
    return next(filter(None, map(os.environ.get, _ENDPOINTS)), None)
