"""A tree kept under a name, to be compared with others or brought back."""

from dataclasses import dataclass

from dtengine.costs.prices import Costs
from dtengine.learners.learner import Model
from dtengine.settings import Settings


@dataclass(frozen=True, eq=False)
class NamedTree:
    name: str
    target: str
    settings: Settings
    costs: Costs
    model: Model
