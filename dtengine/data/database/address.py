"""Where a database is, as a URL of SQLAlchemy's form with its secrets taken out. Quick to import."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode

from dtengine.errors import DataError
from dtengine.files import PathLike, expanded

Secrets = dict[str, str]
"""The password under "password", and whatever else the URL's options held that is as secret."""


@dataclass(frozen=True)
class System:
    title: str
    dialect: str
    """In sqlglot. It is also the name of its module in `drivers`."""
    port: int | None = None
    """The usual one. A database in a file has none."""
    options: tuple[str, ...] = ()
    """Those that may follow the ? of its URL."""


SYSTEMS = {
    "postgresql": System("PostgreSQL", "postgres", 5432, ("sslmode", "sslrootcert", "host")),
    "mysql": System("MySQL or MariaDB", "mysql", 3306, ("ssl_ca", "ssl_disabled", "unix_socket", "charset")),
    "mssql": System("SQL Server", "tsql", 1433, ("encryption",)),
    "sqlite": System("SQLite", "sqlite"),
    "duckdb": System("DuckDB", "duckdb"),
}
FILE_EXTENSIONS = (".db", ".sqlite", ".sqlite3", ".duckdb", ".ddb")

_OTHER_NAMES = {"postgres": "postgresql", "mariadb": "mysql", "sqlserver": "mssql"}
_SCHEME = re.compile(r"\s*(?:jdbc:)?([A-Za-z][\w+]+)://")
_HOST = re.compile(r"(?P<host>\[[^\]@]*\]|[^:@/?;=\s]*)(?::(?P<port>\d{1,5}))?")
_SECRET_OPTION = re.compile(r"pass|pwd|secret|token|key$|credential|odbc_connect|conninfo|dsn", re.IGNORECASE)
_SIGNATURES = {"sqlite": rb"SQLite format 3\x00", "duckdb": rb"(?s).{8}DUCK"}
_FORM = "Write it like postgresql://user@host:5432/database, or sqlite:///shop.db."


@dataclass(frozen=True)
class Address:
    """It never holds a secret, so it can be shown, logged and saved."""

    scheme: str
    database: str = ""
    """Its name on the server, or the path of its file."""
    host: str = ""
    port: int | None = None
    user: str = ""
    options: tuple[tuple[str, str], ...] = ()

    @property
    def system_name(self) -> str:
        name = self.scheme.partition("+")[0]
        return _OTHER_NAMES.get(name, name)

    @property
    def system(self) -> System | None:
        """None for one that is reached through SQLAlchemy."""
        return SYSTEMS.get(self.system_name)

    @property
    def is_file(self) -> bool:
        return self.system is not None and self.system.port is None

    @property
    def name(self) -> str:
        """For a sentence."""
        if self.is_file:
            return Path(self.database).name or self.system_name
        return " on ".join(filter(None, (self.database, self.host))) or self.system_name

    def __str__(self) -> str:
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        port = f":{self.port}" if self.port else ""
        database = self.database if self.is_file else quote(self.database)
        options = f"?{urlencode(self.options, safe='/')}" if self.options else ""
        return f"{self.scheme}://{user}{self.host}{port}/{database}{options}"


def rows_title(address: Address, rows: str) -> str:
    """For a table's name or a query. A query is not quoted, since titles go into reports and files' names."""
    if re.match(r"(?i)\s*(\(|--|/\*|(select|with|from|values|table|(un)?pivot)[\s(*])", rows):
        return f"Query on {address.name}"
    return re.sub(r'["`\[\]]', "", rows.strip())


def is_url(text: object) -> bool:
    return isinstance(text, str) and _SCHEME.match(text) is not None


def is_like_url(text: object) -> bool:
    """Also one that is mistyped, or that Path has taken a slash from, and that has a password in it."""
    return is_url(text) or re.match(r"[\w+]{2,}:[/\\]?[^/\\\s:]*:\S*@", str(text)) is not None


def file_system(path: PathLike) -> str | None:
    """ "sqlite" or "duckdb" if the file's first bytes say so."""
    if not os.path.isfile(expanded(path)):  # noqa: PTH113 (Path's would raise)
        return None
    try:
        with expanded(path).open("rb") as file:
            start = file.read(16)
    except OSError:
        return None
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, start)), None)


def parse_url(url: PathLike) -> tuple[Address, Secrets]:
    """Also takes the path of a database's file. No message quotes the URL, which may hold a password."""
    text = os.fspath(url) if isinstance(url, str | os.PathLike) else ""
    if "\0" in text or not (start := _SCHEME.match(text)):
        if "\0" not in text and (name := file_system(text)):
            return _of_file(name, text), {}
        raise DataError(f"This is neither a database's URL nor an SQLite or DuckDB file. {_FORM}")
    bare, rest = Address(start[1].lower()), text[start.end() :].strip()
    if bare.is_file:
        return _of_file(bare.system_name, re.sub(r"\?\w+=.*", "", rest.removeprefix("/"))), {}
    login, place = _split_login(rest)
    place, _, query = place.partition("?")
    server, _, database = place.partition("/")
    if not (found := _HOST.fullmatch(server)) or int(found["port"] or 0) > 65535:
        raise DataError(f"The URL's server or port cannot be read. {_FORM}")
    if re.search(r"[;&=]", database):
        raise DataError("The URL's options must follow a question mark, as in …/database?sslmode=require.")
    user, _, password = login.partition(":")
    options, secrets = _split_options(query)
    if password:
        secrets["password"] = unquote(password)
    address = replace(
        bare,
        database=unquote(database),
        host=found["host"],
        port=int(found["port"] or 0) or None,
        user=unquote(user) or options.pop("user", ""),
    )
    return replace(address, options=tuple(options.items())), secrets


def _of_file(system: str, path: str) -> Address:
    return Address(system, "" if path in ("", ":memory:") else expanded(path).absolute().as_posix())


def _split_login(rest: str) -> tuple[str, str]:
    """People paste passwords as they are, with @, / and ? in them, and the options may hold an @ too."""
    first = re.match(r"([^/?]*)([^?]*)\??([^=]*)", rest)
    assert first
    authority, path, option = first.groups()
    login, _, server = authority.rpartition("@")
    if _HOST.fullmatch(server) and "@" not in path + option:
        return login, rest[len(authority) - len(server) :]
    for at in re.finditer("@", rest):
        if re.fullmatch(rf"{_HOST.pattern}(/[^?@]*)?(\?[^=@]*(=.*)?)?", rest[at.end() :]):
            return rest[: at.start()], rest[at.end() :]
    raise DataError(f"The URL cannot be read. {_FORM}")


def _split_options(query: str) -> tuple[dict[str, str], Secrets]:
    options: dict[str, str] = {}
    secrets: Secrets = {}
    if not all(re.match(r"[\w.-]+=", each) for each in query.split("&") if each):
        raise DataError("Each of the URL's options must be name=value. In a password, write & as %26.")
    # A + in a password is meant as it stands.
    for name, value in parse_qsl(query.replace("+", "%2B"), keep_blank_values=True):
        if name.lower() in ("password", "passwd", "pwd", "pass"):
            secrets["password"] = value
        elif _SECRET_OPTION.search(name) or re.search(r"(?i)(password|pwd)\s*=", value):
            secrets[name] = value
        else:
            options[name] = value.replace("+", " ")
    return options, secrets
