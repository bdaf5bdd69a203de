"""The pruned list of the tree on show, and then its accuracy, each made on a worker."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from desktop.document.state import State
from desktop.jobs import Jobs
from dtengine.data.table import Table
from dtengine.evaluation.test_table import SeparateRows
from dtengine.evaluation.validation import Validation
from dtengine.grow.problem import Problem
from dtengine.learners.learner import Model
from dtengine.progress import Progress
from dtengine.rules.ordered import RuleList
from dtengine.rules.prune import check_list, list_for

_JOB = "pruned rules"


class Pruning(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._model: Model | None = None
        self._test: Table | None = None
        self.rules: RuleList | None = None
        self.validation: Validation | None = None
        self.stopped: str | None = None
        """Why the work ended early ("" if it was cancelled), or None."""

    @property
    def is_running(self) -> bool:
        return self._jobs.is_running(_JOB)

    def follow(self, state: State, is_wanted: bool) -> None:
        """Let go of an earlier tree's list, and start on this one's once it is wanted."""
        if self._model is not state.model or self._test is not state.spec.test:
            self._jobs.drop(_JOB)
            self._model = self.rules = self.validation = self.stopped = None
            if is_wanted:
                self.start(state)

    def start(self, state: State) -> None:
        self._model, self._test, self.stopped = state.model, state.spec.test, None
        if state.model:
            work = partial(list_for, state.model, state.table, state.settings)
            done = partial(self._check, state.model, state.table)
            self._jobs.run(_JOB, work, done, "Pruning the rules", self._stop)

    def _check(self, model: Model, table: Table, pruned: tuple[RuleList, Problem]) -> None:
        (rules, problem), test = pruned, self._test
        self.rules = rules

        def work(progress: Progress) -> Validation | None:
            separate = None if test is None else SeparateRows.of(test, table, problem)
            return check_list(rules, model, problem, progress, separate)

        self._jobs.run(_JOB, work, self._finish, "Checking the rules on unseen rows", self._stop)
        self.changed.emit()

    def _finish(self, validation: Validation | None) -> None:
        self.validation = validation
        self.changed.emit()

    def _stop(self, message: str) -> None:
        self.stopped = message
        self.changed.emit()
