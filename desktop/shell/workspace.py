"""The page in view, with what the window says about it and the settings panel that lies over it."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from desktop.dialogs.files import choose_file
from desktop.dialogs.settings import SettingsPanel
from desktop.document.document import Document
from desktop.jobs import STOPPED
from desktop.pages.page import Page
from desktop.pages.registry import FIRST_PAGE, PAGES
from desktop.shell.banners import GroupsBanner, LeakageBanner, NotesBanner, WeightsBanner
from desktop.shell.sampled import SampleBanner
from desktop.widgets.buttons import button
from desktop.widgets.layout import STRETCH, column, panel, row, stack
from desktop.widgets.messages import Banner, EmptyState
from desktop.widgets.text import Label
from dtengine.kernels.digest import COMPILING

_BUILD_TIP = "Grow the tree for the present data and settings"
_QUICK_BUILD_MS = 150
_TOP_CENTRE = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter
_OLD_TREE = "Updating the tree…", "This tree is from before your last change."
_QUICK_TREE = (
    "A quick tree. Still improving it…",
    "This is a quick tree. The search for a better one was stopped.",
)


class Workspace(QWidget):
    settings_toggled = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.pages: dict[str, Page] = {}
        self.page_name = FIRST_PAGE
        self.settings: SettingsPanel | None = None
        self.notes, self.leakage = NotesBanner(document), LeakageBanner(document)
        self.groups, self.sampled = GroupsBanner(document), SampleBanner(document)
        self.weights = WeightsBanner(document)
        self.focus_bar = Banner("accent", closable=False)
        self.focus_bar.add_link(
            "Show all rows", "Go back to the whole table", lambda: document.set_focus(None)
        )
        self.outdated = Banner("warning", closable=False)
        self._update_link = self.outdated.add_link("Update the tree", _BUILD_TIP, document.build)
        self._build_button = button("Grow the tree", _BUILD_TIP, document.build, "primary")
        self.stand_in = EmptyState("tree-structure", "", "", self._build_button)
        self.needs_rows = EmptyState(
            "table",
            "This page needs rows",
            "A saved tree holds none. See it on the Tree page, export it or score a file with it. "
            "To use this page, open a table or a project.",
            button("See the tree", "Go to the Tree page", partial(document.show_page, FIRST_PAGE), "primary"),
            button("Open a file…", "Choose a table or a project", partial(choose_file, document, self)),
        )
        self._updating_text = Label(look="strong")
        self.updating = panel(row(self._updating_text, margins=(14, 6, 14, 6)), "pill")
        self.updating.hide()
        self._slow_build = QTimer(self, interval=_QUICK_BUILD_MS, singleShot=True)
        self._slow_build.timeout.connect(self.updating.show)
        self._blank = panel(row(), "canvas")
        self._stack = stack(self._blank, self.stand_in, self.needs_rows)
        self._layers = QGridLayout()
        self._layers.addWidget(self._stack, 0, 0)
        self._layers.addLayout(row(self.updating, margins=(0, 60, 0, 0)), 0, 0, _TOP_CENTRE)
        self._settings_place = row(STRETCH)
        self._layers.addLayout(self._settings_place, 0, 0)
        banners = (
            self.sampled,
            self.notes,
            self.groups,
            self.weights,
            self.leakage,
            self.focus_bar,
            self.outdated,
        )
        self.setLayout(column(*banners, self._layers, spacing=0, grow=self._layers))
        document.page_requested.connect(self._visit)
        document.changed.connect(self._refresh)
        document.jobs.changed.connect(self._refresh)
        document.focus_changed.connect(self._refresh)

    @property
    def shows_settings(self) -> bool:
        return self.settings is not None and not self.settings.isHidden()

    def toggle_settings(self) -> None:
        show = not self.shows_settings
        if self.settings is None:
            self.settings = SettingsPanel(self._document)
            self.settings.dismissed.connect(self.toggle_settings)
            self._settings_place.addWidget(self.settings)
        self.settings.setVisible(show)
        self._place_settings()
        (self.settings if show else self.pages.get(self.page_name, self)).setFocus()
        self.settings_toggled.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_settings()

    def _place_settings(self) -> None:
        page = self._stack.currentWidget()
        inset = page.make_room(self.shows_settings) if isinstance(page, Page) else 0
        self._settings_place.setContentsMargins(0, 0, inset, 0)

    def _visit(self, name: str, payload: object) -> None:
        self.page_name = name
        if name in self.pages or self._lacks_rows():
            self._document.jobs.drop("page")
            self._arrive(payload if self._document.has_rows else None)
        else:
            self._document.jobs.run("page", lambda _: PAGES[name].load(), partial(self._add_page, payload))

    def make_page(self, name: str, kind: type[Page]) -> None:
        if name not in self.pages:
            self.pages[name] = kind(self._document)
            self._stack.addWidget(self.pages[name])

    def _add_page(self, payload: object, kind: type[Page]) -> None:
        """Making a page and showing it would be one long stall, so the window gets a turn between them."""
        self.make_page(self.page_name, kind)
        self._document.jobs.run("page", lambda _: payload, self._arrive)

    def _arrive(self, payload: object) -> None:
        self._refresh()
        if payload is not None:
            self.pages[self.page_name].receive(payload)

    def _refresh(self) -> None:
        document = self._document
        page = self.pages.get(self.page_name) if document.is_open else None
        if self.shows_settings and not document.has_rows:
            self.toggle_settings()
        if self._lacks_rows():
            self._bring_forward(self.needs_rows)
            return
        if page is None or document.jobs.is_running("page"):
            return
        lacks_tree = page.needs_tree and document.state.model is None
        shows_old_tree = lacks_tree and document.built is not None
        if lacks_tree and not shows_old_tree:
            self._explain_absence()
        self._bring_forward(self.stand_in if lacks_tree and not shows_old_tree else page)
        self._mark_updating(shows_old_tree and document.is_building)
        doing, origin = _QUICK_TREE if document.shows_quick_tree else _OLD_TREE
        self._updating_text.setText(doing)
        problem = f"{origin} {document.build_problem}".strip()
        self.outdated.say(problem if shows_old_tree and not document.is_building else "")
        self._update_link.setVisible(not document.build_problem)
        self.focus_bar.say(self._focus_text() if page.follows_focus else "")

    def _lacks_rows(self) -> bool:
        return self.page_name != FIRST_PAGE and not self._document.has_rows

    def _mark_updating(self, is_updating: bool) -> None:
        """After a moment, so that a quick build does not make the mark flash."""
        if not is_updating:
            self._slow_build.stop()
            self.updating.hide()
        elif not self._slow_build.isActive():
            self._slow_build.start()

    def _bring_forward(self, content: QWidget) -> None:
        if content is not self._stack.currentWidget():
            self._stack.setCurrentWidget(content)
            self._place_settings()
            if not self.shows_settings:
                content.setFocus()

    def _explain_absence(self) -> None:
        document, target = self._document, self._document.state.target
        was_cancelled = False
        if target is None:
            self.stand_in.say("What should the tree predict?", "Choose a column under Predict, above.")
        elif document.is_building and any(each.label == COMPILING for each in document.jobs.activities):
            self.stand_in.say("The tree is on its way", COMPILING)
        elif document.is_building:
            self.stand_in.say("Growing the tree…", f"Looking for the questions that best predict “{target}”.")
        elif document.build_problem:
            self.stand_in.say("No tree could be grown", document.build_problem)
        else:
            self.stand_in.say("No tree yet", STOPPED)
            was_cancelled = True
        self._build_button.setVisible(was_cancelled)

    def _focus_text(self) -> str:
        focus, rows = self._document.focus, len(self._document.state.table)
        return f"Showing {len(focus.table):,} of {rows:,} rows: {focus.name}" if focus else ""
