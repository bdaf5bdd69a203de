"""How much room each node and edge label gets, in pixels at full size.

Widths are judged from letters, not fonts, so that a layout is the same on every machine and takes no time
for a large tree. Whoever draws a label shortens it to its room.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np

from dtengine.data.kinds import Kind
from dtengine.data.text import SECONDS_PER_DAY, count_text, label_text, rounded_count
from dtengine.kernels.compiled import Floats, Longs
from dtengine.tree.tree import Tree

NODE_HEIGHT = 48.0
QUESTION_HEIGHT = 19.0
"""Under each card, for a split's question or a leaf's action."""
LABEL_HEIGHT = 17.0
NODE_PADDING = 8.0
LABEL_PADDING = 7.0

_NODE_WIDTHS = (104.0, 220.0)
_LABEL_WIDTHS = (40.0, 170.0)
_WIDEST_QUESTION = 230.0
_NARROW_LABEL, _NARROW_QUESTION = 108.0, 150.0
_HEADLINE_LETTER, _QUESTION_LETTER, _LABEL_LETTER, _SMALL_LETTER = 8.4, 6.9, 6.5, 6.2
_WIDE_LETTERS = frozenset("w%@")


@dataclass(frozen=True, eq=False)
class Sizes:
    node_width: Floats
    label_width: Floats
    """Of the label on the edge into each node."""
    question_width: Floats

    @classmethod
    def of(cls, tree: Tree) -> "Sizes":
        footer = _footer_width(tree, tree.target.size_text(rounded_count(tree.counts[0])))
        node_width = np.clip(np.maximum(_headline_widths(tree), footer) + 2 * NODE_PADDING, *_NODE_WIDTHS)
        label_width = np.clip(_label_letters(tree) * _LABEL_LETTER + 2 * LABEL_PADDING, *_LABEL_WIDTHS)
        label_width[0] = 0
        names = letter_widths([*(each.name for each in tree.inputs), ""])[tree.nodes.attribute]
        return cls(node_width, label_width, np.minimum(names * _QUESTION_LETTER, _WIDEST_QUESTION))

    def narrowed(self, tree: Tree) -> "Sizes":
        """Without the words that every card repeats, for a tree that is a little too wide to be read whole."""
        footer = _footer_width(tree, count_text(rounded_count(tree.counts[0])))
        content = np.maximum(_headline_widths(tree, with_unit=tree.summary.needs_unit), footer)
        node_width = np.minimum(content + 2 * NODE_PADDING, self.node_width)
        is_range = ~np.isnan(tree.nodes.threshold[tree.shape.parent])  # cut short, it would lose a bound
        brief = _label_letters(tree, is_brief=True) * _LABEL_LETTER + 2 * LABEL_PADDING
        return Sizes(
            node_width,
            np.where(is_range, self.label_width.clip(max=brief), self.label_width.clip(max=_NARROW_LABEL)),
            self.question_width.clip(max=_NARROW_QUESTION),
        )

    def at(self, nodes: Longs) -> "Sizes":
        return Sizes(self.node_width[nodes], self.label_width[nodes], self.question_width[nodes])


def letter_widths(texts: Iterable[str]) -> Floats:
    """Each text's width in ordinary letters."""
    return np.array([sum(map(_letter_width, text[:60])) for text in texts], np.float64)


def _letter_width(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 2.0
    if letter == "m":
        return 1.6
    return 1.3 if letter.isupper() or letter in _WIDE_LETTERS else 1.0


def _footer_width(tree: Tree, rows: str) -> float:
    """With a letter to spare, since another node's corner can be longer than the root's."""
    return (len(f"{rows} {tree.summary.corner(0)}") + 1.5) * _SMALL_LETTER


def _headline_widths(tree: Tree, with_unit: bool = True) -> Floats:
    """With the node's number, which shares the line."""
    figures, unit = tree.summary.longest()
    small = letter_widths([f"{unit * with_unit}{len(tree) - 1}"])[0] * _SMALL_LETTER
    return letter_widths(figures)[tree.summary.tints] * _HEADLINE_LETTER + small + 1.5 * _SMALL_LETTER


def _label_letters(tree: Tree, is_brief: bool = False) -> Floats:
    nodes, shape = tree.nodes, tree.shape
    letters = _category_letters(tree) + _range_letters(tree, is_brief)
    shows_missing = nodes.saw_missing[shape.parent] & (nodes.missing_branch[shape.parent] == shape.branch)
    missing = len(" or n/a" if is_brief else " or missing")
    return np.where(letters > 0, letters + shows_missing * missing, len("any other value"))


def _range_letters(tree: Tree, is_brief: bool) -> Floats:
    """Each cut is named on the branch below it and on the one above."""
    nodes, shape = tree.nodes, tree.shape
    above, cuts = nodes.lower_bounds(shape)
    owner = shape.parent[above]
    is_date = np.array([each.kind is Kind.DATE for each in tree.inputs], bool)[nodes.attribute[owner]]
    has_time = np.nan_to_num(cuts, posinf=0) % SECONDS_PER_DAY > 0
    digits = np.array([len(repr(each).removesuffix(".0" * is_brief)) for each in cuts.tolist()])
    letters = np.where(
        is_date,
        len("on or before 2000-01-01") + has_time * len(" 00:00:00"),
        digits * 1.1 + len("≤ %"),
    )
    children = np.append(shape.all_children[shape.child_start[owner] + shape.branch[above] - 1], above)
    is_between = np.bincount(children, minlength=len(tree)) > 1
    joint = np.full(len(tree), float(len("and")))
    if is_brief:  # "to" takes the place of both signs
        joint[children[~np.tile(is_date, 2)]] = len(" to ") - 2 * len("≤ ")
    return np.bincount(children, np.tile(letters, 2), len(tree)) + is_between * joint


def _category_letters(tree: Tree) -> Floats:
    nodes, shape = tree.nodes, tree.shape
    owner = np.repeat(np.arange(len(tree)), nodes.n_codes)
    tested, letters = nodes.attribute[owner], np.zeros(len(owner))
    for index in np.unique(tested):
        own = tested == index
        codes, position = np.unique(nodes.group_code[own], return_inverse=True)
        letters[own] = letter_widths(map(label_text, tree.inputs[index].labels[codes]))[position]
    child = shape.all_children[shape.child_start[owner] + nodes.group_branch]
    return np.bincount(child, letters + len(", "), len(tree)).astype(np.float64)
