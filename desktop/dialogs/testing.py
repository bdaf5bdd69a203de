"""The menu that chooses which rows test the tree."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QWidget

from desktop.dialogs.files import ask_which_file
from desktop.document.document import Document
from desktop.document.testing_edits import set_test_file, set_testing
from desktop.widgets.menu import Menu
from desktop.widgets.text import plain_caption, plain_tip

TESTING_TIP = "Choose which rows test the tree: folds, groups, the latest period, a partition or a file"
_MOST_COLUMNS = 300


class TestingMenu(Menu):
    __test__ = False  # for pytest, which goes by the name

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent, toolTipsVisible=True)
        self._document, self._asker = document, parent
        self._submenus: list[Menu] = []
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        from dtengine.data.partitions import partition_columns, parts_of
        from dtengine.data.periods import time_columns

        self.clear()
        while self._submenus:
            self._submenus.pop().deleteLater()
        state = self._document.state
        table, settings, test = state.table, state.settings, state.spec.test
        is_free = test is None and not settings.partition
        is_folds = is_free and settings.latest is False
        tip = "Keeps any groups together, and takes the latest rows if they do clearly worse"
        self._offer(self, "Automatic", is_free and settings.latest is None, tip, group=None)
        tip = "Deals the rows out at random, even if they belong together or run through time"
        self._offer(self, "Random folds", is_folds and settings.group == "", tip, latest=False, group="")

        menu = self._submenu(self, "Groups", is_folds and settings.group != "")
        tip = "Tests on groups that the tree never saw"
        self._offer(menu, "As found", is_folds and settings.group is None, tip, latest=False, group=None)
        for name in [each for each in table.names if each != state.target][:_MOST_COLUMNS]:
            self._offer(menu, name, is_folds and settings.group == name, tip, latest=False, group=name)

        is_latest, times = is_free and bool(settings.latest), time_columns(table, state.target)
        menu, chosen = (
            self._submenu(self, "The latest period", is_latest),
            settings.time or next(iter(times), ""),
        )
        numbers = [each.name for each in table.stored if not each.kind.coded and each.name != state.target]
        tip = "Learns from earlier rows, and tests on the last ones"
        for name in list(dict.fromkeys(times + numbers))[:_MOST_COLUMNS]:
            changes = {"latest": True, "time": name, "test_share": settings.test_share}
            self._offer(menu, name, is_latest and chosen == name, tip, **changes)

        menu = self._submenu(self, "A partition column", test is None and bool(settings.partition))
        for name in partition_columns(table, state.target)[:_MOST_COLUMNS]:
            parts, tip = (
                self._submenu(menu, name, settings.partition == name),
                "Keeps these rows from all learning",
            )
            for part in parts_of(table, name):
                is_on = (settings.partition, settings.test_part) == (name, part)
                self._offer(parts, f"Test on “{part}”", is_on, tip, partition=name, test_part=part)

        action = self.addAction(plain_caption(f"A test file ({test.name})…" if test else "A test file…"))
        action.setToolTip("Scores this very tree on the file's rows, which are saved with the project")
        action.setCheckable(True)
        action.setChecked(test is not None)
        action.triggered.connect(lambda: choose_test_file(self._document, self._asker))

        self.addSeparator()
        kept = {"latest": settings.latest, "time": settings.time}
        menu, tip = self._submenu(self, "Folds", False), "Repeats the method without each part of the rows"
        for count in (5, 10):
            is_on = is_free and settings.cv == count and not settings.test_share
            self._offer(menu, f"{count} folds", is_on, tip, cv=count, **kept)
        menu = self._submenu(self, "Keep rows aside", is_free and bool(settings.test_share))
        tip = "The tree never sees them, so they still test it after it is shaped by hand"
        for share in (0, 0.2, 0.25, 1 / 3):
            is_on = is_free and settings.test_share == share
            self._offer(menu, f"{share:.0%}" if share else "None", is_on, tip, test_share=share, **kept)
        for menu in self._submenus:
            menu.setEnabled(not menu.isEmpty())

    def _submenu(self, parent: QMenu, title: str, is_on: bool) -> Menu:
        menu = Menu(plain_caption(title), self, toolTipsVisible=True)
        self._submenus.append(menu)
        action = parent.addMenu(menu)
        action.setCheckable(True)
        action.setChecked(is_on)
        return menu

    def _offer(self, menu: QMenu, title: str, is_on: bool, tip: str, **changes: Any) -> None:
        action = menu.addAction(plain_caption(title))
        action.setToolTip(plain_tip(tip))
        action.setCheckable(True)
        action.setChecked(is_on)
        action.triggered.connect(partial(self._choose, changes))

    def _choose(self, changes: dict[str, Any], _checked: bool = False) -> None:
        self._document.edit("Change the test", set_testing(changes))


def choose_test_file(document: Document, asker: QWidget) -> None:
    if path := ask_which_file(asker, "Choose a test file", document.state):
        document.edit("Choose a test file", set_test_file(path))
