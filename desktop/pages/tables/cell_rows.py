"""The rows of the chosen cell, listed under the table."""

from functools import partial

from PySide6.QtCore import Qt, Signal

from desktop.document.document import Document
from desktop.document.state import Focus
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.crosstab.display import Cell, Display
from desktop.widgets.layout import STRETCH, Panel, column, row
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Texts
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.table import Table
from dtengine.data.text import count_text, value_text

_MOST_LISTED = 1000
_LINE, _COLUMN_WIDTH = 24, 116


class CellRows(Panel):
    closed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__("card")
        self._document, self._rows = document, Texts()
        self._focus: Focus | None = None
        self.title, self.extent = ElidedLabel(look="strong"), Label(look="muted")
        self.narrow = button("Focus on these", "Count and rank just these rows", self._narrow, "link")
        self.in_data = button("Open in Data", "List them all on the Data page", self._open_in_data, "link")
        self.view = PlainTable(self._rows, "The cell's rows")
        self.view.setAlternatingRowColors(True)
        self.view.verticalHeader().setDefaultSectionSize(_LINE)
        header = self.view.horizontalHeader()
        header.setDefaultSectionSize(_COLUMN_WIDTH)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setStyleSheet("QHeaderView::section { padding: 4px 3px }")
        close = icon_button("x", "Hide these rows", self.put_away, "flat")
        top = row(self.title, self.extent, STRETCH, self.narrow, self.in_data, close)
        self.setLayout(column(top, self.view, margins=(14, 4, 6, 6), spacing=0))
        self.hide()

    def show_cell(self, display: Display, counted: Table, cell: Cell, in_data: bool = False) -> None:
        within = self._document.focus
        name = display.name_of(cell)

        def find(_: object) -> Focus:
            rows = counted.take(display.table.rows(*cell))
            return Focus(f"{within.name} and {name}" if within else name, rows)

        self._document.jobs.run(self, find, partial(self._list, name, in_data))

    def put_away(self) -> None:
        self._document.jobs.drop(self)
        self._focus = None
        self.hide()
        self.closed.emit()

    def _list(self, name: str, in_data: bool, focus: Focus) -> None:
        self._focus, count = focus, len(focus.table)
        self._rows.show(focus.table.names, min(count, _MOST_LISTED), partial(_cell_text, focus.table))
        self.title.setText(name)
        self.extent.setText(f"first {_MOST_LISTED:,} of " * (count > _MOST_LISTED) + count_text(count, "row"))
        self.narrow.setEnabled(count > 0)
        self.in_data.setEnabled(count > 0)
        self.show()
        if in_data and count:
            self._open_in_data()

    def _narrow(self) -> None:
        self._document.set_focus(self._focus)

    def _open_in_data(self) -> None:
        self._narrow()
        self._document.show_page("Data")


def _cell_text(subset: Table, row: int, place: int) -> str:
    assert subset.rows is not None
    return value_text(subset.stored[place], subset.stored[place].values[subset.rows[row]])
