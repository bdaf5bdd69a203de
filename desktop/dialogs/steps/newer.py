"""Putting a newer file in the place of the open one. Quick to import."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from desktop.dialogs.files import ask_which_file
from desktop.document.document import Document
from desktop.document.opening import read_again
from desktop.document.state import State, is_sampled
from desktop.loading import importing
from dtengine.data.steps.sources import FileSource
from dtengine.progress import Progress


def replace_rows(document: Document, parent: QWidget) -> None:
    if not (path := ask_which_file(parent, "Choose the newer file", document.state)):
        return
    if is_sampled(document.state):
        read_again(document, FileSource(path))
    else:
        document.edit(f"Replace the rows with {path.name}", partial(_with_file, path))


def _with_file(path: Path, state: State, progress: Progress) -> State:
    with importing():
        from dtengine.project.preparing import with_newer_file
    return with_newer_file(path, state, progress)
