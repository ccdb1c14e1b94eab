"""The crawl itself: choose a link, visit it, store the visit, and learn from it."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import islice
from math import inf

from ingroup.crawl.addresses import origin_of
from ingroup.crawl.archive import Archive, Stored
from ingroup.crawl.fetching import CONCURRENCY, PRIVATE, Fetcher, GuardedLoop, Unfetched
from ingroup.crawl.frontier import Host
from ingroup.crawl.state import MAX_REDIRECTS, MAX_WAIT, State
from ingroup.crawl.visits import BUSY, Link, Reply, Visit, VisitKind

RETRIES = 2
PASSING = (408, 500, 502, 504, *BUSY)
WITNESSES = 3  # servers that answered before, and can show that the network is up


class Crawler:
    def __init__(self, state: State, fetcher: Fetcher, archive: Archive, watch: Callable[[State], None]) -> None:
        self.state, self.fetcher, self.archive, self.watch = state, fetcher, archive, watch
        self.limits, self.frontier = state.limits, state.frontier
        self.arrivals: asyncio.Queue[Stored | Link | Exception] = asyncio.Queue()
        self.tasks: set[asyncio.Task[None]] = set()
        self.under_way = 0
        self.stopping = False
        self.stalled: set[Host] = set()  # those that failed while the network seemed down, and wait for it

    def run(self) -> None:
        """The event loop has a thread of its own, since the caller's may have one already, as a notebook's does."""
        with ThreadPoolExecutor(1) as thread:
            try:
                running = thread.submit(self.run_loop)
                while not wait([running], timeout=1).done:  # on Windows, Ctrl-C ends no endless wait
                    pass
                running.result()
            finally:
                self.stopping = True

    def run_loop(self) -> None:
        with asyncio.Runner(loop_factory=GuardedLoop) as runner:
            runner.run(self.crawl())

    async def crawl(self) -> None:
        async with self.fetcher.running():
            try:
                while not self.stopping and (self.under_way or (self.has_links() and self.has_room())):
                    self.start_visits()
                    await self.take_arrival()
            finally:
                for task in self.tasks:
                    task.cancel()

    def has_links(self) -> bool:
        """With many hosts stalled, trying the rest is left to the next run."""
        if not self.stalled:
            return bool(self.frontier.waiting)
        self.frontier.rank()
        return len(self.stalled) < CONCURRENCY and not self.stalled.issuperset(self.frontier.places)

    def has_room(self) -> bool:
        return self.under_way < CONCURRENCY and self.state.fetched + self.under_way < self.limits.max_pages

    def start_visits(self) -> None:
        while self.has_room() and self.has_links() and (link := self.frontier.next(time.time())):
            if not (fault := self.state.refusal(link)):
                self.frontier.host(link).domain.busy = True
                self.under_way += 1
                self.tasks.add(task := asyncio.create_task(self.visit_and_store(link)))
                task.add_done_callback(self.tasks.discard)
            elif not self.state.pass_over(link, fault):
                self.frontier.finish(link)
                self.under_way += 1
                self.arrivals.put_nowait(self.archive.store(Visit("refusal", link, time.time(), fault=fault)))
                return  # so that its site has its row before the site's next link is looked at

    async def take_arrival(self) -> None:
        """Pages are scored off the loop, so that a slow one cannot make other requests time out."""
        try:
            async with asyncio.timeout(min(0.1, 0.01 + self.limits.delay / 4)):
                arrival = await self.arrivals.get()
        except TimeoutError:
            return
        if isinstance(arrival, Exception):
            raise arrival
        if isinstance(arrival, Link):
            self.stalled.add(host := self.frontier.host(arrival))
            host.ready_at, host.domain.busy = inf, False
        else:
            await asyncio.to_thread(self.state.take, arrival)
            while self.stalled and arrival.visit.reply:
                host = self.stalled.pop()
                host.ready_at = time.time() + max(host.crawl_delay, self.limits.delay)
        self.under_way -= 1
        self.watch(self.state)

    async def visit_and_store(self, link: Link) -> None:
        """A failure that may be our own network's is not stored, so its link still waits."""
        try:
            visit = await self.visit(link)
            lost = visit.kind != "retry" and is_cut_off(visit) and await self.is_offline()
            self.arrivals.put_nowait(link if lost else self.archive.store(visit))
        except Exception as error:
            self.arrivals.put_nowait(error)

    async def is_offline(self) -> bool:
        """Whether the servers that answered last are all out of reach. A proxy's failure stops the crawl by itself."""
        direct = (origin for origin in reversed([*self.state.answered]) if not self.fetcher.proxies.for_url(origin))
        reached = await asyncio.gather(*map(self.fetcher.can_connect, islice(direct, WITNESSES)))
        return bool(reached) and not any(reached)

    async def visit(self, link: Link) -> Visit:
        kind: VisitKind = "page" if self.state.rules(link) else "robots"
        tries, reply, fault = self.state.tries[link.url], None, None
        try:
            reply = await (self.fetcher.get(link.url) if kind == "page" else self.get_robots(link))
            passing = reply.status in PASSING
        except Unfetched as error:
            fault, passing = error.fault, error.passing and not (link.guessed and kind == "robots")
        pause = self.pause(reply, tries) if passing else 0
        again = passing and tries < RETRIES and pause <= MAX_WAIT
        return Visit("retry" if again else kind, link, time.time(), reply, fault, pause)

    async def get_robots(self, link: Link) -> Reply:
        reply = await self.fetcher.get(f"{origin_of(link.url)}/robots.txt", robots=True)
        for _ in range(MAX_REDIRECTS):
            if location := reply.location():
                await asyncio.sleep(self.limits.delay)
                reply = await self.fetcher.get(location, robots=True)
        return reply

    def pause(self, reply: Reply | None, tries: int) -> float:
        """How long to leave a host alone after a failure that may pass."""
        if reply and (asked := reply.retry_after(time.time())) is not None:
            return asked
        return max(self.limits.delay, 1 if reply and reply.status in BUSY else 0) * 2.0 ** (tries + 1)


def is_cut_off(visit: Visit) -> bool:
    return visit.reply.truncated in ("disconnect", "time") if visit.reply else visit.fault not in (None, PRIVATE)
