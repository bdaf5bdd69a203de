"""The list of attributes: sorted, filtered, with a bar for each figure and a cost to type over."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QTableView,
    QWidget,
)

from desktop.canvas.presenters import presenter_of
from desktop.theme.colours import colours
from desktop.widgets.figures import gain_text, p_text
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Answers, EditableModel, Index, Role
from desktop.widgets.painting import CellState, Painted, bar, rounded, rule_below, write
from desktop.widgets.text import plain_tip
from dtengine.costs.prices import Costs
from dtengine.data.text import number_text, share_text
from dtengine.learners.gain_table import Ranking

FREE = "free"
_LINE, _PADDING, _FIGURE_WIDTH, _DOT = 28, 8, 56, 6
_WIDTHS = (160, 160, 116, 126, 76, 96, 136, 100, 130)
"""In proportion, for each field."""
_LEAST_SCALE = 0.9


class Field(NamedTuple):
    key: str
    heading: str
    tip: str
    has_bar: bool = True


FIELDS = (
    Field("attribute", "Attribute", "A column that the tree may test", False),
    Field(
        "gain",
        "Gain",
        "What the best split tells about the target: bits, or the share of variance or deviance",
    ),
    Field(
        "gain_ratio", "Gain ratio", "The gain over the entropy of the branch sizes, to be fair to few values"
    ),
    Field("gini_decrease", "Gini decrease", "How much the best split lowers Gini impurity"),
    Field("p", "p", "How often chance would give such a split. It flatters a number's best cut.", False),
    Field("cost", "Cost", "What it costs to learn this for one case. Click a cost to change it.", False),
    Field(
        "cost_weighted_gain", "Cost-weighted", "The gain set against the cost, by the cost rule and weight"
    ),
    Field("missing_share", "Missing", "The share of the rows that have no value"),
    Field("best_split", "Best split", "A number's best cut, or a branch for each category", False),
)
COLUMN = {field.key: place for place, field in enumerate(FIELDS)}
WORDS = ("attribute", "best_split")


class Listing(EditableModel):
    def __init__(self) -> None:
        super().__init__(n_columns=len(FIELDS))
        self.names: list[str] = []
        """Those listed, from the top."""
        self.sorted_by, self._descending, self._wanted = "gain", True, ""
        self._frame = pd.DataFrame(columns=list(COLUMN))
        self._values: dict[str, list[Any]] = {}
        self._largest: dict[str, float] = {}
        self._costs, self._gain_name = Costs(), ""
        self._gain_text: Callable[[float], str] = gain_text

    def show_ranking(self, ranking: Ranking) -> None:
        self._frame, self._costs = ranking.frame, ranking.problem.costs
        presenter = presenter_of(next(iter(ranking.ratings.values())).stump)
        self._gain_name, self._gain_text = presenter.gain_name, presenter.gain_text
        self._largest = {each.key: self._frame[each.key].max() for each in FIELDS if each.has_bar}
        self._largest["missing_share"] = 1.0
        self._arrange()

    def keep_matching(self, text: str) -> None:
        self._wanted = text.strip()
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.sorted_by, self._descending = FIELDS[column].key, order == Qt.SortOrder.DescendingOrder
        self._arrange()

    def share(self, index: Index) -> float:
        """The length of a cell's bar."""
        key = FIELDS[index.column()].key
        return self._values[key][index.row()] / (self._largest[key] or 1)

    def is_editable(self, column: int) -> bool:
        return column == COLUMN["cost"]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        field = FIELDS[index.column()]
        value = self._values[field.key][index.row()]
        if role == Role.DisplayRole:
            return self._text(field.key, value)
        if role == Role.EditRole and field.key == "cost":
            return number_text(value) if value else ""
        if role == Role.ToolTipRole:
            shown = value if field.key in WORDS else f"{field.heading}: {value:.6g}"
            return plain_tip(field.tip if field.key == "cost" else shown)
        return None

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        if not is_column:
            return {}
        field = FIELDS[section]
        return {
            Role.DisplayRole: self._gain_name if field.key == "gain" else field.heading,
            Role.ToolTipRole: plain_tip(f"{field.tip.rstrip('.')}.\nClick here to sort."),
            Role.InitialSortOrderRole: int(field.key not in (*WORDS, "p")),
        }

    def _text(self, key: str, value: Any) -> str:
        if key in WORDS:
            return value or "No split"
        if key == "cost":
            return self._costs.text(value) if value else FREE
        if key == "gain":
            return self._gain_text(value)
        if key == "missing_share":
            return share_text(value) if value else "0%"
        return "" if np.isnan(value) else p_text(value) if key == "p" else gain_text(value)

    def _arrange(self) -> None:
        frame = self._frame.sort_values("gain", ascending=False, kind="stable")
        if self._wanted:
            frame = frame[frame["attribute"].str.contains(self._wanted, case=False, regex=False)]
        fold = (lambda texts: texts.str.lower()) if self.sorted_by in WORDS else None
        frame = frame.sort_values(self.sorted_by, ascending=not self._descending, kind="stable", key=fold)
        values = {key: frame[key].tolist() for key in COLUMN}
        lines = {name: line for line, name in enumerate(values["attribute"])}
        if lines.keys() != set(self.names):
            with self.resetting(len(lines), len(FIELDS)):
                self._values, self.names = values, values["attribute"]
            return
        # The same attributes in a new order: the selection and a cost being typed move with their lines.
        self.layoutAboutToBeChanged.emit()
        held = self.persistentIndexList()
        moved = [self.index(lines[self.names[each.row()]], each.column()) for each in held]
        self._values, self.names = values, values["attribute"]
        self.changePersistentIndexList(held, moved)
        self.layoutChanged.emit()


class AttributeBars(PlainTable):
    chosen = Signal()

    def __init__(self) -> None:
        self.listing = Listing()
        super().__init__(self.listing, "Attributes")
        self.in_tree: frozenset[str] = frozenset()
        self.setItemDelegate(Painted(self, self._paint_cell))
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

    def _paint_cell(self, painter: QPainter, cell_box: QRect, index: Index, state: CellState) -> None:
        theme, listing, field = colours(), self.listing, FIELDS[index.column()]
        is_selected = bool(state & CellState.State_Selected)
        painter.fillRect(cell_box, theme.accent_soft if is_selected else theme.surface)
        rule_below(painter, cell_box, theme.border)
        text, box = listing.data(index), cell_box.adjusted(_PADDING, 0, -_PADDING, 0)
        if field.key == "attribute":
            if text in self.in_tree:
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
        write(
            painter,
            box,
            text,
            theme.muted if is_nothing else theme.text,
            bold=bold,
            is_name=field.key == "attribute",
        )
