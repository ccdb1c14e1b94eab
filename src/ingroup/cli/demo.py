from pathlib import Path

import click

TOP_SITES = 6


@click.command()
@click.option("-o", "--output", metavar="DIR", default=Path("ingroup-demo"), type=Path, help="The folder to fill.")
def demo(output: Path) -> None:
    """Train, scan, rank and report on a bundled, invented movement."""
    import polars as pl

    from ingroup.cli.tables import print_table
    from ingroup.cli.terminal import printable, say
    from ingroup.demo.tour import run_demo
    from ingroup.model.card import headline

    say("The True Noon League keeps sundials and resents clocks. It is invented, and so is every site here.")
    say("Training a model to tell its members from those who write about them. A first run also compiles code...")
    tour = run_demo(output)
    receipt, top = tour.receipt, tour.ranking.head(TOP_SITES)
    print(f"\n{headline(tour.card)}\n")
    print(f"1. Trained on {tour.trained_on:,} labelled pages.")
    print(f"2. Scanned other sites: {receipt.read} read = {receipt.scored} scored + {receipt.skipped} skipped.")
    print(f"   {receipt.flagged} pages are flagged as the League's voice. {receipt.quoted} only quote it, and are not.")
    print(f"3. Ranked {tour.ranking['militancy'].count()} sites. The highest:\n")
    print_table(top.select("site", "militancy", pl.col("documents").alias("pages"), "flagged", "quoted"))
    print(
        printable(
            f"\n4. Checked every quote against the archive, and wrote {output / 'report.html'}. Open it in a browser."
        )
    )
    print(printable("\nTry next:\n" + "\n".join(f"  {command}" for command in next_commands(output))))


def next_commands(folder: Path) -> list[str]:
    import os
    import shlex
    from subprocess import list2cmdline

    model, web, results, case = (
        str(folder / name) for name in ("demo.model", "web.warc.gz", "results.jsonl", "demo.case")
    )
    commands = [
        ["review", results, "--model", model, "--case", case],
        ["scan", web, "--model", model],
        ["sites", results],
        ["show", model],
    ]
    return [(list2cmdline if os.name == "nt" else shlex.join)(["ingroup", *command]) for command in commands]
