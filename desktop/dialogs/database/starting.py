"""Showing the database dialog. Quick to import."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from desktop.document.document import Document
from desktop.document.opening import open_source, read_again
from desktop.loading import importing
from dtengine.data.steps.sources import DatabaseSource
from dtengine.progress import Progress


@dataclass(frozen=True)
class Purpose:
    title: str
    verb: str
    tip: str
    take: Callable[[DatabaseSource], object]
    take_a_file: Callable[[], object] | None = None


def choose_rows(
    document: Document, parent: QWidget, purpose: Purpose, start: DatabaseSource | Path | None = None
) -> None:
    @importing()
    def load(_: Progress) -> Callable[[], object]:
        from desktop.dialogs.database.choosing import DatabaseDialog

        return lambda: DatabaseDialog(document, parent, purpose, start).open()

    document.jobs.run("dialog", load, lambda show: show())


def open_from_database(document: Document, parent: QWidget, file: Path | None = None) -> None:
    tip = "A small table is read. A large one stays where it is."
    choose_rows(
        document, parent, Purpose("Open from a database", "Open", tip, partial(open_source, document)), file
    )


def run_query_again(document: Document, parent: QWidget, source: DatabaseSource) -> None:
    tip = "Column choices, costs and settings are kept where they still apply"
    purpose = Purpose("Connect again", "Use the present rows", tip, partial(read_again, document))
    choose_rows(document, parent, purpose, source)
