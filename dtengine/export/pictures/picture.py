"""The tree's picture where there is no window: whole if it fits, else with its thinnest branches folded."""

from dtengine.export.pictures.drawing import draw_tree
from dtengine.export.pictures.shapes import Drawing
from dtengine.export.pictures.svg import svg_text
from dtengine.graph.layout import Direction, folded_to_fit, readable_top
from dtengine.graph.sizes import Sizes
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_NOTEBOOK_ROOM = (1100.0, 800.0)
_FILE_ROOM = (12_000.0, 3_000.0)
"""PDF readers refuse a page that is much longer."""
_MOST_PIXELS = 30e6


def notebook_picture(tree: Tree) -> str:
    return svg_text(draw_tree(tree, readable_top(tree, Direction.DOWN, Sizes.of(tree), _NOTEBOOK_ROOM)))


def svg_picture(tree: Tree, progress: Progress) -> str:
    return svg_text(_drawing(tree, progress))


def png_picture(tree: Tree, progress: Progress) -> bytes:
    from dtengine.export.pictures.typesetting import typeset

    drawing = _drawing(tree, progress)
    zoom = min(
        2.0, 2 * _FILE_ROOM[0] / drawing.width, (_MOST_PIXELS / (drawing.width * drawing.height)) ** 0.5
    )
    return typeset("picture.typ", "png", drawing=drawing, zoom=zoom)


def pdf_picture(tree: Tree, progress: Progress) -> bytes:
    from dtengine.export.pictures.typesetting import typeset

    drawing = _drawing(tree, progress)
    return typeset("picture.typ", "pdf", drawing=drawing, zoom=min(1.0, _FILE_ROOM[0] / drawing.width))


def _drawing(tree: Tree, progress: Progress) -> Drawing:
    drawing = draw_tree(tree, folded_to_fit(tree, _FILE_ROOM))
    progress.report(0.5)
    return drawing
