"""A validation on rows that were only counted, where they are."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dtengine.data.notes import quoted
from dtengine.evaluation.validation import Validation
from dtengine.kernels.compiled import Flags
from dtengine.stats.intervals import Estimate, wilson_interval
from dtengine.threads import cached_property

if TYPE_CHECKING:
    from dtengine.evaluation.unseen import UnseenFigures


@dataclass(frozen=True, eq=False)
class CountedValidation(Validation):
    """Each entry of its arrays stands for many rows, and `rows` only numbers the entries."""

    n_rows: int = 0
    worth: float = 1.0
    """The independent rows that a unit of weight is worth."""
    weighted_by: str = ""
    by_node: "UnseenFigures | None" = None
    """It is not saved."""

    @cached_property
    def effective_rows(self) -> float:
        return float(self.weights.sum()) * self.worth

    @cached_property
    def basis(self) -> str:
        if self.target.exposure:
            return f"{self.scheme}, per unit of {quoted(self.target.exposure)}"
        return self.scheme + f", with {self.weighted_by}" * bool(self.weighted_by)

    def figures(self) -> dict[str, Any]:
        return super().figures() | {"rows": self.n_rows}

    def share_of(self, hits: Flags, among: NDArray[Any] | slice = slice(None)) -> Estimate:
        weights = self.weights[among]
        share, count = float(np.average(hits[among], weights=weights)), float(weights.sum()) * self.worth
        return Estimate(share, *wilson_interval(share * count, count))
