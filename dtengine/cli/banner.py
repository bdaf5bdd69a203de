"""The command that counts a survey's questions against its groups."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dtengine.cli.inputs import Data
from dtengine.cli.options import AsJson, Texts, output_option, repeatable
from dtengine.cli.output import check_output, show, show_frame, show_json, working
from dtengine.errors import DataError
from dtengine.export.code.flags import parted
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.data.table import Table
    from dtengine.stats.layout import Layout

Weights = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of row weights.")]
KindOfWeights = Annotated[
    Literal["survey", "counts"] | None,
    typer.Option(help="Whether the weights are a survey's, the default, or count repeated rows."),
]
Group = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Whose rows the tests do not take as independent. Empty for none."),
]
MostValues = Annotated[
    int | None, typer.Option(metavar="N", min=2, help="Past this, rare categories become “Other”.")
]
WithCounts = Annotated[bool, typer.Option("--with-counts", help="Show each percentage with its count.")]
Published = Annotated[Path | None, output_option("FILE", "Save it as .xlsx, .pptx or .csv.")]


def banner(
    data: Data,
    questions: Annotated[
        Texts, typer.Argument(metavar="[QUESTION]...", help="Columns or sets. Default: all.")
    ] = None,
    by: Annotated[Texts, repeatable("--by", "COLUMN", "A group to go across.")] = None,
    sets: Annotated[
        Texts, repeatable("--set", "NAME=A,B", "A tick-all-that-apply set, in place of those that are found.")
    ] = None,
    weights: Weights = None,
    weight_kind: KindOfWeights = None,
    group: Group = None,
    most_values: MostValues = None,
    alpha: Annotated[float, typer.Option(metavar="P", help="The significance level of the letters.")] = 0.05,
    with_counts: WithCounts = False,
    kept: Annotated[
        bool, typer.Option("--kept", help="Give the tables that the project keeps instead.")
    ] = False,
    output: Published = None,
    as_json: AsJson = False,
) -> None:
    """Count many questions against groups, and mark the differences."""
    from dtengine.export.tables.publishing import save_tables
    from dtengine.stats.axis import MOST_VALUES
    from dtengine.stats.banner import banner as count

    check_output(output, data.path)
    if kept and (questions or by or sets or as_json):
        raise DataError("--kept gives tables as they were kept. Leave out questions, --by, --set and --json.")
    if not all("=" in each for each in sets or ()):
        raise DataError("--set takes a name and its columns, such as owns=car,bike.")
    with working(needs_kernels=False) as progress:
        rows = data.load(progress.part(0, 0.4))
        chosen = counting_settings(data, rows, weights=weights, weight_kind=weight_kind, group=group)
        if kept:
            if not (data.project and data.project.tables):
                raise DataError(
                    f"“{data.path}” keeps no tables. Keep some on the Tables page, and save the project."
                )
            layouts = [each.counted(rows, chosen) for each in data.project.tables]
        else:
            named = (each.partition("=") for each in sets or ())
            counted = count(
                rows,
                questions or None,
                by or (),
                sets={name: parted(members) for name, _, members in named} or None,
                most_values=most_values or MOST_VALUES,
                weights=chosen.weights,
                weight_kind=chosen.weight_kind,
                group=chosen.group,
                alpha=alpha,
                with_counts=with_counts,
                progress=progress.part(0.4, 0.6),
            )
            layouts = [counted]
        if output:
            save_tables(layouts, output, progress.part(0.6, 1))
    if as_json:
        show_json({"cells": counted.to_frame(), "notes": counted.notes})
    elif not output:
        for layout in layouts:
            show_layout(layout)


def counting_settings(data: Data, rows: "Table", **given: str | None) -> Settings:
    """Those that are given, over a project's."""
    from dtengine.data.groups.grouping import key_column

    saved = data.project.settings if data.project else Settings()
    chosen = saved.changed({name: value for name, value in given.items() if value is not None})
    return (
        chosen.changed({"group": key_column(rows, data.project.target, chosen.group)})
        if data.project
        else chosen
    )


def show_layout(layout: "Layout") -> None:
    import pandas as pd

    for block in layout.blocks:
        lines = [["", *(each.text for each in layout.headings)]]
        lines += [[line.label, *layout.texts(line)] for line in block.lines]
        starts = {span.start for span in layout.spans}
        groups = [each.group * (place in starts) for place, each in enumerate(layout.headings)]
        show(block.title)
        show_frame(pd.DataFrame(lines, columns=["", *groups]))
        show("")
    show(*layout.notes)
