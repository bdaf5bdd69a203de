"""Text boxes, and drop-down lists and number boxes that a passing mouse wheel leaves alone."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit, QStyledItemDelegate

from desktop.widgets.text import plain_tip

_WIDEST_LIST = 480


class Choice(QComboBox):
    chosen = Signal(str)
    """The user picked this value."""

    def __init__(self, tip: str, captions: Mapping[str, str] | None = None, characters: int = 12) -> None:
        super().__init__(maxVisibleItems=16, minimumContentsLength=characters)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the stylesheet
        self.setToolTip(plain_tip(tip))
        self._values: list[str] = []
        self._captions: list[str] = []
        self.offer(captions or {})
        self.activated.connect(lambda index: self.chosen.emit(self._values[index]))

    @property
    def value(self) -> str | None:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: str | None) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def offer(self, captions: Mapping[str, str]) -> None:
        """List these values, each under its caption."""
        if (list(captions), list(captions.values())) != (self._values, self._captions):
            self._values, self._captions = list(captions), list(captions.values())
            self.clear()
            self.addItems(self._captions)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, _WIDEST_LIST))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberBox(QDoubleSpinBox):
    """Shows no trailing zeros, and reports a typed number only once it is complete."""

    def __init__(self, tip: str, low: float, high: float, step: float = 1, decimals: int = 0) -> None:
        super().__init__(decimals=decimals, singleStep=step)
        self.setKeyboardTracking(False)
        self.setRange(low, high)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setToolTip(plain_tip(tip))

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").removesuffix(self.locale().decimalPoint()) if self.decimals() else text

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        # After the click has placed the cursor. Typing then replaces a word such as "No limit".
        QTimer.singleShot(0, self, self.selectAll)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


def text_box(tip: str, placeholder: str = "", name: str = "") -> QLineEdit:
    """`name` is for screen readers."""
    made = QLineEdit(placeholderText=placeholder)
    made.setToolTip(plain_tip(tip))
    made.setAccessibleName(name)
    return made
