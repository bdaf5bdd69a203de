"""The dialog that deals a split's categories to its branches."""

import numpy as np
from PySide6.QtWidgets import QDialog, QHeaderView, QTableView, QWidget

from desktop.canvas.presenters import Presenter
from desktop.pages.tree.split_chart import category_text
from desktop.widgets.buttons import button
from desktop.widgets.figures import percent_text
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Texts
from desktop.widgets.text import Label
from dtengine.data.text import count_text
from dtengine.edit.histogram import CategoryHistogram

_MOST_FOR_A_BRANCH_EACH = 64


class _Categories(Texts):
    def __init__(self, histogram: CategoryHistogram, presenter: Presenter, parent: QWidget) -> None:
        super().__init__(parent)
        self._histogram, self._presenter = histogram, presenter
        self.branches = histogram.branches.copy()
        self.show(("Category", "Rows", presenter.target.name, "Branch"), len(self.branches), self._cell)

    def move(self, bars: list[int], branch: int | np.ndarray) -> None:
        self.branches[bars] = branch
        placed = self.branches >= 0
        self.branches[placed] = np.unique(self.branches[placed], return_inverse=True)[1]
        self.dataChanged.emit(self.index(0, 3), self.index(self.rowCount() - 1, 3))

    def _makeup(self, bar: int) -> str:
        """Of two classes always the same one, so that the lines can be compared."""
        counts = self._histogram.counts[bar]
        if len(counts) == 2:
            return f"{self._presenter.target.text(1)} {percent_text(counts[1] / (counts.sum() or 1))}"
        return "".join(self._presenter.makeup(self._histogram, bar)[:1])

    def _cell(self, bar: int, place: int) -> str:
        histogram = self._histogram
        return (
            category_text(histogram, bar),
            count_text(histogram.counts[bar].sum()),
            self._makeup(bar),
            f"Branch {self.branches[bar] + 1}" if self.branches[bar] >= 0 else "Every branch",
        )[place]


class RegroupDialog(QDialog):
    def __init__(self, histogram: CategoryHistogram, presenter: Presenter, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Regroup {histogram.split.attribute.name}")
        self._histogram, self._model = histogram, _Categories(histogram, presenter, self)
        self.list = PlainTable(self._model)
        self.list.setToolTip("Select categories with Ctrl or Shift, and then choose their branch below")
        self.list.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.list.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.branch = Choice("The branch for the selected categories")
        self.branch.setPlaceholderText("Choose a branch")
        self.each = button("A branch each", "Give every category a branch of its own", self._part_all)
        self.each.setEnabled(len(histogram.codes) <= _MOST_FOR_A_BRANCH_EACH)
        self.apply = button("Regroup", "Split the node into these groups", self.accept, "primary")
        cancel = button("Cancel", "Leave the split as it is", self.reject)
        self.apply.setDefault(True)
        advice = Label("Select categories, and choose the branch that they take.", "muted")
        moving = row(Label("Move to"), self.branch, STRETCH, self.each)
        self.setLayout(column(advice, self.list, moving, 6, row(STRETCH, cancel, self.apply), margins=20))
        self.resize(560, 440)
        self.branch.chosen.connect(lambda branch: self._model.move(self._selected(), int(branch)))
        self.list.selectionModel().selectionChanged.connect(self._describe)
        self._model.dataChanged.connect(self._describe)
        self._describe()

    @property
    def groups(self) -> list[list[int]]:
        return self._histogram.groups(self._model.branches)

    def _selected(self) -> list[int]:
        ranges = self.list.selectionModel().selection().toList()
        return [bar for each in ranges for bar in range(each.top(), each.bottom() + 1)]

    def _part_all(self) -> None:
        placed = np.flatnonzero(self._model.branches >= 0)
        self._model.move(placed.tolist(), placed)

    def _describe(self) -> None:
        count, present = int(self._model.branches.max()) + 1, set(self._model.branches[self._selected()])
        self.branch.offer({str(i): f"Branch {i + 1}" for i in range(count)} | {str(count): "A new branch"})
        self.branch.set_value(str(min(present)) if len(present) == 1 else None)
        self.branch.setEnabled(bool(present))
        self.apply.setEnabled(count > 1)
