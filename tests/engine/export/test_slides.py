import io
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pptx.util import Pt
from pypdf import PdfReader

import dtengine as dt
from dtengine.cli.main import main
from dtengine.decide.ranking import segments
from dtengine.export.report.blocks import Grid, Heading, Section
from dtengine.export.slides.deck import slides
from dtengine.graph.fans import fanned
from tests.engine.export.cases import AWKWARD, case
from tests.tables import mixed


@cache
def policy():
    tree = dt.fit(mixed(400, classes=2), "y", method="cart", prune="none", max_depth=2)
    return tree.with_actions({int(segments(tree, mixed(400, classes=2)).node[0]): "Refer"}, "Accept")


def deck_of(tree, folder, **options):
    dt.export_to(tree, folder / "tree.pptx", **options)
    return opened(folder / "tree.pptx")


def opened(file):
    return {slide.shapes.title.text: slide for slide in Presentation(file).slides}


def words(slide):
    return " ".join(slide.element.xpath(".//a:t/text()"))


def cells(slide):
    [table] = (each.table for each in slide.shapes if each.has_table)
    return [[cell.text for cell in row.cells] for row in table.rows]


def groups(slide):
    found = (each for each in slide.shapes if each.shape_type == MSO_SHAPE_TYPE.GROUP)
    return {int(each.name.removeprefix("Node ")): each for each in found}


def test_each_connector_joins_a_node_to_its_parent(tmp_path):
    tree = policy()
    slide = deck_of(tree, tmp_path)["The tree"]
    owner = {str(part.shape_id): node for node, group in groups(slide).items() for part in group.shapes}
    ends = zip(*(slide.element.xpath(f".//a:{end}Cxn/@id") for end in ("st", "end")), strict=True)
    shown = fanned(tree)
    expected = list(zip(shown.numbers[shown.shape.parent[1:]], shown.numbers[1:], strict=True))
    assert [(owner[upper], owner[lower]) for upper, lower in ends] == expected
    for node in np.flatnonzero(tree.shape.is_leaf):
        assert {str(node), tree.actions[node]} <= {part.text for part in groups(slide)[node].shapes}


@pytest.mark.parametrize("has_rows", [False, True])
def test_the_table_and_the_chart_hold_the_segments(tmp_path, has_rows):
    tree, rows = policy(), mixed(300, seed=5, classes=2) if has_rows else mixed(400, classes=2)
    deck, expected = deck_of(tree, tmp_path, **{"rows": rows} if has_rows else {}), segments(tree, rows)
    header, *lines = cells(deck["The segments"])
    expected = expected.set_index("node").loc[[int(line[0]) for line in lines]]
    assert len(expected) == tree.n_leaves
    assert [int(line[header.index("Rows")]) for line in lines] == expected.rows.tolist()
    assert [line[-1] for line in lines] == expected.action.tolist()
    gains = next(each.chart for each in deck["The curves"].shapes if each.has_chart)
    events = (expected.rows * expected.rate).cumsum()
    assert list(gains.plots[0].series[0].values) == pytest.approx([0, *(events / events.iloc[-1])])
    assert f"for {expected.rows.iloc[0] / len(rows):.0%} of the rows" in words(deck["Predicting y"])
    assert ("the rows given" in words(deck["The segments"])) == has_rows


def test_a_large_tree_goes_on_over_slides_and_stays_legible(tmp_path):
    tree = dt.fit(mixed(400, classes=0), "y", method="cart", prune="none", max_leaves=20)
    pictures = [each for title, each in deck_of(tree, tmp_path).items() if title.startswith("The tree")]
    assert len(pictures) > 1 and {node for each in pictures for node in groups(each)} == set(
        fanned(tree).numbers
    )
    for slide in pictures:
        assert min(map(int, slide.element.xpath(".//a:rPr/@sz"))) >= 800
        assert all(each.top + each.height <= Pt(540) for each in groups(slide).values())


def test_a_long_table_repeats_its_header_and_loses_no_row():
    rows = [[f"Row {place}", "word " * (place % 40)] for place in range(60)]
    section = Section("Answers", [Grid([Heading("Name"), Heading("Text", 2)], rows)])
    _, *pages = Presentation(io.BytesIO(slides("Survey", "", [section]))).slides
    assert len(pages) > 2 and all(cells(each)[0] == ["Name", "Text"] for each in pages)
    assert [row[0] for each in pages for row in cells(each)[1:]] == [name for name, _ in rows]
    assert all(shape.top + shape.height <= Pt(540) for each in pages for shape in each.shapes)


@pytest.mark.parametrize("name", ["awkward", "one leaf", "date target", "known or missing", "deep"])
def test_any_tree_gives_slides(name, tmp_path):
    tree = case(name)[0]
    if name == "awkward":
        tree = tree.with_actions(dict(enumerate(AWKWARD, 1)))
    deck_of(tree, tmp_path, title="<b>\x01&")
    text = " ".join(map(words, Presentation(tmp_path / "tree.pptx").slides))
    assert text.startswith("<b>\ufffd&") and all(" ".join(each.split()) in text for each in tree.actions)


def test_the_report_leads_with_the_decision_and_holds_the_chosen_sections():
    assert dt.report(policy()).sections[0].blocks[0].text.startswith("“Refer” for ")
    chosen = dt.report(policy(), title="Q3 <review>", sections=["rules", "segments"])
    assert [each.title for each in chosen.sections] == ["The rules", "The segments"]
    assert "<h1>Q3 &lt;review&gt;</h1>" in chosen.html()
    for options in ({"sections": ["segmnts"]}, {"sections": []}, {"sections": 3}, {"title": "x" * 999}):
        with pytest.raises(dt.DataError):
            dt.report(policy(), **options)


def test_no_choice_of_sections_hides_a_leak():
    rows = mixed(300, classes=2)
    found = dt.report(rows.assign(leak=rows.y + "!"), "y", method="cart", sections="tree")
    assert found.sections[0].blocks[0].look == "warning"


def test_the_commands_use_a_projects_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = dt.Project(mixed(200, classes=2), "y", settings=dt.Settings(method="cart", cv=2))
    dt.save_project(replace(project, model=project.spec.build(project.table)), "p.branchwork")
    for command in ("export", "report"):
        assert main([command, "p.branchwork", "-o", "a.pptx", "--title", "Q3", "--sections", "curves"]) == 0
        deck = opened("a.pptx")
        assert list(deck) == ["Q3", "The curves"]
        chart = next(each.chart for each in deck["The curves"].shapes if each.has_chart)
        assert chart.chart_title.text_frame.text == "Gains on unseen rows"


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_them(tmp_path):
    deck = deck_of(policy(), tmp_path)
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run([*command, "--convert-to", "pdf", "tree.pptx"], cwd=tmp_path, check=True, timeout=120)
    pages = [each.extract_text() for each in PdfReader(tmp_path / "tree.pdf").pages]
    assert [each.splitlines()[0].strip() for each in pages] == list(deck) and "Refer" in pages[1]
