"""From a table as read to the table as analysed: column choices, then a row filter."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeVar

from dtengine.data.column import Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import quoted
from dtengine.data.recipe import Recipe
from dtengine.data.retype import read_typed, typed_texts
from dtengine.data.steps.bands import band_labels, checked_edges, equal_count_edges
from dtengine.data.steps.filters import Condition, FilterRows, RowFilter
from dtengine.data.steps.recode import apply_recipe
from dtengine.data.steps.step import Stage, Step, all_seeing
from dtengine.data.table import Rows, Table, as_table
from dtengine.data.text import value_text
from dtengine.errors import DataError, suggestion
from dtengine.progress import SILENT, Progress

Option = TypeVar("Option", bound=StrEnum)

_STEPS = ("role", "type", "missing", "bands", "cut_for", "band_names", "rename", "order")
_SINGLE_ROLES = (Role.TARGET, Role.WEIGHT, Role.GROUP)


@dataclass(frozen=True)
class ColumnChoices:
    """What the analyst chose for one column. With no role, it keeps the one that its file gave it."""

    role: Role | None = None
    recipe: Recipe = field(default_factory=Recipe)


class PrepareColumns(Step, frozen=True, tag="columns"):
    """Roles, types, missing values, bands, names and orders. Untouched columns are shared.

    It may also hold choices for columns that a summary has used up, since the earlier steps see them.
    """

    choices: Mapping[str, ColumnChoices] = {}

    def apply(self, table: Table, progress: Progress = SILENT) -> Table:
        return self.reapply(table, Stage(PrepareColumns(), table, table), progress)

    def reapply(self, table: Table, earlier: Stage, progress: Progress) -> Table:
        """A change to one column costs nothing for the others."""
        if not self.choices:
            return table
        assert isinstance(earlier.step, PrepareColumns)
        chosen = {table.stored_column(name): own for name, own in self.choices.items() if name in table}
        made = dict(zip(earlier.before.stored, earlier.after.stored, strict=True))
        claimed, columns, nothing = _claimed_roles(self.choices), [], ColumnChoices()
        for column in progress.each(table.stored):
            own = chosen.get(column, nothing)
            is_made = column in made and earlier.step.choices.get(column.name, nothing).recipe == own.recipe
            result = made[column] if is_made else _with_recipe(column, own.recipe)
            role = own.role or (Role.AUTOMATIC if column.role in claimed else column.role)
            columns.append(result if result.role is role else replace(result, role=role))
        return replace(table, stored=tuple(columns))

    def fitted_to(self, table: Table) -> tuple["PrepareColumns", list[str]]:
        kept = {
            name: own
            for name, own in self.choices.items()
            if name in table and PrepareColumns({name: own}).applies_to(Table((table.stored_column(name),)))
        }
        return PrepareColumns(kept), [
            f"the choices for {quoted(name)}" for name in self.choices if name not in kept
        ]


def prepare(
    table: Rows,
    choices: Mapping[str, ColumnChoices | Mapping[str, Any]] | None = None,
    row_filter: RowFilter | Iterable[Sequence[Any]] = (),
    progress: Progress = SILENT,
    *,
    steps: Iterable[Step | str] = (),
) -> Table:
    """The table with these choices made and these rows kept. Untouched columns are shared.

    A column's choices may be a dict of the steps that `choices_from` takes, and the filter a list such as
    `[("age", ">=", 18)]`. The filter sees the prepared values. `steps`, such as "compute ratio = a / b",
    come first, and see the types and missing values that are chosen.
    """
    table, choices = _after_steps(as_table(table), list(steps), choices or {})
    chosen = {}
    for name, own in choices.items():
        column = table.stored_column(name)
        chosen[column.name] = own if isinstance(own, ColumnChoices) else choices_from(column, own)
    if not isinstance(row_filter, RowFilter):
        row_filter = RowFilter(tuple(_condition(parts) for parts in row_filter))
    return FilterRows(row_filter).apply(PrepareColumns(chosen).apply(table, progress))


def choices_from(column: Column, steps: Mapping[str, Any]) -> ColumnChoices:
    """Choices from plain Python values. A value that they name must be one that the column can have.

    The steps are `role`, `type`, `missing` (values), `bands` (edges, or how many of equal count),
    `cut_for` (the target that the edges were chosen for), `band_names`,
    `rename` (old to new; merges those given one name) and `order`.
    """
    for step in steps:
        if step not in _STEPS:
            raise DataError(f"“{step}” is not a way to prepare a column. {suggestion(str(step), _STEPS)}")
    recipe = Recipe(kind=_option(Kind, steps.get("type")))

    def so_far() -> Column:
        return apply_recipe(column, recipe)

    if "missing" in steps:
        recipe = replace(recipe, missing=_own_texts(so_far(), steps["missing"]))
    if "bands" in steps:
        numbers, bands = so_far(), steps["bands"]
        if isinstance(bands, int):
            edges = equal_count_edges(numbers, bands)
        else:
            edges = checked_edges(
                numbers, () if numbers.kind.coded else read_typed(numbers, typed_texts(bands))
            )
        recipe = replace(recipe, band_edges=edges)
    if "cut_for" in steps:
        if not recipe.band_edges:
            raise DataError(
                f"“{column.name}” has no bands for cut_for to speak of. Give it some, or leave that out."
            )
        recipe = replace(recipe, cut_for=str(steps["cut_for"]))
    if "band_names" in steps:
        names, old = typed_texts(steps["band_names"]), band_labels(column, recipe.band_edges)
        if not recipe.band_edges or len(names) != len(old):
            raise DataError(
                f"“{column.name}” needs bands and one name for each, not {len(names)} for {len(old)}."
            )
        recipe = replace(recipe, renames=tuple(zip(so_far().labels, names, strict=True)))
    if "rename" in steps:
        renames = steps["rename"]
        if recipe.renames or not isinstance(renames, Mapping):
            raise DataError(
                f"Give “{column.name}” either band_names, or rename as a dict of old to new names."
            )
        pairs = zip(_own_texts(so_far(), renames), typed_texts(renames.values()), strict=True)
        recipe = replace(recipe, renames=tuple(pairs))
    if "order" in steps:
        recipe = replace(recipe, order=_own_texts(so_far(), steps["order"]))
    return ColumnChoices(_option(Role, steps.get("role")), recipe)


def _after_steps(
    table: Table, steps: list[Step | str], choices: Mapping[str, Any]
) -> tuple[Table, Mapping[str, Any]]:
    """And the choices, but for those of columns that the steps used up."""
    if not steps:
        return table, choices
    from dtengine.data.steps.written import step_from

    def typed(own: Any) -> Recipe:
        if isinstance(own, ColumnChoices):
            return own.recipe
        return Recipe(_option(Kind, own.get("type")), typed_texts(own.get("missing", ())))

    earlier, read = set[str](), [each if isinstance(each, Step) else step_from(each) for each in steps]
    for step in all_seeing(read, {name: typed(own) for name, own in choices.items()}):
        earlier.update(table.names)
        table = step.apply(table)
    return table, {name: own for name, own in choices.items() if name in table or name not in earlier}


def _with_recipe(column: Column, recipe: Recipe) -> Column:
    if recipe == Recipe():
        return column
    if column.recipe != Recipe():
        raise DataError(
            f"“{column.name}” is already prepared. Give all its steps at once, on the table as read."
        )
    return apply_recipe(column, recipe)


def _claimed_roles(chosen: Mapping[str, ColumnChoices]) -> list[Role]:
    """The roles that only one column can have, and that a choice gives to one."""
    claimed = []
    for role in _SINGLE_ROLES:
        holders = [name for name, each in chosen.items() if each.role is role]
        if len(holders) > 1:
            raise DataError(f"Only one column can be the {role}. Choose “{holders[0]}” or “{holders[1]}”.")
        claimed += [role] * len(holders)
    return claimed


def _condition(parts: Sequence[Any]) -> Condition:
    if isinstance(parts, str) or len(parts) not in (2, 3):
        raise DataError('A filter is a list of conditions, such as [("age", ">=", 18), ("job", "present")].')
    return Condition(*parts)


def _own_texts(column: Column, given: object) -> tuple[str, ...]:
    return tuple(value_text(column, value) for value in read_typed(column, typed_texts(given)))


def _option(options: type[Option], given: str | None) -> Option | None:
    if given is not None and given not in list(options):
        raise DataError(f"A column cannot be “{given}”. {suggestion(str(given), options)}")
    return None if given is None else options(given)
