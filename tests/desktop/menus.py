"""Choosing from a menu and its submenus, by keys."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest


def pick(menu, *titles):
    if not menu.isVisible():
        menu.popup(QPoint())
    for title in titles:
        action = next(each for each in menu.actions() if each.text() == title)
        menu.setActiveAction(action)
        if action.menu():
            menu = action.menu()
        else:
            QTest.keyClick(menu, Qt.Key.Key_Return)
