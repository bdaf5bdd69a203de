"""The controls of the import preview: one for each read option."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from desktop.widgets.inputs import Choice, NumberBox, text_box
from desktop.widgets.text import Label
from dtengine.data.read.options import FORMATS, ReadOptions

_TEXT_FORMATS = ("csv", "orange", "arff", "c45", "json")
_GRID_FORMATS = ("csv", "workbook")
_MOST_ROWS_SKIPPED = 1_000_000


@dataclass(frozen=True)
class ReadField:
    name: str
    caption: str
    tip: str
    values: Mapping[Any, str] = field(default_factory=dict)
    formats: tuple[str, ...] = tuple(FORMATS)
    """Those that it applies to."""


_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-32": "UTF-32",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "mac-roman": "Western, old Mac",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces", ":": "Colon"}
FIELDS = (
    ReadField("format", "Format", "The kind of file", {name: each.title for name, each in FORMATS.items()}),
    ReadField("sheet", "Sheet", "The sheet, or the file in an archive, that holds the table"),
    ReadField("encoding", "Encoding", "Try another if accents look wrong", _ENCODINGS, _TEXT_FORMATS),
    ReadField("separator", "Separator", "What stands between fields", _SEPARATORS, ("csv",)),
    ReadField(
        "quote",
        "Quotes",
        "The mark around a field that holds a separator",
        {'"': "Double", "'": "Single", "": "None"},
        ("csv",),
    ),
    ReadField(
        "header",
        "First row",
        "Whether the table starts with the names of its columns",
        {True: "Names", False: "Data"},
        _GRID_FORMATS,
    ),
    ReadField(
        "header_rows",
        "Header",
        "How many rows the header has, with any of questions, labels or units",
        {1: "1 row", 2: "2 rows", 3: "3 rows", 4: "4 rows"},
        _GRID_FORMATS,
    ),
    ReadField("skip_above", "Skip above", "How many rows come before the table", formats=_GRID_FORMATS),
    ReadField(
        "skip_below", "Skip below", "How many rows of totals or notes follow it", formats=_GRID_FORMATS
    ),
    ReadField(
        "decimal",
        "Decimals",
        "The decimal mark in numbers written as text",
        {".": "Point (1.5)", ",": "Comma (1,5)"},
    ),
    ReadField("day_first", "Dates", "How to read 03/04/2024", {True: "Day first", False: "Month first"}),
    ReadField(
        "last_year",
        "Short years",
        "The hundred years in which a year written as 55 falls",
        {last: f"{last - 99} to {last}" for last in (1999, 2029, 2049, 2068, 2099)},
    ),
    ReadField(
        "merge_spellings",
        "Letter case",
        "Whether “Yes”, “yes” and “yes ” are one value",
        {True: "Merge", False: "Keep apart"},
    ),
    ReadField(
        "missing",
        "Missing",
        "Values that are missing in every column, with commas between. A comma alone: none.",
    ),
)


class OptionChoice(Choice):
    """Its first entry leaves the option to the reader, and says what that chose."""

    changed = Signal(object)

    def __init__(self, tip: str) -> None:
        super().__init__(tip, characters=16)
        self._options: list[Any] = []
        self.activated.connect(lambda index: self.changed.emit(self._options[index]))

    def show_option(self, given: Any, guessed: Any, values: Mapping[Any, str]) -> None:
        is_guessed = given is None and guessed is not None
        automatic = f"Auto: {values.get(guessed, guessed)}" if is_guessed else "Auto"
        captions = {None: automatic, **values}
        captions.setdefault(given, str(given))
        self._options = list(captions)
        self.offer({repr(option): caption for option, caption in captions.items()})
        self.set_value(repr(given))


class ReadForm(QWidget):
    changed = Signal(str, object)
    """An option's name and its new value, which is None to leave it to the reader."""

    def __init__(self) -> None:
        super().__init__()
        self.controls = {each.name: self._control(each) for each in FIELDS}
        self._captions = {each.name: Label(each.caption, "muted") for each in FIELDS}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for line, each in enumerate(FIELDS):
            self.controls[each.name].setAccessibleName(each.caption)
            grid.addWidget(self._captions[each.name], line, 0)
            grid.addWidget(self.controls[each.name], line, 1)

    def show_options(
        self, given: ReadOptions, guessed: ReadOptions, sheets: list[str], is_file: bool
    ) -> None:
        for each in FIELDS:
            control = self.controls[each.name]
            own, guess = getattr(given, each.name), getattr(guessed, each.name)
            applies = {"sheet": bool(sheets), "encoding": is_file}.get(each.name, True)
            for part in (control, self._captions[each.name]):
                part.setVisible(applies and (guessed.format in (None, *each.formats) or own is not None))
            if isinstance(control, OptionChoice):
                control.show_option(own, guess, each.values or {name: name for name in sheets})
            elif isinstance(control, NumberBox):
                with QSignalBlocker(control):
                    control.setPrefix("Auto: " if own is None else "")
                    control.setValue(next(rows for rows in (own, guess, -1) if rows is not None))
            elif isinstance(control, QLineEdit) and _marks(control.text()) != own:
                control.setText("" if own is None else ", ".join(own) or ",")

    def _control(self, each: ReadField) -> QWidget:
        if each.name == "missing":
            marks = text_box(each.tip, "Auto")
            marks.textEdited.connect(lambda text: self.changed.emit(each.name, _marks(text)))
            return marks
        if each.name.startswith("skip"):
            count = NumberBox(each.tip, -1, _MOST_ROWS_SKIPPED)
            count.setSpecialValueText("Auto")
            count.valueChanged.connect(
                lambda rows: self.changed.emit(each.name, None if rows < 0 else int(rows))
            )
            return count
        choice = OptionChoice(each.tip)
        choice.changed.connect(lambda value: self.changed.emit(each.name, value))
        return choice


def _marks(text: str) -> tuple[str, ...] | None:
    return tuple(filter(None, map(str.strip, text.split(",")))) if text.strip() else None
