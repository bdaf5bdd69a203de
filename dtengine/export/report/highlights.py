"""What the tree found, in a few sentences for the first page."""

from collections.abc import Iterator

import numpy as np

from dtengine.data.text import count_text, share_text
from dtengine.evaluation.classes import Confusion
from dtengine.evaluation.validation import Validation
from dtengine.export.report.blocks import Paragraph, Section, clipped
from dtengine.kernels.compiled import Floats
from dtengine.objectives.summary import Level
from dtengine.tree.conditions import rule_text
from dtengine.tree.tree import Tree

_LEAST_SHARE = 0.05
"""Of the rows, for a branch to be named as the highest or lowest. Smaller ones are often so by chance."""
_MOST_CLASSES = 4
_CATEGORIES_LISTED = 4
_LONGEST_RULE = 300


def highlights_section(tree: Tree, validation: Validation | None) -> Section:
    """A single leaf has found nothing, so its section is empty."""
    if len(tree) == 1:
        return Section("What it found", [])
    level = tree.summary.level()
    blocks = [
        Paragraph(each) for each in (_extremes(tree, level, validation) if level else _of_classes(tree))
    ]
    if level and tree.counts.min() < _LEAST_SHARE * tree.counts[0]:
        blocks.append(
            Paragraph(f"Groups of under {_LEAST_SHARE:.0%} of the rows may be more extreme.", "note")
        )
    return Section("What it found", blocks)


def _extremes(tree: Tree, level: Level, validation: Validation | None) -> Iterator[str]:
    event = level.event
    label = "" if event is None else clipped(tree.target.text(event))
    overall = level.overall.format(event=label, level=level.text(level.values[0]))
    yield f"{clipped(tree.target.name)} {overall} {_learned(tree)}."
    for end, node in _ends(tree, level.values):
        yield f"{level.extreme.format(end=end, level=level.text(level.values[node]))}, in {_group(tree, node)}."
    if validation and event is not None and (confusion := Confusion.of(validation)).recall[event] >= 0:
        recall, precision = confusion.recall[event], confusion.precision[event]
        right = f" When it predicts “{label}”, {share_text(precision)} are." if precision >= 0 else ""
        yield (
            f"On {'unseen' if validation.unseen else 'training'} rows, the tree finds {share_text(recall)} "
            f"of the “{label}” cases and misses {share_text(1 - recall)}.{right}"
        )


def _of_classes(tree: Tree) -> Iterator[str]:
    stats, leaves = tree.nodes.stats, np.flatnonzero(tree.shape.is_leaf)
    yield f"Where the commonest classes are mostly found, among {_learned(tree)}:"
    for code in np.argsort(-stats[0], kind="stable")[: min(_MOST_CLASSES, np.count_nonzero(stats[0]))]:
        leaf = leaves[stats[leaves, code].argmax()]
        overall, there = (share_text(stats[node, code] / tree.counts[node]) for node in (0, leaf))
        label = clipped(tree.target.text(code))
        yield f"“{label}” is {overall} of all rows, and {there} of {_group(tree, leaf)}."


def _ends(tree: Tree, figures: Floats) -> list[tuple[str, int]]:
    """The branches with the highest and the lowest figure: of the large ones, and those at the root."""
    is_large = tree.counts >= _LEAST_SHARE * tree.counts[0]
    nodes = np.flatnonzero(is_large | ((tree.shape.depth == 1) & (tree.counts > 0)))[1:]
    return [("highest", nodes[figures[nodes].argmax()]), ("lowest", nodes[figures[nodes].argmin()])]


def _learned(tree: Tree) -> str:
    return f"the {count_text(tree.counts[0], 'row')} that the tree learned from"


def _group(tree: Tree, node: int) -> str:
    conditions = clipped(rule_text(tree.conditions(node), _CATEGORIES_LISTED), _LONGEST_RULE)
    return f"the {count_text(tree.counts[node], 'row')} where {conditions}"
