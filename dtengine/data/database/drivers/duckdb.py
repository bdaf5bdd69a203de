"""DuckDB, on a file of its own or on Parquet and CSV files. It loads no extension, so it reaches no URL."""

import re
import tempfile
from pathlib import Path

import duckdb
import pyarrow as pa
from sqlglot import exp

from dtengine.data.database.address import Address, Secrets
from dtengine.data.database.session import Session, Take
from dtengine.data.limits import usable_memory
from dtengine.threads import thread_count

_BATCH_ROWS = 1 << 17
_RESERVED = ("", "main", "memory", "system", "temp")
_SETTINGS = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
}


class Driver(Session):
    tables_query = """
        SELECT nullif(table_schema, 'main'), table_name FROM information_schema.tables
        WHERE table_catalog = current_database()"""

    def __init__(self, address: Address, secrets: Secrets, writing: bool) -> None:
        # What does not fit in memory spills here, and not beside the user's file.
        self._spill = tempfile.TemporaryDirectory(prefix="branchwork-", ignore_cleanup_errors=True)
        limits = {"memory_limit": f"{usable_memory() // 2}B", "threads": thread_count()}
        settings = {**_SETTINGS, **limits, "temp_directory": self._spill.name}
        self.connection = duckdb.connect(config=settings)  # type: ignore[arg-type]
        if address.database:
            # It keeps its usual name, by which its views may know it, unless DuckDB has a use for that.
            stem = Path(address.database).name.partition(".")[0]
            name = exp.to_identifier(f"{stem}_" if stem.lower() in _RESERVED else stem, quoted=True).sql(
                "duckdb"
            )
            path, mode = exp.convert(address.database).sql("duckdb"), "READ_WRITE" if writing else "READ_ONLY"
            self.connection.execute(f"ATTACH {path} AS {name} (TYPE duckdb, {mode}); USE {name}")
        self.connection.execute("SET enable_progress_bar = false; SET lock_configuration = true")

    def fetch(self, query: str, take: Take) -> None:
        reader = self.connection.sql(query).to_arrow_reader(_BATCH_ROWS)
        take(_with_durations(reader.schema.empty_table()))
        for batch in reader:
            take(_with_durations(pa.Table.from_batches([batch])))

    def create_table(self, name: str, query: str) -> None:
        self.connection.execute(f"CREATE TABLE {name} AS {query}")

    def interrupt(self) -> None:
        self.connection.interrupt()

    def close(self) -> None:
        self.connection.close()
        self._spill.cleanup()

    @staticmethod
    def reason(error: Exception) -> str:
        if re.search(r"INSTALL \w+|requires the extension", str(error)):
            return (
                "It needs an extension of DuckDB or a URL, and neither is fetched. Use files on this computer"
            )
        return str(error).partition("\n\nLINE ")[0]

    @staticmethod
    def is_lost(error: Exception) -> bool:
        return False


def _with_durations(rows: pa.Table) -> pa.Table:
    """In place of intervals. A month is 30 days, as it is to DuckDB."""
    for place, field in enumerate(rows.schema):
        if pa.types.is_interval(field.type):
            lengths = [
                None
                if each is None
                else (30 * each.months + each.days) * 86_400_000_000 + each.nanoseconds // 1000
                for each in rows.column(place).to_pylist()
            ]
            rows = rows.set_column(place, field.name, pa.array(lengths, pa.duration("us")))
    return rows
