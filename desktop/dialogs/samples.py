"""Best of several samples: the trees side by side, and one of them kept."""

import math
from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QPushButton, QWidget

from desktop.canvas.cards import centred
from desktop.canvas.presenters import presenter_of
from desktop.dialogs.frame import JobDialog
from desktop.document.document import Document
from desktop.document.state import State
from desktop.theme.colours import colours
from desktop.widgets.buttons import button
from desktop.widgets.inputs import NumberBox
from desktop.widgets.layout import STRETCH, column, panel, row, scrolling, stack
from desktop.widgets.messages import EmptyState
from desktop.widgets.painting import rounded
from desktop.widgets.text import ElidedLabel, Label, plain_tip
from dtengine.data.text import count_text
from dtengine.evaluation.best_sample import SAMPLES, SHARES, SampleTree, SampleTrees, best_of_samples
from dtengine.graph.layout import Layout, tidy_layout
from dtengine.progress import Progress
from dtengine.tree.outline import outline
from dtengine.tree.tree import Tree

_ACROSS, _GAP, _MARGIN = 5, 10, 16
_USUAL_PERCENT, _FEWEST_ROWS = 10, 10
_ABOUT = "Where the trees agree, the pattern is stable. Point at one to read it, and click the one to keep."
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


class SamplesDialog(JobDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__("Best of several samples", document, parent)
        self._draw = 0
        self.trees: SampleTrees | None = None
        self.cards = QButtonGroup(self)
        self.count = NumberBox("How many samples to draw", SAMPLES.low, SAMPLES.high)
        self.percent = NumberBox(
            "The share of all rows in each sample", 100 * SHARES.low, 100 * SHARES.high, 5, 2
        )
        self.percent.setSuffix("%")
        self.count.setValue(_ACROSS)
        least = math.ceil(100 * _FEWEST_ROWS / len(document.state.table))
        self.percent.setValue(min(max(_USUAL_PERCENT, least), 50))
        self.again = button("Draw again", "Draw other samples of the same size", self._draw_again)
        tip = "Make this the tree of every page. Undo brings back the present one."
        self.keep = button("Keep", tip, self._keep, "primary")
        self.summary = Label(look="small", wrap=True)
        self.stand_in, self._gallery = EmptyState("copy"), scrolling(QWidget())
        self._body = stack(self.stand_in, self._gallery)
        self._lay_out()
        self.count.valueChanged.connect(self._grow)
        self.percent.valueChanged.connect(self._grow)
        self.cards.idToggled.connect(lambda: self.keep.setText(f"Keep sample {self.cards.checkedId() + 1}"))
        self._grow()

    def _lay_out(self) -> None:
        cancel = button("Cancel", "Keep the present tree", self.reject)
        for each in (self.again, cancel, self.keep):
            each.setAutoDefault(False)  # Enter in a number box must not keep a tree.
        count = (Label("Samples", "muted"), self.count)
        percent = (Label("Rows in each", "muted"), self.percent)
        sizes = row(*count, 8, *percent, 8, self.again, STRETCH)
        heading = Label(self.windowTitle(), "heading")
        top = column(heading, Label(_ABOUT, "muted", wrap=True), 2, sizes, margins=_MARGIN)
        bottom = row(self.summary, cancel, self.keep, margins=_MARGIN, grow=self.summary)
        self.set_parts(top, self._body, bottom)
        self.setMinimumSize(_ACROSS * (CARD_SIZE[0] + _GAP) + 2 * _MARGIN + 4, 480)

    def _draw_again(self) -> None:
        self._draw += 1
        self._grow()

    def _grow(self) -> None:
        self._explain("Growing the trees…", "Each is grown on its own sample, and scored on the other rows.")
        work = partial(
            _grown, self.document.state, int(self.count.value()), self.percent.value() / 100, self._draw
        )
        stopped = partial(self._explain, "No trees were grown")
        self.jobs.run(self, work, self._show, "Growing a tree on each sample", stopped)

    def _explain(self, title: str, advice: str) -> None:
        self.trees = None
        self.stand_in.say(title, advice or "The work was stopped. Draw again to start it.")
        self._body.setCurrentWidget(self.stand_in)
        self.summary.clear()
        self.keep.setEnabled(False)

    def _show(self, grown: tuple[SampleTrees, list[Sketch]]) -> None:
        trees, sketches = grown
        for card in self.cards.buttons():
            self.cards.removeButton(card)
        grid, best = QGridLayout(), trees.best
        grid.setSpacing(_GAP)
        for index, (sample, sketch) in enumerate(zip(trees.trials, sketches, strict=True)):
            card = SampleCard(index + 1, sample, sketch, index == best)
            self.cards.addButton(card, index)
            grid.addWidget(card, *divmod(index, _ACROSS))
        cards = column(STRETCH, row(STRETCH, grid, STRETCH, spacing=0), STRETCH, margins=(0, _GAP, 0, _GAP))
        self._gallery.setWidget(panel(cards, "canvas"))
        self._body.setCurrentWidget(self._gallery)
        self.cards.button(best).setChecked(True)
        self.trees = trees
        self.summary.setText(trees.summary)
        self.keep.setEnabled(True)

    def _keep(self) -> None:
        if self.trees:
            index = self.cards.checkedId()
            self.document.edit(f"Keep the tree of sample {index + 1}", partial(_kept, self.trees, index))
            self.document.show_page("Tree")
            self.accept()


def _grown(
    state: State, count: int, share: float, draw: int, progress: Progress
) -> tuple[SampleTrees, list[Sketch]]:
    assert state.target is not None
    settings = asdict(state.settings)
    trees = best_of_samples(
        state.table, state.target, count, share, draw=draw, costs=state.costs, progress=progress, **settings
    )
    return trees, [Sketch.of(sample.tree) for sample in trees.trials]


def _kept(trees: SampleTrees, index: int, state: State, _: Progress) -> State:
    """The settings now keep the same rows aside, so that every later check of this tree is on those."""
    return replace(
        state.with_spec(settings=trees.problem.asked),
        model=trees.trials[index].model,
        validation=trees.validation(index),
    )


class SampleCard(QPushButton):
    def __init__(self, number: int, sample: SampleTree, sketch: Sketch, is_best: bool) -> None:
        super().__init__(autoDefault=False)
        self.setCheckable(True)
        self.setProperty("look", "card")
        self.setToolTip(plain_tip(sketch.tip))
        self.setAccessibleName(f"Sample {number}, {sample.score_text}{', the best' * is_best}")
        preview, tree = _Preview(sketch), sample.tree
        parts = column(
            row(Label(f"Sample {number}", "muted"), STRETCH, Label("★ Best" * is_best, "strong")),
            preview,
            ElidedLabel(sample.score_text, "heading"),
            ElidedLabel(f"Root: {sample.root}" if sample.root else "No split", "small"),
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
        points, presenter = self._points(), presenter_of(tree)
        size = float(np.clip(self.width() / layout.shape.is_leaf.sum() / 1.6, 4, 10))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place in range(1, len(points)):
                start, end = points[layout.shape.parent[place]], points[place]
                edge, middle = QPainterPath(start), (start.y() + end.y()) / 2
                edge.cubicTo(QPointF(start.x(), middle), QPointF(end.x(), middle), end)
                share = tree.counts[layout.nodes[place]] / tree.counts[0]
                painter.strokePath(edge, QPen(QColor(theme.edge), 1 + 3 * share))
            for node, point in zip(layout.nodes, points, strict=True):
                colour = presenter.colour(node, theme) if tree.shape.is_leaf[node] else theme.muted
                rounded(painter, centred(point.x(), point.y(), size, size), colour)

    def _points(self) -> list[QPointF]:
        layout = self._sketch.layout
        across, depth = layout.centres[:, 0], layout.shape.depth
        width = min(self.width() - 12, _WIDEST_GAP * (layout.shape.is_leaf.sum() - 1))
        height = min(self.height() - 20, _TALLEST_LEVEL * depth.max())
        xs = (self.width() - width) / 2 + (across - across.min()) / (np.ptp(across) or 1) * width
        ys = (self.height() - height) / 2 + depth / (depth.max() or 1) * height
        return [QPointF(x, y) for x, y in zip(xs, ys, strict=True)]
