"""Choosing a sample for a target: with whole groups, with enough of each rare class, and more of a small node."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtengine.data.column import Column
from dtengine.data.groups.grouping import find_groups, named_group, person_column
from dtengine.data.groups.keys import candidates
from dtengine.data.groups.names import Hint, hint_of
from dtengine.data.kinds import Role
from dtengine.data.limits import check_classes
from dtengine.data.notes import listed, quoted
from dtengine.data.text import value_text
from dtengine.grow.problem import task_for
from dtengine.large.design import Design, Stratum
from dtengine.large.sample import Fetched, Sample, fetch
from dtengine.large.scan import Scan
from dtengine.large.stored import TableChanged
from dtengine.large.table import LargeTable
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.tree.actions import checked_node
from dtengine.tree.tree import Tree

_DEFAULTS = Settings()
_MOST_TAKEN = 0.5
"""Of any stratum, so that as much is left to test on."""
_RARE_CLASSES_SHARE = 0.1
"""Each class gets at least its part of this share of the sample."""
_TOO_FEW_TO_PART = 40
_WORTH_A_STRATUM = 1.5
_FEWEST_GROUPS, _KEYS_TRIED = 100, 2
_MOST_TIMES_EXPECTED = 3
_DISTINCT_SHARE = 0.9


def draw(
    large: LargeTable, target: str = "", settings: Settings = _DEFAULTS, progress: Progress = SILENT
) -> Sample:
    """The same table, target and settings give the same rows. Without a target, every row is as likely."""
    sample = Sample(large, _plain(large, settings.seed, progress.part(0, 0.5)), settings)
    if sample.is_whole or not (target or large.row_filter):
        return sample
    scan = sample.scan(progress.part(0.5, 0.6, "Counting the answers"))
    wanted = _wanted_rows(scan, target, settings)
    if target and wanted[0].share < 1:
        sample = in_whole_groups(sample, target, settings.group, progress.part(0.6, 0.8))
    return _with_more(sample, wanted, progress.part(0.8, 1))


def deepened(sample: Sample, tree: Tree, node: int, progress: Progress = SILENT) -> Sample:
    """With a node's own rows added, to grow it further: up to half of them, and a sample's worth."""
    if sample.is_whole:
        return sample
    scan = sample.scan(progress.part(0, 0.5, "Counting the node's rows"))
    reaches = scan.query_for(tree).reaching(checked_node(tree, node)) if node else "1 = 1"
    rows = _count(scan, reaches)
    share = min(sample.large.sample_rows / max(rows, 1), _MOST_TAKEN)
    wanted = _Wanted(f"{scan.kept} AND ({reaches})", rows, share, f"the rows where {tree.rule(node)}")
    return _with_more(sample, [wanted], progress.part(0.5, 1))


class _Wanted(NamedTuple):
    test: str
    rows: float
    share: float
    words: str


def _plain(large: LargeTable, seed: int, progress: Progress) -> Fetched:
    design = Design(large.stored, seed, 1.0 if large.is_small else large.sample_rows / len(large))
    key = "plain", seed, large.sample_rows
    design = large.known.get(key, design)
    found = fetch(large, design, _MOST_TIMES_EXPECTED * large.sample_rows, progress)
    if design.share < 1 and not (large.stored.position or design.numbers_copies or _is_even(found, large)):
        design = large.known[key] = replace(design, numbers_copies=True)
        found = fetch(large, design, _MOST_TIMES_EXPECTED * large.sample_rows, progress)
    if found is None or not len(found.rows) or (design.share >= 1 and len(found.rows) != len(large)):
        raise TableChanged.of(large.name)
    return found


def _is_even(found: Fetched | None, large: LargeTable) -> bool:
    """Rows that are alike in every column are drawn together, which will do only if few are."""
    if found is None or abs(len(found.marks) - large.sample_rows) > 6 * math.sqrt(large.sample_rows):
        return False
    return len(pd.unique(found.marks)) >= _DISTINCT_SHARE * len(found.marks)


def _count(scan: Scan, test: str) -> float:
    cells = scan.cells([scan.engine.first_of([(test, "1")], "0")])
    return float(cells.rows @ cells.numbers(0))


def _wanted_rows(scan: Scan, target: str, settings: Settings) -> list[_Wanted]:
    """First the rows that can be learned from, which are all taken if they are few. Then each class."""
    size, filtered = scan.large.sample_rows, "the filtered rows"

    def usable(test: str, rows: float, words: str) -> _Wanted:
        return _Wanted(f"{scan.kept} AND {test}", rows, 1.0 if rows <= 2 * size else size / rows, words)

    if not target:
        return [usable("1 = 1", _count(scan, "1 = 1"), filtered)]
    column, values = scan.table.stored_column(target), scan.column(target).levels()
    words = filtered if scan.large.row_filter else f"the rows that have {quoted(target)}"
    if task_for(column, settings) != "classification":
        is_known = f"{values.sql} IS NOT NULL"
        return [usable(is_known, _count(scan, is_known), words)]
    check_classes(target, len(pd.unique(column.values[~column.missing])))
    cells = scan.cells([values.sql])
    classes = values.column(cells.keys[0])
    known = np.flatnonzero(~classes.missing)
    distinct, codes = np.unique(classes.values[known], return_inverse=True)
    check_classes(target, len(distinct))

    def among(places: np.ndarray) -> str:
        return scan.engine.among(values.sql, sorted(cells.keys[0].take(places).to_pylist()))

    wanted = [usable(among(known), cells.rows[known].sum(), words)]
    for code, rows in enumerate(np.bincount(codes, cells.rows[known])):
        share = min(_RARE_CLASSES_SHARE * size / len(distinct) / rows, _MOST_TAKEN)
        share = 1.0 if rows < _TOO_FEW_TO_PART else share
        if share > _WORTH_A_STRATUM * wanted[0].share:
            test, name = among(known[codes == code]), quoted(value_text(classes, distinct[code]))
            wanted.append(_Wanted(f"{scan.kept} AND {test}", rows, share, name))
    return wanted


def _with_more(sample: Sample, wanted: list[_Wanted], progress: Progress) -> Sample:
    """One row brings in its whole group, so with groups a stratum's share is held to what memory allows."""
    large, design = sample.large, sample.design
    if sample.group:
        sizes = _group_sizes(sample.prepared[sample.group])
        affordable = large.sample_rows * sizes.sum() / np.square(sizes).sum()
        wanted = [each._replace(share=min(each.share, affordable / max(each.rows, 1))) for each in wanted]
    wanted = [each for each in wanted if each.share > _WORTH_A_STRATUM * design.share]
    if not wanted:
        return sample
    fetched = fetch(large, design.adding([Stratum(each.share, each.test) for each in wanted]), None, progress)
    assert fetched
    return replace(
        sample, fetched=fetched, favoured=(*sample.favoured, listed([each.words for each in wanted]))
    )


def in_whole_groups(sample: Sample, target: str, asked: str | None, progress: Progress) -> Sample:
    """A sample of rows holds few of any one group, so a likely key is tried by drawing with it."""
    large, named = sample.large, named_group(sample.prepared, asked)
    keys = [named] if named else [] if asked == "" else _likely_keys(sample, target)
    for key in keys:
        column, fetched = sample.prepared.stored_column(key), None
        sizes = _group_sizes(column)
        # Unless most of its groups are seen just once, the sample has seen most groups.
        if np.mean(sizes == 1) > 0.5 or len(sizes) * sample.design.share >= _FEWEST_GROUPS:
            design = replace(sample.design, group=_key(sample.scan(progress), key))
            fetched = fetch(large, design, _MOST_TIMES_EXPECTED * large.sample_rows, progress)
        if fetched and len(fetched.rows) * _MOST_TIMES_EXPECTED >= large.sample_rows:
            drawn = replace(sample, fetched=fetched, group=key)
            if named or _found_key(drawn, target) == key:
                return drawn
        elif named or _found_key(sample, target) == key:
            return replace(sample, parted_group=key)
    return sample


def _key(scan: Scan, name: str) -> str:
    """Spellings that may be one category are one key."""
    values = scan.column(name).levels()
    return scan.engine.sql("NULLIF(LOWER(TRIM($key)), '')", key=values.sql) if values.is_text else values.sql


def _group_sizes(key: Column) -> np.ndarray:
    sizes = np.bincount(pd.factorize(key.values[~key.missing])[0])
    return np.append(sizes, np.ones(np.count_nonzero(key.missing)))


def _found_key(sample: Sample, target: str) -> str:
    if not target:
        return person_column(sample.prepared)
    grouping = find_groups(sample.prepared, target)
    return grouping.column if grouping else ""


def _likely_keys(sample: Sample, target: str) -> list[str]:
    """The one that shows in the sample, then those with a key's name or looks that repeat at all."""
    table = sample.prepared
    columns = [each for each in table.stored if each.name != target and each.role is Role.AUTOMATIC]

    def is_likely(column: Column) -> bool:
        hint, sizes = hint_of(column), _group_sizes(column)
        is_serial = hint is Hint.NONE and np.mean(sizes == 1) > 0.5
        looks_like = hint is Hint.IDENTIFIER or is_serial
        # A small sample may hold no two rows of one person, so such a name is tried anyway.
        return hint is Hint.PERSON or (bool(target) and looks_like and sizes.max() > 1)

    likely = [each.name for each in candidates(columns, np.arange(len(table))) if is_likely(each)]
    return list(dict.fromkeys(filter(None, [_found_key(sample, target), *likely])))[:_KEYS_TRIED]
