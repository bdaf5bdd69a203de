"""A tree that was grown on a sample, counted on all rows and tested on those outside the sample. It is one query."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.column import UNSEEN
from dtengine.data.notes import quoted
from dtengine.data.text import count_text
from dtengine.edit.refresh import lines_up, refreshed
from dtengine.evaluation.counted import CountedValidation
from dtengine.evaluation.unseen import UnseenFigures, counted_figures
from dtengine.evaluation.validation import Validation, validate_problem, worse_of
from dtengine.grow.kept_aside import LATEST_SHARE
from dtengine.grow.problem import Problem
from dtengine.grow.tally import recounted
from dtengine.kernels.compiled import Flags, Floats, Ints
from dtengine.kernels.route import EVERY_BRANCH
from dtengine.large.sample import Sample
from dtengine.large.scan import Answered
from dtengine.large.stored import TableChanged
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.learners.learner import Model
from dtengine.objectives.medians import Medians
from dtengine.progress import SILENT, Progress
from dtengine.prune.monotone import conflicts_in
from dtengine.settings import TESTING
from dtengine.stats.weights import ess_per_weight, weights_text
from dtengine.tree.nodes import Cut
from dtengine.tree.routing import Visits
from dtengine.tree.tree import Tree

_REWRITTEN = "Weighted by ", "Left out: ", "Rows with the same ", "The splits were chosen on a"
"""How the notes start whose figures are the sample's, or an earlier count's."""


@dataclass(frozen=True, eq=False)
class Counted:
    tree: Tree
    """With the counts of all rows."""
    validation: Validation | None
    """Of the tree as the sample gave it, so that no tested row has had a part in what was predicted for it."""
    unseen: UnseenFigures | None = None


def counted(sample: Sample, model: Model, progress: Progress = SILENT, validate: bool = True) -> Counted:
    """For a model that was built or edited on the sample's table, whichever rows it counts by now."""
    tree = model.tree
    problem = Problem.of(sample.table, tree.target.name, sample.settings, tree.costs, progress.part(0, 0.1))
    problem = (
        problem if sample.is_whole else problem.using(aim=model.settings.aim, event=model.settings.event)
    )
    if sample.is_whole:
        return Counted(
            tree, validate_problem(problem, progress.part(0.1, 1), model=model) if validate else None
        )
    tree = _as_in_the_sample(tree, problem)
    model = replace(model, tree=tree)
    found = by_leaf_and_side(sample, tree, progress.part(0.1, 0.7, "Counting all rows into the tree"))
    exact = _within_limits(_recounted(sample, model, problem, found), sample, problem)
    if not validate:
        return Counted(exact, None)
    testing = progress.part(0.7, 1, "Checking on unseen rows")
    outside = _outside(sample, tree, problem, found) if _tests_outside(sample, problem) else None
    if outside is None:
        return Counted(exact, _within_the_sample(validate_problem(problem, testing, model=model)))
    validation, unseen = outside
    return Counted(
        exact, _or_latest(validation, problem, model, testing), unseen if len(exact) == len(tree) else None
    )


def _as_in_the_sample(tree: Tree, problem: Problem) -> Tree:
    """Counts of all rows would hand the tested rows their own answers."""
    if not lines_up(tree, problem):
        return replace(refreshed(tree, problem), notes=tree.notes, profile=tree.profile)
    return recounted(replace(tree, target=problem.target), problem)


def by_leaf_and_side(
    sample: Sample, tree: Tree, progress: Progress, keys: Sequence[str] = (), **figures: Any
) -> Answered:
    """The cells' first keys are the leaf and `Design.side`. The keywords are those of `Scan.answered`."""
    scan, design = sample.scan(progress), sample.design
    found = scan.answered(
        [scan.leaf(tree), design.side, *keys],
        tree.target.attribute,
        scan.weight(sample.own_weights),
        tree.target.exposure,
        source=design.source,
        **figures,
    )
    cells, kept = found.cells, sample.unweighted.rows
    if not design.agrees(
        sample.fetched.marks[slice(None) if kept is None else kept], cells.numbers(1), cells.rows
    ):
        raise TableChanged.of(sample.large.name)
    if sample.own_weights and not tree.target.exposure:  # as `learning_weights` scales them
        return found._replace(weights=found.weights / min(cells.weights.sum() / cells.weighted_rows.sum(), 1))
    return found


def _leaves(found: Answered, which: Flags) -> Ints:
    return found.cells.numbers(0)[found.cell[which]].astype(np.int32)


def _recounted(sample: Sample, model: Model, problem: Problem, found: Answered) -> Tree:
    tree, known = model.tree, found.is_known
    answers, weights = found.answers[known], found.weights[known]
    as_rows = replace(model.settings, weight_kind="counts")
    target = type(tree.target).of(problem.outcome, answers, weights, as_rows, tree.costs)
    stats = target.filled(target.tally(tree.shape, _leaves(found, known), answers, weights), tree.shape)
    profile = tree.profile and replace(
        tree.profile, weights=sample.own_weights or target.exposure, weight_kind=sample.asked.weight_kind
    )
    own = [
        each for each in tree.notes if not each.startswith((*_REWRITTEN, f"“{sample.own_weights}” is left"))
    ]
    notes = tuple(dict.fromkeys([*own, *_notes(sample, tree, found)]))
    return replace(tree, nodes=replace(tree.nodes, stats=stats), target=target, profile=profile, notes=notes)


def _notes(sample: Sample, tree: Tree, found: Answered) -> list[str]:
    cells, name = found.cells, quoted(tree.target.name)
    used = cells.weighted_rows[np.unique(found.cell[found.is_known])].sum()
    chosen = sample.note.removeprefix("A").removesuffix(".")
    notes = [f"The splits were chosen on a{chosen}. The counts are exact, of all {count_text(used, 'row')}."]
    if left_out := cells.rows.sum() - used:
        is_new = found.answers.dtype.kind == "i" and (found.answers == UNSEEN).any()
        causes = [f"no value for {name}", *["a class that the sample lacks"] * bool(is_new)]
        causes += ["no weight"] * bool((cells.rows > cells.weighted_rows).any())
        notes.append(f"Left out: {count_text(left_out, 'row')} with {' or '.join(causes)}.")
    if sample.own_weights:
        notes.append(f"Weighted by {weights_text(sample.asked.weight_kind, sample.own_weights)}.")
    if sample.parted_group:
        notes.append(
            f"The groups of {quoted(sample.parted_group)} are too few or too large to sample whole, so the tree "
            "is tested within the sample, on groups that it never saw."
        )
    if (tree.nodes.missing_branch == EVERY_BRANCH).any():
        notes.append(
            "A row that a missing value shares among leaves is counted in the one that takes most of it."
        )
    if isinstance(tree.target, Medians):
        notes.append("Where the answers have very many values, medians and quartiles come from narrow bands.")
    return notes


def _within_limits(tree: Tree, sample: Sample, problem: Problem) -> Tree:
    """What held in the sample may just fail on all rows. Such splits are pruned."""
    asked = sample.asked
    least = max(0.0 if asked.exposure else asked.min_leaf or 0.0, asked.min_support * tree.counts[0])
    is_thin = (tree.counts < least * (1 - 1e-9)) & (tree.shape.parent >= 0)
    limited = tree.pruned(tree.shape.sums_over_children(is_thin) > 0, Cut.NONE) if is_thin.any() else tree
    while asked.monotone and (
        splits := [split for split, *_ in conflicts_in(limited, problem) if not limited.nodes.locked[split]]
    ):
        limited = limited.pruned(np.arange(len(limited)) == splits[0], Cut.MONOTONE)
    return replace(limited, profile=tree.profile)


def _tests_outside(sample: Sample, problem: Problem) -> bool:
    """Not if a way of testing was chosen, nor if the rows outside share their groups with the sample."""
    chosen = {name for name, value in sample.asked.chosen().items() if value} & set(TESTING) - {"time"}
    return not chosen and (problem.grouping is None or problem.grouping.column == sample.group != "")


def _outside(
    sample: Sample, tree: Tree, problem: Problem, found: Answered
) -> tuple[Validation, UnseenFigures] | None:
    cells = found.cells
    factors = sample.design.factors(cells.numbers(1))
    if not (is_tested := found.is_known & (factors[found.cell] > 0)).any():
        return None
    used = np.unique(found.cell[is_tested])
    answers, weights = found.answers[is_tested], (found.weights * factors[found.cell])[is_tested]
    rows, leaves = round(cells.weighted_rows[used].sum()), _leaves(found, is_tested)
    grouped = f", grouped by {quoted(sample.group)}" * bool(sample.group)
    leak = preprocessing_leakage(tree.inputs).replace("all rows", "the sample")
    scheme = f"{count_text(rows, 'row')} outside the sample{grouped}" + f"; {leak}" * bool(leak)
    is_survey = bool(tree.target.exposure) or sample.asked.weight_kind == "survey"
    worth = independent_rows(found, factors, used, is_survey) / design_effect_in(problem) / weights.sum()
    validation = CountedValidation(
        tree.target,
        scheme,
        np.arange(len(answers), dtype=np.int32),
        answers,
        weights,
        np.full(len(answers), tree.target.guess(answers, weights)),
        tree.decisions[leaves],
        tree.estimates[leaves],
        tree.costs_to_reach[leaves],
        weight_kind="counts",
        n_rows=rows,
        worth=worth,
        weighted_by=weights_text(sample.asked.weight_kind) * bool(sample.own_weights),
    )
    visits = Visits(leaves, np.full(len(leaves), -1, np.int32))
    return validation, counted_figures(tree, visits, answers, weights, scheme)


def independent_rows(found: Answered, factors: Floats, used: NDArray[Any], is_survey: bool) -> float:
    """Kish's effective sample size for these cells, each with its weights times its factor."""
    cells = found.cells
    squares = cells.squares if is_survey else cells.weights
    return float((cells.weights * factors)[used].sum() ** 2 / (squares * factors**2)[used].sum())


def design_effect_in(problem: Problem) -> float:
    """Of its groups. A sample of whole groups has that of the table."""
    return ess_per_weight(problem.weights, problem.asked.weight_kind) / problem.ess_per_weight


def _within_the_sample(validation: Validation | None) -> Validation | None:
    return validation and replace(validation, scheme=f"{validation.scheme}, within the sample")


def _or_latest(found: Validation, problem: Problem, model: Model, progress: Progress) -> Validation:
    """As in memory, the latest rows give the figure if they do clearly worse. They are the sample's."""
    timeline = problem.timeline
    if timeline is None or problem.asked.latest is False or model.is_edited:
        return found
    if not timeline.latest(problem.rows, LATEST_SHARE).any():
        return found
    later = _within_the_sample(validate_problem(problem.using(latest=True), progress, model=model))
    return found if later is None else worse_of(found, later, timeline.name in model.tree.tested)
