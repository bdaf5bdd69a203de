"""Bringing a tree up to date with added rows, and saying what changed."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.matching import match_labels
from dtengine.data.steps.append import append_rows
from dtengine.data.table import Rows, Table, as_table
from dtengine.data.text import count_text
from dtengine.edit.changes import SplitChanges, split_changes
from dtengine.edit.refresh import REFRESHED, problem_for, refreshed
from dtengine.errors import DataError
from dtengine.evaluation.validation import Predictions, Validation, validate_rounds
from dtengine.files import PathLike
from dtengine.grow.folds import Round, held_out_parts
from dtengine.grow.problem import Problem
from dtengine.grow.profiling import profiled
from dtengine.kernels.compiled import Longs
from dtengine.learners.fit import solve
from dtengine.learners.learner import Model
from dtengine.learners.spec import TreeSpec
from dtengine.objectives.objective import Objective
from dtengine.progress import SILENT, Progress
from dtengine.resampling.resampler import Stream
from dtengine.settings import Settings
from dtengine.threads import cached_property
from dtengine.tree.outline import node_text
from dtengine.tree.tree import Tree

How = Literal["refresh", "rebuild"]

_FOLDS_UP_TO = 10_000
_NOTICEABLE_SHARE_OF_SPREAD = 0.1


@dataclass(frozen=True, eq=False)
class Update:
    """`before` and `after` score the two trees on the same added rows, which neither had learned from."""

    how: str
    table: Table
    """The earlier rows and then the added ones."""
    added: int
    earlier: Tree
    model: Model
    before: Validation
    after: Validation
    splits: SplitChanges
    changed_rows: Longs
    """The positions of the rows that are now predicted differently."""
    predicted_before: NDArray[Any]
    """For each changed row, a code among the updated tree's classes, or a number."""
    predicted_after: NDArray[Any]
    notes: tuple[str, ...] = ()

    @property
    def tree(self) -> Tree:
        return self.model.tree

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        facts = [
            f"{what}: {old} → {new}" if new != old else f"{what}: {old} (unchanged)"
            for what, old, new in self.facts
        ]
        return [*facts, self.changed_text, self.splits_text]

    def figures(self) -> dict[str, Any]:
        sides = {"before": (self.earlier, self.before), "after": (self.tree, self.after)}
        return {"how": self.how, "added": self.added, "predicted_differently": len(self.changed_rows)} | {
            when: {"root": node_text(tree, 0), "leaves": tree.n_leaves, "validation": validation.figures()}
            for when, (tree, validation) in sides.items()
        }

    @cached_property
    def facts(self) -> list[tuple[str, str, str]]:
        """What is compared, with its value before and after."""
        old, new = self.earlier, self.tree
        return [
            ("Rows", f"{len(self.table) - self.added:,}", f"{len(self.table):,}"),
            ("Root", node_text(old, 0), node_text(new, 0)),
            ("Leaves", f"{old.n_leaves:,}", f"{new.n_leaves:,}"),
            ("Depth", f"{old.depth:,}", f"{new.depth:,}"),
            (
                f"On {count_text(len(self.after.rows), 'unseen new row')}",
                self.before.score_text,
                self.after.score_text,
            ),
        ]

    @property
    def splits_text(self) -> str:
        if not self.splits.different:
            return "Every split is as it was."
        places = count_text(self.splits.different, "place")
        return f"The trees differ in {places}, and have {count_text(self.splits.same, 'split')} in common."

    @property
    def changed_text(self) -> str:
        count = len(self.changed_rows)
        rows = f"{count_text(count, 'row')} ({count / len(self.table):.1%})" if count else "No row"
        by = "" if self.tree.classes else ", by more than a tenth of the target's spread"
        return f"{rows} {'are' if count > 1 else 'is'} now predicted differently{by}."

    def changes(self) -> pd.DataFrame:
        """The rows that are now predicted differently, by their positions, with both predictions."""
        frame, target = self.table.take(self.changed_rows).to_frame(), self.tree.target
        for place, (when, decisions) in enumerate(
            (("before", self.predicted_before), ("after", self.predicted_after))
        ):
            frame.insert(place, f"predicted {when}", target.values(decisions), allow_duplicates=True)
        return frame.set_axis(self.changed_rows)


def update_tree(
    tree: Tree,
    rows: Rows,
    new_rows: Rows | PathLike,
    how: How = "refresh",
    *,
    skip_repeats: bool | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Update:
    """Add a table or file to the tree's `rows`, then refresh its counts or rebuild it with these settings."""
    table, chosen = as_table(rows), Settings().changed(settings)
    needed = [tree.target.name, *tree.tested]
    joined = append_rows(
        table, new_rows, needed=needed, skip_repeats=skip_repeats, progress=progress.part(0, 0.2)
    )
    result = updated(Model(tree, chosen), joined.table, len(table), how, chosen, progress.part(0.2, 1))
    return replace(result, notes=joined.notes)


def updated(
    model: Model, table: Table, n_earlier: int, how: str, settings: Settings, progress: Progress = SILENT
) -> Update:
    """For a table whose first `n_earlier` rows are those that the model was built from."""
    if how not in get_args(How):
        raise DataError(f"how cannot be “{how}”. Choose from: {', '.join(get_args(How))}.")
    earlier, reading = model.tree, progress.part(0, 0.1, "Preparing the columns")
    problem = problem_for(earlier, table, replace(settings, test_share=0.0), reading)
    if how == "rebuild":
        problem = problem.around(earlier)
    scheme, rounds = _rounds(problem, n_earlier)

    def learn(part: Problem, step: Progress) -> Tree:
        step.check()
        return refreshed(earlier, part) if how == "refresh" else solve(part, step).tree

    if how == "refresh":
        tree = learn(problem, progress.part(0.1, 0.5, "Counting the rows into the tree"))
        model = Model(replace(profiled(tree, problem), notes=(REFRESHED, *tree.notes)), problem.settings)
        splits = SplitChanges(len(tree) - tree.n_leaves, 0, ())
    else:
        asked = replace(problem.asked, test_share=settings.test_share)
        spec = TreeSpec(earlier.target.name, asked, earlier.costs, locks=model, actions=model)
        model = spec.build(table, progress.part(0.1, 0.5))
        splits = split_changes(earlier, model.tree)
    after = validate_rounds(scheme, rounds, progress.part(0.5, 0.95, "Checking on the new rows"), learn)
    old, new = (_Predictions(each, table, problem.target) for each in (earlier, model.tree))
    before = validate_rounds(scheme, rounds, learn=lambda *_: old)
    slack = 0 if earlier.classes else _NOTICEABLE_SHARE_OF_SPREAD * model.tree.spreads[0]
    changed = np.flatnonzero(np.abs(old.decisions - new.decisions) > slack)
    predictions = old.decisions[changed], new.decisions[changed]
    return Update(
        how, table, len(table) - n_earlier, earlier, model, before, after, splits, changed, *predictions
    )


def _rounds(problem: Problem, n_earlier: int) -> tuple[str, list[Round]]:
    """Only added rows are held out, since the earlier tree has seen the others."""
    added = np.flatnonzero(problem.rows >= n_earlier)
    if not len(added):
        raise DataError(
            f"No new row has a value for “{problem.target.name}” and passes the row filter, so "
            "there is nothing to learn from. To predict such rows, score the file instead."
        )
    problem, new = problem.with_settings_fixed(), problem.part(added)
    parts = (
        [new.resampler.sample(0.5, Stream.UPDATE)] if len(problem) > _FOLDS_UP_TO else held_out_parts(new)[1]
    )
    rounds = [
        (problem.part(np.delete(np.arange(len(problem)), added[part])), new.part(part)) for part in parts
    ]
    scored = count_text(sum(part.sum() for part in parts), "new row")
    return f"{scored} in {len(parts)} folds" if len(parts) > 1 else f"{scored} held out", rounds


class _Predictions:
    """A tree's predictions for every row of a table, whose target may have classes that are new to it."""

    def __init__(self, tree: Tree, table: Table, target: Objective) -> None:
        self._tree, self._table, self._target = tree, table, target
        self.decisions = tree.decide(tree.route(table))
        self._codes = match_labels(tree.target.attribute.labels, target.attribute.labels)
        if (self._codes < 0).any():
            raise DataError(
                f"“{target.name}” lacks some of the tree's classes. Use the rows it was grown on."
            )
        if tree.classes:
            self.decisions = self._codes[self.decisions]

    def predictions(self, problem: Problem) -> Predictions:
        tree = self._tree
        visits = tree.route(self._table.take(problem.rows))
        estimates = own = visits.blend(tree.estimates)
        if tree.classes:
            estimates = np.zeros((len(problem), len(self._target.attribute.labels)))
            estimates[:, self._codes] = own
        return Predictions(self.decisions[problem.rows], estimates, tree.paid_for(visits))
