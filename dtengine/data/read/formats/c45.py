"""C4.5's pair of files: attributes in NAME.names, and rows in NAME.data or NAME.test."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dtengine.data import limits
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import Note, quoted
from dtengine.data.read.cells import Cells, ColumnBuilder, Field, numbered_lines, text_column
from dtengine.data.read.source import Source
from dtengine.errors import DataError

_COMMENT = re.compile(r"(?<!\\)\|.*")
_SELECTIONS = {"attributes included": True, "attributes excluded": False}
"""C5.0's optional last entry, and whether it lists the attributes to keep."""
_KINDS = {"continuous": Kind.NUMBER, "date": Kind.DATE, "time": Kind.TIME, "timestamp": Kind.DATE}


def has_names_file(source: Source) -> bool:
    """Many a .names file is only prose about the data beside it. Passing one over is noted."""
    with suppress(DataError):
        names = quoted(_beside(source, ".names").name)
        with suppress(DataError):
            return bool(_declarations(source))
        source.notes.append(
            Note(f"{names} was not used, since it is no list of C4.5 attributes.", option="format")
        )
    return False


def read(source: Source) -> Cells:
    fields = _declarations(source)
    data = replace(source, path=_beside(source, ".data")) if source.suffix == ".names" else source
    text = data.text()
    limits.check_shape(text.count(b"\n"), len(fields))
    builder = ColumnBuilder(len(fields))
    for number, line in numbered_lines(text, source.progress):
        if line := _COMMENT.sub("", line).strip():
            values = _split(line)
            if len(values) != len(fields):
                raise DataError(
                    f"Line {number:,} of the data has {len(values):,} values where the .names file calls for "
                    f"{len(fields):,}. Correct that line, or read the file with the format csv."
                )
            builder.add([None if value == "?" else value for value in values])
    return Cells([replace(each, cells=cells) for each, cells in zip(fields, builder.columns(), strict=True)])


def _beside(source: Source, suffix: str) -> Path:
    plain = source.path.with_suffix("") if source.path.suffix == ".gz" else source.path
    for candidate in (plain.with_suffix(each) for each in (suffix, suffix.upper(), suffix + ".gz")):
        if candidate.is_file():
            return candidate
    raise DataError(f"C4.5 data needs “{plain.with_suffix(suffix).name}” as well. Put it in the same folder.")


def _declarations(source: Source) -> list[Field]:
    text = Source(_beside(source, ".names"), source.options).text().decode()
    # An entry ends at a full stop or at a line end, unless its list goes on.
    text = re.sub(r"(?<=[,:])\s+", " ", _COMMENT.sub("", text))
    entries = [entry.strip() for entry in re.split(r"(?<!\\)\.(?=\s|$)|\n", text) if entry.strip()]
    attributes = [re.split(r"(?<!\\):", entry) for entry in entries[1:]]
    if not attributes or any(len(parts) != 2 for parts in attributes):
        raise DataError("The .names file does not list C4.5 attributes. Open the .data file instead.")
    selection = attributes.pop() if attributes[-1][0] in _SELECTIONS and len(attributes) > 1 else None
    fields = [_field(_unescaped(name), declared.strip()) for name, declared in attributes]
    if selection:
        listed, is_kept = _split(selection[1]), _SELECTIONS[selection[0]]
        for each in fields:
            if (each.name in listed) != is_kept and each.role is Role.AUTOMATIC:
                each.role = Role.IGNORED
    # The first entry lists the classes or, in the later C5.0 form, names the attribute that holds them.
    target = next((each for each in fields if each.name == entries[0]), None)
    if target is None:
        fields.append(target := _field("class", entries[0]))
    target.role = Role.TARGET
    return fields


def _field(name: str, declared: str) -> Field:
    field = Field(text_column([]), name, _KINDS.get(declared), stored=declared == "continuous")
    if declared in ("ignore", "label"):
        field.role = Role.IGNORED
    elif name == "case weight" and field.kind is Kind.NUMBER:
        field.role = Role.WEIGHT
    elif re.fullmatch(r"discrete\s+\d+", declared):
        field.kind = Kind.CATEGORY
    elif field.kind is None:
        field.kind = Kind.ORDERED if declared.startswith("[ordered]") else Kind.CATEGORY
        field.labels = _split(declared.removeprefix("[ordered]"))
    return field


def _split(line: str) -> list[str]:
    if "\\" not in line:
        return [value.strip() for value in line.removesuffix(".").split(",")]
    return [_unescaped(value) for value in re.split(r"(?<!\\),", re.sub(r"(?<!\\)\.$", "", line))]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text.strip())
