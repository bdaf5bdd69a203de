"""The panel that ranks every table, and lists the best as they are found."""

from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import pandas as pd
from PySide6.QtCore import QRect, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
)

from desktop.jobs import Jobs
from desktop.loading import load_engine
from desktop.pages.tables.counting import Counter, Levels, Names
from desktop.theme.colours import colours
from desktop.theme.fonts import font
from desktop.widgets.buttons import Segments, button
from desktop.widgets.figures import gain_text
from desktop.widgets.layout import Panel, column, row
from desktop.widgets.models import Index
from desktop.widgets.painting import RIGHT, CellState, Painted, bar, rounded, write
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.data.text import count_text, share_text
from dtengine.progress import Progress
from dtengine.stats.outcome import outcome_type
from dtengine.stats.rank_tables import count_tables, rank_tables

_LINE, _PADDING, _FIGURE_WIDTH, _TEXT_WIDTH = 18, 5, 62, 196
_WIDTH = 244
_POLL_MS = 100
_GROUPING = "Numbers are in bands, and rare values merged."
_SIZES = (
    ("1", "Singles", "Rank each attribute on its own"),
    ("2", "Pairs", "Rank every pair of attributes"),
    ("3", "Triples", "Rank every set of three attributes"),
)
_ORDERS = (
    ("gain", "Gain", "What the attributes together tell about the target, beyond chance"),
    ("synergy", "Synergy", "What they tell together that no fewer of them do, beyond chance"),
)


class Found(NamedTuple):
    attributes: Names
    score: float
    """Beyond chance."""
    text: str
    tip: str


def found_in(ranking: pd.DataFrame, by: str, of_variance: bool) -> list[Found]:
    text, unit = (share_text, "of the variance") if of_variance else (gain_text, "bits")
    found = []
    for each in ranking.to_dict("records"):
        figures = [
            f"{name.title()}: {text(each[name])} {unit}, "
            f"{text(max(each[f'adjusted_{name}'], 0))} beyond chance"
            for name in ("gain", "synergy")[: len(each["attributes"])]
        ]
        score = each[f"adjusted_{by}"]
        tip = "\n".join([" × ".join(each["attributes"]), *figures, f"{each['cells']:,} cells"])
        found.append(Found(each["attributes"], score, text(score) if score > 0 else "chance", tip))
    return found


class FoundList(QListWidget):
    chosen = Signal(tuple)

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Found] = []
        self._open: frozenset[str] = frozenset()
        self.setAccessibleName("The best tables")
        self.setItemDelegate(Painted(self, self._paint_cell, self._height))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.itemSelectionChanged.connect(self._report)

    def list_tables(self, found: list[Found]) -> None:
        scrolled = self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.clear()
            self.found = found
            for each in found:
                QListWidgetItem(" × ".join(each.attributes), self).setToolTip(plain_tip(each.tip))
        self.mark(self._open)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def mark(self, attributes: frozenset[str]) -> None:
        """Select the table of these attributes, if it is listed."""
        self._open = attributes
        places = (place for place, each in enumerate(self.found) if attributes == set(each.attributes))
        with QSignalBlocker(self):
            self.setCurrentRow(next(places, -1))

    def _report(self) -> None:
        for index in self.selectedIndexes():
            self.chosen.emit(self.found[index.row()].attributes)

    def _height(self, place: int) -> int:
        return (len(self._lines(place)) + 1) * _LINE + 2 * _PADDING

    def _paint_cell(self, painter: QPainter, cell_box: QRect, index: Index, state: CellState) -> None:
        theme, entry, best = colours(), self.found[index.row()], self.found[0].score
        is_open = bool(state & CellState.State_Selected)
        if is_open or state & CellState.State_MouseOver:
            rounded(painter, cell_box, theme.accent_soft if is_open else theme.hover, 7)
        line = cell_box.adjusted(8, _PADDING, -8, 0)
        line.setHeight(_LINE)
        for text in self._lines(index.row()):
            write(painter, line, text, theme.text, bold=is_open, is_name=True)
            line.translate(0, _LINE)
        track = QRect(line.left(), line.center().y() - 2, line.width() - _FIGURE_WIDTH, 6)
        bar(painter, track, entry.score / best if best > 0 else 0, theme.accent if is_open else theme.edge)
        write(painter, line, entry.text, theme.muted, RIGHT, small=True)

    def _lines(self, place: int) -> list[str]:
        """The names share a line wherever they fit."""
        first, *others = self.found[place].attributes
        lines, width = [first], QFontMetrics(font(bold=True)).horizontalAdvance
        for name in others:
            joined = f"{lines[-1]} × {name}"
            lines[-1:] = [joined] if width(joined) <= _TEXT_WIDTH else [lines[-1], f"× {name}"]
        return lines


@dataclass
class _Search:
    """Its worker writes the news here, and the panel polls it."""

    counter: Counter
    levels: Levels
    size: int
    by: Literal["gain", "synergy"]
    tables: int | None = None
    of_variance: bool = False
    best: list[Found] | None = None

    def run(self, progress: Progress) -> None:
        subject = self.counter.subject
        assert subject.target
        self.of_variance = not outcome_type(subject.table, subject.target, subject.task).in_bits
        self.tables = count_tables(subject.rows, subject.target, self.size, subject.weights, subject.exposure)
        load_engine(progress)
        ranking = rank_tables(
            subject.rows,
            subject.target,
            self.size,
            by=self.by,
            bands=self.levels.bands,
            most_values=self.levels.most_values,
            weights=subject.weights,
            weight_kind=subject.weight_kind,
            task=subject.task,
            exposure=subject.exposure,
            aim="medians" if subject.aims_at_medians else None,
            on_best=self._hear,
            progress=progress,
        )
        self._hear(ranking)

    def _hear(self, ranking: pd.DataFrame) -> None:
        self.best = found_in(ranking, self.by, self.of_variance)


class Finder(Panel):
    ended = Signal()
    """The search is over, with or without tables to list."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__("right", _WIDTH)
        self._jobs = jobs
        self._search: _Search | None = None
        self.sizes, self.order, self.tables = Segments(_SIZES), Segments(_ORDERS), FoundList()
        self.status = Label(look="small", wrap=True)
        self.status.setMinimumWidth(1)
        self.cancel = button("Cancel", "Stop, and keep the best tables so far", self.stop, "link")
        self.again = button("Restart", "Rank all the tables again", self._restart, "link")
        status = row(self.status, self.cancel, self.again, grow=self.status)
        controls = column(SectionHeading("Find tables"), self.sizes, self.order, status, margins=(6, 0, 6, 0))
        self.setLayout(column(controls, self.tables, margins=(8, 14, 8, 8), grow=self.tables))
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._show_news)
        self.sizes.chosen.connect(self._restart)
        self.order.chosen.connect(self._restart)

    def search(self, counter: Counter, levels: Levels) -> None:
        size = int(self.sizes.value)
        self.order.setVisible(size > 1)
        by: Literal["gain", "synergy"] = "synergy" if size > 1 and self.order.value == "synergy" else "gain"
        self._search = search = _Search(counter, levels, size, by)
        self.tables.list_tables([])
        self.again.hide()
        if counter.subject.target is None:
            self._jobs.drop(self)
            self._end("Choose a column under Predict, to find the tables that tell the most about it.")
            return
        self._jobs.run(self, search.run, partial(self._finish, search), "Ranking tables", self._give_up)
        self.cancel.show()
        self._poll.start()
        self._show_news()

    def _restart(self) -> None:
        if self._search:
            self.search(self._search.counter, self._search.levels)

    def _show_news(self) -> None:
        assert self._search
        tables, best = self._search.tables, self._search.best
        self.status.setText(f"Ranking {'tables' if tables is None else count_text(tables, 'table')}…")
        if best is not None and best is not self.tables.found:
            self.tables.list_tables(best)

    def _finish(self, search: _Search, _: None) -> None:
        if not search.tables:
            self._end("There are too few attributes for such a table.")
            return
        unit = "as a share of variance" if search.of_variance else "in bits"
        tables = count_text(search.tables, "table")
        self._end(f"{tables}, ranked by {search.by} beyond chance, {unit}. {_GROUPING}")

    def stop(self) -> None:
        if self._jobs.is_running(self):
            self._jobs.drop(self)
            self._give_up("")

    def _give_up(self, problem: str) -> None:
        self.again.setVisible(not problem)
        self._end(problem or "Stopped. Better tables may remain.")

    def _end(self, status: str) -> None:
        self._poll.stop()
        self._show_news()
        self.status.setText(status)
        self.cancel.hide()
        self.ended.emit()
