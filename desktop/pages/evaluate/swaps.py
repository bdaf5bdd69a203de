"""The cases whose action differs between a kept tree and the present one."""

from dataclasses import replace
from functools import partial

import pandas as pd

from desktop.document.document import Document
from desktop.document.state import Focus, State
from desktop.widgets.buttons import button
from desktop.widgets.layout import Panel, column, row
from desktop.widgets.listing import Listing
from desktop.widgets.text import ElidedLabel
from dtengine.data.steps.prepare import prepare
from dtengine.data.text import count_text, share_text
from dtengine.decide.changes import ActionChanges
from dtengine.decide.ranking import Cases, event_code
from dtengine.learners.spec import NamedTree
from dtengine.progress import Progress


class Swaps(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__("bottom")
        self._document = document
        self._found: tuple[State, ActionChanges, pd.DataFrame] | None = None
        self.sentence, self.listing = ElidedLabel(look="strong"), Listing("Changed actions")
        tip = "List the rows of the selected change, or of all the changes"
        self.rows = button("Show these rows", tip, self._show_rows)
        self.setLayout(
            column(row(self.sentence, self.rows, grow=self.sentence), self.listing, margins=(16, 10, 16, 4))
        )
        self.listing.doubleClicked.connect(self._show_rows)
        self.hide()

    def compare(self, named: NamedTree | None) -> None:
        """It shows only if both trees have actions."""
        state, jobs = self._document.built, self._document.jobs
        jobs.drop(self)
        self.hide()
        if state and named and named.model.tree.actions and state.tree().actions:
            jobs.run(
                self, partial(_changes, state, named), partial(self._show, state, named), on_stop=self._say
            )

    def _say(self, sentence: str, has_changes: bool = False) -> None:
        self.sentence.setText(sentence)
        for part in (self.listing, self.rows):
            part.setVisible(has_changes)
        self.show()

    def _show(self, state: State, named: NamedTree, found: tuple[ActionChanges, pd.DataFrame]) -> None:
        self._found, (changes, frame), target = (state, *found), found, state.tree().target
        is_mean = changes.event is None
        heading = f"Mean {target.name}" if changes.event is None else f"Rate of {target.text(changes.event)}"
        rate_text = target.text if is_mean else share_text
        lines = [
            (
                before or "None",
                after or "None",
                count_text(rows),
                share_text(share),
                rate_text(rate) if rate == rate else "–",
            )
            for before, after, rows, share, rate in frame.itertuples(index=False)
        ]
        self.listing.list_lines((named.name, "Present tree", "Rows", "Share", heading), lines)
        self.listing.fit_height()
        changed = (
            f"{count_text(frame.rows.sum(), 'row')} ({share_text(frame.share.sum())})" if lines else "no row"
        )
        self._say(f"Against “{named.name}”, the action changes for {changed}", bool(lines))

    def _show_rows(self) -> None:
        assert self._found
        state, changes, frame = self._found
        pairs = [frame.iloc[each.row(), :2].tolist() for each in self.listing.selectionModel().selectedRows()]
        pair = pairs[0] if pairs else []
        name = "“{}” became “{}”".format(*pair) if pair else "the action changed"
        self._document.set_focus(Focus(name, state.table.take(changes.positions(*pair))))
        self._document.show_page("Data")


def _changes(state: State, named: NamedTree, _: Progress) -> tuple[ActionChanges, pd.DataFrame]:
    tree, table, dataset = state.tree(), state.table, state.dataset
    own = replace(prepare(dataset.unprepared, named.spec.choices_in(dataset)), rows=table.rows)
    old, new = Cases.of(named.model.tree, own), Cases.of(tree, table, state.settings.weights)
    changes = ActionChanges(
        named.model.tree, tree, old, new, event_code(tree, state.policy.for_tree(tree).event)
    )
    return changes, changes.to_frame()
