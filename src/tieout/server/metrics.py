"""Prometheus metrics. Each tenant has its own, and its admins see no other's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from tieout.runtime.state import RunStatus
from tieout.service.gauges import Gauges, gauges
from tieout.service.workspace import Workspace


class _Requests:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        about = ("method", "route", "status")
        self.count = Counter("tieout_http_requests", "Requests to this server.", about, registry=self.registry)
        self.seconds = Histogram("tieout_http_request_seconds", "The time to answer.", registry=self.registry)


class Traffic:
    def __init__(self) -> None:
        self._by_tenant: dict[str, _Requests] = defaultdict(_Requests)

    def note(self, tenant: str, method: str, route: str, status: int, seconds: float) -> None:
        self._by_tenant[tenant].count.labels(method, route, status).inc()
        if not route.endswith("/events"):  # A stream lasts as long as its run.
            self._by_tenant[tenant].seconds.observe(seconds)

    def exposition(self, workspace: Workspace) -> bytes:
        state = _State(gauges(workspace), workspace)
        return generate_latest(self._by_tenant[workspace.actor.tenant].registry) + generate_latest(state)


@dataclass(frozen=True)
class _State:
    """Read from the database, so it takes in the work of every server and worker."""

    now: Gauges
    workspace: Workspace

    def collect(self) -> Iterator[Metric]:
        now, settings = self.now, self.workspace.actor.settings
        runs = GaugeMetricFamily("tieout_runs", "Under way, or ended in the last hour.", labels=["status"])
        for status in get_args(RunStatus):
            runs.add_metric([status], now.runs[status])
        yield runs
        for position, what in enumerate(("calls", "failures")):
            family = GaugeMetricFamily(f"tieout_tool_{what}_last_hour", "Of each tool and model.", labels=["tool"])
            for name, counts in now.tools.items():
                family.add_metric([name], counts[position])
            yield family
        for what, total, today in zip(("calls", "tokens", "cost_usd"), now.spent, now.spent_today, strict=True):
            yield CounterMetricFamily(f"tieout_model_{what}", "Spent on models.", total)
            yield GaugeMetricFamily(f"tieout_model_{what}_today", "Spent on models since midnight UTC.", today)
        for what, most in (("calls", settings.daily_calls), ("cost_usd", settings.daily_cost_usd)):
            if most is not None:
                yield GaugeMetricFamily(f"tieout_daily_budget_{what}", "The tenant's limit.", most)
        yield GaugeMetricFamily("tieout_approvals_pending", "Waiting for a person.", now.pending_approvals)
        yield GaugeMetricFamily("tieout_switches_off", "Kill switches in force.", now.switches_off)
