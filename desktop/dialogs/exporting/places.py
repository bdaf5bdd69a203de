"""Asking which file to read, and where to write."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from desktop.folders import preferences
from desktop.state import State
from dtengine.data.read.options import EXTENSIONS
from dtengine.export.formats import FORMATS
from dtengine.files import is_same_file
from dtengine.resources import resource

Chosen = Callable[[Path], object]


def file_type(format: str) -> tuple[str, str]:
    """An export format's extension and title."""
    return FORMATS[format].extension, FORMATS[format].title


def ask_for_table(parent: QWidget, state: State, on_chosen: Chosen) -> None:
    tables = f"All tables ({' '.join(f'*{ending}' for ending in EXTENSIONS)});;All files (*)"
    dialog = QFileDialog(parent, "Choose the file to score", str(_folder(state)), tables)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _open(dialog, on_chosen)


def ask_where_to_save(
    parent: QWidget,
    state: State,
    what: str,
    types: Mapping[str, str],
    on_chosen: Chosen,
    made_from: Path | None = None,
) -> None:
    """`types` are titles by extension, the usual one first. The path that is chosen ends in one of them, and
    is neither the open file nor `made_from`.
    """
    extensions = {f"{title} (*{extension})": extension for extension, title in types.items()}
    folder = made_from.parent if made_from else preferences().value("exports", _folder(state))
    dialog = QFileDialog(parent, "Save as", str(folder), ";;".join(extensions))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the extension itself, so that it asks before replacing a file of the full name.
    dialog.setDefaultSuffix(next(iter(types)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(extensions[chosen]))
    dialog.selectFile(re.sub(r"\W+", "_", f"{Path(made_from or state.source.name).stem} {what}").strip("_"))

    def take(path: Path) -> None:
        if any(each and is_same_file(path, each) for each in (state.path, made_from)):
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

    _open(dialog, take)


def _folder(state: State) -> Path:
    is_own = state.path and not state.path.is_relative_to(resource("samples"))
    return (
        state.path.parent if state.path and is_own else Path(str(preferences().value("folder", Path.home())))
    )


def _open(dialog: QFileDialog, on_chosen: Chosen) -> None:
    dialog.accepted.connect(lambda: on_chosen(Path(dialog.selectedFiles()[0])))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def _refuse(parent: QWidget, message: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "Nothing was saved", message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
