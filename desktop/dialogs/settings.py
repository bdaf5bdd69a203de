"""The settings panel. It lies over the right of the page, so that the tree can be seen to change."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QFrame

from desktop.dialogs.setting_fields import FOLDED, MAIN, METHOD_SUMMARIES, Field
from desktop.dialogs.setting_rows import SettingRow, setting_row
from desktop.document import edits
from desktop.document.document import Document
from desktop.document.state import State
from desktop.theme.icons import icon
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.layout import SIDE_PANEL_WIDTH, STRETCH, Item, column, panel, row, scrolling
from desktop.widgets.text import Label, SectionHeading
from dtengine.settings import RANGES, Settings


class SettingsPanel(QFrame):
    dismissed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("look", "right")
        self.setFixedWidth(SIDE_PANEL_WIDTH)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._document = document
        self.rows: dict[str, SettingRow] = {}
        self._summary = Label(look="muted", wrap=True)
        self.reset = button("Reset all", "Go back to the method's own values", self._reset, "link")
        self.more = button("More settings", "Show or hide the other settings", self._fold, "link")
        close = icon_button("x", "Close the settings (Esc)", self.dismissed.emit, "flat")
        main = [self._add_row(field) for field in MAIN]
        folded: list[Item] = []
        for title, fields in FOLDED.items():
            folded += [4, SectionHeading(title), *map(self._add_row, fields)]
        self._folded = panel(column(*folded, spacing=12))
        body = column(self._summary, *main, row(self.more, STRETCH), self._folded, STRETCH, spacing=12)
        body.setContentsMargins(16, 0, 12, 16)
        top = row(Label("Settings", "heading"), STRETCH, self.reset, close, margins=(16, 10, 8, 0))
        self.setLayout(column(top, scrolling(panel(body)), spacing=4))
        self._fold()
        document.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def _add_row(self, field: Field) -> SettingRow:
        made = self.rows[field.name] = setting_row(field)
        made.edited.connect(partial(self._change, field))
        return made

    def _change(self, field: Field, value: Any) -> None:
        label = f"Change {field.title.lower()}"
        self._document.edit(label, edits.set_setting(field.name, value), merge=field.name in RANGES)

    def _reset(self) -> None:
        self._document.edit("Reset settings", edits.reset_settings)

    def _fold(self) -> None:
        self._folded.setHidden(not self._folded.isHidden() or not self.isVisible())
        self.more.setIcon(icon("caret-right" if self._folded.isHidden() else "caret-down", "accent"))

    def _refresh(self) -> None:
        if not self.isVisible() or self._document.is_editing:
            return
        state = self._document.state
        resolved = _resolved(state)
        self._summary.setText(METHOD_SUMMARIES[resolved.method])
        self.reset.setEnabled(state.settings != Settings(method=resolved.method))
        for each in self.rows.values():
            each.refresh(state, resolved)


def _resolved(state: State) -> Settings:
    """The settings in force, the method's own values included, even before there is a tree."""
    from dtengine.data.roles import guess_task

    if state.model:
        return state.model.settings
    task = state.settings.task
    if task is None:
        task = guess_task(state.table[state.target]) if state.target else "classification"
    resolved = replace(state.settings, criterion=None).resolved(task, len(state.table))
    return replace(resolved, criterion=state.settings.criterion or resolved.criterion)
