import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QContextMenuEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox

from desktop.document.edits import set_setting
from desktop.document.state import Focus
from desktop.pages.data.commands import ColumnCommands
from dtengine.costs.mistakes import Mistakes
from dtengine.costs.prices import Costs
from dtengine.data.kinds import Kind, Role
from dtengine.data.text import value_text

LEFT, KEY, HELD = Qt.MouseButton.LeftButton, Qt.Key, Qt.KeyboardModifier
ROWS = 120


@pytest.fixture
def cars():
    random = np.random.default_rng(0)
    sold = random.choice(["no", "yes"], ROWS)
    return pd.DataFrame(
        {
            "id": np.arange(1, ROWS + 1),
            "mpg": random.integers(10, 40, ROWS) + 10 * (sold == "yes"),
            "size": random.choice(["small", "medium", "large", "=1+1"], ROWS),
            "receipt": np.where(sold == "yes", "filed", "none"),
            "sold": sold,
        }
    )


class User:
    """Works the Data page with the mouse and the keyboard, and waits for each result."""

    def __init__(self, qtbot, window, settle):
        self.qtbot, self.settle, self.document = qtbot, settle, window.document
        self.click(window.sidebar.buttons["Data"])
        self.page = window.workspace.pages["Data"]
        self.grid, self.panel, self.toolbar = self.page.grid, self.page.panel, self.page.toolbar

    def click(self, widget, point=None, held=HELD.NoModifier):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT, held, point or widget.rect().center())
        self.settle()

    def press(self, widget, key, held=HELD.NoModifier):
        self.qtbot.keyClick(widget, key, held)
        self.settle()

    def enter(self, box, text):
        box.selectAll()
        self.qtbot.keyClicks(box, text)
        self.press(box, KEY.Key_Return)

    def choose(self, choice, caption):
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(choice.findText(caption), 0))
        self.press(choice.view(), KEY.Key_Return)

    def heading(self, name):
        place = self.page.sheet.table.names.index(name)
        self.grid.reveal_column(place)
        return self.grid.heading_box(place)

    def pick_column(self, name):
        self.click(self.grid.viewport(), self.heading(name).center())

    def sort(self, name):
        self.click(self.grid.viewport(), self.heading(name).topRight() + QPoint(-14, 14))

    def pick_values(self, *labels):
        values = self.panel.values.list
        for place, label in enumerate(labels):
            (item,) = values.findItems(label, Qt.MatchFlag.MatchExactly)
            held = HELD.ControlModifier if place else HELD.NoModifier
            self.click(values.viewport(), values.visualItemRect(item).center(), held)

    def menu(self, point, text):
        asked = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point)
        QApplication.sendEvent(self.grid.viewport(), asked)
        (action,) = (each for each in self.page.menu.actions() if each.text().startswith(text))
        self.click(self.page.menu, self.page.menu.actionGeometry(action).center())

    def shown(self, name):
        column = self.page.sheet.table[name]
        return [value_text(column, value) for value in column.values]

    def labels(self, name):
        return list(self.document.state.table[name].labels)


@pytest.fixture
def user(qtbot, window, opened, settle, cars, tmp_path):
    cars.to_csv(tmp_path / "cars.csv", index=False)
    opened(tmp_path / "cars.csv")
    return User(qtbot, window, settle)


def test_sorting_goes_round_and_leaves_the_analysis_alone(user, cars, document):
    model = document.state.model
    for expected in (sorted(cars.mpg), sorted(cars.mpg, reverse=True), cars.mpg):
        user.sort("mpg")
        assert user.shown("mpg") == list(map(str, expected))
    assert document.state.model is model
    assert not document.is_dirty


def test_a_sort_outlasts_edits(user, cars):
    user.sort("mpg")
    user.pick_column("size")
    user.pick_values("small")
    user.enter(user.panel.values.new_name, "S")
    by_mpg = cars.sort_values("mpg", kind="stable")
    assert user.shown("size") == by_mpg["size"].replace("small", "S").tolist()
    user.pick_values("large")
    user.click(user.panel.values.keep)
    assert user.shown("mpg") == by_mpg[by_mpg["size"] == "large"].mpg.astype(str).tolist()


def test_copying_a_block_and_a_whole_column(user, cars):
    user.click(user.grid.viewport(), user.grid.cell_box((1, 0)).center())
    for key in (KEY.Key_Down, KEY.Key_Right):
        user.press(user.grid, key, HELD.ShiftModifier)
    user.press(user.grid, KEY.Key_C, HELD.ControlModifier)
    assert QApplication.clipboard().text() == f"2\t{cars.mpg[1]}\n3\t{cars.mpg[2]}"
    user.pick_column("size")
    user.click(user.toolbar.copy)
    assert QApplication.clipboard().text().split("\n") == ["size", *cars["size"].replace("=1+1", "'=1+1")]


def test_keys_reach_the_last_cell_and_search_finds_a_column(user):
    user.press(user.grid, KEY.Key_End, HELD.ControlModifier)
    assert user.grid.selection.current == (ROWS - 1, 4)
    assert user.grid.viewport().rect().contains(user.grid.cell_box((ROWS - 1, 4)))
    user.enter(user.toolbar.find_box, "MP")
    assert user.panel.title.text() == "mpg"


def test_an_edge_drags(user, qtbot):
    box = user.heading("id")
    edge = QPoint(box.right(), 60)
    qtbot.mousePress(user.grid.viewport(), LEFT, pos=edge)
    qtbot.mouseMove(user.grid.viewport(), edge + QPoint(51, 0))
    qtbot.mouseRelease(user.grid.viewport(), LEFT, pos=edge + QPoint(51, 0))
    assert user.heading("id").width() == box.width() + 50


def test_an_identifier_is_left_out_until_it_is_made_an_input(user, document):
    assert user.toolbar.flags.text() == "1 give-away · 1 left out"
    assert (user.panel.role.value, user.panel.flag.text()) == (
        "ignored",
        "Left out. Identifier: different in every row, or nearly.",
    )
    user.click(user.panel.role.buttons[Role.INPUT])
    assert "id" in [each.name for each in document.tree.inputs]
    assert not user.panel.flag.isVisible()


def test_target_leakage_is_announced_on_the_tree_page_and_one_click_ignores_it(user, window, document):
    banner = window.workspace.leakage
    user.click(window.sidebar.buttons["Tree"])
    assert banner.label.text().startswith("“receipt” all but gives away")
    user.click(banner.see)
    assert user.panel.title.text() == "receipt"
    assert "100% of rows" in user.panel.flag.text()
    user.click(banner.ignore)
    assert "receipt" not in [each.name for each in document.tree.inputs]
    assert not banner.isVisible()
    user.click(window.header.buttons["Undo"])
    assert banner.isVisible()


def test_roles_keep_target_and_weights_apart(user, document):
    roles = user.panel.role.buttons
    user.pick_column("mpg")
    user.click(roles[Role.WEIGHT])
    assert document.state.settings.weights == "mpg"
    user.click(roles[Role.TARGET])
    assert (document.state.target, document.state.settings.weights) == ("mpg", None)
    user.click(roles[Role.IGNORED])
    assert document.state.target is None
    user.click(roles[Role.WEIGHT])
    user.choose(user.panel.kind, "Category")
    assert document.state.settings.weights is None
    assert not roles[Role.WEIGHT].isEnabled()


def test_mpg_becomes_good_and_bad(user, document, cars):
    user.pick_column("mpg")
    user.click(user.panel.role.buttons[Role.TARGET])
    document.edit("Criterion", set_setting("criterion", "variance"))
    user.enter(user.panel.bands.edges, "25")
    for band, name in (("≤ 25", "bad"), ("> 25", "good")):
        user.pick_values(band)
        user.enter(user.panel.values.new_name, name)
    assert user.shown("mpg") == np.where(cars.mpg > 25, "good", "bad").tolist()
    assert list(document.state.model.tree.classes) == ["bad", "good"]
    user.click(user.panel.reset)
    assert document.state.table["mpg"].kind is Kind.NUMBER


@pytest.mark.parametrize("method", ["Equal width", "Equal count", "By gain"])
def test_bands_by_each_method(user, method):
    user.pick_column("mpg")
    user.choose(user.panel.bands.method, method)
    user.click(user.panel.bands.cut)
    assert len(user.labels("mpg")) == user.panel.values.list.topLevelItemCount() == 4
    user.click(user.panel.bands.remove)
    assert not user.labels("mpg")


def test_ordering_merging_and_marking_missing(user, cars):
    user.pick_column("size")
    user.pick_values("=1+1")
    user.click(user.panel.values.missing)
    assert user.shown("size").count("") == (cars["size"] == "=1+1").sum()
    user.choose(user.panel.kind, "Ordered category")
    user.pick_values("small")
    for _ in range(2):
        user.click(user.panel.values.earlier)
    assert user.labels("size") == ["small", "large", "medium"]
    user.pick_values("large", "medium")
    user.click(user.panel.values.rename)
    user.click(user.panel.missing.restore)
    assert user.labels("size") == ["small", "large or medium", "=1+1"]


def test_a_number_is_marked_missing(user, cars):
    user.pick_column("mpg")
    user.enter(user.panel.missing.value, str(cars.mpg[0]))
    assert user.page.sheet.summaries["mpg"].missing == (cars.mpg == cars.mpg[0]).sum()


def test_a_type_that_cannot_be_is_refused_and_the_control_goes_back(user, window, document):
    user.pick_column("size")
    user.choose(user.panel.kind, "Number")
    assert "cannot be read as numbers" in window.problem.label.text()
    assert (user.panel.kind.value, document.is_dirty) == ("category", False)


def test_the_filter_restricts_the_tree(user, window, document, cars):
    user.pick_column("mpg")
    user.click(user.toolbar.filter)
    user.enter(user.toolbar.editor.first, "30")
    assert document.tree.counts[0] == (cars.mpg >= 30).sum()
    user.enter(user.panel.bands.edges, "35")
    assert "Remove that filter first" in window.problem.label.text()
    user.choose(user.toolbar.editor.column, "size")
    user.enter(user.toolbar.editor.value.lineEdit(), "small")
    user.click(user.toolbar.conditions.match.buttons["any"])
    assert document.tree.counts[0] == ((cars.mpg >= 30) | (cars["size"] == "small")).sum()
    user.click(user.toolbar.conditions.chips[0].remove)
    assert set(user.shown("size")) == {"small"}
    user.click(user.toolbar.conditions.clear)
    assert document.tree.counts[0] == ROWS


def test_a_cells_menu_filters_by_its_value(user, cars):
    user.menu(user.grid.cell_box((0, 2)).center(), "Leave out")
    assert user.shown("size") == [each for each in cars["size"] if each != cars["size"][0]]


def test_renaming_reaches_the_filter_and_the_costs(user, document):
    costs = Costs(mistakes=Mistakes(pairs=(("yes", "no", 5.0),)))
    document.edit("Costs", lambda state, _: state.with_spec(costs=costs))
    user.pick_column("sold")
    user.pick_values("yes", "no")
    user.click(user.panel.values.keep)
    user.pick_values("yes")
    user.enter(user.panel.values.new_name, "sold")
    assert str(document.state.dataset.row_filter) == "sold is no or sold"
    assert document.state.costs.mistakes.pairs == (("sold", "no", 5.0),)
    user.pick_column("size")
    user.click(user.panel.role.buttons[Role.TARGET])
    assert document.state.costs.mistakes.pairs == ()
    assert document.state.model


def test_it_follows_the_focus(user, document, settle):
    document.set_focus(Focus("three", document.state.table.take(np.array([4, 5, 9]))))
    settle()
    assert user.shown("id") == ["5", "6", "10"]
    assert user.page.sheet.summaries["mpg"].rows == 3
    document.set_focus(Focus("none", document.state.table.take(np.array([], int))))
    settle()
    assert not user.grid.isVisible()
    document.set_focus(None)
    assert len(user.shown("id")) == ROWS


def test_another_table_starts_afresh(user, opened, window):
    user.sort("sold")
    user.pick_column("sold")
    user.click(user.toolbar.filter)
    state = opened("golf")
    user.click(window.sidebar.buttons["Data"])
    assert user.page.sheet.table is state.table
    assert user.panel.title.text() == state.table.names[0]
    assert not window.workspace.leakage.isVisible()


def test_every_control_has_a_tooltip(user):
    controls = user.page.findChildren(QAbstractButton) + user.page.findChildren(QComboBox)
    assert controls
    assert not [each for each in controls if not each.toolTip()]


def test_a_cells_menu_follows_its_row_down_the_tree(user, document, window):
    user.menu(user.grid.cell_box((0, 2)).center(), "Leave out")
    user.menu(user.grid.cell_box((0, 1)).center(), "Sort falling")
    wanted, asked = user.shown("id")[3], []
    document.page_requested.connect(lambda *request: asked.append(request))
    user.menu(user.grid.cell_box((3, 1)).center(), "Follow this row")
    [(page, position)] = asked
    ids = document.state.table["id"]
    assert (page, window.workspace.page_name) == ("Tree", "Tree")
    assert value_text(ids, ids.values[position]) == wanted


def test_bands_cut_by_gain_turn_the_accuracy_into_a_training_figure(user, document, window):
    mpg = ColumnCommands(document, "mpg")
    mpg.cut("gain", 4, "")
    user.settle()
    assert "on training rows" in document.state.validation.summary
    user.click(window.sidebar.buttons["Evaluate"])
    [note] = window.workspace.pages["Evaluate"].findings.notes
    assert note.startswith("“mpg” was cut by gain")
    mpg.cut("count", 4, "")
    user.settle()
    assert document.state.validation.unseen


def test_a_screen_reader_hears_the_current_cell(user, cars, monkeypatch):
    heard = []
    monkeypatch.setattr(QAccessible, "isActive", lambda: True)
    monkeypatch.setattr(QAccessible, "updateAccessibility", lambda event: heard.append(event.message()))
    user.sort("id")
    user.sort("id")
    user.press(user.grid, KEY.Key_Right)
    user.press(user.grid, KEY.Key_Down)
    assert heard[-2:] == [f"mpg, row {row}: {cars.mpg[row - 1]}" for row in (ROWS, ROWS - 1)]
