"""What holds for every page, panel and dialog, so that a new one cannot forget it."""

import re
from collections import Counter
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QMenuBar,
    QPlainTextEdit,
    QSlider,
    QSplitter,
    QTabBar,
    QTextEdit,
    QWidget,
)

import desktop
from desktop.commands.table import COMMANDS
from desktop.dialogs.about import NoticesDialog
from desktop.dialogs.drift import DriftDialog
from desktop.dialogs.errors import ErrorDialog
from desktop.dialogs.exporting.scoring import ScoringDialog
from desktop.dialogs.help import TOPICS, HelpDialog
from desktop.dialogs.new_data import NewDataDialog
from desktop.dialogs.side_by_side import SideBySide
from desktop.dialogs.steps.compute import ComputeDialog
from desktop.dialogs.steps.join import JoinDialog, SummariseDialog
from desktop.pages.registry import PAGES
from desktop.pages.segments.measures import MeasureDialog
from desktop.shell.saving import UnsavedDialog
from desktop.widgets.layout import CardSplitter
from desktop.widgets.menu import Menu
from desktop.widgets.messages import EmptyState
from dtengine.data.steps.sources import FileSource
from dtengine.progress import SILENT
from dtengine.resources import resource

KEY, LEFT = Qt.Key, Qt.MouseButton.LeftButton
INPUTS = (QAbstractButton, QComboBox, QLineEdit, QAbstractSpinBox, QSlider, QPlainTextEdit, QTextEdit)
WHOLES = (*INPUTS, QAbstractItemView, QMenuBar, QTabBar, QFileDialog)


def is_a_part(widget):
    """Of a control of Qt's, as a number box's line of text is."""
    while widget := widget.parentWidget():
        if isinstance(widget, WHOLES):
            return True
    return False


def is_overflow(menu):
    """The menu bar's own, for what does not fit in it."""
    return isinstance(menu.parentWidget(), QMenuBar) and not menu.title()


def name_of(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else widget.accessibleName()
    return f"{type(widget).__name__} {text!r} in {type(widget.parentWidget()).__name__}"


def tab_stops(top):
    """Where the keyboard goes as Tab is pressed again and again."""
    top.activateWindow()
    QApplication.processEvents()
    stops = []
    while stops.count(top.focusWidget()) < 2:
        stops.append(top.focusWidget())
        QTest.keyClick(top.focusWidget() or top, KEY.Key_Tab)
    return set(stops)


def has_tip(widget):
    """A list may explain each of its cells or headings instead."""
    if widget.toolTip() or not isinstance(widget, QAbstractItemView):
        return bool(widget.toolTip())
    model, role = widget.model(), Qt.ItemDataRole.ToolTipRole
    columns = range(model.columnCount(widget.rootIndex())) if widget.findChild(QHeaderView) else ()
    headings = [model.headerData(each, Qt.Orientation.Horizontal, role) for each in columns]
    return any(headings) or not model.rowCount(widget.rootIndex()) or bool(model.index(0, 0).data(role))


def faults(top):
    """Hidden controls count too, since some state shows them."""
    found, stops = [], tab_stops(top)
    for each in top.findChildren(QWidget):
        if isinstance(each, QMenu) and not (isinstance(each, Menu) or is_overflow(each)):
            found.append(f"a plain menu: {name_of(each)}")
        if each.contextMenuPolicy() == Qt.ContextMenuPolicy.ActionsContextMenu:
            found.append(f"a plain context menu: {name_of(each)}")
        if not isinstance(each, (*INPUTS, QAbstractItemView)) or is_a_part(each):
            continue
        if not has_tip(each):
            found.append(f"no tooltip: {name_of(each)}")
        # The arrow keys move within a group of buttons, of which Tab visits one.
        group = each.group().buttons() if isinstance(each, QAbstractButton) and each.group() else [each]
        is_offered = each.isVisible() and each.isEnabled() and each.window() is top
        takes_tab = any(one.focusPolicy() & Qt.FocusPolicy.TabFocus for one in group)
        if stops.isdisjoint(group) if is_offered else not takes_tab:
            found.append(f"out of Tab's reach: {name_of(each)}")
        if isinstance(each, QAbstractItemView) and each.tabKeyNavigation():
            found.append(f"Tab cannot leave: {name_of(each)}")
        if isinstance(each, QPlainTextEdit | QTextEdit) and not (each.tabChangesFocus() or each.isReadOnly()):
            found.append(f"Tab cannot leave: {name_of(each)}")
    return found


def visit(window, settle, name):
    window.document.show_page(name)
    settle()
    return window.workspace.pages.get(name)


@pytest.mark.parametrize("sample", ["heart", "concrete"])
def test_every_control_of_the_window_has_a_tooltip_and_takes_the_keyboard(window, opened, settle, sample):
    found = faults(window)
    opened(sample)
    window.document.select_node(0)
    for name in PAGES:
        visit(window, settle, name)
        found += faults(window)
    window.workspace.toggle_settings()
    assert not found + faults(window)


def test_so_has_every_control_of_every_dialog(window, opened, settle, tmp_path):
    state, document = opened("golf"), window.document
    for name in (
        "Open from a database",
        "Import options",
        "Best of several samples",
        "SQL query",
        "Lines that rebuild the tree",
    ):
        window.menus.actions[name].trigger()
        settle()
    for name in ("Report for a manager", "Slides", "About Branchwork", "Help on this page"):
        window.menus.actions[name].trigger()
    state.table.to_frame().to_csv(path := tmp_path / "more.csv", index=False)
    for each in (
        NewDataDialog(document, window, path),
        ScoringDialog(document, window, state, FileSource(path)),
    ):
        each.show()
    for each in (ErrorDialog(window), NoticesDialog(window), UnsavedDialog("golf", window, print, print)):
        each.show()
    for kind in (ComputeDialog, JoinDialog, SummariseDialog):
        kind(document, window).show()
    SideBySide(document, window, state.name).show()
    DriftDialog(document, window, state, FileSource(path)).show()
    MeasureDialog(document, state.evidence(SILENT), window).show()
    document.select_node(0)
    settle()
    [regroup] = (each for each in window.findChildren(QAbstractButton) if each.text() == "Regroup…")
    regroup.click()
    settle()
    dialogs = window.findChildren(QDialog)
    assert not [fault for each in dialogs for fault in faults(each)]
    sources = "".join(path.read_text("utf-8") for path in Path(desktop.__file__).parent.rglob("*.py"))
    bases = {base.__name__ for each in dialogs for base in type(each).__mro__}
    assert set(re.findall(r"^class (\w+)\(\w+Dialog\)", sources, re.MULTILINE)) <= bases


def test_no_two_commands_share_a_name_a_key_or_a_menus_letter(window):
    assert len(window.menus.actions) == len(COMMANDS)
    keys = Counter(key.toString() for action in window.menus.actions.values() for key in action.shortcuts())
    assert max(keys.values()) == 1
    assert {"Ctrl+O", "Ctrl+S", "Ctrl+Shift+S", "Ctrl+Z", "Ctrl+Q", "F1"} <= set(keys)
    for menu in [window.menuBar(), *window.menuBar().findChildren(QMenu)]:
        letters = [QKeySequence.mnemonic(action.text()).toString() for action in menu.actions()]
        assert [each for each in letters if each and letters.count(each) > 1] == []


def test_with_nothing_to_show_every_page_says_what_to_do(window, opened, settle, tmp_path):
    (tmp_path / "ids.csv").write_text("id\n" + "".join(f"A{n:03}\n" for n in range(60)))
    assert opened(tmp_path / "ids.csv").target is None
    for name in PAGES:
        page = visit(window, settle, name)
        shown = [each for each in window.findChildren(EmptyState) if each.isVisible()]
        if name in ("Data", "Tables"):  # They need no target.
            assert page.isVisible() and page.findChildren(EmptyState)
        else:
            assert shown and all(each.title.text() and each.advice.text() for each in shown), name


def test_a_letter_typed_in_the_trees_menu_does_not_edit_it(qtbot, window, opened, settle):
    before = opened("golf").model
    window.document.select_node(0)
    canvas = window.findChild(QWidget, "tree-canvas")
    canvas.setFocus()
    point = QPoint(5, 5)
    QApplication.sendEvent(canvas, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, point, point))
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, Menu) and "Prune here" in [each.text() for each in menu.actions()]
    qtbot.keyClick(menu, KEY.Key_L)
    settle()
    menu.close()
    assert window.document.state.model is before


def test_a_dragged_gap_is_there_again_next_time(qtbot, window, opened, settle):
    opened("golf")
    for name in ("Tables", "Attributes"):
        dragged = visit(window, settle, name)
    assert all(isinstance(each, CardSplitter) for each in window.findChildren(QSplitter))
    splitter = dragged.findChild(CardSplitter)
    handle, before = splitter.handle(1), splitter.sizes()
    qtbot.mousePress(handle, LEFT, pos=handle.rect().center())
    qtbot.mouseMove(handle, handle.rect().center() - QPoint(0, 60))
    qtbot.mouseRelease(handle, LEFT, pos=handle.rect().center())
    assert splitter.sizes() != before
    again = type(dragged)(window.document)
    qtbot.addWidget(again)
    again.resize(dragged.size())
    again.show()
    settle()
    assert again.findChild(CardSplitter).sizes() == pytest.approx(splitter.sizes(), abs=2)


def test_f1_opens_the_help_that_suits_the_page(qtbot, window, opened, settle):
    opened("golf")
    visit(window, settle, "Attributes")
    qtbot.keyClick(window, KEY.Key_F1)
    [shown] = window.findChildren(HelpDialog)
    assert shown.isVisible() and "0.247 bits" in shown.text.toPlainText()
    window.menus.actions["Keyboard shortcuts"].trigger()
    assert window.findChildren(HelpDialog) == [shown]
    assert "Ctrl+O\nOpen" in shown.text.toPlainText()


def test_the_help_links_only_to_its_own_topics():
    texts = {path.stem: path.read_text("utf-8") for path in resource("help").glob("*.md")}
    assert set(texts) == set(TOPICS) >= {each.help_topic for each in PAGES.values()}
    links = re.findall(r"\]\((.+?)\)", "".join(texts.values()))
    assert links and set(links) <= {f"{topic}.md" for topic in TOPICS}
