"""Figures for Prometheus. No label names a subject or a tenant."""

from collections.abc import Iterator
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from factfold.errors import ConfigError
from factfold.publish.sinks.delivery import sink_states
from factfold.reader.selection import STATUSES
from factfold.serve.http.service import Service
from factfold.store.runs import list_runs
from factfold.store.store import Store

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
_OUTCOMES = ("published", "unchanged", "blocked", "held", "failed")


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._registry = registry = CollectorRegistry()
        self._requests = Counter("factfold_requests", "Requests.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "factfold_request_seconds", "Time to answer.", ["route"], registry=registry, buckets=_SECONDS
        )
        registry.register(self)

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        if manifest := self._service.table.latest():
            yield GaugeMetricFamily("factfold_version", "The newest version.", manifest.version)
            published = manifest.published_at.timestamp()
            yield GaugeMetricFamily(
                "factfold_published_timestamp_seconds", "When it was published.", published
            )
            facts = GaugeMetricFamily("factfold_facts", "Its facts.", labels=["status"])
            for status in STATUSES:
                facts.add_metric([status], manifest.counts.get(status, 0))
            yield facts
        if watcher := self._service.watcher:
            yield CounterMetricFamily("factfold_watch_runs", "Runs that the inbox caused.", watcher.runs)
            yield CounterMetricFamily("factfold_watch_failures", "Those blocked or failed.", watcher.failures)
        if not self._service.location.startswith("s3://"):
            yield from _runs(Store(self._service.location))
        if config := self._service.config:
            # The file may have gained a sink since the server started. An error in it must not cost the metrics.
            with suppress(ConfigError):
                config = self._service.current_config()
            states = sink_states(config, Store(config.store))
            behind = GaugeMetricFamily(
                "factfold_sink_behind", "1 unless the sink is current, and has left no copy.", labels=["sink"]
            )
            for name in dict.fromkeys(each["sink"] for each in states):
                behind.add_metric(
                    [name], any(each["sink"] == name and each["state"] != "current" for each in states)
                )
            yield behind


def _runs(store: Store) -> Iterator[Metric]:
    """Gives the last ordinary run and the last interim one apart, so that neither hides the other."""
    outcomes = GaugeMetricFamily(
        "factfold_last_run", "1 for how the last run ended.", labels=["kind", "outcome"]
    )
    started = GaugeMetricFamily("factfold_last_run_timestamp_seconds", "When it started.", labels=["kind"])
    warnings = GaugeMetricFamily(
        "factfold_last_run_warnings", "Its warnings that are not accepted.", labels=["kind"]
    )
    ended = (run for run in reversed(list_runs(store)) if run.outcome != "running")
    for kind, run in {"interim" if run.is_interim else "ordinary": run for run in ended}.items():
        for outcome in _OUTCOMES:
            outcomes.add_metric([kind, outcome], run.outcome == outcome)
        started.add_metric([kind], run.started_at.timestamp())
        warnings.add_metric([kind], sum(not warning.is_accepted for warning in run.warnings))
    yield from (outcomes, started, warnings)
