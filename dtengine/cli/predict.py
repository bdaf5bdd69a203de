"""dtengine predict"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from dtengine.cli.options import AsJson, ModelFile, Reading, TableFile, TreeName, output_option
from dtengine.cli.output import show, show_exactly, show_json, tell_notes
from dtengine.cli.working import check_output, working


def predict(
    model: ModelFile,
    file: TableFile,
    reading: Reading,
    output: Annotated[
        Path | None, output_option("FILE", "A .csv, .tsv, .xlsx or .parquet file to write.")
    ] = None,
    overwrite_input: Annotated[
        bool, typer.Option("--overwrite-input", help="Let -o name FILE itself.")
    ] = False,
    force: Annotated[
        bool,
        typer.Option("--force", help="Go on if a tested column is blank, or seems to be in other units."),
    ] = False,
    tree_name: TreeName = None,
    as_json: AsJson = False,
) -> None:
    """Add a saved tree's predictions to the rows of a file."""
    from dtengine.data.text import count_text
    from dtengine.export.scoring import score_file
    from dtengine.project.saved_project import tree_in

    check_output(output, model)
    with working() as progress:
        scored = score_file(
            tree_in(model, tree_name),
            file,
            output,
            overwrite_input=overwrite_input,
            force=force,
            progress=progress,
            **asdict(reading),
        )
    tell_notes(scored.notes)
    if as_json:
        result = {"rows": len(scored), "unseen": scored.unseen, "notes": [note.text for note in scored.notes]}
        show_json(result if output else result | {"predictions": scored.added.to_pylist()})
    elif output:
        show(f"Wrote {count_text(len(scored), 'row')} to “{output}”.")
    else:
        for piece in scored.csv_pieces():
            show_exactly(piece)
