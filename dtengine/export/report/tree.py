"""The sections that show the tree itself: its picture and its rules."""

import numpy as np

from dtengine.costs.mistakes import is_even
from dtengine.data.text import count_text, rounded_text, share_text
from dtengine.evaluation.classes import own_threshold
from dtengine.export.pictures.drawing import draw_tree
from dtengine.export.pictures.shapes import Group
from dtengine.export.report.blocks import (
    Block,
    Cell,
    Grid,
    Heading,
    Paragraph,
    Section,
    clipped,
    cut_note,
    name_cell,
)
from dtengine.graph.layout import folded_to_fit
from dtengine.rules.leaves import rules_of
from dtengine.tree.conditions import Condition
from dtengine.tree.tree import Tree

_PICTURE_ROOM = (1450.0, 830.0)
"""As much as can still be read on one sheet, turned sideways."""
_MOST_RULES = 15
_LONGEST_RULE = 1000
"""In letters, so that its row fits a page."""
_MOST_CONDITIONS, _CATEGORIES_LISTED, _LONGEST_CONDITION = 10, 20, 250


def picture_section(tree: Tree) -> Section:
    boxes = tree.summary.reading.format(name=clipped(tree.target.name))
    reading = f"Start at the top, and follow the branch that fits the case. {boxes}"
    blocks: list[Block] = [Paragraph(reading if len(tree) > 1 else "Every case gets the same prediction.")]
    blocks += _cost_bias_note(tree)
    way_out = "A box marked with a number of leaves stands for the branches below it."
    drawing = draw_tree(tree, folded_to_fit(tree, _PICTURE_ROOM))
    if sum(isinstance(each, Group) for each in drawing.shapes) < len(tree):
        blocks.append(
            Paragraph(f"Only the top of this tree of {tree.n_leaves:,} leaves fits. {way_out}", "note")
        )
    return Section("The tree", [*blocks, drawing])


def rules_section(tree: Tree) -> Section:
    rules = rules_of(tree)
    largest = np.argsort(-rules.counts, kind="stable")[:_MOST_RULES]
    headings = [Heading("If all of these hold", 7), Heading("Then", 1.8), Heading("Share of rows", 2.2)]
    headings.append(Heading(tree.summary.certainty_heading, 1.2, True))
    headings += [Heading("Tests cost", 1.4, True)] * bool(tree.costs)
    rows: list[list[Cell | str]] = [
        [
            _conditions_cell(rules.conditions(index)),
            name_cell(rules.prediction_text(index)),
            Cell(share_text(rules.supports[index]), rules.supports[index] / (rules.supports.max() or 1)),
            rules.certainty_text(index),
            *[tree.costs.text(rules.costs[index])] * bool(tree.costs),
        ]
        for index in largest
    ]
    opening = (
        "Each path through the tree is a rule, and those that cover most rows come first. These figures are "
        f"from the {count_text(tree.counts[0], 'row')} that the tree learned from, so they flatter it."
    )
    covered = (
        f"They cover {share_text(rules.supports[largest].sum())} of the rows. The rule list export has all."
    )
    return Section(
        "The rules",
        [
            Paragraph(opening),
            *_cost_bias_note(tree),
            Grid(headings, rows),
            *cut_note(len(rows), len(rules), "rules", covered),
        ],
    )


def _cost_bias_note(tree: Tree) -> list[Block]:
    """Why a leaf may predict a class that most of its rows are not of."""
    target, matrix = tree.target, tree.target.error_costs
    if target.class_weights is not None:
        why = "A leaf need not predict its commonest class, since rare classes count as much as common ones."
    elif matrix is None or is_even(matrix):
        return []
    elif len(matrix) == 2 and 0 < (low := min(own_threshold(target, code) for code in (0, 1))) < 0.5:
        label = clipped(target.text(own_threshold(target, 1) == low))
        why = (
            f"A leaf predicts “{label}” once more than {low:.0%} of its rows are, since missing that costs "
            f"{rounded_text((1 - low) / low)} times as much as a false alarm."
        )
    else:
        why = "A leaf predicts the class whose mistakes cost least, which need not be its commonest."
    return [Paragraph(why, "note")]


def _conditions_cell(conditions: list[Condition]) -> Cell:
    shown = conditions[:_MOST_CONDITIONS]
    lines = [(clipped(each.attribute.name), clipped(_test_text(each), _LONGEST_CONDITION)) for each in shown]
    lengths = np.cumsum([len(name) + len(rest) for name, rest in lines])
    del lines[np.searchsorted(lengths, _LONGEST_RULE) :]
    if more := len(conditions) - len(lines):
        lines.append(("", f"and {count_text(more, 'more condition')}"))
    return Cell("" if lines else "always", lines=lines)


def _test_text(condition: Condition) -> str:
    """What follows the attribute's name. The categories that fail are listed, if that is shorter."""
    text = condition.text(_CATEGORIES_LISTED).removeprefix(f"{condition.attribute.name} ")
    if not condition.unless or len(condition.unless) >= len(condition.codes):
        return text
    others = Condition(condition.attribute, codes=condition.unless).label(_CATEGORIES_LISTED)
    return min(text, f"is not {others}{', or is missing' * condition.shows_missing}", key=len)
