"""Choosing the title and sections of a report, or of its slides."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtWidgets import QCheckBox, QWidget

from desktop.dialogs.exporting.frame import ExportDialog
from desktop.dialogs.exporting.work import write_report
from desktop.dialogs.files import ask_where_to_save, file_types
from desktop.document.document import Document
from desktop.document.state import State
from desktop.folders import preferences
from desktop.widgets.buttons import button
from desktop.widgets.inputs import text_box
from desktop.widgets.layout import STRETCH, column, panel, row
from desktop.widgets.text import Label
from dtengine.export.report.contents import LONGEST_TITLE, ON_SLIDES, SECTIONS, Contents


class ReportDialog(ExportDialog):
    what, heading = "report", "Report for a manager"
    types: ClassVar[Mapping[str, str]] = {".pdf": "PDF document", ".html": "Web page"}
    usual: Sequence[str] = tuple(SECTIONS)

    def __init__(self, document: Document, parent: QWidget, state: State) -> None:
        super().__init__(self.heading, document, parent, state)
        self.title = text_box("The heading of the first page", f"Predicting {state.target}", "Title")
        self.title.setMaxLength(LONGEST_TITLE)
        self.save = button("Save…", "Choose the file and its format", self._ask_where, "primary")
        remembered = str(preferences().value(f"sections/{self.what}", "")).split() or self.usual
        self.boxes = {name: QCheckBox(SECTIONS[name]) for name in dict.fromkeys([*self.usual, *SECTIONS])}
        for name, box in self.boxes.items():
            box.setToolTip(f"Include this section in the {self.what}")
            box.setChecked(name in remembered)
            box.toggled.connect(lambda: self.save.setEnabled(bool(self._chosen())))
        boxes, half = list(self.boxes.values()), (len(self.boxes) + 1) // 2
        halves = row(column(*boxes[:half], STRETCH), column(*boxes[half:], STRETCH))
        advice = Label("A section with nothing to say about this tree is left out.", "muted")
        body = panel(column(Label("Sections", "strong"), halves, advice, margins=16, spacing=12))
        self.lay_out(row(Label("Title", "muted"), self.title), body, self.save)
        self.resize(self.minimumSize())
        self.title.setFocus()

    def _chosen(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    def _ask_where(self) -> None:
        ask_where_to_save(self, self.state, self.what, self.types, self._save)

    def _save(self, path: Path) -> None:
        preferences().setValue(f"sections/{self.what}", " ".join(self._chosen()))
        self.remark.setText(f"Writing {path.name}…")
        contents = Contents.of(self.title.text(), self._chosen())
        self.write(path, partial(write_report, self.state, contents, path))


class SlidesDialog(ReportDialog):
    what, heading = "slides", "Slides for a meeting"
    types = file_types("pptx")
    usual = ON_SLIDES
