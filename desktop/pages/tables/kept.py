"""Keeping tables in the project, and saving them to publish."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from desktop.dialogs.files import ask_where_to_save
from desktop.document.document import Document
from desktop.widgets.buttons import icon_button
from desktop.widgets.layout import row
from desktop.widgets.menu import Menu
from desktop.widgets.text import plain_caption
from dtengine.export.tables.publishing import PUBLISHED_FILES, save_tables
from dtengine.progress import Progress
from dtengine.stats.layout import Layout
from dtengine.stats.table_spec import TableSpec

_LONGEST_TITLE = 70


class KeptTables(QWidget):
    chosen = Signal(object)

    def __init__(self, document: Document, on_screen: Callable[[], TableSpec | None]) -> None:
        super().__init__()
        self._document, self._on_screen = document, on_screen
        self.button = icon_button(
            "bookmark-simple", "Keep this table in the project, or open a kept one", self._pop_up
        )
        self.menu = Menu(self)
        self._removals = Menu("Remove", self)
        self.setLayout(row(self.button))

    def _pop_up(self) -> None:
        menu, spec, kept = self.menu, self._on_screen(), self._document.state.tables
        menu.clear()
        self._removals.clear()
        keep = menu.addAction(f"Keep this {'banner' if spec and spec.by is not None else 'table'}")
        keep.setEnabled(spec is not None and spec not in [replace(each, title="") for each in kept])
        if spec:
            keep.triggered.connect(partial(self._keep, spec))
        if kept:
            menu.addSeparator()
            for each in kept:
                caption = plain_caption(each.title[:_LONGEST_TITLE])
                menu.addAction(caption, partial(self.chosen.emit, each))
                self._removals.addAction(caption, partial(self._remove, each))
            menu.addSeparator()
            menu.addMenu(self._removals)
            menu.addAction("Save all kept tables…", self._save)
        corner = self.button.mapToGlobal(self.button.rect().bottomRight())
        corner.setX(corner.x() - menu.sizeHint().width())
        menu.popup(corner)

    def _keep(self, spec: TableSpec, _: bool = False) -> None:
        self._document.edit("Keep the table", lambda state, _: state.with_table(spec))

    def _remove(self, spec: TableSpec) -> None:
        self._document.edit("Remove the kept table", lambda state, _: state.without_table(spec.title))

    def _save(self) -> None:
        state, jobs = self._document.state, self._document.jobs
        ask_where_to_save(
            self,
            state,
            "tables",
            PUBLISHED_FILES,
            lambda path: jobs.write(path, partial(save_tables, state, path)),
        )


def save_layout(parent: QWidget, document: Document, what: str, lay_out: Callable[[], Layout]) -> None:
    """Asks where, and saves what is on screen."""
    ask_where_to_save(parent, document.state, what, PUBLISHED_FILES, partial(write_layout, document, lay_out))


def write_layout(document: Document, lay_out: Callable[[], Layout], path: Path) -> None:
    notes = [f"Only the rows in focus: {document.focus.name}."] if document.focus else []

    def write(progress: Progress) -> None:
        layout = lay_out()
        save_tables(replace(layout, notes=[*notes, *layout.notes]), path, progress)

    document.jobs.write(path, write)
