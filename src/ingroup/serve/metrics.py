"""Counters for Prometheus. Every label comes from a fixed set, and none from a request."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from ingroup.documents import SkipReason
from ingroup.serve.queues import QueueRouter

MILITANCY = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 10.0)
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0)


class Histogram:
    """A histogram with no lock. prometheus_client's takes one for each value, which would slow a long list."""

    def __init__(self, bounds: Sequence[float]) -> None:
        self.bounds, self.counts, self.total = bounds, [0] * (len(bounds) + 1), 0.0

    def observe(self, value: float) -> None:
        self.counts[bisect_left(self.bounds, value)] += 1
        self.total += value

    def family(self, name: str, meaning: str) -> Metric:
        buckets = list(zip([*map(str, self.bounds), "+Inf"], accumulate(self.counts), strict=True))
        return HistogramMetricFamily(name, meaning, buckets, self.total)


class Metrics(Collector):
    """Only the event loop's thread counts and reads."""

    def __init__(self, queues: QueueRouter) -> None:
        self.queues = queues
        self.requests: Counter[tuple[str, int]] = Counter()
        self.skipped = dict.fromkeys([*SkipReason, "other"], 0)
        self.documents = self.flagged = self.quoted = 0
        self.militancy, self.seconds = Histogram(MILITANCY), Histogram(SECONDS)
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)

    def count_request(self, path: str, code: int, seconds: float) -> None:
        self.requests[path, code] += 1
        self.seconds.observe(seconds)

    def count_results(self, rows: Sequence[Mapping[str, Any]]) -> None:
        self.documents += len(rows)
        for row in rows:
            if row["reason"]:
                reason = row["reason"].partition(":")[0]
                self.skipped[reason if reason in self.skipped else "other"] += 1
            elif row["flagged"]:
                self.flagged += 1
            elif row["quoted"]:
                self.quoted += 1
            if row["militancy"] is not None:
                self.militancy.observe(row["militancy"])

    def collect(self) -> Iterator[Metric]:
        requests = CounterMetricFamily("ingroup_requests", "Requests answered.", labels=["path", "code"])
        for (path, code), count in self.requests.items():
            requests.add_metric([path, str(code)], count)
        skipped = CounterMetricFamily("ingroup_skipped", "Documents that were not scored.", labels=["reason"])
        for reason, count in self.skipped.items():
            skipped.add_metric([reason], count)
        waiting = GaugeMetricFamily("ingroup_waiting", "Requests waiting or being scored.", labels=["queue"])
        for queue in self.queues:
            waiting.add_metric([queue.name], queue.waiting)
        yield from (requests, skipped, waiting)
        yield CounterMetricFamily("ingroup_documents", "Documents read, whether scored or skipped.", self.documents)
        yield CounterMetricFamily("ingroup_flagged", "Documents flagged.", self.flagged)
        yield CounterMetricFamily("ingroup_quoted", "Documents that only quote what would be flagged.", self.quoted)
        yield self.militancy.family("ingroup_militancy", "The militancy of scored documents.")
        yield self.seconds.family("ingroup_request_seconds", "From a request's header to its answer.")

    def exposition(self) -> bytes:
        return generate_latest(self.registry)
