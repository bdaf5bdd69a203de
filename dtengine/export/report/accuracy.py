"""The sections on how well the tree does and what a case pays, always beside a blind guess."""

from itertools import pairwise

import numpy as np

from dtengine.costs.mistakes import is_even
from dtengine.data.kinds import Kind
from dtengine.data.text import SECONDS_PER_DAY, count_text, share_text
from dtengine.evaluation.classes import Confusion, calibration
from dtengine.evaluation.metrics import is_about_cost, measures, verdict
from dtengine.evaluation.scorecards.registry import scorecard_for
from dtengine.evaluation.scorecards.scorecard import Measure
from dtengine.evaluation.validation import Validation
from dtengine.export.report.blocks import (
    Block,
    Cell,
    Grid,
    Heading,
    Paragraph,
    Section,
    Tiles,
    clipped,
    cut_note,
    name_cell,
)
from dtengine.tree.tree import Tree

_MOST_CLASSES = 7
_LONGEST_CLASS = 30
_MOST_PRICES = 25
_MOST_MISTAKES = 10


def summary_section(tree: Tree, validation: Validation | None, why_unknown: str) -> Section:
    size = (
        f"{tree.n_leaves:,}",
        f"{'rule' if tree.n_leaves == 1 else 'rules'}, on {count_text(len(tree.tested), 'column')}",
    )
    if validation is None:
        learned = (count_text(tree.counts[0]), "rows were learned from")
        return Section("", [Tiles([size, learned]), Paragraph(why_unknown, "lead")])
    found = measures(validation, tree.costs)
    first, last, rows = found[0], found[-1], validation.rows_text
    score = (first.text(first.estimate.value), f"{validation.scorecard.caption} on {rows}")
    cost = (last.text(last.estimate.value), f"{last.name.lower()}, on {rows}")
    if is_about_cost(tree.target, tree.costs):
        tiles = [cost, (last.text(last.guess), f"for {last.own_guess_name}"), score, size]
    else:
        tiles = [
            score,
            (first.text(first.guess), f"for {validation.scorecard.guess_name}"),
            size,
            *[cost] * last.is_cost,
        ]
    return Section(
        "",
        [
            Tiles(tiles),
            Paragraph(verdict(validation, tree.costs), "lead"),
            Paragraph(f"Tested on {validation.where}."),
        ],
    )


def accuracy_section(tree: Tree, validation: Validation) -> Section:
    source = (
        "These figures come from rows that had no part in growing, pruning or choosing the tree"
        if validation.unseen
        else "These are training figures, which new rows are unlikely to match: the same rows made the tree"
    )
    is_repeated = validation.is_latest or any(
        each in validation.scheme for each in ("-fold cross", "held out")
    )
    again = " For this, trees were grown again in the same way without those rows." * is_repeated
    opening = f"{source} ({validation.basis}).{again}"
    opening = " ".join(
        filter(None, [opening, validation.drift, validation.other_test, validation.scorecard.guess_note])
    )
    found = [each for each in measures(validation, tree.costs) if not each.is_cost]
    details = {"calibration": _calibration, "classes": _confusion, "residuals": _misses}
    views = [name for name in details if name in validation.scorecard.views]
    # Rates name no class worth counting, unless mistakes have a price.
    detail = [
        block
        for name in views[: 1 if tree.target.error_costs is None else 2]
        for block in details[name](validation)
    ]
    title = f"{validation.scorecard.section} on {validation.rows_text}"
    return Section(title, [Paragraph(opening), _measure_grid(found, tree), *detail])


def _measure_grid(found: list[Measure], tree: Tree) -> Grid:
    guess = found[-1].own_guess_name or scorecard_for(tree.target).guess_name.removeprefix("the ")
    figures = [
        Heading("The tree", 1.3, True),
        Heading("95% interval", 2.6, True),
        Heading(guess[0].upper() + guess[1:], 2, True),
    ]
    rows: list[list[Cell | str]] = [
        [
            name_cell(each.name),
            each.meaning,
            Cell(each.text(each.estimate.value), is_strong=True),
            each.interval_text,
            each.text(each.guess),
        ]
        for each in found
    ]
    return Grid([Heading("Measure", 2.2), Heading("Meaning", 4), *figures], rows)


def _calibration(validation: Validation) -> list[Block]:
    code = validation.target.level_column
    bands = calibration(validation, code)[::-1]
    rows: list[list[Cell | str]] = [
        [
            share_text(predicted),
            Cell(share_text(observed), observed / (bands.observed.max() or 1)),
            f"{share_text(low)} to {share_text(high)}",
            count_text(count),
        ]
        for predicted, observed, low, high, count in bands.to_numpy()
    ]
    headings = [Heading("Predicted", 1.5), Heading("Observed", 3), Heading("95% interval", 2, True)]
    caption = f"Whether the rates of “{clipped(validation.target.text(code))}” came true, in bands of rows"
    return [Paragraph(caption, "caption"), Grid([*headings, Heading("Rows", 1.2, True)], rows)]


def _confusion(validation: Validation) -> list[Block]:
    confusion = Confusion.of(validation)
    counts, totals = confusion.counts, confusion.counts.sum(axis=1)
    occurring = np.flatnonzero(totals + counts.sum(axis=0))
    shown = np.sort(occurring[np.argsort(-totals[occurring], kind="stable")[:_MOST_CLASSES]])
    names = [clipped(confusion.names[code], _LONGEST_CLASS) for code in shown]
    is_cut = len(shown) < len(occurring)

    def cell(count: float, true: int, is_right: bool) -> Cell:
        return Cell(count_text(count), shade=count / (totals[true] or 1), is_bad=not is_right)

    rows: list[list[Cell | str]] = [
        [
            name_cell(name),
            *(cell(counts[true, said], true, true == said) for said in shown),
            *[cell(np.delete(counts[true], shown).sum(), true, False)] * is_cut,
            share_text(confusion.recall[true]),
        ]
        for true, name in zip(shown, names, strict=True)
    ]
    precisions = [share_text(each) for each in confusion.precision[shown]]
    rows.append(["Right when predicted", *precisions, *[""] * (is_cut + 1)])
    predicted = [f"Predicted {name}" for name in [*names, *["any other"] * is_cut]]
    columns = [Heading(name, 1, True) for name in [*predicted, "Share found"]]
    return [
        Paragraph("Actual against predicted", "caption"),
        Grid([Heading("Actual", 1.5), *columns], rows),
        *cut_note(len(shown), len(occurring), "classes, the commonest"),
    ]


def _misses(validation: Validation) -> list[Block]:
    target, misses = validation.target, validation.decisions - validation.answers
    unit = SECONDS_PER_DAY if target.attribute.kind is Kind.DATE else 1
    step = float(f"{validation.rmse / unit / 2:.1g}") * unit
    if step == 0:
        return []
    sizes = [target.error_text(step * multiple) for multiple in (1, 2, 4)]
    spans = [*(f"{low} to {high}" for low, high in pairwise(sizes)), f"more than {sizes[-1]}"]
    under, over = ("early", "late") if unit > 1 else ("low", "high")
    labels = [f"Too {under} by {each}" for each in reversed(spans)]
    labels += [f"Within {sizes[0]}", *(f"Too {over} by {each}" for each in spans)]
    distances = np.searchsorted(np.array([1, 2, 4]) * step, np.abs(misses))
    bands = len(spans) + np.sign(misses).astype(int) * distances
    shares = np.bincount(bands, validation.weights, len(labels)) / validation.weights.sum()
    rows: list[list[Cell | str]] = [
        [label, Cell(share_text(share), share / shares.max())]
        for label, share in zip(labels, shares, strict=True)
    ]
    whole = "exposure" if validation.target.exposure else "rows"
    grid = Grid([Heading("The prediction was", 2), Heading(f"Share of {whole}", 3)], rows)
    return [Paragraph("How far off the predictions were", "caption"), grid]


def costs_section(tree: Tree, validation: Validation | None) -> Section:
    blocks = [*_price_blocks(tree), *_mistake_blocks(tree)]
    found = [each for each in measures(validation, tree.costs) if each.is_cost] if validation else []
    if validation and found:
        rows = validation.rows_text
        blocks[:0] = [
            Paragraph(
                f"What a case costs on average, measured as the accuracy was: on {rows}. Where the method "
                "was run again for that, its other trees may pay more or less than this one."
            ),
            _measure_grid(found, tree),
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
