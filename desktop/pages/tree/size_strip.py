"""The size curve under the canvas. A drag shows each size at once, and letting go makes one undo step."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QShowEvent,
)

from desktop.canvas.palette import Type
from desktop.document.edits import set_setting
from desktop.document.state import State
from desktop.pages.tree.commands import has_lost_locks
from desktop.pages.tree.edit_controller import EditController
from desktop.theme.colours import colours
from desktop.widgets.buttons import button
from desktop.widgets.chart import ChartWidget
from desktop.widgets.layout import Panel, column, row
from desktop.widgets.text import ElidedLabel, Label, plain_tip
from dtengine.data.text import count_text
from dtengine.edit.editor import TreeEditor
from dtengine.edit.sizes import Sizes
from dtengine.kernels.compiled import Floats, Longs
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.learners.learner import Model
from dtengine.progress import Progress

_KEY_TIP = (
    "The solid line is cross-validated, with a band of one standard error, and the dashed line is on the "
    "training rows. A size that is picked on this curve looks a little better on it than it is, and so do "
    "splits made by hand. The status bar has the figure to quote."
)
_LEFT, _RIGHT, _TOP, _BOTTOM = 78, 40, 6, 22
_TICKS = np.outer(10 ** np.arange(9), (1, 2, 3, 5)).ravel()
_TICK_ROOM, _LABEL_ROOM = 44, 160
_ROOM_FOR_HINT = 260
_SNAP = 5
_TRAINING_REACH = 0.5
_STEPS: dict[int, int] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_PageDown: -10,
    Qt.Key.Key_PageUp: 10,
    Qt.Key.Key_Home: -(10**9),
    Qt.Key.Key_End: 10**9,
}


class SizeStrip(Panel):
    previewed = Signal(object)
    """A model to show while the handle is held, or None once the document's own should show again."""

    def __init__(self, controller: EditController) -> None:
        super().__init__("bottom")
        self._controller, self._document = controller, controller.document
        self._jobs = self._document.jobs
        self._measured: TreeEditor | None = None
        self._sizes: Sizes | None = None
        self._trouble = ""
        self._made: dict[int, Model] = {}
        """The last model that was asked of `_sizes`, by its leaves."""
        self._automatic_state: State | None = None
        self._held: int | None = None
        self._is_applying = False
        self.chart, self.key = SizeChart(), ElidedLabel(look="small")
        self.key.setToolTip(plain_tip(_KEY_TIP))
        self.hint = ElidedLabel("Drag to prune or regrow", "small")
        self.reset = button("Reset", "Let the method choose the size again", self._reset, "link")
        title = Label("Tree size", "strong")
        title.setMinimumHeight(self.reset.sizeHint().height())
        heading = row(
            title, self.reset, self.hint, self.key, margins=(16, 0, 16, 0), spacing=12, grow=self.hint
        )
        self.setLayout(column(heading, self.chart, margins=(0, 6, 0, 0), spacing=0))
        self.chart.moved.connect(self._hold)
        self.chart.released.connect(self._let_go)
        controller.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_hint()

    def _follow(self) -> None:
        document, editor = self._document, self._controller.editor
        if not document.is_open or document.built is None:
            return
        if self._is_applying and not document.is_editing:
            self._is_applying, self._held = False, None
            self.previewed.emit(None)
        if document.state.model is None and self._jobs.is_running(self):
            self._jobs.drop(self)
            self._measured = None
        elif editor and editor is not self._measured and document.state.model and self.isVisible():
            self._measure(editor)
        self._describe()

    def _measure(self, editor: TreeEditor) -> None:
        sizes, model = self._sizes, editor.model
        self._measured, self._trouble = editor, ""
        self._jobs.drop(self)
        if not (sizes and (model.curve is sizes.curve or model is sizes.automatic)):
            self._jobs.drop(self.chart)
            self._sizes, self._made = None, {}
            if self._held is not None:
                self._held = None
                self.previewed.emit(None)
            self._jobs.run(self, partial(Sizes.of, editor), self._arrive, on_stop=self._give_up)

    def _arrive(self, sizes: Sizes) -> None:
        self._sizes = sizes
        self._describe()

    def _give_up(self, message: str) -> None:
        self._trouble = message or "The sizes could not be measured."
        self._describe()

    def _describe(self) -> None:
        sizes, built, chart = self._sizes, self._document.built, self.chart
        if built is None or built.model is None:
            return
        if sizes and built.model is sizes.automatic:
            self._automatic_state = built
        message = "" if sizes else self._trouble or self._controller.trouble or "Measuring each size…"
        if sizes and len(sizes.stops) == 1:
            why = ", given the locks. Unlock a node to free it" if built.model.is_edited else ""
            message = f"There is just one size{why}."
        chart.show_sizes(sizes, message)
        if self._held is None:
            n_leaves, picked = built.model.tree.n_leaves, built.settings.leaves
            if sizes and picked and built.model.curve is sizes.curve:
                chart.mark(int(sizes.curve.leaves[sizes.curve.nearest(picked)]), n_leaves)
            else:
                chart.mark(n_leaves, n_leaves)
        self.reset.setVisible(built.settings.leaves is not None)
        held = None if self._held == built.model.tree.n_leaves else self._held
        found = built.validation if held is None else None
        figure = f"This tree: {found.score_text} on {found.rows_text}" if found else ""
        key = _key(sizes, held) if sizes and not message else ""
        self.key.setText("     ".join(filter(None, [figure, key])))
        self._place_hint()

    def _place_hint(self) -> None:
        """Whole or not at all."""
        room = self.width() - self.key.sizeHint().width()
        self.hint.setText("Drag to prune or regrow" * (room >= _ROOM_FOR_HINT and not self.chart.message))

    def _hold(self, leaves: int) -> None:
        editor = self._controller.editor
        is_free = editor is self._measured and self._controller.can_edit(self._document.tree)
        if is_free and not self.chart.message and leaves != (self._held or self.chart.leaves):
            self._held = leaves
            self.chart.mark(leaves, leaves)
            self._describe()
            self._preview()

    def _preview(self) -> None:
        """One at a time, so that a quick drag still shows some."""
        sizes, leaves = self._sizes, self._held
        if sizes and leaves and not self._jobs.is_running(self.chart):
            self._jobs.run(self.chart, lambda _: _model(sizes, leaves), partial(self._show, leaves))

    def _show(self, leaves: int, model: Model) -> None:
        if self._held is None or self._is_applying:
            return
        self._made = {leaves: model}
        self.previewed.emit(model)
        if leaves == self._held:
            self.chart.mark(leaves, model.tree.n_leaves)
        else:
            self._preview()

    def _let_go(self) -> None:
        sizes, leaves, editor = self._sizes, self._held, self._measured
        if sizes and leaves and editor and not self._is_applying:
            self._is_applying = True
            self._resize("Change the tree's size", editor.model, sizes, leaves)

    def _reset(self) -> None:
        sizes, editor = self._sizes, self._measured
        if sizes and sizes.automatic and editor and self._controller.can_edit(editor.model.tree):
            self._resize("Reset the size", editor.model, sizes, sizes.recommended)
        else:
            self._document.edit("Reset the size", set_setting("leaves", None))

    def _resize(self, label: str, before: Model, sizes: Sizes, leaves: int) -> None:
        made, known = self._made.get(leaves), self._automatic_state

        def change(state: State, _: Progress) -> State:
            if state.model is not before or (model := made or _model(sizes, leaves)) is before:
                return state
            is_automatic = model is sizes.automatic
            settings = replace(state.settings, leaves=None if is_automatic else leaves, cost_budget=None)
            if settings == state.settings and model.curve is before.curve:
                return state
            resized = state.with_spec(settings=settings)
            if has_lost_locks(state):
                # This model lacks the locks that are set aside, and keeping it would forget them for good.
                return replace(resized, model=None)
            validation = known.validation if known and is_automatic and known.spec == resized.spec else None
            return replace(resized, model=model, validation=validation)

        self._document.edit(label, change)


def _model(sizes: Sizes, leaves: int) -> Model:
    return sizes.automatic if sizes.automatic and leaves == sizes.recommended else sizes.model(leaves)


def _key(sizes: Sizes, held: int | None) -> str:
    """Figures only while the handle is held on another of the curve's sizes."""
    curve, index = sizes.curve, sizes.curve.nearest(held or 1)
    validated, training = (
        f" {sizes.text(sizes.figures(each)[index])}" if curve.leaves[index] == held else ""
        for each in (curve.validated, curve.training)
    )
    caveat = ", flattered by the edits" if sizes.problem.locked_prefix else ""
    caveat = caveat or ", flattered by bands cut by gain" * bool(preprocessing_leakage(sizes.problem.inputs))
    return f"{sizes.measure}:   — cross-validated{validated}{caveat}   ··· training{training}"


class SizeChart(ChartWidget):
    """Leaves run along a logarithmic axis."""

    moved = Signal(int)
    """The handle is being held at this many leaves."""
    released = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sizes: Sizes | None = None
        self.message = ""
        self.leaves = 1
        """Where the handle is."""
        self.n_leaves = 1
        """What the tree there has, once branches that predict alike are merged."""
        self._stops = np.ones(1, np.int64)
        self._face, self._bold = Type(11), Type(12, True)
        self.setFixedHeight(74)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAccessibleName("Tree size")
        self.setToolTip(
            "Drag to prune or regrow the tree. With the keyboard, Tab here and press Left or Right."
        )

    def show_sizes(self, sizes: Sizes | None, message: str = "") -> None:
        if sizes is not self.sizes:
            self.sizes, self._stops = sizes, np.array(sizes.stops if sizes else [1])
        self.message = message
        self.update()

    def mark(self, leaves: int, n_leaves: int) -> None:
        self.leaves, self.n_leaves = leaves, n_leaves
        self.setAccessibleDescription(count_text(n_leaves, "leaf", "leaves"))
        self.update()

    @property
    def _span(self) -> tuple[int, int]:
        """The fewest and the most leaves on the axis."""
        return min(self._stops[0], self.leaves), max(self._stops[-1], self.leaves)

    def x_of(self, leaves: Longs | int) -> Floats:
        low, high = np.log(self._span)
        return _LEFT + (np.log(leaves) - low) / (high - low or 1) * (self.width() - _LEFT - _RIGHT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.sizes and event.buttons() & Qt.MouseButton.LeftButton:
            distances = np.abs(self.x_of(self._stops) - event.position().x())
            distances -= _SNAP * (self._stops == self.sizes.recommended)
            self.moved.emit(int(self._stops[distances.argmin()]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.sizes and (step := _STEPS.get(event.key())):
            place = np.searchsorted(self._stops, self.leaves, "right" if step > 0 else "left") - (step > 0)
            self.moved.emit(int(self._stops[np.clip(place + step, 0, len(self._stops) - 1)]))
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS and not event.isAutoRepeat():
            self.released.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.released.emit()
        self.update()

    def hideEvent(self, event: QHideEvent) -> None:
        self.released.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.sizes and not self.message:
                self._paint_ticks(painter)
                self._paint_handle(painter, self.sizes, self._paint_curves(painter, self.sizes))
            else:
                face, muted = Type(12), QColor(colours().muted)
                text = face.fitted(self.message, self.width() - 32)
                face.write(painter, self.width() / 2, self.height() / 2 - 8, text, muted, 0.5)

    def _paint_ticks(self, painter: QPainter) -> None:
        first, last = self._span
        y, muted, done = self.height() - 11, QColor(colours().muted), -np.inf
        self._face.write(painter, self.width() - 12, y, f"{last:,} leaves", muted, 1)
        ticks = np.arange(first, last) if last <= 12 else [first, *_TICKS[(first < _TICKS) & (last > _TICKS)]]
        for leaves in ticks:
            x = float(self.x_of(int(leaves)))
            if done + _TICK_ROOM / 2 <= x <= self.width() - _RIGHT - 1.5 * _TICK_ROOM:
                self._face.write(painter, x, y, f"{leaves:,}", muted, 0.5)
                done = x + self._face.width(f"{leaves:,}")

    def _paint_curves(self, painter: QPainter, sizes: Sizes) -> Floats:
        """Returns the heights of the training and validated curves at each size."""
        curve, theme, floor = sizes.curve, colours(), self.height() - _BOTTOM
        spread = (curve.validated - curve.standard_error, curve.validated + curve.standard_error)
        figures = sizes.figures(np.stack([curve.training, curve.validated, *spread]))
        # An overgrown tree's training figures would flatten the curve that matters, so they may run off.
        reach = _TRAINING_REACH * np.ptp(figures[1]) or np.inf
        shown = figures[:2].clip(figures[1].min() - reach, figures[1].max() + reach)
        low, high = shown.min(), shown.max()
        heights = floor - 4 - (figures - low) / (high - low or 1) * (floor - _TOP - 8)
        xs = self.x_of(curve.leaves)
        apart = np.flatnonzero(np.diff(np.floor(xs), append=np.inf))
        training, validated, *band = (
            [QPointF(x, y) for x, y in zip(xs[apart], each[apart], strict=True)] for each in heights
        )
        for figure, y in ((low, floor - 4), (high, _TOP + 4)):
            text = self._face.fitted(sizes.text(figure), _LEFT - 14)
            self._face.write(painter, _LEFT - 12, y, text, QColor(theme.muted), 1)
        painter.setClipRect(0, 0, self.width(), floor)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.accent_soft))
        painter.drawPolygon(band[0] + band[1][::-1])
        painter.setPen(QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine))
        painter.drawPolyline(training)
        painter.setPen(QPen(QColor(theme.accent), 2))
        painter.drawPolyline(validated)
        # The handle can lie beyond the sizes that were measured, and the line then runs on to it in dots.
        painter.setPen(QPen(QColor(theme.accent), 2, Qt.PenStyle.DotLine))
        for end, leaves in zip((validated[0], validated[-1]), self._span, strict=True):
            if not curve.leaves.min() <= leaves <= curve.leaves.max():
                painter.drawLine(end, QPointF(float(self.x_of(leaves)), end.y()))
        painter.setClipping(False)
        return heights[:2].clip(0, floor)

    def _paint_handle(self, painter: QPainter, sizes: Sizes, heights: Floats) -> None:
        theme, floor, xs = colours(), self.height() - _BOTTOM, self.x_of(sizes.curve.leaves)
        accent, muted = QColor(theme.accent), QColor(theme.muted)
        x, best = float(self.x_of(self.leaves)), float(self.x_of(sizes.recommended))

        def label(face: Type, at: float, text: str, colour: QColor, side: int) -> None:
            """On this side if it fits, and above or below the curves, wherever there is more room."""
            width = face.width(text) + 10
            side = 1 if at + width > self.width() else 0 if at - width < _LEFT else side
            beneath = np.linspace(at, at + width * (1 - 2 * side), 5)
            taken = np.array([np.interp(beneath, xs, each) for each in heights])
            y = _TOP + 5 if taken.min() - _TOP > floor - taken.max() else floor - 7
            face.write(painter, at + 10 - 20 * side, y, text, colour, side)

        text = count_text(self.n_leaves, "leaf", "leaves")
        if self.leaves == sizes.recommended:
            text += " (recommended)"
        else:
            painter.setPen(QPen(muted, 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(best, _TOP), QPointF(best, floor))
            if abs(best - x) > _LABEL_ROOM or _LEFT + _LABEL_ROOM < best < self.width() - _LABEL_ROOM:
                label(self._face, best, "recommended", muted, int(best < x))
        painter.setPen(QPen(accent, 2))
        painter.drawLine(QPointF(x, _TOP - 4), QPointF(x, floor))
        painter.setBrush(accent if self.hasFocus() else QColor(theme.surface))
        painter.drawEllipse(QPointF(x, float(np.interp(x, xs, heights[1]))), 6, 6)
        label(self._bold, x, text, accent, int(x < best))
