"""Takes the manual's pictures from the real window: python docs/pictures/screenshots.py"""

import os
import tempfile
from pathlib import Path

from PIL import ImageQt
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from desktop.dialogs.side_by_side import SideBySide
from desktop.document import edits, tree_edits
from desktop.document.document import Document
from desktop.document.opening import open_sample
from desktop.jobs import put_ui_thread_first
from desktop.pages.segments.page import SegmentsPage
from desktop.theme.style import choose_appearance
from desktop.window import Window
from dtengine.samples import sample

FOLDER = Path(__file__).parent
SIZE = (1440, 810)
QUIET_MS = 600
"""Longer than an animation, or than a page waits before it starts a job."""


def settle(document: Document) -> None:
    loop, quiet = QEventLoop(), QTimer(interval=QUIET_MS)
    quiet.timeout.connect(lambda: document.jobs.idle and loop.quit())
    document.jobs.changed.connect(quiet.start)
    quiet.start()
    loop.exec()


def save(document: Document, shown: QWidget, name: str) -> None:
    settle(document)
    ImageQt.fromqpixmap(shown.grab()).convert("RGB").save(FOLDER / f"{name}.png", optimize=True)


def take_loans(window: Window, document: Document) -> None:
    """The steps of the tour."""
    open_sample(document, sample("loans"))
    settle(document)
    document.show_page("Segments")
    settle(document)
    window.findChild(SegmentsPage).worths.best.click()
    save(document, window, "segments")
    document.show_page("Tree")
    save(document, window, "tree")
    tree_edits.start_another(document)
    document.edit("Fewer leaves", edits.set_setting("max_leaves", 6))
    settle(document)
    dialog = SideBySide(document, window, "Tree 1")
    dialog.open()
    save(document, dialog, "side-by-side")
    dialog.reject()


def take_heart(window: Window, document: Document) -> None:
    open_sample(document, sample("heart"))
    settle(document)
    for page in ("Attributes", "Costs"):
        document.show_page(page)
        save(document, window, page.lower())


def main() -> None:
    app = QApplication(["screenshots", "-platform", "offscreen"])
    put_ui_thread_first(app)
    document = Document()
    window = Window(document)
    document.guard = lambda proceed, is_agreed: proceed()
    choose_appearance("light")
    window.resize(*SIZE)
    window.show()
    take_loans(window, document)
    take_heart(window, document)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["BRANCHWORK_HOME"] = home
        main()
