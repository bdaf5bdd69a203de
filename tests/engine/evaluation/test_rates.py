from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import dtengine as dt
from dtengine.cli.main import main
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.sources import FileSource
from dtengine.evaluation.metrics import verdict
from dtengine.evaluation.ranking import auc_terms, found_in_top
from dtengine.export.code.rebuild import command_arguments, python_lines
from dtengine.learners.spec import TreeSpec
from dtengine.settings import Settings
from tests.tables import loans

QUICK = {"method": "cart", "aim": "rates", "prune": "none", "max_depth": 3, "min_leaf": 40}


@pytest.fixture(scope="module")
def result():
    return dt.evaluate(loans(1500), "status", **QUICK)


def test_in_one_round_the_figures_are_scikit_learns_and_the_interval_is_delongs():
    result = dt.evaluate(loans(1500), "status", test=loans(600, seed=1), **QUICK)
    found = result.validation
    is_bad, said = found.answers == 0, found.estimates[:, 0]
    assert result["auc"] == pytest.approx(roc_auc_score(is_bad, said))
    assert result["brier_skill"] == pytest.approx(1 - brier_score_loss(is_bad, said) / is_bad.var())
    wins = (np.sign(said[is_bad, None] - said[~is_bad]) + 1) / 2
    error = np.sqrt(sum(wins.mean(axis=1 - side).var(ddof=1) / wins.shape[side] for side in (0, 1)))
    _, low, high = found.headline.estimate
    assert (high - low) / 2 == pytest.approx(1.96 * error, rel=0.02)


def test_a_single_leaf_ranks_exactly_as_chance_does():
    result = dt.evaluate(loans(203), "status", **QUICK | {"max_depth": 0})
    found = result.validation
    assert roc_auc_score(found.answers == 0, found.estimates[:, 0]) < 0.5
    assert result["auc"] == result.curves().auc == pytest.approx(0.5)
    assert result["top_fifth"] == pytest.approx(0.2) and "no better than chance" in str(result)


def test_a_perfect_ranking_finds_every_case(result):
    found = replace(result.validation, estimates=np.eye(2)[result.validation.answers])
    assert np.allclose(auc_terms(found, 0), 1) and found_in_top(found, 0, 0.2) == 1
    assert found.lead_over(result.validation).low > 0


@pytest.mark.parametrize("aim", ["classes", "rates"])
@pytest.mark.parametrize("late", [False, True])
def test_every_tree_of_classes_has_accuracy_and_auc(aim, late):
    result = dt.evaluate(loans(900, late=late), "status", **QUICK | {"aim": aim, "event": "bad"})
    assert 0.6 < result["accuracy"] < 0.95 and 0.55 < result["auc"] < 0.9


def test_noise_is_seldom_praised():
    results = [dt.evaluate(loans(400, seed, signal=0), "status", **QUICK) for seed in range(60)]
    assert sum("ranks better" in verdict(each.validation, dt.Costs()) for each in results) <= 3


def test_every_wording_gives_the_rate(result):
    tree = dt.fit(loans(1500), "status", **QUICK)
    leaf = int(np.flatnonzero(tree.shape.is_leaf)[-1])
    rate = f"{tree.nodes.stats[leaf, 0] / tree.counts[leaf]:.1%}"
    texts = [
        str(tree),
        str(dt.rules_of(tree)),
        dt.export(tree, "dot"),
        dt.to_networkx(tree).nodes[leaf]["label"],
    ]
    assert all(f"{rate} bad" in text and "good" not in text for text in texts)
    assert f">{rate}<" in dt.export(tree, "svg")
    line = " · ".join(result.validation.scorecard.phrases(tree, result.validation))
    assert line.startswith(f"{tree.n_leaves} segments, from ") and line.endswith(f"AUC {result['auc']:.2f}")
    assert "majority" not in str(result) + result.validation.summary


def test_a_rule_keeps_its_confidence_and_a_priced_leaf_names_its_class():
    tree = dt.fit(loans(1500), "status", **QUICK)
    assert dt.rules_of(tree)[0].confidence == tree.confidences[dt.rules_of(tree).nodes[0]]
    assert "% bad → bad" in str(dt.fit(loans(1500), "status", balance=True, **QUICK))


def test_importance_and_calibration_speak_of_ranking(result):
    importance, bands = result.importance(), result.curves().calibration
    assert importance.attribute[0] == "debt" and 0.05 < importance.loss[0] < result["auc"] - 0.4
    assert len(bands) >= 6 and bands.rows.sum() == 1500
    assert bands.observed @ bands.rows == pytest.approx((result.validation.answers == 0).sum())


def test_the_rebuild_lines_keep_the_aim_and_the_constraints(tmp_path, capsys):
    loans(600).rename(columns={"debt": "debt=total"}).to_csv(path := tmp_path / "loans.csv", index=False)
    chosen = QUICK | {"event": "good", "monotone": {"debt=total": 1, "income": 1}}
    dataset, spec = Dataset(dt.read_table(path), FileSource(path)), TreeSpec("status", Settings(**chosen))
    tree = str(dt.fit(dataset.table, "status", **chosen))
    assert "% good" in tree and "debt" not in tree.splitlines()[0]
    main(command_arguments(dataset, spec)[1:])
    assert tree in capsys.readouterr().out
    exec(python_lines(dataset, spec), {})
    assert tree in capsys.readouterr().out
