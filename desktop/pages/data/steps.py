"""The table's steps in order, above the grid, and the menu that adds one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from desktop.dialogs.steps.compute import ComputeDialog
from desktop.dialogs.steps.join import JoinDialog, SummariseDialog
from desktop.dialogs.steps.newer import replace_rows
from desktop.document.document import Document
from desktop.document.state import State
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.layout import STRETCH, Panel, column, panel, row, scrolling
from desktop.widgets.menu import Menu
from desktop.widgets.text import Label
from dtengine.data.notes import listed
from dtengine.data.steps.compute import Compute, Rename
from dtengine.data.steps.join import Join
from dtengine.data.steps.step import Step
from dtengine.data.steps.summaries import Summarise
from dtengine.project.preparing import with_step_at

_DIALOGS = {Compute: ComputeDialog, Join: JoinDialog, Summarise: SummariseDialog}
_IN_A_LINE, _MOST_LINES, _LINE = 4, 2.5, 34
_WIDEST_CAPTION = 190


class StepMenu(Menu):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent, toolTipsVisible=True)
        self.near = ""
        """The column that a computed one starts from."""
        entries = (
            (
                "Computed column…",
                "A ratio, the age of a date, or any SQL on a row",
                lambda: ComputeDialog(document, parent, near=self.near).open(),
            ),
            (
                "Join another table…",
                "Bring in columns from another sheet or file",
                lambda: JoinDialog(document, parent).open(),
            ),
            (
                "One row for each group…",
                "Count, sum or average the rows of each group",
                lambda: SummariseDialog(document, parent).open(),
            ),
            (
                "Replace the rows with a newer file…",
                "Repeat every step on next month's file",
                partial(replace_rows, document, parent),
            ),
        )
        for text, tip, run in entries:
            self.addAction(text, run).setToolTip(tip)
        self.insertSeparator(self.actions()[-1])


class StepList(Panel):
    """Hidden while there are none."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._steps: tuple[Step, ...] = ()
        self.chips: list[StepChip] = []
        self._lines = QGridLayout()
        self._lines.setSpacing(6)
        self._area = scrolling(panel(column(row(self._lines, STRETCH), STRETCH, spacing=0)))
        title = column(Label("Steps", "muted"), STRETCH, margins=(0, 6, 0, 0), spacing=0)
        self.setLayout(row(title, self._area, grow=self._area))
        self.hide()

    def show_state(self, state: State) -> None:
        if (steps := state.dataset.reshaping) == self._steps:
            return
        for chip in self.chips:
            chip.hide()
            chip.deleteLater()
        self._steps, self.chips = steps, [StepChip(self._document, *each) for each in enumerate(steps)]
        for place, chip in enumerate(self.chips):
            self._lines.addWidget(chip, *divmod(place, _IN_A_LINE))
        self.setFixedHeight(int(min(-(-len(steps) // _IN_A_LINE), _MOST_LINES) * _LINE) - 4 if steps else 0)
        self.setVisible(bool(steps))


class StepChip(Panel):
    def __init__(self, document: Document, place: int, step: Step) -> None:
        super().__init__("segments")
        self._document, self._place, self._step = document, place, step
        caption = " ".join(f"{place + 1}. {_caption(step)}".split())
        caption = self.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, _WIDEST_CAPTION)
        tip = "\n".join([_caption(step), step.detail, *["Click to change it."] * (type(step) in _DIALOGS)])
        self.change: QPushButton = button(caption, tip, self._change, "flat")
        self.change.setStyleSheet("QPushButton { padding: 0 4px; text-align: left; }")
        self.remove = icon_button("x", "Remove this step", self._remove, "flat")
        self.remove.setStyleSheet("QToolButton { padding: 0 1px; }")
        self.setLayout(row(self.change, self.remove, margins=(6, 2, 4, 2), spacing=2, grow=self.change))
        self.setFixedHeight(28)

    def _change(self) -> None:
        if self._document.is_editing:
            return
        if dialog := _DIALOGS.get(type(self._step)):
            dialog(self._document, self.window(), self._place).open()
        elif isinstance(self._step, Rename):
            self._document.show_page("Data", next(iter(self._step.names.values())))

    def _remove(self) -> None:
        if not self._document.is_editing:  # or its place may no longer be this step's
            self._document.edit(f"Remove {self._step}", partial(with_step_at, self._place, None))


def _caption(step: Step) -> str:
    match step:
        case Compute():
            return f"Compute {step.name}"
        case Join():
            return f"Join {step.short_name}"
        case Summarise():
            return f"One row for each {listed(step.by)}"
        case Rename():
            return f"Rename {listed(step.names)}"
    return f"Add {step}"
