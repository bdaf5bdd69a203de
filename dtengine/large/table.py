"""A table whose rows stay where they are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from dtengine.data.steps.compute import Compute, Rename
from dtengine.data.steps.filters import FilterRows, RowFilter
from dtengine.data.steps.prepare import PrepareColumns
from dtengine.data.steps.step import Step
from dtengine.data.table import InPlace, Table
from dtengine.errors import DataError
from dtengine.large.stored import StoredRows
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings

SAMPLE_ROWS = 500_000

_COUNTERPARTS = {
    "crosstab": "crosstabs",
    "rank_attributes": "ranking",
    "fit": "growing",
    "evaluate": "growing",
    "segments": "segments",
    "drift": "drift",
    "score": "scoring",
}


@dataclass(frozen=True, eq=False, repr=False)
class LargeTable(InPlace):
    stored: StoredRows
    sample_rows: int = SAMPLE_ROWS
    steps: tuple[Step, ...] = ()
    """They are carried out on each sample. Its attributes then say what each query must compute."""
    known: dict[Any, Any] = field(default_factory=dict)
    """The last few samples, and what else is worth remembering of the stored rows."""

    def __len__(self) -> int:
        """Before any row filter."""
        return self.stored.count

    def __repr__(self) -> str:
        return f"<LargeTable {self.name}: {len(self):,} rows, {len(self.stored.columns):,} columns>"

    @property
    def name(self) -> str:
        return self.stored.name

    @property
    def names(self) -> list[str]:
        """Of the stored columns."""
        return [each.name for each in self.stored.columns]

    @property
    def is_small(self) -> bool:
        """Whether a sample would be half of it or more, so that it takes all."""
        return len(self) <= 2 * self.sample_rows

    @property
    def row_filter(self) -> RowFilter:
        return next((each.row_filter for each in self.steps if isinstance(each, FilterRows)), RowFilter())

    def with_steps(self, steps: Sequence[Step]) -> "LargeTable":
        """Those of a Dataset, in place of its own."""
        for step in steps:
            if not isinstance(step, Compute | Rename | PrepareColumns | FilterRows):
                raise DataError(
                    f"“{step}” needs other rows, which a table that stays in place cannot take in. "
                    "Do it in a query or a view, and connect to that."
                )
        return replace(self, steps=tuple(steps))

    def prepared(self, rows: Table) -> Table:
        """After every step but the row filter."""
        for step in self.steps:
            rows = rows if isinstance(step, FilterRows) else step.apply(rows)
        return rows

    def sample(self, seed: int = 0, progress: Progress = SILENT) -> Table:
        """Rows in memory, each as likely as any other to be among them."""
        from dtengine.large.sampling import draw

        return draw(self, settings=Settings(seed=seed), progress=progress).unweighted

    def counterpart(self, name: str) -> Callable[..., Any]:
        return getattr(import_module(f"dtengine.large.{_COUNTERPARTS[name]}"), name)
