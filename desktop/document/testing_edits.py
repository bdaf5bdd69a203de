"""Changes of the way that the tree is tested, for `Document.edit`."""

from pathlib import Path
from typing import Any

from desktop.document.document import Change
from desktop.document.state import State
from desktop.loading import importing
from dtengine.progress import Progress


def set_testing(changes: dict[str, Any]) -> Change:
    """These settings replace the whole choice of test."""

    def change(state: State, _: Progress) -> State:
        return state.with_spec(settings=state.spec.untested().settings.changed(changes), test=None)

    return change


def set_test_file(path: Path) -> Change:
    """A file that cannot test the tree is refused, and the test stays as it was."""

    def change(state: State, progress: Progress) -> State:
        with importing():
            from dtengine.evaluation.plan import EvaluationPlan
            from dtengine.evaluation.summary import read_test_file
        spec, test = (
            state.spec.untested(),
            read_test_file(path, state.source, progress.part(0, 0.8), state.dataset),
        )
        EvaluationPlan.of(state.table, spec.target, spec.settings, spec.costs, test=test)
        if state.model:
            state.model.tree.route_new(test)
        return state.with_spec(settings=spec.settings, test=test)

    return change
