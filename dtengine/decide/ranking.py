"""A tree's leaves as segments, ranked by its estimate of an event or of a number: gains, lift and KS."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import MISSING
from dtengine.data.kinds import Kind
from dtengine.data.table import Rows, Table, also_in_place, as_table
from dtengine.data.text import label_text
from dtengine.decide.measures import Measure, measured
from dtengine.errors import DataError, suggestion
from dtengine.kernels.compiled import Flags, Floats, Ints, Longs
from dtengine.objectives.counts import per_exposure
from dtengine.objectives.medians import Medians
from dtengine.progress import SILENT, Progress
from dtengine.settings import WeightKind
from dtengine.stats.intervals import wilson_interval
from dtengine.stats.weights import ess_per_weight, row_weights
from dtengine.threads import cached_property
from dtengine.tree.routing import values_for
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows on their way through a tree. Each array has an entry per row."""

    table: Table
    leaves: Ints
    weights: Floats
    answers: NDArray[Any]
    """Class codes or numbers."""

    @classmethod
    def of(cls, tree: Tree, rows: Rows, weights: str | None = None) -> "Cases":
        table, target = as_table(rows), tree.target.attribute
        given = row_weights(table, weights)[1]
        if target.name in table:
            [answers] = values_for([target], table)
            assert answers is not None
        else:
            answers = np.full(len(table), MISSING if target.kind.coded else np.nan)
        amounts = np.ones(len(table)) if given is None else given
        if (exposure := tree.target.exposure) and exposure in table and target.name in table:
            counts = replace(table[target.name], values=answers)
            rates, amounts = per_exposure(table, exposure, counts, amounts)
            answers = rates.values
        elif exposure:
            answers = np.full(len(table), np.nan)  # a count says nothing without its exposure
        return cls(table, tree.route(table).main_leaves(), amounts, answers)

    @property
    def answered(self) -> Flags:
        return np.isfinite(self.answers) if self.answers.dtype.kind == "f" else self.answers != MISSING

    @property
    def ess_per_weight(self) -> float:
        return ess_per_weight(self.weights)

    def count(self, which: Flags) -> int:
        return int(which.sum())

    def only(self, which: Flags) -> "Cases":
        """The other rows lose their weight."""
        return replace(self, weights=self.weights * which)

    def measure(self, tree: Tree, name: str, formula: str) -> Measure:
        return measured(name, formula, tree.shape, self.table, self.leaves, self.weights)


@dataclass(frozen=True, eq=False)
class Segments:
    """Each array has an entry per segment, highest estimate first. For a numeric target, a rate is a mean."""

    tree: Tree
    event: int | None
    """A class code, or None for a numeric target."""
    nodes: Longs
    rows: Floats
    answered: Floats
    """The rows that have an answer."""
    rates: Floats
    variances: Floats
    ess_per_weight: float

    @classmethod
    def of(cls, tree: Tree, cases: Cases, event: int | None, ess_per_weight: float) -> "Segments":
        """The order is that in which the tree scores rows, so these cases have no say in it. Without any answers,
        the rates are those that the tree expects.
        """
        known, expected = cases.answered & (cases.weights > 0), tree.estimates[:, event or 0]
        leaves, weights = cases.leaves[known], cases.weights[known]
        outcomes = outcomes_of(cases.answers[known], event)
        rows = np.bincount(cases.leaves, cases.weights, len(tree)).astype(np.float64)
        answered = np.bincount(leaves, weights, len(tree)).astype(np.float64)
        rates = ratio(np.bincount(leaves, weights * outcomes, len(tree)), answered)
        variances = ratio(np.bincount(leaves, weights * (outcomes - rates[leaves]) ** 2, len(tree)), answered)
        if not known.any():
            answered, rates = rows, expected
        nodes = np.flatnonzero(tree.shape.is_leaf)
        nodes = nodes[np.argsort(-expected[nodes], kind="stable")]
        figures = rows[nodes], answered[nodes], rates[nodes], variances[nodes]
        return cls(tree, event, nodes, *figures, ess_per_weight)

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def event_name(self) -> str:
        return self.tree.target.name if self.event is None else self.tree.target.text(self.event)

    @property
    def medians(self) -> Floats | None:
        """Of the training rows, if they are what the tree predicts."""
        return self.tree.estimates[self.nodes, 0] if isinstance(self.tree.target, Medians) else None

    @cached_property
    def events(self) -> Floats:
        """The rows of the event, or the total of the number."""
        return np.nan_to_num(self.rates * self.answered)

    @cached_property
    def has_total(self) -> bool:
        """Whether a share of the total means anything, as it does not for dates or for gains and losses."""
        is_date = self.tree.target.attribute.kind is Kind.DATE
        return not is_date and bool((self.events >= 0).all() and self.events.any())

    @cached_property
    def index(self) -> Floats:
        return ratio(self.rates * self.answered.sum(), self.events.sum())

    @cached_property
    def rows_so_far(self) -> Floats:
        return so_far(self.rows)

    @cached_property
    def events_so_far(self) -> Floats:
        return so_far(self.events)

    @cached_property
    def intervals(self) -> tuple[Floats, Floats]:
        """95%: Wilson's for a rate, and Student's for a mean."""
        from scipy.special import stdtrit

        counts = self.answered * self.ess_per_weight
        if self.event is None:
            freedom = np.where(counts > 1, counts - 1, np.nan)
            margins = stdtrit(freedom, 0.975) * np.sqrt(self.variances / freedom)
            return self.rates - margins, self.rates + margins
        ends = np.array(list(map(wilson_interval, self.events * self.ess_per_weight, counts)))
        low, high = np.where(np.isnan(self.variances), np.nan, ends.T)
        return low, high

    def to_frame(
        self, measures: list[Measure], details: bool = False, progress: Progress = SILENT
    ) -> pd.DataFrame:
        columns: dict[str, Any] = {
            "node": self.nodes,
            "rule": [self.tree.rule(node) for node in progress.each(self.nodes.tolist())],
            "rows": self.rows,
            "rate": self.rates,
            "index": self.index,
            "rows_so_far": self.rows_so_far,
            "events_so_far": self.events_so_far,
        }
        if self.medians is not None:
            columns["median"] = self.medians
        if details:
            columns |= dict(zip(("low", "high"), self.intervals, strict=True))
            columns["lift"] = ratio(self.events_so_far, so_far(self.answered))
        if details and self.event is not None:
            columns["ks"] = self.events_so_far - so_far(self.answered - self.events)
        for each in measures:
            if each.name in (*columns, "action"):
                raise DataError(f"The segments have a column “{each.name}” already. Rename that measure.")
            columns[each.name] = each.values[self.nodes]
        if self.tree.actions:
            columns["action"] = np.array(self.tree.actions, object)[self.nodes]
        return pd.DataFrame(columns)


@also_in_place
def segments(
    tree: Tree,
    rows: Rows,
    measures: Mapping[str, str] | None = None,
    *,
    event: object = None,
    weights: str | None = None,
    weight_kind: WeightKind = "survey",
    details: bool = False,
) -> pd.DataFrame:
    """A line for each leaf, highest estimate first, counted on these rows. `details` adds intervals, lift and KS."""
    if not isinstance(measures, Mapping | None):
        raise DataError('Give measures by name, as in {"mean amount": "avg(amount)"}.')
    cases = Cases.of(tree, rows, weights)
    found = [cases.measure(tree, name, formula) for name, formula in (measures or {}).items()]
    ess = ess_per_weight(cases.weights, weight_kind)
    return Segments.of(tree, cases, event_code(tree, event), ess).to_frame(found, details)


def class_names(tree: Tree) -> list[str]:
    return [label_text(label) for label in tree.classes]


def event_code(tree: Tree, label: object = None) -> int | None:
    """With no label, the tree's own event, else its second commonest class. None for a numeric target."""
    names = class_names(tree)
    if label is None or label == "":
        own = getattr(tree.target, "event", None)
        return int(np.argsort(-tree.nodes.stats[0], kind="stable")[:2][-1]) if names and own is None else own
    if label_text(label) not in names:
        hint = suggestion(label_text(label), names) if names else "It is a number, so name no class."
        raise DataError(f"“{label}” is not a class of “{tree.target.name}”. {hint}")
    return names.index(label_text(label))


def outcomes_of(answers: NDArray[Any], event: int | None) -> Floats:
    return answers if event is None else (answers == event).astype(np.float64)


def so_far(amounts: Floats) -> Floats:
    running = np.cumsum(amounts)
    return ratio(running, running[-1])


def ratio(above: NDArray[Any], below: NDArray[Any]) -> Floats:
    return above / np.where(below != 0, below, np.nan)
