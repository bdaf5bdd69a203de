"""Connecting to a database, and choosing a table or a query with a look at its first rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from desktop.dialogs.database.login import Login
from desktop.dialogs.database.starting import Purpose
from desktop.dialogs.frame import JobDialog
from desktop.dialogs.importing import PreviewView
from desktop.document.document import Document
from desktop.folders import preferences
from desktop.widgets.buttons import button
from desktop.widgets.inputs import text_box
from desktop.widgets.layout import STRETCH, column, panel, row, stack
from desktop.widgets.listing import name_list
from desktop.widgets.messages import Banner, EmptyState
from desktop.widgets.text import ElidedLabel, SectionHeading
from dtengine.data.database import passwords
from dtengine.data.database.address import Address, is_url, parse_url
from dtengine.data.database.connection import Database
from dtengine.data.steps.sources import DatabaseSource
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.progress import Progress

_ROWS_SHOWN = 100


@dataclass(frozen=True)
class _Found:
    tables: list[str]
    can_remember: bool
    is_remembered: bool


class DatabaseDialog(JobDialog):
    """What it is given is only shown. Nothing is connected to or run until the user asks."""

    def __init__(
        self,
        document: Document,
        parent: QWidget,
        purpose: Purpose,
        start: DatabaseSource | Path | None = None,
    ) -> None:
        super().__init__(purpose.title, document, parent.window())
        self._purpose = purpose
        self._address: Address | None = None
        self._previewed: DatabaseSource | None = None
        self.login, self.problem = Login(), Banner("danger", closable=False)
        self.search = text_box("List only the tables with this in their name", "Find a table", "Find a table")
        self.tables = name_list("The tables and views. Pick one to see its first rows.")
        self.query = QPlainTextEdit(tabChangesFocus=True, placeholderText="SELECT * FROM orders WHERE …")
        self.query.setToolTip("A table's name, or one query that only reads")
        self.query.setAccessibleName("Table or query")
        self.preview = button("Preview", "See the first rows (Ctrl+Enter)", self._look)
        self.stop = button("Stop", "Stop the query on the server", self._stop)
        self.view, self.stand_in = PreviewView(), EmptyState("database")
        self.view.setToolTip("The first rows")
        self.extent = ElidedLabel(look="small")
        self.confirm = button(purpose.verb, purpose.tip, self._confirm, "primary")
        self._lay_out()
        self.resize(min(1040, parent.window().width() - 40), min(640, parent.window().height() - 40))
        self._connect()
        self._forget_database()
        self._start_from(start)

    def _lay_out(self) -> None:
        self.query.setFixedHeight(84)
        listed = column(SectionHeading("Tables"), self.search, self.tables, margins=16, grow=self.tables)
        self._rows = stack(self.stand_in, panel(column(self.view, margins=4), "card"))
        typing = row(self.query, column(self.preview, self.stop, STRETCH), grow=self.query)
        chosen = column(SectionHeading("Table or query"), typing, self._rows, margins=16, grow=self._rows)
        body = panel(row(panel(listed, "left", 260), chosen, spacing=0, grow=chosen), "canvas")
        cancel = button("Cancel", "Stop any query, and leave everything as it is", self.reject)
        self.file_instead = button("Use a file instead…", "Choose a file", self._take_a_file, "link")
        ending = (self.extent, self.login.remember, self.file_instead, cancel, self.confirm)
        bottom = row(*ending, margins=(16, 10, 16, 10), spacing=10, grow=self.extent)
        self.set_parts(row(self.login, margins=(16, 10, 16, 14)), body, bottom, self.problem)
        self.file_instead.setVisible(self._purpose.take_a_file is not None)
        # Enter in a box connects. It must not also press a button.
        for each in self.findChildren(type(cancel)):
            each.setAutoDefault(False)
        self.setMinimumSize(820, 480)

    def _connect(self) -> None:
        self.login.submitted.connect(self._list_tables)
        self.login.edited.connect(self._forget_database)
        self.search.textChanged.connect(self._filter)
        self.tables.currentTextChanged.connect(self._pick)
        self.tables.itemDoubleClicked.connect(self._confirm)
        self.query.textChanged.connect(self._enable)
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self._look)

    def _start_from(self, start: DatabaseSource | Path | None) -> None:
        last = str(preferences().value("database", ""))
        if isinstance(start, DatabaseSource):
            self.login.show_address(start.address)
            self.query.setPlainText(start.rows)
        elif start:  # a file that the user has just opened
            self.login.show_address(Address("sqlite", start.as_posix()))
            self._list_tables()
        elif is_url(last):
            self.login.show_address(parse_url(last)[0])
        self.login.connect_button.setFocus()

    def _forget_database(self) -> None:
        self._address = None
        self.tables.clear()
        self._stop()
        self._explain("Connect to a database", "Its tables are then listed here. Branchwork only reads them.")

    def _list_tables(self) -> None:
        self._reach(self._offer_tables)

    def _offer_tables(self) -> None:
        if self.tables.count() == 1 and not self.query.toPlainText().strip():
            self.tables.setCurrentRow(0)
        else:
            self.search.setFocus()

    def _reach(self, then: Callable[[], object]) -> None:
        try:
            address = self.login.address()
        except DataError as error:
            self.problem.say(str(error))
            return
        self.login.password.setModified(False)
        self._forget_database()
        self._run("Connecting…", partial(_tables_at, address), partial(self._show_tables, address, then))

    def _show_tables(self, address: Address, then: Callable[[], object], found: _Found) -> None:
        self._address = address
        preferences().setValue("database", str(address))
        self.login.remember.setVisible(found.can_remember)
        self.login.remember.setChecked(found.is_remembered)
        self.tables.addItems(found.tables)
        self._filter()
        self._explain("Pick a table, or write a query", "Its first rows are shown here.")
        self.extent.setText(f"{count_text(len(found.tables), 'table')} in {address.name}")
        then()

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        for place in range(self.tables.count()):
            self.tables.setRowHidden(place, wanted not in self.tables.item(place).text().casefold())

    def _pick(self, name: str) -> None:
        if name:
            self.query.setPlainText(name)
            self._look()

    def _look(self, then: Callable[[], object] = lambda: None) -> None:
        if self._address is None or self.login.password.isModified():
            self._reach(partial(self._look, then))
        elif source := self._source():
            work = partial(source.read, most_rows=_ROWS_SHOWN + 1)
            self._run("Running the query…", work, partial(self._show_rows, source, then))

    def _source(self) -> DatabaseSource | None:
        rows = self.query.toPlainText().strip()
        return DatabaseSource(str(self._address), rows) if self._address and rows else None

    def _show_rows(self, source: DatabaseSource, then: Callable[[], object], table: Table) -> None:
        self._previewed = source
        self.view.show_table(table)
        self._rows.setCurrentIndex(1)
        rows = f"The first {_ROWS_SHOWN} rows" if len(table) > _ROWS_SHOWN else count_text(len(table), "row")
        self.extent.setText(f"{rows} × {count_text(len(table.stored), 'column')}")
        then()

    def _confirm(self) -> None:
        """A query is tried first, so that a mistake in it can be put right here."""
        if (source := self._source()) is None or source != self._previewed:
            self._look(self._confirm)
            return
        if self.login.remember.isVisible():
            keep = passwords.remember if self.login.remember.isChecked() else passwords.forget
            self.jobs.run("keyring", lambda _: keep(source.address), lambda _: None)
        self.accept()
        self._purpose.take(source)

    def _take_a_file(self) -> None:
        self.reject()
        if self._purpose.take_a_file:
            self._purpose.take_a_file()

    def _run(self, doing: str, work: Callable[[Progress], object], on_done: Callable[..., object]) -> None:
        def finish(result: object) -> None:
            self._enable()
            on_done(result)

        self.problem.say("")
        self._explain(doing, "")
        self.jobs.run(self, partial(_briefly, work), finish, on_stop=self._refuse)
        self._enable()

    def _stop(self) -> None:
        self.jobs.drop(self)
        self._refuse("")

    def _refuse(self, message: str) -> None:
        self.problem.say(message)
        self._explain("No rows to show" if message else "Stopped", "Nothing was changed.")
        self._enable()
        if message.endswith("password."):
            self.login.password.setFocus(Qt.FocusReason.TabFocusReason)

    def _explain(self, title: str, advice: str) -> None:
        self._previewed = None
        self.extent.clear()
        self.stand_in.say(title, advice)
        self._rows.setCurrentWidget(self.stand_in)

    def _enable(self) -> None:
        is_running, has_rows = self.jobs.is_running(self), bool(self.query.toPlainText().strip())
        self.stop.setEnabled(is_running)
        self.preview.setEnabled(has_rows)
        self.confirm.setEnabled(has_rows)


def _tables_at(address: Address, progress: Progress) -> _Found:
    tables = list(map(str, Database(address).tables(progress)))
    can_remember = bool(passwords.secrets_of(address)) and passwords.has_keyring()
    return _Found(tables, can_remember, can_remember and bool(passwords.remembered(address)))


def _briefly(work: Callable[[Progress], object], progress: Progress) -> object:
    try:
        return work(progress)
    except passwords.PasswordError as error:  # Its way out is for those who have no box to type it in.
        raise DataError(error.args[0]) from None
