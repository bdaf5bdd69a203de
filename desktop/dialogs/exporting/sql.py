"""The tree as a query for one kind of database."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from desktop.dialogs.exporting.frame import CodeDialog
from desktop.dialogs.exporting.work import ready_tree
from desktop.dialogs.files import ask_where_to_save, file_types
from desktop.document.document import Document
from desktop.document.state import State
from desktop.folders import preferences
from desktop.widgets.buttons import button
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import row
from desktop.widgets.text import Label
from dtengine.export.code.dialects import DIALECTS
from dtengine.export.code.sql import sql_query
from dtengine.files import replacing
from dtengine.progress import Progress

_USUAL_TABLE = "cases"


class SqlDialog(CodeDialog):
    def __init__(self, document: Document, parent: QWidget, state: State) -> None:
        super().__init__("Export as SQL", document, parent, state)
        titles = {name: each.title for name, each in DIALECTS.items()}
        self.dialect = Choice("The database that will run the query", titles)
        remembered = str(preferences().value("dialect"))
        self.dialect.set_value(remembered if remembered in titles else "sqlite")
        self.table = QLineEdit(placeholderText=_USUAL_TABLE)
        self.table.setToolTip("The table whose rows are scored. A dot parts a schema from it: sales.cases")
        self.dialect.setAccessibleName("Database")
        self.table.setAccessibleName("Table")
        self.save = button("Save…", "Write the query to a file", self._ask_where)
        self.view.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        top = row(Label("Database", "muted"), self.dialect, 12, Label("Table", "muted"), self.table)
        self.lay_out(top, self.body, self.save, self.copy)
        self.dialect.chosen.connect(lambda name: preferences().setValue("dialect", name))
        self.dialect.chosen.connect(self._write)
        self.table.textChanged.connect(self._write)
        self._write()

    def _write(self) -> None:
        for each in (self.copy, self.save):
            each.setEnabled(False)
        work = partial(_query, self.state, str(self.dialect.value), self.table.text().strip() or _USUAL_TABLE)
        self.jobs.run(self, work, self._show, "Writing the query", partial(self._show, ""))

    def _show(self, query: str, problem: str = "") -> None:
        self.show_code(query)
        self.save.setEnabled(bool(query))
        self.problem.say(problem)
        self.remark.setText("It returns the table's columns and a prediction." * bool(query))

    def _ask_where(self) -> None:
        ask_where_to_save(self, self.state, "query", file_types("sql"), self._save)

    def _save(self, path: Path) -> None:
        self.write(path, partial(_write_file, self.code, path))


def _query(state: State, dialect: str, table: str, progress: Progress) -> str:
    return sql_query(ready_tree(state, progress), progress, dialect, table)


def _write_file(text: str, path: Path, _: Progress) -> None:
    with replacing(path) as file:
        file.write(text.encode())
