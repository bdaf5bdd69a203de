"""From a table, a sample, a project or a saved tree to the document's first state."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from desktop.document.document import Document
from desktop.document.edits import set_target
from desktop.document.state import ProjectFile, Resumed, State, following, is_sampled, read_state, tree_state
from desktop.folders import remember
from desktop.loading import importing
from dtengine.data.database.address import FILE_EXTENSIONS, is_like_url
from dtengine.data.steps.sources import AnySource, DatabaseSource, FileSource
from dtengine.errors import DataError, LimitError
from dtengine.progress import Progress
from dtengine.project.marks import SUFFIX, is_project
from dtengine.samples import Sample
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.data.table import Table
    from dtengine.large.table import LargeTable


def open_file(document: Document, path: Path, target: str | None = None) -> None:
    """A table, a project, a saved tree or a database."""
    if is_like_url(path):  # It may hold a password, which must reach no message and no list of recent files.
        document.refused.emit("For a database's URL, use File ▸ Open from a database.")
        return
    path = path.absolute()
    if path.suffix.lower() in FILE_EXTENSIONS:
        document.database_opened.emit(path)
        return
    as_table = None if path.suffix.lower() == SUFFIX else FileSource(path)
    document.open(
        f"Opening {path.name}", partial(_read_file, path, target), as_table, partial(remember, path)
    )


def open_source(document: Document, source: AnySource) -> None:
    def remember_file() -> None:
        if isinstance(source, DatabaseSource) and source.address.is_file:
            remember(Path(source.address.database))

    as_file = source if isinstance(source, FileSource) else None
    document.open(f"Opening {source.name}", partial(_read, source, None), as_file, remember_file)


def read_again(document: Document, source: AnySource) -> None:
    """The open work, with this source's present rows."""

    def change(state: State, progress: Progress) -> State:
        with importing():
            from dtengine.project import preparing

        if isinstance(source, FileSource) and not is_sampled(state):
            return preparing.read_again(source, state, progress)
        with importing():
            from dtengine.large.projects.sources import renewed

        return renewed(source, state, progress)

    document.edit(f"Read {source.name} again", change)


def open_sample(document: Document, sample: Sample) -> None:
    document.open(f"Opening {sample.title}", partial(_read_sample, sample))


def _read_file(path: Path, target: str | None, progress: Progress) -> State | Resumed:
    if is_project(path):
        return _read_project(path, target, progress)
    with importing():
        from dtengine.project.saved_tree import is_saved_tree
    if not (path.is_file() and is_saved_tree(path)):
        return _read(FileSource(path), target, progress)
    state = tree_state(path, progress)
    if target not in (None, state.target):
        raise DataError(f"This saved tree predicts “{state.target}”. Open it without a target.")
    return state


def _read_project(path: Path, target: str | None, progress: Progress) -> Resumed:
    file, state = ProjectFile.at(path), read_state(path, progress)
    if target in (None, state.target):
        return Resumed(state, file)
    changed = set_target(str(target))(state, progress)
    return Resumed(following(changed, state, progress).after(state), file, is_saved=False)


def _read(source: AnySource, target: str | None, progress: Progress) -> State:
    with importing():
        import dtengine.data.read.preview  # noqa: F401
        from dtengine.data.roles import propose_target
        from dtengine.data.steps.dataset import Dataset
        from dtengine.data.table import Table
        from dtengine.learners.reserve import with_reserve
        from dtengine.learners.spec import TreeSpec

    table = _rows_of(source, progress)
    if not isinstance(table, Table):
        from dtengine.large.projects.sources import large_project  # loaded for the rows

        return large_project(source, table, target, progress.part(0.3, 1))
    target = propose_target(table) if target is None else table.stored_column(target).name
    return State(
        Dataset(table, source), spec=TreeSpec(target or "", with_reserve(table, target or "", Settings()))
    )


def _rows_of(source: AnySource, progress: Progress) -> Table | LargeTable:
    """A file that fits is read without loading anything that large tables need."""
    if isinstance(source, FileSource) and not (source.path and source.path.is_dir()):
        try:
            return source.read(progress)
        except LimitError:
            with importing():
                import dtengine.large.projects.sources  # noqa: F401
                from dtengine.large.projects.placing import in_place_of
            if (large := in_place_of(source, progress)) is None:
                raise
            return large
    with importing():
        from dtengine.large.projects.sources import rows_of
    return rows_of(source, progress)


def _read_sample(sample: Sample, progress: Progress) -> State:
    with importing():
        import dtengine.data.read.reader  # noqa: F401
        from dtengine.data.steps.dataset import Dataset
        from dtengine.learners.spec import TreeSpec
    dataset = Dataset(sample.table(), FileSource(sample.path))
    return State(dataset, spec=TreeSpec(sample.target, sample.settings, sample.costs()), policy=sample.policy)
