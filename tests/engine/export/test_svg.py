import runpy
import sys
from unittest.mock import MagicMock
from xml.etree import ElementTree

import pandas as pd
import pytest

import dtengine as dt
from dtengine.export.pictures.picture import notebook_picture
from tests.tables import mixed, tennis


def texts(tree):
    return [each.text for each in ElementTree.fromstring(notebook_picture(tree)).findall(".//{*}text")]


def test_a_small_tree_is_drawn_whole():
    drawn = texts(dt.fit(tennis(), "PlayTennis", method="id3"))
    assert {"Outlook", "Humidity", "Wind", "Sunny", "Overcast", "Strong", "14 rows", "100%"} <= set(drawn)


@pytest.mark.parametrize("classes", [0, 2, 12])
def test_a_large_tree_is_folded_and_accounts_for_every_leaf(classes):
    tree = dt.fit(mixed(3000, classes=classes), "y", method="cart", prune="none")
    drawn = [each for each in texts(tree) if each]
    folded = sum(int(each[1:].split()[0].replace(",", "")) for each in drawn if each.endswith(" leaves"))
    whole = notebook_picture(tree).count('opacity="0.12"')  # a leaf's tint
    assert len(drawn) < 400
    assert folded + whole == tree.n_leaves


def test_a_single_leaf():
    assert "14 rows" in texts(dt.fit(tennis(), "PlayTennis", max_depth=0))


def test_users_text_stays_text():
    frame = pd.DataFrame({"<script>": ["a & b", '"\x01\n'] * 4, "y": ["</svg>", "$x$"] * 4})
    assert {"<script>", "a & b", "</svg>", "$x$"} <= set(texts(dt.fit(frame, "y", method="id3")))


def test_ipython_is_told_how_to_draw_a_tree(monkeypatch):
    ipython, svg = MagicMock(), MagicMock()
    ipython.get_ipython().display_formatter.formatters = {"image/svg+xml": svg}
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    runpy.run_path(dt.__file__)
    module, name, draw = svg.for_type_by_name.call_args.args
    tree = dt.fit(tennis(), "PlayTennis")
    assert (module, name) == (type(tree).__module__, type(tree).__name__)
    assert draw(tree) == notebook_picture(tree)
