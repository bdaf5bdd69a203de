"""Opening from a database, by clicks and keys."""

import sqlite3
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from desktop.dialogs.database.choosing import DatabaseDialog
from desktop.document.drafts import Draft
from desktop.document.opening import open_file
from desktop.document.state import write_state
from desktop.folders import preferences, recent_files
from dtengine.data.database import passwords
from dtengine.data.database.connection import Database
from dtengine.progress import SILENT
from tests.servers import PASSWORD

LOANS = "CREATE TABLE window_loans (debt int, status text); INSERT INTO window_loans VALUES " + ", ".join(
    f"({n % 20}, '{'bad' if n % 20 > 11 else 'good'}')" for n in range(120)
)


def click(widget):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def retype(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)


@pytest.fixture
def dialog(window, settle):
    def shown():
        settle()
        return next(each for each in window.findChildren(DatabaseDialog) if each.isVisible())

    return shown


def pick_table(dialog, name):
    (item,) = dialog.tables.findItems(name, Qt.MatchFlag.MatchExactly)
    place = dialog.tables.visualItemRect(item).center()
    QTest.mouseClick(dialog.tables.viewport(), Qt.MouseButton.LeftButton, pos=place)


def test_a_databases_file_offers_its_tables(window, document, dialog, settle, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.db")) as connection:
        connection.executescript(f'{LOANS}; CREATE TABLE "<b>my notes" AS SELECT 1 AS x')
    open_file(document, path)
    shown = dialog()
    pick_table(shown, "<b>my notes")
    settle()
    assert shown.extent.text() == "1 row × 1 column"
    retype(shown.query, "delete from window_loans")
    click(shown.confirm)
    settle()
    assert "not a query" in shown.problem.label.text() and shown.isVisible()
    retype(shown.query, "select * from window_loans where debt > 0")
    click(shown.confirm)
    settle()
    assert (document.name, len(document.state.table)) == ("Query on shop.db", 114)
    assert document.tree.tested == ["debt"] and recent_files() == [path]


def test_from_a_server_to_a_project_that_holds_no_password(
    window, document, dialog, settle, postgresql_server, keyring, tmp_path, monkeypatch
):
    postgresql_server.run(LOANS)
    click(window.welcome.database_button)
    shown = dialog()
    login = shown.login
    for box, text in [(login.server, f"127.0.0.1:{postgresql_server.port}"), (login.database, "postgres")]:
        QTest.keyClicks(box, text)
    QTest.keyClicks(login.user, "test\r")
    settle()
    assert shown.problem.label.text() == "The database postgres on 127.0.0.1 needs a password."
    QTest.keyClicks(login.password, f"{PASSWORD}\r")
    settle()
    QTest.keyClicks(shown.search, "window_")
    pick_table(shown, "window_loans")
    assert shown.tables.currentItem().text() == "window_loans"
    QTest.keyClick(login.remember, Qt.Key.Key_Space)
    click(shown.confirm)
    settle()
    assert len(document.state.table) == 120 and list(keyring) == [postgresql_server.bare_url]

    draft = Draft()
    draft.keep("work", document.state, None, SILENT)
    assert draft.resume(SILENT).state.dataset.source == document.state.dataset.source
    write_state(document.state, project := tmp_path / "work.branchwork", SILENT)
    preferences().sync()
    assert not [
        each for each in tmp_path.rglob("*") if each.is_file() and PASSWORD.encode() in each.read_bytes()
    ]
    draft.discard()

    postgresql_server.run("DELETE FROM window_loans WHERE debt = 0")
    passwords._held.clear()
    with monkeypatch.context() as patch:
        patch.delattr(Database, "_run")
        open_file(document, project)
        settle()
        window.menus.actions["Import options"].trigger()
        shown = dialog()
    assert shown.query.toPlainText() == "window_loans" and len(document.state.table) == 120
    click(shown.confirm)
    settle()
    assert len(document.state.table) == 114 and document.history.canUndo()


def test_stop_ends_a_query_and_a_pasted_password_leaves_the_screen(
    window, dialog, settle, postgresql_server, qtbot
):
    def sleepers():
        return postgresql_server.run("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")

    click(window.welcome.database_button)
    shown = dialog()
    QTest.keyClicks(shown.login.server, postgresql_server.url)
    QTest.keyClicks(shown.query, "select pg_sleep(200)")
    click(shown.preview)
    qtbot.waitUntil(lambda: bool(sleepers()), timeout=60_000)
    assert PASSWORD not in shown.login.server.text() + shown.login.url.text()
    click(shown.stop)
    settle()
    assert not sleepers() and shown.stand_in.title.text() == "Stopped"
