"""Band edges that tell the most about a target."""

from dataclasses import dataclass

import numpy as np

from dtengine.data.column import Column
from dtengine.data.steps.bands import Edges, check_bands, edge_between, equal_count_edges, equal_width_edges
from dtengine.data.table import Rows, Table, as_table
from dtengine.errors import DataError
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings, Task
from dtengine.stats.outcome import Outcome, outcome_of

_LEAST_GAIN = 1e-9


@dataclass(frozen=True)
class _Cut:
    gain: float
    start: int
    at: int
    stop: int


def gain_edges(
    table: Rows,
    name: str,
    target: str,
    count: int,
    weights: str | None = None,
    task: Task | None = None,
    progress: Progress = SILENT,
) -> Edges:
    """Edges of up to `count` bands of a number or date, made by taking the best cut again and again."""
    table = as_table(table)
    check_bands(table.stored_column(name), count)
    return best_edges(table[name], outcome_of(table, target, weights, task), count, progress)


def band_edges(
    stored: Column,
    table: Table,
    method: str,
    count: int,
    target: str | None,
    settings: Settings,
    progress: Progress,
) -> Edges:
    """For `count` bands over the table's rows of a stored column. The methods are width, count and gain."""
    numbers = stored if table.rows is None else stored.take(table.rows)
    if method != "gain":
        edges = (equal_width_edges if method == "width" else equal_count_edges)(numbers, count)
    elif target is None or target == stored.name:
        raise DataError("Bands by gain need another column as the target. Choose one, or cut another way.")
    else:
        edges = best_edges(
            numbers, outcome_of(table, target, settings.weights, settings.task), count, progress
        )
    if not edges:
        raise DataError(f"No edge was found that parts the rows by “{stored.name}”. Cut it another way.")
    return edges


def best_edges(column: Column, outcome: Outcome, count: int, progress: Progress = SILENT) -> Edges:
    values = column.values[outcome.rows]
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    if not len(order):
        return ()
    values, outcome = values[order], outcome.take(order)
    targets = outcome.standardised()
    weights = outcome.amounts / outcome.amounts.sum()

    def best_cut(start: int, stop: int) -> _Cut:
        progress.check()
        target, weight = targets[start:stop], weights[start:stop]
        left = outcome.running_purity(target, weight)
        right = outcome.running_purity(target[::-1], weight[::-1])[::-1]
        gains = np.append(0, (left[:-1] + right[1:] - left[-1]) * (np.diff(values[start:stop]) > 0))
        return _Cut(gains.max(), start, start + int(gains.argmax()), stop)

    edges: list[float] = []
    cuts = [best_cut(0, len(values))]
    while len(edges) < count - 1 and (cut := max(cuts, key=lambda each: each.gain)).gain > _LEAST_GAIN:
        edges.append(edge_between(column, float(values[cut.at - 1]), float(values[cut.at])))
        progress.report(len(edges) / count)
        cuts.remove(cut)
        if len(edges) < count - 1:
            cuts += [best_cut(cut.start, cut.at), best_cut(cut.at, cut.stop)]
    return tuple(sorted(edges))
