"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import dtengine as dt
from dtengine.cli.main import main
from dtengine.learners.fit import build
from dtengine.learners.spec import NamedTree

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [code for marked, code in FENCED.findall(page.read_text("utf-8")) if marked == language]


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("dtengine ")]


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def each_page(having=bool):
    return pytest.mark.parametrize("page", [page for page in PAGES if having(page)], ids=lambda p: p.name)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the commands take for granted, all made from the heart sample."""
    folder, heart = tmp_path_factory.mktemp("manual"), dt.sample("heart")
    shutil.copy(heart.path, folder)
    dt.write_costs(heart.costs(), folder / "heart-costs.csv")
    table = heart.table()
    table.to_frame()[:200].to_csv(folder / "old.csv", index=False)
    table.to_frame()[200:].to_csv(folder / "new.csv", index=False)
    settings = dt.Settings(method="cart", max_depth=2)
    model = build(table, heart.target, settings)
    dt.save_tree(model.tree, folder / "model.json")
    project = dt.Project(table, heart.target, settings=settings, model=model)
    named = NamedTree.of("Small tree", project.spec, model)
    dt.save_project(replace(project, trees=(named,)), folder / "work.branchwork")
    return folder


@each_page(lambda page: blocks(page, "python"))
def test_python_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for number, code in enumerate(blocks(page, "python"), 1):
        exec(compile(code, f"{page.name}, example {number}", "exec"), names)


@each_page(commands)
def test_commands_succeed(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "files"))
    for words in commands(page):
        assert main(words) == 0, words


@each_page()
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        linked = page.parent / path if path else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)


def test_every_page_and_public_name_is_listed():
    readme, names = prose(ROOT / "README.md"), prose(ROOT / "docs/python.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
    assert [name for name in dt.__all__ if not re.search(rf"`{name}\b", names)] == []
