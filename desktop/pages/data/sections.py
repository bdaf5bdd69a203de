"""The parts of the column panel: missing values, bands, and the categories to rename, merge or order."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from desktop.pages.data.commands import ColumnCommands
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.inputs import Choice, NumberBox
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.data.column import Attribute, Column
from dtengine.data.kinds import Kind
from dtengine.data.notes import listed, quoted
from dtengine.data.recipe import Recipe
from dtengine.data.steps.bands import MOST_BANDS
from dtengine.data.steps.filters import Operator
from dtengine.data.text import value_text

_METHODS = {"width": "Equal width", "count": "Equal count", "gain": "By gain", "typed": "Typed edges"}
_METHODS_TIP = (
    "Equal width: bands of the same span.\nEqual count: as many rows in each.\n"
    "By gain: the edges that tell most about the target. They are chosen on all rows, "
    "so they flatter the accuracy.\nTyped edges: your own."
)
MOST_LISTED = 1000

_LINE_HEIGHT, _MOST_LINES = 24, 7


class MissingSection(QWidget):
    commands: ColumnCommands

    def __init__(self) -> None:
        super().__init__()
        self.value = QLineEdit()
        self.value.setToolTip("A value that stands for “unknown” in this column")
        self.mark = button("Mark", "Treat this value as missing", self._mark)
        self.marked = Label(wrap=True)
        self.restore = button(
            "Restore", "Bring these values back", lambda: self.commands.restore_missing(), "link"
        )
        self._marked_line = panel(row(self.marked, self.restore, grow=self.marked))
        self._entry = panel(row(self.value, self.mark, spacing=6))
        self.setLayout(column(SectionHeading("Treat as missing"), self._entry, self._marked_line, spacing=6))
        self.value.textChanged.connect(lambda text: self.mark.setEnabled(bool(text.strip())))
        self.value.returnPressed.connect(self.mark.click)

    def show_recipe(self, recipe: Recipe, kind: Kind, is_listed: bool) -> None:
        """Where every value is listed, they are marked in that list."""
        self._entry.setVisible(not is_listed)
        self.setVisible(not is_listed or bool(recipe.missing))
        example = {Kind.NUMBER: "-999", Kind.DATE: "1900-01-01"}.get(
            kind, "0:00" if kind.is_clock else "unknown"
        )
        self.value.setPlaceholderText(f"A value, such as {example}")
        self.value.clear()
        self.mark.setEnabled(False)
        self.marked.setText(listed([quoted(each) for each in recipe.missing]))
        self._marked_line.setVisible(bool(recipe.missing))

    def _mark(self) -> None:
        self.commands.mark_missing([self.value.text().strip()])


class BandsSection(QWidget):
    commands: ColumnCommands

    def __init__(self) -> None:
        super().__init__()
        self.method = Choice(_METHODS_TIP, _METHODS, 8)
        self.count = NumberBox("How many bands", 2, MOST_BANDS)
        self.count.setValue(4)
        self.edges = QLineEdit()
        self.edges.setToolTip("Where to cut. A value on an edge is in the lower band.")
        self.cut = button("Cut", "Replace the values with their bands", self._cut)
        self.remove = button(
            "Remove bands", "Go back to the values", lambda: self.commands.remove_bands(), "link"
        )
        how = row(self.method, self.count, self.cut, spacing=6, grow=self.method)
        self.setLayout(column(row(SectionHeading("Bands"), STRETCH, self.remove), how, self.edges, spacing=6))
        self.method.chosen.connect(self._follow_method)
        self.edges.textEdited.connect(self._choose_typed)
        self.edges.returnPressed.connect(self.cut.click)

    def show_recipe(self, recipe: Recipe, numbers: Attribute) -> None:
        self.edges.setText(", ".join(value_text(numbers, edge) for edge in recipe.band_edges))
        self.edges.setCursorPosition(0)
        examples = {Kind.NUMBER: "18, 40, 65", Kind.DATE: "2024-06-30, 2024-12-31"}
        example = examples.get(numbers.kind, "9:00, 17:00")
        self.edges.setPlaceholderText(f"Or type edges: {example}")
        self.remove.setVisible(bool(recipe.band_edges))
        if self.method.value == "typed" and not recipe.band_edges:
            self.method.set_value("width")
        self._follow_method()

    def _choose_typed(self) -> None:
        self.method.set_value("typed")
        self._follow_method()

    def _follow_method(self) -> None:
        is_typed = self.method.value == "typed"
        self.count.setEnabled(not is_typed)
        self.cut.setEnabled(not is_typed or bool(self.edges.text().strip()))

    def _cut(self) -> None:
        self.count.interpretText()
        self.commands.cut(self.method.value or "", int(self.count.value()), self.edges.text())


class ValuesSection(QWidget):
    commands: ColumnCommands

    def __init__(self) -> None:
        super().__init__()
        self.list = _value_list()
        self.new_name = QLineEdit(placeholderText="Select values above")
        self.new_name.setToolTip("The new name of the selected values")
        self.rename = button(
            "Rename", "Give the selected values this name. Several become one.", self._rename
        )
        self.missing = button(
            "Mark missing",
            "Treat the selected values as missing",
            lambda: self.commands.mark_missing(self._chosen),
        )
        self.keep = button(
            "Keep only",
            "Analyse only the rows with the selected values",
            lambda: self.commands.keep_rows(Operator.IS, self._chosen),
        )
        self.earlier = icon_button("arrow-up", "Move earlier in the order", lambda: self._move(-1))
        self.later = icon_button("arrow-down", "Move later in the order", lambda: self._move(1))
        self._more = Label(f"Only the {MOST_LISTED:,} commonest are listed.", "small")
        self._is_banded = False
        naming = row(self.new_name, self.rename, spacing=6)
        actions = row(self.missing, self.keep, STRETCH, self.earlier, self.later, spacing=4)
        self.setLayout(column(SectionHeading("Values"), self.list, self._more, naming, actions, spacing=6))
        self.list.itemSelectionChanged.connect(self._follow_selection)
        self.list.itemActivated.connect(self._start_naming)
        self.new_name.returnPressed.connect(self.rename.click)

    def show_values(self, shown: Column, counts: list[tuple[str, int]], keep_selection: bool) -> None:
        chosen, scrolled = (
            (self._chosen, self.list.verticalScrollBar().value()) if keep_selection else ([], 0)
        )
        self._is_banded = bool(shown.recipe.band_edges)
        self.list.clear()
        for label, count in counts:
            item = QTreeWidgetItem(self.list, [label, f"{count:,}"])
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setToolTip(0, plain_tip(label))
            item.setSelected(label in chosen)
        self.list.setFixedHeight(min(len(counts), _MOST_LINES) * _LINE_HEIGHT + 4)
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        self._more.setVisible(len(counts) < len(shown.labels))
        for each in (self.earlier, self.later):
            each.setVisible(shown.kind is Kind.ORDERED)
        self._follow_selection()

    @property
    def _chosen(self) -> list[str]:
        return [item.text(0) for item in sorted(self.list.selectedItems(), key=self.list.indexOfTopLevelItem)]

    def _follow_selection(self) -> None:
        chosen = self._chosen
        for each in (self.new_name, self.rename, self.keep, self.earlier, self.later):
            each.setEnabled(bool(chosen))
        self.missing.setEnabled(bool(chosen) and not self._is_banded)
        self.rename.setText("Merge" if len(chosen) > 1 else "Rename")
        self.new_name.setText(" or ".join(chosen) if len(chosen) <= 3 else "Other")
        self.new_name.setCursorPosition(0)

    def _start_naming(self) -> None:
        self.new_name.setFocus()
        self.new_name.selectAll()

    def _rename(self) -> None:
        self.commands.rename(dict.fromkeys(self._chosen, self.new_name.text().strip()))

    def _move(self, step: int) -> None:
        self.commands.move(self._chosen, step)


def _value_list() -> QTreeWidget:
    values = QTreeWidget(columnCount=2)
    values.setHeaderHidden(True)
    values.setRootIsDecorated(False)
    values.setUniformRowHeights(True)
    values.setToolTip("Each value with its number of rows. Ctrl or Shift selects several.")
    values.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
    values.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    values.setAlternatingRowColors(True)
    values.setStyleSheet(f"QTreeView::item {{ height: {_LINE_HEIGHT}px; }}")
    values.header().setStretchLastSection(False)
    values.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    values.setColumnWidth(1, 84)
    return values
