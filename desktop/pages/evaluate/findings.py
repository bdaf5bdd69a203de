"""A state's tree, scored in the way that the user chose. Everything here runs on a worker."""

from dataclasses import dataclass
from pathlib import Path

from desktop.document.state import State
from dtengine.errors import DataError
from dtengine.evaluation.metrics import measures, verdict
from dtengine.evaluation.plan import EvaluationPlan, Scheme
from dtengine.evaluation.scorecards import Measure
from dtengine.evaluation.summary import read_test_file
from dtengine.evaluation.validation import Validation
from dtengine.learners.leakage import preprocessing_leakage_notes
from dtengine.progress import Progress

_BY_HAND = (
    "You shaped this tree by hand after seeing these rows, so these are training figures. For honest ones, "
    "use a test file, or keep rows aside in Settings before you edit."
)


@dataclass(frozen=True, eq=False)
class Findings:
    state: State
    scheme: Scheme
    validation: Validation
    measures: list[Measure]
    verdict: str
    notes: tuple[str, ...]

    def plan(self, progress: Progress) -> EvaluationPlan:
        return _plan(self.state, self.scheme, progress.part(0, 0))


def find(state: State, way: Scheme | Path, progress: Progress) -> Findings:
    """The automatic scheme takes the validation that the document has already made."""
    scheme, validation, notes = way, state.validation, list[str]()
    if isinstance(scheme, Path):
        test = read_test_file(scheme, state.table, progress.part(0, 0.5))
        scheme, notes = Scheme(test=test), [note.text for note in test.notes]
    if scheme != Scheme():
        plan = _plan(state, scheme, progress.part(0, 0))
        validation, notes = plan.validate(progress), [*plan.notes, *notes]
    if validation is None:
        raise DataError("There are too few rows to hold any out. Add rows, or use a test file.")
    if not validation.unseen and scheme.test is None:
        assert state.model
        notes += preprocessing_leakage_notes(state.model.tree.inputs) or [_BY_HAND]
    figures = measures(validation, state.costs), verdict(validation, state.costs)
    return Findings(state, scheme, validation, *figures, tuple(dict.fromkeys(notes)))


def _plan(state: State, scheme: Scheme, progress: Progress) -> EvaluationPlan:
    assert state.target is not None
    return EvaluationPlan.of(
        state.table, state.target, state.settings, state.costs, state.model, scheme, progress
    )
