"""The list of attributes, with a bar for each figure and a cost to type over."""

from PySide6.QtCore import QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from desktop.pages.attributes.listing import COLUMN, FIELDS, FREE, Listing
from desktop.theme.colours import colours
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Index
from desktop.widgets.painting import bar, rounded, rule_below, write

_LINE, _PADDING, _FIGURE_WIDTH, _DOT = 28, 8, 56, 6
_WIDTHS = (160, 160, 116, 126, 76, 96, 136, 100, 130)
"""In proportion, for each field."""
_LEAST_SCALE = 0.9


class AttributeBars(PlainTable):
    chosen = Signal()

    def __init__(self) -> None:
        listing = Listing()
        super().__init__(listing, "Attributes")
        self.listing = listing
        self.in_tree: frozenset[str] = frozenset()
        self.setItemDelegate(_Cells(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(_LINE)
        self.sort_by("gain")
        self.setSortingEnabled(True)
        self.clicked.connect(self._edit_cost)
        self.selectionModel().currentRowChanged.connect(self.chosen)

    @property
    def name(self) -> str | None:
        """Of the selected attribute."""
        return self.listing.names[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def select(self, name: str | None) -> None:
        """That attribute if it is listed, and otherwise the first."""
        names = self.listing.names
        if names and (name is None or name != self.name):
            self.setCurrentIndex(self.listing.index(names.index(name) if name in names else 0, 0))

    def sort_by(self, key: str) -> None:
        self.sortByColumn(COLUMN[key], Qt.SortOrder.DescendingOrder)

    def mark_in_tree(self, names: frozenset[str]) -> None:
        if names != self.in_tree:
            self.in_tree = names
            self.viewport().update()

    def show_field(self, key: str, is_shown: bool) -> None:
        if is_shown == self.isColumnHidden(COLUMN[key]):
            self.setColumnHidden(COLUMN[key], not is_shown)
            if key == self.listing.sorted_by and not is_shown:
                self.sort_by("gain")
            self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A digit, Enter or F2 anywhere on a line starts on its cost."""
        opens = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2)
        if (opens or event.text().isdigit()) and self.state() != QTableView.State.EditingState:
            self.setCurrentIndex(self.currentIndex().siblingAtColumn(COLUMN["cost"]))
            if opens:
                self._edit_cost(self.currentIndex())
                return
        super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes down a line, as in a spreadsheet."""
        super().closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def _edit_cost(self, index: QModelIndex) -> None:
        if index.column() == COLUMN["cost"] and self.state() != QTableView.State.EditingState:
            self.edit(index)

    def _fit_columns(self) -> None:
        shown = {column: width for column, width in enumerate(_WIDTHS) if not self.isColumnHidden(column)}
        scale = max(self.viewport().width() / sum(shown.values()), _LEAST_SCALE)
        for column, width in shown.items():
            self.setColumnWidth(column, int(width * scale))


class _Cells(QStyledItemDelegate):
    def __init__(self, view: AttributeBars) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, listing, field = colours(), self._view.listing, FIELDS[index.column()]
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.fillRect(option.rect, theme.accent_soft if is_selected else theme.surface)
        rule_below(painter, option.rect, theme.border)
        text, box = listing.data(index), option.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        if field.key == "attribute":
            if text in self._view.in_tree:
                rounded(painter, QRect(box.left(), box.center().y() - 2, _DOT, _DOT), theme.accent, _DOT / 2)
            box.setLeft(box.left() + 2 * _DOT + 2)
        elif field.key == "cost":
            rounded(painter, box.adjusted(-5, 3, 0, -4), theme.edge, 5)
            rounded(painter, box.adjusted(-4, 4, -1, -5), theme.surface, 4)
            box.adjust(2, 0, -2, -1)
        elif field.has_bar:
            track = QRect(box.left() + _FIGURE_WIDTH, box.center().y() - 4, box.width() - _FIGURE_WIDTH, 10)
            colour = theme.accent if field.key == listing.sorted_by else theme.edge
            bar(painter, track, listing.share(index), colour)
        is_nothing = field.key != "attribute" and text in (FREE, "0%")
        bold = is_selected and field.key == "attribute"
        write(painter, box, text, theme.muted if is_nothing else theme.text, bold=bold)
