"""Writing a computed column, with its values in view."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from desktop.dialogs.steps.editor import ExpressionEditor
from desktop.dialogs.steps.frame import Lines, StepDialog, first_lines
from desktop.document.document import Document
from desktop.loading import importing
from desktop.widgets.buttons import button
from desktop.widgets.inputs import Choice, text_box
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.listing import name_list
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.data.derived import computed
from dtengine.data.expressions.functions import offered
from dtengine.data.expressions.terms import ExpressionError
from dtengine.data.expressions.usual import USUAL, Usual
from dtengine.data.frames import unique_names
from dtengine.data.steps.compute import Compute, check_name
from dtengine.data.steps.step import Step
from dtengine.data.summary import missing_text, summarise
from dtengine.data.table import Table
from dtengine.progress import Progress

_PAUSE_MS = 250


class ComputeDialog(StepDialog):
    def __init__(self, document: Document, parent: QWidget, place: int | None = None, near: str = "") -> None:
        """`near` is the column that the usual ones start from, if it suits them."""
        super().__init__("Computed column", "Add the column", document, parent, place)
        self._near, self._usual, self._is_named = near, USUAL[0], self.earlier is not None
        # With the types that were chosen, which are what an expression sees.
        typed = (self.dataset.table.stored_column(n) for n in self.table.names if n in self.dataset.table)
        self._columns = Table(tuple(typed))
        self.name = text_box("What the new column is called", "Such as tenure", "Name")
        self.editor, self.facts = ExpressionEditor(self.table.names), Label(look="muted", wrap=True)
        self.usual = {each.title: button(each.title, each.help, partial(self._start, each)) for each in USUAL}
        self.first, self.second = Choice("The column to compute from"), Choice("What stands second")
        self._joint = Label(look="muted")
        self._parts = panel(row(Label("of", "muted"), self.first, self._joint, self.second, STRETCH))
        self.functions = name_list("Double-click a function to put it in the expression", offered())
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._lay_out()
        self._connect()
        if isinstance(self.earlier, Compute):
            self.name.setText(self.earlier.name)
            self.editor.insert(self.earlier.expression)
        self.editor.setFocus()

    def _lay_out(self) -> None:
        for each in USUAL:
            self.usual[each.title].setEnabled(len(each.firsts(self._columns)) > (not each.function))
            self.usual[each.title].setAutoDefault(False)
        for place, meaning in enumerate(offered().values()):
            self.functions.item(place).setToolTip(plain_tip(meaning))
        self._parts.hide()
        self.editor.setFixedHeight(76)
        self.functions.setFixedWidth(230)
        self.name.setMaximumWidth(300)
        for each_choice in (self.first, self.second):
            each_choice.setMinimumWidth(170)
        starts = row(Label("Start from", "muted"), *self.usual.values(), STRETCH, spacing=6)
        naming = row(Label("Name", "muted"), self.name, STRETCH, grow=self.name)
        result = column(SectionHeading("Result"), self.facts, self.rows, spacing=6, grow=self.rows)
        help = column(SectionHeading("Functions"), self.functions, spacing=6)
        top = column(starts, self._parts, self.editor, naming, margins=16, spacing=10)
        self.lay_out(top, row(result, help, margins=16, spacing=16, grow=result))

    def _connect(self) -> None:
        self.first.chosen.connect(self._follow_first)
        self.second.chosen.connect(self._write)
        self.name.textEdited.connect(lambda text: setattr(self, "_is_named", bool(text)))
        self.functions.itemActivated.connect(lambda item: self.editor.insert(item.text()))
        for changed in (self.name.textChanged, self.editor.textChanged):
            changed.connect(self._wait)
        self._pause.timeout.connect(self._look)

    def _start(self, usual: Usual) -> None:
        self._usual, names = usual, usual.firsts(self._columns)
        self.first.offer({name: name for name in names})
        self.first.set_value(self._near if self._near in names else names[0])
        self._joint.show_text(usual.joint)
        self.second.setVisible(bool(usual.joint))
        self._parts.show()
        self._follow_first()

    def _follow_first(self) -> None:
        self.second.offer(self._usual.seconds(self._columns, self.first.value or ""))
        self.second.setCurrentIndex(0)
        self._write()

    def _write(self) -> None:
        name, expression = self._usual.written(self._columns, self.first.value or "", self.second.value or "")
        self.editor.selectAll()
        self.editor.insert(expression)
        if not self._is_named:
            self.name.setText(unique_names([*self.table.names, name])[-1])
        self._look()

    def _wait(self) -> None:
        self.jobs.drop(self)
        self.apply.setEnabled(False)
        self._pause.start()

    def _look(self) -> None:
        self._pause.stop()
        name = self.name.text().strip() or unique_names([*self.table.names, "computed"])[-1]
        step = Compute(name, self.editor.toPlainText().rstrip())
        if step.expression:
            self.jobs.run(
                self, partial(_tried, self.placed(step), self.table), self._show, on_stop=self.refuse
            )
        else:
            self._show(ExpressionError(""))

    def _show(self, result: tuple[Step, Lines, str] | ExpressionError) -> None:
        if isinstance(result, ExpressionError):
            self.editor.mark(result.start, result.end)
            self.refuse(str(result))
            return
        step, lines, facts = result
        self.editor.mark(0, 0)
        self.facts.setText(facts)
        self.offer(step, lines)

    def refuse(self, message: str) -> None:
        self.facts.setText("")
        super().refuse(message)


def _tried(step: Step, table: Table, progress: Progress) -> tuple[Step, Lines, str] | ExpressionError:
    assert isinstance(step, Compute)
    with importing():
        from dtengine.data.expressions.running import absent_values
    check_name(step.name, table.names)
    seen = step.seen(table)
    try:
        made = computed(seen, step.name, step.expression, progress)
    except ExpressionError as error:
        return error
    summary = summarise(made)
    facts = " · ".join(filter(None, [made.kind.title(), missing_text(summary).lower(), summary.text]))
    lines = first_lines(Table((made, *seen.stored)), [made.name, *(each.name for each in made.made_from)])
    return step, lines, "\n".join([facts, *absent_values(seen, step.expression)])
