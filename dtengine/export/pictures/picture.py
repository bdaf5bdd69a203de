"""The tree's picture where there is no window: whole if it fits, else with its thinnest branches folded."""

from typing import TYPE_CHECKING

from dtengine.export.pictures.svg import tree_svg
from dtengine.graph.layout import folded_to_fit
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

if TYPE_CHECKING:
    from dtengine.export.pictures.paper import Paper

_ROOM = (12_000.0, 3_000.0)
"""PDF readers refuse a page that is much longer."""
_MOST_PIXELS = 30e6


def svg_picture(tree: Tree, progress: Progress) -> str:
    return tree_svg(tree, progress, folded_to_fit(tree, _ROOM))


def png_picture(tree: Tree, progress: Progress) -> bytes:
    paper = _painted(tree, progress)
    return paper.png(min(2.0, (_MOST_PIXELS / (paper.width * paper.height)) ** 0.5))


def pdf_picture(tree: Tree, progress: Progress) -> bytes:
    from dtengine.export.pictures.paper import pdf_of

    return pdf_of([_painted(tree, progress)], f"Decision tree for {tree.target.name}", progress)


def _painted(tree: Tree, progress: Progress) -> "Paper":
    from dtengine.export.pictures.paper import Paper, drawing_size

    svg = svg_picture(tree, progress)
    width, height = drawing_size(svg)
    scale = min(1.0, _ROOM[0] / width)
    paper = Paper(width * scale, height * scale)
    paper.drawing(svg, 0, 0, scale)
    return paper
