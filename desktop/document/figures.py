"""What the window says of every tree, worked out on the worker that made it. On large tables it would be a stall."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from desktop.document.state import State
from desktop.loading import importing

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation
    from dtengine.tree.tree import Tree

_phrases: WeakKeyDictionary[Validation, tuple[Tree, list[str]]] = WeakKeyDictionary()


def ready_to_show(state: State) -> State:
    """The same state, with those figures remembered."""
    if state.model:
        with importing():
            import dtengine.evaluation.scorecards.registry  # noqa: F401
        tree = state.model.tree
        _ = tree.estimates, tree.decisions, tree.costs_to_reach, tree.tested_inputs
        phrases(tree, state.validation)
    return state


def phrases(tree: Tree, found: Validation | None) -> list[str]:
    """The tree and its score in a line."""
    from dtengine.evaluation.scorecards.registry import scorecard_for

    if found is None:
        return scorecard_for(tree.target).phrases(tree, None)
    known = _phrases.get(found)
    if known is None or known[0] is not tree:
        known = _phrases[found] = tree, found.scorecard.phrases(tree, found)
    return list(known[1])
