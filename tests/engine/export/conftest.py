import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def postgresql():
    """A connection to a throwaway server that listens only on a socket in its own folder."""
    client = pytest.importorskip("pg8000.native")
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found or os.name == "nt":
        pytest.skip("PostgreSQL is not installed")
    programs = Path(found).resolve().parent
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True, timeout=120)

        run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C")
        options = f"-c listen_addresses='' -c fsync=off -c jit=off -p 5432 -k {folder}"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", options)
        try:
            with client.Connection(
                "test", database="postgres", unix_sock=f"{folder}/.s.PGSQL.5432"
            ) as connection:
                yield connection
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="session")
def mariadb():
    """A cursor on a throwaway server that listens only on a socket in its own folder."""
    client = pytest.importorskip("pymysql")
    server = shutil.which("mariadbd") or shutil.which("mariadbd", path="/usr/sbin")
    if not server or os.name == "nt":
        pytest.skip("MariaDB is not installed")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        options = [
            "--skip-grant-tables",
            "--skip-networking",
            "--skip-innodb",
            "--default-storage-engine=Aria",
        ]
        options += [
            f"--datadir={folder}",
            f"--socket={folder}/socket",
            *["--user=root"] * (os.geteuid() == 0),
        ]
        with subprocess.Popen([server, "--no-defaults", *options], stderr=subprocess.DEVNULL) as process:
            try:
                connection = client.connect(
                    unix_socket=f"{folder}/socket",
                    client_flag=client.constants.CLIENT.MULTI_STATEMENTS,
                    defer_connect=True,
                )
                while not connection.open:
                    assert process.poll() is None, "MariaDB did not start"
                    with suppress(client.OperationalError):
                        connection.connect()
                    time.sleep(0.05)
                with connection, connection.cursor() as cursor:
                    # Its default collation ignores case and accents, which the query must not.
                    cursor.execute("CREATE DATABASE scoring CHARACTER SET utf8mb4; USE scoring")
                    yield cursor
            finally:
                process.kill()


@pytest.fixture(scope="session")
def jpmml():
    """JPMML-Evaluator, in a Java process of its own."""
    library = pytest.importorskip("jpmml_evaluator")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    backend = library.make_backend("py4j")
    yield lambda text: library.make_evaluator(text.encode(), backend=backend).verify()
    backend.destroyGateway()
