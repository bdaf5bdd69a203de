"""What each driver provides, and how rows of Python values become Arrow."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import pyarrow as pa

from dtengine.data.database.address import Address, Secrets
from dtengine.data.database.queries import TableName
from dtengine.data.read.cells import value_text

CONNECT_SECONDS = 10
Take = Callable[[pa.Table], None]
"""Is given each batch of a result, and at least one. It raises to stop the query."""

_BATCH_CELLS = 100_000


class Session:
    """One connection, used by one thread for one piece of work. Unless `writing`, it can only read."""

    guards: ClassVar[bool] = True
    """Whether the server itself refuses a session that is not `writing` any change."""
    types_text: ClassVar[bool] = True
    """Whether text is text for good, or may hold numbers and dates as it does in a CSV file."""
    tables_query: ClassVar[str] = ""
    """Gives the schema, or nothing for the default one, and the name of each table and view."""

    connection: Any
    """Of the Python database API."""

    def __init__(self, address: Address, secrets: Secrets, writing: bool) -> None:
        raise NotImplementedError

    def fetch(self, query: str, take: Take) -> None:
        cursor = self.connection.cursor()
        cursor.execute(query)
        fetch_rows(cursor, take)

    def tables(self) -> list[TableName]:
        batches: list[pa.Table] = []
        self.fetch(self.tables_query, batches.append)
        schemas, names = stacked(batches).columns
        return list(map(TableName, (each or "" for each in schemas.to_pylist()), names.to_pylist()))

    def create_table(self, name: str, query: str) -> None:
        """Every system refuses this statement where the name is taken."""
        self.connection.cursor().execute(f"CREATE TABLE {name} AS {query}")
        self.connection.commit()

    def interrupt(self) -> None:
        """Stop the statement on the server. Called from another thread, perhaps more than once."""

    def close(self) -> None:
        """Whatever was not committed is rolled back."""
        self.connection.close()

    @staticmethod
    def reason(error: Exception) -> str:
        return str(error)

    @staticmethod
    def wants_password(error: Exception) -> bool:
        return False

    @staticmethod
    def is_lost(error: Exception) -> bool:
        return isinstance(error, OSError)


def fetch_rows(
    cursor: Any, take: Take, array: Callable[[int, Sequence[Any]], pa.Array] | None = None
) -> None:
    """From a cursor that has run its query. `array` makes the column at a place from its values."""
    names = [each[0] for each in cursor.description]
    size = max(_BATCH_CELLS // len(names), 100)
    take(pa.Table.from_arrays([pa.nulls(0)] * len(names), names))
    while rows := cursor.fetchmany(size):
        columns = enumerate(zip(*rows, strict=True))
        take(pa.Table.from_arrays([array(*each) if array else array_of(each[1]) for each in columns], names))


def array_of(values: Sequence[Any]) -> pa.Array:
    """Values of mixed types, and of types that Arrow lacks, become text."""
    try:
        array = pa.array(values)
        if not (pa.types.is_binary(array.type) or isinstance(array.type, pa.BaseExtensionType)):
            return array
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    return pa.array(map(value_text, values), pa.string())


def stacked(batches: Sequence[pa.Table]) -> pa.Table:
    """A later batch may have wider types. Names may repeat."""
    columns = [_joined([batch.column(place) for batch in batches]) for place in range(batches[0].num_columns)]
    return pa.Table.from_arrays(columns, batches[0].column_names)


def _joined(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    try:
        return pa.concat_tables([pa.table({"": each}) for each in parts], promote_options="permissive")[0]
    except pa.ArrowException:
        return pa.chunked_array([pa.array(map(value_text, each.to_pylist()), pa.string()) for each in parts])
