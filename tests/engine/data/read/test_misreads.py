"""Files that could be read wrongly without any sign of it."""

import struct
import zipfile
from datetime import date, datetime
from decimal import Decimal
from unittest import mock

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter

import dtengine as dt
from dtengine.data.kinds import Kind, Role
from dtengine.data.parse import dates
from dtengine.data.read import source
from dtengine.data.read.preview import preview_file
from tests.fuzz.samples import zipped


@pytest.fixture
def in_2026(monkeypatch):
    monkeypatch.setattr(dates, "date", mock.Mock(today=lambda: date(2026, 6, 1)))


@pytest.mark.parametrize("pattern", ["03/14/{}", "14.03.{} 10:30", "14-Mar-{}"])
@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("x", [1955, 1985]),
        ("x", [1955]),
        ("x", [1970, 2024]),
        ("x", range(1925, 2011)),
        ("x", range(2026, 2057)),
        ("maturity", range(2020, 2076)),
        ("date of birth", range(1926, 1957)),
        ("DOB", [1945, 2005]),
    ],
)
def test_two_digit_years_fit_their_column(read, in_2026, pattern, name, years):
    text = f"{name},y\n" + "".join(f"{pattern.format(str(year)[2:])},a\n" for year in years)
    table = read(text)
    prepared = dt.prepare(read(text, as_text=True), {name: {"type": "date"}})
    for each in (table, prepared):
        assert each.to_frame()[name].dt.year.tolist() == list(years)
    [note] = table.notes
    assert note.option == "last_year" and f"read as {years[0]}" in note.text


def test_four_digit_years_stay_and_guide_the_others(read, in_2026):
    def years(*written, **options):
        return (
            read("x,y\n" + "".join(f"03/14/{each},a\n" for each in written), **options).to_frame().x.dt.year
        )

    assert years("2055", "1855", "0055").tolist() == [2055, 1855, 55]
    assert years("1912", "1921", "18").tolist() == [1912, 1921, 1918]
    assert years("55", "85", "1955", last_year=2060).tolist() == [2055, 1985, 1955]


def test_a_tree_keeps_the_century_of_its_training_rows(read, in_2026):
    rows = "".join(f"03/14/{year % 100:02},{year < 1960}\n" for year in range(1930, 2005))
    tree = dt.fit(read("born,old\n" + rows), "old", method="cart")
    assert tree.predict(pd.DataFrame({"born": ["03/14/31", "03/14/10"]})).tolist() == ["True", "False"]


WORDS = {
    "cp932": "名前 都市 山田太郎 佐藤花子 東京 大阪",
    "gbk": "姓名 城市 张三 李四 北京 上海",
    "cp950": "姓名 城市 陳大文 林小明 臺北 高雄",
    "cp949": "이름 도시 김철수 이영희 서울 부산",
    "cp1254": "Adı Şehir Ayşe Yılmaz İstanbul Muğla",
    "cp1253": "Όνομα Πόλη Γιώργος Μαρία Αθήνα Θεσσαλονίκη",
    "cp1255": "שם עיר דוד שרה ירושלים חיפה",
    "cp1256": "الاسم المدينة محمد فاطمة القاهرة الرياض",
    "cp1251": "Имя Город Иван Мария Москва Казань",
    "cp1250": "Jméno Město Jiří Šťastný Příbram Plzeň",
    "cp1252": "Prénom Ville Hélène Zoë Orléans Besançon",
}


def table_of(encoding, rows):
    words = WORDS[encoding].split()
    return pd.DataFrame({words[0]: words[2:4] * rows, words[1]: words[4:] * rows, "n": range(2 * rows)})


@pytest.mark.parametrize("encoding", WORDS)
def test_csv_as_excel_saves_it(read, contents, encoding):
    frame = table_of(encoding, 10)
    table = read(frame.to_csv(index=False, lineterminator="\r\n").encode(encoding))
    assert contents(table) == frame.to_dict("list")
    assert [note.option for note in table.notes] == ["encoding"]


@pytest.mark.parametrize("encoding", WORDS)
def test_a_few_words_far_down_among_numbers(read, encoding):
    numbers = "".join(f"{row},{row * 7},1\n" for row in range(3000))
    words = WORDS[encoding].split()
    table = read(f"a,b,c\n{numbers}1,2,{' '.join(words)}\n".encode(encoding), kinds={"c": "text"})
    assert table.to_frame().c.iloc[-1].split() == words


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_bytes_past_the_lines_that_tell_the_encoding_are_still_checked(read, monkeypatch, line_end):
    monkeypatch.setattr(source, "_TELLING_LINES", 50)
    good = "".join(f"{row},Zürich{line_end}" for row in range(100)).encode()
    assert list(read(b"a,b\n" + good)["b"].labels) == ["Zürich"]
    with pytest.raises(dt.DataError, match="is not utf-8 text"):
        read(b"a,b\n" + good + "100,Genève\n".encode("cp1252"))


@pytest.mark.parametrize("saved_as", ["cp932", "utf-8", "utf-16"])
def test_a_preview_may_stop_inside_a_character(saved, monkeypatch, saved_as):
    frame = table_of("cp932", 50)
    path = saved(frame.to_csv(index=False).encode(saved_as))
    for size in range(1000, 1008):
        monkeypatch.setattr(source, "_PREVIEW_BYTES", size)
        assert preview_file(path).table.names == list(frame)


@pytest.mark.parametrize(
    ("stored", "values", "kind"),
    [
        (pa.decimal128(38, 0), ["12345678901234567890", "12345678901234567891"], Kind.CATEGORY),
        (pa.decimal256(50, 2), ["12345678901234567.01", "12345678901234567.02"], Kind.CATEGORY),
        (pa.decimal128(38, 18), ["0.333333333333333333", "12.500000000000000000"], Kind.NUMBER),
        (pa.uint64(), ["18446744073709551614", "18446744073709551615"], Kind.CATEGORY),
    ],
)
def test_wide_numbers_stay_apart(tmp_path, contents, stored, values, kind):
    arrow = pa.table({"x": pa.array([*values, None]).cast(stored)})
    pq.write_table(arrow, tmp_path / "t.parquet")
    decimals = pd.DataFrame({"x": [*map(Decimal, values), None]})
    frames = [decimals, arrow.to_pandas(types_mapper=pd.ArrowDtype)]
    for table in (dt.read_table(tmp_path / "t.parquet"), *map(dt.Table.from_frame, frames)):
        expected = values if kind.coded else list(map(float, values))
        assert (table["x"].kind, contents(table)["x"]) == (kind, [*expected, None])


@pytest.mark.parametrize("from_1904", [False, True])
def test_either_first_day_of_a_workbook(tmp_path, read, contents, from_1904):
    serial = 45322 - 1462 * from_1904
    with xlsxwriter.Workbook(tmp_path / "made.xlsx", {"date_1904": from_1904}) as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_column("A1", ["styled", datetime(2024, 1, 31), datetime(2024, 2, 1)], style)
        sheet.write_column("B1", ["mixed", serial])
        sheet.write("B3", datetime(2024, 2, 1), style)
        sheet.write_column("C1", ["date", serial, serial + 1])
    with zipfile.ZipFile(tmp_path / "made.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    # Excel adds a second element of the name that holds the setting.
    extension = (
        b'<extLst><ext uri="u" xmlns:x15="x"><x15:workbookPr chartTrackingRefBase="1"/></ext></extLst>'
    )
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(b"</workbook>", extension + b"</workbook>")
    table = read(zipped(parts), "t.xlsx")
    assert "would be 2024-01-31" in table.notes[-1].text
    for each in (
        dt.prepare(table, {"date": {"type": "date"}}),
        read(zipped(parts), "t.xlsx", kinds={"date": "date"}),
    ):
        assert list(contents(each).values()) == [["2024-01-31", "2024-02-01"]] * 3


def roles(table):
    return {each.name: each.role for each in table.stored if each.role is not Role.AUTOMATIC}


@pytest.mark.parametrize(("width", "records"), [(3, 1), (20, 3), (300, 38)])
def test_spss_weight_after_strings_labels_and_missing_codes(tmp_path, read, width, records):
    frame = pd.DataFrame({"a": [1.0, 2], "s": ["x" * width, "y"], "w": [10.0, 30], "y": [0.0, 1]})
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "made.sav",
        column_labels={"a": "Seven b"},
        missing_ranges={"a": [{"lo": 8, "hi": 9}]},
        variable_value_labels={"w": {10: "few", 30: "many"}},
    )
    assert roles(dt.read_table(path)) == {}
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, 76, records + 2)
    table = read(content, "t.sav")
    assert (roles(table), table["w"].values.tolist()) == ({"w": Role.WEIGHT}, [10, 30])
    assert dt.crosstab(table, ["y"]).counts.tolist() == [10, 30]


def test_portable_spss_weight(tmp_path, read):
    pyreadstat.write_por(pd.DataFrame({"A": [1.0], "WT": [2.0]}), path := tmp_path / "made.por")
    text = "".join(path.read_text("latin-1").splitlines()).replace("/70/1/A", "/62/WT70/1/A")
    lines = (text[start : start + 80].ljust(80, "Z") for start in range(0, len(text), 80))
    assert roles(read("\r\n".join(lines).encode("latin-1"), "t.por")) == {"WT": Role.WEIGHT}


@pytest.mark.parametrize("selection", ["attributes excluded: b.", "attributes included: at."])
def test_c50_weight_time_and_selection(saved, read, selection):
    saved(f"y.\nat: time.\nb: continuous.\ncase weight: continuous.\ny: p, q.\n{selection}\n", "t.names")
    table = read("17:00:00,1,2.5,p\n06:00:00,2,1,q\n", "t.data")
    assert roles(table) == {"b": Role.IGNORED, "case weight": Role.WEIGHT, "y": Role.TARGET}
    assert (table["at"].kind, table["at"].values.tolist()) == (Kind.TIME, [61_200, 21_600])
