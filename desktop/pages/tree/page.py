"""The tree, to explore and to shape."""

from functools import partial
from numbers import Integral

from PySide6.QtGui import QKeySequence, QShortcut

from desktop.canvas.canvas import TreeCanvas
from desktop.canvas.diagram import Ghosts
from desktop.canvas.outline import Outline
from desktop.canvas.viewer import Viewer
from desktop.dialogs.advice import Advice
from desktop.document.document import Document
from desktop.document.state import State
from desktop.pages.page import Page
from desktop.pages.tree.commands import EditsBar
from desktop.pages.tree.edit_controller import EditController
from desktop.pages.tree.inspector import Inspector
from desktop.pages.tree.size_strip import SizeStrip
from desktop.pages.tree.toolbar import Toolbar
from desktop.widgets.buttons import button
from desktop.widgets.layout import SIDE_PANEL_WIDTH, STRETCH, column, panel, row, stack
from desktop.widgets.text import ElidedLabel, Label
from dtengine.edit.editor import TreeEditor
from dtengine.learners.learner import Model
from dtengine.progress import Progress

_SPARE_WIDTH = 100
_NODES_SHOWN_WHOLE = 25


class TreePage(Page):
    uses = ("model",)
    needs_tree = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.viewer, self.controller = Viewer(document.jobs, self), EditController(document, self)
        self._previewed: Model | None = None
        self._wanted: tuple[object, ...] = ()
        self.canvas, self.outline = TreeCanvas(self.viewer), Outline(self.viewer)
        self.toolbar, self.inspector = Toolbar(self.canvas, document), Inspector(self.controller)
        self.edits, self.sizes = EditsBar(self.controller), SizeStrip(self.controller)
        self.notes, self.shown = ElidedLabel(look="small"), Label(look="small")
        self.expand = button("Expand all", "Show every node", self.viewer.expand_all, "link")
        self.advice = Advice(document)
        self._views = stack(self.canvas, self.outline)
        self._footer = panel(
            row(self.notes, self.advice, STRETCH, self.shown, self.expand, margins=(16, 0, 12, 2))
        )
        self._footer.setFixedHeight(self.expand.sizeHint().height() + 2)
        parts = (self.edits, self.toolbar, self._views, self._footer, self.sizes)
        middle = panel(column(*parts, spacing=0, grow=self._views), "canvas")
        self._gap = panel(row(), width=SIDE_PANEL_WIDTH)
        self._gap.hide()
        self.setLayout(row(middle, self._gap, self.inspector, spacing=0, grow=middle))
        self.first_focus = self.canvas
        for view in (self.canvas, self.outline):
            self.inspector.commands.offer_on(view)

        QShortcut(QKeySequence.StandardKey.Find, self, self.toolbar.search.setFocus)
        self.toolbar.outline.toggled.connect(self._show_outline)
        self.toolbar.pruned.toggled.connect(self._show_tree)
        self.toolbar.size_curve.toggled.connect(self._offer_sizes)
        self.sizes.previewed.connect(self._preview)
        self.controller.changed.connect(self._show_tree_if_seen)
        self.inspector.held_out.errors_found.connect(self.toolbar.colour_menu.offer)
        self.inspector.policy.scale_found.connect(self.toolbar.colour_menu.offer)
        self.inspector.case.arrived.connect(self._light_case)
        self.viewer.scene_changed.connect(self._take_scene)
        self.viewer.selection_changed.connect(self._share_selection)
        document.selection_changed.connect(self._follow_selection)
        document.opened.connect(self._start_afresh)
        self.setFocus()

    def refresh(self, state: State) -> None:
        self.controller.follow(state)
        self._offer_sizes()
        self._show_tree()

    def receive(self, payload: object) -> None:
        """A row's position in the document's table, to follow down the tree."""
        if isinstance(payload, Integral):
            self.inspector.show_tab("case")
            self.inspector.case.follow_row(int(payload))

    def make_room(self, is_needed: bool) -> int:
        """Between the tree and the inspector, if the tree can still be seen."""
        fits = self.width() >= 3 * SIDE_PANEL_WIDTH + _SPARE_WIDTH
        self._gap.setVisible(is_needed and fits)
        return self.inspector.width() * fits

    def _offer_sizes(self) -> None:
        has_rows = self.document.has_rows
        self.sizes.setVisible(has_rows and self.toolbar.size_curve.isChecked())
        for action in (self.toolbar.size_curve, self.toolbar.pruned):
            action.setEnabled(has_rows)

    def _preview(self, model: Model | None) -> None:
        self._previewed = model
        if model:
            self.viewer.expand_if_untouched()
        self._show_tree()

    def _show_tree(self) -> None:
        model = self._previewed or (self.document.built.model if self.document.built else None)
        if model is None:
            return
        editor, has_ghosts = self.controller.editor_of(model.tree), self.toolbar.pruned.isChecked()
        wanted = model, has_ghosts, has_ghosts and editor
        if wanted == self._wanted:
            return
        self._wanted = wanted
        self.document.jobs.drop(self)
        if has_ghosts:
            show = partial(self.viewer.show_tree, model.tree)
            self.document.jobs.run(self, partial(_ghosts, model, editor), show)
        if not has_ghosts or not model.curve:
            self.viewer.show_tree(model.tree)

    def _show_tree_if_seen(self) -> None:
        if self.isVisible():
            self._show_tree()

    def _light_case(self, node: int) -> None:
        case = self.inspector.case.case
        if case and case.tree is self.viewer.tree:
            self.viewer.go_to(node)

    def _start_afresh(self) -> None:
        self._previewed, self._wanted = None, ()
        self.document.jobs.drop(self)
        self.viewer.clear()
        self.toolbar.search.clear()
        self.setFocus()

    def _show_outline(self, is_shown: bool) -> None:
        view = self.outline if is_shown else self.canvas
        self._views.setCurrentWidget(view)
        self.first_focus = view
        view.setFocus()
        self._count_shown()

    def _count_shown(self) -> None:
        scene = self.viewer.scene
        shown, total = (
            (int((~scene.is_ghost).sum()), int((~scene.diagram.is_ghost).sum())) if scene else (0, 0)
        )
        self.shown.setText(f"Showing {shown:,} of {total:,} nodes")
        for widget in (self.shown, self.expand):
            widget.setVisible(shown < total and not self.toolbar.outline.isChecked())
        # A small tree needs every line of height. A large one keeps the footer, so that folding moves nothing.
        is_large = total > _NODES_SHOWN_WHOLE
        self._footer.setVisible(is_large or bool(self.notes.text()))

    def _take_scene(self) -> None:
        tree = self.viewer.tree
        self.notes.setText(" ".join(tree.notes) if tree else "")
        self.advice.follow(self.notes.text())
        self._count_shown()
        # The document forgets a selection whose number has changed. The viewer has found the node again.
        if self.document.selected_node is not None:
            self._follow_selection()
        self._share_selection()
        if tree is not None:
            self.inspector.case.show_tree(tree)

    def _share_selection(self) -> None:
        self.inspector.show_node(self.viewer.tree, self.viewer.selected or 0)
        if self._is_current():
            self.document.select_node(self.viewer.selected)

    def _follow_selection(self) -> None:
        node = self.document.selected_node
        if not self._is_current() or node == self.viewer.selected:
            return
        if node is None:
            self.viewer.select(None)
        else:
            self.viewer.go_to(node, readable=True)

    def _is_current(self) -> bool:
        """Whether the viewer and the document number their nodes alike."""
        return self.viewer.tree is not None and self.viewer.tree is self.document.tree


def _ghosts(model: Model, editor: TreeEditor | None, progress: Progress) -> Ghosts | None:
    """From the tree that was pruned if it is at hand, or else by growing the pruned leaves again."""
    curve = None if model.is_edited else model.curve
    ghosts = Ghosts.between(model.tree, curve.path.full) if curve else None
    return ghosts or (Ghosts.between(model.tree, editor.unpruned(progress)) if editor else None)
