"""The strip along the top: what is open, what to predict and find, and how."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton

from desktop.document import edits
from desktop.document.document import Document
from desktop.widgets.buttons import button
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, Panel, column, panel, row
from desktop.widgets.text import ElidedLabel, Label
from dtengine.settings import METHOD_TITLES

_CLASSES = "classes"
"""Among the aims. An event's value starts with "=", since a class may have any name."""


class Header(Panel):
    def __init__(
        self, document: Document, settings: QAction, actions: Mapping[str, QAction], exports: QMenu
    ) -> None:
        """`actions` have a button each, on the right, under these captions."""
        super().__init__("top")
        self._document = document
        self.name, self.extent = ElidedLabel(look="heading"), ElidedLabel(look="small")
        self.target = Choice("The column that the tree predicts", characters=10)
        self.target.setMinimumWidth(110)  # narrower than it asks for, in a small window
        self.target.setPlaceholderText("Choose a column")
        self.aim = Choice(
            "Find how likely one class is, in groups whose rates differ, or predict each row's class",
            characters=12,
        )
        self.aim.setMinimumWidth(90)
        self._finding = panel(row(_caption("Find", self.aim), self.aim, margins=(6, 0, 0, 0)))
        self._finding.hide()
        self.method = Choice(
            "How the tree is grown and pruned. Automatic suits most tables.", METHOD_TITLES, 7
        )
        self.method.setPlaceholderText("Not known")
        on_the_right = {name: _button_for(name, action) for name, action in actions.items()}
        on_the_right["Export"] = _export_button(exports)
        self.buttons = {"Settings": _button_for("Settings", settings), **on_the_right}
        title = panel(column(self.name, self.extent, spacing=1))
        title.setMinimumWidth(100)
        title.setMaximumWidth(280)
        self.setLayout(
            row(
                *(title, 8, _caption("Predict", self.target), self.target),
                *(self._finding, 6, _caption("Method", self.method), self.method, self.buttons["Settings"]),
                *(STRETCH, *on_the_right.values()),
                margins=(20, 9, 16, 9),
            )
        )
        self.target.chosen.connect(lambda name: document.edit(f"Predict {name}", edits.set_target(name)))
        self.method.chosen.connect(
            lambda method: document.edit(f"Use {METHOD_TITLES[method]}", edits.set_setting("method", method))
        )
        self.aim.chosen.connect(self._set_aim)
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        from dtengine.data.text import count_text  # needs pandas, which an open table has loaded

        if self._document.is_editing:
            return
        state = self._document.state
        rows = count_text(len(state.source), "row")
        if len(state.table) != len(state.source):
            rows = f"{len(state.table):,} of {rows}"
        self.name.setText(state.source.name)
        columns = count_text(len(state.table.stored), "column")
        self.extent.setText(
            f"{rows} · {columns}" if self._document.has_rows else "A saved tree, with no rows"
        )
        self.target.offer({name: name for name in state.table.names})
        self.target.set_value(state.target)
        self.method.set_value(state.settings.method if self._document.has_rows else None)
        for choice in (self.target, self.aim, self.method):
            choice.setEnabled(self._document.has_rows)
        self._show_aim()

    def _show_aim(self) -> None:
        """That of the tree on show, unless the user has asked for another."""
        tree, asked = self._document.tree, self._document.state.settings
        self._finding.setVisible(bool(tree and tree.classes))
        if not (tree and tree.classes):
            return
        events = [tree.target.text(code) for code in range(tree.target.width)]
        self.aim.offer({_CLASSES: "Classes"} | {f"={event}": f"Rate of {event}" for event in events})
        event = asked.event if asked.event in events else events[tree.target.level_column]
        self.aim.set_value(f"={event}" if (asked.aim or tree.target.key) == "rates" else _CLASSES)

    def _set_aim(self, value: str) -> None:
        aim, event = ("classes", None) if value == _CLASSES else ("rates", value[1:])
        self._document.edit(
            f"Find the rate of {event}" if event else "Find classes", edits.set_aim(aim, event)
        )


def _caption(text: str, control: Choice) -> Label:
    control.setAccessibleName(text)
    return Label(text, "muted")


def _button_for(text: str, action: QAction) -> QPushButton:
    made = button(text, action.toolTip(), action.trigger)
    made.setCheckable(action.isCheckable())
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    action.toggled.connect(made.setChecked)
    return made


def _export_button(menu: QMenu) -> QPushButton:
    made = button("Export ▾", "Take the tree elsewhere: a report, a picture, rules or code", look="primary")
    made.setMenu(menu)
    first = menu.actions()[0]
    made.setEnabled(first.isEnabled())
    first.enabledChanged.connect(made.setEnabled)
    return made
