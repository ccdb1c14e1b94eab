from random import Random

from needs import need

need("scrapy")

from ingroup.crawl.frontier import APPRAISALS, Frontier  # noqa: E402
from ingroup.crawl.visits import Limits, Link  # noqa: E402


def steps(frontier, pages, address):
    """Fetch pages that each link to ten others, and give each link before it is fetched."""
    random = Random(0)
    frontier.add(Link("http://seed.example/"))
    for _ in range(pages):
        yield (link := frontier.next(0))
        frontier.finish(link)
        promise = frontier.promise_after(link, random.random())
        frontier.count_page(frontier.host(link).domain)
        for _ in range(10):
            frontier.add(Link(address(random), link.depth + 1, promise))


def test_the_link_that_is_worth_most_comes_next():
    frontier = Frontier(Limits(max_depth=1000))
    for link in steps(frontier, 200, lambda r: f"http://h{r.randrange(3)}.s{r.randrange(30)}.example/{r.randrange(9)}"):
        places = [place for host in frontier.hosts.values() if (place := frontier.place(host))]
        assert link is min(places)[2].queue[0][3]


def test_the_work_for_a_page_does_not_grow_with_the_number_of_hosts(monkeypatch):
    frontier, looked_at = Frontier(Limits(max_depth=1000)), []
    place = frontier.place
    monkeypatch.setattr(frontier, "place", lambda host: looked_at.append(host) or place(host))
    fetched = {link.url for link in steps(frontier, 600, lambda r: f"http://s{r.getrandbits(40)}.example/")}
    assert len(fetched) == 600 and len(looked_at) < 600 * 1.2 * APPRAISALS
    assert [host for *_, host in frontier.ranking] == sorted(frontier.places, key=frontier.places.get)
