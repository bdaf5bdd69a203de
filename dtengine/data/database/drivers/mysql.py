"""MySQL and MariaDB, through PyMySQL."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import pyarrow as pa
import pymysql
from pymysql.constants import CR, ER, FIELD_TYPE
from pymysql.cursors import SSCursor

from dtengine.data.database.address import Address, Secrets
from dtengine.data.database.session import CONNECT_SECONDS, Session, Take, array_of, fetch_rows

_DATES = (FIELD_TYPE.DATE, FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP)
_KILLED = 1927  # MariaDB's ER_CONNECTION_KILLED


class Driver(Session):
    tables_query = """
        SELECT nullif(table_schema, database()), table_name FROM information_schema.tables
        WHERE table_schema = database()
        OR table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"""

    def __init__(self, address: Address, secrets: Secrets, writing: bool) -> None:
        options = dict(address.options)
        self._login: dict[str, Any] = {
            "host": address.host.strip("[]") or None,
            "port": address.port or 3306,
            "user": address.user or None,
            "password": secrets.get("password", "").encode(),
            "database": address.database or None,
            "unix_socket": options.get("unix_socket"),
            "ssl_disabled": options.get("ssl_disabled", "").lower() in ("1", "true"),
            "ssl_ca": options.get("ssl_ca"),
            "ssl_verify_identity": "ssl_ca" in options,
            "connect_timeout": CONNECT_SECONDS,
        }
        self.connection = pymysql.connect(**self._login, cursorclass=SSCursor)
        if not writing:
            self.connection.query("SET SESSION TRANSACTION READ ONLY")
            self.connection.begin()

    def fetch(self, query: str, take: Take) -> None:
        cursor = self.connection.cursor()
        cursor.execute(query)
        described = cursor.description
        try:
            fetch_rows(cursor, take, lambda place, values: _array(described[place], values))
        finally:
            # Or the cursor would read all the rows that are left, once it is collected.
            cursor._result.unbuffered_active = False

    def interrupt(self) -> None:
        with pymysql.connect(**self._login) as other:
            other.query(f"KILL QUERY {self.connection.thread_id():d}")

    @staticmethod
    def reason(error: Exception) -> str:
        return str(error.args[-1]) if isinstance(error, pymysql.Error) and error.args else str(error)

    @staticmethod
    def wants_password(error: Exception) -> bool:
        return error.args[:1] == (ER.ACCESS_DENIED_ERROR,)

    @staticmethod
    def is_lost(error: Exception) -> bool:
        codes = (CR.CR_SERVER_GONE_ERROR, CR.CR_SERVER_LOST, ER.SERVER_SHUTDOWN, _KILLED)
        return isinstance(error, OSError) or any(error.args[:1] == (code,) for code in codes)


def _array(described: tuple[Any, ...], values: Sequence[Any]) -> pa.Array:
    _, kind, _, width, *_ = described
    if kind in _DATES:  # 0000-00-00 comes as text.
        values = [None if isinstance(each, str) else each for each in values]
    elif kind == FIELD_TYPE.BIT:
        values = [None if each is None else int.from_bytes(each) for each in values]
    elif kind == FIELD_TYPE.TIME and all(timedelta() <= each < timedelta(1) for each in filter(None, values)):
        return pa.array(values, pa.duration("us")).cast(pa.int64()).cast(pa.time64("us"))
    # BOOLEAN is another name for TINYINT(1).
    if kind in (FIELD_TYPE.TINY, FIELD_TYPE.BIT) and width == 1 and set(values) <= {0, 1, None}:
        return array_of(values).cast(pa.bool_())
    return array_of(values)
