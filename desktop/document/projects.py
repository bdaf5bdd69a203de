"""The open work to and from projects and saved trees. Its functions are for workers."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from desktop.document.state import State
from desktop.loading import importing, load_engine
from dtengine.progress import Progress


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
