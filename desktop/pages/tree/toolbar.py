"""The controls above the canvas."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QSizePolicy, QToolButton, QWidget

from desktop.canvas.canvas import KEYS_HELP, TreeCanvas
from desktop.canvas.colouring import Scale, by_cost
from desktop.canvas.legend import LINE_HEIGHT, Legend
from desktop.canvas.pictures import Picture
from desktop.canvas.presenters import presenter_of
from desktop.canvas.viewer import ZOOM_STEP
from desktop.dialogs.files import PICTURES, ask_where_to_save
from desktop.document.document import Document
from desktop.jobs import Jobs
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.layout import column, panel, row
from desktop.widgets.menu import Menu, offer_actions
from desktop.widgets.text import Label, plain_caption
from dtengine.graph.labels import find_nodes
from dtengine.graph.layout import Direction
from dtengine.tree.tree import Tree

_ZOOM_WIDTH = 50
_CONTROLS_WIDTH, _WIDTH_FOR_ZOOM, _LEAST_LEGEND = 545, 560, 200
_LONGEST_CAPTION = 60
_NONE = np.empty(0, np.intp)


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
        self.fans = self.view_menu.addAction("Join cuts into ranges")
        self.fans.setToolTip(
            "Show consecutive cuts of one attribute as one fan. Node numbers stay as they are."
        )
        self.fans.setCheckable(True)
        self.fans.setChecked(viewer.fans)
        self.fans.toggled.connect(viewer.set_fans)
        self.pruned = self.view_menu.addAction("Show pruned branches")
        self.pruned.setToolTip("Draw faintly what pruning removed. Hover over a branch for the reason.")
        self.pruned.setCheckable(True)
        self.size_curve = self.view_menu.addAction("Show the size curve")
        self.size_curve.setToolTip("How well the tree does against the number of leaves, to drag")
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
        zooming = (self.zoom_out, self.zoom, self.zoom_in, self.fit)
        self._of_canvas = (colour, view, self.sideways, *zooming)
        self._beside, self._beneath = panel(row()), column()
        left = (self.search, self.search.tally, 8, self._beside)
        right = (colour, view, self.sideways, self.outline, 8, *zooming)
        controls = row(*left, *right, spacing=5, grow=self._beside)
        self.setLayout(column(controls, self._beneath, margins=(16, 8, 16, 2), spacing=2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._place_legend()

        self.legend.changed.connect(self._place_legend)
        viewer.camera_changed.connect(self._show_zoom)
        self.outline.toggled.connect(self._suit_outline)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for control in (self.zoom_out, self.zoom, self.zoom_in):
            control.setVisible(self.width() >= _WIDTH_FOR_ZOOM)
        self._place_legend()

    def _place_legend(self) -> None:
        """Among the controls if it fits there, and else on lines of its own, so that every class is named."""
        room = self.width() - _CONTROLS_WIDTH
        fits = room >= _LEAST_LEGEND and self.legend.height_at(room) == LINE_HEIGHT
        home = self._beside.layout() if fits else self._beneath
        assert home
        self.legend.setFixedHeight(LINE_HEIGHT if fits else self.legend.height_at(max(self.width() - 32, 1)))
        if home.indexOf(self.legend) < 0:
            home.addWidget(self.legend)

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


class PictureActions:
    def __init__(self, canvas: TreeCanvas, document: Document) -> None:
        self._canvas, self._document = canvas, document
        self.copy = QAction("Copy picture", canvas, toolTip="Copy the tree as it is now opened and coloured")
        self.save = QAction("Save picture…", canvas, toolTip="Save the tree as PNG, SVG or PDF")
        self.copy.triggered.connect(self._copy)
        self.save.triggered.connect(self._ask_where)

    def picture(self) -> Picture | None:
        scene = self._canvas.viewer.scene
        return Picture(scene, self._canvas.scale) if scene else None

    def _copy(self) -> None:
        if picture := self.picture():
            jobs, clipboard = self._document.jobs, QGuiApplication.clipboard()
            jobs.run(self, lambda _: picture.image(), clipboard.setImage, "Copying the picture")

    def _ask_where(self) -> None:
        if picture := self.picture():

            def save(path: Path) -> None:
                self._document.jobs.write(path, lambda _: picture.save(path))

            ask_where_to_save(self._canvas, self._document.state, "picture", PICTURES, save)


class ColourMenu(Menu):
    """The choice outlasts a new tree, for as long as that tree can be coloured that way."""

    def __init__(self, canvas: TreeCanvas, legend: Legend, parent: QWidget) -> None:
        super().__init__(parent)
        self._canvas, self._legend = canvas, legend
        self._chosen = ""
        self._offered: dict[str, tuple[Tree, Scale]] = {}
        self._group = QActionGroup(self)
        canvas.viewer.scene_changed.connect(self._apply)
        self.aboutToShow.connect(self._list)

    def offer(self, tree: Tree, scale: Scale) -> None:
        """List a scale under its title whenever this tree is on screen."""
        self._offered = {title: each for title, each in self._offered.items() if each[0] is tree}
        self._offered[scale.title] = tree, scale
        self._apply()

    def _scales(self, tree: Tree) -> dict[str, Callable[[], Scale | None]]:
        presenter = presenter_of(tree)
        scales: dict[str, Callable[[], Scale | None]] = {presenter.prediction_name: presenter.scale}
        for title, (owner, scale) in self._offered.items():
            if owner is tree:
                scales[title] = partial(replace, scale)
        if tree.costs:
            scales["Cost to reach"] = partial(by_cost, tree)
        return scales | presenter.other_scales()

    def _list(self) -> None:
        self.clear()
        tree = self._canvas.viewer.tree
        for position, caption in enumerate(self._scales(tree) if tree else ()):
            action = self.addAction(plain_caption(caption[:_LONGEST_CAPTION]), partial(self._choose, caption))
            action.setCheckable(True)
            action.setActionGroup(self._group)
            action.setChecked(position == 0 or caption == self._chosen)

    def _choose(self, caption: str) -> None:
        self._chosen = caption
        self._apply()

    def _apply(self) -> None:
        if tree := self._canvas.viewer.tree:
            self._canvas.set_scale(self._scales(tree).get(self._chosen, lambda: None)())
            self._legend.describe(tree, self._canvas.scale)


class SearchBox(QLineEdit):
    """Marks the nodes that mention its text, and Enter visits them in turn."""

    def __init__(self, canvas: TreeCanvas, jobs: Jobs) -> None:
        super().__init__(placeholderText="Find in the tree", clearButtonEnabled=True)
        self.tally = Label(look="small")
        """Says how many were found. The toolbar places it."""
        self._canvas, self._jobs = canvas, jobs
        self._matches = _NONE
        self._visited: int | None = None
        self._steps_owed = 0
        self.setFixedWidth(140)
        self.setAccessibleName("Find in the tree")
        self.setToolTip(
            "Mark the nodes that mention this. Enter goes to the next, Shift+Enter to the previous."
        )
        self.setStyleSheet("QToolButton { padding: 0; min-height: 0; border: none; }")
        self.tally.hide()
        self.textChanged.connect(self._search)
        canvas.viewer.scene_changed.connect(self._follow_scene)
        self._tree = canvas.viewer.tree

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self.clear()
            self._canvas.setFocus()
        else:
            super().keyPressEvent(event)

    def _follow_scene(self) -> None:
        if self._canvas.viewer.tree is self._tree:
            self._canvas.set_matches(self._matches)
        else:
            self._search()

    def _search(self) -> None:
        tree, text = self._canvas.viewer.tree, self.text()
        self._tree, self._matches, self._steps_owed = tree, _NONE, 0
        if tree is not None and text.strip():
            self._jobs.run(self, lambda progress: find_nodes(tree, text, progress), self._found)
        else:
            self._jobs.drop(self)
            self._found(_NONE)

    def _found(self, matches: NDArray[np.intp]) -> None:
        self._matches, self._visited = matches, None
        self._canvas.set_matches(matches)
        self.tally.setText(f"{len(matches):,} found" if len(matches) else "None found")
        self.tally.setVisible(bool(self.text().strip()))
        if self._steps_owed:
            self._step(self._steps_owed)

    def _step(self, step: int) -> None:
        self._steps_owed = step if self._jobs.is_running(self) else 0
        if len(self._matches):
            position = min(step, 0) if self._visited is None else self._visited + step
            self._visited = position % len(self._matches)
            self.tally.setText(f"{self._visited + 1:,} of {len(self._matches):,}")
            self._canvas.viewer.go_to(int(self._matches[self._visited]), readable=True)
