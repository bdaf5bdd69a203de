"""Awkward rows, and the checks that every engine must pass on them: its figures are those of memory."""

import datetime
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import dtengine as dt
from dtengine.data.database.address import Address
from dtengine.data.database.connection import Database
from dtengine.data.steps.compute import Compute
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.data.steps.prepare import choices_from
from dtengine.large.counting import counted
from dtengine.large.growing import grown
from dtengine.learners.spec import TreeSpec

ROWS, SAMPLE_ROWS = 6000, 900
ODD_NAME = 'it\'s "a" {0} `name`'
QUICK = {"method": "cart", "prune": "none", "max_depth": 5, "time": ""}
WORDS = [
    "red",
    "Red ",
    " RED",
    "O'Neil",
    "back\\",
    "${x}",
    "'); DROP TABLE t; --",
    "Émile",
    "ÉMILE",
    "",
    None,
]


@cache
def awkward(rows=ROWS, seed=0):
    """Every stored type, with NaN beside NULL, and blank text. `row` tells the rows apart."""
    random = np.random.default_rng(seed)

    def with_nulls(values, kind=None):
        return pa.array(values, kind, mask=random.random(rows) < 0.05)

    smooth, tenths = random.normal(size=rows), random.integers(0, 60, rows)
    word, flag = random.integers(len(WORDS), size=rows), random.random(rows) < 0.4
    days, cents = random.integers(0, 400, rows), random.integers(0, 3000, rows)
    seconds = random.integers(0, 86_400 * 30, rows)
    signal = smooth + (tenths > 23) + (word < 4) + flag + (days > 200) + cents / 2000 + seconds / 2e6
    signal += random.normal(size=rows) * 0.5
    smooth = np.select([random.random(rows) < share for share in (0.03, 0.01)], [np.nan, np.inf], smooth)
    start = datetime.datetime(2024, 3, 15)
    moments = np.datetime64(start, "us") + seconds.astype("timedelta64[s]")
    return pa.table(
        {
            "row": np.arange(rows),
            "smooth": with_nulls(smooth),
            "single": with_nulls((tenths / 10).astype(np.float32)),
            "price": with_nulls([Decimal(int(each)) / 100 for each in cents], pa.decimal128(8, 2)),
            ODD_NAME: pa.array(WORDS).take(word),
            "flag": with_nulls(flag),
            "born": with_nulls([start.date() + datetime.timedelta(int(each)) for each in days]),
            "last seen": with_nulls(moments, pa.timestamp("us", "UTC")),
            "level": with_nulls(random.integers(0, 5, rows)),
            "w": random.uniform(0.5, 3, rows),
            "amount": with_nulls((signal * 10 + 1e6).round(3)),
            "claims": random.poisson(np.exp(signal / 3 - 1)),
            "y": with_nulls(np.array(["low", "mid", "top"])[np.searchsorted([2, 3.6], signal)]),
        }
    )


def in_memory(rows):
    return Database(Address("duckdb")).typed(rows)


def pair(large, rows, **roles):
    """The large table and the same rows in memory, without the other targets."""
    table = in_memory(rows)
    choices = {name: choices_from(table[name], {"role": role}) for name, role in roles.items()}
    dataset = Dataset(table).prepared(choices)
    return large.with_steps(dataset.steps), dataset.table


def only(large, rows, target):
    return pair(large, rows, **dict.fromkeys({"amount", "claims", "y", "w"} - {target}, "ignored"))


CROSSTABS = {
    "text and truth": ([ODD_NAME, "flag"], {}),
    "few numbers": (["level", "y", "flag"], {"include_missing": True}),
    "bands": (["single", "price"], {"bands": {"single": [1.1, 2.3, 5.3], "price": [10.01, 20]}}),
    "dates": (
        ["born", "last seen"],
        {"bands": {"born": [1.72e9], "last seen": [1.7115e9]}, "mean_of": "amount"},
    ),
    "weights and means": (["smooth", "y"], {"bands": {"smooth": [0]}, "weights": "w", "mean_of": "price"}),
    "exposure": (["flag", "y"], {"mean_of": "claims", "exposure": "level", "weights": "w"}),
    "medians": (["flag", "y"], {"median_of": "price"}),
    "shares": ([ODD_NAME], {"mean_of": "y", "share_of": "top", "most_values": 3}),
}


def check_crosstab(large, rows, case):
    names, options = CROSSTABS[case]
    found, expected = (dt.crosstab(each, names, **options) for each in (large, in_memory(rows)))
    # Which spelling names a category is the sample's choice.
    for own, other in zip(found.axes, expected.axes, strict=True):
        assert [each.lower() for each in own.labels] == [each.lower() for each in other.labels]
    np.testing.assert_allclose(found.counts, expected.counts, rtol=1e-12 if "weights" in options else 0)
    assert found.association.chi_square == pytest.approx(expected.association.chi_square)
    assert found.basis() == expected.basis()
    if found.mean_of:
        np.testing.assert_allclose(found.cells("mean"), expected.cells("mean"), rtol=1e-11)
        assert found.mean_test.f == pytest.approx(expected.mean_test.f)


def check_ranking(large, rows, target, **settings):
    found, expected = (dt.rank_attributes(each, target, **settings) for each in only(large, rows, target))
    assert found.attribute.tolist() == expected.attribute.tolist()
    assert found.best_split.tolist() == expected.best_split.tolist()
    figures = ["gain", "gain_ratio", "gini_decrease", "missing_share", "p"]
    np.testing.assert_allclose(found[figures], expected[figures], rtol=1e-6, atol=1e-12)


def tallied(tree, table, weights=None):
    """The plain way, row by row."""
    from dtengine.decide.ranking import Cases

    cases = Cases.of(tree, table, weights or "")
    known = cases.answered & (cases.weights > 0)
    return tree.target.tally(tree.shape, cases.leaves[known], cases.answers[known], cases.weights[known])


def check_nodes(large, rows, target, **settings):
    """The counts are those of all rows, and the validation is that of just the rows outside the sample."""
    large, table = only(large, rows, target)
    sample, model = grown(large, TreeSpec(target, dt.Settings(**QUICK | settings)))
    found, weights = counted(sample, model), settings.get("weights")
    assert 0.8 * SAMPLE_ROWS < len(sample.table) < 1.2 * SAMPLE_ROWS and len(found.tree.tested) >= 5
    np.testing.assert_allclose(found.tree.nodes.stats, tallied(found.tree, table, weights), rtol=1e-9)
    if not weights and not settings.get("exposure"):
        assert (found.tree.counts == found.tree.counts.round()).all()
    outside = table.take(~np.isin(table["row"].values, sample.table["row"].values))
    np.testing.assert_allclose(found.unseen.scores.stats, tallied(model.tree, outside, weights), rtol=1e-9)
    assert found.validation.figures()["rows"] == np.count_nonzero(~outside[target].missing)
    if target == "y":
        answers = outside.to_frame().dropna(subset="y")
        is_right = model.tree.predict(answers) == answers.y
        assert found.validation.accuracy == pytest.approx(np.average(is_right, weights=answers.get(weights)))
    return found.tree


@cache
def tree_from_memory(target="y"):
    table = in_memory(awkward(seed=1))
    roles = {name: {"role": "ignored"} for name in {"amount", "claims", "y", "w"} - {target}}
    return dt.fit(dt.prepare(table, roles), target, **QUICK).with_actions({1: "=Refer"})


def check_segments(large, rows, measures, **options):
    found, expected = (
        dt.segments(tree_from_memory(), each, measures, details=True, **options)
        for each in (large, in_memory(rows))
    )
    pd.testing.assert_frame_equal(found, expected, rtol=1e-7)


def check_drift(large, rows):
    found, expected = (dt.drift(tree_from_memory(), each, time="") for each in (large, in_memory(rows)))
    assert str(found) == str(expected) and found.notes == expected.notes
    assert found.psi == pytest.approx(expected.psi)
    pd.testing.assert_frame_equal(found.nodes, expected.nodes)
    pd.testing.assert_frame_equal(found.columns, expected.columns)


def check_scores(large, rows, written):
    """`written` writes the scores, and reads them back."""
    scores, expected = dt.score(tree_from_memory(), large), dt.score(tree_from_memory(), in_memory(rows))
    frame = scores.to_frame(keep="row").sort_values("row", ignore_index=True).drop(columns="row")
    pd.testing.assert_frame_equal(frame, expected.to_frame(), check_categorical=False)
    found, expected = (
        written(scores).sort_values("row", ignore_index=True),
        frame.drop(columns=["rule", "cost"]),
    )
    assert list(found) == [*rows.column_names, *expected]
    pd.testing.assert_frame_equal(found[list(expected)].astype(expected.dtypes), expected)
    with pytest.raises(dt.DataError, match="is not replaced"):
        written(scores)


def check_steps(large, rows):
    """Computed columns, bands, merged categories, marks for missing and a filter all reach the engine."""
    dataset = Dataset(in_memory(rows)).with_step(Compute("ratio", "price / (single + 1) + smooth"))
    steps = {
        "smooth": {"bands": [-1, 0, 1]},
        "single": {"missing": [2.3]},
        "level": {"type": "category", "rename": {1: "few", 2: "few"}},
        ODD_NAME: {"rename": {"O'Neil": "back\\"}},
        **{name: {"role": "ignored"} for name in ("amount", "claims", "w")},
    }
    conditions = [("single", "<", [5.3]), ("born", ">=", ["2024-04-01"]), (ODD_NAME, "!=", ["${x}"])]
    dataset = dataset.prepared(
        {name: choices_from(dataset.table[name], own) for name, own in steps.items()},
        RowFilter(tuple(Condition(*each) for each in conditions)),
    )
    large, table = large.with_steps(dataset.steps), dataset.table
    tree = dt.fit(large, "y", **QUICK)
    assert {"ratio", "smooth"} <= set(tree.tested)
    np.testing.assert_array_equal(tree.nodes.stats, tallied(tree, table))
    found, expected = (dt.crosstab(each, ["smooth", "level"], mean_of="ratio") for each in (large, table))
    pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame())
