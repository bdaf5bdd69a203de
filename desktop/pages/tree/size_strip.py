"""The size curve under the canvas. A drag shows each size at once, and letting go makes one undo step."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from desktop.document.edits import set_setting
from desktop.document.state import State
from desktop.pages.tree.edit_controller import EditController
from desktop.pages.tree.edits_bar import has_lost_locks
from desktop.pages.tree.size_chart import SizeChart
from desktop.widgets.buttons import button
from desktop.widgets.layout import column, row
from desktop.widgets.text import ElidedLabel, Label, plain_tip
from dtengine.edit.editor import TreeEditor
from dtengine.edit.sizes import Sizes
from dtengine.evaluation.validation import Validation
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.learners.learner import Model
from dtengine.progress import Progress

_KEY_TIP = (
    "The solid line is cross-validated, with a band of one standard error, and the dashed line is on the "
    "training rows. A size that is picked on this curve looks a little better on it than it is, and so do "
    "splits made by hand. The status bar has the figure to quote."
)


class SizeStrip(QFrame):
    previewed = Signal(object)
    """A model to show while the handle is held, or None once the document's own should show again."""

    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self._controller, self._document, self._jobs = (
            controller,
            controller.document,
            controller.document.jobs,
        )
        self._measured: TreeEditor | None = None
        self._sizes: Sizes | None = None
        self._trouble = ""
        self._made: dict[int, Model] = {}
        """The last model that was asked of `_sizes`, by its leaves."""
        self._automatic_validation: Validation | None = None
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
        self.setProperty("look", "bottom")
        self.setLayout(column(heading, self.chart, margins=(0, 6, 0, 0), spacing=0))
        self.chart.moved.connect(self._hold)
        self.chart.released.connect(self._let_go)
        controller.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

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
            self._automatic_validation = built.validation
        message = "" if sizes else self._trouble or self._controller.trouble or "Measuring each size…"
        if sizes and len(sizes.stops) == 1:
            is_locked = built.model.is_edited
            message = "There is just one size" + (
                ", given the locks. Unlock a node to free it." if is_locked else "."
            )
        chart.show_sizes(sizes, message)
        if self._held is None:
            n_leaves, picked = built.model.tree.n_leaves, built.settings.leaves
            if sizes and picked and built.model.curve is sizes.curve:
                chart.mark(int(sizes.curve.leaves[sizes.curve.nearest(picked)]), n_leaves)
            else:
                chart.mark(n_leaves, n_leaves)
        self.reset.setVisible(built.settings.leaves is not None)
        self.hint.setText("" if message else "Drag to prune or regrow")
        self.key.setText(_key(sizes, self._held) if sizes and not message else "")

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
        made, validation = self._made.get(leaves), self._automatic_validation

        def change(state: State, _: Progress) -> State:
            if state.model is not before or (model := made or _model(sizes, leaves)) is before:
                return state
            is_automatic = model is sizes.automatic
            settings = replace(state.settings, leaves=None if is_automatic else leaves, cost_budget=None)
            if settings == state.settings and model.curve is before.curve:
                return state
            if has_lost_locks(state):
                # This model lacks the locks that are set aside, and keeping it would forget them for good.
                return replace(state.with_spec(settings=settings), model=None)
            return replace(
                state.with_spec(settings=settings),
                model=model,
                validation=validation if is_automatic else None,
            )

        self._document.edit(label, change)


def _model(sizes: Sizes, leaves: int) -> Model:
    return sizes.automatic if sizes.automatic and leaves == sizes.recommended else sizes.model(leaves)


def _key(sizes: Sizes, held: int | None) -> str:
    """Figures only while the handle is held on one of the curve's sizes. At rest, the status bar has them."""
    curve, index = sizes.curve, sizes.curve.nearest(held or 1)
    validated, training = (
        f" {sizes.text(sizes.figures(each)[index])}" if curve.leaves[index] == held else ""
        for each in (curve.validated, curve.training)
    )
    caveat = ", flattered by the edits" if sizes.problem.locked_prefix else ""
    caveat = caveat or ", flattered by bands cut by gain" * bool(preprocessing_leakage(sizes.problem.inputs))
    return f"{sizes.measure}:   — cross-validated{validated}{caveat}   ··· training{training}"
