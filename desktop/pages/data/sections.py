"""The parts of the column panel for missing values and for bands."""

from PySide6.QtWidgets import QLineEdit, QWidget

from desktop.pages.data.commands import ColumnCommands
from desktop.widgets.buttons import button
from desktop.widgets.inputs import Choice, NumberBox
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.text import Label, SectionHeading
from dtengine.data.column import Attribute
from dtengine.data.kinds import Kind
from dtengine.data.notes import listed, quoted
from dtengine.data.recipe import Recipe
from dtengine.data.steps.bands import MOST_BANDS
from dtengine.data.text import value_text

_METHODS = {"width": "Equal width", "count": "Equal count", "gain": "By gain", "typed": "Typed edges"}
_METHODS_TIP = (
    "Equal width: bands of the same span.\nEqual count: as many rows in each.\n"
    "By gain: the edges that tell most about the target. They are chosen on all rows, "
    "so they flatter the accuracy.\nTyped edges: your own."
)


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
        example = {Kind.NUMBER: "-999", Kind.DATE: "1900-01-01"}.get(kind, "unknown")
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
        example = "2024-06-30, 2024-12-31" if numbers.kind is Kind.DATE else "18, 40, 65"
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
