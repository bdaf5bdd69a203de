"""The Evaluate page: the way of testing, and a view for each question about the tree."""

from functools import partial
from pathlib import Path

from desktop.dialogs.files import ask_which_file
from desktop.document.document import Document
from desktop.document.state import State
from desktop.pages.evaluate.findings import Findings, find
from desktop.pages.evaluate.kept import KeptTrees
from desktop.pages.evaluate.results import Results
from desktop.pages.evaluate.studies import Baselines, Importance, LearningCurve, Stability
from desktop.pages.page import Page
from desktop.widgets.buttons import Segments, button
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, column, panel, row, stack
from desktop.widgets.messages import Banner, EmptyState
from desktop.widgets.text import Label
from dtengine.evaluation.plan import Scheme

_CHECKING = "Checking on unseen rows"
_AUTOMATIC, _PICK_FILE = "Automatic", "A test file…"
_SCHEMES = {
    _AUTOMATIC: Scheme(),
    "5 folds": Scheme(cv=5),
    "10 folds": Scheme(cv=10),
    "20% held out": Scheme(share=0.2),
    "33% held out": Scheme(share=1 / 3),
}
_SCHEME_TIP = (
    "Where the unseen rows come from. With folds or a hold-out, the tree is grown and pruned again without "
    "them. Automatic suits the table's size, and uses the rows kept aside if Settings keeps any."
)


class EvaluatePage(Page):
    uses = ("model", "validation", "validated", "trees")
    needs_tree = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.findings: Findings | None = None
        self._way: Scheme | Path = Scheme()
        self._asked: tuple[object, ...] = ()
        self.results, self.kept = Results(document), KeptTrees(document)
        self.importance, self.learning = Importance(document.jobs), LearningCurve(document.jobs)
        self.stability, self.baselines = Stability(document.jobs), Baselines(document.jobs)
        self._studies = (self.importance, self.learning, self.stability)
        self._views = (self.results, *self._studies, self.kept, self.baselines)
        self.tabs = Segments([(view.title, view.title, view.question) for view in self._views])
        self.scheme = Choice(_SCHEME_TIP, characters=12)
        self.notes = Banner("warning", closable=False)
        self.retry = button("Check again", "Score the tree on unseen rows", self._try_again, "primary")
        self.absence = EmptyState("target", "", "", self.retry)
        self._stack = stack(*self._views, self.absence)
        bar = row(self.tabs, STRETCH, Label("Test on", "muted"), self.scheme, margins=(16, 8, 16, 8))
        body = panel(column(self._stack), "canvas")
        self.setLayout(column(panel(bar, "top"), self.notes, body, spacing=0, grow=body))
        self._show_scheme()
        self.tabs.chosen.connect(self._show_view)
        self.scheme.chosen.connect(self._choose_scheme)
        document.opened.connect(self._forget)
        document.changed.connect(self._notice_stop)

    def refresh(self, state: State) -> None:
        self.kept.list_trees(state.trees)
        is_automatic = self._way == Scheme()
        asked = (state.model, self._way, is_automatic and (state.validation, state.validated))
        if asked == self._asked:
            return
        self._asked = asked
        self._wait()
        if is_automatic and not state.validated:
            self.document.jobs.drop(self)
            self._notice_stop()
        else:
            work, label = partial(find, state, self._way), "" if is_automatic else _CHECKING
            self.document.jobs.run(self, work, self._show_findings, label, self._stop)

    def test_on(self, way: Scheme | Path) -> None:
        self._way, self._asked = way, ()
        self._show_scheme()
        if self.document.built:
            self.refresh(self.document.built)

    def _choose_scheme(self, name: str) -> None:
        if name in _SCHEMES:
            self.test_on(_SCHEMES[name])
        elif name == _PICK_FILE:
            self._show_scheme()
            if path := ask_which_file(self, "Choose a test file", self.document.state):
                self.test_on(path)

    def _show_scheme(self) -> None:
        captions, way = {name: name for name in _SCHEMES}, self._way
        test_file = {str(way): way.name} if isinstance(way, Path) else {}
        self.scheme.offer(captions | test_file | {_PICK_FILE: _PICK_FILE})
        self.scheme.set_value(next((name for name, each in _SCHEMES.items() if each == way), str(way)))

    def _wait(self) -> None:
        """The last results stay in view, disabled, so that a quick change does not flash."""
        for view in self._views:
            view.setEnabled(False)
        for study in (*self._studies, self.kept.comparison, self.baselines):
            study.forget()
        self.absence.say(f"{_CHECKING}…", "The figures appear here as soon as they are known.")
        self.retry.hide()
        self._show_view()

    def _show_findings(self, findings: Findings) -> None:
        self.findings = findings
        self.notes.say(" ".join(findings.notes))
        for view in self._views:
            view.setEnabled(True)
            view.show_findings(findings)
        self._show_view()

    def _notice_stop(self) -> None:
        document = self.document
        is_awaited = self._asked[:2] == (document.state.model, Scheme())
        if is_awaited and not document.state.validated:
            if document.is_validating:
                self._wait()
            else:
                self._stop(document.build_problem)

    def _stop(self, problem: str) -> None:
        self.findings = None
        self.notes.say("")
        advice = problem or "The check was stopped before it was done."
        self.absence.say("The tree has not been scored", advice)
        self.retry.setVisible(not problem or isinstance(self._way, Path))
        self._show_view()

    def _try_again(self) -> None:
        if self._way == Scheme():
            self.document.build()
        self.test_on(self._way)

    def _show_view(self) -> None:
        chosen = next(view for view in self._views if view.title == self.tabs.value)
        self._stack.setCurrentWidget(chosen if self.findings else self.absence)

    def _forget(self) -> None:
        self.document.jobs.drop(self)
        self.findings, self._way, self._asked = None, Scheme(), ()
        self.notes.say("")
        self._show_scheme()
        self._wait()
