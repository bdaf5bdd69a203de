"""The trees kept under a name, and their comparison with the present one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidgetItem, QWidget

from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import Jobs
from desktop.pages.evaluate.findings import Findings
from desktop.pages.evaluate.studies import Shown, Study, shown_comparison
from desktop.pages.evaluate.swaps import Swaps
from desktop.widgets.buttons import button
from desktop.widgets.layout import column, panel, row
from desktop.widgets.listing import name_list
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.data.text import count_text
from dtengine.evaluation.comparison import compare_trees
from dtengine.learners.spec import NamedTree
from dtengine.progress import Progress
from dtengine.project import keeping

_PANEL_WIDTH = 290
_LONGEST_NAME = 120


class Compare(Study):
    title, icon, action, doing = "Compare", "columns", "Compare the trees", "Comparing the trees"
    question = "Which tree does best?"
    method = "Each kept tree is grown again with its own settings and columns, and scored on the same rows."

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.trees: tuple[NamedTree, ...] = ()

    def forget(self, problem: str = "") -> None:
        advice = "Keep the present tree, change its settings or columns, and come back to compare the two."
        super().forget(problem if self.trees else advice)
        self.start.setEnabled(bool(self.trees))

    def study(self, findings: Findings, progress: Progress) -> Shown:
        state, plan = findings.state, findings.plan(progress)
        comparison = compare_trees(plan, findings.validation, self.trees, state.dataset, progress)
        return shown_comparison(comparison, state.costs)


class KeptTrees(QWidget):
    title = Compare.title
    question = "Keep trees under a name, and compare them on the same rows"

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.comparison = document, Compare(document.jobs)
        self.name = QLineEdit(placeholderText="Name the present tree", maxLength=_LONGEST_NAME)
        self.name.setToolTip("A name to keep the present tree under")
        self.keep = button("Keep", "Keep the present tree in the project", self._keep)
        self.names = name_list("The trees that you have kept")
        self.names.setAccessibleName("Kept trees")
        self.about = Label(look="small", wrap=True)
        tip = "Make it the present tree, with its columns, settings and costs. Undo takes this back."
        self.bring_back = button("Bring back", tip, partial(self._change, "Bring back", keeping.bring_back))
        self.rename = button(
            "Rename", "Give it another name", lambda: self.names.editItem(self.names.currentItem())
        )
        self.delete = button("Delete", "Undo brings it back", partial(self._change, "Delete", keeping.delete))
        actions = row(self.bring_back, self.rename, self.delete, spacing=4)
        parts = (SectionHeading("Kept trees"), row(self.name, self.keep), self.names, self.about, actions)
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
        for each in (self.bring_back, self.rename, self.delete):
            each.setEnabled(named is not None)

    def _keep(self) -> None:
        self._document.edit("Keep the tree", partial(keeping.keep, self.name.text().strip()))
        self.name.clear()

    def _change(self, verb: str, change: Callable[[NamedTree, State, Progress], State]) -> None:
        if named := self._chosen():
            self._document.edit(f"{verb} “{named.name}”", partial(change, named))

    def _rename(self, item: QListWidgetItem) -> None:
        named, name = self.comparison.trees[self.names.row(item)], item.text().strip()[:_LONGEST_NAME]
        if name and name != named.name:
            self._document.edit(f"Rename “{named.name}”", partial(keeping.rename, name, named))
        else:
            item.setText(named.name)


def _description(named: NamedTree) -> str:
    tree = named.model.tree
    size = f"{count_text(tree.n_leaves, 'leaf', 'leaves')} and {count_text(len(tree.inputs), 'input')}"
    settings = ", ".join(
        f"{name.replace('_', ' ')} {value}" for name, value in named.spec.settings.chosen().items()
    )
    return (
        f"Predicts “{named.spec.target}” with {size}. Settings: {settings or 'the defaults'}."
        + " Shaped by hand." * named.model.is_edited
    )
