"""The strip above the grid."""

from functools import partial

from PySide6.QtCore import QStringListModel, Qt, QTimer, Signal
from PySide6.QtWidgets import QCompleter, QFrame, QLineEdit

from desktop.dialogs.importing import show_import_options
from desktop.document.document import Document
from desktop.document.origin import Origin
from desktop.document.state import State
from desktop.pages.data.filter_bar import ConditionEditor, ConditionList
from desktop.pages.data.sheet import Sheet
from desktop.theme.icons import icon
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.menu import Menu
from desktop.widgets.text import plain_caption
from dtengine.data.notes import quoted
from dtengine.data.text import count_text

_MOST_FLAGS_LISTED = 30
_COPIED_MS = 1500


class Toolbar(QFrame):
    column_wanted = Signal(str)

    def __init__(self, document: Document, sheet: Sheet) -> None:
        super().__init__()
        self._sheet = sheet
        self.find_box = QLineEdit(placeholderText="Find a column")
        self.find_box.setToolTip("Go to a column by its name")
        self.find_box.setMaximumWidth(184)
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.find_box.setCompleter(completer)
        self.filter = button("Filter rows", "Restrict the whole analysis to some of the rows")
        self.filter.setCheckable(True)
        self.filter.setIcon(icon("funnel"))
        self.flags = button(
            "", "The columns that were left out, or that give away the target", self._list_flags
        )
        self.flags.setIcon(icon("warning", "warning"))
        self.flags.hide()
        self.flag_menu = Menu(self)
        self.copy = button(
            "Copy", "Copy the selected cells, for a spreadsheet. Whole columns take their names."
        )
        self.options = button(
            "Import options…",
            "See how the table was read, and change any guess",
            partial(show_import_options, document, self),
        )
        self.editor, self.conditions = ConditionEditor(document), ConditionList(document)
        self.editor.hide()
        tools = row(self.find_box, self.filter, self.flags, STRETCH, self.copy, self.options)
        self.setProperty("look", "top")
        self.setLayout(column(tools, self.editor, self.conditions, margins=(16, 10, 16, 10)))
        completer.activated.connect(self._find)
        self.find_box.returnPressed.connect(lambda: self._find(self.find_box.text()))

    def show_state(self, state: State) -> None:
        self._names.setStringList(state.table.names)
        self.options.setVisible(bool(Origin.of(state)))
        self.conditions.show_filter(state)

    def show_flags(self) -> None:
        giveaways = len(self._sheet.giveaways)
        left_out = len(self._flagged()) - giveaways
        counts = {count_text(giveaways, "give-away"): giveaways, f"{left_out:,} left out": left_out}
        parts = [text for text, count in counts.items() if count]
        self.flags.setText(" · ".join(parts))
        self.flags.setVisible(bool(parts))

    def say_copied(self) -> None:
        self.copy.setText("Copied")
        QTimer.singleShot(_COPIED_MS, self, lambda: self.copy.setText("Copy"))

    def _flagged(self) -> dict[str, str]:
        sheet = self._sheet
        unasked = {c.name: sheet.left_out[c.name] for c in sheet.table.stored if sheet.is_left_out(c)}
        return dict.fromkeys(sheet.giveaways, "All but gives away the target.") | unasked

    def _list_flags(self) -> None:
        self.flag_menu.clear()
        flagged = list(self._flagged().items())
        for name, reason in flagged[:_MOST_FLAGS_LISTED]:
            self.flag_menu.addAction(
                plain_caption(f"{quoted(name)}   {reason}"), partial(self.column_wanted.emit, name)
            )
        if more := flagged[_MOST_FLAGS_LISTED:]:
            self.flag_menu.addAction(f"And {len(more):,} more, marked in the grid").setEnabled(False)
        self.flag_menu.popup(self.flags.mapToGlobal(self.flags.rect().bottomLeft()))

    def _find(self, text: str) -> None:
        found = [name for name in self._names.stringList() if text.strip().casefold() in name.casefold()]
        if found and text.strip():
            self.column_wanted.emit(text if text in found else min(found, key=len))
