"""The commands that open a dialog."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog

from desktop.commands.command import Context
from desktop.dialogs.files import ask_which_file
from desktop.dialogs.help import HelpDialog
from desktop.loading import importing
from desktop.pages.registry import PAGES

_DialogClass = Callable[..., QDialog]


def _open(context: Context, load: Callable[[], _DialogClass], *arguments: object) -> None:
    """`load` imports the dialog's class, on a worker."""
    context.document.jobs.run(
        "dialog", lambda _: load(), lambda kind: kind(context.document, context.window, *arguments).open()
    )


def add_rows(context: Context) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.new_data import NewDataDialog

        return NewDataDialog

    if path := ask_which_file(context.window, "Add rows from a file", context.document.state):
        _open(context, load, path)


def score_a_file(context: Context) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.exporting.scoring import ScoringDialog

        return ScoringDialog

    state = context.document.state
    if path := ask_which_file(context.window, "Choose the file to score", state):
        _open(context, load, state, path)


def compare_samples(context: Context) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.samples import SamplesDialog

        return SamplesDialog

    _open(context, load)


def show_sql(context: Context) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.exporting.sql import SqlDialog

        return SqlDialog

    _open(context, load, context.document.state)


def show_rebuilding(context: Context) -> None:
    @importing()
    def load() -> _DialogClass:
        from desktop.dialogs.exporting.rebuilding import RebuildDialog

        return RebuildDialog

    _open(context, load, context.document.state)


def show_help(context: Context, topic: str = "") -> None:
    """By default, on the topic that suits the page in view."""
    of_page = PAGES[context.workspace.page_name].help_topic if context.document.is_open else "start"
    dialog = context.window.findChild(HelpDialog) or HelpDialog(context.window, context.actions.items())
    dialog.show_topic(topic or of_page)
