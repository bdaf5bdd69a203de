"""Each tested column of the new rows against the training rows'."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Attribute
from dtengine.data.conform import conformed
from dtengine.data.kinds import Kind
from dtengine.data.notes import listed, quoted
from dtengine.data.table import Table
from dtengine.data.text import count_text, label_text, share_text, value_text
from dtengine.errors import MismatchError
from dtengine.kernels.compiled import Floats, Longs
from dtengine.monitor.answers import arrivals
from dtengine.monitor.findings import ALPHA, Finding, FindingKind, has_shifted
from dtengine.stats.stability import Sample, Shift, psi, two_shares_p
from dtengine.tree.mismatch import check_rows
from dtengine.tree.profile import MISSING_BIN, UNLISTED_BIN, Bins, ColumnProfile, listed_codes
from dtengine.tree.routing import Visits
from dtengine.tree.tree import Tree

_NOTABLE_RISE = {UNLISTED_BIN: 0.02, MISSING_BIN: 0.05}
_OTHER_UNITS, _SAME_SHAPE = 2.0, 0.2
"""Deciles that all moved by about one factor, of at least 2, suggest other units."""


class Compared(NamedTuple):
    """The same bins' shares in both sets of rows. The last two are the unlisted and the missing."""

    names: list[str]
    old: Floats
    old_rows: float
    new: Floats
    new_rows: float

    def shift(self) -> Shift:
        """Rare categories are tested as one, since which of them the training rows held is chance."""
        old, new = (np.r_[each[:-3], each[-3:-1].sum(), each[-1]] for each in (self.old, self.new))
        tested = Shift.between(old, self.old_rows, new, self.new_rows)
        return tested._replace(psi=psi(self.old, self.old_rows, self.new, self.new_rows))


@dataclass(frozen=True, eq=False)
class ColumnCheck:
    name: str
    bins: Compared
    shift: Shift
    missing: float
    """The share of all new rows."""
    new_categories: list[str]
    """Those that no split names, the commonest first."""
    node: int | None
    """Without a profile, the split whose branches are the bins."""
    findings: tuple[Finding, ...]

    def figures(self) -> dict[str, Any]:
        bins = self.bins
        return {
            "column": self.name,
            "psi": self.shift.psi,
            "p": self.shift.p,
            "old_missing": bins.old[MISSING_BIN] if self.node is None else np.nan,
            "new_missing": self.missing,
            "old_unknown": bins.old[UNLISTED_BIN],
            "new_unknown": bins.new[UNLISTED_BIN],
            "new_categories": self.new_categories,
            "changed": bool(self.findings),
        }


@dataclass(frozen=True, eq=False)
class NewColumn:
    tree: Tree
    index: int
    """Among the tree's inputs."""
    table: Table
    values: NDArray[Any]
    sample: Sample

    @property
    def attribute(self) -> Attribute:
        return self.tree.inputs[self.index]

    def check(self, visits: Visits) -> ColumnCheck:
        name, tree = self.attribute.name, self.tree
        profiles = tree.profile.columns if tree.profile else ()
        profile = next((each for each in profiles if each.name == name), None)
        bins = profile.bins if profile else Bins()
        places = bins.of_values(self.values, self.attribute, listed_codes(tree.nodes, self.index))
        shares = self.sample.shares(places, len(bins))
        if profile:
            node, rows = None, self.sample.rows_for(places)
            compared = Compared(self._bin_names(bins), profile.shares, profile.rows, shares, rows)
        else:
            splits = np.flatnonzero(tree.nodes.attribute == self.index)
            node = int(splits[np.argmax(tree.counts[splits])])
            compared = self._at_split(node, visits, places - len(bins))
        shift = compared.shift()
        unlisted = places == len(bins) + UNLISTED_BIN
        categories = self._categories(unlisted) if unlisted.any() else []
        found = self._unusable() or [
            *self._unknown(compared, profile, categories, self.sample.count(unlisted)),
            *self._missing(compared, node),
        ]
        if not found and has_shifted(shift, self._alpha):
            found = self._other_units(profile) or self._shifted(compared, shift)
        return ColumnCheck(name, compared, shift, shares[MISSING_BIN], categories, node, tuple(found))

    @property
    def _alpha(self) -> float:
        return ALPHA / len(self.tree.tested_inputs)

    def _bin_names(self, bins: Bins) -> list[str]:
        edges = [value_text(self.attribute, edge) for edge in bins.edges]
        names = [f"{low} to {high}" if low else f"≤ {high}" for low, high in pairwise(["", *edges])]
        rest = f"> {edges[-1]}" if edges else "other values"
        return [*names, *map(label_text, bins.labels), rest, "unknown", "missing"]

    def _at_split(self, node: int, visits: Visits, from_end: Longs) -> Compared:
        """All that a tree's own counts allow: its branches, among the rows that reach one split."""
        tree, children = self.tree, self.tree.shape.children(node)
        knows_missing = not tree.nodes.saw_missing[node]
        apart = [from_end == UNLISTED_BIN, (from_end == MISSING_BIN) & knows_missing]
        arrived = [
            arrivals(tree, visits, self.sample.weights * own) for own in (~(apart[0] | apart[1]), *apart)
        ]
        new = np.append(arrived[0][children], [each[node] for each in arrived[1:]])
        old_rows = tree.counts[node] or 1.0
        old = np.append(tree.counts[children], [0, 0]) / old_rows
        names = [*(tree.branch_condition(child).label(4) for child in children), "unknown", "missing"]
        rows = self.sample.rows * new.sum() / self.sample.weights.sum()
        return Compared(names, old, old_rows, new / new.sum() if rows else old, rows or 1.0)

    def _categories(self, among: NDArray[np.bool_]) -> list[str]:
        column = conformed(self.table[self.attribute.name], self.attribute)
        totals = pd.Series(self.sample.weights[among]).groupby(column.values[among], sort=False).sum()
        return [
            value_text(column, value) for value in totals.sort_values(ascending=False, kind="stable").index
        ]

    def _finding(self, kind: FindingKind, predicate: str) -> list[Finding]:
        return [Finding(kind, f"{quoted(self.attribute.name)} {predicate}", self.attribute.name)]

    def _unusable(self) -> list[Finding]:
        """What stops scoring."""
        values = [self.values if index == self.index else None for index in range(len(self.tree.inputs))]
        try:
            check_rows(self.tree, self.table, values, force=False)
        except MismatchError as error:
            cause = error.args[0].removesuffix(".").rpartition(". ")[0].replace(". ", "; ")
            return [Finding("unusable", cause[0].lower() + cause[1:], self.attribute.name)]
        return []

    def _has_risen(self, bins: Compared, place: int, due: float = 0.0) -> bool:
        old, new = min(bins.old[place] + due, 1), bins.new[place]
        is_large = new - old >= _NOTABLE_RISE[place]
        return bool(is_large and two_shares_p(old, bins.old_rows, new, bins.new_rows) < self._alpha)

    def _unknown(
        self, bins: Compared, profile: ColumnProfile | None, categories: list[str], count: int
    ) -> list[Finding]:
        if not self._has_risen(bins, UNLISTED_BIN, profile.novelty if profile else 0.0):
            return []
        rows = f"{count:,} of {count_text(self.sample.count(), 'row')}"
        return self._finding(
            "unknown", f"has values that no split knows in {rows} ({listed(categories, quoted)})"
        )

    def _missing(self, bins: Compared, node: int | None) -> list[Finding]:
        if not self._has_risen(bins, MISSING_BIN):
            return []
        old, new, where = bins.old[MISSING_BIN], bins.new[MISSING_BIN], f" at node {node}" * bool(node)
        return self._finding(
            "missing", f"is missing in {share_text(new)} of rows{where}, up from {share_text(old)}"
        )

    def _other_units(self, profile: ColumnProfile | None) -> list[Finding]:
        known = np.isfinite(self.values)
        if profile is None or self.attribute.kind is not Kind.NUMBER or not known.any():
            return []
        edges, shares = profile.bins.edges, profile.shares[:UNLISTED_BIN]
        levels = np.clip(np.cumsum(shares)[: len(edges)] / (shares.sum() or 1.0), 0, 1)
        now = np.quantile(
            self.values[known], levels, weights=self.sample.weights[known], method="inverted_cdf"
        )
        ratios = now[edges != 0] / edges[edges != 0]
        if len(ratios) < 3 or (factor := float(np.median(ratios))) <= 0:
            return []
        if (
            max(factor, 1 / factor) < _OTHER_UNITS
            or np.quantile(np.abs(ratios / factor - 1), 0.75) > _SAME_SHAPE
        ):
            return []
        times = count_text(float(f"{max(factor, 1 / factor):.2g}"))
        way = "larger" if factor > 1 else "smaller"
        return self._finding(
            "units", f"is about {times} times {way} than it was, so it may be in other units"
        )

    def _shifted(self, bins: Compared, shift: Shift) -> list[Finding]:
        most = int(np.argmax(bins.new - bins.old))
        moved = f"{quoted(bins.names[most])} going from {share_text(bins.old[most])} to {share_text(bins.new[most])}"
        return self._finding("column", f"has shifted (PSI {shift.psi:.2f}), with {moved}")
