"""The selected attribute against the target, with the arithmetic that leads to its gain."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from desktop.document.document import Document
from desktop.widgets.buttons import button
from desktop.widgets.crosstab.chart import TableChart
from desktop.widgets.crosstab.display import Display, class_hues, mean_wording
from desktop.widgets.crosstab.grid import GridColumn, TableGrid
from desktop.widgets.figures import gain_text
from desktop.widgets.layout import STRETCH, Panel, column, row
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.data.kinds import Kind
from dtengine.data.text import rounded_text, share_text
from dtengine.learners.gain_table import gain_table, with_few_rows
from dtengine.learners.ranking import Rating
from dtengine.objectives.objective import Objective
from dtengine.stats.association import Counts
from dtengine.stats.crosstab import Crosstab, Measure

_LARGE_UNITS = {1e6: "m", 1e9: "bn", 1e12: "tn"}
_IMPURITIES = {"regression": "Variance", "medians": "Rank variance", "count": "Deviance"}
_MOST_STEPS = 4
_SUMS_WIDTH = 184
_SUMS_TIP = "The figure before is that of all the rows. After, it is each branch's times its share, added up."


@dataclass(frozen=True, eq=False)
class Working:
    display: Display
    columns: list[GridColumn]
    """To go after the table's own."""
    sums: list[tuple[str, str]]
    """Each step's name and figure, ending with the gain."""

    @classmethod
    def of(cls, rating: Rating, event: str | None = None) -> "Working":
        table, steps = gain_table(rating)
        name = _IMPURITIES.get(rating.stump.target.key, "Entropy")
        text = _variance_text if table.mean_of else gain_text
        display = _display(table, rating.stump.target, event)
        margin = display.figures[Measure.COUNT].shape[1] - 1

        def column(heading: str, each: Counts, total: float, text: Callable[[float], str]) -> GridColumn:
            return GridColumn(heading, np.append(each, total)[:, None], text, margin)

        columns = [
            *([] if table.mean_of else [column("Share", steps.shares, 1, share_text)]),
            column(name, steps.entropies, steps.before, text),
            column(f"Share × {name.lower()}", steps.shares * steps.entropies, steps.after, text),
        ]
        sums = [(f"{name} before", text(steps.before)), (f"− {name} after", text(steps.after))]
        if table.mean_of:
            sums += [("= Removed", text(steps.gain)), ("Share explained", share_text(rating.gain))]
        else:
            sums.append(("= Gain", f"{text(steps.gain)} bits"))
        return cls(display, columns, sums)

    @property
    def charted(self) -> Display:
        return replace(self.display, table=with_few_rows(self.display.table))


def _variance_text(variance: float) -> str:
    """Squared prices run to ten digits."""
    unit = next((each for each in _LARGE_UNITS if each <= variance < 1000 * each), None)
    return f"{variance / unit:.4g} {_LARGE_UNITS[unit]}" if unit else rounded_text(variance)


def _display(table: Crosstab, target: Objective, event: str | None) -> Display:
    if not table.mean_of:
        classes = class_hues({target.text(code): code for code in range(target.width)}, event)
        is_scale = target.attribute.kind is Kind.ORDERED and target.width > 2 and event is None
        return Display(table, Measure.COUNT, target.name, classes, is_scale=is_scale)
    is_date = target.attribute.kind is Kind.DATE
    text = target.text if is_date else mean_wording(table, target.attribute)
    return Display(table, Measure.MEAN, target.name, mean_text=text, of_dates=is_date)


class Detail(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__("card")
        self._document = document
        self._rating: Rating | None = None
        self.title, self.grid, self.chart = SectionHeading(), TableGrid(), TableChart(document.jobs)
        self.title.setFixedWidth(_SUMS_WIDTH)
        self.grid.set_shaded(False)
        self.in_tables = button(
            "Open in Tables", "Browse this table, with its statistics", self._open, "link"
        )
        self.steps = [(Label(look="muted"), Label(look="strong")) for _ in range(_MOST_STEPS)]
        sums = QGridLayout()
        for line, labels in enumerate(self.steps):
            labels[1].setAlignment(Qt.AlignmentFlag.AlignRight)
            for place, label in enumerate(labels):
                label.setToolTip(plain_tip(_SUMS_TIP))
                sums.addWidget(label, line, place)
        body = row(spacing=18)
        body.addWidget(self.grid, 5)
        body.addLayout(column(8, self.title, sums, row(self.in_tables, STRETCH), STRETCH))
        body.addWidget(self.chart, 2)
        self.setLayout(row(body, margins=(14, 8, 6, 6)))
        self.chart.cell_chosen.connect(self.grid.select)

    def show_rating(self, rating: Rating, event: str | None) -> None:
        if rating is not self._rating:
            self._rating = rating
            self._document.jobs.run(self, lambda _: Working.of(rating, event), self._show)

    def _show(self, working: Working) -> None:
        display = working.display
        self.title.say("Gain of", display.table.axes[0].name)
        self.grid.show_table(display, working.columns)
        self.chart.show_table(working.charted)
        for line, labels in enumerate(self.steps):
            texts = working.sums[line] if line < len(working.sums) else ("", "")
            for label, text in zip(labels, texts, strict=True):
                label.show_text(text)

    def _open(self) -> None:
        if self._rating:
            self._document.show_page("Tables", (self._rating.attribute,))
