"""A table's groups: those that the user names, or else those that its values show.

Throughout, `group` is the setting: a column, "" for no groups, or None to look for them.
"""

from dataclasses import dataclass

import numpy as np

from dtengine.data.groups.keys import candidates, repeats
from dtengine.data.groups.likeness import Longs
from dtengine.data.groups.names import Hint, hint_of
from dtengine.data.groups.search import Found, codes_of, search
from dtengine.data.kinds import Role
from dtengine.data.notes import listed, quoted
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.errors import DataError

_SHARED_NAMED, _GLANCE = 3, 512
_KEPT_TOGETHER = "they stay together and the tree is tested on groups that it never saw"


@dataclass(frozen=True, eq=False)
class Grouping:
    keys: Longs
    """For each row of the table, a number from 0 that just the rows of its group share."""
    column: str
    """Empty if the groups were told by something else."""
    unit: str
    """What ends "grouped by"."""
    note: str


def find_groups(table: Table, target: str, group: str | None = None) -> Grouping | None:
    if named := named_group(table, group):
        if named == target:
            raise DataError(
                f"“{target}” cannot be both the target and the group. Choose another for one of them."
            )
        return _described(codes_of(table[named]), Found(keys=(named,)))
    if group == "" or (found := search(table, target)).codes is None:
        return None
    return _described(found.codes if table.rows is None else found.codes[table.rows], found)


def _described(keys: Longs, found: Found) -> Grouping:
    sizes = np.bincount(keys)
    count = int(np.count_nonzero(sizes))
    groups, repeated = count_text(count, "group"), count_text(sizes[sizes > 1].sum(), "row")
    column = found.keys[0] if found.keys else ""
    if column:
        unit, finding = quoted(column), f"Rows with the same {quoted(column)} form {groups}"
    elif found.period:
        unit = f"runs of {quoted(found.period)}"
        finding = f"{quoted(found.period)} starts again for each of {groups} of similar rows"
    elif found.by_order:
        unit = "runs of rows"
        finding = f"Neighbouring rows have like answers, as if from one source. They form {count_text(count, 'run')}"
    elif found.shared:
        unit = "shared values"
        finding = (
            f"{repeated} share {listed(found.shared[:_SHARED_NAMED], quoted)} far more often than chance"
        )
    else:
        unit, finding = "repeated rows", f"{repeated} repeat, far more than chance would give"
    outcome = _KEPT_TOGETHER if count > 1 else "the figures say nothing of other groups"
    return Grouping(keys, column, unit, f"{finding}, so {outcome}.")


def named_group(table: Table, group: str | None) -> str:
    """The column that the setting or a role names, or ""."""
    declared = (each.name for each in table.stored if each.role is Role.GROUP)
    return next(declared, "") if group is None else group


def person_column(table: Table) -> str:
    """The key that can be told without a target: by its role, or by a name such as customer_id. Else ""."""
    if named := named_group(table, None):
        return named
    automatic = [
        each for each in table.stored if each.role is not Role.INPUT and hint_of(each) is Hint.PERSON
    ]
    likely = (
        candidates(automatic, np.linspace(0, len(table.stored[0]) - 1, _GLANCE, dtype=np.int64))
        if automatic and len(table)
        else []
    )
    return next((each.name for each in likely if repeats(each)), "")


def key_column(table: Table, target: str | None, group: str | None) -> str | None:
    """The column that a tree of this target is grouped by, as the `group` of a table."""
    if group is not None or target is None:
        return group
    return named_group(table, None) or next(iter(search(table, target).keys), "")


def key_columns(table: Table, target: str, group: str | None) -> list[str]:
    """The columns that say whose row it is. None is an input, whichever of them makes the groups."""
    found = search(table, target).keys if group != "" and target in table else ()
    return [name for name in dict.fromkeys([named_group(table, group), *found]) if name]


def groups_note(table: Table, target: str, group: str | None) -> str:
    """What was found, in one sentence, or ""."""
    if grouping := find_groups(table, target, group):
        return grouping.note
    if group is None and (key := search(table, target).overruled):
        return f"{quoted(key)} marks groups of rows but is set to be an input, so new groups may do worse."
    return ""
