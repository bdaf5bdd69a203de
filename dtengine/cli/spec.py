"""What a command is asked to learn: its target, settings and costs, laid over a project's if FILE is one."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dtengine.cli.dataset import DataOptions, assignment, target_of
from dtengine.cli.groups import Group
from dtengine.cli.options import Texts, repeatable
from dtengine.errors import DataError
from dtengine.export.code.flags import parted
from dtengine.progress import Progress
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.costs.mistakes import Mistakes
    from dtengine.costs.prices import Costs
    from dtengine.data.table import Table
    from dtengine.learners.spec import TreeSpec


@dataclass(frozen=True)
class Pricing:
    costs_file: Annotated[
        Path | None,
        typer.Option("--costs", metavar="FILE", help="Prices: attribute, cost[, group, discounted_cost]."),
    ] = None
    cost: Annotated[Texts, repeatable("--cost", "COLUMN=PRICE", "One price[,GROUP,DISCOUNTED].")] = None
    cost_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Such as $ or minutes.")] = None
    error_cost: Annotated[
        Texts, repeatable("--error-cost", "COST", "The cost of any mistake, or TRUE,PREDICTED,COST of one.")
    ] = None
    error_costs_file: Annotated[
        Path | None, typer.Option("--error-costs", metavar="FILE", help="A table of what each mistake costs.")
    ] = None

    @property
    def files(self) -> tuple[Path | None, ...]:
        return self.costs_file, self.error_costs_file

    def load(self, table: "Table", beneath: "Costs | None" = None) -> "Costs":
        """What is given here replaces that part of `beneath`."""
        from dtengine.costs.files import read_costs
        from dtengine.costs.prices import Costs, Price

        costs = Costs() if beneath is None else beneath
        if self.costs_file:
            read = read_costs(self.costs_file).matched(table.names)
            costs = replace(read, mistakes=read.mistakes or costs.mistakes)
        for argument in self.cost or ():
            name, parts = assignment(table, argument)
            if len(parts) not in (1, 3):
                raise DataError(
                    f"Cannot read “{argument}”. Write COLUMN=2.5, or COLUMN=2.5,GROUP,DISCOUNTED."
                )
            typed: list[Any] = [parts[0], *parts[1:2], *filter(None, parts[2:])]
            costs = costs.with_price(name, Price(*typed))
        unit = costs.unit if self.cost_unit is None else self.cost_unit
        mistakes = self._mistakes() if self.error_cost or self.error_costs_file else costs.mistakes
        return replace(costs, unit=unit, mistakes=mistakes)

    def _mistakes(self) -> "Mistakes":
        from dtengine.costs.files import read_error_costs
        from dtengine.costs.mistakes import Mistakes

        if self.error_costs_file and self.error_cost:
            raise DataError("Give either --error-costs or --error-cost. Remove one of them.")
        if self.error_costs_file:
            return read_error_costs(self.error_costs_file)
        given: list[Any] = [tuple(parted(each)) for each in self.error_cost or ()]
        if any(len(each) not in (1, 3) for each in given):
            raise DataError("--error-cost takes one number, such as 500, or TRUE,PREDICTED,COST.")
        overall = [each[0] for each in given if len(each) == 1]
        return replace(Mistakes(*overall[-1:]), pairs=tuple(each for each in given if len(each) == 3))


Prices = Annotated[Pricing, Group(Pricing)]


def table_and_spec(
    data: DataOptions, prices: Pricing, settings: Settings, target: str | None, progress: Progress
) -> tuple["Table", "TreeSpec"]:
    from dtengine.learners.spec import TreeSpec

    table, saved = data.load(progress), data.project.spec if data.project else TreeSpec()
    target = target_of(table, (target or saved.target or None) if data.project else target)
    costs = prices.load(table, saved.costs.for_target(target))
    if target != saved.target:  # A project's settings and locks were made for its own target.
        return table, TreeSpec(target, settings, costs)
    return table, replace(saved, settings=saved.settings.changed(settings.chosen()), costs=costs)
