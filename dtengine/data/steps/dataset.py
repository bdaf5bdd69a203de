"""A source and its ordered steps, from the rows as read to the table as analysed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dtengine.data.notes import Note, listed
from dtengine.data.steps.filters import FilterRows, RowFilter
from dtengine.data.steps.prepare import ColumnChoices, PrepareColumns
from dtengine.data.steps.sources import AnySource, FileSource
from dtengine.data.steps.step import Stage, Step
from dtengine.data.table import Table
from dtengine.progress import SILENT, Progress

_NO_SOURCE = FileSource()


class Dataset:
    """Immutable. Making one carries out its steps, but for what the `known` stages already hold.

    The last two steps are always the column choices and the row filter. So a column that an earlier step
    adds can be prepared and filtered like one that was read.
    """

    def __init__(
        self,
        rows: Table,
        source: AnySource = _NO_SOURCE,
        steps: Sequence[Step] = (),
        progress: Progress = SILENT,
        known: Sequence[Stage] = (),
    ) -> None:
        match steps:
            case [*reshaping, PrepareColumns() as columns, FilterRows() as kept]:
                pass
            case _:
                reshaping, columns, kept = list(steps), PrepareColumns(), FilterRows()
        self.rows, self.source, self.steps = rows, source, (*reshaping, columns, kept)
        self.reshaping = tuple(reshaping)
        """The steps before the last two, such as added rows."""
        self.choices, self.row_filter = columns.choices, kept.row_filter
        self._stages: list[Stage] = []
        table = rows
        for step, part in progress.parts(self.steps):
            self._stages.append(Stage(step, table, table := _carried_out(step, table, known, part)))
        self.unprepared = self._stages[-2].before
        """The table that the column choices start from."""
        self.table = table
        """The table as it is analysed."""

    @property
    def tables_read(self) -> list[Table]:
        """Its own rows, and those of the datasets that its steps hold."""
        held = (getattr(step, name) for step in self.steps for name in step.__struct_fields__)
        return [
            self.rows,
            *(table for each in held if isinstance(each, Dataset) for table in each.tables_read),
        ]

    def choices_of(self, name: str) -> ColumnChoices:
        return self.choices.get(name, ColumnChoices())

    def prepared(
        self,
        choices: Mapping[str, ColumnChoices] | None = None,
        row_filter: RowFilter | None = None,
        progress: Progress = SILENT,
    ) -> "Dataset":
        """With these choices for the columns that they name, and with this filter if one is given."""
        columns = PrepareColumns({**self.choices, **(choices or {})})
        kept = FilterRows(self.row_filter if row_filter is None else row_filter)
        return Dataset(self.rows, self.source, (*self.reshaping, columns, kept), progress, self._stages)

    def with_step(self, step: Step, result: Table | None = None, progress: Progress = SILENT) -> "Dataset":
        """With one more step before the column choices. `result` is what it makes of `unprepared`, if known."""
        known = self._stages if result is None else [*self._stages, Stage(step, self.unprepared, result)]
        return Dataset(self.rows, self.source, (*self.reshaping, step, *self.steps[-2:]), progress, known)

    def with_source(self, source: AnySource) -> "Dataset":
        """The same rows, known to come from this source."""
        return Dataset(self.rows, source, self.steps, known=self._stages)

    def with_losses(self, lost: Sequence[str]) -> "Dataset":
        """With a first note that names what was dropped."""
        if not lost:
            return self
        note = Note(f"Dropped, since they no longer apply: {listed(lost)}. Undo brings them back.")
        rows = replace(self.rows, notes=(note, *self.rows.notes))
        return Dataset(rows, self.source, self.steps, known=self._stages)

    def replayed_on(self, source: AnySource, progress: Progress = SILENT) -> tuple["Dataset", list[str]]:
        """The source's rows with as much of each step as still applies, and names for what does not."""
        rows = table = source.read(progress.part(0, 0.9))
        stages, lost = [], []
        for step in progress.part(0.9, 1).each(self.steps):
            fitted, dropped = step.fitted_to(table)
            lost += dropped
            if fitted is not None:
                stages.append(Stage(fitted, table, table := fitted.apply(table)))
        return Dataset(rows, source, [each.step for each in stages], known=stages), lost


def _carried_out(step: Step, table: Table, known: Sequence[Stage], progress: Progress) -> Table:
    alike = [stage for stage in known if type(stage.step) is type(step)]
    for stage in alike:
        if stage.before is table and stage.step == step:
            return stage.after
    return step.reapply(table, alike[-1], progress) if alike else step.apply(table, progress)
