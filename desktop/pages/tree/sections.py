"""The parts of the inspector. Each shows one side of the selected node."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from desktop.document.document import Document
from desktop.document.state import Focus
from desktop.pages.tree.distribution import Distribution
from desktop.pages.tree.facts import Fact, minority_reason, node_facts, route_facts
from desktop.widgets.buttons import button
from desktop.widgets.layout import column, row
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.data.table import Table
from dtengine.tree.conditions import rule_text
from dtengine.tree.outline import cut_reason
from dtengine.tree.tree import Tree

_CATEGORIES_LISTED, _CATEGORIES_IN_TIP = 6, 100
_MOST_FACTS = 6
_ROW_PAGES = {
    "Data": ("Show these rows", "List the rows that reach this node"),
    "Tables": ("Tables for these rows", "Count the rows that reach this node by other attributes"),
}


class Section(QWidget):
    def show_node(self, tree: Tree, node: int) -> None:
        """Anything slow goes through the document's jobs."""
        raise NotImplementedError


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
    def __init__(self) -> None:
        super().__init__()
        self.heading, self.distribution, self.figures = SectionHeading(), Distribution(), FactList()
        self.rule, self.pruning = Label(look="strong", wrap=True), Label(look="small", wrap=True)
        self.rule.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.rule.setMinimumWidth(1)  # or one long word would widen the inspector
        self.setLayout(
            column(self.heading, self.rule, self.distribution, self.figures, self.pruning, spacing=5)
        )

    def show_node(self, tree: Tree, node: int) -> None:
        conditions = tree.conditions(node)
        kind = "leaf" if tree.shape.is_leaf[node] else "node"
        lock = " · locked" if tree.nodes.locked[node] else ""
        self.heading.say((f"Selected {kind}" if node else "Root") + lock)
        self.rule.setText("\nand ".join(each.text(_CATEGORIES_LISTED) for each in conditions) or "All rows")
        self.rule.setToolTip(plain_tip("\n".join(each.text(_CATEGORIES_IN_TIP) for each in conditions)))
        self.distribution.show_node(tree, node)
        self.figures.list_facts(node_facts(tree, node))
        reasons = minority_reason(tree, node), cut_reason(tree.nodes.cut[node], tree.nodes.cut_figure[node])
        self.pruning.setText(" ".join(filter(None, reasons)))
        self.pruning.setVisible(bool(self.pruning.text()))


class Routes(Section):
    def __init__(self) -> None:
        super().__init__()
        self.heading, self.routes = SectionHeading(), FactList()
        self.setLayout(column(self.heading, self.routes))

    def show_node(self, tree: Tree, node: int) -> None:
        split = tree.split_at(node)
        self.setVisible(split is not None)
        if split:
            self.heading.say("Other values of", split.attribute.name)
            self.routes.list_facts(route_facts(tree, node))


class RowButtons(Section):
    """They put the node's rows in focus, and open a page on them."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: tuple[Tree, int] | None = None
        self.buttons = {name: button(*words, partial(self._open, name)) for name, words in _ROW_PAGES.items()}
        self.setLayout(row(*self.buttons.values(), spacing=6))
        document.changed.connect(self._enable)

    def show_node(self, tree: Tree, node: int) -> None:
        self._shown = tree, node
        self._enable()

    def _enable(self) -> None:
        """While a new tree is on its way, the one on screen may not be of the present rows."""
        model = self._document.state.model
        self.setEnabled(bool(self._shown and model and model.tree is self._shown[0]))

    def _open(self, page: str) -> None:
        assert self._shown
        document, table, (tree, node) = self._document, self._document.state.table, self._shown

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
