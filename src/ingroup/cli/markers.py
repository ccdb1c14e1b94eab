from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ingroup.cli.options import Background, Inputs, LabelsFile, Targets, TextField


def markers(
    inputs: Inputs,
    output: Annotated[Path | None, Option("-o", "--output", metavar="OUT", help="The .csv file to write.")] = None,
    background: Background = None,
    seeds: Annotated[Path | None, Option("--from", metavar="FILE", help="A short list to grow by association.")] = None,
    most: Annotated[int, Option(metavar="N", min=1, help="How many markers to propose for each group.")] = 150,
    target: Targets = None,
    labels: LabelsFile = None,
    text_field: TextField = None,
) -> None:
    """Propose a group's us, them and threat words, as a list to edit and pass to `train --markers`."""
    import sys

    from ingroup.cli.labelled import read_labelled
    from ingroup.cli.tables import print_frame, print_table
    from ingroup.cli.terminal import say
    from ingroup.features.marker_file import read_markers
    from ingroup.files import check_target
    from ingroup.model.proposal import propose_markers
    from ingroup.readers import files
    from ingroup.scan.formats import format_of, write_table

    if output:
        format_of(output)
        check_target(output, [*files(inputs), *filter(None, [labels, seeds])])
    listed = read_markers(seeds) if seeds else None
    batch, code = read_labelled(inputs, text_field, labels)
    table = propose_markers(batch, background, listed, most, target or ())
    for (group,), rows in table.group_by("group", maintain_order=True):
        say(f"{len(rows):,} markers{f' of {group}' * bool(group)}, led by: {', '.join(rows['marker'][:8])}")
    if output:
        write_table(table, output)
        say(f"Wrote {output}. Delete the rows that do not mark the group, check the roles, and pass it to --markers.")
    elif sys.stdout.isatty():
        print_table(table.drop("example"))
    else:
        print_frame(table)
    raise Exit(code)
