"""The steps of the search, in order."""

from dataclasses import replace

import numpy as np

from dtengine.grow.full_tree import grow_trees
from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted, tally
from dtengine.kernels.compiled import Floats
from dtengine.learners.distilled.branch import leaf_losses
from dtengine.learners.distilled.drafts import greedy_curve, plain_draft, taught_draft
from dtengine.learners.distilled.improve import improved
from dtengine.learners.distilled.pairs import hidden_root
from dtengine.learners.distilled.size import proven_size
from dtengine.learners.learner import Learner, Model
from dtengine.progress import Progress
from dtengine.prune.finish import finished
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve, cross_validated
from dtengine.tree.nodes import Nodes
from dtengine.tree.tree import Tree

_CELLS_FOR_LOOKING_AHEAD = 5_000_000
_CELLS_FOR_A_QUICK_TREE = 500_000
_FEWEST_ROWS_FOR_A_QUICK_TREE = 200
_ROWS_FOR_EVERY_FOLD = 10_000
_FOLDS = 5
_SHARE_WORTH_OFFERING = 0.005
_RIVALS = 4
_NODES_IMPROVED = 32


class Distilled(Learner):
    doing = "Improving the tree"

    def suits(self, problem: Problem) -> bool:
        """The search counts plain errors on two-way splits. Settings that ask for more get the greedy tree."""
        settings, target = problem.settings, problem.target
        return bool(
            settings.search
            and (settings.prune, settings.categories, settings.missing)
            == ("cost_complexity", "groups", "learned")
            and settings.criterion in ("gain", "variance")
            and not (
                settings.penalize_cuts
                or settings.one_se
                or settings.min_support
                or (settings.min_leaf or 0) > 1
            )
            and not (problem.costs or problem.locked_prefix)
            and target.class_weights is None
            and target.error_costs is None
            and problem.inputs
        )

    def fit(self, problem: Problem, progress: Progress) -> Model:
        path, price = _search(problem.with_settings_fixed(), progress)
        leaves = problem.settings.leaves
        return Model.of(problem, finished(path.with_at_most(leaves) if leaves else path.at(price), problem))

    def size_curve(self, problem: Problem, progress: Progress) -> SizeCurve:
        """The search is repeated without each fold."""

        def paths(parts: list[Problem], step: Progress) -> list[PruningPath]:
            steps = (step.part(i / len(parts), (i + 1) / len(parts)) for i in range(len(parts)))
            return [_search(part.with_settings_fixed(), next(steps))[0] for part in parts]

        rounds = _FOLDS if len(problem) <= _ROWS_FOR_EVERY_FOLD else 1
        return cross_validated(problem, _FOLDS, paths, progress, rounds)

    def preview(self, problem: Problem, progress: Progress) -> Model:
        """A greedy tree from a sample."""
        share = max(_CELLS_FOR_A_QUICK_TREE / len(problem.inputs), _FEWEST_ROWS_FOR_A_QUICK_TREE) / len(
            problem
        )
        sample = problem.with_settings_fixed().part(problem.resampler.sample(share)) if share < 1 else problem
        curve = greedy_curve(sample.using(folds=_FOLDS), progress)
        tree = curve.tree_at(proven_size(sample, curve))
        return Model.of(problem, finished(recounted(tree, problem) if share < 1 else tree, problem), curve)


def _search(problem: Problem, progress: Progress) -> tuple[PruningPath, float]:
    """Every size of the best tree found, with real rows' counts, and the price that picks the best size."""
    if problem.digest not in problem.searches:
        problem.searches[problem.digest] = _search_anew(problem, progress)
    nodes, prices, price = problem.searches[problem.digest]
    return PruningPath(problem.tree(nodes), prices), price


def _search_anew(problem: Problem, progress: Progress) -> tuple[Nodes, Floats, float]:
    root = hidden_root(problem, progress.part(0, 0.05))
    curve = greedy_curve(problem.around(root) if root else problem, progress.part(0.05, 0.25))
    draft = None if root else taught_draft(problem, curve, progress.part(0.25, 0.5))
    draft = draft or plain_draft(problem, curve)

    rows, nodes = draft.rows, _with_locks(draft.tree.nodes, on_splits=False)
    if len(rows) * len(rows.inputs) <= _CELLS_FOR_LOOKING_AHEAD:
        nodes = improved(
            rows, len(problem), nodes, draft.price, _RIVALS, _NODES_IMPROVED, progress.part(0.5, 0.85)
        )
    nodes = improved(rows, len(problem), nodes, draft.price, 0, _NODES_IMPROVED, progress.part(0.85, 0.95))

    # Growing on from its leaves gives the sizes above the best one.
    best = rows.tree(_with_locks(nodes, on_splits=True))
    least_loss = min(draft.price, _SHARE_WORTH_OFFERING * leaf_losses(rows, nodes.stats[:1])[0])
    [full] = grow_trees([rows.around(best)], progress.part(0.95, 1), least_loss)
    full = _without_empty_branches(rows.tree(_with_locks(full.nodes, on_splits=False)), problem)
    taught = PruningPath(rows.tree(replace(full.nodes, stats=tally(full, rows))))
    real = recounted(problem.tree(full.nodes), problem)
    return real.nodes, taught.alphas, draft.price / (taught.losses[0] or 1.0)


def _with_locks(nodes: Nodes, on_splits: bool) -> Nodes:
    return replace(nodes, locked=(nodes.n_branches > 0) & on_splits)


def _without_empty_branches(tree: Tree, problem: Problem) -> Tree:
    """A split that sends every real row one way gives its place to that branch."""
    is_empty = tree.target.weight(tally(tree, problem)) == 0
    is_idle = tree.shape.sums_over_children(is_empty) > 0
    return replace(tree, nodes=tree.nodes.kept(np.logical_not(is_empty | is_idle)))
