"""The cards that show one table: its grid, its chart, its statistics and the chosen cell's rows."""

import math
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QFrame, QWidget

from desktop.dialogs.files import ask_where_to_save, save_chart
from desktop.document.document import Document
from desktop.document.state import Focus
from desktop.pages.tables.counting import Counter
from desktop.pages.tables.kept import write_layout
from desktop.theme.colours import colours
from desktop.theme.icons import icon
from desktop.widgets.buttons import Segments, button, icon_button
from desktop.widgets.crosstab.chart import TableChart
from desktop.widgets.crosstab.display import Cell, Display, surprise_colour
from desktop.widgets.crosstab.grid import SHADE_DEPTH, TableGrid
from desktop.widgets.figures import gain_text, p_text
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, Panel, column, panel, row
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Texts
from desktop.widgets.painting import rounded, write
from desktop.widgets.text import ElidedLabel, Label, plain_tip
from dtengine.data.table import Table
from dtengine.data.text import count_text, rounded_text, share_text, value_text
from dtengine.export.tables.publishing import PUBLISHED_FILES
from dtengine.settings import WEIGHT_KIND_TITLES
from dtengine.stats.association import Association, MeanTest
from dtengine.stats.crosstab import Crosstab, Measure
from dtengine.stats.layout import layout_of
from dtengine.stats.sheets import save_csv, table_text

_WITH_COUNTS = "count and "
_CHARTS = (
    ("bars", "Bars", "Bars for each row, with a panel for each layer"),
    ("heat", "Heat map", "A colour for each cell's figure, with a panel for each layer"),
    ("mosaic", "Mosaic", "A tile for each cell, as large as its count"),
)
_SHADE_TIP = "Colour the cells that are over 2 standard errors from the count expected, or the means by size"
_TICK_MS = 1200
_TIPS = {
    "Chi-square": "Pearson's: how far the counts are from those expected, with its degrees of freedom.",
    "F": "How much the means differ between cells, against how much rows differ within them.",
    "p": "How often chance alone would give differences this large.",
    "Cramér's V": "How strongly rows and columns go together, from 0 (not at all) to 1 (fully).",
    "Mutual information": "What knowing the row tells about the column.",
    "Variance explained": "The share of the variance that lies between the cells.",
}
_TOO_SMALL = "* Expected counts are too small to trust p."
_FOLDED_TIP = "To show more values, use the button beside the attribute, above."
_MISSING_TIP = (
    "Test Missing as a level of its own. Otherwise rows that lack a value are counted but not tested."
)
_WEIGHTS_TIP = "A survey's weights add no certainty, and counts of rows do. This is the tree's setting too."
_TOO_SMALL_TIP = "An expected count is under 1, or over a fifth are under 5. Use fewer bands or values."
_MOST_LISTED = 1000
_LINE, _COLUMN_WIDTH = 24, 116


class TableCard(Panel):
    figures_chosen = Signal()
    """The user picked a measure or a class."""

    def __init__(self, document: Document) -> None:
        super().__init__("card")
        self._document, self.grid, self._key = document, TableGrid(), _ShadeKey()
        self.measure = Choice("What each cell shows", characters=14)
        self.share_of = Choice("The class whose share each cell shows", characters=5)
        self.shade = QCheckBox("Shade")
        self.shade.setChecked(True)
        self.shade.setToolTip(plain_tip(_SHADE_TIP))
        self.shade.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.copy = icon_button("copy", "Copy the table, to paste into a spreadsheet", self.copy_text, "flat")
        self.save = icon_button(
            "download-simple", "Save the table as a workbook, slides or CSV", self._save, "flat"
        )
        top = row(self.measure, self.share_of, STRETCH, self.copy, self.save, spacing=4)
        bottom = row(self.shade, self._key, margins=(4, 0, 0, 0), grow=self._key)
        self.setLayout(column(top, self.grid, bottom, margins=10, spacing=6, grow=self.grid))
        self.shade.toggled.connect(self.grid.set_shaded)
        self.shade.toggled.connect(self._key.setEnabled)
        self.measure.chosen.connect(self.figures_chosen)
        self.share_of.chosen.connect(self.figures_chosen)

    @property
    def chosen_figures(self) -> tuple[Measure, bool]:
        """The measure, and whether counts go with it."""
        value = self.measure.value or Measure.COUNT
        return Measure(value.removeprefix(_WITH_COUNTS)), value.startswith(_WITH_COUNTS)

    def show_table(self, display: Display) -> None:
        table = display.table
        captions = {each.value: table.heading(each) for each in table.measures}
        if table.mean_of:
            figure = "rate" if table.exposure else "mean" if table.medians is None else "median"
            captions[Measure.MEAN.value] = f"Target {figure}" if table.share_of is None else "% in class"
        shares = [each for each in table.measures if each.endswith("_share") and len(table.axes) > 1]
        captions |= {_WITH_COUNTS + each: f"Count and {table.heading(each)}" for each in shares}
        self.measure.offer(captions)
        self.measure.set_value(_WITH_COUNTS * display.with_counts + display.measure)
        self.share_of.offer({name: name for name in display.classes})
        self.share_of.set_value(table.share_of)
        self.share_of.setVisible(display.measure is Measure.MEAN and table.share_of is not None)
        self.grid.show_table(display)
        self._key.explain(display)

    def copy_text(self) -> None:
        if display := self.grid.lines.display:
            mark = QLocale().decimalPoint()
            self._document.jobs.run(
                self,
                lambda _: table_text(display.table, display.measure, "\t", mark, display.with_counts),
                self._offer,
            )

    def _offer(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self.copy.setIcon(icon("check", "accent"))
        QTimer.singleShot(_TICK_MS, self, lambda: self.copy.setIcon(icon("copy", "text")))

    def _save(self) -> None:
        if display := self.grid.lines.display:
            save = partial(self._write, display)
            ask_where_to_save(self, self._document.state, f"table of {display.title}", PUBLISHED_FILES, save)

    def _write(self, display: Display, path: Path) -> None:
        table, figures = display.table, (display.measure, display.with_counts)
        if path.suffix.lower() == ".csv":
            self._document.jobs.write(path, lambda _: save_csv(table, path, *figures))
        else:
            write_layout(self._document, partial(layout_of, table, *figures), path)


class ChartCard(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__("card")
        self._document = document
        self._display: Display | None = None
        self.kind, self.chart = Segments(_CHARTS), TableChart(document.jobs)
        self.save = icon_button("download-simple", "Save the chart as PNG, SVG or PDF", self._save, "flat")
        top = row(self.kind, STRETCH, self.save, margins=(6, 6, 6, 0), spacing=0)
        self.setLayout(column(top, self.chart, margins=4, spacing=4, grow=self.chart))
        self._wanted = self.kind.value
        self.kind.chosen.connect(self.prefer)
        self.kind.chosen.connect(lambda: self._display and self.show_table(self._display))

    def prefer(self, kind: str) -> None:
        """The kind of chart for the tables to come, where they have more than one attribute."""
        self._wanted = kind

    def show_table(self, display: Display) -> None:
        self._display, has_columns = display, len(display.table.axes) > 1
        for kind in ("heat", "mosaic"):
            self.kind.buttons[kind].setEnabled(has_columns)
        self.kind.set_value(self._wanted if has_columns else "bars")
        self.chart.show_table(display, self.kind.value)

    def _save(self) -> None:
        if self._display:
            save_chart(self._document, self.chart, f"chart of {self._display.title}")


class _ShadeKey(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._display: Display | None = None

    def explain(self, display: Display) -> None:
        self._display = display
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._display is None or not self.isEnabled():
            return
        theme, x = colours(), 6
        if self._display.measure is Measure.MEAN:
            hue = self._display.hue(theme)
            entries = {"low": theme.tint(hue, 0.1), "high": theme.tint(hue, SHADE_DEPTH)}
        else:
            more, fewer = (surprise_colour(sign * SHADE_DEPTH, theme) for sign in (1, -1))
            entries = {"more": more, "fewer than expected": fewer}
        with QPainter(self) as painter:
            for text, colour in entries.items():
                rounded(painter, QRect(x, self.height() // 2 - 5, 10, 10), colour)
                write(painter, self.rect().adjusted(x + 15, 0, 0, 0), text, theme.muted, small=True)
                x += painter.fontMetrics().horizontalAdvance(text) + 26


class Statistics(Panel):
    def __init__(self) -> None:
        super().__init__("card")
        self.figures = {name: Label(look="heading") for name in _TIPS}
        self.extent, self.caveat = ElidedLabel(look="small"), ElidedLabel(look="small")
        self._tiles: dict[str, QFrame] = {}
        for name, figure in self.figures.items():
            self._tiles[name] = panel(column(Label(name, "small"), figure, spacing=1))
            self._tiles[name].setToolTip(plain_tip(_TIPS[name]))
        self.include_missing = QCheckBox("Include Missing")
        self.include_missing.setToolTip(plain_tip(_MISSING_TIP))
        self.weight_kind = Choice(_WEIGHTS_TIP, WEIGHT_KIND_TITLES, characters=11)
        figures = row(*self._tiles.values(), STRETCH, self.include_missing, self.weight_kind, spacing=22)
        self.setLayout(column(figures, self.extent, self.caveat, margins=(16, 8, 16, 8), spacing=2))

    def show_table(self, display: Display) -> None:
        table = display.table
        means = table.mean_test if display.measure is Measure.MEAN else None
        is_doubtful = means is None and table.association.too_small
        texts = _of_means(means) if means else _of_counts(table.association)
        for name, figure in self.figures.items():
            figure.setText(texts.get(name, ""))
            self._tiles[name].setVisible(bool(figure.text()))
        self.include_missing.setVisible(any(axis.has_missing for axis in table.axes))
        self.weight_kind.setVisible(bool(table.weighted_by))
        self.weight_kind.set_value(table.weight_kind)
        tested = f"{table.heading(Measure.MEAN)}, from cell to cell" if means else _counts_tested(table)
        if means and table.medians is not None:
            tested = f"the mean rank of {table.mean_of}, from cell to cell"
        self.extent.setText(f"Tested: {tested}, on {table.basis(of_means=bool(means))}.")
        folded = [f"Other holds {axis.folded:,} values of {axis.name}." for axis in table.axes if axis.folded]
        self.caveat.show_text(" ".join([_TOO_SMALL] * is_doubtful + folded))
        self.caveat.setToolTip(plain_tip(_TOO_SMALL_TIP if is_doubtful else _FOLDED_TIP))


def _of_counts(test: Association) -> dict[str, str]:
    bits = test.mutual_information
    return {
        "Chi-square": f"{test.chi_square:,.{2 if test.chi_square < 1000 else 0}f} ({test.degrees_of_freedom:,} df)",
        "p": p_text(test.p) + " *" * test.too_small,
        "Cramér's V": "" if math.isnan(test.cramers_v) else f"{test.cramers_v:.3f}",
        "Mutual information": "" if math.isnan(bits) else f"{gain_text(bits)} bits",
    }


def _of_means(test: MeanTest) -> dict[str, str]:
    return {"F": rounded_text(test.f), "p": p_text(test.p), "Variance explained": share_text(test.explained)}


def _counts_tested(table: Crosstab) -> str:
    rows, *others = (axis.name for axis in table.axes)
    return ", within ".join([f"{rows} against {others[0] if others else 'equal shares'}", *others[1:]])


class CellRows(Panel):
    closed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__("card")
        self._document, self._rows = document, Texts()
        self._focus: Focus | None = None
        self.title, self.extent = ElidedLabel(look="strong"), Label(look="muted")
        self.narrow = button("Focus on these", "Count and rank just these rows", self._narrow, "link")
        self.in_data = button("Open in Data", "List them all on the Data page", self._open_in_data, "link")
        self.view = PlainTable(self._rows, "The cell's rows")
        self.view.setAlternatingRowColors(True)
        self.view.verticalHeader().setDefaultSectionSize(_LINE)
        header = self.view.horizontalHeader()
        header.setDefaultSectionSize(_COLUMN_WIDTH)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setStyleSheet("QHeaderView::section { padding: 4px 3px }")
        close = icon_button("x", "Hide these rows", self.put_away, "flat")
        top = row(self.title, self.extent, STRETCH, self.narrow, self.in_data, close)
        self.setLayout(column(top, self.view, margins=(14, 4, 6, 6), spacing=0))
        self.hide()

    def show_cell(self, display: Display, counter: Counter, cell: Cell, in_data: bool = False) -> None:
        within = self._document.focus
        name = display.name_of(cell)

        def find(_: object) -> Focus:
            rows = counter.rows_at(display.table, cell)
            return Focus(f"{within.name} and {name}" if within else name, rows)

        self._document.jobs.run(self, find, partial(self._list, name, in_data))

    def put_away(self) -> None:
        self._document.jobs.drop(self)
        self._focus = None
        self.hide()
        self.closed.emit()

    def _list(self, name: str, in_data: bool, focus: Focus) -> None:
        self._focus, count = focus, len(focus.table)
        self._rows.show(focus.table.names, min(count, _MOST_LISTED), partial(_cell_text, focus.table))
        self.title.setText(name)
        self.extent.setText(f"first {_MOST_LISTED:,} of " * (count > _MOST_LISTED) + count_text(count, "row"))
        self.narrow.setEnabled(count > 0)
        self.in_data.setEnabled(count > 0)
        self.show()
        if in_data and count:
            self._open_in_data()

    def _narrow(self) -> None:
        self._document.set_focus(self._focus)

    def _open_in_data(self) -> None:
        self._narrow()
        self._document.show_page("Data")


def _cell_text(subset: Table, row: int, place: int) -> str:
    assert subset.rows is not None
    return value_text(subset.stored[place], subset.stored[place].values[subset.rows[row]])
