"""The price list, with its unit and the ways in and out of it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit, QWidget

from desktop.dialogs.files import ask_where_to_save, ask_which_file
from desktop.document import cost_edits
from desktop.document.document import Document
from desktop.document.state import State
from desktop.pages.costs.editors import COST, DISCOUNTED, GROUP, NAME, PARTS, RANK, PriceGrid, grid_view
from desktop.widgets.buttons import icon_button
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import ElidedLabel, Label, SectionHeading, plain_tip
from dtengine.costs.files import costs_text, is_amount, paste_costs, read_costs, write_costs
from dtengine.costs.prices import Costs

_WIDTHS = {COST: 64, GROUP: 104, DISCOUNTED: 90, RANK: 84}


class Prices(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.grid = PriceGrid()
        self.view = grid_view(self.grid, "Prices")
        self.view.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for section, width in _WIDTHS.items():
            self.view.setColumnWidth(section, width)
        self.unit = QLineEdit(placeholderText="none", maxLength=20)
        self.unit.setToolTip(plain_tip("What costs are counted in, such as $ or minutes"))
        self.unit.setFixedWidth(80)
        self.total = ElidedLabel(look="small")
        self.buttons = {
            "paste": icon_button("clipboard-text", "Paste attributes and their costs", self.paste),
            "copy": icon_button("copy", "Copy the prices, for a spreadsheet", self.copy),
            "import": icon_button("folder-open", "Import prices from a file", self.choose_import),
            "export": icon_button("floppy-disk", "Export the prices to a file", self._choose_export),
            "clear": icon_button("trash", "Remove all prices", self._clear_all),
        }
        listed = row(self.view, margins=(8, 0, 4, 0))
        heading = (SectionHeading("Prices"), STRETCH, Label("Unit", "muted"), self.unit, 4)
        top = row(*heading, *self.buttons.values(), margins=(16, 10, 12, 4), spacing=4)
        self.setLayout(column(top, listed, row(self.total, margins=(16, 4, 16, 8)), spacing=0, grow=listed))
        self.grid.typed.connect(lambda *cell: self._type([cell]))
        self.unit.editingFinished.connect(self._set_unit)
        keys = QKeySequence.StandardKey
        for key, action in ((keys.Paste, self.paste), (keys.Copy, self.copy), (keys.Delete, self._clear)):
            QShortcut(key, self.view, action, context=Qt.ShortcutContext.WidgetShortcut)

    def show_state(self, state: State) -> None:
        costs, inputs = state.costs, [name for name in state.table.names if name != state.target]
        self.grid.show_prices(list(dict.fromkeys([*inputs, *costs.prices])), costs)
        if not self.unit.isModified():
            self.unit.setText(costs.unit)
        self.total.setText(
            f"All tests together cost {costs.text(costs.total(inputs))} per case."
            if costs
            else "Click a cost and type. An attribute with no price is free."
        )
        self.buttons["clear"].setEnabled(bool(costs.prices))

    def paste(self) -> None:
        """Named prices go to their attributes. Bare cells go in from the current one, as in a spreadsheet."""
        text, current = QGuiApplication.clipboard().text(), self.view.currentIndex()
        block = [line.split("\t") for line in text.splitlines()]
        firsts = [cells[0] for cells in block]
        is_bare = all((is_amount(first) or not first) and first not in self.grid.names for first in firsts)
        if not text.strip():
            self._document.refused.emit("The clipboard holds no text. Copy attributes and their costs first.")
        elif is_bare or (current.column() == GROUP and len(block[0]) == 1 and "," not in text):
            top, left = max(current.row(), 0), current.column() if current.column() in PARTS else COST
            if top + len(block) > len(self.grid.names):
                self._document.refused.emit(
                    "There are more costs than attributes below here. Start higher up."
                )
                return
            self._type(
                [(top + y, left + x, cell) for y, cells in enumerate(block) for x, cell in enumerate(cells)]
            )
        else:
            self._document.edit("Paste prices", cost_edits.take_prices(partial(paste_costs, text), True))

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(costs_text(self._document.state.costs, self.grid.names))

    def choose_import(self) -> None:
        if path := ask_which_file(self, "Import prices", self._document.state, kinds={}):
            self._document.edit("Import prices", cost_edits.take_prices(partial(read_costs, path), False))

    def _choose_export(self) -> None:
        state, names = self._document.state, self.grid.names

        def export(path: Path) -> None:
            self._document.jobs.write(path, lambda _: write_costs(state.costs, path, names))

        ask_where_to_save(self, state, "costs", {".csv": "CSV"}, export)

    def _type(self, cells: list[tuple[int, int, str]]) -> None:
        entries = [(self.grid.names[y], PARTS[x], text) for y, x, text in cells if x in PARTS]
        self._document.edit("Change prices", cost_edits.type_prices(entries))

    def _clear(self) -> None:
        self._type([(index.row(), index.column(), "") for index in self.view.selectedIndexes()])

    def _clear_all(self) -> None:
        self._document.edit("Remove all prices", cost_edits.take_prices(Costs, False))

    def _set_unit(self) -> None:
        if self.unit.isModified():
            self.unit.setModified(False)
            self._document.edit("Change the unit", cost_edits.set_unit(self.unit.text()))
