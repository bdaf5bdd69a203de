"""The Evaluate page: the way of testing, and a view for each question about the tree."""

from functools import partial

from desktop.dialogs.advice import Advice
from desktop.dialogs.testing import TESTING_TIP, TestingMenu
from desktop.document.document import Document
from desktop.document.state import State
from desktop.pages.evaluate.findings import Findings, find
from desktop.pages.evaluate.kept import KeptTrees
from desktop.pages.evaluate.results import Results
from desktop.pages.evaluate.studies import Baselines, Importance, LearningCurve, Stability
from desktop.pages.page import Page
from desktop.widgets.buttons import Segments, button
from desktop.widgets.layout import STRETCH, column, fill, panel, row, stack
from desktop.widgets.messages import Banner, EmptyState

_CHECKING = "Checking on unseen rows"


class EvaluatePage(Page):
    uses = ("model", "validation", "validated", "trees")
    needs_tree = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.findings: Findings | None = None
        self._asked: tuple[object, ...] = ()
        self._must_compare = False
        self.results, self.kept = Results(document), KeptTrees(document)
        self.importance, self.learning = Importance(document.jobs), LearningCurve(document.jobs)
        self.stability, self.baselines = Stability(document.jobs), Baselines(document.jobs)
        self._studies = (self.importance, self.learning, self.stability)
        self._views = (self.results, *self._studies, self.kept, self.baselines)
        self.tabs = Segments([(view.title, view.title, view.question) for view in self._views])
        self.change, self.tests = button("Test on ▾", TESTING_TIP), TestingMenu(document, self)
        self.change.setMenu(self.tests)
        self.notes = Banner("warning", closable=False)
        self.retry = button("Check again", "Score the tree on unseen rows", document.build, "primary")
        self.absence = EmptyState("target", "", "", self.retry)
        self.advice = Advice.within(self.notes, document)
        Advice.within(self.absence, document)
        self._stack = stack()
        bar = row(self.tabs, STRETCH, self.change, margins=(16, 8, 16, 8))
        body = panel(column(self._stack), "canvas")
        self.setLayout(column(panel(bar, "top"), self.notes, body, spacing=0, grow=body))
        fill(self._stack, *self._views, self.absence)
        self.tabs.chosen.connect(self._show_view)
        document.opened.connect(self._forget)
        document.changed.connect(self._notice_stop)

    def refresh(self, state: State) -> None:
        self.kept.list_trees(state.trees)
        asked = state.model, state.validation, state.validated
        if asked == self._asked:
            return
        self._asked = asked
        self._wait()
        if not state.validated:
            self.document.jobs.drop(self)
            self._notice_stop()
        else:
            self.document.jobs.run(self, partial(find, state), self._show_findings, on_stop=self._stop)

    def receive(self, payload: object) -> None:
        """The title of the comparison, which starts as soon as the tree has been checked."""
        if payload == self.kept.title:
            self.tabs.set_value(self.kept.title)
            self._must_compare = True
            self._show_view()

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
        is_awaited = self._asked[:1] == (document.state.model,)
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
        self.retry.setVisible(not problem)
        self._show_view()

    def _show_view(self) -> None:
        chosen = next(view for view in self._views if view.title == self.tabs.value)
        self._stack.setCurrentWidget(chosen if self.findings else self.absence)
        if self._must_compare and self.findings and self.kept.isEnabled():
            self._must_compare = False
            self.kept.comparison.run()

    def _forget(self) -> None:
        self.document.jobs.drop(self)
        self.findings, self._asked = None, ()
        self.notes.say("")
        self._wait()
