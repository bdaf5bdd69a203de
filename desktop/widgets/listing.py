"""Tables and lists of texts to read."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QAbstractItemModel, Qt
from PySide6.QtWidgets import QHeaderView, QListWidget, QTableView

from desktop.widgets.models import Texts
from desktop.widgets.painting import LEFT, MIDDLE

_LINE, _LINES_IN_VIEW = 30, 7
_WIDEST = 340


class PlainTable(QTableView):
    """With no grid and no row numbers, and Tab leaves it."""

    def __init__(self, model: QAbstractItemModel, name: str = "") -> None:
        super().__init__(showGrid=False, wordWrap=False)
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(LEFT | MIDDLE)
        self.horizontalHeader().setHighlightSections(False)


class Listing(PlainTable):
    def __init__(self, name: str) -> None:
        self._texts = Texts()
        super().__init__(self._texts, name)
        self.setAlternatingRowColors(True)
        self.lines: Sequence[Sequence[str]] = ()
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().setDefaultSectionSize(_LINE)
        header = self.horizontalHeader()
        header.setStyleSheet("QHeaderView::section { padding: 6px 18px 6px 3px }")
        header.setMaximumSectionSize(_WIDEST)
        header.setResizeContentsPrecision(30)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)

    def list_lines(self, headings: Sequence[str], lines: Sequence[Sequence[str]]) -> None:
        self.lines = lines
        self._texts.show(headings, len(lines), lambda row, place: lines[row][place])
        self.resizeColumnsToContents()
        for section in range(len(headings)):
            self.setColumnWidth(section, min(self.columnWidth(section) + 12, _WIDEST))

    def fit_height(self, most: int = _LINES_IN_VIEW) -> None:
        """Just tall enough for its first lines, and a scroll bar."""
        lines = _LINE * min(len(self.lines), most)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + lines + 14)


def name_list(tip: str, names: Iterable[str] = ()) -> QListWidget:
    made = QListWidget()
    made.setProperty("look", "names")
    made.ensurePolished()  # or its lines would be placed before they have their height
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setToolTip(tip)
    made.addItems(list(names))
    return made
