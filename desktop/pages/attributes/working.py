"""One attribute's best split as a table, with the arithmetic that leads to its gain."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from desktop.widgets.crosstab.display import Display, mean_wording
from desktop.widgets.crosstab.lines import GridColumn
from desktop.widgets.figures import gain_text
from dtengine.data.kinds import Kind
from dtengine.data.text import SECONDS_PER_DAY, rounded_text, share_text
from dtengine.kernels.compiled import Longs
from dtengine.learners.ranking import Rating
from dtengine.objectives.regression import MEAN, SQUARED_ERROR
from dtengine.stats.association import Counts
from dtengine.stats.axis import Axis
from dtengine.stats.crosstab import Crosstab, Measure
from dtengine.stats.information import GainSteps
from dtengine.tree.conditions import Condition
from dtengine.tree.tree import Tree

_MOST_CLASSES, _MOST_BARS = 8, 7
_CATEGORIES_LISTED = 3
_LARGE_UNITS = {1e6: "m", 1e9: "bn", 1e12: "tn"}


@dataclass(frozen=True, eq=False)
class Working:
    display: Display
    columns: list[GridColumn]
    """To go after the table's own."""
    sums: list[tuple[str, str]]
    """Each step's name and figure, ending with the gain."""

    @classmethod
    def of(cls, rating: Rating) -> "Working":
        stump, impurities = rating.stump, rating.impurities
        if stump.target.attribute.kind is Kind.DATE:
            impurities = impurities / SECONDS_PER_DAY**2
        branches = _branches(stump)
        steps = GainSteps(impurities[0], stump.counts[branches] / stump.counts[0], impurities[branches])
        is_numeric = stump.target.is_numeric
        name, text = ("Variance", _variance_text) if is_numeric else ("Entropy", gain_text)
        display = (_means if is_numeric else _counts)(stump, _branch_axis(rating, branches), branches)
        margin = display.figures[Measure.COUNT].shape[1] - 1

        def column(heading: str, each: Counts, total: float, text: Callable[[float], str]) -> GridColumn:
            return GridColumn(heading, np.append(each, total)[:, None], text, margin)

        columns = [
            *([] if is_numeric else [column("Share", steps.shares, 1, share_text)]),
            column(name, steps.entropies, steps.before, text),
            column(f"Share × {name.lower()}", steps.shares * steps.entropies, steps.after, text),
        ]
        sums = [(f"{name} before", text(steps.before)), (f"− {name} after", text(steps.after))]
        if is_numeric:
            sums += [("= Variance removed", text(steps.gain)), ("Share explained", share_text(rating.gain))]
        else:
            sums.append(("= Gain", f"{text(steps.gain)} bits"))
        return cls(display, columns, sums)

    @property
    def charted(self) -> Display:
        """With the smallest branches as one bar, so that every bar has room for its label."""
        table, (rows, *others) = self.display.table, self.display.table.axes
        if len(rows) <= _MOST_BARS:
            return self.display
        starts, rest = np.arange(_MOST_BARS), len(rows) - _MOST_BARS + 1
        axis = _axis(rows.name, [*rows.labels[: _MOST_BARS - 1], f"{rest:,} more"], rest)
        sums = None if table.sums is None else np.add.reduceat(table.sums, starts)
        folded = replace(table, axes=(axis, *others), counts=np.add.reduceat(table.counts, starts), sums=sums)
        return replace(self.display, table=folded)


def _variance_text(variance: float) -> str:
    """Squared prices run to ten digits."""
    unit = next((each for each in _LARGE_UNITS if each <= variance < 1000 * each), None)
    return f"{variance / unit:.4g} {_LARGE_UNITS[unit]}" if unit else rounded_text(variance)


def _branches(stump: Tree) -> Longs:
    """Their nodes, largest first if there are too many to chart. Without a split, the root stands in."""
    nodes = np.arange(len(stump) > 1, len(stump), dtype=np.int64)
    return nodes if len(nodes) <= _MOST_BARS else nodes[np.argsort(-stump.counts[nodes], kind="stable")]


def _axis(name: str, labels: list[str], folded: int = 0) -> Axis:
    """A tree holds no rows, so neither does an axis that is read from one."""
    return Axis(name, tuple(labels), tuple(labels), np.empty(0, np.uint8), folded=folded)


def _branch_axis(rating: Rating, branches: Longs) -> Axis:
    split = rating.stump.split_at(0)
    if split is None:
        return _axis(rating.attribute, ["All rows"])
    conditions = (Condition.of_branch(split, node - 1) for node in branches.tolist())
    return _axis(rating.attribute, [each.label(_CATEGORIES_LISTED) for each in conditions])


def _means(stump: Tree, rows: Axis, branches: Longs) -> Display:
    counts, target = stump.counts[branches], stump.target
    stats = stump.nodes.stats[branches]
    sums = np.column_stack([counts * stats[:, MEAN], counts, stats[:, SQUARED_ERROR]])
    table = Crosstab((rows,), counts, mean_of=target.name, sums=sums)
    is_date, in_percent = target.attribute.kind is Kind.DATE, target.attribute.spelling.percent
    text = target.text if is_date or target.attribute.kind.is_clock else mean_wording(table, in_percent)
    return Display(table, Measure.MEAN, target.name, mean_text=text, of_dates=is_date)


def _counts(stump: Tree, rows: Axis, branches: Longs) -> Display:
    stats, target = stump.nodes.stats, stump.target
    commonest = np.argsort(-stats[0], kind="stable")[: np.count_nonzero(stats[0])]
    kept = np.sort(commonest if len(commonest) <= _MOST_CLASSES else commonest[: _MOST_CLASSES - 1])
    classes = {target.text(code): code for code in kept.tolist()}
    labels, counts, rest = list(classes), stats[np.ix_(branches, kept)], commonest[len(kept) :]
    if len(rest):
        labels.append(f"{len(rest):,} more")
        counts = np.column_stack([counts, stats[np.ix_(branches, rest)].sum(axis=1)])
    table = Crosstab((rows, _axis(target.name, labels, len(rest))), counts)
    return Display(table, Measure.COUNT, target.name, classes)
