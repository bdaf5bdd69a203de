"""Attributes ranked by what their best split tells about the target, found by the grower's own search."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dtengine.costs.prices import CostsLike
from dtengine.data.table import InPlace, Rows, also_in_place, as_table
from dtengine.grow.grower import grow
from dtengine.grow.pricing import cost_weighted
from dtengine.grow.problem import Problem
from dtengine.grow.task import GrowTask
from dtengine.kernels.compiled import Floats
from dtengine.progress import SILENT, Progress
from dtengine.prune.bottom_up import split_p_values
from dtengine.settings import Aim, Settings
from dtengine.stats.information import entropies
from dtengine.tree.outline import branches_text, split_text
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Rating:
    """One attribute's best split, as a tree of one level. It is a lone leaf if the attribute cannot split."""

    attribute: str
    stump: Tree
    missing_share: float

    @property
    def impurities(self) -> Floats:
        """Before the split and then in each branch: entropy in bits, or a numeric target's variance."""
        return self.stump.target.impurities(self.stump.nodes.stats) / self.stump.counts

    @property
    def gain(self) -> float:
        """In bits, or for a numeric target the share of its variance that the split removes."""
        scale = float(self.stump.target.gain_scales(self.stump.nodes.stats[0]) / self.stump.counts[0])
        return self._fall(self.impurities) / (scale or 1.0)

    @property
    def gain_ratio(self) -> float:
        return self.gain / float(entropies(self.stump.counts[1:])) if len(self.stump) > 1 else 0.0

    @property
    def gini_decrease(self) -> float:
        if not self.stump.classes:
            return np.nan
        return self._fall(1 - ((self.stump.nodes.stats / self.stump.counts[:, None]) ** 2).sum(axis=1))

    @property
    def split_text(self) -> str:
        """Both of two categories are named, since one alone, such as "No", would read as an answer."""
        is_pair = len(self.stump) == 3 and self.stump.nodes.n_codes[0]
        return branches_text(self.stump) if is_pair else split_text(self.stump)

    def _fall(self, impurities: Floats) -> float:
        counts = self.stump.counts
        return (
            max(float(impurities[0] - impurities[1:] @ counts[1:] / counts[0]), 0.0)
            if len(counts) > 1
            else 0.0
        )


@also_in_place
def rank_attributes(
    rows: Rows | InPlace,
    target: str,
    *,
    costs: CostsLike = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> pd.DataFrame:
    """One row per input, highest gain first. The keywords are settings, such as `weights` and `cost_weight`."""
    problem = Problem.of(
        as_table(rows),
        target,
        Settings().changed(settings),
        costs,
        progress.part(0, 0.5, "Ranking attributes"),
    )
    return ranking_frame(rate_attributes(problem, progress.part(0.5, 1, "Ranking attributes")), problem)


def rate_attributes(problem: Problem, progress: Progress = SILENT, by_order: bool = False) -> list[Rating]:
    """By the textbook, whatever the tree's method: a branch per category or one cut, with missing as a value.

    Ordered classes gain bits like any others, unless they are rated `by_order`.
    """
    aim: Aim = "order" if by_order else "medians" if problem.asked.aim == "medians" else "classes"
    textbook = Settings(aim=aim, exposure=problem.asked.exposure, categories="each", min_leaf=0)
    plain = problem.under(textbook, costs=None)
    tasks = [GrowTask(plain, levels=1, candidates=[index]) for index in range(len(plain.inputs))]
    ratings = []
    for attribute, values, growth in zip(plain.inputs, plain.values, grow(tasks, progress), strict=True):
        own = values if len(plain) == len(values) else values[plain.rows]
        missing_share = np.count_nonzero(own < 0 if attribute.kind.coded else np.isnan(own)) / len(own)
        ratings.append(Rating(attribute.name, plain.tree(growth.nodes), missing_share))
    return ratings


def ranking_frame(ratings: list[Rating], problem: Problem) -> pd.DataFrame:
    """The ratings with the problem's costs, highest gain first."""
    gains = np.array([rating.gain for rating in ratings])
    frame = pd.DataFrame(
        {
            "attribute": pd.array([rating.attribute for rating in ratings], "str"),
            "gain": gains,
            "gain_ratio": [rating.gain_ratio for rating in ratings],
            "gini_decrease": [rating.gini_decrease for rating in ratings],
            "p": [split_p_values(rating.stump, problem.ess_per_weight)[0] for rating in ratings],
            "cost": [problem.costs[rating.attribute].cost for rating in ratings],
            "cost_weighted_gain": cost_weighted(problem, gains),
            "missing_share": [rating.missing_share for rating in ratings],
            "best_split": pd.array([rating.split_text for rating in ratings], "str"),
        }
    )
    return frame.sort_values("gain", ascending=False, kind="stable", ignore_index=True)
