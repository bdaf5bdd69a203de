"""A tree as an SVG picture that needs no window, as a notebook shows it. A large one is folded to its top."""

from collections.abc import Iterator
from unicodedata import east_asian_width

import numpy as np

from dtengine.data.text import count_text
from dtengine.export.markup import UNWRITABLE, content, element
from dtengine.graph.labels import Labels
from dtengine.graph.layout import LABEL_GAP, Direction, Layout, readable_top, tidy_layout
from dtengine.graph.sizes import LABEL_HEIGHT, LABEL_PADDING, NODE_HEIGHT, NODE_PADDING, Sizes
from dtengine.kernels.compiled import Flags
from dtengine.progress import SILENT, Progress
from dtengine.tree.outline import certainty_text
from dtengine.tree.tree import Tree

_ROOM = (1100.0, 800.0)
_MOST_DRAWN = 200
_MARGIN, _LEGEND_LINE, _LEGEND_WIDTH = 16, 22, 150
_CATEGORIES_LISTED = 6
_TITLE_LETTER, _LETTER = 7.4, 6.4
_TEXT, _MUTED, _EDGE, _ACCENT = "#1b2130", "#5f6b82", "#cdd3dd", "#1c7859"
_CLASSES = ("#e08a28", "#2777b8", "#1f9e7a", "#cc79a7", "#56b4e9", "#882255", "#c9b826", "#4b3f9e", "#b8480f")
_OTHER_CLASSES = "#7d8794"


def tree_svg(tree: Tree, progress: Progress = SILENT, collapsed: Flags | None = None) -> str:
    sizes, labels = Sizes.of(tree), Labels(tree)
    if collapsed is None:
        collapsed = readable_top(tree, Direction.DOWN, sizes, _ROOM)
    collapsed = collapsed | (tree.nodes.n_branches > _MOST_DRAWN)
    layout = tidy_layout(tree, Direction.DOWN, collapsed, sizes)
    progress.check()
    names = [tree.target.text(code) for code in range(min(len(tree.classes), len(_CLASSES)))]
    across = max(int(layout.extent[0] // _LEGEND_WIDTH), 1)
    top = (1 - (-len(names) // across)) * _LEGEND_LINE + _MARGIN
    width, height = np.ceil(layout.extent + np.array([2 * _MARGIN, top + _MARGIN])).astype(int).tolist()
    parts = [element("rect", x=-_MARGIN, y=-top, width=width, height=height, rx=8, fill="white")]
    parts.append(
        _text(
            "Mean " * tree.target.is_numeric + tree.target.name, 0, 20 - top, layout.extent[0], is_title=True
        )
    )
    for code, name in enumerate(names):
        x, y = code % across * _LEGEND_WIDTH, (1 + code // across) * _LEGEND_LINE - top + 10
        parts.append(_box(x, y, 10, 10, rx=2, fill=_colour(code)))
        parts.append(_text(name, x + 16, y + 9, _LEGEND_WIDTH - 22))
    for place in range(1, len(layout.nodes)):
        parts += _edge(tree, labels, layout, place)
    parts += [element("g", *_card(tree, labels, layout, place)) for place in range(len(layout.nodes))]
    look = {"font-family": "Inter, 'Segoe UI', Helvetica, Arial, sans-serif", "font-size": 12}
    return element(
        "svg",
        _tooltip(f"Decision tree for {tree.target.name}"),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"{-_MARGIN} {-top} {width} {height}",
        style="max-width: 100%; height: auto",
        **look,
    )


def _edge(tree: Tree, labels: Labels, layout: Layout, place: int) -> Iterator[str]:
    node, (x, y), (from_x, from_y) = layout.nodes[place], *layout.centres[[place, layout.shape.parent[place]]]
    start, end = from_y + NODE_HEIGHT / 2, y - NODE_HEIGHT / 2 - LABEL_GAP - LABEL_HEIGHT
    middle = (start + end) / 2
    path = (
        f"M{from_x:.1f} {start:.1f}C{from_x:.1f} {middle:.1f} {x:.1f} {middle:.1f} {x:.1f} {end:.1f}V{y:.1f}"
    )
    thickness = {"stroke-width": round(1.5 + 8 * tree.counts[node] / tree.counts[0], 1)}
    yield element("path", d=path, fill="none", stroke=_EDGE, **thickness)
    room = layout.label_width[place]
    # "a, b or 3 more" says what a label that is cut short would hide.
    wordings = [labels.edge(node, most) for most in range(_CATEGORIES_LISTED, 0, -1)]
    label = next((each for each in wordings if len(each) * _LETTER <= room - LABEL_PADDING), wordings[-1])
    width = min(room, len(label) * _TITLE_LETTER + 2 * LABEL_PADDING)
    yield _box(x - width / 2, end, width, LABEL_HEIGHT, rx=10, fill="white", stroke=_EDGE)
    yield _text(label, x, end + 14, room - LABEL_PADDING, "middle")


def _card(tree: Tree, labels: Labels, layout: Layout, place: int) -> Iterator[str]:
    node, width = layout.nodes[place], layout.node_width[place]
    x, y = layout.centres[place] - (width / 2, NODE_HEIGHT / 2)
    left, inner, is_leaf = x + NODE_PADDING, width - 2 * NODE_PADDING, tree.shape.is_leaf[node]
    colour = _ACCENT if tree.target.is_numeric else _colour(tree.decisions[node])
    yield _tooltip(
        f"{labels.title(node)}\n{labels.condition(node).text(_CATEGORIES_LISTED) if node else 'all rows'}"
    )
    yield _box(x, y, width, NODE_HEIGHT, rx=8, fill="white", stroke=colour if is_leaf else _EDGE)
    if is_leaf:
        yield _box(x, y, width, NODE_HEIGHT, rx=8, fill=colour, opacity=0.12)
    figure = certainty_text(tree, node) if is_leaf else labels.prediction(node) * tree.target.is_numeric
    yield _text(labels.title(node), left, y + 22, inner - len(figure) * _LETTER, is_title=True)
    yield _text(figure, left + inner, y + 22, inner, "end")
    yield _box(left, y + 32, inner, 7, fill=_EDGE)
    start = left
    for share, fill in _bar(tree, node):
        yield _box(start, y + 32, inner * share, 7, fill=fill)
        start += inner * share
    yield _text(count_text(tree.counts[node], "row"), left, y + 58, inner)
    if layout.shape.is_leaf[place] and not is_leaf:
        hidden = np.count_nonzero(tree.shape.is_leaf[node : tree.shape.end[node]])
        yield _text(f"+{hidden:,} leaves", left + inner, y + 58, inner, "end")


def _bar(tree: Tree, node: int) -> list[tuple[float, str]]:
    """Each class's share, or how far the mean lies from the lowest node's to the highest's."""
    if tree.target.is_numeric:
        return [((tree.decisions[node] - tree.decisions.min()) / (np.ptp(tree.decisions) or 1), _ACCENT)]
    counts = tree.nodes.stats[node]
    shares = np.append(counts[: len(_CLASSES)], counts[len(_CLASSES) :].sum()) / (counts.sum() or 1)
    return [(share, _colour(code)) for code, share in enumerate(shares) if share > 0]


def _colour(code: int) -> str:
    return _CLASSES[code] if code < len(_CLASSES) else _OTHER_CLASSES


def _box(x: float, y: float, width: float, height: float, **look: object) -> str:
    return element("rect", x=f"{x:.1f}", y=f"{y:.1f}", width=f"{width:.1f}", height=height, **look)


def _text(text: str, x: float, y: float, room: float, anchor: str = "start", is_title: bool = False) -> str:
    shown = _shortened(" ".join(text.splitlines()), room / (_TITLE_LETTER if is_title else _LETTER))
    look = {"font-size": 13, "font-weight": 600, "fill": _TEXT} if is_title else {"fill": _MUTED}
    return element("text", _escaped(shown), x=f"{x:.1f}", y=f"{y:.1f}", **look, **{"text-anchor": anchor})


def _shortened(text: str, letters: float) -> str:
    widths = np.cumsum([1 + (east_asian_width(letter) in "WF") for letter in text])
    return text if not text or widths[-1] <= letters else text[: np.searchsorted(widths, letters - 1)] + "…"


def _tooltip(text: str) -> str:
    return element("title", _escaped(text))


def _escaped(text: str) -> str:
    return content(UNWRITABLE.sub("\ufffd", text))
