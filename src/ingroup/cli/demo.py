import os
import shlex
from pathlib import Path
from subprocess import list2cmdline

import click

from ingroup.cli import options
from ingroup.cli.terminal import printable, say
from ingroup.model.card import headline

TOP_SITES = 6


@click.command()
@click.option("-o", "--output", metavar="DIR", default=Path("ingroup-demo"), type=Path, help="The folder to fill.")
@options.force
def demo(output: Path, force: bool) -> None:
    """Train, scan, rank and report on a bundled, invented movement."""
    from ingroup.cli.tables import print_table
    from ingroup.demo.run import run_demo

    say("The True Noon League keeps sundials and resents clocks. It is invented, and so is every site here.")
    say("Training a model to tell its members from those who write about them. A first run also compiles code...")
    result = run_demo(output, force)
    receipt, top = result.receipt, result.ranking.head(TOP_SITES)
    print(f"\n{headline(result.card)}\n")
    print(f"1. Trained on {result.trained_on:,} labelled pages.")
    print(f"2. Scanned other sites: {receipt.read} read = {receipt.scored} scored + {receipt.skipped} skipped.")
    print(f"   {receipt.flagged} pages are flagged as the League's voice. {receipt.quoted} only quote it, and are not.")
    print(f"3. Ranked {result.ranking['militancy'].count()} sites. The highest:\n")
    print_table(top.select("site", "militancy", "documents", "flagged", "quoted").rename({"documents": "pages"}))
    report = output / "report.html"
    print(printable(f"\n4. Checked every quote against the archive, and wrote {report}. Open it in a browser."))
    print(printable("\nTry next:\n" + "\n".join(f"  {command}" for command in next_commands(output))))


def next_commands(folder: Path) -> list[str]:
    model, web, results = (str(folder / name) for name in ("demo.model", "web.warc.gz", "results.jsonl"))
    commands = [
        ["review", results, "--model", model, "--case", str(folder / "demo.case")],
        ["scan", web, "--model", model],
        ["sites", results],
        ["show", model],
        ["evaluate", str(folder / "posts.csv"), "--labels", str(folder / "labels.csv"), "--background", "other"],
    ]
    return [(list2cmdline if os.name == "nt" else shlex.join)(["ingroup", *command]) for command in commands]
