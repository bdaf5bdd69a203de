"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from dtengine.data import limits
from dtengine.data.kinds import Kind, Role
from dtengine.data.read.cells import Cells, ColumnBuilder, Field, numbered_lines, scattered, text_column
from dtengine.data.read.source import Source
from dtengine.errors import DataError

Lines = Iterator[tuple[int, str]]

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_COMMENT = re.compile(rf"({_QUOTED})|(?<!\S)%.*")
_VALUE = re.compile(rf"""[ ]*+({_QUOTED}|(?!['"])[^,\t]*+)[ ]*+(\s*,\s*|\t\s*|$)""")
_SPARSE_VALUE = re.compile(rf"""\s*(\d{{1,9}})\s+({_QUOTED}|(?!['"])[^,]++)\s*(,|$)""")
_WEIGHT = re.compile(r",\s*\{([^{}'\"]*)\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE = {
    "y": "%Y",
    "M": "%m",
    "d": "%d",
    "H": "%H",
    "h": "%I",
    "m": "%M",
    "s": "%S",
    "S": "%f",
    "a": "%p",
}


def read(source: Source) -> Cells:
    text = source.text()
    lines = _content_lines(numbered_lines(text, source.progress))
    fields = _declarations(lines)
    limits.check_shape(text.count(b"\n") - len(fields), len(fields))
    weights: dict[int, str | None] = {}
    lines = _without_weights(lines, weights)
    read_rows = _sparse_columns if re.search(rb"\n[ \t]*\{\s*(\d+\s|\})", text) else _dense_columns
    fields = [
        replace(each, cells=cells) for each, cells in zip(fields, read_rows(lines, fields), strict=True)
    ]
    if weights:
        cells = scattered(weights, len(fields[0].cells), "1")
        fields.append(Field(cells, "weight", Kind.NUMBER, role=Role.WEIGHT, stored=True))
    return Cells(fields)


def _content_lines(lines: Lines) -> Lines:
    for number, line in lines:
        if line := (_COMMENT.sub(r"\1", line) if "%" in line else line).strip():
            yield number, line


def _without_weights(lines: Lines, weights: dict[int, str | None]) -> Lines:
    for row, (number, line) in enumerate(lines):
        if line[-1] == "}" and (weight := _WEIGHT.search(line)):
            weights[row], line = weight[1], line[: weight.start()]
        yield number, line


def _declarations(lines: Lines) -> list[Field]:
    fields: list[Field] = []
    for number, line in lines:
        if line.lower() == "@data" and fields:
            return fields
        if attribute := _ATTRIBUTE.fullmatch(line):
            declared = attribute[2]
            while declared[0] == "{" and declared[-1] != "}":  # A list of labels may run over several lines.
                declared += next(lines, (0, "}"))[1]
            fields.append(_field(_unquoted(attribute[1]) or "", declared, number))
        elif not line.lower().startswith("@relation"):
            raise DataError(
                f"Line {number:,} is not an ARFF declaration. Correct it, or choose another format."
            )
    raise DataError("It is cut off or not ARFF, since it has no @data line. Get the whole file.")


def _field(name: str, declared: str, number: int) -> Field:
    field, word = Field(text_column([]), name), re.split(r"[\s\[(]", declared.lower())[0]
    if declared[0] == "{" and declared[-1] == "}":
        labels = [label for label in _values(declared[1:-1].strip(), number) if label]
        return replace(field, kind=Kind.CATEGORY, labels=labels)
    if word in ("numeric", "real", "integer"):
        return replace(field, kind=Kind.NUMBER, stored=True)
    if word == "string":
        return replace(field, words=True)
    if word == "date":
        java = (_unquoted(declared[4:].strip()) or "yyyy-MM-dd").replace("'", "")
        date_format = re.sub(
            r"MMM+|([a-zA-Z])\1*", lambda run: _JAVA_DATE.get(run[1] or "", run[1] or "%b"), java
        )
        if not re.search("%[Ymbd]", date_format):
            return replace(field, kind=Kind.TIME)
        return replace(field, kind=Kind.DATE, date_format=date_format)
    raise DataError(f"Line {number:,} declares the type “{word}”, which a flat table cannot hold. Remove it.")


def _dense_columns(lines: Lines, fields: list[Field]) -> list[pa.ChunkedArray]:
    builder = ColumnBuilder(len(fields))
    for number, line in lines:
        builder.add(_row(line, number, len(fields)))
    return builder.columns()


def _sparse_columns(lines: Lines, fields: list[Field]) -> list[pa.ChunkedArray]:
    """A value that is left out is 0, or the first label."""
    given: list[dict[int, str | None]] = [{} for _ in fields]
    rows = 0
    for number, line in lines:
        if line[0] == "{" and line[-1] == "}":
            pairs = [
                (int(pair[1]), _unquoted(pair[2]))
                for pair in _scan(_SPARSE_VALUE, line[1:-1].strip(), number)
            ]
        else:
            pairs = list(enumerate(_row(line, number, len(fields))))
        for position, value in pairs:
            if position >= len(fields):
                raise DataError(
                    f"Line {number:,} has a value for an attribute that is not declared. Correct it."
                )
            given[position][rows] = value
        rows += 1
    defaults = [
        each.labels[0] if each.labels else "0" if each.kind is Kind.NUMBER else None for each in fields
    ]
    return [scattered(own, rows, default) for own, default in zip(given, defaults, strict=True)]


def _row(line: str, number: int, width: int) -> list[str | None]:
    values = _values(line, number)
    if len(values) == 1 < width:
        values = [_unquoted(word) for word in line.split()]
    if len(values) != width:
        raise DataError(
            f"Line {number:,} has {len(values):,} values for {width:,} attributes. Correct that line."
        )
    return values


def _values(line: str, number: int) -> list[str | None]:
    if "'" in line or '"' in line or "\t" in line:
        return [_unquoted(value[1]) for value in _scan(_VALUE, line, number)]
    return [None if (value := word.strip()) == "?" else value for word in line.removesuffix(",").split(",")]


def _scan(pattern: re.Pattern[str], line: str, number: int) -> Iterator[re.Match[str]]:
    position = 0
    while position < len(line):
        if not (found := pattern.match(line, position)):
            raise DataError(f"Line {number:,} has an unclosed quote or a malformed value. Correct that line.")
        position = found.end()
        yield found


def _unquoted(token: str) -> str | None:
    token = token.strip()
    if token.startswith(("'", '"')):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return None if token == "?" else token
