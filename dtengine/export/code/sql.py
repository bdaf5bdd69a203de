"""A tree as one SELECT, which scores a table where it lives."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from dtengine.data.derived import originals
from dtengine.data.kinds import Kind
from dtengine.data.matching import TRUTHS
from dtengine.data.parse.dates import SERIAL, serial_seconds
from dtengine.data.parse.zones import SEVERAL
from dtengine.data.text import SECONDS_PER_DAY
from dtengine.errors import DataError, LimitError
from dtengine.export.code.dialects import Dialect, dialect_named
from dtengine.export.code.logic import TIE, Check, Factor, Joined, Logic, Test
from dtengine.export.code.sources import Source
from dtengine.export.outputs import node_outputs, probability_names
from dtengine.kernels.compiled import Floats
from dtengine.progress import Progress
from dtengine.tree.actions import checked_node
from dtengine.tree.tree import Tree

if TYPE_CHECKING:
    from dtengine.export.code.sql_terms import ExportWriter

_LONGEST_CHAIN = 50
"""Databases parse a + b + c … into a tree as deep as the chain is long, and limit that depth."""


def sql_query(
    tree: Tree, progress: Progress, dialect: str = "sqlite", table: str | Sequence[str] = "cases"
) -> str:
    """`table` is a name, in which dots part the schema from the table, or a list of those parts."""
    chosen = dialect_named(dialect)
    parts = table.split(".") if isinstance(table, str) else table
    if not (isinstance(parts, list | tuple) and parts and all(isinstance(p, str) and p for p in parts)):
        raise DataError(f"“{table}” is not the name of a table. Give one such as cases, or sales.cases.")
    query = TreeQuery(tree, chosen).text(".".join(map(chosen.name, parts)), progress)
    if len(query) > chosen.longest:
        raise LimitError(
            f"The query has {len(query):,} characters, and {chosen.title} takes {chosen.longest:,}. Grow a tree "
            "with fewer leaves, merge the categories of its widest columns, or score an extract as a file."
        )
    return query


def where_clause(tree: Tree, node: int, dialect: str = "sqlite") -> str:
    """Selects the rows that `tree.apply` sends to a node or below it, missing and unseen values included."""
    query = TreeQuery(tree, dialect_named(dialect), qualified=False)
    return f"WHERE {query.reaching(checked_node(tree, node)) if node != 0 else '1 = 1'}"


class TreeQuery:
    """The tree in SQL, on a table named t. `sources` replace those that the tree alone would give."""

    def __init__(
        self, tree: Tree, dialect: Dialect, qualified: bool = True, sources: dict[str, Source] | None = None
    ) -> None:
        self._tree, self._dialect, self._logic = tree, dialect, Logic(tree, sources)
        self._leaves = np.flatnonzero(tree.shape.is_leaf).tolist()
        self._is_qualified = qualified
        self._writer: ExportWriter | None = None
        sources = self._logic.sources
        if any(each.is_computed and not each.comparable for each in sources.values()):
            from dtengine.export.code import sql_terms

            self._writer = sql_terms.ExportWriter(
                dialect, lambda source: self._column(source).value(), not qualified
            )
        self._columns = {name: self._column(source) for name, source in sources.items()}

    def _column(self, source: Source) -> "_Column":
        dialect, name = self._dialect, source.stored_name
        if self._writer and source.is_computed:
            return _Column(source, dialect, self._writer.value_of(source))
        return _Column(
            source, dialect, f"t.{dialect.name(name)}" if self._is_qualified else dialect.bare(name)
        )

    def reaching(self, node: int) -> str:
        test = self._logic.path(node)
        parts = test.parts if isinstance(test, Joined) and test.operator == "and" else (test,)
        return _chain("\n  AND ", list(map(self._operand, parts)))

    def text(self, table: str, progress: Progress, beside: Sequence[str] = ()) -> str:
        """The tree is walked once, to a leaf. The other columns are looked up by its number."""
        tree, dialect, outputs = self._tree, self._dialect, node_outputs(self._tree)
        own = (own.name for each in tree.inputs for own in originals(each))
        taken = list(beside) or [tree.target.name, *own]
        names = dict(zip(outputs, dialect.aliases(list(outputs), taken), strict=True))
        node = dialect.lateral_node if dialect.lateral else f"t.{names['node']}"
        columns = {name: self._by_leaf(node, values) for name, values in outputs.items() if name != "node"}
        inner, walk = [], self.leaf(progress.part(0, 0.3))
        if self._logic.blends:
            inner = self._blend(columns, taken, progress.part(0.3, 1))
        if dialect.lateral:
            columns = {"node": node} | columns
        else:
            inner.append(f"{walk} AS {names['node']}")
        columns["prediction"] = columns.pop("prediction")  # Last, where a script can count on it.
        opening, table = self._writer.source(table) if self._writer else ("", table)
        source = f"({_select(inner, table)})" if inner else table
        added = [f"{value} AS {names[name]}" for name, value in columns.items()]
        return f"{opening}{_select(added, source)}{dialect.lateral.format(walk)}\n"

    def leaf(self, progress: Progress) -> str:
        """The number of the leaf that takes a row, or most of it."""
        if len(self._tree) == 1:
            return "0"
        lines = ["CASE"]
        for depth, test, node in self._logic.clauses(progress, self._dialect.deepest):
            indent = "  " * (depth + 1)
            outcome = node if self._tree.shape.is_leaf[node] else "CASE"
            if test:
                lines.append(f"{indent}  WHEN {self._test(test)} THEN {outcome}")
            else:
                lines += [f"{indent}  ELSE {outcome}", f"{indent}END"]
        return "\n".join(lines)

    def _by_leaf(self, node: str, values: Sequence[Any]) -> str:
        cases = (f"WHEN {leaf} THEN {self._answer(values[leaf])}" for leaf in self._leaves)
        return "\n    ".join([f"CASE {node}", *cases]) + "\n  END"

    def _blend(self, columns: dict[str, str], taken: list[str], progress: Progress) -> list[str]:
        """Makes the columns sums over all leaves where a value is missing. Returns the columns that they need."""
        tree, sources = self._tree, self._logic.sources.values()
        is_partial = self._test(Joined("or", tuple(Check(each, "missing") for each in sources)))
        shares = {
            leaf: " * ".join(map(self._factor, factors))
            for leaf, factors in self._logic.leaf_factors(progress)
        }

        def total(figures: Floats) -> str:
            terms = [
                f"{self._dialect.real(float(figures[at]))} * {shares[at]}" for at in shares if figures[at]
            ]
            return _chain("\n    + ", terms) or "0"

        scores, votes = [], list(map(total, tree.votes.T))
        if tree.classes:
            names = self._dialect.aliases([f"tree_score_{code + 1}" for code in range(len(votes))], taken)
            scores = [
                f"CASE WHEN {is_partial} THEN\n    {each}\n  END AS {name}"
                for name, each in zip(names, votes, strict=True)
            ]
            votes = [f"t.{name}" for name in names]
            blends = votes if tree.votes is tree.estimates else map(total, tree.estimates.T)
            blended = dict(zip(probability_names(tree), blends, strict=True))
            blended["prediction"] = self._best_class(votes)
        elif tree.target.attribute.kind is Kind.DATE:
            blended = {"prediction": self._dialect.from_seconds.format(f"({votes[0]})")}
        else:
            blended = {"prediction": votes[0]}
        for name, value in blended.items():
            columns[name] = f"CASE WHEN {is_partial} THEN\n    {value}\n  ELSE {columns[name]} END"
        return scores

    def _factor(self, factor: Factor) -> str:
        missing = (
            f"{self._test(Check(factor.source, 'missing'))} THEN {self._dialect.literal(factor.if_missing)}"
        )
        return f"CASE WHEN {self._test(factor.test)} THEN 1 WHEN {missing} ELSE 0 END"

    def _best_class(self, votes: list[str]) -> str:
        *answers, last = map(self._answer, self._tree.classes)
        cases = (
            f"WHEN {_chain(' AND ', [f'{votes[code]} + {TIE} >= {other}' for other in votes[code + 1 :]])} "
            f"THEN {answer}\n    "
            for code, answer in enumerate(answers)
        )
        return f"CASE {''.join(cases)}ELSE {last} END" if answers else last

    def _answer(self, value: Any) -> str:
        if value is None:
            return "NULL"
        if isinstance(value, datetime) and self._dialect.moment:
            return self._dialect.moment.format(f"'{value}'")
        return self._dialect.real(value) if isinstance(value, float) else self._dialect.literal(value)

    def _test(self, test: Test) -> str:
        if isinstance(test, Joined):
            parts = list(map(self._operand, test.parts))
            return _chain(f" {test.operator.upper()} ", parts) or "1 = 0"
        return self._columns[test.source.name].check(test)

    def _operand(self, test: Test) -> str:
        return f"({self._test(test)})" if isinstance(test, Joined) else self._test(test)


class _Column:
    """Tests on one column. The query cannot know the column's type, so they hold for each that it may have."""

    def __init__(self, source: Source, dialect: Dialect, stored: str) -> None:
        self._source, self._dialect, self._stored = source, dialect, stored
        self._as_text = dialect.as_text.format(self._stored)
        self._marks = [each for each in self._literals(source.missing) if each != dialect.null_text]
        self._is_flag = bool(source.cuts) and set(source.cuts) <= {0, 0.5}

    def check(self, check: Check) -> str:
        value = self._comparable([*check.values, *self._source.missing])
        if check.operator != "in" and len(self._marks) > 1:
            value = f"CASE WHEN {self._comparison(value, 'not in', self._marks)} THEN {value} END"
        elif check.operator != "in" and self._marks:
            value = f"NULLIF({value}, {self._marks[0]})"
        if not check.values:
            return f"{value} IS {'NULL' if check.operator == 'missing' else 'NOT NULL'}"
        return self._comparison(value, check.operator, self._literals(check.values))

    def value(self) -> str:
        """For an expression to read."""
        return self._as_text if self._source.kind.coded else self._comparable(self._source.cuts)

    def _comparable(self, others: Sequence[Any]) -> str:
        if self._source.comparable:
            return self._source.comparable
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
        if self._source.is_computed:
            return self._stored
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
        year, month, day = (
            f"{dialect.substring}({self._as_text}, {at}, {n})" for at, n in ((1, 4), (5, 2), (7, 2))
        )
        parts = {"%Y": [year, "'-01-01'"], "%Y%m%d": [year, "'-'", month, "'-'", day]}
        return dialect.glued(parts[spelling.date_format]) if spelling.date_format in parts else ""

    def _literals(self, values: Sequence[Any]) -> list[str]:
        source, literal = self._source, self._dialect.literal

        def spelled(text: str) -> str:
            if source.lowers and not text.isascii():
                # Databases differ on the lower case of other letters, so each applies its own to both sides.
                return f"LOWER({literal(text)})"
            return literal(text.lower() if source.lowers else text)

        literals = map(spelled, map(source.key, values)) if source.kind.coded else map(literal, values)
        return list(dict.fromkeys(literals))

    def _comparison(self, value: str, operator: str, literals: list[str]) -> str:
        if len(literals) == 1:
            sign = {"in": "=", "not in": "<>"}.get(operator, operator)
            return f"{value} {sign} {literals[0]}"
        most = self._dialect.longest_list or len(literals)
        lists = (", ".join(literals[start : start + most]) for start in range(0, len(literals), most))
        parts = [f"{value} {operator.upper()} ({each})" for each in lists]
        return f"({_chain(' OR ' if operator == 'in' else ' AND ', parts)})" if parts[1:] else parts[0]


def _select(columns: list[str], source: str) -> str:
    return ",\n  ".join(["SELECT t.*", *columns]) + f"\nFROM {source} t"


def _chain(joint: str, parts: list[str]) -> str:
    while len(parts) > _LONGEST_CHAIN:
        starts = range(0, len(parts), _LONGEST_CHAIN)
        parts = [f"({joint.join(parts[start : start + _LONGEST_CHAIN])})" for start in starts]
    return joint.join(parts)
