"""Steps as lines of text, for the command line, for `prepare`, and for the lines that rebuild a tree.

compute NAME = EXPRESSION
rename OLD, NEW
join FILE, sheet:SHEET, on:KEY, on:KEY=ITS KEY, date:COLUMN, before:COLUMN, NAME=sum(COLUMN), COLUMN
summarise by:COLUMN, date:COLUMN, NAME=mean(COLUMN)
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from dtengine.data.notes import quoted
from dtengine.data.read.options import ReadOptions
from dtengine.data.steps.compute import Compute, Rename
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.join import Join
from dtengine.data.steps.sources import FileSource
from dtengine.data.steps.step import Step
from dtengine.data.steps.summaries import Summarise, Take, takes_from
from dtengine.errors import DataError, suggestion

_VERBS = ("compute", "rename", "join", "summarise")
_NAMED = re.compile(r'\s*(?:"((?:[^"]|"")*)"|([^=]*?))\s*=\s*(.*)', re.DOTALL)


def step_from(line: str) -> Step:
    verb, _, rest = str(line).strip().partition(" ")
    if verb == "compute":
        name, expression = _named(rest)
        if not name:
            raise DataError(f"{quoted(rest)} lacks a name. Write NAME = EXPRESSION.")
        return Compute(name, expression)
    if verb not in _VERBS:
        raise DataError(f"There is no step {quoted(verb)}. {suggestion(verb, _VERBS)}")
    try:
        items = next(csv.reader([rest], skipinitialspace=True, strict=True), [])
    except csv.Error as error:
        raise DataError(f"Cannot read the step {quoted(line)}. Close its quotes, or double them.") from error
    if not items or (verb == "rename" and len(items) % 2):
        raise DataError(f"The step {quoted(line)} is cut short. Write one such as “rename q1, age”.")
    if verb == "rename":
        return Rename(dict(zip(items[::2], items[1::2], strict=True)))
    given, takes = _options(items[verb == "join" :])
    date, before, sheet = (given[name][-1] if given[name] else "" for name in ("date", "before", "sheet"))
    if verb == "summarise":
        return Summarise(tuple(given["by"]), takes, date)
    source = FileSource(Path(items[0]), options=ReadOptions(sheet=sheet or None))
    keys = tuple((own or its, its) for own, its in map(_named, given["on"]))
    return Join(Dataset(source.read(), source), keys, takes, date, before)


def line_of(step: Step) -> str | None:
    """None for a step that has no line, such as added rows or a join whose file is not known."""
    match step:
        case Compute():
            return f"compute {_naming(step.name, step.expression, ' = ')}"
        case Rename():
            return f"rename {_listed(name for pair in step.names.items() for name in pair)}"
        case Summarise():
            return f"summarise {_listed([*(f'by:{each}' for each in step.by), *_rest(step.takes, date=step.date)])}"
        case Join() if step.other.source.path:
            source = step.other.source
            keys = (
                f"on:{its if own == its and '=' not in its else _naming(own, its)}" for own, its in step.keys
            )
            rest = _rest(step.takes, sheet=source.options.sheet, date=step.date, before=step.before)
            return f"join {_listed([str(source.path), *keys, *rest])}"
    return None


def _options(items: list[str]) -> tuple[dict[str, list[str]], tuple[Take, ...]]:
    given, takes = defaultdict(list), []
    for item in items:
        if found := re.fullmatch(r"(sheet|on|by|date|before):(.*)", item, re.DOTALL):
            given[found[1]].append(found[2])
        else:
            name, text = _named(item)
            (take,) = takes_from([text])
            takes.append(replace(take, name=name or take.name))
    return given, tuple(takes)


def _named(text: str) -> tuple[str, str]:
    found = _NAMED.fullmatch(text)
    return (found[2] or (found[1] or "").replace('""', '"'), found[3]) if found else ("", text)


def _naming(name: str, text: str, sign: str = "=") -> str:
    is_plain = name == name.strip() and not re.search('[=":]', name)
    return (name if is_plain else '"' + name.replace('"', '""') + '"') + sign + text


def _rest(takes: Iterable[Take], **options: object) -> list[str]:
    given = [f"{name}:{value}" for name, value in options.items() if value]
    return [*given, *(_naming(each.name, f"{each.how}({each.column})") for each in takes)]


def _listed(items: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(items)
    return line.getvalue().removesuffix("\r\n")
