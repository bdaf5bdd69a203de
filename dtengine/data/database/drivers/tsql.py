"""SQL Server, through pymssql. It has no read-only transaction, so each one is rolled back."""

import select
import threading

import pymssql
import sqlglot
from sqlglot import exp

from dtengine.data.database.address import Address, Secrets
from dtengine.data.database.session import CONNECT_SECONDS, Session
from dtengine.errors import Cancelled

_LOGIN_FAILED = "18456"
_own = threading.local()


def _wait(socket: int) -> None:
    """pymssql calls this while the server works. No other thread may touch its connection to stop that."""
    if stop := getattr(_own, "stop", None):
        while not select.select([socket], [], [], 0.1)[0]:
            if stop.is_set():
                raise Cancelled  # The session then closes, on which the server ends the query.


pymssql.set_wait_callback(_wait)


class Driver(Session):
    guards = False
    tables_query = "SELECT nullif(TABLE_SCHEMA, schema_name()), TABLE_NAME FROM INFORMATION_SCHEMA.TABLES"

    def __init__(self, address: Address, secrets: Secrets, writing: bool) -> None:
        self._stop = _own.stop = threading.Event()
        # With no user, Windows signs in as whoever is at the computer.
        self.connection = pymssql.connect(
            server=address.host or "localhost",
            port=str(address.port or 1433),
            user=address.user or None,
            password=secrets.get("password"),
            database=address.database,
            encryption=dict(address.options).get("encryption", "require"),
            login_timeout=CONNECT_SECONDS,
            appname="Branchwork",
            autocommit=True,  # pymssql's own rollback on closing would wait for the query to end.
        )
        self.connection.cursor().execute("BEGIN TRANSACTION")

    def create_table(self, name: str, query: str) -> None:
        table = exp.to_table(name, dialect="tsql")
        create = exp.Create(this=table, kind="TABLE", expression=sqlglot.parse_one(query, "tsql"))
        self.connection.cursor().execute(create.sql("tsql"))
        self.connection.cursor().execute("COMMIT")

    def interrupt(self) -> None:
        self._stop.set()

    @staticmethod
    def reason(error: Exception) -> str:
        last: object = error
        while parts := getattr(last, "args", last if isinstance(last, tuple) else ()):
            last = parts[-1]
        text = last.decode(errors="replace") if isinstance(last, bytes) else str(last)
        said, _, rest = text.partition("DB-Lib error message")
        return said or rest.partition("\n")[2].partition("DB-Lib error message")[0] or text

    @staticmethod
    def wants_password(error: Exception) -> bool:
        return _LOGIN_FAILED in str(error)

    @staticmethod
    def is_lost(error: Exception) -> bool:
        return any(
            each in str(error) for each in ("DBPROCESS is dead", "Unexpected EOF", "the server failed")
        )
