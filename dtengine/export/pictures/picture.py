"""The tree's picture where there is no window: a legend, a card for each node and a curve for each branch.

It is whole if it fits, and else its thinnest branches are folded.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from unicodedata import east_asian_width

import numpy as np

from dtengine.data.text import rounded_count
from dtengine.export.pictures.shapes import Anchor, Box, Curve, Drawing, Group, Shape, Text, svg_text
from dtengine.graph.fans import fanned
from dtengine.graph.labels import Labels
from dtengine.graph.layout import LABEL_GAP, Direction, Layout, folded_to_fit, readable_top, tidy_layout
from dtengine.graph.sizes import (
    LABEL_HEIGHT,
    LABEL_PADDING,
    NODE_HEIGHT,
    NODE_PADDING,
    QUESTION_HEIGHT,
    Sizes,
    letter_widths,
)
from dtengine.kernels.compiled import Flags
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_NOTEBOOK_ROOM = (1100.0, 800.0)
_FILE_ROOM = (12_000.0, 3_000.0)
"""PDF readers refuse a page that is much longer."""
_MOST_PIXELS = 30e6
_MOST_BRANCHES, _MOST_TRIED = 200, 30
_MARGIN, _LEGEND_LINE, _LEGEND_WIDTH = 16, 22, 150
_CATEGORIES_LISTED = 6
_STYLES = {"headline": (15, 600, 8.4), "title": (12, 600, 6.6), "small": (11, 400, 5.8)}
"""A size, a weight and the width of a letter."""
_LETTER = _STYLES["small"][2]
_TEXT, _MUTED, _EDGE, _ACCENT, _WHITE = "#1b2130", "#5f6b82", "#cdd3dd", "#1c7859", "#ffffff"
_CLASSES = ("#e08a28", "#2777b8", "#1f9e7a", "#cc79a7", "#56b4e9", "#882255", "#c9b826", "#4b3f9e", "#b8480f")
_OTHER_CLASSES = "#7d8794"


def notebook_picture(tree: Tree) -> str:
    tree = fanned(tree)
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
    tree = fanned(tree)
    drawing = draw_tree(tree, folded_to_fit(tree, _FILE_ROOM))
    progress.report(0.5)
    return drawing


def draw_to_fit(tree: Tree, room: tuple[float, float], root: int = 0) -> Drawing:
    part = _below(tree, root)
    sizes = Sizes.of(part)
    collapsed = folded_to_fit(part, room, sizes=sizes)
    # That stops at the first branch that is too deep, when shallower ones may still fit.
    tried = np.zeros(len(part), bool)
    for _ in range(_MOST_TRIED):
        if not (waiting := collapsed & ~part.shape.beneath(collapsed) & ~tried).any():
            break
        node = np.where(waiting, part.counts, -1).argmax()
        tried[node], collapsed[node] = True, False
        collapsed[node] = (tidy_layout(part, Direction.DOWN, collapsed, sizes).extent > room).any()
    return draw_tree(tree, collapsed, root)


def _below(tree: Tree, root: int) -> Tree:
    """Only to be measured: its figures are no longer those of the whole tree."""
    if root == 0:
        return tree
    end = tree.shape.end[root]
    return Tree(tree.nodes.between(root, end), tree.inputs, tree.target, actions=tree.actions[root:end])


def draw_tree(tree: Tree, collapsed: Flags, root: int = 0) -> Drawing:
    """From `root` down, with an entry of `collapsed` for each of those nodes. One stands for its leaves."""
    labels, part = Labels(tree), _below(tree, root)
    layout = tidy_layout(part, Direction.DOWN, collapsed | (part.nodes.n_branches > _MOST_BRANCHES))
    legend, top = _legend(tree, layout.extent[0])
    layout = replace(layout, nodes=layout.nodes + root, centres=layout.centres + np.array([_MARGIN, top]))
    width, height = np.ceil(layout.extent + np.array([2 * _MARGIN, top + _MARGIN])).astype(int).tolist()
    shapes = [Box(0, 0, width, height, _WHITE, radius=8), *legend]
    edges = [list(_edge(tree, labels, layout, place)) for place in range(1, len(layout.nodes))]
    shapes += [curve for curve, *_ in edges]
    colours = (*_CLASSES, _OTHER_CLASSES) if tree.summary.legend else (_ACCENT,)
    for place, node in enumerate(layout.nodes):
        condition = labels.condition(node).text(_CATEGORIES_LISTED) if node else "all rows"
        card = list(_card(tree, labels, layout, place, colours))
        label = edges[place - 1][1:] if place else []
        shapes.append(Group(f"{labels.title(node)}\n{condition}", [*card, *label], int(tree.numbers[node])))
    return Drawing(f"Decision tree for {tree.target.name}", width, height, shapes)


def _legend(tree: Tree, width: float) -> tuple[list[Shape], int]:
    """The title and the classes' colours, and the height that they take."""
    title = tree.summary.title.format(name=tree.target.name)
    shapes: list[Shape] = [_text(title, _MARGIN, 20, width, style="title")]
    across, lines = max(int(width // _LEGEND_WIDTH), 1), 1
    for code, (name, colour) in enumerate(zip(tree.summary.legend, _CLASSES, strict=False)):
        line, column = divmod(code, across)
        x, y, lines = _MARGIN + column * _LEGEND_WIDTH, (1 + line) * _LEGEND_LINE + 10, 2 + line
        shapes.append(Box(x, y, 10, 10, colour, radius=2))
        shapes.append(_text(name, x + 16, y + 9, _LEGEND_WIDTH - 22))
    return shapes, lines * _LEGEND_LINE + _MARGIN


def _edge(tree: Tree, labels: Labels, layout: Layout, place: int) -> Iterator[Shape]:
    node, (x, y), (from_x, from_y) = layout.nodes[place], *layout.centres[[place, layout.shape.parent[place]]]
    start, end = from_y + NODE_HEIGHT / 2 + QUESTION_HEIGHT, y - NODE_HEIGHT / 2 - LABEL_GAP - LABEL_HEIGHT
    knee = end + LABEL_HEIGHT / 2
    middle = (start + knee) / 2
    thickness = 1.5 + 6 * tree.counts[node] / tree.counts[0]
    ends = int(tree.numbers[tree.shape.parent[node]]), int(tree.numbers[node])
    yield Curve(((from_x, start), (from_x, middle), (x, middle), (x, knee)), (x, y), _EDGE, thickness, ends)
    room = layout.label_width[place]
    # "a, b or 3 more" says what a label that is cut short would hide.
    wordings = [labels.edge(node, most) for most in range(_CATEGORIES_LISTED, 0, -1)]
    label = next((each for each in wordings if len(each) * _LETTER <= room - LABEL_PADDING), wordings[-1])
    width = min(room, _letter_ends(label)[-1] * _STYLES["title"][2] + 2 * LABEL_PADDING)
    yield Box(x - width / 2, end, width, LABEL_HEIGHT, _WHITE, radius=LABEL_HEIGHT / 2, stroke=_EDGE)
    yield _text(label, x, end + 12.5, room - LABEL_PADDING, "middle")


def _card(tree: Tree, labels: Labels, layout: Layout, place: int, colours: Sequence[str]) -> Iterator[Shape]:
    node, width = layout.nodes[place], layout.node_width[place]
    x, y = layout.centres[place] - (width / 2, NODE_HEIGHT / 2)
    left, inner, is_leaf = x + NODE_PADDING, width - 2 * NODE_PADDING, tree.shape.is_leaf[node]
    summary = tree.summary
    colour = colours[min(summary.tints[node], len(colours) - 1)]
    yield Box(x, y, width, NODE_HEIGHT, _WHITE, radius=8, stroke=colour if is_leaf else _EDGE)
    if is_leaf:
        yield Box(x, y, width, NODE_HEIGHT, colour, radius=8, opacity=0.12)
    (figure, unit), number, right = summary.headline(node), str(tree.numbers[node]), left + inner
    room = inner - len(number) * _LETTER
    headline = _text(figure, left, y + 18, room - min(len(unit), 4) * _LETTER, style="headline")
    taken = _headline_width(headline.text) + 1
    yield headline
    yield _text(unit, left + taken, y + 18, room - taken + _LETTER)
    yield _text(number, right, y + 15, inner, "end")
    yield Box(left, y + 24, inner, 4, _EDGE)
    start, bar, last = left, summary.bar(node), len(colours) - 1
    for share, fill in zip([*bar[:last], bar[last:].sum()], colours, strict=False):
        if share > 0:
            yield Box(start, y + 24, inner * share, 4, fill)
            start += inner * share
    yield _text(tree.target.size_text(rounded_count(tree.counts[node])), left, y + 41, inner)
    yield _text(summary.corner(node), right, y + 41, inner, "end")
    middle, beneath = x + width / 2, y + NODE_HEIGHT + 14
    if layout.shape.is_leaf[place] and not is_leaf:
        hidden = np.count_nonzero(tree.shape.is_leaf[node : tree.shape.end[node]])
        yield _text(f"+{hidden:,} leaves", middle, beneath, width, "middle")
    elif under := labels.pill(node) if is_leaf else labels.title(node):
        yield _text(under, middle, beneath, layout.question_width[place], "middle", "title")


def _text(text: str, x: float, y: float, room: float, anchor: Anchor = "start", style: str = "small") -> Text:
    size, weight, letter = _STYLES[style]
    line = _shortened(" ".join(text.splitlines()), room / letter)
    return Text(line, x, y, anchor, size, weight, _MUTED if style == "small" else _TEXT)


def _headline_width(text: str) -> float:
    return float(letter_widths([text])[0]) * _STYLES["headline"][2] + sum(map(str.isdigit, text))


def _shortened(text: str, letters: float) -> str:
    ends = _letter_ends(text)
    return text if not text or ends[-1] <= letters else text[: np.searchsorted(ends, letters - 1)] + "…"


def _letter_ends(text: str) -> list[int]:
    """Where each letter ends, in widths of a Latin letter."""
    return list(accumulate(1 + (east_asian_width(letter) in "WF") for letter in text))
