"""Computing an expression for every row, in a DuckDB that can reach nothing outside itself."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from dtengine.data.column import MISSING, Attribute, Column
from dtengine.data.expressions.checking import check, defined, settled
from dtengine.data.expressions.functions import LARGEST
from dtengine.data.expressions.sql import SqlWriter
from dtengine.data.expressions.terms import Term, Type
from dtengine.data.frames import column_from_series
from dtengine.data.kinds import Kind
from dtengine.data.limits import usable_memory
from dtengine.data.notes import quoted
from dtengine.data.table import Table
from dtengine.errors import LimitError, suggestion
from dtengine.progress import SILENT, Progress
from dtengine.threads import thread_map

_ROWS_PER_TASK = 1 << 18
_LABELS_SUGGESTED = 1_000
_LOCKED = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "threads": 1,
    "lock_configuration": True,
}


def type_of(attribute: Attribute) -> Type:
    """Categories are what their labels are."""
    if not attribute.kind.coded:
        return Type(attribute.kind)
    return {"b": Type.TRUTH, "i": Type.NUMBER, "f": Type.NUMBER}.get(attribute.labels.dtype.kind, Type.TEXT)


class Columns(Mapping[str, Term]):
    """The terms that stand for a table's columns. It notes which were asked for."""

    def __init__(self, attributes: tuple[Attribute, ...]) -> None:
        self._attributes = {each.name: each for each in attributes}
        self.used: dict[str, Term] = {}

    def __getitem__(self, name: str) -> Term:
        if name not in self.used:
            own = type_of(self._attributes[name])
            term = Term("column", Type.NUMBER if own is Type.TRUTH else own, value=f"c{len(self.used)}")
            self.used[name] = defined("x = 1", x=term) if own is Type.TRUTH else term
        return self.used[name]

    def __contains__(self, name: object) -> bool:
        return name in self._attributes

    def __iter__(self) -> Iterator[str]:
        return iter(self._attributes)

    def __len__(self) -> int:
        return len(self._attributes)


def checked(text: str, attributes: tuple[Attribute, ...]) -> tuple[Term, list[str]]:
    """The expression's term, and the names of the columns that it reads."""
    columns = Columns(attributes)
    return check(text, columns), list(columns.used)


def evaluate(table: Table, text: str, name: str = "", progress: Progress = SILENT) -> Column:
    """A value for each of the table's rows. Raises ExpressionError."""
    term, names = checked(text, table.stored)
    columns = [table[each] for each in names]
    if len(columns) == 1 and columns[0].kind.coded and len(columns[0].labels) < len(table):
        (column,) = columns
        each_once = replace(column, values=np.append(np.arange(len(column.labels)), MISSING))
        return _without_unused(_run(term, [each_once], len(each_once), name, progress).take(column.values))
    return _run(term, columns, len(table), name, progress)


def absent_values(table: Table, text: str) -> list[str]:
    """A sentence for each text that a column is compared with and never has, which is most often a slip."""
    term, names = checked(text, table.stored)
    sentences = []
    for test in (each for each in term.in_order() if each.operation in ("equal", "among")):
        value, *others = test.parts
        if value.operation == "lower" and value.parts[0].operation == "column":
            column = table.stored_column(names[int(value.parts[0].value[1:])])
            known = column.labels.str.strip(" ").str.lower()
            for each in (x.value for x in others if isinstance(x.value, str) and x.value not in known):
                hint = suggestion(each, column.labels[:_LABELS_SUGGESTED])
                sentences.append(f"{quoted(column.name)} has no value {quoted(each)} in the file. {hint}")
    return sentences


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"memory_limit": f"{usable_memory() // 2}B", **_LOCKED})  # type: ignore[dict-item]


def _run(term: Term, columns: list[Column], count: int, name: str, progress: Progress) -> Column:
    writer = SqlWriter()
    value = writer.write(settled(term) if term.type is Type.TEXT else term)
    opening, source = writer.source("given")
    query = f"{opening}SELECT {value} FROM {source} AS t"
    arrays = [_arrow(each) for each in columns] or [pa.nulls(count)]
    given = pa.record_batch(arrays, [f"c{place}" for place in range(len(arrays))])

    def run_task(start: int) -> list[pa.Array]:
        with _database().cursor() as cursor:
            cursor.register("given", given.slice(start, _ROWS_PER_TASK).__arrow_c_stream__())
            result = cursor.sql(query).to_arrow_table().column(0)
            return result.chunks or [result.combine_chunks()]

    try:
        tasks = thread_map(run_task, range(0, max(count, 1), _ROWS_PER_TASK), progress)
    except duckdb.OutOfMemoryException as error:
        raise LimitError("The expression needs more memory than can be spared. Use fewer rows.") from error
    return _column(name, term.type, pa.chunked_array([chunk for task in tasks for chunk in task]))


def _arrow(column: Column) -> pa.Array:
    values = column.values
    if type_of(column) is Type.TEXT:
        texts = column.labels.str.strip(" ")
        codes = np.where(np.append(texts == "", True)[values], MISSING, values)
        labels = pa.chunked_array(pa.table({"": texts})[0].chunks, pa.large_string()).combine_chunks()
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes == MISSING), labels)
    if column.kind.coded:
        values = np.append(column.labels.to_numpy(np.float64), np.nan)[values]
    return pa.array(
        np.floor(values) if column.kind is Kind.DATE else values, mask=~(np.abs(values) < LARGEST)
    )


def _column(name: str, own: Type, values: pa.ChunkedArray) -> Column:
    if own is Type.TEXT:
        return column_from_series(name, pd.Series(values.cast(pa.large_string()).to_pandas(), dtype="str"))
    if own is Type.TRUTH:
        codes = values.cast(pa.int32()).fill_null(MISSING).to_numpy()
        return Column(name=name, kind=Kind.CATEGORY, labels=pd.Index([False, True]), values=codes)
    numbers = values.cast(pa.float64()).to_numpy()
    return Column(
        name=name, kind=Kind(own), values=np.where(np.abs(numbers) < LARGEST, numbers + 0.0, np.nan)
    )


def _without_unused(column: Column) -> Column:
    if type_of(column) is not Type.TEXT:
        return column
    is_used = np.bincount(column.values + 1, minlength=len(column.labels) + 1)[1:] > 0
    codes = np.append(np.cumsum(is_used) - 1, MISSING)[column.values]
    return replace(column, labels=column.labels[is_used], values=codes)
