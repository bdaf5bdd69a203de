"""Every page, command and report gives the same figure, however the tree is tested."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

import dtengine as dt
from desktop.document.cost_edits import type_prices
from desktop.document.edits import set_setting
from desktop.pages.costs.trade_off import TradeOff
from desktop.pages.evaluate.page import EvaluatePage
from desktop.pages.tree.size_strip import SizeStrip
from desktop.shell.status import StatusBar
from dtengine.cli.main import main
from dtengine.project.keeping import keep
from tests.desktop.menus import pick

CHOICES = {
    "5-fold cross-validation)": ("Random folds",),
    "grouped by “shop”": ("Groups", "shop"),
    "the latest": ("The latest period", "month"),
    "“part” is “test”": ("A partition column", "part", "Test on “test”"),
    "rows kept aside": ("Keep rows aside", "25%"),
    "90 rows of new.csv": ("A test file…",),
}


def rows(count, seed):
    rng = np.random.default_rng(seed)
    columns = {"x": rng.normal(size=count).round(3), "month": rng.integers(1, 25, count)}
    columns |= {"shop": rng.integers(9, size=count), "part": rng.choice(["train", "train", "test"], count)}
    return pd.DataFrame(columns | {"y": np.where(columns["x"] + rng.normal(size=count) > 0, "yes", "no")})


@pytest.mark.parametrize("words", CHOICES)
def test_one_figure(qtbot, window, document, opened, settle, tmp_path, monkeypatch, capsys, words):
    rows(320, 0).to_csv(tmp_path / "old.csv", index=False)
    rows(90, 1).to_csv(tmp_path / "new.csv", index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "new.csv"), ""))
    opened(tmp_path / "old.csv", "y")
    document.edit("Method", set_setting("method", "cart"))
    document.edit("Prices", type_prices([("x", "cost", "2")]))
    settle()
    status, before = window.findChild(StatusBar), document.state.spec
    qtbot.mouseClick(status.change, Qt.MouseButton.LeftButton)
    pick(status.tests, *CHOICES[words])
    settle()
    document.edit("Keep", lambda state, _: keep("twin", state))
    settle()
    figure = document.state.validation.scorecard.text(document.state.validation.score)

    def shown(name, kind):
        document.show_page(name)
        settle()
        return window.findChild(kind)

    evaluate = shown("Evaluate", EvaluatePage)
    evaluate.kept.comparison.start.click()
    settle()
    assert [figure in " ".join(line) for line in evaluate.kept.comparison.listing.lines] == [True, True]
    assert figure in shown("Tree", SizeStrip).key.text()
    said = [
        status.summary.text(),
        evaluate.results.tiles[0].value.text() + evaluate.results.scheme.text() + ")",
        shown("Costs", TradeOff).detail.text(),
    ]
    dt.save_project(document.state, project := tmp_path / "work.branchwork")
    for command in ("fit", "rules", "evaluate", "report"):
        assert main([command, str(project)]) == 0
        said.append(capsys.readouterr().out)
    assert [(figure in text, words in text) for text in said] == [(True, True)] * len(said)
    assert dt.load_project(project).spec.settings == document.state.settings
    document.undo()
    document.undo()
    assert document.state.spec == before
