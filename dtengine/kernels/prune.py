"""Pruning passes, all upward from the leaves."""

import numpy as np

from dtengine.kernels.compiled import Flags, Floats, Ints, Longs, kernel, step, whole
from dtengine.kernels.route import Routes, route_rows

_NONE = -1


@kernel
def weigh_subtrees(parent: Ints, is_leaf: Flags, as_leaf: Floats, kept: Floats) -> None:
    """Add to `kept` the least loss that each node's branches can have."""
    for node in range(len(parent) - 1, 0, -1):
        kept[parent[node]] += as_leaf[node] if is_leaf[node] else min(as_leaf[node], kept[node])


@step
def _meld(first: int, second: int, key: Floats, left: Ints, right: Ints) -> int:
    """Merge two skew heaps, the highest key on top."""
    root = last = _NONE
    while first != _NONE or second != _NONE:
        if first == _NONE or (second != _NONE and key[second] > key[first]):
            first, second = second, first
        if last == _NONE:
            root = first
        else:
            left[last] = first
        if second == _NONE:
            break
        last, first = first, right[first]
        right[last] = left[last]
    return root


@kernel
def collapse_prices(
    parent: Ints, n_branches: Ints, saved: Floats, price: Floats, links: Ints, extra: Floats
) -> None:
    """The price per leaf at which each split stops paying, given the loss that each saves by itself.

    A split is worth what it saves per extra leaf, together with those below it that are worth more.
    `links` is three rows of -1.
    """
    heap, left, right = links[0], links[1], links[2]
    for node in range(len(parent) - 1, -1, -1):
        price[node] = -np.inf
        if n_branches[node] == 0:
            continue
        extra[node], top = n_branches[node] - 1, whole(heap[node])
        while top != _NONE and price[top] > saved[node] / extra[node]:
            saved[node] += saved[top]
            extra[node] += extra[top]
            top = _meld(whole(left[top]), whole(right[top]), price, left, right)
        price[node] = saved[node] / extra[node]
        top = _meld(top, node, price, left, right)
        if node > 0:
            heap[parent[node]] = _meld(whole(heap[parent[node]]), top, price, left, right)
    for node in range(1, len(parent)):
        price[node] = min(price[node], price[parent[node]])


@step
def _pessimistic_errors(stats: Floats, confidence: float, z: float) -> float:
    """C4.5's upper confidence limit on a leaf's errors. `z` is the normal deviate of the confidence."""
    weight = most = 0.0
    for count in stats:
        weight, most = weight + count, max(most, count)
    if weight <= 0:
        return 0.0
    errors = max(weight - most, 1.0)
    if errors + 0.5 >= weight:
        limit = max(weight, errors)
    else:
        rate = (errors + 0.5) / weight
        margin = z * np.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
        limit = weight * (rate + z * z / (2 * weight) + margin) / (1 + z * z / weight)
    # The normal approximation fails below one error, so go linearly to the exact limit for none.
    without_errors = weight * (1 - confidence ** (1 / weight))
    return without_errors + min(weight - most, 1.0) * (limit - without_errors)


@kernel
def pessimistic_errors(stats: Floats, confidence: float, z: float, errors: Floats) -> None:
    for node in range(len(stats)):
        errors[node] = _pessimistic_errors(stats[node], confidence, z)


@kernel
def raise_subtrees(
    routes: Routes,
    end: Ints,
    stats: Floats,
    confidence: float,
    z: float,
    visit_start: Longs,
    rows: Ints,
    labels: Ints,
    weights: Floats,
    errors: Floats,
    added: Floats,
    work: Ints,
    shares: Floats,
    raised: Ints,
    first: int,
    stop: int,
) -> None:
    """Prune pessimistically, letting a node's heaviest branch take its place and all its rows where that is best.

    The training rows come in order of their leaves. `raised` gets the branch that replaces each node, or stays -1.
    The routes, `stats` and `errors` are changed to follow the tree as it is pruned. One call takes the nodes
    from `first` to before `stop`, and all later ones must be done.
    """
    touched, unseen_at = work[3], work[4]
    for node in range(stop - 1, first - 1, -1):
        if routes.attribute[node] < 0:
            continue
        first_slot, kept = routes.child_start[node], 0.0
        child, heaviest, heaviest_slot = node + 1, node + 1, first_slot
        for slot in range(first_slot, routes.child_start[node + 1]):
            if routes.share[child] > routes.share[heaviest]:
                heaviest, heaviest_slot = child, slot
            kept += errors[child]
            if raised[child] >= 0:
                routes.children[slot] = routes.children[routes.child_start[child] + raised[child]]
            child = end[child]

        top, if_raised, n_touched = whole(routes.children[heaviest_slot]), np.inf, 0
        if routes.attribute[top] >= 0:
            if_raised = errors[heaviest]
            n_inside = visit_start[end[heaviest]] - visit_start[heaviest]
            for outside in range(visit_start[node], visit_start[end[node]] - n_inside):
                i = outside if outside < visit_start[heaviest] else outside + n_inside
                written = route_rows(
                    routes, top, rows[i : i + 1], work[0], shares[0], work[1], work[2], shares[1], unseen_at
                )[1]
                for visit in range(written):
                    leaf = work[2, visit]
                    if not work[5, leaf]:
                        work[5, leaf], touched[n_touched], n_touched = 1, leaf, n_touched + 1
                        for label in range(stats.shape[1]):
                            added[leaf, label] = stats[leaf, label]
                    added[leaf, labels[i]] += weights[i] * shares[1, visit]
            for leaf in touched[:n_touched]:
                work[5, leaf] = 0
                if_raised += _pessimistic_errors(added[leaf], confidence, z) - _pessimistic_errors(
                    stats[leaf], confidence, z
                )

        if errors[node] <= min(kept, if_raised):
            routes.attribute[node] = -1
        elif if_raised <= kept:
            errors[node], raised[node] = if_raised, heaviest_slot - first_slot
            for leaf in touched[:n_touched]:
                for label in range(stats.shape[1]):
                    stats[leaf, label] = added[leaf, label]
        else:
            errors[node] = kept
