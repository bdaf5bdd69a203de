import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

import dtengine as dt
from desktop.dialogs.drift import DriftDialog
from tests.engine.monitor.test_drift import NEW, OLD, SMALL


@pytest.fixture
def check(window, opened, settle, tmp_path, monkeypatch):
    dt.save_tree(dt.fit(OLD, "status", **SMALL), tmp_path / "tree.json")
    opened(tmp_path / "tree.json")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "new.csv"), ""))

    def choose(frame):
        frame.to_csv(tmp_path / "new.csv", index=False)
        window.menus.actions["Check next month's rows"].trigger()
        settle()
        return window.findChild(DriftDialog)

    return choose


def test_a_saved_tree_is_checked_by_period(qtbot, check, settle):
    dates = np.repeat(pd.date_range("2025-01-01", periods=4, freq="MS"), 250)
    dialog = check(NEW.assign(date=dates, region=NEW.region.replace("north", "<b>Nord")))
    tabs = dialog.tabs
    assert "“region” has values that no split knows" in dialog.verdict.text()
    assert tabs.tables["Periods"].model().rowCount() == 4
    qtbot.waitUntil(lambda: tabs.charts["Periods"].figure is not None)
    qtbot.mouseClick(tabs.tabBar(), Qt.MouseButton.LeftButton, pos=tabs.tabBar().tabRect(2).center())
    qtbot.waitUntil(lambda: tabs.charts["Columns"].figure is not None)
    assert "region" in tabs.charts["Columns"].figure.axes[0].get_title("left")
    qtbot.keyClick(dialog.time, Qt.Key.Key_Home)
    settle()
    assert "Periods" not in dialog.tabs.tables


def test_a_file_without_a_tested_column_is_explained(check):
    dialog = check(NEW.drop(columns="debt"))
    assert dialog.found is None
    assert "needs “debt”" in dialog.stand_in.advice.text()
