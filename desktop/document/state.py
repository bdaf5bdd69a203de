"""The open work, and how a worker derives its tree and accuracy, reads it and writes it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from desktop.loading import importing, load_engine
from dtengine.data.steps.sources import InPlaceSource
from dtengine.progress import Progress
from dtengine.project.project import Project

if TYPE_CHECKING:
    from dtengine.data.table import Table
    from dtengine.large.projects.project import LargeProject

State = Project
"""A state for undo is the same thing as a saved project. Make one on a worker, since that imports the engine."""


@dataclass(frozen=True, eq=False)
class Focus:
    """A named subset of the rows, such as those of one node or one cell."""

    name: str
    table: Table


def is_sampled(state: State) -> bool:
    """Whether its rows are a sample of a table that stays where it is."""
    return isinstance(state.dataset.source, InPlaceSource)


def connected(state: State) -> LargeProject | None:
    """The state itself, if that table can be asked. It cannot for a project that has only been opened."""
    return cast("LargeProject", state) if hasattr(state, "sample") else None


def following(state: State, earlier: State, progress: Progress) -> State:
    """What an edit of `earlier` made, with the actions passed on and with the sample that it needs."""
    if is_sampled(earlier):
        with importing():
            from dtengine.large.projects.project import followed

        state = followed(state, earlier, progress)
    return state.acting(earlier)


def with_quick_model(state: State, progress: Progress) -> State:
    """A greedy tree to show during the search. The model stays None if the full build is no slower."""
    load_engine(progress)
    if (spec := state.spec).locks:
        return state
    with importing():
        from dtengine.learners.fit import build_quickly
    return _noted(
        replace(state, model=build_quickly(state.table, spec.target, spec.settings, spec.costs, progress))
    )


def with_model(state: State, progress: Progress) -> State:
    load_engine(progress)
    with importing():
        import dtengine.learners.fit  # noqa: F401
    if large := connected(state):
        return _noted(large.grown(progress))
    return _noted(replace(state, model=state.spec.build(state.table, progress)))


def _noted(state: State) -> State:
    """A tree from a sample says so, in place of the note on its weights. Counting all rows replaces that."""
    if not (state.model and isinstance(source := state.dataset.source, InPlaceSource)):
        return state
    notes = [
        f"Weighted by the rows that each stands for, so its counts are estimates. {source.note}",
        *without_weights_note(state.model.tree.notes),
    ]
    return replace(state, model=replace(state.model, tree=replace(state.model.tree, notes=tuple(notes))))


def without_weights_note(notes: Iterable[str]) -> list[str]:
    """For a sample, whose weights are not the user's to describe."""
    return [each for each in notes if not each.startswith("Weighted by ")]


def with_validation(state: State, progress: Progress) -> State:
    with importing():
        from dtengine.evaluation.plan import validate_spec
    if large := connected(state):
        return large.checked(progress)
    spec = state.spec
    validation = validate_spec(state.table, spec, progress, state.model)
    return replace(state, validation=validation, validated=True)


@dataclass(frozen=True)
class ProjectFile:
    """A project's file, as it was when this window last read or wrote it."""

    path: Path
    stamp: tuple[int, ...]

    @classmethod
    def at(cls, path: Path) -> ProjectFile:
        with suppress(OSError):
            found = path.stat()
            return cls(path, (found.st_mtime_ns, found.st_size))
        return cls(path, ())

    def was_changed(self) -> bool:
        return ProjectFile.at(self.path).stamp not in (self.stamp, ())


@dataclass(frozen=True)
class Resumed:
    """Work that was begun earlier."""

    state: State
    file: ProjectFile | None
    is_saved: bool = True


def write_state(state: State, path: Path, progress: Progress, with_rows: bool = True) -> None:
    with importing():
        from dtengine.project.saved_project import save_project
    save_project(state, path, progress, with_rows)


def read_state(path: Path, progress: Progress, rows_in: Path | None = None) -> State:
    with importing():
        from dtengine.project.keeping import ready_to_edit
        from dtengine.project.saved_project import load_project
    project = load_project(path, progress.part(0, 0.8), rows_in)
    load_engine(progress.part(0.8, 0.8))
    return ready_to_edit(project, progress.part(0.8, 1))


def tree_state(path: Path, progress: Progress) -> State:
    with importing():
        from dtengine.project.saved_project import project_of_tree
    project = project_of_tree(path)
    load_engine(progress)
    return project
