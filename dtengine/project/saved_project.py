"""A project as one file: a versioned zip of JSON and Parquet. docs/projects.md describes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any
from zipfile import ZipFile

import numpy as np

from dtengine.data.column import Column
from dtengine.data.frames import unique_names
from dtengine.data.steps.dataset import Dataset
from dtengine.data.table import Table
from dtengine.decide.policy import Policy
from dtengine.errors import DataError
from dtengine.files import PathLike, expanded, replacing
from dtengine.learners.learner import Model
from dtengine.learners.spec import NamedTree, TreeSpec
from dtengine.progress import SILENT, Progress
from dtengine.project.archive import Archive, unpacking
from dtengine.project.marks import CONTENTS, is_project
from dtengine.project.models import read_model, read_validation, write_model, write_validation
from dtengine.project.project import FIRST_NAME, Project, tree_among
from dtengine.project.saved_tree import load_tree
from dtengine.project.tables import _read_table, _write_table, dataset_to_json, read_dataset, write_rows
from dtengine.project.values import (
    Damaged,
    entry,
    fields_from_json,
    fields_to_json,
    from_json,
    require,
    version_of,
)
from dtengine.settings import Settings
from dtengine.stats.table_spec import TableSpec
from dtengine.tree.tree import Tree

FORMAT = "branchwork-project"
VERSION = 2


def save_project(
    project: Project, path: PathLike, progress: Progress = SILENT, with_rows: bool = True
) -> None:
    """What was at `path` stays until the new file is whole. A file without rows needs `rows_in` to load."""
    if not isinstance(project, Project):
        raise DataError("Expected a Project that holds a Table. Use Project(read_table(…)) to make one.")
    # One model can serve in several places, so each is written once and referred to by number.
    numbers: dict[Model, int] = {}

    def number(model: Model | None) -> int | None:
        return numbers.setdefault(model, len(numbers) + 1) if model else None

    tests: dict[Table, int] = {}

    def listed(name: str, spec: TreeSpec, model: Model | None) -> dict[str, Any]:
        models = {"model": number(model), "locks": number(spec.locks), "actions": number(spec.actions)}
        test = None if spec.test is None else tests.setdefault(spec.test, len(tests) + 1)
        about = fields_to_json(spec, without=("locks", "actions", "test"))
        return {"name": name} | about | models | {"test": test}

    trees = [listed(project.name, project.spec, project.model)]
    for each in project.trees:
        own = {"grown_on": each.grown_on, "policy": each.policy and fields_to_json(each.policy)}
        trees.append(listed(each.name, each.spec, each.model) | own)
    # A test file is quickly scored again, and may hold classes that the tree's target lacks.
    validation = project.validation if project.model and project.spec.test is None else None
    contents = {
        "dataset": dataset_to_json(project.dataset),
        "trees": trees,
        "policy": fields_to_json(project.policy),
        "tables": [fields_to_json(each) for each in project.tables],
        "has_validation": bool(validation),
    }
    with replacing(path) as file:
        with ZipFile(file, "w") as zipped:
            archive = Archive(zipped)
            archive.write_json(CONTENTS, {"format": FORMAT, "version": VERSION} | contents)
            if with_rows:
                write_rows(archive, project.dataset, progress.part(0, 0.8))
            for table, place in tests.items():
                _write_table(archive, f"tests/{place}", table, progress.part(0.8, 0.8))
            for model in progress.part(0.8, 1).each(numbers):
                write_model(archive, f"models/{numbers[model]}", model)
            if validation:
                write_validation(archive, validation)
        progress.report(1)


def load_project(path: PathLike, progress: Progress = SILENT, rows_in: PathLike | None = None) -> Project:
    """`rows_in` is another project with the same tables, for a file that was saved without them."""
    with _opened(path) as (archive, contents), _opened(rows_in or path) as (rows, _):
        dataset = read_dataset(rows, entry(contents, "dataset", dict), progress.part(0, 0.7))
        name, spec, model, trees = _read_trees(archive, contents, progress.part(0.7, 1))
        require(not spec.target or spec.target in dataset.table, "its target is not a column")
        policy = from_json(Policy, contents.get("policy", {}), "policy")
        tables = from_json(tuple[TableSpec, ...], contents.get("tables", []), "tables")
        project = Project(
            dataset, spec=spec, model=model, name=name, trees=trees, policy=policy, tables=tables
        )
        if not (model and entry(contents, "has_validation", bool)):
            return project
        validation = read_validation(archive, model.tree.target, len(dataset.table))
        return replace(project, validation=validation, validated=True)


def project_of_tree(path: PathLike) -> Project:
    """A saved tree, with its columns and no rows."""
    tree = load_tree(path)
    columns = tuple(
        Column(**vars(each), values=np.empty(0)) for each in (*tree.inputs, tree.target.attribute)
    )
    table = Table(columns, name=expanded(path).stem)
    return Project(table, tree.target.name, costs=tree.costs, model=Model(tree, Settings()), validated=True)


def tree_in(path: PathLike, name: str | None = None) -> Tree:
    """A saved tree, or one of a project's, whose rows then stay unread."""
    if not is_project(path):
        if name is not None:
            raise DataError(f"“{path}” is not a project, so it has no named trees. Leave the name out.")
        return load_tree(path)
    with _opened(path) as (archive, contents):
        present, _, model, trees = _read_trees(archive, contents, SILENT)
        return tree_among(model, trees, None if name == present else name)


def joining_dataset(path: PathLike) -> Dataset | None:
    """A project's dataset, if it joins or summarises. Only then does scoring need its rows."""
    if not is_project(path):
        return None
    with _opened(path) as (archive, contents):
        data = entry(contents, "dataset", dict)
        is_needed = any(
            each.get("step") in ("join", "summarise") for each in entry(data, "steps", list[dict])
        )
        return read_dataset(archive, data, SILENT) if is_needed else None


def _read_trees(
    archive: Archive, contents: Any, progress: Progress
) -> tuple[str, TreeSpec, Model | None, tuple[NamedTree, ...]]:
    """The first in the list is the one being worked on. Only it may lack a name or a model."""

    @cache
    def numbered(number: int | None) -> Model | None:
        return None if number is None else read_model(archive, f"models/{number}")

    @cache
    def test_table(number: int | None) -> Table | None:
        return None if number is None else _read_table(archive, f"tests/{number}", SILENT)

    def read(data: Any) -> tuple[TreeSpec, Model | None]:
        model, locks = (numbered(entry(data, name, int | None)) for name in ("model", "locks"))
        actions = numbered(from_json(int | None, data.get("actions"), "actions"))
        test = test_table(from_json(int | None, data.get("test"), "test"))
        return fields_from_json(
            TreeSpec, data, ("name", "model", "grown_on", "policy"), locks=locks, actions=actions, test=test
        ), model

    listed, trees = entry(contents, "trees", list), []
    require(listed, "it lists no tree")
    for data in progress.each(listed[1:]):
        spec, model = read(data)
        if model is None:
            raise Damaged("a named tree has no model")
        if archive.version == 1:  # It left a named tree's inputs and locks to be found in the model.
            spec = spec.pinned_to(model)
        grown_on = from_json(str, data.get("grown_on", ""), "grown_on")
        policy = from_json(Policy | None, data.get("policy"), "policy")
        trees.append(NamedTree(entry(data, "name", str), spec, model, grown_on, policy=policy))
    spec, model = read(listed[0])
    name = from_json(str | None, listed[0].get("name"), "name") or FIRST_NAME
    return unique_names([*(each.name for each in trees), name])[-1], spec, model, tuple(trees)


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[Archive, Any]]:
    try:
        with expanded(path).open("rb") as file:
            foreign = DataError(f"“{path}” is not a project. Choose a file that Branchwork saved as one.")
            if file.read(2) != b"PK":
                raise foreign
            with unpacking("it"):
                archive = Archive(ZipFile(file))
            contents = archive.read_json(CONTENTS)
            if entry(contents, "format", str) != FORMAT:
                raise foreign
            archive = replace(archive, version=version_of(contents, VERSION, path))
            yield archive, archive.upgraded(CONTENTS, contents)
    except OSError as error:
        raise DataError(f"Cannot read “{path}”: {error.strerror}. Check the name and folder.") from error
    except Damaged as error:
        raise DataError(f"“{path}” is damaged: {error}. Use another copy of the project.") from error
