"""Changes of prices, error costs and budget, for `Document.edit`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from desktop.document.document import Change
from desktop.document.edits import with_settings
from desktop.document.state import State
from dtengine.costs.cells import typed_amount
from dtengine.costs.mistakes import Mistakes
from dtengine.costs.prices import Costs, Price
from dtengine.errors import DataError
from dtengine.learners.learner import Model
from dtengine.progress import Progress

Entry = tuple[str, str, str]
"""An attribute's name, a field of its Price, and what was typed for it."""


def type_prices(entries: Sequence[Entry]) -> Change:
    def edited(costs: Costs, state: State) -> Costs:
        prices = dict(costs.matched(state.table.names).prices)
        for name, part, text in entries:
            typed = text if part == "group" else text.strip().removesuffix(costs.unit)
            prices[name] = _with_typed(name, prices.get(name, Price()), part, typed.strip())
        return replace(costs, prices={name: price for name, price in prices.items() if price != Price()})

    return _change_costs(edited)


def _with_typed(name: str, price: Price, part: str, text: str) -> Price:
    if part == "group":
        return Price(price.cost, text, price.discounted if text else None)
    if part == "cost":
        cost = typed_amount(text, f"The cost of “{name}”") or 0.0
        return Price(cost, price.group, None if price.discounted is None else min(price.discounted, cost))
    discounted = typed_amount(text, f"The discounted cost of “{name}”")
    if discounted is not None and not price.group:
        raise DataError(f"A discount is earned within a group. Give “{name}” a group first.")
    return replace(price, discounted=discounted)


def take_prices(read: Callable[[], Costs], keep_others: bool) -> Change:
    def taken(costs: Costs, state: State) -> Costs:
        new = read().matched(state.table.names)
        prices = {**costs.prices, **new.prices} if keep_others else new.prices
        return replace(costs, prices=prices, unit=new.unit or costs.unit)

    return _change_costs(taken)


def set_unit(unit: str) -> Change:
    return _change_costs(lambda costs, _: replace(costs, unit=unit.strip()))


def set_error_cost(each: float) -> Change:
    """Zero takes the price off all mistakes."""
    return _change_mistakes(lambda mistakes: replace(mistakes, each=each) if each else None)


def type_error_cost(true: str, said: str, text: str) -> Change:
    """An empty cell goes back to the figure for any mistake."""

    def edited(mistakes: Mistakes) -> Mistakes:
        cost = typed_amount(text, f"The cost of taking “{true}” for “{said}”")
        return mistakes.with_pair(true, said, cost)

    return _change_mistakes(edited)


def set_rule(**changes: Any) -> Change:
    """A budget would overrule the cost rule and its weight, so it is cleared."""
    return lambda state, _: with_settings(state, {"cost_budget": None} | changes)


def set_budget(budget: float | None, model: Callable[[State], Model | None] | None = None) -> Change:
    """`model` may give the tree that the budget leads to, which saves finding it again."""

    def change(state: State, _: Progress) -> State:
        changed = with_settings(state, {"cost_budget": budget, "leaves": None})
        known = model(changed) if model and changed is not state else None
        return replace(changed, model=known) if known else changed

    return change


def _change_mistakes(edited: Callable[[Mistakes], Mistakes | None]) -> Change:
    def changed(costs: Costs, state: State) -> Costs:
        target = state.target or ""
        present = costs.for_target(target).mistakes or Mistakes()
        return replace(costs, mistakes=edited(replace(present, target=target)))

    return _change_costs(changed)


def _change_costs(edited: Callable[[Costs, State], Costs]) -> Change:
    return lambda state, _: state.with_spec(costs=edited(state.costs, state))
