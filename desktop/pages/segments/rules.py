"""The tabs of rules: the tree's leaves as rules, or those rules pruned into an ordered list."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QByteArray, QStringListModel, Qt, Signal
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import STOPPED
from desktop.pages.page import Page
from desktop.pages.segments.pruning import Pruning
from desktop.pages.segments.rules_table import RulesModel, RulesView
from desktop.widgets.buttons import Segments, button
from desktop.widgets.inputs import Choice, NumberBox
from desktop.widgets.layout import STRETCH, column, panel, row, stack
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.text import count_text
from dtengine.progress import Progress
from dtengine.rules.rule import Rules, TreeRules

_HINT = "Select a rule to read it in full. Double-click it to see it in the tree."
_ANY = ""


class RulesTab(Page):
    uses = ("model", "validation")
    needs_tree = True

    def __init__(self, document: Document, kind: Segments) -> None:
        """`kind` is the page's tabs, of which "tree" and "pruned" are shown here."""
        super().__init__(document)
        self._state: State | None = None
        self._leaves: TreeRules | None = None
        self._sort = ("#", False)
        self.pruning, self.model = Pruning(document.jobs, self), RulesModel()
        self.kind, self.filters, self.view = kind, Filters(), RulesView(self.model)
        self.summary, self.accuracy = ElidedLabel(look="strong"), ElidedLabel(look="small")
        self.count = Label(look="muted")
        self.detail = QPlainTextEdit(readOnly=True, placeholderText=_HINT, tabChangesFocus=True)
        self.detail.setToolTip("The selected rule in full")
        self.detail.setFixedHeight(70)
        self.copy = button("Copy all", "Copy the selected rules, or all that are shown, as text", self._copy)
        self.jump = button("Show in tree", "Go to the node that this rule comes from (Enter)", self._jump)
        self.again = button("Prune the rules", "Start again", self._restart, "primary")
        self.check = button("Check accuracy", "Score the list on unseen rows", self._restart, "link")
        self.clear = button("Clear the filters", "Show every rule", self.filters.clear)
        self.stand_in = EmptyState("list-numbers", "", "", self.again, self.clear)
        self._body = stack(self.view, self.stand_in)
        self._lay_out()
        self.kind.chosen.connect(self._update)
        self.filters.changed.connect(self._list)
        self.pruning.changed.connect(self._update)
        self.view.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.view.selectionModel().selectionChanged.connect(self._describe)
        self.view.copy_pressed.connect(self._copy)
        self.view.opened.connect(self._jump)
        document.opened.connect(self.filters.clear)

    @property
    def rules(self) -> Rules | None:
        return self.pruning.rules if self.kind.value == "pruned" else self._leaves

    def refresh(self, state: State) -> None:
        assert state.model
        self._state, tree = state, state.model.tree
        if self._leaves and self._leaves.tree is tree:
            self.document.jobs.drop("tree rules")
        else:
            self._leaves = None
            self.document.jobs.run("tree rules", lambda _: TreeRules(tree), self._take_leaves)
        self._update()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._update()

    def _lay_out(self) -> None:
        words = column(self.summary, self.accuracy, spacing=1)
        kinds = row(words, self.check, spacing=16, grow=words)
        filters = row(self.filters, STRETCH, self.count)
        top = panel(column(kinds, filters, margins=(16, 12, 16, 10), spacing=10), "top")
        actions = column(self.jump, self.copy)
        bottom = row(self.detail, actions, margins=(16, 10, 16, 10), spacing=12, grow=self.detail)
        self.setLayout(column(top, self._body, panel(bottom, "bottom"), spacing=0, grow=self._body))

    def _take_leaves(self, leaves: TreeRules) -> None:
        self._leaves = leaves
        self._update()

    def _restart(self) -> None:
        if self._state:
            self.pruning.start(self._state)
            self._update()

    def _update(self) -> None:
        if self._state is None or not self.isVisible():
            return
        is_pruned = self.kind.value == "pruned"
        self.pruning.follow(self._state, is_pruned)
        rules = self.rules
        self.summary.setText(self._summary(rules) if rules else "")
        self.accuracy.setText(self._accuracy(self._state) if rules else "")
        self.check.setVisible(bool(is_pruned and rules and self.pruning.stopped == ""))
        if rules is not self.model.rules or self._body.currentWidget() is not self.view:
            self._list()

    def _summary(self, rules: Rules) -> str:
        size = f"{count_text(len(rules), 'rule')} with {count_text(int(rules.sizes.sum()), 'condition')}"
        if rules is self._leaves:
            is_single = len(rules) <= 1
            return (
                "The tree is a single leaf, so there is one rule"
                if is_single
                else f"{size}, one for each leaf"
            )
        return f"{size}. The first rule that a row meets decides it."

    def _accuracy(self, state: State) -> str:
        if self.kind.value == "tree":
            return state.validation.summary if state.validation else ""
        if self.pruning.validation:
            return self.pruning.validation.summary
        if self.pruning.stopped is not None:
            return self.pruning.stopped or "Not checked on unseen rows."
        return (
            "Checking on unseen rows…" if self.pruning.is_running else "Too few rows to check on unseen ones."
        )

    def _list(self) -> None:
        rules, earlier, selected = self.rules, self.model.rules, self.view.selected
        if rules:
            self.filters.offer(rules)
            self.model.show(rules, self.filters.passing(rules), *self._sort)
            if rules is not earlier:
                self.view.fit()
            elif len(selected) == 1:
                self.view.select_rule(selected[0])
            order = Qt.SortOrder.DescendingOrder if self._sort[1] else Qt.SortOrder.AscendingOrder
            self.view.horizontalHeader().setSortIndicator(self.model.column_of(self._sort[0]), order)
        shown = len(self.model.shown) if rules else 0
        self.count.setText(f"{shown:,} of {len(rules):,} shown" if rules and shown < len(rules) else "")
        self._body.setCurrentWidget(self.view if shown else self.stand_in)
        self._explain_absence()
        self._describe()

    def _explain_absence(self) -> None:
        stopped = self.pruning.stopped if self.kind.value == "pruned" and not self.rules else None
        if self.rules:
            self.stand_in.say("No rule passes the filters", "Ask for less support or confidence.")
        elif stopped is not None:
            self.stand_in.say("No pruned list yet", stopped or STOPPED)
        elif self.kind.value == "pruned":
            self.stand_in.say("Pruning the rules…", "Dropping the conditions and rules that do not help.")
        else:
            self.stand_in.say("Listing the rules…", "One for each leaf of the tree.")
        self.again.setVisible(stopped is not None)
        self.clear.setVisible(bool(self.rules))

    def _sort_by(self, section: int) -> None:
        field = self.model.fields[section]
        is_largest_first = field.is_figure and section > 0
        self._sort = (field.title, not self._sort[1] if field.title == self._sort[0] else is_largest_first)
        self._list()

    def _describe(self) -> None:
        rules, selected = self.rules, self.view.selected
        one = selected[0] if rules and len(selected) == 1 else None
        self.detail.setPlainText(next(rules.lines([one])) if rules and one is not None else "")
        self.jump.setEnabled(bool(rules and one is not None and rules.nodes[one] >= 0))
        self.copy.setEnabled(bool(rules and len(self.model.shown)))
        self.copy.setText(
            f"Copy {count_text(len(selected), 'rule')}" if rules and len(selected) else "Copy all"
        )

    def _jump(self) -> None:
        if self.rules and self.jump.isEnabled():
            node = int(self.rules.nodes[self.view.selected[0]])
            self.document.select_node(node)
            self.document.show_page("Tree")

    def _copy(self) -> None:
        if not (rules := self.rules):
            return
        chosen = self.view.selected if len(self.view.selected) else self.model.shown

        def encoded(progress: Progress) -> QByteArray:
            # Line by line: joining or converting it all in one call would hold up the UI thread.
            text = QByteArray()
            for line in rules.lines(chosen, progress):
                text.append(f"\n{line}".encode() if text.size() else line.encode())
            return text

        self.document.jobs.run("copy rules", encoded, self._put_on_clipboard, "Copying the rules")

    def _put_on_clipboard(self, text: QByteArray) -> None:
        # Made by Qt: one made here can outlive Python on the clipboard, and crash the program as it ends.
        maker = QStringListModel([""])
        content = maker.mimeData([maker.index(0)])
        content.clear()
        content.setData("text/plain", text)
        QGuiApplication.clipboard().setMimeData(content)
        self.copy.setText("Copied")


class Filters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.support = NumberBox("Hide the rules that decide a smaller share of the rows", 0, 100, 1, 2)
        self.confidence = NumberBox("Hide the rules that are right less often", 0, 100, 5, 1)
        self.outcome = Choice("Show only the rules with this outcome", characters=14)
        for box in (self.support, self.confidence):
            box.setSuffix("%")
            box.setFixedWidth(88)
            box.valueChanged.connect(self.changed)
        self.outcome.chosen.connect(self.changed)
        self._by_confidence = panel(row(Label("Confidence ≥", "muted"), self.confidence, 8))
        self._by_outcome = panel(row(Label("Predicts", "muted"), self.outcome))
        self.setLayout(
            row(Label("Support ≥", "muted"), self.support, 8, self._by_confidence, self._by_outcome)
        )
        self._classes: list[str] = []

    def offer(self, rules: Rules) -> None:
        self._classes, chosen = rules.summary.legend, self.outcome.value
        has_confidence = "confidence" in rules.figures
        self._by_confidence.setVisible(has_confidence)
        if not has_confidence:
            self.confidence.setValue(0)  # or it would filter while hidden
        self._by_outcome.setVisible(bool(self._classes))
        anything = "Any class" if has_confidence else "Any rate"
        self.outcome.offer({_ANY: anything} | {name: name for name in self._classes})
        self.outcome.set_value(chosen if chosen in self._classes else _ANY)

    def clear(self) -> None:
        self.outcome.set_value(_ANY)
        self.support.setValue(0)
        self.confidence.setValue(0)
        self.changed.emit()

    def passing(self, rules: Rules) -> NDArray[np.int64]:
        chosen = rules.matching(self.support.value() / 100, self.confidence.value() / 100)
        if self.outcome.value in self._classes:
            chosen = chosen[rules.tints[chosen] == self._classes.index(self.outcome.value)]
        return chosen
