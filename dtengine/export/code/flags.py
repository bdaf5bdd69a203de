"""How options are spelled on the command line, for the command itself and for lines that rebuild a tree."""

import csv
import io
from collections.abc import Iterable

from dtengine.errors import DataError

STEP_FLAGS = {
    "type": "--type",
    "missing": "--mark-missing",
    "bands": "--edges",
    "cut_for": "--cut-for",
    "rename": "--rename",
    "order": "--order",
}
_READ_FLAGS = {"format": "--file-format", "missing": "--missing-value", "kinds": "--read-as"}
_SETTING_FLAGS = {"bands": "--chaid-bands"}  # --bands cuts a column


def setting_flag(name: str) -> str:
    return _SETTING_FLAGS.get(name) or f"--{name.replace('_', '-')}"


def read_flag(name: str) -> str:
    return _READ_FLAGS.get(name) or setting_flag(name)


def joined(values: Iterable[object]) -> str:
    """Several values as one argument, quoted as in a CSV file."""
    line = io.StringIO()
    csv.writer(line).writerow(values)
    return line.getvalue().removesuffix("\r\n")


def parted(argument: str) -> list[str]:
    try:
        return next(csv.reader([argument], skipinitialspace=True, strict=True), [])
    except csv.Error as error:
        raise DataError(f"Cannot read the list “{argument}”. Close its quotes, or double them.") from error
