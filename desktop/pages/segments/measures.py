"""The dialog that adds a measure, and removes earlier ones."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QWidget

from desktop.dialogs.frame import JobDialog
from desktop.document.document import Document
from desktop.document.policy_edits import set_measure
from desktop.widgets.buttons import button
from desktop.widgets.inputs import Choice, text_box
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.kinds import Kind
from dtengine.decide.evidence import Evidence
from dtengine.decide.formulas import quoted_name

_FUNCTIONS = {"avg": "Mean", "sum": "Total", "median": "Median", "min": "Lowest", "max": "Highest"}
_FORMULA_TIP = "Any formula of the columns will do, such as sum(loss) / sum(amount), or avg(age > 65)"


class MeasureDialog(JobDialog):
    def __init__(self, document: Document, evidence: Evidence, parent: QWidget) -> None:
        super().__init__("Add a measure", document, parent)
        self._evidence = evidence
        numbers = [each.name for each in document.state.table.stored if each.kind is Kind.NUMBER]
        self.function = Choice("How the rows of a segment are summed up", _FUNCTIONS, 7)
        self.column = Choice("The column to sum up", {name: name for name in numbers}, 20)
        self.formula = text_box(_FORMULA_TIP, "sum(loss) / sum(amount)", "Formula")
        self.name = text_box("The heading in the table and on the cards", "", "Name")
        self.problem = Label(look="muted", wrap=True)
        self.add = button("Add", "Show it for each segment, and offer it as a colour", self._check, "primary")
        self.add.setDefault(True)
        form = QFormLayout()
        form.addRow("Show the", row(self.function, Label("of"), self.column, grow=self.column))
        form.addRow("Formula", self.formula)
        form.addRow("Name", self.name)
        self.removers = {
            name: button("Remove", "Undo brings it back", partial(self._set, name, ""), "link")
            for name in document.state.policy.measures
        }
        earlier = (row(ElidedLabel(name), STRETCH, link) for name, link in self.removers.items())
        ending = row(STRETCH, button("Cancel", "Add nothing", self.reject), self.add)
        self.setLayout(column(form, self.problem, *earlier, ending, margins=16, spacing=10))
        self.setMinimumWidth(440)
        self.function.chosen.connect(self._suggest)
        self.column.chosen.connect(self._suggest)
        self.formula.textEdited.connect(self.name.setPlaceholderText)
        self._suggest()

    def _suggest(self) -> None:
        if (name := self.column.value) is not None and (function := self.function.value):
            self.formula.setText(f"{function}({name if name.isidentifier() else quoted_name(name)})")
            self.name.setPlaceholderText(f"{_FUNCTIONS[function]} {name}")

    def _check(self) -> None:
        name, formula = self.name.text().strip() or self.name.placeholderText(), self.formula.text().strip()
        tree, cases = self._evidence.tree, self._evidence.cases
        self.jobs.run(
            self,
            lambda _: cases.measure(tree, name, formula),
            lambda _: self._set(name, formula),
            on_stop=self.problem.setText,
        )

    def _set(self, name: str, formula: str) -> None:
        self.document.edit(f"{'Add' if formula else 'Remove'} “{name}”", set_measure(name, formula))
        self.accept()
