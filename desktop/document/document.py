"""The open work. Pages read it and change it, and never talk to each other."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from desktop.document.figures import ready_to_show
from desktop.document.history import History, Step
from desktop.document.state import (
    Focus,
    ProjectFile,
    Resumed,
    State,
    following,
    with_model,
    with_quick_model,
    with_validation,
)
from desktop.jobs import Jobs
from dtengine.data.steps.sources import FileSource
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.data.table import Table
    from dtengine.tree.tree import Tree

Change = Callable[[State, Progress], State]
Guard = Callable[[Callable[[], object], bool], object]

_NO_ROWS = "A saved tree has no rows, so it cannot be changed. Open its table or its project to work on it."


@dataclass(frozen=True)
class _Edit:
    label: str
    change: Change
    merge: bool

    def made_to(self, state: State, progress: Progress) -> State:
        return ready_to_show(following(self.change(state, progress), state, progress))


class Document(QObject):
    opened = Signal()
    """Pages should forget the old work. It comes before the first `changed` of the next, and before `closed`."""
    closed = Signal()
    """Nothing is open any more, so there is no `state`."""
    changed = Signal()
    """`state`, `built`, `is_building` or `is_dirty` may be different, or an edit has ended."""
    refused = Signal(str)
    """An edit or a file came to nothing, for this reason ("" if it was cancelled). The state is as it was."""
    unreadable = Signal(object)
    """Follows `refused` with the FileSource that could not be opened."""
    database_opened = Signal(object)
    """The file at this path is a database, so its rows have yet to be chosen."""
    selection_changed = Signal()
    focus_changed = Signal()
    page_requested = Signal(str, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.history = History(self)
        self.history.moved.connect(self._arrive)
        self.built: State | None = None
        """The latest state that has a model: the present one or, until that is built, an earlier one."""
        self.shows_quick_tree = False
        """Whether `built` is the present state with a stand-in for the tree that is being searched for."""
        self.build_problem = ""
        """Why the present state has no model or no validation, if the engine refused."""
        self.selected_node: int | None = None
        """A node of `tree`."""
        self.focus: Focus | None = None
        self.file: ProjectFile | None = None
        """Where the work was last saved."""
        self.guard: Guard = lambda proceed, is_agreed: proceed()
        """Called before the open work is replaced. The window sets one that asks about unsaved changes."""
        self._saved: Step | None = None
        self._edits_asked = 0
        self._focused_in: Table | None = None
        self._edits: deque[_Edit] = deque()

    @property
    def is_open(self) -> bool:
        return self.history.step is not None

    @property
    def state(self) -> State:
        assert self.history.step, "Nothing is open"
        return self.history.step.state

    @property
    def has_rows(self) -> bool:
        """False while nothing is open, or only a saved tree."""
        return self.is_open and len(self.state.source) > 0

    @property
    def name(self) -> str:
        return self.file.path.stem if self.file else self.state.source.name

    @property
    def tree(self) -> Tree | None:
        """The tree to show, which is that of `built`."""
        return self.built.model.tree if self.built and self.built.model else None

    @property
    def rows(self) -> Table:
        """The rows in focus, else all."""
        return self.focus.table if self.focus else self.state.table

    @property
    def is_building(self) -> bool:
        return self.jobs.is_running("derive") and self.state.model is None

    @property
    def is_validating(self) -> bool:
        return self.jobs.is_running("derive") and self.state.model is not None

    @property
    def is_opening(self) -> bool:
        return self.jobs.is_running("open")

    @property
    def is_editing(self) -> bool:
        """Whether an edit is still on its way to the state."""
        return bool(self._edits)

    @property
    def is_dirty(self) -> bool:
        """Whether closing now would lose something, if only an edit that is on its way."""
        return self.is_editing or self.history.step is not self._saved

    def mark_saved(self, step: Step, file: ProjectFile) -> None:
        self._saved, self.file = step, file
        self.changed.emit()

    def open(
        self,
        label: str,
        load: Callable[[Progress], State | Resumed],
        source: FileSource | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Replace the open work, once the guard allows it and `load` has succeeded on a worker."""

        def read(progress: Progress) -> Resumed:
            work = load(progress)
            work = work if isinstance(work, Resumed) else Resumed(work, None)
            ready_to_show(work.state)
            return work

        def start() -> None:
            self.jobs.run("open", read, partial(arrive, self._edits_asked), label, refuse)

        def arrive(edits_asked: int, work: Resumed) -> None:
            # Edits made to the old work while the new was read need the user's consent again.
            self.guard(partial(begin, work), edits_asked == self._edits_asked)

        def begin(work: Resumed) -> None:
            self._begin(work)
            then()

        def refuse(message: str) -> None:
            self.refused.emit(message)
            if message and source:
                self.unreadable.emit(source)

        self.guard(start, False)

    def close(self) -> None:
        """Go back to having nothing open, once the guard allows it."""
        self.guard(self._end, False)

    def edit(self, label: str, change: Change, merge: bool = False) -> None:
        """Run `change` on a worker, after earlier edits, and make its result an undo step.

        With `merge`, edits in a row with the same label are one step. A change that returns the state it
        was given adds no step. Whatever the change outdates is rebuilt.
        """
        if not self.has_rows:
            self.changed.emit()
            self.refused.emit(_NO_ROWS)
            return
        self._edits_asked += 1
        self._edits.append(_Edit(label, change, merge))
        if len(self._edits) == 1:
            self._start_edit()

    def undo(self) -> None:
        """Take back the last edit, even one that has not arrived yet."""
        if not self._edits:
            self._travel(self.history.undo)
            return
        self._edits.pop()
        if not self._edits:
            self.jobs.drop("edit")
            self._refuse_edit("")

    def redo(self) -> None:
        if not self._edits:
            self._travel(self.history.redo)

    def build(self) -> None:
        """Derive what the present state lacks. It happens by itself, so call this only after a Cancel."""
        state, self.build_problem = self.state, ""
        if state.target is None or state.validated:
            self.jobs.drop("derive")
        elif state.model is None and self._shows_a_tree_like(state):
            self._derive(with_model, "Growing the tree")
        elif state.model is None:
            work = partial(with_quick_model, state)
            self.jobs.run("derive", work, self._show_quick_tree, "Growing the tree", self._stop_deriving)
        else:
            self._derive(with_validation, "Checking accuracy on unseen rows")
        self.changed.emit()

    def select_node(self, node: int | None) -> None:
        """A number that the tree does not have selects nothing."""
        if node is not None and not (self.tree and 0 <= node < len(self.tree)):
            node = None
        if node != self.selected_node:
            self.selected_node = node
            self.selection_changed.emit()

    def set_focus(self, focus: Focus | None) -> None:
        """Narrow the pages that follow the focus to some of the rows, or with None show all again."""
        if focus is not self.focus:
            self.focus, self._focused_in = focus, self.state.table if focus else None
            self.focus_changed.emit()

    def show_page(self, name: str, payload: object = None) -> None:
        """Ask for a page by its name in the sidebar. A payload goes to the page's `receive`."""
        self.page_requested.emit(name, payload)

    def _travel(self, move: Callable[[], None]) -> None:
        """Emits `changed` again, since the history emits `moved` before its undo and redo texts are current."""
        move()
        if self.is_open:
            self.changed.emit()

    def _let_go(self) -> None:
        self._edits.clear()
        self.jobs.drop("edit")
        self.select_node(None)
        self.set_focus(None)
        self.built = None

    def _end(self) -> None:
        self._let_go()
        self.opened.emit()
        self.jobs.drop_all()
        self.history.begin(None)
        self._saved = self.file = None
        self.closed.emit()

    def _begin(self, work: Resumed) -> None:
        self._let_go()
        self.history.begin(work.state)
        self._saved, self.file = self.history.step if work.is_saved else None, work.file
        self.opened.emit()
        self.history.moved.emit()

    def _start_edit(self) -> None:
        if self._edits:
            edit, state = self._edits[0], self.state
            done = partial(self._finish_edit, state)
            self.jobs.run("edit", partial(edit.made_to, state), done, edit.label, self._refuse_edit)

    def _finish_edit(self, before: State, after: State) -> None:
        edit = self._edits.popleft()
        if after is not before:
            self.history.add(edit.label, after.after(before), edit.merge)
        else:
            self.changed.emit()
        self._start_edit()

    def _refuse_edit(self, message: str) -> None:
        if message:
            self._edits.popleft()
        else:
            self._edits.clear()
        self._start_edit()
        self.changed.emit()
        self.refused.emit(message)

    def _derive(self, derive: Change, label: str) -> None:
        def work(state: State, progress: Progress) -> State:
            return ready_to_show(derive(state, progress))

        self.jobs.run("derive", partial(work, self.state), self._fill_in, label, self._stop_deriving)

    def _shows_a_tree_like(self, state: State) -> bool:
        """Then a quick tree would only flash by between that one and the next."""
        return bool(self.built and self.built.table is state.table and self.built.target == state.target)

    def _show_quick_tree(self, quick: State) -> None:
        self._derive(with_model, "Improving the tree" if quick.model else "Growing the tree")
        if quick.model:
            self.shows_quick_tree = True
            self._show(quick, self.changed.emit)

    def _fill_in(self, state: State) -> None:
        assert self.history.step
        self.history.step.state = state
        self._arrive()

    def _stop_deriving(self, message: str) -> None:
        self.build_problem = message
        self.changed.emit()

    def _arrive(self) -> None:
        self.shows_quick_tree = False
        self._show(self.state, self.build)

    def _show(self, state: State, announce: Callable[[], object]) -> None:
        shown, node = self.tree, self.selected_node
        if state.model:
            self.built = state
        if node is not None and not _same_place(shown, self.tree, node):
            self.selected_node = None
        if state.table is not self._focused_in:
            self.set_focus(None)
        announce()
        if self.selected_node != node:
            self.selection_changed.emit()


def _same_place(old: Tree | None, new: Tree | None, node: int) -> bool:
    if old is None or new is None:
        return False
    return old is new or (node < len(new) and old.rule(node) == new.rule(node))
