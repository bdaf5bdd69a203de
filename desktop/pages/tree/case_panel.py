"""One case: a row, or answers given one at a time, with its path, prediction and running cost."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from desktop.canvas.presenters import Fact, presenter_of
from desktop.document.document import Document
from desktop.pages.tree.sections import FactList
from desktop.widgets.buttons import button
from desktop.widgets.inputs import Choice, NumberBox, text_box
from desktop.widgets.layout import STRETCH, Item, column, panel, row
from desktop.widgets.text import Label, SectionHeading, plain_caption
from dtengine.data.retype import EXAMPLES
from dtengine.data.table import Table
from dtengine.data.text import value_text
from dtengine.edit.case import Case, follow
from dtengine.errors import DataError
from dtengine.tree.tree import Tree

_MOST_BUTTONS, _MOST_LISTED, _MOST_STEPS = 5, 300, 40
_LONGEST_CAPTION = 36


class CasePanel(QWidget):
    arrived = Signal(int)
    """The case has come to this node."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.case: Case | None = None
        self._position: int | None = None
        """The stored row of `_table` that the case is, until an answer is taken back."""
        self._table: Table | None = None
        self.row = NumberBox("The number of a row of the table, to follow it down the tree", 0, 0)
        self.row.setSpecialValueText("None")
        self.random = button("Random", "Follow a row picked at random", self._pick_at_random)
        self.question, self.price = Label(look="heading", wrap=True), Label(look="small")
        self.options = [
            button("", "Give this answer", partial(self._choose, i)) for i in range(_MOST_BUTTONS)
        ]
        self.choice = Choice("Choose the answer")
        self.typed = text_box("Type the answer and press Enter", name="Answer")
        self.enter = button("Answer", "Give the typed answer", self._answer_as_typed, "primary")
        self.unknown = button("Don’t know", "Go on as the tree does when a value is missing", self._skip)
        self.trouble = Label(look="small", wrap=True)
        self.back = button("Back", "Take back the last answer", lambda: self._change(Case.back))
        self.restart = button("Start again", "Answer from the first question", self._start_again)
        self.prediction_heading, self.prediction = SectionHeading(), Label(look="heading", wrap=True)
        self.figures, self.path = FactList(), FactList(_MOST_STEPS + 1)
        self._path_heading = SectionHeading("Path")
        for label in (self.question, self.prediction):
            label.setMinimumWidth(1)
        typing = row(self.typed, self.enter, spacing=6)
        question = (SectionHeading("Question"), self.question, self.price)
        self._asking = panel(
            column(*question, *self.options, self.choice, typing, self.unknown, 8, spacing=6)
        )
        self.picking = panel(row(Label("Follow row", "muted"), self.row, self.random, grow=self.row))
        prediction = (self.prediction_heading, self.prediction, self.figures)
        path: tuple[Item, ...] = (self._path_heading, self.path, row(self.back, self.restart, spacing=6))
        parts: tuple[Item, ...] = (self.picking, self.trouble, 8, self._asking, *prediction, 8, *path)
        self.setLayout(column(*parts, STRETCH, margins=(16, 12, 16, 16)))
        self.row.valueChanged.connect(lambda number: self._follow_stored(int(number) - 1 if number else None))
        self.choice.chosen.connect(lambda code: self._choose(int(code)))
        self.typed.returnPressed.connect(self._answer_as_typed)
        document.opened.connect(self._forget)

    def show_tree(self, tree: Tree) -> None:
        """The case goes down the new tree too."""
        if self.case and self.case.tree is tree:
            return
        self.case = self.case.on(tree) if self.case else Case(tree)
        if self._position is not None and self._table is self._document.state.table:
            self._follow_stored(self._position)
        else:
            self._show(self.case)

    def follow_row(self, position: int) -> None:
        """A position in the document's table. It may come before there is a tree."""
        rows = self._document.state.table.rows
        self._follow_stored(position if rows is None else int(rows[position]))

    def _follow_stored(self, position: int | None) -> None:
        """Rows are numbered as on the Data page, whatever the row filter leaves out."""
        self._position, self._table = position, self._document.state.table
        if self.case:
            tree, whole = self.case.tree, _every_row(self._table)
            self._try(lambda: Case(tree) if position is None else follow(tree, whole, position), position)

    def showEvent(self, event: QShowEvent) -> None:
        if self.case:
            self.arrived.emit(self.case.node)

    def _forget(self) -> None:
        self.case = self._position = self._table = None

    def _pick_at_random(self) -> None:
        if count := len(self._document.state.table):
            self.follow_row(random.randrange(count))

    def _start_again(self) -> None:
        self._follow_stored(None)

    def _choose(self, code: int) -> None:
        self._change(lambda case: case.knowing(case.question, code) if case.question else case)

    def _skip(self) -> None:
        self._change(lambda case: case.answer(None))

    def _answer_as_typed(self) -> None:
        if text := self.typed.text().strip():
            self._change(lambda case: case.answer(text))

    def _change(self, change: Callable[[Case], Case]) -> None:
        if self.case:
            self._try(partial(change, self.case))
            if self.typed.isVisible():
                self.typed.setFocus()

    def _try(self, make: Callable[[], Case], position: int | None = None) -> None:
        assert self.case
        try:
            self._show(make(), position)
        except DataError as error:
            self._show(self.case, trouble=str(error))

    def _show(self, case: Case, position: int | None = None, trouble: str = "") -> None:
        self.case, self._position, table = case, position, _every_row(self._document.state.table)
        with QSignalBlocker(self.row):
            self.row.setMaximum(len(table))
            self.row.setValue(0 if position is None else position + 1)
        self.trouble.show_text(trouble)
        self._ask(case, keep_text=bool(trouble))
        self.prediction_heading.say("Best guess so far" if case.asked else "Prediction")
        self.prediction.setText(presenter_of(case.tree).case_text(case))
        self.figures.list_facts(_figures(case, table, position))
        steps = _steps(case)
        self.path.list_facts(steps)
        self._path_heading.setVisible(bool(steps))
        self.back.setEnabled(bool(steps))
        self.restart.setEnabled(bool(steps))
        if self.isVisible():
            self.arrived.emit(case.node)

    def _ask(self, case: Case, keep_text: bool) -> None:
        asked, costs = case.asked, case.tree.costs
        self._asking.setVisible(asked is not None)
        if asked is None:
            return
        count = len(asked.labels)
        is_typed = not asked.kind.coded or count > _MOST_LISTED
        is_listed = _MOST_BUTTONS < count <= _MOST_LISTED
        self.question.setText(f"{asked.name}?")
        price = f"costs {costs.text(case.next_cost)}" if case.next_cost else "is free"
        self.price.setText(f"This test {price}.")
        self.price.setVisible(bool(costs))
        for code, option in enumerate(self.options):
            option.setVisible(code < count <= _MOST_BUTTONS)
            option.setText(plain_caption(_caption(value_text(asked, code))) if code < count else "")
        self.choice.offer({str(code): _caption(value_text(asked, code)) for code in range(count * is_listed)})
        self.choice.set_value(None)
        self.choice.setVisible(is_listed)
        for widget in (self.typed, self.enter):
            widget.setVisible(is_typed)
        examples = {kind: f"A {kind}, as {text}" for kind, text in EXAMPLES.items()}
        self.typed.setPlaceholderText(examples.get(asked.kind, "A category"))
        if not keep_text:
            self.typed.clear()


def _every_row(table: Table) -> Table:
    return replace(table, rows=None)


def _caption(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_CAPTION else f"{line[: _LONGEST_CAPTION - 1]}…"


def _figures(case: Case, table: Table, position: int | None) -> list[Fact]:
    tree, facts = case.tree, presenter_of(case.tree).case_facts(case)
    if position is not None and tree.target.name in table:
        column = table.take(np.array([position]))[tree.target.name]
        actual = value_text(column, column.values[0]) or "not known"
        facts.append(Fact("In the table", actual, "The row's own answer. The tree may have learned from it."))
    if tree.costs:
        facts.append(Fact("Paid for tests", tree.costs.text(case.cost), "Each test is paid for once"))
    if (ways := len(case.visits.leaf)) > 1:
        tip = "Where a value is not known, the case goes down every branch, and the results are averaged"
        facts.append(Fact("Paths", f"{ways:,}, the main one lit", tip))
    return facts


def _steps(case: Case) -> list[Fact]:
    costs, facts = case.tree.costs, []
    for number, step in enumerate(case.steps, 1):
        answer, tip = step.answer or "not known", f"{step.attribute} takes the branch “{step.branch}”"
        if costs:
            answer, tip = f"{answer} · {costs.text(step.cost)}", f"{tip}. The sum is the cost so far."
        facts.append(Fact(f"{number}. {_caption(step.attribute)[:20]}", answer, tip))
    if len(facts) > _MOST_STEPS:
        return [Fact("…", f"{len(facts) - _MOST_STEPS:,} earlier tests", ""), *facts[-_MOST_STEPS:]]
    return facts
