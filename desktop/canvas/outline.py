"""The tree as an indented list, which screen readers can read and walk."""

from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeView

from desktop.canvas.diagram import Diagram, node_lines
from desktop.canvas.viewer import Viewer
from desktop.theme.colours import colours
from desktop.widgets.models import ROOT, Index, Role
from desktop.widgets.painting import LEFT, RIGHT
from desktop.widgets.text import plain_tip
from dtengine.data.text import count_text, rounded_count
from dtengine.tree.outline import certainty_text

_CATEGORIES_LISTED = 8
_MOST_OPENED = 200
_COLUMN_WIDTH = 130
_SIDES = [side | Qt.AlignmentFlag.AlignVCenter for side in (LEFT, LEFT, RIGHT, RIGHT)]


class OutlineModel(QAbstractItemModel):
    """An index's internal id is its node in the real tree."""

    def __init__(self, parent: QTreeView) -> None:
        super().__init__(parent)
        self.diagram: Diagram | None = None

    def set_diagram(self, diagram: Diagram | None) -> None:
        self.beginResetModel()
        self.diagram = diagram
        self.endResetModel()

    def index_of(self, node: int) -> QModelIndex:
        assert self.diagram
        return self.createIndex(int(self.diagram.tree.shape.branch[node]), 0, node)

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        if self.diagram is None or not self.hasIndex(row, column, parent):
            return ROOT
        shape = self.diagram.tree.shape
        node = (
            int(shape.all_children[shape.child_start[parent.internalId()] + row]) if parent.isValid() else 0
        )
        return self.createIndex(row, column, node)

    def parent(self, index: Index = ROOT) -> QModelIndex:  # type: ignore[override]
        if self.diagram is None or index.internalId() == 0:
            return ROOT
        return self.index_of(int(self.diagram.tree.shape.parent[index.internalId()]))

    def rowCount(self, parent: Index = ROOT) -> int:
        if self.diagram is None or parent.column() > 0:
            return 0
        return int(self.diagram.tree.nodes.n_branches[parent.internalId()]) if parent.isValid() else 1

    def columnCount(self, parent: Index = ROOT) -> int:
        return 4

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return _SIDES[section]
        if role != Role.DisplayRole:
            return None
        certainty = self.diagram.tree.summary.certainty_heading if self.diagram else ""
        return ("Branch", "Prediction", certainty, "Rows")[section]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.diagram is None or not index.isValid():
            return None
        diagram, node = self.diagram, int(self.diagram.from_real[index.internalId()])
        if role == Role.ToolTipRole:
            return plain_tip("\n".join(node_lines(diagram, node)))
        if role == Role.AccessibleTextRole and index.column() == 0:
            return ". ".join(node_lines(diagram, node, _CATEGORIES_LISTED))
        if role == Role.TextAlignmentRole:
            return _SIDES[index.column()]
        if role == Role.ForegroundRole and index.column() and not diagram.predicts[node]:
            return QColor(colours().muted)
        if role == Role.DecorationRole and index.column() == 1 and diagram.predicts[node]:
            return None if diagram.presenter.scale() else QColor(diagram.presenter.colour(node, colours()))
        if role != Role.DisplayRole:
            return None
        return (
            diagram.labels.condition(node).text(_CATEGORIES_LISTED) if node else "All rows",
            diagram.labels.prediction(node),
            certainty_text(diagram.drawn, node),
            count_text(rounded_count(diagram.drawn.counts[node])),
        )[index.column()]


class Outline(QTreeView):
    """It shares the viewer's tree and selection."""

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer, self._model = viewer, OutlineModel(self)
        self.setModel(self._model)
        self.setAccessibleName("Tree outline")
        self.setUniformRowHeights(True)
        self.setIconSize(QSize(10, 10))
        self.setStyleSheet("QTreeView::item { height: 26px; padding: 0 5px; }")
        self.header().setStretchLastSection(False)
        self.header().setDefaultSectionSize(_COLUMN_WIDTH)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        viewer.scene_changed.connect(self._catch_up)
        viewer.selection_changed.connect(self._catch_up)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and current.internalId() != self._viewer.selected:
            self._viewer.go_to(current.internalId())

    def _catch_up(self) -> None:
        if not self.isVisible():
            return
        scene, selected = self._viewer.scene, self._viewer.selected
        if (diagram := scene.diagram.unfanned if scene else None) is not self._model.diagram:
            self._model.set_diagram(diagram)
            if diagram:
                self.expandToDepth(_MOST_OPENED if len(diagram.tree) <= _MOST_OPENED else 1)
        if diagram and selected is not None:
            self.setCurrentIndex(self._model.index_of(selected))
