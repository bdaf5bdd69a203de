"""What the window says about the data, whichever page is in view."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING

from desktop.dialogs.importing import ImportDialog, show_import_options
from desktop.document import edits, flags
from desktop.document.document import Document
from desktop.document.state import State
from desktop.loading import importing
from desktop.shell.saving import NOT_SAVED
from desktop.widgets.messages import Banner, Tone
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


class SearchingBanner(Banner):
    """Looks at the table again whenever `_question` changes. What was dismissed stays so until another file opens."""

    def __init__(self, tone: Tone, document: Document) -> None:
        super().__init__(tone)
        self._document = document
        self._asked: tuple[object, ...] = ()
        self._said: list[Hashable] = []
        self._dismissed: set[Hashable] = set()
        self.dismissed.connect(lambda: self._dismissed.update(self._said))
        document.opened.connect(self._start_afresh)
        document.changed.connect(self._follow)

    def _question(self, state: State) -> tuple[object, ...]:
        raise NotImplementedError

    def _search(self, state: State) -> None:
        raise NotImplementedError

    def _is_news(self, *findings: Hashable) -> bool:
        """Whether any of these is to be said. Those that are, are the ones that a dismissal applies to."""
        self._said = [each for each in findings if each and each not in self._dismissed]
        return bool(self._said)

    def _start_afresh(self) -> None:
        self._dismissed.clear()
        self.say("")

    def _follow(self) -> None:
        state = self._document.state
        if (asked := (state.table, state.target, *self._question(state))) != self._asked:
            self._asked = asked
            self._search(state)


class LeakageBanner(SearchingBanner):
    """A tree that uses a column with target leakage looks excellent and is no use, so this is said on every page."""

    def __init__(self, document: Document) -> None:
        super().__init__("warning", document)
        self._names: list[str] = []
        self._target: str | None = None
        self.see = self.add_link("Show column", "See this column on the Data page", self._see)
        self.ignore = self.add_link("Ignore it", "Grow the tree without this column", self._ignore)

    def _question(self, state: State) -> tuple[object, ...]:
        return state.settings.task, state.settings.weights

    def _search(self, state: State) -> None:
        if state.target != self._target:
            self._target = state.target
            self.say("")
        self.ignore.setEnabled(False)
        self._document.jobs.run(self, partial(flags.leaks, state), self._show)

    def _show(self, reasons: dict[str, str]) -> None:
        self.ignore.setEnabled(True)
        if self._is_news(*((self._target, name) for name in reasons)):
            from dtengine.stats.target_leakage import leakage_warning  # the worker has loaded it

            self._names = [name for name in reasons if (self._target, name) in self._said]
            self.say(leakage_warning({name: reasons[name] for name in self._names}))
        else:
            self.say("")

    def _see(self) -> None:
        self._document.show_page("Data", self._names[0])

    def _ignore(self) -> None:
        self._document.edit(f"Ignore {self._names[0]}", partial(_with_role, self._names[0], Role.IGNORED))


class GroupsBanner(SearchingBanner):
    """Groups that were found without being asked for, since they change both the tree and its figures."""

    def __init__(self, document: Document) -> None:
        super().__init__("note", document)
        self._column = ""
        self.turn_off = self.add_link("Don't group", "Treat every row as a case of its own", self._turn_off)
        self.change = self.add_link(
            "Change…", "Give another column the role Group, on the Data page", self._see
        )

    def _question(self, state: State) -> tuple[object, ...]:
        return (state.settings.group,)

    def _search(self, state: State) -> None:
        self._document.jobs.run(self, partial(flags.groups, state), partial(self._show, state))

    def _show(self, state: State, found: tuple[str, str]) -> None:
        note, self._column = found
        self.say(note if state.settings.group is None and self._is_news(note) else "")

    def _see(self) -> None:
        self._document.show_page("Data", self._column or None)

    def _turn_off(self) -> None:
        self._document.edit("Don't group rows", edits.set_setting("group", ""))


class WeightsBanner(SearchingBanner):
    """Survey weights that are not in use leave every figure unweighted, and are taken for an input."""

    def __init__(self, document: Document) -> None:
        super().__init__("note", document)
        self._column = ""
        self.use = self.add_link("Weight the rows", "Give this column the role Weight", self._use)

    def _question(self, state: State) -> tuple[object, ...]:
        return (state.settings.weights,)

    def _search(self, state: State) -> None:
        self._document.jobs.run(self, partial(flags.unused_weights, state), self._show)

    def _show(self, name: str) -> None:
        self._column, note = name, f"{quoted(name)} looks like survey weights, and the rows are not weighted."
        self.say(note if self._is_news(name) else "")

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
