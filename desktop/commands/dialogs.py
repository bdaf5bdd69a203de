"""The commands that open a dialog."""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from desktop.commands.command import Context
from desktop.dialogs.database.starting import Purpose, choose_rows
from desktop.dialogs.files import NEW_ROWS, ask_which_file
from desktop.dialogs.help import HelpDialog
from desktop.loading import importing
from desktop.pages.registry import PAGES
from dtengine.data.database.address import FILE_EXTENSIONS
from dtengine.data.steps.sources import DatabaseSource, FileSource, InPlaceSource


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
    _with_new_rows(context, "Choose the file to score", "Score", "exporting.scoring:ScoringDialog")


def check_new_rows(context: Context) -> None:
    _with_new_rows(context, "Choose the new rows", "Check", "drift:DriftDialog")


def _with_new_rows(context: Context, title: str, verb: str, dialog: str) -> None:
    """They are looked for in a database first if the open table came from one."""
    state, source = context.document.state, context.document.state.dataset.source

    def from_a_database(start: DatabaseSource | Path) -> None:
        take, tip = partial(_open, context, dialog, state), "Nothing is written unless you ask for that"
        purpose = Purpose(f"{verb} rows in a database", verb, tip, take, from_a_file)
        choose_rows(context.document, context.window, purpose, start)

    def from_a_file() -> None:
        if not (path := ask_which_file(context.window, title, state, NEW_ROWS)):
            return
        if path.suffix.lower() in FILE_EXTENSIONS:
            from_a_database(path)
        else:
            _open(context, dialog, state, FileSource(path))

    if isinstance(origin := source.origin if isinstance(source, InPlaceSource) else source, DatabaseSource):
        from_a_database(origin)
    else:
        from_a_file()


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
