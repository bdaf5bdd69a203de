"""Each piece of advice has a button, and once that is clicked the advice no longer holds."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QPushButton

from desktop.document import cost_edits
from desktop.document.edits import with_settings
from desktop.pages.data.commands import ColumnCommands


@pytest.fixture
def rows(tmp_path):
    random = np.random.default_rng(0)
    x, day = random.normal(size=300).round(2), np.arange(300) // 3
    answers = np.where(x + (day > 40) + random.normal(size=300) > 1.2, "bad", "good")
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    frame = pd.DataFrame({"x": x, "date": dates, "w": random.integers(1, 4, 300), "y": answers})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


@pytest.fixture
def start(document, opened, settle, rows):
    def start(page, **settings):
        opened(rows, "y")
        document.edit("Settings", lambda state, _: with_settings(state, {"method": "cart"} | settings))
        document.show_page(page)
        settle()

    return start


@pytest.fixture
def take(window, qtbot, settle):
    def offered(caption):
        return [
            each for each in window.findChildren(QPushButton) if each.text() == caption and each.isVisible()
        ]

    def take(caption):
        settle()
        [advice] = offered(caption)
        qtbot.mouseClick(advice, Qt.MouseButton.LeftButton)
        settle()
        assert not offered(caption)

    return take


def test_the_notes_under_a_tree(document, start, take):
    start("Tree", method="chaid", weights="w")
    take("Ask for 50")
    take("They are counts")
    assert (document.state.settings.weight_kind, document.state.settings.min_leaf) == ("counts", 50)
    assert "date" in document.tree.tested
    take("Leave it out")
    assert document.tree.tested == ["x"]


def test_an_overgrown_tree_is_pruned(document, start, take):
    start("Evaluate", prune="none", min_leaf=1, aim="rates")
    overgrown = document.tree.n_leaves
    take("Prune it")
    assert document.tree.n_leaves < overgrown / 2


def test_training_figures_become_honest_ones(window, document, start, take, settle, rows, monkeypatch):
    start("Evaluate")
    ColumnCommands(document, "x").cut("gain", 3, "")
    take("Remove the bands")
    assert document.state.validation.unseen
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(rows), ""))
    for caption in ("Use a test file…", "Keep rows aside and start afresh"):
        document.show_page("Tree")
        settle()
        window.workspace.pages["Tree"].inspector.commands.lock.trigger()
        document.show_page("Evaluate")
        take(caption)
        assert document.state.spec.test is not None or document.state.validation.unseen
        document.undo()
        document.undo()


def test_a_budget_that_overrules_the_total_cost_is_removed(document, start, take):
    start("Costs")
    for change in (cost_edits.type_prices([("x", "cost", "2")]), cost_edits.set_error_cost(50)):
        document.edit("Costs", change)
    document.edit("Budget", cost_edits.set_budget(1))
    take("Remove the budget")
    assert document.state.settings.cost_budget is None


@pytest.mark.parametrize("page", ["Tree", "Attributes", "Costs"])
def test_a_missing_target_is_chosen(window, document, start, settle, qtbot, page):
    start(page)
    document.edit("No target", lambda state, _: state.with_spec(target=""))
    document.built = None
    settle()
    [advice] = [
        x for x in window.findChildren(QPushButton) if x.text() == "Choose a column" and x.isVisible()
    ]
    qtbot.mouseClick(advice, Qt.MouseButton.LeftButton)
    assert window.header.target.view().isVisible()
    window.header.target.hidePopup()


@pytest.mark.parametrize(("mean", "target"), [(1, "y"), (70, "weight")])
def test_survey_weights_are_offered_and_not_predicted(window, document, opened, take, rows, mean, target):
    frame = pd.read_csv(rows)
    frame[["x", "y"]].assign(weight=mean * frame.w / frame.w.mean()).to_csv(rows, index=False)
    opened(rows)
    assert (document.state.target, window.workspace.weights.isVisible()) == (target, mean == 1)
    if mean == 1:
        take("Weight the rows")
        assert document.state.settings.weights == "weight"
