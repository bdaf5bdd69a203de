"""Keeps an editor ready for the tree on screen, for the inspector and for hand edits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from desktop.document.document import Document
from desktop.document.state import State, connected
from desktop.document.tree_edits import keep_rows_aside
from dtengine.edit.editor import TreeEditor
from dtengine.errors import DataError
from dtengine.grow.problem import Problem
from dtengine.learners.learner import Model
from dtengine.progress import Progress
from dtengine.settings import TESTING
from dtengine.tree.tree import Tree

Edit = Callable[[TreeEditor, Progress], TreeEditor]


@dataclass(frozen=True, eq=False)
class _Prepared:
    state: State
    editor: TreeEditor


class EditController(QObject):
    changed = Signal()
    """The rows have arrived, or it may have become possible or impossible to edit."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.trouble = ""
        """Why the tree cannot be matched with the rows, if so."""
        self._prepared: _Prepared | None = None
        self._wanted: Model | None = None
        self._could_edit = False
        document.opened.connect(self._forget)
        document.changed.connect(self.changed)
        document.jobs.changed.connect(self._notice_edits)

    @property
    def editor(self) -> TreeEditor | None:
        """For the document's tree, once it is ready."""
        return self.editor_of(self.document.tree)

    def editor_of(self, tree: Tree | None) -> TreeEditor | None:
        return self._prepared.editor if self._prepared and self._prepared.editor.model.tree is tree else None

    def can_edit(self, tree: Tree | None) -> bool:
        """Whether this tree is the present one, with no other on its way."""
        editor, document = self.editor_of(tree), self.document
        return bool(editor and editor.model is document.state.model and not document.is_editing)

    def follow(self, state: State) -> None:
        if state.model is not self._wanted and self.document.has_rows:
            self._wanted, self.trouble = state.model, ""
            work = partial(_prepare, state, self._prepared)
            self.document.jobs.run(self, work, self._arrive, on_stop=self._give_up)

    def edit(self, label: str, tree: Tree, edit: Edit, grows_at: int | None = None) -> None:
        """Of the tree that the user was looking at. Nothing happens if that is no longer the present one.

        A large table is first asked for more of the rows of the node that the edit `grows_at`.
        """
        if (editor := self.editor_of(tree)) and self.can_edit(tree):
            self.document.edit(label, partial(_edited, editor, edit, grows_at))

    def forget_edits(self) -> None:
        self.document.edit("Forget all edits", _without_edits)

    def keep_rows_aside(self) -> None:
        self.document.edit("Keep rows aside and start afresh", keep_rows_aside)

    def _arrive(self, prepared: _Prepared) -> None:
        self._prepared = prepared
        self.changed.emit()

    def _give_up(self, message: str) -> None:
        self.trouble = message
        self.changed.emit()

    def _forget(self) -> None:
        self.document.jobs.drop(self)
        self._prepared = self._wanted = None

    def _notice_edits(self) -> None:
        """The document has no signal for the start of an edit."""
        if self.can_edit(self.document.tree) != self._could_edit:
            self._could_edit = not self._could_edit
            self.changed.emit()


def _prepare(state: State, earlier: _Prepared | None, progress: Progress) -> _Prepared:
    assert state.model and state.target
    if earlier and _has_same_rows(state, earlier.state):
        problem = replace(earlier.editor.problem, asked=state.settings)
    else:
        problem = Problem.of(state.table, state.target, state.settings, state.costs, progress)
    editor = TreeEditor(problem, state.model)
    progress.check()
    editor.rows_at(0)  # routes the rows, once for every node
    _ = problem.ess_per_weight, editor.growing.target  # The inspector reads these on the UI thread.
    return _Prepared(state, editor)


def _has_same_rows(state: State, other: State) -> bool:
    choosing = (*TESTING, "task", "exposure", "weights", "group", "seed")
    return (
        state.table is other.table
        and (state.target, state.costs) == (other.target, other.costs)
        and all(getattr(state.settings, name) == getattr(other.settings, name) for name in choosing)
    )


def _edited(editor: TreeEditor, edit: Edit, grows_at: int | None, state: State, progress: Progress) -> State:
    if state.model is not editor.model:
        raise DataError("The tree changed before this edit could be made. Try it again.")
    if grows_at is not None and (large := connected(state)):
        return large.grown_at(grows_at, edit, progress)
    edited = edit(editor, progress)
    return state if edited is editor else replace(state, model=edited.model)


def _without_edits(state: State, _: Progress) -> State:
    is_edited = state.spec.locks or (state.model and state.model.is_edited)
    return replace(state.with_spec(locks=None), model=None) if is_edited else state
