"""The panel beside the grid, on the current column."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFrame

from desktop.document.document import Document
from desktop.pages.data.commands import ColumnCommands
from desktop.pages.data.sections import MOST_LISTED, BandsSection, MissingSection, ValuesSection
from desktop.pages.data.sheet import Sheet
from desktop.pages.data.surface import KIND_NAMES
from desktop.widgets.buttons import Segments, button
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import SIDE_PANEL_WIDTH, STRETCH, column, panel, row, scrolling
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.column import Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.recipe import Recipe
from dtengine.data.steps.revise import unread_count
from dtengine.data.summary import commonest_values, missing_text
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.progress import Progress

_ROLES = (
    (Role.TARGET, "Target", "Predict this column"),
    (Role.INPUT, "Input", "Let the tree ask about this column"),
    (Role.WEIGHT, "Weight", "Count each row as many times as this column of numbers says"),
    (Role.IGNORED, "Ignored", "Leave this column out of the tree"),
)
_KIND_TIP = "Numbers, dates and ordered categories split at a threshold, and categories into groups."


class ColumnPanel(QFrame):
    def __init__(self, document: Document, sheet: Sheet) -> None:
        super().__init__()
        self._document, self._sheet = document, sheet
        self._shown: tuple[Column, Table] | None = None
        self.commands = ColumnCommands(document, "")
        self.title, self.facts = ElidedLabel(look="heading"), Label(look="small", wrap=True)
        self.reset = button("Reset", "Go back to the values as they were read", self._reset, "link")
        self.flag, self.unread = Label(wrap=True), Label(wrap=True)
        self._flag_box, self._unread_box = (_notice(each) for each in (self.flag, self.unread))
        self.role, self.kind = Segments(_ROLES), Choice(_KIND_TIP, {str(k): v for k, v in KIND_NAMES.items()})
        self.values, self.missing, self.bands = ValuesSection(), MissingSection(), BandsSection()
        self.facts.setMinimumWidth(1)  # or one long word would widen the panel
        self._content = panel(
            column(
                column(row(self.title, self.reset, grow=self.title), self.facts, spacing=4),
                self._flag_box,
                column(self.role, row(Label("Type", "muted"), self.kind, grow=self.kind)),
                *(self._unread_box, self.values, self.bands, self.missing, STRETCH),
                margins=16,
                spacing=14,
            )
        )
        self.setProperty("look", "right")
        self.setFixedWidth(SIDE_PANEL_WIDTH)
        self.setLayout(column(scrolling(self._content), margins=(1, 0, 0, 0)))
        self.role.chosen.connect(lambda role: self.commands.set_role(Role(role)))
        self.kind.chosen.connect(lambda kind: self.commands.set_kind(Kind(kind)))

    def show_column(self, name: str) -> None:
        """Cheap to repeat: what is being typed stays until the column or its rows change."""
        state, rows, sheet = self._document.state, self._document.rows, self._sheet
        shown, recipe = rows.stored_column(name), state.dataset.choices_of(name).recipe
        kind = recipe.kind or state.source.stored_column(name).kind
        self.commands = ColumnCommands(self._document, name)
        self.values.commands = self.missing.commands = self.bands.commands = self.commands
        self.title.setText(name)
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
        self.unread.setText(
            f"Missing, since they are not {kind}s: the values of {count_text(unread, 'row')}."
        )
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
