"""CHAID (Kass 1980) and Exhaustive CHAID (Biggs, de Ville and Suen 1991), with the defaults of SPSS."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dtengine.data.notes import quoted
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.grow.full_tree import grown_on
from dtengine.grow.grower import Growth
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.learners.chaid.bands import bands_of
from dtengine.learners.chaid.grouping import MOST_CATEGORIES, bonferroni, is_ordered
from dtengine.learners.chaid.grower import ChaidGrower
from dtengine.learners.learner import Learner, Model
from dtengine.progress import SILENT, Progress
from dtengine.prune.finish import finished
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve, size_curve
from dtengine.settings import CHAID_CHILD_ROWS, NOT_FOR_CHAID, Settings
from dtengine.tree.nodes import Cut
from dtengine.tree.split import Split
from dtengine.tree.tree import Tree


class Chaid(Learner):
    doing = "Testing and merging categories"

    def suits(self, problem: Problem) -> bool:
        return problem.asked.method == "chaid"

    def fit(self, problem: Problem, progress: Progress) -> Model:
        tree = self._tree(problem, progress)
        if leaves := problem.settings.leaves:
            tree = _by_significance(tree, problem).with_at_most(leaves)
        return Model.of(problem, finished(tree, problem))

    def size_curve(self, problem: Problem, progress: Progress) -> SizeCurve:
        def paths(parts: list[Problem], step: Progress) -> list[PruningPath]:
            return [_by_significance(self._tree(part, own), part) for part, own in step.parts(parts)]

        return size_curve(problem, progress, paths)

    def grow(self, tasks: Sequence[GrowTask], progress: Progress) -> list[Growth]:
        if tasks and not tasks[0].problem.target.suits_chaid:
            raise DataError("CHAID tests classes and means. Choose another method for counts or medians.")
        return [
            ChaidGrower(task, bands_of(task.problem, step.part(0, 0.5))).grow(step.part(0.5, 1))
            for task, step in progress.parts(tasks)
        ]

    def lenient(self, problem: Problem) -> Problem | None:
        return problem.using(max_p=1) if problem.settings.max_p < 1 else None

    def test_basis(self, task: GrowTask, index: int, split: Split) -> tuple[float, float]:
        """A choice by hand is adjusted like CHAID's own of so many groups."""
        assert task.reaching
        problem, kind = task.problem, split.attribute.kind
        bands = bands_of(problem, SILENT)
        present = np.flatnonzero(np.bincount(bands.codes[index, problem.rows[task.reaching[0]]]))
        floats = is_ordered(kind) and present[-1] == bands.n_codes[index] - 1
        categories = min(max(len(present), split.n_branches), MOST_CATEGORIES)
        groups = min(split.n_branches, categories)
        ways = bonferroni(categories, groups, is_ordered(kind), floats, bool(problem.settings.exhaustive))
        return problem.ess_per_weight, math.log(ways)

    def _tree(self, problem: Problem, progress: Progress) -> Tree:
        if problem.locked_prefix:
            tree = grown_on(problem.locked_prefix.nodes, problem, 0.0, progress, self.grow)
        else:
            tree = problem.tree(self.grow([GrowTask(problem)], progress)[0].nodes)
        return replace(tree, notes=(*tree.notes, *_notes(problem)))


class _SignificancePath(PruningPath):
    def at(self, alpha: float) -> Tree:
        return self.full.pruned(self.alphas <= alpha, Cut.LESS_SIGNIFICANT)


def _by_significance(tree: Tree, problem: Problem) -> PruningPath:
    """The split with the largest adjusted p goes first, and with it all below it.

    Its alpha is -log p per row, so that it means the same in the tree of a fold.
    """
    alphas, rows = np.zeros(len(tree)), problem.weight * problem.ess_per_weight
    for node in np.flatnonzero(~tree.shape.is_leaf).tolist():
        test = None if tree.nodes.locked[node] else tree.test_at(node)
        own = (1 + max(-test.log_p, 0)) / rows if test else np.inf
        alphas[node] = min(own, alphas[tree.shape.parent[node]]) if node else own
    return _SignificancePath(tree, alphas)


def _notes(problem: Problem) -> list[str]:
    asked, settings, notes = problem.asked, problem.settings, []
    per_row = 1.0 if asked.weight_kind == "counts" else problem.weight / len(problem)
    if asked.min_leaf is None and (child := round((settings.min_leaf or 0) / per_row)) < CHAID_CHILD_ROWS:
        notes.append(
            f"The table is small, so CHAID asks for {count_text(child, 'row')} in a branch instead of its usual "
            f"{CHAID_CHILD_ROWS}. Set the rows per leaf to choose for yourself."
        )
    usual = Settings(method="chaid").resolved(problem.task, len(problem))
    if unused := [name for name in NOT_FOR_CHAID if getattr(asked, name) not in (None, getattr(usual, name))]:
        notes.append(f"CHAID has its own rules, and does not use these settings: {', '.join(unused)}.")
    for attribute, values in zip(problem.inputs, problem.values, strict=True):
        if len(attribute.labels) > MOST_CATEGORIES and len(np.unique(values[problem.rows])) > MOST_CATEGORIES:
            notes.append(
                f"CHAID passes over {quoted(attribute.name)} where it has more than {MOST_CATEGORIES:,} categories."
            )
    return notes
