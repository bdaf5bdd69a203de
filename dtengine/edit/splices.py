"""The pieces that hand edits are made of: locks, splits as nodes, and growth at a tree's leaves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dtengine.data.column import MISSING, Attribute
from dtengine.errors import DataError
from dtengine.grow.full_tree import tasks_at_leaves
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Flags
from dtengine.learners.fit import learner_for, solve
from dtengine.progress import Progress
from dtengine.tree.nodes import Cut, Nodes
from dtengine.tree.routing import Visits
from dtengine.tree.split import Split
from dtengine.tree.tree import Tree


def span(tree: Tree, node: int, whole: bool = True) -> Flags:
    """Marks a node, and if `whole` all that is below it."""
    marked = np.zeros(len(tree), bool)
    marked[node : tree.shape.end[node] if whole else node + 1] = True
    return marked


def with_locks(tree: Tree, locked: Flags) -> Tree:
    """Just these nodes locked, and all that are above them."""
    return replace(tree, nodes=replace(tree.nodes, locked=tree.shape.subtree_sums(locked) > 0))


def cut_back(tree: Tree, at: Flags, why: Cut) -> Tree:
    """These nodes made leaves, locked or not."""
    nodes = replace(tree.nodes.without_splits(at), cut=np.where(at, np.int8(why), tree.nodes.cut))
    return replace(tree, nodes=nodes.kept(~tree.shape.beneath(at)), actions=())


def chosen_split(
    task: GrowTask, index: int, cuts: Sequence[float], groups: Sequence[Sequence[int]], like: Split | None
) -> Split:
    """A split of the task's rows that was chosen by hand. Values that it does not name go to its largest
    branch. Missing values keep their route in `like`, an earlier split on the same input.
    """
    assert task.reaching
    problem, (positions, shares) = task.problem, task.reaching
    attribute, values = problem.inputs[index], problem.values[index][problem.rows[positions]]
    if not cuts:
        branch_of = _branch_of_each_code(attribute, groups)
        branches, is_missing, missing = branch_of[values], values == MISSING, int(branch_of[MISSING])
    else:
        is_missing, missing = np.isnan(values), -1
        branches = np.where(is_missing, -1, np.searchsorted(cuts, values))
        if cuts[-1] == np.inf:
            branches[is_missing] = missing = len(cuts)
    weights = np.bincount(
        branches + 1, problem.weights[positions] * shares, (len(groups) or len(cuts) + 1) + 1
    )[1:]
    if not weights.all():
        advice = (
            "Give each group a category that occurs here"
            if groups
            else "Choose a value within their range"
            + ", with rows between one cut and the next" * (len(cuts) > 1)
        )
        raise DataError(
            f"That split of “{attribute.name}” leaves a branch with none of these rows. {advice}."
        )
    fullest, saw_missing = int(weights.argmax()), bool(is_missing.any())
    route = missing if missing >= 0 else None if problem.settings.missing == "fractional" else fullest
    if like and saw_missing and not groups and missing < 0:
        route = _same_route(like, cuts, fullest)
    listed = tuple(tuple(sorted(set(group) - {MISSING})) for group in groups)
    return Split(attribute, tuple(cuts), listed, route, fullest, saw_missing)


def _same_route(like: Split, cuts: Sequence[float], fullest: int) -> int | None:
    """Where cuts were added or removed, missing values stay with the top of the range that they were with."""
    route = like.missing_branch
    if route is None or len(cuts) == len(like.cuts):
        return route
    is_alone = route == len(like.cuts) and like.cuts[-1] == np.inf
    return fullest if is_alone else int(np.searchsorted(cuts, (*like.cuts, np.inf)[route]))


def _branch_of_each_code(attribute: Attribute, groups: Sequence[Sequence[int]]) -> np.ndarray:
    """-1 for a code in no group. The last entry is for missing values."""
    if len(groups) < 2:
        raise DataError("A split needs two branches or more. To have none, prune the node.")
    branch_of = np.full(len(attribute.labels) + 1, -1)
    for branch, group in enumerate(groups):
        if (branch_of[list(group)] >= 0).any():
            raise DataError(f"A value of “{attribute.name}” is in two groups. Put it in just one.")
        branch_of[list(group)] = branch
    return branch_of


def grown_at(
    tree: Tree, leaves: Flags, problem: Problem, visits: Visits, levels: int | None, progress: Progress
) -> Tree:
    """With these leaves grown on, unpruned. What grows is locked, though not yet the nodes above it."""
    at_leaves = tasks_at_leaves(problem, tree, visits, leaves, progress)
    reached, tasks = list(at_leaves), [replace(task, levels=levels) for task in at_leaves.values()]
    pieces, done = [], 0
    for leaf, growth in zip(reached, learner_for(problem).grow(tasks, progress), strict=True):
        if (count := len(growth.nodes)) > 1:
            pieces += [tree.nodes.between(done, leaf), replace(growth.nodes, locked=np.ones(count, bool))]
            done = leaf + 1
    return replace(tree, nodes=Nodes.joined([*pieces, tree.nodes.between(done, len(tree))]), actions=())


def solved_below(tree: Tree, node: int, problem: Problem, progress: Progress) -> Tree:
    """The method grows and prunes what is not locked at and below a node, and the rest stays as it is."""
    frozen = with_locks(tree, tree.nodes.locked | ~span(tree, node))
    solved = solve(problem.around(frozen), progress).tree
    return tree.spliced(node, solved.nodes.between(node, solved.shape.end[node]))
