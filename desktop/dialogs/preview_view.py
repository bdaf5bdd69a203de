"""The first rows of a file, as read or as they stand in it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView

from desktop.widgets.models import Texts

if TYPE_CHECKING:
    from dtengine.data.table import Table


_ROWS_SHOWN = 100
_COLUMN_WIDTH, _NAME_WIDTH = 132, 108


class PreviewView(QTableView):
    def __init__(self) -> None:
        super().__init__(wordWrap=False)
        self._texts = Texts(self)
        self.setModel(self._texts)
        self.setTabKeyNavigation(False)
        self.setToolTip("The first rows. Click in a column to change its type.")
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().setDefaultSectionSize(26)
        self.horizontalHeader().setDefaultSectionSize(_COLUMN_WIDTH)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def show_table(self, table: Table) -> None:
        from dtengine.data.text import value_text  # needs pandas, which the preview has loaded

        def text(row: int, place: int) -> str:
            return value_text(table.stored[place], table.stored[place].values[row])

        headings = [f"{self._fitted(each.name)}\n({each.kind})" for each in table.stored]
        self._texts.show(headings, min(len(table), _ROWS_SHOWN), text)

    def show_rows(self, rows: list[list[str]]) -> None:
        headings = [str(place + 1) for place in range(max(map(len, rows), default=0))]
        shown = min(len(rows), _ROWS_SHOWN)
        self._texts.show(headings, shown, lambda row, place: "".join(rows[row][place : place + 1]))

    def _fitted(self, name: str) -> str:
        """The header's own eliding would cut the line below as well."""
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
