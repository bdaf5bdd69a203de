"""What the window points out about columns. For workers."""

from __future__ import annotations

from threading import Lock
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from desktop.document.state import State
from desktop.loading import importing, load_engine
from dtengine.errors import DataError
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.data.table import Table

# The banner and the Data page ask at the same moment, and one search serves both.
_searching = Lock()
_found: WeakKeyDictionary[Table, dict[tuple[str, str | None], dict[str, str]]] = WeakKeyDictionary()


def leaks(state: State, progress: Progress) -> dict[str, str]:
    """The inputs that all but give away the target, with the reasons."""
    if state.target is None:
        return {}
    load_engine(progress)
    with importing():
        from dtengine.stats.target_leakage import find_target_leakage
    question = (state.target, state.settings.task)
    with _searching:
        answers = _found.setdefault(state.table, {})
        if question not in answers:
            try:
                answers[question] = find_target_leakage(state.table, *question, progress)
            except DataError:  # a target that cannot be learned, as the Tree page explains
                answers[question] = {}
    return {name: reason for name, reason in answers[question].items() if name != state.settings.weights}


def left_out(state: State, progress: Progress) -> dict[str, str]:
    """The columns that the tree does not use, with the reasons."""
    return state.spec.inputs_in(state.table)[1]


def unused_weights(state: State, _: Progress) -> str:
    """The column that looks like survey weights while the rows are not weighted, or ""."""
    with importing():
        from dtengine.data.roles import propose_weights
    name = None if state.settings.weights else propose_weights(state.table)
    return name if name and name != state.target else ""


def groups(state: State, progress: Progress) -> tuple[str, str]:
    """What is said about the groups, and the column that tells them. Either may be empty."""
    if state.target is None or state.target == state.settings.group:
        return "", ""
    with importing():
        from dtengine.data.groups.grouping import find_groups, groups_note
    asked = state.table, state.target, state.settings.group
    grouping = find_groups(*asked)
    return groups_note(*asked), grouping.column if grouping else ""
