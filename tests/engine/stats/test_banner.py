import json
from dataclasses import replace
from itertools import permutations
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation
from python_calamine import CalamineWorkbook
from scipy import stats

import dtengine as dt
from dtengine.cli.main import main
from dtengine.progress import SILENT
from dtengine.project.preparing import with_column_names
from dtengine.stats.crosstab import Measure
from dtengine.stats.table_spec import TableSpec

STEPS = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def survey(seed=0, rows=900):
    random = np.random.default_rng(seed)
    region = random.choice(["east", "north", "south", "tiny", None], rows, p=[0.3, 0.3, 0.33, 0.02, 0.05])
    lean = (region == "north") * 0.7 + (region == "south") * 0.25
    answers = np.array(STEPS, object)[np.clip(np.rint(random.normal(2 + lean, 1.2)), 0, 4).astype(int)]
    answers[random.random(rows) < 0.1] = "Don't know"
    answers[random.random(rows) < 0.05] = None
    return pd.DataFrame(
        {
            "region": region,
            "sex": random.choice(["f", "m"], rows),
            "trust": answers,
            "spend": np.where(random.random(rows) < 0.1, np.nan, random.normal(1e6 + lean, 2)),
            "Q5_1": np.where(random.random(rows) < 0.3 + lean / 3, "Car", None),
            "Q5_2": np.where(random.random(rows) < 0.5, "Bike", None),
            "w": random.gamma(4, 0.5, rows) * (random.random(rows) > 0.02),
        }
    )


def slow_cells(frame, values, kind, is_mean=False):
    """Each column's figure, bases and letters, for the rows where `values` is known."""
    frame = frame.assign(x=values.astype(float)).dropna(subset="x").query("w > 0")
    cells, letters = {}, iter("ABCDEF")
    for name in ("", "region", "sex"):
        parts = dict(list(frame.groupby(name))) if name else {"Total": frame}
        figure = {key: np.average(part.x, weights=part.w) for key, part in parts.items()}
        size = {
            key: part.w.sum() ** 2 / (part.w**2).sum() if kind == "survey" else part.w.sum()
            for key, part in parts.items()
        }
        letter = {key: next(letters) for key in parts} if name else {}
        tested, lower = [key for key in letter if size[key] >= 30], {key: [] for key in parts}
        spread = {key: np.average((parts[key].x - figure[key]) ** 2, weights=parts[key].w) for key in tested}
        for a, b in permutations(tested, 2):
            if is_mean:
                freedom = sum(size[key] - 1 for key in tested)
                pooled = sum(spread[key] * size[key] for key in tested) / freedom
                p = 2 * stats.t.sf(
                    abs(figure[a] - figure[b]) / np.sqrt(pooled / size[a] + pooled / size[b]), freedom
                )
            else:
                counts = [[figure[key] * size[key], (1 - figure[key]) * size[key]] for key in (a, b)]
                p = stats.chi2_contingency(counts, correction=False).pvalue
            if figure[a] > figure[b] and p * len(tested) * (len(tested) - 1) / 2 < 0.05:
                lower[a].append(letter[b])
        for key, part in parts.items():
            marks = "*" if is_mean and size[key] < 30 else " ".join(lower[key])
            cells[key] = figure[key], marks, part.w.sum(), len(part), size[key]
    return pd.DataFrame(
        cells, index=["value", "marks", "Weighted base", "Unweighted base", "Effective base"]
    ).T


@pytest.mark.parametrize(("seed", "kind"), [(0, "survey"), (1, "survey"), (2, "counts"), (3, None)])
def test_figures_and_letters_equal_pandas_and_scipy(seed, kind):
    frame = survey(seed) if kind else survey(seed).assign(w=1.0)
    options = {"weights": "w", "weight_kind": kind} if kind else {}
    cells = dt.banner(frame, ["trust", "spend", "Q5"], by=["region", "sex"], **options).to_frame()
    lines = dict(list(cells.groupby(["question", "answer"])))
    answered, ticked = frame.trust.notna(), frame[["Q5_1", "Q5_2"]].notna().any(axis=1)
    expected = {("trust", each): (frame.trust == each).where(answered) for each in [*STEPS, "Don't know"]}
    expected |= {
        ("trust", "Top 2 box"): frame.trust.isin(STEPS[3:]).where(answered),
        ("trust", "Bottom 2 box"): frame.trust.isin(STEPS[:2]).where(answered),
        ("trust", "Mean score (1 to 5)"): frame.trust.astype(object).map(
            dict(zip(STEPS, range(1, 6), strict=True))
        ),
        ("spend", "Mean"): frame.spend,
        ("Q5", "Car"): frame.Q5_1.notna().where(ticked),
        ("Q5", "Bike"): frame.Q5_2.notna().where(ticked),
    }
    for (question, answer), values in expected.items():
        found, slow = lines[question, answer], slow_cells(frame, values, kind, answer.startswith("Mean"))
        assert found["column"].tolist() == slow.index.tolist()
        assert found.value.tolist() == pytest.approx(slow.value.tolist(), rel=1e-11)
        assert found.marks.tolist() == slow.marks.tolist()
        if kind == "survey" and answer in ("Agree", "Car", "Mean"):
            for base in slow.columns[2:]:
                assert lines[question, base].value.tolist() == pytest.approx(slow[base].tolist())
                assert lines[question, base].marks.tolist() == ["", "", "", "", "*", "", ""]
    assert "A" in lines["trust", "Mean score (1 to 5)"].marks.iloc[2]
    assert "A" in lines["trust", "Top 2 box"].marks.iloc[2]


def test_groups_with_many_levels_are_counted_as_pandas_does():
    frame = pd.DataFrame(np.random.default_rng(0).integers(15, size=(500, 5)), columns=list("abcdq"))
    cells = dt.banner(frame.assign(q=frame.q + 2), "q", by=list("abcd")).to_frame()
    means = cells.value[cells.answer == "Mean"].tolist()
    expected = [frame.q.mean(), *(mean for name in "abcd" for mean in frame.groupby(name).q.mean())]
    assert means == pytest.approx([each + 2 for each in expected]) and cells.letter.iloc[-1] == "BH"


def labels(banner):
    return [line.label for line in banner.blocks[0].lines]


def test_only_rating_scales_get_boxes_and_they_keep_their_top_in_a_subset():
    table = dt.Table.from_frame(
        pd.DataFrame({"age": ["18-24", "25-34", "35-54", "55+", "55+"], "nps": [0, 3, 6, 9, 10]})
    )
    assert labels(dt.banner(table, "age")) == ["18-24", "25-34", "35-54", "55+", "Base"]
    found = dt.banner(table.take(np.arange(4)), "nps").to_frame().set_index("answer").value
    assert found[["Top 2 box", "Bottom 2 box", "Mean score (0 to 10)"]].tolist() == [0.25, 0.25, 4.5]
    assert "–" in repr(dt.banner(table.take(np.arange(0)), ["nps", "age"], by="age"))


def test_sets_are_suggested_from_names_and_ticks():
    frame = pd.DataFrame(
        {"Q1": ["Yes", "No"], "Q2": ["No", "No"], "Q3a": [1, 0], "Q3b": [1, 1], "Q3c": [1, 2]}
        | {
            "Owns [car]": [True, False],
            "Owns [bike]": [False, False],
            "my_sex": ["f", "m"],
            "my_hand": ["l", "r"],
        }
    )
    assert dt.suggest_sets(frame) == {"Q3": ("Q3a", "Q3b"), "Owns": ("Owns [car]", "Owns [bike]")}
    assert dt.banner(frame, "Owns").to_frame().set_index("answer").value.to_dict() == {
        "car": 0.5,
        "bike": 0,
        "Base": 2,
    }
    for options, message in [
        ({"questions": "s", "sets": {"s": ["Q1", "my_sex"]}}, "which value of “my_sex”"),
        ({"questions": "Q1", "by": "Q3"}, "overlap"),
        ({"questions": "Q9"}, "no column or set"),
        ({"alpha": 95}, "between 0 and 1"),
    ]:
        with pytest.raises(dt.DataError, match=message):
            dt.banner(frame, **options)


def test_labels_are_the_questions_text():
    columns = dt.Table.from_frame(survey(rows=50)).stored
    texts = {"trust": "I trust them", "Q5_1": "Which do you own? - Car", "Q5_2": "Which do you own? - Cart"}
    table = dt.Table(tuple(replace(each, label=texts.get(each.name, "")) for each in columns))
    found = dt.banner(table, ["Q5", "trust"])
    assert [each.title for each in found.blocks] == [
        "Q5: Which do you own? (all that apply)",
        "trust: I trust them",
    ]
    assert labels(found)[:2] == ["Car", "Cart"]


def test_a_header_of_two_rows_gives_a_set():
    columns = dt.Table.from_frame(
        pd.DataFrame({"I own Car": ["Car", None], "I own Van": ["Van", "Van"]})
    ).stored
    table = dt.Table(tuple(replace(each, label=each.name.replace("own", "own -")) for each in columns))
    (block,) = dt.banner(table).blocks
    assert (block.title, block.lines[0].label) == ("I own (all that apply)", "Car")


def test_text_stays_text_in_a_workbook_on_slides_and_in_csv(tmp_path):
    frame = pd.DataFrame({"=q": ["=1+1"] * 50 + ["<r>&</r>"] * 50, "g/[x]": ["@a"] * 40 + ["b"] * 60})
    tables = [dt.banner(frame, "=q", by="g/[x]", with_counts=True), dt.crosstab(frame, "=q")]
    for name in ("t.xlsx", "t.pptx", "t.csv"):
        dt.save_tables(tables, tmp_path / name)
    lines = (
        CalamineWorkbook.from_path(tmp_path / "t.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    at = [line[0] for line in lines].index("=1+1")
    assert lines[2] == ["", "Total", "@a (A)", "b (B)"] and lines[4][0].strip() == "<r>&</r>"
    assert lines[at : at + 3] == [["=1+1", 0.5, 1, pytest.approx(1 / 6)], ["", 50, 40, 10], ["", "", "B", ""]]
    assert b"<f>" not in ZipFile(tmp_path / "t.xlsx").read("xl/worksheets/sheet1.xml")
    grid = next(each.table for each in Presentation(tmp_path / "t.pptx").slides[1].shapes if each.has_table)
    assert grid.cell(0, 2).text == "g/[x]" and grid.cell(0, 2).span_width == 2
    texts = [cell.text.rstrip() for cell in grid.rows[3].cells]
    assert texts == ["=1+1", "50 (50.0%)", "40 (100.0%)\nB", "10 (16.7%)"]
    assert "\n'=1+1,50 (50.0%)" in (tmp_path / "t.csv").read_text("utf-8-sig")


def test_a_project_keeps_tables_with_their_bands_through_a_rename(tmp_path, capsys):
    project = dt.Project(survey(), "sex", settings=dt.Settings(weights="w"))
    project = project.with_table(
        TableSpec(("spend", "sex"), bands={"spend": (1e6,)}, measure=Measure.ROW_SHARE)
    )
    project = project.with_table(TableSpec(("Q5",), ("spend",), {"Q5": ("Q5_1", "Q5_2")}, {"spend": (1e6,)}))
    project = with_column_names({"spend": "cost", "Q5_1": "car"}, project, SILENT)
    dt.save_project(project, path := tmp_path / "p.branchwork")
    assert dt.load_project(path).tables == project.tables
    table, banner = dt.load_project(path).kept_tables()
    assert len(table.blocks[0].lines) == 4 and [each.group for each in banner.headings] == [
        "",
        "cost",
        "cost",
    ]
    assert main(["banner", str(path), "--kept"]) == 0 and "Effective base" in capsys.readouterr().out


def test_the_commands(tmp_path, capsys):
    (frame := survey()).to_csv(path := str(tmp_path / "s.csv"), index=False)
    assert main(["banner", path, "--by", "sex", "--weights", "w", "--json"]) == 0
    cells = pd.DataFrame(json.loads(capsys.readouterr().out)["cells"])
    assert cells.question.unique().tolist() == ["region", "trust", "spend", "Q5"]
    assert main(["table", path, "region", "sex", "--with-counts"]) == 0
    east = frame.region[frame.sex == "f"] == "east"
    assert f"{east.sum()} ({east.mean():.1%})" in capsys.readouterr().out
    assert main(["banner", path, "own", "--set", "own=Q5_1,Q5_2", "-o", str(tmp_path / "b.xlsx")]) == 0
    assert main(["table", path, "region", "-o", str(tmp_path / "t.xlsx")]) == 0
    assert (tmp_path / "b.xlsx").exists() and (tmp_path / "t.xlsx").exists()


@pytest.mark.parametrize(
    "coding",
    [(1, 2), ("Yes", "No"), ("Selected", "Not selected"), ("1. Yes", "2. No"), (True, False), ("Ja", "Nein")],
)
def test_sets_are_found_however_their_ticks_are_coded(coding):
    ticks = np.random.default_rng(0).random((200, 3)) < (0.2, 0.7, 0)
    frame = pd.DataFrame(np.where(ticks, *coding), columns=["Q1_1", "Q1_2", "Q1_3"])
    cells = dt.banner(frame).to_frame()
    assert cells.answer.tolist() == [*frame, "Base"]
    assert cells.value[:3].tolist() == pytest.approx(ticks.mean(axis=0))


def test_repeating_each_persons_row_earns_no_letters():
    frame = survey().drop(columns="w")
    repeated = frame.loc[frame.index.repeat(6)].rename_axis("respondent_id").reset_index()
    once, again, apart = (
        dt.banner(rows, ["trust", "spend", "Q5"], ["region", "sex"], group=group).to_frame()
        for rows, group in ((frame, None), (repeated, None), (repeated, ""))
    )
    bases = again[again.answer == "Effective base"].value.to_numpy()
    np.testing.assert_allclose(bases, once[once.answer == "Base"].value)
    assert again[again.unit != "count"].marks.tolist() == once[once.unit != "count"].marks.tolist()
    assert apart.marks.str.len().sum() > once.marks.str.len().sum()


def test_a_question_is_not_tested_against_itself():
    cells = dt.banner(survey(), "region", by="region").to_frame()
    assert cells.value.eq(1).any() and not cells.marks.str.contains("[A-Z]").any()
