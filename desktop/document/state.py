"""Everything about the open work that can be undone, and what the document derives from it on a worker."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from desktop.loading import importing, load_engine
from dtengine.progress import Progress
from dtengine.project.project import Project

if TYPE_CHECKING:
    from dtengine.data.table import Table

State = Project
"""What can be undone is just what is saved. Make one on a worker, since that imports the engine."""


@dataclass(frozen=True, eq=False)
class Focus:
    """A named subset of the rows, such as those of one node or one cell."""

    name: str
    table: Table


def with_quick_model(state: State, progress: Progress) -> State:
    """With no model if the full build is no slower."""
    load_engine(progress)
    if (spec := state.spec).locks:
        return state
    with importing():
        from dtengine.learners.fit import build_quickly
    return replace(state, model=build_quickly(state.table, spec.target, spec.settings, spec.costs, progress))


def with_model(state: State, progress: Progress) -> State:
    load_engine(progress)
    with importing():
        import dtengine.learners.fit  # noqa: F401
    return replace(state, model=state.spec.build(state.table, progress))


def with_validation(state: State, progress: Progress) -> State:
    with importing():
        from dtengine.evaluation.validation import validate
    spec = state.spec
    validation = validate(state.table, spec.target, spec.settings, spec.costs, progress, state.model)
    return replace(state, validation=validation, validated=True)
