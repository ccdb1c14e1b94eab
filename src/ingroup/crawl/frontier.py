"""The links that wait, and which of them to fetch next."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import count

from ingroup.crawl.addresses import host_of
from ingroup.crawl.visits import Limits, Link

INHERITED = 0.25  # of its own promise, a mild page hands this much on, so that one bland front page hides no site
FADING_PAGES = 50  # a host with this many pages fetched is worth half as much, which leaves room for new sites
PATIENCE = 10.0  # seconds for which a better link is waited for, before pages are spent on much worse ones

Entry = tuple[bool, float, int, Link]  # seeds first, then by promise, then as found


@dataclass
class Host:
    queue: list[Entry] = field(default_factory=list)
    pages: int = 0
    failures: int = 0  # in a row
    crawl_delay: float = 0.0
    ready_at: float = 0.0
    busy: bool = False
    closed: str | None = None  # why nothing more is asked of it


class Frontier:
    """A link waits until it is `finish`ed, so one that is being fetched still holds worse ones back."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.hosts: defaultdict[str, Host] = defaultdict(Host)
        self.waiting: dict[str, Link] = {}
        self.finished: set[str] = set()
        self.order = count()
        self.span: tuple[float, float] | None = None  # of the scores so far, since each model has its own scale

    def host(self, link: Link) -> Host:
        return self.hosts[host_of(link.url)]

    def add(self, link: Link) -> None:
        """A link that is found again keeps its best promise and its shortest path."""
        if link.url in self.finished or link.depth > self.limits.max_depth:
            return
        if known := self.waiting.get(link.url):
            link = replace(known, promise=max(known.promise, link.promise), depth=min(known.depth, link.depth))
        if link != known:
            self.waiting[link.url] = link
            heapq.heappush(self.host(link).queue, (link.depth > 0, -link.promise, next(self.order), link))

    def finish(self, link: Link) -> None:
        self.waiting.pop(link.url, None)
        self.finished.add(link.url)

    def promise_after(self, link: Link, score: float | None) -> float:
        """Take note of the score of a link's page, and give the promise of the links on that page."""
        if score is not None:
            self.span = min([score, *(self.span or ())]), max([score, *(self.span or ())])
        lowest, highest = self.span or (0.0, 0.0)
        score = lowest if score is None else score
        return score + INHERITED * max((link.promise if link.depth else highest) - score, 0)

    def next(self, now: float) -> Link | None:
        """The best link whose host is free, unless a far better one will be free soon."""
        chosen, best, best_soon = None, (-1.0, 0), 0.0
        for host in self.hosts.values():
            if entry := self.first(host):
                wait, worth = host.ready_at - now, self.worth(host, entry[3])
                if wait <= max(PATIENCE, self.limits.delay):
                    best_soon = max(best_soon, min(worth, 1))
                if wait <= 0 and not host.busy and (worth, -entry[2]) > best:
                    chosen, best = entry[3], (worth, -entry[2])
        return chosen if best[0] >= best_soon / 2 - 0.02 else None

    def first(self, host: Host) -> Entry | None:
        while host.queue and self.waiting.get(host.queue[0][3].url) is not host.queue[0][3]:
            heapq.heappop(host.queue)
        return host.queue[0] if host.queue else None

    def worth(self, host: Host, link: Link) -> float:
        """From 0 to 1, and 2 for a seed."""
        if link.depth == 0:
            return 2.0
        lowest, highest = self.span or (0.0, 0.0)
        share = (link.promise - lowest) / (highest - lowest) if highest > lowest else 0.0
        return min(max(share, 0), 1) / (1 + host.pages / FADING_PAGES)
