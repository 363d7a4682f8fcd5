"""The daemon's figures in Prometheus's text format."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from transformd import __version__
from transformd.daemon.service import Daemon
from transformd.engine.monitoring.status import Status
from transformd.time.instants import EARLIEST, SECOND

_HEALTH = {"green": 0, "yellow": 1, "red": 2}
_STATES = ("started", "indexing", "stopped", "failed")
_LABEL = "transform"


def _seconds(instant: int | None) -> float | None:
    return None if instant is None or instant <= EARLIEST else instant / SECOND


_GAUGES: dict[str, tuple[str, Callable[[Status], float | None]]] = {
    "health": ("0 is green, 1 yellow and 2 red.", lambda s: _HEALTH[s.health]),
    "lag_seconds": ("How long the oldest waiting work has been due.", lambda s: _seconds(s.lag)),
    "unverified_seconds": (
        "When polling, for how long the source has counted changes that nothing has explained.",
        lambda s: _seconds(s.unverified),
    ),
    "operations_behind": ("Rows and changes that wait.", lambda s: s.measured.operations),
    "checkpoint": (
        "The last checkpoint's number.",
        lambda s: s.record.progress.counters.checkpoint,
    ),
    "build_progress_ratio": (
        "The share of the pending build that is done.",
        lambda s: (s.record.share_built or 0) if s.record.progress.is_building else 1,
    ),
    "checkpoint_timestamp_seconds": (
        "When the last checkpoint was taken.",
        lambda s: _seconds(s.record.progress.counters.checkpoint_at),
    ),
    "complete_until_timestamp_seconds": (
        "The destination is complete before this.",
        lambda s: _seconds(s.record.progress.freshness.complete_until),
    ),
    "verified_timestamp_seconds": (
        "Every change committed before this is in the destination.",
        lambda s: _seconds(s.verified_at),
    ),
    "sealed_before_timestamp_seconds": (
        "Earlier buckets are sealed.",
        lambda s: _seconds(s.record.progress.sealing.final_before),
    ),
}
_COUNTS = {
    "documents_processed": "Source rows that checkpoints and builds read.",
    "documents_indexed": "Destination rows written.",
    "documents_deleted": "Destination rows deleted.",
    "documents_swept": "Source rows that the sweep read.",
    "documents_too_late": "Changes that reached a sealed bucket.",
    "values_malformed": "Values that could not be read as the type that was wanted.",
    "buckets_merged": "Buckets into which changes were merged.",
    "buckets_rebuilt": "Buckets that were aggregated again.",
}
_TIMES = {"search": "Time spent reading.", "index": "Time spent writing."}


def render(daemon: Daemon) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Figures(daemon))
    return generate_latest(registry)


@dataclass(eq=False)
class _Figures(Collector):
    daemon: Daemon

    def collect(self) -> Iterator[Metric]:
        statuses = self.daemon.status_cache.statuses()
        build = GaugeMetricFamily("transformd_build_info", "The version.", labels=["version"])
        build.add_metric([__version__], 1)
        yield build
        is_up = self.daemon.status_cache.has_read and not self.daemon.status_cache.trouble
        yield GaugeMetricFamily("transformd_database_up", "Whether it answers.", value=is_up)
        for name, (meaning, value_of) in _GAUGES.items():
            yield _family(GaugeMetricFamily, name, meaning, {s.id: value_of(s) for s in statuses})
        yield _states(statuses)
        yield from _counters([status for status in statuses if status.entry])
        failures = {name: runner.failure_count for name, runner in self.daemon.runners.items()}
        yield _family(CounterMetricFamily, "failures", "Failed runs in this daemon.", failures)


def _states(statuses: list[Status]) -> Metric:
    family = GaugeMetricFamily("transformd_state", "1 for its state.", labels=[_LABEL, "state"])
    for status in statuses:
        for state in _STATES:
            family.add_metric([status.id, state], state == status.state)
    return family


def _counters(statuses: list[Status]) -> Iterator[Metric]:
    totals = {status.id: vars(status.totals) for status in statuses}
    for name, meaning in _COUNTS.items():
        yield _family(CounterMetricFamily, name, meaning, {i: t[name] for i, t in totals.items()})
    for name, meaning in _TIMES.items():
        spent = {i: t[f"{name}_time_in_ms"] / 1000 for i, t in totals.items()}
        yield _family(CounterMetricFamily, f"{name}_seconds", meaning, spent)
    runs = {status.id: status.record.progress.counters.run_count for status in statuses}
    yield _family(CounterMetricFamily, "runs", "Runs that were committed.", runs)


def _family(
    kind: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    meaning: str,
    values: Mapping[str, float | None],
) -> Metric:
    family = kind(f"transformd_{name}", meaning, labels=[_LABEL])
    for transform_id, value in values.items():
        if value is not None:
            family.add_metric([transform_id], value)
    return family
