"""From the text of an expression to sqlglot's tree, in bounded time. Only the words of a row's SQL get through."""

import re
from functools import lru_cache
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.parser import Parser
from sqlglot.tokens import Token, Tokenizer, TokenType

from dtengine.data.expressions.terms import KEYWORDS, ExpressionError
from dtengine.data.notes import quoted

LONGEST = 10_000
DEEPEST = 20
_SIGNS = "+ - * / % ( ) , = == <> != < <= > >= || ::"
_LITERALS = (TokenType.STRING, TokenType.NUMBER, TokenType.IDENTIFIER)
_NO_OTHER_ROWS = "An expression only computes on its own row. To bring in other rows, join or summarise."
_NO_CLOCK = (
    "The result would change from day to day. Use a column of dates, or a fixed date such as '2025-01-31'."
)
ADVICE = {
    "^": "Write power(x, y).",
    ";": "Give one expression.",
    **dict.fromkeys(("select", "over", "sum", "avg", "count", "lag", "lead", "rank"), _NO_OTHER_ROWS),
    **dict.fromkeys(("now", "today", "getdate", "current_date", "current_timestamp", "age"), _NO_CLOCK),
    "min": "For the smallest of several columns, write least(a, b).",
    "max": "For the largest of several columns, write greatest(a, b).",
}
"""For what people may try, by its name or sign."""


class _Tokenizer(Tokenizer):
    IDENTIFIERS: ClassVar[Any] = ['"', "`", ("[", "]")]
    COMMANDS: ClassVar[Any] = set()


class _Parser(Parser):
    """Every call stays as it was written, to be looked up in our own list."""

    FUNCTIONS: ClassVar[Any] = {}
    FUNCTION_PARSERS: ClassVar[Any] = {
        name: Parser.FUNCTION_PARSERS[name] for name in ("CAST", "TRY_CAST", "EXTRACT")
    }
    NO_PAREN_FUNCTION_PARSERS: ClassVar[Any] = {"CASE": Parser.NO_PAREN_FUNCTION_PARSERS["CASE"]}


@lru_cache(512)
def parsed(text: str) -> exp.Expr:
    tokens = _tokens(text)
    try:
        tree, *_ = *_Parser().parse_into(exp.Condition, tokens, text), None
    except ParseError as error:
        raise _unexpected(text, tokens, error) from None
    except RecursionError:
        raise too_deep(text) from None
    if tree is None:
        raise ExpressionError("This is not an expression. Write one such as debt / income.", 0, len(text))
    return tree


def too_deep(text: str) -> ExpressionError:
    return ExpressionError("This is nested too deeply. Compute a part of it as its own column.", 0, len(text))


def _tokens(text: str) -> list[Token]:
    if len(text) > LONGEST:
        raise ExpressionError(f"An expression can have {LONGEST:,} characters. Compute it in parts.")
    if found := re.search("[\0\ud800-\udfff]", text):
        raise ExpressionError("This character cannot be in an expression. Remove it.", *found.span())
    try:
        tokens = _Tokenizer().tokenize(text)
    except TokenError:
        start = max(*map(text.rfind, ("'", '"', "`", "[", "/*")), 0)
        raise ExpressionError("A quote is opened and never closed. Close it.", start, len(text)) from None
    if not tokens:
        raise ExpressionError("The expression is empty. Write one such as debt / income.")
    depth = 0
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if token.token_type in (TokenType.L_PAREN, TokenType.CASE) and (depth := depth + 1) > DEEPEST:
            raise too_deep(text)
        depth = max(depth - (token.token_type in (TokenType.R_PAREN, TokenType.END)), 0)
        _narrow(token, before, after, text[token.start : token.end + 1])
    return tokens


def _narrow(token: Token, before: Token | None, after: Token | None, written: str) -> None:
    """SQL's other words become plain names. So no query can be parsed, and a column may be called "order"."""
    word, following = written.upper(), after and after.token_type
    if token.token_type in _LITERALS or word in KEYWORDS.split() or word in _SIGNS.split():
        return
    if word == "." and after and after.token_type is TokenType.NUMBER:
        return
    if word in ("SELECT", "OVER") and following in (TokenType.L_PAREN, TokenType.STAR, *_LITERALS):
        raise ExpressionError(_NO_OTHER_ROWS, token.start, token.end + 1)
    if not re.fullmatch(r"[^\W\d][\w ]*", written):
        advice = ADVICE.get(written, "Put text in 'single quotes', and such a name in \"double quotes\".")
        raise ExpressionError(f"{quoted(written)} means nothing here. {advice}", token.start, token.end + 1)
    is_cast = before and before.token_type in (TokenType.ALIAS, TokenType.DCOLON)
    is_literal = word in ("DATE", "TIME", "TIMESTAMP", "INTERVAL") and following in _LITERALS[:2]
    if not is_literal and not (is_cast and following is not TokenType.L_PAREN):
        token.token_type, token.text = TokenType.VAR, written


def _unexpected(text: str, tokens: list[Token], error: ParseError) -> ExpressionError:
    kinds, first = [each.token_type for each in tokens], error.errors[0] if error.errors else {}
    at = next((t for t in tokens if (t.line, t.col) == (first.get("line"), first.get("col"))), tokens[-1])
    if any(each.text.lower() == "select" and each.token_type is TokenType.VAR for each in tokens):
        message = _NO_OTHER_ROWS
    elif kinds.count(TokenType.L_PAREN) > kinds.count(TokenType.R_PAREN):
        message = "A bracket is opened and never closed. Add a )."
    elif kinds.count(TokenType.CASE) > kinds.count(TokenType.END):
        message = "CASE lacks its END. Write CASE WHEN … THEN … ELSE … END."
    elif at.token_type is TokenType.VAR:
        message = f'{quoted(at.text)} is not expected here. Put a name with spaces in "double quotes".'
    else:
        message = f"Something is missing or out of place at {quoted(text[at.start : at.end + 1])}."
    return ExpressionError(message, at.start, at.end + 1)
