"""What a wrong prediction costs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.costs.amounts import checked_amount
from dtengine.data.text import label_text
from dtengine.errors import DataError, suggestion


@dataclass(frozen=True)
class Mistakes:
    """One figure for every mistake, and the pairs of classes that differ from it."""

    each: float = 1.0
    pairs: tuple[tuple[str, str, float], ...] = ()
    """The true class, the predicted class and the cost."""
    target: str = ""
    """The column that these were set for, if they must not be applied to another. Pairs whose class has
    since been filtered out or renamed are then passed over.
    """

    def __post_init__(self) -> None:
        pairs = tuple(
            (true, said, checked_amount(cost, f"The cost of taking “{true}” for “{said}”"))
            for true, said, cost in self.pairs
        )
        object.__setattr__(self, "each", checked_amount(self.each, "The cost of a mistake"))
        object.__setattr__(self, "pairs", pairs)

    def matrix(self, classes: pd.Index) -> NDArray[np.float64]:
        """A row for each true class and a column for each predicted one."""
        names = [label_text(label) for label in classes]
        codes = {name.casefold(): code for code, name in enumerate(names)}
        codes |= {name: code for code, name in enumerate(names)}
        matrix = self.each * (1 - np.eye(len(classes)))
        for true, said, cost in self.pairs:
            row, column = (codes.get(name, codes.get(name.casefold())) for name in (true, said))
            if row is not None and column is not None:
                matrix[row, column] = cost
            elif not self.target:
                name = true if row is None else said
                raise DataError(f"“{name}” has an error cost but is not a class. {suggestion(name, names)}")
        return matrix

    def with_pair(self, true: str, said: str, cost: float | None) -> "Mistakes":
        """With None, the pair costs what any other does."""
        others = tuple(pair for pair in self.pairs if pair[:2] != (true, said))
        return replace(self, pairs=others if cost is None else (*others, (true, said, cost)))


MistakesLike = Mistakes | float | Mapping[tuple[Any, Any], float] | pd.DataFrame


def as_mistakes(given: MistakesLike) -> Mistakes:
    """From one figure, a dict by (true, predicted), or a frame with true classes as its index."""
    if isinstance(given, Mistakes):
        return given
    cells: Any = given.stack().dropna().to_dict() if isinstance(given, pd.DataFrame) else given
    if not isinstance(cells, Mapping):
        if np.ndim(cells):
            raise DataError(
                "A matrix of error costs must name its classes. Give it as a DataFrame, true classes in rows."
            )
        return Mistakes(cells)
    if not all(isinstance(key, tuple) and len(key) == 2 for key in cells):
        raise DataError("Error costs in a dict need keys of the form (true class, predicted class).")
    return Mistakes(
        pairs=tuple((label_text(true), label_text(said), cost) for (true, said), cost in cells.items())
    )


def is_even(matrix: NDArray[np.float64]) -> bool:
    """Whether every mistake costs the same, and a right answer nothing."""
    return np.array_equal(matrix, matrix.max() * (1 - np.eye(len(matrix))))
