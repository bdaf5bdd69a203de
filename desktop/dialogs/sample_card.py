"""One sample's tree in small, as a button that picks it."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QPushButton, QWidget

from desktop.theme.colours import colours
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import ElidedLabel, Label, plain_tip
from dtengine.data.text import count_text
from dtengine.evaluation.best_sample import SampleTree
from dtengine.graph.layout import Layout, tidy_layout
from dtengine.tree.outline import outline
from dtengine.tree.tree import Tree

CARD_SIZE = (172, 216)

_SPLITS_DRAWN = 24
_LINES_IN_TIP, _LONGEST_LINE = 16, 68
_WIDEST_GAP, _TALLEST_LEVEL = 34.0, 34.0


@dataclass(frozen=True, eq=False)
class Sketch:
    """What a card shows of a tree, worked out on a worker."""

    tree: Tree
    layout: Layout
    tip: str

    @classmethod
    def of(cls, tree: Tree) -> "Sketch":
        splits = np.flatnonzero(~tree.shape.is_leaf)
        collapsed = np.zeros(len(tree), bool)
        collapsed[splits[np.argsort(-tree.counts[splits], kind="stable")][_SPLITS_DRAWN:]] = True
        lines = [line[:_LONGEST_LINE] for _, line in zip(range(_LINES_IN_TIP), outline(tree), strict=False)]
        more = ["…"] * (len(tree) - 1 > _LINES_IN_TIP)
        return cls(tree, tidy_layout(tree, collapsed=collapsed), "\n".join(lines + more))


class SampleCard(QPushButton):
    def __init__(self, number: int, trial: SampleTree, sketch: Sketch, is_best: bool) -> None:
        super().__init__(autoDefault=False)
        self.setCheckable(True)
        self.setProperty("look", "card")
        self.setToolTip(plain_tip(sketch.tip))
        self.setAccessibleName(f"Sample {number}, {trial.score_text}{', the best' * is_best}")
        preview, tree = _Preview(sketch), trial.tree
        parts = column(
            row(Label(f"Sample {number}", "muted"), STRETCH, Label("★ Best" * is_best, "strong")),
            preview,
            ElidedLabel(trial.score_text, "heading"),
            ElidedLabel(f"Root: {trial.root}" if trial.root else "No split", "small"),
            Label(f"{count_text(tree.n_leaves, 'leaf', 'leaves')} · depth {tree.depth:,}", "small"),
            margins=12,
            spacing=3,
            grow=preview,
        )
        self.setLayout(parts)
        parts.setSizeConstraint(parts.SizeConstraint.SetNoConstraint)
        self.setStyleSheet(f"QPushButton {{ min-height: {CARD_SIZE[1]}px; }}")
        self.setFixedSize(*CARD_SIZE)


class _Preview(QWidget):
    def __init__(self, sketch: Sketch) -> None:
        super().__init__()
        self._sketch = sketch

    def paintEvent(self, event: QPaintEvent) -> None:
        tree, layout, theme = self._sketch.tree, self._sketch.layout, colours()
        points = self._points()
        size = float(np.clip(self.width() / layout.shape.is_leaf.sum() / 1.6, 4, 10))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place in range(1, len(points)):
                start, end = points[layout.shape.parent[place]], points[place]
                edge, middle = QPainterPath(start), (start.y() + end.y()) / 2
                edge.cubicTo(QPointF(start.x(), middle), QPointF(end.x(), middle), end)
                share = tree.counts[layout.nodes[place]] / tree.counts[0]
                painter.strokePath(edge, QPen(QColor(theme.edge), 1 + 3 * share))
            painter.setPen(Qt.PenStyle.NoPen)
            for node, point in zip(layout.nodes, points, strict=True):
                painter.setBrush(QColor(self._colour(node)))
                painter.drawRoundedRect(QRectF(point.x() - size / 2, point.y() - size / 2, size, size), 2, 2)

    def _points(self) -> list[QPointF]:
        layout = self._sketch.layout
        across, depth = layout.centres[:, 0], layout.shape.depth
        width = min(self.width() - 12, _WIDEST_GAP * (layout.shape.is_leaf.sum() - 1))
        height = min(self.height() - 20, _TALLEST_LEVEL * depth.max())
        xs = (self.width() - width) / 2 + (across - across.min()) / (np.ptp(across) or 1) * width
        ys = (self.height() - height) / 2 + depth / (depth.max() or 1) * height
        return [QPointF(x, y) for x, y in zip(xs, ys, strict=True)]

    def _colour(self, node: int) -> str:
        tree, theme = self._sketch.tree, colours()
        if not tree.shape.is_leaf[node]:
            return theme.muted
        if not tree.target.is_numeric:
            return theme.of_class(tree.decisions[node])
        height = (tree.decisions[node] - tree.decisions.min()) / (np.ptp(tree.decisions) or 1)
        return theme.tint(theme.accent, 0.3 + 0.7 * height)
