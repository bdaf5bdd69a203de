import sqlite3
from contextlib import closing
from types import SimpleNamespace

import duckdb
import pytest


@pytest.fixture(params=["sqlite", "duckdb", "postgresql", "mariadb"])
def system(request, tmp_path):
    """A database of each kind: its `url`, and `run` for a script that may write."""
    if request.param in ("postgresql", "mariadb"):
        server = request.getfixturevalue(f"{request.param}_server")
        server.run("DROP TABLE IF EXISTS orders; DROP TABLE IF EXISTS scores")
        return SimpleNamespace(name=request.param, url=server.url, run=server.run)
    path = tmp_path / "my shop #1.db"

    def run(script):
        with closing((sqlite3 if request.param == "sqlite" else duckdb).connect(path)) as connection:
            rows = [connection.execute(each).fetchall() for each in script.split(";")]
            connection.commit()
            return rows[-1]

    run("CREATE TABLE other (x int)")
    return SimpleNamespace(name=request.param, url=f"{request.param}:///{path}", run=run)


@pytest.fixture(params=["postgresql", "mariadb"])
def server(request):
    return request.getfixturevalue(f"{request.param}_server")
