"""Asking which file to read, and where to write."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from desktop.document.document import Document
from desktop.document.opening import open_file
from desktop.document.state import State, connected
from desktop.folders import preferences
from desktop.widgets.chart import ChartWidget
from dtengine.data.database.address import FILE_EXTENSIONS
from dtengine.data.read.options import EXTENSIONS
from dtengine.data.read.options import FORMATS as READ_FORMATS
from dtengine.export.formats import FORMATS
from dtengine.files import is_same_file, replacing
from dtengine.progress import Progress
from dtengine.project.marks import SUFFIX
from dtengine.resources import resource

Kinds = Mapping[str, Sequence[str]]
"""The endings of files, by what they are called."""

TABLES: Kinds = {"All tables": EXTENSIONS}
DATABASES: Kinds = {"SQLite and DuckDB databases": FILE_EXTENSIONS}
NEW_ROWS: Kinds = {"Tables and databases": (*EXTENSIONS, *FILE_EXTENSIONS)}
_OPENABLE: Kinds = {
    "Tables, projects and saved trees": (*EXTENSIONS, *FILE_EXTENSIONS, SUFFIX),
    "Projects": (SUFFIX,),
    "Saved trees": (".json",),
    **{each.title: each.extensions for each in READ_FORMATS.values()},
    **DATABASES,
}


def file_types(*formats: str) -> dict[str, str]:
    """The titles of these export formats, by extension."""
    return {FORMATS[name].extension: FORMATS[name].title for name in formats}


PICTURES = file_types("png", "svg", "pdf")


def usual_folder(state: State | None = None) -> Path:
    """That of the open table, unless it is a sample, which lies among the program's own files."""
    path = state.dataset.source.path if state else None
    if path and not path.is_relative_to(resource("samples")):
        return path.parent
    return Path(str(preferences().value("folder", Path.home())))


def ask_which_file(parent: QWidget, title: str, state: State | None, kinds: Kinds = TABLES) -> Path | None:
    filters = [f"{name} ({' '.join(f'*{end}' for end in endings)})" for name, endings in kinds.items()]
    name, _ = QFileDialog.getOpenFileName(
        parent, title, str(usual_folder(state)), ";;".join([*filters, "All files (*)"])
    )
    return Path(name) if name else None


def choose_file(document: Document, parent: QWidget) -> None:
    if path := ask_which_file(parent, "Open a file", None, _OPENABLE):
        preferences().setValue("folder", str(path.parent))
        open_file(document, path)


def choose_folder(document: Document, parent: QWidget) -> None:
    if name := QFileDialog.getExistingDirectory(
        parent, "Open a folder of Parquet or CSV files", str(usual_folder())
    ):
        open_file(document, Path(name))


def ask_where_to_save(
    parent: QWidget,
    state: State,
    what: str,
    types: Mapping[str, str],
    on_chosen: Callable[[Path], object],
    made_from: Path | None = None,
) -> None:
    """`types` are titles by extension, the usual one first. The path that is chosen ends in one of them, and
    is neither the open file nor `made_from`.
    """
    extensions = {f"{title} (*{extension})": extension for extension, title in types.items()}
    folder = made_from.parent if made_from else preferences().value("exports", usual_folder(state))
    dialog = QFileDialog(parent, f"Save the {what}", str(folder), ";;".join(extensions))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the extension itself, so that it asks before replacing a file of the full name.
    dialog.setDefaultSuffix(next(iter(types)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(extensions[chosen]))
    dialog.selectFile(re.sub(r"\W+", "_", f"{Path(made_from or state.source.name).stem} {what}").strip("_"))

    in_place = project.large.stored.files if (project := connected(state)) else {}

    def take(path: Path) -> None:
        if any(
            each and is_same_file(path, each) for each in (state.dataset.source.path, made_from, *in_place)
        ):
            _refuse(
                parent, f"“{path.name}” is one of your inputs, and was left as it is. Choose another name."
            )
            return
        if path.suffix.lower() not in types:  # such as "model v1.2"
            path = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
            if path.exists():
                _refuse(parent, f"“{path.name}” exists already. To replace it, choose it by that name.")
                return
        preferences().setValue("exports", str(path.parent))
        on_chosen(path)

    dialog.accepted.connect(lambda: take(Path(dialog.selectedFiles()[0])))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def save_chart(document: Document, chart: ChartWidget, what: str = "chart") -> None:
    def write(path: Path, picture: Callable[[Progress], bytes], progress: Progress) -> None:
        with replacing(path) as file:
            file.write(picture(progress))
            progress.check()

    def start(path: Path) -> None:
        document.jobs.write(path, partial(write, path, chart.picture(path.suffix.lower()[1:])))

    ask_where_to_save(chart, document.state, what, PICTURES, start)


def saved_text(path: Path) -> str:
    return f"Saved {path.name} in {path.parent}"


def _refuse(parent: QWidget, message: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "Nothing was saved", message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
