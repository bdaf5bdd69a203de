"""Counting any rows into the nodes of a finished tree."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import MISSING
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Flags, Floats
from dtengine.objectives.quantiles import node_quartiles
from dtengine.progress import SILENT, Progress
from dtengine.tree.routing import Visits
from dtengine.tree.tree import Tree

_MOST_RECOUNTS = 12


def tally(tree: Tree, problem: Problem) -> Floats:
    """The stats of a problem's rows at every node, in the form of the tree's own."""
    return tally_visits(tree, problem.route(tree), problem.answers, problem.weights)


def tally_visits(tree: Tree, visits: Visits, answers: NDArray[Any], weights: Floats) -> Floats:
    if not visits.one_each:
        answers, weights = answers[visits.position], weights[visits.position] * visits.share
    return tree.target.tally(tree.shape, visits.leaf, answers, weights)


def quartiles(tree: Tree, problem: Problem) -> Floats:
    """Of a numeric target, in a row of three for each node. NaN where none of the problem's rows arrives."""
    visits = problem.route(tree)
    weights = problem.weights[visits.position] * visits.share
    return node_quartiles(tree.shape, visits.leaf, problem.answers[visits.position], weights)


def recounted(tree: Tree, problem: Problem, progress: Progress = SILENT) -> Tree:
    """The same splits with these rows' counts. A category new to a split is listed on the branch it takes."""
    progress = progress.part(1, 1)
    visits = unlisted = problem.route(tree, progress=progress)
    part = problem
    # Listing a category moves no row, but shows whether its rows meet another split that lacks theirs.
    while (is_new := unlisted.unseen_at >= 0).any():
        tree, part = _with_new_categories(tree, part, unlisted), part.part(is_new)
        unlisted = part.route(tree, progress=progress)
    stats = tally_visits(tree, visits, problem.answers, problem.weights)
    # Fractional rows are shared out by the counts that they help to make, so count until the two agree.
    for _ in range(0 if visits.one_each else _MOST_RECOUNTS):
        tree = _with_stats(tree, stats)
        shared = tree.router.shared_anew(visits, problem.values, problem.rows, progress=progress)
        stats = tally_visits(tree, shared, problem.answers, problem.weights)
        if np.allclose(tree.target.weight(stats), tree.counts, rtol=1e-4):
            break
    tree = replace(tree, nodes=replace(tree.nodes, saw_missing=_sees_missing(tree, problem, visits)))
    return replace(_with_stats(tree, stats), target=problem.target)


def _sees_missing(tree: Tree, problem: Problem, visits: Visits) -> Flags:
    """Whether a row arrives at each node without the value that it tests."""
    sees, rows = np.zeros(len(tree), bool), problem.rows if visits.one_each else problem.rows[visits.position]
    for index in np.unique(tree.nodes.attribute[tree.nodes.attribute >= 0]):
        values = problem.values[index]
        is_missing = values == MISSING if problem.inputs[index].kind.coded else np.isnan(values)
        if is_missing.any():
            arrivals = tree.shape.subtree_sums(
                np.bincount(visits.leaf[is_missing[rows]], minlength=len(tree))
            )
            sees |= (tree.nodes.attribute == index) & (arrivals > 0)
    return sees


def _with_stats(tree: Tree, stats: Floats) -> Tree:
    return replace(tree, nodes=replace(tree.nodes, stats=tree.target.filled(stats, tree.shape)))


def _with_new_categories(tree: Tree, problem: Problem, visits: Visits) -> Tree:
    nodes, positions = tree.nodes, np.flatnonzero(visits.unseen_at >= 0)
    at, codes = visits.unseen_at[positions], np.empty(len(positions), np.int32)
    for index in np.unique(nodes.attribute[at]):
        tests_it = nodes.attribute[at] == index
        codes[tests_it] = problem.values[index][problem.rows[positions[tests_it]]]
    at, codes = np.unique(np.stack([at, codes]), axis=1)
    owner = np.concatenate([np.repeat(np.arange(len(tree)), nodes.n_codes), at])
    codes = np.concatenate([nodes.group_code, codes])
    branches = np.concatenate([nodes.group_branch, nodes.unseen_branch[at]])
    order = np.lexsort((codes, owner))
    n_codes = np.bincount(owner, minlength=len(tree)).astype(np.int32)
    return replace(
        tree, nodes=replace(nodes, n_codes=n_codes, group_code=codes[order], group_branch=branches[order])
    )
