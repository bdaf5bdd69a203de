"""Every attribute, ranked by what it tells about the target and what it costs."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit

from desktop.document.cost_edits import type_prices
from desktop.document.document import Document
from desktop.document.state import State
from desktop.jobs import STOPPED
from desktop.pages.attributes.bars import AttributeBars
from desktop.pages.attributes.detail import Detail
from desktop.pages.attributes.rating import Ranking
from desktop.pages.attributes.weighing import Weighing
from desktop.pages.page import Page
from desktop.widgets.buttons import button
from desktop.widgets.crosstab.subject import Subject
from desktop.widgets.layout import column, panel, row, stack
from desktop.widgets.messages import EmptyState
from desktop.widgets.splitter import GAP, CardSplitter
from desktop.widgets.text import ElidedLabel, plain_tip

_SEARCH_WIDTH = 170


class AttributesPage(Page):
    uses = ("table", "target", "settings", "costs")
    follows_focus = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._subject: Subject | None = None
        self._ranking: Ranking | None = None
        self._selected: str | None = None
        self.search = QLineEdit(placeholderText="Find an attribute", clearButtonEnabled=True)
        self.search.setToolTip(plain_tip("List only the attributes with this in their name"))
        self.search.setFixedWidth(_SEARCH_WIDTH)
        self.weighing, self.bars, self.detail = Weighing(document), AttributeBars(), Detail(document)
        self.notes = ElidedLabel(look="small")
        self.again = button("Rank the attributes", "Start the ranking again", self._rate, "primary")
        self.notice = EmptyState("chart-bar-horizontal", "", "", self.again)

        listed = panel(column(self.bars, self.notes, margins=(8, 4, 8, 6), spacing=4), "card")
        cards = CardSplitter("attributes", Qt.Orientation.Vertical, {listed: 56, self.detail: 44})
        self._cards = panel(row(cards, margins=GAP), "canvas")
        self._body = stack(self.notice, self._cards)
        top = panel(row(self.search, 8, self.weighing, margins=(16, 9, 16, 9), grow=self.weighing), "top")
        self.setLayout(column(top, self._body, spacing=0, grow=self._body))
        self.first_focus = self.bars

        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.search.textChanged.connect(self._filter)
        self.bars.chosen.connect(self._show_detail)
        self.bars.listing.cost_typed.connect(self._set_cost)
        self.weighing.used.connect(lambda: self.bars.sort_by("cost_weighted_gain"))
        document.changed.connect(self._mark_tree)
        document.opened.connect(self._start_afresh)

    def refresh(self, state: State) -> None:
        self.weighing.refresh()
        self._mark_tree()
        subject, before = Subject.of(self.document), self._subject
        if subject == before:
            self._price()
            return
        if before is None or before.target != subject.target:
            self._selected = None
        self._subject = subject
        self._rate()

    def _start_afresh(self) -> None:
        self._subject = self._ranking = None
        self.document.jobs.drop(self)
        self.search.clear()
        self.bars.sort_by("gain")

    def _rate(self) -> None:
        subject, self._ranking = Subject.of(self.document), None
        if subject.target is None:
            self.document.jobs.drop(self)
            self._say("What should the attributes predict?", "Choose a column under Predict, above.")
            return
        self._say("Ranking the attributes…", f"Looking for what best tells “{subject.target}”.")
        self.document.jobs.run(
            self, lambda progress: Ranking.of(subject, progress), self._take, "Ranking attributes", self._stop
        )

    def _take(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self._price()

    def _price(self) -> None:
        if ranking := self._ranking:
            state = self.document.state
            self.document.jobs.run(self, lambda _: ranking.priced(state), self._show, on_stop=self._stop)

    def _show(self, ranking: Ranking) -> None:
        notes = " ".join(ranking.problem.notes)
        if not ranking.ratings:
            self._say("There are no attributes to rank", notes or "The table has no column but the target.")
            return
        self.notes.setText(f"A dot marks those that the tree uses. {notes}".strip())
        self._body.setCurrentWidget(self._cards)
        self.bars.listing.show_ranking(ranking)
        self.bars.show_field("gini_decrease", not ranking.problem.target.is_numeric)
        self.bars.show_field("cost_weighted_gain", bool(ranking.problem.costs))
        self.bars.select(self._selected)
        self._show_detail()

    def _filter(self, text: str) -> None:
        self.bars.listing.keep_matching(text)
        self.bars.select(self._selected)

    def _show_detail(self) -> None:
        if self._ranking and (name := self.bars.name) in self._ranking.ratings:
            self._selected = name
            self.detail.show_rating(self._ranking.ratings[name])

    def _set_cost(self, name: str, text: str) -> None:
        self.document.edit(f"Change the cost of {name}", type_prices([(name, "cost", text)]))

    def _mark_tree(self) -> None:
        if self.isVisible():
            self.bars.mark_in_tree(frozenset(self.document.tree.tested if self.document.tree else ()))

    def _stop(self, problem: str) -> None:
        self._say("The attributes are not ranked", problem or STOPPED)
        self.again.setVisible(not problem)

    def _say(self, title: str, advice: str) -> None:
        self.notice.say(title, advice)
        self.again.hide()
        self._body.setCurrentWidget(self.notice)
