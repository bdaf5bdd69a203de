"""Scoring another file. Its predictions and any doubts are shown before anything is written."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import structs
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from desktop.dialogs.exporting.frame import ExportDialog
from desktop.dialogs.exporting.work import ready_tree
from desktop.dialogs.files import ask_where_to_save
from desktop.dialogs.frame import text_view
from desktop.dialogs.read_fields import ReadForm
from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import STOPPED
from desktop.widgets.buttons import button
from desktop.widgets.inputs import text_box
from desktop.widgets.layout import STRETCH, column, panel, row, scrolling, stack
from desktop.widgets.listing import Listing
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import ElidedLabel
from dtengine.data.notes import listed
from dtengine.data.read.options import ReadOptions
from dtengine.data.steps.sources import DatabaseSource, FileSource
from dtengine.data.text import count_text, label_text, value_text
from dtengine.errors import DataError, MismatchError
from dtengine.export.scoring import ScoredFile, score
from dtengine.large.projects.sources import Scored, scored
from dtengine.progress import Progress

_TYPES = {
    ".csv": "CSV table",
    ".xlsx": "Excel workbook",
    ".parquet": "Parquet",
    ".tsv": "Tab-separated table",
}
_ROWS_SHOWN, _COLUMNS_SHOWN = 50, 40
_TICK_MS = 150
_NOTHING = Scored(None, None)
_TO_TEST = " To see how many are right, use Evaluate ▸ Test on ▸ A test file."

NewRows = FileSource | DatabaseSource
_Preview = tuple[Scored, str, list[str], list[list[str]]]
"""With its summary, and the headings and cells of its first rows."""


class ScoringDialog(ExportDialog):
    def __init__(self, document: Document, parent: QWidget, state: State, source: NewRows) -> None:
        super().__init__("Score a file" if source.path else "Score a table", document, parent, state)
        self._source = source
        self._guessed, self._sheets = ReadOptions(), list[str]()
        self.scored: Scored = _NOTHING
        self.heading, self.summary = ElidedLabel(source.name, "heading"), ElidedLabel(look="muted")
        self.anyway = button("Score anyway", "Take the values as they are", partial(self._look, True))
        self.rows, self.form = Listing("The first rows"), ReadForm()
        self.stand_in = EmptyState("rows", "", "", self.anyway)
        self.rows.setToolTip("The first rows. In the saved file, the new columns follow the file's own.")
        self.notes = text_view(
            "Values that the tree has not met, and what was guessed or set aside in reading"
        )
        self.notes.setFixedHeight(96)
        self.options = button("Reading options", "Change the sheet, the separator or another guess")
        self.options.setCheckable(True)
        self.save = button(
            "Save as…", "Write CSV, xlsx or Parquet, to a new file", self._ask_where, "primary"
        )
        self.new_table = text_box("Such as scores or sales.scores. No table is replaced.", "New table's name")
        self.new_table.setAccessibleName("New table's name")
        self.new_table.setFixedWidth(180)
        self.write_table = button(
            "Write the table", "Add it to the database, with the scores", self._create_table
        )
        self._result = panel(column(self.rows, self.notes, margins=16, grow=self.rows))
        self._body = stack(self.stand_in, self._result)
        self._lay_out()
        self.form.changed.connect(self._change)
        self._ticks = QTimer(self, interval=_TICK_MS)
        self._ticks.timeout.connect(self._show_progress)
        self._look()

    def _lay_out(self) -> None:
        side = panel(row(scrolling(panel(column(self.form, STRETCH, margins=16)))), "right", width=320)
        side.hide()
        self.options.toggled.connect(side.setVisible)
        titles = column(self.heading, self.summary, spacing=2)
        body = panel(row(self._body, side, spacing=0, grow=self._body))
        top = row(titles, self.options, self.new_table, self.write_table, grow=titles)
        self.lay_out(top, body, self.save)
        self.options.setVisible(self._source.path is not None)
        self._offer_outputs()
        self.resize(960, 600)

    def _change(self, name: str, value: Any) -> None:
        try:
            self._source = with_option(self._source, name, value)
        except DataError as error:
            self.problem.say(str(error))
        else:
            self._look()

    def _look(self, force: bool = False) -> None:
        self.scored = _NOTHING
        self.problem.say("")
        self._explain("Scoring…", "Columns are matched by name, and read as the training file's were.")
        self._run(partial(read_guesses, self._source), partial(self._score, force), "Reading")

    def _score(self, force: bool, guesses: tuple[ReadOptions, list[str]]) -> None:
        self._guessed, self._sheets = guesses
        self.form.show_options(self._source.options, self._guessed, self._sheets, True)
        self._run(partial(_scored, self.state, self._source, force), self._show, "Scoring")

    def _show(self, result: _Preview | MismatchError) -> None:
        if isinstance(result, MismatchError):
            self._refuse(result.args[0])
            self.anyway.show()
            return
        self.scored, summary, headings, rows = result
        here, there = self.scored
        notes = here.notes if here else there.notes if there else ()
        self.summary.setText(summary)
        self.rows.list_lines(headings, rows)
        self.notes.setPlainText("\n".join(f"• {note.text}" for note in reversed(notes)))
        self.notes.setVisible(bool(notes))
        self._body.setCurrentWidget(self._result)
        has_answers = bool(here and self._source.path) and self.state.target in headings
        self.rest(f"Nothing is written until you save.{_TO_TEST * has_answers}")

    def _refuse(self, message: str) -> None:
        self._explain("This file was not scored", message or STOPPED)
        self.form.show_options(self._source.options, self._guessed, self._sheets, True)
        self.rest("")

    def _explain(self, title: str, advice: str) -> None:
        self.summary.setText("")
        self.anyway.hide()
        self.stand_in.say(title, advice)
        self._body.setCurrentWidget(self.stand_in)

    def _ask_where(self) -> None:
        path = self._source.path
        types = {end: title for end, title in _TYPES.items() if self.scored.here or end != ".xlsx"}
        like_input = dict(sorted(types.items(), key=lambda each: not path or each[0] != path.suffix.lower()))
        ask_where_to_save(self, self.state, "scored rows", like_input, self._save, path)

    def _save(self, path: Path) -> None:
        scores = self.scored.here or self.scored.there
        assert scores is not None
        self.write(path, lambda progress: scores.write(path, progress=progress))
        self._watch()

    def _create_table(self) -> None:
        def refuse(message: str) -> None:
            self.problem.say(message)
            self.rest("Nothing was written.")

        name, scores = self.new_table.text().strip(), self.scored.there
        if not (name and scores):
            refuse("Type a name for the new table first.")
            return
        self.problem.say("")
        done = f"Wrote the table “{name}”."
        self.jobs.run(self, partial(scores.write, name), lambda _: self.rest(done), "Writing", refuse)
        self._watch()

    def _offer_outputs(self) -> None:
        """A file's scores go to a file. A database's go to a new table there, or to a file if they are few."""
        here, there = self.scored
        is_file = self._source.path is not None
        self.save.setEnabled(bool(here or (there and is_file)))
        self.save.setVisible(bool(is_file or here or not there))
        for each in (self.new_table, self.write_table):
            each.setVisible(bool(there and not is_file))
            each.setEnabled(True)

    def _run(self, work: Callable[[Progress], Any], on_done: Callable[[Any], object], label: str) -> None:
        self.jobs.run(self, work, on_done, label, self._refuse)
        self._watch()

    def _watch(self) -> None:
        """The status bar is out of reach behind a dialog, so progress and Cancel are here."""
        self._activity = self.jobs.activities[-1]
        for each in (self.save, self.write_table):
            each.setEnabled(False)
        self.dismiss.setText("Cancel")
        self._ticks.start()

    def _show_progress(self) -> None:
        self.remark.setText(f"{self._activity.message or self._activity.label}… {self._activity.done:.0%}")

    def rest(self, remark: str) -> None:
        self._ticks.stop()
        super().rest(remark)
        self._offer_outputs()


def with_option(source: NewRows, name: str, value: Any) -> NewRows:
    return structs.replace(source, options=replace(source.options, **{name: value}))


def read_guesses(source: NewRows, progress: Progress) -> tuple[ReadOptions, list[str]]:
    if isinstance(source, DatabaseSource):
        return source.options, []
    preview = source.preview(progress)
    # Numbers and dates are read as in training, whatever this file alone would suggest.
    return replace(preview.options, decimal=None, day_first=None), preview.sheets


def _scored(state: State, source: NewRows, force: bool, progress: Progress) -> _Preview | MismatchError:
    tree = ready_tree(state, progress)
    try:
        found = scored(tree, source, state.dataset, force, progress)
    except MismatchError as error:
        return error
    if (here := found.here) is not None:
        added, summary = here.added, _summary(here, bool(tree.classes))
        own = [(each.name, each.cells) for each in here.originals]
    else:
        assert found.there is not None
        some = found.there.sampled.take(np.arange(min(_ROWS_SHOWN, len(found.there.sampled))))
        added = score(tree, some, force=True).added
        added = added.select(range(added.num_columns - 2))  # The database adds no rule or cost.
        summary = (
            f"{count_text(len(found.there), 'row')}, to be scored where they are. These are some of them."
        )
        own = [
            (name, pa.array([value_text(some[name], x) for x in some[name].values])) for name in some.names
        ]
    columns = [*zip(added.column_names, added.columns, strict=True), *own][:_COLUMNS_SHOWN]
    texts = [list(map(_cell_text, cells[:_ROWS_SHOWN].to_pylist())) for _, cells in columns]
    rows = [list(each) for each in zip(*texts, strict=True)]
    return found, summary, [name for name, _ in columns], rows


def _summary(scored: ScoredFile, has_classes: bool) -> str:
    counts = scored.added.column(0).value_counts().to_pylist() if has_classes else []
    counts.sort(key=lambda each: -each["counts"])
    tally = listed([f"{each['counts']:,} {label_text(each['values'])}" for each in counts])
    new = sum(scored.unseen.values())
    doubts = f"{count_text(new, 'row')} with new categories" if new else "no new categories"
    return f"{count_text(len(scored), 'row')} scored{f': {tally}' if counts else ''} · {doubts}"


def _cell_text(value: object) -> str:
    return "" if value is None else str(round(value, 4) if isinstance(value, float) else value)
