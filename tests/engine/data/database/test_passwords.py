"""A password reaches the server, and nothing else."""

import random
import socket
import traceback
import zipfile

import pytest

import dtengine as dt
from dtengine.cli import origin
from dtengine.cli.main import main
from dtengine.data.database import passwords
from dtengine.data.database.address import parse_url
from dtengine.data.database.connection import ConnectionLost, Database
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.sources import DatabaseSource
from dtengine.export.code.rebuild import command_line, python_lines
from tests.servers import PASSWORD

LOANS = (
    "DROP TABLE IF EXISTS loans; CREATE TABLE loans (debt int, status varchar(9)); INSERT INTO loans VALUES "
    + (", ".join(f"({n % 20}, '{'bad' if n % 20 > 11 else 'good'}')" for n in range(60)))
)


@pytest.mark.parametrize(
    ("url", "password"),
    [
        ("postgresql://ann:p%40ss@db:5432/shop", "p@ss"),
        ("postgresql://ann:p@ss@db:5432/shop", "p@ss"),
        ("postgresql://ann:a/b?c#d:e@db:5432/shop", "a/b?c#d:e"),
        ("postgresql://ann:12/b@db:5432/shop", "12/b"),
        (" jdbc:postgresql://db:5432/shop?user=ann&password=a+b@c ", "a+b@c"),
        ("postgresql://ann@db:5432/shop?PWD=x", "x"),
    ],
)
def test_a_password_is_taken_out_however_it_is_written(url, password):
    address, secrets = parse_url(url)
    assert (str(address), secrets) == ("postgresql://ann@db:5432/shop", {"password": password})


def test_other_secrets_are_taken_out_too():
    address, secrets = parse_url(
        "odd+driver://db/x?role=a&token=T&odbc_connect=PWD%3DP&extra=pwd%3DQ&api_key=K"
    )
    assert str(address) == "odd+driver://db/x?role=a"
    assert secrets == {"token": "T", "odbc_connect": "PWD=P", "extra": "pwd=Q", "api_key": "K"}


def test_no_part_of_any_password_is_left_in_an_address_or_a_message():
    rng = random.Random(0)
    for _ in range(3000):
        password = "".join(rng.choices(["ZZ", *"@/?#:&;%+ [\\1"], k=rng.randrange(1, 7)))
        url = rng.choice(
            ["mysql://ann:{}@db/shop", "mysql://ann:{}@db:1?a=b", "mysql://ann@db/shop?password={}"]
        )
        try:
            address = parse_url(url.format(password))[0]
        except dt.DataError as error:
            assert "ZZ" not in str(error)
        else:
            assert "ZZ" not in repr(address), password
            assert parse_url(str(address)) == (address, {})


def test_a_wrong_or_absent_password_is_asked_for(server, monkeypatch):
    for url, message in [
        (server.bare_url, "needs a password"),
        (f"{server.bare_url}?password=Wrong1", "did not accept"),
    ]:
        with pytest.raises(passwords.PasswordError, match=message) as caught:
            dt.read_sql(url, "SELECT 1")
        assert "Wrong1" not in "".join(traceback.format_exception(caught.value)) + repr(Database.at(url))
    assert len(dt.read_sql(server.bare_url, "SELECT 1", password=PASSWORD)) == 1
    passwords._held.clear()
    monkeypatch.setenv(passwords.PASSWORD_VARIABLE, PASSWORD)
    assert len(dt.read_sql(server.bare_url, "SELECT 1")) == 1


def test_the_keyring_holds_one_only_on_request(server, keyring):
    database = Database.at(server.url)
    database.tables()
    assert not keyring
    passwords.remember(database.address)
    passwords._held.clear()
    assert len(dt.read_sql(server.bare_url, "SELECT 1")) == 1
    passwords.forget(database.address)
    assert not keyring


@pytest.mark.parametrize("scheme", ["postgresql", "mysql", "mssql"])
def test_a_server_that_is_down(scheme):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionLost, match=r"Cannot connect to shop on 127\.0\.0\.1: \w") as caught:
            dt.read_sql(f"{scheme}://ann:{PASSWORD}@127.0.0.1:{own.getsockname()[1]}/shop", "orders")
    assert PASSWORD not in str(caught.value) and caught.value.__context__ is None


def test_a_project_keeps_its_query_and_runs_it_only_on_request(
    postgresql_server, tmp_path, monkeypatch, capsys
):
    postgresql_server.run(LOANS)
    source, path = DatabaseSource(postgresql_server.url, "SELECT * FROM loans"), tmp_path / "p.branchwork"
    project = dt.Project(Dataset(source.read(), source), "status")
    dt.save_project(project, path)
    with zipfile.ZipFile(path) as saved:
        written = b"".join(map(saved.read, saved.namelist())).decode("latin-1")
    lines = command_line(project.dataset, project.spec) + python_lines(project.dataset, project.spec)
    assert postgresql_server.bare_url in written and lines.count(postgresql_server.bare_url) == 2
    assert PASSWORD not in written + lines + repr(source)
    postgresql_server.run("DELETE FROM loans WHERE debt = 0")
    with monkeypatch.context() as patch:
        patch.delattr(Database, "_run")
        assert len(dt.load_project(path).table) == 60
        assert main(["describe", str(path)]) == 0
    assert len(dt.reconnect(dt.load_project(path)).table) == 57
    assert main(["describe", str(path), "--connect"]) == 0
    assert [line.split(": ")[1] for line in capsys.readouterr().out.splitlines() if " rows, " in line] == [
        "60 rows, 2 columns",
        "57 rows, 2 columns",
    ]


def test_the_command_takes_a_url(system, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    system.run(LOANS)
    assert (
        main(["fit", system.url, "--table", "loans", "--method", "cart", "--no-validate", "-o", "t.json"])
        == 0
    )
    assert main(["predict", "t.json", system.url, "--query", "select debt from loans", "-o", "s.csv"]) == 0
    assert dt.read_table("s.csv").to_frame()["prediction"].value_counts().to_dict() == {"good": 36, "bad": 24}
    assert main(["drift", "t.json", system.url, "--table", "loans"]) == 0
    assert main(["describe", system.url, "--query", "delete from loans"]) == 2
    assert main(["describe", "t.csv", system.url]) == main(["describe", system.url.replace("://", ":/")]) == 2
    said = capsys.readouterr()
    assert "not a query" in said.err and PASSWORD not in said.out + said.err


def test_the_command_asks_at_a_terminal(postgresql_server, monkeypatch):
    asking = ["describe", postgresql_server.bare_url, "--query", "SELECT 1 AS x"]
    assert main(asking) == 2
    answers = ["wrong", PASSWORD]
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr(origin, "getpass", lambda _: answers.pop(0))
    assert main(asking) == 0 and not answers


def test_a_url_is_not_mistaken_for_a_file():
    with pytest.raises(dt.DataError, match="read_sql") as caught:
        dt.read_table(f"mysql://ann:{PASSWORD}@db/shop")
    assert PASSWORD not in str(caught.value)
