"""A tree as one SELECT, which scores a table where it lives."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from dtengine.data.kinds import Kind
from dtengine.data.matching import TRUTHS
from dtengine.data.parse.dates import SERIAL, serial_seconds
from dtengine.data.parse.zones import SEVERAL
from dtengine.data.text import SECONDS_PER_DAY
from dtengine.errors import DataError, LimitError, suggestion
from dtengine.export.code.dialects import DIALECTS, OTHER_NAMES, Dialect
from dtengine.export.code.logic import TIE, Check, Factor, Joined, Logic, Test
from dtengine.export.code.sources import Source
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_LONGEST_CHAIN = 50
"""Databases parse a + b + c … into a tree as deep as the chain is long, and limit that depth."""


def sql_query(
    tree: Tree, progress: Progress, dialect: str = "sqlite", table: str | Sequence[str] = "cases"
) -> str:
    """`table` is a name, in which dots part the schema from the table, or a list of those parts."""
    key = str(dialect).lower().replace(" ", "").replace("_", "")
    if (chosen := DIALECTS.get(OTHER_NAMES.get(key, key))) is None:
        raise DataError(f"There is no SQL dialect “{dialect}”. {suggestion(key, DIALECTS)}")
    parts = table.split(".") if isinstance(table, str) else table
    if not (isinstance(parts, list | tuple) and parts and all(isinstance(p, str) and p for p in parts)):
        raise DataError(f"“{table}” is not the name of a table. Give one such as cases, or sales.cases.")
    query = _Query(tree, chosen).text(".".join(map(chosen.name, parts)), progress)
    if len(query) > chosen.longest:
        raise LimitError(
            f"The query has {len(query):,} characters, and {chosen.title} takes {chosen.longest:,}. Grow a tree "
            "with fewer leaves, merge the categories of its widest columns, or score an extract as a file."
        )
    return query


class _Query:
    def __init__(self, tree: Tree, dialect: Dialect) -> None:
        self._tree, self._dialect, self._logic = tree, dialect, Logic(tree)
        self._columns = {name: _Column(source, dialect) for name, source in self._logic.sources.items()}

    def text(self, table: str, progress: Progress) -> str:
        if not self._logic.blends:
            return f"SELECT t.*,\n  {self._case(progress)} AS prediction\nFROM {table} AS t\n"
        # Only rows with a missing value pay for the sum over all leaves.
        is_partial = self._test(
            Joined("or", tuple(Check(s, "missing") for s in self._logic.sources.values()))
        )
        sums, columns = self._sums(progress.part(0, 0.7)), ""
        if not self._tree.classes:
            is_date = self._tree.target.attribute.kind is Kind.DATE
            blended = self._dialect.from_seconds.format(f"({sums[0]})") if is_date else sums[0]
        else:
            columns = "".join(
                f",\n  CASE WHEN {is_partial} THEN\n    {each}\n  END AS tree_score_{code + 1}"
                for code, each in sums.items()
            )
            blended, table = self._best_class(list(sums)), f"(SELECT t.*{columns}\nFROM {table} AS t)"
        whole = self._case(progress.part(0.7, 1))
        prediction = f"CASE WHEN {is_partial} THEN\n    {blended}\n  ELSE {whole} END"
        return f"SELECT t.*,\n  {prediction} AS prediction\nFROM {table} AS t\n"

    def _case(self, progress: Progress) -> str:
        answers = self._tree.target.values(self._tree.decisions).tolist()
        if len(self._tree) == 1:
            return self._answer(answers[0])
        lines = ["CASE"]
        for depth, test, node in self._logic.clauses(progress, self._dialect.deepest):
            indent = "  " * (depth + 1)
            outcome = self._answer(answers[node]) if self._tree.shape.is_leaf[node] else "CASE"
            if test:
                lines.append(f"{indent}  WHEN {self._test(test)} THEN {outcome}")
            else:
                lines += [f"{indent}  ELSE {outcome}", f"{indent}END"]
        return "\n".join(lines)

    def _sums(self, progress: Progress) -> dict[int, str]:
        """For each class that any leaf gives a score to, or for the mean."""
        figures, terms = self._tree.votes, dict[int, list[str]]()
        for leaf, factors in self._logic.leaf_factors(progress):
            share = " * ".join(map(self._factor, factors))
            for code, figure in enumerate(figures[leaf].tolist()):
                if figure or not (code or terms):
                    terms.setdefault(code, []).append(f"{self._dialect.real(figure)} * {share}")
        return {code: _chain("\n    + ", terms[code]) for code in sorted(terms)}

    def _factor(self, factor: Factor) -> str:
        missing = (
            f"{self._test(Check(factor.source, 'missing'))} THEN {self._dialect.literal(factor.if_missing)}"
        )
        return f"CASE WHEN {self._test(factor.test)} THEN 1 WHEN {missing} ELSE 0 END"

    def _best_class(self, codes: list[int]) -> str:
        def clauses() -> Iterator[str]:
            for place, code in enumerate(codes[:-1], 1):
                beats = [f"t.tree_score_{code + 1} + {TIE} >= t.tree_score_{c + 1}" for c in codes[place:]]
                yield f"WHEN {_chain(' AND ', beats)} THEN {answers[code]}\n    "

        answers = [self._answer(each) for each in self._tree.classes]
        return f"CASE {''.join(clauses())}ELSE {answers[codes[-1]]} END" if codes[1:] else answers[codes[0]]

    def _answer(self, value: Any) -> str:
        if isinstance(value, datetime) and self._dialect.moment:
            return self._dialect.moment.format(f"'{value}'")
        return self._dialect.real(value) if isinstance(value, float) else self._dialect.literal(value)

    def _test(self, test: Test) -> str:
        if isinstance(test, Joined):
            parts = [f"({self._test(p)})" if isinstance(p, Joined) else self._test(p) for p in test.parts]
            return _chain(f" {test.operator.upper()} ", parts) or "1 = 0"
        return self._columns[test.source.name].check(test)


class _Column:
    """Tests on one column. The query cannot know the column's type, so they hold for each that it may have."""

    def __init__(self, source: Source, dialect: Dialect) -> None:
        self._source, self._dialect = source, dialect
        # Without the table's name, SQLite takes an absent column for a string.
        self._stored = f"t.{dialect.name(source.name)}"
        self._as_text = dialect.as_text.format(self._stored)
        self._marks = self._literals(source.missing)
        self._is_flag = bool(source.cuts) and set(source.cuts) <= {0, 0.5}

    def check(self, check: Check) -> str:
        value = self._comparable([*check.values, *self._source.missing])
        if check.operator != "in" and len(self._marks) > 1:
            value = f"CASE WHEN {_comparison(value, 'not in', self._marks)} THEN {value} END"
        elif check.operator != "in" and self._marks:
            value = f"NULLIF({value}, {self._marks[0]})"
        if not check.values:
            return f"{value} IS {'NULL' if check.operator == 'missing' else 'NOT NULL'}"
        return _comparison(value, check.operator, self._literals(check.values))

    def _comparable(self, others: Sequence[Any]) -> str:
        match self._source.kind:
            case Kind.NUMBER:
                return self._number()
            case Kind.DATE:
                return self._date(others)
            case Kind.TIME:
                return self._dialect.as_time.format(self._stored)
            case Kind.DURATION:
                return self._dialect.as_duration.format(self._stored)
        value = f"TRIM({self._as_text})" if self._source.trims else self._as_text
        value = self._dialect.without_zeros.format(value) if self._source.drops_zeros else value
        return f"LOWER({value})" if self._source.lowers else value

    def _number(self) -> str:
        """Codes may be stored as text, and ones and zeros as truth values."""
        if not (self._is_flag or self._source.codes):
            return self._dialect.as_number.format(self._stored)
        truths = "".join(f" WHEN '{word}' THEN {digit}" for word, digit in TRUTHS.items())
        # PostgreSQL refuses a cast from BOOLEAN to a number even in a branch that is not taken.
        value = self._as_text if self._dialect.type_name else self._stored
        number = self._dialect.as_number.format(value)
        return f"CASE LOWER(TRIM({self._as_text})){truths} WHEN '' THEN NULL ELSE {number} END"

    def _date(self, others: Sequence[datetime]) -> str:
        dialect, stored, spelling = self._dialect, self._stored, self._source.attribute.spelling
        if digits := self._from_digits():
            dated = dialect.as_moment.format(self._as_text)
            return f"CASE WHEN {self._as_text} LIKE '%-%' THEN {dated} ELSE {dialect.as_moment.format(digits)} END"
        if spelling.zone == SEVERAL and dialect.type_name:
            # Such a type has lost each row's own clock. The cast of this message stops the query with it.
            message = "'Store these times as text, with their offsets: '"
            stored = (
                f"CASE WHEN LOWER({dialect.type_name.format(stored)}) = 'timestamp with time zone' "
                f"THEN {message} || {self._as_text} ELSE {self._as_text} END"
            )
        written = (dialect.as_written or dialect.as_moment).format(stored)
        if not (offsets := self._source.offsets_near(others)):
            return written
        in_utc = dialect.shifted.format(stored, 0)
        later = "".join(
            f" WHEN {in_utc} >= {dialect.literal(start)} THEN {dialect.shifted.format(stored, offset)}"
            for start, offset in reversed(offsets[1:])
        )
        first = dialect.shifted.format(stored, offsets[0][1])
        return f"CASE WHEN NOT ({dialect.has_offset.format(stored)}) THEN {written}{later} ELSE {first} END"

    def _from_digits(self) -> str:
        """The date, if the training file held it as a number such as 45322, 2024 or 20240131."""
        dialect, spelling = self._dialect, self._source.attribute.spelling
        if spelling.date_format == SERIAL:
            days, start = dialect.as_number.format(self._as_text), int(serial_seconds(0, spelling.from_1904))
            return dialect.from_seconds.format(f"({days} * {SECONDS_PER_DAY} - {-start})")
        year, month, day = (f"SUBSTRING({self._as_text}, {at}, {n})" for at, n in ((1, 4), (5, 2), (7, 2)))
        parts = {"%Y": [year, "'-01-01'"], "%Y%m%d": [year, "'-'", month, "'-'", day]}
        return f" {dialect.joint} ".join(parts.get(spelling.date_format, []))

    def _literals(self, values: Sequence[Any]) -> list[str]:
        source, literal = self._source, self._dialect.literal

        def spelled(text: str) -> str:
            if source.lowers and not text.isascii():
                # Databases differ on the lower case of other letters, so each applies its own to both sides.
                return f"LOWER({literal(text)})"
            return literal(text.lower() if source.lowers else text)

        literals = map(spelled, map(source.key, values)) if source.kind.coded else map(literal, values)
        return list(dict.fromkeys(literals))


def _comparison(value: str, operator: str, literals: list[str]) -> str:
    if len(literals) > 1:
        return f"{value} {operator.upper()} ({', '.join(literals)})"
    sign = {"in": "=", "not in": "<>"}.get(operator, operator)
    return f"{value} {sign} {literals[0]}"


def _chain(joint: str, parts: list[str]) -> str:
    while len(parts) > _LONGEST_CHAIN:
        starts = range(0, len(parts), _LONGEST_CHAIN)
        parts = [f"({joint.join(parts[start : start + _LONGEST_CHAIN])})" for start in starts]
    return joint.join(parts)
