"""What every step of a dataset can do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from msgspec import Struct, structs

from dtengine.data.recipe import Recipe
from dtengine.data.steps.recode import apply_recipe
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

    @property
    def detail(self) -> str:
        """What the list of steps says beneath its name."""
        return ""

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

    def seeing(self, recipes: Mapping[str, Recipe]) -> tuple[Self, Mapping[str, Recipe]]:
        """Told of the column choices that follow it. Also gives them under the names that it starts from."""
        return self, recipes


class ReadingStep(Step, frozen=True, kw_only=True):
    """One that reads columns. It sees each in its chosen type and without the values marked as missing.

    Bands and new names for values come later, so that making them cannot change what it computed.
    """

    typed: Mapping[str, Recipe] = {}

    def reads(self, name: str) -> bool:
        raise NotImplementedError

    def seeing(self, recipes: Mapping[str, Recipe]) -> tuple[Self, Mapping[str, Recipe]]:
        own = {name: Recipe(each.kind, each.missing) for name, each in recipes.items() if self.reads(name)}
        return structs.replace(self, typed={k: v for k, v in own.items() if v != Recipe()}), recipes

    def seen(self, table: Table) -> Table:
        columns = (apply_recipe(c, self.typed[c.name]) if c.name in self.typed else c for c in table.stored)
        return replace(table, stored=tuple(columns))


def all_seeing(steps: Sequence[Step], recipes: Mapping[str, Recipe]) -> list[Step]:
    """Each step told of the column choices that follow the last one."""
    told = []
    for step in reversed(steps):
        step, recipes = step.seeing(recipes)
        told.append(step)
    return told[::-1]


class Stage(NamedTuple):
    """A step that was carried out."""

    step: Step
    before: Table
    after: Table
