import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from dtengine.costs.files import costs_text, paste_costs, read_costs, read_error_costs, write_costs
from dtengine.costs.prices import Costs, Price
from dtengine.errors import DataError

PRICES = {"age": Price(1), "chol": Price(7.27, "A", 5.17), "fbs": Price(5.2, "A", 3.1)}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "costs.csv").write_text(text, encoding="utf-8")
        return tmp_path / "costs.csv"

    return save


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("attribute,cost,group,discounted_cost\nage,1,,1\nchol,7.27,A,5.17\nfbs,5.20,A,3.10\n", ""),
        ("age,1\nchol,7.27,A,5.17\nfbs,5.20,A,3.10", ""),
        ("Group,Discounted Cost,Price,Test\n,,$1,age\nA,$5.17,$7.27,chol\nA,$3.10,$5.20,fbs\n", "$"),
        ("Merkmal;Kosten;Gruppe;Rest\nage;1,00 €;;\nchol;7,27 €;A;5,17 €\nfbs;5,20 €;A;3,10 €\n", "€"),
        ("name\tcost (min)\tgroup\tdiscounted\nage\t1\nchol\t7.27\tA\t5.17\nfbs\t5.2\tA\t3.1\n", "min"),
        ("age,1 minute,,\nchol,7.27 minutes,A,5.17\nfbs,5.2 minutes,A,3.1\n", "minutes"),
        (
            "Prices, 2024\n\n,test,cost,group,discounted_cost,note\n0,age,1,,,easy\n1,chol,7.27,A,5.17,\n"
            "2,fbs,5.2,A,3.1,\n3,sex,,,,\n,Total,13.47,,8.27,\n",
            "",
        ),
    ],
)
def test_a_list_is_read_however_it_was_typed(saved, text, unit):
    assert read_costs(saved(text)) == paste_costs(text) == Costs(PRICES, unit)


@pytest.mark.parametrize("header", ["attribute,cost\n", ""])
@pytest.mark.parametrize(
    "names", [["1", "NA", "007", "?", "2020-01-02", "true"], ["cost", "price"], ["total"]]
)
def test_names_stay_as_written(saved, header, names):
    text = header + "".join(f"{name},2\n" for name in names)
    assert read_costs(saved(text)).prices == dict.fromkeys(names, Price(2))


def test_a_workbook_and_a_frame_on_disk(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "costs.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([("Test", "Cost"), (1, 1.234), ("age", 1200)], 2):
            sheet.write_row(line, 1, row)
    pd.DataFrame({"cost": [1.234, 1200], "attribute": ["1", "age"]}).to_parquet(tmp_path / "costs.parquet")
    for name in ("costs.xlsx", "costs.parquet"):
        assert read_costs(tmp_path / name).prices == {"1": Price(1.234), "age": Price(1200)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1\nb,-2\n", "“b” is “-2”. It must be a number of 0 or more"),
        ("a,-1\nb,2\n", "“a” is “-1”"),
        ("a,1\nb,ask\n", "“b” is “ask”"),
        ("a,1\na,2\n", "“a” has two costs"),
        ("a,$1\nb,€2\n", "one unit"),
        ("a;1.200\nb;3\n", "two ways"),
        ("attribute,cost\na,7,27\nb,1\nc,2\n", "comma"),
        ("a,7,27\nb,1,50\n", "comma"),
        ("a,1,A,2\n", "above its full cost"),
        ("test,cost,group,discount\na,5,A,1\n", "left to pay"),
        ("test,cost,discounted_cost\na,5,1\n", "no group"),
        ("test,cost,price\na,5,1\n", "could hold the cost"),
        ("a\nb\n", "two columns"),
        ("attribute,cost\n", "no costs"),
    ],
)
def test_a_fault_is_named(saved, text, message):
    with pytest.raises(DataError, match=message):
        read_costs(saved(text))


def test_names_match_despite_case_and_spaces():
    costs = paste_costs("BLOOD  pressure\t2\nAge\t1")
    assert costs.matched(["age", "blood_pressure"]).prices == {"blood_pressure": Price(2), "age": Price(1)}
    with pytest.raises(DataError, match=r"“Age” has a cost but is not a column\. Did you mean “ages”"):
        costs.matched(["ages", "blood pressure"])
    with pytest.raises(DataError, match="two costs"):
        paste_costs("age\t2\nAge\t1").matched(["age"])


NAMES = st.sampled_from(
    ["=1+1", "-x", "'=y", "O'Neil", "a,b", "a;b", 'say "hi"', "<b>", "1", "NA", "é 中", "cost"]
)
AMOUNTS = st.floats(0, 1e12) | st.sampled_from([1.234, 1200.0])


@settings(max_examples=30)
@given(st.dictionaries(NAMES, AMOUNTS, min_size=1), NAMES, st.sampled_from(["", "$", "lab hours"]))
def test_what_is_written_reads_back(tmp_path_factory, amounts, group, unit):
    costs = Costs({name: Price(cost, group, cost / 2) for name, cost in amounts.items()}, unit)
    path = tmp_path_factory.getbasetemp() / "written-costs.csv"
    write_costs(costs, path)
    assert read_costs(path) == paste_costs(costs_text(costs)) == costs


def test_no_name_is_written_as_a_formula():
    assert costs_text(Costs({"=1+1": Price(2, "@x")})).splitlines()[1] == "'=1+1\t2\t'@x\t"


@pytest.mark.parametrize(
    "text",
    [
        ",no,yes\nno,0,10\nyes,500,0\n",
        "Error costs\ntrue;Yes;No\nyes;;500,00 €\nno;10,00 €;-\n",
        "true,predicted,cost\nyes,no,500\nno,yes,10\n",
        "predicted,actual,cost\nno,yes,500\nyes,no,10\n",
    ],
)
def test_error_costs_as_a_matrix_or_a_list(saved, text):
    assert read_error_costs(saved(text)).matrix(pd.Index(["no", "yes"])).tolist() == [[0, 10], [500, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,10\n500,0\n", "same classes"),
        (",no,yes\nno,0,\nyes,5,0\n", "“no” for “yes” is empty"),
        (",no,yes\nno,0,-1\nyes,5,0\n", "0 or more"),
        ("true,predicted,cost\na,b,1\na,b,2\n", "twice"),
    ],
)
def test_a_fault_in_error_costs_is_named(saved, text, message):
    with pytest.raises(DataError, match=message):
        read_error_costs(saved(text))


def test_a_slip_in_the_first_row_is_not_taken_for_a_heading(saved):
    with pytest.raises(DataError, match="The cost of “Age” is “l0”"):
        read_costs(saved("Age,l0\nchol,7\n")).matched(["age", "chol"])
    for first in ("Merkmal,Kosten", "age,n/a"):
        assert read_costs(saved(f"{first}\nchol,7\n")).matched(["age", "chol"]) == Costs({"chol": Price(7)})
