"""The report's dialog, slides, and the menu that every chart has."""

import pytest
from pptx import Presentation
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QMenu

from desktop.widgets.chart import Chart, ChartWidget
from tests.desktop.dialogs.test_exporting import LEFT, User
from tests.tables import mixed


@pytest.fixture
def user(qtbot, window, settle, opened, tmp_path):
    mixed(200, classes=2).to_csv(tmp_path / "cases.csv", index=False)
    opened(tmp_path / "cases.csv", "y")
    return User(qtbot, window, settle)


def toggle(user, box):
    user.qtbot.mouseClick(box, LEFT, pos=QPoint(8, box.height() // 2))


def test_slides_take_a_title_and_sections_and_lead_with_the_decision(user, document, tmp_path):
    document.edit("Name", lambda state, _: state.with_actions({1: "Decline"}, otherwise="Accept"))
    user.settle()
    dialog = user.export("Slides")
    user.qtbot.keyClicks(dialog.title, "Board meeting")
    toggle(user, dialog.boxes["accuracy"])
    user.click(dialog.save)
    user.name_file(tmp_path / "deck")
    slides = list(Presentation(tmp_path / "deck.pptx").slides)
    titles = [each.shapes.title.text for each in slides]
    titles = [each for each in titles if "continued" not in each and "below node" not in each]
    assert titles == ["Board meeting", "The tree", "The segments", "The curves"]
    assert slides[0].shapes[2].text == f"{document.state.decision()}."
    dialog.close()
    dialog = user.export("Slides")
    assert not dialog.boxes["accuracy"].isChecked()
    for box in dialog.boxes.values():
        if box.isChecked():
            toggle(user, box)
    assert not dialog.save.isEnabled()


def pick(user, chart, entry):
    QApplication.sendEvent(chart, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), QPoint()))
    [menu] = (each for each in chart.findChildren(QMenu) if each.isVisible())
    user.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[entry]).center())
    user.settle()


@pytest.mark.parametrize("page", ["Tree", "Tables"])
def test_every_chart_is_copied_and_saved(user, document, tmp_path, page):
    document.select_node(0)
    document.show_page(page)
    user.settle()
    charts = [each for each in user.window.findChildren(ChartWidget) if each.isVisible()]
    assert charts and all(isinstance(each, Chart) == (page == "Tables") for each in charts)
    for place, chart in enumerate(charts):
        QGuiApplication.clipboard().clear()
        pick(user, chart, 0)
        image = QGuiApplication.clipboard().image()
        assert image.width() == pytest.approx(3 * chart.width(), abs=1)
        assert (
            len({image.pixel(x, y) for x in range(0, image.width(), 5) for y in range(0, image.height(), 5)})
            > 3
        )
        for name, start in ((f"{place}.svg", b"<?xml"), (f"{place}.pdf", b"%PDF")):
            pick(user, chart, 1)
            user.name_file(tmp_path / name)
            assert (tmp_path / name).read_bytes().startswith(start)
