import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontInfo, QTextDocumentFragment

from desktop.theme.colours import DARK, LIGHT
from desktop.theme.fonts import font
from desktop.theme.style import apply_theme
from desktop.widgets.buttons import Segments
from desktop.widgets.chart import Chart
from desktop.widgets.text import ElidedLabel, plain_tip, told_apart
from dtengine.progress import SILENT

LEFT = Qt.MouseButton.LeftButton


@pytest.mark.parametrize("text", ["<b>bold</b>", "a & b &amp; c", "<img src=x> " * 20])
def test_a_tooltip_shows_text_as_it_is(text):
    assert QTextDocumentFragment.fromHtml(plain_tip(text)).toPlainText() == text


def test_a_long_label_asks_for_no_room():
    label = ElidedLabel("long " * 200)
    assert label.minimumSizeHint().width() == 0 < label.sizeHint().width()


def test_the_bundled_typeface_is_the_one_in_use():
    assert QFontInfo(font(bold=True)).family() == "Inter"


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_many_classes_all_get_their_own_colour(theme):
    assert len({theme.of_class(code) for code in range(100)}) == 100


def test_segments_report_the_clicked_value(qtbot):
    segments = Segments([("a", "A", "The first"), ("b", "B", "The second")])
    with qtbot.waitSignal(segments.chosen) as chosen:
        qtbot.mouseClick(segments.buttons["b"], LEFT)
    assert chosen.args == ["b"]


@pytest.fixture
def chart(qtbot, document, settle):
    def draw(figure, colours):
        assert threading.current_thread() is not threading.main_thread()
        figure.add_subplot().bar([r"$\nonsense{$", "b"], [1, 2], color=colours.of_class(0))

    chart = Chart(document.jobs)
    qtbot.addWidget(chart)
    chart.show()
    chart.plot(draw)
    settle()
    return chart


def test_a_chart_reports_clicks_in_its_own_units_and_follows_the_theme(chart, qtbot):
    x, y = chart.figure.axes[0].transData.transform((1, 1.5))
    point = QPoint(round(x), round(chart.height() - y))
    assert chart.grab().toImage().pixelColor(point).name() == LIGHT.of_class(0)
    with qtbot.waitSignal(chart.pressed) as pressed:
        qtbot.mouseClick(chart, LEFT, pos=point)
    assert pressed.args[1:] == pytest.approx([1, 1.5], abs=0.02)
    apply_theme("dark")
    qtbot.waitUntil(lambda: chart.grab().toImage().pixelColor(point).name() == DARK.of_class(0))


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_a_chart_gives_each_kind_of_picture(chart, kind, start):
    with ThreadPoolExecutor(1) as worker:
        assert worker.submit(chart.picture(kind), SILENT).result().startswith(start)


def test_names_that_would_clip_alike_lose_what_they_share():
    about = [f"Complaint about {each}" for each in ("billing", "delivery time", "delivery cost")]
    assert told_apart([*about, "Praise"], 8) == ["…billing", "…time", "…cost", "Praise"]
    assert told_apart(about, 40) == about
    twins = [f"{start} for {end}" for start in ("Asked twice", "Never asked") for end in "ab"]
    assert told_apart(twins, 6) == twins
    assert told_apart(["a b", "a b", "a ", ""], 1) == ["a b", "a b", "a ", ""]
