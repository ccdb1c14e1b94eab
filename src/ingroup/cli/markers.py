import sys
from pathlib import Path

import click

from ingroup.cli import options
from ingroup.cli.terminal import say


@click.command(epilog=options.INPUT_HELP)
@options.inputs
@click.option("-o", "--output", metavar="OUT", type=Path, help="The .csv file to write.")
@options.background
@click.option("--from", "seeds", metavar="FILE", type=Path, help="Extend this list with words used near its own.")
@click.option(
    "--most", metavar="N", default=150, type=click.IntRange(1), help="How many markers to propose for each group."
)
@options.target
@options.labels
@options.text_field
@options.encoding
@options.force
def markers(
    inputs: tuple[str, ...],
    output: Path | None,
    background: str | None,
    seeds: Path | None,
    most: int,
    targets: tuple[str, ...],
    labels: Path | None,
    text_field: str | None,
    encoding: str | None,
    force: bool,
) -> None:
    """Propose a group's markers: its words for itself, its enemies and its threats.

    Edit the list, and pass it to `ingroup train --markers`.
    """
    from ingroup.cli.labelled import read_labelled
    from ingroup.cli.tables import print_frame
    from ingroup.features.markers.file import read_markers
    from ingroup.readers import input_paths
    from ingroup.scan import table_output, write_table
    from ingroup.training.proposals import propose_markers

    file = output and table_output(output, "markers", force).check(input_paths(*inputs, labels, seeds))
    listed = read_markers(seeds) if seeds else None
    batch, code = read_labelled(inputs, text_field, labels, encoding)
    table = propose_markers(batch, background, listed, most, targets)
    for (group,), rows in table.group_by("group", maintain_order=True):
        say(f"{len(rows):,} markers{f' of {group}' * bool(group)}, led by: {', '.join(rows['marker'][:8])}")
    if file:
        write_table(table, file)
        say(f"Wrote {output}. Delete the rows that do not mark the group, check the roles, and pass it to --markers.")
    else:
        print_frame(table.drop("example") if sys.stdout.isatty() else table)
    raise SystemExit(code)
