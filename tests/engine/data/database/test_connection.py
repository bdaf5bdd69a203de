import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest

from dtengine.data.database.connection import ConnectionLost, Database
from dtengine.errors import Cancelled, DataError
from dtengine.progress import Progress

ORDERS = (
    "CREATE TABLE orders (id int, plan text); INSERT INTO orders VALUES (1, 'a:b %s'), (2, NULL), (3, '')"
)
ENDLESS = {
    "sqlite": "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
    "duckdb": "SELECT sum(hash(range)) FROM range(1000000000000)",
    "postgresql": "SELECT pg_sleep(200)",
    "mariadb": "SELECT sleep(200)",
}


def sleepers(server):
    if server.scheme == "postgresql":
        return server.run("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
    return server.run("SELECT id FROM information_schema.processlist WHERE state = 'User sleep'")


def once_asleep(server, action):
    def watch():
        while not (found := sleepers(server)):
            time.sleep(0.02)
        action(found[0][0])

    threading.Thread(target=watch, daemon=True).start()
    return ENDLESS["postgresql" if server.scheme == "postgresql" else "mariadb"]


def test_lists_tables_and_gives_rows(system):
    system.run(ORDERS)
    database = Database.at(system.url)
    assert ("", "orders") in database.tables()
    query = database.query_of("ORDERS")
    assert database.arrow(query).to_pydict() == {"id": [1, 2, 3], "plan": ["a:b %s", None, ""]}
    assert database.arrow("SELECT plan FROM orders").to_pydict() == {"plan": ["a:b %s", None, ""]}
    assert len(database.arrow(query, most_rows=2)) == 2
    assert database.arrow(f"{query} WHERE plan = 'x:y %s'").column_names == ["id", "plan"]
    assert len(database.table(query)) == 3
    with pytest.raises(DataError, match="Did you mean “orders”"):
        database.query_of("order")


def test_the_server_itself_refuses_to_write(system):
    system.run(ORDERS)
    for statement in ("DELETE FROM orders", "DROP TABLE orders"):
        with pytest.raises(DataError):
            Database.at(system.url).arrow(statement)
    assert system.run("SELECT count(*) FROM orders") == [(3,)]


def test_creates_a_table_and_never_replaces_one(system):
    system.run(ORDERS)
    database = Database.at(system.url)
    database.create_table("scores", "SELECT id * 2 AS score FROM orders")
    for taken in ("scores", "Orders"):
        with pytest.raises(DataError, match="not replaced"):
            database.create_table(taken, "SELECT 1 AS x")
    assert system.run("SELECT sum(score) FROM scores") == [(12,)]


def test_cancel_ends_the_work(system):
    progress = Progress()
    threading.Timer(0.2, progress.cancel).start()
    with pytest.raises(Cancelled):
        Database.at(system.url).arrow(ENDLESS[system.name], progress)
    assert "database" not in [each.name for each in threading.enumerate()]


def test_cancel_stops_the_query_on_the_server(server):
    progress = Progress()
    with pytest.raises(Cancelled):
        Database.at(server.url).arrow(once_asleep(server, lambda _: progress.cancel()), progress)
    assert not sleepers(server)


def test_a_lost_connection_fails_only_its_own_call(server):
    kill = "SELECT pg_terminate_backend({})" if server.scheme == "postgresql" else "KILL {}"
    database = Database.at(server.url)
    with pytest.raises(ConnectionLost, match="was lost"):
        database.arrow(once_asleep(server, lambda process: server.run(kill.format(process))))
    assert database.arrow("SELECT 1 AS x").to_pydict() == {"x": [1]}


@pytest.mark.skipif(not shutil.which("openssl"), reason="OpenSSL is not installed")
def test_postgresql_encrypts_and_checks_the_certificate_on_request(postgresql_server):
    server, ((folder,),) = postgresql_server, postgresql_server.run("SHOW data_directory")
    key, certificate = Path(folder, "server.key"), Path(folder, "server.crt")
    made = [
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-keyout",
        key,
        "-out",
        certificate,
    ]
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *made, *names], check=True, capture_output=True)
    shutil.chown(key, Path(folder).owner())

    def turn(state):
        server.run(f"ALTER SYSTEM SET ssl = {state}")
        server.run("SELECT pg_reload_conf()")
        while server.run("SHOW ssl") != [(state,)]:
            time.sleep(0.02)

    def is_encrypted(options):
        query = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        return Database.at(server.url + options).arrow(query)[0][0].as_py()

    turn("on")
    try:
        assert is_encrypted("") and is_encrypted(f"?sslmode=verify-full&sslrootcert={certificate}")
        assert not is_encrypted("?sslmode=disable")
        with pytest.raises(ConnectionLost, match="certificate"):
            is_encrypted("?sslmode=verify-full")
    finally:
        turn("off")
