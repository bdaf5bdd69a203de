"""A table that stays where it is, in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import dtengine as dt
from desktop.dialogs.database.choosing import DatabaseDialog
from desktop.dialogs.drift import DriftDialog
from desktop.dialogs.exporting.scoring import ScoringDialog
from desktop.document import edits, policy_edits
from desktop.document.opening import open_source
from desktop.document.state import write_state
from desktop.widgets.crosstab.display import Cell
from dtengine.data import limits
from dtengine.data.database.connection import Database
from dtengine.data.kinds import Role
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.data.steps.sources import DatabaseSource
from dtengine.export.report.contents import Contents
from dtengine.export.report.making import report_on_project
from dtengine.large import connecting
from dtengine.progress import SILENT
from dtengine.project.preparing import with_filter, with_role, with_step

ROWS = 30_000


def events():
    rng = np.random.default_rng(0)
    debt, plan = rng.integers(0, 100, ROWS), rng.choice(["basic", "plus", "pro"], ROWS)
    left = rng.random(ROWS) < np.where(debt > 79, np.where(plan == "basic", 0.9, 0.6), 0.05)
    return pd.DataFrame(
        {"debt": debt, "plan": plan, "fee": rng.integers(1, 9, ROWS), "left": np.where(left, "yes", "no")}
    )


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 20_000)
    monkeypatch.setattr(connecting, "SAMPLE_ROWS", 1_500)


@pytest.fixture
def path(tmp_path):
    events().to_parquet(path := tmp_path / "events.parquet")
    return path


@pytest.fixture
def visit(window, settle):
    def page(name):
        window.menus.actions[name].trigger()
        settle()
        return window.workspace.pages[name]

    return page


def click(widget):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def assert_exact(tree, frame):
    leaves = np.flatnonzero(tree.shape.is_leaf)
    assert (
        tree.counts[leaves].tolist() == np.bincount(tree.apply(frame), minlength=len(tree))[leaves].tolist()
    )


def test_a_file_that_is_too_large_is_counted_where_it_is(window, document, opened, visit, path, settle):
    state, frame, banner = opened(path), events(), window.workspace.sampled.label
    assert len(state.table) < 3_000 and window.header.extent.text() == "30,000 rows · 4 columns"
    assert_exact(document.tree, frame)
    assert "outside the sample" in window.status.summary.text() and "of all 30,000 rows" in banner.text()
    assert visit("Tree").inspector.held_out.lines[0] == ["HOW IT DOES", "Training", "Unseen"]

    tables = visit("Tables")
    tables.receive(("plan",))
    settle()
    assert (
        tables.display.table.grid("count").to_numpy()[:3, :2].tolist()
        == pd.crosstab(frame.plan, frame.left).to_numpy().tolist()
    )
    grid = tables.table_card.grid
    cell = grid.visualRect(grid.lines.index_of(Cell(2, 1, 0))).center()
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    settle()
    listed = tables.cell_rows._focus.table.to_frame()
    assert set(zip(listed.plan, listed.left, strict=True)) == {("pro", "yes")}

    gains = visit("Attributes")._ranking.frame.set_index("attribute")["gain"]
    assert gains["plan"] == pytest.approx(dt.information_gain(pd.crosstab(frame.plan, frame.left).to_numpy()))

    document.edit("Measure", policy_edits.set_measure("fees", "sum(fee)"))
    decision = visit("Segments").decision
    assert decision.segments.rows.sum() == ROWS and decision.measures[0].values[0] == pytest.approx(
        frame.fee.sum()
    )
    assert visit("Evaluate").findings.validation.n_rows == ROWS - len(state.table)
    assert "30,000 rows and 4 columns" in report_on_project(document.state, Contents()).html()


def test_edits_are_counted_too_and_a_small_node_gets_more_rows(window, document, opened, visit, path, settle):
    before, frame, page = opened(path), events(), visit("Tree")
    node = int(np.argmin(document.tree.counts))
    document.select_node(node)
    settle()
    QTest.keyClick(page.canvas, Qt.Key.Key_G)
    settle()
    state = document.state
    assert not state.tree().shape.is_leaf[node] and len(state.table) > len(before.table) + 200
    assert_exact(state.tree(), frame)
    assert state.validation.n_rows == ROWS - len(state.table)

    kept = RowFilter((Condition("fee", ">", ("2",)),))
    document.edit("Filter", lambda state, progress: with_filter(lambda _: kept, state, progress))
    settle()
    assert_exact(document.tree, frame[frame.fee > 2])
    document.undo()
    assert document.state is state

    weights = state.table.names[-1]
    for change in (
        lambda state, progress: with_role("fee", Role.WEIGHT, state, progress),
        lambda state, progress: with_role(weights, Role.INPUT, state, progress),
        lambda state, progress: with_step("summarise by:plan", state, progress),
        edits.set_target(weights),
    ):
        window.problem.say("")
        document.edit("Refused", change)
        settle()
        assert document.state is state and window.problem.label.text()


def test_a_project_shows_its_tree_and_connects_only_on_request(
    window, document, opened, visit, path, settle, monkeypatch
):
    state, banner = opened(path), window.workspace.sampled
    summary = window.status.summary.text()
    write_state(state, project := path.with_suffix(".branchwork"), SILENT)
    with monkeypatch.context() as patch:
        patch.delattr(Database, "_run")
        opened(project)
        for name in ("Tables", "Attributes", "Segments", "Evaluate", "Tree"):
            visit(name)
    assert banner.label.text().startswith(f"Not connected to {path}")
    assert (str(document.tree), window.status.summary.text()) == (str(state.tree()), summary)
    click(banner.connect_link)
    settle()
    assert banner.refresh.isVisible() and str(document.tree) == str(state.tree())


def test_a_changed_table_loses_no_work(window, document, opened, path, settle):
    opened(path)
    (fewer := events()[:25_000]).to_parquet(path)
    document.edit("Depth", edits.set_setting("max_depth", 1))
    settle()
    assert "has changed since" in window.status.summary.text() and document.tree.depth == 1
    click(window.workspace.sampled.refresh)
    settle()
    assert document.state.settings.max_depth == 1
    assert_exact(document.tree, fewer)


def test_a_servers_table_is_checked_and_scored_there(window, document, settle, postgresql_server):
    postgresql_server.run(
        "CREATE TABLE window_events AS SELECT i % 97 AS debt, i % 7 AS fee, "
        f"CASE WHEN i % 97 > 79 THEN 'yes' ELSE 'no' END AS gone FROM generate_series(1, {ROWS}) i"
    )
    open_source(document, DatabaseSource(postgresql_server.url, "window_events"))
    settle()
    assert document.tree.counts[0] == ROWS > 5 * len(document.state.table)

    def through(command, kind):
        window.menus.actions[command].trigger()
        settle()
        click(next(each for each in window.findChildren(DatabaseDialog) if each.isVisible()).confirm)
        settle()
        return window.findChild(kind)

    drift = through("Check next month's rows", DriftDialog)
    assert drift.found.holds and drift.found.batch.n_rows == ROWS
    drift.reject()
    scoring = through("Score a file", ScoringDialog)
    for name, said in [
        ("window_events", "Nothing was written."),
        ("window_scores", "Wrote the table “window_scores”."),
    ]:
        scoring.new_table.selectAll()
        QTest.keyClicks(scoring.new_table, name)
        click(scoring.write_table)
        settle()
        assert scoring.remark.text() == said
    assert postgresql_server.run("SELECT count(*) FROM window_scores WHERE prediction = gone") == [(ROWS,)]


def test_a_computed_number_as_the_target_and_a_folder_of_csv_files(
    window, document, opened, visit, tmp_path, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_ROWS", ROWS)
    (folder := tmp_path / "months").mkdir()
    frame = events()
    for name, part in {"a": frame[:15_000], "b": frame[15_000:]}.items():
        part.to_csv(folder / f"{name}.csv", index=False)
    opened(folder)
    document.edit(
        "Compute", lambda state, progress: with_step("compute cost = debt * 1.5 + fee", state, progress)
    )
    document.edit("Method", edits.set_setting("method", "cart"))
    document.edit("Predict", edits.set_target("cost"))
    document.edit("Depth", edits.set_setting("max_depth", 2))
    for name in ("Tables", "Attributes", "Segments", "Evaluate", "Tree"):
        visit(name)
    assert not window.problem.label.text() and not document.build_problem
    assert window.workspace.pages["Tables"].display.table.total == ROWS
    assert_exact(document.tree, frame)
    assert document.tree.estimates[0, 0] == pytest.approx((frame.debt * 1.5 + frame.fee).mean())
    assert "30,000 rows and 5 columns" in report_on_project(document.state, Contents()).html()
