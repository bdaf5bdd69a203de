"""Test rows from a table of their own, in the terms of the table that was learned from."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import UNSEEN, Column
from dtengine.data.conform import conform
from dtengine.data.derived import completed
from dtengine.data.frames import unique_names
from dtengine.data.groups.grouping import find_groups
from dtengine.data.roles import weight_column
from dtengine.data.table import Table
from dtengine.data.text import count_text, label_text
from dtengine.errors import DataError
from dtengine.evaluation.validation import Validation
from dtengine.grow.problem import Problem, learning_weights
from dtengine.objectives.counts import per_exposure
from dtengine.tree.routing import values_for

_NEW_CLASS = "(new class)"
_TELLING_OVERLAP = 0.1
_MIXER = np.uint64(1_000_003)


@dataclass(frozen=True, eq=False)
class SeparateRows:
    table: Table
    problem: Problem
    """To be scored and never learned from: its bins are still those of the training table."""
    notes: tuple[str, ...]
    unseen: bool
    guess: float
    """The blind guess, from the training rows."""

    @classmethod
    def of(cls, table: Table, learned: Table, training: Problem) -> "SeparateRows":
        outcome = _outcome(table, training.outcome)
        weighted_by = training.asked.weights or weight_column(learned)
        weights = learning_weights(table, weighted_by if weighted_by in table else None)
        if (exposure := training.target.exposure) and exposure not in table:
            raise DataError(
                f"The test rows have no “{exposure}”, which their counts are per unit of. Add it."
            )
        outcome, weights = per_exposure(table, exposure, outcome, weights)
        rows = np.flatnonzero(~outcome.missing & (weights > 0)).astype(np.int32)
        if not len(rows):
            raise DataError(f"No test row has a value for “{outcome.name}”. Use rows whose answer is known.")
        problem = replace(training, outcome=outcome, rows=rows, weights=weights[rows], test_rows=None)
        key = training.grouping.column if training.grouping else ""
        grouping = find_groups(table, outcome.name, key if key in table else "")
        problem = with_inputs_from(table, replace(problem, grouping=grouping))

        notes = []
        if left_out := len(table) - len(rows):
            notes.append(f"Left out: {count_text(left_out, 'test row')} with no answer or no weight.")
        if len(outcome.labels) > len(training.outcome.labels):
            count = float(np.sum(problem.answers == len(training.outcome.labels)))
            notes.append(f"Counted as wrong: {count_text(count, 'test row')} of a class the tree never saw.")
        if weighted_by and weighted_by not in table:
            notes.append(f"The test rows have no “{weighted_by}”, so each counts once.")
        if learned.rows is not None:
            notes.append("The row filter applies to the training rows only.")
        overlap, by_chance = _overlap(problem, training)
        is_telling = overlap > by_chance + _TELLING_OVERLAP
        is_copy = overlap == 1 and (is_telling or len(problem) == len(training))
        if is_telling or is_copy:
            notes.append(f"{overlap:.0%} of the test rows are also training rows, which flatters the tree.")
        return cls(
            table,
            problem,
            tuple(notes),
            not is_copy,
            training.target.guess(training.answers, training.weights),
        )

    @property
    def name(self) -> str:
        return f"{count_text(len(self.problem), 'row')} of {self.table.name or 'a test table'}"

    def completed(self, validation: Validation) -> Validation:
        """With a place for the classes that only the test rows have."""
        guesses = np.full(len(validation.rows), self.guess)
        validation = replace(validation, scheme=self.name, unseen=self.unseen, guesses=guesses)
        labels, known = self.problem.outcome.labels, validation.target
        if len(labels) == len(known.attribute.labels):
            return validation
        costs = known.error_costs
        if costs is not None:
            costs = np.pad(costs, (0, 1), constant_values=costs.max())
        return replace(
            validation,
            target=replace(
                known, attribute=self.problem.outcome.attribute, class_weights=None, error_costs=costs
            ),
            estimates=np.pad(validation.estimates, ((0, 0), (0, 1))),
        )


def with_inputs_from(table: Table, problem: Problem) -> Problem:
    """An infinite value becomes the largest or smallest in training, since other models cannot take it."""
    values = (
        np.nan_to_num(np.asarray(new), nan=np.nan, posinf=np.fmax.reduce(old), neginf=np.fmin.reduce(old))
        for new, old in zip(values_for(problem.inputs, table), problem.values, strict=True)
    )
    return replace(problem, values=tuple(values))


def _outcome(table: Table, trained: Column) -> Column:
    if trained.name not in (table := completed(table, [trained])):
        raise DataError(f"The test rows have no “{trained.name}” to check the predictions against. Add it.")
    values = conform(table[trained.name], trained.attribute)
    if not trained.kind.coded or not (values == UNSEEN).any():
        return replace(trained, values=values)
    if not (values >= 0).any():
        raise DataError(
            f"No test row has a “{trained.name}” that the tree knows, such as "
            f"“{label_text(trained.labels[0])}”. Spell the classes as in the training table."
        )
    labels = pd.Index(unique_names([*map(label_text, trained.labels), _NEW_CLASS]), dtype="str")
    return replace(trained, values=np.where(values == UNSEEN, len(trained.labels), values), labels=labels)


def _overlap(test: Problem, training: Problem) -> tuple[float, float]:
    """The share of test rows that equal a training row, and the share of training rows that equal another."""
    learned = pd.Series(_fingerprints(training))
    return pd.Series(_fingerprints(test)).isin(learned).mean(), learned.duplicated(keep=False).mean()


def _fingerprints(problem: Problem) -> NDArray[np.uint64]:
    prints = pd.util.hash_array(problem.answers)
    for values in problem.values:
        prints = prints * _MIXER + pd.util.hash_array(np.nan_to_num(values[problem.rows], nan=np.inf))
    return prints
