"""The options that commands share. Annotate a parameter with one of the capitalised names to get them."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from dtengine.cli.groups import Group, group_of_fields
from dtengine.data.kinds import Kind
from dtengine.data.read.options import FORMATS, ReadOptions
from dtengine.errors import DataError
from dtengine.export.code.flags import read_flag, setting_flag
from dtengine.setting_help import SETTING_HELP
from dtengine.settings import CHOICES, Settings

_READ_HELP = {
    "format": f"The file's format: {', '.join(FORMATS)}.",
    "sheet": "A sheet's name, or its position from 0.",
    "encoding": "Such as utf-8 or cp1252.",
    "separator": "One character between fields, or “tab”.",
    "quote": "The quotation mark, or '' for none.",
    "header": "Whether the first row holds the names.",
    "header_rows": "How many rows the header has, with any of labels or units.",
    "skip_above": "Rows to leave out above the table.",
    "skip_below": "Rows to leave out below the table.",
    "decimal": "The decimal mark: . or ,",
    "day_first": "Whether 03/04/2024 is in April.",
    "last_year": "The last of the hundred years in which a two-digit year falls.",
    "missing": "A value that is missing in every column, in place of “?”. Repeatable.",
    "merge_spellings": "Whether Yes and yes are one category.",
    "kinds": f"Read a column's text as one of: {', '.join(Kind)}. Repeatable.",
    "as_text": "Keep all text as written.",
}
_READ_METAVARS = (
    {"kinds": "COLUMN=TYPE", "last_year": "YEAR", "missing": "VALUE"}
    | dict.fromkeys(("separator", "quote", "decimal"), "MARK")
    | dict.fromkeys(("format", "sheet", "encoding"), "NAME")
)
_UNSET = {
    "monotone": "Repeatable: debt=1 rises, and income=-1 falls.",
    "task": "Guessed from the target unless given.",
    "weight_kind": "A survey's unless given.",
}
_DEFAULTS = {each.name: each.default for each in fields(Settings)}


def _setting_help(name: str) -> str:
    choices = f"One of: {', '.join(CHOICES[name])}." if name in CHOICES else ""
    default = f"Default: {_DEFAULTS[name]:.3g}." if type(_DEFAULTS[name]) in (int, float) else ""
    return " ".join(filter(None, [SETTING_HELP[name], choices, _UNSET.get(name), default]))


def _read_options(given: dict[str, Any]) -> ReadOptions:
    if "kinds" in given:
        if not all("=" in each for each in given["kinds"]):
            raise DataError("--read-as takes COLUMN=TYPE, such as zip=category.")
        given["kinds"] = dict(each.rpartition("=")[::2] for each in given["kinds"])
    return ReadOptions.of(given)


def output_option(metavar: str, text: str) -> Any:
    return typer.Option("--output", "-o", metavar=metavar, help=text)


def repeatable(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{text} Repeatable.", show_default=False)


class SettingFlags:
    """Which flags were given matters too, since one that gives the default still replaces a project's value."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.settings = Settings().changed(given)
        self._names = list(given)

    def over(self, saved: Settings) -> Settings:
        return saved.changed({name: getattr(self.settings, name) for name in self._names})


_READING: Group = group_of_fields(
    ReadOptions, _read_options, read_flag, _READ_HELP.__getitem__, _READ_METAVARS
)
_SETTINGS: Group = group_of_fields(
    Settings,
    SettingFlags,
    setting_flag,
    _setting_help,
    dict.fromkeys(CHOICES, "NAME")
    | dict.fromkeys(("group", "time", "partition", "exposure"), "COLUMN")
    | {"test_part": "VALUE", "weights": "COLUMN", "event": "CLASS", "monotone": "COLUMN=1"},
)

Reading = Annotated[ReadOptions, _READING]
TreeSettings = Annotated[SettingFlags, _SETTINGS]
Texts = list[str] | None

ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A saved tree, as from “fit -o”, or a project.")
]
TreeName = Annotated[
    str | None, typer.Option("--tree", metavar="NAME", help="One of a project's named trees.")
]
TargetName = Annotated[
    str | None,
    typer.Option(
        "--target", "-t", metavar="COLUMN", help="What to predict. Default: the last suitable column."
    ),
]
TestFile = Annotated[
    Path | None, typer.Option("--test", metavar="FILE", help="Test on the rows of this file.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
