import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from dtengine.errors import Cancelled, DataError
from dtengine.kernels import count
from dtengine.progress import Progress
from dtengine.stats import joint
from dtengine.stats.chance import class_curve
from dtengine.stats.rank_tables import count_tables, rank_tables, warm_up


def noise(rows, levels, classes=2, seed=0):
    random = np.random.default_rng(seed)
    columns = {f"x{i}": each for i, each in enumerate(levels)} | {"y": classes}
    return pd.DataFrame(
        {name: random.integers(each, size=rows).astype(str) for name, each in columns.items()}
    )


def plain_gain(frame, names, weights):
    cells = frame.groupby(list(names), dropna=False).ngroup() if names else np.zeros(len(frame), int)
    if frame["y"].dtype == float:
        means = np.bincount(cells, weights * frame["y"]) / np.bincount(cells, weights)
        return np.cov(means[cells], aweights=weights) / np.cov(frame["y"], aweights=weights)
    classes = pd.factorize(frame["y"])[0]
    codes = cells, classes, cells * len(frame) + classes
    cell, target, both = (stats.entropy(np.bincount(each, weights), base=2) for each in codes)
    return cell + target - both


@settings(max_examples=40)
@given(
    st.sampled_from([150, 3000]),
    st.lists(st.sampled_from([2, 3, 4, 25]), min_size=3, max_size=5),
    st.sampled_from([2, 3, 30, "number"]),
    st.booleans(),
    st.integers(1, 3),
)
def test_gains_equal_a_plain_count(rows, levels, classes, weighted, size):
    frame, random = noise(rows, levels, 2 if classes == "number" else classes), np.random.default_rng(1)
    if classes == "number":
        frame["y"] = random.normal(1e6, size=rows)
    frame = frame.mask(random.random(frame.shape) < 0.03)
    names, weights = frame.columns[:-1], random.uniform(0.1, 3, rows) if weighted else np.ones(rows)
    ranked = rank_tables(frame.assign(w=weights), "y", size, weights="w" if weighted else None)
    assert sorted(ranked["attributes"]) == list(combinations(names, size))
    assert ranked["adjusted_gain"].is_monotonic_decreasing
    known = frame[frame["y"].notna()], weights[frame["y"].notna()]
    for table in ranked.itertuples():
        gain = plain_gain(known[0], table.attributes, known[1])
        best_part = max(
            plain_gain(known[0], part, known[1]) for part in combinations(table.attributes, size - 1)
        )
        assert (table.gain, table.synergy) == pytest.approx((gain, gain - best_part), abs=1e-8)


@pytest.mark.parametrize("classes", [2, 7])
def test_every_way_of_counting_gives_the_same_figures(classes, monkeypatch):
    def figures(words_per_row, rows_per_visit):
        monkeypatch.setattr(joint, "_WORDS_PER_ROW", words_per_row)
        monkeypatch.setattr(joint, "_ROWS_PER_VISIT", rows_per_visit)
        ranked = rank_tables(noise(2000, [2, 4, 5, 8, 7, 4], classes), "y", 3)
        return ranked.set_index("attributes").sort_index().to_numpy()

    by_rows = figures(1e-9, 0)
    np.testing.assert_allclose(figures(1e9, 0), by_rows, atol=1e-10)
    np.testing.assert_allclose(figures(1e-9, 1e9), by_rows, atol=1e-10)


@pytest.mark.parametrize("by", ["gain", "synergy"])
def test_a_planted_parity_comes_first(by):
    frame = noise(4000, [4] * 16)
    frame["y"] = frame[["x2", "x7", "x11"]].astype(int).sum(axis=1) % 2
    ranked = rank_tables(frame, "y", 3, top=5, by=by)
    assert ranked["attributes"][0] == ("x2", "x7", "x11")
    assert ranked["synergy"][0] > 0.98
    assert (len(ranked), ranked.attrs["tables"]) == (5, 560)
    assert [count_tables(frame, "y", size) for size in (1, 2, 3)] == [16, 120, 560]


def test_synergy_looks_past_a_strong_attribute():
    frame = noise(4000, [2] * 6).astype(int)
    frame["y"] = np.where(frame["y"] & frame.pop("x5"), frame["x1"] ^ frame["x2"], frame["x0"])
    assert "x0" in rank_tables(frame, "y", 2)["attributes"][0]
    assert rank_tables(frame, "y", 2, by="synergy")["attributes"][0] == ("x1", "x2")


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_large_sparse_tables_do_not_float_to_the_top(task):
    frame = noise(2000, [2, 2, 2] + [12] * 8 + [40] * 4)
    parity = frame[["x0", "x1", "x2"]].astype(int).sum(axis=1) % 2
    frame["y"] = np.where(np.arange(2000) % 5, frame["y"].astype(int), parity)
    ranked = rank_tables(frame, "y", 3, top=1000, task=task)
    assert ranked["attributes"][0] == ("x0", "x1", "x2")
    assert ranked["gain"][0] < ranked["gain"].median()
    assert (ranked["adjusted_gain"][1:] > 0).sum() <= 2


@pytest.mark.parametrize("totals", [[1, 1], [9, 5], [3, 40, 157], [4000, 990, 10]])
def test_chance_equals_the_hypergeometric_mean(totals):
    rows, curve = sum(totals), class_curve(np.array(totals, float))
    for size in {1, math.ceil(rows / 7), rows // 2, rows - 1}:
        k = np.arange(1, size + 1)
        terms = [
            stats.hypergeom.pmf(k, rows, each, size) @ (k * np.log(k * rows / size / each)) for each in totals
        ]
        assert curve[size] * (1 - size / rows) == pytest.approx(sum(terms), rel=2e-3)


def test_whole_weights_rank_as_repeated_rows():
    frame = noise(300, [3, 4, 5]).assign(w=np.arange(300) % 4)
    repeated = frame.loc[frame.index.repeat(frame["w"])].drop(columns="w")
    pd.testing.assert_frame_equal(
        rank_tables(frame, "y", weights="w", weight_kind="counts"), rank_tables(repeated, "y")
    )


def test_bands_and_folding_are_those_asked_for():
    frame = noise(100, [9]).assign(x=np.linspace(0, 1, 100), y=np.arange(100) < 7)
    ranked = rank_tables(frame, "y", 1, bands={"x": [0.065]}, most_values=3)
    assert ranked["cells"].tolist() == [2, 3]
    assert ranked["gain"][0] == pytest.approx(stats.entropy([7, 93], base=2))


def test_ties_keep_the_order_of_the_columns_at_any_thread_count(monkeypatch):
    frame = noise(500, [3] * 30).assign(y="same")
    for threads in ("1", "3"):
        monkeypatch.setenv("BRANCHWORK_THREADS", threads)
        ranked = rank_tables(frame, "y", 3, top=40)
        assert ranked["attributes"].tolist() == list(combinations(frame.columns[:-1], 3))[:40]


def test_the_best_stream_in_until_cancelled(monkeypatch):
    monkeypatch.setenv("BRANCHWORK_THREADS", "1")
    heard, progress = [], Progress()

    def on_best(best):
        heard.append(best)
        progress.cancel()

    with pytest.raises(Cancelled):
        rank_tables(noise(200, [2] * 30), "y", 3, top=7, on_best=on_best, progress=progress)
    assert [len(best) for best in heard] == [7]


def test_too_few_inputs_make_no_tables():
    assert rank_tables(noise(50, [2, 2]), "y", 3).empty
    assert rank_tables(noise(1, [2, 2]), "y", 1).empty


@pytest.mark.parametrize("options", [{"size": 4}, {"top": 0}, {"by": "luck"}, {"task": "regression"}])
def test_bad_options_are_refused(options):
    with pytest.raises(DataError):
        rank_tables(noise(50, [2, 2]), "y", **options)


def test_warming_up_compiles_each_kernel_once():
    warm_up()
    kernels = (
        count.count_pairs,
        count.score_by_bits,
        count.group_rows,
        count.score_by_rows,
        count.score_by_steps,
    )
    assert [len(kernel.signatures) for kernel in kernels] == [1] * 5
