"""One small table in each format, and ways to damage a file."""

import gzip
import io
import random
import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import xlsxwriter

from tests.engine.data.read import exports

FRAME = pd.DataFrame(
    {
        "name": ["Zoë", "Bob", "Cyd, Jr", "Dee"],
        "size": [1.5, None, 30.0, 4.0],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-03-15", "1999-12-31"]),
    }
)
ARFF = """% A comment
@relation r
@attribute 'the name' string
@attribute size numeric
@attribute day date "dd/MM/yyyy"
@attribute class {yes, no, 'don\\'t'}
@data
'Cyd, Jr',01,31/01/2024,no % why
?,?,?,'don\\'t',{2.5}
"""
SPARSE_ARFF = "@relation r\n@attribute a numeric\n@attribute b {x,y}\n@data\n{0 5, 1 y}\n{}\n{0 ?}\n"
NAMES = "good, bad. | classes\n\nid: ignore.\nsize: continuous.\ncolour: red,\n blue.\n"
DATA = "a, 007, red, bad.\n\nb, ?, blue, good | a comment\n"
ORANGE = (
    "id\tw\tlegs\tkind\nstring\tc\td\tsea\\ bird fish\nmeta\tweight\t\tclass\n"
    "a\t1\t2\tsea bird\nb\t2\t?\tfish\n"
)
_ODS_CELLS = [
    'office:value-type="string"><text:p>share</text:p>',
    'office:value-type="percentage" office:value="0.12">',
]
_TOKENS = [*(bytes([each]) for each in b"\"',;\t\n\r\0{}[]%?\\|:.-9E \xff"), b"9" * 30, b"1e999", b"Total"]


def open_document(rows):
    content = (
        '<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x"><office:body>'
        f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
        "</office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def write_merged(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        merged = {
            "A1:D1": "Our sales",
            "A2:A3": "region",
            "B2:C2": "Sales",
            "A4:A5": "North",
            "A6:A7": "South",
        }
        for cells, text in merged.items():
            sheet.merge_range(cells, text)
        rows = [["spring", "autumn", "closed"], [1, 2, "n"], [3, 4, "y"], [5, 6, "n"], [7, 8, "y"]]
        for at, row in enumerate(rows, 2):
            sheet.write_row(at, 1, row)
    return path


def write_samples(folder: Path) -> list[Path]:
    text = FRAME.to_csv(index=False)
    row = "<table:table-row><table:table-cell {}</table:table-cell></table:table-row>"
    contents = {
        "plain.csv": text,
        "messy.csv": 'Title\n\nid;price;day;ok\n007;"1.234,5 €";1.2.2024;Yes\n'
        '8;12%;13.2.2024;"y\nes"\nTotal;1234,62;;\n',
        "qualtrics.csv": exports.as_csv(exports.qualtrics(6)),
        "monkey.csv": exports.as_csv(exports.survey_monkey(6)),
        "forms.csv": exports.as_csv(exports.google_forms(6)),
        "statement.csv": exports.STATEMENT,
        "packed.csv.gz": gzip.compress(text.encode()),
        "packed.zip": zipped({"inner.csv": text}),
        "records.json": FRAME.to_json(orient="records", date_format="iso"),
        "lines.jsonl": FRAME.to_json(orient="records", date_format="iso", lines=True),
        "dense.arff": ARFF,
        "sparse.arff": SPARSE_ARFF,
        "pair.names": NAMES,
        "pair.data": DATA,
        "orange.tab": ORANGE,
        "shares.ods": open_document("".join(map(row.format, _ODS_CELLS))),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    FRAME.to_parquet(folder / "typed.parquet")
    FRAME.to_excel(folder / "book.xlsx", index=False, engine="xlsxwriter")
    write_merged(folder / "merged.xlsx")
    pyreadstat.write_sav(FRAME, folder / "survey.sav")
    pyreadstat.write_dta(FRAME, folder / "survey.dta")
    pyreadstat.write_xport(FRAME, folder / "survey.xpt")
    return sorted(folder.iterdir())


def damage(content: bytes, chance: random.Random) -> bytes:
    if content.startswith(b"PK") and chance.random() < 0.7:  # Inside the archive, past its checksums.
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice(list(members))
        return zipped(members | {name: damage(members[name], chance)})
    damaged = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 4, 12])):
        at, other = chance.randint(0, len(damaged)), chance.randint(0, len(damaged))
        start, stop, new = chance.choice(
            [
                (at, at + 1, chance.randbytes(1)),
                (at, at + 1, chance.choice(_TOKENS)),
                (at, at, chance.choice(_TOKENS)),
                (at, at + chance.randint(1, 12), b""),
                (at, at, damaged[other : other + 40]),
                (max(at, other), len(damaged), b""),
            ]
        )
        damaged[start:stop] = new
    return bytes(damaged)
