"""With the target shuffled there is nothing to learn, so any lead over the majority guess is a leak."""

from dataclasses import replace

import numpy as np
import pytest

from dtengine.data.table import Table
from dtengine.evaluation.plan import EvaluationPlan
from dtengine.evaluation.summary import evaluate
from dtengine.learners.fit import build
from dtengine.settings import CHOICES, Settings
from tests.tables import mixed

PRICES = {"smooth": 3, "colour": 1}
WAYS = [
    *({"method": method, "prune": prune} for method in CHOICES["method"] for prune in CHOICES["prune"]),
    {"method": "cart", "leaves": 6},
    {"method": "cart", "missing": "common_in_class", "prune": "none"},
    {"method": "cart", "test_share": 0.4, "cv": None},
    {"method": "cart", "costs": PRICES, "cost_budget": 2},
    {"costs": PRICES, "error_cost": 200},
]


@pytest.mark.parametrize("way", WAYS, ids=lambda way: "-".join(map(str, way.values())))
def test_shuffled_targets_are_predicted_no_better_than_by_the_majority(way):
    frame, rng, leads = mixed(90, missing=0.15), np.random.default_rng(0), []
    for _ in range(8 if "costs" in way else 20):
        shuffled = frame.assign(y=rng.permutation(frame.y))
        found = evaluate(shuffled, "y", **{"cv": 2, "folds": 3} | way).validation
        assert found.unseen
        leads.append(found.accuracy - found.majority_accuracy)
    assert np.mean(leads) <= 3 * np.std(leads, ddof=1) / np.sqrt(len(leads))


def edited(frame, settings):
    model = build(frame, "y", settings)
    nodes = replace(model.tree.nodes, locked=np.ones(len(model.tree), bool))
    return replace(model, tree=replace(model.tree, nodes=nodes))


@pytest.mark.parametrize(
    ("share", "scheme", "unseen"),
    [
        (0, {}, False),
        (0, {"cv": 5}, False),
        (0, {"test": Table.from_frame(mixed(80, seed=1))}, True),
        (0.3, {}, True),
        (0.3, {"cv": 5}, True),
    ],
)
def test_an_edited_tree_is_scored_only_on_rows_that_its_editor_never_saw(share, scheme, unseen):
    frame, settings = mixed(150), Settings(method="cart", prune="none", test_share=share, cv=scheme.get("cv"))
    trial = EvaluationPlan.of(frame, "y", settings, model=edited(frame, settings), test=scheme.get("test"))
    found = trial.validate()
    assert found.unseen is unseen
    assert (found.accuracy < 0.9) is unseen
    if share:
        assert not np.isin(found.rows, trial.problem.rows).any()
