"""Throwaway PostgreSQL and MariaDB servers on loopback, each with one user who needs a password."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from dtengine.data.database import passwords

PASSWORD = "s3cret-Zebra"


@dataclass(frozen=True)
class Server:
    scheme: str
    port: int
    database: str

    @property
    def bare_url(self):
        return f"{self.scheme}://test@127.0.0.1:{self.port}/{self.database}"

    @property
    def url(self):
        return self.bare_url.replace("@", f":{PASSWORD}@")

    def connect(self):
        """The driver's own connection, which may write."""
        login = {"user": "test", "password": PASSWORD, "host": "127.0.0.1", "port": self.port}
        if self.scheme == "postgresql":
            import pg8000.native

            return pg8000.native.Connection(**login, database=self.database)
        import pymysql

        several = pymysql.constants.CLIENT.MULTI_STATEMENTS
        return pymysql.connect(**login, database=self.database, client_flag=several, autocommit=True)

    def run(self, script):
        """The rows of its last statement."""
        with self.connect() as connection:
            if self.scheme == "postgresql":
                return [tuple(row) for row in connection.run(script) or ()]
            with connection.cursor() as cursor:
                cursor.execute(script)
                rows = cursor.fetchall()
                while cursor.nextset():
                    rows = cursor.fetchall()
                return list(rows)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(autouse=True)
def _no_passwords():
    passwords._held.clear()


@pytest.fixture
def keyring(monkeypatch):
    """A dictionary that stands in for the system's."""
    import keyring

    held = {}
    monkeypatch.setattr(keyring, "get_keyring", object)
    monkeypatch.setattr(keyring, "get_password", lambda _, name: held.get(name))
    monkeypatch.setattr(keyring, "set_password", lambda _, name, secret: held.update({name: secret}))
    monkeypatch.setattr(keyring, "delete_password", lambda _, name: held.pop(name))
    return held


@pytest.fixture(scope="session")
def postgresql_server():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found or os.name == "nt":
        pytest.skip("PostgreSQL is not installed")
    programs, port = Path(found).resolve().parent, free_port()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True, timeout=120)

        login = ["--auth=scram-sha-256", "--username=test", "--pwfile=password"]
        run("initdb", "--no-sync", *login, "--encoding=UTF8", "--locale=C")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off -c jit=off -c TimeZone=UTC"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", options)
        try:
            yield Server("postgresql", port, "postgres")
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="session")
def mariadb_server():
    program = shutil.which("mariadbd") or shutil.which("mariadbd", path="/usr/sbin")
    if not program or os.name == "nt":
        pytest.skip("MariaDB is not installed")
    import pymysql

    server = Server("mysql", free_port(), "scoring")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        options = [
            "--no-defaults",
            f"--datadir={folder}/data",
            "--skip-innodb",
            "--default-storage-engine=Aria",
        ]
        options += ["--user=root"] * (os.geteuid() == 0)
        subprocess.run(["mariadb-install-db", *options, "--skip-test-db"], check=True, capture_output=True)
        # Its default collation ignores case and accents, which our queries must not.
        Path(folder, "start.sql").write_text(
            "CREATE DATABASE scoring CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO test@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )
        options += [f"--init-file={folder}/start.sql", f"--socket={folder}/socket", "--skip-name-resolve"]
        options += ["--bind-address=127.0.0.1", f"--port={server.port}"]
        with subprocess.Popen([program, *options], stderr=subprocess.DEVNULL) as process:
            try:
                while True:
                    assert process.poll() is None, "MariaDB did not start"
                    with suppress(pymysql.OperationalError):
                        server.run("SELECT 1")
                        break
                    time.sleep(0.05)
                yield server
            finally:
                process.kill()


@pytest.fixture(scope="session")
def postgresql(postgresql_server):
    """A connection of pg8000's."""
    with postgresql_server.connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def mariadb(mariadb_server):
    """A cursor of PyMySQL's."""
    with mariadb_server.connect() as connection, connection.cursor() as cursor:
        yield cursor
