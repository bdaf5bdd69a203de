"""The part of the open work that decides every count."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from desktop.document.document import Document
from desktop.document.state import connected
from dtengine.data.groups.grouping import key_column
from dtengine.data.table import Table
from dtengine.settings import Settings, Task, WeightKind

if TYPE_CHECKING:
    from dtengine.large.table import LargeTable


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
    group: str | None = None
    exposure: str | None = None
    aims_at_medians: bool = False
    large: "LargeTable | None" = field(default=None, compare=False)
    """The table that can be counted exactly, if `rows` are its whole sample."""

    @property
    def settings(self) -> Settings:
        """For counting. It may search for the groups, so ask on a worker."""
        group = key_column(self.table, self.target, self.group)
        return Settings(weights=self.weights, weight_kind=self.weight_kind, group=group)

    @classmethod
    def of(cls, document: Document) -> "Subject":
        state, settings = document.state, document.state.settings
        tree = document.tree
        has_rates = tree and tree.target.key == "rates" and tree.target.name == state.target
        event = tree.target.text(tree.target.level_column) if tree and has_rates else None
        counting = "count" if settings.exposure else settings.task, settings.weights, settings.weight_kind
        others = settings.group, settings.exposure, settings.aim == "medians"
        large = project.large if (project := connected(state)) and not document.focus else None
        return cls(state.table, document.rows, state.target, *counting, event, *others, large)
