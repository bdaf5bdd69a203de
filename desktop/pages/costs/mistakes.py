"""What a wrong prediction costs: one figure, or a figure for each pair of classes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QWidget

from desktop.dialogs.advice import Advice
from desktop.document import cost_edits
from desktop.document.document import Document
from desktop.document.state import State
from desktop.pages.costs.editors import AmountBox, MistakeGrid, grid_view
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import Label, SectionHeading
from dtengine.costs.mistakes import Mistakes
from dtengine.data.text import label_text

_ROWS_IN_VIEW = 4
_EACH_TIP = "What a wrong prediction costs, in the unit of the prices"


class MistakesPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.each = AmountBox(document, "The cost of a mistake", _EACH_TIP, "Not priced")
        self.by_class = button("By class", "Give each kind of mistake its own cost")
        self.by_class.setCheckable(True)
        self.grid = MistakeGrid()
        self.view = grid_view(self.grid, "Error costs")
        self.view.horizontalHeader().setMinimumSectionSize(136)
        self.view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.view.verticalHeader().setMaximumWidth(160)
        for header in (self.view.horizontalHeader(), self.view.verticalHeader()):
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.view.verticalHeader().show()
        self.view.hide()
        self.advice, self.remedy = Label(look="small", wrap=True), Advice(document)
        figure = row(Label("A mistake costs"), self.each, STRETCH, self.by_class)
        parts = (
            SectionHeading("Mistakes"),
            figure,
            self.view,
            row(self.advice, self.remedy, grow=self.advice),
        )
        self.setLayout(column(*parts, margins=(16, 10, 12, 12), spacing=6))
        self.each.entered.connect(self._set_each)
        self.by_class.toggled.connect(self.view.setVisible)
        self.grid.typed.connect(self._set_pair)

    def show_state(self, state: State) -> None:
        tree = self._document.tree
        target = tree.target if tree and tree.target.name == state.target else None
        lacks_classes = bool(target and not target.attribute.labels.size)
        mistakes = None if lacks_classes else state.costs.for_target(state.target or "").mistakes
        self.each.setEnabled(state.target is not None and not lacks_classes)
        self.each.show_amount(mistakes.each if mistakes else None)
        self.by_class.setEnabled(bool(target) and not lacks_classes)
        is_uneven = bool(mistakes and mistakes.pairs)
        self.by_class.setChecked(self.by_class.isEnabled() and (self.by_class.isChecked() or is_uneven))
        if target and not lacks_classes:
            labels = target.attribute.labels
            matrix = (mistakes or Mistakes()).matrix(labels)
            self.grid.show_matrix([label_text(label) for label in labels], matrix)
            rows = self.view.verticalHeader().defaultSectionSize() * min(len(labels), _ROWS_IN_VIEW)
            bar = self.view.horizontalScrollBar().sizeHint().height() * (len(labels) > 2)
            self.view.setFixedHeight(self.view.horizontalHeader().sizeHint().height() + rows + bar + 2)
        self.advice.setText(_advice(state, lacks_classes, mistakes is not None))
        self.remedy.follow(self.advice.text())

    def _set_each(self, amount: float | None) -> None:
        self._document.edit("Change the cost of a mistake", cost_edits.set_error_cost(amount or 0.0))

    def _set_pair(self, true: int, said: int, text: str) -> None:
        change = cost_edits.type_error_cost(self.grid.classes[true], self.grid.classes[said], text)
        self._document.edit("Change the cost of a mistake", change)


def _advice(state: State, lacks_classes: bool, is_priced: bool) -> str:
    if lacks_classes:
        return "A numeric target has no classes to mistake."
    if is_priced and not state.costs:
        return "Each leaf predicts the class whose mistakes cost least there."
    if not is_priced:
        return "Price both tests and mistakes to get the tree with the lowest total cost."
    if state.settings.cost_budget is not None:
        return "The budget picks the tree, and not the lowest total cost."
    if state.model and state.model.settings.prune == "none":
        return "Pruning is off, so tests stay even where they cost more than they save."
    return "A test stays only where it saves more than it costs."
