"""The section on what a case pays: for its tests, and for mistakes."""

import numpy as np

from dtengine.costs.mistakes import is_even
from dtengine.evaluation.metrics import measures
from dtengine.evaluation.validation import Validation
from dtengine.export.report.accuracy import measure_grid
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
from dtengine.tree.tree import Tree

_MOST_PRICES = 25
_MOST_MISTAKES = 10


def costs_section(tree: Tree, validation: Validation | None) -> Section:
    blocks = [*_price_blocks(tree), *_mistake_blocks(tree)]
    found = [each for each in measures(validation, tree.costs) if each.is_cost] if validation else []
    if validation and found:
        rows = "unseen" if validation.unseen else "training"
        blocks[:0] = [
            Paragraph(
                f"What a case costs on average, measured as the accuracy was: on {rows} rows. Where the method "
                "was run again for that, its other trees may pay more or less than this one."
            ),
            measure_grid(found, tree),
        ]
    return Section("Costs", blocks)


def _price_blocks(tree: Tree) -> list[Block]:
    if not tree.costs:
        return []
    costs, tested = tree.costs, set(tree.tested)
    names = sorted(costs.prices, key=lambda name: (name not in tested, -costs[name].cost))
    has_groups = any(price.group for price in costs.prices.values())
    headings = [Heading("Test", 3), Heading("The tree uses it", 2), Heading("Price", 1.5, True)]
    headings += [Heading("After another of its group", 3, True)] * has_groups

    def row(name: str) -> list[Cell | str]:
        price = costs[name]
        later = f"{costs.text(price.after_group)} ({clipped(price.group)})" if price.group else ""
        return [
            name_cell(name),
            "yes" if name in tested else "no",
            costs.text(price.cost),
            *[later] * has_groups,
        ]

    span = (
        f"In this tree a case pays for its path alone: {costs.text(tree.mean_cost)} on average and "
        f"at most {costs.text(tree.costs_to_reach.max())}, "
        f"against {costs.text(costs.total(costs.prices))} for every test."
    )
    grid = Grid(headings, [row(name) for name in names[:_MOST_PRICES]])
    return [
        Paragraph(span),
        grid,
        *cut_note(len(grid.cells), len(names), "prices, those that the tree uses first"),
    ]


def _mistake_blocks(tree: Tree) -> list[Block]:
    matrix, target = tree.target.error_costs, tree.target
    if matrix is None or len(matrix) < 2:
        return []
    if is_even(matrix):
        return [Paragraph(f"Each wrong prediction costs {tree.costs.text(matrix.max())}.")]
    dearest = np.argsort(-matrix.ravel(), kind="stable")[: min(np.count_nonzero(matrix), _MOST_MISTAKES)]
    rows = [
        [clipped(target.text(true)), clipped(target.text(said)), tree.costs.text(matrix[true, said])]
        for true, said in zip(*np.divmod(dearest, len(matrix)), strict=True)
    ]
    grid = Grid([Heading("Actual", 2), Heading("Predicted", 2), Heading("Cost", 1, True)], rows)
    cut = cut_note(len(rows), int(np.count_nonzero(matrix)), "kinds of mistake, the dearest first")
    return [Paragraph("What mistakes cost", "caption"), grid, *cut]
