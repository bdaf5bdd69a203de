"""Where a command's rows come from: a file, or a table or query in a database."""

import re
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from getpass import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from dtengine.cli.groups import Group
from dtengine.cli.options import Reading
from dtengine.cli.output import harmless, tell, tell_notes
from dtengine.data.database import passwords
from dtengine.data.database.address import file_system, is_like_url, is_url, parse_url
from dtengine.data.notes import listed
from dtengine.data.steps.sources import DatabaseSource, FileSource
from dtengine.errors import DataError
from dtengine.large.projects.placing import connected, here_or_there
from dtengine.progress import Progress
from dtengine.threads import cached_property

if TYPE_CHECKING:
    from dtengine.large.table import LargeTable

Result = TypeVar("Result")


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
    in_place: Annotated[
        bool,
        typer.Option("--in-place", help="Count the rows where they are. Default: if too many to read."),
    ] = False
    sample_rows: Annotated[
        int | None, typer.Option(metavar="N", help="Leave the rows in place, and grow trees on so many.")
    ] = None

    @cached_property
    def path(self) -> Path:
        """The file that is read, which no output may replace."""
        if is_url(self.file) and not self._is_spark and (address := parse_url(self.file)[0]).is_file:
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

    def read_or_leave(self, read: Callable[[], Result], progress: Progress) -> "Result | LargeTable":
        """What `read` makes of the rows, unless they are to stay in place or are too many for it."""
        if self._is_spark:
            from dtengine.large.connecting import connect

            options = {name: value for name, value in asdict(self.reading).items() if value is not None}
            rows = self.table_name or self.query
            return connect(self.file, rows, sample_rows=self.sample_rows, progress=progress, **options)
        if self.in_place or self.sample_rows is not None:
            return connected(self.source, progress, self.sample_rows)
        return here_or_there(
            self.source, lambda _: read(), progress, reads_all_that_fit=True, on_leaving=_tell_left
        )

    @property
    def _is_spark(self) -> bool:
        return self.file.startswith(("spark://", "sc://"))


Origin = Annotated[OriginOptions, Group(OriginOptions)]


def _tell_left(large: "LargeTable") -> None:
    tell_notes([f"The rows are too many to read, so all {len(large):,} stay where they are."])


def _only_table(url: str) -> str:
    from dtengine.data.database.connection import Database

    if len(tables := Database.at(url).tables()) == 1:
        return str(tables[0])
    raise DataError(f"Choose the rows with --table or --query. Its tables are: {listed(tables) or 'none'}.")


def without_secrets(argument: str) -> str:
    """Done to each argument before anything else, so that no message can repeat a password."""
    may_hold_one = is_like_url(argument) and re.search("[@=]", argument)
    if not may_hold_one or re.match(r"\s*(https?|sc|spark)://", argument):
        return argument
    return passwords.without_secrets(argument)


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
