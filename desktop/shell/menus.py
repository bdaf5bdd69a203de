"""The menu bar, made from the table of commands."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from desktop.actions import COMMANDS
from desktop.commands.command import Command
from desktop.shell.recent_menu import RecentMenu
from desktop.widgets.menu import Menu
from desktop.widgets.text import plain_caption

if TYPE_CHECKING:
    from desktop.window import Window


class Menus:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._menus: dict[str, QMenu] = {}
        self.actions = {command.name: self._add(command) for command in COMMANDS}
        files = self._menu("&File")
        self.recent = RecentMenu(window.document, files)
        files.insertMenu(files.actions()[1], self.recent)

    def refresh(self) -> None:
        document = self._window.document
        for command in COMMANDS:
            self.actions[command.name].setEnabled(command.enabled(document))
            if command.checked:
                self.actions[command.name].setChecked(command.checked(self._window))
        for verb, step in (("Undo", document.history.undoText()), ("Redo", document.history.redoText())):
            self.actions[verb].setText(f"&{verb} “{plain_caption(step)}”" if step else f"&{verb}")

    def _add(self, command: Command) -> QAction:
        menu = self._menu(command.menu)
        if command.starts_group:
            menu.addSeparator()
        text = f"{command.text}\t{command.hint}" if command.hint else command.text
        action = QAction(text, self._window, checkable=command.checked is not None)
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
        command.run(self._window)
        self.refresh()


def _sequences(key: str | QKeySequence.StandardKey) -> list[QKeySequence]:
    return [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
