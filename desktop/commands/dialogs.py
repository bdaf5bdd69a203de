"""The commands that open a dialog."""

from pkgutil import resolve_name

from desktop.commands.command import Context
from desktop.dialogs.files import ask_which_file
from desktop.dialogs.help import HelpDialog
from desktop.loading import importing
from desktop.pages.registry import PAGES


def _open(context: Context, name: str, *arguments: object) -> None:
    """The dialog's class is imported by name, on a worker, since it needs the engine."""
    load = importing()(lambda _: resolve_name(f"desktop.dialogs.{name}"))
    context.document.jobs.run(
        "dialog", load, lambda kind: kind(context.document, context.window, *arguments).open()
    )


def add_rows(context: Context) -> None:
    if path := ask_which_file(context.window, "Add rows from a file", context.document.state):
        _open(context, "new_data:NewDataDialog", path)


def score_a_file(context: Context) -> None:
    state = context.document.state
    if path := ask_which_file(context.window, "Choose the file to score", state):
        _open(context, "exporting.scoring:ScoringDialog", state, path)


def check_new_rows(context: Context) -> None:
    state = context.document.state
    if path := ask_which_file(context.window, "Choose the new rows", state):
        _open(context, "drift:DriftDialog", state, path)


def compare_samples(context: Context) -> None:
    _open(context, "samples:SamplesDialog")


def show_side_by_side(context: Context) -> None:
    _open(context, "side_by_side:SideBySide", context.document.state.trees[-1].name)


def show_sql(context: Context) -> None:
    _open(context, "exporting.code:SqlDialog", context.document.state)


def show_report(context: Context) -> None:
    _open(context, "exporting.report:ReportDialog", context.document.state)


def show_slides(context: Context) -> None:
    _open(context, "exporting.report:SlidesDialog", context.document.state)


def show_rebuilding(context: Context) -> None:
    _open(context, "exporting.code:RebuildDialog", context.document.state)


def show_help(context: Context, topic: str = "") -> None:
    """By default, on the topic that suits the page in view."""
    of_page = PAGES[context.workspace.page_name].help_topic if context.document.is_open else "start"
    dialog = context.window.findChild(HelpDialog) or HelpDialog(context.window, context.actions.items())
    dialog.show_topic(topic or of_page)
