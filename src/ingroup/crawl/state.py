"""Where a crawl stands. It changes by visits, and in the same way whether they are new or read from the archive."""

import time
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath

from scrapy.linkextractors import IGNORED_EXTENSIONS

from ingroup.crawl.addresses import origin_of, web_url
from ingroup.crawl.archive import Stored
from ingroup.crawl.frontier import Frontier
from ingroup.crawl.results import PageResults
from ingroup.crawl.robots import LIFETIME, Robots
from ingroup.crawl.visits import BUSY, Limits, Link, Visit
from ingroup.readers import site_of

MAX_LINKS = 1000  # followed from one page
MAX_REDIRECTS = 5
MAX_FAILURES = 10  # in a row, before a host is given up
MAX_WAIT = 300  # seconds; a host that asks for more is left alone
OTHER_MEDIA = "avif heic jxl mkv m4s m3u8 opus flac oga ogv woff woff2 ttf otf gz tgz zst epub mobi torrent"
MEDIA = frozenset(f".{extension}" for extension in (*IGNORED_EXTENSIONS, *OTHER_MEDIA.split()))


class State:
    def __init__(self, seeds: list[Link], limits: Limits, results: PageResults) -> None:
        self.limits, self.results, self.frontier = limits, results, Frontier(limits)
        self.robots: dict[str, Robots] = {}
        self.tries: Counter[str] = Counter()
        self.passed_over: Counter[str] = Counter()
        self.fetched = 0
        self.answered: dict[str, None] = {}  # the origins that have, the latest last
        for seed in seeds:
            self.frontier.add(seed)

    def summary(self) -> str:
        found = f"{len(self.results.sites):,} sites, {self.results.flagged:,} pages flagged"
        waiting = len(self.frontier.waiting)
        return f"{self.fetched:,} of {self.limits.max_pages:,} pages, {found}, {waiting:,} links wait"

    def rules(self, link: Link) -> Robots | None:
        """None if robots.txt is yet to be fetched, or is too old to go by."""
        robots = self.robots.get(origin_of(link.url))
        return robots if robots and time.time() - robots.time < LIFETIME else None

    def refusal(self, link: Link) -> str | None:
        host, robots = self.frontier.host(link), self.rules(link)
        if host.domain.pages >= self.limits.max_host_pages:
            return "its domain is at --max-host-pages"
        return host.closed or (robots.refusal(link.url) if robots else None)

    def pass_over(self, link: Link, why: str) -> bool:
        """Drop a refused link, unless a row must stand for it: each seed has one, and so has each site."""
        robots = self.rules(link)
        if link.guessed and robots and robots.fault:
            self.frontier.add(Link(link.url.replace("https", "http", 1)))
        elif link.depth == 0 or site_of(link.url) not in self.results.sites:
            return False
        else:
            self.passed_over[why] += 1
        self.frontier.finish(link)
        return True

    def take(self, stored: Stored) -> None:
        visit, link = stored.visit, stored.visit.link
        if visit.reply:
            self.answered.pop(origin := origin_of(visit.reply.url), None)
            self.answered[origin] = None
        if visit.kind == "retry":
            self.tries[link.url] += 1
        elif visit.kind == "robots":
            self.tries.pop(link.url, None)
            self.robots[origin_of(link.url)] = robots = Robots.of(visit)
            self.frontier.host(link).crawl_delay = max(self.frontier.host(link).crawl_delay, robots.delay)
        else:
            self.frontier.finish(link)
            self.follow(visit, *self.results.add(stored))
        if visit.kind != "refusal":
            self.pace(visit)

    def follow(self, visit: Visit, score: float | None, found: list[str]) -> None:
        link, site = visit.link, site_of(visit.link.url)
        if visit.reply and (location := visit.reply.location()) and link.redirects < MAX_REDIRECTS:
            self.results.note_link(link.via, location)
            if not is_media(location):
                self.frontier.add(replace(link, url=location, redirects=link.redirects + 1, guessed=False))
        promise = self.frontier.promise_after(link, score)
        for url in islice(filter(None, map(web_url, found)), MAX_LINKS):
            self.results.note_link(site, url)
            if not is_media(url):
                self.frontier.add(Link(url, link.depth + 1, promise, site))

    def pace(self, visit: Visit) -> None:
        host, now = self.frontier.host(visit.link), time.time()
        if visit.kind == "page":
            self.fetched += 1
            self.frontier.count_page(host.domain)
            host.failures = 0 if visit.reply and visit.reply.status not in BUSY else host.failures + 1
        host.domain.busy, host.domain.ready_at = False, now + self.limits.delay
        host.ready_at = max(now + host.crawl_delay, visit.time + visit.wait)
        if (asked := max(host.crawl_delay, visit.wait)) > max(MAX_WAIT, self.limits.delay):
            host.closed, host.ready_at = f"its host asks for a wait of {asked:,.0f} seconds", now
        elif host.failures >= MAX_FAILURES:
            host.closed, host.ready_at = f"its host failed {MAX_FAILURES} times in a row", now
        elif visit.reply and visit.reply.status in BUSY:
            host.domain.ready_at = max(host.domain.ready_at, visit.time + visit.wait)


def is_media(url: str) -> bool:
    return PurePosixPath(url.removeprefix(origin_of(url)).partition("?")[0]).suffix.lower() in MEDIA
