"""What a command is asked to learn: its options, laid over the choices of a project if FILE is one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dtengine.cli.dataset import Dataset, target_of
from dtengine.cli.pricing import Pricing
from dtengine.progress import Progress
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.costs.prices import Costs
    from dtengine.data.table import Table
    from dtengine.learners.learner import Model


@dataclass(frozen=True, eq=False)
class Task:
    table: "Table"
    target: str
    settings: Settings
    costs: "Costs"
    shaped: "Model | None" = None
    """A project's tree as it was edited by hand, whose locked nodes are kept."""

    @classmethod
    def of(
        cls, data: Dataset, prices: Pricing, settings: Settings, target: str | None, progress: Progress
    ) -> "Task":
        table, project = data.load(progress), data.project
        if project is None:
            return cls(table, target_of(table, target), settings, prices.load(table))
        target = target_of(table, target or project.target)
        costs = prices.load(table, project.costs.for_target(target))
        if target != project.target:  # The project's settings were made for its own target.
            return cls(table, target, settings, costs)
        settings = project.settings.changed(settings.chosen())
        return cls(table, target, settings, costs, project.shaped)
