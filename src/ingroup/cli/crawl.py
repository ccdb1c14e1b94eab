import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ingroup.cli import options
from ingroup.cli.terminal import say

if TYPE_CHECKING:
    import polars as pl

    from ingroup.crawl import Crawl


@click.command()
@click.argument("seeds", metavar="SEEDS", type=Path)
@click.option("-o", "--output", metavar="OUT.warc.gz", required=True, type=Path, help="The web archive to write.")
@options.model
@click.option("--label", metavar="CLASS", help="Seek this class instead of militancy.")
@click.option("--max-pages", metavar="N", default=1000, help="Pages to fetch in all.")
@click.option("--max-host-pages", metavar="N", default=500, help="Pages to fetch from one registered domain.")
@click.option("--max-depth", metavar="N", default=20, help="Links to follow from a seed.")
@click.option("--max-bytes", metavar="N", default=2000000, help="Bytes to keep of one page.")
@click.option("--delay", metavar="SECONDS", default=1.0, help="The pause between requests to one registered domain.")
@click.option("--timeout", metavar="SECONDS", default=20.0, help="The time that one request may take.")
@click.option("--proxy", metavar="URL", help="An HTTP proxy; by default the environment's.")
@click.option("--allow-private", is_flag=True, help="Fetch loopback and private addresses.")
@options.force
def crawl(seeds: Path, output: Path, model: Path | None, label: str | None, force: bool, **limits: Any) -> None:
    """Crawl outwards from known sites to find more like them. Run the same command again to resume.

    SEEDS is a text file with an address on each line, or a CSV.
    """
    from rich.console import Console

    from ingroup.crawl import Crawl
    from ingroup.crawl.visits import Limits
    from ingroup.model.card import headline

    run = Crawl(seeds, output, model, label, Limits(**limits), force)
    say(headline(run.model.card))
    for place in run.seeds.rejected:
        say(f"Skipped {place}, which is no http or https address.")
    try:
        with Console(stderr=True).status("Fetching the seeds") as status:
            sites = run.run(lambda state: status.update(state.summary()))
    except KeyboardInterrupt:
        say(f"Interrupted. {output} holds what was fetched. Run the same command to go on.")
        raise SystemExit(130) from None
    print_found(sites, label)
    say("\n".join(summary_lines(run, sites)))
    raise SystemExit(3 if run.seeds.rejected or run.offline else 0)


def print_found(sites: "pl.DataFrame", label: str | None) -> None:
    from ingroup.cli.tables import MOST_ROWS, print_frame, print_sites, print_table

    if not sys.stdout.isatty():
        print_frame(sites)
        return
    seeds, found = sites.filter("seed"), sites.filter(~sites["seed"])
    for heading, group in (("Seeds", seeds), ("\nNewly found sites", found)):
        if len(group):
            print(heading)
            print_sites(group, label=label)
    if len(found):
        print("\nWho links to them")
        print_table(found.head(MOST_ROWS).select("site", "linked_from").rename({"linked_from": "linked from"}))


def summary_lines(run: "Crawl", sites: "pl.DataFrame") -> list[str]:
    unknown, left = sites["militancy"].null_count(), len(run.state.frontier.waiting)
    return [
        *[f"Resumed after {run.resumed:,} pages that an earlier run had fetched."] * bool(run.resumed),
        *list(run.receipt.lines())[: 1 + len(run.receipt.reasons)],  # a server's bad reply is no damaged input
        f"Sites: {len(sites):,}, of which {(~sites['seed']).sum():,} newly found and {unknown:,} not assessed.",
        *[f"Stopped at --max-pages, with {left:,} links not followed."] * bool(left and not run.offline),
        *(f"Links not followed ({why}): {count:,}" for why, count in run.state.passed_over.most_common(5)),
        f"Wrote {run.output}, {run.pages_path} and {run.sites_path}.",
        *run.cautions(),
    ]
