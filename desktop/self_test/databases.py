"""Checks that each database's driver loads and runs."""

import socket
import sqlite3
from contextlib import closing
from importlib.metadata import entry_points
from pathlib import Path

import duckdb

from desktop.self_test.failure import require
from dtengine.data.database import passwords
from dtengine.data.database.address import SYSTEMS, Address
from dtengine.data.database.connection import ConnectionLost, Database
from dtengine.data.database.reading import read_sql


def use_driver(system: str, folder: Path) -> None:
    if SYSTEMS[system].port:
        _be_turned_away(system)
        return
    path = folder / f"shop.{system}"
    with closing(sqlite3.connect(path) if system == "sqlite" else duckdb.connect(path)) as connection:
        connection.execute("CREATE TABLE orders AS SELECT 2.5 AS price, 'café' AS item")
    rows = read_sql(path, "orders").to_frame().to_numpy().tolist()
    require(rows == [[2.5, "café"]], f"The rows were read as {rows}.")


def _be_turned_away(system: str) -> None:
    """From a port of our own on which nothing listens, since there is no server to try."""
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        address = Address(system, "shop", "127.0.0.1", own.getsockname()[1], "ann")
        passwords.hold(address, {"password": "none at all"})  # or the user's keyring would be asked
        try:
            Database(address).tables()
        except ConnectionLost as error:
            require("module" not in str(error), str(error))
        else:
            require(False, "Tables were listed where there is no server.")


def find_keyrings() -> None:
    found = [each.load() for each in entry_points(group="keyring.backends")]
    require(found, "The keyring's backends are not listed.")
