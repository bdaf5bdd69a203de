"""ID3 (Quinlan 1986), C4.5 (Quinlan 1993) and CART (Breiman and others 1984): grow greedily, then prune."""

from dtengine.grow.full_tree import grow_trees
from dtengine.grow.problem import Problem
from dtengine.learners.learner import Learner, Model
from dtengine.progress import Progress
from dtengine.prune.bottom_up import prune_chi2, prune_reduced_error
from dtengine.prune.finish import finished
from dtengine.prune.pessimistic import prune_pessimistic
from dtengine.prune.size_curve import size_curve
from dtengine.tree.tree import Tree


class Greedy(Learner):
    is_greedy = True

    def suits(self, problem: Problem) -> bool:
        return True

    def fit(self, problem: Problem, progress: Progress) -> Model:
        settings = problem.settings
        if settings.prune != "cost_complexity" and not settings.leaves:
            return Model.of(problem, finished(_pruned_by_test(problem, progress), problem))
        curve = size_curve(problem, progress)
        if settings.leaves:
            tree = curve.path.with_at_most(settings.leaves)
        else:
            tree = curve.path.at(curve.prices[curve.recommended(bool(settings.one_se))])
        return Model.of(problem, finished(tree, problem), curve)


def _pruned_by_test(problem: Problem, progress: Progress) -> Tree:
    settings = problem.settings
    if settings.prune == "reduced_error" and len(problem) > 1:
        is_held_out = problem.resampler.sample(settings.holdout)
        [tree] = grow_trees([problem.part(~is_held_out)], progress)
        return prune_reduced_error(tree, problem.part(is_held_out))
    growing = 0.3 if settings.raise_subtrees and settings.prune == "pessimistic" else 1
    [tree] = grow_trees([problem], progress.part(0, growing))
    if settings.prune == "chi2":
        return prune_chi2(tree, settings.max_p, problem.ess_per_weight)
    return (
        prune_pessimistic(tree, problem, progress.part(growing, 1))
        if settings.prune == "pessimistic"
        else tree
    )
