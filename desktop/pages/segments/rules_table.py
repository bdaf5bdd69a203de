"""The table of rules. Only the rows in view are ever put into words."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QItemSelectionModel, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QResizeEvent,
    QTextCharFormat,
    QTextLayout,
)
from PySide6.QtWidgets import QTableView

from desktop.theme.colours import colours
from desktop.theme.fonts import font
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Answers, Index, Role, TableModel
from desktop.widgets.painting import LEFT, MIDDLE, RIGHT, CellState, Painted, rounded, rule_below
from desktop.widgets.text import plain_tip
from dtengine.data.text import count_text, share_text
from dtengine.objectives.summary import Figure
from dtengine.rules.rule import Rules

CONDITIONS = 1
"""The column that takes the spare room."""

_CATEGORIES_LISTED = 6
_TEXTS_REMEMBERED = 512
_LONGEST_TIP = 1500
_PADDING, _CHIP, _AROUND_TEXT = 8, 10, 38
_WIDEST, _NARROWEST_CONDITIONS = 180, 260
_SAMPLED, _MOST_LINES = 12, 4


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
            rules.tints if rules.summary.legend else rules.decisions,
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


class RulesView(PlainTable):
    copy_pressed = Signal()
    opened = Signal()
    """Enter was pressed, or a rule double-clicked."""

    def __init__(self, model: RulesModel) -> None:
        super().__init__(model, "Rules")
        self._model = model
        self.setItemDelegate(Painted(self, self._paint_cell))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or fitting would never settle
        scroll_bar = self.verticalScrollBar()
        scroll_bar.rangeChanged.connect(lambda _, most: scroll_bar.setEnabled(most > 0))
        scroll_bar.setEnabled(False)
        # With the table's own selection, the header would ask about every selected row as it paints.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(model, self))
        self.horizontalHeader().setSortIndicatorShown(True)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.doubleClicked.connect(self.opened)

    @property
    def selected(self) -> NDArray[np.int64]:
        """The positions of the selected rules, in the order shown."""
        is_selected = np.zeros(len(self._model.shown), bool)
        spans = self.selectionModel().selection()
        for span in map(spans.at, range(spans.count())):
            is_selected[span.top() : span.bottom() + 1] = True
        return self._model.shown[is_selected]

    def fit(self) -> None:
        """Size the columns, and all rows alike, to a few of the rules. The conditions get the spare room."""
        rules, metrics, header = self._model.rules, self.fontMetrics(), self.horizontalHeader()
        if rules is None:
            return
        sampled = np.unique(np.linspace(0, len(rules) - 1, _SAMPLED, dtype=int)).tolist()
        room = self.viewport().width()
        for column, field in enumerate(self._model.fields):
            if column != CONDITIONS:
                texts = [field.heading, *map(field.text, [*sampled, int(field.keys.argmax())])]
                width = min(max(map(metrics.horizontalAdvance, texts)) + _AROUND_TEXT, _WIDEST)
                header.resizeSection(column, width)
                room -= width
        header.resizeSection(CONDITIONS, max(room, _NARROWEST_CONDITIONS))
        width, worded = header.sectionSize(CONDITIONS) - 2 * _PADDING, self._model.fields[CONDITIONS].text
        n_lines = max(len(_lines(worded(rule), width, _MOST_LINES)) for rule in sampled)
        height = max(n_lines, 2) * metrics.lineSpacing() + 2 * _PADDING - 2
        self.verticalHeader().setDefaultSectionSize(height)

    def select_rule(self, rule: int) -> None:
        for row in np.flatnonzero(self._model.shown == rule).tolist():
            self.setCurrentIndex(self._model.index(row, CONDITIONS))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_pressed.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def _paint_cell(self, painter: QPainter, cell_box: QRect, index: Index, state: CellState) -> None:
        """Conditions on several lines, a class with its colour, and a share with its bar."""
        assert self._model.rules is not None
        field, rule = self._model.fields[index.column()], int(self._model.shown[index.row()])
        theme, box = colours(), QRectF(cell_box)
        if state & CellState.State_Selected:
            painter.fillRect(box, QColor(theme.accent_soft))
        rule_below(painter, cell_box, theme.border)
        box.adjust(_PADDING, 0, -_PADDING, -1)
        if field.has_colour:
            colour = theme.of_class(int(field.keys[rule]))
            rounded(painter, QRectF(box.left(), box.center().y() - _CHIP / 2, _CHIP, _CHIP), colour)
            box.setLeft(box.left() + _CHIP + _PADDING)
        if field.has_bar:
            share = float(field.keys[rule])
            track = QRectF(box.right() - 64, box.center().y() + 11, 64, 3)
            rounded(painter, track, theme.border, 1)
            rounded(painter, track.adjusted(0, 0, (share - 1) * track.width(), 0), theme.accent, 1)
        painter.setPen(QColor(theme.text if index.column() else theme.muted))
        text, metrics, width = " ".join(index.data().split()), painter.fontMetrics(), int(box.width())
        if index.column() == CONDITIONS:
            names = [" ".join(each.attribute.name.split()) for each in self._model.rules.conditions(rule)]
            lines = _lines(text, width, int(box.height()) // metrics.lineSpacing())
            top = box.center().y() - len(lines) * metrics.lineSpacing() / 2
            for number, line in enumerate(lines):
                corner = QPointF(box.left(), top + number * metrics.lineSpacing())
                _write_conditions(painter, corner, line, names)
        else:
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
            painter.drawText(box, field.alignment, text)


def _write_conditions(painter: QPainter, corner: QPointF, line: str, names: list[str]) -> None:
    """Attributes stand out and each "and" recedes, so that the eye can part conditions from their values."""
    joint, name, spans = QTextCharFormat(), QTextCharFormat(), []
    joint.setForeground(QColor(colours().muted))
    name.setFontWeight(QFont.Weight.DemiBold)
    for found in re.finditer(rf"(^|\band )({'|'.join(map(re.escape, names))})(?= (?:is\b|[≤>])|$)", line):
        for group, look in enumerate((joint, name), 1):
            span = QTextLayout.FormatRange()
            span.start, span.length = _units(line[: found.start(group)]), _units(found[group])
            span.format = look
            spans.append(span)
    layout = QTextLayout(line, font())
    layout.setFormats(spans)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    layout.draw(painter, corner)


def _units(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _lines(text: str, width: int, most: int) -> list[str]:
    """If something must go it is the middle, since neighbouring rules differ at their ends."""
    lines: list[str] = []
    metrics = QFontMetrics(font(bold=True))
    while len(lines) < most - 1:
        fitting = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
        between = fitting.rfind(" and ")
        place = between if 2 * between > len(fitting) else fitting.rfind(" ")
        if fitting == text or place <= 0:
            break
        lines.append(text[:place])
        text = text[place + 1 :]
    return [*lines, metrics.elidedText(text, Qt.TextElideMode.ElideLeft, width)]
