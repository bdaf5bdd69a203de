"""Target leakage: inputs that all but give away the target, as one recorded after the outcome does."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.notes import listed, quoted
from dtengine.data.roles import choose_inputs
from dtengine.data.steps.bands import Edges, equal_count_edges
from dtengine.data.table import Rows, as_table
from dtengine.progress import SILENT, Progress
from dtengine.settings import Task
from dtengine.stats.axis import axis_of
from dtengine.stats.gain_bands import best_edges
from dtengine.stats.outcome import Classes, Numbers, Outcome, outcome_of
from dtengine.threads import thread_map

_ROWS_JUDGED = 20_000
_MOST_ERRORS_LEFT = 0.12
"""As a share of the errors made by always guessing the commonest class."""
_MOST_VARIANCE_LEFT = 0.02
_FEWEST_ROWS = 30
_MOST_BANDS = 100
_MOST_CUTS = 12
_ROWS_PER_BAND = 3
_ADVICE = "If it is not known before the outcome, ignore it."


def find_target_leakage(
    table: Rows,
    target: str,
    task: Task | None = None,
    progress: Progress = SILENT,
    among: Sequence[str] | None = None,
) -> dict[str, str]:
    """Each input that alone predicts the target almost perfectly, with the reason to show.

    Every row is predicted from the other rows with its value, so a column of rare values earns nothing.
    """
    table = as_table(table)
    outcome = outcome_of(table, target, weights="", task=task)
    check = _CHECKS[type(outcome)]
    outcome = _thinned(outcome, check.is_rare(outcome))
    if len(outcome.rows) < _FEWEST_ROWS:
        return {}
    judged = table.take(outcome.rows)
    outcome = replace(outcome, rows=np.arange(len(judged)))
    names = choose_inputs(table, target)[0] if among is None else among
    findings = thread_map(lambda name: check.finding(judged[name], outcome, target), names, progress)
    return {name: f"{finding} {_ADVICE}" for name, finding in zip(names, findings, strict=True) if finding}


def leakage_warning(reasons: Mapping[str, str]) -> str:
    """The one wording of the warning, for what `find_target_leakage` found. Empty if that is nothing."""
    if not reasons:
        return ""
    first, *others = reasons
    also = f" Also flagged: {listed([quoted(name) for name in others])}." if others else ""
    return f"{quoted(first)} all but gives away the answer. {reasons[first]}{also}"


def _thinned(outcome: Outcome, is_rare: NDArray[np.bool_]) -> Outcome:
    """Evenly spaced rows, weighted to stand for all. Rare rows are thinned apart, so that they stay in view."""
    kept, weights = [], []
    for members in (np.flatnonzero(~is_rare), np.flatnonzero(is_rare)):
        count = min(len(members), _ROWS_JUDGED // 2)
        kept.append(members[np.rint(np.linspace(0, len(members) - 1, count)).astype(np.intp)])
        weights.append(np.full(count, len(members) / max(count, 1)))
    return replace(outcome.take(np.concatenate(kept)), weights=np.concatenate(weights))


def _groups(column: Column, edges: Callable[[], Edges]) -> NDArray[np.intp]:
    """A group for each value, or for each band if a number has many values."""
    groups, values = pd.factorize(column.values, use_na_sentinel=False)
    if column.kind.coded or len(values) <= min(_MOST_BANDS, len(groups) // 10):
        return groups
    return axis_of(column, edges()).codes.astype(np.intp)


def _right_guesses(column: Column, outcome: Outcome, target: str) -> str:
    weights, classes = outcome.amounts, int(outcome.values.max()) + 1
    groups = _groups(column, lambda: best_edges(column, outcome, min(classes, _MOST_CUTS)))
    cell_of_row, cells = pd.factorize(groups * classes + outcome.values)
    sizes, cell_groups = np.bincount(cell_of_row, weights), cells // classes
    order = np.lexsort([-sizes, cell_groups])
    ranks = np.arange(len(cells)) - np.searchsorted(cell_groups[order], cell_groups[order])
    runners_up = np.zeros(groups.max() + 1)
    runners_up[cell_groups[order[ranks == 1]]] = sizes[order[ranks == 1]]
    # A row is guessed right if its class still leads its group without it.
    wrong = sizes[cell_of_row] - weights <= runners_up[groups]
    errors = weights[wrong].sum()
    # Few errors in few rows prove little, so allow for about two standard errors more.
    most_errors = errors + 2 * math.sqrt(np.square(weights[wrong]).sum()) + 3 * weights.min()
    total = weights.sum()
    guess_errors = total - np.bincount(outcome.values, weights).max()
    if most_errors > _MOST_ERRORS_LEFT * guess_errors:
        return ""
    return (
        f"Alone, it predicts “{target}” in {_percent(1 - errors / total)} of rows, against "
        f"{_percent(1 - guess_errors / total)} for the commonest class."
    )


def _explained_variance(column: Column, outcome: Outcome, target: str) -> str:
    # Ranks stop a few huge values from hiding a copy, or from making one.
    ranks = pd.Series(outcome.values).rank().to_numpy()
    ranks = ranks - ranks.mean()
    groups = _groups(
        column, lambda: equal_count_edges(column, min(_MOST_BANDS, len(ranks) // _ROWS_PER_BAND))
    )
    others = np.bincount(groups)[groups] - 1
    guesses = (np.bincount(groups, ranks)[groups] - ranks) / np.maximum(others, 1)
    left, whole = np.square(ranks - guesses).sum(), np.square(ranks).sum()
    if left >= _MOST_VARIANCE_LEFT * whole:
        return ""
    return f"Alone, it explains {_percent(1 - left / whole)} of how the rows rank by “{target}”."


def _percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(share * 1000 + 1e-9) / 10:g}%"


class _Check(NamedTuple):
    is_rare: Callable[[Outcome], NDArray[np.bool_]]
    finding: Callable[[Column, Outcome, str], str]


_CHECKS = {
    Classes: _Check(lambda outcome: outcome.values != np.bincount(outcome.values).argmax(), _right_guesses),
    Numbers: _Check(lambda outcome: np.zeros(len(outcome.rows), bool), _explained_variance),
}
