"""The ranking as the lines of a list: sorted, filtered and put into words."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, Qt, Signal

from desktop.canvas.presenters import presenter_of
from desktop.widgets.figures import gain_text, p_text
from desktop.widgets.models import ROOT, Index, Role
from desktop.widgets.text import plain_tip
from dtengine.costs.prices import Costs
from dtengine.data.text import number_text, share_text
from dtengine.learners.gain_table import Ranking

FREE = "free"


class Field(NamedTuple):
    key: str
    heading: str
    tip: str
    has_bar: bool = True


FIELDS = (
    Field("attribute", "Attribute", "A column that the tree may test", False),
    Field("gain", "Gain", "What the best split tells about the target: bits, or the share of variance"),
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


class Listing(QAbstractTableModel):
    cost_typed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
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

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(FIELDS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == COLUMN["cost"] else flags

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

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.cost_typed.emit(self.names[index.row()], value)
        return True

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side == Qt.Orientation.Vertical:
            return None
        field = FIELDS[section]
        answers: dict[int, Any] = {
            Role.DisplayRole: self._gain_name if field.key == "gain" else field.heading,
            Role.ToolTipRole: plain_tip(f"{field.tip.rstrip('.')}.\nClick here to sort."),
            Role.InitialSortOrderRole: int(field.key not in (*WORDS, "p")),
        }
        return answers.get(role)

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
            self.beginResetModel()
            self._values, self.names = values, values["attribute"]
            self.endResetModel()
            return
        # The same attributes in a new order: the selection and a cost being typed move with their lines.
        self.layoutAboutToBeChanged.emit()
        held = self.persistentIndexList()
        moved = [self.index(lines[self.names[each.row()]], each.column()) for each in held]
        self._values, self.names = values, values["attribute"]
        self.changePersistentIndexList(held, moved)
        self.layoutChanged.emit()
