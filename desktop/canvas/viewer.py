"""Where the reader is in a tree: what is open, selected and in view. The canvas shows it and drives it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from desktop.canvas.camera import BRIEF_ZOOM, MARGIN, Camera
from desktop.canvas.diagram import Diagram, Ghosts
from desktop.canvas.scene import Scene
from desktop.jobs import Jobs
from dtengine.edit.changes import nearest_counterpart
from dtengine.graph.layout import Direction, readable_top, tidy_layout
from dtengine.graph.sizes import Sizes
from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.tree.tree import Tree

_MOST_TRIED = 4
_FILLED_ZOOM, _NARROW_ZOOM = 0.72, 0.88
_MOST_LEAVES_NARROWED = 20
ZOOM_STEP = 1.25
_READING_ZOOM = 0.8
_MOST_OPENED_AT_ONCE = 15


def arrange(
    tree: Tree,
    ghosts: Ghosts | None,
    fans: bool,
    direction: Direction,
    room: tuple[float, float],
    earlier: Diagram | None,
    collapsed: Flags | None,
    selected: int | None,
) -> tuple[Scene, Ints | None]:
    """Makes the next scene from the one on screen, on a worker, so that the reader keeps their place.

    `collapsed` is of the earlier diagram's nodes; with None the top levels are opened to suit the room.

    `selected` is a real node of the earlier diagram, which is then opened too.
    Also gives where each drawn node of the earlier diagram is in this one, or -1. None for an unrelated tree.
    """
    moved: Ints | None = None
    if earlier and earlier.tree is tree and earlier.ghosts is ghosts and earlier.fans == fans:
        diagram, moved = earlier, np.arange(len(earlier.drawn), dtype=np.int32)
    else:
        diagram = Diagram(tree, ghosts, fans)
        if earlier and earlier.tree.target.name == tree.target.name:
            moved = earlier.counterparts_in(diagram)

    sizes = _sizes_for(diagram, direction, room)
    # Pruned branches start one level deep, since there can be thousands.
    folds = diagram.is_ghost.copy()
    if earlier is None or collapsed is None or moved is None:
        solid = np.flatnonzero(~diagram.is_ghost)
        folds[solid] = _first_folds(tree if ghosts else diagram.drawn, direction, sizes.at(solid), room)
        if earlier and moved is not None and selected is not None:
            node = nearest_counterpart(earlier.drawn, moved, earlier.from_real[selected])
            folds[diagram.drawn.shape.path(node)[: -1 if tree is earlier.tree else None]] = False
            folds |= diagram.is_ghost
    else:
        alike = (moved >= 0) & (earlier.is_ghost == diagram.is_ghost[moved])
        # Backward, so that where several nodes become one fan, its top decides.
        folds[moved[alike][::-1]] = collapsed[alike][::-1]
    return Scene(diagram, direction, folds, sizes), moved


def _sizes_for(diagram: Diagram, direction: Direction, room: tuple[float, float]) -> Sizes:
    """Narrow cards, if those let a small tree be shown larger."""
    tree = diagram.drawn
    if tree.n_leaves > _MOST_LEAVES_NARROWED:
        return diagram.sizes
    across, down = np.divide(room, tidy_layout(tree, direction, sizes=diagram.sizes).extent)
    return diagram.sizes.narrowed(tree) if across < min(down, _NARROW_ZOOM) else diagram.sizes


def _first_folds(tree: Tree, direction: Direction, sizes: Sizes, room: tuple[float, float]) -> Flags:
    """A small tree whole. Of a larger one its readable top, and then whatever opens into the room left."""

    def extent(folds: Flags) -> Floats:
        return tidy_layout(tree, direction, folds, sizes).extent

    folds = readable_top(tree, direction, sizes, room)
    most = np.maximum(extent(folds), np.divide(room, _FILLED_ZOOM))
    in_view = np.flatnonzero(folds & ~tree.shape.beneath(folds))
    for node in in_view[np.argsort(tree.shape.depth[in_view], kind="stable")][:_MOST_TRIED]:
        folds[node] = False
        folds[node] = (extent(folds) > most).any()
    return folds


class Viewer(QObject):
    """Node numbers are those of the real tree. Places are the scene's."""

    scene_changed = Signal()
    camera_changed = Signal()
    selection_changed = Signal()

    def __init__(self, jobs: Jobs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.scene: Scene | None = None
        self.camera = Camera.fitting(np.ones(2), np.array((800.0, 600.0)))
        self.selected: int | None = None
        self.direction, self.fans = Direction.DOWN, True
        self._wanted: tuple[Tree, Ghosts | None] | None = None
        self._collapsed: Flags | None = None
        """Of the scene's drawn nodes. None until the reader has opened, closed or moved anything."""
        self._is_fitted = True
        self._anchor: int | None = None
        """The place that should stay where it is when the next scene arrives."""
        self._must_reveal = False

    @property
    def tree(self) -> Tree | None:
        """The tree on screen, which lags a moment behind `show_tree`."""
        return self.scene.diagram.tree if self.scene else None

    def show_tree(self, tree: Tree, ghosts: Ghosts | None = None) -> None:
        if (tree, ghosts) != self._wanted:
            self._wanted = tree, ghosts
            self._rearrange()

    def clear(self) -> None:
        self._jobs.drop(self)
        self.scene = self.selected = self._wanted = self._collapsed = self._anchor = None
        self.scene_changed.emit()

    def set_direction(self, direction: Direction) -> None:
        self.direction = direction
        self._rearrange()

    def set_fans(self, fans: bool) -> None:
        self.fans = fans
        self._rearrange()

    def select(self, node: int | None) -> None:
        """A node that the tree on screen does not have selects nothing."""
        if node is not None and not (self.tree and 0 <= node < len(self.tree)):
            node = None
        if node != self.selected:
            self.selected = node
            self.selection_changed.emit()

    def go_to(self, node: int, readable: bool = False) -> None:
        """Select a node and bring it into view, opening whatever hides it."""
        self.select(node)
        if self.scene is None or self.selected != node:
            return
        place = self.scene.place_of(node)
        if readable and self.camera.zoom < BRIEF_ZOOM:
            closer = replace(self.camera, zoom=_READING_ZOOM)
            self.move(closer.holding(self.scene.centres[place], closer.view / 2))
        drawn = self.scene.diagram.from_real[node]
        if self.scene.nodes[place] == drawn:
            self._bring_into_view(place)
        else:
            self._must_reveal = True
            self._folds()[self.scene.diagram.drawn.shape.path(drawn)[:-1]] = False
            self._rearrange(place)

    def toggle(self, place: int) -> None:
        """Collapse a node, or expand it: all the way if little is beneath, or else one level."""
        assert self.scene
        shape, node, folds = self.scene.diagram.drawn.shape, int(self.scene.nodes[place]), self._folds()
        if shape.is_leaf[node]:
            return
        folds[node] = not folds[node]
        if not folds[node] and shape.end[node] - node <= _MOST_OPENED_AT_ONCE:
            folds[node : shape.end[node]] = False
        elif not folds[node] and not folds[node : shape.end[node]].any():
            folds[shape.children(node)] = True
        self._is_fitted = False
        self._rearrange(place)

    def expand_all(self) -> None:
        if self.scene:
            self._folds()[:] = self.scene.diagram.is_ghost
            self._is_fitted = True
            self._rearrange()

    def expand_if_untouched(self) -> None:
        """Show the whole tree, unless the reader has already arranged the view."""
        if self._collapsed is None:
            self.expand_all()

    def show_top(self) -> None:
        self._collapsed, self._is_fitted = None, True
        self._rearrange()

    def move(self, camera: Camera) -> None:
        if self.scene:
            self._folds()
            self._is_fitted = False
            self._set_camera(camera)

    def zoom_by(self, factor: float, at: Floats | None = None) -> None:
        self.move(self.camera.zoomed(self.camera.zoom * factor, self._focus_point() if at is None else at))

    def fit(self) -> None:
        self._is_fitted = True
        self._set_camera(Camera.fitting(self.camera.extent, self.camera.view))

    def resize(self, view: Floats) -> None:
        self._set_camera(replace(self.camera, view=view))
        if self._is_fitted:
            self.fit()
        if self._collapsed is None:
            self._rearrange()

    def _set_camera(self, camera: Camera) -> None:
        self.camera = camera
        self.camera_changed.emit()

    def _folds(self) -> Flags:
        """The collapsed nodes, which from now on are the reader's own."""
        assert self.scene
        if self._collapsed is None:
            self._collapsed = self.scene.collapsed.copy()
        return self._collapsed

    def _focus_point(self) -> Floats:
        """The selected node if it is in view, else the middle."""
        view = self.camera.view
        if self.scene and self.selected is not None:
            point = self.camera.to_view(self.scene.centres[self.scene.place_of(self.selected)])
            if ((point >= 0) & (point <= view)).all():
                return point
        return view / 2

    def _bring_into_view(self, place: int) -> None:
        assert self.scene
        camera, point = self.camera, self.scene.centres[place]
        size = self.scene.sizes[place] * camera.card_scale
        if (np.abs(camera.to_view(point) - camera.view / 2) > (camera.view - size) / 2).any():
            self.move(camera.showing(point, size))

    def _rearrange(self, anchor: int | None = None) -> None:
        if self._wanted is None:
            return
        self._anchor = anchor
        width, height = self.camera.view - 2 * MARGIN
        earlier = self.scene.diagram if self.scene else None
        collapsed = None if self._collapsed is None else self._collapsed.copy()
        request = (
            *self._wanted,
            self.fans,
            self.direction,
            (width, height),
            earlier,
            collapsed,
            self.selected,
        )
        self._jobs.run(self, lambda _: arrange(*request), lambda arranged: self._arrive(*arranged))

    def _arrive(self, scene: Scene, moved: Ints | None) -> None:
        old = self.scene
        camera = replace(self.camera, extent=scene.layout.extent)
        if old is None or moved is None:
            self._collapsed, self.selected, self._is_fitted = None, None, True
        else:
            camera = self._keeping_place(camera, old, scene, moved)
        if self._collapsed is not None:
            self._collapsed = scene.collapsed.copy()
        if (
            old
            and moved is not None
            and self.selected is not None
            and old.diagram.tree is not scene.diagram.tree
        ):
            node = nearest_counterpart(old.diagram.drawn, moved, old.diagram.from_real[self.selected])
            self.selected = scene.diagram.nearest_real(node)
        self.scene, self.camera = scene, camera
        if self._is_fitted:
            self.camera = Camera.fitting(camera.extent, camera.view)
        if self._collapsed is None and self.camera.zoom < BRIEF_ZOOM:
            # A root with very many branches is better read in part than seen whole.
            at = np.where(np.arange(2) == scene.along, scene.sizes[0] / 2 + MARGIN, camera.view / 2)
            self.camera = replace(self.camera, zoom=_READING_ZOOM).holding(scene.centres[0], at)
        if self._must_reveal and self.selected is not None:
            self._bring_into_view(scene.place_of(self.selected))
        self._must_reveal = False
        self.scene_changed.emit()
        self.camera_changed.emit()

    def _keeping_place(self, camera: Camera, old: Scene, new: Scene, moved: Ints) -> Camera:
        """The camera that leaves the anchor, or else the node nearest the reader's eye, where it was."""
        points, anchor = self.camera.to_view(old.centres), self._anchor
        if anchor is None:
            distances = np.hypot(*(points - self._focus_point()).T)
            anchor = int(np.where(moved[old.nodes] >= 0, distances, np.inf).argmin())
        place = new.layout.place_of(nearest_counterpart(old.diagram.drawn, moved, old.nodes[anchor]))
        return camera.holding(new.centres[place], np.clip(points[anchor], 0, camera.view))
