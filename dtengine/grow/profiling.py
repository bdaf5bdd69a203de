"""Gives a finished tree the profile of the rows that it counts."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import MISSING, Attribute
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats, Ints
from dtengine.stats.stability import Sample
from dtengine.threads import thread_map
from dtengine.tree.profile import Bins, ColumnProfile, Profile, listed_codes
from dtengine.tree.tree import Tree

_MOST_ROWS, _ROWS_FOR_EDGES = 50_000, 5_000
"""More would slow a fit, and move no share by half a point."""
_DECILES, _MOST_LABELS = 10, 30
_ROWS_PER_BIN = 20
_FEW_EDGES = 4
_ROUNDING = 1e-12
_ROWS_WORTH_THREADS = 20_000


def profiled(tree: Tree, problem: Problem) -> Tree:
    """For a tree with the problem's inputs."""
    part, group = problem, problem.grouping.column if problem.grouping else ""
    if len(problem) > _MOST_ROWS:
        strata = np.arange(_MOST_ROWS + 1) * len(problem) // _MOST_ROWS
        part = problem.part(np.random.default_rng(0).integers(strata[:-1], strata[1:]))
    kind = problem.asked.weight_kind
    sample = Sample(part.weights, kind, part.groups_of(part.rows) if group else None)
    leaf_rows = Sample(problem.weights, kind).rows
    if sample.groups is not None:
        leaf_rows = sample.rows_for(part.route(tree).main_leaves())
    tested, rows = np.flatnonzero(np.bincount(tree.nodes.attribute + 1)[1:]), part.rows.astype(np.intp)
    columns = thread_map(
        lambda index: _column(tree, index, part.values[index].take(rows), sample),
        tested.tolist(),
        parallel=len(rows) >= _ROWS_WORTH_THREADS,
    )
    answer_rows = problem.weight * problem.ess_per_weight
    return replace(
        tree, profile=Profile(tuple(columns), leaf_rows, answer_rows, problem.weighted_by, kind, group)
    )


def _column(tree: Tree, index: int, values: NDArray[Any], sample: Sample) -> ColumnProfile:
    attribute = tree.inputs[index]
    if attribute.kind.coded:
        return _categories(attribute, listed_codes(tree.nodes, index), values, sample)
    edges = _rounded_deciles(values, sample)
    if len(edges) < _FEW_EDGES:
        # A small table, or mostly one value. The tree's own cuts say where the rest lie.
        splits = np.flatnonzero(tree.nodes.attribute == index)
        largest = splits[np.argsort(-tree.counts[splits], kind="stable")[:_FEW_EDGES]]
        edges = np.union1d(edges, tree.nodes.threshold[largest])
    bins = Bins(edges[np.isfinite(edges)])
    places = bins.of_values(values, attribute, np.empty(0, np.int32))
    return ColumnProfile(attribute.name, bins, sample.shares(places, len(bins)), sample.rows_for(places))


def _categories(attribute: Attribute, listed: Ints, codes: Ints, sample: Sample) -> ColumnProfile:
    every_code, from_missing = (
        np.arange(MISSING, len(attribute.labels)),
        np.subtract(codes, MISSING, dtype=np.intp),
    )
    shares = sample.shares(from_missing, len(every_code))
    commonest = listed[np.argsort(-shares[1:][listed], kind="stable")[:_MOST_LABELS]]
    is_common = shares[1:][commonest] * sample.rows >= _ROWS_PER_BIN * (1 - _ROUNDING)
    bins = Bins(labels=attribute.labels[np.sort(commonest[is_common | (len(listed) <= _DECILES)])])
    places = bins.of_values(every_code, attribute, listed)
    counts = np.bincount(from_missing, sample.weights if sample.kind == "counts" else None)[1:]
    novelty = float(np.count_nonzero(counts == 1) / max(counts.sum(), 1))
    rows = sample.rows if sample.groups is None else sample.rows_for(places[from_missing])
    by_bin = np.bincount(places, shares, len(bins)).astype(np.float64)
    return ColumnProfile(attribute.name, bins, by_bin, rows, novelty)


def _rounded_deciles(values: Floats, sample: Sample) -> Floats:
    """Rounded up as far as the gaps between them allow, so that none gives away a row's value."""
    known = np.flatnonzero(~np.isnan(values))
    count = min(_DECILES, int(sample.rows * len(known) / len(values)) // _ROWS_PER_BIN)
    if count < 2:
        return np.empty(0)
    known = known[:: 1 + len(known) // _ROWS_FOR_EDGES]
    # As numpy's weighted quantiles by the inverted distribution, whose stable sort takes five times as long.
    rising = known[np.argsort(values[known])]
    shares = np.cumsum(sample.weights[rising])
    edges = np.unique(values[rising[np.searchsorted(shares / shares[-1], np.arange(1, count) / count)]])
    with np.errstate(all="ignore"):
        gaps = np.diff(edges) if len(edges) > 1 else np.array([values[known].std() or 1.0])
        nearest = np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1]))[: len(edges)]
        digits = np.floor(np.log10(nearest) + 1e-9)
        steps = np.ceil(np.round(edges / 10**digits, 6))
        return np.unique(np.where(digits < 0, steps / 10**-digits, steps * 10**digits))
