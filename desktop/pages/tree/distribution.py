"""A node's bar, with the count of each class beneath it."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from desktop.canvas.bars import Bars, paint_bar
from desktop.canvas.legend import paint_swatch
from desktop.canvas.palette import Type
from desktop.theme.colours import colours
from desktop.widgets.figures import percent_text
from desktop.widgets.text import plain_tip
from dtengine.data.text import count_text
from dtengine.tree.tree import Tree

_BAR_HEIGHT, _LINE_HEIGHT, _GAP = 12, 21, 6
_MOST_LISTED, _MOST_IN_TIP = 6, 40


class Distribution(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Tree, int] | None = None
        self.lines: list[tuple[int | None, str, str]] = []
        """A class's code, name and count. The code is None on the line that sums up the rarer ones."""

    def show_node(self, tree: Tree, node: int) -> None:
        self._shown = tree, node
        if tree.target.is_numeric:
            self.lines, text = (
                [],
                "The mark is the mean here, and the band is one standard deviation either side",
            )
        else:
            self.lines = _class_lines(tree, node, _MOST_LISTED)
            text = "\n".join(f"{name}: {count}" for _, name, count in _class_lines(tree, node, _MOST_IN_TIP))
        self.setToolTip(plain_tip(text))
        self.setAccessibleName(text)
        self.setFixedHeight(_BAR_HEIGHT + _GAP + _LINE_HEIGHT * len(self.lines))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._shown is None:
            return
        (tree, node), face, width, text = self._shown, Type(13), self.width(), QColor(colours().text)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_bar(painter, QRectF(0, 0, width, _BAR_HEIGHT), Bars(tree, colours()).segments(node))
            for position, (code, name, count) in enumerate(self.lines):
                y = _BAR_HEIGHT + _GAP + _LINE_HEIGHT * (position + 0.5)
                x = paint_swatch(
                    painter, 0, y, colours().border if code is None else colours().of_class(code)
                )
                face.write(painter, x, y, face.fitted(name, width - x - face.width(count) - _GAP), text)
                face.write(painter, width, y, count, text, 1)


def _class_lines(tree: Tree, node: int, most: int) -> list[tuple[int | None, str, str]]:
    """Every class in order if they are few, or else those present, commonest first."""
    counts, codes = tree.nodes.stats[node], np.arange(len(tree.classes))
    if len(codes) > most:
        codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    listed, rest = (codes, codes[:0]) if len(codes) <= most else np.split(codes, [most - 1])

    def figures(count: float) -> str:
        return f"{count_text(count)} ({percent_text(count / (tree.counts[node] or 1))})"

    lines = [(code, tree.target.text(code), figures(counts[code])) for code in listed.tolist()]
    return (
        [*lines, (None, f"{len(rest):,} more classes", figures(counts[rest].sum()))] if len(rest) else lines
    )
