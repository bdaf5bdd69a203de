"""Everything about the open work that can be undone, as one frozen value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from dtengine.data.read.options import ReadOptions
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.costs.prices import Costs
    from dtengine.data.steps.filters import RowFilter
    from dtengine.data.steps.prepare import ColumnChoices
    from dtengine.data.table import Table
    from dtengine.evaluation.validation import Validation
    from dtengine.learners.learner import Model
    from dtengine.learners.named import NamedTree


def _no_costs() -> Costs:
    from dtengine.costs.prices import Costs  # needs pandas, and this module loads before the window shows

    return Costs()


@dataclass(frozen=True, eq=False)
class State:
    source: Table
    """The table as it was read."""
    table: Table
    """The table as it is analysed: `source` prepared with `choices` and `row_filter`."""
    target: str | None = None
    """None when no column suits, until the user picks one."""
    path: Path | None = None
    pasted: str | None = None
    """The text that the table was read from, if that was not a file."""
    options: ReadOptions = field(default_factory=ReadOptions)
    choices: Mapping[str, ColumnChoices] = field(default_factory=dict)
    row_filter: RowFilter | None = None
    settings: Settings = field(default_factory=Settings)
    costs: Costs = field(default_factory=_no_costs)
    model: Model | None = None
    """None until the document has built it."""
    shaped: Model | None = None
    """The model as it was last edited by hand. Every rebuild keeps its locked nodes."""
    validation: Validation | None = None
    validated: bool = False
    """Whether validation is over. It gives nothing for a table with too few rows."""
    trees: tuple[NamedTree, ...] = ()
    """The trees that the user has kept under a name."""

    def after(self, earlier: State) -> State:
        """This state without whatever it took over from `earlier` that no longer holds."""
        if self.model is not earlier.model and self.model is not None:
            # The edit made its own tree. Unless the settings alone give that tree, or it is locked, the edit
            # must also bring its validation.
            own = None if self.validation is earlier.validation else self.validation
            shaped = self.model if self.model.is_edited else None
            return replace(self, shaped=shaped, validation=own, validated=own is not None)
        if self.model is not None and self._asks_the_same_as(earlier):
            return self
        return replace(self, model=None, validation=None, validated=False)

    def _asks_the_same_as(self, other: State) -> bool:
        return (
            self.table is other.table
            and self.target == other.target
            and self.settings == other.settings
            and self.costs == other.costs
        )


@dataclass(frozen=True, eq=False)
class Focus:
    """A named subset of the rows, such as those of one node or one cell."""

    name: str
    table: Table
