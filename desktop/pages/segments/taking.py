"""What can be done with the table and its selected segments: copy, save, name an action, or look closer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence

from desktop.dialogs.files import ask_where_to_save
from desktop.document.document import Document
from desktop.document.policy_edits import move_cut_off
from desktop.document.state import Focus, is_sampled
from desktop.pages.segments.table import SegmentsModel, SegmentsView
from desktop.widgets.actions import offer_action_names
from desktop.widgets.menu import Menu, offer_actions
from dtengine.data.spreadsheets import clipboard_text
from dtengine.data.table import Table
from dtengine.decide.decision import Decision
from dtengine.export.code.dialects import DIALECTS
from dtengine.export.code.sql import where_clause
from dtengine.export.tables.frames import TABLE_FILES, write_frame
from dtengine.progress import Progress


class SegmentCommands:
    def __init__(self, document: Document, view: SegmentsView, model: SegmentsModel) -> None:
        self._document, self._view, self._model = document, view, model
        self.names, self.clauses, self.menu = Menu(view), Menu(view), Menu(view)
        self.names.setTitle("Action")
        self.clauses.setTitle("Copy the segment's WHERE clause")
        for name, dialect in DIALECTS.items():
            self.clauses.addAction(dialect.title, partial(self._copy_clause, name))
        view.addAction(self.names.menuAction())
        self.cut_here = self._action("Put the cut-off below it", self._cut_here, "Space")
        self.jump = self._action("Show it in the tree", self._jump, "Return")
        self.show_rows = self._action("Show its rows", self._show_rows)
        self.copy = self._action("Copy the table", self._copy, QKeySequence.StandardKey.Copy)
        self.save = self._action("Save the table…", self._save)
        view.addAction(self.clauses.menuAction())
        self.save_rows = self._action("Save the segment's rows…", self._save_rows)
        self.menu.addActions([self.copy, self.save, self.clauses.menuAction(), self.save_rows])
        offer_actions(view)
        view.doubleClicked.connect(self._jump)
        view.action_clicked.connect(self._offer_names)
        view.selectionModel().selectionChanged.connect(lambda: self._enable())
        model.modelReset.connect(self._enable)
        self.names.aboutToShow.connect(lambda: offer_action_names(self.names, view, document, self._nodes))

    @property
    def _decision(self) -> Decision:
        assert self._model.decision
        return self._model.decision

    @property
    def _nodes(self) -> list[int]:
        return self._decision.segments.nodes[self._view.lines].tolist()

    def _action(
        self, text: str, act: Callable[[], object], keys: QKeySequence.StandardKey | str = ""
    ) -> QAction:
        action = QAction(text, self._view, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: act())
        self._view.addAction(action)
        return action

    def _enable(self) -> None:
        count, has_rows = len(self._view.lines), self._document.has_rows
        for action in (self.jump, self.clauses.menuAction()):
            action.setEnabled(count == 1)
        for action in (self.cut_here, self.show_rows, self.save_rows):
            action.setEnabled(count == 1 and has_rows)
        if has_rows and is_sampled(self._document.state):  # They would be only the sample's.
            self.save_rows.setEnabled(False)
        self.names.menuAction().setEnabled(count > 0 and has_rows)

    def _offer_names(self, point: QPoint) -> None:
        if self.names.menuAction().isEnabled():
            self.names.popup(point)

    def _cut_here(self) -> None:
        self._document.edit("Move the cut-off", move_cut_off(self._decision, self._view.lines[0] + 1))

    def _jump(self) -> None:
        if self.jump.isEnabled():
            self._document.select_node(self._nodes[0])
            self._document.show_page("Tree")

    def _rows(self) -> Callable[[Progress], Table]:
        """Also those that are kept aside or have no answer, as the segment's WHERE clause would give."""
        tree, table, [node] = self._decision.segments.tree, self._document.state.table, self._nodes
        return lambda _: table.take(np.flatnonzero(tree.route(table).main_leaves() == node))

    def _show_rows(self) -> None:
        name = self._decision.segments.tree.rule(self._nodes[0])

        def show(rows: Table) -> None:
            self._document.set_focus(Focus(name, rows))
            self._document.show_page("Data")

        self._document.jobs.run(self, self._rows(), show, "Finding the rows")

    def _copy(self) -> None:
        decision = self._decision

        def text(progress: Progress) -> str:
            table = Table.from_frame(decision.to_frame(progress))
            return clipboard_text(table, table.names, True, progress)

        self._put_on_clipboard(text)

    def _copy_clause(self, dialect: str) -> None:
        tree, [node] = self._decision.segments.tree, self._nodes
        self._put_on_clipboard(lambda _: where_clause(tree, node, dialect))

    def _put_on_clipboard(self, text: Callable[[Progress], str]) -> None:
        self._document.jobs.run(self, text, QGuiApplication.clipboard().setText, "Copying")

    def _save(self) -> None:
        self._write("segments", self._decision.to_frame)

    def _save_rows(self) -> None:
        rows = self._rows()
        self._write(f"rows of node {self._nodes[0]}", lambda progress: rows(progress).to_frame())

    def _write(self, what: str, frame: Callable[[Progress], pd.DataFrame]) -> None:
        def start(path: Path) -> None:
            self._document.jobs.write(path, lambda progress: write_frame(frame(progress), path, progress))

        ask_where_to_save(self._view, self._document.state, what, TABLE_FILES, start)
