"""What every kind of target must say about itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dtengine.costs.prices import Costs
from dtengine.data.column import Attribute, Column
from dtengine.data.text import count_text
from dtengine.kernels.compiled import Floats, Ints
from dtengine.objectives.summary import Summary
from dtengine.settings import Settings, Task
from dtengine.topology import Shape

Answers = NDArray[Any]
"""A class code or a number for each row or node."""


class Predicted(Protocol):
    """A tree's nodes, or the rows of a validation."""

    @property
    def decisions(self) -> Answers: ...

    @property
    def estimates(self) -> Floats: ...


class Scale(NamedTuple):
    """How a mean loss is shown: as accuracy, RMSE or a cost."""

    name: str
    figures: Callable[[Floats], Floats]
    """From an array of mean losses to the figures that are shown."""
    text: Callable[[float], str]
    """From one such figure to its text."""
    is_relative: bool = False
    """Whether `figures` takes losses as shares of the objective's reference loss."""


@dataclass(frozen=True, eq=False)
class Objective(ABC):
    """A node is summed up by `width` numbers, its stats. Arrays of stats have a row for each node."""

    attribute: Attribute
    class_weights: Floats | None = None
    """How much a row of each class counts when classes are balanced. Counts and estimates stay real."""
    error_costs: Floats | None = None
    """What it costs to predict the column's class for a case of the row's class."""

    key: ClassVar[str]
    """Its name in saved trees."""
    task: ClassVar[Task]
    is_numeric: ClassVar[bool]
    """Ask only where the two kinds share nothing, as in a file format. Otherwise add a method here."""
    merges_alike: ClassVar[bool] = False
    """Whether leaves with the same decision say the same thing."""
    is_distillable: ClassVar[bool] = True
    """Whether the automatic search suits it. If not, the default grows greedily and prunes by cross-validation."""
    suits_chaid: ClassVar[bool] = True
    grows_own_stats: ClassVar[bool] = True
    """False if the grower is given other numbers in place of the answers, so that its trees must be tallied."""
    exposure = ""
    """The column that answers are divided by, and weights multiplied by."""

    @classmethod
    @abstractmethod
    def encode(cls, column: Column) -> Column:
        """The target's column as it is learned from."""

    @classmethod
    def of(
        cls, outcome: Column, answers: Answers, weights: Floats, settings: Settings, costs: Costs
    ) -> "Objective":
        """For learning from these rows of an encoded column."""
        return cls(outcome.attribute)

    @property
    def name(self) -> str:
        return self.attribute.name

    # Statistics

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def weight(self, stats: Floats) -> Floats:
        """The rows that the stats stand for."""

    @abstractmethod
    def tally(self, shape: Shape, leaves: Ints, answers: Answers, weights: Floats) -> Floats:
        """The stats at every node, of rows that end at these leaves."""

    def filled(self, stats: Floats, shape: Shape) -> Floats:
        """The stats, with whatever a node that no row reaches needs in order to predict."""
        return stats

    @abstractmethod
    def strata(self, answers: Answers) -> Answers:
        """Small whole numbers, of which every fold should have its share. The answers come shuffled."""

    @abstractmethod
    def kernel_columns(self, values: Answers) -> tuple[Answers | None, Answers | None]:
        """The classes and the numbers that the grower is given, of which it takes one."""

    @property
    def growing_weights(self) -> Floats | None:
        """How much a row of each class counts in choosing splits, if not all alike."""
        return None

    def balanced(self, stats: Floats) -> Floats:
        return stats if self.class_weights is None else stats * self.class_weights

    def balanced_weights(self, answers: Answers, weights: Floats) -> Floats:
        """How much each row's loss counts."""
        return weights if self.class_weights is None else weights * self.class_weights[answers]

    @abstractmethod
    def impurities(self, stats: Floats) -> Floats:
        """Entropy in bits, or squared error, summed over each node's rows."""

    @abstractmethod
    def gain_scales(self, stats: Floats) -> Floats:
        """What a fall in `impurities` is divided by to give a gain: the rows, or the squared error."""

    def bits(self, gains: Floats) -> Floats:
        """Gains as bits per row."""
        return gains

    @abstractmethod
    def split_p_values(self, stats: Floats, shape: Shape, ess_per_weight: float) -> Floats:
        """For each split, the chance of branches that differ as much. NaN where there is no test."""

    # Predictions

    @abstractmethod
    def estimates(self, stats: Floats, shape: Shape) -> Floats:
        """Each node's class probabilities, or its mean as a single column."""

    @abstractmethod
    def means(self, stats: Floats) -> Floats:
        """The estimates as observed, in a new array."""

    @abstractmethod
    def as_estimates(self, answers: Answers) -> Floats:
        """The estimates that would be exactly right."""

    @property
    @abstractmethod
    def level_column(self) -> int:
        """Of the estimates: the one that a monotone constraint is about."""

    @abstractmethod
    def kernel_units(self) -> tuple[Floats, Floats]:
        """What a unit of each of the grower's sums adds to the real rows, and to the total of that level."""

    def unbalanced(self, estimates: Floats) -> Floats:
        """Those of the real population, from estimates that were made with balanced classes."""
        return estimates

    def unshrunk(self) -> "Objective":
        """The same, with estimates as observed."""
        return self

    def votes(self, estimates: Floats) -> Floats:
        """What decides. A row that is shared among leaves is decided by the blend of their votes."""
        return estimates

    @abstractmethod
    def winners(self, votes: Floats) -> Answers: ...

    def decide(self, estimates: Floats) -> Answers:
        return self.winners(self.votes(estimates))

    def decisions(self, stats: Floats, shape: Shape) -> Answers:
        """What each node would predict as a leaf."""
        return self.decide(self.estimates(stats, shape))

    @abstractmethod
    def guess(self, answers: Answers, weights: Floats) -> Any:
        """The one answer that suits these rows best, whatever mistakes cost."""

    @abstractmethod
    def values(self, decisions: Answers) -> NDArray[Any]:
        """Decisions as the target's own labels, numbers or dates."""

    # Losses

    @property
    def loses_money(self) -> bool:
        """Whether losses are error costs."""
        return self.error_costs is not None

    @property
    def errors_per_loss(self) -> float:
        """About the fewest errors, or least squared error, that the grower sees where a unit of loss is made."""
        return 1.0

    def forecasts(self, predicted: Predicted) -> Answers:
        """What the loss is charged on: decisions, unless the estimates themselves are judged."""
        return predicted.decisions

    @abstractmethod
    def losses(self, stats: Floats, forecasts: Answers) -> Floats:
        """What each node's rows lose in all by its forecast. Pruning makes this small."""

    def decision_losses(self, stats: Floats, decisions: Answers) -> Floats:
        """The same by its decision, even where pruning goes by the estimates."""
        return self.losses(stats, decisions)

    def forecast_losses(self, answers: Answers, forecasts: Answers) -> Floats:
        """The same for single rows."""
        return self.row_losses(answers, forecasts)

    @abstractmethod
    def row_losses(self, answers: Answers, decisions: Answers) -> Floats:
        """For each row its squared error, or what its mistake costs."""

    @abstractmethod
    def errors(self, answers: Answers, decisions: Answers) -> Floats:
        """For each row its squared error, or 1 if its class is wrong, whatever that costs."""

    def error_figures(self, mean_errors: Floats) -> Floats:
        """Means of `errors`, as the figures that `error_text` takes."""
        return mean_errors

    def loss_of_guessing(self, answers: Answers, weights: Floats) -> float:
        guesses = np.full(len(answers), self.guess(answers, weights))
        return float(np.average(self.errors(answers, guesses), weights=weights))

    @abstractmethod
    def pessimistic_losses(
        self, stats: Floats, shape: Shape, confidence: float, ess_per_weight: float
    ) -> Floats:
        """An upper confidence limit on what each node would lose as a leaf."""

    @abstractmethod
    def reference_loss(self, answers: Answers, weights: Floats) -> tuple[str, float]:
        """The name of a figure that runs up to 1, and the total loss at which it is 0."""

    # Words

    def hue(self, code: int) -> int:
        """Which of the class colours a class has. The first is the warm one."""
        return code

    @abstractmethod
    def summary(self, stats: Floats, decisions: Answers) -> Summary: ...

    def size_text(self, weight: float) -> str:
        """What a node holds: "1,204 rows"."""
        return count_text(weight, "row")

    @abstractmethod
    def text(self, decision: float) -> str: ...

    @abstractmethod
    def certainty_text(self, stats: Floats, decision: float) -> str:
        """For one node: "93%", or "± 4.2"."""

    @abstractmethod
    def error_text(self, error: float) -> str:
        """An error rate, or a distance between two values of the target."""

    @abstractmethod
    def scale(self, costs: Costs) -> Scale: ...
