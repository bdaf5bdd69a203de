"""The steps of the automatic search, in order."""

from dataclasses import replace

import numpy as np

from dtengine.grow.full_tree import grow_trees, grown_on
from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted, tally
from dtengine.kernels.compiled import Floats
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.learners.budget.cost_bias import CostBias
from dtengine.learners.distilled.aims import aim_of
from dtengine.learners.distilled.branch import Branch
from dtengine.learners.distilled.improve import improved
from dtengine.learners.distilled.pairs import hidden_root
from dtengine.learners.distilled.student import student_of
from dtengine.learners.learner import Learner, Model
from dtengine.progress import Progress
from dtengine.prune.finish import finished
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve, cross_validated, size_curve
from dtengine.tree.nodes import Nodes
from dtengine.tree.tree import Tree

_FOLDS = 5
_MANY_CELLS = 4_000_000
"""Above this, a table gets fewer folds and no lookahead."""
_NEGLIGIBLE_SHARE = 2e-5
"""A node with less of the root's loss than this could never earn a split its place."""
_COST_BIASES = (CostBias(4.0), CostBias(0.3), CostBias(0.03))

# These affect no finished tree at its recommended size.
_CELLS_FOR_A_PREVIEW, _FEWEST_ROWS_FOR_A_PREVIEW = 500_000, 200
_ROWS_FOR_EVERY_FOLD = 10_000
_SHARE_WORTH_OFFERING = 0.005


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
        path, alpha = _search(problem.with_settings_fixed(), progress)
        leaves = problem.settings.leaves
        return Model.of(problem, finished(path.with_at_most(leaves) if leaves else path.at(alpha), problem))

    def size_curve(self, problem: Problem, progress: Progress) -> SizeCurve:
        """The search is repeated without each fold."""

        def paths(parts: list[Problem], step: Progress) -> list[PruningPath]:
            return [_search(part.with_settings_fixed(), own)[0] for part, own in step.parts(parts)]

        rounds = _FOLDS if len(problem) <= _ROWS_FOR_EVERY_FOLD else 1
        return cross_validated(problem, _FOLDS, paths, progress, rounds)

    def preview(self, problem: Problem, progress: Progress) -> Model:
        """A greedy tree from a sample."""
        share = max(_CELLS_FOR_A_PREVIEW / len(problem.inputs), _FEWEST_ROWS_FOR_A_PREVIEW) / len(problem)
        sample = problem.with_settings_fixed().part(problem.resampler.sample(share)) if share < 1 else problem
        curve = _greedy_curve(sample, progress)
        tree = curve.path.at(aim_of(sample).validated_alpha(curve) / (curve.path.losses[0] or 1.0))
        return Model.of(problem, finished(recounted(tree, problem) if share < 1 else tree, problem), curve)


def _search(problem: Problem, progress: Progress) -> tuple[PruningPath, float]:
    """Every size of the best tree found, with real rows' counts, and the alpha that picks the best size."""
    if problem.digest not in problem.searches:
        problem.searches[problem.digest] = _search_anew(problem, progress)
    nodes, alphas, alpha = problem.searches[problem.digest]
    return PruningPath(problem.tree(nodes), alphas), alpha


def _search_anew(problem: Problem, progress: Progress) -> tuple[Nodes, Floats, float]:
    root = hidden_root(problem, progress.part(0, 0.05))
    curve = _greedy_curve(problem.around(root) if root else problem, progress.part(0.05, 0.25))
    enough = aim_of(problem).rows_in_a_leaf(curve) / problem.ess_per_weight
    problem = problem.using(min_leaf=enough) if enough > problem.min_rows else problem
    aim = aim_of(problem)
    student = None if root else student_of(aim, curve, progress.part(0.25, 0.45))
    rows = student.rows if student else problem

    options = [bias.applied_to(rows) for bias in _COST_BIASES] if _picks_its_bias(problem) else [rows]
    if options[0] is problem:
        grown = [replace(curve.path.full.nodes, locked=curve.path.full.nodes.locked & (root is None))]
    else:
        grown = [tree.nodes for tree in grow_trees(options, progress.part(0.45, 0.5), _negligible(rows))]
    drafts = [_path(nodes, rows, problem) for nodes in grown]
    alpha = (
        aim.distilled_alpha(drafts[0], student.teacher_loss, curve) if student else aim.validated_alpha(curve)
    )
    whole = Branch(rows, alpha, np.arange(len(rows)), drafts[0].full.nodes)
    best = int(np.argmin([whole.total(draft.full.nodes) for draft in drafts]))
    growing, nodes = options[best], whole.pruned(drafts[best].full.nodes)

    # These passes weigh no prices. Letting them do so made trees no cheaper on unseen rows.
    if not has_prices_that_count(problem):
        if len(rows) * len(rows.inputs) <= _MANY_CELLS:
            nodes = improved(rows, problem, nodes, alpha, True, progress.part(0.5, 0.85))
        nodes = improved(rows, problem, nodes, alpha, False, progress.part(0.85, 0.95))

    # Growing on from its leaves gives the sizes above the best one.
    least = min(alpha, _SHARE_WORTH_OFFERING * whole.loss_as_leaf) * rows.target.errors_per_loss
    path = _path(grown_on(nodes, growing, least, progress.part(0.95, 1)).nodes, rows, problem)
    alpha /= path.losses[0] or 1.0
    if student and problem.target.merges_alike:
        path = _continued(path, alpha, problem, progress.part(1, 1))
    return recounted(problem.tree(path.full.nodes), problem).nodes, path.alphas, alpha


def _continued(path: PruningPath, alpha: float, problem: Problem, progress: Progress) -> PruningPath:
    """A teacher's verdicts soon run out of splits, so real rows give the larger sizes, all cut before `alpha`."""
    top, own_alphas = path.at(0).nodes, path.alphas[path.alphas > 0]
    is_split = top.n_branches > 0
    least = _SHARE_WORTH_OFFERING * problem.loss_of_guessing * problem.weight * problem.target.errors_per_loss
    # Locking the student's splits marks them, and keeps them out of the new splits' alphas.
    full = grown_on(replace(top, locked=top.locked | is_split), problem, least, progress)
    alphas = PruningPath(full).alphas * own_alphas.min(initial=alpha) / 2
    is_own, locked = np.isinf(alphas), full.nodes.locked.copy()
    alphas[is_own], locked[is_own] = own_alphas, top.locked[is_split]
    return PruningPath(replace(full, nodes=replace(full.nodes, locked=locked)), alphas)


def _path(nodes: Nodes, rows: Problem, problem: Problem) -> PruningPath:
    """By the student's `rows`, of those splits that leave enough of the problem's on each side."""
    tree = replace(rows.tree(nodes), target=rows.target.unshrunk())
    counts = tree.counts if rows is problem else tree.target.weight(tally(tree, problem))
    if len(kept := _with_enough_rows(tree, counts, problem.min_rows)) < len(tree):
        tree = replace(kept, nodes=replace(kept.nodes, stats=tally(kept, rows)))
    return PruningPath(tree)


def has_prices_that_count(problem: Problem) -> bool:
    settings = problem.settings
    return bool(
        problem.costs
        and (settings.cost_weight or settings.cost_cap is not None or problem.target.loses_money)
    )


def _picks_its_bias(problem: Problem) -> bool:
    """Where tests and mistakes both cost money, the total tells how far to lean toward cheap tests."""
    is_users_own = (problem.settings.cost_rule, problem.settings.cost_weight) != ("eg2", 1)
    return bool(problem.costs) and problem.target.loses_money and not is_users_own


def _greedy_curve(problem: Problem, progress: Progress) -> SizeCurve:
    folds = _FOLDS if len(problem) * len(problem.inputs) <= _MANY_CELLS else 3
    return size_curve(problem, progress, folds, _negligible(problem))


def _negligible(problem: Problem) -> float:
    return _NEGLIGIBLE_SHARE * problem.loss_of_guessing * problem.weight


def _with_enough_rows(tree: Tree, counts: Floats, least: float) -> Tree:
    """A split that leaves too few real rows on one side gives its place to the other. Locked splits stay."""
    shape = tree.shape
    sibling = counts[shape.parent] - counts
    is_smaller = (counts < sibling) | ((counts == sibling) & (shape.branch == 1))
    is_thin = is_smaller & (counts < least * (1 - 1e-9)) & ~tree.nodes.locked[shape.parent]
    is_thin[0] = False
    is_idle = shape.sums_over_children(is_thin) > 0
    return replace(tree, nodes=tree.nodes.kept(~(is_thin | is_idle | shape.beneath(is_thin))))
