"""Impurity of a set of rows, summed over its rows: entropy in bits, Gini, squared error or Poisson deviance."""

import numpy as np

from dtengine.kernels.compiled import Floats, Ints, inlined, step
from dtengine.kernels.grower.state import ENTROPY, GINI, POISSON, VARIANCE, Node

_WHOLE = np.arange(8192.0)
_X_LOG_X = _WHOLE * np.log2(np.maximum(_WHOLE, 1))
EMPTY = 1e-12
"""A weight below this is what subtraction left of no rows."""


@inlined
def x_log_x(x: float) -> float:
    count = int(x)
    if count == x and 0 <= count < len(_X_LOG_X):
        return _X_LOG_X[count]
    return x * np.log2(x) if x > 0 else 0.0


@inlined
def class_term(kind: int, weight: float) -> float:
    return x_log_x(weight) if kind == ENTROPY else weight * weight


@inlined
def from_terms(kind: int, weight: float, terms: float) -> float:
    """The impurity, given the sum of `class_term` over the classes."""
    if kind == ENTROPY:
        return x_log_x(weight) - terms
    return weight - terms / weight if weight > EMPTY else 0.0


@inlined
def squared_error(weight: float, total: float, squares: float) -> float:
    return squares - total * total / weight if weight > EMPTY else 0.0


@step
def deviance(excess: float) -> float:
    """Poisson's, of a rate that lies this far above an expected rate of 1."""
    return 2 * ((1 + excess) * np.log1p(excess) - excess) if excess > -1 else 2.0


@inlined
def number_impurity(kind: int, weight: float, total: float, spread: float) -> float:
    if kind == POISSON:
        return spread - weight * deviance(total / weight) if weight > EMPTY else 0.0
    return squared_error(weight, total, spread)


@inlined
def weigh(kind: int, stats: Floats, width: int) -> tuple[float, float]:
    """The weight and impurity of these stats."""
    if kind >= VARIANCE:
        return stats[0], number_impurity(kind, stats[0], stats[1], stats[2])
    weight = terms = 0.0
    for i in range(width):
        weight += stats[i]
        terms += class_term(kind, stats[i])
    return weight, from_terms(kind, weight, terms)


@inlined
def add_row(kind: int, stats: Floats, node: Node, position: int) -> None:
    weight = node.weights[position]
    if kind >= VARIANCE:
        value = node.values[position]
        stats[0] += weight
        stats[1] += weight * value
        stats[2] += weight * deviance(value) if kind == POISSON else weight * value * value
    else:
        stats[node.labels[position]] += weight


@inlined
def combine(out: Floats, first: Floats, times: float, second: Floats, width: int) -> None:
    """out = first + times × second."""
    for i in range(width):
        out[i] = first[i] + times * second[i]


@inlined
def copy(out: Floats, stats: Floats, width: int) -> None:
    for i in range(width):
        out[i] = stats[i]


@inlined
def clear(stats: Floats, width: int) -> None:
    for i in range(width):
        stats[i] = 0.0


@step
def least_added(kind: int, left: Floats, inside: Floats, right: Floats, width: int) -> float:
    """A floor on the impurity that a bin's rows add, however they are shared between its two sides.

    Impurity is concave, so a row adds least where its class is commonest, and no class can get commoner on a
    side than by that side taking just that class's rows.
    """
    left_weight = right_weight = bin_weight = left_squares = right_squares = 0.0
    for i in range(width):
        left_weight, left_squares = left_weight + left[i], left_squares + left[i] ** 2
        right_weight, right_squares = right_weight + right[i], right_squares + right[i] ** 2
        bin_weight += inside[i]
    added = 0.0
    for i in range(width):
        if inside[i] > 0:
            on_left = (left[i] + inside[i]) / (left_weight + inside[i])
            on_right = (right[i] + inside[i]) / (right_weight + inside[i])
            if kind == GINI:
                least = min(
                    1 - 2 * on_left + left_squares / (left_weight + bin_weight) ** 2,
                    1 - 2 * on_right + right_squares / (right_weight + bin_weight) ** 2,
                )
            else:
                least = -np.log2(max(on_left, on_right))
            added += inside[i] * max(least, 0.0)
    return added


@inlined
def weigh_sides(sides: Ints, weights: Floats, is_unweighted: bool) -> tuple[float, float, int]:
    """The weights of the rows marked 0 and 1, and the number of the latter."""
    first, second, n_second = 0.0, 0.0, 0
    for i in range(len(weights)):
        n_second += sides[i]
    if is_unweighted:
        return float(len(weights) - n_second), float(n_second), n_second
    for i in range(len(weights)):
        first, second = first + weights[i] * (1 - sides[i]), second + weights[i] * sides[i]
    return first, second, n_second
