"""The parts of the inspector that describe the selected node: its rule, bar, facts, scores and rows."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from desktop.canvas.legend import paint_swatch
from desktop.canvas.palette import Type, paint_bar
from desktop.canvas.presenters import Fact, Presenter, presenter_of
from desktop.canvas.presenters.classes import MOST_CLASSES_SCORED
from desktop.canvas.presenters.numbers import quartile_facts
from desktop.canvas.presenters.presenter import ClassLine
from desktop.document.state import Focus, connected
from desktop.pages.tree.edit_controller import Edit, EditController
from desktop.theme.colours import colours
from desktop.widgets.buttons import button
from desktop.widgets.chart import ChartWidget
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.text import ElidedLabel, Label, SectionHeading, plain_tip, told_apart
from dtengine.data.table import Table
from dtengine.data.text import count_text, rounded_count, share_text
from dtengine.edit.editor import TreeEditor
from dtengine.evaluation.unseen import NodeScores, UnseenFigures, training_scores, unseen_figures
from dtengine.evaluation.validation import Validation
from dtengine.grow.tally import quartiles
from dtengine.kernels.compiled import Floats
from dtengine.learners.leakage import preprocessing_leakage
from dtengine.tree.conditions import rule_text
from dtengine.tree.outline import cut_reason
from dtengine.tree.tree import Tree

_CATEGORIES_LISTED, _CATEGORIES_IN_TIP = 6, 100
_MOST_FACTS = 7
_ROW_PAGES = {
    "Data": ("Show these rows", "List the rows that reach this node"),
    "Tables": ("Tables for these rows", "Count the rows that reach this node by other attributes"),
}
_CATEGORIES_IN_ROUTE = 3
_BAR_HEIGHT, _LINE_HEIGHT, _GAP = 12, 21, 6
_MOST_LISTED, _LETTERS_IN_LINE = 6, 24
_SCORE_LINES = 3 + MOST_CLASSES_SCORED


class Section(QWidget):
    """Calls `describe` for each node that is selected, and again whenever the controller has news."""

    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self._controller, self._document = controller, controller.document
        self._tree: Tree | None = None
        self._node = 0
        controller.changed.connect(self.refresh)

    def describe(self, tree: Tree, node: int) -> None:
        """Anything slow goes through the document's jobs."""
        raise NotImplementedError

    def show_node(self, tree: Tree, node: int) -> None:
        self._tree, self._node = tree, node
        self.describe(tree, node)

    def refresh(self) -> None:
        if self._tree is not None:
            self.describe(self._tree, self._node)

    def _edit(self, label: str, edit: Edit) -> None:
        if self._tree is not None:
            self._controller.edit(label, self._tree, edit)


class FactList(QWidget):
    def __init__(self, most: int = _MOST_FACTS) -> None:
        super().__init__()
        self.facts: list[Fact] = []
        self._lines = [(Label(look="muted"), Label(wrap=True)) for _ in range(most)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        grid.setVerticalSpacing(4)
        for position, (name, value) in enumerate(self._lines):
            name.setAlignment(Qt.AlignmentFlag.AlignTop)
            value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
            value.setMinimumWidth(1)
            grid.addWidget(name, position, 0)
            grid.addWidget(value, position, 1)

    def list_facts(self, facts: list[Fact]) -> None:
        self.facts = facts
        for position, labels in enumerate(self._lines):
            fact = facts[position] if position < len(facts) else Fact("", "", "")
            for label, text in zip(labels, fact[:2], strict=True):
                label.setText(text)
                label.setToolTip(plain_tip(f"{fact.name}: {fact.value}\n{fact.tip}"))
                label.setVisible(bool(fact.name))


class Summary(Section):
    def __init__(self, controller: EditController) -> None:
        super().__init__(controller)
        self.heading, self.distribution, self.figures = SectionHeading(), Distribution(), FactList()
        self.rule, self.pruning = Label(look="strong", wrap=True), Label(look="small", wrap=True)
        self.rule.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.rule.setMinimumWidth(1)  # or one long word would widen the inspector
        self.lead, self.interval = Label(look="title"), ElidedLabel(look="muted")
        self.interval.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self._leading = panel(row(self.lead, column(self.interval, margins=(0, 0, 0, 5)), STRETCH))
        parts = (self.heading, self.rule, self._leading, self.distribution, self.figures, self.pruning)
        self.setLayout(column(*parts, spacing=5))
        self._asked: TreeEditor | None = None
        self._quartiles: tuple[Tree, Floats] | None = None
        self._unseen: tuple[Tree, UnseenFigures | None] | None = None

    def show_unseen(self, tree: Tree, unseen: UnseenFigures | None) -> None:
        self._unseen = tree, unseen
        super().refresh()

    def refresh(self) -> None:
        editor = self._controller.editor
        if editor is not self._asked:
            self._asked = editor
            self._document.jobs.drop(self)
            if editor and presenter_of(editor.tree).needs_quartiles:
                arrive = partial(self._arrive, editor.model.tree)
                self._document.jobs.run(self, lambda _: quartiles(editor.tree, editor.problem), arrive)
        super().refresh()

    def _arrive(self, tree: Tree, found: Floats) -> None:
        self._quartiles = tree, found
        self.refresh()

    def _quartile_facts(self, tree: Tree, node: int) -> list[Fact]:
        if (
            self._quartiles is None
            or self._quartiles[0] is not tree
            or np.isnan(self._quartiles[1][node]).any()
        ):
            return []
        return quartile_facts(tree.target, self._quartiles[1][node])

    def describe(self, tree: Tree, node: int) -> None:
        conditions = tree.conditions(node)
        kind = " · root" if node == 0 else " · leaf" * bool(tree.shape.is_leaf[node])
        lock = " · locked" if tree.nodes.locked[node] else ""
        self.heading.say(f"Node {node}{kind}{lock}")
        self.rule.setText("\nand ".join(each.text(_CATEGORIES_LISTED) for each in conditions) or "All rows")
        self.rule.setToolTip(plain_tip("\n".join(each.text(_CATEGORIES_IN_TIP) for each in conditions)))
        self.distribution.show_node(tree, node)
        editor = self._controller.editor  # only the rows say what their weights are worth
        ess_per_weight = editor.problem.ess_per_weight if editor else 1.0
        if self._document.built and (large := connected(self._document.built)):
            ess_per_weight = large.ess_per_weight or ess_per_weight
        lead = presenter_of(tree).lead(node, ess_per_weight)
        self._leading.setVisible(lead is not None)
        if lead:
            self.lead.setText(lead.value)
            self.interval.setText(lead.name)
            self._leading.setToolTip(plain_tip(lead.tip))
        unseen = self._unseen[1] if self._unseen and self._unseen[0] is tree else None
        self.figures.list_facts(
            [_prediction(tree, node)] * (not lead)
            + (presenter_of(tree).unseen_facts(node, unseen) if unseen else [])
            + _node_facts(tree, node, ess_per_weight)
            + self._quartile_facts(tree, node)
        )
        why_cut = cut_reason(tree.nodes.cut[node], tree.nodes.cut_figure[node])
        self.pruning.show_text(" ".join(filter(None, (presenter_of(tree).remark(node), why_cut))))


class Routes(Section):
    def __init__(self, controller: EditController) -> None:
        super().__init__(controller)
        self.heading, self.routes = SectionHeading(), FactList()
        self.setLayout(column(self.heading, self.routes))

    def describe(self, tree: Tree, node: int) -> None:
        split = tree.split_at(node)
        self.setVisible(split is not None)
        if split:
            self.heading.say("Other values of", split.attribute.name)
            self.routes.list_facts(_route_facts(tree, node))


class RowButtons(Section):
    """They put the node's rows in focus, and open a page on them."""

    def __init__(self, controller: EditController) -> None:
        super().__init__(controller)
        self.buttons = {name: button(*words, partial(self._open, name)) for name, words in _ROW_PAGES.items()}
        self.setLayout(row(*self.buttons.values(), spacing=6))

    def describe(self, tree: Tree, node: int) -> None:
        """While a new tree is on its way, the one on screen may not be of the present rows."""
        model = self._document.state.model
        self.setEnabled(bool(model and model.tree is tree))

    def _open(self, page: str) -> None:
        assert self._tree is not None
        document, table, tree, node = self._document, self._document.state.table, self._tree, self._node

        def arrive(focus: Focus | None) -> None:
            if document.state.table is table:
                document.set_focus(focus)
                document.show_page(page)

        document.jobs.run(self, lambda _: _focus_on(tree, node, table), arrive, "Finding the node's rows")


def _focus_on(tree: Tree, node: int, table: Table) -> Focus | None:
    if node == 0:
        return None
    positions, _ = tree.route(table).reaching(node, tree.shape)
    # Rows without an answer are not in the node's counts.
    answered = positions[~table[tree.target.name].missing[positions]]
    return Focus(rule_text(tree.conditions(node), _CATEGORIES_LISTED), table.take(answered))


def _prediction(tree: Tree, node: int) -> Fact:
    if tree.shape.is_leaf[node]:
        return Fact("Predicts", tree.summary.prediction(node), "What the tree predicts here")
    return Fact(
        "Would predict", tree.summary.prediction(node), "What the tree would predict if it stopped here"
    )


def _node_facts(tree: Tree, node: int, ess_per_weight: float) -> list[Fact]:
    count = tree.counts[node]
    share = share_text(count / tree.counts[0]).replace(".0%", "%")
    support = f"{tree.target.size_text(rounded_count(count))} · {share}"
    facts = [
        Fact("Support", support, "The training rows that reach this node, and their share of all"),
        *presenter_of(tree).facts(node, ess_per_weight),
    ]
    if tree.costs:
        cost = f"{tree.costs.text(tree.costs_to_reach[node])} per case"
        facts.append(Fact("Cost to reach", cost, "What a case has paid for the tests above this node"))
    return facts


def _route_facts(tree: Tree, node: int) -> list[Fact]:
    """Where a split sends the values that its branches do not name."""
    split, children = tree.split_at(node), tree.shape.children(node)
    if split is None:
        return []

    def branch_text(branch: int) -> str:
        condition = tree.branch_condition(children[branch])
        if split.groups:
            condition = next(c for c in tree.conditions(children[branch]) if c.attribute is split.attribute)
        if not condition.codes and (split.groups or condition.above >= condition.up_to):
            return "have their own branch"
        label = replace(condition, shows_missing=False).label(_CATEGORIES_IN_ROUTE)
        return f"go with {' '.join(label.split())}"

    missing = "go down every branch" if split.missing_branch is None else branch_text(split.missing_branch)
    tip = f"Where a row goes that has no value for {split.attribute.name}"
    facts = [Fact("Missing values", missing, tip)]
    if split.groups:
        tip = "Where a row goes whose category did not come here in training"
        facts.append(Fact("Unseen values", branch_text(split.unseen_branch), tip))
    return facts


class Distribution(ChartWidget):
    """A node's bar, with the count of each class beneath it."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Presenter, int] | None = None
        self.lines: list[ClassLine] = []
        self._names: list[str] = []

    def show_node(self, tree: Tree, node: int) -> None:
        presenter = presenter_of(tree)
        self._shown, self.lines = (presenter, node), presenter.class_lines(node, _MOST_LISTED)
        self._names = told_apart([name for _, name, _ in self.lines], _LETTERS_IN_LINE)
        text = presenter.bar_tip(node)
        self.setToolTip(plain_tip(text))
        self.setAccessibleName(text)
        self.setFixedHeight(_BAR_HEIGHT + _GAP + _LINE_HEIGHT * len(self.lines))
        self.setVisible(bool(presenter.full_bar(node, colours())))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._shown is None:
            return
        (presenter, node), face, width, text = self._shown, Type(13), self.width(), QColor(colours().text)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_bar(painter, QRectF(0, 0, width, _BAR_HEIGHT), presenter.full_bar(node, colours()))
            for position, (code, _, count) in enumerate(self.lines):
                y = _BAR_HEIGHT + _GAP + _LINE_HEIGHT * (position + 0.5)
                colour = colours().border if code is None else presenter.class_colour(code, colours())
                x = paint_swatch(painter, 0, y, colour)
                face.write(
                    painter,
                    x,
                    y,
                    face.fitted(self._names[position], width - x - face.width(count) - _GAP),
                    text,
                )
                face.write(painter, width, y, count, text, 1)


class HeldOut(Section):
    """A node's training rows beside rows that the tree did not learn from."""

    errors_found = Signal(object, object)
    """A tree, and the scale that colours it by how it does on unseen rows."""
    scored = Signal(object, object)
    """A tree, and its UnseenFigures if it has any."""

    def __init__(self, controller: EditController) -> None:
        super().__init__(controller)
        self._scored: tuple[TreeEditor | None, Validation | None] = None, None
        self._scores: tuple[Tree, NodeScores, UnseenFigures | None] | None = None
        self.lines: list[list[str]] = []
        self.source = Label(look="small", wrap=True)
        self._cells = [[SectionHeading(), Label(look="small"), Label(look="small")]]
        self._cells += [[ElidedLabel(look="muted"), Label(), Label()] for _ in range(_SCORE_LINES - 1)]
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
        validation, test = (built.validation, built.spec.test) if built else (None, None)
        if (editor, validation) != self._scored:
            self._scored, self._scores = (editor, validation), None
            jobs.drop(self)
            if editor:
                arrive = partial(self._arrive, editor.model.tree)
                jobs.run(self, lambda _: _scores(editor, validation, test), arrive)
        super().refresh()

    def _arrive(self, tree: Tree, scores: tuple[NodeScores, UnseenFigures | None]) -> None:
        self._scores = tree, *scores
        self.scored.emit(tree, scores[1])
        if unseen := scores[1]:
            self.errors_found.emit(tree, presenter_of(tree).unseen_scale(unseen))
        self.refresh()

    def describe(self, tree: Tree, node: int) -> None:
        training, unseen = self._scores[1:] if self._scores and self._scores[0] is tree else (None, None)
        presenter, heads = presenter_of(tree), ["Training", unseen.heading if unseen else ""]
        if unseen and unseen.scores is None:
            columns = [
                presenter.levels(node, each) for each in (tree.target.means(tree.nodes.stats), unseen.means)
            ]
        else:
            columns = [
                {"Exposure" if tree.target.exposure else "Rows": count_text(rounded_count(each.counts[node]))}
                | presenter.scores(node, each, unseen is not None)
                for each in filter(None, [training, unseen.scores if unseen else None])
            ]
        self.lines = [["HOW IT DOES", *heads[: len(columns)]]]
        self.lines += [[name, *(each[name] for each in columns)] for name in (columns[0] if columns else ())]
        for cells, texts in zip(self._cells, self.lines + [[]] * _SCORE_LINES, strict=False):
            for cell, text in zip(cells, [*texts, "", "", ""], strict=False):
                cell.show_text(text)
        self.source.setText(unseen.source if unseen else self._why_none(self._scored[1]) if training else "")

    def _why_none(self, validation: Validation | None) -> str:
        document = self._document
        if validation is None:
            return "Checking on unseen rows…" if document.is_validating else "No rows have been held out."
        if document.tree and (leak := preprocessing_leakage(document.tree.inputs)):
            return f"No row is unseen, since {leak}."
        if validation.unseen:
            return "The figures for nodes come with the next check."
        return "No row is unseen, since the tree or its hand edits had all of them in view."


def _scores(
    editor: TreeEditor, validation: Validation | None, test: Table | None
) -> tuple[NodeScores, UnseenFigures | None]:
    model = replace(editor.model, tree=editor.tree)
    return training_scores(editor.tree), unseen_figures(editor.problem, model, validation, test)
