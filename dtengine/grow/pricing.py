"""Attribute costs in the form that the grower divides gains by."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from dtengine.kernels.grower import state

if TYPE_CHECKING:
    from dtengine.grow.problem import Problem

_RULES = {"eg2": state.EG2, "cs_id3": state.CS_ID3, "idx": state.IDX}
_FREE_AS_SHARE_OF_CHEAPEST = 0.1
"""The rules that divide by the cost need a floor for a free test."""


def cost_rule(problem: Problem) -> int:
    settings = problem.settings
    return _RULES[str(settings.cost_rule)] if problem.costs and settings.cost_weight > 0 else state.NO_COSTS


def prices(problem: Problem) -> state.Prices:
    count, settings, rule = len(problem.inputs), problem.settings, cost_rule(problem)
    if not problem.costs:
        return state.Prices(np.zeros((count, 3)), np.ones((count, 3)), np.zeros(count, np.int32), np.inf)
    listed = [problem.costs[attribute.name] for attribute in problem.inputs]
    costs = np.array([(price.cost, price.after_group, 0.0) for price in listed]).reshape(-1, 3)
    floor = _FREE_AS_SHARE_OF_CHEAPEST * min(costs[costs > 0], default=1.0)
    divisors = (costs + 1 if rule == state.EG2 else np.maximum(costs, floor)) ** settings.cost_weight
    first_of_group: dict[str, int] = {}
    groups = [
        first_of_group.setdefault(price.group, i) if price.group else i for i, price in enumerate(listed)
    ]
    return state.Prices(costs, divisors, np.array(groups, np.int32), cost_cap(problem))


def cost_cap(problem: Problem) -> float:
    """With room for rounding, so that tests of 0.10 and 0.20 fit a cap of 0.30."""
    cap = problem.settings.cost_cap
    return np.inf if cap is None else cap * (1 + 1e-12)


def cost_weighted(problem: Problem, gains: np.ndarray) -> np.ndarray:
    """Each input's gain as the cost rule scores it at full price."""
    rule = problem.settings.cost_rule
    merits = np.exp2(gains) - 1 if rule == "eg2" else gains**2 if rule == "cs_id3" else gains
    return merits / prices(problem).divisor[:, state.FULL_PRICE]


def standing_after(prices: state.Prices, tested: np.ndarray) -> np.ndarray:
    """Each input's price level for a case that has had these tests."""
    by_group = np.full(len(prices.group), state.FULL_PRICE, np.int8)
    by_group[prices.group[tested]] = state.DISCOUNTED
    standing = by_group[prices.group]
    standing[tested] = state.PAID
    return standing
