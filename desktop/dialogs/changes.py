"""What added rows change in a tree: the main facts, the splits, and the rows now predicted differently."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QTabWidget, QWidget

from desktop.widgets.layout import column, panel
from desktop.widgets.models import CellText, Texts
from desktop.widgets.text import Label
from dtengine.data.text import count_text, value_text
from dtengine.edit.update import Update


class Changes(QTabWidget):
    def __init__(self, update: Update, notes: Sequence[str]) -> None:
        super().__init__()
        splits = update.splits.largest
        places = [(each.where, each.before, each.after, count_text(each.rows)) for each in splits]
        self.facts = _table(
            ["", "Before", "After"], len(update.facts), lambda r, c: update.facts[r][c], fills=True
        )
        self.splits = _table(
            ["Where", "Before", "After", "Rows"], len(places), lambda r, c: places[r][c], fills=True
        )
        self.rows = _changed_rows(update)
        self.splits.setVisible(bool(splits))
        self.rows.setVisible(bool(len(update.changed_rows)))
        listed = f" The {len(splits)} that most rows reach are listed." * (
            len(splits) < update.splits.different
        )
        self._add(
            "Summary", "The tree before and after", f"{update.splits_text} {update.changed_text}", self.facts
        )
        self._add(
            f"Splits ({update.splits.different:,})",
            "Where the trees differ",
            update.splits_text + listed,
            self.splits,
        )
        self._add(
            f"Predicted differently ({len(update.changed_rows):,})",
            "The rows whose prediction changes",
            update.changed_text,
            self.rows,
        )
        if notes:
            self._add(
                f"Notes ({len(notes):,})",
                "What was found in reading the file",
                "",
                _table(["Note"], len(notes), lambda r, _: notes[r], fills=True),
            )

    def _add(self, title: str, tip: str, sentence: str, table: QWidget) -> None:
        words = column(Label(sentence, wrap=True), margins=(8, 12, 8, 4))
        content = column(*[words] * bool(sentence), table, margins=(8, 0, 8, 0), grow=table)
        content.addStretch(0)
        self.setTabToolTip(self.addTab(panel(content), title), tip)


def _changed_rows(update: Update) -> QTableView:
    table, target, rows = update.table, update.tree.target, update.changed_rows
    names = [target.name, *(name for name in table.names if name != target.name)]

    def cell(row: int, place: int) -> str:
        stored = rows[row] if table.rows is None else table.rows[rows[row]]
        if place == 0:
            return f"{stored + 1:,}" + " (new)" * bool(rows[row] >= len(table) - update.added)
        if place < 3:
            return target.text((update.predicted_before, update.predicted_after)[place - 1][row])
        own = table.stored_column(names[place - 3])
        return value_text(own, own.values[stored])

    return _table(["Row", "Before", "After", *names], len(rows), cell, fills=False)


def _table(titles: Sequence[str], n_rows: int, cell: CellText, fills: bool) -> QTableView:
    view = QTableView(showGrid=False, wordWrap=fills)
    view.setAlternatingRowColors(True)
    view.setTabKeyNavigation(False)
    texts = Texts(view)
    texts.show(titles, n_rows, cell)
    view.setModel(texts)
    view.setSelectionMode(QTableView.SelectionMode.NoSelection)
    view.verticalHeader().hide()
    view.setStyleSheet("QTableView::item { padding: 5px; }")
    if fills:
        view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        view.horizontalHeader().sectionResized.connect(view.verticalHeader().reset)
    header = view.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setDefaultSectionSize(120)
    header.setSectionResizeMode(
        QHeaderView.ResizeMode.Stretch if fills else QHeaderView.ResizeMode.Interactive
    )
    return view
