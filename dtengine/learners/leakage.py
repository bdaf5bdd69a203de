"""Two ways in which the answers reach a tree's inputs, and the notes that say so."""

from collections.abc import Sequence
from dataclasses import replace

from dtengine.data.column import Attribute
from dtengine.data.notes import listed, quoted
from dtengine.data.periods import time_columns
from dtengine.data.table import Table
from dtengine.grow.problem import Problem
from dtengine.stats.target_leakage import find_target_leakage, leakage_warning
from dtengine.tree.losses import input_gains
from dtengine.tree.tree import Tree

_LEAST_GAIN = 1 / 3
"""Of the root's impurity. The first split alone on an input that gives away a class or number removes more."""


def target_leakage_notes(
    table: Table, problem: Problem, among: Sequence[str] | None = None
) -> tuple[str, ...]:
    """The warning, if one of the inputs, or of these, all but gives away the target."""
    names = [each.name for each in problem.inputs] if among is None else among
    reasons = (
        find_target_leakage(table, problem.target.name, problem.target.task, among=names) if names else {}
    )
    return (leakage_warning(reasons),) if reasons else ()


def warned_tree(tree: Tree, table: Table, problem: Problem) -> Tree:
    """With that warning as its first note. To keep fitting quick, only the inputs that it rests on are checked."""
    names = [
        each.name for each, gain in zip(tree.inputs, input_gains(tree), strict=True) if gain >= _LEAST_GAIN
    ]
    notes = *target_leakage_notes(table, problem, names), *time_split_notes(tree, problem)
    return replace(tree, notes=(*notes, *tree.notes)) if notes else tree


def time_split_notes(tree: Tree, problem: Problem) -> tuple[str, ...]:
    if problem.timeline is None:
        return ()
    times = {problem.timeline.name, *time_columns(problem.timeline.table, problem.outcome.name)}
    names = listed([quoted(name) for name in tree.tested if name in times])
    advice = "New rows come later, so they will all take the same branch. Leave it out to find what lasts."
    return (f"The tree splits on {names}, a point in time. {advice}",) if names else ()


def warned_problem(problem: Problem, table: Table) -> Problem:
    """With that warning as the first note of every tree that is grown from it."""
    return replace(problem, notes=(*target_leakage_notes(table, problem), *problem.notes))


def preprocessing_leakage(inputs: Sequence[Attribute]) -> str:
    """In a few words, the inputs whose bands were cut by gain and so have seen every row's answer. Else ""."""
    harmless = {"", *(each.name for each in inputs)}  # edges chosen for another input saw no answers
    names = [quoted(each.name) for each in inputs if each.recipe.cut_for not in harmless]
    return f"{listed(names)} {'was' if len(names) == 1 else 'were'} cut by gain on all rows" if names else ""


def preprocessing_leakage_notes(inputs: Sequence[Attribute]) -> tuple[str, ...]:
    cause = preprocessing_leakage(inputs)
    advice = "For honest ones, remove the bands, cut them another way or use a test file."
    return (f"{cause}, so these are training figures. {advice}",) if cause else ()
