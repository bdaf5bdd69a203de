"""The rows, with a panel to prepare each column."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu

from desktop.document.document import Document
from desktop.document.state import State
from desktop.pages.data.column_list import ColumnList
from desktop.pages.data.column_panel import ColumnPanel
from desktop.pages.data.commands import ColumnCommands, set_roles
from desktop.pages.data.grid import Grid
from desktop.pages.data.sheet import Cell, Feed, Sheet, Sort
from desktop.pages.data.toolbar import Toolbar
from desktop.pages.page import Page
from desktop.widgets.buttons import button
from desktop.widgets.layout import column, row, stack
from desktop.widgets.menu import Menu
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import plain_caption
from dtengine.data.column import Column
from dtengine.data.kinds import Role
from dtengine.data.notes import quoted
from dtengine.data.spreadsheets import clipboard_text
from dtengine.data.steps.filters import Operator
from dtengine.progress import Progress

_Entry = tuple[str, Callable[[], object]]


class DataPage(Page):
    """Its payload is the name of a column to show."""

    uses = ("table", "target", "settings")
    follows_focus = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sheet = Sheet()
        self.feed = Feed(document, self.sheet, self)
        self.grid, self.menu = Grid(self.sheet), Menu(self)
        self.toolbar, self.panel = Toolbar(document, self.sheet), ColumnPanel(document, self.sheet)
        show_all = button("Show all rows", "Go back to the whole table", partial(document.set_focus, None))
        self._no_rows = EmptyState("table", "No rows here", "No row is in this selection.", show_all)
        self.columns = ColumnList(document, self.sheet)
        self._views = stack(self.grid, self._no_rows, self.columns)
        body = row(self._views, self.panel, spacing=0, grow=self._views)
        self.setLayout(column(self.toolbar, body, spacing=0, grow=body))
        self.first_focus, self._names = self.grid, list[str]()
        self._connect()

    @property
    def is_listing(self) -> bool:
        return self.toolbar.view.value == "columns"

    @property
    def selected(self) -> list[str]:
        """The columns that the panel acts on."""
        stored = self.sheet.table.stored
        in_grid = [stored[place].name for place in self.grid.selection.columns if place < len(stored)]
        return (self.is_listing and self.columns.names) or in_grid

    def refresh(self, state: State) -> None:
        self.feed.show_state(state)
        self.toolbar.show_state(state)
        if self.toolbar.filter.isChecked():
            tested = self.toolbar.editor.column.value
            self.toolbar.editor.offer(tested if tested and tested in state.table else self.grid.column.name)

    def receive(self, payload: object) -> None:
        if isinstance(payload, str) and payload in self.sheet.table:
            self.grid.select_column(self.sheet.table.names.index(payload))
            self.columns.select([payload])

    def copy(self) -> None:
        table, selection = self.sheet.table, self.grid.selection
        rows, names = selection.rows, [table.stored[place].name for place in selection.columns]

        def as_text(progress: Progress) -> str:
            chosen = table.take(np.arange(rows.start, rows.stop))
            return clipboard_text(chosen, names, len(rows) == len(table), progress)

        if len(table):
            self.document.jobs.run(self, as_text, self._put_on_clipboard, "Copying")

    def _put_on_clipboard(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.toolbar.say_copied()

    def _connect(self) -> None:
        grid, toolbar = self.grid, self.toolbar
        QShortcut(QKeySequence.StandardKey.Find, self, toolbar.find_box.setFocus)
        self.feed.table_changed.connect(self._take_table)
        self.feed.details_changed.connect(self._take_details)
        grid.selected.connect(self._follow_column)
        grid.view_changed.connect(self._summarise)
        grid.sort_clicked.connect(lambda name: self._sort_by(self.feed.next_sort(name)))
        grid.copy_pressed.connect(self.copy)
        grid.menu_wanted.connect(self._show_menu)
        toolbar.copy.clicked.connect(self.copy)
        toolbar.filter.toggled.connect(self._show_editor)
        toolbar.column_wanted.connect(self.receive)
        toolbar.view.chosen.connect(self._switch_view)
        toolbar.find_box.textChanged.connect(lambda text: self.columns.search(text * self.is_listing))
        self.columns.selected.connect(self._follow_column)
        self.panel.rename.clicked.connect(self._start_renaming)
        self.document.opened.connect(self._start_afresh)
        self.document.refused.connect(self._put_controls_back)

    def _start_afresh(self) -> None:
        self.toolbar.filter.setChecked(False)
        self.toolbar.find_box.clear()
        self._names = []
        self.toolbar.view.set_value("rows")
        self.toolbar.find_box.setCompleter(self.toolbar.completer)
        self.grid.start_afresh()

    def _switch_view(self) -> None:
        toolbar, names = self.toolbar, self.columns.names
        toolbar.find_box.clear()
        toolbar.find_box.setCompleter(None if self.is_listing else toolbar.completer)  # type: ignore[arg-type]
        if self.is_listing:
            self.columns.select(
                [self.sheet.table.stored[place].name for place in self.grid.selection.columns]
            )
        else:
            self.receive(next(iter(names), None))
        self._show_view()
        self.setFocus()

    def _show_view(self) -> None:
        rows = self.grid if len(self.sheet.table) else self._no_rows
        self._views.setCurrentWidget(self.columns if self.is_listing else rows)
        self.first_focus = self.columns.view if self.is_listing else self.grid
        self.toolbar.copy.setVisible(not self.is_listing)

    def _start_renaming(self) -> None:
        names = self.selected[:1]
        self.toolbar.view.set_value("columns")
        self._switch_view()
        self.columns.select(names)
        self.columns.view.edit(self.columns.view.currentIndex())

    def _take_table(self) -> None:
        self._show_view()
        self.grid.lay_out()
        self.columns.refresh()
        self.grid.select(self.grid.selection.anchor, self.grid.selection.current)
        self._show_added_column()

    def _show_added_column(self) -> None:
        """A step puts its columns last, which is mostly out of view."""
        earlier, self._names = self._names, self.sheet.table.names
        if earlier and len(self._names) > len(earlier) and self._names[: len(earlier)] == earlier:
            self.grid.reveal_column(len(self._names) - 1)
            self.receive(self._names[len(earlier)])

    def _take_details(self) -> None:
        self.grid.viewport().update()
        self.columns.view.viewport().update()
        self.toolbar.show_flags()
        self._follow_column()

    def _follow_column(self) -> None:
        # A job can end while the page is hidden, and the document has moved on to another table.
        names = self.selected
        if self.isVisible() and names and all(name in self.document.state.table for name in names):
            self.panel.show_columns(names)
            self.toolbar.step_menu.near = names[0]
            self._summarise()

    def _summarise(self) -> None:
        if columns := self.sheet.table.stored:
            places = (self.grid.within(self.grid.selection.current)[1], *self.grid.columns_in_view)
            self.feed.summarise([*self.selected[:1], *(columns[place].name for place in places)])

    def _put_controls_back(self) -> None:
        self._follow_column()
        self.columns.refresh()
        self.toolbar.conditions.show_filter(self.document.state)

    def _sort_by(self, sort: Sort | None) -> None:
        self.grid.reveal_row(0)
        self.feed.sort_by(sort)

    def _show_editor(self, is_shown: bool) -> None:
        self.grid.setFocus()
        self.toolbar.editor.setVisible(is_shown)
        if is_shown:
            self.toolbar.editor.offer(self.grid.column.name)
            self.toolbar.editor.take_keyboard()

    def _show_menu(self, where: QPoint, cell: Cell | None) -> None:
        shown = self.sheet.table.stored[cell[1]] if cell else self.grid.column
        commands = ColumnCommands(self.document, shown.name)
        if cell:
            own = _value_entries(commands, shown, self.sheet.text(cell))
        elif len(names := self.selected) > 1:
            texts = {Role.INPUT: "Use these as inputs", Role.IGNORED: "Ignore these columns"}
            own = [(text, partial(set_roles, self.document, names, role)) for role, text in texts.items()]
        else:
            own = [*_role_entries(commands, self.sheet.role(shown)), ("Rename", self._start_renaming)]
        of_rows: list[_Entry] = [("Copy", self.copy)]
        if cell and self.document.state.target is not None:
            stored = self.sheet.stored_row(cell[0])
            of_rows.append(("Follow this row down the tree", partial(self._follow_row, stored)))
        _fill(self.menu, of_rows, own, _sort_entries(shown.name, self._sort_by))
        self.menu.popup(where)

    def _follow_row(self, stored: int) -> None:
        """The grid may be sorted or show one node's rows, so the row is found again in the whole table."""
        kept = self.document.state.table.rows
        for position in [stored] if kept is None else np.flatnonzero(kept == stored)[:1].tolist():
            self.document.show_page("Tree", position)


def _fill(menu: QMenu, *groups: list[_Entry]) -> None:
    menu.clear()
    for group in groups:
        menu.addSeparator()
        for text, run in group:
            menu.addAction(plain_caption(text), run)


def _sort_entries(name: str, sort_by: Callable[[Sort | None], None]) -> list[_Entry]:
    orders = {"Sort rising": Sort(name), "Sort falling": Sort(name, True), "Order as read": None}
    return [(text, partial(sort_by, order)) for text, order in orders.items()]


def _role_entries(commands: ColumnCommands, present: Role) -> list[_Entry]:
    texts = {
        Role.TARGET: "Predict this column",
        Role.INPUT: "Use as an input",
        Role.GROUP: "Group rows by this column",
        Role.IGNORED: "Ignore this column",
    }
    return [(text, partial(commands.set_role, role)) for role, text in texts.items() if role is not present]


def _value_entries(commands: ColumnCommands, column: Column, text: str) -> list[_Entry]:
    """For a cell that shows this text, which is empty if its value is missing."""
    if not text:
        return [
            ("Keep only rows where this is missing", partial(commands.keep_rows, Operator.MISSING)),
            ("Leave out rows where this is missing", partial(commands.keep_rows, Operator.PRESENT)),
        ]
    entries: list[_Entry] = [
        (f"Keep only rows with {quoted(text)}", partial(commands.keep_rows, Operator.IS, [text])),
        (f"Leave out rows with {quoted(text)}", partial(commands.keep_rows, Operator.IS_NOT, [text])),
    ]
    if not column.recipe.band_edges:
        entries.append((f"Mark {quoted(text)} as missing", partial(commands.mark_missing, [text])))
    return entries
