"""The menu that names an action for some leaves."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from desktop.document.document import Document
from desktop.document.policy_edits import name_actions, policy_of
from desktop.widgets.naming import ask_for_name
from desktop.widgets.text import plain_caption
from dtengine.tree.tree import Tree

_QUESTION = "What should be done with these cases?"


def offer_action_names(menu: QMenu, owner: QWidget, document: Document, nodes: Sequence[int]) -> None:
    """Fills the menu anew, for these nodes of the tree on show."""
    menu.clear()
    if not (document.built and (tree := document.tree)):
        return
    policy = policy_of(document.built)
    name = partial(_name, document, tree, nodes)
    for action in filter(None, dict.fromkeys((policy.above, policy.below, "Refer", *tree.actions))):
        menu.addAction(plain_caption(action), partial(name, action))
    menu.addSeparator()
    menu.addAction("Another action…", partial(ask_for_name, owner, "Name the action", _QUESTION, name))
    menu.addAction("No action", partial(name, ""))


def _name(document: Document, tree: Tree, nodes: Sequence[int], action: str) -> None:
    document.edit("Name the action", name_actions(tree, dict.fromkeys(nodes, action)))
