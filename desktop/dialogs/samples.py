"""Best of several samples: the trees side by side, and one of them kept."""

import math
from dataclasses import asdict, replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QDialog, QGridLayout, QWidget

from desktop.dialogs.sample_card import CARD_SIZE, SampleCard, Sketch
from desktop.document.document import Document
from desktop.document.state import State
from desktop.widgets.buttons import button
from desktop.widgets.inputs import NumberBox
from desktop.widgets.layout import STRETCH, column, panel, row, scrolling, stack
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import Label
from dtengine.evaluation.best_sample import SAMPLES, SHARES, SampleTrees, best_of_samples
from dtengine.progress import Progress

_JOB = "samples"
_ACROSS, _GAP, _MARGIN = 5, 10, 16
_USUAL_PERCENT, _FEWEST_ROWS = 10, 10
_ABOUT = "Where the trees agree, the pattern is stable. Point at one to read it, and click the one to keep."


class SamplesDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Best of several samples")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document, self._draw = document, 0
        self.trees: SampleTrees | None = None
        self.cards = QButtonGroup(self)
        self.count = NumberBox("How many samples to draw", SAMPLES.low, SAMPLES.high)
        self.percent = NumberBox(
            "The share of all rows in each sample", 100 * SHARES.low, 100 * SHARES.high, 5, 2
        )
        self.percent.setSuffix("%")
        self.count.setValue(_ACROSS)
        self.percent.setValue(
            min(max(_USUAL_PERCENT, math.ceil(100 * _FEWEST_ROWS / len(document.state.table))), 50)
        )
        self.again = button("Draw again", "Draw other samples of the same size", self._draw_again)
        self.keep = button(
            "Keep",
            "Make this the tree of every page. Undo brings back the present one.",
            self._keep,
            "primary",
        )
        self.summary = Label(look="small", wrap=True)
        self.stand_in, self._gallery = EmptyState("copy"), scrolling(QWidget())
        self._body = stack(self.stand_in, self._gallery)
        self._lay_out()
        self.count.valueChanged.connect(self._grow)
        self.percent.valueChanged.connect(self._grow)
        self.cards.idToggled.connect(lambda: self.keep.setText(f"Keep sample {self.cards.checkedId() + 1}"))
        self.finished.connect(lambda: document.jobs.drop(_JOB))
        self._grow()

    def _lay_out(self) -> None:
        cancel = button("Cancel", "Keep the present tree", self.reject)
        for each in (self.again, cancel, self.keep):
            each.setAutoDefault(False)  # Enter in a number box must not keep a tree.
        sizes = row(
            Label("Samples", "muted"),
            self.count,
            8,
            Label("Rows in each", "muted"),
            self.percent,
            8,
            self.again,
            STRETCH,
        )
        top = column(
            Label("Best of several samples", "heading"),
            Label(_ABOUT, "muted", wrap=True),
            2,
            sizes,
            margins=_MARGIN,
        )
        bottom = row(self.summary, cancel, self.keep, margins=_MARGIN, grow=self.summary)
        self.setLayout(
            column(panel(top, "top"), self._body, panel(bottom, "bottom"), spacing=0, grow=self._body)
        )
        self.setMinimumSize(_ACROSS * (CARD_SIZE[0] + _GAP) + 2 * _MARGIN + 4, 480)

    def _draw_again(self) -> None:
        self._draw += 1
        self._grow()

    def _grow(self) -> None:
        self._explain("Growing the trees…", "Each is grown on its own sample, and scored on the other rows.")
        work = partial(
            _grown, self._document.state, int(self.count.value()), self.percent.value() / 100, self._draw
        )
        stopped = partial(self._explain, "No trees were grown")
        self._document.jobs.run(_JOB, work, self._show, "Growing a tree on each sample", stopped)

    def _explain(self, title: str, advice: str) -> None:
        self.trees = None
        self.stand_in.say(title, advice or "The work was stopped. Draw again to start it.")
        self._body.setCurrentWidget(self.stand_in)
        self.summary.clear()
        self.keep.setEnabled(False)

    def _show(self, grown: tuple[SampleTrees, list[Sketch]]) -> None:
        trees, sketches = grown
        for card in self.cards.buttons():
            self.cards.removeButton(card)
        grid, best = QGridLayout(), trees.best
        grid.setSpacing(_GAP)
        for index, (trial, sketch) in enumerate(zip(trees.trials, sketches, strict=True)):
            card = SampleCard(index + 1, trial, sketch, index == best)
            self.cards.addButton(card, index)
            grid.addWidget(card, *divmod(index, _ACROSS))
        self._gallery.setWidget(
            panel(
                column(STRETCH, row(STRETCH, grid, STRETCH, spacing=0), STRETCH, margins=(0, _GAP, 0, _GAP)),
                "canvas",
            )
        )
        self._body.setCurrentWidget(self._gallery)
        self.cards.button(best).setChecked(True)
        self.trees = trees
        self.summary.setText(trees.summary)
        self.keep.setEnabled(True)

    def _keep(self) -> None:
        if self.trees:
            index = self.cards.checkedId()
            self._document.edit(f"Keep the tree of sample {index + 1}", partial(_kept, self.trees, index))
            self._document.show_page("Tree")
            self.accept()


def _grown(
    state: State, count: int, share: float, draw: int, progress: Progress
) -> tuple[SampleTrees, list[Sketch]]:
    assert state.target is not None
    settings = asdict(state.settings)
    trees = best_of_samples(
        state.table, state.target, count, share, draw=draw, costs=state.costs, progress=progress, **settings
    )
    return trees, [Sketch.of(trial.tree) for trial in trees.trials]


def _kept(trees: SampleTrees, index: int, state: State, _: Progress) -> State:
    """The settings now keep the same rows aside, so that every later check of this tree is on those."""
    return replace(
        state,
        settings=trees.problem.asked,
        model=trees.trials[index].model,
        validation=trees.validation(index),
    )
