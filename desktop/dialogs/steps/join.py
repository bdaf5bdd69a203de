"""Joining another file or sheet, and making one row of each group. Both show their result before it is made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec import structs
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from desktop.dialogs.files import ask_which_file
from desktop.dialogs.steps.frame import Lines, StepDialog, first_lines
from desktop.dialogs.steps.takes import Takes, takes_view
from desktop.document.document import Document
from desktop.widgets.buttons import button
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.text import ElidedLabel, Label, SectionHeading
from dtengine.data.kinds import Kind
from dtengine.data.read.options import ReadOptions
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.join import Join
from dtengine.data.steps.keys import suggest_group, suggest_keys
from dtengine.data.steps.sources import FileSource
from dtengine.data.steps.step import Step
from dtengine.data.steps.summaries import Summarise, Take, usual_date
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.files import is_same_file
from dtengine.progress import Progress

_MOST_KEYS = 3


@dataclass
class _Trial:
    sentences: Sequence[str]
    rows: Table
    """What is taken from."""
    keys: Sequence[str]
    takes: tuple[Take, ...]
    step: Step | None = None
    lines: Lines = field(default_factory=lambda: ([], []))
    problem: str = ""

    def carried_out(self, step: Join | Summarise, table: Table, shown: Sequence[str]) -> "_Trial":
        """A fault leaves the sentences and the ticks in view, since they are how it is put right."""
        if not self.takes:
            self.problem = "Tick at least one thing to take."
            return self
        try:
            result = (step := structs.replace(step, takes=self.takes)).apply(table)
        except DataError as error:
            self.problem = str(error)
        else:
            self.step, self.lines = step, first_lines(result, [*shown, *result.names[-len(self.takes) :]])
        return self


class _TakingDialog(StepDialog):
    def __init__(self, title: str, verb: str, document: Document, parent: QWidget, place: int | None) -> None:
        super().__init__(title, verb, document, parent, place)
        self.takes, self.found = Takes(), Label(wrap=True)
        self.ticks = takes_view(self.takes)
        self.date = Choice("The column that says which row is the latest")
        self.more = button("Add a key", "Use one more column", self.add_key, "link")
        self.more.setAutoDefault(False)
        self.chosen: tuple[Take, ...] | None = getattr(self.earlier, "takes", None) or None
        """None leaves them to be the usual ones."""
        self.takes.edited.connect(self._tick)
        self.date.chosen.connect(self.look)

    def lay_out(self, top: QLayout, body: QLayout | None = None) -> None:
        left = column(SectionHeading("Take"), self.ticks, spacing=6)
        right = column(SectionHeading("Result"), self.rows, spacing=6)
        self.ticks.setFixedWidth(500)
        both = row(left, right, spacing=16, grow=right)
        super().lay_out(top, column(self.found, both, margins=16, spacing=12, grow=both))
        self.resize(1040, 620)

    def add_key(self) -> None:
        raise NotImplementedError

    def look(self) -> None:
        raise NotImplementedError

    def try_out(self, work: partial[_Trial]) -> None:
        self.apply.setEnabled(False)
        self.jobs.run(self, work, self._show, on_stop=self.refuse)

    def refuse(self, message: str) -> None:
        self.found.setText("")
        super().refuse(message)

    def _tick(self) -> None:
        self.chosen = self.takes.takes
        self.look()

    def _show(self, trial: _Trial) -> None:
        self.found.setText("\n".join(trial.sentences))
        self.takes.show(trial.rows, trial.keys, trial.takes)
        self.offer(trial.step, trial.lines, trial.problem)


class JoinDialog(_TakingDialog):
    def __init__(self, document: Document, parent: QWidget, place: int | None = None) -> None:
        super().__init__("Join another table", "Join", document, parent, place)
        self._join = self.earlier if isinstance(self.earlier, Join) else None
        self._path = self._join.other.source.path if self._join else self.dataset.source.path
        self.file, self.sheet = ElidedLabel("No file is chosen", "strong"), Choice("The sheet to join")
        self.choose = button("Choose a file…", "Join a table from another file", self._ask_for_file)
        self.choose.setAutoDefault(False)
        self.keys = [
            (Choice("The key in this table"), Choice("The key in the other table")) for _ in range(_MOST_KEYS)
        ]
        self._pairs = [
            panel(row(Label("and" if n else "Match", "muted"), a, Label("=", "muted"), b, spacing=6))
            for n, (a, b) in enumerate(self.keys)
        ]
        self.is_before, self.before = QCheckBox("Only its rows before"), Choice("Each row's own date")
        self.is_before.setToolTip("Leave out what happened later, which would not be known when predicting")
        self._lay_out()
        self.sheet.chosen.connect(lambda sheet: self._read(self._path, sheet))
        self.is_before.clicked.connect(self.look)
        for each in (self.before, *(choice for pair in self.keys for choice in pair)):
            each.chosen.connect(self.look)
        if self._join:
            self._take((self._join, []))
        elif self._path:
            self._read(self._path, None)

    def _lay_out(self) -> None:
        self.sheet.hide()
        source = row(Label("Join", "muted"), self.file, self.sheet, self.choose, STRETCH)
        times = row(
            Label("Its rows are dated by", "muted"), self.date, 12, self.is_before, self.before, STRETCH
        )
        self._times = panel(times)
        self._form = panel(column(row(*self._pairs, self.more, STRETCH), self._times, spacing=10))
        self._form.hide()
        self.found.setText("Choose the file that has the other table. Every row of this table stays, once.")
        self.lay_out(column(source, self._form, margins=16, spacing=10))

    def _ask_for_file(self) -> None:
        if path := ask_which_file(self, "Choose the table to join", self.document.state):
            self._read(path, None)

    def _read(self, path: Path | None, sheet: str | None) -> None:
        self._path = path
        self.apply.setEnabled(False)
        kept = self._join if self.earlier and sheet is None else None
        work = partial(
            _opened, self.dataset, self.table, FileSource(path, options=ReadOptions(sheet=sheet)), kept
        )
        self.jobs.run(self, work, self._take, "Reading the other table", self.refuse)

    def _take(self, opened: tuple[Join | None, list[str]]) -> None:
        join, sheets = opened
        if join is None:
            return
        self._join, other, self.chosen = join, join.other.table, join.takes or None
        self.file.setText(other.name)
        self.sheet.offer(
            {each: each for each in sheets or filter(None, [str(join.other.source.options.sheet or "")])}
        )
        self.sheet.set_value(str(join.other.source.options.sheet))
        self.sheet.setVisible(bool(self.sheet.count()))
        for place, (pair, line) in enumerate(zip(self.keys, self._pairs, strict=True)):
            names = join.keys[place] if place < len(join.keys) else ("", "")
            for choice, table, name in zip(pair, (self.table, other), names, strict=True):
                choice.offer({"": "None"} | {each: each for each in table.names})
                choice.set_value(name)
            line.setVisible(place < max(len(join.keys), 1))
        self.date.offer(_orders(other))
        self.date.set_value(join.date)
        self.before.offer({name: name for name in _orders(self.dataset.table) if name in self.table})
        self.before.set_value(join.before or usual_date(self.table, latest=True) or None)
        self.is_before.setChecked(bool(join.before))
        self._form.show()
        self.look()

    def add_key(self) -> None:
        next(each for each in self._pairs if each.isHidden()).show()
        self.more.setVisible(self._pairs[-1].isHidden())

    def look(self) -> None:
        assert self._join
        self.more.setVisible(self._pairs[-1].isHidden())
        self.is_before.setEnabled(bool(self.date.value and self.before.count()))
        is_before = self.is_before.isEnabled() and self.is_before.isChecked()
        self.before.setEnabled(is_before)
        keys = tuple((own.value, its.value) for own, its in self.keys if own.value and its.value)
        if not keys:
            self.refuse("Choose the column of each table by which their rows match.")
            return
        before = (self.before.value or "") if is_before else ""
        step = structs.replace(self._join, keys=keys, date=self.date.value or "", before=before)
        self.try_out(partial(_joined, self.placed(step), self.table, self.chosen))


class SummariseDialog(_TakingDialog):
    def __init__(self, document: Document, parent: QWidget, place: int | None = None) -> None:
        super().__init__("One row for each group", "Summarise", document, parent, place)
        step = self.earlier if isinstance(self.earlier, Summarise) else None
        by = step.by if step else (suggest_group(self.table),)
        self.by = [Choice("The column whose values make the groups") for _ in range(max(_MOST_KEYS, len(by)))]
        self.date.offer(_orders(self.table))
        self.date.set_value(step.date if step else usual_date(self.table))
        dated = (24, Label("The rows are dated by", "muted"), self.date)
        self.lay_out(
            row(Label("One row for each", "muted"), *self.by, self.more, *dated, STRETCH, margins=16)
        )
        for number, choice in enumerate(self.by):
            choice.offer({"": "None"} | {each: each for each in self.table.names})
            choice.set_value(by[number] if number < len(by) else "")
            choice.setVisible(number < len(by))
            choice.chosen.connect(self.look)
        self.look()

    def add_key(self) -> None:
        next(each for each in self.by if each.isHidden()).show()
        self.more.setVisible(self.by[-1].isHidden())

    def look(self) -> None:
        self.more.setVisible(self.by[-1].isHidden())
        by = tuple(dict.fromkeys(each.value for each in self.by if each.value))
        step = self.placed(Summarise(by, date=self.date.value or ""))
        self.try_out(partial(_summarised, step, self.table, self.chosen))


def _orders(table: Table) -> dict[str, str]:
    """The columns that can put rows in order, dates first."""
    columns = sorted(
        (each for each in table.stored if not each.kind.coded), key=lambda c: c.kind is not Kind.DATE
    )
    return {"": "Nothing"} | {each.name: each.name for each in columns}


def _opened(
    dataset: Dataset, table: Table, source: FileSource, earlier: Join | None, progress: Progress
) -> tuple[Join | None, list[str]]:
    """A first try at a join, and the sheets to choose from. None if the file holds only the open table."""
    assert source.path
    own = dataset.source
    is_same = is_same_file(source.path, own.path) if own.path else source.name == dataset.rows.name
    preview = source.preview(progress.part(0, 0.2))
    own_sheet = source.with_options(own.options).preview().options.sheet if is_same else None
    sheets = [each for each in preview.sheets if not (is_same and each == own_sheet)]
    if is_same and not sheets:
        return None, []
    source = source.with_options(ReadOptions(sheet=source.options.sheet or next(iter(sheets), None)))
    other = Dataset(source.read(progress.part(0.2, 0.9)), source)
    if earlier and (again := structs.replace(earlier, other=other, is_same_file=is_same).fitted_to(table)[0]):
        return again, sheets
    keys = suggest_keys(table, other.table)[:_MOST_KEYS]
    return Join(other, keys, date=usual_date(other.table), is_same_file=is_same), sheets


def _joined(step: Step, table: Table, chosen: tuple[Take, ...] | None, _: Progress) -> _Trial:
    assert isinstance(step, Join)
    found, keys = step.matched(table), [its for _, its in step.keys]
    takes = found.runs.usual_takes(keys) if chosen is None else chosen
    trial = _Trial(found.sentences(), found.other, keys, step.named(takes))
    return trial.carried_out(step, table, [own for own, _ in step.keys])


def _summarised(step: Step, table: Table, chosen: tuple[Take, ...] | None, _: Progress) -> _Trial:
    assert isinstance(step, Summarise)
    runs, firsts = step.runs(table)
    takes = (
        runs.usual_takes(step.by) if chosen is None else tuple(x for x in chosen if x.column not in step.by)
    )
    sentence = (
        f"{count_text(len(table), 'row')} become {len(firsts):,}, with up to {runs.largest:,} in a group."
    )
    return _Trial([sentence], step.seen(table), step.by, takes).carried_out(step, table, step.by)
