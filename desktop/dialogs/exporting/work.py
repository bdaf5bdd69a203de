"""What the exports do on a worker, each from a state whose tree is built."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from desktop.document.state import State
from desktop.loading import importing, load_engine
from dtengine.export.formats import export_to
from dtengine.export.report.contents import Contents
from dtengine.progress import Progress

if TYPE_CHECKING:
    from desktop.canvas.pictures import Picture
    from dtengine.tree.tree import Tree


def ready_tree(state: State, progress: Progress) -> Tree:
    assert state.model
    load_engine(progress)
    return state.model.tree


def write_export(state: State, path: Path, format: str, progress: Progress) -> None:
    export_to(ready_tree(state, progress), path, format, progress=progress)


def write_pruned_rules(state: State, path: Path, format: str, progress: Progress) -> None:
    assert state.model
    load_engine(progress)
    with importing():
        from dtengine.rules.prune import list_for
    rules, _ = list_for(state.model, state.table, state.settings, progress.part(0, 0.7))
    export_to(state.model.tree, path, format, progress=progress.part(0.7, 1), rules=rules)


def write_report(state: State, contents: Contents, path: Path, progress: Progress) -> None:
    with importing():
        from dtengine.export.report.making import report_on_project

        if path.suffix.lower() == ".pdf":
            import dtengine.export.pictures.fonts
        elif path.suffix.lower() == ".pptx":
            import dtengine.export.slides.deck  # noqa: F401
    load_engine(progress)
    report_on_project(state, contents, progress.part(0, 0.7)).save(path, progress.part(0.7, 1))


def picture(state: State, on_screen: Picture | None) -> Picture:
    """The Tree page's own, unless that page has not caught up with the present tree."""
    assert state.model
    tree = state.model.tree
    if on_screen and on_screen.scene.diagram.tree is tree:
        return on_screen
    with importing():
        from desktop.canvas.diagram import Diagram
        from desktop.canvas.pictures import Picture
        from desktop.canvas.presenters import presenter_of
        from desktop.canvas.scene import Scene
    return Picture(Scene(Diagram(tree)), presenter_of(tree).scale())
