"""The summary and the section on how well the tree does, always beside a blind guess."""

from itertools import pairwise

import numpy as np

from dtengine.data.kinds import Kind
from dtengine.data.text import SECONDS_PER_DAY, count_text, share_text
from dtengine.evaluation.classes import Confusion
from dtengine.evaluation.metrics import is_about_cost, measures, verdict
from dtengine.evaluation.scorecards import Measure, scorecard_for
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


def summary_section(tree: Tree, validation: Validation | None, why_unknown: str) -> Section:
    size = (
        f"{tree.n_leaves:,}",
        f"{'rule' if tree.n_leaves == 1 else 'rules'}, on {count_text(len(tree.tested), 'column')}",
    )
    if validation is None:
        learned = (count_text(tree.counts[0]), "rows were learned from")
        return Section("", [Tiles([size, learned]), Paragraph(why_unknown, "lead")])
    found = measures(validation, tree.costs)
    first, last, rows = found[0], found[-1], "unseen rows" if validation.unseen else "training rows"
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
    return Section("", [Tiles(tiles), Paragraph(verdict(validation, tree.costs), "lead")])


def accuracy_section(tree: Tree, validation: Validation) -> Section:
    source = (
        "These figures come from rows that had no part in growing, pruning or choosing the tree"
        if validation.unseen
        else "These are training figures, which new rows are unlikely to match: the same rows made the tree"
    )
    is_repeated = validation.scheme.endswith(("cross-validation", "held out"))
    again = " For this, trees were grown again in the same way without those rows." * is_repeated
    opening = f"{source} ({validation.basis}).{again} {validation.scorecard.guess_note}".strip()
    found = [each for each in measures(validation, tree.costs) if not each.is_cost]
    views = {"classes": _confusion, "residuals": _misses}
    detail = [
        block for name in views if name in validation.scorecard.views for block in views[name](validation)
    ]
    title = "Accuracy on unseen rows" if validation.unseen else "Accuracy on training rows"
    return Section(title, [Paragraph(opening), measure_grid(found, tree), *detail])


def measure_grid(found: list[Measure], tree: Tree) -> Grid:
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
    grid = Grid([Heading("The prediction was", 2), Heading("Share of rows", 3)], rows)
    return [Paragraph("How far off the predictions were", "caption"), grid]
