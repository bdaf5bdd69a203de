"""The formats that a tree can be exported in. Quick to import."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtengine.errors import DataError, suggestion
from dtengine.files import PathLike, replacing
from dtengine.progress import SILENT, Progress

if TYPE_CHECKING:
    from dtengine.tree.tree import Tree


@dataclass(frozen=True)
class Format:
    title: str
    extension: str
    writer: str
    """A module of the engine and a function in it, which takes the tree, a Progress and the options."""
    options: tuple[str, ...] = ()
    is_text: bool = True


FORMATS = {
    "python": Format("Python function", ".py", "export.code.python.python_module"),
    "sql": Format("SQL query", ".sql", "export.code.sql.sql_query", ("dialect", "table")),
    "pmml": Format("PMML model", ".pmml", "export.code.pmml.pmml_document"),
    "graphml": Format("GraphML graph", ".graphml", "export.pictures.graphs.graphml_document"),
    "dot": Format("Graphviz graph", ".dot", "export.pictures.graphs.dot_graph"),
    "svg": Format("SVG drawing", ".svg", "export.pictures.picture.svg_picture"),
    "png": Format("PNG image", ".png", "export.pictures.picture.png_picture", is_text=False),
    "pdf": Format("PDF document", ".pdf", "export.pictures.picture.pdf_picture", is_text=False),
    "pptx": Format(
        "PowerPoint slides",
        ".pptx",
        "export.report.making.tree_slides",
        ("rows", "title", "sections"),
        is_text=False,
    ),
    "json": Format("Saved tree", ".json", "project.saved_tree.tree_text"),
    "text": Format("Tree as text", ".txt", "export.tables.listings.outline_text"),
    "rules": Format("Rules as text", ".txt", "export.tables.listings.rules_text", ("rules",)),
    "xlsx": Format(
        "Rules as a workbook", ".xlsx", "export.tables.listings.rules_workbook", ("rules",), is_text=False
    ),
}


def export(tree: "Tree", format: str, *, progress: Progress = SILENT, **options: Any) -> str:
    """The tree as text in one of FORMATS. SQL takes `dialect` and `table`; `rules` may be a pruned list."""
    if not _named(format).is_text:
        raise DataError(f"A {format} export is not text. Write it to a file, with export_to or -o.")
    return _written(tree, format, progress, options)


def export_to(
    tree: "Tree", path: PathLike, format: str | None = None, *, progress: Progress = SILENT, **options: Any
) -> None:
    """Writes the export to a file. Its extension tells the format, unless one is given."""
    content = _written(tree, format or format_of(path), progress, options)
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def format_of(path: PathLike) -> str:
    for name, each in FORMATS.items():
        if each.extension == Path(path).suffix.lower():
            return name
    raise DataError(f"The name “{path}” does not tell the format. Give one of: {', '.join(FORMATS)}.")


def _named(name: str) -> Format:
    if name not in list(FORMATS):
        raise DataError(f"There is no export format “{name}”. {suggestion(str(name), FORMATS)}")
    return FORMATS[name]


def _written(tree: "Tree", name: str, progress: Progress, options: dict[str, Any]) -> Any:
    from dtengine.tree.tree import Tree

    chosen = _named(name)
    if not isinstance(tree, Tree):
        raise DataError(f"Expected a tree, not {type(tree).__name__}. Use fit or load_tree to get one.")
    if unknown := options.keys() - chosen.options:
        advice = suggestion(min(unknown), chosen.options) if chosen.options else "Leave it out."
        raise DataError(f"The format {name} has no option “{min(unknown)}”. {advice}")
    module, function = chosen.writer.rsplit(".", 1)
    writer = getattr(import_module(f"dtengine.{module}"), function)
    return writer(tree, progress.part(0, 1, f"Exporting: {chosen.title}"), **options)
