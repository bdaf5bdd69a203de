"""dtengine report"""

from pathlib import Path
from typing import Annotated

from dtengine.cli.dataset import Data, DataOptions
from dtengine.cli.options import TargetName, TreeSettings, output_option
from dtengine.cli.output import show, show_exactly, tell_notes
from dtengine.cli.spec import Prices, Pricing, table_and_spec
from dtengine.cli.working import check_output, working
from dtengine.errors import DataError


def report(
    data: Data,
    prices: Prices,
    settings: TreeSettings,
    target: TargetName = None,
    output: Annotated[Path | None, output_option("FILE", "A .html or .pdf file to write.")] = None,
) -> None:
    """Write a report for a manager, from a table, a project or a saved tree."""
    from dtengine.export.report.making import is_pdf, report_on_rows, report_on_tree
    from dtengine.project.saved_tree import is_saved_tree, load_tree

    check_output(output, data.path, *prices.files)
    if output:
        is_pdf(output)  # A wrong name is refused before the work.
    with working() as progress:
        if not is_saved_tree(data.path):
            table, spec = table_and_spec(data, prices, settings, target, progress.part(0, 0.2))
            step = progress.part(0.2, 0.9)
            made = report_on_rows(
                table, spec.target, spec.settings, spec.costs, step, _kept(data), spec.locks
            )
        elif target or settings.chosen() or prices != Pricing() or data.where:
            raise DataError(
                "A saved tree takes no target, filter, costs or settings. Give the table instead."
            )
        else:
            made = report_on_tree(load_tree(data.path), progress)
        if output:
            made.save(output, progress.part(0.9, 1, f"Writing {output.name}"))
    tell_notes(made.tree.notes)
    if output:
        show(f"Wrote “{output}”.")
    else:
        show_exactly(made.html().encode())


def _kept(data: DataOptions) -> str:
    """The row filters, in words."""
    saved = str(data.project.dataset.row_filter) if data.project and data.project.dataset.row_filter else ""
    given = (", or " if data.match_any else ", and ").join(data.where or ())
    return "; and ".join(filter(None, [saved, given]))
