"""What the exports do on a worker, each from a state whose tree is built."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from desktop.document.state import State, with_validation
from desktop.loading import importing, load_engine
from dtengine.export.formats import export_to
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


def write_report(state: State, path: Path, progress: Progress) -> None:
    model = state.model
    assert model
    with importing():
        from dtengine.export.report import making
    load_engine(progress)
    if len(state.table):
        state = state if state.validated else with_validation(state, progress.part(0, 0.5))
        kept = str(state.dataset.row_filter) if state.dataset.row_filter else ""
        report = making.report_on_model(model, state.table, state.validation, progress.part(0.5, 0.7), kept)
    else:
        report = making.report_on_tree(model.tree, progress.part(0, 0.7))
    if making.is_pdf(path):
        with importing():
            import dtengine.export.pictures.fonts  # noqa: F401
    report.save(path, progress.part(0.7, 1))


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
