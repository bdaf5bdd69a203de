"""The best split of each input at one node, found by the grower's own search."""

from dataclasses import dataclass, replace

import numpy as np

from dtengine.edit.gains import sums_for
from dtengine.grow.grower import Growth
from dtengine.grow.task import GrowTask
from dtengine.learners.fit import learner_for
from dtengine.progress import Progress
from dtengine.tree.outline import split_text
from dtengine.tree.split import Split
from dtengine.tree.split_test import SplitTest
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Competitor:
    split: Split
    text: str
    gain: float
    """In bits, as a fall in Gini, or as a share of the node's variance: whichever the tree is grown by."""
    score: float
    """What the method ranks by: the gain, after any ratio, correction for chance and cost."""
    cost: float
    """What a case that has come this far pays for the test."""
    in_use: bool = False
    test: SplitTest | None = None
    """Under CHAID, which ranks by its adjusted p."""

    @property
    def attribute(self) -> str:
        return self.split.attribute.name

    def __repr__(self) -> str:
        return f"<Competitor {self.text}: gain {self.gain:.4f}, cost {self.cost:g}>"


def find_competitors(task: GrowTask, tree: Tree, node: int, progress: Progress) -> list[Competitor]:
    """The node's own split first, and then the others in the method's order of preference."""
    problem, costs, sums = task.problem, task.problem.costs, sums_for(task.problem)
    paid = [problem.inputs[index].name for index in task.tested_above]

    def competitor(owner: Tree, at: int, gain: float, score: float) -> Competitor:
        split, stats = owner.split_at(at), owner.nodes.stats
        assert split
        if np.isnan(gain):
            gain = float(sums.gains(sums.of_nodes(stats[owner.shape.children(at)], stats[at])))
        cost = costs.total([*paid, split.attribute.name]) - costs.total(paid)
        return Competitor(split, _text(owner, at, split), gain, score, cost, test=owner.test_at(at))

    stumps = best_stumps(task, range(len(problem.inputs)), progress)
    competitors = [competitor(problem.tree(each.nodes), 0, each.gains[0], each.scores[0]) for each in stumps]
    competitors.sort(key=lambda each: (each.test.log_p if each.test else -each.score, -each.gain))
    if tree.shape.is_leaf[node]:
        return competitors
    own = competitor(tree, node, np.nan, np.nan)
    twin = next((each for each in competitors if _parts_alike(each.split, own.split)), own)
    return [
        replace(twin, split=own.split, test=own.test, in_use=True),
        *(each for each in competitors if each is not twin),
    ]


def best_stumps(task: GrowTask, inputs: range | list[int], progress: Progress) -> list[Growth]:
    """One for each of these inputs that can part the task's rows. One that the method would refuse as
    no better than chance is still there, with the lowest score.
    """
    if not len(task) or not inputs:
        return []
    learner = learner_for(task.problem)
    grown = learner.grow([replace(task, levels=1, candidates=[index]) for index in inputs], progress)
    found = [each for each in grown if len(each.nodes) > 1]
    if not (lenient := learner.lenient(task.problem)):
        return found
    refused = [index for index, each in zip(inputs, grown, strict=True) if len(each.nodes) == 1]
    return found + [
        replace(each, scores=np.full(1, -np.inf))
        for each in best_stumps(replace(task, problem=lenient), refused, progress)
    ]


def thinned(task: GrowTask, most: int) -> GrowTask:
    """About this many of its rows, weighted to stand for all."""
    assert task.reaching
    positions, shares = task.reaching
    chosen = np.unique(np.random.default_rng(0).integers(len(positions), size=most))
    own = np.broadcast_to(shares, len(positions))[chosen]
    return replace(task, reaching=(positions[chosen], own * len(positions) / len(chosen)))


def _parts_alike(one: Split, other: Split) -> bool:
    return (
        one.attribute.name == other.attribute.name
        and (one.cuts, set(one.groups)) == (other.cuts, set(other.groups))
        and (one.missing_branch == other.missing_branch or bool(one.groups) or not other.saw_missing)
    )


def _text(tree: Tree, node: int, split: Split) -> str:
    words = split_text(tree, node)
    joint = ", " if split.n_branches > 2 else " " if words[0] in "≤>" else " is "
    return f"{split.attribute.name}{joint}{words}"
