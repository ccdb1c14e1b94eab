import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ingroup.cli import options
from ingroup.cli.terminal import say
from ingroup.errors import UsageError
from ingroup.files import OutputFile, is_case
from ingroup.model.card import headline

if TYPE_CHECKING:
    from ingroup.prevalence.estimate import Estimate


@click.command()
@click.argument("results", metavar="RESULTS...", nargs=-1, required=True)
@click.option("--draw", metavar="N", type=int, help="Draw this many documents at random, to be labelled.")
@click.option("--seed", metavar="N", type=int, help="Repeat or extend an earlier draw.")
@options.originals
@click.option(
    "--labels",
    metavar="FILE",
    type=Path,
    multiple=True,
    help="The labelled sample, or a review case. Repeat it for each coder's copy.",
)
@click.option("--label", metavar="CLASS", help="The class to count.")
@click.option("--by", metavar="FIELD", help="A share for each value of this field, kept with `scan --keep`.")
@click.option("--every", type=click.Choice(["day", "week", "month", "year"]), help="A share for each period of `date`.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read a date such as 03/04/26.")
@click.option("--labels-only", is_flag=True, help="Count the labels, and use no scores.")
@click.option("--assume-random", is_flag=True, help="Accept a simple random sample that you drew yourself.")
@click.option(
    "-o", "--output", metavar="OUT", type=Path, help="Write a table (.csv), a figure (.svg) or a page (.html)."
)
@options.force
def estimate(
    results: tuple[str, ...],
    draw: int | None,
    seed: int | None,
    originals: Path | None,
    output: Path | None,
    force: bool,
    **rest: Any,
) -> None:
    """Estimate how common a class is, from a labelled random sample and a scan's scores.

    RESULTS is what `ingroup scan` wrote, or a review case. First --draw a sample, then fill in its `label` column, and
    give it back with --labels.
    """
    if draw is not None and any(rest.values()):
        name = next(name for name, value in rest.items() if value).replace("_", "-")
        raise UsageError(f"--draw takes no --{name}. Draw a sample, code it, and then give it with --labels.")
    if draw is None and seed is not None:
        raise UsageError("--seed goes with --draw. A coded sample tells its own seed.")
    if draw is not None:
        write_sample(results, draw, seed, originals, output, force)
    else:
        write_estimate(results, originals, output, force, rest)


def write_sample(
    results: tuple[str, ...], size: int, seed: int | None, originals: Path | None, output: Path | None, force: bool
) -> None:
    from ingroup.api import draw
    from ingroup.cli.tables import print_frame
    from ingroup.prevalence.draw import fit_to_cells, new_seed
    from ingroup.scan import table_output, write_table

    if output is None and sys.stdout.isatty():
        raise UsageError("Name a file for the sample, such as -o sample.csv.")
    file = output and table_output(output, "estimate --draw", force)
    if file:
        check_output(file, results, originals)
    sample = draw(results, size, seed=(seed := new_seed() if seed is None else seed), originals=originals)
    if file:
        write_table(fit_to_cells(sample) if file.path.suffix.lower() == ".csv" else sample, file)
    else:
        print_frame(sample)
    say(f"Drew {'all ' * (len(sample) < size)}{len(sample):,} documents at random, with --seed {seed}.")
    say(f"{f'Wrote {output}. ' * bool(output)}Fill in `label` from the top, on every row, and train no model on it.")


def write_estimate(
    results: tuple[str, ...], originals: Path | None, output: Path | None, force: bool, given: dict[str, Any]
) -> None:
    from ingroup import api
    from ingroup.cli.tables import print_frame
    from ingroup.prevalence.estimate import estimate_output

    if not (labels := given.pop("labels")) and not is_case(Path(results[0])):
        raise UsageError("Draw a sample with --draw 500 -o sample.csv, or give a coded one with --labels sample.csv.")
    if output:
        check_output(estimate_output(output, force), results, originals, *labels)
    scanned, coded = (paths[0] if len(paths) == 1 else paths or None for paths in (results, labels))  # a case is alone
    found = api.estimate(scanned, coded, **given)
    for line in dict.fromkeys(map(headline, found.population.cards)):
        say(line)
    if output:
        found.save(output, force=force)
    elif sys.stdout.isatty():
        print_shares(found)
    else:
        print_frame(found.table)
    say(f"{found}" + f"\nWrote {output}." * bool(output))


def check_output(output: OutputFile, results: tuple[str, ...], originals: Path | None, *labels: Path) -> None:
    from ingroup.scan.receipt import receipt_path
    from ingroup.sites.originals import Originals
    from ingroup.sites.results import result_files

    paths = [path for path in result_files(results) if not is_case(path)]
    scanned = Originals.near(paths, originals).of_results(paths)
    output.check([*results, *labels], paths, map(receipt_path, paths), scanned)


def print_shares(found: "Estimate") -> None:
    import polars as pl

    from ingroup.cli.tables import print_table, without_empty_columns
    from ingroup.prevalence.page import percent

    shares = [pl.Series(name, map(percent, found.table[name])) for name in ("share", "low", "high")]
    names = [pl.col(column).cast(pl.String).fill_null("(all)") for column in filter(None, [found.grouping.column])]
    print_table(without_empty_columns(found.table.with_columns(*shares, *names, pl.col("skipped").replace(0, None))))
