"""What a user types to say which rows are meant: the name of a table, or one query that only reads."""

import re
from itertools import accumulate
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokens import Token, TokenType

from dtengine.errors import DataError

_NAME_PART = r"""(?:"(?:[^"]|"")+"|`[^`]+`|\[[^\]]+\]|[^\s.;()'"`\[\]]+)"""
_NAME = re.compile(rf"{_NAME_PART}(?:\.{_NAME_PART}){{0,2}}")
_QUERY_STARTS = ("SELECT", "WITH", "FROM", "VALUES", "TABLE", "PIVOT", "UNPIVOT", "(")
_WRITING = (exp.DML, exp.DDL, exp.Drop, exp.Command, exp.Lock, exp.NextValueFor)
_TSQL_STATEMENT = re.compile(
    "ALTER|BACKUP|BEGIN|CHECKPOINT|COMMIT|CREATE|DBCC|DECLARE|DELETE|DENY|DROP|EXEC|EXECUTE|GRANT|INSERT|KILL|"
    "RECONFIGURE|RESTORE|REVERT|REVOKE|ROLLBACK|SETUSER|SHUTDOWN|TRUNCATE|UPDATE",
    re.IGNORECASE,
)
_BRACKETS = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
_ONLY_QUERIES = "Only a single query that reads can be run, such as SELECT * FROM orders."


class TableName(NamedTuple):
    schema: str
    """Empty for the one that the connection looks in by default."""
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name

    def sql(self, dialect: str) -> str:
        return exp.table_(self.name, self.schema or None, quoted=True).sql(dialect)


def name_parts(text: str) -> list[str] | None:
    """Those of schema.table without their quotes, or None if the text is no name."""
    if not _NAME.fullmatch(text):
        return None
    parts = re.findall(_NAME_PART, text)
    return [each[1:-1].replace('""', '"') if each[0] in '"`[' else each for each in parts]


def single_query(text: str, dialect: str, server_guards: bool) -> str:
    """The query as it was typed, less any semicolon or comment at its end, so that it can stand in brackets.

    sqlglot does not know all of any dialect. What it cannot parse passes only if `server_guards`, which is
    to say that the server itself refuses to write.
    """
    tokens = _tokens(text, dialect)
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    if not tokens:
        raise DataError("The query is empty. Name a table, or write a query such as SELECT * FROM orders.")
    kinds = {each.token_type for each in tokens}
    if TokenType.SEMICOLON in kinds:
        raise DataError(f"This is more than one statement. {_ONLY_QUERIES}")
    depths = list(accumulate(_BRACKETS.get(each.token_type, 0) for each in tokens))
    if min(depths) < 0 or depths[-1]:
        raise DataError("The query's brackets do not match. Add or remove one.")
    query = text[tokens[0].start : tokens[-1].end + 1]
    # MySQL runs what is inside /*! */, and INTO OUTFILE writes even in a read-only transaction.
    is_hidden = dialect == "mysql" and re.search(r"/\*M?!", query)
    if tokens[0].text.upper() not in _QUERY_STARTS or TokenType.INTO in kinds or is_hidden:
        raise DataError(f"This is not a query. {_ONLY_QUERIES}")
    # SQL Server needs no semicolon between statements, and sqlglot would take such a word for an alias.
    if dialect == "tsql" and any(
        _TSQL_STATEMENT.fullmatch(text, each.start, each.end + 1) for each in tokens
    ):
        raise DataError(f"This is more than one statement. {_ONLY_QUERIES}")
    try:
        writes = sqlglot.parse_one(query, dialect).find(*_WRITING) is not None
    except (SqlglotError, RecursionError) as error:
        if server_guards:
            return query
        near = (
            f" near “{error.errors[0]['highlight']}”"
            if isinstance(error, ParseError) and error.errors
            else ""
        )
        raise DataError(f"The query cannot be read{near}. {_ONLY_QUERIES}") from None
    if writes:
        raise DataError(f"This query would change or lock rows. {_ONLY_QUERIES}")
    return query


def _tokens(text: str, dialect: str) -> list[Token]:
    if "\0" in text:
        raise DataError("The query holds a null character. Type it again.")
    try:
        return sqlglot.tokenize(text, dialect)
    except SqlglotError:
        raise DataError("The query has a quotation mark or a comment that is never closed.") from None
