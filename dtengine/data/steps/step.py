"""What every step of a dataset can do."""

from typing import NamedTuple, Self

from msgspec import Struct

from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.progress import SILENT, Progress


class Step(Struct, frozen=True, tag_field="step", forbid_unknown_fields=True):
    """A pure function from a table to a table. `str` names it in a sentence.

    To add one, subclass this with a `tag`, and list it in `AnyStep` of project/tables.py. Projects then save
    its fields, which may be frozen values or, for another table, a Dataset.
    """

    def apply(self, table: Table, progress: Progress = SILENT) -> Table:
        raise NotImplementedError

    def reapply(self, table: Table, earlier: "Stage", progress: Progress) -> Table:
        """The same result, for a step that can reuse parts of what one of its type made earlier."""
        return self.apply(table, progress)

    def fitted_to(self, table: Table) -> tuple[Self | None, list[str]]:
        """As much of the step as applies to a table that it was not made for, and names for the rest."""
        return (self, []) if self.applies_to(table) else (None, [str(self)])

    def applies_to(self, table: Table) -> bool:
        try:
            self.apply(table)
        except DataError:
            return False
        return True


class Stage(NamedTuple):
    """A step that was carried out."""

    step: Step
    before: Table
    after: Table
