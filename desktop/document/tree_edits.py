"""Starting, restarting, switching, renaming and deleting a project's trees."""

from dataclasses import replace
from types import ModuleType

from desktop.document.document import Document
from desktop.document.state import State
from desktop.loading import importing
from dtengine.progress import Progress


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


def keep_rows_aside(state: State, _: Progress) -> State:
    """A change for `Document.edit`. It forgets the hand edits, which have seen every row."""
    with importing():
        from dtengine.learners.reserve import SHARE_KEPT_ASIDE

    settings = replace(state.settings, test_share=state.settings.test_share or SHARE_KEPT_ASIDE)
    return replace(state.with_spec(settings=settings, locks=None), model=None)


def _keeping() -> ModuleType:
    """On the worker, since it loads the engine."""
    with importing():
        from dtengine.project import keeping

    return keeping
