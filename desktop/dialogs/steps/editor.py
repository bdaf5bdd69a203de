"""A box for an expression, which completes names and underlines a fault."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QColor, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from desktop.theme.colours import colours
from dtengine.data.expressions.functions import offered
from dtengine.data.expressions.terms import written_name

_BEING_TYPED = re.compile(r"""(?:'[^']*'|"[^"]*"|[^'"])*?("[^"]*|[^\W\d]\w*)""")
_TAKING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Escape)
_MOST_OFFERED = 50


class ExpressionEditor(QPlainTextEdit):
    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(tabChangesFocus=True, placeholderText="Such as debt / income")
        self.setToolTip("SQL on the columns of one row. Text goes in 'single quotes'.")
        self.setAccessibleName("Expression")
        self._words = [*map(written_name, names), *offered()]
        self._matches = QStringListModel(self)
        self.completer = QCompleter(self._matches, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.activated.connect(self._complete)

    def insert(self, word: str) -> None:
        """A name, or a function as it is offered, with the cursor between its brackets."""
        is_call = word in offered()
        self.insertPlainText(word.partition("(")[0] + "()" if is_call else word)
        if is_call:
            self.moveCursor(QTextCursor.MoveOperation.Left)
        self.setFocus()

    def mark(self, start: int, end: int) -> None:
        fault = QTextEdit.ExtraSelection()
        look = QTextCharFormat()
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(QColor(colours().danger))
        look.setBackground(QColor(colours().tint(colours().danger)))
        cursor = self.textCursor()
        cursor.setPosition(self._position(start))
        cursor.setPosition(self._position(end), QTextCursor.MoveMode.KeepAnchor)
        fault.cursor, fault.format = cursor, look
        self.setExtraSelections([fault] * (end > start))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        assert popup
        if popup.isVisible() and event.key() in _TAKING:
            event.ignore()  # The completer then takes it.
            return
        super().keyPressEvent(event)
        typed = self._typed().strip('"').casefold() if event.text().isprintable() and event.text() else ""
        found = [word for word in self._words if typed and typed in word.partition("(")[0].casefold()]
        found.sort(key=lambda word: not word.strip('"').casefold().startswith(typed))
        if not found or found[0].casefold() == typed:
            popup.hide()
            return
        self._matches.setStringList(found[:_MOST_OFFERED])
        box = self.cursorRect()
        box.setWidth(popup.sizeHintForColumn(0) + 40)
        self.completer.complete(box)
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _typed(self) -> str:
        """The name that ends at the cursor, unless that is within a text."""
        before = self.textCursor()
        before.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        found = _BEING_TYPED.fullmatch(before.selectedText())
        return found[1] if found else ""

    def _complete(self, word: str) -> None:
        for _ in self._typed():
            self.textCursor().deletePreviousChar()
        self.insert(word)

    def _position(self, characters: int) -> int:
        """Qt counts an emoji as two."""
        return len(self.toPlainText()[:characters].encode("utf-16-le", "replace")) // 2
