import io
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

import dtengine as dt
from dtengine.cli.main import main
from dtengine.errors import Cancelled
from dtengine.evaluation.validation import validate
from dtengine.export.report.blocks import Grid
from dtengine.export.report.making import report
from dtengine.graph.fans import fanned
from dtengine.learners.fit import build
from dtengine.objectives.classification import Classification, ClassSummary
from dtengine.objectives.summary import Figure
from dtengine.progress import Progress
from tests.tables import golf, mixed

AWKWARD = ["<script>alert(1)</script>", "$x^$ & y", "=1+1", "Москва", "Ελλάδα", 'O\'Neil "Jr"']
AWKWARD += ["$10_$20", "#page *a* _b_ \\ // c", "1 -- 2..."]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.text += data


def pdf_text(content):
    """Without spaces, which a PDF only implies."""
    return "".join("".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages).split())


def grids(made, title):
    [section] = [each for each in made.sections if each.title.startswith(title)]
    return [
        [[c.text for c in row] for row in each.cells] for each in section.blocks if isinstance(each, Grid)
    ]


def test_it_has_the_figures_of_the_validation_in_both_forms():
    heart = dt.sample("heart")
    table, costs = heart.table(), heart.costs()
    made = report(table, heart.target, costs=costs, max_depth=2)
    found = validate(table, heart.target, dt.Settings(max_depth=2), costs)
    page, printed = Page(made.html()).text, pdf_text(made.pdf())
    figures = [f"{found.accuracy:.1%}", f"{found.majority_accuracy:.1%}", costs.text(found.mean_cost)]
    for expected in [*figures, "Accuracy on unseen rows", "At most 2 questions", "303 rows and 14 columns"]:
        assert expected in page and expected.replace(" ", "") in printed
    counts = [[int(each) for each in row[1:3]] for row in grids(made, "Accuracy")[1][:2]]
    assert counts == pd.crosstab(found.answers, found.decisions).to_numpy().tolist()
    ranking = dt.rank_attributes(table, heart.target)
    gains = [[name, f"{gain:.3f}"] for name, gain in zip(ranking.attribute, ranking.gain, strict=True)]
    assert [row[:2] for row in grids(made, "What tells most")[0]] == gains


def highlights(made):
    return [block.text for each in made.sections if each.title == "What it found" for block in each.blocks]


def test_the_first_page_says_where_the_target_is_highest_and_lowest():
    frame = pd.DataFrame({"plan": ["short"] * 50 + ["long"] * 150, "left": ["yes"] * 40 + ["no"] * 160})
    made = report(frame, "left")
    assert highlights(made) == [
        "left is “yes” in 20.0% of the 200 rows that the tree learned from.",
        "That share is highest, 80.0%, in the 50 rows where plan is short.",
        "That share is lowest, 0.0%, in the 150 rows where plan is long.",
        "On unseen rows, the tree finds 100.0% of the “yes” cases and misses 0.0%. "
        "When it predicts “yes”, 80.0% are.",
    ]
    assert grids(made, "What tells most")[0][0][2] == "long | short"
    assert "Costs" not in [each.title for each in made.sections]
    priced = report(frame.assign(left=(frame.left == "yes") * 100.0), "left", task="regression")
    assert highlights(priced)[1] == "It is highest, averaging 80, in the 50 rows where plan is short."
    three = report(frame.assign(left=["a"] * 40 + ["b"] * 10 + ["c"] * 150), "left")
    assert highlights(three)[2] == "“a” is 20.0% of all rows, and 80.0% of the 50 rows where plan is short."


def test_costs_are_set_against_the_cheapest_constant_answer():
    frame = pd.DataFrame({"plan": ["short"] * 100 + ["long"] * 100, "left": ["yes"] * 40 + ["no"] * 160})
    mistakes = {("yes", "no"): 9}
    made = report(frame, "left", error_cost=mistakes)
    assert "Mistakes cost 0.30 a case, against 0.80 for always “yes”." in made.html()
    assert (
        "predicts “yes” once more than 10% of its rows are, since missing that costs 9 times" in made.html()
    )
    made = report(frame, "left", error_cost=mistakes, costs={"plan": 0.1})
    assert "Tests and mistakes cost 0.40 a case, against 0.80 for always “yes” with no tests." in made.html()
    assert [figure for figure, _ in made.made["summary"].blocks[0].figures[:2]] == ["0.40", "0.80"]
    assert grids(made, "Costs")[0][-1][2::2] == ["0.40", "0.80"]


def test_a_rule_has_a_line_for_each_condition_in_its_shorter_form():
    frame = pd.DataFrame({"town": list("abcdefgh") * 40, "age": np.arange(320) // 8})
    made = report(frame.assign(y=(frame.town != "c") & (frame.age > 9)), "y", method="cart")
    [grid] = [each.blocks[1] for each in made.sections if each.title == "The rules"]
    assert sorted(grid.cells[0][0].lines) == [("age", "> 9"), ("town", "is not c")]
    assert "town is not c" in Page(made.html()).text and "townisnotc" in pdf_text(made.pdf())


def test_names_stay_text_and_nothing_is_fetched():
    frame = pd.DataFrame({"<img src=x>": AWKWARD * 10, "</title><b>": AWKWARD[::-1] * 10})
    made = report(frame, "</title><b>", method="id3")
    page, printed = Page(made.html()), pdf_text(made.pdf())
    assert not page.tags & {"script", "img", "link"} and not page.attributes & {"src", "href"}
    for name in [*AWKWARD, *frame]:
        assert name in page.text and name.replace(" ", "") in printed


def test_a_letter_with_no_font_is_explained():
    made = report(golf().rename(columns={golf().columns[0]: "a\U0010fffd"}), golf().columns[-1])
    assert "standsforaletter" in pdf_text(made.pdf()) and "a\U0010fffd" in made.html()


def test_values_of_columns_that_are_not_inputs_are_left_out():
    frame = mixed(200).assign(name=[f"Person {each}" for each in range(200)])
    html = report(frame, "y").html()
    assert "not an input" in html and "Person" not in html


def test_a_tree_shaped_by_hand_gets_training_figures():
    table = dt.Table.from_frame(mixed(200))
    model = build(table, "y", dt.Settings())
    nodes = replace(model.tree.nodes, locked=np.ones(len(model.tree), bool))
    model = replace(model, tree=replace(model.tree, nodes=nodes))
    html = report(dt.Project(table, "y", model=model)).html()
    assert "Accuracy on training rows" in html and "shaped by hand" in html and "unseen" not in html


def test_large_trees_and_tables_are_cut_and_say_so():
    random = np.random.default_rng(0)
    frame = (
        pd.DataFrame(random.random((400, 30)))
        .add_prefix("x")
        .assign(y=random.choice(list("abcdefghij"), 400))
    )
    made = report(frame, "y", prune="none")
    text = Page(made.html()).text
    assert f"top of this tree of {made.tree.n_leaves} leaves" in text
    for cut in (
        f"15 of {made.tree.n_leaves} rules",
        "7 of 10 classes",
        "15 of 30 columns",
        "25 of 31 columns",
    ):
        assert cut in text
    assert len(PdfReader(io.BytesIO(made.pdf())).pages) <= 6


@pytest.mark.parametrize("is_date", [False, True])
def test_the_misses_of_a_regression_add_up(is_date):
    values = np.random.default_rng(1).normal(np.arange(200) % 7 * 10, 5)
    target = pd.Timestamp("2020-01-01") + pd.to_timedelta(values.round(), "D") if is_date else values
    misses = grids(report(pd.DataFrame({"x": np.arange(200) % 7, "y": target}), "y"), "Accuracy")[1]
    assert sum(float(share[:-1]) for _, share in misses) == pytest.approx(100, abs=0.4)
    assert ("days" in misses[0][0]) == is_date


@pytest.mark.parametrize("answers", [["a", "b"], ["a"] * 8, [1.5] * 8])
def test_the_smallest_tables_get_a_report(answers):
    made = report(pd.DataFrame({"x": np.arange(len(answers)) % 2, "y": answers}), "y")
    assert "Predictingy" in pdf_text(made.pdf())
    assert ("too few rows" in made.html()) == (len(answers) == 2)


def test_a_saved_tree_claims_no_accuracy():
    html = report(dt.fit(mixed(200), "y", error_cost={("c0", "c1"): 7})).html()
    assert "accuracy was not measured" in html and "The rules" in html and "7.00" in html


def test_a_wrong_name_or_a_cancel_leaves_no_file(tmp_path):
    made, progress = report(mixed(100), "y"), Progress(lambda *_: progress.cancel())
    with pytest.raises(dt.DataError, match=r"\.html, \.pdf or \.pptx"):
        made.save(tmp_path / "report.docx")
    with pytest.raises(Cancelled):
        made.save(tmp_path / "report.pdf", progress)
    assert not list(tmp_path.iterdir())


def test_a_long_word_is_broken_within_its_column_and_loses_nothing():
    name = "W" * 70
    content = report(pd.DataFrame({name: list("ab") * 20, "y": list("cd") * 20}), "y").pdf()
    lines = [
        line for page in PdfReader(io.BytesIO(content)).pages for line in page.extract_text().split("\n")
    ]
    assert max(line.count("W") for line in lines) < len(name)
    assert f"{name}inthetree" in pdf_text(content)


def test_a_wide_tree_gets_a_page_turned_sideways():
    frame = pd.DataFrame({"x": list("abcdefghij") * 10, "y": list("klmnopqrst") * 10})
    pages = PdfReader(io.BytesIO(report(frame, "y", method="id3").pdf())).pages
    [turned] = [page for page in pages if page.mediabox.width > page.mediabox.height]
    assert turned.extract_text().count("10 rows") == 10


def test_the_commands_write_reports_and_pictures(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    mixed(200).to_csv("t.csv", index=False)
    assert main(["report", "t.csv", "-t", "y", "--where", "size != XL", "-o", "r.pdf"]) == 0
    assert "size!=XL" in pdf_text((tmp_path / "r.pdf").read_bytes())
    tree = dt.fit(mixed(200), "y", prune="none", max_depth=5)
    dt.save_tree(tree, "m.json")
    assert main(["report", "m.json"]) == 0 and "was not measured" in capsys.readouterr().out
    assert main(["report", "m.json", "--max-depth", "2"]) == 2
    assert [main(["export", "m.json", "-o", f"m.{each}"]) for each in ("svg", "png", "pdf")] == [0, 0, 0]
    drawing = ElementTree.parse("m.svg").getroot()
    assert len(drawing.findall("{*}g")) == len(fanned(tree))
    with Image.open("m.png") as image:
        assert image.width == pytest.approx(2 * int(drawing.attrib["width"]), abs=1)
    assert all(name in pdf_text((tmp_path / "m.pdf").read_bytes()) for name in tree.tested)


class RateSummary(ClassSummary):
    title = "Rate of {name}"

    def prediction(self, node):
        return f"{self.bar(node)[1]:.0%} leave"

    def longest(self):
        return ["100% leave"] * 2, "100%"

    def figures(self):
        return [Figure("rate", "The share that leave", self.level().values, "{:.1%}".format)]


class Rates(Classification):
    def summary(self, stats, decisions):
        return RateSummary(self, stats, decisions)


def test_a_new_kind_of_target_words_its_own_pictures_rules_and_report():
    frame = pd.DataFrame({"plan": ["short"] * 50 + ["long"] * 150, "left": ["yes"] * 40 + ["no"] * 160})
    tree = dt.fit(frame, "left", method="cart")
    tree = replace(tree, target=Rates(tree.target.attribute))
    assert all(words in dt.export(tree, "svg") for words in ("Rate of left", "20% leave", "80% leave"))
    assert "THEN left = 80% leave (50 rows, support 25.0%, rate 80.0%)" in str(dt.rules_of(tree))
    assert sorted(dt.rules_of(tree).to_frame()["rate"]) == [0, 0.8]
    assert [row[1] for row in grids(report(tree), "The rules")[0]] == ["0% leave", "80% leave"]


def test_no_label_names_a_value_that_cannot_arrive():
    risk = pd.Categorical(["Low", "Medium", "High"] * 30, ["Low", "Medium", "High"], ordered=True)
    tree = dt.fit(pd.DataFrame({"risk": risk, "y": list("abc") * 30}), "y", method="cart")
    texts = [dt.export(tree, format) for format in ("svg", "dot", "graphml", "rules", "text")]
    assert tree.depth == 2
    for text in [*texts, report(tree).html()]:
        assert "Low or Medium" not in text or "Medium or High" not in text
