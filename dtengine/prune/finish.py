"""The last steps for every tree, however it was grown and pruned."""

from dataclasses import replace

import numpy as np

from dtengine.grow.pricing import cost_cap
from dtengine.grow.problem import Problem
from dtengine.prune.bottom_up import prune_to_cap, prune_total_cost
from dtengine.prune.merge import merge_alike
from dtengine.prune.monotone import made_monotone
from dtengine.prune.path import limit_leaves
from dtengine.tree.losses import weighs_total_cost
from dtengine.tree.tree import Tree


def finished(tree: Tree, problem: Problem) -> Tree:
    """A pruned tree tidied, held to the limits, and explained if it is a single leaf."""
    settings = problem.settings
    if settings.cost_cap is not None:
        tree = prune_to_cap(tree, cost_cap(problem))
    if settings.prune != "none":
        tree = prune_total_cost(tree) if weighs_total_cost(tree) else tree
    # A test of significance keeps branches whose rates differ, whichever class they predict.
    if settings.prune not in ("none", "chi2"):
        tree = merge_alike(tree)
    if settings.max_leaves:
        tree = limit_leaves(tree, settings.max_leaves)
    if settings.monotone:
        tree = made_monotone(tree, problem)
    if len(tree) == 1 and not tree.nodes.locked[0]:
        tree = replace(
            tree, notes=(f"The tree is a single leaf: {_why_no_split(tree, problem)}.", *tree.notes)
        )
    return tree


def _why_no_split(tree: Tree, problem: Problem) -> str:
    if len(problem) == 1:
        return "there is only one row to learn from"
    if np.ptp(problem.answers) == 0:
        return f"every row has the same “{tree.target.name}”"
    if not problem.inputs:
        return "no other column can be used as an input"
    if problem.settings.method == "chaid" and not tree.nodes.cut[0]:
        return f"no split within the limits has an adjusted p of {problem.settings.max_p:g} or less"
    if tree.nodes.cut[0]:
        hint = (
            ". To find a rare class, aim at rates"
            if tree.target.merges_alike and not problem.asked.balance
            else ""
        )
        return f"no split did well enough to survive pruning{hint}"
    return "no input parts the rows within the limits on depth and rows per leaf"
