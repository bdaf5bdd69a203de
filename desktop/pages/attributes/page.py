"""Every attribute, ranked by what it tells about the target and what it costs."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from desktop.dialogs.advice import Advice
from desktop.dialogs.setting_fields import RULE_CAPTIONS, RULES_TIP
from desktop.document.cost_edits import set_rule, type_prices
from desktop.document.document import Document
from desktop.document.state import State, is_sampled, without_weights_note
from desktop.jobs import STOPPED
from desktop.loading import importing, load_engine
from desktop.pages.attributes.detail import Detail
from desktop.pages.attributes.listing import AttributeBars
from desktop.pages.page import Page
from desktop.widgets.buttons import button
from desktop.widgets.crosstab.subject import Subject
from desktop.widgets.inputs import Choice, NumberBox
from desktop.widgets.layout import GAP, CardSplitter, column, panel, row, stack
from desktop.widgets.messages import EmptyState
from desktop.widgets.text import ElidedLabel, Label, plain_tip
from dtengine.data.text import count_text
from dtengine.grow.problem import Problem
from dtengine.learners.gain_table import Ranking
from dtengine.progress import Progress
from dtengine.settings import RANGES, Settings

_SEARCH_WIDTH = 170
_WEIGHT_TIP = "At 0, costs are ignored. The higher the weight, the more cheap attributes are favoured."
_TICKS_PER_UNIT, _SLIDER_END, _SLIDER_WIDTH = 20, 3, 150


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
        Advice.within(self.notice, document)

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
        self.bars.listing.typed.connect(self._set_cost)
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
        self.document.jobs.run(self, partial(_ranking, subject), self._take, "Ranking attributes", self._stop)

    def _take(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self._price()

    def _price(self) -> None:
        if ranking := self._ranking:
            price = partial(_priced, ranking, self.document.state)
            self.document.jobs.run(self, price, self._show, on_stop=self._stop)

    def _show(self, ranking: Ranking) -> None:
        own = ranking.problem.notes
        notes = " ".join(without_weights_note(own) if is_sampled(self.document.state) else own)
        if not ranking.ratings:
            self._say("There are no attributes to rank", notes or "The table has no column but the target.")
            return
        self.notes.setText(f"A dot marks those that the tree uses. {notes}".strip())
        self._body.setCurrentWidget(self._cards)
        self.bars.listing.show_ranking(ranking)
        self.bars.show_field("gini_decrease", bool(ranking.frame["gini_decrease"].notna().any()))
        self.bars.show_field("cost_weighted_gain", bool(ranking.problem.costs))
        self.bars.select(self._selected)
        self._show_detail()

    def _filter(self, text: str) -> None:
        self.bars.listing.keep_matching(text)
        self.bars.select(self._selected)

    def _show_detail(self) -> None:
        if self._ranking and (name := self.bars.name) in self._ranking.ratings:
            self._selected = name
            self.detail.show_rating(self._ranking.ratings[name], Subject.of(self.document).event)

    def _set_cost(self, line: int, _: int, text: str) -> None:
        name = self.bars.listing.names[line]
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


class Weighing(QWidget):
    used = Signal()
    """The user changed the rule or the weight."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rule = Choice(RULES_TIP, RULE_CAPTIONS, characters=14)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_SLIDER_END * _TICKS_PER_UNIT)
        self.slider.setToolTip(plain_tip(_WEIGHT_TIP))
        self.slider.setAccessibleName("Weight of costs")
        self.slider.setFixedWidth(_SLIDER_WIDTH)
        self.weight = NumberBox(_WEIGHT_TIP, 0, RANGES["cost_weight"].high, 1 / _TICKS_PER_UNIT, 2)
        self.outcome = ElidedLabel(look="muted")
        self._controls = panel(
            row(Label("Rule", "muted"), self.rule, 4, Label("Cost weight", "muted"), self.slider, self.weight)
        )
        self.setLayout(row(self._controls, 6, self.outcome, grow=self.outcome))
        self.rule.chosen.connect(lambda rule: self._set("Change the cost rule", "cost_rule", rule))
        self.slider.valueChanged.connect(lambda ticks: self.weight.setValue(ticks / _TICKS_PER_UNIT))
        self.weight.valueChanged.connect(
            lambda value: self._set("Change the cost weight", "cost_weight", value)
        )
        document.changed.connect(self.refresh)

    def refresh(self) -> None:
        document = self._document
        if not document.is_open or document.is_editing:
            return
        settings = document.state.settings
        self._controls.setVisible(bool(document.state.costs))
        self.rule.set_value(settings.cost_rule or "eg2")
        with QSignalBlocker(self.slider), QSignalBlocker(self.weight):
            self.slider.setValue(round(settings.cost_weight * _TICKS_PER_UNIT))
            if self.weight.value() != settings.cost_weight:
                self.weight.setValue(settings.cost_weight)
        self.outcome.setText(self._outcome_text())

    def _outcome_text(self) -> str:
        state = self._document.state
        if not state.costs:
            return "Type costs into the list, to favour cheap attributes."
        if state.model is None:
            return "Updating the tree…" if self._document.is_building else ""
        tree = state.model.tree
        split = tree.split_at(0)
        start = f" and starts with {split.attribute.name}" if split else ""
        text = f"The tree has {count_text(tree.n_leaves, 'leaf', 'leaves')}{start}."
        has_budget = state.settings.cost_budget is not None
        return f"{text} A budget decides it, until you move the weight." if has_budget else text

    def _set(self, label: str, setting: str, value: object) -> None:
        self._document.edit(label, set_rule(**{setting: value}), merge=True)
        self.used.emit()


def _ranking(subject: Subject, progress: Progress) -> Ranking:
    assert subject.target
    load_engine(progress)
    settings = Settings(
        task=subject.task,
        aim="medians" if subject.aims_at_medians else None,
        exposure=subject.exposure,
        weights=subject.weights,
        weight_kind=subject.weight_kind,
        group=subject.group,
    )
    if subject.large:
        with importing():
            from dtengine.large.ranking import ranking

        return ranking(subject.large, subject.target, settings, None, progress)
    problem = Problem.of(subject.rows, subject.target, settings, None, progress.part(0, 0.4))
    return Ranking.of(problem, progress.part(0.4, 1))


def _priced(ranking: Ranking, state: State, _: Progress) -> Ranking:
    return ranking.priced(state.costs.matched(state.table.names), state.settings)
