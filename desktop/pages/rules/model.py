"""Rules as the rows of a table. Only the rows in view are ever put into words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt

from desktop.widgets.models import Answers, Index, Role, TableModel
from desktop.widgets.painting import LEFT, MIDDLE, RIGHT
from desktop.widgets.text import plain_tip
from dtengine.data.text import count_text, share_text
from dtengine.objectives.summary import Figure
from dtengine.rules.rule import Rules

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
    has_colour: bool = False

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        return MIDDLE | (RIGHT if self.is_figure else LEFT)

    @property
    def heading(self) -> str:
        return " ".join([self.title, *self.subject.split()])


def _fields(rules: Rules) -> list[Field]:
    target = rules.target
    worded = lru_cache(_TEXTS_REMEMBERED)(lambda i: " ".join(rules.text(i, _CATEGORIES_LISTED).split()))
    counts, supports = rules.counts, rules.supports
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
            has_colour=bool(rules.summary.legend),
        ),
        Field("Rows", "The training rows that the rule decides", counts, lambda i: count_text(counts[i])),
        Field(
            "Support", "Their share of all rows", supports, lambda i: share_text(supports[i]), has_bar=True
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


class RulesModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rules: Rules | None = None
        self.fields: list[Field] = []
        self.shown: NDArray[np.int64] = np.empty(0, np.int64)
        """The position of the rule in each row."""

    def show(self, rules: Rules, chosen: NDArray[np.int64], sort_by: str, descending: bool) -> None:
        fields = self.fields if rules is self.rules else _fields(rules)
        with self.resetting(len(chosen), len(fields)):
            self.rules, self.fields = rules, fields
            keys = fields[self.column_of(sort_by)].keys[chosen]
            self.shown = chosen[np.argsort(-keys if descending else keys, kind="stable")]

    def column_of(self, title: str) -> int:
        return next((column for column, field in enumerate(self.fields) if field.title == title), 0)

    def heading_answers(self, section: int, is_column: bool) -> Answers:
        if not is_column:
            return {}
        field = self.fields[section]
        return {
            Role.DisplayRole: field.heading,
            Role.ToolTipRole: plain_tip(field.tip),
            Role.TextAlignmentRole: field.alignment,
        }

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        field, rule = self.fields[index.column()], int(self.shown[index.row()])
        if role == Role.DisplayRole:
            return field.text(rule)
        if role == Role.ToolTipRole:
            return plain_tip(field.text(rule)[:_LONGEST_TIP])
        return None
