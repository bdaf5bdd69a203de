"""The steps of the search, in order."""

import hashlib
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
from dtengine.learners.model import Model
from dtengine.progress import Progress
from dtengine.prune.finish import finished
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve, cross_validated
from dtengine.resampling.resampler import sample_mask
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


def is_searched(problem: Problem) -> bool:
    """The search counts plain errors on two-way splits. Settings that ask for more get the greedy tree."""
    settings, target = problem.settings, problem.target
    return bool(
        settings.search
        and (settings.prune, settings.categories, settings.missing)
        == ("cost_complexity", "groups", "learned")
        and settings.criterion in ("gain", "variance")
        and not (
            settings.penalize_cuts or settings.one_se or settings.min_support or (settings.min_leaf or 0) > 1
        )
        and not (problem.costs or problem.skeleton)
        and target.class_weights is None
        and target.error_costs is None
        and problem.inputs
    )


def searched_model(problem: Problem, progress: Progress) -> Model:
    ladder, price = _search(problem.with_settings_fixed(), progress)
    leaves = problem.settings.leaves
    tree = finished(ladder.with_at_most(leaves) if leaves else ladder.at(price), problem)
    return Model(tree, problem.settings, None, problem.holdout_fingerprint, ladder, problem.searches)


def quick_model(problem: Problem, progress: Progress) -> Model:
    """A greedy tree from a sample, to show while the search runs."""
    share = max(_CELLS_FOR_A_QUICK_TREE / len(problem.inputs), _FEWEST_ROWS_FOR_A_QUICK_TREE) / len(problem)
    sample = problem.with_settings_fixed().part(sample_mask(problem, share)) if share < 1 else problem
    curve = greedy_curve(sample.using(folds=_FOLDS), progress)
    tree = curve.tree_at(proven_size(sample, curve))
    tree = finished(recounted(tree, problem) if share < 1 else tree, problem)
    return Model(tree, problem.settings, curve, problem.holdout_fingerprint)


def searched_curve(problem: Problem, ladder: PruningPath | None, progress: Progress) -> SizeCurve:
    """The search repeated without each fold. `ladder` is the whole problem's, if it is at hand."""

    def ladders(parts: list[Problem], step: Progress) -> list[PruningPath]:
        return [
            ladder
            if ladder and not i
            else _search(part.with_settings_fixed(), step.part(i / len(parts), (i + 1) / len(parts)))[0]
            for i, part in enumerate(parts)
        ]

    return cross_validated(
        problem, _FOLDS, ladders, progress, _FOLDS if len(problem) <= _ROWS_FOR_EVERY_FOLD else 1
    )


def _search(problem: Problem, progress: Progress) -> tuple[PruningPath, float]:
    """Every size of the best tree found, with real rows' counts, and the price that picks the best size."""
    if (key := _digest(problem)) not in problem.searches:
        problem.searches[key] = _search_anew(problem, progress)
    nodes, prices, price = problem.searches[key]
    return PruningPath(problem.tree(nodes), prices), price


def _digest(problem: Problem) -> bytes:
    columns = [(each.kind, len(each.labels)) for each in (*problem.inputs, problem.outcome)]
    digest = hashlib.sha256(repr((columns, replace(problem.settings, leaves=None, max_leaves=None))).encode())
    for values in (*problem.values, problem.outcome.values, problem.rows, problem.weights):
        digest.update(np.ascontiguousarray(values).data)
    return digest.digest()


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
    return real.nodes, taught.prices, draft.price / (taught.losses[0] or 1.0)


def _with_locks(nodes: Nodes, on_splits: bool) -> Nodes:
    return replace(nodes, locked=(nodes.n_branches > 0) & on_splits)


def _without_empty_branches(tree: Tree, problem: Problem) -> Tree:
    """A split that sends every real row one way gives its place to that branch."""
    is_empty = tree.target.weight(tally(tree, problem)) == 0
    is_idle = tree.shape.sums_over_children(is_empty) > 0
    return replace(tree, nodes=tree.nodes.kept(np.logical_not(is_empty | is_idle)))
