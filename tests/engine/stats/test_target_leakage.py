import numpy as np
import pandas as pd

from dtengine.data.read.reader import read_table
from dtengine.data.steps.prepare import prepare
from dtengine.stats.target_leakage import find_target_leakage


def test_copies_of_a_class_are_flagged_but_not_strong_predictors_or_identifiers():
    random = np.random.default_rng(0)
    score = random.normal(size=500)
    frame = pd.DataFrame(
        {
            "score": score,
            "refund": np.where(score > 0.3, random.random(500), np.nan),
            "strong": score + random.normal(0, 0.4, 500),
            "who": [f"person {i}" for i in range(500)],
            "y": score > 0.3,
        }
    )
    found = find_target_leakage(prepare(frame, {"who": {"role": "input"}}), "y")
    assert list(found) == ["score", "refund"]
    assert "100% of rows" in found["score"]


def test_a_copy_of_a_number_is_flagged():
    random = np.random.default_rng(0)
    price = random.lognormal(size=500)
    frame = pd.DataFrame({"tax": price * 0.2, "size": np.log(price) + random.normal(0, 0.3, 500), "y": price})
    assert list(find_target_leakage(frame, "y")) == ["tax"]


def test_a_rare_class_is_not_lost_in_a_large_table():
    rows = np.arange(200_000)
    frame = pd.DataFrame({"refunded": rows % 2000 == 0, "noise": rows % 7, "fraud": rows % 2000 == 0})
    assert list(find_target_leakage(frame, "fraud")) == ["refunded"]


def test_a_small_table_proves_nothing():
    assert find_target_leakage(pd.DataFrame({"x": ["a", "b"] * 16, "y": [0, 1] * 16}), "y") == {}


def test_public_tables(corpus):
    for name, flagged in {
        "titanic-full": ["boat"],
        "iris": [],
        "vote": [],
        "zoo": [],
        "diamonds": [],
    }.items():
        table = read_table(corpus / f"tables/{name}.csv")
        assert list(find_target_leakage(table, table.names[-1])) == flagged
