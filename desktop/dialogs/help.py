"""Help in plain words: a list of topics, each a Markdown file in resources/help."""

from collections.abc import Iterable
from string import Template

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QAction, QColor, QKeySequence, QTextCursor, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from desktop.theme.colours import colours
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, column, row
from desktop.widgets.listing import name_list
from dtengine.resources import resource

TOPICS = {
    "start": "Getting started",
    "gain": "What gain is",
    "pruning": "Why trees are pruned",
    "validation": "How accuracy is checked",
    "segments": "Segments and profit",
    "costs": "Costs and mistakes",
    "keys": "Keyboard shortcuts",
}


class HelpDialog(QDialog):
    """It leaves the window usable, so that an example can be followed there."""

    def __init__(self, parent: QWidget, commands: Iterable[tuple[str, QAction]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Branchwork help")
        self.resize(860, 620)
        self._commands = _key_table(commands)
        self.topics = name_list("Choose a topic", TOPICS.values())
        self.topics.setFixedWidth(200)
        self.text = QTextBrowser(openLinks=False)
        self.text.setToolTip("The chosen topic")
        self.text.document().setDocumentMargin(12)
        self.topics.currentRowChanged.connect(self._write)
        self.text.anchorClicked.connect(self._follow)
        actions = row(STRETCH, button("Close", "Close the help (Esc)", self.accept, "primary"))
        self.setLayout(column(row(self.topics, self.text, spacing=12), actions, margins=20, spacing=12))

    @property
    def topic(self) -> str:
        return list(TOPICS)[self.topics.currentRow()]

    def show_topic(self, topic: str) -> None:
        self.topics.setCurrentRow(list(TOPICS).index(topic))
        self.show()
        self.raise_()
        self.activateWindow()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.layout():
            self._write()

    def _follow(self, link: QUrl) -> None:
        self.show_topic(link.path().removesuffix(".md"))

    def _write(self) -> None:
        source = (resource("help") / f"{self.topic}.md").read_text("utf-8")
        self.text.setMarkdown(Template(source).safe_substitute(commands=self._commands))
        self._space_out()

    def _space_out(self) -> None:
        """Markdown takes no stylesheet."""
        document = self.text.document()
        for number in range(1, document.blockCount()):
            cursor = QTextCursor(document.findBlockByNumber(number))
            if not cursor.currentTable():
                look = cursor.blockFormat()
                look.setTopMargin(20 if look.headingLevel() else 4 if cursor.currentList() else 10)
                cursor.setBlockFormat(look)
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                grid = table.format()
                grid.setCellPadding(5)
                grid.setBorderBrush(QColor(colours().border))
                grid.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                grid.setTopMargin(10)
                table.setFormat(grid)


def _key_table(commands: Iterable[tuple[str, QAction]]) -> str:
    lines = ["| Key | Does |", "| --- | --- |"]
    for name, action in commands:
        if key := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            lines.append(f"| {key} | {name} |")
    return "\n".join(lines)
