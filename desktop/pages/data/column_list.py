"""The table's columns as a list, to search, select many of, and rename."""

from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QHeaderView

from desktop.document.document import Document
from desktop.pages.data.sheet import Sheet
from desktop.pages.data.surface import KIND_NAMES
from desktop.theme.colours import colours
from desktop.widgets.layout import STRETCH, Panel, column, panel, row
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Answers, EditableModel, Role
from desktop.widgets.text import Label, plain_tip
from dtengine.data.column import Column
from dtengine.data.steps.compute import names_as_read, names_from_labels
from dtengine.project.preparing import with_column_names

_HEADINGS = ("Name", "Type", "Role", "Label or origin")
_WIDTHS = (230, 130, 84)


class _Columns(EditableModel):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(n_columns=len(_HEADINGS))
        self._sheet, self.columns = sheet, list[Column]()

    def is_editable(self, column: int) -> bool:
        return column == 0

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        return {Role.DisplayRole: _HEADINGS[section] if is_column else ""}

    def cell_answers(self, row: int, column: int) -> Answers:
        own = self.columns[row]
        role = "Left out" if self._sheet.is_left_out(own) else self._sheet.role(own).title()
        text = (own.name, "Bands" if own.recipe.band_edges else KIND_NAMES[own.kind], role, about(own))[
            column
        ]
        is_faint = column == 3 or self._sheet.role(own) == "ignored"
        return {
            Role.DisplayRole: " ".join(text.splitlines()),
            Role.EditRole: text,
            Role.ToolTipRole: plain_tip(
                text if column else f"{text}\nDouble-click or press F2 to rename it."
            ),
            Role.ForegroundRole: QColor(colours().muted if is_faint else colours().text),
        }


def about(column: Column) -> str:
    """What its file says that it means, or where it comes from."""
    label = "" if column.label == column.name else column.label
    origin = (
        f"= {column.expression}" if column.expression else column.read_as and f"{column.read_as} in the file"
    )
    return " · ".join(filter(None, [label, origin]))


class ColumnList(Panel):
    selected = Signal()

    def __init__(self, document: Document, sheet: Sheet) -> None:
        super().__init__()
        self._document, self._sheet, self._search = document, sheet, ""
        self._model = _Columns(sheet)
        self.view = PlainTable(self._model, "The columns of the table")
        self.count = Label(look="muted")
        self.labels = QCheckBox("Use labels as names")
        self.labels.setToolTip(
            "Call each column by its label on every page. Files are still read by its own name."
        )
        self._lay_out()
        self._model.typed.connect(self._rename)
        self.labels.clicked.connect(self._use_labels)
        self.view.selectionModel().selectionChanged.connect(self.selected)

    def _lay_out(self) -> None:
        view = self.view
        view.setToolTip("Ctrl or Shift selects several, whose role or type can then be set at once")
        for corner in view.findChildren(QAbstractButton):
            corner.setToolTip("Select all")
        view.setSelectionBehavior(PlainTable.SelectionBehavior.SelectRows)
        view.setEditTriggers(PlainTable.EditTrigger.DoubleClicked | PlainTable.EditTrigger.EditKeyPressed)
        view.setAlternatingRowColors(True)
        view.setStyleSheet(
            "QTableView { border: none; border-radius: 0 } QTableView::item { padding-left: 6px }"
        )
        view.verticalHeader().setDefaultSectionSize(28)
        view.horizontalHeader().setSectionResizeMode(len(_WIDTHS), QHeaderView.ResizeMode.Stretch)
        for place, width in enumerate(_WIDTHS):
            view.setColumnWidth(place, width)
        foot = panel(row(self.count, STRETCH, self.labels, margins=(16, 8, 16, 8)), "bottom")
        self.setLayout(column(view, foot, spacing=0))

    @property
    def names(self) -> list[str]:
        """Those that are selected."""
        spans = self.view.selectionModel().selection().toList()
        rows = sorted({row for each in spans for row in range(each.top(), each.bottom() + 1)})
        return [self._model.columns[row].name for row in rows]

    def search(self, text: str) -> None:
        self._search = text.strip().casefold()
        self.refresh()

    def refresh(self) -> None:
        table, model = self._sheet.table, self._model
        found = [each for each in table.stored if self._search in f"{each.name}\n{about(each)}".casefold()]
        if len(found) == len(model.columns):  # The selection and any renaming stay where they are.
            model.columns = found
            model.repaint()
        else:
            chosen = self.names
            with model.resetting(len(found), len(_HEADINGS)):
                model.columns = found
            self.select(chosen)
        self.count.setText(f"{len(found):,} of {len(table.stored):,} columns")
        self.labels.setVisible(any(each.label for each in table.stored))
        self.labels.setChecked(bool(names_as_read(table)))

    def select(self, names: list[str]) -> None:
        model, wanted, chosen = self._model, set(names), QItemSelection()
        rows = [row for row, each in enumerate(model.columns) if each.name in wanted]
        for row_number in rows:
            chosen.select(model.index(row_number, 0), model.index(row_number, len(_WIDTHS)))
        if rows:
            self.view.setCurrentIndex(model.index(rows[0], 0))
        self.view.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _rename(self, row: int, _: int, name: str) -> None:
        old = self._model.columns[row].name
        self._document.edit(f"Rename {old}", partial(with_column_names, {old: name}))

    def _use_labels(self, is_on: bool) -> None:
        names = names_from_labels if is_on else names_as_read
        label = "Use labels as names" if is_on else "Use the names in the file"
        self._document.edit(
            label, lambda state, progress: with_column_names(names(state.source), state, progress)
        )
