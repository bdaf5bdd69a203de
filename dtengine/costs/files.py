"""Prices and error costs as files, or as cells pasted from a spreadsheet."""

import math
import re
from collections.abc import Iterable

from dtengine.costs.cells import QUOTE_COMMAS, Amounts, Row, Sheet, is_no_amount, sheet_text
from dtengine.costs.mistakes import Mistakes
from dtengine.costs.prices import Costs, Price
from dtengine.data.read.reader import explained, file_source, text_source
from dtengine.data.read.source import Source
from dtengine.data.text import number_text
from dtengine.errors import DataError
from dtengine.files import PathLike, replacing

# A heading is given to the first of these that it fits.
_HEADINGS = {
    "discounted": r"\b(discounted|reduced|marginal|after)\b",
    "cost": r"\b(costs?|prices?|fees?|expenses?)\b(?! group)",
    "group": r"\b(groups?|panel|bundle)\b",
    "name": r"\b(attributes?|names?|columns?|features?|variables?|tests?|fields?|inputs?|predictors?)\b",
}
_IN_ORDER = ("name", "cost", "group", "discounted")
_ROWS_ABOVE = 30
_UNIT_IN_HEADING = re.compile(r"[(\[](.+)[)\]]$|\bin (\S+)$")
_AMOUNT = re.compile(r"-?([A-Z]{3} |[A-Z]{0,2}[^\w\s] ?)?[\d.,'’\s]*\d([eE][-+]?\d+)?\s?\D{0,12}|[Ff]ree")


def read_costs(path: PathLike) -> Costs:
    """A table of attribute and cost, and optionally group and discounted_cost: by heading, or in order."""
    return _read_costs(file_source(path, {}))


def paste_costs(text: str) -> Costs:
    return _read_costs(text_source(text, {}))


def is_amount(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell.strip()))


def costs_text(costs: Costs, names: Iterable[str] | None = None, separator: str = "\t") -> str:
    """A row for each of `names`, by default those with a price, in the form that `read_costs` takes."""
    rows = [["attribute", f"cost ({costs.unit})" if costs.unit else "cost", "group", "discounted_cost"]]
    for name in costs.prices if names is None else names:
        price = costs[name]
        discounted = "" if price.discounted is None else number_text(price.discounted)
        rows.append([name, number_text(price.cost), price.group, discounted])
    return sheet_text(rows, separator)


def write_costs(costs: Costs, path: PathLike, names: Iterable[str] | None = None) -> None:
    with replacing(path) as file:
        file.write(costs_text(costs, names, ",").encode("utf-8-sig"))


def read_error_costs(path: PathLike) -> Mistakes:
    """A matrix with true classes down and predicted ones across, or rows of true, predicted, cost."""
    source = file_source(path, {})
    with explained(source):
        sheet = Sheet.of(source)
        cells = _error_cells(_without_titles(sheet.rows))
        amounts = Amounts([cell for _, _, cell in cells], sheet.separator)
        pairs: dict[tuple[str, str], float] = {}
        for true, said, cell in cells:
            what = f"The cost of taking “{true}” for “{said}”"
            cost = amounts.read(cell, what)
            if cost is None and true.casefold() != said.casefold():
                raise DataError(f"{what} is empty. Give a number, or 0 if that mistake costs nothing.")
            if pairs.setdefault((true, said), cost or 0.0) != (cost or 0.0):
                raise DataError(f"{what} is given twice. Remove one of them.")
        return Mistakes(pairs=tuple((*pair, cost) for pair, cost in pairs.items()))


def _error_cells(rows: list[Row]) -> list[tuple[str, str, str]]:
    if len(rows) > 1:
        head, *body = rows
        if len(head) == 3 and _role(head[2]) == "cost":
            if head[0].casefold().startswith("predict"):
                return [(true, said, cell) for said, true, cell in body]
            return [(true, said, cell) for true, said, cell in body]
        if {each.casefold() for each in head[1:]} == {row[0].casefold() for row in body}:
            return [
                (row[0], said, cell) for row in body for said, cell in zip(head[1:], row[1:], strict=True)
            ]
    raise DataError(
        "Error costs need the same classes down the side (true) and across the top (predicted), "
        "or three columns headed true, predicted and cost."
    )


def _read_costs(source: Source) -> Costs:
    with explained(source):
        sheet = Sheet.of(source)
        if len(sheet.rows[0]) < 2:
            raise DataError("Costs need two columns, the attribute and its cost.")
        head, entries = _entries(sheet.rows)
        cells = [entry[role] for entry in entries for role in ("cost", "discounted")]
        amounts = Amounts(cells, sheet.separator)
        prices = _prices(entries, amounts)
        if not prices:
            raise DataError("It holds no costs. Give a row for each attribute, with its name and its cost.")
        in_heading = _UNIT_IN_HEADING.search(head.get("cost", ""))
        unit = amounts.unit or (in_heading[1] or in_heading[2] if in_heading else "")
        # Only the table's names can tell a heading in another language from a row with a slip in it.
        is_doubtful = head and _role(head["cost"]) != "cost" and not is_no_amount(head["cost"])
        return Costs(prices, unit, doubtful_heading=(head["name"], head["cost"]) if is_doubtful else ())


def _prices(entries: list[dict[str, str]], amounts: Amounts) -> dict[str, Price]:
    prices: dict[str, Price] = {}
    for entry in entries:
        name, group = entry["name"], entry["group"]
        if not name:
            if is_amount(entry["cost"]):
                raise DataError(f"The cost “{entry['cost']}” has no attribute. Name it, or remove its row.")
            continue
        cost = amounts.read(entry["cost"], f"The cost of “{name}”")
        discounted = amounts.read(entry["discounted"], f"The discounted cost of “{name}”")
        if cost is None and discounted:
            raise DataError(f"“{name}” has a discounted cost but no full cost. Give both.")
        if (cost is None and not group) or _is_total(name, cost, prices):
            continue
        price = Price(cost or 0.0, group, discounted if group else None)
        if not group and discounted not in (None, 0, price.cost):
            raise DataError(f"“{name}” has a discounted cost but no group. Name the group that earns it.")
        if prices.setdefault(name, price) != price:
            raise DataError(f"“{name}” has two costs. Remove one of them.")
    return prices


def _is_total(name: str, cost: float | None, above: dict[str, Price]) -> bool:
    is_named_so = name.casefold().rstrip(":") in ("total", "sum", "grand total")
    return is_named_so and math.isclose(cost or 0, sum(each.cost for each in above.values()), rel_tol=1e-3)


def _entries(rows: list[Row]) -> tuple[dict[str, str], list[dict[str, str]]]:
    """The headings, if there are any, and each row's cells, both by what their column holds."""
    rows = _without_titles(rows)
    head = _head(rows)
    body = [row for row in rows[rows.index(head) :] if row != head] if head else rows
    is_known = any(_role(heading) == "cost" for heading in head)
    places = _places(head, body) if is_known else dict(zip(_IN_ORDER, range(len(rows[0])), strict=False))
    # With no heading, a third column that no discounts follow is no group, but decimals cut off by a comma.
    unheaded = [at for at in range(2, len(rows[0])) if not (head[at] if head else len(rows[0]) > 3)]
    if spilled := next((row for row in body if any(row[at].isdecimal() for at in unheaded)), None):
        raise DataError(f"The row of “{spilled[places['name']]}” has a number too many. {QUOTE_COMMAS}")
    entries = [dict.fromkeys(_IN_ORDER, "") | {role: row[at] for role, at in places.items()} for row in body]
    return {role: head[at] for role, at in places.items()} if head else {}, entries


def _head(rows: list[Row]) -> Row:
    """The row that names most columns. Failing that, a first row of words, perhaps in another language."""
    worded = [row for row in rows[:_ROWS_ABOVE] if not any(map(is_amount, row))]
    roles = [{_role(cell) for cell in row} - {""} for row in worded]
    fitting = [(len(own), row) for row, own in zip(worded, roles, strict=True) if "cost" in own]
    count, best = max(fitting, key=lambda each: each[0], default=(0, []))
    if count > 1 or (best and all(row in worded for row in rows[: rows.index(best)]) and best[1]):
        return best
    return rows[0] if len(rows) > 1 and rows[0] in worded and rows[0][1] else []


def _places(head: Row, body: list[Row]) -> dict[str, int]:
    places: dict[str, int] = {}
    for at, heading in enumerate(head):
        if (role := _role(heading)) and places.setdefault(role, at) != at and role != "name":
            raise DataError(f"Both “{head[places[role]]}” and “{heading}” could hold the {role}. Remove one.")
    unclaimed = [at for at in range(len(head)) if at not in places.values()]
    if "name" not in places:
        if not unclaimed:
            raise DataError("No column names the attributes. Add one, headed “attribute”.")
        # Row numbers, as pandas and R write them, are not the names.
        places["name"] = min(unclaimed, key=lambda at: all(row[at].isdecimal() for row in body))
    for at in unclaimed:
        if "discount" in head[at].casefold():
            raise DataError(
                f"“{head[at]}” could be the amount taken off or the amount left to pay. "
                "Give what is left to pay, under the heading “discounted_cost”."
            )
    return places


def _role(heading: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", _UNIT_IN_HEADING.sub("", heading)).casefold()
    if re.search(r"\b(discount|group) (cost|price)", words):
        return "discounted"
    return next((role for role, pattern in _HEADINGS.items() if re.search(pattern, words)), "")


def _without_titles(rows: list[Row]) -> list[Row]:
    """Titles, comments and footnotes fill only the first cell."""
    return [row for row in rows if any(row[1:])] or rows
