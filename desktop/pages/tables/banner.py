"""The Tables page's other view: many questions against several groups."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QLocale, Signal
from PySide6.QtWidgets import QApplication, QCheckBox, QWidget

from desktop.document.document import Document
from desktop.pages.tables.counting import Levels, Names
from desktop.pages.tables.kept import save_layout
from desktop.pages.tables.sets import SetEditor
from desktop.pages.tables.tick_list import TickList
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.crosstab.banner_grid import BannerGrid
from desktop.widgets.crosstab.subject import Subject
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import GAP, STRETCH, column, panel, row, stack
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import Label, SectionHeading, plain_tip
from dtengine.progress import Progress
from dtengine.stats.layout import Layout
from dtengine.stats.questions import (
    Sets,
    question_text,
    questions_in,
    set_wording,
    suggest_sets,
    ticked_values,
)
from dtengine.stats.table_spec import TableSpec

_WIDTH = 244
_FIRST_QUESTIONS = 10
_LEVELS = {"0.1": "90% level", "0.05": "95% level", "0.01": "99% level"}
_SETS_TIP = (
    "Show columns such as Q5_1 and Q5_2, which hold a tick or none, as one tick-all-that-apply question"
)


@dataclass(frozen=True)
class _Offer:
    """What can be ticked, with its captions."""

    questions: dict[str, str]
    groups: dict[str, str]
    sets: Sets
    has_sets: bool
    boxes: dict[str, str]
    """The columns that a set could hold."""

    @classmethod
    def of(
        cls, subject: Subject, joins_sets: bool, own: Sets, wanted: TableSpec | None, _: Progress
    ) -> "_Offer":
        table = subject.table
        own = {name: members for name, members in own.items() if all(each in table for each in members)}
        used = {each for members in own.values() for each in members}
        found = {name: members for name, members in suggest_sets(table).items() if used.isdisjoint(members)}
        found = {name: members for name, members in (found | own).items() if members}
        sets = found if joins_sets else {}
        asked, by = (wanted.names, wanted.by or ()) if wanted else ((), ())

        def captions(usual: list[str], also: Names) -> dict[str, str]:
            names = [name for name in usual if name != subject.weights]
            names += [name for name in also if name in table or name in sets]
            return {name: caption(name) for name in names}

        def caption(name: str) -> str:
            if name not in sets:
                return question_text(table.stored_column(name))
            title, boxes = set_wording(name, [table.stored_column(each) for each in sets[name]])
            return f"{title} ({len(boxes)} boxes)"

        questions = captions(questions_in(table, sets), asked)
        boxes = {each.name: question_text(each) for each in table.stored if ticked_values(each) is not None}
        return cls(questions, captions(questions_in(table, {}), by), sets, bool(found), boxes)


class BannerView(QWidget):
    levels_wanted = Signal(str, object)
    """The user wants to regroup this column's values, with an editor beneath this widget."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._levels = document, Levels()
        self._subject: Subject | None = None
        self._sets: Sets = {}
        self._own_sets: Sets = {}
        """Those that the user made. A set that was found and then parted has no columns."""
        self._boxes: dict[str, str] = {}
        self._wanted: TableSpec | None = None
        self.spec: TableSpec | None = None
        """Of the banner on screen."""
        self.questions, self.groups = TickList("Questions"), TickList("Groups")
        self.join_sets, self.with_counts = QCheckBox("Tick-all sets"), QCheckBox("Counts")
        self.join_sets.setChecked(True)
        self.join_sets.setToolTip(plain_tip(_SETS_TIP))
        self.with_counts.setToolTip(plain_tip("Show each percentage with its count"))
        self.alpha = Choice("How sure a difference must be to get a letter", _LEVELS, characters=8)
        self.alpha.set_value("0.05")
        self.copy = icon_button(
            "copy", "Copy the banner, to paste into a spreadsheet", self.copy_text, "flat"
        )
        self.save = icon_button(
            "download-simple", "Save the banner as a workbook, slides or CSV", self._save, "flat"
        )
        self.grid, self.notes, self.notice = BannerGrid(), Label(look="small", wrap=True), EmptyState("table")
        self.all = button("All", "Tick every question", partial(self.questions.tick_all, True), "link")
        self.none = button("None", "Tick no question", partial(self.questions.tick_all, False), "link")
        self.new_set = button(
            "New set…", "Join columns of your choice as one question", self._edit_set, "link"
        )
        self.set_editor = SetEditor(self)
        self.set_editor.chosen.connect(self._take_set)
        self.level_buttons = {each: self._level_button(each) for each in (self.questions, self.groups)}
        self._lay_out()
        for signal in (self.questions.ticks_changed, self.groups.ticks_changed, self.with_counts.clicked):
            signal.connect(lambda: self._count())
        self.alpha.chosen.connect(lambda: self._count())
        self.join_sets.clicked.connect(lambda: self._list())

    def show_subject(self, subject: Subject, levels: Levels) -> None:
        is_new, is_regrouped = subject != self._subject, levels != self._levels
        self._subject, self._levels = subject, levels
        if is_new or self._document.jobs.is_running(self.questions):
            self._list()
        elif is_regrouped:
            self._count()

    def restore(self, spec: TableSpec | None) -> None:
        """The next subject is shown as this banner, or with None as a new one."""
        self._subject, self._wanted, self.spec = None, spec, None
        self._document.jobs.drop(self)
        self._document.jobs.drop(self.questions)
        self._say("Counting…", "")
        self._own_sets = self._own_sets | dict(spec.sets) if spec else {}
        if spec:
            self.with_counts.setChecked(spec.with_counts)
            self.alpha.offer(_LEVELS | {str(spec.alpha): f"{100 * (1 - spec.alpha):g}% level"})
            self.alpha.set_value(str(spec.alpha))
            self.join_sets.setChecked(self.join_sets.isChecked() or bool(spec.sets))

    def copy_text(self) -> None:
        if self.spec:
            banner, mark = self.grid.lines.banner, QLocale().decimalPoint()
            self._document.jobs.run(
                self.copy, lambda _: banner.to_text("\t", mark), QApplication.clipboard().setText
            )

    def _level_button(self, names: TickList) -> QWidget:
        def edit() -> None:
            if (name := names.current_name) and name in self._sets:
                self._edit_set(name)
            else:
                self.levels_wanted.emit(name, made)

        tip = "Change the selected line: its bands, how many values are shown, or the columns of its set"
        made = icon_button("sliders-horizontal", tip, edit, "flat")
        made.setEnabled(False)
        names.currentRowChanged.connect(lambda: made.setEnabled(names.current_name is not None))
        return made

    def _edit_set(self, name: str = "") -> None:
        if self._subject:
            taken = [*self._subject.table.names, *self._sets]
            self.set_editor.open_for(name, self._sets.get(name, ()), self._boxes, taken, self.questions)

    def _take_set(self, before: str, name: str, members: Names) -> None:
        """The set is ticked in the place of its columns."""
        self._own_sets = (
            self._own_sets | ({before: ()} if before else {}) | ({name: members} if members else {})
        )
        if (wanted := self._wanted) and members:
            others = (each for each in wanted.names if each not in (before, *members))
            sets = {other: own for other, own in wanted.sets.items() if other != before}
            self._wanted = replace(wanted, names=(*others, name), sets=sets)
        self.join_sets.setChecked(True)
        self._list()

    def _lay_out(self) -> None:
        top = row(self.alpha, self.with_counts, STRETCH, self.copy, self.save)
        self._card = panel(column(top, self.grid, self.notes, margins=10, spacing=6, grow=self.grid), "card")
        self._body = stack(self.notice, self._card)
        questions, groups = self.level_buttons.values()
        choices = column(
            row(SectionHeading("Questions"), STRETCH, self.all, self.none, questions, spacing=2),
            self.questions,
            row(self.join_sets, STRETCH, self.new_set),
            row(SectionHeading("Groups across"), STRETCH, groups),
            self.groups,
            margins=(14, 8, 10, 10),
            spacing=6,
        )
        canvas = panel(row(self._body, margins=GAP), "canvas")
        self.setLayout(row(canvas, panel(choices, "right", _WIDTH), spacing=0, grow=canvas))

    def _list(self) -> None:
        if self._subject:
            work = partial(_Offer.of, self._subject, self.join_sets.isChecked(), self._own_sets, self._wanted)
            self._document.jobs.run(self.questions, work, self._offer)

    def _offer(self, offer: _Offer) -> None:
        assert self._subject
        if wanted := self._wanted:
            by = wanted.by or ()
            # A set that is no longer joined leaves its columns ticked.
            parted = [each for name, own in wanted.sets.items() if name not in offer.sets for each in own]
            asked = [*wanted.names, *parted]
        else:
            by = tuple(name for name in offer.groups if name == self._subject.target)
            asked = [name for name in offer.questions if name not in by][:_FIRST_QUESTIONS]
        self._sets, self._boxes = offer.sets, offer.boxes
        self.new_set.setVisible(len(offer.boxes) > 1)
        self.join_sets.setVisible(offer.has_sets)
        self.questions.offer(offer.questions, asked)
        self.groups.offer(offer.groups, by)
        for each in self.level_buttons.values():
            each.setEnabled(False)
        self._count()

    def _count(self) -> None:
        if (subject := self._subject) is None:
            return
        names, by = self.questions.ticked, self.groups.ticked
        self._wanted = spec = TableSpec(
            names,
            by,
            {name: members for name, members in self._sets.items() if name in names},
            {name: edges for name, edges in self._levels.bands.items() if name in names + by},
            self._levels.most_values,
            self.with_counts.isChecked(),
            float(self.alpha.value or TableSpec.alpha),
        )
        if not names:
            self._document.jobs.drop(self)
            self._say(
                "Tick the questions to show", "Then tick the groups to compare, such as age and region."
            )
            return

        def work(progress: Progress) -> Layout:
            return spec.counted(subject.rows, subject.settings, progress)

        refuse = partial(self._say, "This banner cannot be shown")
        self._document.jobs.run(self, work, partial(self._show, spec), on_stop=refuse)

    def _show(self, spec: TableSpec, banner: Layout) -> None:
        self.spec = spec
        self.grid.show_banner(banner)
        self.notes.setText(" ".join(banner.notes))
        self._body.setCurrentWidget(self._card)

    def _say(self, title: str, advice: str) -> None:
        self.spec = None
        self.notice.say(title, advice)
        self._body.setCurrentWidget(self.notice)

    def _save(self) -> None:
        banner = self.grid.lines.banner
        save_layout(self, self._document, "banner", lambda: banner)
