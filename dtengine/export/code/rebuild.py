"""The command, or the Python lines, that build a tree again from its file and the analyst's choices."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from enum import Enum
from typing import Any

from dtengine.costs.prices import Costs, Price
from dtengine.data.kinds import Kind, Role
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.reader import read_table
from dtengine.data.steps.filters import RowFilter
from dtengine.data.steps.prepare import ColumnChoices, prepare
from dtengine.data.table import Table
from dtengine.data.text import date_text, label_text
from dtengine.export.code.flags import STEP_FLAGS, joined, read_flag, setting_flag
from dtengine.files import PathLike
from dtengine.learners.fit import build
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.tree.tree import Tree

_ROLE_FLAGS = {Role.IGNORED: "--ignore", Role.INPUT: "--use"}


@dataclass(frozen=True, eq=False)
class Origin:
    """All that an automatic tree depends on. Edits by hand are not among it."""

    path: PathLike
    table: Table
    """As read, or as prepared: only its columns' types are looked at."""
    target: str
    reading: ReadOptions = field(default_factory=ReadOptions)
    choices: Mapping[str, ColumnChoices] = field(default_factory=dict)
    row_filter: RowFilter = field(default_factory=RowFilter)
    settings: Settings = field(default_factory=Settings)
    costs: Costs = field(default_factory=Costs)


def command_line(origin: Origin) -> str:
    """Quoted for this platform's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(command_arguments(origin))


def command_arguments(origin: Origin) -> list[str]:
    path = os.fspath(origin.path)
    words = [
        "dtengine",
        "fit",
        f".{os.sep}{path}" if path.startswith("-") else path,
        "--target",
        origin.target,
    ]
    for name, value in _read_options(origin).items():
        words += _option(
            read_flag(name), [f"{k}={v}" for k, v in value.items()] if name == "kinds" else value
        )
    words += _column_words(origin)
    for each in origin.row_filter.conditions:
        words += ["--where", f"{each.column} {each.operator} {joined(each.values)}".removesuffix(" ")]
    words += ["--match-any"] * (origin.row_filter.match_any and len(origin.row_filter.conditions) > 1)
    for name, value in _settings(origin).items():
        words += _option(setting_flag(name), value)
    return [*words, *_cost_words(origin.costs)]


def python_lines(origin: Origin) -> str:
    imports, costs, row_filter = ["import dtengine as dt"], origin.costs, origin.row_filter
    lines = [f"table = dt.read_table({_arguments([os.fspath(origin.path)], _read_options(origin))})"]
    tests = [(each.column, each.operator.value, list(each.values)) for each in row_filter.conditions]
    kept = f", {tests!r}" if tests else ""
    if row_filter.match_any and tests[1:]:
        imports.append("from dtengine.data.steps.filters import Condition, RowFilter")
        kept = f", RowFilter(({', '.join(f'Condition{each!r}' for each in tests)}), match_any=True)"
    if (steps := _steps(origin)) or kept:
        lines.append(f"table = dt.prepare(table, {steps!r}{kept})")
    priced = ""
    if costs.prices:
        prices = ", ".join(f"{name!r}: dt.Price({_arguments(_parts(p))})" for name, p in costs.prices.items())
        lines.append(f"costs = dt.Costs({{{prices}}}{f', {costs.unit!r}' if costs.unit else ''})")
        priced += ", costs=costs"
    if mistakes := costs.mistakes:
        imports += ["from dtengine.costs.mistakes import Mistakes"] * bool(mistakes.pairs)
        priced += f", error_cost={mistakes if mistakes.pairs else mistakes.each!r}"
    lines.append(f"tree = dt.fit(table, {_arguments([origin.target], _settings(origin))}{priced})")
    return "\n".join([*imports, "", *lines, "print(tree)", ""])


def gives(origin: Origin, tree: Tree, progress: Progress = SILENT) -> bool:
    """Whether the file, read afresh, grows this very tree."""
    table = read_table(origin.path, progress=progress.part(0, 0.3), **asdict(origin.reading))
    table = prepare(table, origin.choices, origin.row_filter, progress.part(0.3, 0.4))
    again = build(table, origin.target, origin.settings, origin.costs, progress.part(0.4, 1)).tree
    return len(again) == len(tree) and str(again) == str(tree)


def _read_options(origin: Origin) -> dict[str, Any]:
    given = {name: _plain(value) for name, value in asdict(origin.reading).items() if value is not None}
    if "kinds" in given:
        given["kinds"] = {name: _plain(kind) for name, kind in given["kinds"].items()}
    return given


def _settings(origin: Origin) -> dict[str, Any]:
    weights = [name for name, each in origin.choices.items() if each.role is Role.WEIGHT]
    return ({"weights": weights[0]} if weights else {}) | origin.settings.chosen()


def _steps(origin: Origin) -> dict[str, dict[str, Any]]:
    """The column choices, in the form that `prepare` takes."""
    all_steps = {}
    for name, choices in origin.choices.items():
        recipe, column = choices.recipe, origin.table.stored_column(name)
        is_date = (recipe.kind or column.recipe.kind or column.kind) is Kind.DATE
        steps = {
            "role": None if choices.role in (Role.TARGET, Role.WEIGHT) else choices.role,
            "type": recipe.kind,
            "missing": recipe.missing,
            "bands": [date_text(edge) if is_date else edge for edge in recipe.band_edges],
            "cut_for": recipe.cut_for,
            "rename": dict(recipe.renames),
            "order": recipe.order,
        }
        if any(steps.values()):
            all_steps[name] = {step: _plain(value) for step, value in steps.items() if value}
    return all_steps


def _column_words(origin: Origin) -> Iterator[str]:
    for name, steps in _steps(origin).items():
        if flag := _ROLE_FLAGS.get(steps.pop("role", None)):
            yield from (flag, name)
        for step, value in steps.items():
            for values in (
                value.items() if step == "rename" else [[value] if isinstance(value, str) else value]
            ):
                yield from (STEP_FLAGS[step], f"{name}={joined(map(label_text, values))}")


def _cost_words(costs: Costs) -> Iterator[str]:
    for name, price in costs.prices.items():
        parts = ["" if each is None else label_text(each) for each in _parts(price)]
        yield from ("--cost", f"{name}={joined(parts)}")
    yield from _option("--cost-unit", [costs.unit] * bool(costs.unit))
    if costs.mistakes:
        pairs = [joined(map(label_text, each)) for each in costs.mistakes.pairs]
        yield from _option("--error-cost", [label_text(costs.mistakes.each), *pairs])


def _option(flag: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag if value else f"--no-{flag[2:]}"]
    # An empty list of missing values still replaces the default, as a list of the blank alone does.
    values = (value or [""] * (flag == read_flag("missing"))) if isinstance(value, list) else [value]
    return [word for each in values for word in (flag, "tab" if each == "\t" else label_text(each))]


def _parts(price: Price) -> list[Any]:
    return [price.cost, price.group, price.discounted] if price.group else [price.cost]


def _arguments(positional: list[Any], named: Mapping[str, Any] | None = None) -> str:
    return ", ".join(
        [*map(repr, positional), *(f"{name}={value!r}" for name, value in (named or {}).items())]
    )


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else list(value) if isinstance(value, tuple) else value
