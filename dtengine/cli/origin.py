"""Where a command's rows come from: a file, or a table or query in a database."""

import re
import sys
from dataclasses import dataclass
from getpass import getpass
from pathlib import Path
from typing import Annotated

import typer

from dtengine.cli.groups import Group
from dtengine.cli.options import Reading
from dtengine.cli.output import harmless, tell
from dtengine.data.database import passwords
from dtengine.data.database.address import file_system, is_like_url, is_url, parse_url
from dtengine.data.notes import listed
from dtengine.data.steps.sources import DatabaseSource, FileSource
from dtengine.errors import DataError
from dtengine.threads import cached_property


@dataclass(frozen=True)
class OriginOptions:
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="A table: CSV, a workbook, Parquet and more, or a database's URL."
        ),
    ]
    reading: Reading
    table_name: Annotated[
        str | None, typer.Option("--table", metavar="NAME", help="The database's table or view.")
    ] = None
    query: Annotated[
        str | None, typer.Option("--query", metavar="SQL", help="A query to run on the database.")
    ] = None

    @cached_property
    def path(self) -> Path:
        """The file that is read, which no output may replace."""
        if is_url(self.file) and (address := parse_url(self.file)[0]).is_file:
            return Path(address.database)
        return Path(self.file)

    @cached_property
    def source(self) -> FileSource | DatabaseSource:
        given = [each for each in (self.table_name, self.query) if each is not None]
        if not (is_url(self.file) or file_system(self.file)):
            if given:
                raise DataError("--table and --query are for a database. Give its URL, or leave them out.")
            return FileSource(self.path, options=self.reading)
        if len(given) > 1:
            raise DataError("Give either --table or --query. Remove one of them.")
        url = passwords.without_secrets(self.file)
        return DatabaseSource(url, given[0] if given else _only_table(url), self.reading)


Origin = Annotated[OriginOptions, Group(OriginOptions)]


def _only_table(url: str) -> str:
    from dtengine.data.database.connection import Database

    if len(tables := Database.at(url).tables()) == 1:
        return str(tables[0])
    raise DataError(f"Choose the rows with --table or --query. Its tables are: {listed(tables) or 'none'}.")


def without_secrets(argument: str) -> str:
    """Done to each argument before anything else, so that no message can repeat a password."""
    if re.match(r"\s*(https?|sc|spark)://", argument):
        return argument
    return passwords.without_secrets(argument) if is_like_url(argument) else argument


def ask_for_password(error: passwords.PasswordError) -> bool:
    """False if there is nobody to ask, or they give none."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    tell(error.args[0])
    try:
        password = getpass(f"Password for {harmless(str(error.address))}: ")
    except (EOFError, KeyboardInterrupt):
        return False
    passwords.hold(error.address, {"password": password})
    return bool(password)
