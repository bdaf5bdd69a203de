"""How often each of a tree's top splits is chosen again when its rows are resampled."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from dtengine.data.text import value_text
from dtengine.learn.full_tree import seed_at
from dtengine.learn.grow import grow
from dtengine.learn.model import Model
from dtengine.learn.problem import Problem
from dtengine.learn.seed import Seed
from dtengine.progress import SILENT, Progress
from dtengine.threads import thread_map
from dtengine.tree.conditions import rule_text
from dtengine.tree.outline import node_text
from dtengine.tree.tree import Tree

RESAMPLES = 50

_LEVELS = 3
_ROWS_WORTH_THREADS = 10_000
_MOST_SPLITS = 10
_CATEGORIES_LISTED = 3
_COLUMNS = ["node", "where", "split", "recurs", "thresholds", "rival", "rival_share"]


def stability(problem: Problem, model: Model, progress: Progress = SILENT) -> pd.DataFrame:
    """For each top split: the share of bootstrap samples of its rows in which its attribute wins again,
    where the middle 90% of those thresholds lie, and the attribute that most often wins instead.
    """
    tree, problem = model.tree, problem.under(model.settings, problem.costs)
    splits = np.flatnonzero(~tree.shape.is_leaf & (tree.shape.depth < _LEVELS))
    top = splits[np.lexsort((-tree.counts[splits], tree.shape.depth[splits]))][:_MOST_SPLITS].tolist()
    visits, found = problem.route(tree), []
    for number, node in enumerate(top):
        resample = partial(_winner, replace(seed_at(problem, tree, visits, node), levels=1), node)
        step = progress.part(number / len(top), (number + 1) / len(top))
        winners = thread_map(resample, range(RESAMPLES), step, len(problem) > _ROWS_WORTH_THREADS)
        found.append(_summary(tree, node, winners))
    return pd.DataFrame(found, columns=_COLUMNS)


def _winner(seed: Seed, node: int, sample: int) -> tuple[int, float]:
    """The attribute and threshold that a bootstrap sample of the seed's rows is split by."""
    assert seed.reaching
    (positions, shares), rng = seed.reaching, np.random.default_rng([seed.problem.asked.seed, node, sample])
    draws = np.bincount(rng.integers(len(positions), size=len(positions)), minlength=len(positions))
    drawn = np.flatnonzero(draws)
    [growth] = grow([replace(seed, reaching=(positions[drawn], np.multiply(shares, draws)[drawn]))])
    return int(growth.nodes.attribute[0]), float(growth.nodes.threshold[0])


def _summary(tree: Tree, node: int, winners: list[tuple[int, float]]) -> tuple[object, ...]:
    own = int(tree.nodes.attribute[node])
    wins = Counter(attribute for attribute, _ in winners)
    cuts = [cut for attribute, cut in winners if attribute == own and np.isfinite(cut)]
    ends = np.quantile(cuts, [0.05, 0.95], method="nearest") if cuts else ()
    rival, rival_wins = next((pair for pair in wins.most_common() if pair[0] not in (own, -1)), (-1, 0))
    return (
        node,
        rule_text(tree.conditions(node), _CATEGORIES_LISTED),
        node_text(tree, node),
        wins[own] / len(winners),
        " to ".join(dict.fromkeys(value_text(tree.inputs[own], each) for each in ends)),
        tree.inputs[rival].name if rival_wins else "",
        rival_wins / len(winners),
    )
