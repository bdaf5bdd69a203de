"""Which format a file is in. Its first bytes count for more than its name."""

import re

from dtengine.data.read.formats.c45 import has_names_file
from dtengine.data.read.options import FORMATS
from dtengine.data.read.source import Source
from dtengine.errors import DataError

_SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x1f]",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>",
    "sas": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    "arff": rb"(?i)(?:\s|%[^\n]*\n)*+@relation\s",
    "json": rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
}
_NOT_TABLES = {
    "a PDF document": rb"%PDF-",
    "a web page or XML": rb"(?i)\s*<(?:!doctype|html|\?xml|table)[\s>]",
    "a rich-text document": rb"\{\\rtf",
}


def detect_format(source: Source) -> str:
    if not source.start:
        raise DataError("It is empty. Choose a file that holds a table.")
    for name, signature in _SIGNATURES.items():
        if re.match(signature, source.start):
            return name
    for what, signature in _NOT_TABLES.items():
        if re.match(signature, source.start):
            raise DataError(f"It is {what}, not a table. Export the data as CSV or as a workbook.")
    by_name = next((name for name, each in FORMATS.items() if source.suffix in each.extensions), "csv")
    if by_name == "c45" and source.suffix != ".names" and not has_names_file(source):
        return "csv"
    # Many programs save delimited text under these names. Orange's header is recognised by its content.
    if by_name == "orange" or (source.suffix == ".xls" and re.search(rb"[\t,;].*[\r\n]", source.start)):
        return "csv"
    return by_name
