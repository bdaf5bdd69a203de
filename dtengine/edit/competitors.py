"""The best split of each input at one node, found by the grower's own search."""

from dataclasses import dataclass, replace

import numpy as np

from dtengine.grow.grower import Growth, grow
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats
from dtengine.objectives.regression import MEAN, SQUARED_ERROR, WEIGHT
from dtengine.progress import Progress
from dtengine.tree.outline import split_text
from dtengine.tree.split import Split
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Rival:
    split: Split
    text: str
    gain: float
    """In bits, as a fall in Gini, or as a share of the node's variance: whichever the tree is grown by."""
    score: float
    """What the method ranks by: the gain, after any ratio, correction for chance and cost."""
    cost: float
    """What a case that has come this far pays for the test."""
    in_use: bool = False

    @property
    def attribute(self) -> str:
        return self.split.attribute.name

    def __repr__(self) -> str:
        return f"<Rival {self.text}: gain {self.gain:.4f}, cost {self.cost:g}>"


def find_rivals(seed: GrowTask, tree: Tree, node: int, progress: Progress) -> list[Rival]:
    """The node's own split first, and then the others in the method's order of preference."""
    problem, costs = seed.problem, seed.problem.costs
    paid = [problem.inputs[index].name for index in seed.tested_above]

    def rival(owner: Tree, at: int, gain: float, score: float) -> Rival:
        split = owner.split_at(at)
        assert split
        cost = costs.total([*paid, split.attribute.name]) - costs.total(paid)
        return Rival(split, _text(owner, at, split), gain, score, cost)

    stumps = best_stumps(seed, range(len(problem.inputs)), progress)
    rivals = [rival(problem.tree(each.nodes), 0, each.gains[0], each.scores[0]) for each in stumps]
    rivals.sort(key=lambda each: (-each.score, -each.gain))
    if tree.shape.is_leaf[node]:
        return rivals
    own = rival(tree, node, gain_at(tree, node, problem), np.nan)
    twin = next((each for each in rivals if _parts_alike(each.split, own.split)), own)
    return [replace(twin, split=own.split, in_use=True), *(each for each in rivals if each is not twin)]


def best_stumps(seed: GrowTask, inputs: range | list[int], progress: Progress) -> list[Growth]:
    """One for each of these inputs that can part the seed's rows. One that the method would refuse as
    no better than chance is still there, with the lowest score.
    """
    if not len(seed) or not inputs:
        return []
    grown = grow([replace(seed, levels=1, candidates=[index]) for index in inputs], progress)
    found = [each for each in grown if len(each.nodes) > 1]
    if not seed.problem.settings.penalize_cuts:
        return found
    refused = [index for index, each in zip(inputs, grown, strict=True) if len(each.nodes) == 1]
    lenient = replace(seed, problem=seed.problem.using(penalize_cuts=False))
    return found + [
        replace(each, scores=np.full(1, -np.inf)) for each in best_stumps(lenient, refused, progress)
    ]


def thinned(seed: GrowTask, most: int) -> GrowTask:
    """About this many of its rows, weighted to stand for all."""
    assert seed.reaching
    positions, shares = seed.reaching
    chosen = np.unique(np.random.default_rng(0).integers(len(positions), size=most))
    own = np.broadcast_to(shares, len(positions))[chosen]
    return replace(seed, reaching=(positions[chosen], own * len(positions) / len(chosen)))


def _parts_alike(one: Split, other: Split) -> bool:
    return (
        one.attribute.name == other.attribute.name
        and (one.threshold, set(one.groups)) == (other.threshold, set(other.groups))
        and (one.missing_branch == other.missing_branch or bool(one.groups) or not other.saw_missing)
    )


def _text(tree: Tree, node: int, split: Split) -> str:
    words = split_text(tree, node)
    joint = ", " if split.n_branches > 2 else " " if words[0] in "≤>" else " is "
    return f"{split.attribute.name}{joint}{words}"


_TINY = np.finfo(float).tiny


def gain_unit(problem: Problem) -> str:
    return {"gini": "Gini", "variance": "share of variance"}.get(str(problem.settings.criterion), "bits")


def gains_of(sums: Floats, problem: Problem, unplaced: Floats | float = 0.0) -> Floats:
    """The last two axes are branches and their sums: the weight of each class, or for a numeric target
    the weight, sum and sum of squares of its distance from any one value. `unplaced` has the sums of
    the rows that go down every branch, which gain nothing.
    """
    emphasis = 1.0 if problem.target.growing_weights is None else problem.target.growing_weights
    placed, whole = sums.sum(axis=-2) * emphasis, (sums.sum(axis=-2) + unplaced) * emphasis
    before, after = _impurity(placed, problem), _impurity(sums * emphasis, problem).sum(axis=-1)
    scale = _impurity(whole, problem) if problem.target.is_numeric else whole.sum(axis=-1)
    return np.maximum(before - after, 0) / np.maximum(scale, _TINY)


def gain_at(tree: Tree, node: int, problem: Problem) -> float:
    sums = tree.nodes.stats[tree.shape.children(node)]
    if tree.target.is_numeric:
        weight, distance = sums[:, WEIGHT], sums[:, MEAN] - tree.nodes.stats[node, MEAN]
        sums = np.column_stack((weight, weight * distance, sums[:, SQUARED_ERROR] + weight * distance**2))
    return float(gains_of(sums, problem))


def _impurity(sums: Floats, problem: Problem) -> Floats:
    """Summed over the rows."""
    if problem.target.is_numeric:
        return sums[..., 2] - sums[..., 1] ** 2 / np.maximum(sums[..., 0], _TINY)
    shares = sums / np.maximum(sums.sum(axis=-1, keepdims=True), _TINY)
    per_row = 1 - shares if problem.settings.criterion == "gini" else -np.log2(np.maximum(shares, _TINY))
    return (sums * per_row).sum(axis=-1)
