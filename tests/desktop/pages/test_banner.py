import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QFileDialog
from python_calamine import CalamineWorkbook

from desktop.document.state import State
from dtengine import Settings, banner
from dtengine.stats.table_spec import TableSpec
from tests.engine.stats.test_banner import survey

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def click(qtbot, settle):
    def press(widget, **where):
        qtbot.mouseClick(widget, LEFT, **where)
        settle()

    return press


@pytest.fixture
def page(window, document, settle, click):
    document.open("Opening", lambda _: State(survey(), settings=Settings(weights="w")))
    settle()
    click(window.sidebar.buttons["Tables"])
    return window.workspace.pages["Tables"]


@pytest.fixture
def tick(click):
    def tick_line(names, text, x=120):
        (item,) = names.findItems(text, Qt.MatchFlag.MatchStartsWith)
        names.scrollToItem(item)
        click(names.viewport(), pos=QPoint(x, names.visualItemRect(item).center().y()))

    return tick_line


@pytest.fixture
def choose_kept(page, click):
    def choose(text):
        click(page.kept.button)
        action = next(each for each in page.kept.menu.actions() if each.text() == text)
        click(page.kept.menu, pos=page.kept.menu.actionGeometry(action).center())

    return choose


def test_a_banner_is_ticked_together_kept_and_saved(
    page, document, click, tick, choose_kept, qtbot, settle, monkeypatch, tmp_path
):
    view, lines = page.banner, page.banner.grid.lines
    click(page.views.buttons["banner"])
    assert view.spec.names == ("region", "sex", "trust", "spend", "Q5") and not page.pickers.isVisible()
    click(view.none)
    assert view.notice.isVisible()
    tick(view.questions, "trust")
    tick(view.questions, "Q5", x=14)
    tick(view.groups, "region")
    tick(view.groups, "spend")
    click(view.level_buttons[view.groups])
    qtbot.keyClicks(page.levels.edges, "1000000")
    qtbot.keyClick(page.levels.edges, Qt.Key.Key_Return)
    page.levels.hide()
    settle()
    click(view.with_counts, pos=QPoint(8, view.with_counts.height() // 2))
    options = {"bands": {"spend": [1e6]}, "weights": "w", "with_counts": True}
    expected = banner(survey(), ["trust", "Q5"], ["region", "spend"], **options)
    assert [lines.index(5, at).data() for at in range(7)] == expected.texts(expected.blocks[0].lines[4])
    click(view.copy)
    assert QApplication.clipboard().text() == expected.to_text()

    choose_kept("Keep this banner")
    kept = view.spec
    click(view.join_sets, pos=QPoint(8, view.join_sets.height() // 2))
    assert view.spec.names == ("trust", "Q5_1", "Q5_2")
    click(page.views.buttons["table"])
    choose_kept("2 questions by region, spend")
    assert view.isVisible() and view.spec == kept

    monkeypatch.setattr(QFileDialog, "open", lambda dialog: dialog.done(QFileDialog.DialogCode.Accepted))
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path / "kept.xlsx")])
    choose_kept("Save all kept tables…")
    assert CalamineWorkbook.from_path(tmp_path / "kept.xlsx").sheet_names == ["1 2 questions by region, spe"]
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path / "banner.pptx")])
    click(view.save)
    assert (tmp_path / "banner.pptx").read_bytes().startswith(b"PK")
    document.undo()
    assert document.state.tables == ()


def test_a_set_of_ones_own_is_made_renamed_and_parted(page, click, tick, qtbot):
    view, editor = page.banner, page.banner.set_editor
    click(page.views.buttons["banner"])
    click(view.new_set)
    qtbot.keyClicks(editor.name, "trust")
    tick(editor.boxes, "Q5_2")
    tick(editor.boxes, "Q5_1")
    assert not editor.join.isEnabled() and "has that name" in editor.advice.text()
    qtbot.keyClicks(editor.name, "ed brands")
    click(editor.join)
    assert view.spec.sets == {"trusted brands": ("Q5_1", "Q5_2")} and "Q5" not in view.spec.names
    assert view.grid.lines.banner.blocks[-1].title.endswith("(all that apply)")

    view.questions.setCurrentRow(view.questions.count() - 1)
    click(view.level_buttons[view.questions])
    editor.name.selectAll()
    qtbot.keyClicks(editor.name, "Q5")
    click(editor.join)
    assert list(view.spec.sets) == ["Q5"]
    view.questions.setCurrentRow(view.questions.count() - 1)
    click(view.level_buttons[view.questions])
    click(editor.part)
    assert not view.spec.sets and view.spec.names[-2:] == ("Q5_1", "Q5_2")


def test_a_table_shows_count_and_percent_and_is_kept_so(page, document, choose_kept, qtbot, settle):
    def pick(choice, caption):
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(choice.findText(caption), 0))
        qtbot.keyClick(choice.view(), Qt.Key.Key_Return)
        settle()

    frame, lines = survey(), page.table_card.grid.lines
    east = frame[frame.region == "east"]
    women = east.w[east.sex == "f"].sum()
    text = f"{women:.0f} ({women / east.w.sum():.1%})"
    pick(page.pickers.sides[1], "sex")
    pick(page.table_card.measure, "Count and % of row")
    assert lines.index(0, 0).data() == text
    choose_kept("Keep this table")
    pick(page.table_card.measure, "Expected")
    pick(page.pickers.sides[0], "trust")
    choose_kept("region × sex")
    assert lines.index(0, 0).data() == text and len(document.state.tables) == 1


def test_a_kept_table_whose_column_is_gone_says_so_and_leaves_the_present_one(
    window, page, document, choose_kept, click, settle
):
    document.edit("Keep", lambda state, _: state.with_table(TableSpec(("ratio", "sex"))))
    settle()
    names = page.names
    choose_kept("ratio × sex")
    assert "“ratio × sex” needs “ratio”" in window.problem.label.text()
    click(page.pickers.level_buttons[0])
    assert page.names == names and page.levels.title.text().endswith(names[0])
