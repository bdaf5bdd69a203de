"""Cross-validation and holdout: the whole method is repeated without the rows that it is scored on."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dtengine.costs.prices import CostsLike
from dtengine.data.table import Rows
from dtengine.evaluation.rounds import FEWEST_ROWS, latest_rounds, rounds_for
from dtengine.evaluation.scorecards.registry import scorecard_for
from dtengine.evaluation.scorecards.scorecard import Measure, Scorecard
from dtengine.evaluation.shrinkage import ShrinkageSearch
from dtengine.grow.folds import ENOUGH_HELD_OUT, Round, Rounds
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.learners.fit import solve
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.learners.learner import Model
from dtengine.objectives.objective import Objective
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings, WeightKind
from dtengine.stats.intervals import Estimate, Groups, design_effect, mean_interval, wilson_interval
from dtengine.stats.weights import ess_per_weight, weights_text
from dtengine.threads import cached_property, thread_map
from dtengine.tree.tree import Tree

DRIFTED = "The test rows differ from the training rows."
_CHECKING = "Checking on unseen rows"
_TWO_LOOKS = 2.24 / 1.96
"""Bonferroni's widening of a 95% margin for two tests."""


class Predictions(NamedTuple):
    """For each row: a class code or number, the probabilities or mean behind it, and what its tests cost."""

    decisions: NDArray[Any]
    estimates: Floats
    costs: Floats


class Predictor(Protocol):
    """Anything but a tree that can be scored like one."""

    def predictions(self, problem: Problem) -> Predictions: ...


Learn = Callable[[Problem, Progress], Tree | Predictor]


@dataclass(frozen=True, eq=False)
class Validation:
    """What was predicted for the scored rows. Each array has an entry per such row."""

    target: Objective
    scheme: str
    rows: Ints
    """Positions in the table."""
    answers: NDArray[Any]
    weights: Floats
    guesses: NDArray[Any]
    """The blind guess: one answer for every row."""
    decisions: NDArray[Any]
    estimates: Floats
    costs: Floats
    unseen: bool = True
    """False when these rows helped to make the tree, so that the figures are training figures."""
    weight_kind: WeightKind = "survey"
    round_sizes: tuple[int, ...] = ()
    """How many of the rows each round's tree scored, in order. Empty counts as one round."""
    groups: Groups = None
    is_latest: bool = False
    """Whether the method was repeated on earlier rows, to be scored on the latest."""
    other_test: str = ""
    """A sentence on the test that did not give these figures, where both folds and the latest rows were tried."""
    shrinkage: float | None = None
    """The strength for `shrunk_means` that suited the scored rows best."""
    drift: str = ""
    """Sentences on how a test file's rows differ from the training rows, if they do."""

    @property
    def scorecard(self) -> Scorecard:
        return scorecard_for(self.target)

    @cached_property
    def guessed(self) -> "Validation":
        """With the same answer, and the same estimates, for every row."""
        alike = np.broadcast_to(self.estimates[:1], self.estimates.shape)
        return replace(self, decisions=self.guesses, estimates=alike)

    @cached_property
    def effective_rows(self) -> float:
        """By the weights alone."""
        return float(self.weights.sum()) * ess_per_weight(self.weights, self.weight_kind)

    @property
    def errors(self) -> Floats:
        """For each row its squared error, or 1 if its class is wrong, whatever that costs."""
        return self.target.errors(self.answers, self.decisions)

    @cached_property
    def accuracy(self) -> float:
        return self._mean(self.decisions == self.answers)

    @property
    def majority_accuracy(self) -> float:
        return self.guessed.accuracy

    @cached_property
    def rmse(self) -> float:
        return math.sqrt(self._mean((self.decisions - self.answers) ** 2))

    @property
    def mean_guess_rmse(self) -> float:
        return self.guessed.rmse

    @cached_property
    def mean_cost(self) -> float:
        """Of the tests alone."""
        return self._mean(self.costs)

    @cached_property
    def mean_error_cost(self) -> float:
        matrix = self.target.error_costs
        return 0.0 if matrix is None else self._mean(matrix[self.answers, self.decisions])

    @property
    def frontier_accuracy(self) -> float:
        """On the cost frontier's scale: 1 for no loss, and 0 for the objective's reference loss."""
        target, answers = self.target, self.answers
        loss = target.balanced_weights(answers, self.weights) @ target.forecast_losses(
            answers, target.forecasts(self)
        )
        return float(1 - loss / (target.reference_loss(answers, self.weights)[1] or 1.0))

    @cached_property
    def score(self) -> float:
        """The headline figure, such as accuracy or RMSE."""
        return self.scorecard.score(self)

    @property
    def score_text(self) -> str:
        return self.scorecard.score_text(self.score)

    @cached_property
    def headline(self) -> Measure:
        return self.scorecard.headline(self)

    @cached_property
    def beats_guess(self) -> bool:
        return self.lead_over(self.guessed).low > 0

    @property
    def rows_text(self) -> str:
        return "unseen rows" if self.unseen else "training rows"

    @cached_property
    def basis(self) -> str:
        """The scheme, and the kind of weights if there are any."""
        if self.target.exposure:
            return f"{self.scheme}, per unit of “{self.target.exposure}”"
        return self.scheme + f", with {weights_text(self.weight_kind)}" * bool((self.weights != 1).any())

    @property
    def where(self) -> str:
        """What ends "tested on"."""
        return f"{self.rows_text} ({self.basis})"

    @cached_property
    def summary(self) -> str:
        figures = f"{self.score_text} on {self.where}; {self.scorecard.guess_text(self)}"
        return f"{figures}. {self.drift}" if self.drift else figures

    def figures(self) -> dict[str, Any]:
        names = "mean_cost", "mean_error_cost", "weight_kind"
        figures = self.scorecard.figures(self) | {name: getattr(self, name) for name in names}
        return {"scheme": self.scheme, "unseen": self.unseen, "rows": len(self.rows)} | figures

    def lead_over(self, other: "Validation") -> Estimate:
        return self.scorecard.lead(self, other)

    def mean_of(self, values: Floats) -> Estimate:
        return mean_interval(values, self.weights, self.effective_rows, self.groups)

    def share_of(self, hits: Flags, among: NDArray[Any] | slice = slice(None)) -> Estimate:
        """The share of hits among all rows or some, with Wilson's interval for what those rows are worth."""
        hits, weights = hits[among], self.weights[among]
        share = float(np.average(hits, weights=weights))
        count = float(weights.sum()) * ess_per_weight(weights, self.weight_kind)
        count /= design_effect(hits, weights, None if self.groups is None else self.groups[among])
        return Estimate(share, *wilson_interval(share * count, count))

    def amount_of(self, values: Floats) -> Estimate:
        """A mean that cannot be negative."""
        return self.mean_of(values).through(lambda value: max(value, 0.0))

    def _mean(self, values: NDArray[Any]) -> float:
        return float(np.average(values, weights=self.weights))


def validate(
    rows: Rows,
    target: str,
    settings: Settings,
    costs: CostsLike = None,
    progress: Progress = SILENT,
    model: Model | None = None,
) -> Validation | None:
    """None when there are too few rows to hold any out. A `model` is one built from these same arguments."""
    problem = Problem.of(rows, target, settings, costs, progress.part(0, 0.05, _CHECKING))
    return validate_problem(problem, progress.part(0.05, 1, _CHECKING), model=model)


def is_blind_to(problem: Problem, model: Model | None) -> bool:
    """Whether rows are kept aside that had no part in this very model."""
    return bool(model and problem.kept_aside and model.holdout_fingerprint == problem.holdout_fingerprint)


def training_figures(why: str, problem: Problem, learned: Tree | Predictor) -> Validation:
    return replace(validate_rounds(why, [(problem, problem)], learn=lambda *_: learned), unseen=False)


def validate_problem(
    problem: Problem, progress: Progress = SILENT, learn: Learn | None = None, model: Model | None = None
) -> Validation | None:
    """The one figure for a tree: on rows kept aside or in folds, or on the latest rows if they do worse.

    A person's choices cannot be repeated in folds, so if they saw every row, there are only training figures.
    """
    is_blind = is_blind_to(problem, model)
    if model and model.is_edited and not is_blind:
        return training_figures("shaped by hand", problem, model.tree)
    if len(problem) < FEWEST_ROWS and not problem.kept_aside:
        return None
    problem = problem.remembering(model.searches).around(model.tree) if model else problem
    usual = rounds_for(problem)
    latest, tested = latest_rounds(problem, usual), set[str]()

    def on_latest(rounds: Rounds, step: Progress) -> Validation:
        return replace(validate_rounds(*rounds, step, learn), is_latest=True)

    def watched(step: Progress) -> Iterator[Tree | Predictor]:
        for learned in [model.tree] if model and is_blind else _learned(usual.each, step, learn):
            tested.update(learned.tested if isinstance(learned, Tree) else ())
            yield learned

    if latest is None:
        return _scored(*usual, watched(progress))
    if problem.asked.latest:
        return on_latest(latest, progress)
    middle = len(usual.each) / (len(usual.each) + len(latest.each))
    found = _scored(*usual, watched(progress.part(0, middle)))
    later = on_latest(latest, progress.part(middle, 1))
    return worse_of(found, later, bool(problem.timeline and problem.timeline.name in tested))


def worse_of(found: Validation, later: Validation, splits_on_time: bool) -> Validation:
    """The usual figures, unless those of the latest rows are clearly worse. Either names the other."""
    if _is_worse(later, found, splits_on_time):
        remark = f"Rows of all periods give {found.score_text} ({found.scheme}), but new rows come later."
        return replace(later, other_test=f"{remark} The latest rows do worse, so the figures are theirs.")
    return replace(
        found, other_test=f"Tested on {later.scheme} too: {later.score_text}, which is not clearly worse."
    )


def _is_worse(later: Validation, usual: Validation, splits_on_time: bool) -> bool:
    """Clearly so in the score or in its lead over a blind guess, since the guess may itself do better later.

    A lead that rests on splits in time must show on the latest rows too, if they are enough to show it.
    """
    sign = -1 if usual.scorecard.lower_is_better else 1
    scores = [each.headline.estimate.through(lambda score: sign * score) for each in (later, usual)]
    leads = [each.lead_over(each.guessed) for each in (later, usual)]
    # A few rows that happen to agree show no spread, so theirs is taken as at least that of the usual rows.
    widening = math.sqrt(usual.effective_rows / later.effective_rows)

    def margins(own: Estimate, other: Estimate) -> tuple[float, float]:
        usual_margin = other.value - other.low
        return max(own.high - own.value, widening * usual_margin), usual_margin

    is_clear = any(
        other.value - own.value > _TWO_LOOKS * math.hypot(*margins(own, other))
        for own, other in (scores, leads)
    )
    lead, usual_lead = leads[0].value, leads[1].value
    could_show = usual_lead > margins(*leads)[0]
    has_no_lead = usual.beats_guess and could_show and not later.beats_guess and lead < usual_lead / 2
    return is_clear or (splits_on_time and has_no_lead)


def _grown(training: Problem, progress: Progress) -> Tree:
    return solve(training, progress).tree


def validate_rounds(
    scheme: str, rounds: Sequence[Round], progress: Progress = SILENT, learn: Learn | None = None
) -> Validation:
    return _scored(scheme, rounds, _learned(rounds, progress, learn))


def _learned(rounds: Sequence[Round], progress: Progress, learn: Learn | None) -> Iterable[Tree | Predictor]:
    trainings = [training for training, _ in rounds]
    if learn is None and len(rounds) > 1 and len(trainings[0]) <= ENOUGH_HELD_OUT:
        # Much of a small table's search is Python, which leaves a core idle unless another round runs beside it.
        return thread_map(lambda training: _grown(training, progress.unheard()), trainings, progress)
    return ((learn or _grown)(training, step) for training, step in progress.parts(trainings))


def _scored(scheme: str, rounds: Sequence[Round], learnings: Iterable[Tree | Predictor]) -> Validation:
    first, scored = rounds[0][0], []
    shrinkage = ShrinkageSearch(first)
    for (_, held_out), learned in zip(rounds, learnings, strict=True):
        if isinstance(learned, Tree):
            shrinkage.add(learned, held_out)
        said = (
            predictions_of(learned, held_out) if isinstance(learned, Tree) else learned.predictions(held_out)
        )
        scored.append((held_out.rows, held_out.answers, held_out.weights, *said))
    rows, answers, weights, decisions, estimates, costs = map(np.concatenate, zip(*scored, strict=True))
    # From the scored rows. Under stratification a class is commonest in training just when it is rarest in
    # the test, so each round's training majority would do worse than chance.
    guesses = np.full(len(rows), first.target.guess(answers, weights))
    leak = preprocessing_leakage(first.inputs)
    scheme = f"{scheme}; {leak}" if leak else scheme
    arrays = rows, answers, weights, guesses, decisions, estimates, costs
    sizes, groups = tuple(len(held_out) for _, held_out in rounds), rounds[0][1].groups_of(rows)
    about = not leak, first.asked.weight_kind, sizes, groups
    return Validation(first.target, scheme, *arrays, *about, shrinkage=shrinkage.best)


def predictions_of(tree: Tree, problem: Problem) -> Predictions:
    visits = problem.route(tree)
    return Predictions(tree.decide(visits), visits.blend(tree.estimates), tree.paid_for(visits))
