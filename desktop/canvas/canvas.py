"""The widget that shows a tree, and turns the pointer and keys into moves of its viewer."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QGestureEvent, QPinchGesture, QToolTip, QWidget

from desktop.canvas.camera import Camera
from desktop.canvas.cards import centred
from desktop.canvas.colouring import Scale
from desktop.canvas.diagram import node_lines
from desktop.canvas.painter import Emphasis, TreePainter
from desktop.canvas.presenters import presenter_of
from desktop.canvas.scene import Scene
from desktop.canvas.viewer import ZOOM_STEP, Viewer
from desktop.theme.colours import colours
from desktop.widgets.text import plain_tip
from dtengine.kernels.compiled import Floats

_WHEEL_NOTCH = 120
_MINIMAP_INSET = 14
KEYS_HELP = (
    "Arrow keys walk the tree, and with Shift move the view. Space collapses or expands a node. "
    "Home goes to the root. + and − zoom, and 0 fits the tree."
)

_Key = Qt.Key
_ARROWS: dict[int, tuple[int, int]] = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, -1),
    _Key.Key_Down: (0, 1),
}
_PAN_STEP = 80.0
_MINIMAP_SIZE = (168, 104)
_MINIMAP_MARGIN, _SMALLEST_FRAME = 9.0, 6.0


class TreeCanvas(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.viewer = viewer
        self.minimap = Minimap(viewer, self)
        self.scale: Scale | None = None
        self.emphasis = Emphasis()
        self._tree_painter: TreePainter | None = None
        self._pressed_at: Floats | None = None
        self._is_dragging = False
        self.setObjectName("tree-canvas")
        self.setAccessibleName("Tree")
        self.setAccessibleDescription(KEYS_HELP)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(240, 160)
        self.grabGesture(Qt.GestureType.PinchGesture)
        viewer.scene_changed.connect(self._take_scene)
        viewer.selection_changed.connect(self._light_path)
        viewer.camera_changed.connect(self.update)

    def set_scale(self, scale: Scale | None) -> None:
        """Colour the tree on screen by a scale, or with None by its predictions, as a new tree starts."""
        scene = self.viewer.scene
        self.scale = scale or (presenter_of(scene.diagram.tree).scale() if scene else None)
        self._tree_painter = TreePainter(scene, self.scale, colours()) if scene else None
        self.minimap.set_painter(self._tree_painter)
        self.update()

    def set_matches(self, nodes: NDArray[np.intp]) -> None:
        if self.viewer.scene:
            self._emphasise(matches=np.unique(self.viewer.scene.places_of(nodes)))

    def set_rings(self, rings: Iterable[tuple[NDArray[np.intp], QPen]]) -> None:
        """Draw round these nodes with these pens, until the scene changes."""
        if scene := self.viewer.scene:
            self._emphasise(rings=tuple((np.unique(scene.places_of(nodes)), pen) for nodes, pen in rings))

    def point_of(self, node: int) -> QPointF:
        """Where a node of the real tree is in the widget."""
        scene = self.viewer.scene
        assert scene
        return QPointF(*self.viewer.camera.to_view(scene.centres[scene.place_of(node)]))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._tree_painter and self._tree_painter.palette.colours is not colours():
            self.set_scale(self.scale)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().canvas))
            if self._tree_painter:
                self._tree_painter.paint(painter, self.viewer.camera, self.emphasis)

    def resizeEvent(self, event: QResizeEvent) -> None:
        corner = self.size() - self.minimap.size()
        self.minimap.move(corner.width() - _MINIMAP_INSET, corner.height() - _MINIMAP_INSET)
        self.viewer.resize(np.array((self.width(), self.height()), float))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a touchpad pan, since a pinch zooms there."""
        is_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.pixelDelta().isNull()
        if is_touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.viewer.move(self.viewer.camera.panned(_array(QPointF(event.pixelDelta()))))
        elif event.angleDelta().y():
            self.viewer.zoom_by(
                ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH), _array(event.position())
            )
        else:
            self.viewer.move(self.viewer.camera.panned(_array(QPointF(event.angleDelta()))))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._is_dragging = _array(event.position()), False
        scene, place = self.viewer.scene, self._place_at(self._pressed_at)
        if event.button() == Qt.MouseButton.RightButton and scene and place is not None:
            # The menu that follows is about this node.
            self.viewer.select(scene.diagram.nearest_real(scene.nodes[place]))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = _array(event.position())
        if self._pressed_at is None or not event.buttons():
            self._hover(self._place_at(point))
        elif self._is_dragging or np.abs(point - self._pressed_at).sum() >= QApplication.startDragDistance():
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewer.move(self.viewer.camera.panned(point - self._pressed_at))
            self._pressed_at, self._is_dragging = point, True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point, is_click = _array(event.position()), self._pressed_at is not None and not self._is_dragging
        self._pressed_at, scene, place = None, self.viewer.scene, self._place_at(point)
        self._hover(place)
        if not is_click or scene is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if place is not None and self._is_on_handle(place, point):
            self.viewer.toggle(place)
        else:
            self.viewer.select(None if place is None else scene.diagram.nearest_real(scene.nodes[place]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = _array(event.position())
        if (place := self._place_at(point)) is None:
            self.viewer.zoom_by(2.0, point)
        elif not self._is_on_handle(place, point):
            self.viewer.toggle(place)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(press_key(self.viewer, event))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            scene, place = self.viewer.scene, self._place_at(_array(QPointF(event.pos())))
            lines = node_lines(scene.diagram, int(scene.nodes[place])) if scene and place is not None else []
            QToolTip.showText(event.globalPos(), plain_tip("\n".join(lines)), self)
        elif (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.viewer.zoom_by(1 + event.value(), _array(event.position()))
        elif isinstance(event, QGestureEvent) and isinstance(
            pinch := event.gesture(Qt.GestureType.PinchGesture), QPinchGesture
        ):
            self.viewer.zoom_by(pinch.scaleFactor(), _array(self.mapFromGlobal(pinch.centerPoint())))
        else:
            return super().event(event)
        return True

    def _take_scene(self) -> None:
        shown = self._tree_painter.scene.diagram.tree if self._tree_painter else None
        self.emphasis = Emphasis()
        self.set_scale(self.scale if shown is self.viewer.tree else None)
        self._light_path()

    def _light_path(self) -> None:
        scene, node = self.viewer.scene, self.viewer.selected
        path = scene.layout.shape.path(scene.place_of(node)) if scene and node is not None else []
        self._emphasise(path=np.array(path, np.intp))

    def _hover(self, place: int | None) -> None:
        self.setCursor(Qt.CursorShape.OpenHandCursor if place is None else Qt.CursorShape.PointingHandCursor)
        if place != self.emphasis.hovered:
            self._emphasise(hovered=place)

    def _emphasise(self, **changes: Any) -> None:
        self.emphasis = replace(self.emphasis, **changes)
        self.update()

    def _place_at(self, point: Floats) -> int | None:
        return self._tree_painter.place_at(self.viewer.camera, point) if self._tree_painter else None

    def _is_on_handle(self, place: int, point: Floats) -> bool:
        assert self._tree_painter
        return self._tree_painter.is_on_handle(self.viewer.camera, place, point)


def _array(point: QPointF) -> Floats:
    return np.array((point.x(), point.y()))


def press_key(viewer: Viewer, event: QKeyEvent) -> bool:
    """Do what a key asks, and say whether it meant anything."""
    if (scene := viewer.scene) is None:
        return False
    if arrow := _ARROWS.get(event.key()):
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            viewer.move(viewer.camera.panned(np.array(arrow) * -_PAN_STEP))
        else:
            viewer.go_to(0 if viewer.selected is None else _walked(scene, viewer.selected, arrow))
        return True
    commands: list[tuple[tuple[int, ...], Callable[[], None]]] = [
        ((_Key.Key_Plus, _Key.Key_Equal), lambda: viewer.zoom_by(ZOOM_STEP)),
        ((_Key.Key_Minus,), lambda: viewer.zoom_by(1 / ZOOM_STEP)),
        ((_Key.Key_0, _Key.Key_F), viewer.fit),
        ((_Key.Key_Home,), lambda: viewer.go_to(0)),
        ((_Key.Key_Escape,), lambda: viewer.select(None)),
        ((_Key.Key_Space, _Key.Key_Return), lambda: viewer.toggle(scene.place_of(viewer.selected or 0))),
    ]
    for keys, command in commands:
        if event.key() in keys:
            command()
            return True
    return False


def _walked(scene: Scene, node: int, arrow: tuple[int, int]) -> int:
    """The node next to this one, as they lie on screen. Going down takes the fullest branch."""
    diagram, place = scene.diagram, scene.place_of(node)
    if step := arrow[scene.across]:
        return int(diagram.real[scene.nodes[scene.beside(place, step)]])
    drawn, node = diagram.drawn, int(scene.nodes[place])
    if arrow[scene.along] < 0:
        return int(diagram.real[max(drawn.shape.parent[node], 0)])
    children = [child for child in drawn.shape.children(node) if not diagram.is_ghost[child]]
    return int(diagram.real[max(children, key=lambda child: drawn.counts[child], default=node)])


class Minimap(QWidget):
    """The whole tree in small, with a frame around the part in view. Click or drag in it to go there."""

    def __init__(self, viewer: Viewer, parent: QWidget) -> None:
        super().__init__(parent)
        self._viewer = viewer
        self._tree_painter: TreePainter | None = None
        self._overview: QPixmap | None = None
        self.setFixedSize(*_MINIMAP_SIZE)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("The whole tree. Click or drag to move the view.")
        self.hide()
        viewer.camera_changed.connect(self._follow)

    def set_painter(self, tree_painter: TreePainter | None) -> None:
        self._tree_painter, self._overview = tree_painter, None
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._tree_painter is None:
            return
        if self._overview is None or self._overview.devicePixelRatio() != self.devicePixelRatio():
            self._overview = self._painted(self._tree_painter)
        own, main, accent = self._camera(), self._viewer.camera, self._tree_painter.palette.accent
        size = np.maximum(main.view / main.scale * own.scale, _SMALLEST_FRAME)
        frame = centred(*own.to_view(main.centre), *size) & QRectF(self.rect()).adjusted(2, 2, -2, -2)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._overview)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(accent, 1.5))
            painter.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 28))
            painter.drawRoundedRect(frame, 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        main, point = self._viewer.camera, _array(event.position())
        self._viewer.move(main.holding(self._camera().to_layout(point), main.view / 2))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def _camera(self) -> Camera:
        return Camera.fitting(self._viewer.camera.extent, np.array(_MINIMAP_SIZE, float), _MINIMAP_MARGIN)

    def _painted(self, tree_painter: TreePainter) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatio())
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(tree_painter.palette.edge)
            painter.setBrush(tree_painter.palette.surface)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            tree_painter.paint_overview(painter, self._camera())
        return pixmap

    def _follow(self) -> None:
        """Hidden while the whole tree is in view, when it would only cover nodes."""
        camera = self._viewer.camera
        start, end = camera.to_view(np.zeros(2)), camera.to_view(camera.extent)
        is_whole = (start >= 0).all() and (end <= camera.view).all()
        self.setVisible(self._tree_painter is not None and not is_whole)
        self.update()
