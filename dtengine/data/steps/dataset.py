"""A source and its ordered steps, from the rows as read to the table as analysed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dtengine.data.column import Column
from dtengine.data.notes import Note, listed
from dtengine.data.steps.filters import FilterRows, RowFilter
from dtengine.data.steps.prepare import ColumnChoices, PrepareColumns
from dtengine.data.steps.sources import AnySource, FileSource
from dtengine.data.steps.step import Stage, Step, all_seeing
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
        reshaping = _seeing(reshaping, columns.choices)
        self.rows, self.source, self.steps = rows, source, (*reshaping, columns, kept)
        self.reshaping = tuple(reshaping)
        """The steps before the last two: added rows, joins, summaries, computed and renamed columns."""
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

    @property
    def names_ever(self) -> set[str]:
        """Those of the columns that it has had at any step."""
        return {name for stage in self._stages for name in stage.before.names}

    def last_column(self, name: str) -> Column:
        """Before the column choices, or before the step that used it up."""
        tables = (stage.before for stage in reversed(self._stages[:-1]))
        return next(table for table in tables if name in table).stored_column(name)

    def before(self, place: int) -> Table:
        """The table that the step at this place starts from."""
        return self._stages[place].before

    def step_at(self, place: int, step: Step, replacing: bool) -> Step:
        """The step as it would be there, told of the column choices."""
        return _seeing([step, *self.reshaping[place + replacing :]], self.choices)[0]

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

    def with_steps(self, steps: Sequence[Step], progress: Progress = SILENT) -> tuple["Dataset", list[str]]:
        """With these in place of all its steps, and names for the choices and filters that no longer apply."""
        *reshaping, columns, kept = steps
        assert isinstance(columns, PrepareColumns)
        stages, table = [], self.rows
        for step, part in progress.parts(_seeing(reshaping, columns.choices)):
            stages.append(Stage(step, table, table := _carried_out(step, table, self._stages, part)))
        return self._finished(self.rows, self.source, stages, columns, kept)

    def replayed_on(
        self,
        source: AnySource,
        progress: Progress = SILENT,
        steps: Sequence[Step] | None = None,
        rows: Table | None = None,
    ) -> tuple["Dataset", list[str]]:
        """The source's rows with as much of each step as still applies, and names for what does not.

        `rows` are those, if they are at hand.
        """
        rows = table = source.read(progress.part(0, 0.9)) if rows is None else rows
        stages, lost = [], []
        for step in progress.part(0.9, 1).each(self.reshaping if steps is None else steps):
            fitted, dropped = step.fitted_to(table)
            lost += dropped
            if fitted is not None:
                stages.append(Stage(fitted, table, table := fitted.apply(table)))
        dataset, dropped = self._finished(rows, source, stages, *self.steps[-2:])
        return dataset, lost + dropped

    def _finished(
        self, rows: Table, source: AnySource, stages: list[Stage], columns: Step, kept: Step
    ) -> tuple["Dataset", list[str]]:
        assert isinstance(columns, PrepareColumns)
        table, steps = stages[-1].after if stages else rows, [each.step for each in stages]
        earlier = {name for stage in stages for name in stage.before.names} - set(table.names)
        used_up = {name: own for name, own in columns.choices.items() if name in earlier}
        fitted, lost = PrepareColumns(
            {k: v for k, v in columns.choices.items() if k not in used_up}
        ).fitted_to(table)
        steps.append(PrepareColumns({**fitted.choices, **used_up}))
        whole = Dataset(rows, source, [*steps, FilterRows()], known=[*self._stages, *stages])
        filtered, dropped = kept.fitted_to(whole.table)
        return Dataset(rows, source, [*steps, filtered or FilterRows()], known=whole._stages), lost + dropped


def _seeing(steps: Sequence[Step], choices: Mapping[str, ColumnChoices]) -> list[Step]:
    return all_seeing(steps, {name: own.recipe for name, own in choices.items()})


def _carried_out(step: Step, table: Table, known: Sequence[Stage], progress: Progress) -> Table:
    alike = [stage for stage in known if type(stage.step) is type(step)]
    for stage in alike:
        if stage.before is table and stage.step == step:
            return stage.after
    return step.reapply(table, alike[-1], progress) if alike else step.apply(table, progress)
