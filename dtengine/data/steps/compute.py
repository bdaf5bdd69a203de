"""The steps that compute a column, and that rename columns."""

from collections.abc import Mapping
from dataclasses import replace

from dtengine.data.derived import computed
from dtengine.data.frames import unique_names
from dtengine.data.limits import check_shape
from dtengine.data.notes import listed, quoted
from dtengine.data.recipe import Recipe
from dtengine.data.steps.step import ReadingStep, Step
from dtengine.data.table import Rows, Table, as_table
from dtengine.errors import DataError
from dtengine.progress import SILENT, Progress

_LONGEST_LABEL_AS_NAME = 80


def compute(table: Rows, expressions: Mapping[str, str], progress: Progress = SILENT) -> Table:
    """The table with a new column for each SQL expression, which may use those before it.

    A tree that is grown on it scores rows that have only the original columns.
    """
    table = as_table(table)
    if not isinstance(expressions, Mapping):
        raise DataError('Give the expressions by name, such as {"ratio": "debt / income"}.')
    for (name, expression), part in progress.parts(list(expressions.items())):
        table = Compute(str(name), expression).apply(table, part)
    return table


class Compute(ReadingStep, frozen=True, tag="compute"):
    name: str
    expression: str

    def __str__(self) -> str:
        return f"the computed column {quoted(self.name)}"

    @property
    def detail(self) -> str:
        return self.expression

    def reads(self, name: str) -> bool:
        """It errs towards yes, which costs only time."""
        return all(part in str(self.expression).casefold() for part in name.casefold().split('"'))

    def apply(self, table: Table, progress: Progress = SILENT) -> Table:
        from dtengine.data.expressions.terms import ExpressionError

        check_name(self.name, table.names)
        check_shape(len(table), len(table.stored) + 1)
        try:
            column = computed(self.seen(table), self.name, self.expression, progress)
        except ExpressionError as error:
            raise error.about(self.name, self.expression) from None
        return replace(table, stored=(*table.stored, column))


class Rename(Step, frozen=True, tag="rename"):
    names: Mapping[str, str]

    def __str__(self) -> str:
        return f"the new {'names' if len(self.names) > 1 else 'name'} of {listed(self.names, quoted)}"

    @property
    def detail(self) -> str:
        return listed(self.names, lambda old: f"{old} → {self.names[old]}")

    def apply(self, table: Table, progress: Progress = SILENT) -> Table:
        taken = set(table.names) - {table.stored_column(old).name for old in self.names}
        for new in self.names.values():
            check_name(new, taken)
            taken.add(new)
        return replace(table, stored=tuple(c.renamed(self.names.get(c.name, c.name)) for c in table.stored))

    def fitted_to(self, table: Table) -> tuple["Rename | None", list[str]]:
        kept = Rename({old: new for old, new in self.names.items() if old in table})
        if not (kept.names and kept.applies_to(table)):
            return None, [str(self)]
        return kept, [f"the new name of {quoted(old)}" for old in self.names if old not in table]

    def seeing(self, recipes: Mapping[str, Recipe]) -> tuple["Rename", Mapping[str, Recipe]]:
        old_names = {new: old for old, new in self.names.items()}
        return self, {old_names.get(name, name): each for name, each in recipes.items()}

    def then(self, names: Mapping[str, str]) -> "Rename":
        """One step that does what this and a later one would."""
        later = {old: new for old, new in names.items() if old not in self.names.values()}
        both = {old: names.get(new, new) for old, new in self.names.items()} | later
        return Rename({old: new for old, new in both.items() if old != new})


def names_from_labels(table: Table) -> dict[str, str]:
    """New names that let each column's label stand for it."""
    labelled = [each for each in table.stored if each.label.strip()]
    others = [each.name for each in table.stored if not each.label.strip()]
    names = unique_names([*others, *(_shortened(each.label) for each in labelled)])[len(others) :]
    return {each.name: name for each, name in zip(labelled, names, strict=True) if name != each.name}


def names_as_read(table: Table) -> dict[str, str]:
    """New names that take labels back."""
    return {
        each.name: each.read_as
        for each in table.stored
        if each.read_as and stands_for_name(each.label, each.name)
    }


def stands_for_name(label: str, name: str) -> bool:
    return bool(label.strip()) and name.startswith(_shortened(label))


def _shortened(label: str) -> str:
    """The questions of a grid differ only at their ends, so it is the middle that goes."""
    line, half = " ".join(label.split()), _LONGEST_LABEL_AS_NAME // 2
    return line if len(line) <= _LONGEST_LABEL_AS_NAME else f"{line[:half]}…{line[-half:]}"


def check_name(name: str, taken: list[str] | set[str]) -> None:
    if not name.strip():
        raise DataError("A column needs a name. Give it one.")
    if name in taken:
        raise DataError(f"There is a column named {quoted(name)} already. Choose another name.")
