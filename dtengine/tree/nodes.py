"""A tree's nodes as flat arrays in preorder: a subtree is a slice, and an edit is a splice."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.topology import Shape
from dtengine.tree.split import Split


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
    LESS_SIGNIFICANT = 12
    MONOTONE = 12


@dataclass(frozen=True, eq=False)
class Nodes:
    """One entry per node, but for the group arrays and `later_cuts`. Never changed once made."""

    n_branches: Ints
    attribute: Ints
    """A position in the tree's inputs, or -1 at a leaf."""
    threshold: Floats
    """The first cut of a split on a number or date, and otherwise NaN."""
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
    later_cuts: Floats = field(default_factory=lambda: np.empty(0))
    """In node order, the further cuts of each split on a number that has more than two branches."""
    test_basis: Floats = field(default_factory=lambda: np.empty(0))
    """For a split that a test chose: what a unit of weight is worth in it, and the logarithm of its Bonferroni
    multiplier. Otherwise NaN. The test itself follows from the stats, so it stays true when they change."""

    def __post_init__(self) -> None:
        if not self.test_basis.size:
            object.__setattr__(self, "test_basis", np.full((len(self), 2), np.nan))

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
    def of_split(cls, split: Split, index: int, width: int) -> "Nodes":
        """One node that tests the input at this index, still without counts."""
        pairs = sorted((code, branch) for branch, group in enumerate(split.groups) for code in group)
        codes, branches = np.array(pairs, np.int32).reshape(-1, 2).T
        missing = EVERY_BRANCH if split.missing_branch is None else split.missing_branch
        return replace(
            cls.leaves(np.zeros((1, width))),
            n_branches=np.array([split.n_branches], np.int32),
            attribute=np.array([index], np.int32),
            threshold=np.array(split.cuts[:1] or [np.nan], np.float64),
            later_cuts=np.array(split.cuts[1:], np.float64),
            missing_branch=np.array([missing], np.int32),
            unseen_branch=np.array([split.unseen_branch], np.int32),
            saw_missing=np.array([split.saw_missing]),
            n_codes=np.array([len(codes)], np.int32),
            group_code=codes,
            group_branch=branches,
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

    def n_later_cuts(self) -> Ints:
        return np.where(np.isnan(self.threshold), 0, self.n_branches - 2)

    def cut_start(self) -> NDArray[np.int64]:
        return np.concatenate(([0], np.cumsum(self.n_later_cuts(), dtype=np.int64)))

    def cuts_of(self, splits: Flags) -> Floats:
        """All the cuts of these splits, in no order."""
        return np.append(self.threshold[splits], self.later_cuts[self._later_cuts_of(splits)])

    def lower_bounds(self, shape: Shape) -> tuple[Ints, Floats]:
        """Every node whose branch starts above a cut of its parent, and that cut."""
        firsts, owners = (
            np.flatnonzero(~np.isnan(self.threshold)),
            np.repeat(np.arange(len(self)), self.n_later_cuts()),
        )
        later = shape.child_start[owners] + 2 + np.arange(len(owners)) - self.cut_start()[owners]
        slots = np.append(shape.child_start[firsts] + 1, later)
        return shape.all_children[slots], np.append(self.threshold[firsts], self.later_cuts)

    def kept(self, keep: Flags) -> "Nodes":
        return self._selected(keep, np.repeat(keep, self.n_codes), self._later_cuts_of(keep))

    def between(self, start: int, end: int) -> "Nodes":
        groups = slice(self.n_codes[:start].sum(), self.n_codes[:end].sum())
        cuts = slice(*self.cut_start()[[start, end]]) if len(self.later_cuts) else slice(0)
        return self._selected(slice(start, end), groups, cuts)

    def without_splits(self, where: Flags) -> "Nodes":
        """These nodes made leaves. Their descendants remain, for the caller to drop."""
        groups = np.repeat(~where, self.n_codes)
        cleared = {name: np.where(where, value, getattr(self, name)) for name, value in _AT_LEAF.items()}
        return replace(
            self,
            **cleared,
            group_code=self.group_code[groups],
            group_branch=self.group_branch[groups],
            later_cuts=self.later_cuts[self._later_cuts_of(~where)],
            test_basis=np.where(where[:, None], np.nan, self.test_basis),
        )

    def _later_cuts_of(self, marked: Flags) -> Flags | slice:
        return np.repeat(marked, self.n_later_cuts()) if len(self.later_cuts) else slice(0)

    def _selected(self, nodes: Flags | slice, groups: Flags | slice, cuts: Flags | slice) -> "Nodes":
        others = {"group_code": groups, "group_branch": groups, "later_cuts": cuts}
        return Nodes(**{name: array[others.get(name, nodes)] for name, array in vars(self).items()})


_AT_LEAF: dict[str, Any] = {
    "n_branches": np.int32(0),
    "attribute": np.int32(-1),
    "threshold": np.nan,
    "missing_branch": np.int32(0),
    "unseen_branch": np.int32(0),
    "saw_missing": False,
    "n_codes": np.int32(0),
}
