"""Checks of the real window: every page on every sample, and what the window saves."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication

from desktop.canvas.canvas import TreeCanvas
from desktop.canvas.pictures import Picture
from desktop.dialogs.about import AboutDialog
from desktop.document.document import Document
from desktop.document.opening import open_sample
from desktop.pages.registry import FIRST_PAGE, PAGES
from desktop.self_test.failure import require
from desktop.theme.icons import app_icon
from desktop.window import Window
from dtengine.samples import SAMPLES, Sample

_PATIENCE_SECONDS = 600
_QUIET_SECONDS = 0.1
"""A page may wait a moment before it starts a job."""


class Tour:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._document = Document()
        self._window = Window(self._document)
        self._refusals: list[str] = []
        self._document.refused.connect(self._refusals.append)
        self._document.jobs.failed.connect(self._refusals.append)

    def checks(self) -> Iterator[tuple[str, Callable[[], object]]]:
        yield "window", self._show
        for sample in SAMPLES:
            yield f"open {sample.name}", partial(self._open, sample)
            for page in PAGES:
                yield f"page {page} on {sample.name}", partial(self._visit, page)
        for extension in ("png", "svg", "pdf"):
            yield f"picture as {extension}", partial(self._save_picture, extension)

    def close(self) -> None:
        self._document.jobs.close()
        self._window.hide()

    def _show(self) -> None:
        self._window.show()
        self._settle()
        require(not app_icon().pixmap(32).isNull(), "SVG icons cannot be drawn.")
        AboutDialog(self._window).grab()

    def _open(self, sample: Sample) -> None:
        open_sample(self._document, sample)
        self._settle()
        require(len(self._document.state.table) == sample.rows, "It did not open.")
        require(self._document.state.validated, f"It has no tree. {self._document.build_problem}")

    def _visit(self, name: str) -> None:
        self._document.show_page(name)
        self._settle()
        page = self._window.workspace.pages.get(name)
        require(page and page.isVisible(), "The page is not shown.")
        self._window.grab()

    def _save_picture(self, extension: str) -> None:
        self._visit(FIRST_PAGE)
        canvas = self._window.findChild(TreeCanvas, "tree-canvas")
        assert canvas and canvas.viewer.scene
        Picture(canvas.viewer.scene).save(path := self._folder / f"picture.{extension}")
        require(path.stat().st_size, f"{path.name} is empty.")

    def _settle(self) -> None:
        began = last_busy = time.monotonic()
        while time.monotonic() - last_busy < _QUIET_SECONDS:
            QCoreApplication.processEvents()
            time.sleep(0.005)
            if not self._document.jobs.idle:
                last_busy = time.monotonic()
                require(last_busy - began < _PATIENCE_SECONDS, "A job does not end.")
        refusals = " ".join(self._refusals).strip()
        self._refusals.clear()
        require(not refusals, refusals)
