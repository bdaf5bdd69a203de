"""The kinds of target. To add one, subclass Objective and list it here."""

from dtengine.objectives.classification import Classification
from dtengine.objectives.counts import Counts
from dtengine.objectives.medians import Medians
from dtengine.objectives.objective import Objective
from dtengine.objectives.ordered import Ordered
from dtengine.objectives.rates import Rates
from dtengine.objectives.regression import Regression
from dtengine.settings import Aim, Task

OBJECTIVES: dict[str, type[Objective]] = {
    each.key: each for each in (Classification, Rates, Ordered, Regression, Medians, Counts)
}


def objective_type(task: Task, aim: Aim | None) -> type[Objective]:
    """That of the aim, if it has one of its own and suits the task."""
    aimed = OBJECTIVES.get(aim or "")
    return aimed if aimed and aimed.task == task else OBJECTIVES[task]
