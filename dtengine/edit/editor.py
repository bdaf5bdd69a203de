"""A tree together with its rows, to look into and to shape by hand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.steps.revise import typed_list
from dtengine.data.table import Rows, as_table
from dtengine.edit import splices
from dtengine.edit.case import read_values
from dtengine.edit.competitors import Competitor, best_stumps, find_competitors, thinned
from dtengine.edit.histogram import Histogram, histogram_of
from dtengine.edit.refresh import lines_up, refreshed
from dtengine.edit.splices import span, with_locks
from dtengine.errors import DataError, suggestion
from dtengine.evaluation.validation import Validation, validate_problem
from dtengine.grow.full_tree import task_at
from dtengine.grow.problem import Problem
from dtengine.grow.profiling import profiled
from dtengine.grow.tally import recounted
from dtengine.grow.task import GrowTask
from dtengine.learners.fit import learner_for, solve
from dtengine.learners.learner import Model
from dtengine.learners.reserve import with_reserve
from dtengine.progress import SILENT, Progress
from dtengine.settings import TESTING, Settings
from dtengine.threads import cached_property
from dtengine.tree.actions import carried
from dtengine.tree.nodes import Cut, Nodes
from dtengine.tree.routing import Visits
from dtengine.tree.split import Split
from dtengine.tree.tree import Tree

_NO_SPLIT = "The rows here have the same answer, or no input parts them within the limits in the settings."


def shape(
    rows: Rows,
    target: str,
    *,
    costs: CostsLike = None,
    error_cost: MistakesLike | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> "TreeEditor":
    """The tree that `fit` gives, ready to be shaped. Its accuracy stays known if `test_share` keeps rows aside.

    A table that can afford it does so unasked.
    """
    asked, prices = Settings().changed(settings), as_costs(costs, error_cost)
    table = as_table(rows)
    asked = asked if "test_share" in settings else with_reserve(table, target, asked)
    problem = Problem.of(table, target, asked, prices, progress.part(0, 0.05))
    model = solve(problem, progress.part(0.05, 1))
    return TreeEditor(problem, replace(model, tree=profiled(model.tree, problem)))


@dataclass(frozen=True, eq=False, repr=False)
class TreeEditor:
    """Each edit gives a new editor, and locks what it touched. Nodes are numbered in preorder from 0."""

    problem: Problem
    model: Model

    def __repr__(self) -> str:
        return f"<TreeEditor of {self.tree!r}>"

    def __str__(self) -> str:
        tree = self.tree
        lines = (
            f"{node:>4}  {'|   ' * min(tree.shape.depth[node], 40)}"
            f"{tree.branch_condition(node).text(12) if node else 'all rows'}"
            f"{f': {tree.summary.prediction(node)}' if tree.shape.is_leaf[node] else ''}"
            f"{' (locked)' if tree.nodes.locked[node] else ''}"
            for node in range(len(tree))
        )
        return "\n".join(lines)

    @cached_property
    def tree(self) -> Tree:
        """The model's tree, in the problem's terms if it was grown on other columns or categories."""
        tree, problem = self.model.tree, self.problem
        return tree if lines_up(tree, problem) else refreshed(tree, problem)

    @cached_property
    def visits(self) -> Visits:
        return self.problem.route(self.tree)

    @cached_property
    def growing(self) -> Problem:
        """The problem with the settings that the tree was grown by."""
        return replace(self.problem, asked=self.model.settings)

    def rows_at(self, node: int) -> GrowTask:
        return task_at(self.growing, self.tree, self.visits, self._checked(node))

    def rivals(self, node: int, sample: int | None = None, progress: Progress = SILENT) -> list[Competitor]:
        """The node's split, and then each input's best. `sample` estimates them from about so many rows."""
        task = self.rows_at(node)
        return find_competitors(thinned(task, sample) if sample else task, self.tree, node, progress)

    def histogram(self, node: int, split: Split) -> Histogram | None:
        return histogram_of(self.rows_at(node), self._index_of(split.attribute.name), split)

    def unpruned(self, progress: Progress = SILENT) -> Tree:
        """The tree with every pruned leaf grown out again, and no locks."""
        was_cut = self.tree.shape.is_leaf & (self.tree.nodes.cut != Cut.NONE)
        grown = splices.grown_at(self.tree, was_cut, self.growing, self.visits, None, progress)
        return with_locks(grown, np.zeros(len(grown), bool))

    def validate(self, progress: Progress = SILENT) -> Validation | None:
        """On unseen rows where that is honest, and else on the training rows. Its `summary` says which."""
        return validate_problem(self.problem, progress, model=self.model)

    def grow(self, node: int, levels: int | None = 1, progress: Progress = SILENT) -> "TreeEditor":
        """Give the best split to each leaf at or below a node, for so many levels or (None) all the way."""
        leaves = span(self.tree, self._checked(node)) & self.tree.shape.is_leaf
        lenient = learner_for(self.growing).lenient(self.growing)
        for problem in (self.growing, lenient) if lenient else (self.growing,):
            grown = splices.grown_at(self.tree, leaves, problem, self.visits, levels, progress)
            if len(grown) > len(self.tree):
                return self._with(recounted(grown, self.problem), node)
        raise DataError(f"Nothing can grow here. {_NO_SPLIT}")

    def grow_automatically(self, node: int, progress: Progress = SILENT) -> "TreeEditor":
        """Hand a node and all below it back to the method, to grow and prune."""
        if self._checked(node) == 0:
            return self.forget_edits(progress)
        tree = with_locks(self.tree, self.tree.nodes.locked & ~span(self.tree, node))
        solved = splices.solved_below(tree, node, self._freely(), progress)
        if solved.shape.is_leaf[node] and self.tree.shape.is_leaf[node]:
            raise DataError("The method finds no split here worth keeping. Grow one level to split anyway.")
        return self._with(recounted(solved, self.problem), int(tree.shape.parent[node]))

    def prune(self, node: int) -> "TreeEditor":
        marked = span(self.tree, self._checked(node), whole=False) & ~self.tree.shape.is_leaf
        return self._with(splices.cut_back(self.tree, marked, Cut.BY_HAND), node)

    def split(
        self,
        node: int,
        attribute: str,
        at: Any = None,
        groups: Iterable[Iterable[Any]] | None = None,
        progress: Progress = SILENT,
    ) -> "TreeEditor":
        """Split on an attribute: where it is best, `at` a number or date or a list of them, or into `groups` of
        categories, in which None stands for missing.
        """
        index = self._index_of(attribute)
        tested = self.problem.inputs[index]
        if at is None and groups is None:
            if not (stumps := best_stumps(self.rows_at(node), [index], progress)):
                raise DataError(f"“{attribute}” cannot part these rows within the limits in the settings.")
            return self._with_top(node, stumps[0].nodes.between(0, 1), progress)
        if (at if tested.kind.coded else groups) is not None:
            needed = "groups of its categories" if tested.kind.coded else "a value to split at"
            raise DataError(f"“{attribute}” is of type {tested.kind}, so give {needed}.")
        if groups is None:
            given = at if np.iterable(at) else [at]
            cuts = typed_list(tested, at) if isinstance(at, str) else read_values(tested, list(given))
            return self.cut(node, attribute, cuts, progress)
        listed = [[group] if isinstance(group, str) else list(group) for group in groups]
        codes = [[int(code) for code in read_values(tested, group)] for group in listed]
        return self.regroup(node, attribute, codes, progress)

    def cut(
        self, node: int, attribute: str, cuts: Sequence[float], progress: Progress = SILENT
    ) -> "TreeEditor":
        """Missing values that have a branch to themselves keep it."""
        index = self._index_of(attribute)
        like = self.tree.split_at(node) if self.tree.nodes.attribute[self._checked(node)] == index else None
        if not cuts or np.isnan(cuts).any():
            raise DataError(f"Give one or more values to cut “{attribute}” at. To have none, prune the node.")
        if like and like.saw_missing and like.cuts[1:] and like.cuts[-1] == np.inf:
            cuts = [*cuts, np.inf]
        split = splices.chosen_split(self.rows_at(node), index, sorted(set(map(float, cuts))), (), like)
        return self._with_split(node, index, split, progress)

    def regroup(
        self, node: int, attribute: str, codes: Sequence[Sequence[int]], progress: Progress = SILENT
    ) -> "TreeEditor":
        """`codes` has the categories of each branch, and MISSING for missing values."""
        index = self._index_of(attribute)
        split = splices.chosen_split(self.rows_at(node), index, (), codes, None)
        return self._with_split(node, index, split, progress)

    def lock(self, node: int, below: bool = False) -> "TreeEditor":
        marked = span(self.tree, self._checked(node), below)
        return self._with(with_locks(self.tree, self.tree.nodes.locked | marked), node)

    def unlock(self, node: int, progress: Progress = SILENT) -> "TreeEditor":
        """With all below it. Nothing is left of the edits once the root is unlocked, so that rebuilds."""
        if self._checked(node) == 0:
            return self.forget_edits(progress)
        tree = with_locks(self.tree, self.tree.nodes.locked & ~span(self.tree, node))
        return self._with(tree, 0) if self.model.is_edited else self

    def with_actions(self, actions: Mapping[int, str], otherwise: str | None = None) -> "TreeEditor":
        """As `Tree.with_actions`. Later edits keep them."""
        return replace(self, model=replace(self.model, tree=self.tree.with_actions(actions, otherwise)))

    def bare_root(self) -> "TreeEditor":
        root = self.problem.tree(Nodes.leaves(self.tree.nodes.stats[:1]))
        fresh = replace(self.model, holdout_fingerprint=self.problem.holdout_fingerprint)
        return replace(self, model=fresh)._with(recounted(root, self.problem), 0)

    def forget_edits(self, progress: Progress = SILENT) -> "TreeEditor":
        return self._followed_by(self.problem, solve(self.problem, progress))

    def rebuild(self, progress: Progress = SILENT, **settings: Any) -> "TreeEditor":
        """With other settings, around the locked nodes."""
        if fixed := {"task", "exposure", "weights", *TESTING} & set(settings):
            raise DataError(f"{min(fixed)} cannot change while shaping. Give it to shape() and start again.")
        problem = self.problem.using(**settings)
        model = solve(problem.around(self.tree), progress)
        return self._followed_by(
            problem,
            replace(model, holdout_fingerprint=self.model.holdout_fingerprint) if model.is_edited else model,
        )

    def _with_split(self, node: int, index: int, split: Split, progress: Progress) -> "TreeEditor":
        top = Nodes.of_split(split, index, self.tree.target.width)
        basis = learner_for(self.growing).test_basis(self.rows_at(node), index, split)
        return self._with_top(node, replace(top, test_basis=np.array([basis])), progress)

    def _with_top(self, node: int, top: Nodes, progress: Progress) -> "TreeEditor":
        """Moving a split keeps what is below it. A new one is grown on by the method if the old one was."""
        tree, end, n_branches = self.tree, self.tree.shape.end[node], top.n_branches[0]
        is_moved = (
            tree.nodes.attribute[node] == top.attribute[0] and tree.nodes.n_branches[node] == n_branches
        )
        by_hand = tree.nodes.locked[node + 1 : end].all()
        leaves = Nodes.leaves(np.zeros((n_branches, tree.target.width)))
        below = replace(leaves, locked=np.full(len(leaves), by_hand))
        if is_moved:
            below = tree.nodes.between(node + 1, end)
        top = replace(top, stats=np.zeros_like(top.stats), locked=np.ones(1, bool))
        tree = tree.spliced(node, Nodes.joined([top, below]))
        tree = _with_rows_counted(with_locks(tree, tree.nodes.locked), self.problem)
        if not is_moved and not by_hand:
            tree = recounted(splices.solved_below(tree, node, self._freely(), progress), self.problem)
        return self._with(tree, node)

    def _with(self, tree: Tree, touched: int) -> "TreeEditor":
        tree = with_locks(tree, tree.nodes.locked | span(tree, touched, whole=False))
        tree = replace(tree, notes=self.problem.notes)
        return self._followed_by(self.problem, replace(self.model, tree=tree, curve=None))

    def _followed_by(self, problem: Problem, model: Model) -> "TreeEditor":
        """Every edit ends here, where the actions pass to the new tree."""
        if self.tree.actions:
            tree = carried(self.tree, self.visits, model.tree, problem.route(model.tree), problem.weights)
            model = replace(model, tree=tree)
        return TreeEditor(problem, replace(model, tree=profiled(model.tree, problem)))

    def _freely(self) -> Problem:
        """A size or budget that was picked for the whole tree says nothing about one part of it."""
        return self.problem.using(leaves=None, cost_budget=None)

    def _checked(self, node: int) -> int:
        if not isinstance(node, Integral) or not 0 <= node < len(self.tree):
            raise DataError(f"There is no node {node!r}. They run from 0 to {len(self.tree) - 1:,}.")
        return node

    def _index_of(self, attribute: str) -> int:
        names = [each.name for each in self.problem.inputs]
        if attribute not in names:
            raise DataError(f"“{attribute}” is not one of the inputs. {suggestion(str(attribute), names)}")
        return names.index(attribute)


def _with_rows_counted(tree: Tree, problem: Problem) -> Tree:
    """Without the unlocked splits that no row reaches any more."""
    tree = recounted(tree, problem)
    return tree.pruned(tree.counts == 0, Cut.NONE)
