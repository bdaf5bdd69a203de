import numpy as np
import pandas as pd
import pytest

import dtengine as dt
from dtengine.data.conform import conform
from dtengine.rules.rule import rules_of
from tests.tables import golf, mixed


def test_golf_has_the_textbook_rules():
    rules = rules_of(dt.fit(golf(), "play", method="c45"))
    overcast = next(rule for rule in rules if rule.conditions == "outlook is overcast")
    assert len(rules) == 5
    assert (overcast.prediction, overcast.rows, overcast.confidence) == ("yes", 4, 1)
    assert (overcast.support, overcast.lift) == pytest.approx((4 / 14, 14 / 9))
    assert (
        "IF outlook is overcast THEN play = yes (4 rows, support 28.6%, confidence 100.0%, lift 1.56)"
        in str(rules)
    )
    assert rules[-1] == list(rules)[-1]


@pytest.mark.parametrize("classes", [3, 0])
def test_each_rule_has_the_figures_of_the_rows_that_meet_it(classes):
    table = dt.Table.from_frame(mixed(400, classes=classes, missing=0.1))
    tree = dt.fit(table, "y", prune="none", max_depth=6)
    rules, y = rules_of(tree), table.to_frame().y
    for index, (rule, conditions) in enumerate(zip(rules, rules.all_conditions(), strict=True)):
        met = np.all([c.holds(conform(table[c.attribute.name], c.attribute)) for c in conditions], axis=0)
        assert rule.conditions == tree.rule(rules.nodes[index])
        assert rules.sizes[index] == len({c.attribute.name for c in conditions}) == len(conditions)
        assert rule.support == pytest.approx(met.mean())
        if classes:
            right = y == rule.prediction
            assert (rule.confidence, rule.lift) == pytest.approx(
                (right[met].mean(), right[met].mean() / right.mean())
            )
        else:
            assert (rule.prediction, rule.spread) == pytest.approx(
                (y[met].mean(), y[met].std(ddof=0)), abs=1e-7
            )


def test_cost_is_in_the_users_unit():
    costs = dt.Costs({"outlook": dt.Price(2), "windy": dt.Price(0.5)}, unit="$")
    rules = rules_of(dt.fit(golf(), "play", method="c45", costs=costs, cost_weight=0))
    assert sorted(rules.to_frame().cost) == [2, 2, 2, 2.5, 2.5]
    assert "cost $2.50" in str(rules)


def test_filters_include_their_bounds():
    rules = rules_of(dt.fit(golf(), "play", max_depth=1, method="c45", prune="none"))
    assert len(rules.matching(min_support=5 / 14)) == 2
    assert len(rules.matching(min_confidence=0.6)) == 3
    assert len(rules.matching(5 / 14, 0.61)) == 0


def test_a_single_leaf_always_holds_and_a_rule_stays_on_one_line():
    rules = rules_of(dt.fit(pd.DataFrame({"x": [1, 2], "y": ["a\n\tb"] * 2}), "y"))
    assert str(rules).startswith("Node 0: ALWAYS y = a b (2 rows")
