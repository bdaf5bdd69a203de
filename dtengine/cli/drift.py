"""dtengine drift"""

from dataclasses import asdict
from typing import Annotated

import typer

from dtengine.cli.options import AsJson, ModelFile, TreeName
from dtengine.cli.origin import Origin
from dtengine.cli.output import show, show_frame, show_json, tell_notes, working
from dtengine.data.steps.sources import DatabaseSource

CHANGED = 3
"""The exit status. A mistake in the command or the data is 2, and a crash 1."""
_MOST_NODES = 40


def drift(
    model: ModelFile,
    origin: Origin,
    time: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Check by the periods of this column. Default: found."),
    ] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The new rows' weights. Default: the tree's own.")
    ] = None,
    tree_name: TreeName = None,
    as_json: AsJson = False,
) -> None:
    """Say whether a saved tree still holds on new rows. Exits with 3 if something has changed."""
    import pandas as pd

    from dtengine.monitor import check
    from dtengine.monitor.sheets import sheets, summary_line
    from dtengine.project.saved_project import joining_dataset, tree_in

    with working() as progress:
        tree = tree_in(model, tree_name)

        def of_rows_read() -> check.Drift:
            if isinstance(origin.source, DatabaseSource):
                rows = origin.source.read(progress.part(0, 0.7))
                return check.drift(tree, rows, time=time, weights=weights, progress=progress.part(0.7, 1))
            options = {"dataset": joining_dataset(model), **asdict(origin.reading)}
            return check.drift_of_file(
                tree, origin.path, time=time, weights=weights, progress=progress, **options
            )

        found = origin.read_or_leave(of_rows_read, progress)
        if not isinstance(found, check.Drift):
            from dtengine.large.drift import drift as drift_in_place

            found = drift_in_place(tree, found, time=time, weights=weights, progress=progress)
    tell_notes(found.notes)
    if as_json:
        show_json(found.figures())
    else:
        show(*str(found).split("\n"), summary_line(found))
        for sheet in sheets(found, _MOST_NODES):
            lines = [["*" * mark, *line] for mark, line in zip(sheet.changed, sheet.lines, strict=True)]
            show("", sheet.title + " (* has changed)" * any(sheet.changed))
            show_frame(pd.DataFrame(lines, columns=["", *sheet.headings]))
    if not found.holds:
        raise typer.Exit(CHANGED)
