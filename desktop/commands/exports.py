"""The commands that take the present tree elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QGuiApplication

from desktop.commands.command import Command, Context, can_regrow, has_settled_tree
from desktop.commands.dialogs import show_rebuilding, show_report, show_slides, show_sql
from desktop.dialogs.exporting import work
from desktop.dialogs.files import PICTURES, ask_where_to_save, file_types
from desktop.document.state import State
from dtengine.export.formats import FORMATS
from dtengine.progress import Progress

if TYPE_CHECKING:
    from desktop.canvas.pictures import Picture

Writer = Callable[[State, Path, Progress], object]
FormatWriter = Callable[[State, Path, str, Progress], object]


def _save(what: str, types: Mapping[str, str], write: Writer, context: Context) -> None:
    state = context.document.state

    def start(path: Path) -> None:
        context.document.jobs.write(path, partial(write, state, path))

    ask_where_to_save(context.window, state, what, types, start)


def _saver(what: str, *formats: str, writer: FormatWriter = work.write_export) -> Callable[[Context], None]:
    by_extension = {FORMATS[name].extension: name for name in formats}

    def write(state: State, path: Path, progress: Progress) -> None:
        writer(state, path, by_extension[path.suffix.lower()], progress)

    return partial(_save, what, file_types(*formats), write)


def _save_picture(context: Context) -> None:
    shown = _picture_on_screen(context)
    _save("picture", PICTURES, lambda state, path, _: work.picture(state, shown).save(path), context)


def _copy_picture(context: Context) -> None:
    state, shown = context.document.state, _picture_on_screen(context)

    def copy(image: Any) -> None:
        QGuiApplication.clipboard().setImage(image)
        context.status.say("The picture is on the clipboard")

    context.document.jobs.run(
        "copy picture", lambda _: work.picture(state, shown).image(), copy, "Copying the picture"
    )


def _picture_on_screen(context: Context) -> Picture | None:
    page: Any = context.workspace.pages.get("Tree")
    return page.toolbar.pictures.picture() if page else None


_export = partial(Command, "E&xport", enabled=has_settled_tree)
_AS_SHOWN = "The tree as it is opened and coloured on the Tree page"
EXPORTS = (
    _export(
        "&Report for a manager…",
        "The decision, tree, rules, accuracy and costs, as PDF or HTML",
        show_report,
        hint="PDF, HTML",
        starts_group=True,
    ),
    _export(
        "Sli&des…",
        "The decision, tree, segments and charts, all editable",
        show_slides,
        hint="PowerPoint",
    ),
    _export(
        "P&icture…",
        f"{_AS_SHOWN}, as PNG, SVG or PDF",
        _save_picture,
        starts_group=True,
        hint="PNG, SVG, PDF",
    ),
    _export("&Copy picture", f"{_AS_SHOWN}, to paste elsewhere", _copy_picture),
    _export(
        "&Graph…",
        "Nodes and edges, as GraphML or for Graphviz",
        _saver("graph", "graphml", "dot"),
        hint="GraphML, DOT",
    ),
    _export(
        "R&ule list…",
        "A rule for each leaf, as a workbook or text",
        _saver("rules", "xlsx", "rules"),
        hint="Excel, text",
    ),
    _export(
        "Pru&ned rule list…",
        "The shorter, ordered list of the Segments page, as a workbook or text",
        _saver("pruned rules", "xlsx", "rules", writer=work.write_pruned_rules),
        enabled=can_regrow,
        hint="Excel, text",
    ),
    _export("&SQL query…", "Score a table in the database where it lives", show_sql, starts_group=True),
    _export("&Python function…", "A module that needs no other package", _saver("function", "python")),
    _export("P&MML model…", "For scoring engines that read PMML", _saver("model", "pmml")),
    _export(
        "Saved &tree…",
        "The tree with no rows, to open or score with later",
        _saver("tree", "json"),
        hint="JSON",
    ),
    _export(
        "&Lines that rebuild the tree…",
        "The command, or the Python, that grows this tree again from its file",
        show_rebuilding,
        hint="Shell, Python",
        starts_group=True,
    ),
)
