"""The card that names the actions, says what a case is worth under each, and finds the cut-off."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QStyledItemDelegate, QWidget

from desktop.document import policy_edits
from desktop.document.document import Document
from desktop.widgets.buttons import button
from desktop.widgets.inputs import NumberBox, text_box
from desktop.widgets.layout import STRETCH, Panel, column, panel, row, scrolling
from desktop.widgets.text import ElidedLabel, Label, SectionHeading
from dtengine.decide.decision import Decision
from dtengine.decide.policy import ANY_OUTCOME, JOBS, Policy
from dtengine.decide.ranking import class_names

_WORTH_TIP = "A gain or a loss, such as 120 or −0.68 × amount. Any formula of the columns will do."
_NAME_WIDTH, _CARD_WIDTHS = 96, (370, 464)
_MOST_ACTIONS = 12


class WorthsCard(Panel):
    best_wanted = Signal()
    capacity_given = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__("card")
        self.setMinimumWidth(_CARD_WIDTHS[0])
        self.setMaximumWidth(_CARD_WIDTHS[1])
        self._document, self._policy = document, Policy()
        self._shape: tuple[list[str], list[str]] = ([], [])
        self._parts: list[QWidget] = []
        self.boxes: dict[tuple[str, str], QLineEdit] = {}
        """By action and outcome."""
        self.above = self._name_box("The action above the cut-off. Pick one or type your own.", list(JOBS))
        belows = list(dict.fromkeys(job.below for job in JOBS.values()))
        self.below = self._name_box("The action below the cut-off. Pick one or type your own.", belows)
        tip = "Move the cut-off to where the profit is highest, within the capacity"
        self.best = button("Use the best cut-off", tip, self._want_best, "primary")
        self.capacity = NumberBox(
            "The largest share of the rows that may lie above the cut-off", 0, 100, 5, 1
        )
        self.capacity.setSuffix("%")
        self.capacity.setFixedWidth(84)
        self.capacity.setValue(100)
        self.problem = Label(look="small", wrap=True)
        self._grid = QGridLayout()
        self._grid.setSpacing(6)
        self._grid.addWidget(self.above, 1, 0)
        self._grid.addWidget(self.below, 2, 0)
        grid = scrolling(panel(column(self._grid, self.problem, STRETCH)))
        bottom = row(self.best, STRETCH, Label("Capacity", "muted"), self.capacity)
        self.setLayout(
            column(
                SectionHeading("What a case is worth"),
                grid,
                bottom,
                margins=(12, 12, 12, 10),
                spacing=5,
                grow=grid,
            )
        )
        self.capacity.valueChanged.connect(self.capacity_given)
        document.opened.connect(self._forget)

    def show_decision(self, decision: Decision) -> None:
        earlier, self._policy = self._policy, decision.policy
        policy, sides = self._policy, [decision.policy.above, decision.policy.below]
        others = sorted({*decision.actions, *policy.worths} - {"", *sides})[:_MOST_ACTIONS]
        if is_new := (shape := ([*sides, *others], _outcomes(decision))) != self._shape:
            self._lay_out(*shape)
        self._show_names()
        for key, box in self.boxes.items():
            box.setPlaceholderText("0" if key[0] in (*sides, *policy.worths) else "Not priced")
            if is_new or policy.worth(*key) != earlier.worth(*key):
                box.setText(policy.worth(*key))
                box.setCursorPosition(0)
        self.problem.show_text(decision.problem)

    def start_typing(self) -> None:
        """In the line of the action that has the stake: it is the loans that are accepted that gain and lose."""
        policy, boxes = self._policy, self.boxes
        action = policy.below if policy.above == "Decline" else policy.above
        if box := next((box for (name, _), box in boxes.items() if name == action), None):
            box.setFocus()

    def _name_box(self, tip: str, names: list[str]) -> QComboBox:
        box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        box.setItemDelegate(QStyledItemDelegate(box))  # the default one ignores the stylesheet
        box.addItems(names)
        box.setToolTip(tip)
        box.setFixedWidth(_NAME_WIDTH)
        box.activated.connect(self._rename)
        if line := box.lineEdit():
            line.editingFinished.connect(self._rename)
        return box

    def _lay_out(self, actions: list[str], outcomes: list[str]) -> None:
        for part in self._parts:
            part.blockSignals(True)
            part.hide()
            part.deleteLater()
        self._shape, self._parts, self.boxes = (actions, outcomes), [], {}
        for place, outcome in enumerate(outcomes, 1):
            otherwise = "otherwise" if place > 1 else "any case"
            self._place(ElidedLabel(f"if {outcome}" if outcome else otherwise, "muted"), 0, place)
        before: QWidget = self.above
        for line, action in enumerate(actions, 1):
            if line == 2:
                QWidget.setTabOrder(before, before := self.below)
            elif line > 2:
                self._place(ElidedLabel(action), line, 0).setFixedWidth(_NAME_WIDTH)
            for place, outcome in enumerate(outcomes, 1):
                box = text_box(_WORTH_TIP, name=f"{action} {outcome}")
                box.editingFinished.connect(partial(self._type, action, outcome))
                self.boxes[action, outcome] = box
                self._place(box, line, place)
                QWidget.setTabOrder(before, before := box)

    def _place(self, part: QWidget, line: int, place: int) -> QWidget:
        self._parts.append(part)
        self._grid.addWidget(part, line, place, Qt.AlignmentFlag.AlignVCenter)
        return part

    def _type(self, action: str, outcome: str) -> None:
        if (box := self.boxes[action, outcome]).isModified():
            box.setModified(False)
            self._document.edit("Set a worth", policy_edits.set_worth(action, outcome, box.text()))

    def _want_best(self) -> None:
        """A click on a button leaves the keyboard in the box, whose text has then not been taken."""
        for key in self.boxes:
            self._type(*key)
        self._rename()
        with QSignalBlocker(self.capacity):
            self.capacity.interpretText()
        self.best_wanted.emit()

    def _rename(self) -> None:
        old, above, below = self._policy, self.above.currentText().strip(), self.below.currentText().strip()
        if above != old.above and above in JOBS and below in (job.below for job in JOBS.values()):
            below = JOBS[above].below
        if (above, below) != (old.above, old.below):
            self._document.edit("Rename the actions", policy_edits.rename_actions(above, below))
            if not (above and below) or above == below:
                self._show_names()

    def _show_names(self) -> None:
        self.above.setEditText(self._policy.above)
        self.below.setEditText(self._policy.below)

    def _forget(self) -> None:
        self._shape = ([], [])
        with QSignalBlocker(self.capacity):
            self.capacity.setValue(100)


def _outcomes(decision: Decision) -> list[str]:
    """The event first. Of many classes, those without a worth of their own share one."""
    classes = class_names(decision.segments.tree)
    priced = {name for each in decision.policy.worths.values() for name in each}
    listed = [name for name in classes if len(classes) <= 2 or name in priced]
    event = [decision.segments.event_name] if classes else []
    return [*dict.fromkeys(event + listed), *[ANY_OUTCOME] * (len(classes) != 2)]
