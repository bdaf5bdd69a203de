"""Adding rows from another file. What they would change is shown before anything is changed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableView, QTabWidget, QWidget

from desktop.dialogs.frame import JobDialog
from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import STOPPED
from desktop.widgets.buttons import Segments, button
from desktop.widgets.layout import STRETCH, column, panel, row, stack
from desktop.widgets.listing import PlainTable
from desktop.widgets.messages import Banner, EmptyState
from desktop.widgets.models import CellText, Texts
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.steps.append import Appended, append_rows, read_addition
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.newer import brings_rows, read_rows
from dtengine.data.text import count_text, value_text
from dtengine.edit.update import Update, updated
from dtengine.progress import Progress

_WAYS = {
    "refresh": ("Refresh the counts", "Keep every split, and count all rows into the tree again."),
    "rebuild": ("Rebuild the tree", "Grow a new tree on all rows, with the present settings."),
}


class NewDataDialog(JobDialog):
    def __init__(self, document: Document, parent: QWidget, path: Path) -> None:
        super().__init__("Add rows from a file", document, parent)
        self._path = path
        self._joined: Appended | None = None
        self._updates: dict[str, tuple[Dataset, Update]] = {}
        self.changes: Changes | None = None
        self.heading, self._meaning = ElidedLabel(path.name, "heading"), ElidedLabel(look="muted")
        self.way = Segments([(value, *words) for value, words in _WAYS.items()])
        self.repeats = QCheckBox("Also add rows that the table already has")
        self.repeats.setToolTip("Repeated rows count twice, and make the tree look more accurate than it is")
        self.repeats.hide()
        self.note = Banner("note", closable=False)
        self.add = button("Add the rows", "Undo takes them out again", self._add, "primary")
        self.stand_in = EmptyState("rows")
        self._body = stack(self.stand_in)
        self._lay_out()
        self.way.chosen.connect(self._compare)
        self.repeats.toggled.connect(self._read)
        self._read()

    def _lay_out(self) -> None:
        cancel = button("Cancel", "Leave the table and the tree as they are", self.reject)
        self.add.setDefault(True)
        self._body.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        ways = row(self.way, self._meaning, spacing=14, grow=self._meaning)
        bottom = row(self.repeats, STRETCH, cancel, self.add, margins=16)
        self.set_parts(column(self.heading, ways, margins=16, spacing=10), self._body, bottom, self.note)
        self.setMinimumSize(720, 440)
        self.resize(860, 540)
        self._body.setFocus()  # A focus ring on the first way would look like a choice.

    def _read(self) -> None:
        self._joined, self._updates = None, {}
        self.note.say("")
        self._explain(
            "Reading the file…", "Its columns are matched by name, and read as the first file's were."
        )
        work = partial(_joined, self.document.state, self._path, self.repeats.isChecked())
        self.jobs.run(self, work, self._take_rows, "Reading the new rows", self._refuse)

    def _take_rows(self, joined: Appended) -> None:
        self._joined = joined
        self.heading.setText(f"{count_text(joined.added, 'new row')} from {self._path.name}")
        self.repeats.setVisible(bool(joined.repeats) or self.repeats.isChecked())
        more = f" See Notes for {len(joined.notes) - 1} more." * (len(joined.notes) > 1)
        self.note.say(joined.notes[0] + more if joined.notes else "")
        self._compare()

    def _compare(self) -> None:
        if self._joined is None:
            return
        if known := self._updates.get(self.way.value):
            self.jobs.drop(self)
            self._show(known)
            return
        self._explain("Working out what changes…", "Nothing changes until you add the rows.")
        work = partial(_updated, self.document.state, self._joined, self.way.value)
        self.jobs.run(self, work, self._show, "Updating the tree", self._refuse)

    def _refuse(self, message: str) -> None:
        if self._joined is None:
            self.repeats.show()  # the way out, if every row is one that the table has
        self._explain("These rows cannot be added", message or STOPPED)

    def _explain(self, title: str, advice: str) -> None:
        self._meaning.setText(_WAYS[self.way.value][1])
        self.stand_in.say(title, advice)
        self._body.setCurrentWidget(self.stand_in)
        self.add.setEnabled(False)

    def _show(self, result: tuple[Dataset, Update]) -> None:
        _, update = result
        self._updates[update.how] = result
        earlier, self.changes = self.changes, Changes(update, self._joined.notes if self._joined else ())
        self._meaning.setText(_WAYS[update.how][1])
        self._body.setCurrentIndex(self._body.addWidget(self.changes))
        if earlier:
            self.changes.setCurrentIndex(earlier.currentIndex())
            earlier.deleteLater()
        self.add.setEnabled(True)

    def _add(self) -> None:
        if self._joined:
            change = partial(_with_rows, *self._updates[self.way.value])
            self.document.edit(f"Add {count_text(self._joined.added, 'row')}", change)
            self.accept()


def _joined(state: State, path: Path, keeps_repeats: bool, progress: Progress) -> Appended:
    assert state.model
    tree = state.model.tree
    if brings_rows(state.dataset):
        new = read_rows(path, state.source.stored, state.dataset, {}, progress.part(0, 0.5), needed=()).table
    else:
        new = read_addition(path, state.source, state.dataset.source.options, progress.part(0, 0.5))
    needed, skip = [tree.target.name, *tree.tested], False if keeps_repeats else None
    return append_rows(state.source, new, needed=needed, skip_repeats=skip, progress=progress.part(0.5, 1))


def _updated(state: State, joined: Appended, how: str, progress: Progress) -> tuple[Dataset, Update]:
    assert state.model
    dataset = state.dataset.with_step(joined.step, joined.table, progress.part(0, 0.1))
    return dataset, updated(
        state.model, dataset.table, len(state.table), how, state.settings, progress.part(0.1, 1)
    )


def _with_rows(dataset: Dataset, update: Update, state: State, _: Progress) -> State:
    """A rebuilt tree is checked as any other. A refreshed one can be checked only on the new rows."""
    validation = update.after if update.how == "refresh" else None
    return replace(state, dataset=dataset, model=update.model, validation=validation)


class Changes(QTabWidget):
    def __init__(self, update: Update, notes: Sequence[str]) -> None:
        super().__init__()
        splits = update.splits.largest
        places = [(each.where, each.before, each.after, count_text(each.rows)) for each in splits]
        self.facts = _wrapped_table(["", "Before", "After"], update.facts)
        self.splits = _wrapped_table(["Where", "Before", "After", "Rows"], places)
        self.rows = _changed_rows(update)
        n_splits, n_rows = update.splits.different, len(update.changed_rows)
        self.splits.setVisible(bool(splits))
        self.rows.setVisible(bool(n_rows))
        listed = f" The {len(splits)} that most rows reach are listed." if len(splits) < n_splits else ""
        summary = f"{update.splits_text} {update.changed_text}"
        self._add("Summary", "The tree before and after", summary, self.facts)
        self._add(
            f"Splits ({n_splits:,})", "Where the trees differ", update.splits_text + listed, self.splits
        )
        title = f"Predicted differently ({n_rows:,})"
        self._add(title, "The rows whose prediction changes", update.changed_text, self.rows)
        if notes:
            table = _wrapped_table(["Note"], [[note] for note in notes])
            self._add(f"Notes ({len(notes):,})", "What was found in reading the file", "", table)

    def _add(self, title: str, tip: str, sentence: str, table: QWidget) -> None:
        words = column(Label(sentence, wrap=True), margins=(8, 12, 8, 4))
        content = column(*[words] * bool(sentence), table, margins=(8, 0, 8, 0), grow=table)
        content.addStretch(0)
        self.setTabToolTip(self.addTab(panel(content), title), tip)


def _changed_rows(update: Update) -> QTableView:
    table, target, rows = update.table, update.tree.target, update.changed_rows
    names = [target.name, *(name for name in table.names if name != target.name)]

    def cell(row: int, place: int) -> str:
        stored = rows[row] if table.rows is None else table.rows[rows[row]]
        if place == 0:
            return f"{stored + 1:,}" + " (new)" * bool(rows[row] >= len(table) - update.added)
        if place < 3:
            return target.text((update.predicted_before, update.predicted_after)[place - 1][row])
        own = table.stored_column(names[place - 3])
        return value_text(own, own.values[stored])

    return _table(["Row", "Before", "After", *names], len(rows), cell)


def _table(titles: Sequence[str], n_rows: int, cell: CellText) -> QTableView:
    texts = Texts()
    texts.show(titles, n_rows, cell)
    view = PlainTable(texts)
    view.setAlternatingRowColors(True)
    view.setSelectionMode(QTableView.SelectionMode.NoSelection)
    view.setStyleSheet("QTableView::item { padding: 5px; }")
    view.horizontalHeader().setDefaultSectionSize(120)
    return view


def _wrapped_table(titles: Sequence[str], lines: Sequence[Sequence[str]]) -> QTableView:
    """It fills the width, and each row is as tall as its words need."""
    view = _table(titles, len(lines), lambda row, place: lines[row][place])
    view.setWordWrap(True)
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    view.horizontalHeader().sectionResized.connect(view.verticalHeader().reset)
    view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    return view
