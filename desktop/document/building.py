"""What the document derives from a state, on a worker."""

from dataclasses import replace

from desktop.document.state import State
from desktop.loading import importing, load_engine
from dtengine.progress import Progress


def with_quick_model(state: State, progress: Progress) -> State:
    """With no model if the full build is no slower."""
    load_engine(progress)
    if state.shaped:
        return state
    with importing():
        from dtengine.learners.fit import build_quickly
    assert state.target is not None
    return replace(
        state, model=build_quickly(state.table, state.target, state.settings, state.costs, progress)
    )


def with_model(state: State, progress: Progress) -> State:
    load_engine(progress)
    with importing():
        from dtengine.learners.fit import build
    assert state.target is not None
    return replace(
        state, model=build(state.table, state.target, state.settings, state.costs, progress, state.shaped)
    )


def with_validation(state: State, progress: Progress) -> State:
    with importing():
        from dtengine.evaluation.validation import validate
    assert state.target is not None
    validation = validate(state.table, state.target, state.settings, state.costs, progress, state.model)
    return replace(state, validation=validation, validated=True)
