"""The links that wait, and which of them to fetch next."""

import heapq
from bisect import bisect_left, insort
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import count
from math import inf

from ingroup.crawl.addresses import domain_of, host_of
from ingroup.crawl.visits import Limits, Link

INHERITED = 0.25  # of its own promise, a mild page hands this much on, so that one bland front page hides no site
LIKENESS = 0.3  # the chance taken for one link from a militant page to lead to another
HOST_WEIGHT = 2  # what a host's own pages have shown counts as this many links at most
GUESS_PAGES = 10  # a guess counts as much as this many pages that were fetched
FADING_PAGES = 50  # a domain with this many pages fetched is worth half as much, which leaves room for new sites
APPRAISALS = 200  # of hosts, on average, for each page that is scored
MAX_DEFERRAL = 10.0  # seconds for which a better link is waited for, before pages are spent on much worse ones

Entry = tuple[bool, float, int, Link]  # seeds first, then by promise, then as found
Place = tuple[float, int, "Host"]  # by the worth of the host's first link, negated, then as that was found
LinkKind = tuple[int, int, int]  # the militant pages that link here, the host's pages seen, and its militant thirds


@dataclass
class Domain:
    """What the hosts of one registered domain share, so that endless subdomains gain nothing."""

    pages: int = 0
    ready_at: float = 0.0
    busy: bool = False
    hosts: list["Host"] = field(default_factory=list, repr=False)


@dataclass(eq=False)
class Host:
    domain: Domain
    queue: list[Entry] = field(default_factory=list)
    scored: int = 0
    total: float = 0.0  # of their scores
    best: float = -inf
    failures: int = 0  # in a row
    crawl_delay: float = 0.0
    ready_at: float = 0.0  # later than its domain, if it asks for that
    closed: str | None = None  # why nothing more is asked of it


class Frontier:
    """A link waits until it is `finish`ed, so one that is being fetched still holds worse ones back."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.hosts: dict[str, Host] = {}
        self.domains: defaultdict[str, Domain] = defaultdict(Domain)
        self.waiting: dict[str, Link] = {}
        self.finished: set[str] = set()
        self.order = count()
        self.yields: dict[LinkKind, tuple[int, float]] = {}  # the pages fetched, and the sum of their shares
        self.places: dict[Host, Place] = {}  # of the hosts that have a link waiting
        self.ranking: list[Place] = []  # the same, sorted
        self.changed: set[Host] = set()  # those whose place is out of date
        self.scored = self.ranked_at = 0  # pages so far, and when every host was last appraised
        self.lowest = self.highest = 0.0  # of the scores so far, since each model has its own scale

    def host(self, link: Link) -> Host:
        if (name := host_of(link.url)) not in self.hosts:
            self.hosts[name] = host = Host(self.domains[domain_of(name)])
            host.domain.hosts.append(host)
        return self.hosts[name]

    def add(self, link: Link) -> None:
        """A link that is found again keeps its shortest path, and gains by each militant page that has it."""
        if link.url in self.finished or link.depth > self.limits.max_depth:
            return
        if known := self.waiting.get(link.url):
            lesser, greater = sorted([known.promise, link.promise])
            gain = round(self.share(lesser), 1) * (self.highest - self.lowest)
            link = replace(known, promise=greater + gain, depth=min(known.depth, link.depth))
        if link != known:
            self.waiting[link.url] = link
            self.changed.add(host := self.host(link))
            heapq.heappush(host.queue, (link.depth > 0, -link.promise, next(self.order), link))

    def finish(self, link: Link) -> None:
        self.waiting.pop(link.url, None)
        self.finished.add(link.url)
        self.changed.add(self.host(link))

    def count_page(self, domain: Domain) -> None:
        domain.pages += 1
        self.changed.update(domain.hosts)

    def promise_after(self, link: Link, score: float | None) -> float:
        """Take note of the score of a link's page, and give the promise of the links on that page."""
        if score is None:
            score = self.lowest
        else:
            self.learn(link, score)
        promised = min(link.promise, self.highest) if link.depth else self.highest
        return score + INHERITED * max(promised - score, 0)

    def learn(self, link: Link, score: float) -> None:
        host, seen = self.host(link), [score, self.lowest, self.highest] if self.scored else [score]
        self.lowest, self.highest, self.scored = min(seen), max(seen), self.scored + 1
        if link.depth:
            pages, found = self.yields.get(kind := self.prospect(host, link)[1], (0, 0.0))
            self.yields[kind] = pages + 1, found + self.share(score)
        host.scored, host.total, host.best = host.scored + 1, host.total + score, max(host.best, score)

    def next(self, now: float) -> Link | None:
        """The best link whose host is free, unless a far better one will be free soon."""
        self.rank()
        best_soon = 0.0
        for negated, _, host in self.ranking:
            if -negated < best_soon / 2 - 0.02:
                break
            wait = max(host.ready_at, host.domain.ready_at) - now
            if wait <= 0 and not host.domain.busy:
                return host.queue[0][3]
            if wait <= max(MAX_DEFERRAL, self.limits.delay):
                best_soon = max(best_soon, min(-negated, 1))
        return None

    def rank(self) -> None:
        """Each page also tells a little about all other hosts. The more there are, the less often all are appraised."""
        if self.scored - self.ranked_at > len(self.hosts) // APPRAISALS:
            self.places = {host: place for host in self.changed.union(self.places) if (place := self.place(host))}
            self.ranking, self.ranked_at = sorted(self.places.values()), self.scored
        else:
            for host in self.changed:
                if old := self.places.pop(host, None):
                    del self.ranking[bisect_left(self.ranking, old)]
                if place := self.place(host):
                    self.places[host] = place
                    insort(self.ranking, place)
        self.changed.clear()

    def place(self, host: Host) -> Place | None:
        while host.queue and self.waiting.get(host.queue[0][3].url) is not host.queue[0][3]:
            heapq.heappop(host.queue)
        return (-self.worth(host, host.queue[0][3]), host.queue[0][2], host) if host.queue else None

    def worth(self, host: Host, link: Link) -> float:
        """About the chance that a link leads to a militant page, by who links to it and by its host. 2 for a seed."""
        if link.depth == 0:
            return 2.0
        guess, kind = self.prospect(host, link)
        pages, found = self.yields.get(kind, (0, 0.0))
        return (GUESS_PAGES * guess + found) / (GUESS_PAGES + pages) / (1 + host.domain.pages / FADING_PAGES)

    def prospect(self, host: Host, link: Link) -> tuple[float, LinkKind]:
        """A first guess at a link's worth, and the kind of link whose yield so far corrects the guess."""
        votes, fraction, weight = self.share(link.promise), self.militant_fraction(host), min(host.scored, HOST_WEIGHT)
        guess = (1 - (1 - LIKENESS) ** votes + weight * fraction) / (1 + weight)
        return guess, (min(round(votes), 3), weight, round(3 * fraction))

    def militant_fraction(self, host: Host) -> float:
        """How militant a host's best page is, times how much of the host is like that page."""
        if host.best <= self.lowest:
            return 0.0
        return self.share(host.best) * (host.total / host.scored - self.lowest) / (host.best - self.lowest)

    def share(self, score: float) -> float:
        """0 for the lowest score so far and 1 for the highest, with those between pushed towards the nearer end."""
        share = max(score - self.lowest, 0) / (self.highest - self.lowest) if self.highest > self.lowest else 0.0
        return share if share >= 1 else share**3 / (share**3 + (1 - share) ** 3)
