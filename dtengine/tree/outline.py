"""A tree and its nodes in plain words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dtengine.tree.conditions import Condition
from dtengine.tree.nodes import Cut

if TYPE_CHECKING:
    from dtengine.tree.tree import Tree

_CATEGORIES_LISTED, _CATEGORIES_IN_BRIEF = 12, 3
_BRANCHES_LISTED = 4
_DEEPEST_INDENT = 40

_CUT_REASONS = {
    Cut.NONE: "",
    Cut.CHI2: "Pruned: the split could be chance (p = {:.3g}).",
    Cut.REDUCED_ERROR: "Pruned: the branches did no better on the held-out rows (their error was {:.3g} higher).",
    Cut.PESSIMISTIC: "Pruned: the branches are expected to do no better on new rows (error {:.3g} higher).",
    Cut.COST_COMPLEXITY: "Pruned: each extra leaf removed only {:.2%} of the starting error, too little at this size.",
    Cut.MAX_LEAVES: "Pruned to stay within the limit on leaves.",
    Cut.SAME_PREDICTION: "Merged: the branches predicted the same.",
    Cut.COST_CAP: "Pruned: the next test would pass the cap on cost.",
    Cut.BUDGET: "Pruned: further tests add too little accuracy for this budget.",
    Cut.NO_SAVING: "Pruned: on new cases, further tests are not expected to save more than they cost.",
    Cut.MONOTONE: "Pruned: the branches broke a monotone constraint.",
    Cut.LESS_SIGNIFICANT: "Pruned to this size: the splits that stay are more significant.",
    Cut.BY_HAND: "Pruned by hand.",
    Cut.TOTAL_COST: "Pruned: the tests below cost more than the mistakes they avoid ({:,.2f} more per case here).",
}


def cut_reason(why: int, figure: float) -> str:
    """Why a node was made a leaf, or nothing if it was grown as one."""
    return _CUT_REASONS[Cut(why)].format(figure)


def certainty_text(tree: "Tree", node: int) -> str:
    """A node's confidence, spread or index: "93%", "± 4.2", "2.0×"."""
    return tree.summary.certainty(node)


def split_text(tree: "Tree", node: int = 0) -> str:
    """A node's split in a few words, without the attribute's name."""
    children = tree.shape.children(node)
    conditions = [tree.branch_condition(child) for child in children]
    if len(children) != 2:
        counts_missing = any(each.label(1) == "missing" for each in conditions)
        return f"{len(children)} branches{' with missing' * counts_missing}" if children else ""
    return min(conditions, key=lambda condition: len(condition.codes)).label(_CATEGORIES_IN_BRIEF)


def node_text(tree: "Tree", node: int) -> str:
    """What a node asks, or as a leaf what it says."""
    split = tree.split_at(node)
    if split is None:
        return f"leaf: {tree.summary.prediction(node)}"
    if len(split.cuts) == 1:
        return Condition.of_branch(split, 0).text()
    return f"{split.attribute.name}: {branches_text(tree, node)}"


def branches_text(tree: "Tree", node: int = 0) -> str:
    """The labels of a node's first few branches: "No | Yes"."""
    children = tree.shape.children(node)
    labels = [tree.branch_condition(each).label(_CATEGORIES_IN_BRIEF) for each in children[:_BRANCHES_LISTED]]
    return " | ".join(labels + ["…"] * (len(children) > len(labels)))


def outline(tree: "Tree") -> Iterator[str]:
    """One indented line per branch, and above the branches of a tested split a line for its test."""
    for node in range(len(tree) > 1, len(tree)):
        depth = max(tree.shape.depth[node] - 1, 0)
        indent = "|   " * min(depth, _DEEPEST_INDENT) + (f"[{depth}] " if depth > _DEEPEST_INDENT else "")
        if node and not tree.shape.branch[node] and (test := tree.test_at(node - 1)):
            yield f"{indent}[{test}]"
        line = indent + (tree.branch_condition(node).text(_CATEGORIES_LISTED) if node else "all rows")
        if tree.shape.is_leaf[node]:
            rows = tree.target.size_text(tree.counts[node])
            line += f": {tree.summary.prediction(node)} ({rows}, {certainty_text(tree, node)})"
        yield " ".join(line.splitlines())
