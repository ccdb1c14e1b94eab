"""The focused crawl against breadth-first, on simulated webs of 5,000 pages of which 5% are targets.

python benchmarks/crawl.py [CORPORA]

The web is served by a proxy on loopback that holds every page itself, so nothing leaves the machine. The pages
hold real text if the corpora are given, and otherwise that of the demo.
"""

import gzip
import json
import sys
import tempfile
import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from statistics import mean

import ingroup
from ingroup.demo.web import BACKGROUND, stock_sentences, training_documents

SITES, SITE_PAGES, FETCHES, WEBS = 500, 10, 500, 3
TARGETS = 250
LAYOUTS = {"fill 25 sites": 10, "are half of 50 sites": 5, "lie singly on 250 sites": 1}
SEEDS, INNER_LINKS, OUTER_LINKS = 3, 2, 6


def invented_texts():
    """A model of the demo's movement, and pages of sentences that it was not trained on."""

    def write(random, target):
        stocks = ["firm", "fervent"] if target else [random.choice(["reporter", "critic", "cooking", "football"])]
        return " ".join(random.sample(stock_sentences(stocks, "web"), 8))

    return ingroup.train(training_documents(), background=BACKGROUND), write


def real_texts(corpora):
    """A model of two folds of `voice`, and pages from the sites of the other two."""
    rows = [json.loads(line) for line in gzip.decompress((corpora / "voice.jsonl.gz").read_bytes()).splitlines()]
    training = [{name: row[name] for name in ("text", "site", "label")} for row in rows if row["fold"] < 2]
    held_out = {True: [], False: []}
    for row in rows:
        if row["fold"] >= 2:
            held_out[row["label"] != "other"].append(row["text"])
    return ingroup.train(training, background="other"), lambda random, target: random.choice(held_out[target])


def simulate(random, on_each, likeness):
    """Each page's links, the targets and the seeds. `likeness` of a target's outer links lead to other targets."""
    sites = [[f"http://site{site}.example/{page}" for page in range(SITE_PAGES)] for site in range(SITES)]
    pages = [url for site in sites for url in site]
    targets = [url for site in random.sample(sites, TARGETS // on_each) for url in random.sample(site, on_each)]
    links = {}
    for site in sites:
        for url in site:
            alike = likeness if url in targets else 0
            outer = [random.choice(targets if random.random() < alike else pages) for _ in range(OUTER_LINKS)]
            links[url] = random.sample(random.sample(site, INNER_LINKS) + outer, INNER_LINKS + OUTER_LINKS)
    return links, set(targets), random.sample(targets, SEEDS)


def breadth_first(links, seeds):
    order = list(seeds)
    for url in order:
        order += [link for link in dict.fromkeys(links[url]) if link not in order]
        if len(order) >= FETCHES:
            break
    return order[:FETCHES]


def focused(html, seeds, model):
    """The pages that the real crawler asked the server for."""
    asked = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.extend([self.path] * (self.path in html))
            self.send_response(200 if self.path in html else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(html.get(self.path, "").encode())

        def log_message(self, *_):
            pass

    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        proxy = f"http://127.0.0.1:{server.server_port}"
        ingroup.find_sites(seeds, Path(folder, "web.warc.gz"), model, max_pages=FETCHES, delay=0.02, proxy=proxy)
        server.shutdown()
    assert len(asked) == len(set(asked)) == FETCHES
    return asked


def compare(random, on_each, likeness, model, write):
    links, targets, seeds = simulate(random, on_each, likeness)
    html = {
        url: f"<p>{escape(write(random, url in targets))}</p>" + "".join(f'<a href="{to}">more</a> ' for to in out)
        for url, out in links.items()
    }
    return [len(targets.intersection(order)) for order in (focused(html, seeds, model), breadth_first(links, seeds))]


def main():
    model, write = real_texts(Path(sys.argv[1])) if len(sys.argv) > 1 else invented_texts()
    print("| The targets | Like links to like | Focused | Breadth-first | Ratio | Ratio if all were found |")
    print("|---|---|---|---|---|---|")
    for likeness in (0.2, 0.6):
        for layout, on_each in LAYOUTS.items():
            found = [compare(Random(web), on_each, likeness, model, write) for web in range(WEBS)]
            ours, theirs = map(mean, zip(*found, strict=True))
            ratios = f"{ours / theirs:.1f} | {TARGETS / theirs:.1f}"
            print(f"| {layout} | {likeness:.0%} | {ours:.0f} | {theirs:.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
