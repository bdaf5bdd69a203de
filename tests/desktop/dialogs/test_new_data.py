from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog

from desktop.dialogs.new_data import NewDataDialog
from desktop.document.drafts import Draft
from dtengine.data.steps.filters import Condition, Operator, RowFilter
from dtengine.data.steps.prepare import choices_from
from dtengine.edit.refresh import problem_for
from dtengine.progress import SILENT
from dtengine.project.preparing import read_again
from dtengine.rules.prune import check_list, pruned_list
from tests.tables import mixed

LEFT = Qt.MouseButton.LeftButton
OLD, NEW = mixed(200), mixed(300, 1)


@pytest.fixture
def offer(window, document, opened, settle, tmp_path, monkeypatch):
    OLD.to_csv(tmp_path / "old.csv", index=False)
    opened(tmp_path / "old.csv", "y")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "new.csv"), ""))

    def choose(frame):
        frame.to_csv(tmp_path / "new.csv", index=False)
        window.menus.actions["Add rows from a file"].trigger()
        settle()
        return window.findChild(NewDataDialog)

    return choose


def test_refreshing_is_previewed_applied_and_undone(qtbot, offer, document, settle):
    before, dialog = document.state, offer(NEW)
    assert dialog.heading.text() == "300 new rows from new.csv"
    assert document.state is before
    qtbot.mouseClick(dialog.add, LEFT)
    settle()
    state = document.state
    assert (len(state.table), document.tree.counts[0], len(document.tree)) == (
        500,
        500,
        len(before.model.tree),
    )
    assert state.validation.rows.min() >= 200
    problem = problem_for(document.tree, state.table, state.settings)
    assert not check_list(pruned_list(document.tree, problem), state.model, problem).unseen
    document.undo()
    assert document.state is before


def test_rebuilding_lists_the_rows_predicted_differently(qtbot, offer, document, settle):
    earlier, dialog, both = document.tree, offer(NEW), pd.concat([OLD, NEW])
    qtbot.mouseClick(dialog.way.buttons["rebuild"], LEFT)
    settle()
    rows = dialog.changes.rows.model()
    listed = [[rows.index(row, place).data() for place in (1, 2)] for row in range(rows.rowCount())]
    qtbot.mouseClick(dialog.add, LEFT)
    settle()
    pairs = zip(earlier.predict(both), document.tree.predict(both), strict=True)
    assert listed == [[old, new] for old, new in pairs if old != new] != []
    assert len(document.state.validation.rows) == 500


def test_column_choices_and_the_filter_apply_to_the_new_rows(qtbot, offer, document, settle):
    choices = {"smooth": choices_from(document.state.source["smooth"], {"bands": [0]})}
    kept = RowFilter((Condition("count", Operator(">"), ("2",)),))
    document.edit(
        "Prepare",
        lambda s, _: replace(s, dataset=s.dataset.prepared(choices, kept)),
    )
    settle()
    qtbot.mouseClick(offer(NEW).add, LEFT)
    settle()
    assert len(document.state.source) == 500
    assert document.tree.counts[0] == sum(OLD["count"] > 2) + sum(NEW["count"] > 2)
    assert len(document.state.table["smooth"].labels) == 2


def test_repeated_rows_are_left_out_unless_wanted(qtbot, offer, settle):
    dialog = offer(pd.concat([OLD, NEW]))
    assert dialog.heading.text().startswith("300 new rows")
    assert "200 rows that the table already has" in dialog.note.label.text()
    qtbot.mouseClick(dialog.repeats, LEFT, pos=QPoint(8, dialog.repeats.height() // 2))
    settle()
    assert dialog.heading.text().startswith("500 new rows")


def test_a_file_that_does_not_fit_is_explained(offer):
    dialog = offer(NEW.drop(columns="y"))
    assert "needs “y”" in dialog.stand_in.advice.text()
    assert not dialog.add.isEnabled()


def test_a_file_of_nothing_but_repeats_can_still_be_added(qtbot, offer, settle):
    dialog = offer(OLD)
    assert dialog.repeats.isVisible() and not dialog.add.isEnabled()
    qtbot.keyClick(dialog.repeats, Qt.Key.Key_Space)
    settle()
    assert dialog.add.isEnabled()


def test_added_rows_survive_reading_the_file_again_and_a_crash(qtbot, offer, document, settle, tmp_path):
    qtbot.mouseClick(offer(NEW).add, LEFT)
    settle()
    OLD[:150].to_csv(tmp_path / "old.csv", index=False)
    document.edit("Read again", partial(read_again, document.state.dataset.source))
    settle()
    assert document.tree.counts[0] == 450
    draft = Draft()
    draft.keep("old.csv", document.state, None, SILENT)
    resumed = draft.resume(SILENT).state
    draft.discard()
    pd.testing.assert_frame_equal(resumed.table.to_frame(), document.state.table.to_frame())
    assert resumed.dataset.source == document.state.dataset.source
