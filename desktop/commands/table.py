"""Every command of the window, with its menu and shortcut. To add one, add an entry."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from desktop.commands.command import Command, can_regrow, has_rows, has_settled_tree, is_open
from desktop.commands.dialogs import add_rows, check_new_rows, compare_samples, score_a_file, show_help
from desktop.commands.exports import EXPORTS
from desktop.commands.trees import TREES
from desktop.dialogs.about import AboutDialog
from desktop.dialogs.database.starting import open_from_database
from desktop.dialogs.files import choose_file, choose_folder
from desktop.dialogs.help import TOPICS
from desktop.dialogs.importing import paste_table, show_import_options
from desktop.dialogs.steps.newer import replace_rows
from desktop.document.opening import open_sample
from desktop.pages.registry import PAGES
from desktop.theme.style import Appearance, appearance_in_use, choose_appearance
from dtengine.samples import SAMPLES, Sample

Key = QKeySequence.StandardKey
_file = partial(Command, "&File")
_edit = partial(Command, "&Edit")
_help = partial(Command, "&Help")


def _sample(sample: Sample) -> Command:
    return Command(
        "&File/Open a &sample",
        sample.title,
        sample.question,
        lambda context: open_sample(context.document, sample),
    )


def _page(number: int, name: str) -> Command:
    keys = (f"Ctrl+{number}",)
    return Command(
        "&View", name, PAGES[name].tip, lambda context: context.document.show_page(name), keys, is_open
    )


def _appearance(appearance: Appearance, text: str, tip: str) -> Command:
    return Command(
        "&View/&Appearance",
        text,
        tip,
        lambda _: choose_appearance(appearance),
        checked=lambda _: appearance_in_use() == appearance,
    )


COMMANDS = (
    _file(
        "&Open…",
        "Open a table, a project or a saved tree",
        lambda context: choose_file(context.document, context.window),
        (Key.Open,),
    ),
    _file(
        "Open from a data&base…",
        "Connect, and open a table or a query",
        lambda context: open_from_database(context.document, context.window),
        ("Ctrl+Shift+O",),
    ),
    _file(
        "Open a fo&lder…",
        "Open a folder of Parquet or CSV files as one table",
        lambda context: choose_folder(context.document, context.window),
    ),
    *map(_sample, SAMPLES),
    _file(
        "&Paste as a new table",
        "Open the cells on the clipboard",
        lambda context: paste_table(context.document, context.window),
        (Key.Paste,),
    ),
    _file(
        "&Import options…",
        "See how the table was read, and change any guess",
        lambda context: show_import_options(context.document, context.window),
        enabled=lambda document: document.is_open and bool(document.state.dataset.source),
    ),
    _file(
        "A&dd rows from a file…",
        "Add new rows, and see what they change in the tree",
        add_rows,
        enabled=can_regrow,
    ),
    _file(
        "Replace the rows with a &newer file…",
        "Repeat every step on next month's file",
        lambda context: replace_rows(context.document, context.window),
        enabled=has_rows,
    ),
    _file(
        "Sa&ve",
        "Keep the rows, choices and trees in one project file",
        lambda context: context.saver.save(),
        (Key.Save,),
        has_rows,
        starts_group=True,
    ),
    _file(
        "Save &as…",
        "Save the project under another name",
        lambda context: context.saver.save_as(),
        ("Ctrl+Shift+S",),
        has_rows,
    ),
    _file(
        "&Close",
        "Close this work, and go back to the start screen",
        lambda context: context.document.close(),
        ("Ctrl+W",),
        is_open,
        starts_group=True,
    ),
    _file("&Quit", "Leave Branchwork", lambda context: context.window.close(), ("Ctrl+Q",)),
    _edit(
        "&Undo",
        "Take back the last change",
        lambda context: context.document.undo(),
        (Key.Undo,),
        lambda document: document.history.canUndo() or document.is_editing,
        in_header=True,
    ),
    _edit(
        "&Redo",
        "Make the change again",
        lambda context: context.document.redo(),
        (Key.Redo,),
        lambda document: document.history.canRedo(),
        in_header=True,
    ),
    _edit(
        "&Settings",
        "Choose how the tree is grown and pruned",
        lambda context: context.workspace.toggle_settings(),
        ("Ctrl+,",),
        has_rows,
        lambda context: context.workspace.shows_settings,
        starts_group=True,
    ),
    *TREES,
    _edit(
        "&Best of several samples…",
        "Grow a tree on each of several samples, and keep one",
        compare_samples,
        enabled=can_regrow,
    ),
    _edit(
        "&Cancel the running work",
        "Stop what the status bar shows",
        lambda context: context.document.jobs.cancel(),
        ("Ctrl+.",),
        lambda document: bool(document.jobs.activities),
    ),
    Command(
        "E&xport",
        "Score a &file…",
        "Add the tree's predictions to the rows of another file",
        score_a_file,
        ("Ctrl+Shift+F",),
        has_settled_tree,
        in_header=True,
    ),
    Command(
        "E&xport",
        "Chec&k next month's rows…",
        "See whether the tree still holds on new rows, with or without answers",
        check_new_rows,
        enabled=has_settled_tree,
    ),
    *EXPORTS,
    *(_page(number, name) for number, name in enumerate(PAGES, 1)),
    Command(
        "&View",
        "&Full screen",
        "Give the window the whole screen, or go back",
        lambda context: context.window.setWindowState(
            context.window.windowState() ^ Qt.WindowState.WindowFullScreen
        ),
        (Key.FullScreen,),
        checked=lambda context: context.window.isFullScreen(),
        starts_group=True,
    ),
    _appearance("system", "Follow the &system", "Be light or dark as the system is"),
    _appearance("light", "&Light", "Always use light colours"),
    _appearance("dark", "&Dark", "Always use dark colours"),
    _help("&Help on this page", "What the page in view is about, in plain words", show_help, ("F1",)),
    *(
        _help(title, "Open the help at this topic", partial(show_help, topic=topic), starts_group=not place)
        for place, (topic, title) in enumerate(TOPICS.items())
    ),
    _help(
        "&About Branchwork",
        "Version, licences and credits",
        lambda context: AboutDialog(context.window).open(),
        starts_group=True,
    ),
)
