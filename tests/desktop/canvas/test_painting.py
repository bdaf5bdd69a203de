from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter

from desktop.canvas.camera import Camera
from desktop.canvas.colouring import by_error, by_share
from desktop.canvas.diagram import Diagram
from desktop.canvas.painter import Emphasis, TreePainter
from desktop.canvas.pictures import Picture
from desktop.canvas.scene import Scene
from desktop.theme.colours import LIGHT
from dtengine.errors import DataError
from dtengine.graph.layout import Direction
from tests.engine.graph.trees import category, made, random_tree, titanic

VIEW = np.array((640.0, 480.0))


def painted(tree_painter, camera, emphasis=None):
    image = QImage(640, 480, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        tree_painter.paint(painter, camera, emphasis)
    return np.frombuffer(image.constBits(), np.uint32).reshape(480, 640) & 0xFFFFFF


def texts(picture):
    return [each.text for each in ElementTree.fromstring(picture.svg()).findall(".//{*}text")]


@pytest.mark.parametrize("direction", Direction)
@pytest.mark.parametrize("zoom", [0.5, 0.8, 2.5])
def test_culling_changes_no_pixel(direction, zoom):
    scene = Scene(Diagram(random_tree(121, most_branches=3)), direction)
    culled, whole = (TreePainter(scene, None, LIGHT, hurried=False) for _ in range(2))
    whole._reach = scene.layout.extent
    for centre in scene.centres[::30]:
        camera = Camera(scene.layout.extent, VIEW, zoom, centre + 37)
        assert np.array_equal(painted(culled, camera), painted(whole, camera))


def test_merging_leaves_a_place_near_every_node():
    scene = Scene(Diagram(random_tree(2001)))
    chosen, depth, x = scene.merged(4096), scene.layout.shape.depth, scene.centres[:, 0]
    assert chosen.sum() < len(x) / 2
    assert set(zip(depth, x // 4096, strict=True)) == set(zip(depth[chosen], x[chosen] // 4096, strict=True))


@pytest.mark.parametrize("direction", Direction)
def test_a_huge_tree_still_shows_its_shape_colours_and_matches(direction):
    scene = Scene(Diagram(random_tree(8001)), direction)
    tree_painter, camera = TreePainter(scene, None, LIGHT), Camera.fitting(scene.layout.extent, VIEW)
    pixels = painted(tree_painter, camera)
    assert {int(hue[1:], 16) for hue in LIGHT.classes[:3]} <= set(np.unique(pixels))
    assert (np.ptp(np.argwhere(pixels != 0xFFFFFF), axis=0) > (400, 560)).all()
    marked, text = painted(tree_painter, camera, Emphasis(matches=np.arange(500))), int(LIGHT.text[1:], 16)
    assert (marked == text).sum() > (pixels == text).sum() + 500


@pytest.mark.parametrize("zoom", [0.05, 0.4, 1.0])
def test_every_node_is_found_where_it_is_drawn(zoom):
    scene = Scene(Diagram(random_tree(61, most_branches=4)))
    tree_painter, camera = TreePainter(scene, None, LIGHT), Camera(scene.layout.extent, VIEW, zoom, VIEW)
    found = [tree_painter.place_at(replace(camera, centre=centre), VIEW / 2) for centre in scene.centres]
    assert found == list(range(len(found)))


def test_a_picture_holds_every_label_as_text():
    inputs = [category("<b>a & b</b>", "O'Neil", "two\nlines\x00")]
    tree = made(inputs, category("class", "=1+1", "$x$"), [(0, [[0], [1]]), [3, 1], [0, 2]])
    expected = {"<b>a & b</b>", "O'Neil", "two lines ", "=1+1", "$x$", "75%", "4 rows", "67%"}
    assert expected <= set(texts(Picture(Scene(Diagram(tree)))))


def test_a_card_says_what_its_colour_stands_for():
    tree = titanic()
    scene, errors = Scene(Diagram(tree)), np.where(np.arange(11) == 2, 0.125, np.nan)
    assert {"Share of survived", "93% survived"} <= set(texts(Picture(scene, by_share(tree, 1))))
    assert [text for text in texts(Picture(scene, by_error(tree, errors))) if text.endswith(" error")] == [
        "12% error"
    ]


@pytest.mark.parametrize("tree", [titanic(), random_tree(6001)], ids=["small", "overview"])
def test_pictures_are_saved_by_their_suffix(tmp_path, tree):
    picture = Picture(Scene(Diagram(tree)))
    for suffix, start in {"PNG": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}.items():
        picture.save(tmp_path / f"tree.{suffix}")
        assert (tmp_path / f"tree.{suffix}").read_bytes().startswith(start)
    with pytest.raises(DataError, match=r"\.png, \.svg or \.pdf"):
        picture.save(tmp_path / "tree.jpg")
