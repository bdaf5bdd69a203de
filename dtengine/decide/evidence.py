"""The rows behind a tree's segments: those that it learned from, and those that it was checked on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.table import Table
from dtengine.decide.ranking import Cases, Segments
from dtengine.decide.trial import Trial
from dtengine.evaluation.counted import CountedValidation
from dtengine.evaluation.unseen import UnseenFigures, unseen_figures
from dtengine.evaluation.validation import Validation
from dtengine.grow.problem import Problem
from dtengine.learners.learner import Model
from dtengine.learners.spec import TreeSpec
from dtengine.objectives.medians import Medians
from dtengine.objectives.regression import MEAN
from dtengine.progress import SILENT, Progress
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Evidence:
    """It does not depend on the policy, so one serves for every change of worths or measures."""

    tree: Tree
    cases: Cases
    ess_per_weight: float = 1.0
    validation: Validation | None = None
    scored: Cases | None = None
    """The validation's rows, in this tree."""
    is_own: bool = False
    """Whether this very tree made the validation's predictions, and not trees grown in its place."""
    unseen: UnseenFigures | None = None

    @classmethod
    def of(
        cls,
        table: Table,
        spec: TreeSpec,
        model: Model,
        validation: Validation | None,
        progress: Progress = SILENT,
    ) -> "Evidence":
        tree = model.tree
        if not len(table):
            return cls.of_counts(tree)
        problem = Problem.of(table, spec.target, spec.settings, spec.costs, progress.part(0, 0.6))
        weights = np.zeros(len(table))
        weights[problem.rows] = problem.weights
        cases = replace(Cases.of(tree, table, ""), weights=weights)
        if validation is None or isinstance(validation, CountedValidation):  # Its rows are not the table's.
            return cls(tree, cases, problem.ess_per_weight)
        rows = (table if spec.test is None else spec.test).take(validation.rows)
        visits = tree.route(rows)
        scored = Cases(rows, visits.main_leaves(), validation.weights, validation.answers)
        is_own = np.allclose(visits.blend(tree.estimates), validation.estimates, rtol=1e-12, atol=0)
        # A segment's figure is a mean, which a corrected median cannot stand beside.
        is_median = isinstance(tree.target, Medians)
        unseen = None if is_median else unseen_figures(problem, model, validation, spec.test)
        return cls(tree, cases, problem.ess_per_weight, validation, scored, is_own, unseen)

    @classmethod
    def of_counts(cls, tree: Tree) -> "Evidence":
        """For a tree with no rows: a few weighted ones that have each leaf's own statistics."""
        leaves = np.flatnonzero(tree.shape.is_leaf).astype(np.int32)
        answers: NDArray[Any]
        if tree.classes:
            weights = tree.nodes.stats[leaves]
            answers = np.broadcast_to(np.arange(len(tree.classes)), weights.shape)
        else:
            weights = np.outer(tree.counts[leaves], [0.5, 0.5])
            answers = tree.nodes.stats[leaves, MEAN, None] + np.outer(tree.spreads[leaves], [-1, 1])
        table = Table((), np.arange(weights.size))
        return cls(tree, Cases(table, leaves.repeat(weights.shape[1]), weights.ravel(), answers.ravel()))

    def trial(self, segments: Segments) -> Trial:
        if self.validation is None or self.scored is None:
            return Trial.by_leaf(segments, self.cases)
        if self.is_own:
            return Trial.by_leaf(segments, self.scored, self.validation.groups)
        return Trial.by_rank(segments, self.scored.table, self.validation)
