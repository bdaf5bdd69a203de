"""What to do with the cases of each leaf, and how that passes to another tree.

Numbers shift with every edit, so actions follow the rows: a leaf takes the action that most of its rows had.
A split leaf's children then inherit its action, and a merged node takes that of its larger part.
"""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from dtengine.errors import DataError
from dtengine.kernels.compiled import Floats, Ints
from dtengine.tree.routing import Visits

if TYPE_CHECKING:
    from dtengine.tree.tree import Tree


def named_actions(tree: "Tree", named: Mapping[int, str], otherwise: str | None) -> tuple[str, ...]:
    if not isinstance(named, Mapping):
        raise DataError('Give actions by the number of their node, as in {8: "Refer"}.')
    actions = np.array(tree.actions or [""] * len(tree), object)
    if otherwise is not None:
        actions[:] = _checked(otherwise)
    for node in sorted(checked_node(tree, each) for each in named):
        actions[node : tree.shape.end[node]] = _checked(named[node])
    return _completed(tree, actions.tolist())


def carried(earlier: "Tree", before: Visits, tree: "Tree", after: Visits, weights: Floats) -> "Tree":
    """The tree with the earlier one's actions, given where the same rows go in both."""
    names, codes = np.unique(np.array(earlier.actions or [""] * len(earlier), object), return_inverse=True)
    old, new = _whole_rows(before), _whole_rows(after)
    whole = (old >= 0) & (new >= 0)
    cells = new[whole].astype(np.int64) * len(names) + codes[old[whole]]
    in_leaves = np.bincount(cells, weights[whole], len(tree) * len(names))
    votes = tree.shape.subtree_sums(in_leaves.reshape(len(tree), -1))
    actions = names[votes.argmax(axis=1)]
    # A node that no row reaches keeps the action of its rule, or else takes its parent's.
    if empty := np.flatnonzero(~votes.any(axis=1)).tolist():
        by_rule = {earlier.rule(node): names[code] for node, code in enumerate(codes)}
        for node in empty:
            actions[node] = by_rule.get(tree.rule(node), actions[max(tree.shape.parent[node], 0)])
    return replace(tree, actions=_completed(tree, actions.tolist()))


def checked_node(tree: "Tree", node: int) -> int:
    if not isinstance(node, Integral) or not 0 <= node < len(tree):
        raise DataError(f"There is no node {node!r}. They run from 0 to {len(tree) - 1:,}.")
    return node


def _checked(action: object) -> str:
    if not isinstance(action, str):
        raise DataError(f"An action is a text, such as “Refer”, not {action!r}.")
    return action.strip()


def _completed(tree: "Tree", actions: list[str]) -> tuple[str, ...]:
    """Each inner node gets the action of most of its training rows, which it would take as a leaf."""
    leaves = np.flatnonzero(tree.shape.is_leaf)
    names, codes = np.unique(np.array(actions, object)[leaves], return_inverse=True)
    if not any(names):
        return ()
    votes = np.zeros((len(tree), len(names)))
    votes[leaves, codes] = np.maximum(tree.counts[leaves], np.finfo(float).tiny)
    return tuple(names[tree.shape.subtree_sums(votes).argmax(axis=1)].tolist())


def _whole_rows(visits: Visits) -> Ints:
    """Each row's leaf, or -1 if it is shared among several."""
    return np.where(np.bincount(visits.position, minlength=visits.n_rows) == 1, visits.main_leaves(), -1)
