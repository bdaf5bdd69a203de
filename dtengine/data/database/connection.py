"""A database that can be asked for rows."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Generic, TypeVar

import pyarrow as pa
from sqlglot import Dialect

from dtengine.data import limits
from dtengine.data.database import passwords
from dtengine.data.database.address import Address, file_system, parse_url
from dtengine.data.database.queries import TableName, name_parts, single_query
from dtengine.data.database.session import Session, stacked
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.columns import type_columns
from dtengine.data.read.formats.parquet import typed_cells
from dtengine.data.read.options import ReadOptions
from dtengine.data.table import Table
from dtengine.errors import Cancelled, DataError, LimitError, suggestion
from dtengine.files import PathLike
from dtengine.progress import SILENT, Progress

Result = TypeVar("Result")

_POLL_SECONDS = 0.05
_STOP_SECONDS = 3
_REASON_LENGTH = 400
_AS_STORED = ReadOptions()


class ConnectionLost(DataError):
    """The server cannot be reached, or stopped answering. The same call may work later."""


@dataclass(frozen=True)
class Database:
    """Each call opens a connection of its own and closes it. So threads can share a Database, nothing is
    held open or locked between calls, and a lost connection fails only the call that it was lost in.
    """

    address: Address

    @classmethod
    def at(cls, url: PathLike, password: str | None = None) -> "Database":
        """From a URL, or the path of an SQLite or DuckDB file. Nothing is connected to yet."""
        address, secrets = parse_url(url)
        passwords.hold(address, secrets | ({"password": password} if password else {}))
        return cls(address)

    @property
    def dialect(self) -> str:
        """In sqlglot, where "" is standard SQL."""
        if system := self.address.system:
            return system.dialect
        name = self.address.system_name.removeprefix("aws")
        return name if Dialect.get(name) else ""

    def tables(self, progress: Progress = SILENT) -> list[TableName]:
        """With the views. Those of the default schema come first."""
        found = self._run(lambda session: session.tables(), progress)
        return sorted(found, key=lambda each: (each.schema.casefold(), each.name.casefold()))

    def query_of(self, rows: str, progress: Progress = SILENT) -> str:
        """For what a user typed, a table's name or a query: a checked query that can stand in brackets."""
        if not isinstance(rows, str):
            raise DataError(f"Expected the name of a table or a query, not {type(rows).__name__}.")
        text = rows.strip()
        parts = name_parts(text)
        try:
            if not parts:
                return single_query(text, self.dialect, self._driver().guards)
        except DataError:
            # A table's name may have spaces in it.
            if not text or ";" in text or text not in map(str, self.tables(progress)):
                raise
        return f"SELECT * FROM {self._find(text, parts or [text], progress).sql(self.dialect)}"

    def arrow(self, query: str, progress: Progress = SILENT, most_rows: int | None = None) -> pa.Table:
        """The result of a query of our own, or one from `query_of`. Past `most_rows` the query is stopped."""
        batches: list[pa.Table] = []
        rows = 0

        def take(batch: pa.Table) -> None:
            nonlocal rows
            progress.check()
            batches.append(batch)
            rows += len(batch)
            if most_rows is not None and rows >= most_rows:
                raise _Enough
            limits.check_shape(rows, batch.num_columns)

        with suppress(_Enough):
            self._run(lambda session: session.fetch(query, take), progress)
        return stacked(batches).slice(0, most_rows)

    def table(self, query: str, progress: Progress = SILENT, name: str = "") -> Table:
        return self.typed(self.arrow(query, progress.part(0, 0.8)), progress.part(0.8, 1), name)

    def typed(
        self, result: pa.Table, progress: Progress = SILENT, name: str = "", options: ReadOptions = _AS_STORED
    ) -> Table:
        """A result as a Parquet file of it would be read. SQLite's text is read as a CSV file's is."""
        cells = typed_cells(result, pa.schema([]))
        if not self._driver().types_text:
            cells = Cells([Field(each.cells, each.name) if each.words else each for each in cells.fields])
        columns, notes = type_columns(cells, options, progress)
        return Table(tuple(columns), name=name, notes=tuple(notes))

    def create_table(self, name: str, query: str, progress: Progress = SILENT) -> TableName:
        """The only way to write: a new table with the result of a query. No table is ever replaced."""
        parts = name_parts(name.strip()) or [name.strip()]
        if len(parts) > 2 or not parts[-1]:
            raise DataError("Name the new table as table or as schema.table.")
        new = TableName(*["", *parts][-2:])
        if str(new).casefold() in (str(each).casefold() for each in self.tables(progress)):
            raise DataError(
                f"There is already a table named “{new}”, and it is not replaced. Choose a new name."
            )
        self._run(lambda session: session.create_table(new.sql(self.dialect), query), progress, writing=True)
        return new

    def _find(self, typed: str, parts: list[str], progress: Progress) -> TableName:
        """As it is typed, else without its quotes, else in any case, else in any one schema."""
        tables, wanted = self.tables(progress), ".".join(parts)
        for is_meant in (
            lambda each: str(each) == typed,
            lambda each: str(each) == wanted,
            lambda each: str(each).casefold() == wanted.casefold(),
            lambda each: each.name.casefold() == wanted.casefold(),
        ):
            if len(found := list(filter(is_meant, tables))) == 1:
                return found[0]
        # The list leaves out the name of the default schema.
        if len(parts) == 2:
            for each in tables:
                if not each.schema and each.name.casefold() == parts[1].casefold():
                    return TableName(parts[0], each.name)
        hint = suggestion(wanted, map(str, tables)) if tables else "It has none that you may read."
        raise DataError(f"There is no table named “{wanted}” in {self.address.name}. {hint}")

    def _driver(self) -> type[Session]:
        address, system = self.address, self.address.system
        unknown = [name for name, _ in address.options if not system or name not in system.options]
        if system and not unknown:
            return import_module(f"dtengine.data.database.drivers.{system.dialect}").Driver
        if system and "+" not in address.scheme:
            raise DataError(
                f"The URL has an option that {system.title} lacks. It takes {', '.join(system.options)}."
            )
        return import_module("dtengine.data.database.drivers.alchemy").Driver

    def _run(self, work: Callable[[Session], Result], progress: Progress, writing: bool = False) -> Result:
        progress.check()
        path = self.address.database
        if self.address.is_file and path and file_system(path) != self.address.system_name:
            cause = "is not a database of that kind" if Path(path).exists() else "is not there"
            raise DataError(f"The file “{path}” {cause}. Check the URL, which is like sqlite:///shop.db.")
        return _Call(self.address, self._driver(), work, writing).result(progress)


class _Enough(Cancelled):
    """As many rows have come as were wanted."""


class _Call(threading.Thread, Generic[Result]):
    """Drivers block, so the work has a thread of its own while the caller watches for a request to stop."""

    def __init__(
        self, address: Address, driver: type[Session], work: Callable[[Session], Result], writing: bool
    ) -> None:
        super().__init__(name="database", daemon=True)
        self._address, self._driver, self._work, self._writing = address, driver, work, writing
        self._session: Session | None = None
        self._failure: Exception | None = None
        self._unwanted = False

    def result(self, progress: Progress) -> Result:
        self.start()
        try:
            while self.is_alive():
                self.join(_POLL_SECONDS)
                progress.check()
        except BaseException:  # Ctrl+C too.
            self._unwanted = True
            stopper = threading.Thread(target=self._interrupt, daemon=True)
            stopper.start()
            stopper.join(_STOP_SECONDS)
            raise
        if self._failure:
            raise self._failure
        return self._result

    def run(self) -> None:
        secrets = passwords.secrets_of(self._address)
        try:
            self._session = self._driver(self._address, secrets, self._writing)
            if not self._unwanted:
                self._result = self._work(self._session)
        except (DataError, Cancelled) as error:
            self._failure = error
        except Exception as error:  # Each driver has its own. None is passed on, as it may hold a password.
            self._failure = self._explained(error, passwords.scrubbed(self._driver.reason(error), secrets))
        if self._session:
            with suppress(Exception):
                self._session.close()

    def _interrupt(self) -> None:
        """Again and again, since the server ignores a request that comes between two statements."""
        while self.is_alive():
            if self._session:
                try:
                    self._session.interrupt()
                except Exception:  # It has just closed, or the server is gone.
                    return
            self.join(10 * _POLL_SECONDS)

    def _explained(self, error: Exception, reason: str) -> DataError:
        name, reason = self._address.name, " ".join(reason.split())[:_REASON_LENGTH].rstrip(".")
        if isinstance(error, MemoryError):
            return LimitError("Memory ran out. Close other programs, or ask for fewer rows or columns.")
        if self._session is None:
            if self._driver.wants_password(error):
                given = "did not accept the user and" if passwords.secrets_of(self._address) else "needs a"
                return passwords.PasswordError(f"The database {name} {given} password.", self._address)
            way_out = "Close it in other programs" if self._address.is_file else "Check the address"
            return ConnectionLost(f"Cannot connect to {name}: {reason}. {way_out}, and try again.")
        if self._driver.is_lost(error):
            return ConnectionLost(f"The connection to {name} was lost. Check the network, and try again.")
        return DataError(f"The query failed on {name}: {reason}.")
