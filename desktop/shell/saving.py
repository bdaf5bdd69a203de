"""Saving the open work, and seeing that it is not closed unsaved."""

import os
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Lock

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from desktop.dialogs.files import usual_folder
from desktop.document.document import Document
from desktop.document.history import Step
from desktop.document.state import ProjectFile, State, write_state
from desktop.folders import preferences, remember
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import Label
from dtengine.data.notes import quoted
from dtengine.errors import DataError
from dtengine.progress import Progress
from dtengine.project.marks import SUFFIX

Proceed = Callable[[], object]
NOT_SAVED = "The project was not saved."

# A cancelled save can still be ending, and must not land on top of the next one.
_writing = Lock()


class Saver(QObject):
    """Saves run one at a time on a worker, each once the edits in flight have arrived."""

    saved = Signal(object)
    """The work is now in the file at this path."""

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._wanted: deque[Path | None] = deque()
        """None stands for the work's own file."""
        self._afterwards: Proceed | None = None
        document.guard = self.guard
        document.changed.connect(self._start)

    def save(self) -> bool:
        """False if the work has no file yet, and the user chose none."""
        if self._document.file is None and not self._wanted:
            return self.save_as()
        self._request(None)
        return True

    def save_as(self) -> bool:
        if path := self._choose_path():
            self._request(path)
        return path is not None

    def may_close(self) -> bool:
        self._finish_typing()
        return not (self._wanted or self._document.is_dirty)

    def guard(self, proceed: Proceed, is_agreed: bool = False) -> None:
        """Call `proceed` once the work is saved or the user has let it go, as they have if `is_agreed`."""
        if self._wanted:
            self._afterwards = partial(self.guard, proceed, is_agreed)
        elif is_agreed or self.may_close():
            proceed()
        elif not any(each.isVisible() for each in self._window.findChildren(UnsavedDialog)):
            save_first = partial(self._save_then, proceed)
            UnsavedDialog(self._document.name, self._window, save_first, proceed).open()

    def _save_then(self, proceed: Proceed) -> None:
        if self.save():
            self.guard(proceed)

    def _finish_typing(self) -> None:
        """A box hands over what was typed when it loses the keyboard."""
        if typed_in := self._window.focusWidget():
            typed_in.clearFocus()
            if typed_in.isVisible():
                typed_in.setFocus()

    def _choose_path(self) -> Path | None:
        file, name = self._document.file, f"{Path(self._document.name).stem}{SUFFIX}"
        path = file.path if file else usual_folder(self._document.state) / name
        while True:
            name, _ = QFileDialog.getSaveFileName(
                self._window, "Save the project", str(path), f"Projects (*{SUFFIX})"
            )
            if not name:
                return None
            path = Path(name if name.lower().endswith(SUFFIX) else name + SUFFIX)
            # The dialog has asked about replacing a file only if that is the name which it saw.
            if path == Path(name) or not os.path.lexists(path):
                preferences().setValue("folder", str(path.parent))
                return path

    def _request(self, path: Path | None) -> None:
        self._finish_typing()
        self._wanted.append(path)
        self._start()

    def _start(self) -> None:
        document = self._document
        if not self._wanted or document.is_editing or document.jobs.is_running(self):
            return
        own = None if self._wanted[0] else document.file
        path, step = own.path if own else self._wanted[0], document.history.step
        assert path and step
        write, done = partial(_write, step.state, path, own), partial(self._finish, step)
        document.jobs.run(self, write, done, f"Saving {path.name}", self._give_up)

    def _finish(self, step: Step, file: ProjectFile) -> None:
        self._wanted.popleft()
        remember(file.path)
        self.saved.emit(file.path)
        self._document.mark_saved(step, file)
        if self._afterwards and not self._wanted:
            proceed, self._afterwards = self._afterwards, None
            proceed()

    def _give_up(self, message: str) -> None:
        self._wanted.clear()
        self._afterwards = None
        self._document.jobs.failed.emit(f"{NOT_SAVED} {message}".strip())


def _write(state: State, path: Path, own: ProjectFile | None, progress: Progress) -> ProjectFile:
    with _writing:
        if own and own.was_changed():
            raise DataError(f"“{path.name}” was changed elsewhere since it was opened here. Use Save as.")
        write_state(state, path, progress)
        return ProjectFile.at(path)


class UnsavedDialog(QDialog):
    def __init__(
        self, name: str, parent: QWidget, on_save: Callable[[], object], on_discard: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Unsaved changes")
        self.setFixedWidth(460)
        self.save = button("Save", "Save the work, then go on", lambda: self._end(on_save), "primary")
        self.discard = button("Don’t save", "Go on, and lose the changes", lambda: self._end(on_discard))
        self.cancel = button("Cancel", "Go back to the work", self.reject)
        layout = column(
            Label(f"Save your work on {quoted(name)} as a project?", "heading", wrap=True),
            Label(
                "A project keeps the rows, your choices and the trees in a file of its own. "
                "The table's file is never changed.",
                "muted",
                wrap=True,
            ),
            12,
            row(self.discard, STRETCH, self.cancel, self.save),
            margins=24,
        )
        self.setLayout(layout)
        self.resize(self.width(), layout.heightForWidth(self.width()))
        self.save.setDefault(True)
        self.save.setFocus()

    def _end(self, answer: Callable[[], object]) -> None:
        self.accept()
        answer()
