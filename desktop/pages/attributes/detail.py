"""The selected attribute against the target."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout

from desktop.document.document import Document
from desktop.pages.attributes.working import Working
from desktop.widgets.buttons import button
from desktop.widgets.crosstab.chart import TableChart
from desktop.widgets.crosstab.grid import TableGrid
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.learners.ranking import Rating

_MOST_STEPS = 4
_SUMS_WIDTH = 184
_SUMS_TIP = "The figure before is that of all the rows. After, it is each branch's times its share, added up."


class Detail(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._document = document
        self._rating: Rating | None = None
        self.title, self.grid, self.chart = (
            SectionHeading(),
            TableGrid(),
            TableChart(document.jobs),
        )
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

    def show_rating(self, rating: Rating) -> None:
        if rating is not self._rating:
            self._rating = rating
            self._document.jobs.run(self, lambda _: Working.of(rating), self._show)

    def _show(self, working: Working) -> None:
        display = working.display
        self.title.say("Gain of", display.table.axes[0].name)
        self.grid.show_table(display, working.columns)
        self.chart.show_table(working.charted)
        for line, labels in enumerate(self.steps):
            texts = working.sums[line] if line < len(working.sums) else ("", "")
            for label, text in zip(labels, texts, strict=True):
                label.setText(text)
                label.setVisible(bool(text))

    def _open(self) -> None:
        if self._rating:
            self._document.show_page("Tables", (self._rating.attribute,))
