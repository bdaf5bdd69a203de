"""What the window says about the data, whichever page is in view."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from desktop.dialogs.importing import ImportDialog, show_import_options
from desktop.document import edits, flags
from desktop.document.document import Document
from desktop.document.state import State
from desktop.loading import importing
from desktop.shell.saving import NOT_SAVED
from desktop.widgets.messages import Banner
from dtengine.data.kinds import Role
from dtengine.data.notes import Note, quoted
from dtengine.data.steps.sources import FileSource
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.data.read.preview import Preview

_NOTES_SHOWN = 5


class ProblemBanner(Banner):
    """Says what was refused, and offers the import preview where other options might read a file."""

    def __init__(self, document: Document, save_as: Callable[[], object]) -> None:
        super().__init__("danger")
        self._document, self._origin = document, FileSource()
        self.options = self.add_link("Import options…", "See the file and choose how to read it", self._offer)
        self.save_as = self.add_link("Save as…", "Save the work in another file", save_as)
        document.unreadable.connect(self._examine)

    def say(self, text: str) -> None:
        super().say(text)
        self.options.hide()
        self.save_as.setVisible(text.startswith(NOT_SAVED))
        self._document.jobs.drop(self)

    def _examine(self, origin: FileSource) -> None:
        self._origin = origin
        self._document.jobs.run(self, origin.preview, self._judge, on_stop=lambda _: None)

    def _judge(self, preview: Preview) -> None:
        self.options.setVisible(_options_may_help(preview))

    def _offer(self) -> None:
        ImportDialog(self._document, self._origin, self).open()


class NotesBanner(Banner):
    """What the reader guessed or set aside."""

    def __init__(self, document: Document) -> None:
        super().__init__("note")
        self._document = document
        self._notes: tuple[Note, ...] = ()
        self.review = self.add_link(
            "Review…", "See all of these, and change any guess", partial(show_import_options, document, self)
        )
        document.opened.connect(self._show_notes)
        document.changed.connect(self._follow)

    def _follow(self) -> None:
        if self._document.state.source.notes is not self._notes:
            self._show_notes()

    def _show_notes(self) -> None:
        self._notes = notes = self._document.state.source.notes
        count = [f"{len(notes):,} notes from reading:"] * (len(notes) > 1)
        self.say("\n".join([*count, *(note.text for note in notes[:_NOTES_SHOWN])]))
        self.review.setVisible(bool(self._document.state.dataset.source))


class LeakageBanner(Banner):
    """A tree that uses a column with target leakage looks excellent and is no use, so this is said on every page."""

    def __init__(self, document: Document) -> None:
        super().__init__("warning")
        self._document = document
        self._asked: tuple[object, ...] = ()
        self._names: list[str] = []
        self._dismissed: set[tuple[str | None, str]] = set()
        self.see = self.add_link("Show column", "See this column on the Data page", self._see)
        self.ignore = self.add_link("Ignore it", "Grow the tree without this column", self._ignore)
        self.dismissed.connect(self._remember)
        document.opened.connect(self._start_afresh)
        document.changed.connect(self._search)

    def _start_afresh(self) -> None:
        self._dismissed.clear()
        self.say("")

    def _search(self) -> None:
        state = self._document.state
        asked = (state.table, state.target, state.settings.task, state.settings.weights)
        if asked != self._asked:
            if asked[1:2] != self._asked[1:2]:
                self.say("")
            self._asked = asked
            self.ignore.setEnabled(False)
            self._document.jobs.run(self, partial(flags.leaks, state), partial(self._show, state))

    def _show(self, state: State, reasons: dict[str, str]) -> None:
        self._names = [name for name in reasons if (state.target, name) not in self._dismissed]
        self.ignore.setEnabled(True)
        if self._names:
            from dtengine.stats.target_leakage import leakage_warning  # the worker has loaded it

            self.say(leakage_warning({name: reasons[name] for name in self._names}))
        else:
            self.say("")

    def _remember(self) -> None:
        self._dismissed.update((self._document.state.target, name) for name in self._names)

    def _see(self) -> None:
        self._document.show_page("Data", self._names[0])

    def _ignore(self) -> None:
        self._document.edit(f"Ignore {self._names[0]}", partial(_with_role, self._names[0], Role.IGNORED))


class GroupsBanner(Banner):
    """Groups that were found without being asked for, since they change both the tree and its figures."""

    def __init__(self, document: Document) -> None:
        super().__init__("note")
        self._document = document
        self._asked: tuple[object, ...] = ()
        self._column = self._dismissed = self._note = ""
        self.turn_off = self.add_link("Don't group", "Treat every row as a case of its own", self._turn_off)
        self.change = self.add_link(
            "Change…", "Give another column the role Group, on the Data page", self._see
        )
        self.dismissed.connect(self._remember)
        document.opened.connect(self._start_afresh)
        document.changed.connect(self._search)

    def _start_afresh(self) -> None:
        self._dismissed = ""
        self.say("")

    def _search(self) -> None:
        state = self._document.state
        asked = (state.table, state.target, state.settings.group)
        if asked != self._asked:
            self._asked = asked
            self._document.jobs.run(self, partial(flags.groups, state), partial(self._show, state))

    def _show(self, state: State, found: tuple[str, str]) -> None:
        self._note, self._column = found
        self.say(self._note if state.settings.group is None and self._note != self._dismissed else "")

    def _remember(self) -> None:
        self._dismissed = self._note

    def _see(self) -> None:
        self._document.show_page("Data", self._column or None)

    def _turn_off(self) -> None:
        self._document.edit("Don't group rows", edits.set_setting("group", ""))


class WeightsBanner(Banner):
    """Survey weights that are not in use leave every figure unweighted, and are taken for an input."""

    def __init__(self, document: Document) -> None:
        super().__init__("note")
        self._document = document
        self._asked: tuple[object, ...] = ()
        self._column = self._dismissed = ""
        self.use = self.add_link("Weight the rows", "Give this column the role Weight", self._use)
        self.dismissed.connect(self._remember)
        document.opened.connect(self._start_afresh)
        document.changed.connect(self._search)

    def _start_afresh(self) -> None:
        self._dismissed = ""
        self.say("")

    def _search(self) -> None:
        state = self._document.state
        asked = (state.table, state.target, state.settings.weights)
        if asked != self._asked:
            self._asked = asked
            self._document.jobs.run(self, partial(flags.unused_weights, state), self._show)

    def _show(self, name: str) -> None:
        self._column = name
        is_news = name and name != self._dismissed
        self.say(
            f"{quoted(name)} looks like survey weights, and the rows are not weighted." if is_news else ""
        )

    def _remember(self) -> None:
        self._dismissed = self._column

    def _use(self) -> None:
        self._document.edit(f"Weight by {self._column}", partial(_with_role, self._column, Role.WEIGHT))


def _with_role(name: str, role: Role, state: State, progress: Progress) -> State:
    with importing():
        from dtengine.project.preparing import with_role
    return with_role(name, role, state, progress)


def _options_may_help(preview: Preview) -> bool:
    """Not for a file that is absent, empty, damaged or of another kind."""
    about_text = preview.options.encoding is not None or "encoding" in preview.problem
    return bool(preview.rows) or len(preview.sheets) > 1 or about_text
