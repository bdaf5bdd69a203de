"""Scoring another file. Its predictions and any doubts are shown before anything is written."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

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
from desktop.widgets.layout import STRETCH, column, panel, row, scrolling, stack
from desktop.widgets.listing import Listing
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import ElidedLabel
from dtengine.data.notes import listed
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.preview import preview_file
from dtengine.data.text import count_text, label_text
from dtengine.errors import DataError, MismatchError
from dtengine.export.scoring import ScoredFile, score_file
from dtengine.progress import Progress

_TYPES = {
    ".csv": "CSV table",
    ".xlsx": "Excel workbook",
    ".parquet": "Parquet",
    ".tsv": "Tab-separated table",
}
_ROWS_SHOWN, _COLUMNS_SHOWN = 50, 40
_TICK_MS = 150
_TO_TEST = " To see how many are right, use Evaluate ▸ Test on ▸ A test file."

_Preview = tuple[ScoredFile, str, list[str], list[list[str]]]
"""With its summary, and the headings and cells of its first rows."""


class ScoringDialog(ExportDialog):
    def __init__(self, document: Document, parent: QWidget, state: State, path: Path) -> None:
        super().__init__("Score a file", document, parent, state)
        self._path, self._options = path, ReadOptions()
        self._guessed, self._sheets = ReadOptions(), list[str]()
        self.scored: ScoredFile | None = None
        self.heading, self.summary = ElidedLabel(path.name, "heading"), ElidedLabel(look="muted")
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
        self.lay_out(row(titles, self.options, grow=titles), body, self.save)
        self.resize(960, 600)

    def _change(self, name: str, value: Any) -> None:
        try:
            self._options = replace(self._options, **{name: value})
        except DataError as error:
            self.problem.say(str(error))
        else:
            self._look()

    def _look(self, force: bool = False) -> None:
        self.scored = None
        self.problem.say("")
        self._explain("Scoring…", "Columns are matched by name, and read as the training file's were.")
        self._run(partial(read_guesses, self._path, self._options), partial(self._score, force), "Reading")

    def _score(self, force: bool, guesses: tuple[ReadOptions, list[str]]) -> None:
        self._guessed, self._sheets = guesses
        self.form.show_options(self._options, self._guessed, self._sheets, True)
        self._run(partial(_scored, self.state, self._path, self._options, force), self._show, "Scoring")

    def _show(self, result: _Preview | MismatchError) -> None:
        if isinstance(result, MismatchError):
            self._refuse(result.args[0])
            self.anyway.show()
            return
        self.scored, summary, headings, rows = result
        notes = self.scored.notes
        self.summary.setText(summary)
        self.rows.list_lines(headings, rows)
        self.notes.setPlainText("\n".join(f"• {note.text}" for note in reversed(notes)))
        self.notes.setVisible(bool(notes))
        self._body.setCurrentWidget(self._result)
        has_answers = any(each.name == self.state.target for each in self.scored.originals)
        self.rest(f"Nothing is written until you save.{_TO_TEST * has_answers}")

    def _refuse(self, message: str) -> None:
        self._explain("This file was not scored", message or STOPPED)
        self.form.show_options(self._options, self._guessed, self._sheets, True)
        self.rest("")

    def _explain(self, title: str, advice: str) -> None:
        self.summary.setText("")
        self.anyway.hide()
        self.stand_in.say(title, advice)
        self._body.setCurrentWidget(self.stand_in)

    def _ask_where(self) -> None:
        like_input = dict(sorted(_TYPES.items(), key=lambda each: each[0] != self._path.suffix.lower()))
        ask_where_to_save(self, self.state, "scored rows", like_input, self._save, self._path)

    def _save(self, path: Path) -> None:
        scored = self.scored
        assert scored is not None
        self.write(path, lambda progress: scored.write(path, progress=progress))
        self._watch()

    def _run(self, work: Callable[[Progress], Any], on_done: Callable[[Any], object], label: str) -> None:
        self.jobs.run(self, work, on_done, label, self._refuse)
        self._watch()

    def _watch(self) -> None:
        """The status bar is out of reach behind a dialog, so progress and Cancel are here."""
        self._activity = self.jobs.activities[-1]
        self.save.setEnabled(False)
        self.dismiss.setText("Cancel")
        self._ticks.start()

    def _show_progress(self) -> None:
        self.remark.setText(f"{self._activity.message or self._activity.label}… {self._activity.done:.0%}")

    def rest(self, remark: str) -> None:
        self._ticks.stop()
        super().rest(remark)
        self.save.setEnabled(self.scored is not None)


def read_guesses(path: Path, options: ReadOptions, progress: Progress) -> tuple[ReadOptions, list[str]]:
    preview = preview_file(path, progress=progress, **asdict(options))
    # Numbers and dates are read as in training, whatever this file alone would suggest.
    return replace(preview.options, decimal=None, day_first=None), preview.sheets


def _scored(
    state: State, path: Path, options: ReadOptions, force: bool, progress: Progress
) -> _Preview | MismatchError:
    tree = ready_tree(state, progress)
    try:
        scored = score_file(
            tree, path, force=force, dataset=state.dataset, progress=progress, **asdict(options)
        )
    except MismatchError as error:
        return error
    columns = [*scored.added.columns, *(each.cells for each in scored.originals)]
    texts = [list(map(_cell_text, each[:_ROWS_SHOWN].to_pylist())) for each in columns[:_COLUMNS_SHOWN]]
    headings = [*scored.added.column_names, *(each.name for each in scored.originals)]
    rows = [list(each) for each in zip(*texts, strict=True)]
    return scored, _summary(scored, bool(tree.classes)), headings[:_COLUMNS_SHOWN], rows


def _summary(scored: ScoredFile, has_classes: bool) -> str:
    counts = scored.added.column(0).value_counts().to_pylist() if has_classes else []
    counts.sort(key=lambda each: -each["counts"])
    tally = listed([f"{each['counts']:,} {label_text(each['values'])}" for each in counts])
    new = sum(scored.unseen.values())
    doubts = f"{count_text(new, 'row')} with new categories" if new else "no new categories"
    return f"{count_text(len(scored), 'row')} scored{f': {tally}' if counts else ''} · {doubts}"


def _cell_text(value: object) -> str:
    return "" if value is None else str(round(value, 4) if isinstance(value, float) else value)
