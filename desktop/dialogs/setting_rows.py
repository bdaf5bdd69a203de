"""One row of the settings panel: a title, the control that suits the setting, and its explanation."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from desktop.dialogs.setting_fields import Field
from desktop.document.state import State
from desktop.widgets.buttons import icon_button
from desktop.widgets.inputs import Choice, NumberBox
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.text import Label, plain_tip
from dtengine.data.kinds import Kind
from dtengine.settings import RANGES, SWITCHES, Settings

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
        self.setEnabled(self.field.applies(resolved) and (bool(state.costs) or not self.field.needs_costs))

    def _show(self, value: Any, state: State, resolved: Settings) -> None:
        raise NotImplementedError


def setting_row(field: Field) -> SettingRow:
    if field.name in SWITCHES:
        return _SwitchRow(field)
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
        if self.field.name == "weights":
            numbers = (each.name for each in state.table.stored if each.kind is Kind.NUMBER)
            return {"": "None"} | {name: name for name in numbers if name != state.target}
        unfit = {"variance"} if resolved.task == "classification" else {"common_in_class"}
        if state.target and state.table.stored_column(state.target).kind.coded:
            unfit.add("regression")
        unfit.discard(getattr(resolved, self.field.name))
        return {value: caption for value, caption in self.field.captions.items() if value not in unfit}
