"""Growing nodes depth first until a budget of work is spent."""

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Floats, Ints, large_kernel, step, whole
from dtengine.kernels.grower.branches import assign_branches
from dtengine.kernels.grower.choice import choose_attribute
from dtengine.kernels.grower.constraints import note_present_classes
from dtengine.kernels.grower.few_rows import N_ROWS
from dtengine.kernels.grower.impurity import clear, deviance, weigh, weigh_sides
from dtengine.kernels.grower.partition import push_children
from dtengine.kernels.grower.state import (
    ATTRIBUTE,
    DISCOUNTED,
    GAIN,
    MOST_BRANCHES,
    N_BRANCHES,
    N_CODES,
    NO_COSTS,
    NODE,
    PAID,
    POISSON,
    RAW_GAIN,
    SCORE,
    SPARE,
    VARIANCE,
    WINNING_SCORE,
    Frontier,
    Grown,
    Inputs,
    Node,
    Prices,
    Room,
    Rules,
    Targets,
)
from dtengine.kernels.grower.subtraction import hand_down, keeps_bins

_NODE_OVERHEAD = 64
"""What a node costs beyond its rows, in rows."""


@step
def _gather_classes(
    classes: Ints, rows: Ints, weights: Floats, labels: Ints, stats: Floats, sums: Floats, is_unweighted: bool
) -> int:
    """Count the classes, and number those present from 0, so that small nodes carry short stats."""
    for position in range(len(rows)):
        labels[position] = classes[rows[position]]
    if len(stats) == 2:  # sums in memory would wait for each other
        stats[0], stats[1], _ = weigh_sides(labels, weights, is_unweighted)
    else:
        clear(stats, len(stats))
        for position in range(len(rows)):
            stats[labels[position]] += weights[position]
    width = 0
    for label in range(len(stats)):
        sums[SPARE, label], sums[NODE, width] = width, stats[label]
        width += stats[label] > 0
    for position in range(len(rows) if 1 < width < len(stats) else 0):
        labels[position] = sums[SPARE, labels[position]]
    return width


@step
def _gather_numbers(
    numbers: Floats, rows: Ints, weights: Floats, values: Floats, stats: Floats, sums: Floats
) -> int:
    """Centre the target on the node's mean, so that a large offset costs no precision."""
    pivot, weight, offset, residue, squares = numbers[rows[0]], 0.0, 0.0, 0.0, 0.0
    for position in range(len(rows)):
        values[position] = numbers[rows[position]] - pivot
        weight += weights[position]
        offset += weights[position] * values[position]
    for position in range(len(rows)):
        values[position] -= offset / weight
        residue += weights[position] * values[position]
        squares += weights[position] * values[position] ** 2
    stats[0], stats[1], stats[2] = weight, pivot + offset / weight, squares
    sums[NODE, 0], sums[NODE, 1], sums[NODE, 2] = weight, residue, squares
    return 3 if squares > 0 else 1


@step
def _as_shares_of_mean(weights: Floats, values: Floats, stats: Floats, sums: Floats) -> None:
    """From centred numbers and their squared error, to rates and their deviance."""
    mean, total = stats[1], 0.0
    for position in range(len(weights)):
        values[position] /= mean
        total += weights[position] * deviance(values[position])
    stats[2], sums[NODE, 1], sums[NODE, 2] = total * mean, sums[NODE, 1] / mean, total


@step
def _pay(prices: Prices, frontier: Frontier, entry: int, n_branches: int, tested: int) -> None:
    standing = frontier.standing
    spent = frontier.spent[entry] + prices.cost[tested, standing[entry, tested]]
    for child in range(entry, entry + n_branches):
        frontier.spent[child] = spent
    for attribute in range(standing.shape[1]):
        in_group = prices.group[attribute] == prices.group[tested]
        after = PAID if attribute == tested else max(standing[entry, attribute], DISCOUNTED * in_group)
        for child in range(entry, entry + n_branches):
            standing[child, attribute] = after


@step
def _largest(stats: Floats) -> float:
    largest = 0.0
    for weight in stats:
        largest = max(largest, weight)
    return largest


@step
def _draw(attributes: Ints, start: int, end: int, random_state: int) -> int:
    """Swap attributes from `start` on into the places up to `end`, by the Lehmer generator with this state."""
    for place in range(start, end):
        random_state = (random_state % 2147483646 + 1) * 48271 % 2147483647
        other = place + random_state * 48271 % 2147483647 % (len(attributes) - place)
        attributes[place], attributes[other] = attributes[other], attributes[place]
    return random_state


@large_kernel
def grow_nodes(
    inputs: Inputs,
    targets: Targets,
    candidates: Ints,
    rules: Rules,
    prices: Prices,
    frontier: Frontier,
    height: int,
    budget: int,
    stop: NDArray[np.bool_],
    room: Room,
    grown: Grown,
) -> tuple[int, int, int, int]:
    """Grow from the top of a frontier of this height, until it is empty or the budget or some room runs out.

    Returns the nodes and group entries written, the new height, and the rows that the frontier lacked room for.
    """
    labels, values, cells, scratch = room.labels, room.values, room.cells, room.scratch
    ratings, tallies, drawn = room.ratings, room.tallies, room.drawn
    n_nodes = n_codes = room.few.sizes[N_ROWS] = 0
    while height > 0 and budget > 0 and n_nodes < len(grown.facts) and not stop[0]:
        entry = height - 1
        first, last = frontier.start[entry], frontier.start[height]
        if height + MOST_BRANCHES >= len(frontier.depth) or 2 * n_codes > len(grown.groups):
            break
        rows, weights, stats = frontier.rows[first:last], frontier.weights[first:last], grown.stats[n_nodes]
        if rules.impurity >= VARIANCE:
            width = _gather_numbers(targets.numbers, rows, weights, values, stats, scratch.sums)
            if rules.impurity == POISSON and width > 1:
                _as_shares_of_mean(weights, values, stats, scratch.sums)
        else:
            width = _gather_classes(
                targets.classes, rows, weights, labels, stats, scratch.sums, rules.is_unweighted
            )
        weight, impurity = weigh(rules.impurity, scratch.sums[NODE], width)
        if rules.min_rows:
            note_present_classes(rules.impurity, stats, scratch.sums)
        loss = impurity if rules.impurity >= VARIANCE else weight - _largest(stats)
        loss *= stats[1] if rules.impurity == POISSON else 1.0
        may_split = (
            width > 1
            and loss >= rules.least_loss
            and frontier.depth[entry] < rules.max_depth
            and weight >= 2 * rules.min_leaf
        )
        kept, off_centre, attribute = values[:0], 0.0, -1
        if may_split and keeps_bins(
            inputs, targets, candidates, rules, frontier, entry, impurity, stats[1], room, stop
        ):
            kept = frontier.kept[entry]
            if rules.impurity == VARIANCE:
                off_centre = targets.numbers[rows[0]] - frontier.centre[entry] - values[0]
        node = Node(rows, weights, labels, values, width, weight, impurity, rules.min_rows, kept, off_centre)
        if may_split:
            n_drawn, random_state = (
                rules.n_drawn or len(candidates),
                rules.random_state + 7919 * rows[0] + len(rows),
            )
            for index in range(len(candidates)):
                drawn[index] = candidates[index]
            start, n_candidates = 0, len(candidates)
            if rules.first_attribute >= 0 and frontier.depth[entry] == rules.first_depth:
                drawn[0], n_candidates = rules.first_attribute, 1
            while attribute < 0 and start < n_candidates:
                end = min(start + n_drawn, n_candidates)
                if rules.n_drawn:
                    random_state = _draw(drawn[:n_candidates], start, end, random_state)
                standing, spent = frontier.standing[entry], frontier.spent[entry]
                attribute = choose_attribute(
                    inputs,
                    drawn[start:end],
                    rules,
                    prices,
                    standing,
                    spent,
                    node,
                    room,
                    stop,
                )
                budget, start = budget - (len(rows) + _NODE_OVERHEAD) * (end - start), end
        facts, figures = grown.facts[n_nodes], grown.figures[n_nodes]
        facts[ATTRIBUTE] = attribute
        if attribute >= 0:
            rating, groups = ratings[attribute], grown.groups[n_codes:]
            size = assign_branches(
                inputs, attribute, rating, rules, node, cells, scratch, facts, figures, groups, tallies
            )
            if first + size > len(frontier.rows):
                return n_nodes, n_codes, height, first + size
            figures[GAIN], figures[WINNING_SCORE] = rating[RAW_GAIN], rating[SCORE]
            n_branches = whole(facts[N_BRANCHES])
            push_children(
                frontier, entry, n_branches, node, scratch, tallies, cells.branch, rules.is_unweighted
            )
            depth = frontier.depth[entry] + 1
            for child in range(entry, entry + n_branches):
                frontier.depth[child] = depth
            hand_down(inputs, targets, candidates, rules, frontier, entry, n_branches, room, stop)
            if rules.cost_rule != NO_COSTS or prices.cap < np.inf:
                _pay(prices, frontier, entry, n_branches, attribute)
            height, n_codes = height + n_branches, n_codes + facts[N_CODES]
        height, n_nodes = height - 1, n_nodes + 1
    return n_nodes, n_codes, height, 0
