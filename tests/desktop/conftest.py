"""Every test of the window runs offscreen, with empty user folders, and must leave no thread behind.

pytest-qt fails a test in which a slot or a job raised.
"""

import gc
import os
import sys
import threading

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from desktop.document.document import Document
from desktop.document.opening import open_file, open_sample
from desktop.theme.style import apply_theme
from desktop.window import Window
from dtengine.learners.distilled import aims, learner
from dtengine.samples import sample

PATIENCE_MS = 120_000
_SEARCHES = {}


@pytest.fixture(autouse=True)
def isolated(qapp, tmp_path, monkeypatch):
    monkeypatch.setenv("BRANCHWORK_HOME", str(tmp_path / "home"))
    apply_theme("light")
    threads, switch_interval = set(threading.enumerate()), sys.getswitchinterval()
    gc.disable()  # as in the app, where only the UI thread collects
    yield
    leaked = [thread.name for thread in set(threading.enumerate()) - threads]
    gc.collect(0)
    gc.enable()
    sys.setswitchinterval(switch_interval)
    assert not leaked


@pytest.fixture
def document(qtbot):
    document = Document()
    yield document
    document.jobs.close()


@pytest.fixture
def settle(qtbot, document):
    """Call it to wait until the document's jobs, and those that they start, are over."""
    return lambda: qtbot.waitUntil(lambda: document.jobs.idle, timeout=PATIENCE_MS)


@pytest.fixture
def window(qtbot, document):
    window = Window(document)
    qtbot.addWidget(window)
    window.resize(1280, 720)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    return window


@pytest.fixture
def opened(document, settle):
    """Call it with a sample's name or a path, to have that open with its tree and accuracy."""

    def open_and_settle(what, target=None):
        if isinstance(what, str):
            open_sample(document, sample(what))
        else:
            open_file(document, what, target)
        settle()
        return document.state

    return open_and_settle


@pytest.fixture(autouse=True)
def _shared_searches(monkeypatch):
    """The tests run the real default, but with fewer synthetic rows, and search the same problem only once."""
    monkeypatch.setattr(aims, "_MOST_TIMES_REAL", 2 * aims._FEWEST_TIMES_REAL)
    search = learner._search_anew

    def remembered(problem, progress):
        if problem.digest not in _SEARCHES:
            _SEARCHES[problem.digest] = search(problem, progress)
        return _SEARCHES[problem.digest]

    monkeypatch.setattr(learner, "_search_anew", remembered)
