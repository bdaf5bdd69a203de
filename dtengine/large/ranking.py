"""The ranking of a large table's attributes, by the grower's own search on the counts of their values.

A number with too many values is counted twice: in narrow buckets, and then value by value in those
buckets whose ends cut best. So each gain is exact, and its cut is the best among those values.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtengine.costs.prices import CostsLike
from dtengine.data.column import Attribute, Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.table import Table
from dtengine.grow.binning import MOST_CATEGORIES
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Longs
from dtengine.large import cells as limits
from dtengine.large.counting import design_effect_in, independent_rows
from dtengine.large.sampling import draw
from dtengine.large.scan import Answered, Scan
from dtengine.large.table import LargeTable
from dtengine.learners.gain_table import Ranking
from dtengine.learners.ranking import Rating, ranking_frame, rate_attributes
from dtengine.progress import SILENT, Progress
from dtengine.prune.bottom_up import split_p_values
from dtengine.settings import Settings
from dtengine.stats.information import x_log_x

_BUCKETS, _FEWEST_OPENED = 30_000, 8
_BUCKETS_OF_COUNTS = 32
_WEIGHT = "\0weight"


def rank_attributes(
    rows: LargeTable, target: str, *, costs: CostsLike = None, progress: Progress = SILENT, **settings: Any
) -> pd.DataFrame:
    frame = ranking(rows, target, Settings().changed(settings), costs, progress).frame
    return frame.sort_values("gain", ascending=False, kind="stable", ignore_index=True)


def ranking(
    large: LargeTable, target: str, settings: Settings, costs: CostsLike = None, progress: Progress = SILENT
) -> Ranking:
    """The sample says only which columns are inputs, and how far rows in groups are alike."""
    sample = draw(large, target, settings, progress.part(0, 0.2))
    problem = Problem.of(sample.table, target, sample.settings, costs)
    if sample.is_whole or not problem.inputs:
        return Ranking.of(problem, progress.part(0.2, 1))
    ratings, p_values = {}, []
    is_survey = settings.weight_kind == "survey"
    for attribute, step in progress.part(0.2, 1, "Ranking attributes").parts(problem.inputs):
        scan = sample.scan(step)
        column, found = _counts(scan, attribute, problem, scan.weight(sample.own_weights))
        used = np.flatnonzero(np.bincount(found.cell[found.is_known]))  # `unique` would hold the GIL long.
        rating = ratings[attribute.name] = _rating(column, found, used, problem)
        rows = independent_rows(found, np.ones(len(column)), used, is_survey) / design_effect_in(problem)
        worth = 1.0 if settings.exposure else rows / rating.stump.counts[0]
        p_values.append(split_p_values(rating.stump, worth)[0])
    frame = (
        ranking_frame(list(ratings.values()), problem).set_index("attribute").loc[list(ratings)].reset_index()
    )
    return Ranking(problem, ratings, frame.assign(p=p_values))


def _counts(scan: Scan, attribute: Attribute, problem: Problem, weight: str) -> tuple[Column, Answered]:
    """The column has a value for each cell."""
    values = scan.values(attribute).levels()

    def answered(keys: list[str], **figures: Any) -> Answered:
        # Sums say all about a mean. A deviance also depends on how the counts are spread.
        buckets = _BUCKETS_OF_COUNTS if problem.task == "count" else 1
        exposure = problem.asked.exposure or ""
        return scan.answered(keys, problem.outcome.attribute, weight, exposure, buckets, **figures)

    if attribute.kind.coded:
        found = answered([values.sql])
        return values.column(found.cells.keys[0]), found
    most = limits.ROWS_BY_VALUE // max(len(problem.outcome.labels), 1)
    number = scan.number(values.sql, scan.table[attribute.name].values, min(_BUCKETS, most), most)
    found = answered([], x=number)
    if number.fineness is None:
        return values.column(found.cells.figures["top"]), found
    opened = _best_buckets(found, problem)
    found = answered([], x=replace(number, opened=opened))
    # A closed bucket must be one value for all its answers, or a cut within it would part them.
    tops, buckets = found.cells["top"], found.cells["bucket"]
    closed = pd.Series(tops).groupby(buckets).transform("max").to_numpy()
    return values.column(pa.chunked_array([np.where(np.isin(buckets, opened), tops, closed)])), found


def _best_buckets(found: Answered, problem: Problem) -> list[float]:
    """Those with the best cuts at their ends, as many as may come back value by value."""
    known = found.is_known
    answers, weights = found.answers[known], found.weights[known]
    buckets, places = np.unique(found.cells["bucket"][found.cell[known]], return_inverse=True)
    if problem.outcome.kind.coded:
        width = len(problem.outcome.labels)
        sums = np.bincount(places * width + answers, weights, len(buckets) * width).reshape(-1, width)
    else:
        middle = 0.0 if problem.task == "count" else np.average(answers, weights=weights)
        sums = np.column_stack(
            [np.bincount(places, each) for each in (weights, weights * (answers - middle))]
        )
    is_missing = np.isnan(buckets)
    missing, below = sums[is_missing].sum(axis=0), np.cumsum(sums[~is_missing], axis=0)
    below = np.vstack([np.zeros_like(missing), below])
    above = np.abs(below[-1] - below) if problem.task != "regression" else below[-1] - below
    cuts = np.maximum(
        _purity(below + missing, problem) + _purity(above, problem),
        _purity(below, problem) + _purity(above + missing, problem),
    )
    best = np.argsort(-np.maximum(cuts[:-1], cuts[1:]), kind="stable")
    cells = pd.DataFrame({name: found.cells[name] for name in ("bucket", "n")})
    rows = cells.groupby("bucket")["n"].sum().loc[buckets[best]].to_numpy()
    chosen = buckets[best[: max(np.count_nonzero(rows.cumsum() <= limits.ROWS_BY_VALUE), _FEWEST_OPENED)]]
    return chosen[np.isfinite(chosen)].tolist()


def _purity(sums: Floats, problem: Problem) -> Floats:
    """Minus the impurity of the rows with these sums, but for a term that every cut shares."""
    if problem.outcome.kind.coded:
        return x_log_x(sums).sum(axis=1) - x_log_x(sums.sum(axis=1))
    means = sums[:, 1] / np.where(sums[:, 0] > 0, sums[:, 0], np.inf)
    return sums[:, 0] * (x_log_x(means) if problem.task == "count" else means**2)


def _rating(column: Column, found: Answered, used: Longs, problem: Problem) -> Rating:
    known, rows = found.is_known, found.cells.weighted_rows
    cell, weights = found.cell[known], found.weights[known]
    if len(column.labels) > MOST_CATEGORIES:  # No tree can split on it, as its rating then shows.
        column = replace(column, labels=column.labels[:1], values=np.minimum(column.values, 0))
    points = (
        replace(column.take(cell), role=Role.INPUT),
        replace(problem.outcome, values=found.answers[known], role=Role.AUTOMATIC),
        Column(name=_WEIGHT, kind=Kind.NUMBER, values=weights),
    )
    settings = Settings(task=problem.task, weights=_WEIGHT, weight_kind="counts", group="", time="")
    [rating] = rate_attributes(
        replace(Problem.of(Table(points), problem.outcome.name, settings), weights=weights)
    )
    is_missing = np.isnan(column.with_infinities) if not column.kind.coded else column.missing
    return replace(rating, missing_share=float(np.average(is_missing[used], weights=rows[used])))
