"""What a survey's columns are: rating scales, and sets of boxes to tick."""

import re
from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.parse.scales import rating_scores
from dtengine.data.roles import left_out_reason
from dtengine.data.table import Rows, Table, as_table
from dtengine.data.text import label_text
from dtengine.data.unfit import spread_sample

Sets = dict[str, tuple[str, ...]]

_FEWEST_STEPS, _HIGHEST_RATING, _MOST_STEPS = 3, 10, 20
_CODE = r"(?:\(?\d\W+)?"
"""Before a label, as in "2. No"."""
_UNTICKED = re.compile(
    rf"0|{_CODE}(n|no|non|nee|nein|não|false|off|un(checked|ticked|selected)|not .+|no to\b.*)"
)
_TICKED = re.compile(
    rf"\d+|{_CODE}(x|y|yes|ja|oui|s[ií]m?|true|on|checked|ticked|selected|mentioned|quoted|✓)"
)
_STEMS = tuple(
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"(.+?)\s*\[(.+)\]",  # Which do you own? [Car]
        r"(.{2,})(?:: | - )(.+)",  # Owns: car
        r"(.*?\d)[_.](.+)",  # Q5_1
        r"(.*\d)([A-Za-z]|r\d+)",  # Q5a
        r"(.{2,}?)[_.](.+)",  # owns_car
    )
)


class Scale(NamedTuple):
    labels: list[str]
    """The steps from the lowest, and then answers such as "Don't know"."""
    scores: list[float]
    """Of the steps."""
    codes: NDArray[Any]
    """Each stored row's answer, or one past the last if it has none."""


def scale_of(stored: Column) -> Scale | None:
    """Made from all stored rows, so that the top of the scale stays the top among rows that never reach it."""
    if stored.kind is Kind.NUMBER:
        return _number_scale(stored)
    if stored.kind not in (Kind.CATEGORY, Kind.ORDERED) or len(stored.labels) > _MOST_STEPS:
        return None
    labels = [label_text(each) for each in stored.labels]
    scores = rating_scores(labels, stored.kind is Kind.ORDERED)
    if len(scores) < _FEWEST_STEPS:
        return None
    order = [*scores, *(code for code in range(len(labels)) if code not in scores)]
    places = np.append(np.argsort(order), len(labels))
    return Scale([labels[code] for code in order], list(scores.values()), places[stored.values])


def _number_scale(stored: Column) -> Scale | None:
    """Whole numbers from 0 or 1 up to at most 10."""
    low, high = (float(end.reduce(stored.values, initial=np.nan)) for end in (np.fmin, np.fmax))
    if low not in (0, 1) or not low + _FEWEST_STEPS - 1 <= high <= _HIGHEST_RATING:
        return None
    steps = np.where(stored.missing, high + 1, stored.values) - low
    if (steps != (codes := steps.astype(np.intp))).any():
        return None
    scores = np.arange(low, high + 1).tolist()
    return Scale([label_text(each) for each in scores], scores, codes)


def ticked_values(stored: Column, has_two_for_no: bool = False) -> list[float] | None:
    """The stored value that means a tick, or none if nobody ticked. None if the column is no box to tick."""
    if (texts := _few_values(stored)) is None:
        return None
    unticked = {"2"} if has_two_for_no or is_coded_one_two(stored) else set()
    ticks = [value for value, text in texts.items() if text not in unticked and not _UNTICKED.fullmatch(text)]
    return ticks if len(ticks) <= 1 else None


def ticks_in(members: Sequence[Column]) -> list[list[float] | None]:
    """Of each box of a set. Where one is coded 1 and 2, a box that holds only 2 was never ticked."""
    has_two_for_no = any(map(is_coded_one_two, members))
    return [ticked_values(each, has_two_for_no) for each in members]


def is_coded_one_two(stored: Column) -> bool:
    """Questionnaires number yes before no."""
    return set((_few_values(stored) or {}).values()) == {"1", "2"}


def _few_values(stored: Column) -> dict[float, str] | None:
    """The stored values with their text in lower case, if there are at most two."""
    if stored.kind.coded and len(stored.labels) <= 2:
        labels = dict(enumerate(stored.labels))
    elif stored.kind is Kind.NUMBER and len(pd.unique(spread_sample(stored.values))) <= 3:
        labels = {value: value for value in pd.unique(stored.values[~stored.missing])[:3].tolist()}
    else:
        return None
    texts = {float(value): label_text(label).strip().casefold() for value, label in labels.items()}
    return texts if len(texts) <= 2 else None


def suggest_sets(rows: Rows) -> Sets:
    """Tick-all-that-apply sets by name: columns that share a stem, and hold a tick or its absence."""
    table, found = as_table(rows), defaultdict(list)
    for column in table.stored:
        stem, _ = _parts(column.label if _restates(column.name, column.label) else column.name)
        if stem and column.role not in (Role.IGNORED, Role.WEIGHT) and ticked_values(column) is not None:
            found[stem].append(column)
    sets = {stem: tuple(each.name for each in _coded_alike(columns)) for stem, columns in found.items()}
    return {
        f"{stem} (set)" if stem in table else stem: tuple(names) for stem, names in sets.items() if names[1:]
    }


def _coded_alike(boxes: Sequence[Column]) -> list[Column]:
    """Beside boxes that are coded another way, a column of 1 and 2 is a question of its own."""
    texts = {text for each in boxes for text in (_few_values(each) or {}).values()}
    return [each for each in boxes if texts <= {"1", "2"} or not is_coded_one_two(each)]


def questions_in(table: Table, sets: Sets) -> list[str]:
    """The columns that are worth a table, in order, with each set in the place of its members."""
    set_of = {member: name for name, members in sets.items() for member in members}
    usable = (
        each.name
        for each in table.stored
        if each.name in set_of or each.role is Role.TARGET or not left_out_reason(each)
    )
    return list(dict.fromkeys(set_of.get(name, name) for name in usable))


def question_text(column: Column) -> str:
    return _titled(column.name, column.label)


def set_wording(name: str, members: Sequence[Column]) -> tuple[str, list[str]]:
    """The question, and each box's text. What the members' labels begin with is the question."""
    labels = [each.label for each in members]
    if not all(labels) or len(set(labels)) < len(labels):
        shared = labels[0] if len(set(labels)) == 1 else ""
        return _titled(name, shared), [_box_text(each) for each in members]
    shared = commonprefix(labels)  # noqa: RUF071 (they are no paths)
    found = re.match(r".*(?:[?:]\s|\s-\s|\[)", shared, re.DOTALL)
    if not found:
        return name, labels
    closing = "]" * found[0].endswith("[")
    boxes = [each[found.end() :].removesuffix(closing).strip() for each in labels]
    return _titled(name, found[0].rstrip(" -:[")), boxes


def _titled(name: str, label: str) -> str:
    return name if not label else label if _restates(name, label) else f"{name}: {label}"


def _restates(name: str, label: str) -> bool:
    """As where a header of two rows gave both, with a dash between question and item in the label."""
    return bool(label) and re.findall(r"\w+", name) == re.findall(r"\w+", label)


def _box_text(column: Column) -> str:
    texts = (label_text(each) for each in column.labels)
    own = [x for x in texts if not _TICKED.fullmatch(x.casefold()) and not _UNTICKED.fullmatch(x.casefold())]
    ending = _parts(column.name)[1]
    return own[0] if own else ending if re.search(r"[^\W\d]{2}", ending) else column.name


def _parts(name: str) -> tuple[str, str]:
    found = next(filter(None, (pattern.fullmatch(name) for pattern in _STEMS)), None)
    return (found[1], found[2]) if found else ("", "")
