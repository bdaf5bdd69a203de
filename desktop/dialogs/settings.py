"""The settings panel. It lies over part of the page, so that the tree can be seen to change."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from desktop.dialogs.setting_fields import FOLDED, MAIN, METHOD_SUMMARIES, Field
from desktop.document import edits
from desktop.document.document import Document
from desktop.document.state import State
from desktop.theme.icons import icon
from desktop.widgets.buttons import Segments, button, icon_button
from desktop.widgets.inputs import Choice, NumberBox
from desktop.widgets.layout import SIDE_PANEL_WIDTH, STRETCH, Item, Panel, column, panel, row, scrolling
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.data.kinds import Kind
from dtengine.settings import NOT_FOR_CHAID, RANGES, SWITCHES, Settings

_DIRECTIONS = (
    ("0", "Free", "The tree may go either way with this input"),
    ("1", "Rises", "The rate or number never falls as this input rises"),
    ("-1", "Falls", "The rate or number never rises as this input rises"),
)
_CONTROL_WIDTH = 156
_LARGEST_NUMBER = 2**32 - 1


class SettingRow(QWidget):
    edited = Signal(object)

    def __init__(self, field: Field, control: QWidget) -> None:
        super().__init__()
        self.field, self.control = field, control
        control.setAccessibleName(field.title)
        control.setToolTip(plain_tip(field.explanation))
        default = getattr(Settings(), field.name)
        tip = "Go back to the method's own value"
        self.reset = icon_button("arrow-counter-clockwise", tip, lambda: self.edited.emit(default), "flat")
        self.reset.setFixedSize(26, 26)
        if not isinstance(control, QCheckBox):
            control.setFixedWidth(_CONTROL_WIDTH)
        line = row(Label(field.title, "strong"), STRETCH, self.reset, control, spacing=2)
        line.addStrut(30)
        self.setLayout(column(line, Label(field.explanation, "small", wrap=True), spacing=3))

    def refresh(self, state: State, resolved: Settings) -> None:
        with QSignalBlocker(self.control):
            self._show(getattr(resolved, self.field.name), state, resolved)
        self.reset.setVisible(self.field.name in state.settings.chosen())
        lacks_costs = self.field.needs_costs and not state.costs
        lacks_weights = self.field.needs_weights and not state.spec.weights_in(state.table)
        is_unused = resolved.method == "chaid" and self.field.name in NOT_FOR_CHAID
        self.setEnabled(self.field.applies(resolved) and not (lacks_costs or lacks_weights or is_unused))

    def _show(self, value: Any, state: State, resolved: Settings) -> None:
        raise NotImplementedError


def setting_row(field: Field) -> SettingRow:
    if field.name in SWITCHES:
        return _SwitchRow(field)
    if field.name in ("group", "time"):
        return _FoundColumnRow(field)
    if field.name == "monotone":
        return _MonotoneRow(field)
    return _NumberRow(field) if field.name in RANGES else _ChoiceRow(field)


class _SwitchRow(SettingRow):
    def __init__(self, field: Field) -> None:
        self._box = QCheckBox()
        self._box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        super().__init__(field, self._box)
        self._box.toggled.connect(self.edited.emit)

    def _show(self, value: Any, state: State, resolved: Settings) -> None:
        self._box.setChecked(bool(value))


class _NumberRow(SettingRow):
    def __init__(self, field: Field) -> None:
        allowed = RANGES[field.name]
        self._scale = 100 if field.percent else 1
        low, high = allowed.low * self._scale, min(allowed.high * self._scale, _LARGEST_NUMBER)
        decimals = 0 if allowed.whole else 2 if field.percent else 4
        # The step below the lowest value stands for none.
        self._box = NumberBox(field.explanation, low - bool(field.unset), high, field.step, decimals)
        self._box.setSpecialValueText(field.unset)
        self._box.setSuffix("%" if field.percent else "")
        super().__init__(field, self._box)
        self._box.valueChanged.connect(self._report)

    def _report(self, number: float) -> None:
        if self.field.unset and number < RANGES[self.field.name].low:
            self.edited.emit(None)
        else:
            self.edited.emit(int(number) if RANGES[self.field.name].whole else number / self._scale)

    def _show(self, value: Any, state: State, resolved: Settings) -> None:
        number = self._box.minimum() if value is None else round(value * self._scale, self._box.decimals())
        if number != self._box.value():  # setting it again would wipe what is being typed
            self._box.setValue(number)


class _ChoiceRow(SettingRow):
    def __init__(self, field: Field) -> None:
        self._list = Choice(field.explanation)
        super().__init__(field, self._list)
        self._list.chosen.connect(lambda value: self.edited.emit(value or None))

    def _show(self, value: Any, state: State, resolved: Settings) -> None:
        self._list.offer(self._captions(state, resolved))
        self._list.set_value(value or "")

    def _captions(self, state: State, resolved: Settings) -> dict[str, str]:
        from dtengine.data.partitions import partition_columns, parts_of

        if self.field.name in ("weights", "exposure"):
            numbers = (each.name for each in state.table.stored if each.kind is Kind.NUMBER)
            return {"": "None"} | {name: name for name in numbers if name != state.target}
        if self.field.name == "partition":
            return {"": "None"} | {name: name for name in partition_columns(state.table, state.target)}
        if self.field.name == "test_part":
            parts = parts_of(state.table, resolved.partition) if resolved.partition else []
            return {"": "Automatic"} | {part: part for part in parts}
        if self.field.name == "event":
            tree = state.model.tree if state.model else None
            names = (
                [tree.target.text(code) for code in range(len(tree.classes))] if tree else [resolved.event]
            )
            return {"": "Automatic"} | {name: name for name in names if name}
        unfit = {"variance", "poisson", "means", "medians"}
        if resolved.task != "classification":
            unfit = {"common_in_class", "classes", "rates", "order"}
        if state.target and state.table.stored_column(state.target).kind.coded:
            unfit |= {"regression", "count"}
        unfit.discard(getattr(resolved, self.field.name))
        return {value: caption for value, caption in self.field.captions.items() if value not in unfit}


class _FoundColumnRow(SettingRow):
    """Its values are marked, since “None” and “Automatic” must differ from every column's name."""

    def __init__(self, field: Field) -> None:
        self._list = Choice(field.explanation)
        super().__init__(field, self._list)
        self._list.chosen.connect(lambda value: self.edited.emit(value[1:] if value else None))

    def _show(self, value: Any, state: State, resolved: Settings) -> None:
        columns = {f"={name}": name for name in state.table.names if name != state.target}
        self._list.offer({"": "Automatic", "=": "None"} | columns)
        self._list.set_value("" if value is None else f"={value}")


class _MonotoneRow(SettingRow):
    """An input, and beneath it the way that the rate or number may go as that input rises."""

    def __init__(self, field: Field) -> None:
        self._list, self._directions = Choice(field.explanation), dict[str, int]()
        super().__init__(field, self._list)
        self.direction, self._said = Segments(_DIRECTIONS), Label(wrap=True)
        self._said.setMinimumWidth(1)
        layout = self.layout()
        assert layout
        layout.addWidget(self.direction)
        layout.addWidget(self._said)
        self._list.chosen.connect(self._show_direction)
        self.direction.chosen.connect(self._constrain)

    def _constrain(self, direction: str) -> None:
        self.edited.emit(self._directions | {self._list.value: int(direction)})

    def _show_direction(self) -> None:
        self.direction.set_value(str(self._directions.get(self._list.value or "", 0)))
        self.direction.setEnabled(self._list.value is not None)

    def _show(self, value: Any, state: State, resolved: Settings) -> None:
        self._directions, chosen = dict(state.settings.monotone), self._list.value
        ordered = (each for each in state.table.stored if each.kind is Kind.ORDERED or not each.kind.coded)
        names = dict.fromkeys(
            [*(each.name for each in ordered if each.name != state.target), *self._directions]
        )
        self._list.offer({name: name for name in names})
        self._list.set_value(chosen if chosen in names else next(iter(self._directions or names), None))
        self._show_direction()
        level = f"The rate of {resolved.event}" if resolved.event else "The prediction"
        lines = (
            f"{level} never {'falls' if direction > 0 else 'rises'} as {name} rises."
            for name, direction in self._directions.items()
        )
        self._said.show_text("\n".join(lines))


class SettingsPanel(Panel):
    dismissed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__("right", width=SIDE_PANEL_WIDTH)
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
