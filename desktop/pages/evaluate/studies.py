"""The questions that take time to answer, and so are answered on request."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import ClassVar

from PySide6.QtWidgets import QStackedWidget, QWidget

from desktop.jobs import Jobs
from desktop.loading import importing
from desktop.pages.evaluate import charts
from desktop.pages.evaluate.findings import Findings
from desktop.widgets.buttons import button
from desktop.widgets.chart import Chart, Draw
from desktop.widgets.layout import column, panel
from desktop.widgets.listing import Listing
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import Label
from dtengine.costs.prices import Costs
from dtengine.data.text import count_text
from dtengine.evaluation.comparison import Comparison, Entry
from dtengine.evaluation.plan import WITHOUT_EDITS, EvaluationPlan
from dtengine.evaluation.studies import OTHER_TREES, importance, learning_curve, stability
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.progress import Progress

_USUALLY = 0.7


@dataclass(frozen=True)
class Shown:
    """What a study found, ready for the screen."""

    sentence: str
    notes: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    lines: Sequence[Sequence[str]] = ()
    draw: Draw | None = None
    method: str = ""
    """How it was found, if there is more to say than the invitation did."""


class Study(QStackedWidget):
    title: ClassVar[str]
    question: ClassVar[str]
    method: ClassVar[str]
    icon: ClassVar[str]
    action: ClassVar[str]
    doing: ClassVar[str]

    def __init__(self, jobs: Jobs, *others: QWidget) -> None:
        super().__init__()
        self._jobs = jobs
        self._findings: Findings | None = None
        self.start = button(self.action, "This may take a while, and can be cancelled", self.run, "primary")
        self.invitation = EmptyState(self.icon, self.question, self.method, self.start, *others)
        self.sentence, self.notes = Label(look="heading", wrap=True), Label(look="muted", wrap=True)
        self.listing, self.chart = Listing(self.title), Chart(jobs)
        parts = (self.sentence, self.notes, self.listing, self.chart)
        card = panel(column(*parts, margins=16, grow=self.chart), "card")
        self.answer = panel(column(card, margins=16))
        self.addWidget(self.invitation)
        self.addWidget(self.answer)

    def study(self, findings: Findings, progress: Progress) -> Shown:
        """On a worker, so it must touch no widget."""
        raise NotImplementedError

    def show_findings(self, findings: Findings) -> None:
        self._findings = findings
        self.forget()

    def forget(self, problem: str = "") -> None:
        self._jobs.drop(self)
        self.invitation.say(self.question, problem or self.method)
        self.start.setEnabled(True)
        self.chart.plot(None)
        self.setCurrentWidget(self.invitation)

    def run(self) -> None:
        assert self._findings
        self.start.setEnabled(False)
        self.invitation.say(f"{self.doing}…", self.method)
        self._jobs.run(self, partial(self.study, self._findings), self._show, self.doing, self.forget)

    def _show(self, shown: Shown) -> None:
        self.sentence.setText(shown.sentence or self.question)
        self.notes.setText(" ".join([shown.method or self.method, *shown.notes]))
        self.listing.list_lines(shown.headings, shown.lines)
        self.listing.fit_height()
        self.listing.setVisible(bool(shown.lines))
        self.chart.plot(shown.draw)
        self.setCurrentWidget(self.answer)


class Importance(Study):
    title, icon = "Importance", "chart-bar-horizontal"
    action, doing = "Measure importance", "Measuring importance"
    question = "Which attributes does the tree lean on?"
    method = "Each attribute is shuffled in turn among the test rows, to see how much worse the tree does."

    def study(self, findings: Findings, progress: Progress) -> Shown:
        plan = findings.plan(progress)
        assert plan.model
        frame, tree = importance(plan, plan.model.tree, progress), plan.model.tree
        is_clear = (frame.low[:1] > 0).any() and findings.validation.beats_guess
        sentence = f"The tree leans most on “{frame.attribute[0]}”." if is_clear else ""
        tested = f"This tree tests {len(tree.tested):,} of {count_text(len(frame), 'input')}."
        notes = [tested]
        if not plan.is_blind(plan.model):
            notes.append(OTHER_TREES)
        if plan.drops_edits:
            notes.append(WITHOUT_EDITS)
        draw = partial(charts.importance, frame, findings.validation.scorecard, _scored_rows(plan))
        return Shown(sentence, tuple(notes), draw=draw)


class LearningCurve(Study):
    title, icon, action, doing = "Learning curve", "chart-line-up", "Draw the curve", "Trying fewer rows"
    question = "Would more rows help?"
    method = "The tree is grown from ever larger samples. If it still improves at the end, more should help."

    def study(self, findings: Findings, progress: Progress) -> Shown:
        plan = findings.plan(progress)
        frame, card = learning_curve(plan, progress), findings.validation.scorecard
        half, last = frame.loc[(frame.rows - frame.rows.max() / 2).abs().idxmin()], frame.iloc[-1]
        sentence = (
            f"Going from {half.rows:,.0f} to {last.rows:,.0f} rows took {card.name} "
            f"from {card.text(half.unseen)} to {card.text(last.unseen)}."
        )
        draw = partial(charts.learning_curve, frame, card, _scored_rows(plan))
        return Shown(sentence * (len(frame) > 1), (WITHOUT_EDITS,) * plan.is_edited, draw=draw)


class Stability(Study):
    title, icon, action, doing = "Stability", "shuffle", "Resample", "Resampling the top splits"
    question = "Would other rows give the same splits?"
    method = "The rows are resampled, to see how often each top split comes back."

    def study(self, findings: Findings, progress: Progress) -> Shown:
        plan = findings.plan(progress)
        assert plan.model
        frame = stability(plan.problem, plan.model, progress)
        if frame.empty:
            return Shown("The tree is a single leaf, so it has no split to check.")
        lines = []
        for each in frame.to_dict("records"):
            competitor = each["rival"] and f"{each['rival']} ({each['rival_share']:.0%})"
            lines.append(
                (each["split"], f"{each['recurs']:.0%}", each["thresholds"], competitor, each["where"])
            )
        steady = f"{(frame.recurs >= _USUALLY).sum()} of {len(frame)}"
        sentence = f"Top splits that recur in at least {_USUALLY:.0%} of resamples: {steady}."
        headings = ("Split", "Recurs", "Usual thresholds", "Otherwise", "Among")
        return Shown(sentence, (), headings, lines, partial(charts.recurrence, frame), frame.attrs["method"])


class Baselines(Study):
    title = question = "Is a tree enough?"
    icon, action, doing = "scales", "Try the other models", "Training the other models"
    method = (
        "A small neural network and a boosted ensemble, neither of them tuned, are scored on the same rows "
        "as the tree, to show what a readable model gives up."
    )

    def study(self, findings: Findings, progress: Progress) -> Shown:
        with importing():
            from dtengine.evaluation.baselines import compare_baselines
        return shown_comparison(compare_baselines(findings.plan(progress), progress), findings.state.costs)


def shown_comparison(comparison: Comparison, costs: Costs) -> Shown:
    cells = [_cells(comparison, entry, costs) for entry in comparison.entries]
    headings = tuple(sorted(dict.fromkeys(chain(*cells)), key=lambda heading: heading == "Remark"))
    lines = tuple(tuple(each.get(heading, "") for heading in headings) for each in cells)
    scored = [(each.name, each.validation) for each in comparison.entries if each.validation]
    named = [(name, found.headline) for name, found in scored if found.unseen]
    draw = partial(charts.scores, named, scored[0][1].scorecard) if named else None
    return Shown(comparison.verdict, comparison.notes, headings, lines, draw)


def _cells(comparison: Comparison, entry: Entry, costs: Costs) -> dict[str, str]:
    cells = {"Name": entry.name} | ({"Leaves": f"{entry.leaves:,}"} if entry.leaves else {})
    if found := entry.validation:
        score = found.headline
        cells |= {score.name: score.text(score.estimate.value), "95% interval": score.interval_text}
        if costs or found.target.error_costs is not None:
            cells["Cost per case"] = costs.text(found.mean_cost + found.mean_error_cost)
        if lead := comparison.lead_text(entry):
            cells[f"Against the {comparison.entries[0].name.lower()}"] = lead
    return cells | ({"Remark": entry.remark} if entry.remark else {})


def _scored_rows(plan: EvaluationPlan) -> str:
    has_leaked = plan.separate is None and preprocessing_leakage(plan.problem.inputs)
    return "rows that the bands have seen" if has_leaked else "unseen rows"
