"""A node's training rows beside rows that the tree did not learn from."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout

from desktop.canvas.colouring import by_error
from desktop.canvas.presenters import MOST_CLASSES_SCORED, presenter_of
from desktop.pages.tree.edit_controller import EditController
from desktop.pages.tree.sections import Section
from desktop.widgets.layout import column
from desktop.widgets.text import ElidedLabel, Label, SectionHeading
from dtengine.data.text import count_text
from dtengine.edit.editor import TreeEditor
from dtengine.edit.unseen import NodeScores, training_scores, unseen_scores
from dtengine.evaluation.validation import Validation
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.tree.tree import Tree

_LINES = 3 + MOST_CLASSES_SCORED


class HeldOut(Section):
    errors_found = Signal(object, object)
    """A tree, and the scale that colours it by its error on unseen rows."""

    def __init__(self, controller: EditController) -> None:
        super().__init__(controller)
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

    def refresh(self) -> None:
        editor, built, jobs = self._controller.editor, self._document.built, self._document.jobs
        validation = built.validation if built else None
        if (editor, validation) != self._scored:
            self._scored, self._scores = (editor, validation), None
            jobs.drop(self)
            if editor:
                arrive = partial(self._arrive, editor.model.tree)
                jobs.run(self, lambda _: _scores(editor, validation), arrive)
        super().refresh()

    def _arrive(self, tree: Tree, scores: list[NodeScores]) -> None:
        self._scores = tree, scores
        if len(scores) > 1:
            self.errors_found.emit(tree, by_error(tree, scores[1].errors, presenter_of(tree).error_text))
        self.refresh()

    def describe(self, tree: Tree, node: int) -> None:
        editor, validation = self._scored
        scores = self._scores[1] if self._scores and self._scores[0] is tree else []
        is_aside = bool(editor and editor.problem.test_rows and editor.model.holdout_fingerprint)
        columns = [
            {"Rows": count_text(each.counts[node])} | presenter_of(tree).scores(node, each, is_aside)
            for each in scores
        ]
        heads = ["Training", "Kept aside" if is_aside else "Held out"]
        self.lines = [["HOW IT DOES", *heads[: len(columns)]]]
        self.lines += [[name, *(each[name] for each in columns)] for name in (columns[0] if columns else ())]
        for cells, texts in zip(self._cells, self.lines + [[]] * _LINES, strict=False):
            for cell, text in zip(cells, [*texts, "", "", ""], strict=False):
                cell.show_text(text)
        self.source.setText(self._source(validation, is_aside) if scores else "")

    def _source(self, validation: Validation | None, is_aside: bool) -> str:
        document = self._document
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


def _scores(editor: TreeEditor, validation: Validation | None) -> list[NodeScores]:
    training = training_scores(editor.tree)
    return [training, unseen_scores(editor, validation)] if validation and validation.unseen else [training]
