"""The open work to and from projects and saved trees. Its functions are for workers."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

from desktop.document.state import State
from desktop.loading import importing, load_engine
from dtengine.progress import Progress
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.data.table import Table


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
    """A project leaves out the author's folders, and pasted text, which may hold more than the table."""
    with importing():
        from dtengine.project.project import Project
        from dtengine.project.saved_project import save_project
    project = Project(**{each.name: getattr(state, each.name) for each in fields(Project)})
    save_project(project, path, progress, with_rows)


def write_rows(source: Table, path: Path, progress: Progress) -> None:
    write_state(State(source, source), path, progress)


def read_state(path: Path, progress: Progress, source: Table | None = None) -> State:
    with importing():
        from dtengine.project.project import ready_to_edit
        from dtengine.project.saved_project import load_project
    project = load_project(path, progress.part(0, 0.8), source)
    load_engine(progress.part(0.8, 0.8))
    project = ready_to_edit(project, progress.part(0.8, 1))
    saved = {each.name: getattr(project, each.name) for each in fields(project)}
    return State(**saved, table=project.table, validated=project.validation is not None)


def tree_state(path: Path, progress: Progress) -> State:
    """A saved tree, with its columns and no rows."""
    with importing():
        import numpy as np

        from dtengine.data.table import Column, Table
        from dtengine.learners.learner import Model
        from dtengine.project.saved_project import load_tree
    tree = load_tree(path)
    load_engine(progress)
    attributes = (*tree.inputs, tree.target.attribute)
    columns = tuple(Column(**vars(each), values=np.empty(0)) for each in attributes)
    table = Table(columns, name=path.stem)
    model = Model(tree, Settings())
    return State(table, table, tree.target.name, costs=tree.costs, model=model, validated=True)
