"""dtengine rank"""

from typing import Annotated, Literal

import typer

from dtengine.cli.dataset import Data
from dtengine.cli.options import AsJson, TargetName, TreeSettings
from dtengine.cli.output import show_frame, show_json, tell_notes
from dtengine.cli.spec import Prices, table_and_spec
from dtengine.cli.working import working

_TABLES_LISTED = 20


def rank(
    data: Data,
    prices: Prices,
    settings: TreeSettings,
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
    from dtengine.learners.ranking import rank_attributes
    from dtengine.stats.rank_tables import rank_tables
    from dtengine.stats.weights import row_weights, weights_note

    with working() as progress:
        table, spec = table_and_spec(data, prices, settings, target, progress.part(0, 0.3))
        target, settings, costs = spec.target, spec.settings, spec.costs
        step = progress.part(0.3, 1)
        if size == 1:
            ranking = rank_attributes(table, target, costs=costs, progress=step, **settings.chosen())[:top]
        else:
            ranking = rank_tables(
                table,
                target,
                size,
                top or _TABLES_LISTED,
                by=by,
                weights=settings.weights,
                weight_kind=settings.weight_kind,
                task=settings.task,
                progress=step,
            )
    name, weights = row_weights(table, settings.weights)
    tell_notes([] if weights is None else [weights_note(name, weights, settings.weight_kind)])
    if as_json:
        show_json(ranking)
    elif size == 1:
        idle = [] if costs else ["cost", "cost_weighted_gain"]
        idle += [str(name) for name, values in ranking.items() if len(values) and values.isna().all()]
        show_frame(ranking.drop(columns=idle), {"p": ".2g", "cost": ",.2f", "missing_share": ".1%"})
    else:
        show_frame(ranking.assign(attributes=ranking["attributes"].map(" × ".join)))
