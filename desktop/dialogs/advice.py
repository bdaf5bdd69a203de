"""Advice as a button that does the thing. The engine words its advice for scripts too, so it is told by its words."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QComboBox, QWidget

from desktop.dialogs.testing import choose_test_file
from desktop.document import edits, tree_edits
from desktop.document.document import Change, Document
from desktop.document.state import State
from desktop.loading import importing
from desktop.widgets.buttons import button
from desktop.widgets.layout import row
from desktop.widgets.messages import Banner, EmptyState
from dtengine.data.kinds import Role
from dtengine.data.notes import quoted
from dtengine.progress import Progress
from dtengine.settings import CHAID_CHILD_ROWS

TARGET_LIST = "target"
"""The object name of the header's list of columns."""


class Remedy(NamedTuple):
    words: tuple[str, ...]
    """Any of these in a text calls for it."""
    caption: str
    tip: str
    act: Callable[[Document, QWidget], object]


def _edit(words: tuple[str, ...], caption: str, tip: str, change: Change) -> Remedy:
    return Remedy(
        words, caption, f"{tip}. It can be undone.", lambda document, _: document.edit(caption, change)
    )


def _list_targets(_: Document, asker: QWidget) -> None:
    if columns := asker.window().findChild(QComboBox, TARGET_LIST):
        columns.showPopup()


def _prune(state: State, progress: Progress) -> State:
    """By cross-validation or, where that has been done or does not apply, to half the leaves."""
    if state.model is None:
        return state
    settings = state.model.settings
    if settings.method != "chaid" and (settings.prune != "cost_complexity" or settings.leaves):
        return edits.set_setting("prune", "cost_complexity")(state, progress)
    return edits.set_setting("leaves", max(state.model.tree.n_leaves // 2, 1))(state, progress)


def _ignore_times(state: State, progress: Progress) -> State:
    with importing():
        from dtengine.project.preparing import with_roles

    tree = state.tree()
    said = " ".join(note for note in tree.notes if _LEAVE_OUT in note)
    return with_roles([name for name in tree.tested if quoted(name) in said], Role.IGNORED, state, progress)


def _remove_bands(state: State, progress: Progress) -> State:
    with importing():
        from dtengine.data.steps.revise import with_bands
        from dtengine.project.preparing import with_recipe

    for each in state.tree().inputs:
        if each.recipe.cut_for == state.target:
            state = with_recipe(each.name, partial(with_bands, edges=()), state, progress)
    return state


_LEAVE_OUT = "Leave it out to find what lasts"
REMEDIES = (
    Remedy(
        ("Choose a column under Predict",), "Choose a column", "List the columns to predict", _list_targets
    ),
    Remedy(
        ("use a test file",),
        "Use a test file…",
        "Score this very tree on another file's rows",
        choose_test_file,
    ),
    _edit(
        ("keep rows aside before you edit",),
        "Keep rows aside and start afresh",
        "Forget the edits, and hide some rows from all growing and shaping",
        tree_edits.keep_rows_aside,
    ),
    _edit(("remove the bands",), "Remove the bands", "Use the numbers as they were read", _remove_bands),
    _edit(("so prune it", "Pruning is off"), "Prune it", "Make the tree smaller", _prune),
    _edit((_LEAVE_OUT,), "Leave it out", "Grow the tree without the time", _ignore_times),
    _edit(
        ("set the kind of weights to counts",),
        "They are counts",
        "Take a weight of 3 for three identical rows",
        edits.set_setting("weight_kind", "counts"),
    ),
    _edit(
        ("Set the rows per leaf",),
        f"Ask for {CHAID_CHILD_ROWS}",
        "Use CHAID's usual least size of a branch",
        edits.set_setting("min_leaf", CHAID_CHILD_ROWS),
    ),
    _edit(
        ("The budget picks the tree",),
        "Remove the budget",
        "Grow the tree with the lowest total cost",
        edits.set_setting("cost_budget", None),
    ),
)


class Advice(QWidget):
    """The buttons for whatever a text advises. With none, it takes no room."""

    def __init__(self, document: Document, look: str = "link") -> None:
        super().__init__()
        self._document, self._look = document, look
        self.buttons: dict[str, QWidget] = {}
        """By caption. Each is made when first called for."""
        self._row = row(spacing=6)
        self.setLayout(self._row)
        self.hide()

    @classmethod
    def within(cls, holder: Banner | EmptyState, document: Document) -> "Advice":
        """It follows whatever the holder says."""
        advice = cls(document, "link" if isinstance(holder, Banner) else "primary")
        holder.add(advice)
        holder.said.connect(advice.follow)
        return advice

    def follow(self, text: str) -> None:
        offered = [each for each in REMEDIES if self._document.has_rows and any(map(text.count, each.words))]
        for each in offered:
            if each.caption not in self.buttons:
                act = partial(each.act, self._document, self)
                self.buttons[each.caption] = button(each.caption, each.tip, act, self._look)
                self._row.addWidget(self.buttons[each.caption])
        for caption, made in self.buttons.items():
            made.setVisible(any(each.caption == caption for each in offered))
        self.setVisible(bool(offered))
