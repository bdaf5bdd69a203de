"""What it costs to learn each attribute's value for one case, and to get the case wrong."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from dtengine.costs.amounts import amount_text, checked_amount
from dtengine.costs.mistakes import Mistakes, MistakesLike, as_mistakes
from dtengine.errors import DataError, suggestion


@dataclass(frozen=True)
class Price:
    cost: float = 0.0
    group: str = ""
    discounted: float | None = None
    """The cost once another test of the group has been paid for. None means no discount."""

    @property
    def after_group(self) -> float:
        return self.cost if self.discounted is None or not self.group else self.discounted


@dataclass(frozen=True)
class Costs:
    """Prices by attribute name. An attribute with no price is free."""

    prices: Mapping[str, Price] = field(default_factory=dict)
    unit: str = ""
    mistakes: Mistakes | None = None
    doubtful_heading: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """A file's first name and cost, if they were taken for a heading only for want of an amount."""

    def __post_init__(self) -> None:
        prices = {str(name): _checked(name, price) for name, price in self.prices.items()}
        object.__setattr__(self, "prices", prices)

    def __bool__(self) -> bool:
        """Whether any attribute has a price."""
        return any(price.cost > 0 for price in self.prices.values())

    def __getitem__(self, name: str) -> Price:
        return self.prices.get(name, Price())

    def with_price(self, name: str, price: Price) -> "Costs":
        return replace(self, prices={**self.prices, name: price})

    def matched(self, names: Iterable[str]) -> "Costs":
        """The same prices under the table's own spelling of each name."""
        exact = dict.fromkeys(names)
        loose = {_loosely(name): name for name in exact}
        prices: dict[str, Price] = {}
        if self.doubtful_heading and _loosely(self.doubtful_heading[0]) in loose:
            name, cost = self.doubtful_heading
            raise DataError(
                f"The cost of “{name}” is “{cost}”, which is no amount. "
                "Give a number, or head the columns “attribute” and “cost”."
            )
        for name, price in self.prices.items():
            column = name if name in exact else loose.get(_loosely(name))
            if column is None:
                raise DataError(f"“{name}” has a cost but is not a column. {suggestion(name, exact)}")
            if column in prices:
                raise DataError(f"“{column}” has two costs. Remove one of them.")
            prices[column] = price
        return replace(self, prices=prices, doubtful_heading=())

    def for_target(self, name: str) -> "Costs":
        """Without the error costs that were set for another target."""
        is_foreign = self.mistakes is not None and self.mistakes.target not in ("", name)
        return replace(self, mistakes=None) if is_foreign else self

    def in_units_of(self, amount: float) -> "Costs":
        """The prices divided by this amount. Error costs stay, since growing uses only their ratios."""
        prices = {
            name: Price(price.cost / amount, price.group, price.after_group / amount)
            for name, price in self.prices.items()
        }
        return replace(self, prices=prices)

    def total(self, tested: Iterable[str]) -> float:
        """What a case pays for these tests in this order: each once, and less within a group."""
        paid, groups = 0.0, set()
        for name in dict.fromkeys(tested):
            price = self[name]
            paid += price.after_group if price.group in groups else price.cost
            groups.add(price.group)
        return paid

    def text(self, amount: float) -> str:
        return amount_text(amount, self.unit)


CostsLike = Costs | Mapping[str, float | Price] | None


def as_costs(costs: CostsLike, error_cost: MistakesLike | None = None) -> Costs:
    if error_cost is not None:
        return replace(as_costs(costs), mistakes=as_mistakes(error_cost))
    if costs is None or isinstance(costs, Costs):
        return Costs() if costs is None else costs
    if not hasattr(costs, "items"):
        raise DataError("Costs must be a dict of attribute names and prices. Use read_costs for a file.")
    return Costs({name: price if isinstance(price, Price) else Price(price) for name, price in costs.items()})


def _checked(name: str, price: Price) -> Price:
    cost = checked_amount(price.cost, f"The cost of “{name}”")
    if price.discounted is None:
        return Price(cost, price.group)
    discounted = checked_amount(price.discounted, f"The discounted cost of “{name}”")
    if discounted > cost:
        raise DataError(
            f"The discounted cost of “{name}” is above its full cost. Lower it, or leave it empty."
        )
    return Price(cost, price.group, discounted)


def _loosely(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").split())
