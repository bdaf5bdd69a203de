"""Keeping a copy of unsaved work, and offering the copies that a crash left behind."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from desktop.document.document import Document
from desktop.document.drafts import Draft
from desktop.document.state import ProjectFile, State
from desktop.widgets.messages import Banner
from dtengine.data.notes import quoted

DELAY_MS = 1500


class Autosave:
    """The draft follows the work a moment behind, and is deleted once the work is saved or let go."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._draft: Draft | None = None
        self._ended: set[Draft] = set()
        self._tried: tuple[State, ProjectFile | None] | None = None
        self._has_warned = False
        self._delay = QTimer(document, interval=DELAY_MS, singleShot=True)
        self._delay.timeout.connect(self._keep)
        document.opened.connect(self._end)
        document.closed.connect(self._finish_discarding)
        document.changed.connect(self._follow)

    def carry_on_with(self, draft: Draft) -> None:
        """The open work came from this draft."""
        self._draft = draft

    def discard(self, draft: Draft) -> None:
        self._ended.add(draft)
        self._document.jobs.run(draft, lambda _: draft.discard(), lambda _: self._ended.remove(draft))

    def close(self) -> None:
        """After the document's jobs have been closed."""
        self._delay.stop()
        for draft in filter(None, [self._draft, *self._ended]):
            draft.discard()

    def _finish_discarding(self) -> None:
        """Closing the work stops every job, and so also these."""
        for draft in list(self._ended):
            self.discard(draft)

    def _follow(self) -> None:
        document = self._document
        if not document.is_dirty:
            self._end()
        elif (document.state, document.file) != self._tried and not self._delay.isActive():
            self._delay.start()

    def _keep(self) -> None:
        document = self._document
        if not document.jobs.is_running(self):
            self._draft, self._tried = self._draft or Draft(), (document.state, document.file)
            keep = partial(self._draft.keep, document.name, *self._tried)
            document.jobs.run(self, keep, lambda _: self._follow(), on_stop=self._warn)

    def _warn(self, message: str) -> None:
        if message and not self._has_warned:
            self._has_warned = True
            self._document.jobs.failed.emit(f"No copy can be kept against a crash, so save often. {message}")
        self._follow()

    def _end(self) -> None:
        self._delay.stop()
        self._document.jobs.drop(self)
        if self._draft:
            self.discard(self._draft)
        self._draft = self._tried = None


class RecoveryBanner(Banner):
    """Offers one draft at a time. One that is dismissed is offered again at the next launch."""

    def __init__(self, document: Document, autosave: Autosave) -> None:
        super().__init__("warning")
        self._document, self._autosave = document, autosave
        self._drafts: list[Draft] = []
        self.delete = self.add_link("Delete it", "Remove this unsaved work for good", self._delete)
        self.recover = self.add_link("Recover", "Open this work as it was", self._recover)
        self.dismissed.connect(lambda: self._pass_on(self._drafts[0], Draft.release))

    def look(self) -> None:
        self._document.jobs.run(self, lambda _: Draft.abandoned(), self._offer)

    def _offer(self, drafts: list[Draft]) -> None:
        self._drafts = drafts
        if not drafts or not (about := drafts[0].about):
            self.say("")
            return
        more = f" {len(drafts) - 1} more to follow." if len(drafts) > 1 else ""
        when = f"{about.time.day} {about.time:%B at %H:%M}"
        self.say(f"Branchwork ended with unsaved work on {quoted(about.name)}, from {when}.{more}")

    def _recover(self) -> None:
        draft = self._drafts[0]
        adopt = partial(self._pass_on, draft, self._autosave.carry_on_with)
        self._document.open("Recovering the work", draft.resume, then=adopt)

    def _delete(self) -> None:
        self._pass_on(self._drafts[0], self._autosave.discard)

    def _pass_on(self, draft: Draft, take: Callable[[Draft], None]) -> None:
        """A draft that was deleted or dismissed while it was opening is no longer this window's."""
        if draft in self._drafts:
            take(draft)
            self._offer([each for each in self._drafts if each is not draft])
