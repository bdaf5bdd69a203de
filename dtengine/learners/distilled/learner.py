"""The steps of the automatic search, in order."""

from dataclasses import replace

import numpy as np

from dtengine.grow.folds import ENOUGH_HELD_OUT, FOLDS, folds_of, validation_rounds
from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.kernels.compiled import Floats
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.learners.distilled.aims import aim_of
from dtengine.learners.distilled.drafts import best_path, continued, negligible_loss
from dtengine.learners.distilled.pairs import hidden_pairs
from dtengine.learners.distilled.student import student_of
from dtengine.learners.learner import Learner, Model
from dtengine.progress import Progress
from dtengine.prune.finish import finished
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve, cross_validated, greedy_paths
from dtengine.threads import thread_map
from dtengine.tree.nodes import Nodes

_MOST_ROWS = 1_000_000
"""A larger table is searched on a sample, and then counted in full."""
_CELLS_FOR_A_PREVIEW = 500_000


class Distilled(Learner):
    doing = "Improving the tree"

    def suits(self, problem: Problem) -> bool:
        locked = problem.locked_prefix
        shares_rows = locked is not None and (locked.nodes.missing_branch == EVERY_BRANCH).any()
        return (
            problem.settings.distills
            and problem.target.is_distillable
            and bool(problem.inputs)
            and not shares_rows
        )

    def fit(self, problem: Problem, progress: Progress) -> Model:
        if leaves := problem.settings.leaves:
            tree = _every_size(problem, progress).with_at_most(leaves)
        else:
            path, alpha = _search(problem, progress)
            tree = path.at(alpha)
        return Model.of(problem, finished(tree, problem))

    def size_curve(self, problem: Problem, progress: Progress) -> SizeCurve:
        """From the searches that validation makes too."""

        def paths(parts: list[Problem], step: Progress) -> list[PruningPath]:
            return thread_map(lambda part: _every_size(part, step.unheard()), parts, step)

        rounds = validation_rounds(problem).each if len(problem) > 1 else []
        return cross_validated(problem, rounds, paths, progress)

    def preview(self, problem: Problem, progress: Progress) -> Model:
        """A greedy tree from a sample."""
        sample = _sample(problem, max(_CELLS_FOR_A_PREVIEW / len(problem.inputs), 200) / len(problem))
        curve = _greedy_curve(sample, progress)
        tree = curve.path.at(aim_of(sample).validated_alpha(curve) / (curve.path.losses[0] or 1.0))
        return Model.of(problem, finished(recounted(tree, problem), problem), curve)


def _every_size(problem: Problem, progress: Progress) -> PruningPath:
    path, alpha = _search(problem, progress.part(0, 0.9))
    return continued(path, alpha, problem, progress.part(0.9, 1)) if problem.target.merges_alike else path


def _search(problem: Problem, progress: Progress) -> tuple[PruningPath, float]:
    """The sizes of the best tree found, with real rows' counts, and the alpha that picks the best size."""
    problem = problem.with_settings_fixed()
    if problem.digest not in problem.searches:
        nodes, alphas, alpha = _search_anew(_sample(problem, _share_needed(problem)), progress)
        problem.searches[problem.digest] = recounted(problem.tree(nodes), problem).nodes, alphas, alpha
    nodes, alphas, alpha = problem.searches[problem.digest]
    return PruningPath(problem.tree(nodes), alphas), alpha


def _search_anew(problem: Problem, progress: Progress) -> tuple[Nodes, Floats, float]:
    pairs = hidden_pairs(problem, progress.part(0, 0.1))
    greedy = _greedy_curve(problem.around(pairs) if pairs else problem, progress.part(0.1, 0.3))
    enough = aim_of(problem).rows_in_a_leaf(greedy) / problem.ess_per_weight
    aim = aim_of(problem.using(min_leaf=enough) if enough > problem.min_rows else problem)
    student = student_of(aim, greedy, progress.part(0.3, 0.8))
    full = greedy.path.full
    is_paired = full.nodes.locked & bool(pairs)
    full = replace(full, nodes=replace(full.nodes, locked=full.nodes.locked & ~is_paired))
    path, alpha = best_path(aim, student, full.nodes, greedy, progress.part(0.8, 1))
    alpha /= path.losses[0] or 1.0
    if pairs and not student:
        # The folds kept the pairs' splits at every size. Alpha falls to keep them, unless splits that were cut return.
        paired, others = PruningPath(full).alphas[is_paired], greedy.path.alphas
        alpha = others[others <= alpha].max(initial=paired[paired > 0].min(initial=2 * alpha) / 2)
    return path.full.nodes, path.alphas, alpha


def _greedy_curve(problem: Problem, progress: Progress) -> SizeCurve:
    rounds = folds_of(problem, min(problem.settings.folds or 0, FOLDS), ENOUGH_HELD_OUT)
    return cross_validated(problem, rounds, greedy_paths(negligible_loss(problem)), progress)


def _share_needed(problem: Problem) -> float:
    """Of the rows. A rare event needs more of them, so that the sample holds enough of its cases."""
    if len(problem) <= _MOST_ROWS or problem.target.is_numeric:
        return _MOST_ROWS / len(problem)
    cases = len(problem) - np.bincount(problem.answers).max()
    return max(_MOST_ROWS / len(problem), ENOUGH_HELD_OUT / max(int(cases), 1))


def _sample(problem: Problem, share: float) -> Problem:
    """Whole groups, weighted to stand for all rows."""
    fixed = problem.with_settings_fixed()
    return fixed.part(problem.resampler.sample(share), 1 / share) if share < 1 else problem
