from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.datasets import load_iris

import dtengine as dt
from dtengine.edit.sizes import Sizes
from dtengine.grow.problem import Problem
from dtengine.kernels.contingency import LineTest, compare_lines
from dtengine.learners.chaid import grower
from dtengine.learners.chaid.bands import bands_of
from dtengine.learners.fit import build
from dtengine.progress import SILENT
from dtengine.project.archive import Archive
from dtengine.project.models import read_model, write_model
from dtengine.settings import Settings
from tests.engine.learners.plain_chaid import plain_chaid, row_effects
from tests.tables import mixed

PEARSON = LineTest(False, np.empty(0), np.empty(0), np.empty((0, 4)))


def survey(rows, seed, classes):
    frame = mixed(rows, seed, classes, missing=0.1).drop(columns="day")
    rng = np.random.default_rng(seed)
    frame["colour"] = frame["colour"].astype("category")
    frame["town"] = pd.Categorical(np.where(frame.smooth > 0.5, "a", rng.choice(list("abcdefg"), rows)))
    frame.loc[(frame.skewed > 1) & (rng.random(rows) < 0.5), "count"] = np.nan
    return frame[frame.y.notna()].reset_index(drop=True)


def chaid(frame, **settings):
    return dt.fit(frame, "y", **{"method": "chaid", "group": ""} | settings)


def splits(tree):
    found = filter(None, map(tree.split_at, range(len(tree))))
    return [(each.attribute.name, each.cuts, each.groups, each.missing_branch) for each in found]


@pytest.mark.parametrize(
    ("seed", "classes", "settings"),
    [(0, 2, {}), (1, 3, {"merge_p": 0.3}), (2, 0, {"bands": 6}), (3, 3, {"exhaustive": True, "bands": 5})],
)
def test_equals_a_plain_implementation_with_scipys_statistics(seed, classes, settings):
    assert_is_plain(survey(400, seed, classes), **settings)


def test_an_ordered_target_is_tested_by_its_row_effects():
    frame = survey(400, 2, 0)[["smooth", "colour", "y"]]
    noisy = frame.y + np.random.default_rng(0).normal(0, frame.y.std(), len(frame))
    assert_is_plain(frame.assign(y=pd.qcut(noisy, 4, labels=list("abcd"))), 1e-6, bands=4, merge_p=0.1)
    rng = np.random.default_rng(0)
    for _ in range(10):
        table, scores = rng.poisson(rng.uniform(2, 300, rng.integers(2, 7, 2))) + 1.0, rng.random(6)
        scores = np.sort(scores[: table.shape[1]])
        spread = (scores - scores[0]) / np.ptp(scores) - 0.5
        test = LineTest(False, spread, np.empty(len(table)), np.empty((len(scores), 4)))
        found = compare_lines(table, np.arange(len(table), dtype=np.int32), test)[0]
        assert found == pytest.approx(row_effects(table, scores), rel=1e-7)


def assert_is_plain(frame, precision=1e-8, **settings):
    tree, expected = chaid(frame, min_leaf=25, **settings), plain_chaid(frame, "y", 25, **settings)
    visits = tree.route(frame)
    assert len(tree) == len(expected) > 4
    for node, (rows, split) in enumerate(expected):
        np.testing.assert_array_equal(visits.reaching(node, tree.shape)[0], rows)
        assert tree.counts[node] == len(rows)
        test = tree.test_at(node)
        assert (test and tree.split_at(node).attribute.name) == (split and split[0])
        if test:
            assert (test.statistic, test.freedom, test.p) == pytest.approx(split[1:], rel=precision, abs=0)


def test_p_equals_scipys_and_still_ranks_where_that_underflows():
    rng = np.random.default_rng(0)
    for _ in range(100):
        lines, rows = np.arange(rng.integers(2, 12), dtype=np.int32), 10 ** rng.uniform(1, 6)
        table = rng.poisson(rows + rng.uniform(0, 4, (len(lines), rng.integers(2, 9))) * rows**0.5) + 1.0
        expected = np.log(stats.chi2_contingency(table, correction=False).pvalue)
        assert compare_lines(table, lines, PEARSON)[3] == pytest.approx(expected, rel=1e-8, abs=1e-10)
        means = rng.normal(size=len(lines)) * rng.uniform(0, 5) / rows**0.5
        f, *freedom, log_p = compare_lines(
            rows * np.column_stack((means**0, means, means**2 + 1)), lines, PEARSON._replace(is_numeric=True)
        )
        assert log_p == pytest.approx(stats.f.logsf(f, *freedom), rel=1e-6, abs=1e-7)
    statistic, *_, log_p = compare_lines(np.array([[9e5, 1e5], [1e5, 9e5]]), lines[:2], PEARSON)
    assert log_p == pytest.approx(np.log(2) + special.log_ndtr(-(statistic**0.5)))


def test_equals_the_tree_that_spss_grew_on_iris():
    """SPSS 26, with nodes of any size: iris.xml in github.com/SqRoots/SPSS_Decision_Tree_Visualization."""
    iris = load_iris(as_frame=True)
    tree = chaid(iris.data.assign(y=iris.target_names[iris.target]), min_leaf=1)
    assert tree.counts.tolist() == [150, 48, 30, 28, 2, 26, 20, 1, 19, 6, 46, 6, 5, 1, 40]
    assert [(name[:7], cuts) for name, cuts, *_ in splits(tree)] == [
        ("petal w", (0.4, 1.3, 1.7)),
        ("sepal w", (3,)),
        ("petal l", (4.9,)),
        ("sepal l", (5,)),
        ("petal l", (4.9,)),
        ("sepal w", (3,)),
    ]
    found = [(each.statistic, each.freedom, each.p) for each in map(tree.test_at, range(len(tree))) if each]
    expected = [
        (258.699665551839, 6, 4.75967387732713e-51),
        (30, 1, 2.5922778346965e-7),
        (11.2996825396825, 1, 0.00465122067170656),
        (20, 1, 6.19537314483533e-5),
        (6.81481481481481, 1, 0.0271214034627571),
        (6, 1, 0.0429176353062896),
    ]
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_two_lone_rows_that_differ_are_not_the_most_alike_pair():
    frame = pd.DataFrame({"x": [1, 2, *[3] * 6], "y": [50, 25, 22, 24, 26, 28, 23, 27.5]})
    assert splits(chaid(frame, min_leaf=1, task="regression"))[0][1] == (1,)


def test_a_level_taken_in_parts_gives_the_same_tree(monkeypatch):
    frame = survey(1500, 1, 0)
    whole = chaid(frame, min_leaf=20)
    monkeypatch.setattr(grower, "_MOST_CELLS", 600)
    assert str(chaid(frame, min_leaf=20)) == str(whole) and whole.depth == 3


def test_bands_follow_the_rank_rule_with_ties_and_counts_on_any_part_of_a_table():
    rng = np.random.default_rng(0)
    for rows in rng.choice([12, 60, 3000], 40):
        values = np.round(rng.lognormal(size=rows), rng.integers(0, 5))
        counts, n_bands = rng.integers(1, rng.integers(2, 5), rows), int(rng.integers(2, 12))
        frame = pd.DataFrame({"x": np.append(np.nan, values[1:]), "w": counts, "y": rng.random(rows)})
        settings = Settings("chaid", bands=n_bands, weights="w", weight_kind="counts", group="")
        problem = Problem.of(frame, "y", settings).part(rng.random(rows) < 0.8)
        bands, known = bands_of(problem, SILENT), problem.rows[problem.rows > 0]
        copied = np.repeat(values[known], counts[known])
        band = np.floor(stats.rankdata(copied) * n_bands / (len(copied) + 1))
        expected = [copied[band == each].max() for each in np.unique(band)[:-1]]
        assert bands.tops[0].tolist() == [*expected, np.inf]
        np.testing.assert_array_equal(bands.codes[0, known], np.searchsorted(expected, values[known]))


@pytest.mark.parametrize("classes", [3, 0])
def test_counts_are_copies_and_survey_weights_add_no_certainty(classes):
    frame = survey(600, 5, classes)
    counts = np.random.default_rng(0).integers(1, 4, len(frame))
    counted = chaid(frame.assign(w=counts), weights="w", weight_kind="counts")
    copied = chaid(frame.loc[frame.index.repeat(counts)])
    assert splits(counted) == splits(copied)
    assert counted.test_at(0).log_p == pytest.approx(copied.test_at(0).log_p)
    plain, expanded = chaid(frame), chaid(frame.assign(w=1000), weights="w")
    assert splits(expanded) == splits(plain)
    assert expanded.test_at(0).log_p == pytest.approx(plain.test_at(0).log_p)


def test_missing_values_that_differ_get_a_branch_of_their_own():
    x = np.append(np.arange(900.0), [np.nan] * 200)
    tree = chaid(pd.DataFrame({"x": x, "y": np.select([x < 270, x >= 270], ["low", "high"], "gap")}))
    assert [tree.branch_condition(each).label() for each in (1, 2, 3)] == ["≤ 269", "> 269", "missing"]
    assert list(tree.predict(pd.DataFrame({"x": [269, np.inf, None]}))) == ["low", "high", "gap"]
    assert str(tree).startswith("[χ² = 2,200.00, df = 4, adj. p < 0.001]\nx ≤ 269: low")


def test_noise_is_seldom_split():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 100))).add_prefix("x")
    frame[frame.columns[:50]] = rng.choice(list("abcde"), (500, 50))
    editor = dt.shape(
        frame.assign(y=rng.choice(["no", "yes"], 500)), "y", method="chaid", max_depth=0, group=""
    )
    assert sum(each.test.p <= 0.05 for each in editor.rivals(0)) <= 9


def test_limits_hold_and_small_tables_are_eased_with_a_note():
    frame = survey(3000, 1, 2)
    tree = chaid(frame)
    assert tree.depth == 3 and tree.counts.min() >= 50 and not tree.notes
    assert chaid(frame, max_depth=1).depth == 1 and chaid(frame, max_leaves=7).n_leaves <= 7
    assert chaid(frame, min_support=0.2).counts.min() >= 0.2 * len(frame)
    wary = chaid(frame, min_split=900)
    assert wary.counts[~wary.shape.is_leaf].min() >= 900
    assert "smooth" not in chaid(frame, costs={"smooth": 9}, cost_cap=5).tested
    assert "20 rows in a branch" in " ".join(chaid(frame[:160]).notes)
    pruned = chaid(frame, prune="pessimistic")
    assert splits(pruned) == splits(tree) and "does not use these settings: prune" in pruned.notes[0]


def test_a_rare_event_is_shown_as_rates():
    rng = np.random.default_rng(0)
    x = rng.random(4000)
    tree = chaid(pd.DataFrame({"x": x, "y": np.where(rng.random(4000) < 0.15 * x, "bad", "good")}))
    assert tree.target.key == "rates" and tree.n_leaves > 1


def test_shaping_goes_by_adjusted_p():
    editor = dt.shape(survey(3000, 1, 2), "y", method="chaid")
    rivals = editor.rivals(0)
    assert rivals[0].in_use and [each.test.log_p for each in rivals] == sorted(
        each.test.log_p for each in rivals
    )
    assert splits(editor.bare_root().grow(0, 3).tree)[0] == splits(editor.tree)[0]
    forced = editor.split(0, rivals[2].attribute)
    assert forced.tree.test_at(0).log_p == pytest.approx(rivals[2].test.log_p)
    assert splits(forced.rebuild().tree) == splits(forced.tree) and forced.tree.depth == 3
    assert editor.split(0, "smooth", at=[-1, 0, 1]).tree.test_at(0).freedom == 3

    sizes = Sizes.of(editor)
    assert sizes.recommended == sizes.stops[-1] == editor.tree.n_leaves
    smaller = sizes.model(sizes.stops[-2]).tree
    assert splits(smaller) == splits(editor.rebuild(leaves=sizes.stops[-2]).tree)
    largest = [
        max(test.p for test in filter(None, map(each.test_at, range(len(each)))))
        for each in (smaller, editor.tree)
    ]
    assert largest[0] < largest[1]


def test_the_tests_are_saved_and_in_the_graph(tmp_path):
    tree = chaid(survey(1000, 1, 0))
    dt.save_tree(tree, tmp_path / "tree.json")
    loaded = dt.load_tree(tmp_path / "tree.json")
    assert str(loaded) == str(tree) and loaded.test_at(0) == tree.test_at(0)
    root = dt.to_networkx(loaded).nodes[0]
    assert (root["statistic"], root["adjusted_p"]) == (tree.test_at(0).statistic, tree.test_at(0).p)
    assert root["test"].startswith("F = ") and root["cuts"] == list(tree.split_at(0).cuts)


def test_the_tests_are_in_the_report_and_in_a_project(tmp_path):
    frame = survey(600, 1, 2)
    model = build(frame, "y", Settings(method="chaid"))
    assert f"{model.tree.test_at(0).statistic:,.2f}" in dt.report(model.tree).html()
    with ZipFile(tmp_path / "project", "w") as file:
        write_model(Archive(file), "model", model)
    with ZipFile(tmp_path / "project") as file:
        assert str(read_model(Archive(file), "model").tree) == str(model.tree)
