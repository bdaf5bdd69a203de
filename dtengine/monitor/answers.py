"""The answers of new rows against what the tree leads one to expect of those same rows.

Training figures flatter a tree, since each split was the best of many. So each split keeps only the part of
its gain that exceeds what chance would give, and new rows may lie anywhere between that and the training figure.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar, NamedTuple

import numpy as np

from dtengine.data.text import share_text
from dtengine.grow.tally import tally_visits
from dtengine.kernels.compiled import Flags, Floats
from dtengine.kernels.shape import shrink_downward
from dtengine.monitor.findings import ALPHA, Finding
from dtengine.objectives.objective import Answers
from dtengine.stats.intervals import design_effect
from dtengine.stats.stability import Sample
from dtengine.threads import cached_property
from dtengine.tree.routing import Visits
from dtengine.tree.tree import Tree

_CUTS_TRIED = 10
"""About how many independent tries the thresholds of one input amount to."""
_FEWEST_ROWS, _NOTABLE_SHARE = 10, 0.05
NOTABLE_FALL = 0.03
_NOTABLE_OVERALL, _NOTABLE_AT_NODE = 0.1, 0.2
"""In standard deviations. For a rate, 0.1 is a change of about a fifth in its odds."""


def arrivals(tree: Tree, visits: Visits, per_row: Floats) -> Floats:
    """The sum over the rows that pass through each node."""
    return tree.shape.subtree_sums(
        np.bincount(visits.leaf, per_row[visits.position] * visits.share, len(tree))
    )


def old_rows(tree: Tree) -> Floats:
    """The effective sample size behind each node's answers."""
    return tree.counts * (tree.profile.answer_rows / tree.counts[0] if tree.profile else 1.0)


class Sober(NamedTuple):
    """A tree's figures without the optimism of training, by a garrote (Breiman, 1995) on each split."""

    means: Floats
    by_chance: Floats
    """For each node, the squared steps of the mean on its path that chance would explain."""

    @classmethod
    def of(cls, tree: Tree) -> "Sober":
        shape, means, kept = tree.shape, tree.target.means(tree.nodes.stats), _kept(tree)
        steps = (1 - kept) * (means[:, 0] - means[np.maximum(shape.parent, 0), 0]) ** 2
        # In preorder, a running sum is over the path if each step is taken out where its subtree ends.
        by_chance = np.cumsum(steps - np.bincount(shape.end, steps, len(tree))[: len(tree)])
        shrink_downward(shape.parent, kept / np.maximum(1 - kept, 1e-12), 1.0, means)
        return cls(means, np.maximum(by_chance, 0))


def _kept(tree: Tree) -> Floats:
    """For each node, the part of its parent's likelihood-ratio statistic that the best of many tries would not give."""
    target, nodes, rows = tree.target, tree.nodes, old_rows(tree)
    impurities, scales = target.impurities(nodes.stats), target.gain_scales(nodes.stats)
    gains = np.maximum(impurities - tree.shape.sums_over_children(impurities), 0)
    bits = target.bits(gains / np.where(scales > 0, scales, np.inf))
    statistic = 2 * math.log(2) * bits * (rows - nodes.n_branches - 1)
    classes = np.count_nonzero(target.means(nodes.stats), axis=1)
    freedom = np.maximum(nodes.n_branches - 1, 1) * np.maximum(classes - 1, 1)
    tries = max(len(tree.inputs), 1) * np.clip(rows, 1, _CUTS_TRIED)
    by_chance = freedom + nodes.n_codes + 2 * np.log(tries)
    return (1 - by_chance / np.maximum(statistic, by_chance))[tree.shape.parent] * rows / (rows + 1)


class Performance(NamedTuple):
    name: str
    training: float
    expected: float
    """For these rows' leaves, and without the optimism of training."""
    new: float
    p: float
    is_large: bool


@dataclass(frozen=True, eq=False)
class AnswerCheck(ABC):
    """Of rows that all have an answer. Arrays have an entry for each node."""

    tree: Tree
    sober: Sober
    visits: Visits
    answers: Answers
    sample: Sample

    key: ClassVar[str]
    """The figure that is shown for each node."""

    @classmethod
    def of(cls, tree: Tree, sober: Sober, visits: Visits, answers: Answers, sample: Sample) -> "AnswerCheck":
        return cls(tree, sober, visits, answers, sample)

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def levels(self, stats: Floats) -> Floats:
        """That figure, from stats like the tree's."""

    def text(self, level: float) -> str:
        return share_text(level)

    def score_text(self, score: float) -> str:
        return self.text(score)

    @property
    @abstractmethod
    def performance(self) -> Performance: ...

    @abstractmethod
    def _p_values(self, expected: Floats) -> Floats:
        """For each node and each of its means."""

    @abstractmethod
    def _units(self, expected: Floats) -> Floats:
        """What stands for a standard deviation in judging whether a difference matters."""

    def _mean_clause(self, node: int, column: int) -> str:
        new, expected = self.text(self.means[node, 0]), self.text(self._trained[node, 0])
        return f"the {self.title} is {new}, where {expected} was expected"

    @cached_property
    def stats(self) -> Floats:
        return tally_visits(self.tree, self.visits, self.answers, self.sample.weights)

    @property
    def new_levels(self) -> Floats:
        return self.levels(self.stats)

    @property
    def old_levels(self) -> Floats:
        return self.levels(self.tree.nodes.stats)

    @cached_property
    def counts(self) -> Floats:
        return self.tree.target.weight(self.stats)

    @cached_property
    def means(self) -> Floats:
        return self.tree.target.means(self.stats)

    @cached_property
    def rows(self) -> Floats:
        """Effective sample sizes."""
        tree, sample, rows = self.tree, self.sample, self.counts
        if sample.kind == "survey":
            squares = arrivals(tree, self.visits, np.square(sample.weights))
            rows = np.square(rows) / np.where(squares > 0, squares, 1)
        if sample.groups is None:
            return rows
        measured: list[Answers] = [self.answers == self.event] if tree.classes else [self.answers]
        measured.append(tree.target.errors(self.answers, tree.decide(self.visits)))
        effect = max(design_effect(each, sample.weights, sample.groups) for each in measured)
        return rows / effect

    @cached_property
    def old_rows(self) -> Floats:
        """What the training rows are worth for the new rows' mix of leaves."""
        per_row = self.mixed((self.counts / np.maximum(old_rows(self.tree), 1))[:, None])[:, 0]
        return self.counts / np.where(per_row > 0, per_row, 1)

    def mixed(self, per_leaf: Floats) -> Floats:
        """Each node's mean over its leaves, as the new rows fill them. A change of mix is then no error."""
        shape, counts = self.tree.shape, self.counts[:, None]
        return shape.subtree_sums(per_leaf * counts * shape.is_leaf[:, None]) / np.where(
            counts > 0, counts, 1
        )

    @cached_property
    def event(self) -> int:
        """The place among the means of the one that the tree is read by."""
        level = self.tree.summary.level()
        return level.event or 0 if level else 0

    @cached_property
    def expected_levels(self) -> Floats:
        return self._trained[:, self.event]

    @cached_property
    def _trained(self) -> Floats:
        return self.mixed(self.tree.target.means(self.tree.nodes.stats))

    @cached_property
    def _tests(self) -> tuple[Floats, Flags]:
        """For each node and each of its means: p, and whether the difference is both large and real."""
        ends = self._trained, self.mixed(self.sober.means)
        nearest = np.clip(self.means, np.minimum(*ends), np.maximum(*ends))
        n_means = nearest.shape[1] if nearest.shape[1] > 2 else 1
        p = np.minimum(np.nan_to_num(self._p_values(nearest), nan=1.0) * n_means, 1)
        counts = (self.rows >= _FEWEST_ROWS) & (self.counts >= _NOTABLE_SHARE * self.counts[0])
        is_root = np.arange(len(p)) == 0
        alpha = np.where(is_root, ALPHA, ALPHA / max(int(counts[1:].sum()), 1))
        least = np.where(is_root, _NOTABLE_OVERALL, _NOTABLE_AT_NODE)[:, None] * self._units(nearest)
        return p, (counts & (alpha > p.T)).T & (np.abs(self.means - nearest) >= least)

    @property
    def p(self) -> Floats:
        return np.where(self.counts > 0, self._tests[0].min(axis=1), np.nan)

    @property
    def changed(self) -> Flags:
        return np.count_nonzero(self._tests[1], axis=1) > 0

    def findings(self) -> list[Finding]:
        found, score, (p, changed) = [], self.performance, self._tests
        if score.is_large and score.p < ALPHA and self.rows[0] >= _FEWEST_ROWS:
            new, expected = map(self.score_text, (score.new, score.expected))
            found.append(Finding("performance", f"its {score.name} is {new}, where {expected} was expected"))

        def clause(node: int) -> str:
            column = self.event
            if p.shape[1] > 2:
                column = int(np.argmin(np.where(changed[node], p[node], np.inf)))
            return self._mean_clause(node, column)

        if changed[0].any():
            found.append(Finding("calibration", clause(0)))
        if len(nodes := np.flatnonzero(self.changed[1:]) + 1):
            node = int(nodes[np.argmin(self.p[nodes])])
            others = f", and {len(nodes) - 1:,} more nodes differ" if len(nodes) > 2 else ""
            found.append(Finding("node", f"at node {node} {clause(node)}{others}"))
        return found


def normal_p(difference: float, error: float) -> float:
    return 2 * NormalDist().cdf(-abs(difference) / error) if error else float(not difference)


def ranking_auc(ranked_by: Floats, events: Floats, others: Floats) -> tuple[float, float, float]:
    """From the leaves' counts, with DeLong's (1988) variances for one event and for one other row."""
    ranks = np.unique(ranked_by, return_inverse=True)[1]
    events, others = (np.bincount(ranks, each).astype(np.float64) for each in (events, others))
    if not (events.any() and others.any()):
        return math.nan, math.nan, math.nan
    events, others = events / events.sum(), others / others.sum()
    beaten, beating = np.cumsum(others) - others / 2, 1 - np.cumsum(events) + events / 2
    auc = float(events @ beaten)
    return auc, float(events @ (beaten - auc) ** 2), float(others @ (beating - auc) ** 2)
