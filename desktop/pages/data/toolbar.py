"""The strip above the grid, with the row filter: a line to add a condition, and the conditions in force."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QStringListModel, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QFrame, QGridLayout, QStyledItemDelegate

from desktop.dialogs.importing import show_import_options
from desktop.document.document import Document
from desktop.document.state import State
from desktop.pages.data.column_panel import MOST_LISTED
from desktop.pages.data.commands import change_filter
from desktop.pages.data.sheet import Sheet
from desktop.pages.data.steps import StepList, StepMenu
from desktop.theme.icons import icon
from desktop.widgets.buttons import Segments, button, icon_button
from desktop.widgets.inputs import Choice, text_box
from desktop.widgets.layout import STRETCH, Panel, column, panel, row
from desktop.widgets.menu import Menu
from desktop.widgets.text import ElidedLabel, Label, plain_caption
from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_texts
from dtengine.data.notes import quoted
from dtengine.data.steps.filters import Condition, Operator, RowFilter, operators_for
from dtengine.data.text import count_text

_MOST_FLAGS_LISTED = 30
_COPIED_MS = 1500
_CHIPS_IN_A_LINE = 3
_VIEWS = (
    ("rows", "Rows", "Show the rows"),
    ("columns", "Columns", "List the columns, to search, rename, or change many at once"),
)
_MATCHES = (
    ("all", "All", "Keep the rows that meet every condition"),
    ("any", "Any", "Keep the rows that meet at least one condition"),
)


class Toolbar(Panel):
    column_wanted = Signal(str)

    def __init__(self, document: Document, sheet: Sheet) -> None:
        super().__init__("top")
        self._sheet = sheet
        self.find_box = text_box("Go to a column by its name", "Find a column")
        self.find_box.setMaximumWidth(184)
        self._names = QStringListModel(self)
        self.completer = completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.find_box.setCompleter(completer)
        self.filter = button("Filter rows", "Restrict the whole analysis to some of the rows")
        self.filter.setCheckable(True)
        self.filter.setIcon(icon("funnel"))
        self.flags = button(
            "", "The columns that were left out, or that give away the target", self._list_flags
        )
        self.flags.setIcon(icon("warning", "warning"))
        self.flags.hide()
        self.flag_menu = Menu(self)
        self.copy = button(
            "Copy", "Copy the selected cells, for a spreadsheet. Whole columns take their names."
        )
        tip = "See how the table was read, and change any guess"
        self.options = button("Import options…", tip, partial(show_import_options, document, self))
        self.editor, self.conditions = ConditionEditor(document), ConditionList(document)
        self.editor.hide()
        self.view, self.steps, self.step_menu = Segments(_VIEWS), StepList(document), StepMenu(document, self)
        self.add_step = button(
            "Add a step", "Compute a column, join a table, or summarise", self._offer_steps
        )
        self.add_step.setIcon(icon("plus"))
        tools = row(
            self.view, self.find_box, self.add_step, self.filter, self.flags, STRETCH, self.copy, self.options
        )
        self.setLayout(column(tools, self.steps, self.editor, self.conditions, margins=(16, 10, 16, 10)))
        completer.activated.connect(self._find)
        self.find_box.returnPressed.connect(lambda: self._find(self.find_box.text()))

    def show_state(self, state: State) -> None:
        self._names.setStringList(state.table.names)
        self.options.setVisible(bool(state.dataset.source))
        self.conditions.show_filter(state)
        self.steps.show_state(state)

    def _offer_steps(self) -> None:
        self.step_menu.popup(self.add_step.mapToGlobal(self.add_step.rect().bottomLeft()))

    def show_flags(self) -> None:
        leaks = len(self._sheet.leaks)
        left_out = len(self._flagged()) - leaks
        counts = {count_text(leaks, "give-away"): leaks, f"{left_out:,} left out": left_out}
        parts = [text for text, count in counts.items() if count]
        self.flags.setText(" · ".join(parts))
        self.flags.setVisible(bool(parts))

    def say_copied(self) -> None:
        self.copy.setText("Copied")
        QTimer.singleShot(_COPIED_MS, self, lambda: self.copy.setText("Copy"))

    def _flagged(self) -> dict[str, str]:
        sheet = self._sheet
        unasked = {c.name: sheet.left_out[c.name] for c in sheet.table.stored if sheet.is_left_out(c)}
        return dict.fromkeys(sheet.leaks, "All but gives away the target.") | unasked

    def _list_flags(self) -> None:
        self.flag_menu.clear()
        flagged = list(self._flagged().items())
        for name, reason in flagged[:_MOST_FLAGS_LISTED]:
            caption = plain_caption(f"{quoted(name)}   {reason}")
            self.flag_menu.addAction(caption, partial(self.column_wanted.emit, name))
        if more := flagged[_MOST_FLAGS_LISTED:]:
            self.flag_menu.addAction(f"And {len(more):,} more, marked in the grid").setEnabled(False)
        self.flag_menu.popup(self.flags.mapToGlobal(self.flags.rect().bottomLeft()))

    def _find(self, text: str) -> None:
        found = [name for name in self._names.stringList() if text.strip().casefold() in name.casefold()]
        if found and text.strip():
            self.column_wanted.emit(text if text in found else min(found, key=len))


class ConditionEditor(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._offered: Column | None = None
        self.column, self.operator = Choice("The column to test"), Choice("The test", characters=9)
        self.value = QComboBox(editable=True, maxVisibleItems=16, minimumContentsLength=12)
        self.value.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.value.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.value.setItemDelegate(QStyledItemDelegate(self.value))
        self.value.setToolTip("Choose or type a value. Add “is” again to allow several.")
        self.first = text_box("The value to compare with")
        self.last = text_box("The other end of the range. Both ends are kept.")
        self._and = Label("and", "muted")
        self.add = button("Apply", "Restrict the whole analysis to these rows", self._add, "primary")
        self._entries = panel(row(self.value, self.first, self._and, self.last, spacing=6))
        self._entries.setMaximumWidth(380)
        parts = (Label("Keep rows where", "muted"), self.column, self.operator, self._entries, self.add)
        self.setLayout(row(*parts, STRETCH, spacing=6, grow=self._entries))
        self.column.chosen.connect(self.offer)
        self.operator.chosen.connect(self._follow_operator)
        for entry in (self.value.lineEdit(), self.first, self.last):
            assert entry
            entry.returnPressed.connect(self.add.click)
            entry.textChanged.connect(self._enable)

    def offer(self, name: str) -> None:
        """Set the line up for a condition on this column."""
        table = self._document.state.table
        self.column.offer({each: each for each in table.names})
        self.column.set_value(name)
        tested = table.stored_column(name)
        if tested is self._offered:
            return
        self._offered = tested
        self.operator.offer({str(each): each.text for each in operators_for(tested.kind)})
        self.operator.set_value(Operator.IS if tested.kind.coded else Operator.AT_LEAST)
        self.value.clear()
        self.value.addItems(label_texts(tested.labels[:MOST_LISTED]).tolist())
        for entry in (self.first, self.last):
            entry.clear()
            entry.setPlaceholderText("2024-12-31" if tested.kind is Kind.DATE else "Value")
        self._follow_operator()

    def take_keyboard(self) -> None:
        (self.first if self.value.isHidden() else self.value).setFocus()

    @property
    def _test(self) -> Operator:
        return Operator(self.operator.value or Operator.IS)

    @property
    def _values(self) -> list[str]:
        first = self.first.text() if self.value.isHidden() else self.value.currentText()
        count = self._test.value_count
        return [first, self.last.text()][: 1 if count is None else count]

    def _follow_operator(self) -> None:
        count = self._test.value_count
        from_list = bool(self._offered and self._offered.kind.coded) and self._test is not Operator.CONTAINS
        self._entries.setVisible(count != 0)
        self.value.setVisible(from_list)
        self.first.setVisible(not from_list)
        for each in (self._and, self.last):
            each.setVisible(count == 2)
        self._enable()

    def _enable(self) -> None:
        self.add.setEnabled(all(value.strip() for value in self._values))

    def _add(self) -> None:
        condition = Condition(self.column.value or "", self._test, tuple(self._values))
        change_filter(self._document, f"Filter by {condition}", lambda old: old.adding(condition))


class ConditionList(QFrame):
    """Hidden while there is no filter."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.chips: list[Chip] = []
        self.match = Segments(_MATCHES)
        self.clear = button("Remove filter", "Analyse all rows again", self._clear, "link")
        self._lines = QGridLayout()
        self._lines.setSpacing(6)
        self.setLayout(row(self.match, self._lines, STRETCH, self.clear))
        self.match.chosen.connect(self._set_match)

    def show_filter(self, state: State) -> None:
        row_filter = state.dataset.row_filter
        self.setVisible(bool(row_filter))
        self.match.setVisible(len(row_filter.conditions) > 1)
        self.match.set_value("any" if row_filter.match_any else "all")
        if [chip.condition for chip in self.chips] == list(row_filter.conditions):
            return
        for chip in self.chips:
            chip.hide()
            chip.deleteLater()
        self.chips = [Chip(self._document, condition) for condition in row_filter.conditions]
        for place, chip in enumerate(self.chips):
            self._lines.addWidget(chip, *divmod(place, _CHIPS_IN_A_LINE))

    def _set_match(self, match: str) -> None:
        change_filter(self._document, f"Match {match} of the conditions", partial(_matching, match == "any"))

    def _clear(self) -> None:
        change_filter(self._document, "Remove the row filter", lambda _: RowFilter())


class Chip(Panel):
    def __init__(self, document: Document, condition: Condition) -> None:
        super().__init__("pill")
        self.condition = condition
        remove = partial(change_filter, document, f"Remove {condition}", lambda old: old.without(condition))
        self.remove = icon_button("x", "Remove this condition", remove, "flat")
        self.remove.setStyleSheet("QToolButton { padding: 0 1px; }")
        label = ElidedLabel(str(condition))
        self.setLayout(row(label, self.remove, margins=(12, 2, 6, 2), spacing=4, grow=label))
        self.setFixedHeight(28)


def _matching(match_any: bool, row_filter: RowFilter) -> RowFilter:
    return replace(row_filter, match_any=match_any)
