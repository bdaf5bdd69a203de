"""All that the search does differently for each aim: which rows the student gets, and what a leaf must be worth."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.kernels.compiled import Floats, Longs
from dtengine.learners.budget.cost_bias import CostBias
from dtengine.learners.distilled.samples import Synthetic, like_classmates, like_neighbours
from dtengine.learners.distilled.teacher import Teacher
from dtengine.objectives.objective import Answers
from dtengine.objectives.rates import Rates
from dtengine.progress import Progress
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve

_CELLS_AT_1000_ROWS, _GROWTH_OF_EFFORT = 600_000, 0.35
"""The student's table grows with this power of the rows. Effort follows the data and never the clock."""
_FEWEST_TIMES_REAL, _MOST_TIMES_REAL = 4, 80
_PLENTY = 5000
"""Of rows or cases, for learning rates."""
_REAL_SHARE = 0.25
"""What all the real rows count as, beside all the synthetic ones. A real number says more, and counts double."""
_PRIOR_ROWS = 1500
"""What all the synthetic rows count as, where they smooth a small table's probabilities."""
_ROWS_IN_A_NOISY_LEAF, _NOISY_ROWS_PER_ROW_ASKED = 5, 70
_LEAVES_AT_A_GLANCE = 20
"""A small tree is read at once, so only well beyond this size is each doubling of the leaves charged in full."""
_ERRORS_PER_DOUBLING, _SPREAD_PER_DOUBLING = 0.022, 0.0015
_COST_BIASES = (CostBias(4.0), CostBias(0.3), CostBias(0.03))
_INFORMATION_PER_LEAF = 0.00028
"""What one more segment must tell, as a share of the target's entropy."""


class Labelled(NamedTuple):
    """The student's rows. Each real row comes first, in order."""

    synthetic: Synthetic
    rows: Longs
    """Among the real rows and then the synthetic ones."""
    answers: Answers
    weights: Floats


@dataclass(frozen=True)
class Aim(ABC):
    problem: Problem

    @property
    def can_afford_teacher(self) -> bool:
        """A larger table needs no help."""
        return self._affordable_rows() >= _FEWEST_TIMES_REAL * len(self.problem)

    def _affordable_rows(self, times_as_slow: int = 1) -> int:
        problem = self.problem
        cells = _CELLS_AT_1000_ROWS * max(len(problem) / 1000, 1) ** _GROWTH_OF_EFFORT / times_as_slow
        return int(min(_MOST_TIMES_REAL * len(problem), cells / (len(problem.inputs) + problem.target.width)))

    def _real_weights(self, n_synthetic: int) -> Floats:
        return np.full(len(self.problem), max(_REAL_SHARE * n_synthetic / len(self.problem), 1.0))

    def teacher(self, rng: np.random.Generator, progress: Progress) -> Teacher:
        return Teacher(self.problem, rng, progress)

    def ways_to_grow(self, rows: Problem) -> list[Problem]:
        """A tree is grown from each, and the best is kept."""
        return [rows]

    def rows_in_a_leaf(self, greedy: SizeCurve) -> float:
        """The evidence that a leaf needs, beyond the settings' own limit."""
        return 0.0

    def trusts(self, teacher_loss: float, greedy: SizeCurve) -> bool:
        return teacher_loss < greedy.training[0]

    @abstractmethod
    def label(self, teacher: Teacher, rng: np.random.Generator, progress: Progress) -> Labelled: ...

    @abstractmethod
    def charged(self, leaves: Floats, losses: Floats) -> Floats:
        """For each size, from the root alone on, its loss on unseen rows together with a charge for its leaves."""

    def validated_alpha(self, curve: SizeCurve) -> float:
        """The price of a leaf, in units of the path's loss, by the greedy tree's cross-validation."""
        leaves = curve.leaves.astype(np.float64)
        return _alpha_at(curve.path, self._enough(leaves, self.charged(leaves, curve.validated), curve))

    def distilled_alpha(self, path: PruningPath, teacher_loss: float, greedy: SizeCurve) -> float:
        """The same for the student's path. `teacher_loss` is per row, on rows that the teacher has not seen."""
        leaves = telling_leaves(self.problem, path)
        if self._weighs_prices:
            return self._alpha_of_validated_size(path, leaves, greedy)
        losses = _believed_losses(path, teacher_loss, greedy)
        return _alpha_at(path, self._enough(leaves, self.charged(leaves, losses), greedy))

    @property
    def _weighs_prices(self) -> bool:
        """The teacher uses every test, and would have the tree buy them all to match it."""
        return bool(self.problem.costs and self.problem.settings.cost_weight)

    def _alpha_of_validated_size(self, path: PruningPath, leaves: Floats, greedy: SizeCurve) -> float:
        worthwhile = greedy.leaves[self.charged(greedy.leaves.astype(np.float64), greedy.validated).argmin()]
        return _alpha_at(path, np.abs(leaves - worthwhile))

    def fewest_leaves(self, greedy: SizeCurve) -> int:
        return 1

    def _enough(self, leaves: Floats, charged: Floats, greedy: SizeCurve) -> Floats:
        return np.where(leaves >= min(self.fewest_leaves(greedy), leaves.max()), charged, np.inf)

    @property
    def _observed_rows(self) -> float:
        return self.problem.weight * self.problem.ess_per_weight


class ForNumbers(Aim):
    def rows_in_a_leaf(self, greedy: SizeCurve) -> float:
        """One will do for a small, exact table, where a lone extreme value is worth its leaf."""
        unexplained = greedy.validated.min() / (greedy.validated[0] or 1.0)
        return min(unexplained * self._observed_rows / _NOISY_ROWS_PER_ROW_ASKED, _ROWS_IN_A_NOISY_LEAF) // 1

    def distilled_alpha(self, path: PruningPath, teacher_loss: float, greedy: SizeCurve) -> float:
        """The greedy tree's worthwhile size, or more where the student still gains much.

        Smooth labels reward any number of leaves, but each predicts from its few real rows, so they are charged double.
        """
        leaves = telling_leaves(self.problem, path)
        validated = self._alpha_of_validated_size(path, leaves, greedy)
        if self._weighs_prices:
            return validated
        charges = 2 * _ERRORS_PER_DOUBLING * _doublings(leaves)
        return min(
            validated, _alpha_at(path, _spreads(_believed_losses(path, teacher_loss, greedy)) + charges)
        )

    def label(self, teacher: Teacher, rng: np.random.Generator, progress: Progress) -> Labelled:
        # A teacher of numbers goes far astray on rows unlike any real one, which borrowing values can make.
        problem, count = self.problem, self._affordable_rows(times_as_slow=2)
        made = like_neighbours(problem, teacher.forest.leaves, count, count, rng)
        answers = np.append(problem.answers, teacher.estimates(made.columns, progress)[:, 0])
        return Labelled(
            made, np.arange(len(answers)), answers, np.append(2 * self._real_weights(count), np.ones(count))
        )

    def charged(self, leaves: Floats, losses: Floats) -> Floats:
        return _spreads(losses) + _SPREAD_PER_DOUBLING * _doublings(leaves)


class ForClasses(Aim):
    """Where only wrong classes count, the teacher's verdicts lead splits straight to the boundary between them."""

    def rows_in_a_leaf(self, greedy: SizeCurve) -> float:
        """Where classes are clean one row will do. It takes more for each 4% of errors, if the table has them."""
        return min(25 * greedy.validated.min(), self._observed_rows / 100, _ROWS_IN_A_NOISY_LEAF - 1) // 1

    def fewest_leaves(self, greedy: SizeCurve) -> int:
        """No tree should be so small that real rows show it to be clearly worse than the best size."""
        best = greedy.validated.min()
        margin = 2 * np.sqrt(best * (1 - best) / self._observed_rows)
        return int(greedy.leaves[np.argmax(greedy.validated <= best + margin)])

    def label(self, teacher: Teacher, rng: np.random.Generator, progress: Progress) -> Labelled:
        problem, count = self.problem, self._affordable_rows()
        made = like_neighbours(problem, teacher.forest.leaves, count, count // 2, rng)
        estimates = teacher.estimates(made.columns, progress)
        # A synthetic row counts less near the boundary, where the teacher is least sure.
        second, first = np.partition(estimates, -2, axis=1)[:, -2:].T
        sureness = np.sqrt(np.minimum(first - second, 1))
        # In quarters, since the grower looks up the logarithms of whole numbers.
        weights = np.rint(4 * np.append(self._real_weights(count), sureness))
        answers, rows = np.append(problem.answers, estimates.argmax(axis=1)), np.flatnonzero(weights)
        return Labelled(made, rows, answers[rows].astype(np.int32), weights[rows])

    def charged(self, leaves: Floats, losses: Floats) -> Floats:
        return losses + _ERRORS_PER_DOUBLING * _doublings(leaves)


class _FromProbabilities(Aim):
    """The student learns the teacher's probabilities for the real rows."""

    def teacher(self, rng: np.random.Generator, progress: Progress) -> Teacher:
        return Teacher(self.problem, rng, progress, calibrated=True)

    @property
    def can_afford_teacher(self) -> bool:
        return self._affordable_rows() >= 2 * len(self.problem)

    def _as_two_rows(
        self, made: Synthetic, estimates: Floats, weights: Floats, rng: np.random.Generator
    ) -> Labelled:
        """Each row as its likeliest class, and with the rest of its weight as another, drawn by its probability."""
        everyone, first, others = np.arange(len(estimates)), estimates.argmax(axis=1), estimates.copy()
        others[everyone, first] = 0
        reach = others.cumsum(axis=1)
        second = (reach > rng.random((len(reach), 1)) * reach[:, -1:]).argmax(axis=1)
        shares = np.append(estimates[everyone, first], reach[:, -1])
        kept = np.flatnonzero(shares > 1e-6)
        rows = kept % len(everyone)
        return Labelled(
            made, rows, np.append(first, second).astype(np.int32)[kept], shares[kept] * weights[rows]
        )


class ForRates(_FromProbabilities):
    def teacher(self, rng: np.random.Generator, progress: Progress) -> Teacher:
        return Teacher(self.problem, rng, progress, calibrated=True, coarse=len(self.problem) > _PLENTY)

    @property
    def can_afford_teacher(self) -> bool:
        """A rate rests on its cases, so a long table with few of them still needs help."""
        return super().can_afford_teacher and self.problem.loss_of_guessing * self._observed_rows <= _PLENTY

    def label(self, teacher: Teacher, rng: np.random.Generator, progress: Progress) -> Labelled:
        # Synthetic rows lie a little apart from real ones, and so would misstate a segment's rate.
        none = Synthetic([values[:0] for values in self.problem.values], np.empty(0, np.int64))
        # Leaning toward the forest ranks rows better, since its steps are ones that a tree can follow.
        estimates = np.average(
            [teacher.unseen_estimates, teacher.forest.unseen_estimates], axis=0, weights=(2, 1)
        )
        return self._as_two_rows(none, estimates, np.ones(len(self.problem)), rng)

    def charged(self, leaves: Floats, losses: Floats) -> Floats:
        return losses + _INFORMATION_PER_LEAF * losses[0] * leaves

    def distilled_alpha(self, path: PruningPath, teacher_loss: float, greedy: SizeCurve) -> float:
        """A leaf's rates are then counted from real rows, which costs half a nat for each."""
        per_row, n_rates = path.full.counts[0] / self._observed_rows, self.problem.target.width - 1
        return float(_INFORMATION_PER_LEAF * path.losses[0] + per_row * n_rates / np.log(4))


class ForWeighedClasses(_FromProbabilities):
    """Balanced classes, or mistakes that have costs."""

    def label(self, teacher: Teacher, rng: np.random.Generator, progress: Progress) -> Labelled:
        problem, count = self.problem, _FEWEST_TIMES_REAL * _PRIOR_ROWS
        made, unseen = like_classmates(problem, count, rng), teacher.unseen_estimates
        said, own = teacher.estimates(made.columns, progress), problem.target.as_estimates(problem.answers)
        # The less the teacher knows, the more a synthetic row keeps the class that it was made from.
        doubt = np.square(unseen - own).sum() / (np.square(own - own.mean(axis=0)).sum() or 1.0)
        said += min(np.sqrt(doubt), 1) * (own[made.sources] - said)
        weights = np.repeat([1.0, _PRIOR_ROWS / count], [len(problem), count])
        return self._as_two_rows(made, np.vstack([unseen, said]), weights, rng)

    def charged(self, leaves: Floats, losses: Floats) -> Floats:
        return losses + _ERRORS_PER_DOUBLING * self._typical_mistake * _doublings(leaves)

    @property
    def _typical_mistake(self) -> float:
        """What it costs to get a row wrong, on average."""
        problem, matrix = self.problem, self.problem.target.error_costs
        if matrix is None:
            return 1.0
        at_stake = np.abs(matrix - matrix.diagonal()[:, None]).sum(axis=1) / max(len(matrix) - 1, 1)
        weights = problem.target.balanced_weights(problem.answers, problem.weights)
        return float(np.average(at_stake[problem.answers], weights=weights)) or 1.0


class ForTotalCost(ForWeighedClasses):
    """Tests and mistakes both cost money, and size costs none. But each leaf learns about a mistake by chance."""

    def trusts(self, teacher_loss: float, greedy: SizeCurve) -> bool:
        return True

    def ways_to_grow(self, rows: Problem) -> list[Problem]:
        """The total tells how far to lean toward cheap tests, unless the user has said."""
        settings = self.problem.settings
        is_users_own = (settings.cost_rule, settings.cost_weight) != ("eg2", 1)
        return [rows] if is_users_own else [bias.applied_to(rows) for bias in _COST_BIASES]

    def charged(self, leaves: Floats, losses: Floats) -> Floats:
        return losses + self._typical_mistake / self._observed_rows * leaves

    def distilled_alpha(self, path: PruningPath, teacher_loss: float, greedy: SizeCurve) -> float:
        return float(self._typical_mistake * path.full.counts[0] / self._observed_rows)


def aim_of(problem: Problem) -> Aim:
    target = problem.target
    if target.is_numeric:
        return ForNumbers(problem)
    if isinstance(target, Rates):
        return ForRates(problem)
    if problem.costs and target.loses_money:
        return ForTotalCost(problem)
    is_plain = target.class_weights is None and target.error_costs is None
    return ForClasses(problem) if is_plain else ForWeighedClasses(problem)


def _believed_losses(path: PruningPath, teacher_loss: float, greedy: SizeCurve) -> Floats:
    """The student's rows flatter their teacher. Its gain on unseen rows says how much of theirs to believe."""
    losses, guess = path.totals(path.losses, path.steps()) / path.full.counts[0], greedy.training[0]
    belief = min((guess - teacher_loss) / (losses[0] - losses.min() or 1.0), 1.0)
    return guess - belief * (losses[0] - losses)


def _spreads(squared_errors: Floats) -> Floats:
    """RMSE as a share of the root's."""
    return np.sqrt(np.maximum(squared_errors, 0) / (squared_errors[0] or 1.0))


def _doublings(leaves: Floats) -> Floats:
    return np.log2(leaves + _LEAVES_AT_A_GLANCE)


def _alpha_at(path: PruningPath, charged: Floats) -> float:
    """An alpha at which the path has the size that is charged least."""
    alphas = path.alphas[(path.alphas > 0) & (path.alphas < np.inf)]
    lowest, highest = (alphas.min() / 2, alphas.max() * 2) if len(alphas) else (1.0, 1.0)
    return float(np.clip(path.steps()[charged.argmin()], lowest, highest) * path.losses[0])


def telling_leaves(problem: Problem, path: PruningPath) -> Floats:
    """At each step, the leaves that are left once real rows have labelled them and alike ones have merged."""
    if not problem.target.merges_alike:
        return path.totals(np.ones(len(path.full)), path.steps())
    real = recounted(problem.tree(path.full.nodes), problem)
    shape, everyone = real.shape, np.arange(len(real))
    changes_answer = shape.sums_over_children(real.decisions != real.decisions[shape.parent]) > 0
    # A split tells something until the last split at or beneath it that changes the answer is cut.
    spans = np.column_stack([everyone, shape.end]).ravel()
    lasts_until = np.maximum.reduceat(np.append(np.where(changes_answer, path.alphas, 0), 0), spans)[::2]
    parts_rows = shape.sums_over_children(real.counts > 0) > 1
    return 1 + np.searchsorted(np.sort(-lasts_until[parts_rows]), -path.steps()).astype(np.float64)
