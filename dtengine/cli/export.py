"""dtengine export"""

from pathlib import Path
from typing import Annotated

import typer

from dtengine.cli.options import ModelFile, TreeName, output_option
from dtengine.cli.output import show_exactly
from dtengine.cli.working import check_output, working
from dtengine.errors import DataError
from dtengine.export.code.dialects import DIALECTS
from dtengine.export.formats import FORMATS, export_to, format_of
from dtengine.export.formats import export as exported

_FORMATS = ", ".join(FORMATS)


def export(
    model: ModelFile,
    named: Annotated[
        str | None, typer.Argument(metavar="FORMAT", help=f"One of: {_FORMATS}. Default: by the name of -o.")
    ] = None,
    flagged: Annotated[str | None, typer.Option("--format", "-f", metavar="FORMAT", help="The same.")] = None,
    output: Annotated[Path | None, output_option("FILE", "Write a file.")] = None,
    dialect: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"For SQL: {', '.join(DIALECTS)}. Default: sqlite.")
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="For SQL: the table to score. Default: cases.")
    ] = None,
    tree_name: TreeName = None,
) -> None:
    """Turn a saved tree into SQL, Python, PMML, a picture or rules."""
    from dtengine.project.saved_project import tree_in

    chosen = named or flagged or (format_of(output) if output else "")
    if not chosen:
        raise DataError(f"Name a format after the model. Choose from: {_FORMATS}.")
    options = {
        name: value for name, value in {"dialect": dialect, "table": table}.items() if value is not None
    }
    check_output(output, model)
    with working() as progress:
        tree = tree_in(model, tree_name)
        if output:
            export_to(tree, output, chosen, progress=progress, **options)
            return
        text = exported(tree, chosen, progress=progress, **options)
    show_exactly(text.encode())
