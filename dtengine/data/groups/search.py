"""The search for a table's groups. It looks at a sample of the rows and columns, and is remembered."""

import math
from dataclasses import dataclass
from threading import Lock
from weakref import WeakKeyDictionary, ref

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.groups.keys import Evidence, candidates, evidence_for, is_serial
from dtengine.data.groups.likeness import Longs, Sample, cells_of
from dtengine.data.groups.neighbours import runs_of_neighbours
from dtengine.data.groups.repeats import has_copies, runs_of_periods, shared_values
from dtengine.data.kinds import Role
from dtengine.data.table import Table
from dtengine.data.unfit import CONSTANT, COUNTER, EMPTY, IDENTIFIER, unfit_reason

_FEWEST_ROWS, _MOST_COLUMNS = 10, 48
_SAMPLE_ROWS, _ROWS_PER_ROOT = 4096, 16
"""A sample that grows with the root of the rows holds as many pairs from one group, however large the table."""
_LEAST_REPEATS = 0.05
_NEARLY_ALL = 0.95


@dataclass(frozen=True, eq=False)
class Found:
    codes: Longs | None = None
    """Each stored row's group."""
    keys: tuple[str, ...] = ()
    """The column that tells the groups, then those that tell the same or finer ones."""
    shared: tuple[str, ...] = ()
    """With no key, the values that a group's rows share."""
    period: str = ""
    """Or else the column that starts again with each group."""
    by_order: bool = False
    """Or else whether the groups are just runs of rows. With none of these, a group's rows are copies."""
    overruled: str = ""
    """A key that was set to be an input."""


_searches: WeakKeyDictionary[Column, tuple[list[ref[Column]], Found]] = WeakKeyDictionary()
_searching = Lock()
"""Several threads ask at once about a new table, and one search does for all."""


def search(table: Table, target: str) -> Found:
    """Of the stored rows, so that subsets agree."""
    outcome, columns = table.stored_column(target), [ref(each) for each in table.stored]
    with _searching:
        known = _searches.get(outcome)
        if known is None or known[0] != columns:
            others = [each for each in table.stored if each is not outcome]
            known = _searches[outcome] = columns, _search(outcome, others)
    return known[1]


def codes_of(column: Column) -> Longs:
    """A row with no value is a group of its own."""
    codes, missing = pd.factorize(column.values, size_hint=_SAMPLE_ROWS)[0], np.flatnonzero(column.missing)
    codes[missing] = len(column) + missing
    return codes


def _search(outcome: Column, columns: list[Column]) -> Found:
    total = len(outcome)
    if total < _FEWEST_ROWS:
        return Found()
    size = min(total, max(_SAMPLE_ROWS, _ROWS_PER_ROOT * math.isqrt(total)))
    rows = np.random.default_rng(0).choice(total, size, replace=False)
    columns = [each for each in columns if each.role not in (Role.TARGET, Role.WEIGHT)]
    likely = candidates(columns, rows)
    inputs = [each for each in columns if unfit_reason(each) not in (CONSTANT, COUNTER, EMPTY, IDENTIFIER)]
    spread = inputs[:: len(inputs) // _MOST_COLUMNS + 1]
    sample = Sample([outcome, *dict.fromkeys([*spread, *likely])], rows)
    evidence = {each: evidence_for(sample, sample.columns.index(each)) for each in likely}
    strong = {each: own for each, own in evidence.items() if own > Evidence.ALIKE}
    if _stands_out(strong):
        return _by_key(strong, rows)
    if len(sample.columns) > len(spread) + 1:
        sample = Sample([outcome, *spread], rows)
    weak = {each: own for each, own in evidence.items() if own}
    found = _by_values(sample, inputs) or _by_key(strong or weak, rows)
    if found.codes is None and not found.overruled and (runs := runs_of_neighbours(sample)) is not None:
        return Found(runs, by_order=True)
    return found


def _stands_out(evidence: dict[Column, Evidence]) -> bool:
    """Copied rows make a key of every column of whole numbers, and then there are several that look alike."""
    return len(evidence) == 1 or any(_is_plain_key(*each) for each in evidence.items())


def _is_plain_key(column: Column, evidence: Evidence) -> bool:
    return evidence >= Evidence.NAMED or is_serial(column)


def _by_key(evidence: dict[Column, Evidence], rows: Longs) -> Found:
    """The surest key, or a coarser one that holds it, as a household holds its people."""
    ranked = sorted(
        evidence, key=lambda each: (evidence[each], _is_plain_key(each, evidence[each])), reverse=True
    )
    free = [each for each in ranked if each.role is not Role.INPUT]
    if not free or not _holds(free[0], ranked[0], rows):
        return Found(overruled=ranked[0].name if ranked else "")
    # A person's own income or birthday has all the marks of a key, and is an input.
    keys = [free[0], *(each for each in free[1:] if _is_plain_key(each, evidence[each]))]
    best = keys[0]
    for other in keys[1:]:
        if _holds(other, best, rows) and not _holds(best, other, rows):
            best = other
    finer = [each.name for each in keys if each is not best and _holds(best, each, rows)]
    return Found(codes_of(best), (best.name, *finer))


def _holds(coarse: Column, fine: Column, rows: Longs) -> bool:
    """Whether rows that share a value of `fine` nearly always share one of `coarse`."""
    if coarse is fine:
        return True
    rows = rows[~(fine.take(rows).missing | coarse.take(rows).missing)]
    repeats, kept = (len(rows) - len(pd.unique(cells_of(each, rows))) for each in ([fine], [fine, coarse]))
    return kept >= _NEARLY_ALL * repeats


def _by_values(sample: Sample, inputs: list[Column]) -> Found | None:
    """The coarsest groups, of those that join enough more rows than the plainer ones to move a figure."""
    found = Found(pd.factorize(cells_of(inputs))[0]) if has_copies(sample) else None
    if _repeats(found) < _LEAST_REPEATS:
        found = None
    wider = _by_shared_values(sample) or _by_periods(sample)
    return wider if _repeats(wider) >= _repeats(found) + _LEAST_REPEATS else found


def _by_shared_values(sample: Sample) -> Found | None:
    if (likeness := shared_values(sample)) is None:
        return None
    tied = [sample.columns[index] for index in likeness.tied]
    shared = sorted({*likeness.tied, *np.flatnonzero(likeness.traits)} - {0}, key=sample.chance.__getitem__)
    codes = np.where(tied[0].missing, codes_of(tied[0]), pd.factorize(cells_of(tied))[0])
    return Found(codes, shared=tuple(sample.columns[index].name for index in shared))


def _by_periods(sample: Sample) -> Found | None:
    runs = runs_of_periods(sample)
    return Found(runs[1], period=runs[0]) if runs else None


def _repeats(found: Found | None) -> float:
    """The share of rows that are not the first of their group."""
    if found is None or found.codes is None:
        return 0.0
    return float(1 - np.count_nonzero(np.bincount(found.codes)) / len(found.codes))
