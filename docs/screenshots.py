"""Takes the manual's pictures from the real window: python docs/screenshots.py"""

import os
import tempfile
from pathlib import Path

from PIL import ImageQt
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from desktop.document.document import Document
from desktop.document.opening import open_sample
from desktop.jobs import put_ui_thread_first
from desktop.theme.style import choose_appearance
from desktop.window import Window
from dtengine.samples import sample

FOLDER = Path(__file__).parent / "pictures"
SIZES = {"Tree": (1440, 900), "Attributes": (1280, 720), "Costs": (1280, 720)}
QUIET_MS = 600
"""Longer than an animation, or than a page waits before it starts a job."""


def settle(document: Document) -> None:
    loop, quiet = QEventLoop(), QTimer(interval=QUIET_MS)
    quiet.timeout.connect(lambda: document.jobs.idle and loop.quit())
    document.jobs.changed.connect(quiet.start)
    quiet.start()
    loop.exec()


def save(window: Window, name: str) -> None:
    """With a palette, which takes a third of the bytes."""
    ImageQt.fromqpixmap(window.grab()).convert("RGB").quantize().save(FOLDER / f"{name}.png", optimize=True)


def main() -> None:
    app = QApplication(["screenshots", "-platform", "offscreen"])
    put_ui_thread_first(app)
    document = Document()
    window = Window(document)
    choose_appearance("light")
    window.resize(*SIZES["Tree"])
    window.show()
    open_sample(document, sample("heart"))
    settle(document)
    for page, size in SIZES.items():
        window.resize(*size)
        document.show_page(page)
        settle(document)
        save(window, page.lower())
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["BRANCHWORK_HOME"] = home
        main()
