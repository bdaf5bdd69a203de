"""The part of the open work that decides every count."""

from dataclasses import dataclass

from desktop.document.document import Document
from dtengine.data.table import Table
from dtengine.settings import Task, WeightKind


@dataclass(frozen=True)
class Subject:
    """Equal until the counts would differ, so that other settings and costs start no work."""

    table: Table
    rows: Table
    """Those in focus."""
    target: str | None
    task: Task | None
    weights: str | None
    weight_kind: WeightKind
    event: str | None = None
    """The class whose rate the tree finds."""

    @classmethod
    def of(cls, document: Document) -> "Subject":
        state, settings = document.state, document.state.settings
        tree = document.tree
        has_rates = tree and tree.target.key == "rates" and tree.target.name == state.target
        event = tree.target.text(tree.target.level_column) if tree and has_rates else None
        counting = settings.task, settings.weights, settings.weight_kind
        return cls(state.table, document.rows, state.target, *counting, event)
