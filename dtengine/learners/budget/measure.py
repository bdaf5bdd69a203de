"""What "accuracy" means on a frontier: one less the share of a reference loss that a tree makes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dtengine.costs.mistakes import is_even
from dtengine.kernels.compiled import Floats
from dtengine.tree.losses import balanced_weights, row_losses
from dtengine.tree.target import Target

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation


@dataclass(frozen=True)
class Measure:
    name: str
    reference_loss: float
    """That of getting every row as wrong as can be or, for a number, of guessing the mean."""

    @classmethod
    def of(cls, target: Target, answers: NDArray[Any], weights: Floats) -> "Measure":
        if target.is_numeric:
            spread = weights @ (answers - np.average(answers, weights=weights)) ** 2
            return cls("variance explained", float(spread))
        totals = target.balanced(np.bincount(answers, weights, len(target.attribute.labels)).astype(float))
        name, matrix = "accuracy" if target.class_weights is None else "balanced accuracy", target.error_costs
        if matrix is None:
            return cls(name, float(totals.sum()))
        return cls(name if is_even(matrix) else "cost-weighted accuracy", float(totals @ matrix.max(axis=1)))

    def accuracy(self, losses: Floats) -> Floats:
        return 1 - losses / (self.reference_loss or 1.0)

    def loss_text(self, difference: float) -> str:
        points = f"{100 * difference:.1f}"
        return "About as accurate" if points == "0.0" else f"{points} points less accurate"


def validated_accuracy(validation: "Validation") -> float:
    """Where a validated tree stands by the frontier's measure."""
    target, answers, weights = validation.target, validation.answers, validation.weights
    loss = balanced_weights(target, answers, weights) @ row_losses(target, answers, validation.decisions)
    return float(Measure.of(target, answers, weights).accuracy(loss))
