"""The sections on what the tree was made from, and how."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtengine.data.roles import weight_column
from dtengine.data.summary import missing_text, summarise
from dtengine.data.table import Table
from dtengine.data.text import count_text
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
from dtengine.grow.problem import Problem
from dtengine.learners.learner import Model
from dtengine.learners.ranking import rate_attributes
from dtengine.progress import Progress
from dtengine.settings import METHOD_TITLES, Settings
from dtengine.stats.weights import weights_text
from dtengine.tree.conditions import rule_text
from dtengine.tree.tree import Tree

_MOST_GAINS = 15
_MOST_COLUMNS = 25
_MOST_NOTES = 8
_MOST_TESTS, _CATEGORIES_LISTED = 25, 3
_CHAID = (
    "Numbers are cut into {0.bands} bands, and categories that do not differ are merged. Each step asks the most "
    "significant question, if its p is at most {0.max_p:g} after Bonferroni's adjustment."
)
_LONGEST_VALUES = 140
_LONGEST_NOTE = 500

_CRITERIA = {
    "gain": "tells most about the answer (information gain)",
    "gain_ratio": "tells most about the answer for the number of its branches (gain ratio)",
    "gini": "leaves the purest groups (Gini)",
    "variance": "leaves the least spread in the answer (variance)",
    "poisson": "parts the rates best (Poisson deviance)",
}
_SEARCH = (
    "Several questions were tried at each step, and the one that leads to the best whole tree was kept, "
    "even if another tells more by itself."
)
_MISSING = {
    "learned": "takes the branch that suited such cases best",
    "common": "follows the commonest value, or the median",
    "common_in_class": "follows the commonest value, which in learning is that of its own class",
    "fractional": "is shared among all branches",
}
_BY_AIM = {
    "medians": "leaves the least spread in the answers' ranks",
    "order": "leaves the least spread in the answers' scores",
}
_PRUNING = {
    "none": "None: every branch that was grown is kept.",
    "chi2": "Questions that chance could explain were removed (chi-square, p above {0.max_p:g}).",
    "reduced_error": "Branches that did not help on a held-back {0.holdout:.0%} of the rows were removed.",
    "pessimistic": "Branches were cut by a cautious estimate of errors (confidence {0.confidence:.0%}).",
    "cost_complexity": "The full tree was cut back by what did well on rows held back in turn.",
}


def gains_section(tree: Tree, problem: Problem, progress: Progress) -> Section:
    problem = problem.using(aim="medians") if tree.target.key == "medians" else problem
    ratings = sorted(
        rate_attributes(problem, progress, tree.target.key == "order"), key=lambda each: -each.gain
    )
    summary, tested = tree.summary, set(tree.tested)
    rows: list[list[Cell | str]] = [
        [
            name_cell(each.attribute),
            Cell(format(each.gain, summary.gain_format), each.gain / (ratings[0].gain or 1)),
            clipped(each.split_text),
            "yes" if each.attribute in tested else "no",
        ]
        for each in ratings[:_MOST_GAINS]
    ]
    opening = (
        f"Each column taken alone, by {summary.gain_meaning}. The tree may pass over a strong column if "
        "another says the same, or costs less. A link is not proof of a cause."
    )
    gain = Heading(summary.gain_heading, 3.5)
    grid = Grid(
        [Heading("Column", 2.5), gain, Heading("Best single split", 2.5), Heading("In the tree", 1.3)], rows
    )
    cut = cut_note(len(rows), len(ratings), "columns, the strongest")
    return Section(
        "What tells most", [Paragraph(opening), grid, *cut] if rows else [Paragraph("No column can be used.")]
    )


def data_section(tree: Tree, table: Table, row_filter: str, progress: Progress, of_rows: int = 0) -> Section:
    """Columns that are not inputs may identify people, so their values are never shown.

    With `of_rows`, the table is a sample of so many.
    """
    if of_rows and (scaling := weight_column(table)):
        # A sample may favour rare rows. Thinned by their weights, all are alike again.
        weights = table[scaling].values
        is_kept = np.random.default_rng(0).random(len(table)) * weights.max() < weights
        table = replace(table, stored=tuple(each for each in table.stored if each.name != scaling)).take(
            is_kept
        )
    uses = dict.fromkeys([tree.target.name], "predicted") | dict.fromkeys(tree.tested, "in the tree")
    uses |= {each.name: "considered" for each in tree.inputs if each.name not in uses}
    names = [name for name in dict.fromkeys([*uses, *table.names]) if name in table][:_MOST_COLUMNS]
    rows: list[list[Cell | str]] = []
    for name in progress.each(names):
        summary, kind = summarise(table[name]), str(table.stored_column(name).kind)
        values = clipped(summary.text, _LONGEST_VALUES) if name in uses else ""
        missing = missing_text(summary).removesuffix(" missing").lower()
        rows.append([name_cell(name), uses.get(name, "not an input"), kind, missing, values])
    opening = f"{count_text(of_rows or len(table), 'row')} and {count_text(len(table.stored), 'column')}"
    opening += f", from {table.name}." if table.name else "."
    opening += f" Only these rows are used: {clipped(row_filter, _LONGEST_NOTE)}." if row_filter else ""
    opening += " The values below, and the columns' gains, are those of a sample." * bool(of_rows)
    headings = [Heading("Column", 2.5), Heading("Role", 1.6), Heading("Type", 1.3), Heading("Missing", 1.1)]
    cut = cut_note(len(rows), len(table.stored), "columns, those in the tree first")
    notes = [*(note.text for note in table.notes), *tree.notes]
    return Section(
        "The data", [Paragraph(opening), Grid([*headings, Heading("Values", 5)], rows), *cut, *_notes(notes)]
    )


def needs_section(tree: Tree) -> Section:
    """For a tree that comes without its rows."""
    tested = set(tree.tested)
    rows = [[name_cell(each.name), Cell(str(each.kind))] for each in tree.inputs if each.name in tested]
    opening = Paragraph("A saved tree holds neither its rows nor its settings. It needs these columns.")
    grid = Grid([Heading("Column"), Heading("Type")], rows[:_MOST_COLUMNS])
    return Section(
        "The data",
        [
            opening,
            grid,
            *cut_note(len(grid.cells), len(rows), "columns"),
            *_notes(list(tree.notes)),
            *_tests(tree),
        ],
    )


def settings_section(model: Model, was_searched: bool) -> Section:
    rows = [[name_cell(topic), Cell(text)] for topic, text in _choices(model, was_searched) if text]
    grid = Grid([Heading("Setting", 1), Heading("In plain words", 4)], rows)
    return Section("How the tree was made", [grid, *_tests(model.tree)])


def _tests(tree: Tree) -> list[Block]:
    """Empty unless CHAID chose the splits."""
    tested = np.flatnonzero(~np.isnan(tree.nodes.test_basis[:, 0]))
    shown = np.sort(tested[np.argsort(-tree.counts[tested], kind="stable")[:_MOST_TESTS]]).tolist()
    rows: list[list[Cell | str]] = [
        [
            str(node),
            clipped(rule_text(tree.conditions(node), _CATEGORIES_LISTED), _LONGEST_VALUES),
            name_cell(tree.inputs[tree.nodes.attribute[node]].name),
            f"{test.statistic:,.2f}",
            test.freedom_text,
            test.p_text,
        ]
        for node in shown
        if (test := tree.test_at(node))
    ]
    headings = [Heading("Node", 0.8), Heading("Among", 5), Heading("Split on", 2.2)]
    headings += [
        Heading(each, 1.5, True)
        for each in ("F" if tree.target.is_numeric else "Chi-square", "df", "Adjusted p")
    ]
    opening = "The test of each split. Its p allows for the many ways in which categories could be grouped."
    blocks: list[Block] = [
        Paragraph(opening),
        Grid(headings, rows),
        *cut_note(len(rows), len(tested), "splits"),
    ]
    return blocks if rows else []


def _notes(notes: list[str]) -> list[Block]:
    shown = [Paragraph(clipped(each, _LONGEST_NOTE), "note") for each in notes[:_MOST_NOTES]]
    return [*shown, *cut_note(len(shown), len(notes), "notes")]


def _choices(model: Model, was_searched: bool) -> Iterator[tuple[str, str]]:
    settings, tree = model.settings, model.tree
    by_hand = " It was then shaped by hand, so the settings alone do not give it." * model.is_edited
    is_exhaustive = settings.method == "chaid" and bool(settings.exhaustive)
    yield "Method", f"{'Exhaustive ' * is_exhaustive}{METHOD_TITLES[settings.method]}.{by_hand}"
    if was_searched:
        yield "Questions", _SEARCH
    elif settings.method == "chaid":
        yield "Questions", _CHAID.format(settings)
    elif settings.criterion:
        aim = _BY_AIM.get(settings.aim or "", _CRITERIA[settings.criterion])
        yield "Questions", f"Each step asks the question that {aim}."
    if settings.method == "chaid":
        yield "Missing values", "Cases with no value are a category, which may merge with any other."
    elif settings.missing:
        yield "Missing values", f"A case with no value {_MISSING[settings.missing]}."
    if settings.leaves:
        yield (
            "Pruning",
            f"The tree was cut back to a size that the analyst chose: about {settings.leaves:,} leaves.",
        )
    elif was_searched:
        yield "Pruning", "The tree stops where doubling its leaves would add little accuracy."
    elif settings.prune:
        yield "Pruning", _PRUNING[settings.prune].format(settings)
    yield "Limits", " ".join(_limits(settings, tree))
    yield "Weights", " ".join(_weights(settings))
    if tree.costs and settings.cost_weight:
        yield "Prices", "Cheaper tests were favoured over dearer ones that tell little more."
    if tree.target.error_costs is not None:
        yield "Mistakes", "Each leaf predicts the class whose mistakes are expected to cost least."
    if settings.partition:
        yield "Test rows", f"The test part of “{settings.partition}” was kept from the learning."
    elif settings.test_share:
        yield "Test rows", f"{settings.test_share:.0%} of the rows were kept from the learning."
    yield "Seed", f"{settings.seed}. It decides which rows are held back."


def _limits(settings: Settings, tree: Tree) -> Iterator[str]:
    if settings.max_depth is not None:
        yield f"At most {count_text(settings.max_depth, 'question')} for any case."
    if settings.max_leaves:
        yield f"At most {count_text(settings.max_leaves, 'leaf', 'leaves')}."
    if (settings.min_leaf or 0) > 1:
        yield f"A split leaves at least {count_text(settings.min_leaf or 0, 'row')} in its branches."
    if settings.min_support:
        yield f"Each leaf has at least {settings.min_support * 100:g}% of the rows."
    if tree.costs and settings.cost_cap is not None:
        yield f"No case pays more than {tree.costs.text(settings.cost_cap)} for tests."
    if tree.costs and settings.cost_budget is not None:
        yield f"The budget for tests is {tree.costs.text(settings.cost_budget)} a case, on average."


def _weights(settings: Settings) -> Iterator[str]:
    if settings.weights:
        yield f"“{clipped(settings.weights)}” holds {weights_text(settings.weight_kind)}."
    if settings.balance:
        yield "Rare classes count as much as common ones."
