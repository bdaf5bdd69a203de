"""A tree as one SELECT, which scores a table where it lives."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from dtengine.data.kinds import Kind
from dtengine.errors import DataError, suggestion
from dtengine.export.code.blend import TIE, Factor, blends, leaf_factors
from dtengine.export.code.dialects import DIALECTS, OTHER_NAMES, Dialect
from dtengine.export.code.logic import Check, Joined, Logic, Test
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
    return _Query(tree, chosen).text(".".join(map(chosen.name, parts)), progress)


class _Query:
    def __init__(self, tree: Tree, dialect: Dialect) -> None:
        self._tree, self._dialect, self._logic = tree, dialect, Logic(tree)
        self._values = {name: self._value(source) for name, source in self._logic.sources.items()}

    def text(self, table: str, progress: Progress) -> str:
        if not blends(self._tree):
            return f"SELECT t.*,\n  {self._case(progress)} AS prediction\nFROM {table} AS t\n"
        # Only rows with a missing value pay for the sum over all leaves.
        is_partial = self._test(
            Joined("or", tuple(Check(s, "missing") for s in self._logic.sources.values()))
        )
        sums, columns = self._sums(progress.part(0, 0.7)), ""
        if self._tree.target.is_numeric:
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
        for leaf, factors in leaf_factors(self._logic, progress):
            share = " * ".join(map(self._factor, factors))
            for code, figure in enumerate(figures[leaf].tolist()):
                if figure or not (code or terms):
                    terms.setdefault(code, []).append(f"{self._dialect.real(figure)} * {share}")
        return {code: _chain("\n    + ", terms[code]) for code in sorted(terms)}

    def _factor(self, factor: Factor) -> str:
        missing = (
            f"WHEN {self._values[factor.source.name]} IS NULL THEN {self._dialect.literal(factor.if_missing)}"
        )
        return f"CASE WHEN {self._test(factor.test)} THEN 1 {missing} ELSE 0 END"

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
        value = self._comparable(test.source) if test.operator == "in" else self._values[test.source.name]
        if not test.values:
            return f"{value} IS {'NULL' if test.operator == 'missing' else 'NOT NULL'}"
        return _comparison(value, test.operator, self._literals(test.source, test.values))

    def _comparable(self, source: Source) -> str:
        # Without the table's name, SQLite takes an absent column for a string.
        value = f"t.{self._dialect.name(source.name)}"
        if source.type == "date":
            value = self._dialect.as_moment.format(value)
        elif source.type == "text":
            value = self._dialect.as_text.format(value)
            value = f"TRIM({value})" if source.trims else value
            value = f"LOWER({value})" if source.lowers else value
        return value

    def _value(self, source: Source) -> str:
        """NULL also where the column holds a mark for a missing value."""
        value, marks = self._comparable(source), self._literals(source, source.missing)
        if len(marks) > 1:
            return f"CASE WHEN {_comparison(value, 'not in', marks)} THEN {value} END"
        return f"NULLIF({value}, {marks[0]})" if marks else value

    def _literals(self, source: Source, values: Sequence[Any]) -> list[str]:
        def spelled(value: Any) -> str:
            value = value.strip(" ") if source.trims else value
            if source.lowers and not value.isascii():
                # Databases differ on the lower case of other letters, so each applies its own to both sides.
                return f"LOWER({self._dialect.literal(value)})"
            return self._dialect.literal(value.lower() if source.lowers else value)

        return list(dict.fromkeys(map(spelled, values)))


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
