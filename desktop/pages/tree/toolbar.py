"""The controls above the canvas."""

from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from desktop.canvas.canvas import TreeCanvas
from desktop.canvas.keys import KEYS_HELP
from desktop.canvas.legend import Legend
from desktop.canvas.viewer import ZOOM_STEP
from desktop.document.document import Document
from desktop.pages.tree.colour_menu import ColourMenu
from desktop.pages.tree.picture_actions import PictureActions
from desktop.pages.tree.search import SearchBox
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.layout import row
from desktop.widgets.menu import Menu, offer_actions
from dtengine.graph.layout import Direction

_ZOOM_WIDTH = 62


class Toolbar(QWidget):
    def __init__(self, canvas: TreeCanvas, document: Document) -> None:
        super().__init__()
        self._viewer = viewer = canvas.viewer
        self.search, self.legend = SearchBox(canvas, document.jobs), Legend()
        self.colour_menu, self.view_menu = ColourMenu(canvas, self.legend, self), Menu(self)
        self.view_menu.setToolTipsVisible(True)
        self.expand_all = self.view_menu.addAction("Expand all", viewer.expand_all)
        self.expand_all.setToolTip(
            "Show every node. Double-click a node to collapse or expand just that one."
        )
        self.show_top = self.view_menu.addAction("Show the top levels", viewer.show_top)
        self.show_top.setToolTip("Show as much of the top of the tree as can be read at once")
        self.view_menu.addSeparator()
        self.pruned = self.view_menu.addAction("Show pruned branches")
        self.pruned.setToolTip("Draw faintly what pruning removed. Hover over a branch for the reason.")
        self.pruned.setCheckable(True)
        self.size_curve = self.view_menu.addAction("Show the size curve")
        self.size_curve.setToolTip("Accuracy against the number of leaves, to drag")
        self.size_curve.setCheckable(True)
        self.size_curve.setChecked(True)
        self.pictures = PictureActions(canvas, document)
        self.view_menu.addSeparator()
        self.view_menu.addActions([self.pictures.copy, self.pictures.save])
        canvas.addActions(self.view_menu.actions())
        offer_actions(canvas)

        self.sideways = icon_button("tree-structure", "Lay the tree out from left to right", self._turn)
        self.outline = icon_button("list-dashes", "Show the tree as an outline")
        self.sideways.setCheckable(True)
        self.outline.setCheckable(True)
        self.zoom_out = icon_button("minus", "Zoom out (−)", lambda: viewer.zoom_by(1 / ZOOM_STEP))
        self.zoom_in = icon_button("plus", "Zoom in (+)", lambda: viewer.zoom_by(ZOOM_STEP))
        self.zoom = button(
            "100%", "Zoom to full size", lambda: viewer.zoom_by(1 / viewer.camera.zoom), "flat"
        )
        self.zoom.setFixedWidth(_ZOOM_WIDTH)
        self.zoom.setStyleSheet("padding: 5px 0")
        self.fit = button("Fit", f"Fit the tree in the view.\n{KEYS_HELP}", viewer.fit)

        colour = _menu_button("palette", "Choose what the colours stand for", self.colour_menu)
        view = _menu_button("eye", "Expand the tree, show pruned branches, or save a picture", self.view_menu)
        self._of_canvas = (colour, view, self.sideways, self.zoom_out, self.zoom, self.zoom_in, self.fit)
        left = (self.search, self.search.tally, 8, self.legend)
        right = (
            colour,
            view,
            self.sideways,
            self.outline,
            8,
            self.zoom_out,
            self.zoom,
            self.zoom_in,
            self.fit,
        )
        self.setLayout(row(*left, *right, margins=(16, 12, 16, 6), spacing=5, grow=self.legend))
        viewer.camera_changed.connect(self._show_zoom)
        self.outline.toggled.connect(self._suit_outline)

    def _turn(self) -> None:
        self._viewer.set_direction(Direction.RIGHT if self.sideways.isChecked() else Direction.DOWN)

    def _show_zoom(self) -> None:
        percent = self._viewer.camera.zoom * 100
        self.zoom.setText(f"{percent:.0f}%" if percent >= 1 else f"{percent:.1g}%")

    def _suit_outline(self, is_shown: bool) -> None:
        for control in self._of_canvas:
            control.setEnabled(not is_shown)


def _menu_button(icon_name: str, tip: str, menu: QMenu) -> QToolButton:
    made = icon_button(icon_name, tip)
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return made
