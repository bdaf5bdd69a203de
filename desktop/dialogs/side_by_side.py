"""Two of a project's trees side by side, with their differences marked."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QHeaderView, QWidget

from desktop.canvas.canvas import TreeCanvas
from desktop.canvas.colouring import Scale
from desktop.canvas.legend import Legend
from desktop.canvas.presenters import presenter_of
from desktop.canvas.viewer import Viewer
from desktop.dialogs.frame import JobDialog
from desktop.document.document import Document
from desktop.document.state import State
from desktop.document.tree_edits import switch_to
from desktop.theme.colours import colours
from desktop.widgets.buttons import button
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, Panel, column, panel, row
from desktop.widgets.listing import Listing
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.text import count_text
from dtengine.evaluation.scorecards.registry import scorecard_for
from dtengine.graph.differences import Differences, Mark, differences
from dtengine.learners.spec import NamedTree
from dtengine.progress import Progress

_MEANINGS = {Mark.OWN: "Only in this tree", Mark.MOVED: "Cut elsewhere"}
_LINES_IN_VIEW = 3


class SideBySide(JobDialog):
    def __init__(self, document: Document, parent: QWidget, other: str) -> None:
        super().__init__("Trees side by side", document, parent)
        self._trees = _trees_of(document.state)
        self.found: Differences | None = None
        self.sides = [_Side(document, list(self._trees), name) for name in (other, document.state.name)]
        self.sentence, self.listing = ElidedLabel(look="heading"), Listing("Where the trees differ")
        self.listing.setToolTip("Click a line to see that place in both trees")
        self.listing.setTextElideMode(
            Qt.TextElideMode.ElideMiddle
        )  # Neighbouring rules differ at their ends.
        tip = "Grow each tree again and score them on the same unseen rows, on the Evaluate page"
        self.accuracy = button("Compare their accuracy", tip, self._compare_accuracy)
        self._lay_out()
        for side in self.sides:
            side.choice.chosen.connect(self._compare)
            side.work_on.clicked.connect(partial(self._work_on, side))
            self.finished.connect(side.viewer.clear)
        self.setFocus()  # or Qt would ring the first button
        self.listing.selectionModel().currentRowChanged.connect(lambda line, _: self._visit(line.row()))
        self._compare()

    def _lay_out(self) -> None:
        keys = [
            each for mark, meaning in _MEANINGS.items() for each in (_Ring(mark), Label(meaning, "muted"), 8)
        ]
        close = button("Close", "Go back to the work", self.reject, "primary")
        close.setDefault(True)
        top = row(self.sentence, *keys, self.accuracy, close, margins=(16, 8, 16, 8), grow=self.sentence)
        trees = row(spacing=0)
        for side in self.sides:
            trees.addWidget(side, 1)
        self.sides[0].setProperty("look", "left")
        self.set_parts(top, panel(trees), column(self.listing, margins=(14, 1, 14, 0)))
        self.resize(self.parentWidget().window().size() * 0.98)  # type: ignore[union-attr]

    def _compare(self) -> None:
        chosen = [self._trees[side.choice.value or ""] for side in self.sides]
        self.found = None
        self.jobs.run(self, partial(_compared, chosen[0], chosen[1]), partial(self._show, chosen))

    def _show(self, chosen: list[NamedTree], compared: tuple[Differences, list[str]]) -> None:
        self.found, summaries = compared
        self.sentence.setText(str(self.found))
        scales = _scales(chosen)
        for place, side in enumerate(self.sides):
            side.show_tree(chosen[place], summaries[place], self.found.marks[place], scales[place])
        lines = [(each.where, each.before, each.after, count_text(each.rows)) for each in self.found.places]
        self.listing.list_lines(("Among", chosen[0].name, chosen[1].name, "Rows"), lines)
        self.listing.fit_height(_LINES_IN_VIEW)
        self.listing.setVisible(bool(lines))
        header = self.listing.horizontalHeader()
        header.setMaximumSectionSize(self.screen().size().width())
        for section in range(3):
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)

    def _visit(self, line: int) -> None:
        if self.found and line >= 0:
            place = self.found.places[line]
            for side, node in zip(self.sides, (place.earlier_node, place.node), strict=True):
                side.viewer.go_to(node, readable=True)

    def _work_on(self, side: "_Side") -> None:
        switch_to(self.document, side.choice.value or "")
        self.document.show_page("Tree")
        self.accept()

    def _compare_accuracy(self) -> None:
        self.document.show_page("Evaluate", "Compare")
        self.accept()


class _Side(Panel):
    def __init__(self, document: Document, names: list[str], name: str) -> None:
        super().__init__()
        self._shown: tuple[NamedTree, NDArray[np.int8], Scale | None] | None = None
        self.viewer = Viewer(document.jobs, self)
        self.canvas, self.legend, self.summary = TreeCanvas(self.viewer), Legend(), ElidedLabel(look="small")
        self.canvas.setObjectName("compared-tree")
        self.choice = Choice("The tree on this side", {each: each for each in names})
        self.choice.set_value(name)
        self.work_on = button(
            "Work on this one", "Make it the tree of every page. The other stays.", look="link"
        )
        top = row(self.choice, 4, self.legend, self.work_on, grow=self.legend)
        words = column(top, row(self.summary, STRETCH), margins=(16, 8, 12, 6), spacing=5)
        self.setLayout(column(words, self.canvas, margins=(0, 0, 1, 0), spacing=0, grow=self.canvas))
        self.viewer.scene_changed.connect(self._mark)

    def show_tree(self, named: NamedTree, summary: str, marks: NDArray[np.int8], scale: Scale | None) -> None:
        self._shown = named, marks, scale
        self.summary.setText(summary)
        self.legend.describe(named.model.tree, scale)
        self.legend.setFixedHeight(self.legend.height_at(self.legend.width()))
        self.viewer.show_tree(named.model.tree)
        self._mark()

    def _mark(self) -> None:
        if self._shown and self._shown[0].model.tree is self.viewer.tree:
            _, marks, scale = self._shown
            self.canvas.set_scale(scale)
            self.canvas.set_rings((np.flatnonzero(marks == mark), _pen(mark)) for mark in _MEANINGS)


class _Ring(QWidget):
    """A mark as it looks round a card."""

    def __init__(self, mark: Mark) -> None:
        super().__init__()
        self._mark = mark
        self.setFixedSize(28, 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(_pen(self._mark))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 5, 5)


def _pen(mark: Mark) -> QPen:
    style = Qt.PenStyle.SolidLine if mark is Mark.OWN else Qt.PenStyle.DotLine
    return QPen(QColor(colours().difference), 2, style)


def _trees_of(state: State) -> dict[str, NamedTree]:
    assert state.model
    present = NamedTree(state.name, state.spec, state.model, validation=state.validation)
    return {
        each.name: each for each in sorted((present, *state.trees), key=lambda each: each.name.casefold())
    }


def _compared(first: NamedTree, second: NamedTree, _: Progress) -> tuple[Differences, list[str]]:
    return differences(first.model.tree, second.model.tree), [_summary(first), _summary(second)]


def _summary(named: NamedTree) -> str:
    tree, found = named.model.tree, named.validation
    size = scorecard_for(tree.target).phrases(tree, None)
    return " · ".join([*size, f"{found.score_text} on {found.rows_text}"] if found else size)


def _scales(chosen: list[NamedTree]) -> list[Scale | None]:
    """Where both colour by the same figure, a colour means the same on either side."""
    first, second = (presenter_of(each.model.tree).scale() for each in chosen)
    if not (first and second and first.title == second.title):
        return [first, second]
    low, high = min(first.low, second.low), max(first.high, second.high)
    return [replace(each, low=low, high=high) for each in (first, second)]
