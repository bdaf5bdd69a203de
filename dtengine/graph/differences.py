"""Where two trees differ, as they are drawn: with consecutive cuts of one attribute as one fan."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.text import count_text
from dtengine.edit.changes import SplitChange, split_changes
from dtengine.errors import DataError
from dtengine.graph.fans import Fanned, fanned
from dtengine.tree.tree import Tree


class Mark(IntEnum):
    SAME = 0
    MOVED = 1
    """The other tree has the node too, but cuts the attribute above it elsewhere."""
    OWN = 2
    """The other tree has no such node."""


@dataclass(frozen=True, eq=False, repr=False)
class Differences:
    """The trees are followed from the root for as long as they ask about the same attributes."""

    same: int
    """How many splits they share."""
    different: int
    places: tuple[SplitChange, ...]
    """Where they differ, those with the most rows first. `before` is of the first tree."""
    marks: tuple[NDArray[np.int8], NDArray[np.int8]]
    """For each tree, each node's Mark."""

    def __str__(self) -> str:
        if not self.different:
            return "The trees have the same splits"
        if not self.same:
            return f"The trees share no split, and differ in {count_text(self.different, 'place')}"
        return f"The trees share {count_text(self.same, 'split')}, and differ in {count_text(self.different, 'place')}"

    def __repr__(self) -> str:
        return f"<Differences: {self}>"

    def to_frame(self) -> pd.DataFrame:
        lines = [(x.where, x.before, x.after, x.earlier_node, x.node, x.rows) for x in self.places]
        return pd.DataFrame(lines, columns=["where", "first", "second", "first_node", "second_node", "rows"])


def differences(first: Tree, second: Tree) -> Differences:
    if not (isinstance(first, Tree) and isinstance(second, Tree)):
        raise DataError("Give two trees to compare. A project's are project.tree(name).")
    drawn = fanned(first), fanned(second)
    changes = split_changes(*drawn)
    marks = []
    for side, tree in enumerate(drawn):
        own = np.full(len(tree), Mark.OWN, np.int8)
        own[[pair[side] for pair in changes.pairs]] = Mark.SAME
        own[[pair[side] for pair in changes.moved]] = Mark.MOVED
        marks.append(own[tree.shown_as] if isinstance(tree, Fanned) else own)
    places = tuple(
        replace(
            each, earlier_node=int(drawn[0].numbers[each.earlier_node]), node=int(drawn[1].numbers[each.node])
        )
        for each in changes.largest
    )
    return Differences(changes.same, changes.different, places, (marks[0], marks[1]))
