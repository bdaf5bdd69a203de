"""Terms as SQL. This is DuckDB's, which computes them for us. An export changes what its database spells otherwise."""

import re
from collections.abc import Mapping

from dtengine.data.expressions.terms import Term, Type, Writer

DECIMAL = "^-?[0-9]+([.][0-9]+)?$"
DUCKDB = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "divide": "({} / NULLIF({}, 0))",
    "absolute": "ABS({})",
    **{name: name.upper() + "({})" for name in "floor sqrt ln exp lower upper trim".split()},  # noqa: SIM905
    "power": "POWER({}, {})",
    **{
        name: f"CAST({name.upper()}(make_timestamp(CAST({{}} AS BIGINT) * 1000000)) AS DOUBLE)"
        for name in ("year", "month", "day")
    },
    "length": "CAST(LENGTH({}) AS DOUBLE)",
    "position": "CAST(STRPOS({}, {}) AS DOUBLE)",
    "substring": "SUBSTR({}, CAST({} AS INTEGER), CAST({} AS INTEGER))",
    "replace": "REPLACE({}, {}, {})",
    "concat": "({} || {})",
    "to_text": "CAST(CAST({} AS BIGINT) AS VARCHAR)",
    "to_number": f"TRY_CAST(regexp_extract({{}}, '{DECIMAL}') AS DOUBLE)",
    "equal": "({} = {})",
    "less": "({} < {})",
    "at_most": "({} <= {})",
    "both": "({} AND {})",
    "either": "({} OR {})",
    "negate": "(NOT {})",
    "is_missing": "({} IS NULL)",
    "no_number": "CAST(NULL AS DOUBLE)",
    "no_text": "CAST(NULL AS VARCHAR)",
}


class SqlWriter(Writer):
    """Named values are columns of a chain of WITH queries, each of which reads the one before as t."""

    def __init__(self, patterns: Mapping[str, str] = DUCKDB, prefix: str = "computed_") -> None:
        self._patterns, self._prefix = patterns, prefix
        self._names: dict[str, str] = {}
        self._levels: dict[str, int] = {}

    def column(self, term: Term) -> str:
        return f"t.{term.value}"

    def literal(self, value: float | str) -> str:
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        return repr(value) if "e" in repr(value) else f"{value!r}e0"

    def spell(self, term: Term, parts: list[str]) -> str:
        match term.operation:
            case "column":
                return self.column(term)
            case "constant" if term.value is None:
                return self._patterns["no_text" if term.type is Type.TEXT else "no_number"]
            case "constant":
                return self.literal(term.value)
            case "case":
                whens = (
                    f"WHEN {test} THEN {value}" for test, value in zip(parts[::2], parts[1::2], strict=False)
                )
                last = term.parts[-1]
                otherwise = (
                    "" if last.operation == "constant" and last.value is None else f" ELSE {parts[-1]}"
                )
                return f"CASE {' '.join(whens)}{otherwise} END"
            case "coalesce":
                return f"COALESCE({', '.join(parts)})"
            case "among":
                return f"({parts[0]} IN ({', '.join(parts[1:])}))"
        return self._patterns[term.operation].format(*parts)

    def name(self, term: Term, text: str) -> str:
        if term.type is Type.TRUTH:
            return f"({self.named(f'CASE WHEN {text} THEN 1 WHEN NOT {text} THEN 0 END')} = 1)"
        return self.named(text)

    def named(self, text: str) -> str:
        if text not in self._names:
            name = self._names[text] = f"{self._prefix}{len(self._names) + 1}"
            used = re.findall(rf"t\.({self._prefix}\d+)", text)
            self._levels[name] = 1 + max((self._levels.get(each, 0) for each in used), default=0)
        return f"t.{self._names[text]}"

    def source(self, table: str) -> tuple[str, str]:
        """The WITH clause that adds the named values to the table, and what to select from after it."""
        levels: dict[int, list[str]] = {}
        for text, name in self._names.items():
            levels.setdefault(self._levels[name], []).append(f",\n    {text} AS {name}")
        queries = []
        for level, columns in sorted(levels.items()):
            queries.append(
                f"{self._prefix}step_{level} AS (\n  SELECT t.*{''.join(columns)}\n  FROM {table} t)"
            )
            table = f"{self._prefix}step_{level}"
        return ("WITH " + ",\n".join(queries) + "\n" if queries else ""), table
