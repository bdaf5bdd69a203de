"""The part of the open work that decides every count."""

from dataclasses import dataclass

from desktop.document.document import Document
from dtengine.data.table import Table
from dtengine.settings import Task


@dataclass(frozen=True)
class Subject:
    """Equal until the counts would differ, so that other settings and costs start no work."""

    table: Table
    rows: Table
    """Those in focus."""
    target: str | None
    task: Task | None
    weights: str | None

    @classmethod
    def of(cls, document: Document) -> "Subject":
        state = document.state
        return cls(state.table, document.rows, state.target, state.settings.task, state.settings.weights)
