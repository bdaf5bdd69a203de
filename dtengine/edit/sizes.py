"""The sizes that a tree can be pruned or regrown to, without a refit."""

from dataclasses import dataclass

from dtengine.edit.editor import TreeEditor
from dtengine.grow.problem import Problem
from dtengine.grow.profiling import profiled
from dtengine.kernels.compiled import Floats
from dtengine.learners.fit import learner_for
from dtengine.learners.learner import Model
from dtengine.objectives.objective import Scale
from dtengine.progress import SILENT, Progress
from dtengine.prune.finish import finished
from dtengine.prune.size_curve import SizeCurve
from dtengine.threads import cached_property


@dataclass(frozen=True, eq=False)
class Sizes:
    problem: Problem
    """Around the locks, and with no size picked."""
    curve: SizeCurve
    holdout_fingerprint: str
    automatic: Model | None = None
    """The tree that the automatic method, or CHAID, chose for itself, if it is at hand."""

    @classmethod
    def of(cls, editor: TreeEditor, progress: Progress = SILENT) -> "Sizes":
        model, asked = editor.model, editor.problem.asked
        problem = editor.problem.using(leaves=None, cost_budget=None).around(editor.tree)
        problem = problem.remembering(model.searches)
        curve = model.curve or learner_for(problem).size_curve(problem, progress)
        chose_itself = asked.method in ("auto", "chaid") and not (
            asked.prune or asked.leaves or asked.cost_budget is not None or model.is_edited
        )
        is_its_own = chose_itself and model.holdout_fingerprint == problem.holdout_fingerprint
        holdout_fingerprint = model.holdout_fingerprint if model.is_edited else problem.holdout_fingerprint
        sizes = cls(problem, curve, holdout_fingerprint, model if is_its_own else None)
        _ = sizes._reference  # It takes a pass over the rows, which drawing the curve must not wait for.
        return sizes

    @property
    def recommended(self) -> int:
        """A number of leaves."""
        if self.automatic:
            return self.automatic.tree.n_leaves
        return int(self.curve.leaves[self.curve.recommended(bool(self.problem.settings.one_se))])

    @property
    def stops(self) -> list[int]:
        """The numbers of leaves on offer, smallest first."""
        return sorted({*self.curve.leaves.tolist(), self.recommended})

    def model(self, leaves: int) -> Model:
        """What a build with this setting of `leaves` gives."""
        problem = self.problem.using(leaves=leaves)
        tree = profiled(finished(self.curve.path.with_at_most(leaves), problem), problem)
        return Model(tree, problem.settings, self.curve, self.holdout_fingerprint, searches=problem.searches)

    @property
    def measure(self) -> str:
        return self._scale.name

    def figures(self, losses: Floats) -> Floats:
        """The curve's losses in the terms of `measure`."""
        return self._scale.figures(losses / self._reference)

    def text(self, figure: float) -> str:
        return self._scale.text(figure)

    @cached_property
    def _reference(self) -> float:
        problem = self.problem
        if not self._scale.is_relative:
            return 1.0
        return problem.target.reference_loss(problem.answers, problem.weights)[1] / problem.weight or 1.0

    @property
    def _scale(self) -> Scale:
        return self.problem.target.scale(self.problem.costs)
