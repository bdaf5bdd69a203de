"""The Segments page: the leaves ranked, the cut-off between them and its profit, and the rules as tabs."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt

from desktop.document import policy_edits
from desktop.document.document import Document
from desktop.document.state import State, connected
from desktop.pages.page import Page
from desktop.pages.segments.curves import CurveChart
from desktop.pages.segments.measures import MeasureDialog
from desktop.pages.segments.rules import RulesTab
from desktop.pages.segments.table import SegmentsModel, SegmentsView
from desktop.pages.segments.taking import SegmentCommands
from desktop.pages.segments.worths import WorthsCard
from desktop.widgets.buttons import Segments, button
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import GAP, STRETCH, CardSplitter, column, panel, row, stack
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import ElidedLabel, Label, SectionHeading
from dtengine.decide import wording
from dtengine.decide.charts import curves
from dtengine.decide.decision import Decision
from dtengine.decide.evidence import Evidence
from dtengine.decide.ranking import class_names
from dtengine.progress import Progress

_TABS = (
    ("segments", "Segments", "The leaves from the highest rate down, with a cut-off and its profit"),
    ("tree", "Tree's rules", "One rule for each leaf"),
    ("pruned", "Pruned list", "Drop the conditions and rules that do not help, and put the rest in order"),
)
_NO_WORTHS = "Profit needs a worth for each outcome: a number, or a formula such as −0.68 × amount."


class SegmentsPage(Page):
    uses = ("model", "validation", "validated", "policy")
    needs_tree = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.decision: Decision | None = None
        """As the document has it. While the cut-off is dragged, the table's model has another."""
        self._evidence: Evidence | None = None
        self._evidence_of: tuple[object, ...] = ()
        self.tabs, self.model = Segments(_TABS), SegmentsModel()
        self.lift = button("Lift", "Switch between the gains curve and the lift curve", self._plot, "link")
        self.lift.setCheckable(True)
        self.rules, self.view = RulesTab(document, self.tabs), SegmentsView(self.model)
        self.commands, self.worths = SegmentCommands(document, self.view, self.model), WorthsCard(document)
        self.gains, self.profit = CurveChart(document.jobs), CurveChart(document.jobs)
        self.sentence, self.basis = ElidedLabel(look="heading"), ElidedLabel(look="small")
        self.event_choice = Choice("The class whose rate ranks the segments", characters=9)
        self.measure = button("Add a measure", "Sum up another column for each segment", self._add_measure)
        self.copy = button("Copy or save ▾", "The table, or the selected segment's WHERE clause or rows")
        self.copy.setMenu(self.commands.menu)
        self.ks, self._no_worths = Label(look="small"), Label(_NO_WORTHS, "muted", wrap=True)
        self.price = button(
            "Say what a case is worth", "Go to the first worth", self.worths.start_typing, "link"
        )
        self._titles = SectionHeading(), SectionHeading()
        self._stand_in = EmptyState("list-bullets")
        self._lay_out()
        self.first_focus = self.view
        self.tabs.chosen.connect(self._show_tab)
        self.event_choice.chosen.connect(
            lambda name: document.edit("Rank by another class", policy_edits.set_event(name))
        )
        self.worths.best_wanted.connect(partial(self._find, "Use the best cut-off", True))
        self.worths.capacity_given.connect(partial(self._find, "Fill the capacity", False))
        for source in (self.view, self.gains, self.profit):
            source.dragged.connect(self._drag)
            source.dropped.connect(self._drop)
        document.opened.connect(partial(self._stop, ""))
        document.refused.connect(self._follow)
        document.changed.connect(self._enable)

    def refresh(self, state: State) -> None:
        assert state.model
        evidence_of = (state.table, state.model.tree.nodes, state.validation)
        evidence, shown = self._evidence if evidence_of == self._evidence_of else None, self.decision
        policy = policy_edits.policy_of(state)
        if evidence and shown and replace(shown.policy, cut_off=policy.cut_off) == policy:
            self.document.jobs.drop(self)
            self.decision = shown.following(state.tree(), policy)
            self._follow()
            return

        is_counted = connected(state) is not None  # Then the worths are part of the evidence.

        def work(progress: Progress) -> tuple[Evidence, Decision]:
            found = evidence if evidence and not is_counted else state.evidence(progress)
            return found, Decision.of(found, policy).following(state.tree(), policy)

        self.document.jobs.run(
            self, work, partial(self._show, evidence_of), "Counting the segments" * is_counted, self._stop
        )
        self._enable()

    def _lay_out(self) -> None:
        self._events = panel(row(Label("Rate of", "muted"), self.event_choice))
        self._tools = panel(row(self._events, self.measure, self.copy))
        self._no_worths.setAlignment(Qt.AlignmentFlag.AlignCenter)
        invitation = column(STRETCH, self._no_worths, row(STRETCH, self.price, STRETCH), STRETCH, spacing=2)
        self._profit = stack(panel(invitation), self.profit)
        tops = row(self._titles[0], self.ks, self.lift, grow=self._titles[0]), row(self._titles[1])
        self._titles[1].setMinimumHeight(self.lift.sizeHint().height())
        charts = row(spacing=GAP)
        for heading, chart in zip(tops, (self.gains, self._profit), strict=True):
            card = column(heading, chart, margins=(12, 6, 12, 4), spacing=0, grow=chart)
            charts.addWidget(panel(card, "card"), 1)
        beneath = row(charts, self.worths, spacing=GAP, grow=charts)
        beneath.setStretchFactor(self.worths, 1)
        cards = panel(beneath)
        table = panel(column(self.view, margins=4), "card")
        split = CardSplitter("segments", Qt.Orientation.Vertical, {table: 58, cards: 42})
        words = column(self.sentence, self.basis, spacing=1)
        self._segments = panel(column(words, split, margins=(16, 8, 16, GAP), grow=split), "canvas")
        self._body = stack(self._stand_in, self._segments, self.rules)
        top = panel(row(self.tabs, STRETCH, self._tools, margins=(16, 6, 16, 6)), "top")
        self.setLayout(column(top, self._body, spacing=0, grow=self._body))
        self._stop("")

    def _show_tab(self) -> None:
        is_own = self.tabs.value == "segments"
        self._body.setCurrentWidget(
            (self._segments if self.decision else self._stand_in) if is_own else self.rules
        )
        self._tools.setVisible(is_own and self.decision is not None)

    def _stop(self, problem: str) -> None:
        self.decision = self._evidence = None
        self._stand_in.say("No segments to show" if problem else "Ranking the segments…", problem)
        self._show_tab()

    def _show(self, evidence_of: tuple[object, ...], found: tuple[Evidence, Decision]) -> None:
        self._evidence_of, (self._evidence, decision) = evidence_of, found
        self.decision, segments = decision, decision.segments
        self.model.show(decision)
        self.event_choice.offer({name: name for name in class_names(segments.tree)})
        self.event_choice.set_value(segments.event_name)
        self._events.setVisible(segments.event is not None)
        self.lift.setVisible(segments.has_total)
        self.ks.show_text(f"KS {decision.ks:.2f}" if segments.event is not None and decision.ks >= -1 else "")
        self._show_tab()
        self._follow()

    def _follow(self) -> None:
        """Show the document's cut-off and actions."""
        if decision := self.decision:
            self._mark(decision)
            self._plot()
            self.worths.show_decision(decision)
            self._enable()

    def _mark(self, decision: Decision) -> None:
        has_moved = self.model.decision is not None and self.model.decision.cut != decision.cut
        self.model.follow(decision)
        self.sentence.setText(wording.sentence(decision))
        self.basis.setText(f"{wording.basis(decision)} {wording.order_note(decision.segments)}".strip())
        self.view.viewport().update()
        if has_moved:
            self.view.show_cut_off()
        for chart in (self.gains, self.profit):
            chart.mark(decision.cut)

    def _plot(self) -> None:
        assert self.decision
        found = curves(self.decision)
        shown = found.get("lift" if self.lift.isChecked() else "gains") or found["mean"], found.get("profit")
        self.lift.setText("Gains" if self.lift.isChecked() else "Lift")
        for chart, title, curve in zip((self.gains, self.profit), self._titles, shown, strict=True):
            chart.show_curve(curve, self.decision.cut)
            title.say(curve.title if curve else "Profit")
        self._profit.setCurrentIndex("profit" in found)

    def _enable(self) -> None:
        """The best cut-off waits for the unseen rows."""
        document = self.document
        is_present = document.has_rows and document.built is document.state
        for control in (self.worths, self.measure, self.event_choice):
            control.setEnabled(is_present)
        is_checked = is_present and self._evidence_of[2:] == (document.state.validation,)
        self.worths.best.setEnabled(is_checked and not document.is_validating)

    def _drag(self, cut: int) -> None:
        if self.decision and self.model.decision and cut != self.model.decision.cut:
            self._mark(self.decision.at(cut))

    def _drop(self) -> None:
        if self.decision and (held := self.model.decision) and held is not self.decision:
            self.document.edit("Move the cut-off", policy_edits.move_cut_off(self.decision, held.cut))

    def _find(self, label: str, is_best: bool) -> None:
        if self._evidence:
            pick = partial(
                Decision.best if is_best else Decision.within, capacity=self.worths.capacity.value() / 100
            )
            self.document.edit(label, policy_edits.find_cut_off(self._evidence, pick))

    def _add_measure(self) -> None:
        if self._evidence:
            MeasureDialog(self.document, self._evidence, self).open()
