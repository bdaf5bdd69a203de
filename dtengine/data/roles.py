"""Which columns are the target, the weights and the inputs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from dtengine.data.column import Attribute, Column
from dtengine.data.groups.grouping import key_columns
from dtengine.data.kinds import Kind, Role
from dtengine.data.table import Table
from dtengine.data.unfit import COUNTER, name_words, spread_sample, unfit_reason
from dtengine.settings import Task

GROUP_KEY = "It says whose row it is."

_ROLE_REASONS = {
    Role.IGNORED: "Set to be ignored.",
    Role.WEIGHT: "Holds the row weights.",
    Role.GROUP: GROUP_KEY,
    Role.TARGET: "Marked as a target.",
}
_FEW_CODES = 5
_MOST_CODES = 10
_MOST_PROPOSED_CLASSES = 100
_WEIGHT_WORDS = frozenset(("weight", "weights", "wt", "wgt", "wght", "pweight"))
_WEIGHT_MEAN_MARGIN = 0.05


def choose_inputs(
    table: Table, target: str, exclude: Iterable[str] = (), group: str | None = None
) -> tuple[list[str], dict[str, str]]:
    """The usable inputs, and the reason why each other column (but the target and `exclude`) is left out.

    `group` is the setting of that name.
    """
    skipped = {target, *exclude}
    reasons = {column.name: left_out_reason(column) for column in table.stored if column.name not in skipped}
    reasons |= {name: GROUP_KEY for name in key_columns(table, target, group) if name in reasons}
    reasons |= {name: why for name, why in _tied_to(table, target).items() if reasons.get(name) == ""}
    inputs = [name for name, reason in reasons.items() if not reason]
    # With nothing else to learn from, 1, 2, 3, … is the x of a worked example.
    inputs = inputs or [name for name, reason in reasons.items() if reason == COUNTER]
    return inputs, {name: reason for name, reason in reasons.items() if reason and name not in inputs}


def left_out_reason(column: Column) -> str:
    """Why a stored column is not an input, or "" if it is one."""
    return unfit_reason(column) if column.role is Role.AUTOMATIC else _ROLE_REASONS.get(column.role, "")


def propose_target(table: Table) -> str | None:
    """The declared target, else the last column that it makes sense to predict."""
    if declared := _with_role(table, Role.TARGET):
        return declared
    free = [column for column in reversed(table.stored) if column.role is Role.AUTOMATIC]
    free = [column for column in free if not _looks_like_weights(column)]
    suitable = (column for column in free if column.kind is not Kind.DATE and not unfit_reason(column))
    fallback = None
    for column in suitable:
        if len(column.labels) <= _MOST_PROPOSED_CLASSES and _mostly_filled_and_varied(column):
            return column.name
        fallback = fallback or column.name
    return fallback


def weight_column(table: Table) -> str | None:
    return _with_role(table, Role.WEIGHT)


def propose_weights(table: Table) -> str | None:
    """A column that looks like survey weights, if none has that role."""
    free = () if weight_column(table) else (each for each in table.stored if each.role is Role.AUTOMATIC)
    return next((column.name for column in free if _looks_like_weights(column)), None)


def guess_task(column: Column) -> Task:
    """Text is classes. So are numbers with two values, and a few whole numbers that look like class codes."""
    if column.kind.coded:
        return "classification"
    if column.kind is Kind.DATE or len(_distinct(spread_sample(column.values))) > _MOST_CODES:
        return "regression"
    values = _distinct(column.values)
    if len(values) <= 2:
        return "classification"
    repeated = np.count_nonzero(~column.missing) >= 2 * len(values)
    compact = (values == np.rint(values)).all() and np.ptp(values) <= _MOST_CODES
    # Codes are counted from 0 or 1. A longer run that starts higher, such as 3 to 9, is a score.
    few = len(values) <= (_MOST_CODES if values.min() <= 1 else _FEW_CODES)
    return "classification" if repeated and compact and few else "regression"


def _tied_to(table: Table, target: str) -> dict[str, str]:
    """A tree on these would only find the expression again."""

    def sources(column: Attribute) -> set[str]:
        return {column.expression or column.read_as or column.name}.union(*map(sources, column.made_from))

    if target not in table:
        return {}
    predicted, reasons = table.stored_column(target), {}
    for column in (each for each in table.stored if each.role is Role.AUTOMATIC):
        if sources(predicted) <= sources(column):
            reasons[column.name] = "Computed from the target."
        elif sources(column) <= sources(predicted):
            reasons[column.name] = "The target is computed from it."
    return reasons


def _looks_like_weights(column: Column) -> bool:
    """Named so, and scaled to a mean of about 1, as the weights of people or parcels are not."""
    if column.kind is not Kind.NUMBER or not len(column) or _WEIGHT_WORDS.isdisjoint(name_words(column.name)):
        return False
    values = column.values
    return bool(0 <= values.min() < values.max() and abs(values.mean() - 1) < _WEIGHT_MEAN_MARGIN)


def _with_role(table: Table, role: Role) -> str | None:
    return next((column.name for column in table.stored if column.role is role), None)


def _distinct(numbers: np.ndarray) -> np.ndarray:
    values = pd.unique(numbers)
    return values[~np.isnan(values)]


def _mostly_filled_and_varied(column: Column) -> bool:
    present = column.values[~column.missing]
    return 2 * len(present) >= len(column) and present.min() < present.max()
