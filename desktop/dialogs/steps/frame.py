"""What the dialogs of this folder have in common."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QLayout, QWidget

from desktop.dialogs.frame import JobDialog
from desktop.document.document import Document
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, panel, row
from desktop.widgets.listing import Listing
from desktop.widgets.messages import Banner
from dtengine.data.steps.step import Step
from dtengine.data.table import Table
from dtengine.data.text import figure_text, value_text
from dtengine.project.preparing import with_step_at

_ROWS_SHOWN, _COLUMNS_SHOWN = 50, 40
_LONGEST_NUMBER = 12

Lines = tuple[list[str], list[list[str]]]
"""Headings, and the cells of each row."""


class StepDialog(JobDialog):
    """Shows what a step would give. With the `place` of an existing one, it changes that."""

    def __init__(self, title: str, verb: str, document: Document, parent: QWidget, place: int | None) -> None:
        super().__init__(title, document, parent)
        self.dataset = document.state.dataset
        self.place = len(self.dataset.reshaping) if place is None else place
        self.earlier = None if place is None else self.dataset.reshaping[place]
        self.table = self.dataset.before(self.place)
        self.step: Step | None = None
        self.rows, self.problem = Listing("The first rows of the result"), Banner("warning", closable=False)
        self.rows.setToolTip("The first rows, as they will be")
        self.apply = button("Change" if self.earlier else verb, "Undo takes it back", self._apply, "primary")
        self.apply.setEnabled(False)

    def lay_out(self, top: QLayout, body: QLayout) -> None:
        cancel = button("Cancel", "Leave the table as it is", self.reject)
        self.set_parts(
            top, panel(body), row(STRETCH, cancel, self.apply, margins=(16, 12, 16, 12)), self.problem
        )
        self.apply.setDefault(True)
        self.setMinimumSize(760, 520)
        self.resize(900, 620)

    def placed(self, step: Step) -> Step:
        """As it will be among the others, seeing the types that were chosen for its columns."""
        return self.dataset.step_at(self.place, step, self.earlier is not None)

    def offer(self, step: Step | None, lines: Lines = ([], []), problem: str = "") -> None:
        self.step = step
        self.apply.setEnabled(step is not None)
        self.problem.say(problem)
        self.rows.list_lines(*lines)

    def refuse(self, message: str) -> None:
        self.offer(None, problem=message)

    def _apply(self) -> None:
        label = f"{'Change' if self.earlier else 'Add'} {self.step}"
        self.document.edit(label, partial(with_step_at, self.place, self.step))
        self.accept()


def first_lines(table: Table, names: Sequence[str]) -> Lines:
    head = table.take(np.arange(min(len(table), _ROWS_SHOWN)))
    columns = [head[name] for name in names[:_COLUMNS_SHOWN]]

    def text(place: int, value: float) -> str:
        full = value_text(columns[place], value)
        is_long = columns[place].kind == "number" and len(full) > _LONGEST_NUMBER and value % 1
        return figure_text(columns[place], value) if is_long else full or "–"

    cells = [
        [text(place, each.values[row]) for place, each in enumerate(columns)] for row in range(len(head))
    ]
    return [each.name for each in columns], cells
