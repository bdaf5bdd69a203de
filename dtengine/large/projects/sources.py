"""Opening, scoring and checking any source's rows: in memory where they fit, and else where they are."""

from dataclasses import asdict, fields, replace
from typing import NamedTuple

import numpy as np

import dtengine.large.connecting  # noqa: F401  `placing` imports it late, which the window's workers must not.
from dtengine.data.roles import propose_target
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.sources import AnySource, DatabaseSource, FileSource, InPlaceSource
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.export.scoring import ScoredFile, score_file, score_query
from dtengine.large import scoring
from dtengine.large.projects.placing import can_count, connected, here_or_there
from dtengine.large.projects.project import LargeProject, sample_for
from dtengine.large.sampling import draw
from dtengine.large.table import LargeTable
from dtengine.monitor.check import Drift, drift, drift_of_file
from dtengine.progress import SILENT, Progress
from dtengine.project.preparing import read_again
from dtengine.project.project import Project
from dtengine.tree.tree import Tree


def rows_of(source: AnySource, progress: Progress = SILENT) -> Table | LargeTable:
    found = here_or_there(source, source.read, progress)
    if isinstance(found, LargeTable) and found.is_small:  # such as a folder of CSV files
        return draw(found, progress=progress.part(0.5, 1)).rows
    return found


def large_project(
    source: AnySource, large: LargeTable, target: str | None = None, progress: Progress = SILENT
) -> LargeProject:
    plain = draw(large, progress=progress)
    target = propose_target(plain.table) if target is None else plain.table.stored_column(target).name
    return LargeProject.of(Project(Dataset(plain.rows, InPlaceSource.of(source)), target), plain, True)


def reconnect(project: Project, progress: Progress = SILENT) -> Project:
    """With its source's present rows. Loading a project connects to nothing: this is the consent to."""
    if isinstance(source := project.dataset.source, FileSource):
        raise DataError(
            "This project holds all its rows, and names no database or large table to connect to."
        )
    return renewed(source, project, progress).after(project)


def renewed(source: AnySource, project: Project, progress: Progress = SILENT) -> Project:
    """The same work on this source's rows. A large table's tree is kept if its sample is still the same."""
    plain = Project(**{each.name: getattr(project, each.name) for each in fields(Project)})
    source = source.origin if isinstance(source, InPlaceSource) else source
    found = rows_of(source, progress.part(0, 0.4))
    if isinstance(found, Table):
        return read_again(source, plain, progress.part(0.4, 1), found)
    rows = draw(found, progress=progress.part(0.4, 0.6)).rows
    plain = read_again(InPlaceSource.of(source), plain, progress.part(0.6, 0.6), rows)
    if plain.settings.weights:
        raise DataError("The window cannot weight a table that stays in place. Remove the weights first.")
    spec = plain.spec
    made = LargeProject.of(
        plain, sample_for(found.with_steps(plain.dataset.steps), spec, progress.part(0.6, 1))
    )
    is_kept = project.model and _are_same(made.table, project.table) and spec == project.spec
    model = replace(project.model) if is_kept and project.model else None
    return replace(made, model=model, validation=None, validated=False)


class Scored(NamedTuple):
    here: ScoredFile | None
    """If the rows fit in memory."""
    there: scoring.LargeScores | None
    """If they do not, or their database can take the scores as a new table."""


def scored(tree: Tree, source: AnySource, dataset: Dataset, force: bool, progress: Progress) -> Scored:
    """Nothing is written."""

    def in_memory(step: Progress) -> ScoredFile:
        if isinstance(source, DatabaseSource):
            return score_query(tree, source, force=force, progress=step)
        assert source.path
        return score_file(
            tree, source.path, force=force, dataset=dataset, progress=step, **asdict(source.options)
        )

    found = here_or_there(source, in_memory, progress.part(0, 0.7))
    if isinstance(found, LargeTable):
        return Scored(None, scoring.score(tree, found, progress.part(0.7, 1), force=force))
    if not can_count(source):
        return Scored(found, None)
    large = connected(source, progress.part(0.7, 0.8))
    return Scored(found, scoring.score(tree, large, progress.part(0.8, 1), force=force))


def drifted(tree: Tree, source: AnySource, dataset: Dataset, time: str | None, progress: Progress) -> Drift:
    def in_memory(step: Progress) -> Drift:
        if source.path:
            options = asdict(source.options)
            return drift_of_file(tree, source.path, time=time, dataset=dataset, progress=step, **options)
        return drift(tree, source.read(step.part(0, 0.7)), time=time, progress=step.part(0.7, 1))

    found = here_or_there(source, in_memory, progress)
    if isinstance(found, Drift):
        return found
    return found.counterpart("drift")(tree, found, time=time, progress=progress.part(0.3, 1))


def _are_same(one: Table, other: Table) -> bool:
    return one.names == other.names and all(
        one[name].is_like(other[name])
        and np.array_equal(one[name].values, other[name].values, equal_nan=True)
        for name in one.names
    )
