"""The main window: it puts the parts together, and remembers how the user left it."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QMainWindow

from desktop.commands.command import Context
from desktop.commands.menus import Menus
from desktop.commands.trees import TREES
from desktop.dialogs.advice import Advice
from desktop.dialogs.database.starting import open_from_database
from desktop.dialogs.files import save_chart, saved_text
from desktop.document.document import Document
from desktop.document.opening import open_file
from desktop.folders import preferences
from desktop.pages.registry import FIRST_PAGE
from desktop.pages.welcome import WelcomePage
from desktop.shell.banners import ProblemBanner
from desktop.shell.header import Header
from desktop.shell.recovery import Autosave, RecoveryBanner
from desktop.shell.saving import Saver
from desktop.shell.sidebar import Sidebar
from desktop.shell.status import StatusBar
from desktop.shell.trees import TreesButton
from desktop.shell.workspace import Workspace
from desktop.theme.style import apply_theme, chosen_appearance
from desktop.widgets.chart import ChartWidget
from desktop.widgets.layout import column, panel, row, stack
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import plain_title


class Window(QMainWindow):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._apply_theme()
        self.saver = Saver(document, self)
        self._autosave = Autosave(document)
        self.recovery = RecoveryBanner(document, self._autosave)
        self._is_leaving = False
        self.status = StatusBar(document)
        self.sidebar = Sidebar(document)
        self.workspace = Workspace(document)
        self.menus = menus = Menus(Context(self, document, self.workspace, self.status, self.saver))
        trees = TreesButton(document, [menus.actions[each.name] for each in TREES])
        self.header = Header(document, menus.actions["Settings"], trees, menus.in_header, menus.exports)
        self.welcome, self.problem = WelcomePage(document), ProblemBanner(document, self.saver.save_as)
        Advice.within(self.workspace.stand_in, document)
        self._opening = EmptyState("file-arrow-down", "Opening…", "The tree follows in a moment.")
        self._work = panel(row(self.sidebar, self.workspace, spacing=0))
        self._body = stack(self.welcome, self._opening, self._work)
        parts = (self.header, self.recovery, self.problem, self._body, self.status)
        self.setCentralWidget(panel(column(*parts, spacing=0, grow=self._body)))
        self.setAcceptDrops(True)
        self.setFocus()  # or Qt would ring the first button
        self._restore_geometry()
        self._connect()
        self._refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager deletes the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event):
            event.setDropAction(Qt.DropAction.CopyAction)
            open_file(self.document, path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.document.jobs.is_writing:
            event.ignore()
            self.status.say("Closing once the file is saved…")
            self.document.jobs.after_writing(self.close)
            return
        if not (self._is_leaving or self.saver.may_close()):
            event.ignore()
            self.saver.guard(self._leave)
            return
        preferences().setValue("geometry", self.saveGeometry())
        self.hide()
        self.document.jobs.close()
        self._autosave.close()

    def copy_chart(self, chart: ChartWidget) -> None:
        def copy(content: bytes) -> None:
            QGuiApplication.clipboard().setImage(QImage.fromData(content))
            self.status.say("The chart is on the clipboard")

        self.document.jobs.run("copy chart", chart.picture("png"), copy, "Copying the chart")

    def save_chart(self, chart: ChartWidget) -> None:
        save_chart(self.document, chart)

    def _leave(self) -> None:
        self._is_leaving = True
        self._is_leaving = self.close()  # A file that is being written may hold it open.

    def _connect(self) -> None:
        document = self.document
        document.opened.connect(lambda: document.show_page(FIRST_PAGE))
        document.database_opened.connect(lambda path: open_from_database(document, self, path))
        document.refused.connect(self.problem.say)
        document.jobs.failed.connect(self.problem.say)
        document.history.moved.connect(self.problem.hide)
        document.changed.connect(self._refresh)
        for follow in (self.problem.hide, self.welcome.list_recent, self._refresh):
            document.closed.connect(follow)
        document.jobs.changed.connect(self._refresh)
        self.saver.saved.connect(self.problem.hide)
        self.saver.saved.connect(lambda path: self.status.say(saved_text(path)))
        self.menus.recent.cleared.connect(self.welcome.list_recent)
        self.workspace.settings_toggled.connect(self._refresh)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

    def _apply_theme(self) -> None:
        apply_theme(chosen_appearance())

    def _restore_geometry(self) -> None:
        self.setMinimumSize(960, 600)
        saved = preferences().value("geometry")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            room = self.screen().availableSize()
            self.resize(min(1440, room.width()), min(900, room.height() - 40))

    def _refresh(self) -> None:
        document = self.document
        before_opening = self._opening if document.is_opening else self.welcome
        self._body.setCurrentWidget(self._work if document.is_open else before_opening)
        self.header.setVisible(document.is_open)
        self.setWindowTitle(_title(document) if document.is_open else "Branchwork")
        self.menus.refresh()


def _title(document: Document) -> str:
    return f"{plain_title(document.name)}{'*' if document.is_dirty else ''} – Branchwork"


def _dropped_file(event: QDropEvent) -> Path | None:
    return next((Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()), None)
