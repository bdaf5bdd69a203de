"""What the document derives from a state, on a worker."""

from dataclasses import replace

from desktop.document.state import State
from desktop.loading import load, load_engine
from dtengine.progress import Progress


def with_quick_model(state: State, progress: Progress) -> State:
    """With no model if the full build is no slower."""
    load_engine(progress)
    if state.shaped:
        return state
    build_quickly = load("dtengine.learners.fit:build_quickly")
    return replace(
        state, model=build_quickly(state.table, state.target, state.settings, state.costs, progress)
    )


def with_model(state: State, progress: Progress) -> State:
    load_engine(progress)
    build = load("dtengine.learners.fit:build")
    return replace(
        state, model=build(state.table, state.target, state.settings, state.costs, progress, state.shaped)
    )


def with_validation(state: State, progress: Progress) -> State:
    validate = load("dtengine.evaluation.validation:validate")
    validation = validate(state.table, state.target, state.settings, state.costs, progress, state.model)
    return replace(state, validation=validation, validated=True)
