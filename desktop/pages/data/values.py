"""A column's categories, to rename, merge, order, mark as missing or filter by."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from desktop.pages.data.commands import ColumnCommands
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.steps.filters import Operator

MOST_LISTED = 1000

_LINE_HEIGHT, _MOST_LINES = 24, 7


class ValuesSection(QWidget):
    commands: ColumnCommands

    def __init__(self) -> None:
        super().__init__()
        self.list = _value_list()
        self.new_name = QLineEdit(placeholderText="Select values above")
        self.new_name.setToolTip("The new name of the selected values")
        self.rename = button(
            "Rename", "Give the selected values this name. Several become one.", self._rename
        )
        self.missing = button(
            "Mark missing",
            "Treat the selected values as missing",
            lambda: self.commands.mark_missing(self._chosen),
        )
        self.keep = button(
            "Keep only",
            "Analyse only the rows with the selected values",
            lambda: self.commands.keep_rows(Operator.IS, self._chosen),
        )
        self.earlier = icon_button("arrow-up", "Move earlier in the order", lambda: self._move(-1))
        self.later = icon_button("arrow-down", "Move later in the order", lambda: self._move(1))
        self._more = Label(f"Only the {MOST_LISTED:,} commonest are listed.", "small")
        self._is_banded = False
        naming = row(self.new_name, self.rename, spacing=6)
        actions = row(self.missing, self.keep, STRETCH, self.earlier, self.later, spacing=4)
        self.setLayout(column(SectionHeading("Values"), self.list, self._more, naming, actions, spacing=6))
        self.list.itemSelectionChanged.connect(self._follow_selection)
        self.list.itemActivated.connect(self._start_naming)
        self.new_name.returnPressed.connect(self.rename.click)

    def show_values(self, shown: Column, counts: list[tuple[str, int]], keep_selection: bool) -> None:
        chosen, scrolled = (
            (self._chosen, self.list.verticalScrollBar().value()) if keep_selection else ([], 0)
        )
        self._is_banded = bool(shown.recipe.band_edges)
        self.list.clear()
        for label, count in counts:
            item = QTreeWidgetItem(self.list, [label, f"{count:,}"])
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setToolTip(0, plain_tip(label))
            item.setSelected(label in chosen)
        self.list.setFixedHeight(min(len(counts), _MOST_LINES) * _LINE_HEIGHT + 4)
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        self._more.setVisible(len(counts) < len(shown.labels))
        for each in (self.earlier, self.later):
            each.setVisible(shown.kind is Kind.ORDERED)
        self._follow_selection()

    @property
    def _chosen(self) -> list[str]:
        return [item.text(0) for item in sorted(self.list.selectedItems(), key=self.list.indexOfTopLevelItem)]

    def _follow_selection(self) -> None:
        chosen = self._chosen
        for each in (self.new_name, self.rename, self.keep, self.earlier, self.later):
            each.setEnabled(bool(chosen))
        self.missing.setEnabled(bool(chosen) and not self._is_banded)
        self.rename.setText("Merge" if len(chosen) > 1 else "Rename")
        self.new_name.setText(" or ".join(chosen) if len(chosen) <= 3 else "Other")
        self.new_name.setCursorPosition(0)

    def _start_naming(self) -> None:
        self.new_name.setFocus()
        self.new_name.selectAll()

    def _rename(self) -> None:
        self.commands.rename(dict.fromkeys(self._chosen, self.new_name.text().strip()))

    def _move(self, step: int) -> None:
        self.commands.move(self._chosen, step)


def _value_list() -> QTreeWidget:
    values = QTreeWidget(columnCount=2)
    values.setHeaderHidden(True)
    values.setRootIsDecorated(False)
    values.setUniformRowHeights(True)
    values.setToolTip("Each value with its number of rows. Ctrl or Shift selects several.")
    values.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
    values.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    values.setAlternatingRowColors(True)
    values.setStyleSheet(f"QTreeView::item {{ height: {_LINE_HEIGHT}px; }}")
    values.header().setStretchLastSection(False)
    values.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    values.setColumnWidth(1, 84)
    return values
