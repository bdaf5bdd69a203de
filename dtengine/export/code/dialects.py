"""How each database spells names and values. Quick to import."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from dtengine.errors import DataError

_BACKSLASHED = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The patterns take one expression each."""

    title: str
    name_quotes: tuple[str, str] = ('"', '"')
    strings: Literal["standard", "postgresql", "sqlserver", "backslash"] = "standard"
    as_text: str = "CAST({} AS VARCHAR)"
    as_moment: str = "CAST({} AS TIMESTAMP)"
    """Makes a date or a time comparable."""
    moment: str = ""
    """A time to return, if `as_moment` does not give one."""
    from_seconds: str
    truths: tuple[str, str] = ("FALSE", "TRUE")
    marks_floats: bool = True
    """Whether 0.1 would be a fixed-point decimal, which rounds and overflows, unless written 0.1e0."""
    deepest: int = 7
    """Blocks within blocks. SQL Server allows ten levels of CASE, and SQLite's parser not many more."""
    escapes_names: bool = False

    def name(self, text: str) -> str:
        opening, closing = self.name_quotes
        if self.escapes_names:
            return opening + _checked(text).translate(str.maketrans(_BACKSLASHED | {"`": "\\`"})) + closing
        if self.title == "Spark" and "${" in text:
            raise DataError(f"Spark would take the name “{text}” for a variable. Rename it.")
        return opening + _checked(text).replace(closing, closing * 2) + closing

    def literal(self, value: Any) -> str:
        if isinstance(value, bool):
            return self.truths[value]
        if isinstance(value, str):
            return self._string(_checked(value))
        if isinstance(value, datetime):
            return self.as_moment.format(f"'{value.isoformat(' ')}'")
        if isinstance(value, int) or (value.is_integer() and abs(value) < 2**31):
            return str(int(value))
        return self.real(value)

    def real(self, number: float) -> str:
        text = repr(number)
        if self.title == "SQLite" and len(text) > 16:
            # Older versions round twice in reading a long number. More digits make that harmless.
            text = f"{number:#.18g}"
        return f"{text}e0" if self.marks_floats and "e" not in text else text

    def _string(self, text: str) -> str:
        doubled = text.replace("'", "''")
        if self.strings == "backslash":
            escaped = text.translate(str.maketrans(_BACKSLASHED | {"'": "\\'"}))
            return "'" + escaped.replace("${", "\\u0024{") + "'"
        if self.strings == "postgresql" and "\\" in text:
            # An E string reads the same whatever standard_conforming_strings is.
            return "E'" + doubled.replace("\\", "\\\\") + "'"
        if self.strings == "sqlserver":
            # Its tools end a batch at a line that says GO, even within a string.
            return "N'" + re.sub("[\r\n]", lambda found: f"' + NCHAR({ord(found[0])}) + N'", doubled) + "'"
        return f"'{doubled}'"


def _checked(text: str) -> str:
    if "\0" in text:
        raise DataError(f"SQL cannot hold the null character in {text!r}. Rename that column or value.")
    return text


DIALECTS = {
    "sqlite": Dialect(
        title="SQLite",
        as_text="CAST({} AS TEXT)",
        as_moment="julianday({})",
        moment="datetime({})",
        from_seconds="datetime(ROUND({}), 'unixepoch')",
        truths=("0", "1"),
        marks_floats=False,
    ),
    "postgresql": Dialect(
        title="PostgreSQL",
        strings="postgresql",
        as_text="CAST({} AS TEXT)",
        from_seconds="TIMESTAMP '1970-01-01' + ROUND({}) * INTERVAL '1 second'",
        marks_floats=False,
    ),
    "duckdb": Dialect(title="DuckDB", from_seconds="make_timestamp(CAST(ROUND({}) AS BIGINT) * 1000000)"),
    "sqlserver": Dialect(
        title="SQL Server",
        name_quotes=("[", "]"),
        strings="sqlserver",
        as_text="CAST({} AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2",
        as_moment="CAST({} AS DATETIME2)",
        from_seconds="DATEADD(second, CAST(ROUND({0}, 0) AS BIGINT) % 86400, "
        "DATEADD(day, CAST(ROUND({0}, 0) AS BIGINT) / 86400, CAST('1970-01-01' AS DATETIME2)))",
        truths=("0", "1"),
    ),
    "bigquery": Dialect(
        title="BigQuery",
        name_quotes=("`", "`"),
        escapes_names=True,
        strings="backslash",
        as_text="CAST({} AS STRING)",
        as_moment="CAST({} AS DATETIME)",
        from_seconds="DATETIME(TIMESTAMP_SECONDS(CAST(ROUND({}) AS INT64)))",
        marks_floats=False,
    ),
    "snowflake": Dialect(
        title="Snowflake",
        strings="backslash",
        as_moment="CAST({} AS TIMESTAMP_NTZ)",
        from_seconds="DATEADD(second, ROUND({}), CAST('1970-01-01' AS TIMESTAMP_NTZ))",
    ),
    "spark": Dialect(
        title="Spark",
        name_quotes=("`", "`"),
        strings="backslash",
        as_text="CAST({} AS STRING)",
        as_moment="CAST({} AS TIMESTAMP_NTZ)",
        from_seconds="TIMESTAMP_NTZ '1970-01-01 00:00:00' + make_dt_interval(0, 0, 0, 1) * ROUND({})",
    ),
}
OTHER_NAMES = {"postgres": "postgresql", "tsql": "sqlserver", "mssql": "sqlserver", "databricks": "spark"}
