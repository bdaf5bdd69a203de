"""The commands that look at a table before any tree is grown: describe, table and rank."""

import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dtengine.cli.banner import (
    Group,
    KindOfWeights,
    MostValues,
    Published,
    Weights,
    WithCounts,
    counting_settings,
    show_layout,
)
from dtengine.cli.inputs import Data, Prices, in_memory, rows_and_spec, sampled
from dtengine.cli.options import AsJson, TargetName, TreeSettings
from dtengine.cli.output import check_output, show, show_frame, show_json, tell_notes, working

_MEASURES = "count, row_share, column_share, total_share, expected, residual, mean"
_TABLES_LISTED = 20


def describe(data: Data, as_json: AsJson = False) -> None:
    """List a table's columns, with their types and values."""
    from dtengine.data import summary
    from dtengine.data.roles import propose_target
    from dtengine.data.text import count_text

    with working(needs_kernels=False) as progress:
        table = data.load(progress.part(0, 0.7))
        columns = summary.describe(table, progress.part(0.7, 1, "Summarising the columns"))
    if as_json:
        notes = [note.text for note in table.notes]
        show_json({"rows": len(table), "target": propose_target(table), "columns": columns, "notes": notes})
        return
    show(f"{table.name}: {count_text(len(table), 'row')}, {count_text(len(columns), 'column')}", "")
    idle = [
        name for name, usual in (("role", "automatic"), ("left_out", "")) if (columns[name] == usual).all()
    ]
    show_frame(columns.drop(columns=idle), {"missing": ".1%"})


if TYPE_CHECKING:
    from dtengine.stats.association import Association


def table(
    data: Data,
    columns: Annotated[list[str], typer.Argument(metavar="COLUMN...", help="Rows, columns and layers.")],
    measure: Annotated[
        str | None, typer.Option("--show", metavar="NAME", help=f"What the cells hold: {_MEASURES}.")
    ] = None,
    mean_of: Annotated[str | None, typer.Option(metavar="COLUMN", help="Average this in each cell.")] = None,
    median_of: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Give its median in each cell.")
    ] = None,
    with_counts: WithCounts = False,
    weights: Weights = None,
    weight_kind: KindOfWeights = None,
    group: Group = None,
    exposure: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Make the mean a rate per unit of this.")
    ] = None,
    include_missing: Annotated[
        bool, typer.Option("--include-missing", help="Test Missing as a level. Default: valid rows only.")
    ] = False,
    most_values: MostValues = None,
    output: Published = None,
    as_json: AsJson = False,
) -> None:
    """Count the rows by one, two or three columns."""
    from dtengine.stats.axis import MOST_VALUES
    from dtengine.stats.crosstab import crosstab
    from dtengine.stats.layout import layout_of

    check_output(output, data.path)
    with working(needs_kernels=False) as progress:
        rows = data.open(progress)
        chosen = counting_settings(
            data, in_memory(rows), weights=weights, weight_kind=weight_kind, group=group
        )
        counted = crosstab(
            rows,
            columns,
            most_values=most_values or MOST_VALUES,
            weights=chosen.weights,
            weight_kind=chosen.weight_kind,
            group=chosen.group,
            exposure=exposure,
            median_of=median_of,
            mean_of=mean_of,
            include_missing=include_missing,
        )
    measure = measure or (
        "mean" if counted.mean_of else "column_share" if with_counts and columns[1:] else "count"
    )
    if output:
        from dtengine.export.tables.publishing import save_tables

        save_tables(layout_of(counted, measure, with_counts), output)
    if as_json:
        cells = counted.to_frame()
        if measure not in (*cells, "mean"):
            cells[measure] = counted.cells(measure).ravel()
        result = {"total": counted.total, "cells": cells, "association": asdict(counted.association)}
        result["tested_on"] = counted.basis()
        show_json(result | ({"mean_test": asdict(counted.mean_test)} if counted.mean_test else {}))
        return
    if output:
        return
    if with_counts:
        show_layout(layout_of(counted, measure, with_counts))
        return
    grid = counted.grid(measure)
    spec = ".1%" if measure.endswith("share") else ",.2f"
    formats = {str(name): spec for name, values in grid.items() if values.dtype.kind == "f"}
    if len(columns) > 1:
        show(f"Columns: {columns[1]}")
    show_frame(
        grid.reset_index(allow_duplicates=True), {k: v for k, v in formats.items() if k not in columns}
    )
    show("", "For the counts: " * (measure == "mean") + _verdict(counted.association))
    if measure == "mean" and (means := counted.mean_test):
        between, within = means.degrees_of_freedom
        test = f"F {means.f:,.2f}, df {between:,} and {within:,.0f}, p {means.p:.3g}"
        show(
            f"For the {'ranks' if median_of else 'means'}: {test}, variance explained {means.explained:.1%}."
        )
    show(f"Tested on {counted.basis(of_means=measure == 'mean')}.")


def _verdict(found: "Association") -> str:
    text = f"Chi-square {found.chi_square:,.2f}, df {found.degrees_of_freedom:,}, p {found.p:.3g}"
    if not math.isnan(found.cramers_v):
        text += f", Cramér's V {found.cramers_v:.3f}, mutual information {found.mutual_information:.4f} bits"
    return f"{text}. Some expected counts are too small to trust p." if found.too_small else f"{text}."


def rank(
    data: Data,
    prices: Prices,
    flags: TreeSettings,
    target: TargetName = None,
    size: Annotated[
        int, typer.Option(metavar="N", min=1, max=3, help="Rank single columns, pairs or triples.")
    ] = 1,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help=f"List this many. Default for tables: {_TABLES_LISTED}."),
    ] = None,
    by: Annotated[
        Literal["gain", "synergy"], typer.Option(help="What pairs and triples are ranked by.")
    ] = "gain",
    as_json: AsJson = False,
) -> None:
    """Rank columns, or tables of them, by information gain."""
    from dtengine.data.table import Table
    from dtengine.learners.ranking import rank_attributes
    from dtengine.stats.rank_tables import rank_tables
    from dtengine.stats.weights import row_weights, weights_note

    with working() as progress:
        rows, spec = rows_and_spec(data, prices, flags, target, progress.part(0, 0.3))
        step = progress.part(0.3, 1)
        table, spec = (rows, spec) if size == 1 else sampled(rows, spec, step)
        target, settings, costs = spec.target, spec.settings, spec.costs
        if size == 1:
            ranking = rank_attributes(table, target, costs=costs, progress=step, **settings.chosen())[:top]
        else:
            ranking = rank_tables(
                in_memory(table),
                target,
                size,
                top or _TABLES_LISTED,
                by=by,
                weights=settings.weights,
                weight_kind=settings.weight_kind,
                task=settings.task,
                exposure=settings.exposure,
                aim=settings.aim,
                progress=step,
            )
    name, weights = row_weights(table, settings.weights) if isinstance(table, Table) else ("", None)
    tell_notes([] if weights is None else [weights_note(name, weights, settings.weight_kind)])
    if as_json:
        show_json(ranking)
    elif size == 1:
        idle = [] if costs else ["cost", "cost_weighted_gain"]
        idle += [str(name) for name, values in ranking.items() if len(values) and values.isna().all()]
        show_frame(ranking.drop(columns=idle), {"p": ".2g", "cost": ",.2f", "missing_share": ".1%"})
    else:
        show_frame(ranking.assign(attributes=ranking["attributes"].map(" × ".join)))
