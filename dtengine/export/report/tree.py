"""The sections that show the tree itself: its picture, its rules, and what it found in a few sentences."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtengine.costs.mistakes import is_even
from dtengine.data.text import count_text, rounded_count, rounded_text, share_text
from dtengine.evaluation.classes import Confusion, own_threshold
from dtengine.evaluation.validation import Validation
from dtengine.export.pictures.picture import draw_to_fit
from dtengine.export.pictures.shapes import Curve, Drawing, Group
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
from dtengine.graph.fans import fanned
from dtengine.kernels.compiled import Floats
from dtengine.objectives.summary import Level
from dtengine.rules.rule import rules_of
from dtengine.tree.conditions import Condition, rule_text
from dtengine.tree.tree import Tree

_PICTURE_ROOM = (1450.0, 830.0)
"""As much as can still be read on one sheet, turned sideways."""
_SLIDE_ROOM = (1090.0, 440.0)
"""As much as keeps the smallest letters on a slide at about 9 points."""
_MOST_SLIDES = 8
_MOST_RULES = 15
_LONGEST_RULE = 1000
"""In letters, so that its row fits a page."""
_MOST_CONDITIONS, _CATEGORIES_LISTED, _LONGEST_CONDITION = 10, 20, 250
_LEAST_SHARE = 0.05
"""Of the rows, for a branch to be named as the highest or lowest. Smaller ones are often so by chance."""
_MOST_CLASSES = 4
_CATEGORIES_IN_A_SENTENCE = 4
_LONGEST_GROUP = 300


def picture_section(tree: Tree, room: tuple[float, float] = _PICTURE_ROOM) -> Section:
    boxes = tree.summary.reading.format(name=clipped(tree.target.name))
    reading = f"Start at the top, and follow the branch that fits the case. {boxes}"
    blocks: list[Block] = [Paragraph(reading if len(tree) > 1 else "Every case gets the same prediction.")]
    blocks += _cost_bias_note(tree)
    way_out = "A box marked with a number of leaves stands for the branches below it."
    tree = fanned(tree)
    drawing = draw_to_fit(tree, room)
    if sum(isinstance(each, Group) for each in drawing.shapes) < len(tree):
        blocks.append(
            Paragraph(f"Only the top of this tree of {tree.n_leaves:,} leaves fits. {way_out}", "note")
        )
    return Section("The tree", [*blocks, drawing])


def picture_slides(tree: Tree) -> list[Section]:
    """What does not fit a slide is folded, and the fullest of those branches get slides of their own."""
    top = picture_section(tree, _SLIDE_ROOM)
    sections = [
        replace(top, blocks=[replace(b, look="note") if isinstance(b, Paragraph) else b for b in top.blocks])
    ]
    shown, folded = fanned(tree), _folded(tree, top)
    while folded and len(sections) < _MOST_SLIDES:
        folded.remove(node := max(folded, key=lambda each: tree.counts[each]))
        path = Paragraph(f"These are {_group(tree, node)}.", "note")
        drawing = draw_to_fit(shown, _SLIDE_ROOM, int(np.searchsorted(shown.numbers, node)))
        sections.append(Section(f"The tree below node {node}", [path, drawing]))
        folded += [each for each in _folded(tree, sections[-1]) if each != node]
    return sections


def _folded(tree: Tree, section: Section) -> list[int]:
    [drawing] = (each for each in section.blocks if isinstance(each, Drawing))
    opened = {each.nodes[0] for each in drawing.shapes if isinstance(each, Curve) and each.nodes}
    shown = [each.node for each in drawing.shapes if isinstance(each, Group)]
    return [node for node in shown if not tree.shape.is_leaf[node] and node not in opened]


def rules_section(tree: Tree) -> Section:
    rules = rules_of(tree)
    largest = np.argsort(-rules.counts, kind="stable")[:_MOST_RULES]
    share = "Share of exposure" if tree.target.exposure else "Share of rows"
    headings = [Heading("If all of these hold", 7), Heading("Then", 1.8), Heading(share, 2.2)]
    headings.append(Heading(tree.summary.certainty_heading, 1.2, True))
    headings += [Heading("Tests cost", 1.4, True)] * bool(tree.costs)
    headings.append(Heading("Node", 0.9, True))
    rows: list[list[Cell | str]] = [
        [
            _conditions_cell(rules.conditions(index)),
            name_cell(rules.prediction_text(index)),
            Cell(share_text(rules.supports[index]), rules.supports[index] / (rules.supports.max() or 1)),
            rules.certainty_text(index),
            *[tree.costs.text(rules.costs[index])] * bool(tree.costs),
            str(rules.nodes[index]),
        ]
        for index in largest
    ]
    opening = (
        "Each path through the tree is a rule, and those that cover most rows come first. These figures are "
        f"from the {tree.target.size_text(rounded_count(tree.counts[0]))} that the tree learned from, "
        "so they flatter it."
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
    if validation and "calibration" in validation.scorecard.views and tree.target.error_costs is None:
        return
    if validation and event is not None and (confusion := Confusion.of(validation)).recall[event] >= 0:
        recall, precision = confusion.recall[event], confusion.precision[event]
        right = f" When it predicts “{label}”, {share_text(precision)} are." if precision >= 0 else ""
        yield (
            f"On {validation.rows_text}, the tree finds {share_text(recall)} "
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
    return f"the {tree.target.size_text(rounded_count(tree.counts[0]))} that the tree learned from"


def _group(tree: Tree, node: int) -> str:
    conditions = clipped(rule_text(tree.conditions(node), _CATEGORIES_IN_A_SENTENCE), _LONGEST_GROUP)
    return f"the {tree.target.size_text(rounded_count(tree.counts[node]))} where {conditions}"
