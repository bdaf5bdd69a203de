"""The panel beside the canvas: the selected node, or one case."""

from desktop.pages.tree.case_panel import CasePanel
from desktop.pages.tree.commands import Commands
from desktop.pages.tree.edit_controller import EditController
from desktop.pages.tree.policy import PolicySection
from desktop.pages.tree.sections import HeldOut, Routes, RowButtons, Section, Summary
from desktop.pages.tree.splits import Splits
from desktop.widgets.buttons import Segments
from desktop.widgets.layout import SIDE_PANEL_WIDTH, STRETCH, Panel, column, panel, row, scrolling, stack
from dtengine.tree.tree import Tree

_TABS = (
    ("node", "Node", "See and shape the selected node"),
    ("case", "One case", "Follow a row down the tree, or answer its questions"),
)


class Inspector(Panel):
    """To say more about a node, write a Section and list it here."""

    def __init__(self, controller: EditController) -> None:
        super().__init__("right", SIDE_PANEL_WIDTH)
        self._document = controller.document
        self.summary, self.splits = Summary(controller), Splits(controller)
        self.policy = PolicySection(controller)
        self.held_out, self.routes = HeldOut(controller), Routes(controller)
        self.commands, self.rows = Commands(controller), RowButtons(controller)
        self.case, self.tabs = CasePanel(controller.document), Segments(_TABS)
        reading: tuple[Section, ...] = (self.summary, self.policy, self.splits, self.held_out, self.routes)
        self._sections = (*reading, self.commands, self.rows)
        sections = column(STRETCH, margins=(16, 8, 16, 12), spacing=14)
        buttons = column(margins=(16, 9, 16, 9), spacing=6)
        self.reading, self._buttons = scrolling(panel(sections)), panel(buttons, "bottom")
        case_area = scrolling(panel(case := column()))
        self._tabs = stack(panel(column(self.reading, self._buttons, spacing=0)), case_area)
        self._content = panel(column(row(self.tabs, margins=(16, 10, 16, 2)), self._tabs, spacing=0))
        self.setLayout(column(self._content, margins=(1, 0, 0, 0)))
        # The frames are nested while empty, since Qt restyles all that a widget holds each time that it moves.
        for place, section in enumerate(reading):
            sections.insertWidget(place, section)
        buttons.addWidget(self.commands)
        buttons.addWidget(self.rows)
        case.addWidget(self.case)
        self.held_out.scored.connect(self.summary.show_unseen)
        self.tabs.chosen.connect(self.show_tab)
        controller.document.opened.connect(self._suit_work)
        self._suit_work()
        self.show_node(None, 0)

    def _suit_work(self) -> None:
        """A saved tree has no rows, and so no competitors or edits."""
        self.show_tab("node")
        for part in (self.splits, self.held_out, self._buttons, self.case.picking):
            part.setVisible(self._document.has_rows or not self._document.is_open)

    def show_tab(self, name: str) -> None:
        self.tabs.set_value(name)
        self._tabs.setCurrentIndex(int(name == "case"))

    def show_node(self, tree: Tree | None, node: int) -> None:
        self._content.setVisible(tree is not None)
        if tree is not None:
            for section in self._sections:
                section.show_node(tree, node)
