"""The commands for a project's several trees. The header lists them too."""

from functools import partial

from desktop.commands.command import Command, Context, can_regrow, has_rows
from desktop.commands.dialogs import show_side_by_side
from desktop.document import tree_edits
from desktop.widgets.naming import ask_for_name

_tree = partial(Command, "&Edit/&Trees")


def _rename(context: Context) -> None:
    name = context.document.state.name
    take = partial(tree_edits.rename, context.document, name)
    ask_for_name(context.window, "Rename the tree", "What should this tree be called?", take, name)


TREES = (
    _tree(
        "&New tree from this one",
        "Leave this tree as it is, and go on with a copy of it",
        lambda context: tree_edits.start_another(context.document),
        ("Ctrl+T",),
        can_regrow,
    ),
    _tree(
        "&Side by side…",
        "See this tree beside another, with their differences marked",
        show_side_by_side,
        ("Ctrl+D",),
        lambda document: can_regrow(document) and bool(document.state.trees),
    ),
    _tree("&Rename this tree…", "Give it another name", _rename, enabled=has_rows),
    _tree(
        "&Delete this tree",
        "Go back to the tree before it. Undo brings this one back.",
        lambda context: tree_edits.delete(context.document, context.document.state.name),
        enabled=lambda document: has_rows(document) and bool(document.state.trees),
    ),
)
