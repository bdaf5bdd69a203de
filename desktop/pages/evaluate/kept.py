"""The trees kept under a name, and their comparison with the present one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidgetItem, QWidget

from desktop.dialogs.setting_fields import chosen_text
from desktop.dialogs.side_by_side import SideBySide
from desktop.document import tree_edits
from desktop.document.document import Document
from desktop.pages.evaluate.findings import Findings
from desktop.pages.evaluate.studies import Shown, Study, shown_comparison
from desktop.pages.evaluate.swaps import Swaps
from desktop.widgets.buttons import button
from desktop.widgets.layout import column, panel, row
from desktop.widgets.listing import name_list
from desktop.widgets.naming import LONGEST_NAME
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.data.text import count_text
from dtengine.evaluation.comparison import compare_trees
from dtengine.learners.spec import NamedTree
from dtengine.progress import Progress

_PANEL_WIDTH = 290


class Compare(Study):
    title, icon, action, doing = "Compare", "columns", "Compare the trees", "Comparing the trees"
    question = "Which tree does best?"
    method = "Each tree is grown again with its own settings and columns, and scored on the same rows."

    def __init__(self, document: Document) -> None:
        tip = "Leave this tree as it is, and go on with a copy of it on the Tree page"
        self.another = button("Start a second tree", tip, self._start_another, "primary")
        super().__init__(document.jobs, self.another)
        self._document = document
        self.trees: tuple[NamedTree, ...] = ()

    def forget(self, problem: str = "") -> None:
        advice = "Start a second tree, change its settings or columns, and come back to compare the two."
        super().forget(problem if self.trees else advice)
        self.start.setVisible(bool(self.trees))
        self.another.setVisible(not self.trees)

    def _start_another(self) -> None:
        tree_edits.start_another(self._document)
        self._document.show_page("Tree")

    def study(self, findings: Findings, progress: Progress) -> Shown:
        state, plan = findings.state, findings.plan(progress)
        comparison = compare_trees(plan, findings.validation, self.trees, state.dataset, progress)
        return shown_comparison(comparison, state.costs)


class KeptTrees(QWidget):
    title = Compare.title
    question = "Keep trees under a name, and compare them on the same rows"

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.comparison = document, Compare(document)
        self.name = QLineEdit(placeholderText="Name for a copy", maxLength=LONGEST_NAME)
        self.name.setToolTip("A name to keep a copy of the present tree under")
        self.keep = button("Keep", "Keep a copy of the present tree in the project", self._keep)
        self.names = name_list("The trees that you have kept")
        self.names.setAccessibleName("Kept trees")
        self.about = Label(look="small", wrap=True)
        tip = "Work on this tree. The present one stays in the project."
        self.switch = button("Switch to it", tip, partial(self._change, tree_edits.switch_to))
        self.beside = button(
            "Side by side", "See it beside the present tree, with their differences", self._show_both
        )
        self.rename = button(
            "Rename", "Give it another name", lambda: self.names.editItem(self.names.currentItem())
        )
        self.delete = button("Delete", "Undo brings it back", partial(self._change, tree_edits.delete))
        actions = column(
            row(self.switch, self.beside, spacing=4), row(self.rename, self.delete, spacing=4), spacing=4
        )
        parts = (SectionHeading("Other trees"), row(self.name, self.keep), self.names, self.about, actions)
        side = panel(column(*parts, margins=14, grow=self.names), "left", _PANEL_WIDTH)
        self.swaps = Swaps(document)
        middle = column(self.comparison, self.swaps, spacing=0, grow=self.comparison)
        self.setLayout(row(side, middle, spacing=0, grow=middle))
        self.name.returnPressed.connect(self._keep)
        self.names.currentRowChanged.connect(self._describe)
        self.names.itemChanged.connect(self._rename)
        self._describe()

    def show_findings(self, findings: Findings) -> None:
        self.comparison.show_findings(findings)
        self.swaps.compare(self._chosen())

    def list_trees(self, trees: tuple[NamedTree, ...]) -> None:
        if trees == self.comparison.trees:
            return
        place = self.names.currentRow() if len(trees) <= self.names.count() else len(trees)
        self.names.clear()
        self.comparison.trees = trees
        self.comparison.forget()
        for named in trees:
            item = QListWidgetItem(named.name)
            item.setToolTip(plain_tip(named.name))
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            self.names.addItem(item)
        self.names.setCurrentRow(min(place, len(trees) - 1))
        self._describe()

    def _chosen(self) -> NamedTree | None:
        place, trees = self.names.currentRow(), self.comparison.trees
        return trees[place] if 0 <= place < len(trees) else None

    def _describe(self) -> None:
        named = self._chosen()
        self.swaps.compare(named)
        self.about.setText(_description(named) if named else "")
        for each in (self.switch, self.beside, self.rename, self.delete):
            each.setEnabled(named is not None)

    def _keep(self) -> None:
        tree_edits.keep(self._document, self.name.text().strip())
        self.name.clear()

    def _change(self, change: Callable[[Document, str], None]) -> None:
        if named := self._chosen():
            change(self._document, named.name)

    def _show_both(self) -> None:
        if (named := self._chosen()) and self._document.state.model:
            SideBySide(self._document, self, named.name).open()

    def _rename(self, item: QListWidgetItem) -> None:
        named, name = self.comparison.trees[self.names.row(item)], item.text().strip()[:LONGEST_NAME]
        if name and name != named.name:
            tree_edits.rename(self._document, named.name, name)
        else:
            item.setText(named.name)


def _description(named: NamedTree) -> str:
    tree = named.model.tree
    size = f"{count_text(tree.n_leaves, 'leaf', 'leaves')} and {count_text(len(tree.inputs), 'input')}"
    settings = chosen_text(named.spec.settings)
    return (
        f"Predicts “{named.spec.target}” with {size}. {settings or 'Default settings'}."
        + " Shaped by hand." * named.model.is_edited
    )
