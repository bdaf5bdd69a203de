"""SQLite, whose columns have no fixed types."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from dtengine.data.database.address import Address, Secrets
from dtengine.data.database.session import Session, Take, array_of, fetch_rows


class Driver(Session):
    types_text = False
    tables_query = (
        "SELECT '', name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    )

    def __init__(self, address: Address, secrets: Secrets, writing: bool) -> None:
        place = Path(address.database).as_uri() if address.database else "file::memory:"
        # As SQLite wants it, //server/share is written with four slashes.
        place = place if place.startswith(("file:///", "file::")) else place.replace("file://", "file:////")
        self.connection = sqlite3.connect(f"{place}?mode={'rw' if writing else 'ro'}", uri=True)
        self.connection.text_factory = lambda raw: raw.decode(errors="replace")
        self.connection.execute("PRAGMA trusted_schema = OFF")

    def fetch(self, query: str, take: Take) -> None:
        booleans = self._booleans(query)

        def array(place: int, values: Sequence[Any]) -> pa.Array:
            is_boolean = place in booleans and set(values) <= {0, 1, None}
            return array_of(values).cast(pa.bool_()) if is_boolean else array_of(values)

        fetch_rows(self.connection.execute(query), take, array)

    def _booleans(self, query: str) -> set[int]:
        """The places of the columns declared so. Python tells declared types only of a table or a view."""
        self.connection.execute(f"CREATE TEMP VIEW branchwork_result AS {query}")
        columns = self.connection.execute("PRAGMA temp.table_info(branchwork_result)").fetchall()
        self.connection.execute("DROP VIEW temp.branchwork_result")
        return {place for place, _, declared, *_ in columns if declared.upper().startswith("BOOL")}

    def interrupt(self) -> None:
        self.connection.interrupt()
