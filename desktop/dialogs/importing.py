"""The import preview, where each of the reader's guesses can be changed; and pasting a table."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTableView, QWidget

from desktop.dialogs.database.starting import run_query_again
from desktop.dialogs.frame import JobDialog, text_view
from desktop.dialogs.read_fields import OptionChoice, ReadForm
from desktop.document.document import Document
from desktop.document.opening import open_source, read_again
from desktop.widgets.buttons import Segments, button
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, column, panel, row, scrolling
from desktop.widgets.messages import Banner
from desktop.widgets.models import Texts
from desktop.widgets.text import ElidedLabel, Label, SectionHeading, plain_title
from dtengine.data.kinds import Kind
from dtengine.data.read.options import ReadOptions
from dtengine.data.steps.sources import DatabaseSource, FileSource
from dtengine.errors import DataError
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.data.read.preview import Preview
    from dtengine.data.table import Table

_VIEWS = (
    ("table", "As read", "The table that these options give"),
    ("raw", "As in the file", "Every row as it stands, titles and header included"),
)
_KINDS = {kind: kind.title() for kind in Kind}
_NEW_COLUMNS = ("format", "sheet", "encoding", "separator", "quote", "header", "header_rows", "skip_above")
_OF_ONE_SHEET = ("header", "header_rows", "skip_above", "skip_below")


_ROWS_SHOWN = 100
_COLUMN_WIDTH, _NAME_WIDTH = 132, 108


def show_import_options(document: Document, parent: QWidget) -> None:
    if isinstance(source := document.state.dataset.source, FileSource):
        ImportDialog(document, source, parent, again=True).open()
    elif isinstance(source, DatabaseSource):
        run_query_again(document, parent, source)


def paste_table(document: Document, parent: QWidget) -> None:
    """Shows the preview first when work is open, since one stray key must not replace that."""
    text = QGuiApplication.clipboard().text()
    if not text.strip():
        document.refused.emit("The clipboard holds no text. Copy some cells from a spreadsheet, then paste.")
    elif document.is_open:
        ImportDialog(document, FileSource(pasted=text), parent).open()
    else:
        open_source(document, FileSource(pasted=text))


class ImportDialog(JobDialog):
    """With `again`, the origin is that of the open table, and reading it is an edit."""

    def __init__(self, document: Document, origin: FileSource, parent: QWidget, again: bool = False) -> None:
        super().__init__(plain_title(f"Import {origin.name}"), document, parent.window())
        self.origin, self._again = origin, again
        self._first_options = origin.options
        self._preview: Preview | None = None
        self.form, self.view, self.views = ReadForm(), PreviewView(), Segments(_VIEWS)
        self.column = Choice("The column whose type to set")
        self.kind = OptionChoice("Read this column as this type")
        self.problem, self.extent = Banner("danger", closable=False), ElidedLabel("Reading…", "small")
        self.notes = text_view("What the reader guessed or set aside")
        self.notes.setFixedHeight(96)
        self.confirm = button(*_confirmation(document, again), self._confirm, "primary")
        self.automatic = button("All automatic", "Leave every choice to the reader", self._reset, "link")
        self.resize(min(1080, parent.window().width() - 40), min(660, parent.window().height() - 40))
        self._lay_out()
        self.form.changed.connect(self._set_option)
        self.views.chosen.connect(self._show_rows)
        self.view.clicked.connect(lambda index: self._pick_column(index.column()))
        self.view.horizontalHeader().sectionClicked.connect(self._pick_column)
        self.column.chosen.connect(self._show_kind)
        self.kind.changed.connect(self._set_kind)
        self._look(origin.options)

    def _lay_out(self) -> None:
        heading = row(SectionHeading("How to read it"), STRETCH, self.automatic)
        options = scrolling(panel(column(heading, self.form, STRETCH, margins=16)))
        options.setFixedWidth(320)
        typing = row(
            self.views, STRETCH, Label("Read", "muted"), self.column, Label("as", "muted"), self.kind
        )
        table = panel(column(self.view, margins=4), "card")
        notes = (SectionHeading("Guessed or set aside"), self.notes)
        shown = column(typing, table, *notes, margins=16, grow=table)
        cancel = button("Cancel", "Leave everything as it is", self.reject)
        ending = row(self.extent, cancel, self.confirm, margins=(16, 10, 16, 10), grow=self.extent)
        body = row(panel(column(options, margins=(0, 0, 1, 0)), "left"), shown, spacing=0, grow=shown)
        self.setLayout(column(self.problem, body, panel(ending, "bottom"), spacing=0, grow=body))
        # Enter in a box takes its value. It must not also press a button.
        for each in (self.automatic, cancel, self.confirm, *self.views.buttons.values()):
            each.setAutoDefault(False)
        self.form.show_options(self.origin.options, self.origin.options, [], self.origin.path is not None)

    def _set_option(self, name: str, value: Any) -> None:
        outdated = [*["kinds"] * (name in _NEW_COLUMNS), *_OF_ONE_SHEET * (name == "sheet")]
        try:
            self._look(replace(self.origin.options, **dict.fromkeys(outdated), **{name: value}))
        except DataError as error:
            self.problem.say(str(error))

    def _set_kind(self, kind: Kind | None) -> None:
        kinds = {**(self.origin.options.kinds or {}), self.column.value or "": kind}
        self._set_option("kinds", {name: each for name, each in kinds.items() if each} or None)

    def _reset(self) -> None:
        self._look(ReadOptions())

    def _look(self, options: ReadOptions) -> None:
        self.origin = self.origin.with_options(options)
        self.automatic.setEnabled(options != ReadOptions())
        self.jobs.run(self, partial(_preview_with_rows, self.origin), self._show, on_stop=self.problem.say)

    def _show(self, preview: Preview) -> None:
        self._preview, table = preview, preview.table
        self.form.show_options(
            self.origin.options, preview.options, preview.sheets, self.origin.path is not None
        )
        self.problem.say(preview.problem)
        self.confirm.setEnabled(table is not None)
        self.views.buttons["table"].setEnabled(table is not None)
        # The whole file may have had more to note than its first rows.
        is_as_opened = self._again and self.origin.options == self._first_options
        noted = self.document.state.source if is_as_opened else table
        self.notes.setPlaceholderText("" if preview.problem else "Nothing was guessed or set aside.")
        self.notes.setPlainText("\n".join(note.text for note in noted.notes) if noted else "")
        self.extent.setText(_extent(preview))
        for each in (self.column, self.kind):
            each.setEnabled(table is not None)
        if table is not None:
            self.column.offer({name: name for name in table.names})
            self._show_kind()
        self._show_rows()

    def _show_rows(self) -> None:
        if self._preview and self._preview.table is not None and self.views.value == "table":
            self.view.show_table(self._preview.table)
        elif self._preview:
            self.view.show_rows(self._preview.rows)

    def _pick_column(self, place: int) -> None:
        if self.views.value == "table" and self.column.isEnabled():
            self.column.setCurrentIndex(place)
            self._show_kind()

    def _show_kind(self) -> None:
        if self._preview and self._preview.table is not None and (name := self.column.value):
            given = (self.origin.options.kinds or {}).get(name)
            self.kind.show_option(given, self._preview.table.stored_column(name).kind, _KINDS)

    def _confirm(self) -> None:
        self.confirm.setFocus()  # a number that is still being typed is taken when its box loses the keyboard
        origin = self.origin
        if self._again:
            read_again(self.document, origin)
        else:
            open_source(self.document, origin)
        self.accept()


def _preview_with_rows(origin: FileSource, progress: Progress) -> Preview:
    """Where quotes stop the reader, the rows are still shown, so that the fault can be seen."""
    preview = origin.preview(progress)
    if preview.rows or not preview.options.quote:
        return preview
    unquoted = origin.with_options(replace(origin.options, quote=""))
    return replace(preview, rows=unquoted.preview(progress).rows)


def _confirmation(document: Document, again: bool) -> tuple[str, str]:
    if again:
        return "Read again", "Column choices, costs and settings are kept where they still apply"
    if document.is_open:
        return "Replace the open table", "Close the open work and start on this table"
    return "Open", "Read the whole table this way"


def _extent(preview: Preview) -> str:
    if preview.table is None:
        return "Change the options until the table can be read."
    size = f"{len(preview.table):,} rows × {len(preview.table.stored):,} columns"
    return f"The first {size}. Later rows may yet change a type." if preview.partial else size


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
        if any(each.label for each in table.stored):
            labels = (self._fitted(each.label) for each in table.stored)
            headings = [f"{heading}\n{label}" for heading, label in zip(headings, labels, strict=True)]
        self._texts.show(headings, min(len(table), _ROWS_SHOWN), text)

    def show_rows(self, rows: list[list[str]]) -> None:
        headings = [str(place + 1) for place in range(max(map(len, rows), default=0))]
        shown = min(len(rows), _ROWS_SHOWN)
        self._texts.show(headings, shown, lambda row, place: "".join(rows[row][place : place + 1]))

    def _fitted(self, name: str) -> str:
        """The header's own eliding would cut the line below as well."""
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
