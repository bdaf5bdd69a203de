import shlex
import sqlite3
from contextlib import closing
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QMessageBox

import dtengine as dt
from desktop.commands.exports import EXPORTS
from desktop.dialogs.exporting.work import picture
from desktop.document import edits
from desktop.document.opening import open_source
from dtengine.cli.main import main
from dtengine.data.read.options import ReadOptions
from dtengine.data.steps.sources import FileSource
from tests.tables import mixed

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, qtbot, window, settle):
        self.qtbot, self.window, self.settle = qtbot, window, settle

    def click(self, button):
        self.qtbot.mouseClick(button, LEFT)
        self.settle()

    def export(self, name):
        menu = self.window.header.buttons["Export"].menu()
        menu.popup(self.window.pos())
        self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(self.window.menus.actions[name]).center())
        self.settle()
        return self.dialog()

    def dialog(self, kind=QDialog):
        return next((each for each in self.window.findChildren(kind) if each.isVisible()), None)

    def name_file(self, path, confirms=True):
        dialog = self.dialog(QFileDialog)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirms)
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        name.setText(str(path))
        self.qtbot.keyClick(name, Qt.Key.Key_Return)
        self.settle()

    def score(self, path):
        with mock.patch.object(QFileDialog, "getOpenFileName", return_value=(str(path), "")):
            self.click(self.window.header.buttons["Score a file"])
        return self.dialog()


@pytest.fixture
def user(qtbot, window, settle):
    return User(qtbot, window, settle)


@pytest.fixture
def table(tmp_path, user, opened):
    path = tmp_path / "cases.csv"
    mixed(300).to_csv(path, index=False)
    opened(path, "y")
    return path


def test_each_file_is_of_the_present_tree(user, table, document, tmp_path):
    files = {
        "Graph": {"g.dot": "dot", "g.graphml": "graphml"},
        "Rule list": {"r.txt": "rules"},
        "Python function": {"p.py": "python"},
        "PMML model": {"m.pmml": "pmml"},
        "Saved tree": {"t.json": "json"},
    }
    for entry, formats in files.items():
        for name, format in formats.items():
            user.export(entry)
            user.name_file(tmp_path / name)
            assert (tmp_path / name).read_bytes().decode() == dt.export(document.tree, format)
    assert "Saved t.json" in user.window.status.remark.text()


@pytest.mark.parametrize("has_rows", [True, False])
def test_reports_pictures_and_workbooks(user, table, document, opened, tmp_path, has_rows):
    if not has_rows:
        dt.save_tree(document.tree, tmp_path / "tree.json")
        opened(tmp_path / "tree.json")
    for entry, typed, name, start in [
        ("Report for a manager", "report v1.2", "report v1.2.pdf", b"%PDF"),
        ("Report for a manager", "report.html", "report.html", b"<!DOCTYPE"),
        ("Picture", "tree", "tree.png", b"\x89PNG"),
        ("Picture", "tree.svg", "tree.svg", b"<?xml"),
        ("Rule list", "rules", "rules.xlsx", b"PK"),
    ]:
        dialog = user.export(entry)
        if asks_first := entry.startswith("Report"):
            user.click(dialog.save)
        user.name_file(tmp_path / typed)
        if asks_first:
            dialog.close()
        assert (tmp_path / name).read_bytes().startswith(start)
    expected = f"{document.state.validation.accuracy:.1%}" if has_rows else "accuracy was not measured"
    assert expected in (tmp_path / "report.html").read_text("utf-8")
    QGuiApplication.clipboard().clear()
    user.export("Copy picture")
    assert QGuiApplication.clipboard().image().width() > 400
    assert len(user.score(table).scored.here) == 300


def test_a_letter_picks_from_the_menu_and_is_no_shortcut_of_the_page(user, table, document, qtbot):
    menu = user.window.header.buttons["Export"].menu()
    menu.popup(user.window.pos())
    qtbot.keyClick(menu, Qt.Key.Key_L)
    user.settle()
    assert user.dialog().copy.isEnabled() and not document.state.model.is_edited


def test_nothing_is_exported_while_the_tree_is_rebuilt(user, table, document):
    window, old = user.window, picture(document.state, None)
    controls = [window.header.buttons["Export"], window.header.buttons["Score a file"]]
    controls += [window.menus.actions[each.name] for each in EXPORTS]
    offered = []
    document.changed.connect(lambda: document.state.model or offered.extend(c.isEnabled() for c in controls))
    document.edit("Prune", edits.set_setting("max_depth", 1))
    assert not any(each.isEnabled() for each in controls)
    user.settle()
    assert offered and not any(offered) and all(each.isEnabled() for each in controls)
    assert picture(document.state, old).scene.diagram.tree is document.state.model.tree


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet"])
def test_scoring_reports_unseen_values_and_writes_every_row(user, table, document, tmp_path, ending):
    new = mixed(50, 1).assign(colour="mauve").iloc[:, ::-1]
    new.to_csv(tmp_path / "new.csv", index=False)
    dialog = user.score(tmp_path / "new.csv")
    assert "with new categories" in dialog.summary.text() and "mauve" in dialog.notes.toPlainText()
    user.click(dialog.save)
    user.name_file(tmp_path / f"out{ending}")
    written = dt.read_table(tmp_path / f"out{ending}").to_frame()
    assert list(written)[: len(new.columns)] == list(new)
    assert written["prediction"].tolist() == document.tree.predict(new).tolist()


def test_a_blank_column_stops_scoring_until_the_user_goes_on(user, table, document, tmp_path):
    mixed(200, 1).assign(**{document.tree.tested[0]: None}).to_csv(tmp_path / "new.csv", index=False)
    dialog = user.score(tmp_path / "new.csv")
    assert "no value in any row" in dialog.stand_in.advice.text() and not dialog.save.isEnabled()
    user.click(dialog.anyway)
    user.settle()
    assert len(dialog.scored.here) == 200 and dialog.save.isEnabled()
    assert "no value in any row" in dialog.notes.toPlainText()


def test_inputs_are_never_overwritten(user, table, tmp_path):
    new = tmp_path / "new.csv"
    mixed(20, 1).to_csv(new, index=False)
    before, dialog = [new.read_bytes(), table.read_bytes()], user.score(new)
    for path in (new, table):
        user.click(dialog.save)
        user.name_file(path, confirms=False)
        assert "one of your inputs" in user.dialog(QMessageBox).text()
        user.dialog(QMessageBox).close()
    assert [new.read_bytes(), table.read_bytes()] == before


def test_an_absent_column_is_named_and_another_sheet_can_be_chosen(user, table, document, tmp_path, qtbot):
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        mixed(40).drop(columns=document.tree.tested[0]).to_excel(book, sheet_name="Short", index=False)
        mixed(20).to_excel(book, sheet_name="Whole", index=False)
    dialog = user.score(tmp_path / "new.xlsx")
    assert document.tree.tested[0] in dialog.stand_in.advice.text() and not dialog.save.isEnabled()
    user.click(dialog.options)
    qtbot.keyClick(dialog.form.controls["sheet"], Qt.Key.Key_End)
    user.settle()
    assert len(dialog.scored.here) == 20 and dialog.save.isEnabled()


def test_cancelling_a_save_leaves_no_file(user, table, document, tmp_path, monkeypatch):
    dialog = user.score(table)

    def endless(_table, _style, progress):
        while True:
            progress.check()
            yield b""

    monkeypatch.setattr("dtengine.export.scoring.csv_pieces", endless)
    user.click(dialog.save)
    monkeypatch.setattr(user, "settle", lambda: None)
    user.name_file(tmp_path / "out.csv")
    assert dialog.dismiss.text() == "Cancel"
    user.click(dialog.dismiss)
    user.qtbot.waitUntil(lambda: document.jobs.idle)
    assert {each.name for each in tmp_path.iterdir()} == {"cases.csv", "home"}


def test_the_copied_query_runs(user, table, document, qtbot, tmp_path):
    dialog = user.export("SQL query")
    qtbot.keyClicks(dialog.table, "my.")
    user.settle()
    assert "not the name of a table" in dialog.problem.label.text() and not dialog.copy.isEnabled()
    dialog.table.clear()
    qtbot.keyClicks(dialog.table, "new rows")
    user.settle()
    user.click(dialog.copy)
    with closing(sqlite3.connect(":memory:")) as database:
        mixed(300).to_sql("new rows", database)
        found = pd.read_sql(QGuiApplication.clipboard().text(), database)
    assert found["prediction"].tolist() == document.tree.predict(mixed(300)).tolist()
    qtbot.keyClick(dialog.dialect, Qt.Key.Key_Down)
    user.settle()
    user.click(dialog.save)
    user.name_file(tmp_path / "query")
    expected = dt.export(document.tree, "sql", dialect="postgresql", table="new rows")
    assert (tmp_path / "query.sql").read_bytes().decode() == expected


def test_values_read_as_missing_travel_with_the_tree(user, document, tmp_path):
    mixed(300, missing=0.1).to_csv(tmp_path / "t.csv", index=False, na_rep="-99")
    open_source(document, FileSource(tmp_path / "t.csv", options=ReadOptions(missing=("-99",))))
    user.settle()
    user.export("Saved tree")
    user.name_file(tmp_path / "t.json")
    scored = dt.score_file(dt.load_tree(tmp_path / "t.json"), tmp_path / "t.csv")
    assert scored.added["prediction"].to_pylist() == document.tree.predict(document.state.table).tolist()


def test_the_copied_lines_rebuild_the_tree(user, opened, document, tmp_path):
    opened("heart")
    document.edit("Method", edits.set_setting("method", "c45"))
    user.settle()
    dialog, names = user.export("Lines that rebuild the tree"), {}
    assert dialog.remark.text().startswith("Checked")
    user.click(dialog.copy)
    words = shlex.split(QGuiApplication.clipboard().text())
    assert main([*words[1:], "--no-validate", "-o", str(tmp_path / "m.json")]) == 0
    user.click(dialog.way.buttons["python"])
    user.click(dialog.copy)
    exec(QGuiApplication.clipboard().text(), names)
    assert str(dt.load_tree(tmp_path / "m.json")) == str(names["tree"]) == str(document.tree)


def test_lines_are_not_passed_off_for_a_changed_file_or_an_edited_tree(user, table, document):
    mixed(300, 5).to_csv(table, index=False)
    dialog = user.export("Lines that rebuild the tree")
    assert "give another tree" in dialog.problem.label.text()
    user.click(dialog.dismiss)
    tree = document.tree
    locked = replace(tree, nodes=replace(tree.nodes, locked=np.ones(len(tree), bool)))
    document.edit("Lock", lambda state, _: replace(state, model=replace(state.model, tree=locked)))
    user.settle()
    dialog = user.export("Lines that rebuild the tree")
    assert "shaped by hand" in dialog.obstacle and not dialog.copy.isEnabled()


def test_the_pruned_list_is_saved_as_the_rules_page_shows_it(user, table, document, tmp_path):
    document.edit("Method", edits.set_setting("method", "id3"))
    document.show_page("Segments")
    user.settle()
    page = user.window.workspace.pages["Segments"].rules
    user.click(page.kind.buttons["pruned"])
    user.export("Pruned rule list")
    user.name_file(tmp_path / "list.txt")
    assert (tmp_path / "list.txt").read_text("utf-8") == f"{page.rules}\n"
    assert len(page.rules) < document.tree.n_leaves


def test_a_saved_file_can_be_opened_but_a_script_is_never_run(user, table, document, tmp_path, monkeypatch):
    opened, link = [], user.window.status.open
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    for export, name in (("Picture", "p.png"), ("Python function", "p.py")):
        user.export(export)
        user.name_file(tmp_path / name)
        user.click(link)
    assert opened == [str(tmp_path / "p.png"), str(tmp_path)]
    document.edit("Prune", edits.set_setting("max_depth", 1))
    user.settle()
    assert not link.isVisible()
