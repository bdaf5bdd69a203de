"""A node's training rows beside rows that the tree did not learn from."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout

from desktop.canvas.colouring import by_error
from desktop.pages.tree.edit_controller import EditController
from desktop.pages.tree.sections import Section
from desktop.widgets.figures import percent_text
from desktop.widgets.layout import column
from desktop.widgets.text import ElidedLabel, Label, SectionHeading
from dtengine.data.text import count_text
from dtengine.edit.editor import TreeEditor
from dtengine.edit.unseen import NodeScores, training_scores, unseen_scores
from dtengine.evaluation.validation import Validation
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.objectives.regression import MEAN
from dtengine.tree.tree import Tree

_MOST_CLASSES = 4
_LINES = 3 + _MOST_CLASSES


class HeldOut(Section):
    errors_found = Signal(object, object)
    """A tree, and the scale that colours it by its error on unseen rows."""

    def __init__(self, bench: EditController) -> None:
        super().__init__()
        self._bench = bench
        self._shown: tuple[Tree, int] | None = None
        self._scored: tuple[TreeEditor | None, Validation | None] = None, None
        self._scores: tuple[Tree, list[NodeScores]] | None = None
        self.lines: list[list[str]] = []
        self.source = Label(look="small", wrap=True)
        self._cells = [[SectionHeading(), Label(look="small"), Label(look="small")]]
        self._cells += [[ElidedLabel(look="muted"), Label(), Label()] for _ in range(_LINES - 1)]
        grid = QGridLayout()
        grid.setColumnStretch(0, 1)
        grid.setHorizontalSpacing(16)
        for line, cells in enumerate(self._cells):
            for place, cell in enumerate(cells):
                if place:
                    cell.setAlignment(Qt.AlignmentFlag.AlignRight)
                grid.addWidget(cell, line, place)
        self.setLayout(column(grid, self.source))
        bench.changed.connect(self._score)

    def show_node(self, tree: Tree, node: int) -> None:
        self._shown = tree, node
        self._describe()

    def _score(self) -> None:
        shaper, built, jobs = self._bench.shaper, self._bench.document.built, self._bench.document.jobs
        validation = built.validation if built else None
        if (shaper, validation) != self._scored:
            self._scored, self._scores = (shaper, validation), None
            jobs.drop(self)
            if shaper:
                jobs.run(
                    self, lambda _: _scores(shaper, validation), partial(self._arrive, shaper.model.tree)
                )
        self._describe()

    def _arrive(self, tree: Tree, scores: list[NodeScores]) -> None:
        self._scores = tree, scores
        if len(scores) > 1:
            text = tree.target.error_text if tree.target.is_numeric else percent_text
            self.errors_found.emit(tree, by_error(tree, scores[1].errors, text))
        self._describe()

    def _describe(self) -> None:
        if self._shown is None:
            return
        (tree, node), (shaper, validation) = self._shown, self._scored
        scores = self._scores[1] if self._scores and self._scores[0] is tree else []
        is_aside = bool(shaper and shaper.problem.test_rows and shaper.model.holdout_fingerprint)
        columns = [_figures(tree, node, each, is_aside) for each in scores]
        heads = ["Training", "Kept aside" if is_aside else "Held out"]
        self.lines = [["HOW IT DOES", *heads[: len(columns)]]]
        self.lines += [[name, *(each[name] for each in columns)] for name in (columns[0] if columns else ())]
        for cells, texts in zip(self._cells, self.lines + [[]] * _LINES, strict=False):
            for cell, text in zip(cells, [*texts, "", "", ""], strict=False):
                cell.setText(text)
                cell.setVisible(bool(text))
        self.source.setText(self._source(validation, is_aside) if scores else "")

    def _source(self, validation: Validation | None, is_aside: bool) -> str:
        document = self._bench.document
        if validation is None:
            return "Checking on unseen rows…" if document.is_validating else "No rows have been held out."
        if document.tree and (leak := preprocessing_leakage(document.tree.inputs)):
            return f"No row is unseen, since {leak}."
        if not validation.unseen:
            return "No row is unseen, since the hand edits were made with all of them in view."
        if is_aside:
            return "The rows kept aside had no part in growing, pruning or shaping this tree."
        return (
            f"Each held-out row was predicted by a tree that the same method grew without it "
            f"({validation.scheme}). That tree may differ from this one."
        )


def _scores(shaper: TreeEditor, validation: Validation | None) -> list[NodeScores]:
    training = training_scores(shaper.tree)
    return [training, unseen_scores(shaper, validation)] if validation and validation.unseen else [training]


def _figures(tree: Tree, node: int, scores: NodeScores, by_class: bool) -> dict[str, str]:
    count, error, target = scores.counts[node], scores.errors[node], tree.target
    figures = {"Rows": count_text(count)}
    if target.is_numeric:
        figures["Mean"] = target.text(scores.stats[node, MEAN]) if count else "–"
        return figures | {"RMSE": target.error_text(error) if count else "–"}
    for code in np.sort(np.argsort(-tree.nodes.stats[node], kind="stable")[: _MOST_CLASSES * by_class]):
        figures[f"   {target.text(code)}"] = count_text(scores.stats[node, code])
    right = f"{count_text(count * (1 - error))} ({percent_text(1 - error)})" if count else "–"
    return figures | {"Predicted right": right}
