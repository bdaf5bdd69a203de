"""Does a tree still hold? New rows against its training rows, with a verdict."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.conform import conform
from dtengine.data.derived import completed
from dtengine.data.kinds import Kind
from dtengine.data.notes import listed, quoted
from dtengine.data.periods import find_timeline
from dtengine.data.read.cells import Cells
from dtengine.data.read.reader import make_table
from dtengine.data.read.replay import column_names
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.newer import read_rows
from dtengine.data.table import Rows, Table, also_in_place, as_table
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.files import PathLike
from dtengine.grow.problem import learning_weights
from dtengine.monitor.answers import Sober
from dtengine.monitor.batch import Batch, check_for
from dtengine.monitor.findings import Finding
from dtengine.monitor.periods import periods_of
from dtengine.objectives.counts import per_exposure
from dtengine.progress import SILENT, Progress
from dtengine.stats.stability import Sample
from dtengine.threads import cached_property
from dtengine.tree.tree import Tree

_FEW_ROWS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Drift:
    batch: Batch
    time: str
    """The column that parts the rows into periods, or ""."""
    by_period: dict[str, Batch]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Drift: {self.verdict}>"

    def __str__(self) -> str:
        return "\n".join([self.verdict, *(f"- {each.text}" for each in self.findings[1:])])

    @property
    def psi(self) -> float:
        """Over the leaves."""
        return self.batch.shift.psi

    @property
    def holds(self) -> bool:
        return not self.findings

    @cached_property
    def findings(self) -> list[Finding]:
        """Those of all rows or else of the last period, which the earlier ones would dilute."""
        if self.batch.findings or not self.by_period:
            return self.batch.findings
        name, last = list(self.by_period.items())[-1]
        return [each._replace(clause=f"in {name}, {each.clause}") for each in last.findings]

    @property
    def verdict(self) -> str:
        found, answered = self.findings, self.batch.answered
        if found:
            failed = any(each.is_about_answers for each in found)
            opening = "The tree no longer holds" if failed else "The rows have changed"
            more = f" (and {count_text(len(found) - 1, 'more finding')})" * (len(found) > 1)
            return f"{opening}: {found[0].clause}{more}."
        rows = count_text(self.batch.n_rows, "row")
        if self.batch.sample.rows < _FEW_ROWS:
            return f"No change shows in {rows}, but so few would show only a large one."
        if answered:
            return f"The tree still holds: {rows} show no notable change in their mix or their answers."
        return f"The tree still holds as far as {rows} without answers can show: their mix has not changed notably."

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """A line for each node, in the order of their numbers."""
        frame = self.node_figures.copy()
        frame.insert(1, "rule", [self.batch.tree.rule(node) for node in frame["node"]])
        return frame

    @cached_property
    def node_figures(self) -> pd.DataFrame:
        """The same without the rules, which are slow to word for a huge tree."""
        batch, tree = self.batch, self.batch.tree
        figures: dict[str, Any] = {"node": np.arange(len(tree)), "leaf": tree.shape.is_leaf}
        figures |= {"old_rows": tree.counts, "new_rows": batch.counts}
        figures |= {"old_share": batch.old_shares, "new_share": batch.new_shares}
        if answered := batch.answered:
            figures[f"old_{answered.key}"] = answered.old_levels
            figures[f"new_{answered.key}"] = answered.new_levels
            figures |= {"p": answered.p, "changed": answered.changed}
        return pd.DataFrame(figures)

    @cached_property
    def columns(self) -> pd.DataFrame:
        """A line for each tested column."""
        return pd.DataFrame([each.figures() for each in self.batch.columns])

    @cached_property
    def periods(self) -> pd.DataFrame:
        """A line for each period. Empty without a time column."""
        return pd.DataFrame([{"period": name} | _figures(each) for name, each in self.by_period.items()])

    def figures(self) -> dict[str, Any]:
        findings = [{"kind": each.kind, "column": each.column, "text": each.text} for each in self.findings]
        summary = (
            {"verdict": self.verdict} | _figures(self.batch) | {"holds": self.holds, "findings": findings}
        )
        tables = {"nodes": self.nodes, "columns": self.columns, "periods": self.periods}
        return summary | tables | {"time": self.time, "notes": self.notes}


def _figures(batch: Batch) -> dict[str, Any]:
    figures = {
        "rows": batch.n_rows,
        "psi": batch.shift.psi,
        "p": batch.shift.p,
        "holds": not batch.findings,
    }
    if answered := batch.answered:
        score, name = answered.performance, answered.performance.name.lower().replace(" ", "_")
        figures |= {f"expected_{answered.key}": answered.expected_levels[0]}
        figures |= {answered.key: answered.new_levels[0]}
        figures |= {f"training_{name}": score.training, f"expected_{name}": score.expected, name: score.new}
    return figures


@also_in_place
def drift(
    tree: Tree,
    new_rows: Rows,
    *,
    time: str | None = None,
    weights: str | None = None,
    progress: Progress = SILENT,
) -> Drift:
    """Compare new rows, with or without answers, with those that the tree was grown on.

    `time` is found and `weights` are the tree's own, unless a column is named. "" means none.
    """
    if not isinstance(tree, Tree):
        raise DataError(f"Expected a tree, not {type(tree).__name__}. Use fit or load_tree to get one.")
    table = completed(as_table(new_rows), [*tree.tested_inputs, tree.target.attribute])
    batch, notes = new_batch(tree, table, new_rows, weights)
    timeline = find_timeline(table, tree.target.name, time)
    periods = {name: batch.part(rows) for name, rows in periods_of(timeline, batch.rows)} if timeline else {}
    periods = periods if len(periods) > 1 else {}
    for each in progress.each([batch, *periods.values()]):
        _figures(each)  # The work is done here, where it can be cancelled.
    return Drift(batch, timeline.name if timeline and periods else "", periods, tuple(notes))


def drift_of_file(
    tree: Tree,
    path: PathLike,
    *,
    time: str | None = None,
    weights: str | None = None,
    dataset: Dataset | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Drift:
    """The file is read as in scoring, through a project's `dataset` if given. `options` are read options."""
    wanted, reading = [*tree.tested_inputs, tree.target.attribute], progress.part(0, 0.6)
    source, cells, table = read_rows(path, wanted, dataset, options, reading, needed=tree.tested_inputs)
    named = zip(column_names(cells), cells.fields, strict=True)
    if rest := [replace(field, name=name) for name, field in named if name not in table]:
        plain = replace(source, options=replace(source.options, kinds=None), progress=progress.part(0.6, 0.7))
        table = replace(
            table, stored=(*table.stored, *make_table(Cells(rest, settled=source.settled), plain).stored)
        )
    found = drift(tree, table, time=time, weights=weights, progress=progress.part(0.7, 1, "Comparing"))
    return replace(found, notes=(*found.notes, *(note.text for note in table.notes)))


def new_batch(tree: Tree, table: Table, given: Rows, weights: str | None) -> tuple[Batch, list[str]]:
    """`given` is the table as it came, since a DataFrame knows its time zones."""
    values, profile, target, notes = tree.router.values_in(given), tree.profile, tree.target, []
    if not len(table) or not tree.counts[0]:
        raise DataError("There are no rows to compare. Choose a table that has some.")
    if weights is None and profile and profile.weights != target.exposure:
        weights = profile.weights
        if weights and weights not in table:
            notes.append(f"The new rows have no {quoted(weights)}, the tree's weights, so each counts once.")
            weights = ""
    groups = None
    if profile and profile.group in table:
        keys = table[profile.group]
        groups = pd.factorize(keys.values)[0].astype(np.int64)
        groups[keys.missing] = groups.max() + 1 + np.arange(keys.missing.sum())
    sample = Sample(learning_weights(table, weights), profile.weight_kind if profile else "survey", groups)
    answers = None
    if target.name in table and not table[target.name].missing.all():
        answers = conform(table[target.name], target.attribute)
        if check_for(tree) is None:
            notes.append("The answers are not checked for this kind of target.")
    if (exposure := target.exposure) and exposure not in table:
        notes.append(
            f"The new rows have no {quoted(exposure)}, so each counts once and no answer is checked."
        )
        answers = None
    elif exposure:
        counts = np.full(len(table), np.nan) if answers is None else answers
        rates, exposed = per_exposure(
            table, exposure, Column(name=target.name, kind=Kind.NUMBER, values=counts), sample.weights
        )
        answers, sample = None if answers is None else rates.values, replace(sample, weights=exposed)
    rows = np.flatnonzero(sample.weights > 0).astype(np.int32)
    batch = Batch(tree, Sober.of(tree), table, values, answers, sample, rows)
    if batch.answered and (left_out := len(rows) - len(batch.answered.answers)):
        notes.append(
            f"Answers are compared without {count_text(left_out, 'row')} whose answer is missing or new."
        )
    if bare := [each.name for each in batch.columns if each.node is not None]:
        notes.append(
            f"This tree keeps no profile of {listed(bare, quoted)}, so each is compared only by the branches "
            "of its largest split, and its counts are taken as rows. Grow the tree again for the full check."
        )
    return batch, notes
