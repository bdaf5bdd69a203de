"""dtengine update"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from dtengine.cli.dataset import Data, target_of
from dtengine.cli.options import AsJson, TargetName, TreeSettings, output_option
from dtengine.cli.output import check_output, show, show_frame, show_json, tell_notes, working
from dtengine.cli.spec import Prices
from dtengine.errors import DataError
from dtengine.project.marks import is_project

_SPLITS_SHOWN = 10


def update(
    data: Data,
    new_file: Annotated[Path, typer.Argument(metavar="NEW", help="The rows to add to those of FILE.")],
    prices: Prices,
    settings: TreeSettings,
    target: TargetName = None,
    saved: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="A tree saved from FILE. Default: grow one."),
    ] = None,
    rebuild: Annotated[bool, typer.Option("--rebuild/--refresh", help="Grow anew, or only recount.")] = False,
    skip_repeats: Annotated[
        bool | None,
        typer.Option(
            "--skip-repeats/--keep-repeats", help="For rows that FILE already has.", show_default=False
        ),
    ] = None,
    list_rows: Annotated[
        bool, typer.Option("--list-rows", help="Print the rows now predicted differently.")
    ] = False,
    output: Annotated[Path | None, output_option("MODEL", "Save the updated tree.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add rows from another file to a tree, and say what changed."""
    from dtengine.data.steps.append import append_rows, read_addition
    from dtengine.edit.update import updated
    from dtengine.learners.fit import build
    from dtengine.learners.learner import Model
    from dtengine.project.saved_tree import load_tree, save_tree

    if is_project(data.path):
        raise DataError(f"This command takes a table, and “{data.path}” is a project. Give the table's file.")
    check_output(output, data.path, new_file, *prices.files, saved)
    with working() as progress:
        whole = replace(data, where=None).load(progress.part(0, 0.1))
        row_filter = data.row_filter(whole)
        table, costs = row_filter.apply(whole), prices.load(whole)
        if saved:
            tree = load_tree(saved)
            if target not in (None, tree.target.name):
                raise DataError(f"The saved tree predicts “{tree.target.name}”. Leave out --target.")
            model = Model(replace(tree, costs=costs) if costs or costs.mistakes else tree, settings)
        else:
            model = build(table, target_of(table, target), settings, costs, progress.part(0.1, 0.3))
        new = read_addition(new_file, whole, data.reading, progress.part(0.3, 0.4))
        joined = append_rows(
            whole, new, needed=[model.tree.target.name, *model.tree.tested], skip_repeats=skip_repeats
        )
        tell_notes(joined.notes)
        longer, how = row_filter.apply(joined.table), "rebuild" if rebuild else "refresh"
        result = updated(model, longer, len(table), how, settings, progress.part(0.4, 1))
        if output:
            save_tree(result.tree, output)
    rows = None
    if list_rows:
        rows = (
            result.changes().rename(index=lambda row: row + 1).reset_index(names="#", allow_duplicates=True)
        )
    if as_json:
        show_json(result.figures() | {"splits": asdict(result.splits), "notes": joined.notes, "rows": rows})
        return
    show(*result.lines())
    for each in result.splits.largest[:_SPLITS_SHOWN]:
        show(f"  For {each.where}: {each.before} → {each.after}")
    if rows is not None and len(rows):
        show("")
        show_frame(rows.astype(object))
