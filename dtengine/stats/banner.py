"""Banner tables: many questions against several groups, with letters for significant differences.

The columns of a group are compared in pairs, by z tests of proportions and t tests of means with Bonferroni's
correction. The tests rest on effective bases: Kish's under survey weights, and less where rows are in groups.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.notes import quoted
from dtengine.data.table import Rows, Table, as_table
from dtengine.errors import DataError, LimitError, suggestion
from dtengine.progress import SILENT, Progress
from dtengine.settings import WeightKind
from dtengine.stats.axis import MOST_VALUES, Axis, axis_of
from dtengine.stats.layout import SMALL_MARK, Block, Figure, Heading, Layout, Line
from dtengine.stats.questions import (
    Scale,
    is_coded_one_two,
    question_text,
    questions_in,
    scale_of,
    set_wording,
    suggest_sets,
    ticks_in,
)
from dtengine.stats.significance import Floats, pairwise_means_p, pairwise_proportions_p
from dtengine.stats.weights import Clusters, ess_per_weight, row_weights, weights_text
from dtengine.threads import thread_map

SMALL_BASE = 30
MOST_COLUMNS = 500
_BOX = 2
_ROWS_WORTH_THREADS = 50_000
_MOST_COMBINATIONS = 2048


class Banner(Layout):
    def to_frame(self) -> pd.DataFrame:
        """One row a cell. `value` is a share from 0 to 1, a mean or a base, as `unit` says."""
        cells = [
            (block.name, line.label, *heading, each.unit, each.value, each.weight, each.marks)
            for block in self.blocks
            for line in block.lines
            for heading, each in zip(self.headings, line.figures, strict=True)
        ]
        names = ["question", "answer", "group", "column", "letter", "unit", "value", "count", "marks"]
        return pd.DataFrame(cells, columns=names).astype({"count": float})


def banner(
    rows: Rows,
    questions: str | Sequence[str] | None = None,
    by: str | Sequence[str] = (),
    *,
    sets: Mapping[str, Sequence[str]] | None = None,
    bands: Mapping[str, Iterable[float]] | None = None,
    most_values: int = MOST_VALUES,
    weights: str | None = None,
    weight_kind: WeightKind = "survey",
    group: str | None = None,
    alpha: float = 0.05,
    with_counts: bool = False,
    progress: Progress = SILENT,
) -> Banner:
    """Each question's answers, as shares of those who answered it, in total and in each group of `by`.

    A question is a column or a tick-all-that-apply set, and by default all are shown. `sets` gives each
    set's columns, in place of those that `suggest_sets` finds. The other options are `crosstab`'s.
    """
    table, by = as_table(rows), _listed(by)
    if not 0 < alpha < 1:
        raise DataError(f"The significance level must be between 0 and 1, such as 0.05, not {alpha}.")
    weighted_by, amounts = row_weights(table, weights)
    ess_per_weight(None, weight_kind)  # refuses an unknown kind
    clusters = Clusters.of(table, group, amounts, weight_kind)
    known = suggest_sets(table) if sets is None else {name: tuple(_listed(sets[name])) for name in sets}
    if questions is None:
        questions = [
            name
            for name in questions_in(table, known)
            if name not in (*by, weighted_by, clusters and clusters.name)
        ]
    if not (questions := _listed(questions)):
        raise DataError("A banner needs a question. Choose one or more columns.")
    edges = {table.stored_column(name).name: tuple(each) for name, each in (bands or {}).items()}

    def axis(name: str) -> Axis:
        return axis_of(table[name], edges.get(name), most_values, amounts)

    if overlapping := [name for name in by if name in known and name not in table]:
        raise DataError(f"“{overlapping[0]}” is a set, whose boxes overlap. Group by one of its columns.")
    columns = _Columns([axis(name) for name in by], len(table), amounts, weight_kind, alpha, clusters)

    def block(name: str) -> Block:
        if name in known:
            return _set_block(name, known[name], table, columns)
        if name not in table:
            raise DataError(
                f"There is no column or set named “{name}”. {suggestion(name, [*table.names, *known])}"
            )
        stored = table.stored_column(name)
        scale = None if name in edges else scale_of(stored)
        lines = _scale_lines(scale, table, columns) if scale else _lines(table[name], axis(name), columns)
        return Block(question_text(stored), columns.untested_in(name, lines), name)

    progress.check()
    blocks = thread_map(block, questions, progress, len(table) >= _ROWS_WORTH_THREADS)
    notes = ["Percentages are of those who answered."]
    if by:
        notes.append(
            f"A letter names a column of the same group that is significantly lower (p < {alpha:g}, Bonferroni)."
        )
    if weighted_by:
        notes.append(f"Weighted by {weights_text(weight_kind, weighted_by)}.")
    if clusters:
        notes.append(f"The tests allow for rows with the same {quoted(clusters.name)} being alike.")
    base = "Effective base" if columns.has_effective_bases else "Base"
    notes.append(f"{SMALL_MARK} {base} under {SMALL_BASE}: not tested.")
    return Banner(
        f"Banner by {', '.join(by)}" if by else "Banner", columns.headings, blocks, notes, with_counts
    )


class _Columns:
    """Total and the levels of each group: adds rows up in them, and compares them."""

    def __init__(
        self,
        groups: Sequence[Axis],
        n_rows: int,
        weights: Floats | None,
        kind: WeightKind,
        alpha: float,
        clusters: Clusters | None,
    ) -> None:
        if (count := sum(axis.valid_levels for axis in groups)) > MOST_COLUMNS:
            raise LimitError(
                f"This banner has {count:,} columns, past the limit of {MOST_COLUMNS}. Use fewer groups."
            )
        self.weights, self._alpha = weights, alpha
        self._groups, self._clusters = groups, clusters
        self.has_effective_bases = (weights is not None and kind == "survey") or clusters is not None
        self._squares = weights**2 if weights is not None and kind == "survey" else weights
        self._counted = None if weights is None or weights.all() else (weights > 0).astype(np.float64)
        self._crossings = _crossings(groups, n_rows)
        self.headings, self._spans = [Heading("", "Total")], []
        for axis in groups:
            self._spans.append(np.arange(axis.valid_levels) + len(self.headings))
            for label in axis.labels[: axis.valid_levels]:
                self.headings.append(Heading(axis.name, label, _letter(len(self.headings) - 1)))

    def sums(self, codes: NDArray[Any], n_levels: int, *values: Floats | None) -> Floats:
        """Values × levels × columns, where None counts rows. The code `n_levels` is no answer."""
        parts: list[Floats] = []
        for combinations, membership in self._crossings:
            cells, shape = combinations * (n_levels + 1) + codes, (len(membership), n_levels + 1)
            sums = np.array([np.bincount(cells, each, math.prod(shape)).reshape(shape) for each in values])
            parts.append(sums.transpose(0, 2, 1)[:, :-1] @ membership)
        return np.concatenate(parts, axis=2)

    def tally(self, codes: NDArray[Any], n_levels: int, averaged: Sequence[Floats] = ()) -> Floats:
        """The sums of the weights, of their squares and of the rows, each by level and column.

        Groups enlarge the squares, by the largest design effect of the levels and of the numbers to be `averaged`.
        """
        if self.weights is None:
            tally = self.sums(codes, n_levels, None).repeat(3, axis=0)
        else:
            tally = self.sums(codes, n_levels, self.weights, self._squares, self._counted)
        if clusters := self._clusters:
            answered = codes < n_levels
            of_means = (clusters.of_means(answered, each) for each in averaged)
            tally[1, :, 0] *= max([clusters.of_counts(answered, [codes]), *of_means])
            for axis, span in zip(self._groups, self._spans, strict=True):
                tested = answered & (axis.codes < axis.valid_levels)
                of_means = (clusters.of_means(tested, each, axis.codes) for each in averaged)
                tally[1][:, span] *= max([clusters.of_counts(tested, [codes, axis.codes]), *of_means])
        return tally

    def effective(self, base: Floats) -> Floats:
        """`base` is a tally summed over some levels."""
        return np.nan_to_num(_ratio(base[0] ** 2, base[1])) if self.has_effective_bases else base[0]

    def share_lines(self, labels: Sequence[str], counts: Floats, base: Floats) -> list[Line]:
        shares, rows = _ratio(counts, base[0]), self.effective(base)
        marks = np.full(shares.shape, "", object)
        for tested in self._tested(rows):
            p = pairwise_proportions_p(shares[:, tested], rows[tested])
            self._mark(marks, tested, shares, p)
        return [
            Line(
                label,
                [Figure(share, "share", count, mark) for share, count, mark in zip(*cells, strict=True)],
            )
            for label, *cells in zip(labels, shares.tolist(), counts.tolist(), marks, strict=True)
        ]

    def mean_line(self, label: str, origin: float, sums: Floats, squares: Floats, base: Floats) -> Line:
        """The weighted sums are of distances from `origin`, which keeps the variance exact for large numbers."""
        offsets, rows = _ratio(sums, base[0]), self.effective(base)
        means, variances = origin + offsets, np.maximum(_ratio(squares, base[0]) - offsets**2, 0)
        marks = np.where(_is_small(rows) & (rows > 0), SMALL_MARK, "").astype(object)[None]
        for tested in self._tested(rows):
            p = pairwise_means_p(means[tested], variances[tested], rows[tested])
            self._mark(marks, tested, means[None], p[None])
        cells = zip(means.tolist(), marks[0], strict=True)
        return Line(label, [Figure(mean, "mean", marks=mark) for mean, mark in cells], "summary")

    def base_lines(self, base: Floats) -> list[Line]:
        rows = self.effective(base)
        bases = (
            {"Base": base[0]}
            if self.weights is None
            else {"Weighted base": base[0], "Unweighted base": base[2]}
        )
        if self.has_effective_bases:
            bases["Effective base"] = rows
        marks = np.where(_is_small(rows), SMALL_MARK, "").tolist()
        return [
            Line(
                label,
                [Figure(n, "count", marks=mark) for n, mark in zip(each.tolist(), marks, strict=True)],
                "base",
            )
            for label, each in bases.items()
        ]

    def untested_in(self, group: str, lines: list[Line]) -> list[Line]:
        """A question differs between its own answers as a matter of course."""
        is_own = [each.group == group for each in self.headings]

        def plain(line: Line) -> Line:
            cells = zip(line.figures, is_own, strict=True)
            return line._replace(
                figures=[each._replace(marks="") if own and each.is_higher else each for each, own in cells]
            )

        return list(map(plain, lines)) if any(is_own) else lines

    def _tested(self, rows: Floats) -> list[NDArray[np.intp]]:
        large = (span[~_is_small(rows[span])] for span in self._spans)
        return [each for each in large if len(each) > 1]

    def _mark(self, marks: NDArray[Any], tested: NDArray[np.intp], figures: Floats, p: Floats) -> None:
        pairs, own = len(tested) * (len(tested) - 1) / 2, figures[:, tested]
        is_above = (p * pairs < self._alpha) & (own[:, :, None] > own[:, None, :])
        for line, column in np.argwhere(is_above.any(axis=2)):
            lower = tested[is_above[line, column]]
            marks[line, tested[column]] = " ".join(self.headings[each].letter for each in lower)


def _crossings(groups: Sequence[Axis], n_rows: int) -> list[tuple[NDArray[np.intp], Floats]]:
    """Groups with few levels are crossed, so that one pass over the rows serves several.

    Each crossing has every row's combination of levels, and 1 where a combination belongs to a column.
    """
    crossings = []
    codes, membership = np.zeros(n_rows, np.intp), np.ones((1, 1))
    for axis in groups:
        if len(membership) * len(axis) > _MOST_COMBINATIONS:
            crossings.append((codes, membership))
            codes, membership = np.zeros(n_rows, np.intp), np.ones((1, 0))
        own = np.tile(np.eye(len(axis), axis.valid_levels), (len(membership), 1))
        codes, membership = codes * len(axis) + axis.codes, np.hstack([membership.repeat(len(axis), 0), own])
    return [*crossings, (codes, membership)]


def _lines(column: Column, axis: Axis, columns: _Columns) -> list[Line]:
    tally = columns.tally(axis.codes, axis.valid_levels, [column.values] * (column.kind is Kind.NUMBER))
    base = tally.sum(axis=1)
    lines = columns.share_lines(axis.labels[: axis.valid_levels], tally[0], base)
    if column.kind is Kind.NUMBER and not (missing := column.missing).all():
        origin = float(column.values[~missing].mean())
        offsets = np.where(missing, 0, column.values - origin)
        weighted = offsets if columns.weights is None else offsets * columns.weights
        sums, squares = columns.sums(missing, 1, weighted, weighted * offsets)[:, 0]
        lines.append(columns.mean_line("Mean", origin, sums, squares, base))
    return lines + columns.base_lines(base)


def _scale_lines(scale: Scale, table: Table, columns: _Columns) -> list[Line]:
    codes = scale.codes if table.rows is None else scale.codes[table.rows]
    # Answers beside the scale take its middle, where they weigh least.
    ranks = np.where(codes < len(scale.scores), codes, (len(scale.scores) - 1) / 2)
    tally = columns.tally(codes, len(scale.labels), [ranks])
    base, steps, scores = tally.sum(axis=1), tally[:, : len(scale.scores)], np.array(scale.scores)
    lines = columns.share_lines(scale.labels, tally[0], base)
    if len(scores) >= 2 * _BOX:
        boxes = np.array([steps[0, -_BOX:].sum(axis=0), steps[0, :_BOX].sum(axis=0)])
        nets = columns.share_lines([f"Top {_BOX} box", f"Bottom {_BOX} box"], boxes, base)
        lines += [each._replace(kind="summary") for each in nets]
    label, offsets = f"Mean score ({scores[0]:g} to {scores[-1]:g})", scores - scores[0]
    lines.append(
        columns.mean_line(
            label, scale.scores[0], offsets @ steps[0], offsets**2 @ steps[0], steps.sum(axis=1)
        )
    )
    return lines + columns.base_lines(base)


def _set_block(name: str, members: Sequence[str], table: Table, columns: _Columns) -> Block:
    if not members:
        raise DataError(f"The set “{name}” is empty. List its columns.")
    boxes, unanswered = [], np.ones(len(table), bool)
    for member, ticks in zip(members, ticks_in([table.stored_column(each) for each in members]), strict=True):
        if ticks is None:
            raise DataError(
                f"Cannot tell which value of “{member}” is a tick. Make its values yes and no, 1 and 0, 1 and 2, or "
                f"one value and blanks, or leave it out of “{name}”."
            )
        column = table[member]
        unanswered &= column.missing
        boxes.append(np.isin(column.values, ticks))
    counts = [columns.sums(~each, 1, columns.weights)[0, 0] for each in boxes]
    base = columns.tally(unanswered.view(np.uint8), 1, [each.astype(np.float64) for each in boxes])[:, 0]
    title, labels = set_wording(name, [table.stored_column(member) for member in members])
    lines = columns.share_lines(labels, np.array(counts), base) + columns.base_lines(base)
    coding = "; 1 is a tick and 2 none" * any(is_coded_one_two(table.stored_column(each)) for each in members)
    return Block(f"{title} (all that apply{coding})", lines, name)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(map(str, names)))


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)


def _is_small(rows: Floats) -> NDArray[np.bool_]:
    return rows < SMALL_BASE - 1e-9  # 30 equal weights may add up to a hair under 30


def _letter(place: int) -> str:
    """A to Z, and then AA, AB and so on."""
    rounds, last = divmod(place, len(ascii_uppercase))
    return (_letter(rounds - 1) if rounds else "") + ascii_uppercase[last]
