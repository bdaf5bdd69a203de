"""Some of the new rows, such as all or one month's, and what has changed in them."""

from dataclasses import dataclass, replace

import numpy as np

from dtengine.data.column import UNSEEN
from dtengine.data.notes import quoted
from dtengine.data.table import Table
from dtengine.data.text import count_text, share_text
from dtengine.kernels.compiled import Floats, Ints
from dtengine.monitor.answers import AnswerCheck, Sober, arrivals, old_rows
from dtengine.monitor.class_answers import ClassCheck, RateCheck
from dtengine.monitor.columns import ColumnCheck, NewColumn
from dtengine.monitor.findings import ALPHA, Finding, has_shifted
from dtengine.monitor.number_answers import CountCheck, MedianCheck, NumberCheck, ScoreCheck
from dtengine.objectives.objective import Answers
from dtengine.stats.stability import Sample, Shift, two_shares_p
from dtengine.threads import cached_property
from dtengine.tree.routing import Values, Visits
from dtengine.tree.tree import Tree

_BY_OBJECTIVE: dict[str, type[AnswerCheck]] = {
    "classification": ClassCheck,
    "rates": RateCheck,
    "order": ScoreCheck,
    "regression": NumberCheck,
    "medians": MedianCheck,
    "count": CountCheck,
}


def check_for(tree: Tree) -> type[AnswerCheck] | None:
    """None for a kind of target whose answers cannot be checked."""
    return RateCheck if len(tree.classes) == 2 else _BY_OBJECTIVE.get(tree.target.key)


@dataclass(frozen=True, eq=False)
class Batch:
    """`rows` says which. The table, values, answers and weights are those of all new rows."""

    tree: Tree
    sober: Sober
    table: Table
    values: Values
    answers: Answers | None
    whole: Sample
    rows: Ints

    def part(self, rows: Ints) -> "Batch":
        return replace(self, rows=rows)

    @property
    def n_rows(self) -> int:
        return self.sample.count()

    @cached_property
    def sample(self) -> Sample:
        return self.whole.take(self.rows)

    @cached_property
    def visits(self) -> Visits:
        return self.tree.router.route_values(self.values, self.rows)

    @cached_property
    def counts(self) -> Floats:
        return arrivals(self.tree, self.visits, self.sample.weights)

    @cached_property
    def old_shares(self) -> Floats:
        return self.tree.counts / self.tree.counts[0]

    @cached_property
    def new_shares(self) -> Floats:
        return self.counts / self.counts[0]

    @cached_property
    def shift(self) -> Shift:
        """Over the leaves."""
        tree, leaves = self.tree, self.tree.shape.is_leaf
        before = tree.profile.leaf_rows if tree.profile else tree.counts[0]
        now = self.sample.rows_for(self.visits.main_leaves())
        return Shift.between(self.old_shares[leaves], before, self.new_shares[leaves], now)

    @cached_property
    def columns(self) -> list[ColumnCheck]:
        table = self.table.take(self.rows)
        return [
            NewColumn(self.tree, index, table, values[self.rows], self.sample).check(self.visits)
            for index, values in enumerate(self.values)
            if values is not None
        ]

    @cached_property
    def answered(self) -> AnswerCheck | None:
        if self.answers is None or (kind := check_for(self.tree)) is None:
            return None
        answers = self.answers[self.rows]
        known = answers >= 0 if self.tree.classes else ~np.isnan(answers)
        if not known.any():
            return None
        part = self if known.all() else self.part(self.rows[known])
        return kind.of(self.tree, self.sober, part.visits, answers[known], part.sample)

    @cached_property
    def findings(self) -> list[Finding]:
        found = [each for column in self.columns for each in column.findings]
        found += [
            *self._new_classes(),
            *self._moved_leaves(),
            *(self.answered.findings() if self.answered else ()),
        ]
        return sorted(found, key=lambda each: each.rank)

    def _moved_leaves(self) -> list[Finding]:
        if not has_shifted(self.shift):
            return []
        old, new = self.old_shares, self.new_shares
        node = int(np.argmax(np.where(self.tree.shape.is_leaf, new - old, -1)))
        moved = f"node {node} going from {share_text(old[node])} to {share_text(new[node])}"
        return [
            Finding("leaves", f"the leaves' shares have shifted (PSI {self.shift.psi:.2f}), with {moved}")
        ]

    def _new_classes(self) -> list[Finding]:
        if self.answers is None or not self.tree.classes:
            return []
        is_new, name = self.answers[self.rows] == UNSEEN, self.tree.target.name
        share = np.average(is_new, weights=self.sample.weights)
        if not share or two_shares_p(0, old_rows(self.tree)[0], share, self.sample.rows) >= ALPHA:
            return []
        rows = count_text(self.sample.count(is_new), "row")
        return [Finding("unknown", f"{quoted(name)} has a class that the tree never saw in {rows}", name)]
