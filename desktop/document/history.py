"""Undo and redo, by swapping whole states."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from desktop.document.state import State

_STEPS_KEPT = 200


@dataclass(eq=False)
class Step:
    """A place in the history. Its state is replaced when its tree or accuracy arrives."""

    state: State


class History(QUndoStack):
    moved = Signal()
    """`step` has changed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setUndoLimit(_STEPS_KEPT)
        self.step: Step | None = None

    def begin(self, state: State | None) -> None:
        """Start afresh. The caller emits `moved` when it is ready."""
        self.clear()
        self.step = Step(state) if state else None

    def add(self, label: str, state: State, merge: bool) -> None:
        self.push(_Swap(self, label, Step(state), merge))

    def go_to(self, step: Step | None) -> None:
        self.step = step
        self.moved.emit()


class _Swap(QUndoCommand):
    def __init__(self, history: History, label: str, after: Step, merge: bool) -> None:
        super().__init__(label)
        self.history, self.before, self.after, self.merge = history, history.step, after, merge

    def id(self) -> int:
        return 1 if self.merge else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Swap) or other.text() != self.text():
            return False
        self.after = other.after
        return True

    def redo(self) -> None:
        self.history.go_to(self.after)

    def undo(self) -> None:
        self.history.go_to(self.before)
