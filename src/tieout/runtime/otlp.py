"""Sending finished spans, whose ids are given, through OpenTelemetry's SDK."""

import logging
import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import cache

Export = Callable[[str, str, str, str | None, int, int, Mapping[str, str | int | float]], None]
_BATCH_MILLISECONDS = 500  # A kill loses the spans that are waiting.
_PATIENCE_SECONDS = 2  # A collector that is down holds up the end of each command by this much.


@cache
def exporter_for(endpoint: str) -> Export | None:
    """The SDK reads `endpoint` from the environment, with its other settings."""
    try:
        from opentelemetry import context, trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
        from opentelemetry.sdk.trace.id_generator import IdGenerator
    except ImportError:
        logging.getLogger("tieout").warning("Traces are not sent without the extra `otel`: pip install '.[otel]'")
        return None

    next_ids = ContextVar[tuple[int, int]]("next_ids")

    class GivenIds(IdGenerator):
        def generate_trace_id(self) -> int:
            return next_ids.get()[0]

        def generate_span_id(self) -> int:
            return next_ids.get()[1]

    resource = Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME") or "tieout"})
    provider = TracerProvider(resource=resource, id_generator=GivenIds())
    sender = OTLPSpanExporter(timeout=None if "OTEL_EXPORTER_OTLP_TIMEOUT" in os.environ else _PATIENCE_SECONDS)
    provider.add_span_processor(BatchSpanProcessor(sender, schedule_delay_millis=_BATCH_MILLISECONDS))
    tracer, sampled = provider.get_tracer("tieout"), trace.TraceFlags(trace.TraceFlags.SAMPLED)

    def export(
        name: str,
        trace_id: str,
        span_id: str,
        parent_id: str | None,
        started: int,
        ended: int,
        attributes: Mapping[str, str | int | float],
    ) -> None:
        next_ids.set((int(trace_id, 16), int(span_id, 16)))
        within = context.Context()
        if parent_id:
            parent = trace.SpanContext(int(trace_id, 16), int(parent_id, 16), is_remote=False, trace_flags=sampled)
            within = trace.set_span_in_context(trace.NonRecordingSpan(parent), within)
        kind = trace.SpanKind.CLIENT if "gen_ai.request.model" in attributes else trace.SpanKind.INTERNAL
        span = tracer.start_span(name, within, kind, attributes, start_time=started)
        if "error.type" in attributes:
            span.set_status(trace.StatusCode.ERROR)
        span.end(ended)

    return export
