"""The commands that open a dialog."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog

from desktop.dialogs.files import ask_which_file
from desktop.dialogs.help import HelpDialog
from desktop.loading import importing
from desktop.pages.registry import PAGES

if TYPE_CHECKING:
    from desktop.window import Window


_DialogClass = Callable[..., QDialog]


def _open(window: Window, load: Callable[[], _DialogClass], *arguments: object) -> None:
    """`load` imports the dialog's class, on a worker."""
    window.document.jobs.run(
        "dialog", lambda _: load(), lambda kind: kind(window.document, window, *arguments).open()
    )


def add_rows(window: Window) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.new_data import NewDataDialog

        return NewDataDialog

    if path := ask_which_file(window, "Add rows from a file", window.document.state):
        _open(window, load, path)


def score_a_file(window: Window) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.exporting.scoring import ScoringDialog

        return ScoringDialog

    state = window.document.state
    if path := ask_which_file(window, "Choose the file to score", state):
        _open(window, load, state, path)


def compare_samples(window: Window) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.samples import SamplesDialog

        return SamplesDialog

    _open(window, load)


def show_sql(window: Window) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.exporting.sql import SqlDialog

        return SqlDialog

    _open(window, load, window.document.state)


def show_rebuilding(window: Window) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.exporting.rebuilding import RebuildDialog

        return RebuildDialog

    _open(window, load, window.document.state)


def show_help(window: Window, topic: str = "") -> None:
    """By default, on the topic that suits the page in view."""
    of_page = PAGES[window.workspace.page_name].help_topic if window.document.is_open else "start"
    dialog = window.findChild(HelpDialog) or HelpDialog(window, window.menus.actions.items())
    dialog.show_topic(topic or of_page)
