import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.graph.differences import Mark, differences


def rows(seed, count=400):
    random = np.random.default_rng(seed)
    x, z, kind = (
        random.integers(100, size=count),
        random.integers(9, size=count),
        random.choice([*"abcd"], count),
    )
    score = x / 25 + z / 4 + (kind < "c") + random.normal(size=count)
    return pd.DataFrame({"x": x, "z": z, "kind": kind, "y": np.where(score > 3.5, "yes", "no")})


@pytest.fixture(scope="module")
def bare():
    return dt.shape(rows(0), "y", method="cart", max_depth=2).bare_root()


def marked(found, side, mark):
    return np.flatnonzero(found.marks[side] == mark).tolist()


def test_a_moved_cut_is_followed_and_a_new_split_is_the_trees_own(bare):
    first = bare.split(0, "x", at=50).split(1, "z", at=4)
    second = bare.split(0, "x", at=60).split(2, "z", at=2).split(1, "z", at=4)
    found = differences(first.tree, second.tree)
    assert str(found) == "The trees share 1 split, and differ in 2 places"
    assert [marked(found, side, Mark.MOVED) for side in (0, 1)] == [[1, 4], [1, 4]]
    assert [marked(found, side, Mark.OWN) for side in (0, 1)] == [[], [5, 6]]
    assert found.to_frame().iloc[0].tolist() == ["all rows", "x ≤ 50", "x ≤ 60", 0, 0, 400]


def test_the_order_of_cuts_makes_no_difference_and_a_further_cut_marks_only_its_ranges(bare):
    fan = bare.split(0, "x", at=[30, 60]).tree
    assert not differences(bare.split(0, "x", at=60).split(1, "x", at=30).tree, fan).different
    found = differences(fan, bare.split(0, "x", at=[30, 60, 80]).tree)
    assert [marked(found, side, Mark.OWN) for side in (0, 1)] == [[3], [3, 4]]


def test_a_group_that_both_trees_have_is_not_marked(bare):
    groupings = [["a"], ["b"], ["c", "d"]], [["c", "d"], ["a", "b"]]
    first, second = (bare.split(0, "kind", groups=each).tree for each in groupings)
    found = differences(first, second)
    assert [first.rule(node) for node in marked(found, 0, Mark.OWN)] == ["kind is a", "kind is b"]
    assert [second.rule(node) for node in marked(found, 1, Mark.OWN)] == ["kind is a or b"]


@pytest.mark.parametrize("seed", range(5))
def test_differences_are_the_same_from_either_side(seed):
    first, second = (
        dt.fit(rows(seed + each), "y", method="cart", prune="none", max_depth=4) for each in (0, 9)
    )
    found, back = differences(first, second), differences(second, first)
    assert (found.same, found.different) == (back.same, back.different)
    assert all(map(np.array_equal, found.marks, back.marks[::-1]))
    alone = differences(first, first)
    assert not alone.different and not alone.marks[0].any()
