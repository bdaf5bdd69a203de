"""Computed columns in each database's SQL."""

from collections.abc import Callable

from dtengine.data.expressions.sql import DUCKDB, SqlWriter
from dtengine.data.expressions.terms import Term, Type
from dtengine.data.kinds import Kind
from dtengine.data.matching import label_texts
from dtengine.export.code.computed import cannot_carry, term_of
from dtengine.export.code.dialects import Dialect
from dtengine.export.code.sources import Source

_LONGEST_INLINE = 200_000
_PARTS = {"year": "%Y", "month": "%m", "day": "%d"}
_OF_TEXT = ("length", "position", "substring", "concat", "to_text", "to_number")
"""Databases differ on these in small ways, so they are written only for those that the tests run."""
_OWN = {
    "DuckDB": {"seconds": "FLOOR(epoch({}))", **DUCKDB},
    "SQLite": {
        "seconds": "FLOOR(ROUND(({} - 2440587.5) * 86400000) / 1000)",
        **{part: f"CAST(strftime('{code}', {{}}, 'unixepoch') AS REAL)" for part, code in _PARTS.items()},
        **{name: DUCKDB[name] for name in ("substring", "concat")},
        "length": "CAST(LENGTH({}) AS REAL)",
        "position": "CAST(INSTR({}, {}) AS REAL)",
        "to_text": "CAST(CAST({} AS INTEGER) AS TEXT)",
        "to_number": "CASE WHEN ({0} GLOB '[0-9]*' OR {0} GLOB '-[0-9]*') AND {0} GLOB '*[0-9]' "
        "AND SUBSTR({0}, 2) NOT GLOB '*[^0-9.]*' AND {0} NOT GLOB '*.*.*' THEN CAST({0} AS REAL) END",
    },
    "PostgreSQL": {
        "seconds": "FLOOR(CAST(EXTRACT(EPOCH FROM {}) AS FLOAT8))",
        **{
            part: f"CAST(EXTRACT({part.upper()} FROM TIMESTAMP '1970-01-01' + {{}} * INTERVAL '1 second') AS FLOAT8)"
            for part in _PARTS
        },
        **{name: DUCKDB[name] for name in ("substring", "concat", "to_text", "no_text")},
        "length": "CAST(LENGTH({}) AS FLOAT8)",
        "position": "CAST(STRPOS({}, {}) AS FLOAT8)",
        "to_number": "CAST(SUBSTRING({} FROM '^(-?[0-9]+([.][0-9]+)?)$') AS FLOAT8)",
        "number": "CAST({} AS FLOAT8)",
        "no_number": "CAST(NULL AS FLOAT8)",
    },
    "MySQL": {"seconds": "(TIMESTAMPDIFF(SECOND, '1970-01-01', {}) * 1e0)"},
    "Oracle": {
        "seconds": "ROUND((CAST({} AS DATE) - DATE '1970-01-01') * 86400)",
        "number": "CAST({} AS BINARY_DOUBLE)",
    },
    "SQL Server": {
        "seconds": "CAST(DATEDIFF_BIG(second, '1970-01-01', {}) AS FLOAT)",
        "ln": "LOG({})",
        "no_text": "CAST(NULL AS NVARCHAR(MAX))",
    },
    "BigQuery": {"seconds": "CAST(UNIX_SECONDS(TIMESTAMP({})) AS FLOAT64)"},
    "Snowflake": {"seconds": "CAST(DATE_PART(epoch_second, {}) AS DOUBLE)", "number": "CAST({} AS DOUBLE)"},
    "Spark": {"seconds": "CAST(timestampdiff(SECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', {}) AS DOUBLE)"},
}


def _patterns(dialect: Dialect) -> dict[str, str]:
    """ "seconds" makes a date a number, and "number" makes a constant or a count a floating-point one."""
    moment = dialect.from_seconds.format("{0}")
    form = "{0}({1})" if dialect.title == "SQL Server" else "EXTRACT({0} FROM {1})"
    usual = {name: pattern for name, pattern in DUCKDB.items() if name not in _OF_TEXT}
    usual |= {part: form.format(part.upper(), moment) for part in _PARTS}
    usual |= {"no_number": dialect.as_number.format("NULL"), "no_text": dialect.as_text.format("NULL")}
    return usual | {"number": "{}"} | _OWN[dialect.title]


class ExportWriter(SqlWriter):
    """`read` gives a stored column's value. Where there can be no WITH, as in a WHERE, it writes all inline."""

    def __init__(self, dialect: Dialect, read: Callable[[Source], str], is_inline: bool) -> None:
        super().__init__(_patterns(dialect))
        self._dialect, self._read, self._is_inline = dialect, read, is_inline

    def value_of(self, source: Source) -> str:
        self._attribute, term = source.attribute, term_of(source)
        texts = [
            *(x for x in term.values_of("constant") if isinstance(x, str)),
            *label_texts(source.attribute.labels),
        ]
        self._letters = sorted({letter for text in texts for letter in text.lower() if not letter.isascii()})
        return self.name(term, self.write(term))

    def column(self, term: Term) -> str:
        value, kind = self._read(term.value), term.value.kind
        if kind in (Kind.DATE, Kind.TIME, Kind.DURATION):
            value = self._patterns["seconds" if kind is Kind.DATE else "number"].format(value)
        return self.name(term, value)

    def literal(self, value: float | str) -> str:
        if isinstance(value, str):
            return self._dialect.literal(value)
        return self._patterns["number"].format(self._dialect.real(value))

    def spell(self, term: Term, parts: list[str]) -> str:
        if term.operation in _OF_TEXT and term.operation not in self._patterns:
            raise cannot_carry(
                self._dialect.title, self._attribute, "it takes text apart or puts it together"
            )
        if sum(map(len, parts)) > _LONGEST_INLINE:
            raise cannot_carry("A WHERE clause", self._attribute, "it is too long")
        text = super().spell(term, parts)
        return self._recased(term, text) if term.operation in ("lower", "upper") else text

    def name(self, term: Term, text: str) -> str:
        return text if self._is_inline else super().name(term, text)

    def _recased(self, term: Term, text: str) -> str:
        """These two may know the case of A to Z only, so they are told of the other letters that matter."""
        pairs = [
            (each.upper(), each) for each in self._letters if len(each.upper()) == 1 and each.upper() != each
        ]
        pairs = [pair[::-1] for pair in pairs] if term.operation == "upper" else pairs
        if pairs and self._dialect.title == "PostgreSQL":
            old, new = (self.literal("".join(each)) for each in zip(*pairs, strict=True))
            return f"TRANSLATE({text}, {old}, {new})"
        for count, (old, new) in enumerate(pairs if self._dialect.title == "SQLite" else []):
            earlier = text if count % self.deepest else self.name(Term("", Type.TEXT), text)
            text = f"REPLACE({earlier}, {self.literal(old)}, {self.literal(new)})"
        return text
