"""Questions that take many trees to answer: which attributes matter, whether more rows would help, and how
stable the top splits are. Importance is by permutation (Breiman, Random Forests, 2001).
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from dtengine.data.text import value_text
from dtengine.evaluation.plan import EvaluationPlan, at_most
from dtengine.evaluation.rounds import FEWEST_ROWS
from dtengine.evaluation.validation import (
    Predictions,
    Validation,
    predictions_of,
    validate_rounds,
)
from dtengine.grow.full_tree import task_at
from dtengine.grow.grower import grow
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats
from dtengine.learners.fit import learner_for, solve
from dtengine.learners.learner import Model
from dtengine.progress import SILENT, Progress
from dtengine.resampling.resampler import Stream
from dtengine.threads import thread_map
from dtengine.tree.conditions import rule_text
from dtengine.tree.losses import input_gains
from dtengine.tree.outline import node_text
from dtengine.tree.tree import Tree

OTHER_TREES = (
    "The shuffling uses the trees that were grown without the test rows, which may test other attributes."
)
"""For a plan whose scored rows had a part in its model."""
_MOST_SCORED = 50_000
_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
RESAMPLES, _TREES = 50, 10
_SHARE_IN_A_BOOTSTRAP = 0.63
_LEVELS = 3
_ROWS_WORTH_THREADS = 10_000
_MOST_SPLITS = 10
_CATEGORIES_LISTED = 3
_COLUMNS = ["node", "where", "split", "recurs", "thresholds", "rival", "rival_share"]
_BY_SPLITS = (
    f"The rows at each top split are resampled {RESAMPLES} times, to see how often the same attribute is the "
    "best one to split on."
)
_BY_TREES = (
    f"This tree's splits were chosen together, so it is grown again on {_TREES} samples of the rows. A split "
    "recurs if the new tree asks most of its rows about the same attribute, sooner or later."
)


def gain_shares(tree: Tree) -> Floats:
    """For each input, its share of the impurity that the splits remove in training."""
    gains = input_gains(tree)
    return gains / (gains.sum() or 1.0)


def importance(plan: EvaluationPlan, tree: Tree, progress: Progress = SILENT) -> pd.DataFrame:
    """For each input: how much worse unseen rows do with it shuffled, and its share of this tree's gain."""
    rounds = [(training, at_most(scored, _MOST_SCORED)) for training, scored in plan.rounds]
    growing = progress.part(0, 0.8).parts(rounds)
    trees = {training: plan.learn(training, step) for (training, _), step in growing}

    def scored_with(shuffled: int | None) -> Validation:
        return plan.score(lambda training, _: _Shuffling(trees[training], shuffled), SILENT, rounds)

    intact, names = scored_with(None), [each.name for each in plan.problem.inputs]
    tested = {name for each in trees.values() for name in each.tested}
    losses = np.zeros((len(names), 3))
    for index, name in enumerate(progress.part(0.8, 1).each(names)):
        if name in tested:
            losses[index] = intact.lead_over(scored_with(index))
    frame = pd.DataFrame(losses, columns=["loss", "low", "high"]).assign(gain_share=gain_shares(tree))
    frame.insert(0, "attribute", names)
    return frame.sort_values(["loss", "gain_share"], ascending=False, kind="stable", ignore_index=True)


@dataclass(frozen=True)
class _Shuffling:
    """A tree that is told another row's value for one input."""

    tree: Tree
    shuffled: int | None

    def predictions(self, problem: Problem) -> Predictions:
        values = list(problem.values)
        if self.shuffled is not None:
            rng = problem.resampler.random(self.shuffled)
            column = values[self.shuffled] = values[self.shuffled].copy()
            # Drawn from the whole column, since a small fold has few values to swap.
            column[problem.rows] = rng.choice(column, len(problem))
        return predictions_of(self.tree, replace(problem, values=tuple(values)))


def learning_curve(plan: EvaluationPlan, progress: Progress = SILENT) -> pd.DataFrame:
    """For each number of rows: the headline figure on unseen rows, its interval, and that on training rows."""
    most = max(len(training) for training, _ in plan.rounds)
    sizes = sorted({min(max(round(share * most), FEWEST_ROWS), most) for share in _SHARES})
    ends = np.cumsum([0, *sizes]) / sum(sizes)
    points = []
    for number, size in enumerate(sizes):
        rounds = [(at_most(training, size), scored) for training, scored in plan.rounds]
        learn = partial(_grown, {})
        unseen = plan.score(learn, progress.part(*ends[number : number + 2]), rounds).headline
        seen = validate_rounds("", [(each, each) for each, _ in rounds], learn=learn).score
        points.append((size, *unseen.estimate, seen, unseen.guess))
    return pd.DataFrame(points, columns=["rows", "unseen", "low", "high", "training", "guess"])


def _grown(trees: dict[Problem, Tree], training: Problem, progress: Progress) -> Tree:
    if training not in trees:
        trees[training] = solve(training, progress).tree
    return trees[training]


Choice = tuple[int, float]
"""An attribute, or -1 for none, and its threshold."""


def stability(problem: Problem, model: Model, progress: Progress = SILENT) -> pd.DataFrame:
    """For each top split: the share of samples in which its attribute is chosen again, where the middle 90% of
    those thresholds lie, and the attribute that is most often chosen instead. `attrs["method"]` says how.
    """
    tree, problem = model.tree, problem.under(model.settings, problem.costs)
    splits = np.flatnonzero(~tree.shape.is_leaf & (tree.shape.depth < _LEVELS))
    top = splits[np.lexsort((-tree.counts[splits], tree.shape.depth[splits]))][:_MOST_SPLITS].tolist()
    is_whole = not learner_for(problem).is_greedy
    choices = (_in_other_trees if is_whole and top else _in_resamples)(problem, tree, top, progress)
    frame = pd.DataFrame([_summary(tree, *each) for each in zip(top, choices, strict=True)], columns=_COLUMNS)
    frame.attrs["method"] = _BY_TREES if is_whole else _BY_SPLITS
    return frame


def _in_resamples(problem: Problem, tree: Tree, top: list[int], progress: Progress) -> list[list[Choice]]:
    visits, found = problem.route(tree), []
    for node, step in progress.parts(top):
        resample = partial(_winner, replace(task_at(problem, tree, visits, node), levels=1), node)
        found.append(thread_map(resample, range(RESAMPLES), step, len(problem) > _ROWS_WORTH_THREADS))
    return found


def _in_other_trees(problem: Problem, tree: Tree, top: list[int], progress: Progress) -> list[list[Choice]]:
    visits = problem.route(tree)
    reaching = [visits.reaching(node, tree.shape)[0] for node in top]
    found: list[list[Choice]] = [[] for _ in top]
    for number, step in progress.parts(range(_TREES)):
        sample = problem.part(problem.resampler.sample(_SHARE_IN_A_BOOTSTRAP, Stream.STABILITY + number))
        other = solve(sample, step).tree
        leaves = problem.route(other).main_leaves()
        for node, rows, own in zip(top, reaching, found, strict=True):
            shares = other.shape.subtree_sums(np.bincount(leaves[rows], minlength=len(other))) / len(rows)
            own.append(_counterpart(tree, node, other, shares))
    return found


def _counterpart(tree: Tree, node: int, other: Tree, shares: Floats) -> Choice:
    """What the other tree tests, at any depth, for most of the node's rows. The node's own comes first.

    `shares` has the share of those rows at each node of the other tree.
    """
    own, tested = int(tree.nodes.attribute[node]), other.nodes.attribute
    above = tree.nodes.attribute[tree.shape.path(node)]
    for attribute in [own, *(each for each in dict.fromkeys(tested[shares > 0]) if each not in (-1, *above))]:
        asks = tested == attribute
        if shares[asks & ~other.shape.beneath(asks)].sum() > 0.5:
            cuts = other.nodes.threshold[asks & (shares >= shares[asks].max() / 2)].tolist()
            return int(attribute), min(cuts, key=lambda cut: abs(cut - float(tree.nodes.threshold[node])))
    return -1, np.nan


def _winner(task: GrowTask, node: int, sample: int) -> Choice:
    """The attribute and threshold that a bootstrap sample of the task's rows is split by."""
    assert task.reaching
    (positions, shares), resampler = task.reaching, task.problem.resampler
    draws = resampler.bootstrap(resampler.random(node, sample), positions)
    drawn = np.flatnonzero(draws)
    [growth] = grow([replace(task, reaching=(positions[drawn], np.multiply(shares, draws)[drawn]))])
    return int(growth.nodes.attribute[0]), float(growth.nodes.threshold[0])


def _summary(tree: Tree, node: int, winners: list[Choice]) -> tuple[object, ...]:
    own = int(tree.nodes.attribute[node])
    wins = Counter(attribute for attribute, _ in winners)
    cuts = [cut for attribute, cut in winners if attribute == own and np.isfinite(cut)]
    ends = np.quantile(cuts, [0.05, 0.95], method="nearest") if cuts else ()
    rival, rival_wins = next((pair for pair in wins.most_common() if pair[0] not in (own, -1)), (-1, 0))
    return (
        node,
        rule_text(tree.conditions(node), _CATEGORIES_LISTED),
        node_text(tree, node),
        wins[own] / len(winners),
        " to ".join(dict.fromkeys(value_text(tree.inputs[own], each) for each in ends)),
        tree.inputs[rival].name if rival_wins else "",
        rival_wins / len(winners),
    )
