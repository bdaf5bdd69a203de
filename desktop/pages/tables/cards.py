"""The table's card and the chart's, each with its own controls."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QApplication, QCheckBox, QWidget

from desktop.dialogs.files import PICTURES, ask_where_to_save
from desktop.document.document import Document
from desktop.theme.colours import colours
from desktop.theme.icons import icon
from desktop.widgets.buttons import Segments, icon_button
from desktop.widgets.crosstab.chart import TableChart
from desktop.widgets.crosstab.display import Display, surprise_colour
from desktop.widgets.crosstab.grid import SHADE_DEPTH, TableGrid
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, Panel, column, row
from desktop.widgets.painting import rounded, write
from desktop.widgets.text import plain_tip
from dtengine.stats.crosstab import Measure
from dtengine.stats.sheets import save_table, table_text

_TABLE_FILES = {".xlsx": "Excel workbook", ".csv": "CSV"}
_CHARTS = (
    ("bars", "Bars", "Bars for each row, with a panel for each layer"),
    ("heat", "Heat map", "A colour for each cell's figure, with a panel for each layer"),
    ("mosaic", "Mosaic", "A tile for each cell, as large as its count"),
)
_SHADE_TIP = "Colour the cells that are over 2 standard errors from the count expected, or the means by size"
_TICK_MS = 1200


class TableCard(Panel):
    figures_chosen = Signal()
    """The user picked a measure or a class."""

    def __init__(self, document: Document) -> None:
        super().__init__("card")
        self._document, self.grid, self._key = document, TableGrid(), _ShadeKey()
        self.measure = Choice("What each cell shows", characters=9)
        self.share_of = Choice("The class whose share each cell shows", characters=5)
        self.shade = QCheckBox("Shade")
        self.shade.setChecked(True)
        self.shade.setToolTip(plain_tip(_SHADE_TIP))
        self.shade.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.copy = icon_button("copy", "Copy the table, to paste into a spreadsheet", self._copy, "flat")
        self.save = icon_button("download-simple", "Save the table as a workbook or CSV", self._save, "flat")
        top = row(self.measure, self.share_of, STRETCH, self.copy, self.save, spacing=4)
        bottom = row(self.shade, self._key, margins=(4, 0, 0, 0), grow=self._key)
        self.setLayout(column(top, self.grid, bottom, margins=10, spacing=6, grow=self.grid))
        self.shade.toggled.connect(self.grid.set_shaded)
        self.shade.toggled.connect(self._key.setEnabled)
        self.measure.chosen.connect(self.figures_chosen)
        self.share_of.chosen.connect(self.figures_chosen)

    def copy_with_keys_in(self, page: QWidget) -> None:
        QShortcut(QKeySequence.StandardKey.Copy, page, self._copy)

    def show_table(self, display: Display) -> None:
        table = display.table
        captions = {each.value: table.heading(each) for each in table.measures}
        if table.mean_of:
            captions[Measure.MEAN.value] = "Target mean" if table.share_of is None else "% in class"
        self.measure.offer(captions)
        self.measure.set_value(display.measure)
        self.share_of.offer({name: name for name in display.classes})
        self.share_of.set_value(table.share_of)
        self.share_of.setVisible(display.measure is Measure.MEAN and table.share_of is not None)
        self.grid.show_table(display)
        self._key.explain(display)

    def _copy(self) -> None:
        if display := self.grid.lines.display:
            mark = QLocale().decimalPoint()
            self._document.jobs.run(
                self, lambda _: table_text(display.table, display.measure, "\t", mark), self._offer
            )

    def _offer(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self.copy.setIcon(icon("check", "accent"))
        QTimer.singleShot(_TICK_MS, self, lambda: self.copy.setIcon(icon("copy", "text")))

    def _save(self) -> None:
        if display := self.grid.lines.display:
            save = partial(self._write, display)
            ask_where_to_save(self, self._document.state, f"table of {display.title}", _TABLE_FILES, save)

    def _write(self, display: Display, path: Path) -> None:
        self._document.jobs.write(path, lambda _: save_table(display.table, path, display.measure))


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
            what = f"chart of {self._display.title}"
            ask_where_to_save(self, self._document.state, what, PICTURES, self.chart.save)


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
