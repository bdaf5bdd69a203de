"""The controls for hand edits: actions with keys, the buttons under the inspector, and the bar above the tree."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from desktop.document.state import State, connected
from desktop.pages.tree.edit_controller import EditController
from desktop.pages.tree.sections import Section
from desktop.widgets.buttons import button
from desktop.widgets.layout import column, row
from desktop.widgets.menu import Menu, offer_actions
from desktop.widgets.messages import Banner
from dtengine.edit.editor import TreeEditor
from dtengine.learners.reserve import SHARE_KEPT_ASIDE
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

KEEP_ASIDE = f"Keep {SHARE_KEPT_ASIDE:.0%} aside and start afresh"
KEEP_ASIDE_TIP = (
    "Hide some rows from all growing and shaping, so that they can tell how good your tree really is. "
    "This forgets the edits so far, which have seen every row. It can be undone."
)
FORGET_TIP = "Unlock every node, and let the method build the whole tree. It can be undone."
_GROW_TIP = "Split this leaf, or each leaf below"
_GROW_FULLY_TIP = "Split until the leaves are pure or a limit is reached, and prune nothing"
_BARE_ROOT_TIP = "Remove every split, to choose each"
_LOCK_ALL_TIP = "Lock this node and its whole subtree"
_LOCK_TIP = "Keep this node as it is, whatever the settings become"
_UNLOCK_TIP = "Let the next rebuild change this node and all below it. At the root, this forgets all edits."
_UNTIL_EDITED = "Another hand edit now would replace what is set aside."


_NodeEdit = Callable[[TreeEditor, int, Progress], TreeEditor]


class Commands(Section):
    def __init__(self, controller: EditController) -> None:
        super().__init__(controller)
        self.grow = self._editing("Grow one level", "G", _GROW_TIP, partial(_grow, 1), grows=True)
        self.grow_fully = self._editing(
            "Grow all the way", "Shift+G", _GROW_FULLY_TIP, partial(_grow, None), grows=True
        )
        self.grow_automatically = self._action(
            "Grow automatically", "A", "Let the method grow and prune from here down", self._hand_back
        )
        self.prune = self._editing(
            "Prune here", "Del", "Make this node a leaf", lambda editor, node, _: editor.prune(node)
        )
        self.prune.setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        self.lock = self._action("Lock", "L", _LOCK_TIP, self._toggle_lock)
        self.lock_all = self._editing(
            "Lock all below", "Shift+L", _LOCK_ALL_TIP, lambda editor, node, _: editor.lock(node, True)
        )
        self.bare_root = self._editing(
            "Start from a bare root", "", _BARE_ROOT_TIP, lambda editor, *_: editor.bare_root()
        )
        self.keep_aside = self._action(KEEP_ASIDE, "", KEEP_ASIDE_TIP, controller.keep_rows_aside)
        self.forget = self._action("Forget all edits", "", FORGET_TIP, controller.forget_edits)
        growing = [self.grow, self.grow_fully, self.grow_automatically]
        self.of_node = [*growing, self.prune, self.lock, self.lock_all]
        others = [self.lock_all, self.bare_root, self.keep_aside, self.forget]
        self.buttons = {
            "grow": self._menu_button("Grow ▾", "Add splits below this node", growing),
            "prune": button("Prune here", "Make this node a leaf (Del)", self.prune.trigger),
            "lock": button("Lock", _LOCK_TIP, self.lock.trigger),
            "more": self._menu_button("More ▾", "Start from a bare root, or forget the edits", others),
        }
        for each in self.buttons.values():
            each.setStyleSheet("QPushButton { padding: 5px 7px }")
        self.setLayout(row(*self.buttons.values(), spacing=6))

    def describe(self, tree: Tree, node: int) -> None:
        is_free, is_locked = self._controller.can_edit(tree), tree.nodes.locked[node]
        state = self._document.state
        for action in (*self.of_node, self.bare_root):
            action.setEnabled(is_free)
        self.prune.setEnabled(is_free and not tree.shape.is_leaf[node])
        self.lock_all.setEnabled(is_free and not tree.nodes.locked[node : tree.shape.end[node]].all())
        self.grow_automatically.setEnabled(is_free and bool(node or is_locked))
        self.forget.setEnabled(bool(state.spec.locks or (is_free and tree.nodes.locked[0])))
        self.keep_aside.setEnabled(not state.settings.test_share)
        for each in (self.lock, self.buttons["lock"]):
            each.setText("Unlock" if is_locked else "Lock")
            each.setToolTip(f"{_UNLOCK_TIP if is_locked else _LOCK_TIP} (L)")
        for name, action in (("grow", self.grow), ("prune", self.prune), ("lock", self.lock)):
            self.buttons[name].setEnabled(action.isEnabled())

    def _toggle_lock(self) -> None:
        if self._tree is None or not self._tree.nodes.locked[self._node]:
            self._run("Lock", lambda editor, node, _: editor.lock(node))
        elif self._node:
            self._run("Unlock", TreeEditor.unlock)
        else:
            self._controller.forget_edits()

    def _hand_back(self) -> None:
        if self._node:
            self._run("Grow automatically", TreeEditor.grow_automatically, grows=True)
        else:
            self._controller.forget_edits()

    def _run(self, label: str, edit: _NodeEdit, grows: bool = False) -> None:
        node, grows_at = self._node, self._node if grows else None
        if self._tree is not None:
            self._controller.edit(
                label, self._tree, lambda editor, progress: edit(editor, node, progress), grows_at
            )

    def _editing(self, text: str, key: str, tip: str, edit: _NodeEdit, grows: bool = False) -> QAction:
        return self._action(text, key, tip, lambda: self._run(text, edit, grows))

    def _action(self, text: str, key: str, tip: str, run: Callable[[], object]) -> QAction:
        action = QAction(text, self, toolTip=tip)
        action.setShortcut(QKeySequence(key))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setAutoRepeat(False)
        action.triggered.connect(lambda: run())
        return action

    def _menu_button(self, text: str, tip: str, actions: list[QAction]) -> QPushButton:
        made = button(text, tip)
        menu = Menu(made, toolTipsVisible=True)
        menu.addActions(actions)
        made.setMenu(menu)
        return made

    def offer_on(self, view: QWidget) -> None:
        """Puts the edits at the top of a view's menu, and makes their keys work there."""
        first, line = next(iter(view.actions()), None), QAction(view)
        line.setSeparator(True)
        view.insertActions(first, [*self.of_node, line])  # type: ignore[arg-type]
        offer_actions(view)


def _grow(levels: int | None, editor: TreeEditor, node: int, progress: Progress) -> TreeEditor:
    return editor.grow(node, levels, progress)


class EditsBar(QWidget):
    """What hand edits mean for the accuracy, and any that could not be kept."""

    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self._controller = controller
        self.honesty, self.lost = Banner("note", closable=False), Banner("warning", closable=False)
        self.forget = self.honesty.add_link("Forget edits", FORGET_TIP, controller.forget_edits)
        self.keep_aside = self.honesty.add_link(KEEP_ASIDE, KEEP_ASIDE_TIP, controller.keep_rows_aside)
        self.setLayout(column(self.lost, self.honesty, spacing=0))
        controller.changed.connect(self._describe)

    def _describe(self) -> None:
        state = self._controller.document.built
        if state is None or state.model is None or not self._controller.document.has_rows:
            self.honesty.say("")
            self.lost.say("")
            return
        model, share = state.model, state.settings.test_share
        is_aside = bool(model.holdout_fingerprint) or state.spec.test is not None
        where = "the rows kept aside, which no edit has seen" if is_aside else "the training rows"
        if connected(state) and not is_aside:
            is_aside, where = True, "the rows outside the sample, which no edit has seen"
        where = "the test file" if state.spec.test is not None else where
        self.honesty.say(f"Shaped by hand. Accuracy is on {where}." if model.is_edited else "")
        self.keep_aside.setVisible(not is_aside)
        caption = KEEP_ASIDE.replace(f"{SHARE_KEPT_ASIDE:.0%}", f"{share or SHARE_KEPT_ASIDE:.0%}")
        self.keep_aside.setProperty("text", caption)
        self.lost.say(" ".join((*model.tree.notes, _UNTIL_EDITED)) if has_lost_locks(state) else "")


def has_lost_locks(state: State) -> bool:
    """Whether some hand edits are set aside, since their columns cannot be used."""
    if state.spec.locks is None or state.model is None:
        return False
    made, kept = (np.count_nonzero(each.tree.nodes.locked) for each in (state.spec.locks, state.model))
    return bool(kept < made)
