"""The headline figures, and beneath them the confusion matrix or the calibration with the curves, or the residuals."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QDialog, QHeaderView, QTableView, QWidget

from desktop.dialogs.advice import Advice
from desktop.document.document import Document
from desktop.document.state import Focus
from desktop.pages.evaluate import charts
from desktop.pages.evaluate.curves import CurvesCard
from desktop.pages.evaluate.findings import Findings
from desktop.theme.colours import colours
from desktop.theme.fonts import NORMAL, font
from desktop.widgets.chart import Chart
from desktop.widgets.layout import STRETCH, Panel, column, panel, row
from desktop.widgets.listing import Listing
from desktop.widgets.models import Answers, Index, Role, TableModel
from desktop.widgets.text import ElidedLabel, SectionHeading, plain_tip, told_apart
from dtengine.data.table import Table
from dtengine.data.text import count_text, rounded_count, share_text, value_text
from dtengine.evaluation.classes import Confusion, at_threshold, cell_rows
from dtengine.evaluation.counted import CountedValidation
from dtengine.evaluation.metrics import measures, verdict
from dtengine.evaluation.scorecards.scorecard import Measure
from dtengine.evaluation.validation import Validation
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_MOST_MEASURES = 6
_MOST_CELLS_LISTED = 20_000
_CELL_WIDTHS, _CELL_HEIGHTS = (56, 180), (28, 96)
_WIDEST_NAME, _LETTERS_IN_NAME, _HEADING_PADDING = 150, 12, 18


class Tile(Panel):
    def __init__(self) -> None:
        super().__init__("card")
        self.name, self.value = SectionHeading(), ElidedLabel(look="title")
        self.interval, self.guess = ElidedLabel(look="small"), ElidedLabel(look="small")
        self.setLayout(
            column(self.name, self.value, self.interval, self.guess, margins=(14, 9, 10, 9), spacing=1)
        )

    def show_measure(self, measure: Measure, guess: str, tree: Tree) -> None:
        self.name.say(measure.name)
        self.value.setText(measure.text(measure.estimate.value))
        self.interval.setText(f"95%: {measure.interval_text}")
        if measure.key == "test_cost":
            self.guess.setText(f"This very tree: {measure.text(tree.mean_cost)}")
            about = "The trees that were grown for the check may buy other tests than this one does."
        else:
            own = measure.own_guess_name
            self.guess.setText(f"{own[:1].upper() + own[1:] or guess}: {measure.text(measure.guess)}")
            about = "Beneath are its 95% interval and what a blind guess gets."
        self.setToolTip(plain_tip(f"{measure.meaning}. {about}"))


class Results(QWidget):
    title = "Results"
    question = "How well does the tree do on rows that it has not seen?"

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._findings: Findings | None = None
        self._shown: Validation | None = None
        self.verdict, self.scheme = ElidedLabel(look="heading"), ElidedLabel(look="muted")
        self.advice = Advice(document)
        self.tiles = [Tile() for _ in range(_MOST_MEASURES)]
        self.matrix, self.curves, self.residuals = ConfusionView(), CurvesCard(document), Chart(document.jobs)
        advice = ElidedLabel("True classes down, predicted across. Click a cell for its rows.", "small")
        heading = SectionHeading("Confusion matrix")
        self._matrix_card = panel(
            column(heading, advice, self.matrix, margins=14, spacing=4, grow=self.matrix), "card"
        )
        self._residuals_card = panel(column(self.residuals, margins=10), "card")
        self.calibration, self._event = Chart(document.jobs), SectionHeading()
        hint = ElidedLabel(
            "Dots on the line: the rates come true. Move the threshold to count mistakes.", "small"
        )
        self._calibration_card = panel(
            column(self._event, hint, self.calibration, margins=14, spacing=4, grow=self.calibration), "card"
        )
        tiles = row(*self.tiles, spacing=12)
        cards = row(self._matrix_card, self._calibration_card, self.curves, self._residuals_card, spacing=12)
        for line in (tiles, cards):
            for place in range(line.count()):
                line.setStretch(place, 1)
        top = row(self.verdict, self.advice, STRETCH, self.scheme, spacing=16)
        self.setLayout(column(top, tiles, cards, margins=(16, 12, 16, 14), spacing=12, grow=cards))
        self.curves.moved.connect(self._decide)
        self.matrix.cell_chosen.connect(self._open_rows)

    def show_findings(self, findings: Findings) -> None:
        self._findings, validation = findings, findings.validation
        has_classes, has_residuals = (each in validation.scorecard.views for each in ("classes", "residuals"))
        self._document.jobs.drop(self)
        self._show_figures(findings.measures, findings.verdict)
        self.scheme.setText(f"{'Unseen' if validation.unseen else 'Training'} rows: {validation.basis}")
        self.scheme.setToolTip(plain_tip(validation.other_test))
        has_rates = "calibration" in validation.scorecard.views
        self._show_matrix(has_classes and not has_rates)
        self.calibration.plot(partial(charts.event_calibration, validation) if has_rates else None)
        if has_rates:
            self._event.say("Calibration of", validation.target.text(validation.target.level_column))
        self.curves.setVisible(has_classes)
        self._residuals_card.setVisible(has_residuals)
        self.residuals.plot(partial(charts.residuals, validation) if has_residuals else None)
        if has_classes:
            self.curves.show_findings(findings)

    def _show_matrix(self, is_shown: bool) -> None:
        assert self._findings
        self._matrix_card.setVisible(is_shown)
        views = self._findings.validation.scorecard.views
        self._calibration_card.setVisible("calibration" in views and not is_shown)

    def _show_figures(self, figures: list[Measure], sentence: str) -> None:
        assert self._findings and self._findings.state.model
        self.verdict.setText(sentence)
        self.advice.follow(sentence)
        guess = self._findings.validation.scorecard.guess_name.removeprefix("the ").capitalize()
        for place, tile in enumerate(self.tiles):
            tile.setVisible(place < len(figures))
            if place < len(figures):
                tile.show_measure(figures[place], guess, self._findings.state.model.tree)

    def _decide(self) -> None:
        assert self._findings
        work = partial(_decided, self._findings, self.curves.code, self.curves.threshold)
        self._document.jobs.run(self, work, lambda decided: self._show_decisions(*decided))

    def _show_decisions(
        self, shown: Validation, confusion: Confusion, figures: list[Measure], sentence: str
    ) -> None:
        self._shown = shown
        self._show_figures(figures, sentence)
        # Rates decide nothing until the user sets a threshold, or prices the mistakes.
        decides = self.curves.threshold is not None or shown.target.error_costs is not None
        self._show_matrix(decides or "calibration" not in shown.scorecard.views)
        self.matrix.show_confusion(confusion)
        self.curves.mark(confusion)

    def _open_rows(self, true: int, said: int) -> None:
        assert self._findings and self._shown
        target, test, document = self._shown.target, self._findings.state.spec.test, self._document
        name = f"{target.name} is {target.text(true)}, predicted {target.text(said)}"
        if isinstance(self._shown, CountedValidation):
            document.refused.emit(
                "These rows were only counted, where they are. To list them, score the table."
            )
            return
        rows = cell_rows(self._shown, true, said)
        if test is not None:
            # The Data page lists only the table that is learned from.
            table = test.take(rows)
            document.jobs.run(self.matrix, partial(_lines, table), partial(self._list_test_rows, name, table))
        elif self._findings.state.table is document.state.table:
            document.set_focus(Focus(name, document.state.table.take(rows)))
            document.show_page("Data")

    def _list_test_rows(self, name: str, table: Table, lines: list[list[str]]) -> None:
        dialog, listing = QDialog(self), Listing("The cell's rows")
        listing.list_lines(["Row", *table.names], lines)
        extent = f"first {len(lines):,} of " * (len(lines) < len(table)) + count_text(len(table), "row")
        dialog.setLayout(column(ElidedLabel(f"{name}: {extent}", "strong"), listing, margins=14))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Rows of the test file")
        dialog.resize(900, 480)
        dialog.open()


def _decided(
    findings: Findings, code: int, threshold: float | None, _: Progress
) -> tuple[Validation, Confusion, list[Measure], str]:
    if threshold is None:
        return findings.validation, Confusion.of(findings.validation), findings.measures, findings.verdict
    moved = at_threshold(findings.validation, code, threshold)
    sentence = f"The threshold is at {threshold:.0%}. {verdict(moved, findings.state.costs)}"
    return moved, Confusion.of(moved), measures(moved, findings.state.costs), sentence


def _lines(table: Table, _: Progress) -> list[list[str]]:
    assert table.rows is not None
    return [
        [f"{place + 1:,}", *(value_text(each, each.values[place]) for each in table.stored)]
        for place in table.rows[: _MOST_CELLS_LISTED // len(table.stored) + 1]
    ]


class _Cells(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.show(Confusion([], np.zeros((0, 0))))

    def show(self, confusion: Confusion) -> None:
        size = len(confusion.names) + 1
        with self.resetting(size, size):
            self.names, self.counts = confusion.names, confusion.counts
            self._short, self._is_numbered = told_apart(self.names, _LETTERS_IN_NAME), False
            self._recall, self._precision = confusion.recall, confusion.precision

    def number_headings(self, is_numbered: bool) -> None:
        """Where the names do not fit across the top, a number stands for each."""
        self._is_numbered = is_numbered
        for side in (Qt.Orientation.Horizontal, Qt.Orientation.Vertical):
            self.headerDataChanged.emit(side, 0, len(self.names))

    def cell_answers(self, true: int, said: int) -> Answers:
        margin = len(self.names)
        if true == said == margin:
            return {}
        answers = self._margin(true, said) if margin in (true, said) else self._cell(true, said)
        return {**answers, Role.TextAlignmentRole: Qt.AlignmentFlag.AlignCenter}

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        name = [*self.names, "Recall" if is_column else "Precision"][section]
        short = self._short[section] if section < len(self.names) and not is_column else name
        if self._is_numbered and section < len(self.names):
            short = str(section + 1) if is_column else f"{section + 1}  {short}"
        return {Role.DisplayRole: short, Role.ToolTipRole: plain_tip(name)}

    def _cell(self, true: int, said: int) -> Answers:
        theme, count = colours(), self.counts[true, said]
        share = count / (self.counts[true].sum() or 1)
        tint = theme.tint(theme.accent if true == said else theme.danger, 0.06 + 0.36 * share if count else 0)
        tip = f"{count_text(count, 'row')} of “{self.names[true]}” predicted as “{self.names[said]}”."
        return {
            Role.DisplayRole: count_text(rounded_count(count)),
            Role.BackgroundRole: QColor(tint),
            Role.ForegroundRole: QColor(theme.text if count else theme.disabled),
            Role.FontRole: font(NORMAL, true == said),
            Role.ToolTipRole: plain_tip(tip + " Click to see them." * bool(count)),
        }

    def _margin(self, true: int, said: int) -> Answers:
        if true < said:
            share, tip = self._recall[true], f"Of the rows that are “{self.names[true]}”, the share found"
        else:
            share = self._precision[said]
            tip = f"Of the rows predicted as “{self.names[said]}”, the share right"
        return {
            Role.DisplayRole: share_text(share),
            Role.ForegroundRole: QColor(colours().muted),
            Role.ToolTipRole: plain_tip(tip),
        }


class ConfusionView(QTableView):
    """The confusion matrix, with each class's recall beside it and its precision beneath."""

    cell_chosen = Signal(int, int)
    """The true class and the predicted one."""

    def __init__(self) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Confusion matrix")
        self.cells = _Cells()
        self.setModel(self.cells)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().setMaximumWidth(_WIDEST_NAME)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setSectionsClickable(False)
        self.clicked.connect(self._choose)

    def show_confusion(self, confusion: Confusion) -> None:
        self.cells.show(confusion)
        self.updateGeometries()
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        room, count = self.maximumViewportSize(), self.cells.rowCount()
        width = int(np.clip(room.width() // count, *_CELL_WIDTHS))
        self.horizontalHeader().setDefaultSectionSize(width)
        widest = max(map(QFontMetrics(font(bold=True)).horizontalAdvance, self.cells.names), default=0)
        self.cells.number_headings(widest > width - _HEADING_PADDING)
        self.verticalHeader().setDefaultSectionSize(int(np.clip(room.height() // count, *_CELL_HEIGHTS)))

    def _choose(self, index: Index) -> None:
        true, said = index.row(), index.column()
        if index.isValid() and max(true, said) < len(self.cells.names) and self.cells.counts[true, said]:
            self.clearSelection()
            self.cell_chosen.emit(true, said)
