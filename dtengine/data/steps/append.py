"""Adding the rows of another table or file, matched by column name and read as the first was."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtengine.data.column import MISSING, UNSEEN, Attribute, Column
from dtengine.data.conform import conform
from dtengine.data.derived import completed, to_read
from dtengine.data.kinds import Kind, Role
from dtengine.data.limits import check_shape
from dtengine.data.matching import label_numbers, label_texts, match_labels, recoded
from dtengine.data.notes import listed, quoted
from dtengine.data.parse.categories import fold_categories, match_categories
from dtengine.data.parse.texts import MISSING_MARK, as_texts, matches
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.reader import file_source
from dtengine.data.read.replay import column_names, open_cells, read_like
from dtengine.data.recipe import Recipe
from dtengine.data.retype import retyped
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.recode import apply_recipe
from dtengine.data.steps.step import Step
from dtengine.data.table import Rows, Table, as_table
from dtengine.data.text import count_text
from dtengine.data.unfit import CONSTANT, EMPTY, unfit_reason
from dtengine.errors import DataError, suggestion
from dtengine.files import PathLike
from dtengine.progress import SILENT, Progress

_LAYOUT = (
    "sheet",
    "encoding",
    "separator",
    "quote",
    "header",
    "header_rows",
    "skip_above",
    "skip_below",
    "format",
)
_BEYOND_CHANCE = 4
"""Standard deviations."""
_FEWEST_IN_A_RUN = 10


class AppendRows(Step, frozen=True, tag="append"):
    other: Dataset
    skip_repeats: bool | None = None

    def __str__(self) -> str:
        return f"the rows of {quoted(name)}" if (name := self.other.table.name) else "the added rows"

    @property
    def detail(self) -> str:
        return count_text(len(self.other.table), "row")

    def apply(self, table: Table, progress: Progress = SILENT) -> Table:
        return append_rows(table, self.other.table, skip_repeats=self.skip_repeats, progress=progress).table


@dataclass(frozen=True, eq=False)
class Appended:
    table: Table
    """The first table's rows and then the added ones. Its categories keep their codes."""
    added: int
    repeats: int
    """How many rows were left out because the table had them already."""
    notes: tuple[str, ...]
    step: AppendRows
    """Adds the same rows again. It holds only the columns that were used."""


def append_rows(
    rows: Rows,
    new_rows: Rows | PathLike,
    *,
    needed: Iterable[str] = (),
    skip_repeats: bool | None = None,
    progress: Progress = SILENT,
) -> Appended:
    """Columns that the new rows lack are missing in them, unless they are `needed`.

    By default, rows that the table already has are left out if they are too many to be a coincidence.
    """
    table = as_table(rows)
    if isinstance(new_rows, str | os.PathLike):
        new_rows = read_addition(new_rows, table, progress=progress.part(0, 0.5))
    given = as_table(new_rows)
    new = completed(given, table.stored)
    check_shape(len(table) + len(new), len(table.stored))
    sources, notes = _matched_names(table.names, new.names, needed)
    notes += [note.text for note in new.notes if note.column in sources.values()]
    columns, joining = [], progress.part(0.5, 0.8, "Adding the rows")
    for name in joining.each(table.names):
        if name not in sources:
            columns.append(_padded(table[name], len(new)))
            continue
        column, note = _joined(table[name], new[sources[name]])
        columns.append(column)
        notes += [note] * bool(note)
    repeats = 0
    if skip_repeats is not False:
        compared = [column for column in columns if column.name in sources]
        is_repeat, is_suspect = repeated_rows(compared, len(table), progress.part(0.8, 1))
        if (skip_repeats or is_suspect) and (repeats := int(is_repeat.sum())):
            columns = [column.take(np.append(np.ones(len(table), bool), ~is_repeat)) for column in columns]
            notes.insert(0, f"Left out: {count_text(repeats, 'row')} that the table already has.")
    if repeats == len(new):
        cause = "Every one of these rows is in the table already" if repeats else "There are no rows to add"
        raise DataError(f"{cause}. Choose a file with new rows{', or keep repeated rows' * bool(repeats)}.")
    stored = tuple(map(_in_the_same_role, table.stored, columns))
    # A computed column is left to be computed again, so that it follows a change to its expression.
    held = (new.stored_column(sources[name]) for name in table.names if name in sources)
    used = replace(new, stored=tuple(each for each in held if not each.expression or each in given.stored))
    step = AppendRows(Dataset(used), skip_repeats)
    return Appended(replace(table, stored=stored, rows=None), len(new) - repeats, repeats, tuple(notes), step)


def read_addition(
    path: PathLike,
    table: Table,
    options: ReadOptions | None = None,
    progress: Progress = SILENT,
) -> Table:
    """A file to be added to a table that was read with these options."""
    is_same_format = Path(path).suffix.lower() == Path(table.name).suffix.lower()
    carried = {name: value for name, value in asdict(options or ReadOptions()).items() if name in _LAYOUT}
    source = file_source(path, carried if is_same_format else {})
    cells = open_cells(source, table.names, progress.part(0, 0.6))
    like: dict[str, Attribute | None] = dict.fromkeys(column_names(cells))
    for name, new_name in _matched_names(table.names, list(like), ())[0].items():
        like[new_name] = None if _is_blank(table.stored_column(name)) else table.stored_column(name)
    derived = (each for each in table.stored if each.read_as or each.expression)
    like |= {name: own for name, own in to_read(derived, like).items() if name in like and like[name] is None}
    return read_like(cells, source, like, progress.part(0.6, 1))


def _matched_names(
    names: list[str], offered: list[str], needed: Iterable[str]
) -> tuple[dict[str, str], list[str]]:
    """For each name the new column that has it, despite case and spaces, and notes on the rest."""
    sources = {name: name for name in set(names) & set(offered)}
    spare, wanted = ([name for name in each if name not in sources] for each in (offered, names))
    for name, place in zip(wanted, match_categories(wanted, spare), strict=True):
        if place >= 0 and spare[place] not in sources.values():
            sources[name] = spare[place]
    absent = [name for name in wanted if name not in sources]
    spare = [name for name in spare if name not in sources.values()]
    if not sources:
        raise DataError(
            f"The new rows have none of the table's columns, such as {quoted(names[0])}. Check that it is "
            "the right file, and that its first row holds the names."
        )
    if lacking := [name for name in dict.fromkeys(needed) if name in absent]:
        hint = suggestion(lacking[0], spare)
        advice = hint if hint.endswith("?") else "Add what is absent, or rename it to match."
        raise DataError(f"The tree needs {listed(lacking, quoted)}, which the new rows do not have. {advice}")
    notes = [f"The new rows have no {listed(absent, quoted)}, so those values are missing."] * bool(absent)
    notes += [f"Left out, as the table has no such column: {listed(spare, quoted)}."] * bool(spare)
    return sources, notes


def _in_the_same_role(old: Column, longer: Column) -> Column:
    """Pins the role if the added rows would change the automatic one, as row numbers that start again do."""
    reason = unfit_reason(old)
    if (
        old.role is not Role.AUTOMATIC
        or reason in (CONSTANT, EMPTY)
        or bool(reason) == bool(unfit_reason(longer))
    ):
        return longer
    return replace(longer, role=Role.IGNORED if reason else Role.INPUT)


def repeated_rows(
    columns: Sequence[Column], n_old: int, progress: Progress
) -> tuple[NDArray[np.bool_], bool]:
    """Which of the rows after the first `n_old` are among those, and whether that is more than coincidence.

    Each old row matches at most one new one.
    """
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in progress.each(columns):
        values = column.values if column.kind.coded else np.where(column.missing, np.nan, column.values + 0.0)
        hashes = pd.util.hash_array(hashes) ^ pd.util.hash_array(values)
    kinds, distinct = pd.factorize(hashes)
    old, new = kinds[:n_old], kinds[n_old:]
    held = np.bincount(old, minlength=len(distinct))
    is_repeat = pd.Series(new).groupby(new).cumcount().to_numpy() < held[new]
    # A fresh row is about as likely to equal an old one as an old row is to equal another.
    by_chance = len(new) * (np.count_nonzero(held[old] > 1) + 1) / (n_old + 1)
    is_too_many = is_repeat.sum() > by_chance + _BEYOND_CHANCE * np.sqrt(by_chance)
    overlap = min(len(old), len(new))
    is_run = (
        overlap >= _FEWEST_IN_A_RUN
        and np.ptp(new[:overlap]) > 0
        and np.array_equal(old[-overlap:], new[:overlap])
    )
    return (np.arange(len(new)) < overlap, True) if is_run else (is_repeat, bool(is_too_many))


def _padded(old: Column, count: int) -> Column:
    return _extended(old, np.full(count, MISSING if old.kind.coded else np.nan))


def _is_blank(column: Column) -> bool:
    """Whether it has no values, so that added rows decide its type."""
    return column.recipe == Recipe() and not len(column.labels) and bool(column.missing.all())


def _joined(old: Column, new: Column) -> tuple[Column, str]:
    """The longer column, and a note on any new categories or unreadable values."""
    if _is_blank(old):
        is_numbers = not new.kind.coded or not len(_unread(new, retyped(new, Kind.NUMBER).values))
        kind = (Kind.NUMBER if new.kind.coded else new.kind) if is_numbers else Kind.CATEGORY
        old = replace(old, kind=kind, values=np.full(len(old), MISSING if kind.coded else np.nan))
    if old.kind is Kind.TEXT and old.recipe == Recipe() and old.labels.dtype == new.labels.dtype == "str":
        return _with_texts(old, new), ""
    return _with_categories(old, new) if old.kind.coded else _with_quantities(old, new)


def _extended(old: Column, values: NDArray[Any]) -> Column:
    return replace(old, values=np.concatenate([old.values, values]))


def _with_quantities(old: Column, new: Column) -> tuple[Column, str]:
    values = conform(new, old)
    unread = _unread(new, values).difference([*old.recipe.missing, *old.missing_marks])
    if not len(unread):
        return _extended(old, values), ""
    count = count_text(np.isin(new.values, label_texts(new.labels).get_indexer(unread)).sum(), "row")
    note = f"In {quoted(old.name)}, what is not a {old.kind} is missing ({count}): {listed(unread, quoted)}."
    return _extended(old, values), note


def _unread(column: Column, values: NDArray[np.float64]) -> pd.Index:
    """The texts that gave no value, but for marks such as N/A."""
    lost = (
        np.unique(column.values[np.isnan(values) & ~column.missing])
        if column.kind.coded
        else np.empty(0, int)
    )
    texts = label_texts(column.labels[lost])
    return texts[~matches(as_texts(texts), MISSING_MARK)]


def _with_texts(old: Column, new: Column) -> Column:
    """Free text is kept as written, as it is in reading, so a million identifiers need no look at their spelling."""
    known, offered = (pa.array(each.labels, pa.large_string()) for each in (old, new))
    places = pc.index_in(offered, known).fill_null(UNSEEN).to_numpy().copy()
    is_new = places == UNSEEN
    places[is_new] = len(known) + np.arange(is_new.sum())
    return replace(_extended(old, recoded(new.values, places)), labels=old.labels.append(new.labels[is_new]))


def _with_categories(old: Column, new: Column) -> tuple[Column, str]:
    codes = conform(new, old)
    is_new = codes == UNSEEN
    if not is_new.any():
        return _extended(old, codes), ""
    fresh = new.take(is_new)
    if old.recipe not in (Recipe(), fresh.recipe):
        fresh = apply_recipe(fresh, replace(old.recipe, order=()), like=old)
    fresh = retyped(fresh, Kind.CATEGORY)
    counts = np.bincount(fresh.values, minlength=len(fresh.labels))
    texts = pd.Index(
        fold_categories(label_texts(fresh.labels[counts > 0]).tolist(), counts[counts > 0].tolist()),
        dtype="str",
    )
    labels = _with_labels(old, texts.unique())
    places = np.full(len(counts), MISSING)
    places[counts > 0] = match_labels(texts, labels, old.spelling)
    codes = codes.copy()
    codes[is_new] = recoded(fresh.values, places)
    longer = replace(_extended(old, codes), labels=labels)
    if old.kind is Kind.TEXT or unfit_reason(old) not in ("", CONSTANT):
        return longer, ""
    added = label_texts(labels[len(old.labels) :])
    last = ", placed last in its order" if old.kind is Kind.ORDERED else ""
    return longer, f"New in {quoted(old.name)}{last}: {listed(added, quoted)}."


def _with_labels(old: Column, texts: pd.Index) -> pd.Index:
    """Labels that are numbers stay numbers if the new ones are too."""
    if old.labels.dtype.kind in "if" and np.isfinite(numbers := label_numbers(texts, old.spelling)).all():
        is_whole = old.labels.dtype.kind == "i" and (numbers == np.rint(numbers)).all()
        return old.labels.append(pd.Index(numbers.astype(np.int64) if is_whole else numbers).unique())
    return label_texts(old.labels).append(texts)
