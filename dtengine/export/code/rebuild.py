"""The command, or the Python lines, that build a tree again from its file and the analyst's choices.

They repeat its steps, but for added rows, and no edit by hand.
"""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from enum import Enum
from typing import Any

from dtengine.costs.prices import Costs, Price
from dtengine.data.kinds import Kind, Role
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.prepare import prepare
from dtengine.data.steps.sources import DatabaseSource
from dtengine.data.steps.written import line_of
from dtengine.data.text import date_text, label_text
from dtengine.export.code.flags import STEP_FLAGS, joined, read_flag, setting_flag
from dtengine.learners.spec import TreeSpec
from dtengine.progress import SILENT, Progress
from dtengine.tree.tree import Tree

_ROLE_FLAGS = {Role.IGNORED: "--ignore", Role.INPUT: "--use"}
_ROLE_SETTINGS: dict[Role | None, str] = {Role.WEIGHT: "weights", Role.GROUP: "group"}
_PLAIN_FOR_CMD = re.compile(r"[\w@+=:,./\\-]+")


def spec_for(spec: TreeSpec, tree: Tree) -> TreeSpec:
    """With the tree's own costs, less those of classes that a filter removed, which the command would refuse."""
    costs, target = tree.costs, tree.target
    if costs.mistakes:
        classes = {target.text(code).casefold() for code in range(len(target.attribute.labels))}
        pairs = (each for each in costs.mistakes.pairs if {each[0].casefold(), each[1].casefold()} <= classes)
        costs = replace(costs, mistakes=replace(costs.mistakes, pairs=tuple(pairs)))
    return replace(spec, costs=costs)


def command_line(dataset: Dataset, spec: TreeSpec) -> str:
    """Quoted for this platform's shell."""
    return (joined_for_cmd if os.name == "nt" else shlex.join)(command_arguments(dataset, spec))


def joined_for_cmd(words: list[str]) -> str:
    """For the prompt of Windows' cmd, which reads the line before the program's C runtime splits it."""
    if any("\n" in word or "\r" in word for word in words):
        return "rem A name or a value holds a line break, which cmd cannot pass on. Use the Python lines."
    return " ".join(map(_quoted_for_cmd, words))


def _quoted_for_cmd(word: str) -> str:
    if _PLAIN_FOR_CMD.fullmatch(word):
        return word
    # For the C runtime: backslashes are doubled before a quote, and a quote within the word gets one more.
    inner = re.sub(r'(\\*)"', r'\1\1\\"', word)
    quoted = '"' + re.sub(r"(\\+)$", r"\1\1", inner) + '"'
    # cmd expands % and ! within quotes, and any quote ends them. Then carets must do their work instead.
    return re.sub(r'[()%!^"<>&|]', r"^\g<0>", quoted) if re.search(r'[%!"]', word) else quoted


def command_arguments(dataset: Dataset, spec: TreeSpec) -> list[str]:
    if isinstance(source := dataset.source, DatabaseSource):
        rows = [source.url, "--table" if source.name == source.rows else "--query", source.rows]
    else:
        rows = [f".{os.sep}{source.path}" if str(source.path).startswith("-") else str(source.path)]
    words = ["dtengine", "fit", *rows, "--target", spec.target]
    for name, value in _read_options(dataset).items():
        words += _option(read_flag(name), _pairs(value) if name == "kinds" else value)
    words += [*_option("--step", _lines(dataset)), *_column_words(dataset)]
    for each in dataset.row_filter.conditions:
        words += ["--where", f"{each.column} {each.operator} {joined(each.values)}".removesuffix(" ")]
    words += ["--match-any"] * (dataset.row_filter.match_any and len(dataset.row_filter.conditions) > 1)
    for name, value in _settings(dataset, spec).items():
        words += _option(setting_flag(name), _pairs(value) if name == "monotone" else value)
    return [*words, *_cost_words(spec.costs)]


def python_lines(dataset: Dataset, spec: TreeSpec) -> str:
    imports, costs, row_filter = ["import dtengine as dt"], spec.costs, dataset.row_filter
    if isinstance(source := dataset.source, DatabaseSource):
        lines = [f"table = dt.read_sql({_arguments([source.url, source.rows], _read_options(dataset))})"]
    else:
        lines = [f"table = dt.read_table({_arguments([str(source.path)], _read_options(dataset))})"]
    tests = [(each.column, each.operator.value, list(each.values)) for each in row_filter.conditions]
    kept = f", {tests!r}" if tests else ""
    if row_filter.match_any and tests[1:]:
        imports.append("from dtengine.data.steps.filters import Condition, RowFilter")
        kept = f", RowFilter(({', '.join(f'Condition{each!r}' for each in tests)}), match_any=True)"
    kept += f", steps={earlier!r}" if (earlier := _lines(dataset)) else ""
    if (steps := _steps(dataset)) or kept:
        lines.append(f"table = dt.prepare(table, {steps!r}{kept})")
    priced = ""
    if costs.prices:
        prices = ", ".join(f"{name!r}: dt.Price({_arguments(_parts(p))})" for name, p in costs.prices.items())
        lines.append(f"costs = dt.Costs({{{prices}}}{f', {costs.unit!r}' if costs.unit else ''})")
        priced += ", costs=costs"
    if mistakes := costs.mistakes:
        imports += ["from dtengine.costs.mistakes import Mistakes"] * bool(mistakes.pairs)
        priced += f", error_cost={mistakes if mistakes.pairs else mistakes.each!r}"
    lines.append(f"tree = dt.fit(table, {_arguments([spec.target], _settings(dataset, spec))}{priced})")
    return "\n".join([*imports, "", *lines, "print(tree)", ""])


def gives(dataset: Dataset, spec: TreeSpec, tree: Tree, progress: Progress = SILENT) -> bool:
    """Whether the file, read afresh, grows this very tree."""
    table = dataset.source.read(progress.part(0, 0.3))
    table = prepare(
        table, dataset.choices, dataset.row_filter, progress.part(0.3, 0.4), steps=_lines(dataset)
    )
    again = spec.build(table, progress.part(0.4, 1)).tree
    return len(again) == len(tree) and str(again) == str(tree)


def _lines(dataset: Dataset) -> list[str]:
    return list(filter(None, map(line_of, dataset.reshaping)))


def _read_options(dataset: Dataset) -> dict[str, Any]:
    given = {
        name: _plain(value) for name, value in asdict(dataset.source.options).items() if value is not None
    }
    if "kinds" in given:
        given["kinds"] = {name: _plain(kind) for name, kind in given["kinds"].items()}
    return given


def _settings(dataset: Dataset, spec: TreeSpec) -> dict[str, Any]:
    named = {
        _ROLE_SETTINGS[each.role]: name
        for name, each in dataset.choices.items()
        if each.role in _ROLE_SETTINGS
    }
    directions = {"monotone": dict(spec.settings.monotone)} if spec.settings.monotone else {}
    return named | spec.settings.chosen() | directions


def _pairs(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={value}" for name, value in values.items()]


def _steps(dataset: Dataset) -> dict[str, dict[str, Any]]:
    """The column choices, in the form that `prepare` takes."""
    all_steps = {}
    for name, choices in dataset.choices.items():
        recipe, column = choices.recipe, dataset.last_column(name)
        is_date = (recipe.kind or column.recipe.kind or column.kind) is Kind.DATE
        steps = {
            "role": None if choices.role in (Role.TARGET, *_ROLE_SETTINGS) else choices.role,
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


def _column_words(dataset: Dataset) -> Iterator[str]:
    for name, steps in _steps(dataset).items():
        if flag := _ROLE_FLAGS.get(steps.pop("role", None)):
            yield from (flag, name if name in dataset.rows else joined([name]))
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
