"""Does the tree still hold? The verdict on another file's rows, and what lies behind it."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView, QTabWidget, QWidget

from desktop.dialogs.drift_charts import draw_column, draw_leaves, draw_periods
from desktop.dialogs.exporting.scoring import NewRows, read_guesses, with_option
from desktop.dialogs.exporting.work import ready_tree
from desktop.dialogs.frame import JobDialog, text_view
from desktop.dialogs.read_fields import ReadForm
from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import STOPPED, Jobs
from desktop.theme.colours import colours
from desktop.widgets.buttons import button
from desktop.widgets.chart import Chart, Draw
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, column, panel, row, scrolling, stack
from desktop.widgets.listing import PlainTable
from desktop.widgets.messages import EmptyState, Glyph
from desktop.widgets.models import Index, Role, Texts
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.periods import can_order
from dtengine.data.read.options import ReadOptions
from dtengine.errors import DataError
from dtengine.large.projects.sources import drifted
from dtengine.monitor.check import Drift
from dtengine.monitor.sheets import Sheet, sheets, summary_line
from dtengine.progress import Progress

_MOST_NODES = 500
_Checked = tuple[Drift, list[Sheet], list[str]]
"""With its tables, and the columns that could part it into periods."""


class DriftDialog(JobDialog):
    def __init__(self, document: Document, parent: QWidget, state: State, source: NewRows) -> None:
        super().__init__("Does the tree still hold?", document, parent)
        self._state, self._source = state, source
        self._time: str | None = None
        self.found: Drift | None = None
        self.tabs: Details | None = None
        self.verdict, self.summary = Label(source.name, "heading", wrap=True), ElidedLabel(look="muted")
        self._marks = {
            True: Glyph("check-circle", 28, "accent"),
            False: Glyph("warning-circle", 28, "danger"),
        }
        self.time = Choice("The column that parts the rows into periods", characters=14)
        self.time.setAccessibleName("By period of")
        self.options = button("Reading options", "Change the sheet, the separator or another guess")
        self.options.setCheckable(True)
        self.form, self.stand_in = ReadForm(), EmptyState("rows")
        self._body = stack(self.stand_in)
        self._lay_out()
        self.options.setVisible(source.path is not None)
        self.form.changed.connect(self._change_option)
        self.time.chosen.connect(self._change_time)
        self._read()

    def _lay_out(self) -> None:
        side = panel(row(scrolling(panel(column(self.form, STRETCH, margins=16)))), "right", width=320)
        side.hide()
        self.options.toggled.connect(side.setVisible)
        titles = column(self.verdict, self.summary, spacing=4)
        close = button("Close", "Stop any work, and close this", self.reject, "primary")
        close.setDefault(True)
        self.set_parts(
            row(*self._marks.values(), titles, margins=16, spacing=12, grow=titles),
            panel(row(self._body, side, spacing=0, grow=self._body)),
            row(
                Label("By period of", "muted"),
                self.time,
                STRETCH,
                self.options,
                close,
                margins=(16, 10, 16, 10),
            ),
        )
        self.setMinimumSize(760, 520)
        self.resize(1040, 660)
        self.setFocus()

    def _change_option(self, name: str, value: Any) -> None:
        try:
            self._source, self._time = with_option(self._source, name, value), None
        except DataError as error:
            self._refuse(str(error))
        else:
            self._read()

    def _change_time(self, name: str) -> None:
        self._time = name
        self._read()

    def _read(self) -> None:
        self._explain("Checking…", "Columns are matched by name, and read as the training file's were.")
        self.jobs.run(self, partial(read_guesses, self._source), self._check, "Reading", self._refuse)

    def _check(self, guesses: tuple[ReadOptions, list[str]]) -> None:
        self.form.show_options(self._source.options, *guesses, True)
        work = partial(_checked, self._state, self._source, self._time)
        self.jobs.run(self, work, self._show, "Checking the new rows", self._refuse)

    def _refuse(self, message: str) -> None:
        self._explain("These rows were not checked", message or STOPPED)

    def _explain(self, title: str, advice: str) -> None:
        self.found = None
        self.verdict.setText(self._source.name)
        self.summary.hide()
        self.time.setEnabled(False)
        for mark in self._marks.values():
            mark.hide()
        self.stand_in.say(title, advice)
        self._body.setCurrentWidget(self.stand_in)

    def _show(self, checked: _Checked) -> None:
        self.found, tables, times = checked
        self.verdict.setText(self.found.verdict)
        self.summary.show_text(f"{self._source.name} · {summary_line(self.found)}")
        self._marks[self.found.holds].show()
        self.time.offer({"": "No column"} | {name: name for name in times})
        self.time.set_value(self._time or self.found.time)
        self.time.setEnabled(True)
        if self.tabs:
            self.tabs.deleteLater()
        self.tabs = Details(self.found, tables, self.jobs)
        self._body.setCurrentIndex(self._body.addWidget(self.tabs))


def _checked(state: State, source: NewRows, time: str | None, progress: Progress) -> _Checked:
    tree = ready_tree(state, progress)
    found = drifted(tree, source, state.dataset, time, progress)
    times = [
        each.name for each in found.batch.table.stored if each.name != tree.target.name and can_order(each)
    ]
    return found, sheets(found, _MOST_NODES), times


class Details(QTabWidget):
    """A tab for each table, with its chart above it."""

    def __init__(self, found: Drift, tables: list[Sheet], jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.charts: dict[str, Chart] = {}
        self.tables: dict[str, QTableView] = {}
        by_kind = {each.title.split()[0]: each for each in tables}
        if found.by_period:
            self._add(
                "Periods", by_kind, "Each period against the training rows", partial(draw_periods, found)
            )
        self._add("Nodes", by_kind, "Each node's rows, then and now", partial(draw_leaves, found))
        if columns := found.batch.columns:
            self._add("Columns", by_kind, "Each column that the tree tests. Pick one to chart it.", None)
            view = self.tables["Columns"]
            view.selectionModel().currentRowChanged.connect(
                lambda index: self.charts["Columns"].plot(partial(draw_column, columns[index.row()]))
            )
            view.selectRow(
                max(
                    range(len(columns)), key=lambda at: (bool(columns[at].findings), columns[at].shift.excess)
                )
            )
        for title, lines in {
            "Findings": [each.text for each in found.findings],
            "Notes": found.notes,
        }.items():
            if lines:
                view_of_text = text_view(
                    "All that has changed" if title == "Findings" else "What was guessed or left out"
                )
                view_of_text.setPlainText("\n\n".join(lines))
                self.addTab(panel(column(view_of_text, margins=16)), f"{title} ({len(lines):,})")

    def _add(self, kind: str, tables: dict[str, Sheet], tip: str, draw: Draw | None) -> None:
        chart = self.charts[kind] = Chart(self._jobs)
        chart.setFixedHeight(200)
        chart.plot(draw)
        view = self.tables[kind] = PlainTable(_Lines(tables[kind]), tables[kind].title)
        view.setToolTip(tip)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        view.setAlternatingRowColors(True)
        if kind == "Nodes":  # Neighbouring rules differ at their ends.
            view.setWordWrap(False)
            view.setTextElideMode(Qt.TextElideMode.ElideLeft)
        view.verticalHeader().setDefaultSectionSize(26)
        header = view.horizontalHeader()
        header.setStyleSheet("QHeaderView::section { padding: 6px 24px 6px 3px }")
        header.setResizeContentsPrecision(30)
        for place in range(header.count() - 1):
            view.setColumnWidth(
                place,
                min(max(view.sizeHintForColumn(place) + 20, header.sectionSizeHint(place) + 12, 70), 260),
            )
        header.setStretchLastSection(True)
        content = column(chart, view, margins=(12, 8, 12, 0), grow=view)
        self.setTabToolTip(self.addTab(panel(content), tables[kind].title), tip)


class _Lines(Texts):
    """Those that changed are marked, and not by colour alone."""

    def __init__(self, sheet: Sheet) -> None:
        super().__init__()
        self._changed = sheet.changed

        def text(line: int, place: int) -> str:
            return sheet.lines[line][place] + " •" * (place == 0 and sheet.changed[line])

        self.show(sheet.headings, len(sheet.lines), text)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.ForegroundRole and self._changed[index.row()]:
            return QColor(colours().danger)
        return super().data(index, role)
