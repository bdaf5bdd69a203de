"""Contingency tables, to browse and to find, and banners."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from desktop.document.document import Document
from desktop.document.edits import set_setting
from desktop.document.state import State
from desktop.jobs import STOPPED
from desktop.pages.page import Page
from desktop.pages.tables.banner import BannerView
from desktop.pages.tables.cards import CellRows, ChartCard, Statistics, TableCard
from desktop.pages.tables.counting import Counter, Levels, Names
from desktop.pages.tables.finder import Finder
from desktop.pages.tables.kept import KeptTables
from desktop.pages.tables.pickers import LevelsEditor, Pickers
from desktop.widgets.buttons import Segments, icon_button
from desktop.widgets.crosstab.display import Cell, Display
from desktop.widgets.crosstab.subject import Subject
from desktop.widgets.layout import GAP, STRETCH, CardSplitter, column, fill, panel, row, stack
from desktop.widgets.messages import EmptyState
from dtengine.stats.crosstab import Measure
from dtengine.stats.table_spec import TableSpec

_CARD_MARGINS = 24
_LEAST_TABLE_SHARE, _MOST_TABLE_SHARE = 0.45, 0.58
_WIDTH_FOR_FINDER, _WIDTH_FOR_CAPTIONS = 900, 940
_VIEWS = (
    ("table", "Table", "One table of up to three attributes, with its chart"),
    ("banner", "Banner", "Many questions against several groups, with their significant differences"),
)


class TablesPage(Page):
    """A payload is a tuple of attribute names, to be shown against the target."""

    uses = ("table", "target", "settings")
    follows_focus = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.names: Names = ()
        self.display: Display | None = None
        self._counter: Counter | None = None
        self._levels, self._measure = Levels(), Measure.COUNT
        self._share_of: str | None = None
        self._with_counts = False
        jobs = document.jobs
        self.pickers, self.finder, self.levels = Pickers(), Finder(jobs), LevelsEditor(jobs, self)
        self.table_card, self.chart_card = TableCard(document), ChartCard(document)
        self.statistics, self.cell_rows, self.notice = Statistics(), CellRows(document), EmptyState("table")
        self.finder_switch = icon_button("magnifying-glass", "Show or hide the list of the best tables")
        self.finder_switch.setCheckable(True)
        self.finder_switch.setChecked(True)
        self.views, self.banner = Segments(_VIEWS), BannerView(document)
        self.kept = KeptTables(document, self._spec_on_screen)
        self._lay_out()
        self._connect()

    def refresh(self, state: State) -> None:
        subject, before = Subject.of(self.document), self._counter.subject if self._counter else None
        if subject == before:
            return
        self._counter, table = Counter(subject), state.table
        self.cell_rows.put_away()
        self.levels.hide()
        self.document.jobs.drop(self.levels)
        self.display = None
        self.pickers.offer(table.names)
        bands = self._levels.bands
        banded = [name for name in bands if name in table and not table.stored_column(name).kind.coded]
        self._levels = replace(self._levels, bands={name: bands[name] for name in banded})
        if before and before.target == subject.target and (kept := [n for n in self.names if n in table]):
            self._choose(tuple(kept))
        else:
            self._await_best_table()
        self.finder.search(self._counter, self._levels)
        self._update_banner()

    def receive(self, payload: object) -> None:
        if isinstance(payload, tuple):
            self._show_view("table")
            self._open(payload)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for caption in self.pickers.captions:  # In a narrow window, the attributes' names need their room.
            caption.setVisible(event.size().width() >= _WIDTH_FOR_CAPTIONS)
        if event.size().width() < _WIDTH_FOR_FINDER and not 0 <= event.oldSize().width() < _WIDTH_FOR_FINDER:
            self.finder_switch.setChecked(False)

    def _lay_out(self) -> None:
        self._beside = CardSplitter(
            "chart", Qt.Orientation.Horizontal, {self.table_card: 50, self.chart_card: 50}
        )
        above = panel(column(self._beside, self.statistics, spacing=GAP, grow=self._beside))
        stacked = CardSplitter("rows", Qt.Orientation.Vertical, {above: 67, self.cell_rows: 33})
        self._cards = panel(row(stacked, margins=GAP), "canvas")
        self._body, self._views = stack(), stack()
        choices = row(
            self.views, self.pickers, STRETCH, self.kept, self.finder_switch, margins=(12, 9, 14, 9)
        )
        choices.setStretchFactor(self.pickers, 100)
        self.setLayout(column(panel(choices, "top"), self._views, spacing=0, grow=self._views))
        fill(self._views, panel(across := row(self._body, spacing=0, grow=self._body)))
        fill(self._body, self.notice, self._cards)
        across.addWidget(self.finder)
        fill(self._views, self.banner)
        self.first_focus = self.pickers

    def _connect(self) -> None:
        grid = self.table_card.grid
        self.document.opened.connect(self._start_afresh)
        self.pickers.chosen.connect(self._choose)
        self.pickers.levels_wanted.connect(self._edit_levels)
        self.views.chosen.connect(self._show_view)
        self.kept.chosen.connect(self._open_kept)
        self.banner.levels_wanted.connect(self._edit_banner_levels)
        self.levels.changed.connect(self._regroup)
        self.table_card.figures_chosen.connect(self._choose_figures)
        self.statistics.include_missing.toggled.connect(lambda: self._choose(self.names))
        self.statistics.weight_kind.chosen.connect(self._choose_weight_kind)
        QShortcut(QKeySequence.StandardKey.Copy, self, self._copy)
        self.finder.tables.chosen.connect(self._open)
        self.finder.ended.connect(self._open_best_table)
        self.finder_switch.toggled.connect(self.finder.setVisible)
        self.chart_card.chart.cell_chosen.connect(grid.select)
        grid.cell_chosen.connect(self._list_rows)
        grid.cell_opened.connect(partial(self._list_rows, in_data=True))
        self.cell_rows.closed.connect(grid.clearSelection)

    def _start_afresh(self) -> None:
        self._counter, self._levels, self.display = None, Levels(), None
        self.document.jobs.drop(self)
        self.finder.stop()
        self.banner.restore(None)

    def _show_view(self, view: str) -> None:
        is_table = view == "table"
        self.views.set_value(view)
        self._views.setCurrentIndex(0 if is_table else 1)
        self.first_focus = self.pickers if is_table else self.banner.questions
        self.pickers.setVisible(is_table)
        self.finder_switch.setVisible(is_table)
        self.setFocus()
        self._update_banner()

    def _update_banner(self) -> None:
        if self._counter and self.views.value == "banner":
            self.banner.show_subject(self._counter.subject, self._levels)

    def _copy(self) -> None:
        (self.banner if self.views.value == "banner" else self.table_card).copy_text()

    def _spec_on_screen(self) -> TableSpec | None:
        if self.views.value == "banner":
            return self.banner.spec
        if (display := self.display) is None:
            return None
        table, is_averaged = display.table, display.measure is Measure.MEAN
        return TableSpec(
            tuple(axis.name for axis in table.axes),
            bands={axis.name: axis.edges for axis in table.axes if axis.edges},
            most_values=self._levels.most_values,
            with_counts=display.with_counts,
            measure=display.measure,
            mean_of=table.mean_of if is_averaged else None,
            share_of=table.share_of if is_averaged else None,
            include_missing=table.include_missing,
            exposure=table.exposure if is_averaged and table.exposure else None,
            shows_medians=is_averaged and table.medians is not None,
        )

    def _open_kept(self, spec: TableSpec) -> None:
        assert self._counter
        table, own = self._counter.subject.table, (*spec.names, *(spec.by or ()))
        if spec.by is None and (absent := [name for name in own if name not in table]):
            self.document.jobs.report(f"The kept table “{spec.title}” needs “{absent[0]}”, which is gone.")
            return
        others = {name: edges for name, edges in self._levels.bands.items() if name not in own}
        levels = Levels(others | spec.bands_in(table), spec.most_values)
        if spec.by is None:
            self.names, self._measure, self._with_counts = spec.names, spec.measure, spec.with_counts
            self._share_of = spec.share_of
            self.statistics.include_missing.setChecked(spec.include_missing)
        else:
            self.banner.restore(spec)
        self._regroup(levels)
        self._show_view("table" if spec.by is None else "banner")

    def _edit_banner_levels(self, name: str, beneath: QWidget) -> None:
        # The banner lists the last table's columns until it has found the new one's.
        if self._counter and name in self._counter.subject.table:
            self.levels.open_for(
                name, self._levels.bands.get(name), self._counter.subject, self._levels, beneath
            )

    def _await_best_table(self) -> None:
        self.document.jobs.drop(self)
        self.names = ()
        self.pickers.show_names(())
        self.finder.sizes.set_value("1")
        self._say("Looking for the best table…", "Or choose an attribute under Rows.")

    def _open_best_table(self) -> None:
        if self.names or self._counter is None:
            return
        subject, found = self._counter.subject, self.finder.tables.found
        if found:
            self._open(found[0].attributes)
        else:
            self._choose((subject.target or subject.table.names[0],))

    def _open(self, attributes: Names) -> None:
        # A list of an earlier table may still be on screen, and name columns that this one lacks.
        if (counter := self._counter) and all(name in counter.subject.table for name in attributes):
            self.names = attributes  # or a search that ends meanwhile would open its own best
            self.document.jobs.run(self, lambda _: counter.arranged(attributes), self._take_arrangement)

    def _take_arrangement(self, arrangement: tuple[Names, Measure]) -> None:
        names, measure = arrangement
        # Someone who is reading percentages goes on doing so from one table to the next.
        if (measure is Measure.MEAN) != (self._measure is Measure.MEAN):
            self._measure = measure
            self.chart_card.prefer("heat" if measure is Measure.MEAN else "bars")
        self._choose(names)

    def _choose(self, names: Names) -> None:
        assert self._counter
        self.names = names
        self.pickers.show_names(names)
        self.finder.tables.mark(frozenset(names) - {self._counter.subject.target})
        figures = (
            self._measure,
            self._share_of,
            self.statistics.include_missing.isChecked(),
            self._with_counts,
        )
        count = partial(self._counter.display, names, self._levels, *figures)
        label = "Counting the rows" if self._counter.subject.large else ""
        self.document.jobs.run(self, count, self._show, label, self._refuse)

    def _choose_figures(self) -> None:
        self._measure, self._with_counts = self.table_card.chosen_figures
        self._share_of = self.table_card.share_of.value
        self._choose(self.names)

    def _choose_weight_kind(self, kind: str) -> None:
        self.document.edit("Change the kind of weights", set_setting("weight_kind", kind))

    def _edit_levels(self, side: int) -> None:
        if self._counter and side < len(self.names):
            axes = self.display.table.axes if self.display else ()
            edges = next((axis.edges for axis in axes if axis.name == self.names[side]), None)
            beneath = self.pickers.level_buttons[side]
            self.levels.open_for(self.names[side], edges, self._counter.subject, self._levels, beneath)

    def _regroup(self, levels: Levels) -> None:
        self._levels = levels
        self._update_banner()
        if self.views.value == "banner":
            for name, edges in levels.bands.items():
                self.levels.show_edges(name, edges)
        if self._counter and self.names:
            self._choose(self.names)
            self.finder.search(self._counter, levels)

    def _show(self, display: Display) -> None:
        self.display = display
        self.cell_rows.put_away()
        self._body.setCurrentWidget(self._cards)
        self.table_card.show_table(display)
        self.statistics.show_table(display)
        self._share_width()
        self.chart_card.show_table(display)
        for axis in display.table.axes:
            self.levels.show_edges(axis.name, axis.edges)

    def _share_width(self) -> None:
        if not self._beside.is_placed_by_hand:
            room = max(self._body.width() - 3 * GAP, 1)
            wanted = (self.table_card.grid.wanted_width + _CARD_MARGINS) / room
            width = round(room * min(max(wanted, _LEAST_TABLE_SHARE), _MOST_TABLE_SHARE))
            self._beside.setSizes([width, room - width])

    def _list_rows(self, cell: Cell, in_data: bool = False) -> None:
        if self.display and self._counter:
            self.cell_rows.show_cell(self.display, self._counter, cell, in_data)

    def _refuse(self, problem: str) -> None:
        self._say("This table cannot be shown", problem or STOPPED)

    def _say(self, title: str, advice: str) -> None:
        self.display = None
        self.notice.say(title, advice)
        self._body.setCurrentWidget(self.notice)
