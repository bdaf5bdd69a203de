"""The panel beside the grid, on the current column."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from desktop.document.document import Document
from desktop.pages.data.column_list import about
from desktop.pages.data.commands import ColumnCommands, set_kinds, set_roles
from desktop.pages.data.sheet import Sheet
from desktop.pages.data.surface import KIND_NAMES
from desktop.widgets.buttons import Segments, button, icon_button
from desktop.widgets.inputs import Choice, NumberBox, text_box
from desktop.widgets.layout import SIDE_PANEL_WIDTH, STRETCH, Panel, column, panel, row, scrolling
from desktop.widgets.painting import MIDDLE, RIGHT
from desktop.widgets.text import ElidedLabel, Label, SectionHeading, plain_tip
from dtengine.data.column import Attribute, Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import listed, quoted
from dtengine.data.recipe import Recipe
from dtengine.data.steps.bands import MOST_BANDS
from dtengine.data.steps.filters import Operator
from dtengine.data.steps.revise import unread_count
from dtengine.data.summary import commonest_values, missing_text
from dtengine.data.table import Table
from dtengine.data.text import count_text, value_text
from dtengine.progress import Progress

_ROLES = (
    (Role.TARGET, "Target", "Predict this column"),
    (Role.INPUT, "Input", "Let the tree ask about this column"),
    (Role.WEIGHT, "Weight", "Count each row as many times as this column of numbers says"),
    (Role.GROUP, "Group", "It says whose row it is. Rows that share it stay together in every test"),
    (Role.IGNORED, "Ignored", "Leave this column out of the tree"),
)
_KIND_TIP = "Numbers, dates and ordered categories split at a threshold, and categories into groups."
_METHODS = {"width": "Equal width", "count": "Equal count", "gain": "By gain", "typed": "Typed edges"}
_METHODS_TIP = (
    "Equal width: bands of the same span.\nEqual count: as many rows in each.\n"
    "By gain: the edges that tell most about the target. They are chosen on all rows, "
    "so they flatter the accuracy.\nTyped edges: your own."
)
MOST_LISTED = 1000
_LONGEST_ABOUT = 300

_LINE_HEIGHT, _MOST_LINES = 24, 7


class ColumnPanel(Panel):
    def __init__(self, document: Document, sheet: Sheet) -> None:
        super().__init__("right", SIDE_PANEL_WIDTH)
        self._document, self._sheet = document, sheet
        self._shown: tuple[Column, Table] | None = None
        self.commands = ColumnCommands(document, "")
        self.title, self.facts = ElidedLabel(look="heading"), Label(look="small", wrap=True)
        self.reset = button("Reset", "Go back to the values as they were read", self._reset, "link")
        self.flag, self.unread = Label(wrap=True), Label(wrap=True)
        self._flag_box, self._unread_box = (_notice(each) for each in (self.flag, self.unread))
        self.role, self.kind = Segments(_ROLES), Choice(_KIND_TIP, {str(k): v for k, v in KIND_NAMES.items()})
        self.kind.setPlaceholderText("Several")
        self.values, self.missing, self.bands = ValuesSection(), MissingSection(), BandsSection()
        self.role.setObjectName("roles")
        self.facts.setMinimumWidth(1)  # or one long word would widen the panel
        self.rename = icon_button("pencil-simple", "Rename this column", look="flat")
        self.about, self._names = Label(look="muted", wrap=True), list[str]()
        self.about.setMinimumWidth(1)
        titles = row(self.title, self.reset, self.rename, spacing=2, grow=self.title)
        heading = column(titles, self.about, self.facts, spacing=4)
        choices = column(self.role, row(Label("Type", "muted"), self.kind, grow=self.kind))
        sections = (self._unread_box, self.values, self.bands, self.missing)
        content = panel(column(heading, self._flag_box, choices, *sections, STRETCH, margins=16, spacing=14))
        self.setLayout(column(scrolling(content), margins=(1, 0, 0, 0)))
        self.role.chosen.connect(lambda role: self._set_role(Role(role)))
        self.kind.chosen.connect(lambda kind: self._set_kind(Kind(kind)))

    def show_columns(self, names: list[str]) -> None:
        """Of several, only the role and the type can be set."""
        self._names = names
        self.rename.setVisible(len(names) == 1)
        for role, each in self.role.buttons.items():
            each.setEnabled(len(names) == 1 or role in (Role.INPUT, Role.IGNORED))
        if len(names) == 1:
            self.show_column(names[0])
            return
        self._shown = None
        self._document.jobs.drop(self)
        state = self._document.state
        roles = {self._sheet.role(state.table.stored_column(name)) for name in names if name != state.target}
        kinds = {state.dataset.choices_of(n).recipe.kind or state.source.stored_column(n).kind for n in names}
        self.title.setText(f"{len(names):,} columns")
        self.facts.setText(listed(names) + ("\nThe target keeps its role." if state.target in names else ""))
        if not self._document.is_editing:
            self.role.set_value(roles.pop() if len(roles) == 1 else None)
            self.kind.set_value(kinds.pop() if len(kinds) == 1 else None)
        parts = (
            self.about,
            self.reset,
            self._flag_box,
            self._unread_box,
            self.values,
            self.bands,
            self.missing,
        )
        for part in parts:
            part.hide()

    def _set_role(self, role: Role) -> None:
        if len(self._names) > 1:
            set_roles(self._document, self._names, role)
        else:
            self.commands.set_role(role)

    def _set_kind(self, kind: Kind) -> None:
        if len(self._names) > 1:
            set_kinds(self._document, self._names, kind)
        else:
            self.commands.set_kind(kind)

    def show_column(self, name: str) -> None:
        """Cheap to repeat: what is being typed stays until the column or its rows change."""
        state, rows, sheet = self._document.state, self._document.rows, self._sheet
        shown, recipe = rows.stored_column(name), state.dataset.choices_of(name).recipe
        kind = recipe.kind or state.source.stored_column(name).kind
        self.commands = ColumnCommands(self._document, name)
        self.values.commands = self.missing.commands = self.bands.commands = self.commands
        self.title.setText(name)
        self.about.show_text(about(shown)[:_LONGEST_ABOUT])
        self.facts.setText(self._facts(name))
        self.flag.setText(sheet.flag(shown))
        self._flag_box.setVisible(bool(self.flag.text()))
        if not self._document.is_editing:
            self.role.set_value(sheet.role(shown))
            self.kind.set_value(kind)
        self.role.buttons[Role.WEIGHT].setEnabled(shown.kind is Kind.NUMBER)
        if self._shown == (shown, rows):
            return
        is_same = self._shown is not None and self._shown[0].name == name
        self._shown = shown, rows
        self.reset.setVisible(recipe != Recipe())
        self.missing.show_recipe(recipe, kind, kind.coded and len(shown.labels) <= MOST_LISTED)
        self.bands.setVisible(not kind.coded)
        if not kind.coded:
            self.bands.show_recipe(recipe, replace(shown.attribute, kind=kind))
        if not (is_same and shown.kind.coded):
            self.values.hide()
            self._unread_box.hide()
        work = partial(_details, state.source.stored_column(name), recipe, rows)
        self._document.jobs.run(self, work, partial(self._show_details, shown, kind, is_same))

    def _show_details(
        self, shown: Column, kind: Kind, is_same: bool, details: tuple[list[tuple[str, int]], int]
    ) -> None:
        counts, unread = details
        self.values.show_values(shown, counts, is_same)
        self.values.setVisible(bool(counts))
        rows = count_text(unread, "row")
        self.unread.setText(f"Missing, since they are not {kind}s: the values of {rows}.")
        self._unread_box.setVisible(bool(unread))

    def _facts(self, name: str) -> str:
        summary = self._sheet.summaries.get(name)
        if summary is None:
            return "Counting…\n"
        counts = f"{count_text(summary.distinct, 'different value')} · {missing_text(summary).lower()}"
        return counts if self._sheet.table.stored_column(name).kind.coded else f"{counts}\n{summary.text}"

    def _reset(self) -> None:
        self.commands.reset()


def _notice(label: Label) -> QFrame:
    label.setMinimumWidth(1)
    box = panel(row(label, margins=10), "warning")
    box.setStyleSheet("QFrame { border: none; border-radius: 7px; }")
    return box


def _details(as_read: Column, recipe: Recipe, rows: Table, _: Progress) -> tuple[list[tuple[str, int]], int]:
    is_coded = rows.stored_column(as_read.name).kind.coded
    counts = commonest_values(rows[as_read.name], MOST_LISTED) if is_coded else []
    return counts, unread_count(as_read, recipe)


class MissingSection(QWidget):
    commands: ColumnCommands

    def __init__(self) -> None:
        super().__init__()
        self.value = text_box("A value that stands for “unknown” in this column")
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
        examples = {Kind.NUMBER: "-999", Kind.DATE: "1900-01-01"}
        example = examples.get(kind, "0:00" if kind.is_clock else "unknown")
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
        self.edges = text_box("Where to cut. A value on an edge is in the lower band.")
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
        self.new_name = text_box("The new name of the selected values", "Select values above")
        self.rename = button(
            "Rename", "Give the selected values this name. Several become one.", self._rename
        )
        self.missing = button("Mark missing", "Treat the selected values as missing", self._mark_missing)
        self.keep = button("Keep only", "Analyse only the rows with the selected values", self._keep_only)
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
        chosen = self._chosen if keep_selection else []
        scrolled = self.list.verticalScrollBar().value() if keep_selection else 0
        self._is_banded = bool(shown.recipe.band_edges)
        self.list.clear()
        for label, count in counts:
            item = QTreeWidgetItem(self.list, [label, f"{count:,}"])
            item.setTextAlignment(1, RIGHT | MIDDLE)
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

    def _mark_missing(self) -> None:
        self.commands.mark_missing(self._chosen)

    def _keep_only(self) -> None:
        self.commands.keep_rows(Operator.IS, self._chosen)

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
