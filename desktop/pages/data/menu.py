"""The grid's context menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from desktop.pages.data.commands import ColumnCommands
from desktop.pages.data.sheet import Sort
from desktop.widgets.text import plain_caption
from dtengine.data.column import Column
from dtengine.data.kinds import Role
from dtengine.data.notes import quoted
from dtengine.data.steps.filters import Operator

Entry = tuple[str, Callable[[], object]]


def fill(menu: QMenu, *groups: list[Entry]) -> None:
    menu.clear()
    for group in groups:
        menu.addSeparator()
        for text, run in group:
            menu.addAction(plain_caption(text), run)


def sort_entries(name: str, sort_by: Callable[[Sort | None], None]) -> list[Entry]:
    orders = {"Sort rising": Sort(name), "Sort falling": Sort(name, True), "Order as read": None}
    return [(text, partial(sort_by, order)) for text, order in orders.items()]


def role_entries(commands: ColumnCommands, present: Role) -> list[Entry]:
    texts = {
        Role.TARGET: "Predict this column",
        Role.INPUT: "Use as an input",
        Role.IGNORED: "Ignore this column",
    }
    return [(text, partial(commands.set_role, role)) for role, text in texts.items() if role is not present]


def value_entries(commands: ColumnCommands, column: Column, text: str) -> list[Entry]:
    """For a cell that shows this text, which is empty if its value is missing."""
    if not text:
        return [
            ("Keep only rows where this is missing", partial(commands.keep_rows, Operator.MISSING)),
            ("Leave out rows where this is missing", partial(commands.keep_rows, Operator.PRESENT)),
        ]
    entries: list[Entry] = [
        (f"Keep only rows with {quoted(text)}", partial(commands.keep_rows, Operator.IS, [text])),
        (f"Leave out rows with {quoted(text)}", partial(commands.keep_rows, Operator.IS_NOT, [text])),
    ]
    if not column.recipe.band_edges:
        entries.append((f"Mark {quoted(text)} as missing", partial(commands.mark_missing, [text])))
    return entries
