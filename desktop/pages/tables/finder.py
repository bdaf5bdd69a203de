"""The panel that ranks every table, and lists the best as they are found."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import pandas as pd
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from desktop.jobs import Jobs
from desktop.loading import load_engine
from desktop.pages.tables.counting import Counter, Levels
from desktop.pages.tables.found import Found, FoundList, found_in
from desktop.widgets.buttons import Segments, button
from desktop.widgets.layout import column, row
from desktop.widgets.text import Label, SectionHeading
from dtengine.data.text import count_text
from dtengine.progress import Progress
from dtengine.stats.outcome import outcome_type
from dtengine.stats.rank_tables import count_tables, rank_tables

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
        self.tables = count_tables(subject.rows, subject.target, self.size, subject.weights)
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
            on_best=self._hear,
            progress=progress,
        )
        self._hear(ranking)

    def _hear(self, ranking: pd.DataFrame) -> None:
        self.best = found_in(ranking, self.by, self.of_variance)


class Finder(QFrame):
    ended = Signal()
    """The search is over, with or without tables to list."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.setProperty("look", "right")
        self.setFixedWidth(_WIDTH)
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
        self._end(
            f"{count_text(search.tables, 'table')}, ranked by {search.by} beyond chance, {unit}. {_GROUPING}"
        )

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
