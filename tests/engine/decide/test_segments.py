import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import dtengine as dt
from dtengine.decide.formulas import money_text, values_of
from dtengine.decide.ranking import Cases
from dtengine.export.tables.frames import write_frame
from tests.tables import mixed

MEASURES = {
    "mean": "avg(amount)",
    "total": "SUM( amount * 2 )",
    "least": "min(amount)",
    "most": "max(amount)",
    "middle": "median(amount)",
    "known": "count(amount)",
    "large": "avg(amount > 50)",
    "ratio": "sum(amount) / count(*)",
}


def table_of(classes, rows=500):
    random, frame = np.random.default_rng(1), mixed(rows, classes=classes, missing=0.05)
    amount = np.where(random.random(rows) < 0.1, np.nan, random.integers(1, 100, rows))
    return frame, frame.assign(amount=amount, w=random.integers(1, 5, rows))


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(("classes", "event"), [(2, "c0"), (2, "c1"), (4, "c2"), (0, None)])
def test_figures_equal_a_group_by(classes, event, weights):
    training, rows = table_of(classes)
    tree = dt.fit(training, "y", method="c45", max_depth=3)
    found = dt.segments(tree, rows, MEASURES, event=event, weights=weights)
    assert list(found) == ["node", "rule", "rows", "rate", "index", "rows_so_far", "events_so_far", *MEASURES]
    rows = rows.assign(node=tree.apply(rows), hit=rows.y == event if event else rows.y)
    rows = rows.assign(large=(rows.amount > 50).where(rows.amount.notna()).astype(float))
    rows = rows.loc[rows.index.repeat(rows.w)] if weights else rows
    groups = rows.groupby("node")
    expected = groups.amount.agg(
        mean="mean", total="sum", least="min", most="max", middle="median", known="count"
    )
    expected = expected.assign(rows=groups.size(), rate=groups.hit.mean(), large=groups.large.mean())
    found = found[found.rows > 0].set_index("node")
    expected = expected.loc[found.index].assign(
        index=lambda each: each.rate / rows.hit.mean(),
        rows_so_far=lambda each: each.rows.cumsum() / len(rows),
        events_so_far=lambda each: (each.rows * each.rate).cumsum() / rows.hit.sum(),
        ratio=lambda each: each.total / each.rows,
        total=lambda each: each.total * 2,
    )
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False, check_index_type=False)
    assert (np.diff(tree.estimates[found.index, list(tree.classes).index(event) if event else 0]) <= 0).all()
    assert found.rule.tolist() == [tree.rule(node) for node in found.index]


def test_measures_hold_at_inner_nodes():
    training, rows = table_of(2)
    tree = dt.fit(training, "y", method="cart", max_depth=3, prune="none")
    cases = Cases.of(tree, rows)
    for function in ("min", "max", "median", "sum", "mean"):
        values = cases.measure(tree, "m", f"{function}(amount)").values
        inside = [(cases.leaves >= node) & (cases.leaves < tree.shape.end[node]) for node in range(len(tree))]
        assert values == pytest.approx([rows.amount[each].agg(function) for each in inside], nan_ok=True)


def test_intervals_and_ks_are_scipys():
    rows = mixed(400)
    tree = dt.fit(rows, "y", method="cart", max_depth=2, prune="none")
    found = dt.segments(tree, rows, event="c1", details=True)
    top = stats.binomtest(round(found.rate[0] * found.rows[0]), int(found.rows[0])).proportion_ci(
        method="wilson"
    )
    assert (found.low[0], found.high[0]) == pytest.approx(top)
    scores = tree.predict_proba(rows)[:, 1]
    assert found.ks.max() == pytest.approx(stats.ks_2samp(scores[rows.y == "c1"], scores[rows.y == "c0"])[0])
    rows = mixed(400, classes=0)
    tree = dt.fit(rows, "y", method="cart", max_depth=2, prune="none")
    found = dt.segments(tree, rows, details=True)
    top = stats.ttest_1samp(rows.y[tree.apply(rows) == found.node[0]], 0).confidence_interval()
    assert (found.low[0], found.high[0]) == pytest.approx(top)


def test_rows_without_answers_get_the_rates_that_the_tree_expects():
    rows = mixed(300)
    tree = dt.fit(rows, "y", method="cart", max_depth=2, prune="none")
    assert np.allclose(dt.segments(tree, rows.drop(columns="y")).rate, dt.segments(tree, rows).rate)
    assert dt.segments(tree, rows[:1]).dropna(subset="rate").node.tolist() == tree.apply(rows[:1]).tolist()
    assert dt.segments(tree, rows[:0]).rows.sum() == 0


@pytest.mark.parametrize(
    ("measures", "cause"),
    [
        ({"m": "amount"}, "does not sum up"),
        ({"m": "avg(amount"}, "closing bracket"),
        ({"m": "avg(amuont)"}, "amuont"),
        ({"m": "avg(colour)"}, "does not give numbers"),
        ({"rate": "avg(amount)"}, "Rename"),
        (["avg(amount)"], "by name"),
    ],
)
def test_a_bad_measure_names_its_cause(measures, cause):
    training, rows = table_of(2, 50)
    with pytest.raises(dt.DataError, match=cause):
        dt.segments(dt.fit(training, "y", method="cart"), rows, measures)


SMALL = dt.Table.from_frame(pd.DataFrame({"amount": [100.0], "loan size ($)": [10.0], "x": [2.0]}))


@pytest.mark.parametrize(
    ("typed", "value"),
    {
        "120": 120,
        "−$1,200.50": -1200.5,
        "−0.68 × amount": -68,
        "0.5 x amount - 2": 48,
        "8.5% × amount": 8.5,
        "2 * loan size ($) + x": 22,
        '"loan size ($)" / 4': 2.5,
        "amount % 30": 10,
    }.items(),
)
def test_worths_are_read_as_people_type_them(typed, value):
    assert values_of(SMALL, typed) == pytest.approx([value])


STUMP = dt.fit(pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}), "y", method="cart")


@given(st.lists(st.sampled_from([*"()\"'×−%$,.* 0", "avg(", "count(", "amount", "1,000", " x "]), max_size=8))
def test_any_formula_gives_figures_or_a_message(pieces):
    for formula in ("".join(pieces), f"sum({''.join(pieces)})"):
        try:
            assert len(dt.segments(STUMP, SMALL, {"m": formula}).m) == STUMP.n_leaves
        except dt.DataError as error:
            assert str(error).endswith((".", "?"))


def test_money_has_three_digits():
    amounts = [-111_400, 999_700, 1.8e6, 41, -0.001]
    assert [money_text(each, "$") for each in amounts] == ["−$111k", "$1M", "$1.8M", "$41", "$0"]


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".parquet"])
def test_saved_rows_read_back(tmp_path, extension):
    table = dt.Table.from_frame(mixed(40, missing=0.1))
    write_frame(table.to_frame(), tmp_path / f"rows{extension}")
    read = dt.read_table(tmp_path / f"rows{extension}").to_frame()
    assert read.astype(str).equals(table.to_frame().astype(str))


def test_the_rows_that_are_counted_do_not_choose_the_order():
    frame = mixed(600, classes=2)
    tree = dt.fit(frame[:400], "y", method="cart", max_depth=4, prune="none")
    found = dt.segments(tree, frame[400:], event=tree.classes[0])
    assert found.node.tolist() == dt.segments(tree, frame[:400], event=tree.classes[0]).node.tolist()
    assert (np.diff(tree.estimates[found.node, 0]) <= 0).all() and (found.rate.diff() > 0).any()


def test_a_tree_of_medians_is_ranked_by_them():
    frame = pd.DataFrame({"kind": np.repeat(["a", "b"], 50), "y": [*[1.0] * 49, 9999.0, *[5.0] * 50]})
    found = dt.segments(dt.fit(frame, "y", aim="medians", method="cart", task="regression"), frame)
    assert found["median"].tolist() == [5, 1] and found.rate.is_monotonic_increasing
