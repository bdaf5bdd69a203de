"""The questions that take time to answer, and so are answered on request."""

from functools import partial
from typing import ClassVar

from PySide6.QtWidgets import QStackedWidget

from desktop.jobs import Jobs
from desktop.loading import importing
from desktop.pages.evaluate import charts
from desktop.pages.evaluate.findings import Findings
from desktop.pages.evaluate.standings import Shown, shown_standings
from desktop.widgets.buttons import button
from desktop.widgets.chart import Chart
from desktop.widgets.layout import column, panel
from desktop.widgets.listing import Listing
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import Label
from dtengine.data.text import count_text, share_text
from dtengine.evaluation.importance import OTHER_TREES, importance
from dtengine.evaluation.leakage import peek
from dtengine.evaluation.learning_curve import learning_curve
from dtengine.evaluation.plan import WITHOUT_EDITS, EvaluationPlan
from dtengine.evaluation.stability import stability
from dtengine.progress import Progress

_USUALLY = 0.7


class Study(QStackedWidget):
    title: ClassVar[str]
    question: ClassVar[str]
    method: ClassVar[str]
    icon: ClassVar[str]
    action: ClassVar[str]
    doing: ClassVar[str]

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._findings: Findings | None = None
        self.start = button(
            self.action, "This may take a while, and can be cancelled", self._start, "primary"
        )
        self.invitation = EmptyState(self.icon, self.question, self.method, self.start)
        self.sentence, self.notes = Label(look="heading", wrap=True), Label(look="muted", wrap=True)
        self.listing, self.chart = Listing(self.title), Chart(jobs)
        card = panel(
            column(self.sentence, self.notes, self.listing, self.chart, margins=16, grow=self.chart), "card"
        )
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

    def _start(self) -> None:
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
    title, icon, action, doing = (
        "Importance",
        "chart-bar-horizontal",
        "Measure importance",
        "Measuring importance",
    )
    question = "Which attributes does the tree lean on?"
    method = "Each attribute is shuffled in turn among the test rows, to see how much worse the tree does."

    def study(self, findings: Findings, progress: Progress) -> Shown:
        trial = findings.trial(progress)
        assert trial.model
        frame, tree = importance(trial, trial.model.tree, progress), trial.model.tree
        sentence = f"The tree leans most on “{frame.attribute[0]}”." if (frame.low[:1] > 0).any() else ""
        tested = f"This tree tests {len(tree.tested):,} of {count_text(len(frame), 'input')}."
        notes = (
            tested,
            *[OTHER_TREES] * (not trial.is_blind(trial.model)),
            *[WITHOUT_EDITS] * trial.drops_edits,
        )
        return Shown(
            sentence, notes, draw=partial(charts.importance, frame, tree.target, _scored_rows(trial))
        )


class LearningCurve(Study):
    title, icon, action, doing = "Learning curve", "chart-line-up", "Draw the curve", "Trying fewer rows"
    question = "Would more rows help?"
    method = "The tree is grown from ever larger samples. If it still improves at the end, more should help."

    def study(self, findings: Findings, progress: Progress) -> Shown:
        trial = findings.trial(progress)
        frame, target = learning_curve(trial, progress), trial.problem.target
        half, last = frame.loc[(frame.rows - frame.rows.max() / 2).abs().idxmin()], frame.iloc[-1]
        measure, text = ("RMSE", target.error_text) if target.is_numeric else ("accuracy", share_text)
        sentence = (
            f"Going from {half.rows:,.0f} to {last.rows:,.0f} rows took {measure} "
            f"from {text(half.unseen)} to {text(last.unseen)}."
        )
        draw = partial(charts.learning_curve, frame, target, _scored_rows(trial))
        return Shown(sentence * (len(frame) > 1), (WITHOUT_EDITS,) * trial.is_edited, draw=draw)


class Stability(Study):
    title, icon, action, doing = "Stability", "shuffle", "Resample", "Resampling the top splits"
    question = "Would other rows give the same splits?"
    method = "The rows are resampled, to see how often each top split comes back."

    def study(self, findings: Findings, progress: Progress) -> Shown:
        trial = findings.trial(progress)
        assert trial.model
        frame = stability(trial.problem, trial.model, progress)
        if frame.empty:
            return Shown("The tree is a single leaf, so it has no split to check.")
        lines = tuple(
            (
                each["split"],
                f"{each['recurs']:.0%}",
                each["thresholds"],
                each["rival"] and f"{each['rival']} ({each['rival_share']:.0%})",
                each["where"],
            )
            for each in frame.to_dict("records")
        )
        steady = f"{(frame.recurs >= _USUALLY).sum()} of {len(frame)}"
        sentence = f"Top splits that recur in at least {_USUALLY:.0%} of resamples: {steady}."
        headings = ("Split", "Recurs", "Usual thresholds", "Otherwise", "Among")
        return Shown(sentence, (), headings, lines, partial(charts.recurrence, frame), frame.attrs["method"])


class Rivals(Study):
    title = question = "Is a tree enough?"
    icon, action, doing = "scales", "Try the other models", "Training the other models"
    method = (
        "A small neural network and a boosted ensemble, neither of them tuned, are scored on the same rows "
        "as the tree, to show what a readable model gives up."
    )

    def study(self, findings: Findings, progress: Progress) -> Shown:
        with importing():
            from dtengine.evaluation.baselines import rivals
        return shown_standings(rivals(findings.trial(progress), progress), findings.state.costs)


def _scored_rows(trial: EvaluationPlan) -> str:
    has_peeked = trial.separate is None and peek(trial.problem.inputs)
    return "rows that the bands have seen" if has_peeked else "unseen rows"
