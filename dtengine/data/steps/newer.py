"""A newer file of the same kind as a dataset's, such as next month's: to be scored, tested on, or put in its place."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from msgspec import structs

from dtengine.data.column import Attribute
from dtengine.data.derived import as_if_read, as_seen_by, originals, to_read
from dtengine.data.frames import series_from_column
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.reader import file_source
from dtengine.data.read.replay import column_names, open_cells, read_like
from dtengine.data.read.source import Source
from dtengine.data.steps.compute import Compute, Rename
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.join import Join
from dtengine.data.steps.sources import AnySource, FileSource
from dtengine.data.steps.step import Step
from dtengine.data.steps.summaries import Summarise
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.files import PathLike
from dtengine.progress import SILENT, Progress


class NewRows(NamedTuple):
    source: Source
    cells: Cells
    """As they stand in the file or, if its rows were summarised, those of the groups."""
    table: Table
    """What is needed for the attributes, as far as the file has it."""


def read_rows(
    path: PathLike,
    attributes: Sequence[Attribute],
    dataset: Dataset | None,
    options: Mapping[str, Any],
    progress: Progress = SILENT,
    needed: Sequence[Attribute] | None = None,
) -> NewRows:
    """Each column is read as it first was. The dataset's joins and summaries are made again, if they are needed.

    A step that cannot be repeated is refused only if it costs one of the `needed` attributes, by default all.
    """
    wanted = [each.name for attribute in attributes for each in originals(attribute)]
    if dataset is None or not brings_rows(dataset):
        dataset, source = None, file_source(path, dict(options))
        cells = open_cells(source, wanted, progress.part(0, 0.6))
    else:
        source, cells = _sheet_like(path, options, dataset, progress.part(0, 0.4))
    like = to_read(attributes, names := column_names(cells))
    is_summarised = dataset is not None and any(isinstance(each, Summarise) for each in dataset.reshaping)
    if dataset is None or (set(like) <= set(names) and not is_summarised):
        return NewRows(
            source, cells, read_like(cells, source, like, progress.part(0.6, 1, "Reading the values"))
        )
    table, lost = _read_as(dataset.rows, cells, source, progress.part(0.4, 0.6)), list[str]()
    for step, part in progress.part(0.6, 1, "Repeating the steps").parts(dataset.reshaping):
        if isinstance(step, Join):
            step, note = _joining_newer(step, source.path, part)
            table = replace(table, notes=(*table.notes, *note))
        if isinstance(step, Join | Summarise | Compute | Rename):
            fitted, dropped = step.fitted_to(table)
            table, lost = fitted.apply(table) if fitted else table, lost + dropped * (fitted is None)
    # The tree computes its own columns again, from inputs that it reads as it first did.
    table = replace(table, stored=tuple(as_if_read(c) if c.expression else c for c in table.stored))
    if lost and not set(to_read(attributes if needed is None else needed, table.names)) <= set(table.names):
        absent = [name for name in dataset.rows.names if name not in names]
        cause = f"It lacks {listed(absent, quoted)}." if absent else "Check its sheets and their columns."
        raise DataError(f"“{source.path.name}” does not allow {listed(lost)} to be repeated. {cause}")
    if is_summarised:
        source.settled["format"] = "summary"
        fields = (Field(pa.table({"": series_from_column(each)})[0], each.name) for each in table.stored)
        cells = Cells([replace(each, cells=_plain(each.cells)) for each in fields])
    return NewRows(source, cells, table)


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def brings_rows(dataset: Dataset) -> bool:
    """Whether it has steps that a tree cannot carry, since they need other rows."""
    return any(isinstance(each, Join | Summarise) for each in dataset.reshaping)


def replaced_by(path: PathLike, dataset: Dataset, progress: Progress = SILENT) -> FileSource:
    """The source that takes the place of the dataset's own."""
    is_same_format = Path(path).suffix.lower() == Path(dataset.rows.name).suffix.lower()
    options = dataset.source.options if is_same_format else ReadOptions()
    source, _ = _sheet_like(path, asdict(replace(options, sheet=None)), dataset, progress)
    return FileSource(source.path, options=replace(options, sheet=source.options.sheet))


def with_sheets_of(source: AnySource, steps: Sequence[Step], progress: Progress = SILENT) -> list[Step]:
    """The steps, with each sheet that they join taken from this source's workbook."""
    renewed = []
    for step, part in progress.parts(steps):
        if isinstance(step, Join) and step.is_same_file and source.path:
            sheet = _joined_sheet(step, source.path, part)[0].options.sheet
            its = FileSource(source.path, options=replace(step.other.source.options, sheet=sheet))
            step = structs.replace(step, other=step.other.replayed_on(its)[0])
        renewed.append(step)
    return renewed


def _joining_newer(step: Join, path: Path, progress: Progress) -> tuple[Join, list[Note]]:
    if not step.is_same_file:
        text = f"The rows were joined to {step.title} as it was when the step was made."
        return step, [Note(f"{text} For a newer one, change the step.")]
    source, cells = _joined_sheet(step, path, progress.part(0, 0.6))
    rows = _read_as(step.other.rows, cells, source, progress.part(0.6, 1))
    return structs.replace(step, other=Dataset(rows, step.other.source)), list(rows.notes)


def _joined_sheet(step: Join, path: Path, progress: Progress) -> tuple[Source, Cells]:
    options = asdict(replace(step.other.source.options, sheet=None))
    source, cells = _sheet_like(path, options, step.other, progress)
    taken, found = {each.column for each in step.takes} - {""}, set(column_names(cells))
    if len(source.sheets) < 2 or not found >= set(step.needs) or (taken and not taken & found):
        raise DataError(
            f"“{path.name}” has nothing like {step.title}, with {listed([*step.needs, *sorted(taken)], quoted)}. "
            "Choose a workbook that has both sheets."
        )
    return source, cells


def _sheet_like(
    path: PathLike, options: Mapping[str, Any], dataset: Dataset, progress: Progress
) -> tuple[Source, Cells]:
    """The sheet that the options name, else the one that has most of the dataset's columns. Names may change."""
    names = set(dataset.rows.names)

    def opened(sheet: str | int | None) -> tuple[Source, Cells]:
        source = file_source(path, {**options, "sheet": sheet})
        return source, open_cells(source, names, progress)

    first = opened(options.get("sheet"))
    if options.get("sheet") is not None or len(first[0].sheets) < 2:
        return first
    found = []
    for sheet in sorted(first[0].sheets, key=lambda each: each != dataset.source.options.sheet):
        with suppress(DataError):  # such as a sheet of notes
            found.append(first if sheet == first[0].settled["sheet"] else opened(sheet))
            if _likeness(found[-1][1], names) == len(names):
                break
    source, cells = max(found, key=lambda each: _likeness(each[1], names))
    source.options = replace(source.options, sheet=source.settled["sheet"])
    return source, cells


def _likeness(cells: Cells, names: Collection[str]) -> int:
    return sum(name in names for name in column_names(cells))


def _read_as(like: Table, cells: Cells, source: Source, progress: Progress) -> Table:
    table = read_like(cells, source, {each.name: each for each in like.stored}, progress)
    columns = (as_seen_by(each, like.stored_column(each.name)) for each in table.stored)
    return replace(table, stored=tuple(columns))
