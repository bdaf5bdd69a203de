"""The part of the inspector that gives the selected node's measures, profit and action."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal

from desktop.canvas.colouring import Scale
from desktop.canvas.presenters import Fact
from desktop.document.state import State
from desktop.pages.tree.edit_controller import EditController
from desktop.pages.tree.sections import FactList, Section
from desktop.widgets.actions import offer_action_names
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.menu import Menu
from desktop.widgets.text import Label, plain_caption
from dtengine.decide.measures import Measure
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_MOST_LISTED, _LONGEST_NAME = 8, 24


class PolicySection(Section):
    scale_found = Signal(object, object)
    """A tree, and the Scale of one of its measures."""

    def __init__(self, controller: EditController) -> None:
        super().__init__(controller)
        self._asked: tuple[object, ...] = ()
        self._measures: list[Measure] = []
        self.figures, self.names = FactList(_MOST_LISTED), Menu(self)
        self.action = button(
            "", "What to do with the cases of this leaf, or of all the leaves below this node"
        )
        self.action.setMenu(self.names)
        self._acting = panel(row(Label("Action", "muted"), STRETCH, self.action))
        self.setLayout(column(self.figures, self._acting, spacing=4))
        self.names.aboutToShow.connect(
            lambda: offer_action_names(self.names, self, self._document, [self._node])
        )
        self._document.changed.connect(self._refresh_if_seen)

    def describe(self, tree: Tree, node: int) -> None:
        state = self._document.built if tree is self._document.tree else None
        self._ask(tree, state if state and len(state.table) else None)
        facts = [
            Fact(each.name[:_LONGEST_NAME], each.text(each.values[node]), each.formula)
            for each in self._measures
        ]
        self.figures.list_facts(facts)
        below = range(node, tree.shape.end[node]) if tree.actions else ()
        actions = {tree.actions[each] for each in below if tree.shape.is_leaf[each]}
        name = "Several" if len(actions) > 1 else "".join(actions) or "None"
        self.action.setText(plain_caption(f"{name[:_LONGEST_NAME]} ▾"))
        self.action.setEnabled(self._document.has_rows and state is self._document.state)
        self._acting.setVisible(bool(tree.actions or tree.shape.is_leaf[node]))
        self.setVisible(bool(facts) or not self._acting.isHidden())

    def _refresh_if_seen(self) -> None:
        if self.parentWidget() and self.parentWidget().isVisible():  # type: ignore[union-attr]
            self.refresh()

    def _ask(self, tree: Tree, state: State | None) -> None:
        if (asked := (tree, state and state.policy, state and state.table)) == self._asked:
            return
        self._asked = asked
        self._document.jobs.drop(self)
        self._take(tree, [])
        if state and (state.policy.measures or state.policy.worths):
            self._document.jobs.run(self, partial(_figures, state), partial(self._take, tree))

    def _take(self, tree: Tree, measures: list[Measure]) -> None:
        self._measures = [each for each in measures if np.isfinite(each.values).any()]
        for each in self._measures:
            self.scale_found.emit(tree, _scale(each))
        if measures:
            self.refresh()


def _figures(state: State, progress: Progress) -> list[Measure]:
    return replace(state, validation=None).decision(progress).node_measures()


def _scale(measure: Measure) -> Scale:
    known = measure.values[np.isfinite(measure.values)]
    return Scale(measure.name, measure.values, known.min(), known.max(), measure.text, measure.name.lower())
