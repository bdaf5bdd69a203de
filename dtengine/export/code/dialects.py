"""How each database spells names and values. Quick to import."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from typing import Any, Literal

from dtengine.errors import DataError, suggestion

_BACKSLASHED = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The patterns take one expression each, in whichever type the column is stored."""

    title: str
    name_quotes: tuple[str, str] = ('"', '"')
    strings: Literal["standard", "postgresql", "sqlserver", "backslash", "mysql", "oracle"] = "standard"
    as_text: str = "CAST({} AS VARCHAR)"
    as_number: str = "NULLIF(CAST({} AS DOUBLE), 'NaN')"
    as_moment: str = "CAST({} AS TIMESTAMP)"
    """Makes a date or a time comparable."""
    as_written: str = ""
    """The same for text that may end in an offset, if `as_moment` would not drop that."""
    has_offset: str
    shifted: str
    """A time that has an offset, on the clock that is {1} seconds ahead of UTC."""
    type_name: str = ""
    as_time: str
    as_duration: str = "{}"
    """Both give seconds."""
    without_zeros: str = "REGEXP_REPLACE({}, '[.]0+$', '')"
    joint: str = "||"
    """Empty if texts are joined by CONCAT."""
    substring: str = "SUBSTRING"
    given_moment: str = ""
    """A time that the query spells out, if `as_moment` cannot read one."""
    moment: str = ""
    """A time to return, if `as_moment` does not give one."""
    from_seconds: str
    truths: tuple[str, str] = ("FALSE", "TRUE")
    marks_floats: bool = True
    """Whether 0.1 would be a fixed-point decimal, which rounds and overflows, unless written 0.1e0."""
    deepest: int = 7
    """Blocks within blocks. SQL Server allows ten levels of CASE, and SQLite's parser not many more."""
    longest: int = 1_000_000_000
    """The characters that a query may have."""
    longest_list: int | None = None
    null_text: str | None = None
    """The literal that is taken for NULL."""
    escapes_names: bool = False
    unfit_in_aliases: str = "\0"
    longest_alias: int = 128
    """In bytes."""
    lateral: str = ""
    """Joins one value to each row of a table, as `lateral_node`. Without it the value is added in a subquery,
    and the database must refuse a table that has a column of the same name.
    """
    lateral_node: str = "leaf.node"

    def name(self, text: str) -> str:
        opening, closing = self.name_quotes
        if self.escapes_names:
            return opening + _checked(text).translate(str.maketrans(_BACKSLASHED | {"`": "\\`"})) + closing
        if self.title == "Spark" and "${" in text:
            raise DataError(f"Spark would take the name “{text}” for a variable. Rename it.")
        if self.title == "Oracle" and re.search('["&]', text):
            raise DataError(f"Oracle cannot take the quote or ampersand in the name “{text}”. Rename it.")
        return opening + _checked(text).replace(closing, closing * 2) + closing

    def bare(self, text: str) -> str:
        """A column without its table. In double quotes, SQLite would take an absent one for a string."""
        return (replace(self, name_quotes=("`", "`")) if self.title == "SQLite" else self).name(text)

    def aliases(self, wanted: list[str], taken: list[str]) -> list[str]:
        """Names for new columns, which differ from each other and from the `taken` ones in more than case."""
        seen, names = {each.casefold() for each in taken}, []
        for each in wanted:
            for repeat in count(1):
                ending = f" ({repeat})" if repeat > 1 else ""
                start = each.encode()[: self.longest_alias - len(ending)].decode(errors="ignore")
                name = re.sub(self.unfit_in_aliases, "_", start + ending)
                if name.casefold() not in seen:
                    break
            seen.add(name.casefold())
            # Unquoted, a name can be used in any case, as Snowflake and Oracle users expect.
            names.append(name if re.fullmatch("[a-z0-9_]+", name) else self.name(name))
        return names

    def glued(self, texts: list[str]) -> str:
        return f" {self.joint} ".join(texts) if self.joint else f"CONCAT({', '.join(texts)})"

    def literal(self, value: Any) -> str:
        if isinstance(value, bool):
            return self.truths[value]
        if isinstance(value, str):
            return self._string(_checked(value))
        if isinstance(value, datetime):
            return (self.given_moment or self.as_moment).format(f"'{value.isoformat(' ')}'")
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
        if self.strings == "mysql":
            # What a backslash means depends on sql_mode.
            return f"_utf8mb4 X'{text.encode().hex()}'" if "\\" in text else f"_utf8mb4'{doubled}'"
        if self.strings == "oracle":
            # Its tools take & for a variable, and a line with a slash for the end of the statement.
            doubled = re.sub("[&\r\n]", lambda found: f"' || CHR({ord(found[0])}) || '", doubled)
        return f"'{doubled}'"


def _checked(text: str) -> str:
    if "\0" in text:
        raise DataError(f"SQL cannot hold the null character in {text!r}. Rename that column or value.")
    return text


_ENDS_IN_OFFSET = "':.*[-+Z]'"
_AT_UTC = "CAST({0} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' + INTERVAL '{1} seconds'"
_HOURS_TO_SECONDS = (
    "ABS(CAST({1} AS INTEGER)) * 3600 + CAST(substr({0}, instr({0}, ':') + 1, 2) AS INTEGER) * 60"
    " + CAST(substr({0}, instr({0}, ':') + 4) AS REAL)"
)

_LATERAL = "\nCROSS JOIN LATERAL (SELECT\n  {} AS node) leaf"
_MYSQL_AS_WRITTEN = "CAST(REGEXP_SUBSTR(CAST({0} AS CHAR), '^[0-9-]+([ T][0-9:.]+)?') AS DATETIME(6))"
_MYSQL_OFFSET = (
    "COALESCE(TIME_TO_SEC(100 * CAST(RPAD(REPLACE("
    "REGEXP_SUBSTR(SUBSTRING(CAST({0} AS CHAR), 12), '[-+][0-9:]+$'), ':', ''), 5, '0') AS SIGNED)), 0)"
)

DIALECTS = {
    "sqlite": Dialect(
        title="SQLite",
        as_text="CAST({} AS TEXT)",
        # A cast alone would read a word, such as N/A, as 0.
        as_number="CASE WHEN {0} = CAST({0} AS REAL) THEN CAST({0} AS REAL) END",
        as_moment="julianday({})",
        as_written="julianday(substr({0}, 1, 14 + instr(replace(substr({0}, 16), '-', '+') || '+', '+')))",
        has_offset="{} GLOB '*:*[-+Z]*'",
        shifted="julianday({0}, '{1} seconds')",
        as_time="("
        + _HOURS_TO_SECONDS.format("{0}", "substr(NULLIF({0}, ''), max(instr({0}, ':') - 2, 1))")
        + ")",
        as_duration="CASE WHEN instr({0}, ':') THEN (1 - 2 * ({0} LIKE '-%')) * ("
        + _HOURS_TO_SECONDS.format("{0}", "{0}")
        + ") ELSE CAST(NULLIF({0}, '') AS REAL) END",
        without_zeros="CASE WHEN RTRIM({0}, '0') LIKE '%_.' THEN RTRIM(RTRIM({0}, '0'), '.') ELSE {0} END",
        moment="datetime({})",
        from_seconds="datetime(ROUND({}), 'unixepoch')",
        truths=("0", "1"),
        marks_floats=False,
        deepest=4,
        lateral=",\n  json_each({}) leaf",
        lateral_node="leaf.value",
    ),
    "postgresql": Dialect(
        title="PostgreSQL",
        strings="postgresql",
        as_text="CAST({} AS TEXT)",
        as_number="NULLIF(CAST({} AS FLOAT8), 'NaN')",
        has_offset=f"CAST({{}} AS TEXT) ~ {_ENDS_IN_OFFSET}",
        shifted=_AT_UTC,
        type_name="CAST(pg_typeof({}) AS TEXT)",
        as_time="EXTRACT(EPOCH FROM CAST({} AS TIME))",
        as_duration="EXTRACT(EPOCH FROM CAST(CAST({} AS TEXT) AS INTERVAL))",
        from_seconds="TIMESTAMP '1970-01-01' + ROUND({}) * INTERVAL '1 second'",
        marks_floats=False,
        longest_alias=63,
        lateral=_LATERAL,
    ),
    "duckdb": Dialect(
        title="DuckDB",
        has_offset=f"regexp_matches(CAST({{}} AS VARCHAR), {_ENDS_IN_OFFSET})",
        shifted=_AT_UTC,
        type_name="typeof({})",
        as_time="epoch(CAST({} AS TIME))",
        as_duration="COALESCE(TRY_CAST({0} AS DOUBLE), epoch(CAST(CAST({0} AS VARCHAR) AS INTERVAL)))",
        from_seconds="make_timestamp(CAST(ROUND({}) AS BIGINT) * 1000000)",
        lateral=_LATERAL,
    ),
    "mysql": Dialect(
        title="MySQL",
        name_quotes=("`", "`"),
        strings="mysql",
        as_text="CAST({} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        as_number="CASE WHEN CHAR_LENGTH({0}) > 0 THEN CAST({0} AS DOUBLE) END",
        as_moment="CAST({} AS DATETIME(6))",
        as_written=_MYSQL_AS_WRITTEN,
        has_offset=f"CAST({{}} AS CHAR) REGEXP {_ENDS_IN_OFFSET}",
        shifted=f"({_MYSQL_AS_WRITTEN} + INTERVAL ({{1}} - {_MYSQL_OFFSET}) SECOND)",
        as_time="TIME_TO_SEC(CAST({} AS TIME(6)))",
        as_duration="CASE WHEN {0} LIKE '%:%' THEN TIME_TO_SEC({0}) "
        "WHEN CHAR_LENGTH({0}) > 0 THEN CAST({0} AS DOUBLE) END",
        joint="",
        from_seconds="TIMESTAMP '1970-01-01 00:00:00' + INTERVAL ROUND({}) SECOND",
        longest=16_000_000,  # MariaDB's default packet.
        unfit_in_aliases="[\0\U00010000-\U0010ffff]",
        longest_alias=64,
    ),
    "oracle": Dialect(
        title="Oracle",
        strings="oracle",
        as_text="TO_CHAR({})",
        as_number="NANVL(CAST({} AS BINARY_DOUBLE), NULL)",
        given_moment="TO_TIMESTAMP({}, 'YYYY-MM-DD HH24:MI:SS.FF')",
        has_offset="DUMP({}) LIKE 'Typ=181 %'",
        shifted="SYS_EXTRACT_UTC(CAST({0} AS TIMESTAMP WITH TIME ZONE)) + NUMTODSINTERVAL({1}, 'SECOND')",
        as_time="TO_NUMBER(TO_CHAR({}, 'SSSSS'))",
        substring="SUBSTR",
        from_seconds="CAST(DATE '1970-01-01' + ROUND({}) / 86400 AS TIMESTAMP)",
        truths=("0", "1"),
        longest_list=1_000,
        null_text="''",
        unfit_in_aliases='[\0"&]',
    ),
    "sqlserver": Dialect(
        title="SQL Server",
        name_quotes=("[", "]"),
        strings="sqlserver",
        as_text="CAST({} AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2",
        as_number="CAST({} AS FLOAT)",
        as_moment="CAST({} AS DATETIME2)",
        has_offset="CAST({} AS NVARCHAR(40)) LIKE '%:%[-+Z]%'",
        shifted="DATEADD(second, {1}, CAST(SWITCHOFFSET(CAST({0} AS DATETIMEOFFSET), 0) AS DATETIME2))",
        as_time="DATEDIFF(millisecond, CAST('00:00' AS TIME), CAST({} AS TIME)) / 1e3",
        without_zeros="CASE WHEN {0} LIKE '%.0%' AND {0} NOT LIKE '%.%[^0]%' "
        "THEN LEFT({0}, CHARINDEX('.', {0}) - 1) ELSE {0} END",
        joint="+",
        from_seconds="DATEADD(second, CAST(ROUND({0}, 0) AS BIGINT) % 86400, "
        "DATEADD(day, CAST(ROUND({0}, 0) AS BIGINT) / 86400, CAST('1970-01-01' AS DATETIME2)))",
        truths=("0", "1"),
        deepest=4,
        longest=65_536 * 4_096 // 2,  # That many packets of the default size, at two bytes a character.
    ),
    "bigquery": Dialect(
        title="BigQuery",
        name_quotes=("`", "`"),
        escapes_names=True,
        strings="backslash",
        as_text="CAST({} AS STRING)",
        as_number="CAST({} AS FLOAT64)",
        as_moment="CAST({} AS DATETIME)",
        has_offset=f"REGEXP_CONTAINS(CAST({{}} AS STRING), {_ENDS_IN_OFFSET})",
        shifted="DATETIME_ADD(DATETIME(CAST({0} AS TIMESTAMP)), INTERVAL {1} SECOND)",
        as_time="TIME_DIFF(CAST({} AS TIME), TIME '00:00:00', MICROSECOND) / 1e6",
        from_seconds="DATETIME(TIMESTAMP_SECONDS(CAST(ROUND({}) AS INT64)))",
        marks_floats=False,
        longest=1_024_000,
        unfit_in_aliases=r"[^\w &%=+:'<>#|-]",
    ),
    "snowflake": Dialect(
        title="Snowflake",
        strings="backslash",
        as_moment="CAST({} AS TIMESTAMP_NTZ)",
        has_offset=f"REGEXP_INSTR(CAST({{}} AS VARCHAR), {_ENDS_IN_OFFSET}) > 0",
        shifted="DATEADD(second, {1}, CAST(CONVERT_TIMEZONE('UTC', CAST({0} AS TIMESTAMP_TZ)) AS TIMESTAMP_NTZ))",
        as_time="DATEDIFF(microsecond, CAST('00:00:00' AS TIME), CAST({} AS TIME)) / 1e6",
        from_seconds="DATEADD(second, ROUND({}), CAST('1970-01-01' AS TIMESTAMP_NTZ))",
    ),
    "spark": Dialect(
        title="Spark",
        name_quotes=("`", "`"),
        strings="backslash",
        as_text="CAST({} AS STRING)",
        as_moment="CAST({} AS TIMESTAMP_NTZ)",
        has_offset=f"(typeof({{0}}) = 'timestamp' OR CAST({{0}} AS STRING) RLIKE {_ENDS_IN_OFFSET})",
        shifted="TIMESTAMP_NTZ '1970-01-01 00:00:00'"
        " + make_dt_interval(0, 0, 0, 1) * (unix_micros(CAST({0} AS TIMESTAMP)) / 1000000 + {1})",
        as_time="(hour({0}) * 3600 + minute({0}) * 60 + second({0}))",
        from_seconds="TIMESTAMP_NTZ '1970-01-01 00:00:00' + make_dt_interval(0, 0, 0, 1) * ROUND({})",
        unfit_in_aliases=r"\$(?=\{)",
    ),
}
_OTHER_NAMES = {
    "postgres": "postgresql",
    "mariadb": "mysql",
    "tsql": "sqlserver",
    "mssql": "sqlserver",
    "databricks": "spark",
}


def dialect_named(name: str) -> Dialect:
    key = str(name).lower().replace(" ", "").replace("_", "")
    if (found := DIALECTS.get(_OTHER_NAMES.get(key, key))) is None:
        raise DataError(f"There is no SQL dialect “{name}”. {suggestion(key, DIALECTS)}")
    return found
