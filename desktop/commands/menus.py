"""The menu bar, made from the table of commands."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from desktop.commands.command import Command, Context
from desktop.commands.exports import EXPORTS
from desktop.commands.table import COMMANDS
from desktop.document.document import Document
from desktop.document.opening import open_file
from desktop.folders import forget_recent, recent_files
from desktop.widgets.menu import Menu
from desktop.widgets.text import plain_caption, plain_tip

# What macOS moves to the application's menu. It would otherwise guess from the text, and take Settings too.
_ROLES = {"Quit": QAction.MenuRole.QuitRole, "About Branchwork": QAction.MenuRole.AboutRole}


class Menus:
    def __init__(self, context: Context) -> None:
        self._context, self._window = context, context.window
        self._menus: dict[str, QMenu] = {}
        self.actions = context.actions
        self.actions.update({command.name: self._add(command) for command in COMMANDS})
        files = self._menu("&File")
        self.recent = RecentMenu(context.document, files)
        files.insertMenu(files.actions()[1], self.recent)
        self.in_header = {each.name: self.actions[each.name] for each in COMMANDS if each.in_header}
        self.exports = Menu(self._window, toolTipsVisible=True)
        for each in EXPORTS:
            if each.starts_group and not self.exports.isEmpty():
                self.exports.addSeparator()
            self.exports.addAction(self.actions[each.name])

    def refresh(self) -> None:
        document = self._context.document
        for command in COMMANDS:
            self.actions[command.name].setEnabled(command.enabled(document))
            if command.checked:
                self.actions[command.name].setChecked(command.checked(self._context))
        for verb, step in (("Undo", document.history.undoText()), ("Redo", document.history.redoText())):
            self.actions[verb].setText(f"&{verb} “{plain_caption(step)}”" if step else f"&{verb}")

    def _add(self, command: Command) -> QAction:
        menu = self._menu(command.menu)
        if command.starts_group:
            menu.addSeparator()
        text = f"{command.text}\t{command.hint}" if command.hint else command.text
        action = QAction(text, self._window, checkable=command.checked is not None)
        action.setMenuRole(_ROLES.get(command.name, QAction.MenuRole.NoRole))
        action.setShortcuts([each for key in command.keys for each in _sequences(key)])
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{command.tip} ({shortcut})" if shortcut else command.tip)
        action.triggered.connect(partial(self._run, command))
        menu.addAction(action)
        return action

    def _menu(self, path: str) -> QMenu:
        if path not in self._menus:
            above, _, title = path.rpartition("/")
            holder = self._menu(above) if above else self._window.menuBar()
            self._menus[path] = Menu(title, holder, toolTipsVisible=True)
            holder.addMenu(self._menus[path])
        return self._menus[path]

    def _run(self, command: Command, _checked: bool = False) -> None:
        command.run(self._context)
        self.refresh()


def _sequences(key: str | QKeySequence.StandardKey) -> list[QKeySequence]:
    return [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)


class RecentMenu(Menu):
    """Filled as it opens, since other windows add to the list too."""

    cleared = Signal()

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__("Open &recent", parent, toolTipsVisible=True)
        self._document = document
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        paths = recent_files()
        if not paths:
            self.addAction("No recent files").setEnabled(False)
            return
        names = [path.name for path in paths]
        for path in paths:
            text = path.name if names.count(path.name) == 1 else f"{path.name} – {path.parent.name}"
            action = self.addAction(plain_caption(text), partial(self._open, path))
            action.setToolTip(plain_tip(str(path)))
        self.addSeparator()
        self.addAction("Clear this list", self._clear).setToolTip("The files themselves stay")

    def _open(self, path: Path) -> None:
        open_file(self._document, path)

    def _clear(self) -> None:
        forget_recent()
        self.cleared.emit()
