"""DuckDB, on a file of its own or on Parquet and CSV files. It loads no extension, so it reaches no URL."""

import re
import tempfile

import duckdb
import pyarrow as pa
from sqlglot import exp

from dtengine.data.database.address import Address, Secrets
from dtengine.data.database.session import Session, Take
from dtengine.data.limits import usable_memory
from dtengine.threads import thread_count

_BATCH_ROWS = 1 << 17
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
            path, mode = exp.convert(address.database).sql("duckdb"), "READ_WRITE" if writing else "READ_ONLY"
            self.connection.execute(f"ATTACH {path} (TYPE duckdb, {mode})")
            (name,) = self.connection.execute(
                "SELECT database_name FROM duckdb_databases() WHERE path > ''"
            ).fetchone()
            self.connection.execute(f"USE {exp.to_identifier(name, quoted=True).sql('duckdb')}")
        self.connection.execute("SET enable_progress_bar = false; SET lock_configuration = true")

    def fetch(self, query: str, take: Take) -> None:
        reader = self.connection.sql(query).to_arrow_reader(_BATCH_ROWS)
        take(reader.schema.empty_table())
        for batch in reader:
            take(pa.Table.from_batches([batch]))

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
