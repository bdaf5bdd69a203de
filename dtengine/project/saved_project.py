"""A project as one file: a versioned zip of JSON and Parquet. docs/projects.md describes it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from zipfile import ZipFile

from dtengine.costs.prices import Costs
from dtengine.data.read.options import ReadOptions
from dtengine.data.steps.filters import RowFilter
from dtengine.data.steps.prepare import ColumnChoices
from dtengine.data.table import Table
from dtengine.errors import DataError, LimitError
from dtengine.files import PathLike, expanded, replacing
from dtengine.learners.learner import Model
from dtengine.learners.named import NamedTree
from dtengine.progress import SILENT, Progress
from dtengine.project.archive import Archive, unpacking
from dtengine.project.marks import CONTENTS, is_project
from dtengine.project.models import read_model, read_validation, write_model, write_validation
from dtengine.project.project import Project
from dtengine.project.saved_tree import load_tree
from dtengine.project.tables import read_table, write_table
from dtengine.project.values import Damaged, entry, from_json, require, to_json, version_of
from dtengine.settings import Settings
from dtengine.tree.tree import Tree

FORMAT = "branchwork-project"
VERSION = 2


@dataclass(frozen=True)
class _Named:
    name: str
    target: str
    settings: Settings
    costs: Costs
    model: int


@dataclass(frozen=True)
class _Contents:
    """A model is given by the number of its folder, since one can serve in several places."""

    format: str
    version: int
    target: str | None
    options: ReadOptions
    choices: Mapping[str, ColumnChoices]
    row_filter: RowFilter | None
    settings: Settings
    costs: Costs
    model: int | None
    shaped: int | None
    has_validation: bool
    trees: tuple[_Named, ...]


_PLAIN = ("target", "options", "choices", "row_filter", "settings", "costs")


def save_project(
    project: Project, path: PathLike, progress: Progress = SILENT, with_rows: bool = True
) -> None:
    """What was at `path` stays until the new file is whole. A file without rows needs `source` to load."""
    if not isinstance(project, Project) or not isinstance(project.source, Table):
        raise DataError("Expected a Project that holds a Table. Use Project(read_table(…)) to make one.")
    used = [project.model, project.shaped, *(each.model for each in project.trees)]
    numbers = {model: number for number, model in enumerate(dict.fromkeys(filter(None, used)), 1)}
    with replacing(path) as file:
        with ZipFile(file, "w") as zipped:
            archive = Archive(zipped)
            archive.write_json(CONTENTS, to_json(_contents_of(project, numbers)))
            if with_rows:
                write_table(archive, "table", project.source, progress.part(0, 0.8))
            for model, number in numbers.items():
                progress.report(0.8 + 0.2 * (number - 1) / len(numbers))
                write_model(archive, f"models/{number}", model)
            if project.model and project.validation:
                write_validation(archive, project.validation)
        progress.report(1)


def load_project(path: PathLike, progress: Progress = SILENT, source: Table | None = None) -> Project:
    """A `source` stands in for the file's own rows."""
    with _opened(path) as (archive, contents):
        source = read_table(archive, "table", progress.part(0, 0.7)) if source is None else source
        project = _project_of(archive, contents, source, progress.part(0.7, 1))
        table = _prepared(project)
        require(project.target is None or project.target in table, "its target is not a column")
        if not (project.model and contents.has_validation):
            return project
        validation = read_validation(archive, project.model.tree.target, len(table))
        return replace(project, validation=validation)


def tree_in(path: PathLike, name: str | None = None) -> Tree:
    """A saved tree, or one of a project's, whose rows then stay unread."""
    if not is_project(path):
        if name is not None:
            raise DataError(f"“{path}” is not a project, so it has no named trees. Leave the name out.")
        return load_tree(path)
    with _opened(path) as (archive, contents):
        return _project_of(archive, contents, Table(()), SILENT).tree(name)


def _contents_of(project: Project, numbers: Mapping[Any, int]) -> _Contents:
    return _Contents(
        FORMAT,
        VERSION,
        **{name: getattr(project, name) for name in _PLAIN},
        model=numbers.get(project.model),
        shaped=numbers.get(project.shaped),
        has_validation=bool(project.model and project.validation),
        trees=tuple(_recast(each, _Named, numbers) for each in project.trees),
    )


def _project_of(archive: Archive, contents: _Contents, source: Table, progress: Progress) -> Project:
    used = {contents.model, contents.shaped, *(each.model for each in contents.trees)} - {None}
    models: dict[int | None, Model] = {}
    for number in used:
        progress.report(len(models) / len(used))
        models[number] = read_model(archive, f"models/{number}")
    return Project(
        source,
        **{name: getattr(contents, name) for name in _PLAIN},
        model=models.get(contents.model),
        shaped=models.get(contents.shaped),
        trees=tuple(_recast(each, NamedTree, models) for each in contents.trees),
    )


def _recast(named: NamedTree | _Named, kind: Any, models: Mapping[Any, Any]) -> Any:
    """A named tree with its model's number in place of its model, or the other way round."""
    return kind(**vars(named) | {"model": models[named.model]})


def _prepared(project: Project) -> Table:
    try:
        return project.table
    except LimitError:
        raise
    except DataError as error:
        raise Damaged("its column choices or row filter do not fit its table") from error


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[Archive, _Contents]]:
    try:
        with expanded(path).open("rb") as file:
            foreign = DataError(f"“{path}” is not a project. Choose a file that Branchwork saved as one.")
            if file.read(2) != b"PK":
                raise foreign
            with unpacking("it"):
                archive = Archive(ZipFile(file))
            data = archive.read_json(CONTENTS)
            if entry(data, "format", str) != FORMAT:
                raise foreign
            archive = replace(archive, version=version_of(data, VERSION, path))
            yield archive, from_json(_Contents, data, "project")
    except OSError as error:
        raise DataError(f"Cannot read “{path}”: {error.strerror}. Check the name and folder.") from error
    except Damaged as error:
        raise DataError(f"“{path}” is damaged: {error}. Use another copy of the project.") from error
