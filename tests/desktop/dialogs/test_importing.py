from functools import partial

import pandas as pd
import pytest
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from desktop.dialogs.importing import ImportDialog
from desktop.document.edits import set_setting
from dtengine.costs.prices import Costs, Price
from dtengine.data.kinds import Kind, Role
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.project import preparing
from tests.desktop.test_window import drop
from tests.engine.data.read.exports import as_csv, qualtrics

CELLS = "colour\tsize\tliked\nred\t1\tyes\nblue\t2\tno\nred\t4\tyes\n"


@pytest.fixture
def click(qtbot, settle):
    def click_and_wait(widget):
        assert widget.isVisible()
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        settle()

    return click_and_wait


@pytest.fixture
def choose(qtbot, settle):
    def type_and_wait(choice, start):
        assert choice.isVisible()
        qtbot.keyClicks(choice, start)
        settle()

    return type_and_wait


@pytest.fixture
def paste(qtbot, window, settle):
    def paste_and_wait(text):
        QApplication.clipboard().setText(text)
        qtbot.keyClick(window, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
        settle()

    return paste_and_wait


def test_a_clean_file_says_nothing(window, opened):
    opened("penguins")
    assert not window.workspace.notes.isVisible()


def test_a_guess_is_noted_changed_and_undone(window, document, opened, click, choose, tmp_path):
    path = tmp_path / "visits.csv"
    path.write_text("day,came\n01/02/2024,yes\n03/04/2024,no\n05/06/2024,yes\n")
    before = opened(path)
    assert "“day”" in window.workspace.notes.label.text()
    click(window.workspace.notes.review)
    dialog = window.findChild(ImportDialog)
    assert dialog.notes.toPlainText() == "\n".join(note.text for note in before.source.notes)
    was_day_first = dialog.form.controls["day_first"].currentText() == "Auto: Day first"
    choose(dialog.form.controls["day_first"], "M" if was_day_first else "D")
    expected = "2024-01-02" if was_day_first else "2024-02-01"
    assert dialog.view.model().index(0, 0).data() == expected
    choose(dialog.column, "c")
    choose(dialog.kind, "O")
    click(dialog.confirm)
    assert str(document.state.table.to_frame().day[0].date()) == expected
    assert document.state.table["came"].kind is Kind.ORDERED
    assert not window.workspace.notes.isVisible()
    click(window.header.buttons["Undo"])
    assert document.state.source is before.source
    assert window.workspace.notes.isVisible()


def test_another_sheet_keeps_what_still_applies(window, document, opened, settle, click, choose, tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        for title, names in (("First", ["a", "b", "c", "y"]), ("Second", ["a", "d", "c", "y"])):
            sheet = book.add_worksheet(title)
            for line, cells in enumerate([names, *([n % 3, n % 4, n % 5, "pq"[n % 2]] for n in range(20))]):
                sheet.write_row(line, 0, cells)
    opened(path)
    both = RowFilter((Condition("b", ">", 0), Condition("c", ">", 0)))
    for change in (
        partial(preparing.with_role, "a", Role.IGNORED),
        partial(preparing.with_role, "b", Role.WEIGHT),
        partial(preparing.with_filter, lambda _: both),
        lambda state, _: state.with_spec(costs=Costs({"b": Price(2), "c": Price(3)})),
        set_setting("max_depth", 2),
    ):
        document.edit("Change", change)
    settle()
    click(window.workspace.notes.review)
    dialog = window.findChild(ImportDialog)
    assert not dialog.form.controls["separator"].isVisible()
    choose(dialog.form.controls["sheet"], "S")
    click(dialog.confirm)
    state = document.state
    assert (state.table.names, state.target, state.table["a"].role) == (list("adcy"), "y", Role.IGNORED)
    assert (str(state.dataset.row_filter), list(state.costs.prices)) == ("c > 0", ["c"])
    assert (state.settings.weights, state.settings.max_depth) == (None, 2)
    assert "the filter “b > 0”, the cost of “b”" in window.workspace.notes.label.text()
    assert state.model


def test_a_file_that_fails_offers_the_options(window, document, opened, click, choose, tmp_path):
    opened("golf")
    path = tmp_path / "sizes.csv"
    path.write_text('item,size\n"pipe,1\nrod,2\nbar,3\n')
    assert opened(path).source.name == "Golf"
    click(window.problem.options)
    dialog = window.findChild(ImportDialog)
    assert dialog.problem.isVisible()
    assert not dialog.confirm.isEnabled()
    assert dialog.view.model().index(1, 0).data() == '"pipe'
    choose(dialog.form.controls["quote"], "N")
    click(dialog.confirm)
    assert list(document.state.table.to_frame()["item"]) == ['"pipe', "rod", "bar"]
    assert not window.problem.isVisible()


@pytest.mark.parametrize("content", [None, b"", b"%PDF-1.7\n"])
def test_no_options_are_offered_where_none_could_help(window, opened, tmp_path, content):
    opened("golf")
    path = tmp_path / "bad.csv"
    if content is not None:
        path.write_bytes(content)
    opened(path)
    assert window.problem.isVisible()
    assert not window.problem.options.isVisible()


def test_a_paste_opens_and_can_be_read_again(window, document, paste, click, choose, settle):
    paste("")
    assert "clipboard holds no text" in window.problem.label.text()
    paste(CELLS)
    assert (document.state.table.names, document.state.target) == (["colour", "size", "liked"], "liked")
    window.menus.actions["Import options"].trigger()
    settle()
    dialog = window.findChild(ImportDialog)
    choose(dialog.form.controls["header"], "D")
    click(dialog.confirm)
    assert len(document.state.table) == 4


def test_a_paste_asks_before_it_replaces_open_work(window, document, opened, paste, click):
    source = opened("golf").source
    paste(CELLS)
    assert document.state.source is source
    click(window.findChild(ImportDialog).confirm)
    assert len(document.state.table) == 3


def test_the_height_of_a_header_is_shown_and_changed(window, document, opened, click, choose, tmp_path):
    (path := tmp_path / "survey.csv").write_text(as_csv(qualtrics(30)), newline="")
    assert opened(path).table["Q1"].label == "How old are you?"
    click(window.workspace.notes.review)
    dialog = window.findChild(ImportDialog)
    assert dialog.form.controls["header_rows"].currentText() == "Auto: 3 rows"
    assert dialog.view.model().headerData(0, Qt.Orientation.Horizontal) == "StartDate\n(date)\nStart Date"
    choose(dialog.form.controls["header_rows"], "1")
    click(dialog.confirm)
    assert len(document.state.table) == 32


@pytest.mark.parametrize("is_dropped", [True, False])
def test_a_parquet_folder_opens(window, document, settle, tmp_path, monkeypatch, is_dropped):
    frame = pd.DataFrame({"size": [1.5, 2.5, 4], "liked": ["yes", "no", "yes"]})
    frame.to_parquet(folder := tmp_path / "visits", partition_cols=["liked"])
    if is_dropped:
        drop(window, folder)
    else:
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
        window.menus.actions["Open a folder"].trigger()
    settle()
    assert (len(document.state.table), document.state.target) == (3, "liked")
