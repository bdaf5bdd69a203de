"""Rules as the rows of a table. Only the rows in view are ever put into words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, Qt

from desktop.theme.colours import colours
from desktop.widgets.models import ROOT, Index, Role
from desktop.widgets.text import plain_tip
from dtengine.data.text import count_text, share_text
from dtengine.objectives.summary import Figure
from dtengine.rules.rule import Rules

BAR_ROLE, COLOUR_ROLE, NAMES_ROLE = range(Role.UserRole, Role.UserRole + 3)
CONDITIONS = 1
"""The column that takes the spare room."""

_CATEGORIES_LISTED = 6
_TEXTS_REMEMBERED = 512
_LONGEST_TIP = 1500


@dataclass(frozen=True)
class Field:
    title: str
    tip: str
    keys: NDArray[Any]
    """What the rules are sorted by."""
    text: Callable[[int], str]
    is_figure: bool = True
    has_bar: bool = False
    subject: str = ""

    @property
    def heading(self) -> str:
        return " ".join([self.title, *self.subject.split()])


def _fields(rules: Rules) -> list[Field]:
    target = rules.target
    worded = lru_cache(_TEXTS_REMEMBERED)(lambda i: " ".join(rules.text(i, _CATEGORIES_LISTED).split()))
    fields = [
        Field("#", "The rule's place", np.arange(len(rules)), lambda i: f"{i + 1:,}"),
        Field("If", "The conditions. Sorts by how many there are.", rules.sizes, worded, False),
        Field(
            "Then",
            f"The prediction of {target.name}",
            rules.decisions,
            rules.prediction_text,
            False,
            subject=f"{target.name} is",
        ),
        Field(
            "Rows",
            "The training rows that the rule decides",
            rules.counts,
            lambda i: count_text(rules.counts[i]),
        ),
        Field(
            "Support",
            "Their share of all rows",
            rules.supports,
            lambda i: share_text(rules.supports[i]),
            has_bar=True,
        ),
    ]
    fields += map(_figure_field, rules.figures.values())
    if rules.prices:
        tip = "What a case that it decides pays for tests"
        fields.append(Field("Cost", tip, rules.costs, lambda i: rules.prices.text(rules.costs[i])))
    return fields


def _figure_field(figure: Figure) -> Field:
    name, meaning, values, text, is_share = figure
    return Field(name.capitalize(), meaning, values, lambda i: text(values[i]), has_bar=is_share)


class RulesModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rules: Rules | None = None
        self.fields: list[Field] = []
        self._has_colours = False
        self.shown: NDArray[np.int64] = np.empty(0, np.int64)
        """The position of the rule in each row."""

    def show(self, rules: Rules, chosen: NDArray[np.int64], sort_by: str, descending: bool) -> None:
        self.beginResetModel()
        if rules is not self.rules:
            self.rules, self.fields = rules, _fields(rules)
            self._has_colours = bool(rules.summary.legend)
        keys = self.fields[self.column_of(sort_by)].keys[chosen]
        self.shown = chosen[np.argsort(-keys if descending else keys, kind="stable")]
        self.endResetModel()

    def column_of(self, title: str) -> int:
        return next((column for column, field in enumerate(self.fields) if field.title == title), 0)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.fields)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.fields):
            return None
        field = self.fields[section]
        answers: dict[int, Any] = {
            Role.DisplayRole: field.heading,
            Role.ToolTipRole: plain_tip(field.tip),
            Role.TextAlignmentRole: _alignment(field),
        }
        return answers.get(role)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        field, rule = self.fields[index.column()], int(self.shown[index.row()])
        if role == Role.DisplayRole:
            return field.text(rule)
        if role == Role.ToolTipRole:
            return plain_tip(field.text(rule)[:_LONGEST_TIP])
        if role == Role.TextAlignmentRole:
            return _alignment(field)
        if role == NAMES_ROLE and self.rules:
            return [" ".join(each.attribute.name.split()) for each in self.rules.conditions(rule)]
        if role == BAR_ROLE and field.has_bar:
            return float(field.keys[rule])
        if role == COLOUR_ROLE and field.title == "Then" and self._has_colours:
            return colours().of_class(int(field.keys[rule]))
        return None


def _alignment(field: Field) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if field.is_figure else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter
