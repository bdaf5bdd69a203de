"""How each kind of target is shown in the window. To add one, subclass the nearest and list it below."""

from collections.abc import Callable

from desktop.canvas.presenters.classes import Classes, EventRates, MeanScores
from desktop.canvas.presenters.numbers import CountRates, Means, MedianAmounts
from desktop.canvas.presenters.presenter import Fact, Presenter
from dtengine.objectives.classification import Classification
from dtengine.objectives.counts import Counts
from dtengine.objectives.medians import Medians
from dtengine.objectives.objective import Objective
from dtengine.objectives.ordered import Ordered
from dtengine.objectives.rates import Rates
from dtengine.objectives.regression import Regression
from dtengine.tree.tree import Tree

__all__ = ["Fact", "Presenter", "presenter_of"]

_PRESENTERS: dict[type[Objective], Callable[[Tree], Presenter]] = {
    Classification: Classes,
    Rates: EventRates,
    Ordered: MeanScores,
    Regression: Means,
    Medians: MedianAmounts,
    Counts: CountRates,
}


def presenter_of(tree: Tree) -> Presenter:
    """An objective that is not listed is shown as the one that it extends."""
    return next(_PRESENTERS[kind] for kind in type(tree.target).__mro__ if kind in _PRESENTERS)(tree)
