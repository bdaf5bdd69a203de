"""The tree as text to run elsewhere: an SQL query, or the lines that grow it again."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from desktop.dialogs.exporting.frame import ExportDialog
from desktop.dialogs.exporting.work import ready_tree
from desktop.dialogs.files import ask_where_to_save, file_types
from desktop.dialogs.frame import text_view
from desktop.document.document import Document
from desktop.document.state import State, is_sampled
from desktop.folders import preferences
from desktop.widgets.buttons import Segments, button
from desktop.widgets.inputs import Choice, text_box
from desktop.widgets.layout import STRETCH, panel, row
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import Label
from dtengine.data.steps.sources import DatabaseSource
from dtengine.data.steps.written import line_of
from dtengine.export.code.dialects import DIALECTS
from dtengine.export.code.rebuild import command_line, gives, python_lines, spec_for
from dtengine.export.code.sql import sql_query
from dtengine.files import replacing
from dtengine.progress import Progress

_MOST_LETTERS_SHOWN = 20_000
_USUAL_TABLE = "cases"
_WAYS = (
    ("command", "Command line", "A dtengine command, for a terminal or a scheduled job"),
    ("python", "Python", "Lines for a script or a notebook"),
)
_WAY_OUT = "To keep this very tree, use Export ▸ Saved tree."
_DIFFERS = (
    "These lines give another tree than the present one. Either the file has changed, or the present tree "
    f"did not come from the settings alone, as when it is the best of several samples. {_WAY_OUT}"
)


class CodeDialog(ExportDialog):
    """Shows text to be run elsewhere."""

    def __init__(self, title: str, document: Document, parent: QWidget, state: State) -> None:
        super().__init__(title, document, parent, state)
        self.code = ""
        self.view = text_view("Copy takes all of it, however much is shown")
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.view.setStyleSheet(f'QPlainTextEdit {{ font-family: "{family}"; }}')
        self.body = panel(row(self.view, margins=16))
        self.copy = button("Copy", "Put all of the text on the clipboard", self._copy, "primary")

    def show_code(self, code: str) -> None:
        self.code = code
        hidden = len(code) - _MOST_LETTERS_SHOWN
        more = f"\n… and {hidden:,} more characters" if hidden > 0 else ""
        self.view.setPlainText(code[:_MOST_LETTERS_SHOWN] + more)
        self.copy.setEnabled(bool(code))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.code)
        self.remark.setText("Copied to the clipboard.")


class SqlDialog(CodeDialog):
    def __init__(self, document: Document, parent: QWidget, state: State) -> None:
        super().__init__("Export as SQL", document, parent, state)
        titles = {name: each.title for name, each in DIALECTS.items()}
        self.dialect = Choice("The database that will run the query", titles)
        remembered = str(preferences().value("dialect"))
        self.dialect.set_value(remembered if remembered in titles else "sqlite")
        tip = "The table whose rows are scored. A dot parts a schema from it: sales.cases"
        self.table = text_box(tip, _USUAL_TABLE, "Table")
        self.dialect.setAccessibleName("Database")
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
        self.remark.setText(
            "It returns the table's columns, the node, probabilities, any action and the prediction."
            * bool(query)
        )

    def _ask_where(self) -> None:
        ask_where_to_save(self, self.state, "query", file_types("sql"), self._save)

    def _save(self, path: Path) -> None:
        self.write(path, partial(_write_file, self.code, path))


def _query(state: State, dialect: str, table: str, progress: Progress) -> str:
    return sql_query(ready_tree(state, progress), progress, dialect, table)


def _write_file(text: str, path: Path, _: Progress) -> None:
    with replacing(path) as file:
        file.write(text.encode())


class RebuildDialog(CodeDialog):
    def __init__(self, document: Document, parent: QWidget, state: State) -> None:
        super().__init__("Lines that rebuild the tree", document, parent, state)
        assert state.model
        self.way, self.obstacle = Segments(_WAYS), _obstacle(state)
        top = row(self.way, STRETCH)
        if self.obstacle:
            stand_in = EmptyState("tree-structure", "No lines can rebuild this tree", self.obstacle)
            self.lay_out(top, stand_in, self.copy)
            self.way.setEnabled(False)
            self.copy.setEnabled(False)
            return
        self.lay_out(top, self.body, self.copy)
        self._asked = state.dataset, spec_for(state.spec, state.model.tree)
        self.way.chosen.connect(self._show)
        self._show()
        if isinstance(state.dataset.source, DatabaseSource):
            self.remark.setText("Not checked, since that would run the query. No password is in these lines.")
            return
        self.remark.setText("Checking that the file still gives this tree…")
        check = partial(gives, *self._asked, state.model.tree)
        self.jobs.run(self, check, self._conclude, "Rebuilding the tree", self._refuse)

    def _show(self) -> None:
        self.show_code((command_line if self.way.value == "command" else python_lines)(*self._asked))

    def _conclude(self, is_same: bool) -> None:
        self.remark.setText("Checked: the file and these choices give this very tree." * is_same)
        self.problem.say("" if is_same else _DIFFERS)

    def _refuse(self, message: str) -> None:
        self.remark.setText("Not checked.")
        self.problem.say(message)


def _obstacle(state: State) -> str:
    if not len(state.table):
        return "A saved tree holds neither its rows nor its settings. Open the table that it was grown from."
    if state.model and state.model.is_edited:
        return f"It was shaped by hand, and no command repeats those edits. {_WAY_OUT}"
    if is_sampled(state):
        return f"Its table stays where it is. In Python, give dt.fit what dt.connect returns. {_WAY_OUT}"
    is_named = state.dataset.source.path or isinstance(state.dataset.source, DatabaseSource)
    if not is_named or not all(map(line_of, state.dataset.reshaping)):
        return (
            "Its rows were pasted, added to or kept in a project, which does not record where its table was. "
            f"For these lines, open the table's own file. {_WAY_OUT}"
        )
    return ""
