"""The selected node's split and its competitors: to see, to move, and to swap."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialog, QHeaderView, QTableView, QWidget

from desktop.canvas.presenters import Presenter, presenter_of
from desktop.pages.tree.competitor_list import CompetitorList, short_gain_text
from desktop.pages.tree.edit_controller import EditController
from desktop.pages.tree.sections import Section
from desktop.pages.tree.split_chart import SplitChart, category_text
from desktop.widgets.buttons import button, icon_button
from desktop.widgets.figures import percent_text
from desktop.widgets.inputs import Choice, text_box
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.listing import PlainTable
from desktop.widgets.models import Texts
from desktop.widgets.text import Label, SectionHeading
from dtengine.data.text import count_text, rounded_count, value_text
from dtengine.edit.competitors import Competitor
from dtengine.edit.editor import TreeEditor
from dtengine.edit.gains import sums_for
from dtengine.edit.histogram import CategoryHistogram, Histogram
from dtengine.learners.distilled.learner import Distilled
from dtengine.tree.split import Split
from dtengine.tree.tree import Tree

_CELLS_AT_ONCE = 500_000
"""A node with more rows times inputs has its competitors estimated from a sample first."""
_FEWEST_SAMPLED = 2000
_WIDTH_OF_A_CUT, _WIDTH_OF_CUTS = 104, 190
_MOST_FOR_A_BRANCH_EACH = 64


class Splits(Section):
    """The chart is of whichever split is selected in the list."""

    def __init__(self, controller: EditController) -> None:
        super().__init__(controller)
        self._jobs = self._document.jobs
        self._studied: tuple[TreeEditor | None, int] | None = None
        self._split: Split | None = None
        self._is_own = True
        self._found: dict[int, list[Competitor]] = {}
        """The exact competitors of the nodes visited, for as long as the tree is the same."""
        self.heading, self.chart, self.competitors = SectionHeading(), SplitChart(), CompetitorList()
        self.threshold = text_box(
            "Type a threshold, or several such as 10, 14, 20, and press Enter", name="Threshold"
        )
        self.add_cut = icon_button(
            "plus", "Add a cut where it gains most. Or Shift-click the chart.", self.chart.add_cut, "flat"
        )
        self.up_to, self.gain = Label("≤", "muted"), Label(look="small")
        self.regroup = button("Regroup…", "Choose the branch of each category", self._ask_for_groups)
        self.use = button(
            "Use this split", "Split the node as the chart shows", self._use_competitor, "primary"
        )
        self.competitors_heading, self.unit = SectionHeading("Splits here"), Label(look="small")
        self.test = Label(look="small", wrap=True)
        self.message, self.why = Label(look="small", wrap=True), Label(look="small", wrap=True)
        controls = row(
            self.up_to, self.threshold, self.add_cut, self.regroup, self.gain, STRETCH, self.use, spacing=6
        )
        controls.setStretchFactor(self.threshold, 9)
        self._shown = panel(column(self.heading, self.test, self.chart, controls, 4, spacing=4))
        headings = row(self.competitors_heading, self.unit, grow=self.competitors_heading)
        listing = self.competitors, row(self.competitors.more, STRETCH), self.message
        self.setLayout(column(self._shown, headings, self.why, *listing, spacing=4))
        self.competitors.picked.connect(self._show_competitor)
        self.competitors.used.connect(self._use_competitor)
        self.chart.moving.connect(self._show_cut)
        self.chart.cut.connect(self._cut)
        self.chart.regrouped.connect(self._regroup)
        self.threshold.returnPressed.connect(self._cut_as_typed)
        controller.document.refused.connect(self._put_back)

    def show_node(self, tree: Tree, node: int) -> None:
        if (tree, node) != (self._tree, self._node):
            if tree is not self._tree:
                self._found = {}
            self._studied = None
            super().show_node(tree, node)

    def describe(self, tree: Tree, node: int) -> None:
        editor = self._controller.editor_of(tree)
        # A tree that is about to leave the screen keeps what it has, or every edit would flicker.
        if (editor, node) != self._studied and (editor or self._studied is None):
            self._studied = editor, node
            self._jobs.drop(self)
            self.competitors.list_competitors([], tree.costs)
            self.unit.setText("")
            self._say("")
            self._show_split((editor.tree if editor else tree).split_at(node))
            if editor and node in self._found:
                self._list(editor, None, self._found[node])
            elif editor:
                sample = max(_CELLS_AT_ONCE // max(len(tree.inputs), 1), _FEWEST_SAMPLED)
                is_large = tree.counts[node] > 2 * sample and len(editor.problem) > 2 * sample
                self._find_competitors(editor, sample if is_large else None)
        if self._controller.trouble:
            self._say(self._controller.trouble)
        elif self._studied == (None, node) and tree is not self._document.tree:
            self._shown.hide()
            self._say("They follow once the tree has settled.")
        self._enable()

    def _find_competitors(self, editor: TreeEditor, sample: int | None) -> None:
        self._jobs.run(self, partial(editor.rivals, self._node, sample), partial(self._list, editor, sample))

    def _list(self, editor: TreeEditor, sample: int | None, competitors: list[Competitor]) -> None:
        unit = f"gain, {sums_for(editor.growing).unit}" + (" · cost" if editor.tree.costs else "")
        if any(each.test for each in competitors):
            unit = "adjusted p" + (" · cost" if editor.tree.costs else "")
        self.unit.setText(f"estimated {unit}" if sample else unit)
        current = self.competitors.current
        same = (
            each.text
            for each in competitors
            if current and not current.in_use and not each.in_use and each.attribute == current.attribute
        )
        self.competitors.list_competitors(competitors, editor.tree.costs, next(same, ""))
        self._say("" if competitors else "None: these rows agree, or no input parts them within the limits.")
        self._shown.setVisible(bool(competitors))
        self.why.show_text(_why_not_the_most(editor, self._node, competitors))
        if sample:
            self._find_competitors(editor, None)
        else:
            self._found[self._node] = competitors

    def _say(self, text: str) -> None:
        self.message.show_text(text)
        self.competitors.setVisible(not text)
        self.why.hide()

    def _show_competitor(self) -> None:
        if competitor := self.competitors.current:
            is_drawn = competitor.in_use and self._split is not None and self._is_own
            if not is_drawn:
                self._show_split(competitor.split, competitor.in_use)
            self.gain.setText(f"gain {short_gain_text(competitor.gain)}" if competitor.in_use else "")
            self.test.show_text(str(competitor.test or ""))
            self._enable()

    def _show_split(self, split: Split | None, is_own: bool = True) -> None:
        assert self._tree is not None
        editor, node = self._controller.editor_of(self._tree), self._node
        self._split, self._is_own = split, is_own
        self._jobs.drop(self.chart)
        self._draw(None)
        has_threshold = split is not None and bool(split.cuts)
        for widget in (self.up_to, self.threshold, self.add_cut):
            widget.setVisible(has_threshold)
        self.regroup.setVisible(split is not None and not has_threshold)
        self.use.setVisible(not is_own)
        self.gain.setText("")
        self.heading.clear()
        self.test.show_text(str(self._tree.test_at(node) or "") if is_own else "")
        if split:
            self.heading.say("Split on" if is_own else "If split on", split.attribute.name)
        if split and split.cuts:
            self._write_cuts(split, split.cuts)
        if split and editor:
            self._shown.show()
            self._jobs.run(self.chart, lambda _: editor.histogram(node, split), self._draw)

    def _put_back(self) -> None:
        """After an edit came to nothing."""
        if self._split:
            self._show_split(self._split, self._is_own)
            self._show_competitor()

    def _draw(self, histogram: Histogram | None) -> None:
        assert self._tree is not None
        self.chart.show_histogram(histogram, presenter_of(self._tree))
        self._enable()

    def _enable(self) -> None:
        is_free = self._controller.can_edit(self._tree)
        self.use.setEnabled(is_free)
        self.regroup.setEnabled(is_free and self.chart.histogram is not None)
        self.add_cut.setEnabled(is_free and self.chart.histogram is not None)
        self.threshold.setReadOnly(not is_free)

    def _write_cuts(self, split: Split, cuts: Sequence[float]) -> None:
        texts = [value_text(split.attribute, cut) for cut in cuts if np.isfinite(cut)]
        self.threshold.setMaximumWidth(_WIDTH_OF_CUTS if texts[1:] else _WIDTH_OF_A_CUT)
        self.threshold.setText(", ".join(texts))
        self.threshold.setCursorPosition(0)

    def _show_cut(self, cuts: list[float], gain: float) -> None:
        assert self._split
        self._write_cuts(self._split, cuts)
        self.gain.setText("" if np.isnan(gain) else f"gain {short_gain_text(gain)}")

    def _use_competitor(self) -> None:
        if (competitor := self.competitors.current) and not competitor.in_use:
            node, name = self._node, competitor.attribute
            self._edit(
                f"Split on {name}", lambda editor, progress: editor.split(node, name, progress=progress)
            )

    def _cut(self, cuts: list[float]) -> None:
        if self._split and not (self._is_own and cuts == [cut for cut in self._split.cuts if cut < np.inf]):
            node, name = self._node, self._split.attribute.name
            self._edit("Set the threshold", lambda editor, progress: editor.cut(node, name, cuts, progress))

    def _cut_as_typed(self) -> None:
        if self._split and (text := self.threshold.text().strip()):
            node, name = self._node, self._split.attribute.name
            self._edit(
                "Set the threshold", lambda editor, progress: editor.split(node, name, text, None, progress)
            )

    def _regroup(self, groups: list[list[int]]) -> None:
        if self._split:
            self._regrouping(self._split.attribute.name)(groups)

    def _regrouping(self, name: str) -> Callable[[list[list[int]]], None]:
        """For the node that is selected now, whatever is by the time it is called."""
        tree, node = self._tree, self._node
        assert tree is not None
        return lambda groups: self._controller.edit(
            f"Regroup {name}", tree, lambda editor, progress: editor.regroup(node, name, groups, progress)
        )

    def _ask_for_groups(self) -> None:
        if self._tree is not None and isinstance(histogram := self.chart.histogram, CategoryHistogram):
            dialog = RegroupDialog(histogram, presenter_of(self._tree), self)
            edit = self._regrouping(histogram.split.attribute.name)
            dialog.accepted.connect(lambda: edit(dialog.groups))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()


def _why_not_the_most(editor: TreeEditor, node: int, competitors: list[Competitor]) -> str:
    """Why the split in use is not the one with the highest gain, or "" if it is."""
    if tests := [each.test for each in competitors if each.test]:
        is_beaten = competitors[0].in_use and tests[0] is not min(
            tests, key=lambda test: round(test.log_p, 6)
        )
        return "Another is more significant, but this one is locked." * (
            is_beaten and bool(editor.tree.nodes.locked[node])
        )
    highest = max((each.gain for each in competitors), default=0.0)
    if not competitors or not competitors[0].in_use or competitors[0].gain > 0.99 * highest:
        return ""
    if editor.tree.nodes.locked[node]:
        return "Another gains more, but this one is locked."
    if editor.tree.costs:
        return "Chosen by setting gain against price."
    if Distilled().suits(editor.growing) and not editor.model.is_edited:
        return "Chosen with a forest's help: less gain, but it should hold up better."
    return "The method goes by more than gain. Hover for scores."


class _Categories(Texts):
    def __init__(self, histogram: CategoryHistogram, presenter: Presenter, parent: QWidget) -> None:
        super().__init__(parent)
        self._histogram, self._presenter = histogram, presenter
        self.branches = histogram.branches.copy()
        self.show(("Category", "Rows", presenter.target.name, "Branch"), len(self.branches), self._cell)

    def move(self, bars: list[int], branch: int | np.ndarray) -> None:
        self.branches[bars] = branch
        placed = self.branches >= 0
        self.branches[placed] = np.unique(self.branches[placed], return_inverse=True)[1]
        self.dataChanged.emit(self.index(0, 3), self.index(self.rowCount() - 1, 3))

    def _makeup(self, bar: int) -> str:
        """Of two classes always the same one, so that the lines can be compared."""
        counts = self._histogram.counts[bar]
        if len(counts) == 2:
            code = self._presenter.target.level_column
            return f"{self._presenter.target.text(code)} {percent_text(counts[code] / (counts.sum() or 1))}"
        return "".join(self._presenter.makeup(self._histogram, bar)[:1])

    def _cell(self, bar: int, place: int) -> str:
        histogram = self._histogram
        return (
            category_text(histogram, bar),
            count_text(rounded_count(histogram.counts[bar].sum())),
            self._makeup(bar),
            f"Branch {self.branches[bar] + 1}" if self.branches[bar] >= 0 else "Every branch",
        )[place]


class RegroupDialog(QDialog):
    def __init__(self, histogram: CategoryHistogram, presenter: Presenter, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Regroup {histogram.split.attribute.name}")
        self._histogram, self._model = histogram, _Categories(histogram, presenter, self)
        self.list = PlainTable(self._model)
        self.list.setToolTip("Select categories with Ctrl or Shift, and then choose their branch below")
        self.list.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.list.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.branch = Choice("The branch for the selected categories")
        self.branch.setPlaceholderText("Choose a branch")
        self.each = button("A branch each", "Give every category a branch of its own", self._part_all)
        self.each.setEnabled(len(histogram.codes) <= _MOST_FOR_A_BRANCH_EACH)
        self.apply = button("Regroup", "Split the node into these groups", self.accept, "primary")
        cancel = button("Cancel", "Leave the split as it is", self.reject)
        self.apply.setDefault(True)
        advice = Label("Select categories, and choose the branch that they take.", "muted")
        moving = row(Label("Move to"), self.branch, STRETCH, self.each)
        self.setLayout(column(advice, self.list, moving, 6, row(STRETCH, cancel, self.apply), margins=20))
        self.resize(560, 440)
        self.branch.chosen.connect(lambda branch: self._model.move(self._selected(), int(branch)))
        self.list.selectionModel().selectionChanged.connect(self._describe)
        self._model.dataChanged.connect(self._describe)
        self._describe()

    @property
    def groups(self) -> list[list[int]]:
        return self._histogram.groups(self._model.branches)

    def _selected(self) -> list[int]:
        ranges = self.list.selectionModel().selection().toList()
        return [bar for each in ranges for bar in range(each.top(), each.bottom() + 1)]

    def _part_all(self) -> None:
        placed = np.flatnonzero(self._model.branches >= 0)
        self._model.move(placed.tolist(), placed)

    def _describe(self) -> None:
        count, present = int(self._model.branches.max()) + 1, set(self._model.branches[self._selected()])
        self.branch.offer({str(i): f"Branch {i + 1}" for i in range(count)} | {str(count): "A new branch"})
        self.branch.set_value(str(min(present)) if len(present) == 1 else None)
        self.branch.setEnabled(bool(present))
        self.apply.setEnabled(count > 1)
