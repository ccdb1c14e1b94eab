"""How long each command and method takes on one document, a thousand and many, from the shell and from Python.

python benchmarks/interfaces.py CORPORA [commands] [methods] [million]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import ingroup
from ingroup.methods.registry import METHODS

MANY_SECONDS = 10  # "many" is about as many as a method scans in this time
MOST = 500_000


def run(*arguments):
    """Seconds, and peak memory in MB."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "ingroup", *map(str, arguments)], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def warm(*arguments):
    return min(run(*arguments)[0] for _ in range(2))


def timed(function, *arguments, **options):
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def write(path, rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def repeated(rows, count):
    return ({**rows[n % len(rows)], "id": str(n)} for n in range(count))


def documents(corpora, name):
    return [{key: row[key] for key in ("text", "label", "site")} for row in ingroup.read(corpora / f"{name}.jsonl.gz")]


def commands(corpora, folder):
    rows, results, page = documents(corpora, "voice"), folder / "results.jsonl", folder / "page.html"
    page.write_text("<title>Soup</title><p>The soup is in the pot, and it was made with beans.")
    model, post = ingroup.load(), "The soup is in the pot, and it was made with beans from the garden behind the house."
    print("| | Time |\n|---|---|")
    print(f"| `ingroup --help` | {warm('--help'):.2f} s |")
    print(f"| `ingroup scan` on one small page | {warm('scan', page):.2f} s |")
    print(f"| `model.scan` on one post | {min(timeit.repeat(lambda: model.scan(post), number=1000)) * 1000:.0f} µs |")
    print(f"| `ingroup train` on `voice` | {warm('train', corpora / 'voice.jsonl.gz', '-o', folder / 'm'):.1f} s |")
    print(f"| `ingroup demo` | {warm('demo', '-o', folder / 'demo'):.1f} s |")
    print(
        "\n| Pages of 150 words | `scan --fast` | `sites` | `report` | `markers` | `train --background` | `evaluate` |"
    )
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for count in (1, 1000, len(rows), 200_000):
        source = write(folder / "input.jsonl", repeated(random.Random(0).sample(rows, len(rows)), count))
        calls = [
            ("scan", source, "--fast", "-o", results),
            ("sites", results),
            ("report", results, "-o", folder / "r.html"),
        ]
        if 1 < count <= len(rows):
            calls += [("markers", source, "--background", "other")]
            calls += [("train", source, "--background", "other", "-o", folder / "m"), ("evaluate", source)]
        cells = [f"{(warm(*call) if count <= 1000 else run(*call)[0]):.1f} s" for call in calls]
        print(f"| {count:,} | {' | '.join(cells + [''] * (6 - len(cells)))} |")


def methods(corpora, folder):
    """Trained on 500 pages of `voice`, each scans posts of another corpus, none of them twice."""
    pages, posts = random.Random(0).sample(documents(corpora, "voice"), 500), documents(corpora, "gab")
    print("| Method | Training | One post, Python | One, shell | 1,000, Python | 1,000, shell | Posts a second |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for number, (name, method) in enumerate(METHODS.items()):
        options = {"method": name, "background": "other" if method.ranks else None}
        ingroup.train(pages[:60], **options).scan(posts[-1])  # loads libraries and compiled code
        fresh = [{**row, "text": f"{row['text']} {'again ' * number}"} for row in pages]  # unknown to any cache
        model, training = timed(ingroup.train, fresh, **options)
        model.save(saved := folder / "m")
        own = [{"text": f"{'so ' * number}{row['text']}"} for row in posts]
        one = sorted(timed(model.scan, row)[1] for row in own[:51])[25]
        thousand = timed(model.scan, own[51:1051])[1]
        shell = [run("scan", write(folder / "i.jsonl", own[:n]), "--model", saved)[0] for n in (1, 1000)]
        many = list(repeated(own[1051:], min(MOST, int(1000 * MANY_SECONDS / thousand))))
        rate = len(many) / timed(model.scan, many)[1]
        times = (
            f"{training:.1f} s | {one * 1000:.2f} ms | {shell[0]:.1f} s | {thousand * 1000:,.0f} ms | {shell[1]:.1f} s"
        )
        print(f"| `{name}` | {times} | {float(f'{rate:.2g}'):,.0f} |")


def million(corpora, folder):
    """No corpus is that large, so each post joins halves of two real ones of the same class."""
    rows, chance = documents(corpora, "gab") + documents(corpora, "edos"), random.Random(0)
    words = {
        label: [row["text"].split() for row in rows if row["label"] == label] for label in {r["label"] for r in rows}
    }

    def post(number):
        label = chance.choice(rows)["label"]
        first, second = chance.choices(words[label], k=2)
        text = " ".join(
            [*first[: len(first) // 2], *second[len(second) // 2 :], f"{chance.getrandbits(20):x}".translate(LETTERS)]
        )
        return {"text": text, "label": label, "site": f"channel-{number % 5000}"}

    source = write(folder / "million.jsonl", map(post, range(1_000_000)))
    print("| Training on a million posts, four classes | Time | Memory |\n|---|--:|--:|")
    for title, options in (("plain", ()), ("screening", ("--background", "noHate"))):
        seconds, memory = run("train", source, "-o", folder / "m", *options)
        print(f"| {title} | {seconds:.0f} s | {memory / 1024:.1f} GB |")


LETTERS = str.maketrans("0123456789", "ghijklmnop")  # for one rare word in each post

if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    for part in (commands, methods, million):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(sys.argv[1]), Path(scratch))
            print()
