"""The engines that count for us. A query is written once, and sqlglot spells it for each."""

from dataclasses import dataclass
from functools import cache
from typing import Protocol

import pyarrow as pa
import sqlglot
from sqlglot import exp

from dtengine.export.code.dialects import DIALECTS, Dialect
from dtengine.progress import Progress

HASH_RANGE = 2**62


class Connection(Protocol):
    """A `Database`, or a `Spark`."""

    @property
    def dialect(self) -> str: ...

    def arrow(self, query: str, progress: Progress = ..., most_rows: int | None = ...) -> pa.Table: ...

    def create_table(self, name: str, query: str, progress: Progress = ...) -> object: ...


@dataclass(frozen=True, kw_only=True)
class Engine:
    """The patterns are the few things that sqlglot cannot translate."""

    dialect: str
    spelling: Dialect
    """Of names and values. Nothing else lets a user's text into a query."""
    hashed: str
    """From the values {0} and the seed {1}, a whole number below HASH_RANGE."""
    as_text: str
    """It compares byte by byte, whatever the column's collation."""
    seconds: str
    """Since 1970 or midnight, or in a duration."""
    on_clock: str
    """An instant as the clock of the zone {1} shows it."""

    def sql(self, template: str, **parts: str) -> str:
        """The template is in DuckDB's SQL. Each $name in it stands for a part that is spelled already."""
        return _spelled(template, self.dialect).format(**parts)

    def name(self, text: str) -> str:
        return self.spelling.name(text)

    def value(self, value: str | float) -> str:
        return self.spelling.literal(value)

    def number(self, number: float) -> str:
        """Floating-point, even if it is whole."""
        return self.sql("CAST($digits AS DOUBLE)", digits=self.spelling.real(float(number)))

    def among(self, value: str, known: list[str] | list[float]) -> str:
        listed = ", ".join(map(self.value, known))
        return self.sql("($value IN ($listed))", value=value, listed=listed) if known else "(1 = 0)"

    def first_of(self, cases: list[tuple[str, str]], otherwise: str = "NULL") -> str:
        """The value that goes with the first test that holds."""
        if not cases:
            return otherwise
        tests = [exp.If(this=exp.Var(this=test), true=exp.Var(this=value)) for test, value in cases]
        return exp.Case(ifs=tests, default=exp.Var(this=otherwise)).sql(self.dialect)


@cache
def _spelled(template: str, dialect: str) -> str:
    def as_field(node: exp.Expr) -> exp.Expr:
        return exp.Var(this=f"{{{node.name}}}") if isinstance(node, exp.Placeholder) else node

    return sqlglot.parse_one(template, "duckdb").transform(as_field).sql(dialect)


ENGINES = {
    "duckdb": Engine(
        dialect="duckdb",
        spelling=DIALECTS["duckdb"],
        # The hash of several values only mixes theirs lightly, so it is hashed again.
        hashed="CAST(hash(hash({0}, {1})) >> 2 AS BIGINT)",
        as_text='(CAST({} AS VARCHAR) COLLATE "binary")',
        seconds="epoch({})",
        on_clock="timezone({1}, {0})",
    ),
    "postgres": Engine(
        dialect="postgres",
        spelling=DIALECTS["postgresql"],
        hashed=f"(hashtextextended(CAST(ROW({{0}}, {{1}}) AS TEXT), 0) & {HASH_RANGE - 1})",
        as_text='(CAST({} AS TEXT) COLLATE "C")',
        seconds="CAST(EXTRACT(EPOCH FROM {}) AS FLOAT8)",
        on_clock="timezone({1}, {0})",
    ),
    "spark": Engine(
        dialect="spark",
        spelling=DIALECTS["spark"],
        hashed="shiftrightunsigned(xxhash64({1}, {0}), 2)",
        as_text="(CAST({} AS STRING) COLLATE UTF8_BINARY)",
        seconds="(timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', "
        "CAST({} AS TIMESTAMP_NTZ)) / 1e6)",
        on_clock="convert_timezone('UTC', {1}, TIMESTAMP_NTZ '1970-01-01 00:00:00'"
        " + make_dt_interval(0, 0, 0, 1) * (unix_micros({0}) / 1000000.0))",
    ),
}
