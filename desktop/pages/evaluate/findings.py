"""A state's tree, and what its validation says. Everything here runs on a worker."""

from dataclasses import dataclass, replace

from desktop.document.state import State
from dtengine.errors import DataError
from dtengine.evaluation.metrics import measures, verdict
from dtengine.evaluation.plan import EvaluationPlan
from dtengine.evaluation.scorecards.scorecard import Measure
from dtengine.evaluation.validation import Validation
from dtengine.learners.leakage import preprocessing_leakage_notes
from dtengine.progress import Progress

_BY_HAND = (
    "You shaped this tree by hand after seeing these rows, so these are training figures. For honest ones, "
    "use a test file, or keep rows aside before you edit."
)


@dataclass(frozen=True, eq=False)
class Findings:
    state: State
    validation: Validation
    measures: list[Measure]
    verdict: str
    notes: tuple[str, ...]

    def plan(self, progress: Progress) -> EvaluationPlan:
        state = self.state
        asked = state.table, state.spec.target, state.settings, state.costs
        plan = EvaluationPlan.of(*asked, state.model, state.spec.test, progress.part(0, 0))
        return plan.behind(self.validation)


def find(state: State, progress: Progress) -> Findings:
    validation, test = state.validation, state.spec.test
    if validation is None or state.model is None:
        raise DataError("There are too few rows to hold any out. Add rows, or use a test file.")
    found = Findings(
        state, validation, measures(validation, state.costs), verdict(validation, state.costs), ()
    )
    notes = [validation.other_test] if validation.is_latest else []
    if test is not None:
        notes += filter(None, [validation.drift])
        notes += [*found.plan(progress).notes, *(note.text for note in test.notes)]
    elif not validation.unseen:
        notes += preprocessing_leakage_notes(state.model.tree.inputs) or [_BY_HAND]
    return replace(found, notes=tuple(dict.fromkeys(notes)))
