"""Who made what, and under which licences."""

from importlib.metadata import version

from PySide6.QtWidgets import QDialog, QLabel, QWidget

from desktop.dialogs.frame import text_view
from desktop.notices import notices
from desktop.theme.icons import app_icon
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.listing import name_list
from desktop.widgets.text import Label, SectionHeading
from dtengine.samples import SAMPLES

_BUILT_WITH = (
    "Qt and PySide6 (LGPL 3), NumPy, pandas, Apache Arrow, Numba, SciPy, scikit-learn, NetworkX and "
    "matplotlib. The typeface is Inter (SIL Open Font License), and the icons are Phosphor (MIT)."
)


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About Branchwork")
        self.setFixedWidth(520)
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(56))
        release = Label(f"Version {version('branchwork')} · MIT licence", "muted")
        self.notices = button(
            "Third-party notices…", "Read the licence of every part", lambda: NoticesDialog(self).open()
        )
        self.notices.setAutoDefault(False)
        layout = column(
            row(logo, column(Label("Branchwork", "title"), release, spacing=0), STRETCH, spacing=14),
            Label("A workbench for decision trees. It never uses the network.", wrap=True),
            8,
            SectionHeading("Built with"),
            Label(_BUILT_WITH, "muted", wrap=True),
            8,
            SectionHeading("Samples"),
            *(Label(f"{sample.title}: {sample.credit}", "muted", wrap=True) for sample in SAMPLES),
            8,
            row(self.notices, STRETCH, button("Close", "Close this box", self.accept, "primary")),
            margins=24,
        )
        self.setLayout(layout)
        self.resize(self.width(), layout.heightForWidth(self.width()))


class NoticesDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Third-party notices")
        self.resize(900, 560)
        self._notices = notices()
        titles = [each.title for each in self._notices]
        self.parts = name_list("The parts that Branchwork is made with", titles)
        self.parts.setFixedWidth(230)
        self.text = text_view("The terms of the chosen part")
        self.parts.currentRowChanged.connect(self._show)
        self.parts.setCurrentRow(0)
        actions = row(STRETCH, button("Close", "Close the notices", self.accept, "primary"))
        self.setLayout(column(row(self.parts, self.text, spacing=12), actions, margins=20, spacing=12))

    def _show(self, position: int) -> None:
        self.text.setPlainText(self._notices[position].read())
