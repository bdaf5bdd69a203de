"""Starting, switching, renaming and deleting a project's trees, each as one step for Undo."""

from types import ModuleType

from desktop.document.document import Document
from desktop.loading import importing


def start_another(document: Document, name: str = "") -> None:
    document.edit("New tree", lambda *work: _keeping().start_another(name, *work))


def keep(document: Document, name: str) -> None:
    document.edit("Keep the tree", lambda *work: _keeping().keep(name, *work))


def switch_to(document: Document, name: str) -> None:
    document.edit(f"Switch to “{name}”", lambda *work: _keeping().switch_to(name, *work))


def rename(document: Document, name: str, new_name: str) -> None:
    document.edit(f"Rename “{name}”", lambda *work: _keeping().rename(name, new_name, *work))


def delete(document: Document, name: str) -> None:
    document.edit(f"Delete “{name}”", lambda *work: _keeping().delete(name, *work))


def _keeping() -> ModuleType:
    """On the worker, since it loads the engine."""
    with importing():
        from dtengine.project import keeping

    return keeping
