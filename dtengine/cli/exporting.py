"""The commands that put a tree to work elsewhere: predict, export and report."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dtengine.cli.inputs import Data, DataOptions, Prices, Pricing, table_and_spec
from dtengine.cli.options import (
    AsJson,
    ModelFile,
    TargetName,
    TestFile,
    TreeName,
    TreeSettings,
    output_option,
)
from dtengine.cli.origin import Origin
from dtengine.cli.output import check_output, show, show_exactly, show_json, tell_notes, working
from dtengine.data.steps.sources import DatabaseSource
from dtengine.errors import DataError
from dtengine.export.code.dialects import DIALECTS
from dtengine.export.formats import FORMATS, export_to, format_of
from dtengine.export.formats import export as exported
from dtengine.export.report.contents import SECTIONS, Contents, checked_extension
from dtengine.files import replacing
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.large.scoring import LargeScores
    from dtengine.large.table import LargeTable
    from dtengine.tree.tree import Tree

_FORMATS = ", ".join(FORMATS)
_Title = Annotated[str | None, typer.Option("--title", metavar="TEXT", help="Of the report or the slides.")]
_Sections = Annotated[
    str | None,
    typer.Option(
        "--sections", metavar="A,B", help=f"For the report or the slides, of: {', '.join(SECTIONS)}."
    ),
]


def predict(
    model: ModelFile,
    origin: Origin,
    output: Annotated[
        Path | None, output_option("FILE", "A .csv, .tsv, .xlsx or .parquet file to write.")
    ] = None,
    into: Annotated[
        str | None,
        typer.Option(
            metavar="TABLE", help="A new table to write in the database, which then does the scoring."
        ),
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
    from dtengine.export.scoring import ScoredFile, score_file, score_query
    from dtengine.project.saved_project import joining_dataset, tree_in

    check_output(output, model)
    with working() as progress:
        tree = tree_in(model, tree_name)

        def of_rows_read() -> ScoredFile:
            if isinstance(origin.source, DatabaseSource):
                scored = score_query(tree, origin.source, force=force, progress=progress.part(0, 0.8))
                if output:
                    scored.write(output, progress=progress.part(0.8, 1))
                return scored
            return score_file(
                tree,
                origin.path,
                output,
                overwrite_input=overwrite_input,
                force=force,
                dataset=joining_dataset(model),
                progress=progress,
                **asdict(origin.reading),
            )

        origin = replace(origin, in_place=origin.in_place or into is not None)
        found = origin.read_or_leave(of_rows_read, progress)
        scored = (
            found
            if isinstance(found, ScoredFile)
            else _written_in_place(tree, found, output, into, force, progress)
        )
    tell_notes(scored.notes)
    if as_json:
        result = {"rows": len(scored), "notes": [note.text for note in scored.notes]}
        if isinstance(scored, ScoredFile):
            result |= {"unseen": scored.unseen} | (
                {} if output else {"predictions": scored.added.to_pylist()}
            )
        show_json(result)
    elif output or not isinstance(scored, ScoredFile):
        show(f"Wrote {count_text(len(scored), 'row')} to “{output or into}”.")
    else:
        for piece in scored.csv_pieces():
            show_exactly(piece)


def _written_in_place(
    tree: "Tree", large: "LargeTable", output: Path | None, into: str | None, force: bool, progress: Progress
) -> "LargeScores":
    from dtengine.large.scoring import score

    name, other = (output, into) if large.stored.files else (into, output)
    if name is None or other is not None:
        way = "a new file with -o" if large.stored.files else "a new table with --into"
        raise DataError(f"These rows stay in place, and so do their scores. Name just {way}.")
    scores = score(tree, large, progress.part(0, 0.2), force=force)
    scores.write(name, progress.part(0.2, 1))
    return scores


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
    title: _Title = None,
    sections: _Sections = None,
    tree_name: TreeName = None,
) -> None:
    """Turn a saved tree into SQL, Python, PMML, slides, a picture or rules."""
    from dtengine.project.marks import is_project
    from dtengine.project.saved_project import load_project, tree_in

    chosen = named or flagged or (format_of(output) if output else "")
    if not chosen:
        raise DataError(f"Name a format after the model. Choose from: {_FORMATS}.")
    given = {"dialect": dialect, "table": table, "title": title, "sections": sections}
    options = {name: value for name, value in given.items() if value is not None}
    check_output(output, model)
    with working() as progress:
        if output and chosen == "pptx" and is_project(model) and not (tree_name or dialect or table):
            from dtengine.export.report.making import report_on_project

            contents = Contents.of(title, sections)
            made = report_on_project(
                load_project(model, progress.part(0, 0.3)), contents, progress.part(0.3, 0.8)
            )
            with replacing(output) as file:
                file.write(made.pptx(progress.part(0.8, 1)))
            return
        tree = tree_in(model, tree_name)
        if output:
            export_to(tree, output, chosen, progress=progress, **options)
            return
        text = exported(tree, chosen, progress=progress, **options)
    show_exactly(text.encode())


def report(
    data: Data,
    prices: Prices,
    flags: TreeSettings,
    target: TargetName = None,
    output: Annotated[Path | None, output_option("FILE", "A .html, .pdf or .pptx file to write.")] = None,
    title: _Title = None,
    sections: _Sections = None,
    test: TestFile = None,
) -> None:
    """Write a report for a manager, from a table, a project or a saved tree."""
    from dtengine.export.report.making import report_on_project, report_on_tree
    from dtengine.project.project import Project
    from dtengine.project.saved_tree import is_saved_tree, load_tree

    check_output(output, data.path, test, *prices.files)
    contents = Contents.of(title, sections)
    if output:
        checked_extension(output)  # A wrong name is refused before the work.
    with working() as progress:
        if not is_saved_tree(data.path):
            table, spec = table_and_spec(data, prices, flags, target, progress.part(0, 0.2), test)
            project = Project(table, spec=spec)
            project = replace(project, policy=data.project.policy) if data.project else project
            made = report_on_project(project, contents, progress.part(0.2, 0.9), _kept(data))
        elif target or test or flags.settings.chosen() or prices != Pricing() or data.where:
            raise DataError(
                "A saved tree takes no target, filter, costs or settings. Give the table instead."
            )
        else:
            made = report_on_tree(load_tree(data.path), contents, progress)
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
