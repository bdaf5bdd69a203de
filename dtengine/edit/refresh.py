"""A finished tree's splits, with the counts of other rows."""

from dataclasses import replace

import numpy as np

from dtengine.data.table import Rows
from dtengine.errors import DataError
from dtengine.grow.locked_prefix import locked_prefix_of
from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.tree.tree import Tree

REFRESHED = "The counts include rows that were added after the splits were chosen."


def problem_for(tree: Tree, rows: Rows, settings: Settings, progress: Progress = SILENT) -> Problem:
    """These rows, with the target, task, balance and costs that the tree has."""
    settings = settings.changed({"task": tree.target.task, "balance": tree.target.class_weights is not None})
    return Problem.of(rows, tree.target.name, settings, tree.costs, progress)


def lines_up(tree: Tree, problem: Problem) -> bool:
    """Whether the tree's inputs and target are the problem's, in the same places."""
    own, wanted = (*tree.inputs, tree.target.attribute), (*problem.inputs, problem.outcome)
    return len(own) == len(wanted) and all(a.is_like(b) for a, b in zip(own, wanted, strict=True))


def refreshed(tree: Tree, problem: Problem) -> Tree:
    """Every node keeps its number and its split. The problem may have other columns and categories."""
    if lost := sorted(set(tree.tested) - {each.name for each in problem.inputs}):
        raise DataError(f"The tree tests “{lost[0]}”, which is not an input in these rows. Rebuild the tree.")
    whole = replace(tree, nodes=replace(tree.nodes, locked=np.ones(len(tree), bool)))
    locked_prefix, _ = locked_prefix_of(whole, problem.inputs, problem.target)
    if len(locked_prefix) < len(tree):
        raise DataError("A column that the tree tests has another type in these rows. Rebuild the tree.")
    counted = recounted(problem.tree(replace(locked_prefix.nodes, locked=tree.nodes.locked)), problem)
    return counted.with_actions(dict(enumerate(tree.actions))) if tree.actions else counted


def was_refreshed(tree: Tree) -> bool:
    """Whether it was grown on fewer rows than it now counts."""
    return REFRESHED in tree.notes
