"""PostgreSQL, through pg8000. Rows come by COPY and Arrow parses them, which is many times quicker."""

import getpass
import io
import ssl
from contextlib import closing, suppress
from typing import Any

import pg8000.native as pg
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from dtengine.data.database.address import Address, Secrets
from dtengine.data.database.session import CONNECT_SECONDS, Session, Take
from dtengine.errors import DataError

_FIRST_BYTES, _BATCH_BYTES = 1 << 14, 1 << 22
"""Batches start small, so that a preview need not wait for many rows."""
_BOOLEAN, _DATE, _TIME, _TIMESTAMP, _ZONED, _INTERVAL, _NUMERIC, _MONEY = (
    16,
    1082,
    1083,
    1114,
    1184,
    1186,
    1700,
    790,
)
_PARSED = {
    20: pa.int64(),
    21: pa.int64(),
    23: pa.int64(),
    700: pa.float64(),
    701: pa.float64(),
    _BOOLEAN: pa.bool_(),
}
_MOMENTS = {_DATE: pa.date32(), _TIMESTAMP: pa.timestamp("us"), _ZONED: pa.timestamp("us", "UTC")}
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")


class Driver(Session):
    tables_query = """
        SELECT nullif(n.nspname, current_schema()), c.relname
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'v', 'm', 'p', 'f') AND NOT c.relispartition
        AND n.nspname !~ '^(pg_|information_schema$)' AND has_any_column_privilege(c.oid, 'SELECT')"""

    def __init__(self, address: Address, secrets: Secrets, writing: bool) -> None:
        self._login = _login(address, secrets)
        self.connection = pg.Connection(**self._login)
        self.connection._usock.settimeout(None)  # The timeout is for connecting. A query may take long.
        self.connection.run(
            f"BEGIN {'' if writing else 'READ ONLY'}; SET LOCAL client_encoding = 'UTF8';"
            "SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 3;"
            "SET LOCAL standard_conforming_strings = on"
        )
        ((self._process, self._zone),) = self.connection.run(
            "SELECT pg_backend_pid(), current_setting('TimeZone')"
        )

    def fetch(self, query: str, take: Take) -> None:
        # Unlike `run`, this takes one statement only, and leaves colons alone.
        columns = self.connection.execute_unnamed(f"SELECT * FROM ({query}) AS q LIMIT 0").columns
        if not columns:
            raise DataError("The query gives no columns. Name some after SELECT.")
        places = [f"c{place}" for place in range(len(columns))]
        values = ", ".join(_selected(*each) for each in zip(places, columns, strict=True))
        batches = _Batches(columns, self._zone, take)
        copy = f"COPY (SELECT {values} FROM ({query}) AS q({', '.join(places)})) TO STDOUT (FORMAT csv, NULL '\\N')"
        self.connection.execute_unnamed(copy, stream=batches)
        batches.flush()

    def create_table(self, name: str, query: str) -> None:
        self.connection.execute_unnamed(f"CREATE TABLE {name} AS {query}")
        self.connection.run("COMMIT")

    def interrupt(self) -> None:
        with closing(pg.Connection(**self._login)) as other:
            other.run(f"SELECT pg_cancel_backend({self._process:d})")

    @staticmethod
    def reason(error: Exception) -> str:
        if fields := _fields(error):
            return ". ".join(fields[each].rstrip(".") for each in "MH" if each in fields)
        return str(getattr(error.__cause__, "strerror", None) or error.__cause__ or error)

    @staticmethod
    def wants_password(error: Exception) -> bool:
        return _fields(error).get("C") == "28P01"

    @staticmethod
    def is_lost(error: Exception) -> bool:
        return isinstance(error, pg.InterfaceError | OSError) or _fields(error).get("C", "").startswith(
            ("08", "57P")
        )


def _fields(error: Exception) -> dict[str, str]:
    return error.args[0] if error.args and isinstance(error.args[0], dict) else {}


def _login(address: Address, secrets: Secrets) -> dict[str, Any]:
    options, port = dict(address.options), address.port or 5432
    host = options.get("host") or address.host.strip("[]") or "localhost"
    return {
        "user": address.user or getpass.getuser(),
        "password": secrets.get("password", ""),
        "database": address.database or None,
        "ssl_context": _encryption(options.get("sslmode", "prefer"), options.get("sslrootcert")),
        "timeout": CONNECT_SECONDS,
        "application_name": "Branchwork",
        **(
            {"unix_sock": f"{host}/.s.PGSQL.{port}"} if host.startswith("/") else {"host": host, "port": port}
        ),
    }


def _encryption(mode: str, authority: str | None) -> ssl.SSLContext | bool | None:
    if mode not in _SSL_MODES:
        raise DataError(f"The option sslmode takes one of {', '.join(_SSL_MODES)}.")
    if mode.startswith("verify") or (authority and mode == "require"):
        context = ssl.create_default_context(cafile=None if authority == "system" else authority)
        context.check_hostname = mode == "verify-full"
        return context
    return {"disable": False, "require": True}.get(mode)


def _selected(place: str, column: dict[str, Any]) -> str:
    """In a form that Arrow parses. Dates that it cannot hold, such as infinity, are missing."""
    if (kind := column["type_oid"]) in _MOMENTS:
        return f"CASE WHEN {place} BETWEEN '0001-01-02' AND '9999-12-31 23:59:59' THEN {place} END"
    if kind in (_TIME, _INTERVAL):
        return f"(extract(epoch FROM {place}) * 1000000)::bigint"
    return f"{place}::numeric" if kind == _MONEY else place


class _Batches:
    """A stream for COPY, which writes a whole row at a time."""

    def __init__(self, columns: list[dict[str, Any]], zone: str, take: Take) -> None:
        self._names, self._kinds = [each["name"] for each in columns], [each["type_oid"] for each in columns]
        self._zone, self._take, self._rows, self._size = zone, take, bytearray(), _FIRST_BYTES
        types = _PARSED | _MOMENTS | {_TIME: pa.int64(), _INTERVAL: pa.int64()}
        self._schema = pa.schema(
            (str(place), types.get(kind, pa.string())) for place, kind in enumerate(self._kinds)
        )

    def write(self, row: bytes) -> None:
        self._rows += row
        if len(self._rows) > min(self._size, _BATCH_BYTES):
            self._size *= 2
            self.flush()

    def flush(self) -> None:
        rows, self._rows = self._rows, bytearray()
        parsed = self._parsed(rows) if rows else self._schema.empty_table()
        self._take(pa.Table.from_arrays(list(map(self._typed, self._kinds, parsed.columns)), self._names))

    def _parsed(self, rows: bytearray) -> pa.Table:
        return csv.read_csv(
            io.BytesIO(b"\n" + rows),  # A skipped line comes first, or Arrow would drop a byte order mark.
            csv.ReadOptions(
                column_names=self._schema.names, skip_rows=1, block_size=len(rows) + 2, use_threads=False
            ),
            csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=self._schema,
                null_values=["\\N"],
                true_values=["t"],
                false_values=["f"],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )

    def _typed(self, kind: int, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if kind in (_NUMERIC, _MONEY):
            # Whole numbers stay exact, since long identifiers are stored this way.
            are_whole = pc.all(pc.match_substring_regex(cells, r"^-?\d{1,38}$"), min_count=0).as_py()
            return cells.cast(pa.decimal128(38, 0) if are_whole else pa.float64())
        if kind == _ZONED:
            with suppress(pa.ArrowInvalid):  # PostgreSQL knows zones that Arrow does not.
                pc.local_timestamp(pa.array([0], pa.timestamp("us", self._zone)))
                return cells.cast(pa.timestamp("us", self._zone))
        if kind == _TIME:
            return cells.cast(pa.time64("us"))
        return cells.cast(pa.duration("us")) if kind == _INTERVAL else cells
