"""Names and values that Qt or matplotlib could take for markup stay text on every page."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from desktop.pages.evaluate.charts import message
from desktop.pages.registry import PAGES
from desktop.theme.charts import styled_figure
from desktop.theme.colours import LIGHT
from desktop.widgets.chart import Chart

MARKUP = "<u>$1_$2&z"


def drawn(draw):
    with styled_figure(LIGHT, 400, 100) as figure:
        draw(figure)
        figure.canvas.draw()
        return figure.canvas.print_to_buffer()


@pytest.mark.parametrize("text", ["No row is $10_$20 here", r"\$5 or $\frac{$"])
def test_a_charts_message_is_drawn_letter_for_letter(text):
    def unwrapped(figure):
        figure.text(0.5, 0.5, text, ha="center", va="center", color=LIGHT.muted)

    assert drawn(lambda figure: message(text, figure, LIGHT)) == drawn(unwrapped)


def test_no_page_reads_markup_in_names_or_values(window, opened, settle, tmp_path):
    """The fixtures fail it if a chart raised."""
    codes = np.arange(24) % 2
    values = np.array([f"{MARKUP} low", f"{MARKUP} high"])
    columns = {
        f"{MARKUP} x": values[codes],
        "n": np.arange(24),
        f"{MARKUP} y": values[codes ^ (np.arange(24) < 4)],
    }
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    opened(tmp_path / "t.csv", f"{MARKUP} y")
    for name in PAGES:
        window.document.show_page(name)
        settle()
    assert any(each.figure for each in window.findChildren(Chart))
    labels = [each for each in window.findChildren(QLabel) if MARKUP in each.text()]
    assert labels and all(each.textFormat() == Qt.TextFormat.PlainText for each in labels)
    tips = [each.toolTip() for each in window.findChildren(QWidget)]
    captions = [each.text() for kind in (QAbstractButton, QAction) for each in window.findChildren(kind)]
    assert not [text for text in tips + captions if MARKUP in text]
    assert any("&lt;u&gt;" in text for text in tips) and any("&&z" in text for text in captions)
