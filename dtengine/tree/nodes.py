"""A tree's nodes as flat arrays in preorder: a subtree is a slice, and an edit is a splice."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Flags, Floats, Ints


class Cut(IntEnum):
    """Why a leaf is not split further. Saved trees hold these numbers."""

    NONE = 0
    CHI2 = 1
    REDUCED_ERROR = 2
    PESSIMISTIC = 3
    COST_COMPLEXITY = 4
    MAX_LEAVES = 5
    SAME_PREDICTION = 6
    BY_HAND = 7
    TOTAL_COST = 8
    COST_CAP = 9
    BUDGET = 10
    NO_SAVING = 11
    MONOTONE = 12


@dataclass(frozen=True, eq=False)
class Nodes:
    """One entry per node, but for the two group arrays. Never changed once made."""

    n_branches: Ints
    attribute: Ints
    """A position in the tree's inputs, or -1 at a leaf."""
    threshold: Floats
    """NaN unless the split is on a number or date."""
    missing_branch: Ints
    unseen_branch: Ints
    saw_missing: Flags
    stats: Floats
    """The training rows' weight in each class; for regression their weight, mean and squared error."""
    cut: NDArray[np.int8]
    cut_figure: Floats
    """The figure that decided the cut, such as a p-value."""
    locked: Flags
    """Rebuilding and pruning keep a locked split, and leave a locked leaf a leaf. Its ancestors are locked too."""
    n_codes: Ints
    """How many entries of the group arrays are this node's. They follow in node order, sorted by code."""
    group_code: Ints
    group_branch: Ints

    @classmethod
    def leaves(cls, stats: Floats) -> "Nodes":
        count = len(stats)
        at_leaf = {name: np.full(count, value) for name, value in _AT_LEAF.items()}
        none = np.empty(0, np.int32)
        uncut: dict[str, Any] = {"cut": np.zeros(count, np.int8), "cut_figure": np.zeros(count)}
        return cls(
            **at_leaf, **uncut, stats=stats, locked=np.zeros(count, bool), group_code=none, group_branch=none
        )

    @classmethod
    def joined(cls, pieces: Sequence["Nodes"]) -> "Nodes":
        return cls(
            **{f.name: np.concatenate([getattr(piece, f.name) for piece in pieces]) for f in fields(cls)}
        )

    def __len__(self) -> int:
        return len(self.n_branches)

    def group_start(self) -> NDArray[np.int64]:
        return np.concatenate(([0], np.cumsum(self.n_codes, dtype=np.int64)))

    def kept(self, keep: Flags) -> "Nodes":
        groups = np.repeat(keep, self.n_codes)
        return Nodes(
            **{f.name: getattr(self, f.name)[groups if f.name in _GROUPS else keep] for f in fields(self)}
        )

    def between(self, start: int, end: int) -> "Nodes":
        groups = slice(self.n_codes[:start].sum(), self.n_codes[:end].sum())
        own = slice(start, end)
        return Nodes(
            **{f.name: getattr(self, f.name)[groups if f.name in _GROUPS else own] for f in fields(self)}
        )

    def without_splits(self, where: Flags) -> "Nodes":
        """These nodes made leaves. Their descendants remain, for the caller to drop."""
        groups = np.repeat(~where, self.n_codes)
        cleared = {name: np.where(where, value, getattr(self, name)) for name, value in _AT_LEAF.items()}
        return replace(self, **cleared, **{name: getattr(self, name)[groups] for name in _GROUPS})


_GROUPS = ("group_code", "group_branch")
_AT_LEAF: dict[str, Any] = {
    "n_branches": np.int32(0),
    "attribute": np.int32(-1),
    "threshold": np.nan,
    "missing_branch": np.int32(0),
    "unseen_branch": np.int32(0),
    "saw_missing": False,
    "n_codes": np.int32(0),
}
