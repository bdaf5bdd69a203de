import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip

from desktop.canvas.diagram import Ghosts
from desktop.theme.colours import DARK, LIGHT
from desktop.theme.style import apply_theme
from dtengine.graph.digraph import to_networkx
from dtengine.graph.layout import Direction
from dtengine.tree.nodes import Cut
from tests.engine.graph.trees import category, chain, made, random_tree, titanic

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


def at(canvas, node):
    return canvas.point_of(node).toPoint()


def wheel(canvas, point, notches):
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(canvas, QWheelEvent(point, point, QPoint(), QPoint(0, 120 * notches), *nothing))


def tip_at(canvas, point):
    QApplication.sendEvent(canvas, QHelpEvent(QEvent.Type.ToolTip, point, canvas.mapToGlobal(point)))
    return QToolTip.text()


def without(tree, node):
    return tree.pruned(np.arange(len(tree)) == node, Cut.CHI2, 0.25)


def many_towns():
    towns = category("<b>town</b>", *(f"town {i}" for i in range(200)))
    entries = [(0, [[code] for code in range(150)] + [list(range(150, 200))]), *[[1, 2]] * 151]
    return made([towns], category("class", "a", "b"), entries)


def test_the_canvas_draws_the_graphs_own_layout(canvas_of):
    scene, graph = canvas_of(titanic()).viewer.scene, to_networkx(titanic(), "down")
    assert [graph.nodes[node]["pos"] for node in graph] == [(x, -y) for x, y in scene.centres]


def test_a_click_selects_a_node_and_lights_its_path(qtbot, canvas_of):
    canvas = canvas_of(titanic())
    qtbot.mouseClick(canvas, LEFT, pos=at(canvas, 4))
    assert canvas.viewer.selected == 4 and canvas.emphasis.path.tolist() == [0, 1, 3, 4]
    qtbot.mouseClick(canvas, LEFT, pos=QPoint(3, 3))
    assert canvas.viewer.selected is None


def test_wheel_and_pinch_zoom_at_the_pointer(canvas_of):
    canvas = canvas_of(titanic())
    point, zoom = canvas.point_of(3), canvas.viewer.camera.zoom
    wheel(canvas, point, 2)
    pinch = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice(), 2
    QApplication.sendEvent(canvas, QNativeGestureEvent(*pinch, point, point, point, 0.5, QPointF()))
    assert canvas.viewer.camera.zoom == pytest.approx(zoom * 1.25**2 * 1.5)
    assert (canvas.point_of(3) - point).manhattanLength() < 0.01


def test_dragging_pans_without_selecting_and_a_key_fits_again(qtbot, canvas_of):
    canvas = canvas_of(titanic())
    start, shift = at(canvas, 0), QPoint(120, 60)
    qtbot.mousePress(canvas, LEFT, pos=start)
    qtbot.mouseMove(canvas, start + shift)
    qtbot.mouseRelease(canvas, LEFT, pos=start + shift)
    assert at(canvas, 0) == start + shift and canvas.viewer.selected is None
    qtbot.keyClick(canvas, Key.Key_0)
    assert at(canvas, 0) == start


@pytest.mark.parametrize(
    ("direction", "keys"),
    [
        ("down", ["Down", "Down", "Left", "Down", "Right", "Up"]),
        ("right", ["Up", "Right", "Up", "Right", "Down", "Left"]),
    ],
)
def test_arrow_keys_walk_the_tree_as_it_lies(qtbot, canvas_of, settle, direction, keys):
    canvas, visited = canvas_of(titanic()), []
    canvas.viewer.set_direction(Direction(direction))
    settle()
    for key in keys:
        qtbot.keyClick(canvas, Key[f"Key_{key}"])
        visited.append(canvas.viewer.selected)
    assert visited == [0, 6, 1, 2, 3, 1]


def test_a_node_collapses_and_expands_where_it_stands(qtbot, canvas_of, settle):
    canvas = canvas_of(titanic())
    point = at(canvas, 1)
    qtbot.mouseDClick(canvas, LEFT, pos=point)
    settle()
    assert len(canvas.viewer.scene.nodes) == 7 and at(canvas, 1) == point
    qtbot.mouseClick(canvas, LEFT, pos=point + QPoint(0, round(48 * canvas.viewer.camera.zoom)))
    settle()
    assert len(canvas.viewer.scene.nodes) == 11 and at(canvas, 1) == point


@pytest.mark.parametrize("tree", [random_tree(3001), chain(300), many_towns()], ids=["bushy", "deep", "wide"])
def test_a_large_tree_opens_readable_and_any_node_can_be_reached(canvas_of, settle, tree):
    canvas, last = canvas_of(tree), len(tree) - 1
    assert canvas.viewer.camera.zoom >= 0.7 and canvas.rect().contains(at(canvas, 0))
    canvas.viewer.go_to(last)
    settle()
    scene = canvas.viewer.scene
    assert last in scene.diagram.real[scene.nodes] and canvas.rect().contains(at(canvas, last))


def test_the_minimap_appears_when_needed_and_moves_the_view(qtbot, canvas_of):
    canvas = canvas_of(titanic())
    assert not canvas.minimap.isVisible()
    wheel(canvas, canvas.point_of(2), 6)
    assert canvas.minimap.isVisible() and not canvas.rect().contains(at(canvas, 10))
    qtbot.mouseClick(canvas.minimap, LEFT, pos=QPoint(145, 60))
    assert canvas.rect().contains(at(canvas, 10))


def test_the_readers_place_outlasts_an_edit(canvas_of, settle):
    canvas = canvas_of(titanic())
    viewer = canvas.viewer
    viewer.toggle(7)
    settle()
    viewer.select(10)
    wheel(canvas, canvas.point_of(10), 1)
    point, zoom = at(canvas, 10), viewer.camera.zoom
    viewer.show_tree(without(titanic(), 1))
    settle()
    assert (viewer.selected, at(canvas, 6), viewer.camera.zoom) == (6, point, zoom)
    assert np.flatnonzero(viewer.scene.collapsed).tolist() == [3]

    viewer.show_tree(chain(2))
    settle()
    assert viewer.selected is None and not viewer.scene.collapsed.any()


def test_hovering_lists_every_category_as_plain_text(canvas_of):
    canvas = canvas_of(many_towns())
    canvas.viewer.go_to(151)
    tip = tip_at(canvas, at(canvas, 151) - QPoint(0, 30))
    assert "&lt;b&gt;town" in tip and all(f"town {i}" in tip for i in range(150, 200))


def test_a_ghost_gives_its_reason_and_selects_the_leaf_it_came_from(qtbot, canvas_of):
    tree = without(titanic(), 1)
    canvas = canvas_of(tree, Ghosts.between(tree, titanic()))
    scene = canvas.viewer.scene
    assert scene.nodes[scene.is_ghost].tolist() == [2, 3] and scene.diagram.title(1) == "survived"
    point = QPointF(*canvas.viewer.camera.to_view(scene.centres[2])).toPoint()
    assert "p = 0.25" in tip_at(canvas, point)
    qtbot.mouseClick(canvas, LEFT, pos=point)
    assert canvas.viewer.selected == 1
    qtbot.mouseClick(canvas, LEFT, pos=at(canvas, 6))
    assert canvas.viewer.selected == 6


def test_a_tree_that_is_not_a_pruning_has_no_ghosts():
    moved = titanic()
    moved.nodes.threshold[3] = 40
    assert Ghosts.between(moved, titanic()) is None and Ghosts.between(chain(2), titanic()) is None


def test_the_canvas_follows_the_theme(canvas_of):
    canvas = canvas_of(titanic())
    assert canvas.grab().toImage().pixelColor(at(canvas, 0) - QPoint(0, 21)).name() == LIGHT.surface
    apply_theme("dark")
    assert canvas.grab().toImage().pixelColor(at(canvas, 0) - QPoint(0, 21)).name() == DARK.surface
