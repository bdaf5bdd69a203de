"""The first thing a user sees: drop a file, open one, go back to one, or pick a sample."""

from functools import partial
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QSizePolicy

from desktop.dialogs.database.starting import open_from_database
from desktop.dialogs.files import choose_file
from desktop.document.document import Document
from desktop.document.opening import open_file, open_sample
from desktop.folders import recent_files
from desktop.theme.icons import app_icon
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, column, panel, row, scrolling
from desktop.widgets.messages import Glyph
from desktop.widgets.text import ElidedLabel, Label, SectionHeading, plain_tip
from dtengine.samples import SAMPLES, Sample

_WIDEST = 1080
_RECENT_SHOWN = 5
_RECENT_WIDTH = 400
_JOBS = 2
"""So many samples come first, and stand for the work that most people come with."""
_ICONS = {
    "loans": "bank",
    "survey": "clipboard-text",
    "heart": "heartbeat",
    "penguins": "bird",
    "concrete": "wall",
    "golf": "flag",
    "restaurant": "fork-knife",
}


class WelcomePage(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        tip = "Choose a table, a project or a saved tree"
        self.open_button = button("Open a file…", tip, partial(choose_file, document, self), "primary")
        self.database_button = button(
            "Connect to a database…", "Open a table or a query", partial(open_from_database, document, self)
        )
        self.cards = {sample.name: _SampleCard(document, sample) for sample in SAMPLES}
        cards = list(self.cards.values())
        samples = column(row(*cards[:_JOBS], spacing=12), row(*cards[_JOBS:], spacing=12), spacing=12)
        self.recent = [_RecentFile(document) for _ in range(_RECENT_SHOWN)]
        heading = row(SectionHeading("Recent"), margins=(8, 2, 8, 4))
        self._recent_card = panel(
            column(heading, *self.recent, STRETCH, margins=10, spacing=0), "card", _RECENT_WIDTH
        )
        drop_zone = self._drop_zone()
        starts = row(drop_zone, self._recent_card, spacing=12, grow=drop_zone)
        content = panel(column(_title(), 8, starts, 8, SectionHeading("Or try a sample"), samples))
        content.setMaximumWidth(_WIDEST)
        centred = column(STRETCH, row(0, content, 0, grow=content), STRETCH, margins=(24, 12, 24, 12))
        self.setLayout(column(scrolling(panel(centred, "canvas"))))
        self.list_recent()

    def list_recent(self) -> None:
        paths = recent_files()[:_RECENT_SHOWN]
        self._recent_card.setVisible(bool(paths))
        for entry, path in zip_longest(self.recent, paths):
            entry.offer(path)

    def _drop_zone(self) -> QFrame:
        lines = [
            Glyph("file-arrow-down", 40, "accent"),
            Label("Drop a table or a project here", "heading"),
            Label(
                "CSV, Excel, Parquet, JSON, SPSS, Stata, SAS and more. It stays on this computer.", "muted"
            ),
            panel(row(self.open_button, self.database_button)),
        ]
        layout = column(*lines[:-1], 6, lines[-1], margins=(24, 18, 24, 18))
        for line in lines:
            layout.setAlignment(line, Qt.AlignmentFlag.AlignHCenter)
        return panel(layout, "drop")


class _RecentFile(QPushButton):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("look", "flat")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedHeight(32)
        self.setToolTip("Open this file again")
        self.name, self._folder = ElidedLabel(look="strong"), ElidedLabel(look="small")
        self._folder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._path = Path()
        self.setLayout(row(self.name, self._folder, margins=(8, 0, 8, 0), grow=self._folder))
        self.clicked.connect(lambda: open_file(document, self._path))

    def offer(self, path: Path | None) -> None:
        self.setVisible(path is not None)
        if path:
            self._path = path
            self.name.setText(path.name)
            self._folder.setText(path.parent.name)
            self.setAccessibleName(path.name)
            self.setToolTip(plain_tip(str(path)))


class _SampleCard(QPushButton):
    def __init__(self, document: Document, sample: Sample) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setAccessibleName(sample.title)
        self.setToolTip(plain_tip(f"Open this sample and predict “{sample.target}”\n{sample.credit}"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._content = column(
            row(Glyph(_ICONS[sample.name], 22, "accent"), Label(sample.title, "heading"), STRETCH),
            Label(f"{sample.rows:,} rows · {sample.shows}", "small", wrap=True),
            Label(sample.question, wrap=True),
            STRETCH,
            Label(sample.credit, "credit", wrap=True),
            margins=(14, 12, 14, 12),
            spacing=5,
        )
        self.setLayout(self._content)
        self.clicked.connect(lambda: open_sample(document, sample))

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()


def _title() -> QFrame:
    logo = QLabel()
    logo.setPixmap(app_icon().pixmap(60))
    promise = Label(
        "Find who is likely to default, leave or respond, and decide what to do about them.", "muted"
    )
    return panel(row(logo, column(Label("Branchwork", "title"), promise, spacing=2), STRETCH, spacing=14))
