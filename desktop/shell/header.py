"""The strip along the top: what is open, what to predict and find, and how."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QMenu, QPushButton

from desktop.dialogs.advice import TARGET_LIST
from desktop.document import edits
from desktop.document.document import Document
from desktop.document.state import State
from desktop.shell.trees import TreesButton
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, Panel, column, panel, row
from desktop.widgets.text import ElidedLabel, Label
from dtengine.data.kinds import Kind
from dtengine.data.steps.sources import InPlaceSource
from dtengine.settings import METHOD_TITLES

if TYPE_CHECKING:
    from dtengine.tree.tree import Tree

_CLASS_AIMS = {"classes": "Classes", "order": "Mean scores"}
_NUMBER_AIMS = {"means": "Means", "medians": "Medians"}
_ICONS = {"Undo": "arrow-u-up-left", "Redo": "arrow-u-up-right"}
_ROOM_FOR_CAPTIONS, _ROOM_FOR_SCORING = 1220, 1060
_EVENT, _EXPOSURE = "=", "/"
"""They start the values of the other aims, since a class or a column may have any name."""


class Header(Panel):
    def __init__(
        self,
        document: Document,
        settings: QAction,
        trees: TreesButton,
        actions: Mapping[str, QAction],
        exports: QMenu,
    ) -> None:
        """`actions` have a button each, on the right, under these captions."""
        super().__init__("top")
        self._document, self.trees = document, trees
        self._captions: list[Label] = []
        self.name, self.extent = ElidedLabel(look="heading"), ElidedLabel(look="small")
        self.target = Choice("The column that the tree predicts", characters=10)
        self.target.setMinimumWidth(110)  # narrower than it asks for, in a small window
        self.target.setObjectName(TARGET_LIST)
        self.target.setPlaceholderText("Choose a column")
        self.aim = Choice(
            "What the leaves should be right about: a class or its rate, a score, a mean, a median or a count",
            characters=12,
        )
        self.aim.setMinimumWidth(90)
        self._finding = panel(row(self._caption("Find", self.aim), self.aim, margins=(6, 0, 0, 0)))
        self._finding.hide()
        self.method = Choice(
            "How the tree is grown and pruned. Automatic suits most tables.", METHOD_TITLES, 7
        )
        self.method.setPlaceholderText("Not known")
        on_the_right = {name: _button_for(name, action) for name, action in actions.items()}
        on_the_right["Export"] = _export_button(exports)
        self.buttons = {"Settings": _button_for("Settings", settings), **on_the_right}
        undoing = [each for name, each in on_the_right.items() if name in _ICONS]
        others = [each for name, each in on_the_right.items() if name not in _ICONS]
        title = panel(column(self.name, self.extent, spacing=1))
        title.setMinimumWidth(100)
        title.setMaximumWidth(280)
        self.setLayout(
            row(
                *(title, 8, self._caption("Predict", self.target), self.target),
                *(
                    self._finding,
                    6,
                    self._caption("Method", self.method),
                    self.method,
                    self.buttons["Settings"],
                ),
                *(STRETCH, *undoing, trees, *others),
                margins=(20, 9, 16, 9),
            )
        )
        self.target.chosen.connect(lambda name: document.edit(f"Predict {name}", edits.set_target(name)))
        self.method.chosen.connect(
            lambda method: document.edit(f"Use {METHOD_TITLES[method]}", edits.set_setting("method", method))
        )
        self.aim.chosen.connect(self._set_aim)
        document.changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for caption in self._captions:
            caption.setVisible(self.width() >= _ROOM_FOR_CAPTIONS)
        self.buttons["Score a file"].setVisible(self.width() >= _ROOM_FOR_SCORING)  # It is in the menu too.

    def _caption(self, text: str, control: Choice) -> Label:
        control.setAccessibleName(text)
        self._captions.append(Label(text, "muted"))
        return self._captions[-1]

    def _refresh(self) -> None:
        from dtengine.data.text import count_text  # needs pandas, which an open table has loaded

        if self._document.is_editing:
            return
        state = self._document.state
        rows = count_text(len(state.source), "row")
        if len(state.table) != len(state.source):
            rows = f"{len(state.table):,} of {rows}"
        columns = count_text(len(state.table.stored), "column")
        if isinstance(source := state.dataset.source, InPlaceSource):
            rows = count_text(source.count, "row") + ", filtered" * bool(state.dataset.row_filter)
            columns = count_text(len(state.table.stored) - 1, "column")  # without the sample's weights
        self.name.setText(state.source.name)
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
        tree = self._document.tree
        self._finding.setVisible(tree is not None)
        if tree is not None:
            aims, value = (_class_aims if tree.classes else _number_aims)(tree, self._document.state)
            self.aim.offer(aims)
            self.aim.set_value(value)

    def _set_aim(self, value: str) -> None:
        mark, name = value[:1], value[1:]
        if mark == _EVENT:
            self._document.edit(f"Find the rate of {name}", edits.set_aim("rates", name))
        elif mark == _EXPOSURE:
            self._document.edit("Find the rate of a count", edits.set_numeric_aim("count", name or None))
        elif value in _NUMBER_AIMS:
            self._document.edit(f"Find {value}", edits.set_numeric_aim(value))
        else:
            self._document.edit(f"Find {_CLASS_AIMS[value].lower()}", edits.set_aim(value, None))


def _class_aims(tree: "Tree", state: State) -> tuple[dict[str, str], str]:
    from dtengine.objectives.ordered import has_order  # loaded with the tree

    events = [tree.target.text(code) for code in range(tree.target.width)]
    aim, event = state.settings.aim or tree.target.key, state.settings.event
    has_scale = aim == "order" or (len(events) > 2 and has_order(tree.target.attribute))
    aims = {value: caption for value, caption in _CLASS_AIMS.items() if has_scale or value != "order"}
    aims |= {_EVENT + each: f"Rate of {each}" for each in events}
    if aim == "rates":
        return aims, _EVENT + (event if event and event in events else events[tree.target.level_column])
    return aims, aim if aim in aims else "classes"


def _number_aims(tree: "Tree", state: State) -> tuple[dict[str, str], str]:
    aims, exposure = dict(_NUMBER_AIMS), state.settings.exposure or tree.target.exposure
    if tree.target.attribute.kind is Kind.NUMBER:
        numbers = [each.name for each in state.table.stored if each.kind is Kind.NUMBER]
        aims[_EXPOSURE] = "Count per row"
        aims |= {
            _EXPOSURE + name: f"Count per {name}"
            for name in [*numbers, exposure]
            if name not in ("", tree.target.name)
        }
    if exposure or (state.settings.task or tree.target.task) == "count":
        return aims, _EXPOSURE + exposure
    return aims, "medians" if (state.settings.aim or tree.target.key) == "medians" else "means"


def _button_for(text: str, action: QAction) -> QAbstractButton:
    made: QAbstractButton
    if text in _ICONS:
        made = icon_button(_ICONS[text], action.toolTip(), action.trigger, "flat")
        made.setAccessibleName(text)
    else:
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
