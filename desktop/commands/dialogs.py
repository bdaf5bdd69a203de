"""The commands that open a dialog."""

from __future__ import annotations

from typing import TYPE_CHECKING

from desktop.dialogs.files import ask_which_file
from desktop.dialogs.help import HelpDialog
from desktop.loading import load
from desktop.pages.registry import PAGES

if TYPE_CHECKING:
    from desktop.window import Window


def open_dialog(source: str, window: Window, *arguments: object) -> None:
    """The dialog's class, given as "module:name" within desktop.dialogs, is imported on a worker."""
    window.document.jobs.run(
        "dialog",
        lambda _: load(f"desktop.dialogs.{source}"),
        lambda kind: kind(window.document, window, *arguments).open(),
    )


def add_rows(window: Window) -> None:
    if path := ask_which_file(window, "Add rows from a file", window.document.state):
        open_dialog("new_data:NewDataDialog", window, path)


def score_a_file(window: Window) -> None:
    state = window.document.state
    if path := ask_which_file(window, "Choose the file to score", state):
        open_dialog("exporting.scoring:ScoringDialog", window, state, path)


def compare_samples(window: Window) -> None:
    open_dialog("samples:SamplesDialog", window)


def show_help(window: Window, topic: str = "") -> None:
    """By default, on the topic that suits the page in view."""
    of_page = PAGES[window.workspace.page_name].help_topic if window.document.is_open else "start"
    dialog = window.findChild(HelpDialog) or HelpDialog(window, window.menus.actions.items())
    dialog.show_topic(topic or of_page)
