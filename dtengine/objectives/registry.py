"""The kinds of target. To add one, subclass Objective and list it here."""

from dtengine.data.column import Attribute
from dtengine.kernels.compiled import Floats
from dtengine.objectives.classification import Classification
from dtengine.objectives.objective import Objective
from dtengine.objectives.rates import Rates
from dtengine.objectives.regression import Regression

OBJECTIVES: dict[str, type[Objective]] = {each.key: each for each in (Classification, Rates, Regression)}


def objective_for(
    attribute: Attribute, class_weights: Floats | None = None, error_costs: Floats | None = None
) -> Objective:
    """The plain objective for an encoded target."""
    return OBJECTIVES["classification" if attribute.kind.coded else "regression"](
        attribute, class_weights, error_costs
    )
