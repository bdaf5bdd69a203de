"""Which cases get another action from another tree: a swap set."""

import numpy as np
import pandas as pd

from dtengine.data.table import Rows
from dtengine.decide.ranking import Cases, event_code, outcomes_of, ratio
from dtengine.errors import DataError
from dtengine.kernels.compiled import Longs
from dtengine.tree.tree import Tree


class ActionChanges:
    def __init__(self, before: Tree, after: Tree, old: Cases, new: Cases, event: int | None) -> None:
        """`old` and `new` are the same rows, in the two trees."""
        if not (before.actions and after.actions):
            raise DataError("Both trees need actions to be compared. Set a cut-off for each, or name them.")
        self._names, codes = np.unique(np.array(before.actions + after.actions, object), return_inverse=True)
        self._before, self._after = codes[old.leaves], codes[len(before) + new.leaves]
        self._cases, self.event = new, event

    def positions(self, before: str | None = None, after: str | None = None) -> Longs:
        """Of the rows whose action changes: all of them, or those that go from one action to another."""
        chosen = self._before != self._after
        for codes, name in ((self._before, before), (self._after, after)):
            chosen &= name is None or (self._names == name)[codes]
        return np.flatnonzero(chosen)

    def to_frame(self) -> pd.DataFrame:
        """A line for each change, largest first: before, after, rows, share and rate."""
        cases, count, changed = self._cases, len(self._names), self.positions()
        pairs, cells = np.unique_inverse(self._before[changed] * count + self._after[changed])
        weights, known = cases.weights[changed], cases.answered[changed]
        outcomes = np.where(known, outcomes_of(cases.answers[changed], self.event), 0)
        rows, answered, events = (np.bincount(cells, weights * each) for each in (1, known, outcomes))
        names = {"before": self._names[pairs // count], "after": self._names[pairs % count]}
        figures = {"rows": rows, "share": rows / cases.weights.sum(), "rate": ratio(events, answered)}
        return pd.DataFrame(names | figures).sort_values("rows", ascending=False, ignore_index=True)


def action_changes(
    before: Tree, after: Tree, rows: Rows, *, event: object = None, weights: str | None = None
) -> ActionChanges:
    new = Cases.of(after, rows, weights)
    return ActionChanges(before, after, Cases.of(before, new.table, weights), new, event_code(after, event))
