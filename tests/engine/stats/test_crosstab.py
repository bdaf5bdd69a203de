from dataclasses import astuple
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import dtengine as dt
from dtengine.data.steps.prepare import prepare
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.stats.crosstab import crosstab

ROW = st.tuples(
    st.sampled_from(["x", "y", "z", None]),
    st.sampled_from([1, 2.5, np.nan]),
    st.booleans(),
    st.floats(0, 5, allow_subnormal=False),
    st.floats(-9, 9) | st.just(np.nan),
)
FRAMES = st.lists(ROW, min_size=1).map(lambda rows: pd.DataFrame(rows, columns=["a", "b", "c", "w", "y"]))
NAMES = st.lists(st.sampled_from("abc"), min_size=1, max_size=3, unique=True)


def table_with(counts):
    """A crosstab of rows that are repeated by these counts."""
    counts = np.array(counts)
    places = np.indices(counts.shape).reshape(counts.ndim, -1).repeat(counts.ravel(), axis=1)
    return crosstab(pd.DataFrame(dict(zip("abc", places, strict=False))), list("abc"[: counts.ndim]))


@given(FRAMES, NAMES, st.booleans())
def test_counts_means_and_rows_equal_pandas(frame, names, weighted):
    table = crosstab(frame, names, weights="w" if weighted else None, mean_of="y")
    keys = frame[names].astype(object).fillna("Missing")
    weights = frame["w"] if weighted else pd.Series(1, frame.index)
    for place, cell in zip(np.ndindex(table.counts.shape), table.to_frame().to_dict("records"), strict=True):
        inside = (keys.to_numpy() == np.array([cell[name] for name in names], object)).all(axis=1)
        assert table.rows(*place).tolist() == frame.index[inside].tolist()
        assert cell["count"] == pytest.approx(weights[inside].sum())
        known = weights[inside & frame["y"].notna()]
        mean = (known * frame["y"]).sum() / known.sum() if known.any() else np.nan
        assert cell["mean"] == pytest.approx(mean, nan_ok=True)
    assert table.total == pytest.approx(weights.sum())


@given(arrays(int, st.tuples(st.integers(2, 4), st.integers(2, 4), st.just(2)), elements=st.integers(1, 30)))
def test_statistics_equal_scipy(counts):
    table = table_with(counts)
    tests = [stats.chi2_contingency(counts[:, :, layer], correction=False) for layer in range(2)]
    for layer, test in enumerate(tests):
        found, part = table.layer(layer).association, counts[:, :, layer]
        assert (found.chi_square, found.p, found.degrees_of_freedom) == pytest.approx(tuple(test)[:3])
        assert found.cramers_v == pytest.approx(stats.contingency.association(part), abs=1e-7)
        information = stats.entropy(part.ravel(), test.expected_freq.ravel(), base=2)
        assert found.mutual_information == pytest.approx(information, abs=1e-9)
        assert table.cells("expected")[:, :, layer] == pytest.approx(test.expected_freq)
    chi_square, freedom = sum(test.statistic for test in tests), sum(test.dof for test in tests)
    assert table.association.p == pytest.approx(stats.chi2.sf(chi_square, freedom))


def test_one_attribute_is_tested_against_equal_shares():
    assert table_with([10, 20, 33]).association.p == pytest.approx(stats.chisquare([10, 20, 33]).pvalue)


def test_small_counts_are_marked():
    tennis = table_with([[2, 3], [4, 0], [3, 2]]).association
    assert (tennis.chi_square, tennis.p) == pytest.approx((3.546667, 0.169766), abs=1e-6)
    assert tennis.too_small
    assert not table_with([[20, 30], [40, 0]]).association.too_small


def test_each_residual_of_a_two_by_two_table_is_the_root_of_chi_square():
    table = table_with([[20, 30], [40, 5]])
    root = table.association.chi_square**0.5
    assert table.cells("residual").ravel() == pytest.approx([-root, root, root, -root])


@pytest.mark.parametrize(
    ("measure", "normalize"), [("row_share", "index"), ("column_share", "columns"), ("total_share", "all")]
)
def test_shares_equal_pandas(measure, normalize):
    frame = pd.DataFrame({"a": list("xxxyyz"), "b": list("ppqqqp")})
    expected = pd.crosstab(frame["a"], frame["b"], margins=True, margins_name="Total", normalize=normalize)
    found = crosstab(frame, ["a", "b"]).grid(measure).loc[expected.index, expected.columns]
    assert found.to_numpy() == pytest.approx(expected.to_numpy())


def test_the_grid_has_margins_in_every_layer():
    table = table_with(np.arange(1, 9).reshape(2, 2, 2))
    assert table.grid().loc["1"].to_numpy().tolist() == [[2, 4, 6], [6, 8, 14], [8, 12, 20]]
    assert len(table.rows(2, 1, 1)) == 12


def test_numbers_fall_into_bands_that_can_be_changed():
    frame = pd.DataFrame({"x": [*range(1, 101), None]})
    assert crosstab(frame, "x").counts.tolist() == [20, 20, 20, 20, 20, 1]
    changed = crosstab(frame, "x", bands={"x": [90, 10]})
    assert changed.axes[0].labels == ("≤ 10", "> 10 to 90", "> 90", "Missing")
    assert changed.counts.tolist() == [10, 80, 10, 1]


def test_rare_values_fold_without_clashing_with_real_ones():
    table = crosstab(pd.DataFrame({"x": ["Other", "Missing"] * 3 + ["a", "b", None]}), "x", most_values=3)
    assert table.axes[0].labels == ("Missing", "Other", "Other (rare values)", "Missing (no value)")
    assert (table.counts.tolist(), table.axes[0].folded) == ([3, 3, 2, 1], 2)


@pytest.mark.parametrize("values", [127, 128, 255, 256, 300])
def test_many_levels_keep_their_counts(values):
    frame = pd.DataFrame({"x": [*map(str, range(values)), None]})
    assert crosstab(frame, "x", most_values=1000).counts.tolist() == [1] * (values + 1)


def test_counts_are_repeated_rows_but_survey_weights_add_no_certainty():
    frame = pd.DataFrame({"a": list("xxyy"), "b": list("pqpq"), "w": [20, 30, 40, 5], "survey": 1000})
    repeated = frame.loc[frame.index.repeat(frame["w"])]
    plain = crosstab(repeated, ["a", "b"]).association
    assert (
        crosstab(prepare(frame, {"w": {"role": "weight"}}), ["a", "b"], weight_kind="counts").association
        == plain
    )
    assert crosstab(repeated, ["a", "b"], weights="survey").association.p == pytest.approx(plain.p)


def test_no_rows_make_an_empty_table():
    empty = Table.from_frame(pd.DataFrame({"a": ["x"], "b": [1.0]})).take(np.array([], int))
    table = crosstab(empty, ["a", "b"])
    assert (table.total, table.association.p) == (0, 1)


def test_an_attribute_may_be_called_count():
    assert crosstab(pd.DataFrame({"count": ["a", "a"]}), "count").to_frame()["count"].tolist() == [2]


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ([], {}, "one, two or three"),
        (["a", "a"], {}, "different"),
        ("z", {}, "no column"),
        ("a", {"weights": "b"}, "negative"),
        ("b", {"weights": "a"}, "not numbers"),
        ("a", {"weight_kind": "many"}, "survey, counts"),
        ("b", {"mean_of": "a"}, "no mean"),
        ("a", {"bands": {"a": [1]}}, "holds categories"),
    ],
)
def test_mistakes_are_explained(names, options, message):
    with pytest.raises(DataError, match=message):
        crosstab(pd.DataFrame({"a": ["x"], "b": [-1]}), names, **options)


def test_the_test_of_means_equals_an_analysis_of_variance():
    from scipy.stats import f_oneway

    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.choice(list("pqr"), 200), "b": random.choice(list("st"), 200)})
    frame["y"] = (1e6 + random.normal(size=200) + 0.4 * (frame.a == "p")).mask(frame.index % 9 == 0)
    found = crosstab(frame, ["a", "b"], mean_of="y").mean_test
    groups = frame.dropna().groupby(["a", "b"]).y
    assert (found.f, found.p) == pytest.approx(tuple(f_oneway(*(each for _, each in groups))), rel=1e-5)
    assert found.explained == pytest.approx(groups.transform("mean").var() / frame.y.var())
    assert crosstab(frame, "a").mean_test is crosstab(frame.assign(y=0.1), "a", mean_of="y").mean_test is None


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("names", ["a", "ab", "abc"])
def test_tests_are_those_of_the_valid_cases_unless_missing_is_included(names, weights):
    random, names = np.random.default_rng(0), list(names)
    whole = pd.DataFrame({name: random.choice(list("pqr"), 400) for name in "abc"})
    frame = whole.mask(random.random(whole.shape) < 0.01).assign(y=random.random(400), w=random.random(400))
    count = partial(crosstab, names=names, weights=weights, mean_of="y")
    table, valid = count(frame), count(frame.dropna(subset=names))
    assert astuple(table.association) == pytest.approx(astuple(valid.association), nan_ok=True)
    assert table.mean_test.p == pytest.approx(valid.mean_test.p)
    assert table.total > valid.total and "valid rows of" in table.basis()
    for measure in ("expected", "residual"):
        cells = table.cells(measure)
        assert cells[:3, :3, :3] == pytest.approx(valid.cells(measure)) and np.isnan(cells[3]).all()
    included, filled = count(frame, include_missing=True), count(frame.fillna("z"))
    assert astuple(included.association) == pytest.approx(astuple(filled.association), nan_ok=True)
    assert included.mean_test.p == pytest.approx(filled.mean_test.p)


@given(FRAMES, NAMES, st.booleans())
def test_every_figure_can_be_had_however_much_is_missing(frame, names, include_missing):
    table = crosstab(frame, names, mean_of="y", include_missing=include_missing)
    assert 0 <= table.association.p <= 1 and (table.mean_test is None or 0 <= table.mean_test.p <= 1)
    assert len({table.cells(each, margins=True).shape for each in table.measures}) == 1


def test_no_single_weight_changes_what_kind_the_weights_are():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": random.choice(2, 400), "b": random.choice(2, 400), "w": random.integers(21, 301, 400)}
    )
    frame.loc[200:, "b"] = frame.a
    changed = frame.assign(w=[20, *frame.w[1:]])
    before, after = (crosstab(each, ["a", "b"], weights="w") for each in (frame, changed))
    assert after.association.chi_square == pytest.approx(before.association.chi_square, rel=0.03)
    assert after.basis().endswith("“w” as survey weights")


@pytest.mark.parametrize("names", [["a"], ["a", "b"], ["a", "b", "c"]])
def test_repeating_each_persons_row_adds_no_certainty(names):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(list("xyz"), (300, 3)), columns=list("abc"))
    frame = frame.assign(y=rng.normal(size=300), w=rng.uniform(0.5, 2, 300), customer_id=np.arange(300))
    once = dt.crosstab(frame, names, mean_of="y", weights="w")
    repeated = dt.crosstab(frame.loc[frame.index.repeat(5)], names, mean_of="y", weights="w")
    assert repeated.association.p == pytest.approx(once.association.p)
    assert repeated.mean_test.p == pytest.approx(once.mean_test.p)
    assert "grouped by “customer_id”" in repeated.basis() and "grouped" not in once.basis()
    counted = dt.crosstab(
        frame.loc[frame.index.repeat(2)].assign(n=3), names, weights="n", weight_kind="counts"
    )
    assert counted.association.p == pytest.approx(dt.crosstab(frame, names).association.p)


def test_groups_keep_chance_findings_near_one_in_twenty_and_cost_nothing_within_them():
    rng, who = np.random.default_rng(0), np.repeat(np.arange(80), 8)
    found = []
    for _ in range(100):
        answer = np.where(rng.random(640) < 0.7, rng.integers(3, size=80)[who], rng.integers(3, size=640))
        columns = {"trait": rng.integers(3, size=80)[who], "varying": rng.integers(3, size=640)}
        table = dt.Table.from_frame(pd.DataFrame(columns | {"answer": answer, "who": who}))
        tests = (("trait", "who"), ("trait", ""), ("varying", "who"))
        found.append(
            [dt.crosstab(table, [name, "answer"], group=group).association.p for name, group in tests]
        )
    grouped, plain, within = (np.array(found) < 0.05).mean(axis=0)
    assert grouped <= 0.1 and plain > 0.4 and 0 < within <= 0.1


def test_with_an_exposure_the_means_are_rates_and_tables_rank_by_them():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(list("ab"), (3000, 2)), columns=["risk", "term"])
    frame["years"] = np.where(frame.term == "a", 0.2, 2.0)
    frame["claims"] = rng.poisson(frame.years * np.where(frame.risk == "a", 0.5, 0.8))
    totals = frame.groupby("risk")[["claims", "years"]].sum()
    table = dt.crosstab(frame, "risk", mean_of="claims", exposure="years")
    assert table.cells("mean").ravel() == pytest.approx(totals.claims / totals.years)
    ranked = dt.rank_tables(frame, "claims", 1, exposure="years").attributes.tolist()
    assert ranked == [("risk",), ("term",)]
    assert dt.rank_attributes(frame, "claims", exposure="years").attribute.tolist() == ["risk", "term"]


def test_medians_are_those_of_the_rows_that_the_weights_count_and_one_huge_value_has_no_say():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(list("xyz"), (300, 3)), columns=list("abc"))
    frame = frame.assign(y=rng.lognormal(frame.a == "x"), w=rng.integers(0, 4, 300))
    frame.loc[:5, "y"] = [1e9, *[np.nan] * 5]
    copied = frame.loc[frame.index.repeat(frame.w)]
    cells = dt.crosstab(frame, list("abc"), median_of="y", weights="w").cells("mean", margins=True)
    for keys, found in (
        ("abc", cells[:3, :3]),
        ("ac", cells[:3, 3]),
        ("bc", cells[3, :3]),
        ("c", cells[3, 3]),
    ):
        expected = copied.groupby(list(keys)).y.median()
        assert found.ravel().tolist() == expected.tolist()
    assert (
        dt.crosstab(frame, "a", median_of="y").mean_test.p
        < 1e-6
        < dt.crosstab(frame, "a", mean_of="y").mean_test.p
    )
    assert dt.rank_tables(frame, "y", 1, aim="medians").attributes[0] == ("a",)
