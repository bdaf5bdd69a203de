"""The list of pages down the left."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QButtonGroup

from desktop.document.document import Document
from desktop.pages.registry import PAGES
from desktop.theme.icons import icon
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, Panel, column


class Sidebar(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__("left", width=136)
        self.buttons = {}
        group = QButtonGroup(self)
        for name, page in PAGES.items():
            # Qt has no setting for the gap between a button's icon and its text.
            entry = button(f" {name}", page.tip, partial(document.show_page, name), "page")
            entry.setIcon(icon(page.icon))
            entry.setIconSize(QSize(19, 19))
            entry.setCheckable(True)
            group.addButton(entry)
            self.buttons[name] = entry
        self.setLayout(column(*self.buttons.values(), STRETCH, margins=(8, 12, 8, 12), spacing=4))
        document.page_requested.connect(lambda name, _: self.buttons[name].setChecked(True))
