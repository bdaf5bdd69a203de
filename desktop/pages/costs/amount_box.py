"""A box for one amount, which may be left empty."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from desktop.document.document import Document
from desktop.widgets.text import plain_tip
from dtengine.costs.cells import typed_amount
from dtengine.data.text import number_text
from dtengine.errors import DataError


class AmountBox(QLineEdit):
    """Takes an amount of any size, written as in a cost file. `what` names it in a refusal."""

    entered = Signal(object)
    """A number, or None once it is emptied."""

    def __init__(self, document: Document, what: str, tip: str, when_empty: str) -> None:
        super().__init__(placeholderText=when_empty)
        self._document, self._what = document, what
        self._amount: float | None = None
        self.setToolTip(plain_tip(tip))
        self.setAccessibleName(what)
        self.setFixedWidth(92)
        self.editingFinished.connect(self._finish)

    def show_amount(self, amount: float | None) -> None:
        self._amount = amount
        if not self.isModified():
            self.setText("" if amount is None else number_text(amount))

    def _finish(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        try:
            self.entered.emit(typed_amount(self.text(), self._what))
        except DataError as error:
            self.show_amount(self._amount)
            self._document.refused.emit(str(error))
