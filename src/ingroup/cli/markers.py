from pathlib import Path

import click

from ingroup.cli import options


@click.command()
@options.inputs
@click.option("-o", "--output", metavar="OUT", type=Path, help="The .csv file to write.")
@options.background
@click.option("--from", "seeds", metavar="FILE", type=Path, help="A short list to grow by association.")
@click.option(
    "--most", metavar="N", default=150, type=click.IntRange(1), help="How many markers to propose for each group."
)
@options.target
@options.labels
@options.text_field
def markers(
    inputs: list[str],
    output: Path | None,
    background: str | None,
    seeds: Path | None,
    most: int,
    target: tuple[str, ...],
    labels: Path | None,
    text_field: str | None,
) -> None:
    """Propose a group's us, them and threat words, as a list to edit and pass to `train --markers`."""
    import sys

    from ingroup.cli.labelled import read_labelled
    from ingroup.cli.tables import print_frame, print_table
    from ingroup.cli.terminal import say
    from ingroup.features.markers.file import read_markers
    from ingroup.files import check_target
    from ingroup.readers import files
    from ingroup.scan.formats import format_of, write_table
    from ingroup.training.proposals import propose_markers

    if output:
        format_of(output)
        check_target(output, [*files(inputs), *filter(None, [labels, seeds])])
    listed = read_markers(seeds) if seeds else None
    batch, code = read_labelled(inputs, text_field, labels)
    table = propose_markers(batch, background, listed, most, target)
    for (group,), rows in table.group_by("group", maintain_order=True):
        say(f"{len(rows):,} markers{f' of {group}' * bool(group)}, led by: {', '.join(rows['marker'][:8])}")
    if output:
        write_table(table, output)
        say(f"Wrote {output}. Delete the rows that do not mark the group, check the roles, and pass it to --markers.")
    elif sys.stdout.isatty():
        print_table(table.drop("example"))
    else:
        print_frame(table)
    raise SystemExit(code)
