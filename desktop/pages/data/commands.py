"""What can be done to a column or the row filter, each as a named step that can be undone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from desktop.document.document import Document
from desktop.document.state import State
from dtengine.data.column import Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.recipe import Recipe
from dtengine.data.steps import revise
from dtengine.data.steps.bands import Edges
from dtengine.data.steps.filters import Condition, Operator, RowFilter
from dtengine.progress import Progress
from dtengine.project import preparing
from dtengine.stats.gain_bands import band_edges

_ROLE_STEPS = {
    Role.TARGET: "Predict {}",
    Role.INPUT: "Use {} as an input",
    Role.WEIGHT: "Weigh rows by {}",
    Role.GROUP: "Group rows by {}",
    Role.IGNORED: "Ignore {}",
}


@dataclass(frozen=True)
class ColumnCommands:
    document: Document
    name: str

    def set_role(self, role: Role) -> None:
        self.document.edit(_ROLE_STEPS[role].format(self.name), partial(preparing.with_role, self.name, role))

    def set_kind(self, kind: Kind) -> None:
        self._revise("Change the type of", partial(revise.with_kind, kind=kind))

    def mark_missing(self, texts: Sequence[str]) -> None:
        self._revise("Mark missing values in", partial(revise.with_missing, texts=texts))

    def restore_missing(self) -> None:
        self._revise("Restore the values of", lambda _, recipe: replace(recipe, missing=()))

    def rename(self, names: Mapping[str, str]) -> None:
        label = f"{'Merge' if len(names) > 1 else 'Rename'} values of {self.name}"
        self.document.edit(label, partial(preparing.with_names, self.name, names))

    def move(self, labels: Sequence[str], step: int) -> None:
        self._revise("Reorder", partial(revise.with_moved, labels=labels, step=step))

    def cut(self, method: str, count: int, typed: str) -> None:
        def change(state: State, progress: Progress) -> State:
            edges = _edges(state, self.name, method, count, typed, progress)
            cut_for = state.target if state.target and method == "gain" else ""
            banded = partial(revise.with_bands, edges=edges, cut_for=cut_for)
            return preparing.with_recipe(self.name, banded, state, progress)

        self.document.edit(f"Cut {self.name} into bands", change)

    def remove_bands(self) -> None:
        self._revise("Remove the bands of", partial(revise.with_bands, edges=()))

    def reset(self) -> None:
        self._revise("Reset", lambda *_: Recipe())

    def keep_rows(self, operator: Operator, values: Sequence[str] = ()) -> None:
        condition = Condition(self.name, operator, tuple(values))
        change_filter(self.document, f"Keep rows where {condition}", lambda old: old.narrowed(condition))

    def _revise(self, verb: str, change: Callable[[Column, Recipe], Recipe]) -> None:
        self.document.edit(f"{verb} {self.name}", partial(preparing.with_recipe, self.name, change))


def set_roles(document: Document, names: Sequence[str], role: Role) -> None:
    label = (
        f"Ignore {len(names):,} columns" if role is Role.IGNORED else f"Use {len(names):,} columns as inputs"
    )
    document.edit(label, partial(preparing.with_roles, names, role))


def set_kinds(document: Document, names: Sequence[str], kind: Kind) -> None:
    document.edit(f"Change the type of {len(names):,} columns", partial(preparing.with_kinds, names, kind))


def change_filter(document: Document, label: str, change: Callable[[RowFilter], RowFilter]) -> None:
    document.edit(label, partial(preparing.with_filter, change))


def _edges(state: State, name: str, method: str, count: int, typed: str, progress: Progress) -> Edges:
    numbers = revise.before_bands(state.source.stored_column(name), state.dataset.choices_of(name).recipe)
    if method == "typed":
        return revise.typed_edges(numbers, typed)
    return band_edges(numbers, state.table, method, count, state.target, state.settings, progress)
